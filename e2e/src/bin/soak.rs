//! The soak. See docs/performance.md.

use std::process::ExitCode;

use clap::Parser;
use connectflow_e2e::soak;

fn main() -> ExitCode {
    let report = soak::run(&soak::Options::parse());
    println!("{report}");
    ExitCode::from(u8::from(!report.problems.is_empty()))
}

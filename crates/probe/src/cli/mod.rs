//! The command line.

mod describe;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Measures how an API really behaves
#[derive(Parser)]
#[command(name = "connectflow-probe", version)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    /// Take a checksummed snapshot of an API's description
    Pin(describe::PinArgs),
    /// Draft a blueprint for each resource of a snapshot
    Draft(describe::DraftArgs),
}

pub fn main() -> ExitCode {
    let result = match Cli::parse().verb {
        Verb::Pin(args) => describe::pin(args),
        Verb::Draft(args) => describe::draft(args),
    };
    let errors = Vec::from_iter(result.err());
    for error in &errors {
        eprintln!("error: {error}");
    }
    crate::exit_code(&errors).into()
}

//! The `connectflow` command line.

mod commands;
mod live;

use std::process::ExitCode;

use clap::Parser;

/// Amazon Connect contact flows in Git, on Kubernetes and in Terraform.
#[derive(Parser)]
#[command(name = "connectflow", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// How a command that could do its job ended.
pub enum Outcome {
    Clean,
    /// Findings or differences.
    Found,
}

pub fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(Outcome::Clean) => ExitCode::SUCCESS,
        Ok(Outcome::Found) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

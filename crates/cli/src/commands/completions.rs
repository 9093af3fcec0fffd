//! `connectflow completions`.

use clap::CommandFactory;

use crate::{Cli, Outcome, print};

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "connectflow", &mut script);
    print::stdout(&String::from_utf8(script)?)?;
    Ok(Outcome::Clean)
}

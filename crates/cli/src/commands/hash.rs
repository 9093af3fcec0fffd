//! `connectflow hash`.

use connectflow_flowdoc::FormatVersion;
use connectflow_hcl::Provider;
use rayon::prelude::*;

use crate::input::{Input, providers};
use crate::{Outcome, print};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,

    /// Hash as this release of the Terraform provider does; `next` agrees with the controller
    #[arg(long, default_value = "next", value_parser = providers())]
    provider: Provider,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let version = match args.provider {
        Provider::Released => FormatVersion::V0_2,
        Provider::Next => FormatVersion::V0_3,
    };
    let items = args.input.read()?.items;
    let docs = items.par_iter().filter_map(|item| item.doc.as_ref());
    let lines = docs.map(|doc| format!("{}  {}\n", doc.sha256_as(version), doc.name));
    print::stdout(&lines.collect::<String>())?;
    crate::abandon(items);
    Ok(Outcome::Clean)
}

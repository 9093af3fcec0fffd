//! `connectflow emulator`.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Context, anyhow};
use connectflow_emulator::{Config, Emulator, Limits, Quirk, Quota};
use itertools::Itertools;

use crate::{Outcome, print};

#[derive(clap::Args)]
pub struct Args {
    /// Where to listen; it checks no credentials, so keep it on loopback
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:4580")]
    listen: SocketAddr,

    /// How the quota of 2 calls a second, with a burst of 5, applies
    #[arg(long, value_enum, default_value_t = Scope::PerOperation)]
    quota: Scope,

    /// The time that each call takes
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = humantime::parse_duration)]
    latency: Duration,

    /// Switch on an undocumented behaviour; may be repeated
    #[arg(long = "quirk", value_name = "NAME", value_delimiter = ',')]
    quirks: Vec<Quirk>,

    /// List the quirks, and exit
    #[arg(long)]
    list_quirks: bool,

    /// Change a limit of the instance, as in flows=1000; may be repeated
    #[arg(long = "limit", value_name = "NAME=N")]
    limits: Vec<String>,

    /// Start with 20 default and sample flows, as a real instance does
    #[arg(long)]
    stock_flows: bool,

    /// Start without the queues, hours, prompt and Lambda function that the examples use
    #[arg(long)]
    empty: bool,

    /// Decides the ids, the instance's too
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Scope {
    PerOperation,
    Shared,
    Off,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    if args.list_quirks {
        print::stdout(
            &Quirk::ALL
                .iter()
                .map(|quirk| format!("{quirk:32} {}\n", quirk.summary()))
                .join(""),
        )?;
        return Ok(Outcome::Clean);
    }
    let config = Config {
        quirks: args.quirks.into_iter().collect(),
        quota: match args.quota {
            Scope::PerOperation => Quota::PER_OPERATION,
            Scope::Shared => Quota::SHARED,
            Scope::Off => Quota::Off,
        },
        latency: args.latency,
        limits: limits(&args.limits)?,
        seed: args.seed,
        stock_flows: args.stock_flows,
        epoch: std::time::SystemTime::now(),
        ..Config::default()
    };
    tokio::runtime::Runtime::new()?.block_on(async {
        let emulator = Emulator::new(config);
        if !args.empty {
            emulator.instance().add_demo_inventory();
        }
        let server = emulator
            .serve(args.listen)
            .await
            .with_context(|| format!("cannot listen on {}; change --listen", args.listen))?;
        print::status("The emulator runs until Ctrl-C, and keeps nothing. To use it:");
        print::stdout(&format!(
            "export AWS_ENDPOINT_URL={}\n\
             export AWS_ACCESS_KEY_ID=emulator AWS_SECRET_ACCESS_KEY=emulator\n\
             export AWS_REGION={region} AWS_DEFAULT_REGION={region} AWS_EC2_METADATA_DISABLED=true\n\
             export CONNECTFLOW_INSTANCE={}\n",
            server.url(),
            emulator.instance().arn(),
            region = emulator.config().region,
        ))?;
        tokio::signal::ctrl_c().await?;
        Ok(Outcome::Clean)
    })
}

fn limits(settings: &[String]) -> anyhow::Result<Limits> {
    let mut limits = Limits::default();
    let names = limits.by_name().map(|(name, _)| name).join(", ");
    for setting in settings {
        let wrong = || anyhow!("--limit {setting}: write NAME=N, where NAME is one of {names}");
        let (name, value) = setting.split_once('=').ok_or_else(wrong)?;
        let (_, limit) = limits
            .by_name()
            .into_iter()
            .find(|(known, _)| *known == name)
            .ok_or_else(wrong)?;
        *limit = value.parse().map_err(|_| wrong())?;
    }
    Ok(limits)
}

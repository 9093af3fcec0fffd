//! The benchmark. See docs/performance.md.

#![allow(clippy::unwrap_used)]

mod calls;
mod chart;
mod cli;
mod controller;
mod diff;
mod estate;
mod limits;
mod pull;
mod report;
mod rig;
mod strain;
mod studio;
mod tofu;
mod typescript;
mod workload;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use itertools::Itertools;

use crate::report::{Results, Row};
use crate::workload::Source;

/// Measures connectflow and OpenTofu against the emulator, at Connect's quota.
#[derive(Parser)]
struct Options {
    /// What to run [default: all]
    #[arg(value_parser = SCENARIOS.map(|scenario| scenario.name))]
    scenarios: Vec<String>,
    /// A directory of console exports; the scenarios that can use them run on them too
    #[arg(long, env = "CONNECTFLOW_REAL_FLOWS", value_name = "DIR")]
    real_flows: Option<PathBuf>,
    /// How many scenarios run side by side. Most only wait for the quota, but some need the CPU
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    jobs: u8,
    /// Where to write results.md, results.json and chart.svg. Other scenarios' results there are kept
    #[arg(long, default_value = "target/bench", value_name = "DIR")]
    out: PathBuf,
}

#[derive(Clone, Copy)]
struct Scenario {
    name: &'static str,
    takes_real_flows: bool,
    run: fn(&Source) -> Vec<Row>,
}

const fn on_any_flows(name: &'static str, run: fn(&Source) -> Vec<Row>) -> Scenario {
    Scenario {
        name,
        takes_real_flows: true,
        run,
    }
}

const fn on_made_up_flows(name: &'static str, run: fn(&Source) -> Vec<Row>) -> Scenario {
    Scenario {
        takes_real_flows: false,
        ..on_any_flows(name, run)
    }
}

const SCENARIOS: [Scenario; 20] = [
    on_any_flows("opentofu", tofu::hundred),
    on_any_flows("hundred", controller::hundred),
    on_any_flows("thousand", controller::thousand),
    on_made_up_flows("every-kind", controller::every_kind),
    on_made_up_flows("blind-search", controller::blind_search),
    on_made_up_flows("shared-quota", |_| strain::shared_quota(&[])),
    on_made_up_flows("shared-quota-declared", |_| {
        strain::shared_quota(&["--total-rate=2"])
    }),
    on_made_up_flows("large-flows", |_| strain::large_flows()),
    on_made_up_flows("module-release", |_| strain::module_release()),
    on_made_up_flows("file-limits", |_| limits::memory()),
    on_any_flows("calls", calls::offline),
    on_made_up_flows("gate", |_| calls::gate()),
    on_any_flows("diff", diff::hundred),
    on_any_flows("cli-one", |source| cli::commands(source, 1)),
    on_made_up_flows("cli-hundred", |source| cli::commands(source, 100)),
    on_any_flows("cli-thousand", |source| cli::commands(source, 1000)),
    on_any_flows("typescript", typescript::thousand),
    on_any_flows("pull", pull::at_scale),
    on_made_up_flows("pull-small", |_| pull::at_scale(&Source::SMALL)),
    on_made_up_flows("studio", |_| studio::large_flow()),
];

fn main() -> Result<()> {
    let options = Options::parse();
    if cfg!(debug_assertions) {
        eprintln!("This is a debug build, so its figures mean little: add --release.");
    }
    let mut runs = Vec::new();
    for scenario in SCENARIOS {
        let name = scenario.name.to_owned();
        if options.scenarios.is_empty() || options.scenarios.contains(&name) {
            runs.push((name.clone(), scenario, Source::ORDINARY));
            let real = options
                .real_flows
                .iter()
                .filter(|_| scenario.takes_real_flows);
            runs.extend(
                real.map(|it| (format!("{name}, real"), scenario, Source::Real(it.clone()))),
            );
        }
    }

    let (waiting, failed) = (Mutex::new(runs.into_iter()), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().next();
    let work = || {
        while let Some((name, scenario, source)) = next() {
            let outcome = std::panic::catch_unwind(|| (scenario.run)(&source));
            // The lock also keeps two from writing the results at once.
            let mut failed = failed.lock().unwrap();
            let rows = outcome.ok().context("it failed");
            if let Err(error) = rows.and_then(|rows| record(&options.out, &name, rows)) {
                failed.push(format!("{name}: {error:#}"));
            }
        }
    };
    std::thread::scope(|threads| (0..options.jobs).for_each(|_| drop(threads.spawn(work))));
    let failed = failed.into_inner()?;
    ensure!(failed.is_empty(), "{}", failed.join("\n"));
    Ok(())
}

fn record(out: &Path, name: &str, rows: Vec<Row>) -> Result<()> {
    let section = |name: &str, rows: &[Row]| format!("## {name}\n\n{}", report::table(rows));
    println!("{}", section(name, &rows));
    let json = out.join("results.json");
    let mut results = match json.exists() {
        true => serde_json::from_slice(&fs::read(&json)?)?,
        false => Results::new(),
    };
    results.insert(name.into(), rows);
    fs::create_dir_all(out)?;
    fs::write(json, serde_json::to_string_pretty(&results)?)?;
    let mut sections = results.iter().map(|(name, rows)| section(name, rows));
    fs::write(out.join("results.md"), sections.join("\n"))?;
    if let Some((ours, theirs)) = results.get("hundred").zip(results.get("opentofu")) {
        fs::write(out.join("chart.svg"), chart::svg(ours, theirs))?;
    }
    Ok(())
}

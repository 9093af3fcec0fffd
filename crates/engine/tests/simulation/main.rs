//! The reconciler as a state machine: the engine, the SDK and the emulator on a paused clock.
//!
//! `SIMULATION_SEEDS=100..400` runs other seeds. `mutants.sh` breaks each guard in turn, to show that
//! these tests notice.

#![allow(clippy::unwrap_used, clippy::panic)]

mod chaos;
mod cluster;
mod console;
mod git;
mod integrations;
mod line;
mod network;
mod rig;
mod scenarios;
mod settled;
mod specs;
mod watchdog;

use std::ops::Range;

use connectflow_emulator::{Quirk, Quirks};

const SEEDS: Range<u64> = 0..24;

fn on_paused_clock<T>(run: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .start_paused(true)
        .build()
        .unwrap()
        .block_on(run)
}

#[test]
fn random_runs_keep_every_promise() {
    let regressions = [61, 121, 204, 268, 352, 460, 499, 539, 543, 641, 950];
    run_seeds(SEEDS.chain(regressions), chaos::Chaos::play);
}

#[test]
fn random_releases_keep_a_number_on_a_complete_flow() {
    run_seeds(
        (0..8).chain([122, 182, 317, 818, 933]),
        chaos::Chaos::play_line,
    );
}

#[test]
fn random_runs_never_disassociate_a_function_that_is_in_use() {
    run_seeds(0..8, chaos::Chaos::play_integrations);
}

fn run_seeds(
    usual: impl Iterator<Item = u64>,
    play: impl AsyncFn(&mut chaos::Chaos, u64) -> Result<(), String>,
) {
    let chosen = std::env::var("SIMULATION_SEEDS").ok().map(|seeds| {
        let (from, to) = seeds.split_once("..").unwrap();
        Vec::from_iter(from.parse().unwrap()..to.parse().unwrap())
    });
    let mut failed = Vec::new();
    for seed in chosen.unwrap_or(usual.collect()) {
        if let Err(failure) = on_paused_clock(chaos::run(seed, &play)) {
            println!("{failure}");
            failed.push(seed);
        }
        assert!(failed.len() < 12, "seeds {failed:?} fail, and perhaps more");
    }
    assert!(failed.is_empty(), "seeds {failed:?} fail");
}

#[test]
fn the_seeds_try_every_quirk_both_ways() {
    for quirk in Quirk::ALL {
        let on = SEEDS
            .filter(|seed| Quirks::random(*seed).get(*quirk))
            .count();
        assert!(0 < on && on < SEEDS.count(), "{quirk} is on in {on} runs");
    }
}

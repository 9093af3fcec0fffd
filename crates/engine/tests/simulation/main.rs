//! The reconciler as a state machine: the engine, the SDK and the emulator on a paused clock.
//!
//! `SIMULATION_SEEDS=100..400` runs other seeds. `mutants.sh` breaks each guard in turn, to show that
//! these tests notice.

#![allow(clippy::unwrap_used, clippy::panic)]

mod chaos;
mod cluster;
mod rig;
mod specs;
mod watchdog;

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::Duration;

use connectflow_emulator::{Config, Quirk, Quirks};
use connectflow_engine::Kind;

use crate::cluster::{id, reason};
use crate::rig::Rig;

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
    let chosen = std::env::var("SIMULATION_SEEDS").ok().map(|seeds| {
        let (from, to) = seeds.split_once("..").unwrap();
        from.parse().unwrap()..to.parse().unwrap()
    });
    for seed in chosen.unwrap_or(SEEDS) {
        on_paused_clock(chaos::run(seed)).unwrap_or_else(|failure| panic!("{failure}"));
    }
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

#[test]
fn a_crash_after_any_write_changes_nothing() {
    let mut crashed = 0;
    while on_paused_clock(life_cycle(crashed + 1))
        .unwrap_or_else(|what| panic!("crash after write {}: {what}", crashed + 1))
    {
        crashed += 1;
    }
    assert!(crashed > 40, "the life cycle has only {crashed} writes");
}

/// A ring through a module, a release, a console edit, and the deletion of it all. Returns whether the
/// controller crashed on the way.
async fn life_cycle(steps: i64) -> Result<bool, String> {
    let rig = Rig::start(Config {
        seed: steps as u64,
        quirks: Quirks::random(steps as u64),
        ..Config::default()
    });
    rig.emulator
        .configure(|config| config.search_lag = Duration::from_secs(1));
    rig.fuse.blow_after(steps);
    let keys = |keys: &[&str]| keys.iter().map(|key| key.to_string()).collect::<Vec<_>>();
    let objects = [
        (
            id(Kind::Flow, "a"),
            specs::flow("text a", &keys(&["flow:b", specs::MODULE_KEY])),
        ),
        (
            id(Kind::Flow, "b"),
            specs::flow("text b", &keys(&["flow:a"])),
        ),
        (
            id(Kind::Module, "module"),
            specs::module("text 1", &keys(&["flow:b"])),
        ),
        (id(Kind::Version, "version"), specs::version()),
        (id(Kind::Alias, "alias"), specs::alias()),
    ];
    objects
        .iter()
        .for_each(|(id, spec)| rig.cluster.state().apply(id, spec.clone()));
    all_ready(&rig).await?;
    rig.console(|it| it.edit("b", "text b", "<1> text b").unwrap());
    rig.cluster
        .state()
        .apply(&objects[2].0, specs::module("text 2", &keys(&["flow:b"])));
    all_ready(&rig).await?;
    let module = rig.instance.module("module").unwrap();
    assert_eq!((module.versions.len(), module.aliases[0].version), (2, 2));

    objects
        .iter()
        .for_each(|(id, _)| rig.cluster.state().delete(id));
    until(&rig, || rig.cluster.state().objects.is_empty()).await?;
    assert_eq!(
        (rig.instance.flows(), rig.instance.modules()),
        (vec![], vec![])
    );
    Ok(rig.crashes.load(Ordering::SeqCst) > 0)
}

async fn all_ready(rig: &Rig) -> Result<(), String> {
    until(rig, || {
        let is_ready = rig
            .cluster
            .state()
            .objects
            .values()
            .all(|it| reason(it) == "Succeeded");
        is_ready && specs::check_settled(rig).is_ok()
    })
    .await
}

async fn until(rig: &Rig, holds: impl Fn() -> bool) -> Result<(), String> {
    for _ in 0..60 {
        tokio::time::sleep(Duration::from_secs(5)).await;
        if let Some(violation) = rig.watchdog.lock().violations.first() {
            return Err(violation.clone());
        }
        if holds() {
            return Ok(());
        }
    }
    Err(format!("stuck: {:#?}", rig.cluster.state().objects))
}

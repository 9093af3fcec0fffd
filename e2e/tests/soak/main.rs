//! The short form of the soak.

use clap::Parser;
use connectflow_e2e::soak;

#[test]
fn nothing_is_doubled_lost_or_stuck_after_edits_under_faults() {
    let line = "soak --duration 18s --objects 40 --pace 15 --rate 100 --drift-interval 1s --seed 7";
    let report = soak::run(&soak::Options::parse_from(line.split(' ')));
    assert!(report.problems.is_empty(), "{report}");
    for what in [
        "kill -9 of the leader",
        "kill -9 of the API server",
        "Git edits",
        "calls that wrote",
    ] {
        assert!(report.counts[what] > 0, "{report}");
    }
}

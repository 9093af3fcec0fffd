//! What was measured, and its table.

use std::collections::BTreeMap;

use connectflow_e2e::usage;
use serde::{Deserialize, Serialize};

/// The work that both tools do, by which their rows are matched.
pub mod work {
    pub const CREATE: &str = "Create 100";
    pub const CHANGE_ONE: &str = "Change one";
    pub const CHANGE_ALL: &str = "Change all 100";
    pub const CHECK: &str = "Check 100 for drift";
    pub const UNDO: &str = "Undo a console edit";
}

/// By scenario.
pub type Results = BTreeMap<String, Vec<Row>>;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Cost {
    pub seconds: f64,
    pub calls: usize,
    pub throttled: usize,
    pub peak_mib: Option<f64>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Row {
    pub work: String,
    #[serde(flatten)]
    pub cost: Cost,
    /// The machine's load average when it ended.
    pub load: f64,
    pub note: String,
}

impl Row {
    pub fn new(work: &str, cost: Cost) -> Self {
        Self {
            work: work.into(),
            cost,
            load: usage::load_average(),
            note: String::new(),
        }
    }

    pub fn median(work: &str, mut costs: Vec<Cost>) -> Self {
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let (count, row) = (costs.len(), Self::new(work, costs[costs.len() / 2]));
        let [best, worst] = [0, count - 1].map(|index| time(costs[index].seconds));
        match count {
            1 => row,
            _ => row.note(format!("median of {count}, from {best} to {worst}")),
        }
    }

    pub fn note(self, note: String) -> Self {
        Self { note, ..self }
    }
}

pub fn time(seconds: f64) -> String {
    match seconds {
        ..1.0 => format!("{:.0} ms", seconds * 1000.0),
        _ => format!("{seconds:.1} s"),
    }
}

pub fn table(rows: &[Row]) -> String {
    let line = |row: &Row| {
        let Row {
            work, cost, note, ..
        } = row;
        let peak = cost.peak_mib.map(|mib| format!("{mib:.0}"));
        let (time, peak) = (time(cost.seconds), peak.unwrap_or_default());
        let (calls, throttled, load) = (cost.calls, cost.throttled, row.load);
        format!("| {work} | {time} | {calls} | {throttled} | {peak} | {load:.1} | {note} |\n")
    };
    let head = "| Work | Time | Calls | Throttled | Peak MiB | Load | Note |\n\
                |---|--:|--:|--:|--:|--:|---|\n";
    head.to_owned() + &rows.iter().map(line).collect::<String>()
}

//! Verdicts as the conditions that kstatus reads.

use connectflow_manifest::{Condition, Status, Time};
use jiff::Timestamp;

use crate::{Object, Reason, Verdict, decide::describe_drift};

const MESSAGE_CHARS: usize = 4000;

/// `object`'s status with the conditions for `verdict`.
pub fn status(object: &Object, verdict: &Verdict, now: Timestamp) -> Status {
    let (generation, mut status) = (object.request.generation, object.status.clone());
    let verdict = verdict.reason.because(message(object, verdict));
    let drift = (!status.drift.is_empty()).then(|| drift_message(&status));
    status.conditions = conditions(&status.conditions, generation, &verdict, drift, now);
    status.observed_generation = generation;
    status
}

/// `Ready`, `Stalled` or `Reconciling` while it is not, and `Drifted`. One that has not changed keeps its time.
pub fn conditions(
    old: &[Condition],
    generation: i64,
    verdict: &Verdict,
    drift: Option<String>,
    now: Timestamp,
) -> Vec<Condition> {
    let condition = |condition_type: &str, holds: bool, reason: &str, message: &str| {
        let status = if holds { "True" } else { "False" };
        let same = (old.iter()).find(|old| old.type_ == condition_type && old.status == status);
        Condition {
            type_: condition_type.into(),
            status: status.into(),
            reason: reason.into(),
            message: message.chars().take(MESSAGE_CHARS).collect(),
            observed_generation: Some(generation),
            last_transition_time: same.map_or(Time(now), |same| same.last_transition_time.clone()),
        }
    };
    let (reason, message) = (verdict.reason.as_str(), &verdict.message);
    let is_ready = verdict.reason == Reason::Succeeded;
    let mut conditions = vec![condition("Ready", is_ready, reason, message)];
    if verdict.reason.is_stalled() {
        conditions.push(condition("Stalled", true, reason, message));
    } else if !is_ready {
        conditions.push(condition("Reconciling", true, reason, message));
    }
    conditions.extend(drift.map(|it| condition("Drifted", true, "DriftDetected", &it)));
    conditions
}

/// A deletion that has to wait may be a mistake, so its message starts with how to undo it.
pub fn message(object: &Object, verdict: &Verdict) -> String {
    if !object.is_terminating() || object.unreadable().is_some() {
        return verdict.message.clone();
    }
    format!(
        "To undo this deletion and keep the {}, set deletionPolicy: Retain on this object, and \
         apply its manifest again once it is gone. {}",
        object.id.kind.noun(),
        verdict.message
    )
}

pub fn drift_message(status: &Status) -> String {
    format!("In Connect, {}.", describe_drift(&status.drift))
}

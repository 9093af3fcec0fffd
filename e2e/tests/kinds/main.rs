//! The generated kinds, on a real API server.
#![allow(clippy::unwrap_used, clippy::panic)]

mod commands;
mod generated;
mod lifecycle;
mod reconciling;

use connectflow_e2e::{Env, fixtures::manifest};
use serde_json::{Value, json};

const HOURS: &str = "HoursOfOperation";

fn period(day: &str) -> Value {
    json!({"day": day, "startTime": {"hours": 0, "minutes": 0}, "endTime": {"hours": 17, "minutes": 30}})
}

fn hours(name: &str) -> String {
    manifest(
        HOURS,
        name,
        json!({"timeZone": "UTC", "config": [period("MONDAY"), period("FRIDAY")]}),
    )
}

/// A queue with the hours `open`, unless `spec` says otherwise.
fn queue(name: &str, mut spec: Value) -> String {
    spec.as_object_mut()
        .unwrap()
        .entry("hoursOfOperationId")
        .or_insert("hours:open".into());
    manifest("Queue", name, spec)
}

fn writes(env: &Env) -> Vec<&'static str> {
    env.emulator
        .writes()
        .iter()
        .map(|call| call.operation)
        .collect()
}

//! Rules that hold each action to its entry in the catalog.

use itertools::Itertools;
use serde_json::Value;

use super::{Report, Severity, Subject};
use crate::catalog::{Next, Shape, When};
use crate::{Action, ConnectType, MAX_ACTIONS};

pub(super) fn count(subject: &Subject<'_>, report: &mut Report<'_>) {
    let (count, kind) = (subject.actions().len(), subject.doc.connect_type.kind());
    if count > MAX_ACTIONS {
        report.on_document(format!(
            "the {kind} has {count} actions, over the limit of {MAX_ACTIONS}"
        ));
    }
}

pub(super) fn allowed_in_flow_type(subject: &Subject<'_>, report: &mut Report<'_>) {
    let flow_type = subject.doc.connect_type;
    // Nothing is published on what a campaign may hold, so Connect is left to judge.
    if flow_type == ConnectType::Campaign {
        return;
    }
    for (action, spec) in subject.known_actions() {
        if !spec.flow_types.is_empty() && !spec.flow_types.contains(&flow_type) {
            let allowed = spec.flow_types.iter().join(", ");
            report.on(
                action,
                format!(
                    "{} cannot be used in type {flow_type}, only in {allowed}",
                    spec.name
                ),
            );
        }
    }
}

pub(super) fn channel_restricted(subject: &Subject<'_>, report: &mut Report<'_>) {
    for (action, spec) in subject
        .known_actions()
        .filter(|(_, spec)| !spec.channels.is_empty())
    {
        let channels = spec.channels.iter().join(" and ");
        report.on(
            action,
            format!("{} works only for {channels} contacts", spec.name),
        );
    }
}

pub(super) fn error_branches(subject: &Subject<'_>, report: &mut Report<'_>) {
    for (action, spec) in subject.known_actions() {
        let required = spec
            .errors
            .iter()
            .filter(|error| error.required.holds(&action.parameters));
        for error in required.filter(|error| action.transitions.error(error.error_type).is_none()) {
            report.on(
                action,
                format!(
                    "{} needs a branch for the error {}",
                    spec.name, error.error_type
                ),
            );
        }
    }
}

pub(super) fn next_required(subject: &Subject<'_>, report: &mut Report<'_>) {
    for (action, spec) in subject
        .known_actions()
        .filter(|(action, _)| action.transitions.next.is_none())
    {
        let usual = match spec.next {
            Next::None => continue,
            Next::Required => None,
            Next::MirrorsError(error) => action.transitions.error(error).map(|to| (error, to)),
            Next::MirrorsCondition(operand) => (action.transitions.conditions.iter())
                .find(|condition| condition.operands == [operand])
                .map(|condition| (operand, condition.next.as_str())),
        };
        let hint =
            usual.map(|(branch, to)| format!("; use {to:?}, where its {branch} branch leads"));
        report.on(
            action,
            format!(
                "{} needs a next action{}",
                spec.name,
                hint.unwrap_or_default()
            ),
        );
    }
}

pub(super) fn conditional_shape(subject: &Subject<'_>, report: &mut Report<'_>) {
    for (action, spec) in subject.known_actions() {
        for shape in spec.shapes {
            let Some(case) = case_of(shape.when, action) else {
                continue;
            };
            for (severity, fault) in faults(shape, action) {
                report.add(
                    severity,
                    Some(action),
                    format!("{case}, {} {fault}", spec.name),
                );
            }
        }
    }
}

/// The test in words, if it is known to hold: a JSONPath or token could turn out either way.
fn case_of(when: When, action: &Action) -> Option<String> {
    let (word, key, value) = match when {
        When::Equals(key, value) => ("when", key, value),
        When::Differs(key, value) => ("unless", key, value),
        When::Always | When::Never | When::Has(_) => return None,
    };
    let is_static = |value: &Value| value.as_str().is_some_and(|text| !text.starts_with('$'));
    (action.parameters.get(key).is_none_or(is_static) && when.holds(&action.parameters))
        .then(|| format!("{word} {key} is {value:?}"))
}

fn faults(shape: &Shape, action: &Action) -> Vec<(Severity, String)> {
    let has = |key: &str| action.parameters.contains_key(key);
    let wires = |error: &str| action.transitions.error(error).is_some();
    let mut faults = Vec::new();
    for key in shape.requires_parameters.iter().filter(|key| !has(key)) {
        // Published flows leave the deciding parameter to its default, so Connect is left to judge.
        let decides = matches!(shape.when, When::Differs(deciding, _) if deciding == *key);
        let severity = if decides {
            Severity::Warning
        } else {
            Severity::Error
        };
        faults.push((severity, format!("needs the parameter {key}")));
    }
    let mut fault = |words: String| faults.push((Severity::Error, words));
    for error in shape.requires_errors.iter().filter(|error| !wires(error)) {
        fault(format!("needs a branch for the error {error}"));
    }
    for key in shape.forbids_parameters.iter().filter(|key| has(key)) {
        fault(format!("cannot have the parameter {key}"));
    }
    for error in shape.forbids_errors.iter().filter(|error| wires(error)) {
        fault(format!("cannot have a branch for the error {error}"));
    }
    if shape.forbids_conditions && !action.transitions.conditions.is_empty() {
        fault("cannot have conditions".to_owned());
    }
    faults
}

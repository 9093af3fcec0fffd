//! Rules about the paths that a contact can take.

use itertools::Itertools;

use super::{Report, Severity, Subject};
use crate::{Action, catalog, json};

/// When these succeed the contact leaves the flow, whatever their transitions say.
const HANDS_OVER: [&str; 3] = [
    "TransferContactToQueue",
    "DequeueContactAndTransferToQueue",
    "TransferToFlow",
];

pub(super) fn reachable(subject: &Subject<'_>, report: &mut Report<'_>) {
    let graph = &subject.graph;
    if graph.start.is_none() {
        let start = &subject.doc.content.start_action;
        report.on_document(format!("the start, {start:?}, is not the id of any action"));
    }
    let reached = graph.reached(|_| true);
    for action in subject.actions() {
        for target in action
            .transitions
            .targets()
            .filter(|id| !graph.index.contains_key(id))
            .unique()
        {
            report.on(
                action,
                format!("leads to {target:?}, which is not the id of any action"),
            );
        }
        if graph
            .index
            .get(action.id.as_str())
            .is_some_and(|&at| !reached[at])
        {
            report.add(
                Severity::Warning,
                Some(action),
                "no path from the start leads here".to_owned(),
            );
        }
    }
}

pub(super) fn terminal(subject: &Subject<'_>, report: &mut Report<'_>) {
    let reached = subject.graph.reached(|_| true);
    if !subject
        .actions()
        .iter()
        .zip(reached)
        .any(|(action, reached)| reached && can_end(action))
    {
        let kind = subject.doc.connect_type.kind();
        report.on_document(format!(
            "no path from the start reaches an action that ends the {kind}"
        ));
    }
    for action in subject.actions() {
        let (name, spec) = (&action.action_type, catalog::typed(&action.action_type));
        let is_terminal = spec.is_some_and(|spec| spec.terminal);
        if is_terminal && action.transitions.next.is_some() {
            report.on(
                action,
                format!("{name} ends the flow, so it cannot have a next action"),
            );
        } else if action.transitions.is_empty()
            && !is_terminal
            && !spec.is_some_and(|spec| spec.waits)
        {
            let message = format!("{name} leads nowhere, and is not known to end a flow");
            report.add(Severity::Warning, Some(action), message);
        }
    }
}

fn can_end(action: &Action) -> bool {
    match catalog::typed(&action.action_type) {
        Some(spec) if spec.waits => action.transitions.next.is_none(),
        Some(spec) => spec.terminal || HANDS_OVER.contains(&spec.name),
        // A type that is newer than the catalog may well be terminal.
        None => action.transitions.is_empty(),
    }
}

pub(super) fn consent_before_recording(subject: &Subject<'_>, report: &mut Report<'_>) {
    let actions = subject.actions();
    if !actions.iter().any(starts_recording) {
        return;
    }
    let unwarned = subject.graph.reached(|at| !announces(&actions[at]));
    for (action, _) in actions
        .iter()
        .zip(unwarned)
        .filter(|(action, is)| *is && starts_recording(action))
    {
        report.on(
            action,
            "recording can start here before any message has been played".to_owned(),
        );
    }
}

fn starts_recording(action: &Action) -> bool {
    let Some(path) = catalog::action(&action.action_type).and_then(|spec| spec.records) else {
        return false;
    };
    !json::strings_at(&action.parameters, &format!("{path}[]")).is_empty()
}

fn announces(action: &Action) -> bool {
    let paths = catalog::action(&action.action_type)
        .map(|spec| spec.announces)
        .unwrap_or_default();
    let mut messages = paths
        .iter()
        .flat_map(|path| json::strings_at(&action.parameters, path));
    messages.any(|message| !message.trim().is_empty())
}

//! What it means when Connect does not take a write, or takes it and holds something else.

use connectflow_connect::{Change, Class, Error, resource_fields};
use connectflow_manifest::Rejection;
use connectflow_resources::lists;
use itertools::Itertools;
use serde_json::json;

use super::{Facts, Purpose, Write, consent, drift, integration};
use crate::{Object, Reason, Verdict, digest, observed::Live, plan::Desired, verdict::Retry};

/// Whether the error may only mean that Connect has changed since we looked.
pub fn may_be_stale(write: &Write, error: &Error) -> bool {
    let is_about_state = write.change.deletes() || write.change == Change::CutVersion;
    matches!(error.class, Class::NotFound | Class::Duplicate) || (is_about_state && objects(error))
}

fn objects(error: &Error) -> bool {
    matches!(error.class, Class::Refused | Class::InUse)
}

/// The verdict for a write that got no answer. Each attempt at a deletion may cost a scan.
pub fn unavailable(write: &Write, error: &Error) -> Verdict {
    match write.change.deletes() {
        true => Verdict::of_failure(error).retrying(Retry::Sparingly),
        false => Verdict::of_failure(error),
    }
}

/// The verdict for a refused write, with when to send it again.
pub fn verdict(facts: &Facts<'_>, before: Option<&Live>, write: &Write, error: &Error) -> Verdict {
    let (summary, noun) = (&write.summary, facts.noun());
    if facts.object.id.kind.is_integration()
        && let Some(verdict) = integration::refusal(write, error)
    {
        return verdict.retrying(Retry::Slowly);
    }
    let refuses = |why: &dyn std::fmt::Display| format!("Connect refuses to {summary}: {why}");
    let clears_description = write.change == Change::Metadata
        && write.after.description.is_empty()
        && before.is_some_and(|before| !before.description.is_empty());
    let verdict = match error.class {
        _ if write.change.deletes() && objects(error) => {
            let verdict = Reason::InUse.because(refuses(&format!("{error}.")));
            return verdict.retrying(Retry::Sparingly);
        }
        _ if clears_description && objects(error) => {
            return Reason::Rejected.because(refuses(&format!("{error}. Set spec.description.")));
        }
        Class::Duplicate if write.change != Change::CutVersion => Reason::NameTaken.because(format!(
            "Connect says that the name \"{}\" is taken ({error}), perhaps by an archived {noun} or \
             in another case. Choose another name.",
            write.after.name
        )),
        Class::NotFound if write.after.latest().is_some_and(|it| it.version().is_some()) => {
            let message = format!("Cannot {summary}: {error}. Name a version that exists.");
            Reason::DependencyNotReady.because(message)
        }
        Class::Denied | Class::QuotaFull => Verdict::of_failure(error),
        _ => Reason::Rejected.because(refuses(&explain(error, write))),
    };
    let verdict = match write.purpose {
        Purpose::Refill => verdict.and(format!(
            "The {noun} is a stub meanwhile, and its content is in a ControllerRevision."
        )),
        _ => verdict,
    };
    // Each attempt would restore an archived resource or remove a holiday, only to undo that.
    let was_archived = (facts.memory.edit.as_ref()).is_some_and(|it| it.before.archived);
    let is_disruptive = was_archived || removes_items(facts, before, write);
    match is_disruptive && verdict.reason == Reason::Rejected {
        true => verdict,
        false => verdict.retrying(Retry::Slowly),
    }
}

/// Whether the write takes something out of a list that has calls of its own, or changes it there.
fn removes_items(facts: &Facts<'_>, before: Option<&Live>, write: &Write) -> bool {
    let [from, to] =
        [before.and_then(|it| it.content()), write.after.content()].map(resource_fields);
    facts.object.spec.lists().iter().any(|list| {
        let [from, to] = [&from, &to].map(|fields| lists::items(fields.get(list.field)));
        from.iter().any(|item| !to.contains(item))
    })
}

/// The service's problems, each with the id of the action that it gives only by position.
fn explain(error: &Error, write: &Write) -> String {
    if error.problems.is_empty() {
        return format!("{error}.");
    }
    let content = write.after.latest().map(|it| it.to_value());
    let action = |problem: &str| {
        let (index, _) = problem.split_once("Actions[")?.1.split_once(']')?;
        content.as_ref()?["Actions"][index.parse::<usize>().ok()?]["Identifier"].as_str()
    };
    let line = |problem: &String| match action(problem) {
        Some(id) => format!("action \"{id}\": {problem}"),
        None => problem.clone(),
    };
    error.problems.iter().map(line).join("; ")
}

/// How `read` differs from what a write should have made of `before`, if it does.
pub fn mismatch(
    change: Change,
    before: Option<&Live>,
    written: &Live,
    read: &Live,
) -> Option<String> {
    if change.writes_content() {
        let sent = written.editions().next()?;
        let Some(stored) = read.compared(sent.is_draft) else {
            return Some("it is not published".into());
        };
        let is_equal = sent.digest.behaviour == stored.digest.behaviour;
        return (!is_equal).then(|| drift::describe(&drift::between(sent.content, stored.content)));
    }
    let before = before?;
    let fields = |it: &Live| {
        let state = if it.archived { "ARCHIVED" } else { "ACTIVE" };
        [it.name.clone(), it.description.clone(), state.into()]
    };
    let labels = ["name", "description", "state"];
    let field = itertools::izip!(labels, fields(before), fields(written), fields(read))
        .find(|(_, before, written, read)| before != written && written != read)
        .map(|(field, _, written, read)| format!("the {field} is {read:?}, not {written:?}"));
    let mut keys = before.tags.keys().chain(written.tags.keys());
    let tag = keys.find(|it| before.tag(it) != written.tag(it) && read.tag(it) == before.tag(it));
    field.or(tag.map(|key| format!("the tag {key} is unchanged")))
}

/// The record of a write that Connect does not keep, by which it is not sent again.
pub fn rejection(
    facts: &Facts<'_>,
    write: &Write,
    read: &Live,
    mismatch: &str,
) -> Option<Rejection> {
    let is_of_the_spec = matches!(write.purpose, Purpose::Create(_) | Purpose::Edit(_));
    let (object, desired) = (facts.object, facts.desired().filter(|_| is_of_the_spec)?);
    let offer = consent::offer(object, &object.status, Some(read));
    let message = format!(
        "Connect took the write but reads back otherwise: {mismatch}. It is not sent again. Change \
         the manifest to match, or try once more with {offer}"
    );
    let mark = mark(object, desired, read);
    Some(Rejection { mark, message })
}

/// A hash of what is asked for and of what Connect holds. A rejection stands until either changes.
pub fn mark(object: &Object, desired: &Desired, live: &Live) -> String {
    let spec = &object.spec;
    let asked = (
        &desired.digest.exact,
        &spec.name,
        &spec.description,
        spec.archived,
        &spec.tags,
        &object.request.overwrite,
    );
    digest::sha256(&json!((asked, live.hash())))
}

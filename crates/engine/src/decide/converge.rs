//! Brings a resource that we own, or one that does not exist, to what Git wants.

use connectflow_connect::{Change, Content, Entry, Resource};
use connectflow_crds::{DriftPolicy, Origin, Rejection, Status};
use itertools::Itertools;

use super::{
    Decision, Situation, Step, Write,
    gaps::{self, Field, Gap},
    ownership,
};
use crate::{
    Kind, Object, Reason, Verdict, baseline,
    digest::{self, Digest},
    object::OVERWRITE,
    stub,
    usage::{Purpose, Usage},
};

pub const CLEAR_DESCRIPTION: &str = "clear the description";

pub fn absent(situation: &Situation<'_>) -> Decision {
    let Situation {
        object, plan, seen, ..
    } = *situation;
    let noun = object.id.kind.noun();
    let is_homeless = object.id.kind.is_in_module() && seen.module.is_none();
    let was_deleted = object.status.id.is_some() && !is_homeless;
    let drift = was_deleted
        .then(|| gaps::entry(None, noun, Some("present".into()), Some("deleted".into())));
    let status = Status {
        drift: drift.into_iter().collect(),
        ..baseline::bereft(object)
    };

    let base = status
        .applied
        .as_ref()
        .and_then(|applied| applied.content.as_ref());
    let only_reports = was_deleted && !overwrites(situation);
    let step = match &plan.wanted {
        Ok(_) if is_homeless => {
            Step::Settle(Reason::DependencyNotReady.because("The module is gone from Connect."))
        }
        Ok(wanted)
            if only_reports && base.is_some_and(|base| base.rendered == wanted.digest.exact) =>
        {
            Step::Settle(Reason::Succeeded.because(format!(
                "The {noun} was deleted in Connect, and driftPolicy is Report."
            )))
        }
        Ok(_) if only_reports && !is_told_to_overwrite(object, None) => {
            Step::Settle(conflict(object, "it was deleted", None))
        }
        Err(verdict) if only_reports => Step::Settle(verdict.clone()),
        _ => create(situation),
    };
    Decision { status, step }
}

fn create(situation: &Situation<'_>) -> Step {
    let Situation {
        object,
        owner,
        plan,
        ..
    } = *situation;
    let (spec, noun) = (&object.spec, object.id.kind.noun());
    let (content, summary) = match (&plan.wanted, &plan.unwritable) {
        (Ok(wanted), None) => (
            wanted.content.clone(),
            format!("create the {noun} \"{}\"", spec.name),
        ),
        _ if plan.may_stub => (
            stub::content(spec.flow_type.as_deref()),
            format!(
                "create the flow \"{}\" as a stub, so that its cycle can refer to it",
                spec.name
            ),
        ),
        (Err(verdict), _) | (_, Some(verdict)) => return Step::Settle(verdict.clone()),
    };
    let mut tags = spec.tags.clone();
    tags.extend(baseline::ownership_tags(object, owner, Origin::Created));
    let resource = Resource {
        name: spec.name.clone(),
        description: baseline::wanted_description(object, owner),
        tags,
        flow_type: spec.flow_type.clone(),
        external_invocation: spec.external_invocation,
        ..Resource::default()
    };
    Step::Write(Write::new(
        Change::Create,
        with_content(&resource, content, !spec.publish),
        summary,
    ))
}

pub fn present(situation: &Situation<'_>, live: &Resource) -> Decision {
    let status = &situation.object.status;
    let gaps = gaps::find(situation, &status.applied.clone().unwrap_or_default(), live);
    // What Connect made of our own write is not an edit.
    let rejected = rejection(situation, live, &gaps).cloned();
    let drift = if rejected.is_some() {
        Vec::new()
    } else {
        gaps::bounded(&gaps)
    };
    Decision {
        status: Status {
            drift,
            rejected,
            ..status.clone()
        },
        step: next(situation, live, &gaps),
    }
}

fn rejection<'a>(
    situation: &Situation<'a>,
    live: &Resource,
    gaps: &[Gap],
) -> Option<&'a Rejection> {
    let Situation { object, plan, .. } = *situation;
    let rejection = object
        .status
        .rejected
        .as_ref()
        .filter(|_| !gaps.is_empty())?;
    plan.wanted
        .as_ref()
        .ok()
        .is_none_or(|wanted| rejection.mark == super::rejection_mark(object, wanted, live))
        .then_some(rejection)
}

fn next(situation: &Situation<'_>, live: &Resource, gaps: &[Gap]) -> Step {
    let Situation { object, plan, .. } = *situation;
    let noun = object.id.kind.noun();
    if let Some(difference) = ownership::immutable_difference(situation, live) {
        return Step::Settle(Reason::InvalidSpec.because(format!(
            "The {noun} in Connect {difference}, which cannot change."
        )));
    }
    // Half a change could be worse than none, so nothing is written while the content has to wait.
    let wanted = match &plan.wanted {
        Ok(wanted) => wanted,
        Err(_) if plan.may_stub => {
            let may_overwrite = overwrites(situation) || is_told_to_overwrite(object, Some(live));
            if !may_overwrite && !gaps::at_risk(situation, live, false).is_empty() {
                return Step::Settle(conflict(object, "its draft was edited", Some(live)));
            }
            return Step::Write(stub_over(
                situation,
                live,
                "publish a stub, so that its cycle can refer to it",
            ));
        }
        Err(verdict) => return Step::Settle(verdict.clone()),
    };

    if let Some(rejection) = rejection(situation, live, gaps) {
        return Step::Settle(Reason::Rejected.because(&rejection.message));
    }

    let mut overwrite = overwrites(situation);
    if !overwrite && let Some(clash) = clash(situation, live, gaps) {
        if !is_told_to_overwrite(object, Some(live)) {
            return Step::Settle(conflict(object, &clash, Some(live)));
        }
        overwrite = true;
    }
    let due: Vec<&Field> = gaps
        .iter()
        .filter(|gap| overwrite || !gap.is_edited())
        .map(|gap| &gap.field)
        .collect();
    if due.is_empty() {
        let message = match (
            gaps.is_empty(),
            live.published.is_some() && object.spec.publish,
        ) {
            (false, _) => format!("The {noun} was edited in Connect, and driftPolicy is Report."),
            (true, true) => format!("The {noun} in Connect is equal to this object."),
            (true, false) => "The draft in Connect is equal to this object.".into(),
        };
        return Step::Settle(
            plan.unfinished
                .clone()
                .unwrap_or(Reason::Succeeded.because(message)),
        );
    }

    let writes_content = due.contains(&&Field::Content);
    if writes_content && let Some(verdict) = &plan.unwritable {
        return Step::Settle(verdict.clone());
    }
    if live.archived && needs_restoring(&due) {
        return Step::Write(restore(situation, live));
    }
    if writes_content {
        let drafting = baseline::is_drafting(object, live, Some(wanted));
        let (change, summary) = match wanted.version {
            Some(version) => (
                Change::Publish,
                format!("point the alias at version {version}"),
            ),
            None if drafting => (Change::SaveDraft, "save the draft".into()),
            None => (Change::Publish, "update the content".into()),
        };
        let write = Write::new(
            change,
            with_content(live, wanted.content.clone(), drafting),
            summary,
        );
        return Step::Write(Write {
            keep: gaps::at_risk(situation, live, drafting),
            ..write
        });
    }
    tags(live, &due).map_or_else(|| metadata(situation, live, &due), Step::Write)
}

fn restore(situation: &Situation<'_>, live: &Resource) -> Write {
    let summary = format!("restore the {}", situation.object.id.kind.noun());
    Write::new(
        Change::Metadata,
        Resource {
            archived: false,
            ..live.clone()
        },
        summary,
    )
}

pub fn stub_over(situation: &Situation<'_>, live: &Resource, summary: &str) -> Write {
    if live.archived {
        return restore(situation, live);
    }
    let after = with_content(live, stub::content(live.flow_type.as_deref()), false);
    Write {
        keep: gaps::at_risk(situation, live, false),
        ..Write::new(Change::Publish, after, summary)
    }
}

/// Whether an archived resource takes updates is not documented.
fn needs_restoring(due: &[&Field]) -> bool {
    due.iter()
        .any(|field| matches!(field, Field::Content | Field::Name | Field::Description))
}

/// The console edit that a change in Git would overwrite, if there is one.
fn clash(situation: &Situation<'_>, live: &Resource, gaps: &[Gap]) -> Option<String> {
    let requested: Vec<&Field> = gaps
        .iter()
        .filter(|gap| gap.requested)
        .map(|gap| &gap.field)
        .collect();
    let is_in_the_way = |gap: &&Gap| match gap.field {
        _ if gap.requested => true,
        Field::State => live.archived && needs_restoring(&requested),
        // Without our tags it may be somebody else's by now.
        _ => gap.is_ownership() && !requested.is_empty(),
    };
    let edits = gaps
        .iter()
        .filter(is_in_the_way)
        .flat_map(|gap| gap.drift.clone())
        .collect_vec();
    if !edits.is_empty() {
        return Some(gaps::describe(&edits));
    }
    let applied = situation.object.status.applied.as_ref()?;
    let draft = live
        .draft
        .as_ref()
        .filter(|_| requested.contains(&&Field::Content))?;
    (!gaps::is_ours(situation, applied, &Digest::of(draft)))
        .then(|| "it has an unpublished draft".into())
}

fn overwrites(situation: &Situation<'_>) -> bool {
    situation.object.spec.policies.drift_policy == DriftPolicy::Correct
        || situation.notes.overwriting
}

/// A deletion goes by the id of what was deleted, so that the next one is a new conflict.
fn overwrite_hash(object: &Object, live: Option<&Resource>) -> String {
    live.map_or_else(
        || digest::sha256(&object.status.id.clone().into()),
        digest::live_hash,
    )
}

pub fn is_told_to_overwrite(object: &Object, live: Option<&Resource>) -> bool {
    object
        .request
        .overwrite
        .as_ref()
        .is_some_and(|hash| hash.trim() == overwrite_hash(object, live))
}

fn conflict(object: &Object, edit: &str, live: Option<&Resource>) -> Verdict {
    let choice = match live {
        Some(_) => "Take the edit into Git with `connectflow pull`, or overwrite it",
        None => "Delete this object, or create the resource again",
    };
    Reason::Conflict.because(format!(
        "This change meets an edit made in Connect, where {edit}. {choice} with the annotation {OVERWRITE}={}",
        overwrite_hash(object, live)
    ))
}

fn with_content(live: &Resource, content: Content, draft: bool) -> Resource {
    if draft {
        Resource {
            draft: Some(content),
            ..live.clone()
        }
    } else {
        Resource {
            published: Some(content),
            draft: None,
            checksum: None,
            ..live.clone()
        }
    }
}

fn tags(live: &Resource, due: &[&Field]) -> Option<Write> {
    let (mut set, mut unset) = (live.clone(), live.clone());
    for field in due {
        match field {
            Field::Tag(key, Some(value)) => drop(set.tags.insert(key.clone(), value.clone())),
            Field::Tag(key, None) => drop(unset.tags.remove(key)),
            _ => {}
        }
    }
    // Removing first makes room, should the resource have all the tags that it may.
    [
        (Change::Untag, unset, "remove tags"),
        (Change::Tag, set, "set tags"),
    ]
    .into_iter()
    .find(|(_, after, _)| after.tags != live.tags)
    .map(|(change, after, summary)| Write::new(change, after, summary))
}

fn metadata(situation: &Situation<'_>, live: &Resource, due: &[&Field]) -> Step {
    let Situation {
        object,
        owner,
        usage,
        ..
    } = *situation;
    let (spec, mut after, mut summary) = (&object.spec, live.clone(), Vec::new());
    let description = baseline::wanted_description(object, owner);
    if due.contains(&&Field::Name) {
        after.name.clone_from(&spec.name);
        summary.push(format!("rename it to \"{}\"", spec.name));
    }
    // Clearing a description may be refused, so it travels alone.
    let is_clearing = description.is_empty() && object.id.kind != Kind::Alias;
    if due.contains(&&Field::Description) && (!is_clearing || summary.is_empty()) {
        after.description = description;
        summary.push(
            if is_clearing {
                CLEAR_DESCRIPTION
            } else {
                "change the description"
            }
            .into(),
        );
    }
    if summary.is_empty() {
        if spec.archived
            && let Usage::Wait(verdict) = usage(Entry::id_in(&live.arn), Purpose::Archive)
        {
            return Step::Settle(verdict);
        }
        after.archived = spec.archived;
        summary.push(format!(
            "{} the {}",
            if spec.archived { "archive" } else { "restore" },
            object.id.kind.noun()
        ));
    }
    Step::Write(Write::new(Change::Metadata, after, summary.join(" and ")))
}

//! Cuts, finds and prunes a module's versions.

use std::sync::Arc;

use connectflow_connect::{Resource, Version, VersionMark, alias_version};
use connectflow_crds::{Applied, DriftPolicy, HistoryEntry, NotCallable, Origin, Status};

use itertools::iproduct;

use super::{Decision, Effect, Situation, Step, Write, gaps};
use crate::{
    Object, Reason, Verdict,
    digest::Digest,
    spec::Body,
    usage::{Purpose, Usage},
};

/// The objects around a version object.
#[derive(Default)]
pub struct Family {
    pub module: Option<Arc<Object>>,
    /// The module's other version objects and its aliases, but for those that are being deleted.
    pub siblings: Vec<Arc<Object>>,
}

/// What each version holds, newest first.
type Known = [(i64, VersionMark)];

pub fn decide(situation: &Situation<'_>) -> Decision {
    let Situation {
        object,
        plan,
        seen,
        family,
        ..
    } = *situation;
    let mut status = Status {
        arn: None,
        document_sha256: None,
        drift: Vec::new(),
        ..object.status.clone()
    };
    let module = match (&plan.wanted, &seen.module) {
        (Ok(_), Some(module)) => module,
        (Err(verdict), _) => {
            return Decision {
                status,
                step: Step::Settle(verdict.clone()),
            };
        }
        (_, None) => {
            return Decision {
                status,
                step: Step::Settle(waiting("The module is gone from Connect.")),
            };
        }
    };
    if object
        .last_module_arn()
        .is_some_and(|arn| arn != module.arn)
    {
        status = Status {
            version: None,
            history: Vec::new(),
            ..status
        };
    }
    let current = family
        .module
        .as_deref()
        .and_then(|module| current(object, module));
    let mut remembered = std::mem::take(&mut status.history);
    remembered.extend(current.as_ref().and_then(|mark| {
        let (number, _) = seen
            .adoptable
            .iter()
            .find(|(_, content)| *content == mark.content_sha256)?;
        Some(entry(*number, mark))
    }));
    let known = known(&remembered, &seen.versions);
    let entries = known
        .iter()
        .map(|(number, mark)| (looks_after(object, family, mark), entry(*number, mark)));
    status.history = entries
        .filter(|(is_ours, entry)| *is_ours || remembered.contains(entry))
        .map(|(_, entry)| entry)
        .collect();
    status.applied = Some(Applied {
        origin: Origin::Created,
        module_arn: Some(module.arn.clone()),
        module_claim: situation.module_claim.map(str::to_owned),
        ..Applied::default()
    });

    let Some((number, mark)) = choose(object, &known, current.as_ref()) else {
        let document = pin(object).or(current.as_ref().map(|mark| &mark.document_sha256));
        let deleted = remembered.into_iter().find(|entry| {
            status.version == Some(entry.version)
                && Some(&entry.document_sha256) == document
                && !status.history.contains(entry)
        });
        if let Some(entry) = deleted {
            status.drift = vec![gaps::entry(
                None,
                "version",
                Some(entry.version.to_string()),
                Some("deleted".into()),
            )];
            status.history.insert(0, entry);
        }
        let step = if !status.drift.is_empty()
            && object.spec.policies.drift_policy == DriftPolicy::Report
        {
            Step::Settle(
                Reason::Succeeded
                    .because("The version was deleted in Connect, and driftPolicy is Report."),
            )
        } else {
            let making_room = situation
                .notes
                .versions_full
                .then(|| prune(situation, &known, status.version, 1))
                .flatten();
            making_room.unwrap_or_else(|| cut(situation, module, current))
        };
        return Decision { status, step };
    };

    if !status.history.contains(&entry(number, mark)) {
        status.history.insert(0, entry(number, mark));
    }
    status.id = Some(format!("{}:{number}", module.id));
    status.arn = Some(format!("{}:{number}", module.arn));
    status.version = Some(number);
    status.document_sha256 = Some(mark.document_sha256.clone());
    status.not_callable = plan.unfinished.as_ref().map(|_| NotCallable::MayReachStub);
    // A new version is reported first, so that aliases move before an old one goes.
    let is_reported = object.status.id == status.id;
    let ready = || {
        plan.unfinished
            .clone()
            .unwrap_or(Reason::Succeeded.because(format!("Version {number} holds the document.")))
    };
    let step = is_reported
        .then(|| prune(situation, &known, Some(number), 0))
        .flatten()
        .unwrap_or_else(|| Step::Settle(ready()));
    Decision { status, step }
}

pub fn delete(situation: &Situation<'_>) -> Step {
    let Situation {
        object,
        seen,
        family,
        usage,
        ..
    } = *situation;
    let Some(module) = &seen.module else {
        return Step::Release(None);
    };
    if let Some(heir) = other_versions(family).next() {
        return Step::Release(Some(format!(
            "Its versions stay in Connect: they pass to {}.",
            heir.id
        )));
    }
    let known = known(&[], &seen.versions);
    let mut ours = known
        .iter()
        .filter(|(_, mark)| mark.object == object.id.name);
    // While one is known to be in use, scanning for the others would be in vain.
    for (purpose, (number, _)) in iproduct!([Purpose::Recall, Purpose::Delete], ours.clone()) {
        if let Usage::Wait(verdict) = usage(&format!("{}:{number}", module.id), purpose) {
            return Step::Settle(verdict);
        }
    }
    ours.next()
        .map_or(Step::Release(None), |(number, _)| deleting(*number))
}

/// By the markers, and by our history where Connect answered a request for a new version with an old one.
fn known(history: &[HistoryEntry], versions: &[Version]) -> Vec<(i64, VersionMark)> {
    let mut known = Vec::new();
    for version in versions.iter().rev() {
        known.extend(version.mark.clone().map(|mark| (version.number, mark)));
        for entry in history
            .iter()
            .filter(|entry| entry.version == version.number)
        {
            let mark = VersionMark {
                object: version
                    .mark
                    .as_ref()
                    .map(|mark| mark.object.clone())
                    .unwrap_or_default(),
                document_sha256: entry.document_sha256.clone(),
                content_sha256: entry.content_sha256.clone(),
            };
            if version.mark.as_ref() != Some(&mark) {
                known.push((version.number, mark));
            }
        }
    }
    known
}

pub fn entry(version: i64, mark: &VersionMark) -> HistoryEntry {
    HistoryEntry {
        version,
        document_sha256: mark.document_sha256.clone(),
        content_sha256: mark.content_sha256.clone(),
    }
}

fn pin(object: &Object) -> Option<&String> {
    match &object.spec.body {
        Body::Versions { pin, .. } => pin.as_ref(),
        _ => None,
    }
}

fn history_limit(object: &Object) -> usize {
    match &object.spec.body {
        Body::Versions { history_limit, .. } => *history_limit,
        _ => usize::MAX,
    }
}

/// The mark for what we last wrote to the module, if that is what `object` asks for.
fn current(object: &Object, module: &Object) -> Option<VersionMark> {
    let applied = module.status.applied.as_ref()?;
    let mark = VersionMark {
        object: object.id.name.clone(),
        document_sha256: applied.document_sha256.clone()?,
        content_sha256: applied.content.as_ref()?.behaviour.clone(),
    };
    pin(object)
        .is_none_or(|pin| *pin == mark.document_sha256)
        .then_some(mark)
}

fn choose<'a>(
    object: &Object,
    known: &'a Known,
    current: Option<&VersionMark>,
) -> Option<(i64, &'a VersionMark)> {
    let fits = |mark: &VersionMark| match current {
        Some(current) => entry(0, mark) == entry(0, current),
        None => pin(object) == Some(&mark.document_sha256),
    };
    known
        .iter()
        .find(|(_, mark)| fits(mark))
        .map(|(number, mark)| (*number, mark))
}

/// Whether a version object's status already stands for what it asks of this module.
pub fn stands_for(object: &Object, module: &Object) -> bool {
    let Status {
        version, history, ..
    } = &object.status;
    object.last_module_arn() == module.status.arn.as_deref()
        && match current(object, module) {
            Some(mark) => {
                version.is_some_and(|number| history.contains(&entry(number, &mark)))
                    && object.status.document_sha256 == Some(mark.document_sha256)
            }
            None => pin(object).is_some(),
        }
}

pub fn history_is_within_limit(object: &Object) -> bool {
    object.status.history.len() <= history_limit(object)
}

fn cut(situation: &Situation<'_>, live: &Resource, current: Option<VersionMark>) -> Step {
    let Situation {
        object,
        plan,
        family,
        ..
    } = *situation;
    let module = object.module().map(|id| id.to_string()).unwrap_or_default();
    let is_changing = family
        .module
        .as_ref()
        .is_some_and(|module| !module.is_observed() || module.has_reason(Reason::Progressing));
    let mark = match (current, pin(object)) {
        (Some(mark), _) if !is_changing => mark,
        (None, Some(pin)) => {
            return Step::Settle(waiting(format!(
                "No version holds the document {pin}, and {module} does not hold it now. Apply that document, or \
                 choose one from status.history."
            )));
        }
        _ => return Step::Settle(waiting(format!("Waiting for {module} to be applied."))),
    };
    if live
        .published
        .as_ref()
        .is_none_or(|content| Digest::of(content).behaviour != mark.content_sha256)
    {
        return Step::Settle(waiting(format!(
            "What {module} publishes in Connect is not what we wrote, so no version is cut from it."
        )));
    }
    match &plan.unwritable {
        Some(verdict) => Step::Settle(verdict.clone()),
        None => Step::Write(Write::of(
            Effect::CutVersion(mark),
            "VersionCut",
            "cut a version",
        )),
    }
}

/// Deletes the oldest version that is past the limit and that nothing needs, leaving room for `coming`.
fn prune(
    situation: &Situation<'_>,
    known: &Known,
    chosen: Option<i64>,
    coming: usize,
) -> Option<Step> {
    let Situation {
        object,
        seen,
        family,
        usage,
        ..
    } = *situation;
    let module = seen.module.as_ref()?;
    let is_ours = |version: &&Version| {
        version
            .mark
            .as_ref()
            .is_some_and(|mark| looks_after(object, family, mark))
    };
    let ours = seen
        .versions
        .iter()
        .rev()
        .filter(is_ours)
        .map(|version| version.number);
    let old: Vec<i64> = ours
        .skip(history_limit(object).saturating_sub(coming))
        .collect();
    let is_needed = |number: i64| {
        Some(number) == chosen
            || seen
                .aliases
                .iter()
                .any(|alias| alias_version(alias) == Some(number))
            || family.siblings.iter().any(
                |sibling| matches!(sibling.spec.body, Body::PointsAt(version) if version == number),
            )
            || is_chosen_by(family, known, number)
    };
    let mut spare = old.into_iter().rev().filter(|number| !is_needed(*number));
    spare
        .find(|number| {
            matches!(
                usage(&format!("{}:{number}", module.id), Purpose::Prune),
                Usage::Free { .. }
            )
        })
        .map(deleting)
}

fn other_versions(family: &Family) -> impl Iterator<Item = &Arc<Object>> {
    family
        .siblings
        .iter()
        .filter(|sibling| matches!(sibling.spec.body, Body::Versions { .. }))
}

/// A version whose object is gone passes to the module's first version object, so that renaming one
/// keeps its history.
fn looks_after(object: &Object, family: &Family, mark: &VersionMark) -> bool {
    let inherits = |other: &Arc<Object>| other.id.name != mark.object && other.id > object.id;
    mark.object == object.id.name
        || (!mark.object.is_empty() && other_versions(family).all(inherits))
}

/// Whether another version object stands for this version, or is about to.
fn is_chosen_by(family: &Family, known: &Known, number: i64) -> bool {
    other_versions(family).any(|other| {
        let current = family
            .module
            .as_deref()
            .and_then(|module| current(other, module));
        other.status.version == Some(number)
            || choose(other, known, current.as_ref()).is_some_and(|(chosen, _)| chosen == number)
    })
}

pub fn deleting(number: i64) -> Step {
    Step::Write(Write::of(
        Effect::DeleteVersion(number),
        "VersionDeleted",
        format!("delete version {number}"),
    ))
}

fn waiting(message: impl Into<String>) -> Verdict {
    Reason::DependencyNotReady.because(message)
}

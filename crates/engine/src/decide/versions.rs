//! Which version an object stands for, and when one is cut or pruned.

use std::{cmp::Reverse, sync::Arc};

use connectflow_connect::{Change, Version, VersionMark};
use connectflow_manifest::{Applied, HistoryEntry, NotCallable, Origin, Status};
use itertools::Itertools;

use super::{Facts, Need, Outcome, Purpose, Step, Write, consent, converge, deletion, drift};
use crate::{
    Object, Reason, Revision, Verdict,
    observed::{Live, Observed},
    spec::Body,
    usage::{Goal, Query, Usage},
};

/// The number of each version whose content is known, and what it holds, newest first.
type Known = [(i64, VersionMark)];

pub fn converge(facts: &Facts<'_>, observed: &Observed, status: &mut Status) -> Outcome {
    let (object, plan) = (facts.object, facts.plan()?);
    (status.arn, status.document_sha256) = (None, None);
    let (Ok(_), Some(parent)) = (&plan.desired, &observed.parent) else {
        return converge::absent(facts, &Observed::default(), status);
    };
    status.applied = Some(Applied {
        origin: Origin::Created,
        parent_arn: Some(parent.arn.clone()),
        parent_claim: facts.parent_claim().map(str::to_owned),
        ..Applied::default()
    });
    (status.discarded_versions).retain(|it| parent.versions.iter().any(|v| v.number == *it));
    let current = (facts.related.parent.as_ref()).and_then(|parent| current(object, parent));
    let mut remembered = std::mem::take(&mut status.history);
    remembered.extend(current.as_ref().and_then(|mark| {
        let mut adoptable = observed.adoptable.iter();
        let (number, _) = adoptable.find(|(_, content)| is_applied_to_parent(facts, content))?;
        Some(entry(*number, mark))
    }));
    let known = known(facts, status, &remembered, &parent.versions);
    status.history = (known.iter())
        .filter(|(number, mark)| is_ours(facts, mark) || remembered.contains(&entry(*number, mark)))
        .map(|(number, mark)| entry(*number, mark))
        .collect();
    sort_history(&mut status.history, &remembered);
    let mut discarded = status.discarded_versions.iter();
    let discard = discarded.find(|number| !observed.aliased.contains(number));
    let discard = discard.map(|number| deleting(Purpose::Prune, parent, *number));

    let Some((number, mark)) = choose(facts, object, &known, current.as_ref()) else {
        let document = pin(object).or(current.as_ref().map(|mark| &mark.document_sha256));
        let deleted = remembered.into_iter().find(|it| {
            (status.version, document) == (Some(it.version), Some(&it.document_sha256))
                && !status.history.contains(it)
        });
        if let Some(deleted) = deleted {
            let (desired, live) = (Some(deleted.version.to_string()), Some("deleted".into()));
            status.drift = vec![drift::entry(None, facts.noun(), desired, live)];
            status.history.insert(0, deleted);
            if let Some(verdict) = converge::missing(facts, status) {
                return Ok(Step::Settle(verdict));
            }
        }
        let is_full = (facts.memory.refusals.iter()).any(|it| {
            it.change == Change::CutVersion && it.class == connectflow_connect::Class::QuotaFull
        });
        let making_room = match is_full {
            true => prune(facts, observed, &known, status.version, 1)?.ok(),
            false => None,
        };
        return match discard.or(making_room) {
            Some(write) => Ok(write.into()),
            None => cut(facts, parent, current),
        };
    };

    if let Some((_, what)) = observed.broken.iter().find(|(it, _)| *it == number) {
        return Ok(Step::Settle(Reason::DependencyNotReady.because(format!(
            "Version {number} has the pinned hash, but refers to {what}. Calls that get there fail, \
             so no alias is moved to it. Apply the manifest that has this hash, which cuts a new \
             version, or pin another hash. To use it all the same, give the alias \
             `version: {number}` in place of its versionRef."
        ))));
    }
    let chosen = entry(number, mark);
    if !status.history.contains(&chosen) {
        status.history.push(chosen.clone());
    }
    sort_history(&mut status.history, &[chosen]);
    status.id = Some(format!("{}:{number}", parent.id));
    status.arn = Some(format!("{}:{number}", parent.arn));
    status.version = Some(number);
    status.document_sha256 = Some(mark.document_sha256.clone());
    status.not_callable = plan.not_ready.as_ref().map(|_| NotCallable::MayReachStub);
    let mut ready = Reason::Succeeded.because(format!("It stands for version {number}."));
    // A new version is reported first, so that aliases move before an old one goes.
    if facts.related.reported_id == status.id {
        match discard.map_or_else(
            || prune(facts, observed, &known, Some(number), 0),
            |it| Ok(Ok(it)),
        )? {
            Ok(write) => return Ok(write.into()),
            Err(Some(why)) => ready = ready.and(format!("Old versions are not pruned. {why}")),
            Err(None) => {}
        }
    }
    Ok(Step::Settle(plan.not_ready.clone().unwrap_or(ready)))
}

pub fn delete(facts: &Facts<'_>, observed: &Observed, status: &mut Status) -> Outcome {
    let Some(parent) = &observed.parent else {
        return Ok(Step::Release(None));
    };
    if let Some(heir) = other_version_objects(facts).next() {
        let why = format!("Its versions stay in Connect: they pass to {}.", heir.id);
        return Ok(Step::Release(Some(why)));
    }
    let is_own =
        |it: &&Version| (it.mark.as_ref()).is_some_and(|it| it.object == facts.object.id.name);
    let own = parent.versions.iter().rev().filter(is_own).collect_vec();
    let Some(newest) = own.first() else {
        return Ok(Step::Release(None));
    };
    let tokens = own.iter().map(|it| format!("{}:{}", parent.id, it.number));
    let usage = facts.usage(Query::new(Goal::Delete, tokens))?;
    match deletion::obstacle(facts, usage) {
        // A version that is cut while the others are being deleted would only be one more to delete.
        Some(verdict) if !matches!(usage, Usage::InUse(_)) => Ok(Step::Settle(verdict)),
        Some(verdict) => deletion::meanwhile(facts, verdict, converge(facts, observed, status)?),
        None => Ok(deleting(Purpose::Delete, parent, newest.number).into()),
    }
}

/// Whether a version object's status already stands for what it asks of its parent.
pub fn is_up_to_date(object: &Object, parent: &Object) -> bool {
    let status = &object.status;
    let is_chosen = match current(object, parent) {
        Some(mark) => {
            (status.version).is_some_and(|number| status.history.contains(&entry(number, &mark)))
                && status.document_sha256 == Some(mark.document_sha256)
        }
        None => pin(object).is_some(),
    };
    is_chosen
        && status.arn.is_some()
        && status.history.len() <= history_limit(object)
        && status.discarded_versions.is_empty()
}

/// Records the version that was just cut, which is the last of `written`. If the parent has changed
/// meanwhile, nobody can say what a new version holds, so it is discarded.
pub fn record_cut(facts: &Facts<'_>, written: &Live, read: Option<&Live>, status: &mut Status) {
    let Some((cut, older)) = written.versions.split_last() else {
        return;
    };
    let published = |it: &Live| Some(it.edition(false)?.digest.behaviour.clone());
    let is_as_marked = read.is_none_or(|read| published(read) == published(written));
    match cut.mark.as_ref().filter(|_| is_as_marked) {
        Some(mark) => status.history.insert(0, entry(cut.number, mark)),
        None if older.iter().any(|it| it.number == cut.number) => {}
        None => status.discarded_versions.push(cut.number),
    }
    if consent::is_given(facts.object, status, None) {
        (status.spent_overwrite).clone_from(&facts.object.request.overwrite);
    }
}

/// By the markers, and by our history where Connect answered a request for a new version with an old one.
fn known(
    facts: &Facts<'_>,
    status: &Status,
    history: &[HistoryEntry],
    versions: &[Version],
) -> Vec<(i64, VersionMark)> {
    let others = other_version_objects(facts).flat_map(|it| &it.status.discarded_versions);
    let discarded = status.discarded_versions.iter().chain(others).collect_vec();
    let mut known = Vec::new();
    for version in versions
        .iter()
        .rev()
        .filter(|it| !discarded.contains(&&it.number))
    {
        known.extend(version.mark.clone().map(|mark| (version.number, mark)));
        for entry in history.iter().filter(|it| it.version == version.number) {
            let mark = VersionMark {
                object: version.mark.iter().map(|it| it.object.as_str()).collect(),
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

/// Puts the newest document first. The versions that hold one document stand in the order of
/// `last_used`, by which a rollback chooses among them.
fn sort_history(history: &mut [HistoryEntry], last_used: &[HistoryEntry]) {
    let versions = (history.iter()).map(|it| (it.document_sha256.clone(), it.version));
    let newest = versions.into_grouping_map().max();
    history.sort_by_key(|it| {
        let rank = last_used.iter().position(|used| used == it);
        let newest = newest.get(&it.document_sha256);
        (Reverse(newest), rank.unwrap_or(usize::MAX))
    });
}

fn entry(version: i64, mark: &VersionMark) -> HistoryEntry {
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

/// The mark for what we last published in the parent, if that is what `object` asks for.
fn current(object: &Object, parent: &Object) -> Option<VersionMark> {
    let applied = parent.status.applied.as_ref()?;
    let published = applied.content.as_ref().filter(|it| !it.draft)?;
    let mark = VersionMark {
        object: object.id.name.clone(),
        document_sha256: applied.document_sha256.clone()?,
        content_sha256: published.behaviour.clone(),
    };
    (pin(object).is_none_or(|pin| *pin == mark.document_sha256)).then_some(mark)
}

fn is_applied_to_parent(facts: &Facts<'_>, fingerprint: &str) -> bool {
    let applied = (facts.related.parent.as_ref()).and_then(|it| it.status.applied_content());
    applied.is_some_and(|it| it.matches(fingerprint))
}

/// One document may have been bound in several ways, of which some were withdrawn. So the version
/// that is in use stays, and otherwise the one that was last in use is taken.
fn choose<'a>(
    facts: &Facts<'_>,
    object: &Object,
    known: &'a Known,
    current: Option<&VersionMark>,
) -> Option<(i64, &'a VersionMark)> {
    let fits = |mark: &VersionMark| match current {
        Some(current) => entry(0, mark) == entry(0, current),
        None => pin(object) == Some(&mark.document_sha256),
    };
    let others = other_version_objects(facts).flat_map(|it| &it.status.history);
    let used = object.status.history.iter().chain(others);
    let used = (object.status.version.into_iter())
        .chain(used.map(|it| it.version))
        .collect_vec();
    let rank = |number: &i64| {
        used.iter()
            .position(|it| it == number)
            .unwrap_or(usize::MAX)
    };
    let found = (known.iter().filter(|(_, mark)| fits(mark))).min_by_key(|(it, _)| rank(it));
    found.map(|(number, mark)| (*number, mark))
}

fn cut(facts: &Facts<'_>, live: &Live, current: Option<VersionMark>) -> Outcome {
    let object = facts.object;
    let waiting = |message: String| Ok(Step::Settle(Reason::DependencyNotReady.because(message)));
    let parent = object.spec.parent.iter().join("");
    let is_changing = (facts.related.parent.as_ref())
        .is_some_and(|it| !it.is_observed() || it.reason() == Some(Reason::Progressing));
    let mark = match (current, pin(object)) {
        (Some(mark), _) if !is_changing => mark,
        (None, Some(pin)) => {
            return waiting(format!(
                "No version has the documentSha256 {pin}, and neither has {parent}. Apply the \
                 manifest that has this hash, or choose a hash from status.history."
            ));
        }
        _ if (facts.related.parent.as_ref()).is_some_and(|it| !it.spec.publish) => {
            return waiting(format!(
                "{parent} is a draft, and only what is published gets a version."
            ));
        }
        _ => return waiting(format!("Waiting for {parent} to be applied.")),
    };
    if (live.edition(false)).is_none_or(|it| !is_applied_to_parent(facts, &it.digest.fingerprint)) {
        return waiting(format!(
            "What {parent} publishes in Connect is not what we wrote, so no version is cut from it."
        ));
    }
    if let Some(verdict) = &facts.plan()?.blocked {
        return Ok(Step::Settle(verdict.clone()));
    }
    let (mut after, purpose) = (live.resource(), Purpose::Cut(mark.content_sha256.clone()));
    after.versions.push(Version {
        number: live.versions.last().map_or(1, |newest| newest.number + 1),
        description: object.spec.description.clone(),
        mark: Some(mark),
    });
    Ok(Write::new(purpose, Change::CutVersion, after, "cut a version").into())
}

/// Deletes the oldest version that is past the limit and that nothing needs, leaving room for `coming`.
/// If there is none to delete because a read fails, the error says so.
fn prune(
    facts: &Facts<'_>,
    observed: &Observed,
    known: &Known,
    chosen: Option<i64>,
    coming: usize,
) -> Result<Result<Write, Option<String>>, Need> {
    let Some(parent) = &observed.parent else {
        return Ok(Err(None));
    };
    let ours = (parent.versions.iter().rev())
        .filter(|it| it.mark.as_ref().is_some_and(|mark| is_ours(facts, mark)));
    let old = ours.skip(history_limit(facts.object).saturating_sub(coming));
    let is_wanted_by = |sibling: &Arc<Object>, number: i64| match sibling.spec.body {
        Body::PointsAt(version) => version == number,
        Body::Versions { .. } => {
            let current = (facts.related.parent.as_ref()).and_then(|it| current(sibling, it));
            let chosen = choose(facts, sibling, known, current.as_ref()).map(|(number, _)| number);
            [sibling.status.version, chosen].contains(&Some(number))
        }
        _ => false,
    };
    for number in old.map(|it| it.number).collect_vec().into_iter().rev() {
        if Some(number) == chosen
            || observed.aliased.contains(&number)
            || (facts.related.siblings.iter()).any(|it| is_wanted_by(it, number))
        {
            continue;
        }
        match facts.usage(Query::new(Goal::Prune, [format!("{}:{number}", parent.id)]))? {
            Usage::Unused => return Ok(Ok(deleting(Purpose::Prune, parent, number))),
            usage @ Usage::Unknown(_) => {
                let verdict = deletion::wait(facts, Goal::Prune, usage);
                return Ok(Err(verdict.map(|it: Verdict| it.message)));
            }
            _ => {}
        }
    }
    Ok(Err(None))
}

fn other_version_objects<'a>(facts: &Facts<'a>) -> impl Iterator<Item = &'a Arc<Object>> + use<'a> {
    let siblings = facts.related.siblings.iter();
    siblings.filter(|sibling| sibling.id.kind.is_versions())
}

/// A version whose object is gone passes to the parent's first version object, so that renaming one
/// keeps its history.
fn is_ours(facts: &Facts<'_>, mark: &VersionMark) -> bool {
    let id = &facts.object.id;
    let comes_later = |other: &Arc<Object>| other.id.name != mark.object && other.id > *id;
    mark.object == id.name
        || (!mark.object.is_empty() && other_version_objects(facts).all(comes_later))
}

/// The backup's content is left to the sender, as it takes a call of its own to read.
pub fn deleting(purpose: Purpose, parent: &Live, number: i64) -> Write {
    let mut after = parent.resource();
    after.versions.retain(|version| version.number != number);
    let version = parent.versions.iter().find(|it| it.number == number);
    let backup = Revision {
        id: format!("{}:{number}", parent.id),
        arn: format!("{}:{number}", parent.arn),
        description: version.iter().map(|it| it.description.as_str()).collect(),
        deleted: true,
        ..Revision::of(parent, &String::new().into(), false)
    };
    let summary = format!("delete version {number}");
    Write::new(purpose, Change::DeleteVersion, after, summary).backing_up(vec![backup])
}

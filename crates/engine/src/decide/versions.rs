//! Which version an object stands for, and when one is cut or pruned.

use std::{cmp::Reverse, sync::Arc};

use connectflow_connect::{Change, Class, Version, VersionMark};
use connectflow_manifest::{Applied, HistoryEntry, NotCallable, Origin, Status};
use itertools::Itertools;

use super::{Facts, Need, Outcome, Purpose, Step, Write, consent, converge, deletion, stop_at};
use crate::{
    Object, Reason, Revision,
    observed::{Live, Observed},
    spec::Body,
    usage::{Goal, Query, Usage},
};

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
    let ours = ours(facts, parent);
    let is_in_history = |it: &&HistoryEntry| ours.contains(it) || remembered.contains(it);
    status.history = known.iter().filter(is_in_history).cloned().collect();
    sort_history(&mut status.history, &remembered);
    let mut discarded = status.discarded_versions.iter();
    let discard = discarded.find(|number| !observed.aliased.contains(number));
    let discard = discard.map(|number| deleting(Purpose::Prune, parent, *number));

    let Some(chosen) = choose(facts, object, &known, current.as_ref()) else {
        let document = pin(object).or(current.as_ref().map(|mark| &mark.document_sha256));
        let deleted = remembered.into_iter().find(|it| {
            (status.version, document) == (Some(it.version), Some(&it.document_sha256))
                && !status.history.contains(it)
        });
        if let Some(deleted) = deleted {
            status.history.insert(0, deleted.clone());
            converge::missing(facts, &deleted.version.to_string(), status)?;
        }
        let mut refusals = facts.memory.refusals.iter();
        let is_full =
            refusals.any(|it| (it.change, it.class) == (Change::CutVersion, Class::QuotaFull));
        if is_full
            && let Some((old, Usage::Unused)) =
                prunable(facts, observed, &known, status.version, 1)?
        {
            return Ok(discard.unwrap_or_else(|| deleting(Purpose::Prune, parent, old)));
        }
        return discard.map_or_else(|| cut(facts, parent, current), Ok);
    };

    let number = chosen.version;
    if let Some((_, what)) = observed.broken.iter().find(|(it, _)| *it == number) {
        return Err(Step::Settle(Reason::DependencyNotReady.because(format!(
            "Version {number} has the pinned hash, but refers to {what}. Calls that get there fail, \
             so no alias is moved to it. Apply the manifest that has this hash, which cuts a new \
             version, or pin another hash. To use it all the same, give the alias \
             `version: {number}` in place of its versionRef."
        ))));
    }
    if !status.history.contains(chosen) {
        status.history.push(chosen.clone());
    }
    sort_history(&mut status.history, std::slice::from_ref(chosen));
    status.id = Some(format!("{}:{number}", parent.id));
    status.arn = Some(format!("{}:{number}", parent.arn));
    status.version = Some(number);
    status.document_sha256 = Some(chosen.document_sha256.clone());
    status.not_callable = plan.not_ready.as_ref().map(|_| NotCallable::MayReachStub);
    let mut ready = Reason::Succeeded.because(format!("It stands for version {number}."));
    // A new version is reported first, so that aliases move before an old one goes.
    if facts.related.reported_id == status.id {
        if let Some(write) = discard {
            return Ok(write);
        }
        if let Some((old, usage)) = prunable(facts, observed, &known, Some(number), 0)? {
            let Some(why) = deletion::wait(facts, Goal::Prune, usage) else {
                return Ok(deleting(Purpose::Prune, parent, old));
            };
            ready = ready.and(format!("Old versions are not pruned. {}", why.message));
        }
    }
    Err(plan.not_ready.clone().unwrap_or(ready).into())
}

pub fn delete(facts: &Facts<'_>, observed: &Observed, status: &mut Status) -> Outcome {
    let parent = observed.parent.as_ref().ok_or(Step::Release(None))?;
    if let Some(heir) = other_version_objects(facts).next() {
        let why = format!("Its versions stay in Connect: they pass to {}.", heir.id);
        return Err(Step::Release(Some(why)));
    }
    let is_own = |it: &&Version| it.mark.iter().any(|it| it.object == facts.object.id.name);
    let own = parent.versions.iter().rev().filter(is_own).collect_vec();
    let newest = own.first().ok_or(Step::Release(None))?;
    let tokens = own.iter().map(|it| format!("{}:{}", parent.id, it.number));
    let usage = facts.usage(Query::new(Goal::Delete, tokens))?;
    match deletion::obstacle(facts, usage) {
        // A version that is cut while the others are being deleted would only be one more to delete.
        Some(verdict) if !matches!(usage, Usage::InUse(_)) => Err(verdict.into()),
        Some(verdict) => deletion::meanwhile(facts, verdict, converge(facts, observed, status)),
        None => Ok(deleting(Purpose::Delete, parent, newest.number)),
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

/// What each version is known to hold, newest first. Its marker says that, and so does our history
/// where Connect answered a request for a new version with an old one.
fn known(
    facts: &Facts<'_>,
    status: &Status,
    history: &[HistoryEntry],
    versions: &[Version],
) -> Vec<HistoryEntry> {
    let others = other_version_objects(facts).flat_map(|it| &it.status.discarded_versions);
    let discarded = status.discarded_versions.iter().chain(others).collect_vec();
    let mut known = Vec::new();
    for Version { number, mark, .. } in versions.iter().rev() {
        let marked = mark.as_ref().map(|mark| entry(*number, mark));
        let is_other = |it: &&HistoryEntry| it.version == *number && marked.as_ref() != Some(it);
        let others = history.iter().filter(is_other);
        known.extend(marked.iter().chain(others).cloned());
    }
    known.retain(|it| !discarded.contains(&&it.version));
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
    known: &'a [HistoryEntry],
    current: Option<&VersionMark>,
) -> Option<&'a HistoryEntry> {
    let fits = |it: &&HistoryEntry| match current {
        Some(current) => **it == entry(it.version, current),
        None => pin(object) == Some(&it.document_sha256),
    };
    let others = other_version_objects(facts).flat_map(|it| &it.status.history);
    let history = object.status.history.iter().chain(others);
    let used = itertools::chain(object.status.version, history.map(|it| it.version)).collect_vec();
    let rank = |it: &&HistoryEntry| used.iter().take_while(|n| **n != it.version).count();
    known.iter().filter(fits).min_by_key(rank)
}

fn cut(facts: &Facts<'_>, live: &Live, current: Option<VersionMark>) -> Outcome {
    let object = facts.object;
    let waiting = |message: String| Err(Reason::DependencyNotReady.because(message).into());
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
    stop_at(facts.plan()?.blocked.clone())?;
    let (mut after, purpose) = (live.resource(), Purpose::Cut(mark.content_sha256.clone()));
    after.versions.push(Version {
        number: live.versions.last().map_or(1, |newest| newest.number + 1),
        description: object.spec.description.clone(),
        mark: Some(mark),
    });
    let summary = "cut a version";
    Ok(Write::new(purpose, Change::CutVersion, after, summary))
}

/// The oldest version past the limit, less room for `coming`, that no alias or object needs. Its
/// usage is `Unused`, or `Unknown` if a read fails.
fn prunable<'a>(
    facts: &Facts<'a>,
    observed: &Observed,
    known: &[HistoryEntry],
    chosen: Option<i64>,
    coming: usize,
) -> Result<Option<(i64, &'a Usage)>, Need> {
    let Some(parent) = &observed.parent else {
        return Ok(None);
    };
    let mut needed = observed.aliased.iter().copied().chain(chosen).collect_vec();
    for sibling in &facts.related.siblings {
        if let Body::PointsAt(number) = sibling.spec.body {
            needed.push(number);
        } else if let Body::Versions { .. } = sibling.spec.body {
            let current = (facts.related.parent.as_ref()).and_then(|it| current(sibling, it));
            needed.extend(choose(facts, sibling, known, current.as_ref()).map(|it| it.version));
            needed.extend(sibling.status.version);
        }
    }
    let kept = history_limit(facts.object).saturating_sub(coming);
    let old = ours(facts, parent).into_iter().dropping_back(kept);
    for number in old.map(|it| it.version).filter(|it| !needed.contains(it)) {
        let usage = facts.usage(Query::new(Goal::Prune, [format!("{}:{number}", parent.id)]))?;
        if matches!(usage, Usage::Unused | Usage::Unknown(_)) {
            return Ok(Some((number, usage)));
        }
    }
    Ok(None)
}

fn other_version_objects<'a>(facts: &Facts<'a>) -> impl Iterator<Item = &'a Arc<Object>> + use<'a> {
    let siblings = facts.related.siblings.iter();
    siblings.filter(|sibling| sibling.id.kind.is_versions())
}

/// The object's own versions, oldest first. One whose object is gone passes to the parent's first
/// version object, so that renaming one keeps its history.
fn ours(facts: &Facts<'_>, parent: &Live) -> Vec<HistoryEntry> {
    let id = &facts.object.id;
    let own = |version: &Version| {
        let mark = version.mark.as_ref()?;
        let comes_later = |other: &Arc<Object>| other.id.name != mark.object && other.id > *id;
        let inherits = !mark.object.is_empty() && other_version_objects(facts).all(comes_later);
        (mark.object == id.name || inherits).then(|| entry(version.number, mark))
    };
    parent.versions.iter().filter_map(own).collect()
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

//! Keeps the status up to date. Its `applied` is the third side of every comparison, beside the spec
//! and Connect: it tells a change in Git from an edit in the console.

use connectflow_connect::{Change, Content, Resource};
use connectflow_manifest::{Applied, AppliedContent, Emptied, NotCallable, Status};

use super::{Facts, Need, Purpose, Write, consent, ownership, versions};
use crate::{
    Object, Revision,
    digest::{self, Digest},
    kinds::{self, Drafts},
    observed::{Edition, Live, Observed, origin},
    plan::Plan,
};

/// An edit takes fewer writes than this.
const MAX_CONSENTS: usize = 8;

/// Whether it is the draft that is written and compared.
pub(super) fn is_drafting(facts: &Facts<'_>, live: &Live) -> bool {
    let is_left_as_found = facts.object.id.kind.descriptor().drafts == Drafts::AsFound
        && !facts.corrects()
        && live.published.is_none()
        && (live.edition(true)).is_some_and(|draft| facts.is_desired(draft.digest));
    !facts.object.spec.publish || is_left_as_found
}

/// What `applied` will be once the spec has been written in full.
fn target(facts: &Facts<'_>, draft: bool) -> Applied {
    let (spec, desired) = (&facts.object.spec, facts.desired());
    Applied {
        name: spec.name.clone(),
        description: facts.description(),
        archived: spec.archived,
        tags: spec.tags.clone(),
        content: desired.map(|desired| applied_content(&desired.digest, draft)),
        document_sha256: desired.and_then(|desired| desired.document_sha256.clone()),
        ..Applied::default()
    }
}

fn applied_content(digest: &Digest, draft: bool) -> AppliedContent {
    AppliedContent {
        behaviour: digest.fingerprint.clone(),
        rendered: digest.exact.clone(),
        draft,
        ..AppliedContent::default()
    }
}

/// Whether `applied` already has all that `target` asks for.
fn has_reached(applied: &Applied, target: &Applied) -> bool {
    let content = |it: &Applied| it.content.clone().map(|it| (it.rendered, it.draft));
    (&applied.name, &applied.description) == (&target.name, &target.description)
        && (applied.archived, &applied.tags) == (target.archived, &target.tags)
        && (target.content.is_none() || content(applied) == content(target))
}

/// Whether nothing that `live` holds would be overwritten by the spec.
pub(super) fn is_as_desired(facts: &Facts<'_>, live: &Live) -> bool {
    let (spec, compared) = (&facts.object.spec, live.compared(is_drafting(facts, live)));
    (&live.name, live.archived) == (&spec.name, spec.archived)
        && live.description == facts.description()
        && (spec.tags.iter()).all(|(key, value)| live.tag(key).is_none_or(|it| it == value))
        && compared.is_some_and(|live| facts.is_desired(live.digest))
}

/// Whether `live` is, as far as it shows, what was last applied.
pub fn is_as_applied(object: &Object, owner: &str, live: &Resource) -> bool {
    let Some(applied) = &object.status.applied else {
        return false;
    };
    let ownership = ownership::tags(object, owner, applied.origin);
    (&live.name, &live.description, live.archived)
        == (&applied.name, &applied.description, applied.archived)
        && (applied.tags.iter().chain(&ownership)).all(|(key, value)| live.tag(key) == Some(value))
        && has_applied_content(object, live)
}

/// As [`is_as_applied`], for the content alone.
pub fn has_applied_content(object: &Object, live: &Resource) -> bool {
    object.status.applied_content().is_some_and(|content| {
        let draft = live.draft.as_ref().filter(|_| content.draft);
        let compared = draft.or(live.published.as_ref());
        compared.is_some_and(|live| content.matches(&digest::fingerprint(live)))
    })
}

/// An object that was deleted and applied again has no status, but what it last applied outlives it.
pub(super) fn ask_for_baseline(
    facts: &Facts<'_>,
    live: &Live,
    status: &Status,
) -> Result<(), Need> {
    if status.id.is_none() && !is_as_desired(facts, live) {
        facts.last_applied()?;
    }
    Ok(())
}

/// The baseline for a resource that the object meets for the first time.
fn first_baseline(facts: &Facts<'_>, live: &Live) -> Applied {
    let revision = facts.last_applied().ok().flatten();
    let baseline = match revision.filter(|revision| revision.id == live.id) {
        Some(it) => Applied {
            name: it.name.clone(),
            description: it.description.clone(),
            archived: it.archived,
            tags: it.tags.clone(),
            content: Some(applied_content(&Digest::of(&it.content()), it.draft)),
            document_sha256: it.document_sha256.clone(),
            ..Applied::default()
        },
        // Whatever differs from the spec is then an edit, but for a description where there is none.
        None => Applied {
            name: facts.object.spec.name.clone(),
            description: match live.description.is_empty() {
                true => String::new(),
                false => facts.description(),
            },
            archived: facts.object.spec.archived,
            ..Applied::default()
        },
    };
    Applied {
        origin: origin(&live.tags),
        ..baseline
    }
}

/// Records that the object owns `live`. Whatever is as Git wants it, or as a write that we may have sent
/// leaves it, counts as applied, whoever wrote it. That is how a crash or a lost reply is recovered from.
pub(super) fn own(facts: &Facts<'_>, live: &Live, status: &mut Status) {
    let is_same = status.id.as_ref() == Some(&live.id);
    let known = status.applied.take().filter(|_| is_same);
    let mut applied = known.unwrap_or_else(|| first_baseline(facts, live));
    if !is_same || status.arn.is_none() {
        status.not_callable = Some(NotCallable::MayReachStub);
        status.refs.clear();
    }
    // An annotation that comes with the object was meant for an earlier one, which may have used it.
    if status.id.is_none() {
        status.spent_overwrite = facts.object.request.overwrite.clone();
    }
    (status.id, status.arn) = (Some(live.id.clone()), Some(live.arn.clone()));
    let observed = facts.gathered.observed.as_ref();
    applied.parent_arn = observed.and_then(|it| Some(it.parent.as_ref()?.arn.clone()));
    applied.parent_claim = facts.parent_claim().map(str::to_owned);

    let drafting = is_drafting(facts, live);
    let target = target(facts, drafting);
    if let Some(pending) = &status.pending {
        let content = pending.content.as_ref();
        let is_sent = |live: &Digest| content.is_some_and(|it| it.matches(&live.fingerprint));
        catch_up(&mut applied, pending, live, is_sent);
    }
    let has_desired_content = catch_up(&mut applied, &target, live, |it| facts.is_desired(it));
    (applied.tags).retain(|key, _| target.tags.contains_key(key) || live.tags.contains_key(key));
    if let Some(desired) = facts.desired().filter(|_| has_desired_content) {
        status.refs.clone_from(&desired.refs);
    }
    if has_desired_content && has_reached(&applied, &target) {
        status.pending = None;
    }

    let is_unedited = (applied.content.as_ref().zip(live.compared(drafting)))
        .is_some_and(|(applied, live)| applied.matches(&live.digest.fingerprint));
    status.document_sha256 = applied.document_sha256.clone().filter(|_| is_unedited);
    status.version = live.published.as_ref().and_then(|it| it.version());
    status.applied = Some(applied);

    let plan = facts.gathered.plan.as_ref();
    let leads_to = || live.content().map(kinds::leads_to).unwrap_or_default();
    // The plan of a draft says nothing of where the published content leads.
    let is_planned = !drafting || leads_to().is_empty();
    let reaches_no_stub =
        has_desired_content && is_planned && plan.is_some_and(|it| it.not_ready.is_none());
    status.not_callable = match status.not_callable {
        _ if live.published.is_none() => Some(NotCallable::Draft),
        _ if live.is_stub() => Some(NotCallable::Stub),
        Some(_) if !reaches_no_stub => Some(NotCallable::MayReachStub),
        _ => None,
    };
    let may_reach_stub = status.not_callable == Some(NotCallable::MayReachStub);
    status.leads_to = may_reach_stub.then(leads_to).unwrap_or_default();
}

/// Moves `applied` to `target` wherever `live` is there already. Returns whether the content is.
fn catch_up(
    applied: &mut Applied,
    target: &Applied,
    live: &Live,
    has_content: impl Fn(&Digest) -> bool,
) -> bool {
    if live.name == target.name {
        applied.name.clone_from(&live.name);
    }
    if live.description == target.description {
        applied.description.clone_from(&live.description);
    }
    if live.archived == target.archived {
        applied.archived = live.archived;
    }
    let in_place = target.tags.iter().filter(|(k, v)| live.tag(k) == Some(v));
    (applied.tags).extend(in_place.map(|(key, value)| (key.clone(), value.clone())));

    let content = target.content.as_ref();
    let compared = content.and_then(|content| Some(live.compared(content.draft)?.digest));
    let Some((content, digest)) = content.zip(compared.filter(|it| has_content(it))) else {
        return false;
    };
    let base = applied.content.as_ref();
    let stored = match base {
        Some(base) if base.rendered == content.rendered => base.stored.clone(),
        // Only the layout has changed in Git, and that is still to be written.
        Some(base) if base.matches(&digest.fingerprint) && digest.exact != content.rendered => {
            return false;
        }
        _ => None,
    };
    let (published, published_stored) = match base.filter(|_| content.draft) {
        Some(base) if base.draft => (base.published.clone(), base.published_stored.clone()),
        Some(base) => {
            let exact = base.stored.as_ref().unwrap_or(&base.rendered);
            (Some(base.behaviour.clone()), Some(exact.clone()))
        }
        None => (None, None),
    };
    // Until the name and the description have followed, no document has what is applied.
    if base.is_some_and(|base| base.behaviour != content.behaviour) {
        applied.document_sha256 = None;
    }
    applied.content = Some(AppliedContent {
        stored,
        published,
        published_stored,
        equivalent: Some(digest.fingerprint.clone()).filter(|it| *it != content.behaviour),
        ..content.clone()
    });
    if (&applied.name, &applied.description) == (&target.name, &target.description) {
        applied.document_sha256.clone_from(&target.document_sha256);
    }
    true
}

/// Records that the resource is gone. The id stays, as only an object without one may claim another.
pub(super) fn forget_resource(status: &mut Status) {
    (status.arn, status.document_sha256, status.version) = (None, None, None);
    (status.not_callable, status.emptied) = (None, None);
    status.leads_to.clear();
    status.refs.clear();
}

/// A child whose parent has been created anew starts afresh.
pub(super) fn follow_parent(facts: &Facts<'_>, observed: &Observed, status: &mut Status) {
    if let Some((last, parent)) = facts.object.last_parent_arn().zip(observed.parent.as_ref())
        && last != parent.arn
    {
        forget_resource(status);
        (status.id, status.applied, status.claim_lost) = (None, None, false);
        status.history.clear();
        status.discarded_versions.clear();
    }
}

/// Records which keys come from the ConfigMap, and whether the rebind annotation has been used.
pub(super) fn config_map_keys(facts: &Facts<'_>, plan: &Plan, status: &mut Status) {
    let rebind = &facts.object.request.rebind;
    let has_rebound = (status.config_map_keys.iter()).any(|it| !plan.config_map_keys.contains(it));
    let is_spent = has_rebound || status.spent_rebind == *rebind;
    status.spent_rebind = rebind.clone().filter(|_| is_spent);
    status.config_map_keys.clone_from(&plan.config_map_keys);
}

/// What an edit is about to write, for `status.pending`. `None` if all of it was applied before.
fn pending(facts: &Facts<'_>, archived: bool) -> Option<Applied> {
    let (spec, status) = (&facts.object.spec, &facts.object.status);
    let mut target = target(facts, !spec.publish);
    target.archived = archived;
    let applied = status.applied.as_ref().filter(|_| status.arn.is_some());
    (!applied.is_some_and(|it| has_reached(it, &target))).then_some(target)
}

/// As much of that as may be stored before the resource is read. Fields wait for the decision, as for
/// them it is the only sign that a difference is our own half-finished write.
pub fn pending_ahead(facts: &Facts<'_>) -> Option<Applied> {
    pending(facts, facts.object.spec.archived).filter(|_| !has_fields(facts))
}

fn has_fields(facts: &Facts<'_>) -> bool {
    (facts.desired()).is_some_and(|it| matches!(it.content, Content::Fields(_)))
}

/// The parts of a status that have to be stored before a write, so that a crash cannot lose them.
pub fn intent(status: &Status) -> (&Option<Applied>, &[String], &Option<Emptied>) {
    (&status.pending, &status.overwriting, &status.emptied)
}

/// Records what has to be known while `write` is on its way.
pub fn before_write(facts: &Facts<'_>, status: &mut Status, before: Option<&Live>, write: &Write) {
    let object = facts.object;
    match write.purpose {
        Purpose::Create(_) | Purpose::Stub | Purpose::Edit(_) | Purpose::Empty => {
            status.pending = pending(facts, write.after.archived);
        }
        Purpose::Claim | Purpose::Adopt => status.overwriting.clear(),
        Purpose::Undo => {
            if let Some(edit) = &facts.memory.edit {
                status.applied.clone_from(&edit.status_before.applied);
                status.refs.clone_from(&edit.status_before.refs);
            }
            // Fields that were all written may now be half written again.
            if status.pending.is_none() && has_fields(facts) {
                status.pending = Some(target(facts, false));
            }
        }
        _ => {}
    }
    match (&write.purpose, &mut status.emptied) {
        (Purpose::Empty, emptied) if write.change == Change::Publish => {
            *emptied = Some(Emptied {
                backups: write.backups.iter().map(Revision::sha256).collect(),
                given_up: false,
                requested_at: object.request.requested_at.clone(),
            });
        }
        (Purpose::Refill, Some(emptied)) => emptied.given_up = true,
        _ => {}
    }
    // The consent is for the resource as it was seen, and passes on to what our own writes make of it.
    if let Some(before) = before.filter(|_| write.has_consent) {
        if consent::is_given(object, status, Some(before)) {
            status.spent_overwrite.clone_from(&object.request.overwrite);
        }
        for hash in [before.hash(), Live::from(write.after.clone()).hash()] {
            status.overwriting.retain(|known| *known != hash);
            status.overwriting.push(hash);
        }
        let surplus = status.overwriting.len().saturating_sub(MAX_CONSENTS);
        status.overwriting.drain(..surplus);
    }
}

/// Records a write that had its effect. `read` is what Connect gave back, if it was asked.
pub fn after_write(
    facts: &Facts<'_>,
    status: &mut Status,
    write: &Write,
    written: &Live,
    read: Option<&Live>,
) {
    match write.change {
        Change::Delete => forget_resource(status),
        Change::DeleteVersion => {}
        Change::CutVersion => versions::record_cut(facts, written, read, status),
        _ => own(facts, written, status),
    }
    // Connect may add to what it stores. A note that a designer added in the same moment is not that.
    if write.change.writes_content()
        && let Some(content) = status.applied.as_mut().and_then(|it| it.content.as_mut())
        && let Some(sent) = written.compared(content.draft)
        && sent.digest.exact == content.rendered
    {
        let stored = read.and_then(|read| read.compared(content.draft));
        let is_ours = |it: &Edition<'_>| {
            it.digest.exact == sent.digest.exact
                || (it.digest.behaviour == sent.digest.behaviour
                    && digest::is_same_design(it.content, sent.content))
        };
        content.stored = stored.filter(is_ours).map(|it| it.digest.exact.clone());
    }
}

/// The revision that records what was last applied, if that is the desired content.
pub fn last_applied(facts: &Facts<'_>) -> Option<Revision> {
    let (status, desired) = (&facts.object.status, facts.desired()?);
    let applied = status.applied.as_ref()?;
    let content = applied.content.as_ref()?;
    let resource = Resource {
        id: status.id.clone()?,
        arn: status.arn.clone()?,
        name: applied.name.clone(),
        description: applied.description.clone(),
        archived: applied.archived,
        tags: applied.tags.clone(),
        flow_type: facts.object.spec.flow_type.clone(),
        ..Resource::default()
    };
    (content.rendered == desired.digest.exact).then(|| Revision {
        document_sha256: applied.document_sha256.clone(),
        claim: Some(facts.object.uid.clone()),
        refs: desired.refs.clone(),
        config_map_keys: status.config_map_keys.clone(),
        ..Revision::of(&resource, &desired.content, content.draft)
    })
}

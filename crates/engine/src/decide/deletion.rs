//! The guarded deletion.

use std::time::Duration;

use connectflow_connect::{Change, Content, Entry, resource_fields, tag};
use connectflow_manifest::{Origin, Status};

use super::{
    Facts, Need, Outcome, Purpose, Step, Write, converge, gaps,
    ownership::{self, Ownership},
    record, versions,
};
use crate::{
    Reason, Revision, Verdict,
    object::REQUESTED_AT,
    observed::{Edition, Live, Observed, origin},
    usage::{Goal, Query, Usage},
    verdict::Retry,
};

/// How long a flow stays emptied while the rest of its cycle is deleted, from the end of any scan.
const EMPTIED_AT_MOST: Duration = Duration::from_secs(30);

/// Why the resource stays, as far as that can be told without reading it.
pub fn why_retained(facts: &Facts<'_>) -> Result<Option<&'static str>, Need> {
    let is_torn_down = || facts.gathered.is_torn_down.ok_or(Need::Teardown);
    Ok(if !facts.deletes(Origin::Created) {
        Some("the deletion policy is Retain")
    } else if facts.related.is_namespace_terminating || is_torn_down()? {
        Some("the namespace or a CRD is being deleted")
    } else {
        None
    })
}

/// Why a resource that is the object's, and has this origin, stays.
pub fn why_kept(facts: &Facts<'_>, origin: Origin) -> Result<Option<String>, Need> {
    Ok(match (why_retained(facts)?, &facts.related.heir) {
        (Some(why), _) => Some(why.into()),
        _ if !facts.deletes(origin) => {
            Some("we did not create it, and its own deletionPolicy is not Delete".into())
        }
        (None, Some(heir)) if facts.object.id.kind.is_integration() => {
            (heir.status.id.is_some()).then(|| format!("{} wants it too", heir.id))
        }
        (None, heir) => heir.as_ref().map(|it| format!("{} wants its name", it.id)),
    })
}

pub fn retain(facts: &Facts<'_>, why: &str) -> Step {
    let noun = facts.noun();
    Step::Release(Some(format!("The {noun} stays in Connect: {why}.")))
}

/// Whether Connect may hold a stub of ours in place of the content.
pub fn may_be_emptied(status: &Status) -> bool {
    (status.emptied.as_ref()).is_some_and(|emptied| !emptied.backups.is_empty())
}

/// The content without its lists of references, if that differs from what `live` holds.
fn unlinked(facts: &Facts<'_>, live: &Live) -> Option<Content> {
    let spec = Some(&facts.object.spec).filter(|spec| spec.has_links())?;
    let fields = spec.without_links(resource_fields(live.content()));
    Some(Content::Fields(fields)).filter(|it| Some(it) != live.content())
}

/// Whether it is a stub, or has had its lists of references emptied.
fn is_emptied(facts: &Facts<'_>, live: &Live) -> bool {
    let has_links = facts.object.spec.has_links();
    live.is_stub()
        || (has_links && may_be_emptied(&facts.object.status) && unlinked(facts, live).is_none())
}

pub fn decide(facts: &Facts<'_>, observed: &Observed, status: &mut Status) -> Outcome {
    // A terminating object takes nothing over, so it does not matter what it could take.
    let is_marked = |live: &Live| live.tag(tag::OWNER) == Some(&facts.related.owner);
    if status.id.is_none() && observed.live.as_ref().is_some_and(|live| !is_marked(live)) {
        return Err(Step::Release(None));
    }
    let live = match (ownership::of(facts, observed, status), &observed.live) {
        (Err(need @ Step::Need(_)), _) => return Err(need),
        (Ok(_), _) if facts.object.id.kind.is_versions() => {
            return versions::delete(facts, observed, status);
        }
        (Ok(Ownership::Ours), Some(live)) => live,
        (Ok(Ownership::Absent), _) | (_, None) => return Err(Step::Release(None)),
        (Ok(Ownership::Untagged), _) => return Err(retain(facts, "it no longer has our tags")),
        _ => return Err(retain(facts, "it is not this object's")),
    };
    let retained = why_kept(facts, origin(&live.tags))?;
    let has_given_up = status.emptied.as_ref().is_some_and(|it| it.given_up);
    if (retained.is_some() || has_given_up || !is_emptied(facts, live))
        && let Some(write) = refill(facts, live, status)?
    {
        return Ok(write);
    }
    if let Some(why) = retained {
        return Err(retain(facts, &why));
    }

    let usage = facts.usage(Query::new(Goal::Delete, [Entry::id_in(&live.arn)]))?;
    let Some(mut verdict) = obstacle(facts, usage) else {
        return Ok(delete(facts, live));
    };
    if may_be_emptied(status) {
        let is_cycle_going = match usage {
            Usage::InCycle { .. } | Usage::After(_) => facts.related.emptied_for < EMPTIED_AT_MOST,
            Usage::Checking => true,
            _ => false,
        };
        if is_cycle_going && !has_given_up {
            record::own(facts, live, status);
            return Err(verdict.retrying(Retry::Shortly).into());
        }
        if let Some(write) = refill(facts, live, status)? {
            return Ok(write);
        }
    }
    // A flow that has had its own turn is emptied again on request, whatever the others have done.
    let may_open = matches!(usage, Usage::InCycle { has_given_up } if !has_given_up || status.emptied.is_some());
    if facts.object.has_given_up_emptying() {
        verdict = match facts.memory.refusal(&Purpose::Refill) {
            Some(refusal) => refusal.verdict.clone(),
            None => verdict.and(format!(
                "Opening its cycle did not help, so the content was put back. To try that again, give \
                 the cycle's objects a new value of the annotation {REQUESTED_AT}."
            )),
        };
    } else if may_open && verdict.reason == Reason::InUse && !live.is_stub() {
        // If Connect will not delete what another flow refers to, a cycle can go only by being opened.
        // Nothing outside it uses it, so no contact meets the stub.
        let summary = "empty it, so that what it refers to can be deleted";
        let unlink = |it| Write::content(Purpose::Empty, live.resource(), it, false, summary);
        let unlink = |it| unlink(it).backing_up(backups(live));
        let stub = converge::stub_over(facts, live, Purpose::Empty, summary, backups(live));
        if let Some(write) = stub.or_else(|| unlinked(facts, live).map(unlink)) {
            return Ok(write);
        }
    }
    meanwhile(facts, verdict, converge::present(facts, live, status))
}

/// Why the deletion may not be sent now: a user, or Connect's last answer.
pub fn obstacle(facts: &Facts<'_>, usage: &Usage) -> Option<Verdict> {
    let mut refusals = facts.memory.refusals.iter();
    match (usage, refusals.find(|it| it.purpose == Purpose::Delete)) {
        // The refusal stays in the status while the next attempt waits for its scan.
        (Usage::Checking, Some(refusal)) => Some(refusal.verdict.clone()),
        (_, refusal) => wait(facts, Goal::Delete, usage)
            .or(refusal.filter(|it| !it.is_due).map(|it| it.verdict.clone())),
    }
}

/// A deletion that has to wait goes on applying the spec, of which `applying` is the next step.
pub fn meanwhile(facts: &Facts<'_>, waiting: Verdict, applying: Outcome) -> Outcome {
    let why = match (applying, &facts.plan()?.lint_errors) {
        (Err(need @ Step::Need(_)), _) => return Err(need),
        (Ok(write), Some(errors)) if write.sends_the_spec() => errors.clone(),
        (Ok(write), _) => match super::obstacle(facts, &write) {
            Some(verdict) => verdict.message,
            None => return Ok(write),
        },
        (Err(Step::Settle(verdict)), _) if verdict.reason.is_stalled() => verdict.message,
        _ => return Err(waiting.into()),
    };
    let sentence = format!("The spec is not applied meanwhile. {why}");
    Err(waiting.and(sentence).into())
}

fn delete(facts: &Facts<'_>, live: &Live) -> Write {
    if let Some(version) = live.versions.iter().find(|it| it.mark.is_some()) {
        return versions::deleting(Purpose::Delete, live, version.number);
    }
    let summary = format!("delete the {} \"{}\"", facts.noun(), live.name);
    // An emptied flow was backed up with its content, and the stub must not pass for its last state.
    // What someone has added to the stub since is kept as any overwritten edit is.
    let status = &facts.object.status;
    let backups = if is_emptied(facts, live) && may_be_emptied(status) {
        let applied = status.applied.clone().unwrap_or_default();
        gaps::at_risk(facts, &applied, live, false)
    } else {
        backups(live)
    };
    Write::new(Purpose::Delete, Change::Delete, live.resource(), summary).backing_up(backups)
}

pub fn backups(live: &Live) -> Vec<Revision> {
    let backup = |it: Edition<'_>| Revision {
        deleted: true,
        ..Revision::of(live, it.content, it.is_draft)
    };
    live.editions().map(backup).collect()
}

/// The next write that puts back what was emptied. Once there is none, the status says so.
fn refill(facts: &Facts<'_>, live: &Live, status: &mut Status) -> Result<Option<Write>, Need> {
    let applied = status.applied.clone().unwrap_or_default();
    let Some(emptied) = status.emptied.as_mut().filter(|it| !it.backups.is_empty()) else {
        return Ok(None);
    };
    let asked = || Need::Backups(emptied.backups.clone());
    let backups = facts.gathered.backups.as_ref().ok_or_else(asked)?;
    let backup = match is_emptied(facts, live) {
        true => backups.iter().find(|it| !it.draft),
        false => (backups.iter()).find(|it| it.draft && emptied.given_up && live.draft.is_none()),
    };
    let Some(backup) = backup else {
        emptied.backups.clear();
        emptied.given_up |= is_emptied(facts, live);
        return Ok(None);
    };
    let (after, summary) = (live.resource(), "put the content back");
    let (content, is_draft) = (backup.content(), backup.draft);
    let write = Write::content(Purpose::Refill, after, content, is_draft, summary)
        .backing_up(gaps::at_risk(facts, &applied, live, is_draft));
    Ok(Some(write).filter(|_| facts.memory.refusal(&Purpose::Refill).is_none()))
}

/// Why `goal` has to wait, if it does.
pub fn wait(facts: &Facts<'_>, goal: Goal, usage: &Usage) -> Option<Verdict> {
    let noun = facts.noun();
    Some(match usage {
        Usage::Unused | Usage::InCycle { .. } => return None,
        Usage::Checking => Reason::Progressing.because("Checking that nothing uses it."),
        Usage::After(user) => Reason::Progressing.because(format!(
            "Waiting for {user}, which uses it, to be deleted first."
        )),
        Usage::Unknown(unreadable) => {
            let (what, failure) = (&unreadable.what, Verdict::of_failure(&unreadable.error));
            let message = format!("Cannot tell whether it is in use, as {what} cannot be read.");
            let retry = failure.retry.max(Retry::Sparingly);
            let verdict = failure.reason.because(message).and(failure.message);
            verdict.retrying(retry)
        }
        Usage::InUse(users) => {
            let users = users.join(", which is used by ");
            let then = match goal {
                Goal::Archive => {
                    "archived when that use ends. To keep it active, set state: ACTIVE"
                }
                _ => "deleted when that use ends",
            };
            let message = format!("The {noun} is used by {users}, and will be {then}.");
            Reason::InUse.because(message).polling()
        }
    })
}

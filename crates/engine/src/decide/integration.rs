//! What is particular to the association of a function or a bot. It is there or it is not, and it can
//! carry no mark of ours, so only the status says whether we made it.

use connectflow_connect::{Change, Class, Error, Resource, integration, integration_token};
use connectflow_manifest::{AdoptionPolicy, Origin, Status};

use super::{
    Facts, Outcome, Purpose, Step, Write, consent, deletion, drift, ownership, record, stop_at,
};
use crate::{
    Reason, Verdict,
    observed::{Live, Observed},
    usage::{Goal, Query},
};

pub fn converge(facts: &Facts<'_>, observed: &Observed, status: &mut Status) -> Outcome {
    let (object, noun) = (facts.object, facts.noun());
    let desired = facts.need_desired()?;
    let arn = desired.refs.values().next().map_or("", String::as_str);
    if let Some(live) = observed.live.as_ref().filter(|live| live.id == arn) {
        take(facts, live, status);
        let message = format!("{arn} is associated with the instance.");
        return Err(Step::Settle(Reason::Succeeded.because(message)));
    }

    // If the key has come to stand for another, the old one stays, since flows may still call it.
    status.pending = None;
    if status.id.as_deref() == Some(arn) {
        record::forget_resource(status);
        status.drift = vec![drift::entry(None, noun, Some("present"), Some("deleted"))];
        if !facts.corrects() && !consent::is_given(object, status, None) {
            let message = format!(
                "{arn} was disassociated in Connect, so flows cannot call it. Delete this object, or \
                 have it associated again with {}",
                consent::offer(object, status, None)
            );
            return Err(Step::Settle(Reason::Missing.because(message).polling()));
        }
    }
    // These tags are never sent. They tell the status of the write where the association came from.
    let after = Resource {
        tags: ownership::tags(object, &facts.related.owner, Origin::Created),
        ..integration(arn)
    };
    let purpose = Purpose::Create(desired.digest.exact.clone());
    let summary = format!("associate {arn}");
    Ok(Write::new(purpose, Change::Create, after, summary))
}

/// Records an association that is there, whoever made it. That takes no write.
fn take(facts: &Facts<'_>, live: &Live, status: &mut Status) {
    let is_created = origin(live, status) == Origin::Created;
    record::own(facts, live, status);
    if let Some(applied) = status.applied.as_mut().filter(|_| is_created) {
        applied.origin = Origin::Created;
    }
    // The ARN never changes, so a consent that is left in place must not cover the next time.
    status
        .spent_overwrite
        .clone_from(&facts.object.request.overwrite);
}

/// We made it if the status says so, or says that we were about to.
fn origin(live: &Live, status: &Status) -> Origin {
    let sent = status.pending.as_ref().and_then(|it| it.content.as_ref());
    let was_sent = (sent.zip(live.edition(false)))
        .is_some_and(|(sent, live)| sent.matches(&live.digest.fingerprint));
    match &status.applied {
        Some(applied) if status.id.as_ref() == Some(&live.id) => applied.origin,
        _ if was_sent => Origin::Created,
        _ => Origin::Adopted,
    }
}

pub fn delete(facts: &Facts<'_>, observed: &Observed, status: &mut Status) -> Outcome {
    let Some(live) = &observed.live else {
        return Err(Step::Release(None));
    };
    let origin = origin(live, status);
    let adopts = facts.object.spec.policies.adoption_policy != AdoptionPolicy::Never;
    if origin == Origin::Adopted && !(adopts && status.id.is_some()) {
        return Err(deletion::retain(
            facts,
            "it was there before this object, which has not adopted it",
        ));
    }
    if let Some(why) = deletion::why_kept(facts, origin)? {
        return Err(deletion::retain(facts, &why));
    }
    // A new object has yet to say which function or bot it stands for.
    if let Some(heir) = &facts.related.heir {
        let message = format!("Waiting to see whether {} wants it too.", heir.id);
        return Err(Step::Settle(Reason::Progressing.because(message)));
    }
    let usage = facts.usage(Query::new(Goal::Delete, integration_token(&live.arn)))?;
    stop_at(deletion::obstacle(facts, usage))?;
    let summary = format!("disassociate {}", live.arn);
    let write = Write::new(Purpose::Delete, Change::Delete, live.resource(), summary);
    Ok(write.backing_up(deletion::backups(live)))
}

/// What a refusal to associate means, where that is more than the error says.
pub fn refusal(write: &Write, error: &Error) -> Option<Verdict> {
    let arn = &write.after.arn;
    match error.class {
        Class::NotFound if write.change == Change::Create => {
            Some(Reason::DependencyNotReady.because(format!(
                "{arn} does not exist ({error}). Deploy it, or bind the key to another in spec.refs \
                 or the ConfigMap connectflow-refs."
            )))
        }
        Class::Denied => Some(Verdict::of_failure(error).and(format!(
            "That also takes permissions on {arn}, which are in policy-integrations.json."
        ))),
        _ => None,
    }
}

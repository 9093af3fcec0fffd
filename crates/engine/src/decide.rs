//! The next step for one object. This is a function of data: it has no I/O and no clock, and what it
//! lacks it asks for with [`Step::Need`]. Every policy of the reconciler is in this module.

mod association;
mod consent;
mod converge;
mod deletion;
mod drift;
mod facts;
mod gaps;
mod gate;
mod integration;
mod ownership;
pub mod record;
pub mod refusal;
mod undo;
mod versions;
mod write;

use connectflow_connect::{Change, tag::HOLD};
use connectflow_manifest::{AdoptionPolicy, Origin, Status};

use self::ownership::Ownership;
pub use self::{
    drift::describe as describe_drift,
    facts::{Facts, Gathered, Likely, Need, Related},
    ownership::select,
    write::{Purpose, Write},
};
use crate::{Object, Reason, Verdict, memory::LastSeen, observed::origin};

#[derive(Debug)]
pub struct Decision {
    /// The status, brought up to date with what was observed, but for its conditions.
    pub status: Status,
    pub step: Step,
}

#[derive(Debug, derive_more::From)]
pub enum Step {
    /// Find this out, and decide again.
    #[from]
    Need(Need),
    /// Add or remove our finalizer, and decide again.
    SetFinalizer(bool),
    /// Send this to Connect, and decide again.
    #[from(Write)]
    Write(Box<Write>),
    /// Report this: there is nothing to do, or nothing that can be done.
    #[from]
    Settle(Verdict),
    /// The status is right as it is.
    Unchanged,
    /// Let the terminating object go. If that leaves something in Connect, this says why.
    Release(Option<String>),
    /// The object is not ours to look after. If that looks like a mistake, this is the warning.
    Ignore(Option<String>),
}

/// The next write, or the step to take in its place. So `?` ends a decision at the first thing that
/// is not known yet, or that stands in the way.
type Outcome<T = Write> = Result<T, Step>;

pub fn decide(facts: &Facts<'_>) -> Decision {
    let mut status = facts.object.status.clone();
    let outcome = next(facts, &mut status);
    let step = guard(facts, &status, outcome);
    let step = finalizer(facts, &status, &step).map_or(step, Step::SetFinalizer);
    Decision { status, step }
}

/// Ends the decision with this verdict, if there is one.
fn stop_at(obstacle: Option<Verdict>) -> Outcome<()> {
    obstacle.map_or(Ok(()), |verdict| Err(verdict.into()))
}

fn next(facts: &Facts<'_>, status: &mut Status) -> Outcome {
    without_connect(facts)?;
    let object = facts.object;
    let observed = match &facts.gathered.observed {
        Some(observed) => observed,
        None if is_up_to_date(facts)? => return Err(Step::Unchanged),
        None => return Err(Need::Observation(likely_write(facts)?).into()),
    };
    status.drift.clear();
    record::follow_parent(facts, observed, status);
    match (object.is_terminating(), object.id.kind.is_integration()) {
        (true, true) => return integration::delete(facts, observed, status),
        (true, false) => return deletion::decide(facts, observed, status),
        (false, _) => {}
    }
    record::config_map_keys(facts, facts.plan()?, status);
    if object.id.kind.is_integration() {
        return integration::converge(facts, observed, status);
    }
    if object.id.kind.is_association() {
        return association::converge(facts, observed, status);
    }
    match (ownership::of(facts, observed, status)?, &observed.live) {
        _ if object.id.kind.is_versions() => versions::converge(facts, observed, status),
        (Ownership::Absent, _) | (_, None) => converge::absent(facts, observed, status),
        (Ownership::Available(purpose), Some(live)) => {
            status.drift = ownership::drift_under_hold(facts, live);
            ownership::take(facts, live, purpose)
        }
        (_, Some(live)) => converge::present(facts, live, status),
    }
}

/// Ends the decision for an object for which no call may be made, or none is needed to let it go.
fn without_connect(facts: &Facts<'_>) -> Outcome<()> {
    let object = facts.object;
    if let Some(theirs) = &facts.related.other_instance {
        return Err(Step::Ignore(Some(format!(
            "This object is live in {theirs}, which is not this controller's instance, so it is \
             left alone. Give each release its own namespaces."
        ))));
    }
    if object.is_terminating() && !object.has_finalizer() {
        return Err(Step::Ignore(None));
    }
    let unreadable = object.unreadable();
    stop_at(unreadable.map(|it| Reason::InvalidSpec.because(it)))?;
    if object.is_terminating()
        && !deletion::may_be_emptied(&object.status)
        && let Some(why) = deletion::why_retained(facts)?
    {
        return Err(deletion::retain(facts, why));
    }
    stop_at(object.spec.policies.suspend.then(|| suspended(object)))?;
    let error = object.spec.error.as_ref();
    let error = error.filter(|_| !object.is_terminating());
    stop_at(error.map(|error| Reason::InvalidSpec.because(error)))
}

/// Suspending does not by itself make an object unready; a change that has to wait does.
fn suspended(object: &Object) -> Verdict {
    if object.spec.is_applied(&object.status)
        && !object.is_terminating()
        && matches!(object.reason(), Some(Reason::Succeeded | Reason::Suspended))
    {
        Reason::Succeeded.because("Suspended: it was applied, and is not being checked.")
    } else {
        Reason::Suspended
            .because("Nothing is read, written or deleted while spec.suspend or the annotation connectflow.dev/suspend is set.")
    }
}

/// Whether the status says that Connect has what is desired, and the sweep has seen nothing else.
fn is_up_to_date(facts: &Facts<'_>) -> Result<bool, Need> {
    let (object, status) = (facts.object, &facts.object.status);
    if !object.is_settled() || !matches!(facts.memory.last_seen, LastSeen::AsReported) {
        return Ok(false);
    }
    let plan = facts.plan()?;
    let (Ok(desired), Some(applied), None) = (&plan.desired, &status.applied, &plan.not_ready)
    else {
        return Ok(false);
    };
    let parent = facts.related.parent.as_deref();
    let is_applied = match parent {
        Some(parent) if object.id.kind.is_versions() => versions::is_up_to_date(object, parent),
        _ => {
            let content = applied.content.as_ref();
            content.is_some_and(|content| content.behaviour == desired.digest.fingerprint)
                && status.refs == desired.refs
                && status.document_sha256 == desired.document_sha256
        }
    };
    Ok(is_applied
        && status.config_map_keys == plan.config_map_keys
        && (status.spent_rebind.is_none() || status.spent_rebind == object.request.rebind)
        && parent.is_none_or(|it| applied.parent_arn == it.status.arn && !it.status.claim_lost))
}

/// The write that the object will most likely need. Taking its place in the quota before the first
/// read saves reading twice.
fn likely_write(facts: &Facts<'_>) -> Result<Likely, Need> {
    let (object, spec) = (facts.object, &facts.object.spec);
    let is_refused = facts.memory.refusals.iter().any(|it| !it.is_due);
    if facts.settings.read_only || is_refused || object.is_terminating() {
        return Ok(Likely::Nothing);
    }
    let plan = facts.plan()?;
    if object.id.kind.is_integration() {
        return Ok(Likely::Nothing);
    }
    if object.status.id.is_none() && object.id.kind.collection().is_some() {
        let adopts = spec.policies.adoption_policy != AdoptionPolicy::Never && plan.desired.is_ok();
        return Ok(Likely::Claim { adopts });
    }
    let is_editable = object.status.arn.is_some() && !object.id.kind.is_versions();
    let applied = object.status.applied.as_ref().filter(|_| is_editable);
    let (Some(applied), Ok(desired), None) = (applied, &plan.desired, &plan.lint_errors) else {
        return Ok(Likely::Nothing);
    };
    let content = applied.content.as_ref();
    let is_content_new = content.is_none_or(|it| it.rendered != desired.digest.exact);
    let has_new_tags = (spec.tags.iter()).any(|(key, it)| applied.tags.get(key) != Some(it));
    let in_order = [
        (spec.name != applied.name, Change::Metadata),
        (has_new_tags, Change::Tag),
        (is_content_new, Change::Publish),
        (facts.description() != applied.description, Change::Metadata),
    ];
    let first = in_order.into_iter().find(|(is_due, _)| *is_due);
    let first = first.filter(|_| !is_content_new || plan.blocked.is_none());
    Ok(first.map_or(Likely::Nothing, |(_, change)| Likely::Edit(change)))
}

/// What stops any write, whatever it is for.
fn guard(facts: &Facts<'_>, status: &Status, outcome: Outcome) -> Step {
    let invalid = lint_errors(facts, status).map(|it| Reason::InvalidSpec.because(it));
    match (outcome, invalid) {
        (Ok(write), Some(invalid)) if write.sends_the_spec() => invalid.into(),
        (Err(Step::Settle(verdict)), Some(invalid)) if verdict.reason != Reason::Succeeded => {
            invalid.retrying(verdict.retry).into()
        }
        (Ok(write), _) => match obstacle(facts, &write) {
            Some(verdict) => verdict.into(),
            None => gate::pass(facts, status, Box::new(write)),
        },
        (Err(step), _) => step,
    }
}

/// Whether the object is to have our finalizer, if that has to change before `step`.
fn finalizer(facts: &Facts<'_>, status: &Status, step: &Step) -> Option<bool> {
    let object = facts.object;
    let owned = status.applied.as_ref().filter(|_| status.arn.is_some());
    let wanted = match (step, owned) {
        (Step::Ignore(_), _) => return None,
        _ if object.is_terminating() || object.unreadable().is_some() => return None,
        _ if facts.related.is_namespace_terminating || !facts.deletes(Origin::Created) => false,
        _ if facts.settings.read_only => return None,
        // It goes on before there is anything to delete, so that no crash can leak a resource.
        (Step::Write(write), _) if write.change == Change::CutVersion => true,
        (Step::Write(write), _) if facts.deletes(origin(&write.after.tags)) => true,
        (Step::Settle(_) | Step::Unchanged, Some(applied)) => facts.deletes(applied.origin),
        _ => return None,
    };
    (wanted != object.has_finalizer()).then_some(wanted)
}

/// The lint errors that count. Content that is live and unchanged is not judged again.
fn lint_errors<'a>(facts: &Facts<'a>, status: &Status) -> Option<&'a String> {
    let plan = facts.gathered.plan.as_ref()?;
    let applied = status.applied_content();
    let is_unchanged = match (&plan.desired, applied) {
        (Ok(desired), Some(applied)) => desired.digest.exact == applied.rendered,
        _ => facts.object.spec.is_applied(status),
    };
    let counts = !is_unchanged && !facts.object.is_terminating();
    plan.lint_errors.as_ref().filter(|_| counts)
}

/// Why a write that is right may still not be sent.
fn obstacle(facts: &Facts<'_>, write: &Write) -> Option<Verdict> {
    let summary = &write.summary;
    if let Some((noun, name)) = facts.holder() {
        let message = format!(
            "The {noun} \"{name}\" has the tag {HOLD}; once that is removed we will {summary}."
        );
        Some(Reason::Held.because(message).polling())
    } else if facts.settings.read_only {
        let message = format!("The controller is read-only; it would {summary}.");
        Some(Reason::ReadOnly.because(message))
    } else {
        let refusal = facts.memory.refusal(&write.purpose);
        refusal.map(|refusal| refusal.verdict.clone())
    }
}

#[cfg(test)]
mod tests;

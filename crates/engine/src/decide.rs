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

use connectflow_connect::{Change, tag};
use connectflow_manifest::{AdoptionPolicy, Origin, Status};

use self::ownership::Ownership;
pub use self::{
    drift::describe as describe_drift,
    facts::{Facts, Gathered, Likely, Need, Related},
    ownership::select,
    write::{Purpose, Write},
};
use crate::{Reason, Verdict, memory::LastSeen, observed::origin};

#[derive(Debug)]
pub struct Decision {
    /// The status, brought up to date with what was observed, but for its conditions.
    pub status: Status,
    pub step: Step,
}

#[derive(Debug)]
pub enum Step {
    /// Find this out, and decide again.
    Need(Need),
    /// Add or remove our finalizer, and decide again.
    SetFinalizer(bool),
    /// Send this to Connect, and decide again.
    Write(Box<Write>),
    /// Report this: there is nothing to do, or nothing that can be done.
    Settle(Verdict),
    /// The status is right as it is.
    Unchanged,
    /// Let the terminating object go. If that leaves something in Connect, this says why.
    Release(Option<String>),
    /// The object is not ours to look after. If that looks like a mistake, this is the warning.
    Ignore(Option<String>),
}

/// A step, or what has to be known first.
type Outcome = Result<Step, Need>;

impl From<Write> for Step {
    fn from(write: Write) -> Self {
        Self::Write(Box::new(write))
    }
}

pub fn decide(facts: &Facts<'_>) -> Decision {
    let mut status = facts.object.status.clone();
    let step = next(facts, &mut status).unwrap_or_else(Step::Need);
    let step = guard(facts, &status, step);
    Decision { status, step }
}

fn next(facts: &Facts<'_>, status: &mut Status) -> Outcome {
    if let Some(step) = without_connect(facts)? {
        return Ok(step);
    }
    let object = facts.object;
    let observed = match &facts.gathered.observed {
        Some(observed) => observed,
        None if is_up_to_date(facts)? => return Ok(Step::Unchanged),
        None => return Err(Need::Observation(likely_write(facts)?)),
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
        (Ownership::Refused(verdict), _) => Ok(Step::Settle(verdict)),
        _ if object.id.kind.is_versions() => versions::converge(facts, observed, status),
        (Ownership::Available(purpose), Some(live)) => {
            status.drift = ownership::drift_under_hold(facts, live);
            ownership::take(facts, live, purpose)
        }
        (Ownership::Ours | Ownership::Untagged, Some(live)) => {
            converge::present(facts, live, status)
        }
        _ => converge::absent(facts, observed, status),
    }
}

/// The step of an object for which no call may be made, or none is needed to let it go.
fn without_connect(facts: &Facts<'_>) -> Result<Option<Step>, Need> {
    let object = facts.object;
    if let Some(theirs) = &facts.related.other_instance {
        return Ok(Some(Step::Ignore(Some(format!(
            "This object is live in {theirs}, which is not this controller's instance, so it is \
             left alone. Give each release its own namespaces."
        )))));
    }
    if object.is_terminating() && !object.has_finalizer() {
        return Ok(Some(Step::Ignore(None)));
    }
    if let Some(message) = object.unreadable() {
        return Ok(Some(Step::Settle(Reason::InvalidSpec.because(message))));
    }
    if object.is_terminating()
        && !deletion::may_be_emptied(&object.status)
        && let Some(why) = deletion::why_retained(facts)?
    {
        return Ok(Some(deletion::retain(facts, why)));
    }
    if object.spec.policies.suspend {
        return Ok(Some(Step::Settle(suspended(facts))));
    }
    let error = object.spec.error.as_ref();
    let error = error.filter(|_| !object.is_terminating());
    Ok(error.map(|error| Step::Settle(Reason::InvalidSpec.because(error))))
}

/// Suspending does not by itself make an object unready; a change that has to wait does.
fn suspended(facts: &Facts<'_>) -> Verdict {
    let object = facts.object;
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
    let (Some(applied), Some(_), Ok(desired), None, false) = (
        &object.status.applied,
        &object.status.arn,
        &plan.desired,
        &plan.lint_errors,
        object.id.kind.is_versions(),
    ) else {
        return Ok(Likely::Nothing);
    };
    let content = applied.content.as_ref();
    let is_content_new = content.is_none_or(|it| it.rendered != desired.digest.exact);
    let change = if is_content_new && plan.blocked.is_some() {
        return Ok(Likely::Nothing);
    } else if spec.name != applied.name {
        Change::Metadata
    } else if !spec
        .tags
        .iter()
        .all(|(k, v)| applied.tags.get(k) == Some(v))
    {
        Change::Tag
    } else if is_content_new {
        Change::Publish
    } else if facts.description() != applied.description {
        Change::Metadata
    } else {
        return Ok(Likely::Nothing);
    };
    Ok(Likely::Edit(change))
}

/// What applies to every step alike: the guards that stop a write, and the finalizer.
fn guard(facts: &Facts<'_>, status: &Status, step: Step) -> Step {
    let object = facts.object;
    let step = match (step, lint_errors(facts, status)) {
        (Step::Write(write), Some(errors)) if write.sends_the_spec() => {
            Step::Settle(Reason::InvalidSpec.because(errors))
        }
        (Step::Settle(verdict), Some(errors)) if verdict.reason != Reason::Succeeded => {
            Step::Settle(Reason::InvalidSpec.because(errors).retrying(verdict.retry))
        }
        (Step::Write(write), _) => match obstacle(facts, &write) {
            Some(verdict) => Step::Settle(verdict),
            None => gate::pass(facts, status, write),
        },
        (step, _) => step,
    };
    if object.is_terminating() || object.unreadable().is_some() {
        return step;
    }
    let owned = status.applied.as_ref().filter(|_| status.arn.is_some());
    let wanted = match (&step, owned) {
        (Step::Ignore(_), _) => return step,
        _ if facts.related.is_namespace_terminating || !facts.deletes(Origin::Created) => false,
        _ if facts.settings.read_only => return step,
        // It goes on before there is anything to delete, so that no crash can leak a resource.
        (Step::Write(write), _) if write.change == Change::CutVersion => true,
        (Step::Write(write), _) if facts.deletes(origin(&write.after.tags)) => true,
        (Step::Settle(_) | Step::Unchanged, Some(applied)) => facts.deletes(applied.origin),
        _ => return step,
    };
    match wanted == object.has_finalizer() {
        true => step,
        false => Step::SetFinalizer(wanted),
    }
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
            "The {noun} \"{name}\" has the tag {}; once that is removed we will {summary}.",
            tag::HOLD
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

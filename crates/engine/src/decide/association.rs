//! What is particular to an association: its resource is there before it, and stays after it, and
//! it only ever leads to a flow that can take a call.

use connectflow_connect::{Entry, number_flow};
use connectflow_manifest::Status;

use super::{
    Facts, Need, Outcome, converge, drift,
    ownership::{self, Ownership},
    record, stop_at,
};
use crate::{
    Reason, Verdict,
    kinds::ANSWERS_CALLS,
    observed::{Live, Observed},
    spec::Body,
};

pub fn converge(facts: &Facts<'_>, observed: &Observed, status: &mut Status) -> Outcome {
    let Some(live) = &observed.live else {
        return Err(absent(facts, status)?.into());
    };
    stop_at(rebound(facts, live))?;
    match ownership::of(facts, observed, status)? {
        Ownership::Available(purpose) => {
            stop_at(too_early(facts, live)?)?;
            ownership::take(facts, live, purpose)
        }
        Ownership::Ours | Ownership::Untagged => converge::present(facts, live, status),
        Ownership::Absent => Err(absent(facts, status)?.into()),
    }
}

/// Where the resource of an association leads.
pub fn flow_of(facts: &Facts<'_>, live: &Live) -> Option<String> {
    let content = live.published.as_ref();
    number_flow(content.filter(|_| facts.object.id.kind.is_association())?)
}

/// Whether it is the resource of an association, and leads nowhere, so that no caller can lose by it.
pub fn is_vacant(facts: &Facts<'_>, live: &Live) -> bool {
    facts.object.id.kind.is_association() && flow_of(facts, live).is_none()
}

/// The summary of a move.
pub fn summary(facts: &Facts<'_>, live: &Live) -> String {
    let from = flow_of(facts, live).map(|id| format!(", in place of the flow {id}"));
    let (noun, title, flow) = (facts.noun(), live.title(), flow_key(facts));
    format!(
        "point the {noun} \"{title}\" at {flow}{}",
        from.unwrap_or_default()
    )
}

/// Why the flow that the spec names cannot take calls, as Connect has it at this moment.
pub fn unfit_destination(facts: &Facts<'_>) -> Result<Option<Verdict>, Need> {
    let Some(token) = facts.desired().and_then(|it| number_flow(&it.content)) else {
        return Ok(None);
    };
    let destination = facts.gathered.destinations.get(&token);
    let waits = |why: &str| (Reason::DependencyNotReady, why.to_owned());
    let (reason, why) = match destination.ok_or(Need::Destination(token))? {
        None => waits("is not in Connect"),
        Some(flow) if flow.flow_type.as_deref() != Some(ANSWERS_CALLS.as_str()) => {
            let actual = flow.flow_type.as_deref().unwrap_or_default();
            let why = format!("has the type {actual}, and only a {ANSWERS_CALLS} answers calls");
            (Reason::InvalidSpec, why)
        }
        Some(flow) if flow.published.is_none() => waits("has never been published"),
        Some(flow) if flow.archived => waits("is archived"),
        Some(flow) if flow.is_stub() => waits("is still a stub"),
        Some(_) => return Ok(None),
    };
    let (noun, flow) = (facts.noun(), flow_key(facts));
    let message = format!("The {noun} is not moved, since {flow} {why}.");
    Ok(Some(reason.because(message).polling()))
}

fn flow_key(facts: &Facts<'_>) -> String {
    match &facts.object.spec.body {
        Body::LeadsTo(flow) => flow.to_string(),
        _ => String::new(),
    }
}

/// The key of the resource, and what that stands for.
fn subject<'a>(facts: &Facts<'a>) -> Option<(String, &'a str)> {
    let key = facts.object.spec.subject.as_ref()?.to_string();
    let value = facts.desired()?.refs.get(&key)?;
    Some((key, value.trim()))
}

/// No policy and no consent makes one that is not there.
fn absent(facts: &Facts<'_>, status: &mut Status) -> Result<Verdict, Need> {
    let noun = facts.noun();
    if status.id.is_some() {
        record::forget_resource(status);
        status.drift = vec![drift::entry(None, noun, Some("present"), Some("gone"))];
        let message = format!(
            "The instance no longer has the {noun}. Delete this object, and apply it again once its \
             key stands for another."
        );
        return Ok(Reason::Missing.because(message).polling());
    }
    let plan = facts.plan()?;
    let obstacle = plan.desired.as_ref().err().or(plan.blocked.as_ref());
    Ok(obstacle.cloned().unwrap_or_else(|| {
        let (key, value) = subject(facts).unwrap_or_default();
        let message = format!(
            "{key} stands for {value}, which the instance does not have. Claim that {noun} in \
             Connect, or bind the key to another."
        );
        Reason::DependencyNotReady.because(message).polling()
    }))
}

/// An object keeps to the resource that it has, whatever its key comes to stand for.
fn rebound(facts: &Facts<'_>, live: &Live) -> Option<Verdict> {
    let (key, value) = subject(facts)?;
    let (noun, title) = (facts.noun(), live.title());
    (Entry::id_in(value) != live.id && value != title).then(|| {
        Reason::InvalidSpec.because(format!(
            "{key} now stands for {value}, but this object has the {noun} \"{title}\", so nothing is \
             written. Bind the key as it was, or delete this object and apply it again."
        ))
    })
}

/// A resource is not taken before it can be moved, so that a wrong spec leaves no trace on it.
fn too_early(facts: &Facts<'_>, live: &Live) -> Result<Option<Verdict>, Need> {
    let plan = facts.plan()?;
    match (&plan.desired, &plan.blocked) {
        _ if record::is_as_desired(facts, live) => Ok(None),
        (Err(verdict), _) | (_, Some(verdict)) => Ok(Some(verdict.clone())),
        _ => unfit_destination(facts),
    }
}

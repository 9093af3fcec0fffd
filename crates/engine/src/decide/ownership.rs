//! Whether the observed resource is this object's, or may become so.

use connectflow_connect::{Change, Content, Resource, Tags, tag};
use connectflow_manifest::{AdoptionPolicy, DriftEntry, DriftPolicy, Origin, Status};
use itertools::Itertools;

use super::{Facts, Need, Outcome, Purpose, Step, Write, association, drift, record, stop_at};
use crate::{
    Object, Reason, Verdict,
    kinds::Drafts,
    object::REBIND,
    observed::{Live, Observed, origin},
};

pub enum Ownership {
    Ours,
    /// It is ours, and someone has taken the tags off.
    Untagged,
    /// The object has no resource. If one was observed, it only has the name, or is a copy.
    Absent,
    /// It may be claimed, or adopted.
    Available(Purpose),
}

/// Of all that has an object's id, tags or name: the one to look at, and the names of its lookalikes.
pub fn select(
    object: &Object,
    owner: &str,
    mut found: Vec<Resource>,
) -> (Option<Resource>, Vec<String>) {
    let (spec, id) = (&object.spec, object.status.id.as_deref());
    // A copy made in the console has our tags, so tags count only until the id is known.
    let is_marked = |it: &Resource| id.is_none() && it.tag(tag::OWNER) == Some(owner);
    let rank = |it: &Resource| {
        [
            id == Some(&it.id),
            id.is_some() && is_replacement(object, owner, it),
            is_marked(it) && it.name == spec.name,
            is_marked(it),
            it.name == spec.name,
        ]
    };
    let is_alike = |it: &Resource| [it.flow_type == spec.flow_type, it.archived == spec.archived];
    found.retain(|it| rank(it).contains(&true));
    found.sort_by_key(|it| (rank(it), is_alike(it)));
    let best = found.pop();
    let is_tied = |it: &&Resource| {
        best.as_ref()
            .is_some_and(|best| is_marked(it) && rank(it) == rank(best) && it.name != spec.name)
    };
    let lookalikes = found.iter().filter(is_tied).map(|it| it.name.clone());
    let lookalikes = lookalikes.collect();
    (best, lookalikes)
}

/// Whether we created `live` in place of the object's deleted resource, and did not get to record it.
fn is_replacement(object: &Object, owner: &str, live: &Resource) -> bool {
    match object.id.kind.parent() {
        // A marker has no room for more, and the console cannot copy a child.
        Some(_) => live.tag(tag::OWNER) == Some(owner),
        None => {
            live.tag(tag::CLAIM) == Some(&object.uid)
                && live.tag(tag::REPLACES) == object.status.id.as_deref()
        }
    }
}

/// It also records in `status` a claim that is lost or regained, and a resource that is gone.
pub fn of(facts: &Facts<'_>, observed: &Observed, status: &mut Status) -> Outcome<Ownership> {
    let (object, owner, noun) = (facts.object, &*facts.related.owner, facts.noun());
    if let Some((parent, resource)) = object.id.kind.parent().zip(observed.parent.as_ref())
        && let claim @ Some(_) = resource.tag(tag::CLAIM)
        && claim != facts.parent_claim()
    {
        status.claim_lost = status.id.is_some();
        return Err(claimed_elsewhere(resource, parent.kind.noun()));
    }
    if object.id.kind.is_versions() {
        status.claim_lost &= observed.parent.is_none();
        return Ok(Ownership::Absent);
    }
    let is_known = |live: &&Live| {
        (status.id.as_ref()).is_none_or(|id| *id == live.id || is_replacement(object, owner, live))
    };
    let Some(live) = observed.live.as_ref().filter(is_known) else {
        record::forget_resource(status);
        let message = format!(
            "Another object claimed this {noun} and has since deleted it. To create it anew, delete \
             this object and apply it again."
        );
        let lost = Reason::ClaimedElsewhere.because(message);
        stop_at(status.claim_lost.then_some(lost))?;
        return Ok(Ownership::Absent);
    };
    if !observed.lookalikes.is_empty() {
        let others = observed.lookalikes.iter().join("\", \"");
        let rest = format!(
            "has this object's owner tag, and so has \"{others}\", perhaps as a copy. Give the right \
             one this object's name, or take our tags off the others"
        );
        return refuse_name(facts, live, &rest);
    }

    let (live_owner, claim) = (live.tag(tag::OWNER), live.tag(tag::CLAIM));
    let has_our_owner = live_owner == Some(owner);
    if claim == Some(&object.uid) || (object.id.kind.parent().is_some() && has_our_owner) {
        status.claim_lost = false;
        return Ok(Ownership::Ours);
    }
    if status.id.is_some() {
        status.claim_lost |= claim.is_some() || (live_owner.is_some() && !has_our_owner);
        return match status.claim_lost {
            true => Err(claimed_elsewhere(live, noun)),
            false => Ok(Ownership::Untagged),
        };
    }
    if has_our_owner && is_copy(facts, live)? {
        return Ok(Ownership::Absent);
    }
    if let Some(difference) = immutable_difference(object, live) {
        let rest = format!("{difference}, which cannot change. Choose another name, or delete it");
        return refuse_name(facts, live, &rest);
    }
    let choose = way_round(facts, live);
    let rest = match (object.spec.policies.adoption_policy, live_owner) {
        _ if has_our_owner => return Ok(Ownership::Available(Purpose::Claim)),
        // Two objects that both say Always must not take callers from each other.
        (_, Some(other)) if object.id.kind.is_association() && facts.related.has_owner => {
            format!("belongs to {other}. Only one object can have it: delete one of the two")
        }
        (_, other)
            if association::is_vacant(facts, live)
                && (other.is_none() || facts.related.is_orphan) =>
        {
            return Ok(Ownership::Available(Purpose::Adopt));
        }
        (AdoptionPolicy::Always, _) => return Ok(Ownership::Available(Purpose::Adopt)),
        (AdoptionPolicy::IfEqual, None) => return if_equal(facts, live, ""),
        (_, Some(other)) if facts.related.is_orphan => {
            return if_equal(facts, live, &format!("was left behind by {other}. It "));
        }
        (_, Some(other)) => format!(
            "belongs to {other}. {choose}. To take it over, make the two equal and delete that \
             object. adoptionPolicy: Always would take it too, and overwrite what its callers get"
        ),
        (AdoptionPolicy::Never, None) => {
            let moves = object.id.kind.is_association() && !record::is_as_desired(facts, live);
            let policy = if moves { "Always" } else { "IfEqual or Always" };
            format!("is not ours. {choose}, or take it over with adoptionPolicy: {policy}")
        }
    };
    refuse_name(facts, live, &rest)
}

/// How to leave `live` to whoever has it, as the start of a sentence.
fn way_round(facts: &Facts<'_>, live: &Live) -> String {
    let noun = facts.noun();
    match association::flow_of(facts, live) {
        Some(flow) => format!("It leads to the flow {flow}. Choose another {noun}"),
        None if facts.object.id.kind.is_association() => format!("Choose another {noun}"),
        None => "Choose another name".into(),
    }
}

/// Whether `live` has the tags of what an earlier object of this name applied, and is not that.
fn is_copy(facts: &Facts<'_>, live: &Live) -> Result<bool, Need> {
    if live.name == facts.object.spec.name {
        return Ok(false);
    }
    Ok(facts.last_applied()?.is_some_and(|original| {
        original.id != live.id
            && original
                .claim
                .as_deref()
                .is_some_and(|it| live.tag(tag::CLAIM) == Some(it))
            && live.tag(tag::REPLACES) != Some(&original.id)
    }))
}

/// Why an object that is applied again has to wait: a key has lost the source that it had when the
/// object was last applied, and now stands for something else. That source may be next to be applied.
fn rerouted(facts: &Facts<'_>, live: &Live) -> Option<Verdict> {
    let (plan, desired) = (facts.plan().ok()?, facts.desired()?);
    let last = facts.last_applied().ok()?.filter(|it| it.id == live.id)?;
    let has_lost_its_source = |key: &String| match last.config_map_keys.contains(key) {
        true => !plan.config_map_keys.contains(key),
        false => plan.objectless_keys.contains(key),
    };
    let (key, was) = last.refs.iter().find(|(key, was)| {
        desired.refs.get(*key).is_some_and(|now| now != *was)
            && has_lost_its_source(key)
            && !facts.object.rebinds(key)
    })?;
    Some(Reason::DependencyNotReady.because(format!(
        "{key} stood for {was} when this object was last applied, and would now stand for something \
         else. Apply the ConfigMap or the object that it came from, or annotate this object with \
         {REBIND}={key}"
    )))
}

fn if_equal(facts: &Facts<'_>, live: &Live, history: &str) -> Outcome<Ownership> {
    let (object, desired) = (facts.object, facts.need_desired()?);
    let is_left_as_draft =
        object.id.kind.descriptor().drafts == Drafts::AsFound && live.published.is_none();
    let difference = match live.compared(!object.spec.publish || is_left_as_draft) {
        Some(it) if facts.is_desired(it.digest) || is_same_release(facts, live) => {
            return Ok(Ownership::Available(Purpose::Adopt));
        }
        Some(it) => drift::describe(&drift::between(&desired.content, it.content)),
        None => "it has never been published".into(),
    };
    let choose = way_round(facts, live);
    let rest = format!(
        "{history}differs from this object: {difference}. {choose}, make them equal with \
         `connectflow pull`, or overwrite it with adoptionPolicy: Always"
    );
    refuse_name(facts, live, &rest)
}

/// Whether `live` points at another version than is desired, and the two hold the same content.
fn is_same_release(facts: &Facts<'_>, live: &Live) -> bool {
    let holds = |content: Option<&Content>| {
        let number = content?.version()?;
        let siblings = facts.related.siblings.iter();
        let mut history = siblings.flat_map(|sibling| &sibling.status.history);
        Some(&history.find(|it| it.version == number)?.content_sha256)
    };
    let desired = holds(facts.desired().map(|desired| &desired.content));
    desired.is_some() && desired == holds(live.published.as_ref())
}

/// We never replace a resource, as its ARN would change.
pub fn immutable_difference(object: &Object, live: &Resource) -> Option<String> {
    let (spec, external) = (&object.spec, live.external_invocation);
    match &live.flow_type {
        Some(actual) if live.flow_type != spec.flow_type => Some(format!("has the type {actual}")),
        _ if external == spec.external_invocation => None,
        _ => Some(format!("has externalInvocationEnabled {external}")),
    }
}

/// The tags that say whose a resource is. A child goes by its parent's claim.
pub fn tags(object: &Object, owner: &str, origin: Origin) -> Tags {
    let origin = match origin {
        Origin::Created => "created",
        Origin::Adopted => "adopted",
    };
    let claim = (object.id.kind.parent().is_none()).then_some((tag::CLAIM, &*object.uid));
    let tags = [(tag::OWNER, owner), (tag::ORIGIN, origin)].into_iter();
    let tags = tags.chain(claim);
    tags.map(|(key, it)| (key.into(), it.into())).collect()
}

/// How a resource differs that the hold tag keeps the object from taking. Whoever is about to remove
/// the tag has to see that a fix in the console is not in Git yet.
pub fn drift_under_hold(facts: &Facts<'_>, live: &Live) -> Vec<DriftEntry> {
    let compared = live.compared(record::is_drafting(facts, live));
    match (facts.holder(), facts.desired(), compared) {
        (Some(_), Some(desired), Some(it)) if it.digest.behaviour != desired.digest.behaviour => {
            drift::bounded(drift::between(&desired.content, it.content))
        }
        _ => Vec::new(),
    }
}

/// One write, which also adds the spec's own tags where they displace nobody's.
pub fn take(facts: &Facts<'_>, live: &Live, purpose: Purpose) -> Outcome {
    record::ask_for_baseline(facts, live, &facts.object.status)?;
    stop_at(rerouted(facts, live))?;
    let (object, policies) = (facts.object, &facts.object.spec.policies);
    let (verb, origin, has_consent) = match purpose {
        Purpose::Claim => ("claim", origin(&live.tags), false),
        // It leads nowhere, so the association is ours from its start.
        _ if association::is_vacant(facts, live) => ("adopt", Origin::Created, false),
        _ => {
            let overwrites = policies.adoption_policy == AdoptionPolicy::Always
                && policies.drift_policy != Some(DriftPolicy::Report);
            let has_consent = overwrites || is_same_release(facts, live);
            ("adopt", Origin::Adopted, has_consent)
        }
    };
    let (mut after, owner) = (live.resource(), &facts.related.owner);
    after.tags = object.spec.tags.clone();
    after.tags.extend(live.tags.clone());
    after.tags.extend(tags(object, owner, origin));
    let former = live.tag(tag::OWNER).filter(|it| it != owner);
    let former = former.map(|it| format!(" from {it}")).unwrap_or_default();
    let summary = format!("{verb} the {} \"{}\"{former}", facts.noun(), live.title());
    let has_consent = has_consent && !record::is_as_desired(facts, live);
    Ok(Write::new(purpose, Change::Tag, after, summary).with_consent(has_consent))
}

pub fn name_taken(facts: &Facts<'_>, name: &str, arn: &str, rest: &str) -> Verdict {
    let noun = facts.noun();
    let exists = match facts.object.id.kind.is_association() {
        true => "",
        false => "already exists and ",
    };
    Reason::NameTaken.because(format!("The {noun} \"{name}\" ({arn}) {exists}{rest}."))
}

fn refuse_name(facts: &Facts<'_>, live: &Resource, rest: &str) -> Outcome<Ownership> {
    Err(name_taken(facts, live.title(), &live.arn, rest).into())
}

fn claimed_elsewhere(live: &Resource, noun: &str) -> Step {
    Step::Settle(Reason::ClaimedElsewhere.because(format!(
        "The {noun} \"{}\" is claimed by another object ({}), perhaps in another cluster, so this one \
         neither writes nor deletes it. To claim it back, delete this object and apply it again.",
        live.title(),
        live.tag(tag::OWNER).unwrap_or("no owner"),
    )))
}

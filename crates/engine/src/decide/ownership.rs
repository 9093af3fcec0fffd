//! Whether the live resource is this object's, or may become so.

use connectflow_connect::{Change, Resource, tag};
use connectflow_crds::{AdoptionPolicy, Origin};

use super::{Situation, Step, Write, gaps};
use crate::{Kind, Reason, Verdict, baseline, digest::Digest};

pub enum Ownership {
    /// There is no resource, or it is ours.
    Undisputed,
    /// It was ours, and someone has taken the tags off.
    Untagged,
    Claimable(Origin),
    Refused(Verdict),
}

pub fn of(situation: &Situation<'_>) -> Ownership {
    let Situation {
        object,
        owner,
        seen,
        module_claim,
        ..
    } = *situation;
    if let Some(module) = &seen.module
        && module
            .tag(tag::CLAIM)
            .is_some_and(|claim| Some(claim) != module_claim)
    {
        return claimed_elsewhere(module, Kind::Module);
    }
    let kind = object.id.kind;
    let Some(live) = &seen.live else {
        // Whoever claimed it has deleted it, and it is not for us to bring it back.
        let was_taken = object.has_reason(Reason::ClaimedElsewhere)
            && object.status.id.is_some()
            && kind != Kind::Version;
        return if was_taken {
            Ownership::Refused(Reason::ClaimedElsewhere.because(format!(
                "Another object claimed this {} and has since deleted it. To create it anew, delete this object and apply it again.",
                kind.noun()
            )))
        } else {
            Ownership::Undisputed
        };
    };

    let (live_owner, claim) = (live.tag(tag::OWNER), live.tag(tag::CLAIM));
    let has_our_owner = live_owner == Some(owner);
    if claim == Some(&object.uid) || (kind.is_in_module() && has_our_owner) {
        return Ownership::Undisputed;
    }
    if object.status.id.as_ref() == Some(&live.id) {
        let is_unclaimed = claim.is_none() && (live_owner.is_none() || has_our_owner);
        return if is_unclaimed {
            Ownership::Untagged
        } else {
            claimed_elsewhere(live, kind)
        };
    }
    if object.status.id.is_some() && live_owner.is_some() {
        return claimed_elsewhere(live, kind);
    }
    if let Some(difference) = immutable_difference(situation, live) {
        return name_taken(
            situation,
            live,
            &format!("{difference}, which cannot change. Choose another name, or delete it"),
        );
    }
    if has_our_owner || situation.is_orphan {
        return Ownership::Claimable(baseline::origin(live));
    }
    match (object.spec.policies.adoption_policy, live_owner) {
        (AdoptionPolicy::Always, _) => Ownership::Claimable(Origin::Adopted),
        (_, Some(other)) => name_taken(
            situation,
            live,
            &format!(
                "belongs to {other}. Choose another name; or, to take it over, delete that object or set adoptionPolicy: Always"
            ),
        ),
        (AdoptionPolicy::Never, None) => name_taken(
            situation,
            live,
            "is not ours. Choose another name, or take it over with adoptionPolicy: IfEqual or Always",
        ),
        (AdoptionPolicy::IfEqual, None) => if_equal(situation, live),
    }
}

fn if_equal(situation: &Situation<'_>, live: &Resource) -> Ownership {
    let Situation { object, plan, .. } = *situation;
    let wanted = match &plan.wanted {
        Ok(wanted) => wanted,
        Err(verdict) => return Ownership::Refused(verdict.clone()),
    };
    let is_draft_enough =
        !object.spec.publish || (object.id.kind == Kind::Module && live.published.is_none());
    let difference = match baseline::compared(live, is_draft_enough) {
        Some(content) if Digest::of(content).behaviour == wanted.digest.behaviour => {
            return Ownership::Claimable(Origin::Adopted);
        }
        Some(content) => gaps::describe(&gaps::content_drift(&wanted.content, content)),
        None => "it has never been published".into(),
    };
    let advice =
        "Make them equal with `connectflow pull`, or overwrite it with adoptionPolicy: Always";
    name_taken(
        situation,
        live,
        &format!("differs from this object: {difference}. {advice}"),
    )
}

/// We never replace a resource, as its ARN would change.
pub fn immutable_difference(situation: &Situation<'_>, live: &Resource) -> Option<String> {
    let spec = &situation.object.spec;
    match &live.flow_type {
        Some(flow_type) if live.flow_type != spec.flow_type => {
            Some(format!("has the type {flow_type}"))
        }
        _ => (live.external_invocation != spec.external_invocation)
            .then(|| format!("has externalInvocationEnabled {}", live.external_invocation)),
    }
}

/// One write, which also adds the spec's own tags where they displace nobody's.
pub fn claim(situation: &Situation<'_>, live: &Resource, origin: Origin) -> Step {
    let Situation { object, owner, .. } = *situation;
    let mut tags = object.spec.tags.clone();
    tags.extend(live.tags.clone());
    tags.extend(baseline::ownership_tags(object, owner, origin));
    let (verb, event) = if live.tag(tag::OWNER) == Some(owner) || situation.is_orphan {
        ("claim", "Claimed")
    } else {
        ("adopt", "Adopted")
    };
    let summary = format!("{verb} the {} \"{}\"", object.id.kind.noun(), live.name);
    Step::Write(Write {
        event,
        ..Write::new(
            Change::Tag,
            Resource {
                tags,
                ..live.clone()
            },
            summary,
        )
    })
}

fn name_taken(situation: &Situation<'_>, live: &Resource, rest: &str) -> Ownership {
    let noun = situation.object.id.kind.noun();
    Ownership::Refused(Reason::NameTaken.because(format!(
        "The {noun} \"{}\" ({}) already exists and {rest}.",
        live.name, live.arn
    )))
}

fn claimed_elsewhere(live: &Resource, kind: Kind) -> Ownership {
    Ownership::Refused(Reason::ClaimedElsewhere.because(format!(
        "The {} \"{}\" is claimed by another object ({}), perhaps in another cluster, so this one neither \
         writes nor deletes it. To claim it back, delete this object and apply it again.",
        kind.noun(),
        live.name,
        live.tag(tag::OWNER).unwrap_or("no owner"),
    )))
}

//! The next step for one object, from what is wanted and what was seen. No I/O, and no clock.

mod converge;
mod deletion;
mod gaps;
mod ownership;
mod version;

use connectflow_connect::{Change, Content, Resource, VersionMark, tag};
use connectflow_crds::Status;
use serde_json::json;

use self::ownership::Ownership;
pub use self::{
    converge::{CLEAR_DESCRIPTION, is_told_to_overwrite},
    gaps::content_drift,
    gaps::describe as describe_drift,
    version::{Family, entry as history_entry, history_is_within_limit, stands_for},
};
use crate::{
    Kind, Object, ObjectId, Reason, Verdict, baseline, digest,
    observe::Observation,
    plan::{Plan, Wanted},
    usage::{Purpose, Usage},
};

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub object: &'a Object,
    /// The object's owner tag.
    pub owner: &'a str,
    pub plan: &'a Plan,
    pub seen: &'a Observation,
    /// The live resource is under our owner id, and its object is gone or going.
    pub is_orphan: bool,
    /// The object that waits for the name of this one's resource.
    pub heir: Option<&'a ObjectId>,
    /// For a version or an alias: the claim that its module should carry.
    pub module_claim: Option<&'a str>,
    pub family: &'a Family,
    pub notes: &'a Notes,
    /// Whether the resource with this token is in use.
    pub usage: &'a dyn Fn(&str, Purpose) -> Usage,
}

/// What earlier attempts have taught, and status does not record.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// The behaviour of content that was sent without a reply.
    pub sent: Option<String>,
    /// The overwrite annotation matched. It no longer does once the first of several writes is done.
    pub overwriting: bool,
    pub deletion_refused: bool,
    pub versions_full: bool,
}

#[derive(Debug)]
pub struct Decision {
    /// The status, brought up to date with what was seen, but for its conditions.
    pub status: Status,
    pub step: Step,
}

#[derive(Debug)]
pub enum Step {
    Write(Write),
    /// Nothing to do, or nothing that can be done.
    Settle(Verdict),
    /// Let the object go. If that leaves something in Connect, why.
    Release(Option<String>),
}

#[derive(Clone, Debug)]
pub struct Write {
    pub effect: Effect,
    /// To follow "would": `rename it to "Sales"`.
    pub summary: String,
    /// The reason of the event that records it.
    pub event: &'static str,
    /// What would be lost, each with whether it is a draft.
    pub keep: Vec<(Content, bool)>,
}

#[derive(Clone, Debug)]
pub enum Effect {
    Resource(Change, Box<Resource>),
    CutVersion(VersionMark),
    DeleteVersion(i64),
}

impl Write {
    fn new(change: Change, after: Resource, summary: impl Into<String>) -> Self {
        let event = match change {
            Change::Create => "Created",
            Change::Delete => "Deleted",
            _ => "Updated",
        };
        Self::of(Effect::Resource(change, Box::new(after)), event, summary)
    }

    fn of(effect: Effect, event: &'static str, summary: impl Into<String>) -> Self {
        Self {
            effect,
            event,
            summary: summary.into(),
            keep: Vec::new(),
        }
    }
}

pub fn decide(situation: &Situation<'_>) -> Decision {
    let Some(holder) = holder(situation) else {
        return unguarded(situation);
    };
    // Whether it is in use can wait until it may be written.
    let usage = |_: &str, _| Usage::Free { is_in_ring: false };
    let mut decision = unguarded(&Situation {
        usage: &usage,
        ..*situation
    });
    if let Step::Write(write) = &decision.step {
        decision.step = Step::Settle(
            Reason::Held
                .because(format!(
                    "{holder} has the tag {}; once that is removed we will {}.",
                    tag::HOLD,
                    write.summary
                ))
                .polling(),
        );
    }
    decision
}

fn unguarded(situation: &Situation<'_>) -> Decision {
    let Situation { object, seen, .. } = *situation;
    let mut status = Status {
        drift: Vec::new(),
        ..object.status.clone()
    };
    let ownership = ownership::of(situation);
    if object.request.terminating {
        return Decision {
            status,
            step: deletion::decide(situation, &ownership),
        };
    }
    if let Ownership::Refused(verdict) = ownership {
        let is_lost = object.id.kind != Kind::Version
            && seen.live.as_ref().map(|live| &live.id) != status.id.as_ref();
        if is_lost {
            status = Status {
                drift: Vec::new(),
                ..baseline::bereft(object)
            };
        }
        return Decision {
            status,
            step: Step::Settle(verdict),
        };
    }
    if object.id.kind == Kind::Version {
        return version::decide(situation);
    }
    match (&seen.live, ownership) {
        (Some(live), Ownership::Claimable(origin)) => Decision {
            status,
            step: ownership::claim(situation, live, origin),
        },
        (Some(live), _) => {
            let object = Object {
                status: baseline::owning(situation, live),
                ..object.clone()
            };
            converge::present(
                &Situation {
                    object: &object,
                    ..*situation
                },
                live,
            )
        }
        (None, _) => converge::absent(situation),
    }
}

fn holder(situation: &Situation<'_>) -> Option<String> {
    let Situation { object, seen, .. } = *situation;
    let (resource, noun) = match &seen.module {
        Some(module) => (module, Kind::Module.noun()),
        None => (seen.live.as_ref()?, object.id.kind.noun()),
    };
    resource
        .tag(tag::HOLD)
        .map(|_| format!("The {noun} \"{}\"", resource.name))
}

/// The write that a change in Git will most likely need. Waiting for its place before the first read
/// saves reading twice.
pub fn expected_change(object: &Object, owner: &str, plan: &Plan) -> Option<Change> {
    let (spec, applied) = (&object.spec, object.status.applied.as_ref()?);
    let wanted = plan.wanted.as_ref().ok()?;
    if object.status.arn.is_none() || object.id.kind == Kind::Version {
        None
    } else if applied
        .content
        .as_ref()
        .is_none_or(|content| content.rendered != wanted.digest.exact)
    {
        plan.unwritable.is_none().then_some(Change::Publish)
    } else if spec
        .tags
        .iter()
        .any(|(key, value)| applied.tags.get(key) != Some(value))
    {
        Some(Change::Tag)
    } else if (&spec.name, &baseline::wanted_description(object, owner))
        != (&applied.name, &applied.description)
    {
        Some(Change::Metadata)
    } else {
        None
    }
}

/// Stands for asking for this, of a resource in this state. What had no effect once is not sent again.
pub fn rejection_mark(object: &Object, wanted: &Wanted, live: &Resource) -> String {
    let spec = &object.spec;
    let asked = (
        &wanted.digest.exact,
        &spec.name,
        &spec.description,
        spec.archived,
        &spec.tags,
        &object.request.overwrite,
    );
    digest::sha256(&json!((asked, digest::live_hash(live))))
}

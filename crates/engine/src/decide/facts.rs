//! All that a decision is made from.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use connectflow_connect::{Change, Entry, alias_description, tag};
use connectflow_manifest::Origin;

use super::Outcome;
use crate::{
    Object, Revision, Settings, Verdict,
    digest::Digest,
    memory::Memory,
    observed::{Live, Observed},
    plan::{Desired, Plan},
    usage::{Query, Usage},
};

#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub object: &'a Object,
    pub settings: &'a Settings,
    pub memory: &'a Memory,
    pub related: &'a Related,
    pub gathered: &'a Gathered,
}

/// What the world says about an object and those around it.
#[derive(Debug, Default)]
pub struct Related {
    /// The value of the object's owner tag.
    pub owner: String,
    /// The instance that the object is live in, if that is not ours.
    pub other_instance: Option<String>,
    pub is_namespace_terminating: bool,
    /// The object's `status.id` as other objects see it, which is a step behind a reconcile.
    pub reported_id: Option<String>,
    pub parent: Option<Arc<Object>>,
    /// The parent's other children, but for those that are being deleted.
    pub siblings: Vec<Arc<Object>>,
    /// The observed resource has the owner tag of an object of ours that is gone or going.
    pub is_orphan: bool,
    /// It has the owner tag of an object of ours that stays.
    pub has_owner: bool,
    /// The object that waits for the name of this one's resource.
    pub heir: Option<Arc<Object>>,
    /// For how long the resource has been emptied for the deletion of its cycle.
    pub emptied_for: Duration,
    /// The namespace has tests, or may have some that are not known yet.
    pub has_tests: bool,
}

/// The answers to each [`Need`] so far.
#[derive(Debug, Default)]
pub struct Gathered {
    pub is_torn_down: Option<bool>,
    pub plan: Option<Plan>,
    pub observed: Option<Observed>,
    pub usage: BTreeMap<Query, Usage>,
    pub namesakes: Option<Vec<Entry>>,
    pub last_applied: Option<Option<Revision>>,
    pub backups: Option<Vec<Revision>>,
    pub hold: Option<Option<Verdict>>,
    pub destinations: BTreeMap<String, Option<Live>>,
}

/// Something that takes I/O to find out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    /// Whether the object's namespace or one of our CRDs is being deleted.
    Teardown,
    /// The desired content, with its references bound.
    Plan,
    /// What Connect holds.
    Observation(Likely),
    /// Whether anything uses a resource.
    Usage(Query),
    /// The resources that have the name in the spec.
    Namesakes,
    /// The revision that records what was last applied.
    LastApplied,
    /// The backups with these hashes.
    Backups(Vec<String>),
    /// Whether the tests of the namespace hold a change to the object.
    Tests,
    /// The flow that this token names, as a caller would get it.
    Destination(String),
}

/// The write that an observation will most likely lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likely {
    Nothing,
    /// A claim, if something has the object's owner tag, or if it `adopts` and something has its name.
    Claim {
        adopts: bool,
    },
    Edit(Change),
}

impl<'a> Facts<'a> {
    pub(super) fn plan(&self) -> Result<&'a Plan, Need> {
        self.gathered.plan.as_ref().ok_or(Need::Plan)
    }

    /// The desired content, if it has been asked for and there is any.
    pub(super) fn desired(&self) -> Option<&'a Desired> {
        self.gathered.plan.as_ref()?.desired.as_ref().ok()
    }

    /// The desired content. Without it, the decision ends with the reason.
    pub(super) fn need_desired(&self) -> Outcome<&'a Desired> {
        Ok(self.plan()?.desired.as_ref().map_err(Verdict::clone)?)
    }

    /// Whether this content treats a contact as the desired content does.
    pub(super) fn is_desired(&self, live: &Digest) -> bool {
        (self.desired()).is_some_and(|it| it.digest.behaviour == live.behaviour)
    }

    pub(super) fn last_applied(&self) -> Result<Option<&'a Revision>, Need> {
        let revision = self.gathered.last_applied.as_ref();
        revision.map(Option::as_ref).ok_or(Need::LastApplied)
    }

    pub(super) fn usage(&self, query: Query) -> Result<&'a Usage, Need> {
        // A scan is costly, and can wait until the resource may be written.
        if self.holder().is_some() {
            return Ok(&Usage::Unused);
        }
        self.gathered.usage.get(&query).ok_or(Need::Usage(query))
    }

    pub(super) fn noun(&self) -> &'static str {
        self.object.id.kind.noun()
    }

    pub(super) fn deletes(&self, origin: Origin) -> bool {
        let defaults = self.settings.defaults;
        !self.object.id.kind.is_association()
            && defaults.deletes(&self.object.spec.policies, origin)
    }

    pub(super) fn corrects(&self) -> bool {
        self.settings.defaults.corrects(&self.object.spec.policies)
    }

    /// The description that Connect should have. A marker leaves less room for it.
    pub(super) fn description(&self) -> String {
        let description = &self.object.spec.description;
        match self.object.id.kind.parent() {
            Some(_) => alias_description(description, &self.related.owner),
            None => description.clone(),
        }
    }

    /// The claim that the parent's resource should carry.
    pub(super) fn parent_claim(&self) -> Option<&'a str> {
        let parent = self.related.parent.as_ref();
        let claiming = parent.filter(|parent| parent.status.arn.is_some());
        let last = || self.object.status.applied.as_ref()?.parent_claim.as_deref();
        claiming.map(|parent| parent.uid.as_str()).or_else(last)
    }

    /// The noun and name of the resource whose hold tag stops this object's writes.
    pub(super) fn holder(&self) -> Option<(&'static str, &'a str)> {
        let (kind, observed) = (self.object.id.kind, self.gathered.observed.as_ref()?);
        let (noun, resource) = match kind.parent() {
            Some(parent) => (parent.kind.noun(), observed.parent.as_ref()?),
            None => (kind.noun(), observed.live.as_ref()?),
        };
        resource.tag(tag::HOLD).map(|_| (noun, resource.title()))
    }
}

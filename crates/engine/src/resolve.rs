//! Binds an object's references, and says whether they are safe to write. No I/O: what it lacks, it
//! asks for, and is run again.

mod graph;
mod lookup;

use std::{
    cell::{LazyCell, RefCell},
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use connectflow_connect::{Entry, InstanceArn};
use connectflow_crds::{AdoptionPolicy, NotCallable};
use connectflow_flowdoc::{RefKey, RefType};
use itertools::Itertools;
use tokio::time::Instant;

use self::graph::{awaits_publishing, is_unborn};
use self::{graph::Cycle, lookup::Found};
use crate::{
    Kind, Object, ObjectId, Reason, Verdict,
    listings::{Listed, Listings},
    world::View,
};

const PROBLEMS_SHOWN: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Want {
    Listing(Listed),
    /// The state of a flow that no object manages.
    Flow(String),
}

/// By id, why a flow that no object manages cannot be called, if it cannot.
pub type Strangers = BTreeMap<String, Option<&'static str>>;

#[derive(Clone)]
pub struct Resolver<'a> {
    pub me: Arc<Object>,
    pub view: View<'a>,
    pub instance: &'a InstanceArn,
    pub listings: &'a Listings,
    pub strangers: &'a Strangers,
    /// A reference that is new must be found in a listing that is at least this new.
    pub since: Instant,
    pub wants: &'a RefCell<BTreeSet<Want>>,
}

#[derive(Debug, Default)]
pub struct Resolution {
    pub values: BTreeMap<RefKey, String>,
    pub config_map_keys: Vec<String>,
    /// Some key has no value, so that there is no content to compare.
    pub unbound: Option<Verdict>,
    /// The content may be compared, but not written.
    pub unwritable: Option<Verdict>,
    /// The content may be right, and a contact still reach a stub through it.
    pub unfinished: Option<Verdict>,
    /// Flows in this object's cycle that can now be created as stubs.
    pub stubs: Vec<ObjectId>,
}

/// What stands in the way of one reference, from least to most.
enum Snag {
    Unfinished(Verdict),
    Unwritable(Verdict),
    UnfinishedAndUnwritable(Verdict),
    Unbound(Verdict),
}

impl Resolver<'_> {
    pub fn resolve(&self) -> Resolution {
        let me = &*self.me;
        let cycle = LazyCell::new(|| self.cycle());
        let in_cycle = |id: &ObjectId| cycle.contains_key(id);
        let refs = self.view.refs(&me.id.namespace);
        let mut resolution = Resolution::default();
        let mut snags = Vec::new();
        for (key, need) in &me.spec.needs {
            let (value, snag) = self.bind(me, key, &in_cycle);
            resolution
                .values
                .extend(value.map(|value| (key.clone(), value)));
            if refs.contains_key(&key.config_map_key()) || lookup::is_pinned_to_config_map(me, key)
            {
                resolution.config_map_keys.push(key.to_string());
            }
            let place = need
                .place
                .as_ref()
                .map(|place| format!(" ({place})"))
                .unwrap_or_default();
            snags.extend(snag.map(|snag| (format!("{key}{place}: "), snag)));
        }
        snags.extend(
            me.parents()
                .filter_map(|id| Some((String::new(), self.parent_snag(me, &id, &in_cycle)?))),
        );

        let summary = |pick: fn(&Snag) -> Option<&Verdict>| {
            summarise(
                snags
                    .iter()
                    .filter_map(|(place, snag)| Some((place.as_str(), pick(snag)?)))
                    .collect(),
            )
        };
        resolution.unbound = summary(|snag| match snag {
            Snag::Unbound(verdict) => Some(verdict),
            _ => None,
        });
        resolution.unwritable = summary(|snag| match snag {
            Snag::Unwritable(verdict) | Snag::UnfinishedAndUnwritable(verdict) => Some(verdict),
            _ => None,
        });
        resolution.unfinished = summary(|snag| match snag {
            Snag::Unfinished(verdict) | Snag::UnfinishedAndUnwritable(verdict) => Some(verdict),
            _ => None,
        });
        if resolution.unbound.is_some() && self.needs_only_itself(&cycle) {
            let absent = cycle.values().filter(|member| {
                (member.id.kind == Kind::Flow && member.status.arn.is_none())
                    || awaits_publishing(member)
            });
            resolution.stubs = absent.map(|member| member.id.clone()).collect();
        }
        resolution
    }

    fn bind(
        &self,
        from: &Object,
        key: &RefKey,
        in_cycle: &dyn Fn(&ObjectId) -> bool,
    ) -> (Option<String>, Option<Snag>) {
        let is_live = |value: &str| {
            from.status
                .refs
                .get(&key.to_string())
                .is_some_and(|live| live == value)
        };
        match self.lookup(from, key) {
            Err(verdict) => (None, Some(Snag::Unbound(verdict))),
            Ok(Found::Value(value)) => {
                let snag = (key.ref_type == RefType::Flow && !is_live(&value))
                    .then(|| self.stranger_snag(from, &value));
                (Some(value), snag.flatten())
            }
            Ok(Found::Object(target, value)) => {
                let target = self.current(target);
                let Some(value) = value.or(target.status.arn.clone()) else {
                    // Flows that refer to each other can be adopted only by assuming that the others will be.
                    let is_adopting = from.status.arn.is_none()
                        && from.spec.policies.adoption_policy == AdoptionPolicy::IfEqual;
                    return match is_adopting.then(|| self.namesake(&target)).flatten() {
                        Some(arn) => (
                            Some(arn),
                            Some(Snag::UnfinishedAndUnwritable(waiting_for(&target))),
                        ),
                        None => (None, Some(Snag::Unbound(waiting_for(&target)))),
                    };
                };
                // Whether Connect publishes a reference to a draft is not documented.
                if awaits_publishing(&target) && from.spec.publish && is_unborn(from) {
                    return (None, Some(Snag::Unbound(waiting_for(&target))));
                }
                let snag = self.snag(from, &target, is_live(&value), in_cycle);
                (Some(value), snag)
            }
        }
    }

    fn parent_snag(
        &self,
        from: &Object,
        id: &ObjectId,
        in_cycle: &dyn Fn(&ObjectId) -> bool,
    ) -> Option<Snag> {
        let Some(parent) = self.view.get(id) else {
            return Some(Snag::Unbound(
                Reason::DependencyNotReady.because(format!("{id} does not exist; apply it")),
            ));
        };
        let is_behind = id.kind == Kind::Version && !parent.is_observed();
        if parent.status.arn.is_none() || is_behind {
            return Some(Snag::Unbound(waiting_for(&parent)));
        }
        self.snag(from, &parent, false, in_cycle)
    }

    fn snag(
        &self,
        from: &Object,
        target: &Arc<Object>,
        is_live: bool,
        in_cycle: &dyn Fn(&ObjectId) -> bool,
    ) -> Option<Snag> {
        let objection = if is_live || target.id == from.id {
            None
        } else if target.request.terminating {
            Some("is being deleted")
        } else if target.spec.archived && !from.spec.archived && !from.id.kind.is_in_module() {
            Some("is archived; restore it first")
        } else if target.status.not_callable == Some(NotCallable::Draft) && from.spec.publish {
            Some("has never been published; publish it first")
        } else {
            None
        };
        let objection = objection
            .map(|what| Reason::DependencyNotReady.because(format!("{} {what}", target.id)));
        let Some(obstacle) = self.obstacle(target) else {
            return objection.map(Snag::Unwritable);
        };
        let verdict = waiting_for(&obstacle);
        Some(match objection {
            None if is_unborn(from) && in_cycle(&target.id) => Snag::Unfinished(verdict),
            objection => Snag::UnfinishedAndUnwritable(objection.unwrap_or(verdict)),
        })
    }

    /// Another release's stub, or a retained one, is no more fit to be called than our own.
    fn stranger_snag(&self, from: &Object, value: &str) -> Option<Snag> {
        let id = Entry::id_in(value);
        let Some(objection) = self.strangers.get(id) else {
            self.wants.borrow_mut().insert(Want::Flow(id.into()));
            return None;
        };
        let objection = objection.filter(|_| from.spec.publish)?;
        Some(Snag::Unwritable(
            Reason::DependencyNotReady
                .because(format!("the flow {value} {objection}"))
                .polling(),
        ))
    }

    /// Whether the members of a cycle wait for nothing but each other, so that its stubs will not linger.
    fn needs_only_itself(&self, cycle: &Cycle) -> bool {
        let in_cycle = |id: &ObjectId| cycle.contains_key(id);
        let is_met = |member: &Object, key: &RefKey| match self.lookup(member, key) {
            Ok(Found::Object(target, _)) if in_cycle(&target.id) => {
                target.spec.publish || !member.spec.publish
            }
            _ => self.bind(member, key, &in_cycle).1.is_none(),
        };
        cycle.values().all(|member| {
            let Object { spec, request, .. } = &**member;
            spec.problem.is_none()
                && !spec.policies.suspend
                && !request.terminating
                && spec.needs.keys().all(|key| is_met(member, key))
                && member
                    .parents()
                    .all(|id| in_cycle(&id) || self.parent_snag(member, &id, &in_cycle).is_none())
        })
    }
}

fn waiting_for(object: &Object) -> Verdict {
    let ready = object
        .status
        .conditions
        .iter()
        .find(|condition| condition.type_ == "Ready");
    let cause =
        ready.filter(|ready| ready.status != "True" && !ready.reason.starts_with("Progressing"));
    let cause = cause
        .map(|ready| format!(" (it is {}; see its status)", ready.reason))
        .unwrap_or_default();
    let state = match &object.status.arn {
        Some(_) if awaits_publishing(object) => "is not published yet",
        Some(_) if is_unborn(object) => "is still a stub",
        Some(_) => "is being updated",
        None if object.id.kind == Kind::Version => "stands for no version yet",
        None if !object.spec.publish => "is only a draft and not in Connect yet",
        None => "is not in Connect yet",
    };
    Reason::DependencyNotReady.because(format!("waiting for {}, which {state}{cause}", object.id))
}

/// One verdict for all: an error if any is, as that will not pass by itself.
fn summarise(problems: Vec<(&str, &Verdict)>) -> Option<Verdict> {
    let reason = problems
        .iter()
        .map(|(_, verdict)| verdict.reason)
        .max_by_key(|reason| reason.is_stalled())?;
    let mut lines = problems
        .iter()
        .map(|(place, verdict)| format!("{place}{}.", verdict.message))
        .unique();
    let mut message = lines.by_ref().take(PROBLEMS_SHOWN).join(" ");
    if let more @ 1.. = lines.count() {
        message.push_str(&format!(" And {more} more."));
    }
    Some(Verdict {
        reason,
        message,
        polls: problems.iter().any(|(_, verdict)| verdict.polls),
    })
}

//! Binds an object's references, and says whether they are safe to write. No I/O: what it lacks, it
//! asks for, and is run again.

mod fetch;
mod graph;
mod integration;
mod inventory;
mod lookup;

use std::{
    cell::{LazyCell, RefCell},
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use connectflow_connect::{Entry, InstanceArn};
use connectflow_flowdoc::{RefKey, local_id};
use connectflow_manifest::{AdoptionPolicy, NotCallable};
use itertools::Itertools;
use tokio::time::Instant;

use self::graph::{awaits_publishing, is_empty};
use self::{graph::Cycle, lookup::Found};
use crate::{
    Kind, Object, ObjectId, Reason, Verdict,
    listings::{Listed, Listings},
    world::View,
};

const PROBLEMS_SHOWN: usize = 10;
const REACHES_STUB: &str = "is a stub, or leads to one";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Want {
    Listing(Listed),
    /// A listing by which to check a value. One that IAM denies or the Region lacks is done without.
    Holdings(Listed),
    /// Whether a resource that no object manages can be called.
    Unmanaged(Kind, String),
    /// The owner tag of the resource with this id.
    Owner(Kind, String),
}

/// By id, why a resource that no object manages cannot be called, if it cannot.
pub type Unmanaged = BTreeMap<String, Option<&'static str>>;

#[derive(Clone)]
pub struct Resolver<'a> {
    pub me: Arc<Object>,
    pub view: View<'a>,
    pub instance: &'a InstanceArn,
    pub listings: &'a Listings,
    pub unmanaged: &'a Unmanaged,
    /// The [`Want::Holdings`] that could not be had.
    pub withheld: &'a BTreeSet<Listed>,
    /// The answers to [`Want::Owner`], by id.
    pub owners: &'a BTreeMap<String, Option<String>>,
    /// A reference that is new must be found in a listing that is at least this new.
    pub since: Instant,
    pub wants: &'a RefCell<BTreeSet<Want>>,
}

#[derive(Debug, Default)]
pub struct Resolution {
    pub values: BTreeMap<RefKey, String>,
    pub config_map_keys: Vec<String>,
    /// The keys that are looked for in the inventory for want of an object of their name.
    pub objectless_keys: Vec<String>,
    /// Some key has no value, so that there is no content to compare.
    pub unbound: Option<Verdict>,
    /// The content may be compared, but not written.
    pub blocked: Option<Verdict>,
    /// The content may be right, and a contact still reach a stub through it.
    pub not_ready: Option<Verdict>,
    /// The members of this object's cycle that can now be created as stubs, or with empty lists.
    pub stubs: Vec<ObjectId>,
}

/// What one reference stands in the way of.
enum Blocker {
    Readiness(Verdict),
    Write(Verdict),
    WriteAndReadiness(Verdict),
    /// It has no value, so there is not even content to compare.
    Unbound(Verdict),
}

impl Resolver<'_> {
    pub fn resolve(&self) -> Resolution {
        let me = &*self.me;
        let cycle = LazyCell::new(|| self.cycle());
        let in_cycle = |id: &ObjectId| cycle.contains_key(id);
        let mut resolution = Resolution::default();
        let mut blockers = Vec::new();
        for (key, reference) in &me.spec.references {
            let (value, blocker) = self.bind(me, key, &in_cycle);
            resolution
                .values
                .extend(value.map(|value| (key.clone(), value)));
            if self.is_from_config_map(me, key) {
                resolution.config_map_keys.push(key.to_string());
            } else if reference.binding.is_none()
                && let Some(kind) = Kind::referred_to_by(key.ref_type)
                && self.view.get(&me.id.beside(kind, &key.name)).is_none()
            {
                resolution.objectless_keys.push(key.to_string());
            }
            let place =
                (reference.place.as_ref()).map_or_else(String::new, |it| format!(" ({it})"));
            blockers.extend(blocker.map(|blocker| (format!("{key}{place}: "), blocker)));
        }
        blockers.extend(
            me.prerequisites().filter_map(|id| {
                Some((String::new(), self.prerequisite_blocker(me, id, &in_cycle)?))
            }),
        );

        let (mut unbound, mut blocked, mut not_ready) = (Vec::new(), Vec::new(), Vec::new());
        for (place, blocker) in &blockers {
            match blocker {
                Blocker::Unbound(it) => unbound.push((place.as_str(), it)),
                Blocker::Write(it) => blocked.push((place.as_str(), it)),
                Blocker::Readiness(it) => not_ready.push((place.as_str(), it)),
                Blocker::WriteAndReadiness(it) => {
                    blocked.push((place, it));
                    not_ready.push((place, it));
                }
            }
        }
        [resolution.unbound, resolution.blocked, resolution.not_ready] =
            [unbound, blocked, not_ready].map(summarise);
        if resolution.unbound.is_some() && self.needs_only_itself(&cycle) {
            let absent = cycle.values().filter(|member| {
                let can_start_empty = member.id.kind.has_stubs() || member.spec.has_links();
                (can_start_empty && member.status.arn.is_none()) || awaits_publishing(member)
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
    ) -> (Option<String>, Option<Blocker>) {
        // What a draft refers to is new to callers when the draft is published.
        let applied = from.status.applied_content();
        let is_publishing = from.spec.publish && applied.is_some_and(|it| it.draft);
        let live = from.status.refs.get(&key.to_string());
        let is_live = |value: &str| !is_publishing && live.is_some_and(|it| it == value);
        if from.id.kind.is_integration() {
            return match self.subject_arn(from, key) {
                Ok(arn) => (Some(arn), None),
                Err(verdict) => (None, Some(Blocker::Unbound(verdict))),
            };
        }
        match self.lookup(from, key) {
            Err(verdict) => (None, Some(Blocker::Unbound(verdict))),
            Ok(Found::Value(value)) => {
                if let Some(verdict) = self.dead_end(key, &value) {
                    // It is no reason to hold back other changes to a flow that has it already.
                    let blocker = match is_live(&value) {
                        true => Blocker::Readiness(verdict),
                        false => Blocker::WriteAndReadiness(verdict),
                    };
                    return (Some(value), Some(blocker));
                }
                if !is_live(&value)
                    && let Some(verdict) = self.leaving_integration(&value)
                {
                    return (Some(value), Some(Blocker::Write(verdict)));
                }
                let kind = Kind::referred_to_by(key.ref_type);
                // The rest of an unfinished cycle may have lost its objects, and still be stubs.
                let is_unfinished = from.status.not_callable == Some(NotCallable::MayReachStub);
                let is_live = is_live(&value);
                let kind = kind.filter(|kind| kind.has_stubs() && (!is_live || is_unfinished));
                let id = local_id(key.ref_type, &value);
                let objection = kind.and_then(|kind| self.objection_to_unmanaged(from, kind, id));
                let reaches_stub =
                    self.unmanaged.get(Entry::id_in(id)) == Some(&Some(REACHES_STUB));
                let blocker = match is_unfinished || reaches_stub {
                    true => Blocker::WriteAndReadiness,
                    false => Blocker::Write,
                };
                (Some(value), objection.map(blocker))
            }
            Ok(Found::Object(target, value)) => {
                let target = self.current(target);
                let Some(value) = value.or(target.status.arn.clone()) else {
                    // Flows that refer to each other can be found equal only by assuming that the
                    // others will be adopted too.
                    let is_adopting = from.status.id.is_none()
                        && from.spec.policies.adoption_policy != AdoptionPolicy::Always
                        && self.namesake(from).is_some();
                    return match is_adopting.then(|| self.namesake(&target)).flatten() {
                        Some(arn) => (
                            Some(arn),
                            Some(Blocker::WriteAndReadiness(waiting_for(&target))),
                        ),
                        None => (None, Some(Blocker::Unbound(waiting_for(&target)))),
                    };
                };
                // Whether Connect publishes a reference to a draft is not documented.
                if awaits_publishing(&target) && from.spec.publish && is_empty(from) {
                    return (None, Some(Blocker::Unbound(waiting_for(&target))));
                }
                let blocker = self.blocker(from, &target, is_live(&value), in_cycle);
                (Some(value), blocker)
            }
        }
    }

    fn prerequisite_blocker(
        &self,
        from: &Object,
        id: &ObjectId,
        in_cycle: &dyn Fn(&ObjectId) -> bool,
    ) -> Option<Blocker> {
        let Some(parent) = self.view.get(id) else {
            return Some(Blocker::Unbound(
                Reason::DependencyNotReady.because(format!("{id} does not exist; apply it")),
            ));
        };
        let is_behind = id.kind.is_versions() && !parent.is_observed();
        if parent.status.arn.is_none() || is_behind {
            return Some(Blocker::Unbound(waiting_for(&parent)));
        }
        self.blocker(from, &parent, false, in_cycle)
    }

    fn blocker(
        &self,
        from: &Object,
        target: &Arc<Object>,
        is_live: bool,
        in_cycle: &dyn Fn(&ObjectId) -> bool,
    ) -> Option<Blocker> {
        let is_child = from.spec.parent.is_some();
        // One that is only about to be archived may be in use, and then stays active.
        let is_unused = from.spec.archived && (is_archived(from) || is_empty(from));
        let objection_to = |it: &Object| {
            let what = if is_live || it.id == from.id {
                None
            } else if it.is_terminating() && !(is_child && from.is_terminating()) {
                Some("is being deleted")
            } else if it.spec.archived && !is_unused && !is_child {
                Some("is archived; restore it first")
            } else if is_archived(it) && !is_archived(from) && !from.spec.archived && !is_child {
                Some("has yet to be restored")
            } else if it.status.not_callable == Some(NotCallable::Draft) && from.spec.publish {
                Some("has never been published; publish it first")
            } else {
                None
            };
            what.map(|what| Reason::DependencyNotReady.because(format!("{} {what}", it.id)))
        };
        // An alias is no more fit to be called than the flow or module that it belongs to.
        let parent = (target.spec.parent.as_ref()).filter(|_| !is_child);
        let objection = objection_to(target).or_else(|| objection_to(&*self.view.get(parent?)?));
        let Some(obstacle) = self.obstacle(target) else {
            return objection.map(Blocker::Write);
        };
        let verdict = waiting_for(&obstacle);
        Some(match objection {
            None if is_empty(from) && in_cycle(&target.id) => Blocker::Readiness(verdict),
            objection => Blocker::WriteAndReadiness(objection.unwrap_or(verdict)),
        })
    }

    /// Another release's stub, or a retained one, is no more fit to be called than our own.
    fn objection_to_unmanaged(&self, from: &Object, kind: Kind, value: &str) -> Option<Verdict> {
        let id = Entry::id_in(value);
        let Some(objection) = self.unmanaged.get(id) else {
            self.wants
                .borrow_mut()
                .insert(Want::Unmanaged(kind, id.into()));
            return None;
        };
        let objection = objection.filter(|_| from.spec.publish)?;
        let message = format!("the {} {value} {objection}", kind.noun());
        Some(Reason::DependencyNotReady.because(message).polling())
    }

    /// Whether the members of a cycle wait for nothing but each other, so that its stubs will not linger.
    fn needs_only_itself(&self, cycle: &Cycle) -> bool {
        let in_cycle = |id: &ObjectId| cycle.contains_key(id);
        let is_met = |member: &Object, key: &RefKey| match self.lookup(member, key) {
            Ok(Found::Object(target, _)) if in_cycle(&target.id) => {
                (target.spec.publish || !member.spec.publish)
                    && (!target.spec.archived || member.spec.archived)
            }
            _ => self.bind(member, key, &in_cycle).1.is_none(),
        };
        cycle.values().all(|member| {
            let Object { spec, request, .. } = &**member;
            member.unreadable().is_none()
                && spec.error.is_none()
                && spec.lint_errors.is_none()
                && !spec.policies.suspend
                && !request.terminating
                && spec.references.keys().all(|key| is_met(member, key))
                && member.prerequisites().all(|id| {
                    in_cycle(id) || self.prerequisite_blocker(member, id, &in_cycle).is_none()
                })
        })
    }
}

/// Whether it was last applied as archived, whatever its spec says now.
fn is_archived(object: &Object) -> bool {
    (object.status.applied.as_ref()).is_some_and(|it| it.archived)
}

fn waiting_for(object: &Object) -> Verdict {
    let cause = match object.reason() {
        None | Some(Reason::Succeeded | Reason::Progressing | Reason::ProgressingWithRetry) => {
            String::new()
        }
        Some(reason) => format!(" (it is {}; see its status)", reason.as_str()),
    };
    let state = match &object.status.arn {
        Some(_) if awaits_publishing(object) => "is not published yet",
        Some(_) if is_empty(object) => "is still a stub",
        Some(_) => "is being updated",
        None if object.reason() == Some(Reason::Held) => "has not taken its resource over yet",
        None if object.id.kind.is_versions() => "stands for no version yet",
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
        retry: problems.iter().map(|(_, verdict)| verdict.retry).max()?,
    })
}

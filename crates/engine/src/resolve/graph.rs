//! Keeps callers away from stubs.
//!
//! An object is *callable* once it has been seen to reach no stub, and stays so, because only a
//! resource that nothing can have called yet may be written to point at one. Walks therefore stop at
//! callable objects, and take no steps at all when everything is in place.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use connectflow_manifest::NotCallable;

use super::{Resolver, lookup::Found};
use crate::{Kind, Object, ObjectId, Reason, world::Topic};

pub type Cycle = BTreeMap<ObjectId, Arc<Object>>;

/// Whether it is a flow that is to be published, and so far is only a draft.
pub fn awaits_publishing(object: &Object) -> bool {
    object.id.kind.has_stubs()
        && object.spec.publish
        && object.status.not_callable == Some(NotCallable::Draft)
}

/// Whether no contact can have entered it, or left it again: it has nothing published, or only a stub.
pub fn is_empty(object: &Object) -> bool {
    object.status.arn.is_none()
        || awaits_publishing(object)
        || object.status.not_callable == Some(NotCallable::Stub)
}

fn may_reach_stub(object: &Object) -> bool {
    is_empty(object) || object.status.not_callable == Some(NotCallable::MayReachStub)
}

impl Resolver<'_> {
    /// The first empty object that a contact could reach from `start`, itself included.
    pub(super) fn obstacle(&self, start: &Arc<Object>) -> Option<Arc<Object>> {
        let mut seen = BTreeSet::from([start.id.clone()]);
        let mut to_visit = vec![self.current(start.clone())];
        while let Some(object) = to_visit.pop() {
            if is_empty(&object) || self.leads_to_abandoned_stub(&object) {
                return Some(object);
            }
            // Each of this object's own references is judged by itself, and its old ones are about to go.
            if may_reach_stub(&object) && (object.id != self.me.id || !object.spec.publish) {
                let targets = self.targets(&object).into_iter();
                to_visit.extend(targets.filter(|target| seen.insert(target.id.clone())));
            }
        }
        None
    }

    /// Whether another object waits in a cycle that was never finished, for a stub that has since lost
    /// its own object. Only Connect can still tell that it is one.
    fn leads_to_abandoned_stub(&self, object: &Object) -> bool {
        let is_waiting = object.id != self.me.id
            && object.status.not_callable == Some(NotCallable::MayReachStub)
            && object.reason().is_some_and(|it| it != Reason::Succeeded);
        let is_abandoned_stub = |token: &String| {
            let mut kinds = Kind::all().iter().filter(|kind| kind.has_stubs());
            !token.contains(':')
                && self.view.find(&Topic::Resource(token.clone())).is_empty()
                && kinds.any(|kind| {
                    self.objection_to_unmanaged(&self.me, *kind, token)
                        .is_some()
                })
        };
        is_waiting && object.status.leads_to.iter().any(is_abandoned_stub)
    }

    /// The objects that may reach a stub, that this one reaches and that reach it, itself included; or none.
    pub(super) fn cycle(&self) -> &Cycle {
        self.cycle.get_or_init(|| self.find_cycle())
    }

    pub(super) fn is_in_cycle(&self, id: &ObjectId) -> bool {
        self.cycle().contains_key(id)
    }

    fn find_cycle(&self) -> Cycle {
        // Listening to all that is downstream would wake a long chain once for each link.
        let mut quiet = self.clone();
        quiet.view = self.view.quietly();
        let (mut referrers, mut to_visit) = (BTreeMap::<_, Vec<_>>::new(), vec![self.me.clone()]);
        while let Some(object) = to_visit.pop() {
            for target in (quiet.targets(&object).into_iter()).filter(|it| may_reach_stub(it)) {
                let known = referrers.entry(target.id.clone()).or_default();
                let is_new = known.is_empty() && target.id != self.me.id;
                to_visit.extend(is_new.then_some(target));
                known.push(object.clone());
            }
        }

        let (mut cycle, mut to_visit) = (Cycle::new(), vec![self.me.id.clone()]);
        while let Some(id) = to_visit.pop() {
            for referrer in referrers.remove(&id).unwrap_or_default() {
                self.view.listen(&Topic::Object(referrer.id.clone()));
                to_visit.push(referrer.id.clone());
                cycle.insert(referrer.id.clone(), referrer);
            }
        }
        cycle
    }

    /// The objects that `object` is to point at, and those that it may point at still.
    fn targets(&self, object: &Object) -> Vec<Arc<Object>> {
        let keys = object.spec.references.keys();
        let wanted = keys.filter_map(|key| match self.lookup(object, key) {
            Ok(Found::Object(target, _)) => Some(target),
            _ => None,
        });
        let parents = object.prerequisites().filter_map(|id| self.view.get(id));
        let tokens = object.status.leads_to.iter();
        let live = tokens.flat_map(|token| self.view.find(&Topic::Resource(token.clone())));
        let all = wanted.chain(parents).chain(live);
        all.map(|target| self.current(target)).collect()
    }

    /// This object's status is ahead of the world's while it is being reconciled.
    pub(super) fn current(&self, object: Arc<Object>) -> Arc<Object> {
        let is_me = object.id == self.me.id;
        if is_me { self.me.clone() } else { object }
    }
}

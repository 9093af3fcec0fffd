//! What the world says about an object and those around it.

use std::sync::Arc;

use connectflow_connect::tag;

use crate::{Engine, Kind, Object, ObjectId, decide::Related, observed::Observed, world::Topic};

impl Engine {
    pub(crate) fn related(&self, object: &Object, observed: Option<&Observed>) -> Related {
        let (view, parent) = (self.world.view(&object.id), object.spec.parent.as_ref());
        let children = parent.map(|parent| view.find(&Topic::Children(parent.clone())));
        let mut siblings = children.unwrap_or_default();
        siblings.retain(|sibling| sibling.id != object.id && !sibling.is_terminating());
        let live = observed.and_then(|observed| observed.live.as_ref());
        let owner = live.and_then(|live| self.object_of(object.id.kind, live.tag(tag::OWNER)?));
        let holder = owner.as_ref().and_then(|id| view.get(id));
        // The tag of an association outlives an object that is applied again for another resource.
        let is_elsewhere = |it: &Object| {
            let theirs = it.status.id.as_ref().zip(live);
            it.id.kind.is_association() && theirs.is_some_and(|(id, live)| *id != live.id)
        };
        let has_owner = holder.is_some_and(|it| !it.is_terminating() && !is_elsewhere(&it));
        let leaving = live.filter(|_| object.is_terminating());
        Related {
            owner: self.owner(&object.id),
            other_instance: self.other_instance(object).map(str::to_owned),
            is_namespace_terminating: self.world.is_namespace_terminating(&object.id.namespace),
            reported_id: (self.world.get(&object.id)).and_then(|it| it.status.id.clone()),
            parent: parent.and_then(|id| view.get(id)),
            siblings,
            is_orphan: owner.is_some() && !has_owner,
            has_owner,
            heir: leaving.and_then(|live| self.heir(object, &live.name)),
            has_tests: self.world.suites().may_gate(&object.id.namespace),
            ..Related::default()
        }
    }

    /// The value of the object's owner tag.
    pub(crate) fn owner(&self, id: &ObjectId) -> String {
        let own = || format!("{}/{}/{}", self.settings.owner_id, id.namespace, id.name);
        self.assumed_owners.get(id).cloned().unwrap_or_else(own)
    }

    /// The object that an owner tag names, if it is one that we would see if it existed.
    pub(crate) fn object_of(&self, kind: Kind, owner: &str) -> Option<ObjectId> {
        let (rest, name) = owner.rsplit_once('/')?;
        let (owner_id, namespace) = rest.rsplit_once('/')?;
        let watched = self.settings.namespaces.as_ref();
        let is_watched = watched.is_none_or(|all| all.iter().any(|it| it == namespace));
        (owner_id == self.settings.owner_id && is_watched).then(|| ObjectId {
            kind,
            namespace: namespace.into(),
            name: name.into(),
        })
    }

    /// The instance that the object is live in, if that is not ours.
    pub(crate) fn other_instance<'a>(&self, object: &'a Object) -> Option<&'a str> {
        let instance = object.status.instance_arn.as_deref();
        instance.filter(|arn| *arn != self.connect.instance().to_string())
    }

    /// The object that is waiting for this name, and could use the resource of `object` that has it.
    pub(crate) fn heir(&self, object: &Object, name: &str) -> Option<Arc<Object>> {
        let view = self.world.view(&object.id);
        let parent = |object: &Object| view.get(object.spec.parent.as_ref()?);
        // The parent's own object may be passing to another too.
        let has_same_parent = |other: &Object| {
            let (theirs, ours) = (parent(other), parent(object));
            theirs.as_ref().and_then(|it| it.status.arn.as_deref()) == object.last_parent_arn()
                || (theirs.zip(ours)).is_some_and(|(a, b)| a.spec.name == b.spec.name)
        };
        // Integrations have no names, so one that has been seen to want another is no heir.
        let may_want_it = |other: &Object| match &other.status.id {
            None => !(other.id.kind.is_integration() && other.is_observed()),
            Some(_) => other.status.id == object.status.id,
        };
        let is_heir = |other: &&Arc<Object>| {
            !other.is_terminating()
                && may_want_it(other)
                && self.other_instance(other).is_none()
                && (&other.spec.flow_type, other.spec.external_invocation)
                    == (&object.spec.flow_type, object.spec.external_invocation)
                && has_same_parent(other)
        };
        let candidates = view.find(&Topic::Name(object.id.kind, name.into()));
        candidates.iter().find(is_heir).cloned()
    }
}

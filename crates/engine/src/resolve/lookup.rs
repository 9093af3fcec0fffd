//! What one key stands for: the first of four sources that has it decides.

use std::sync::Arc;

use connectflow_connect::{Entry, InstanceArn};
use connectflow_flowdoc::{RefKey, RefType, local_id};
use connectflow_manifest::RefBinding;
use connectflow_manifest::binding::{qualified, split_qualifier};

use super::{Resolver, Want};
use crate::{
    Kind, Object, ObjectId, Reason, Verdict, listings::Listed, object::REBIND, world::Topic,
};

pub enum Found {
    /// Something that no object manages.
    Value(String),
    /// An object, and the value that named its resource, if it was found by one.
    Object(Arc<Object>, Option<String>),
}

pub type Lookup = Result<Found, Verdict>;

impl Resolver<'_> {
    pub(super) fn lookup(&self, from: &Object, key: &RefKey) -> Lookup {
        let value = match self.in_config_map(from, key) {
            Some((entry, value)) if value.trim().is_empty() => {
                return Err(missing(format!(
                    "its entry in the ConfigMap connectflow-refs is empty; set {entry}"
                )));
            }
            Some((_, value)) if key.ref_type == RefType::External => value,
            // A block scalar or an editor leaves a line break that no ARN has.
            Some((_, value)) => value.trim().to_owned(),
            None if is_pinned_to_config_map(from, key) => {
                return Err(missing(format!(
                    "it came from the ConfigMap connectflow-refs, which no longer has it; put {} back, or \
                     annotate this object anew with {REBIND}={key} to look elsewhere",
                    key.config_map_key()
                )));
            }
            None => match self.by_spec(from, key)? {
                Found::Value(value) => value,
                object @ Found::Object(..) => return Ok(object),
            },
        };

        if value.starts_with("arn:")
            && InstanceArn::of_resource(&value).is_some_and(|instance| instance != *self.instance)
        {
            return Err(Reason::InvalidSpec.because(format!(
                "{value} belongs to another Connect instance; bind it to something in {}",
                self.instance
            )));
        }
        let token = Entry::id_in(local_id(key.ref_type, &value));
        let mut objects = self.view.find(&Topic::Resource(token.into()));
        // Using a number, as a caller ID does, leads no call to its flow.
        objects
            .retain(|object| !object.id.kind.is_association() && !object.id.kind.is_integration());
        Ok(match objects.pop() {
            Some(object) => Found::Object(object, Some(value)),
            None => Found::Value(value),
        })
    }

    /// Whether the ConfigMap has the key's value, or had it and is still expected to.
    pub(super) fn is_from_config_map(&self, from: &Object, key: &RefKey) -> bool {
        self.in_config_map(from, key).is_some() || is_pinned_to_config_map(from, key)
    }

    /// The entry that decides, and the value that it makes. That of a function or a view holds for
    /// its aliases or versions, unless one is given a value of its own.
    fn in_config_map(&self, from: &Object, key: &RefKey) -> Option<(String, String)> {
        let refs = self.view.refs(&from.id.namespace);
        let entry = key.config_map_key();
        if let Some(value) = refs.get(&entry) {
            return Some((entry, value.clone()));
        }
        let [own, _] = bindings(from, key);
        if key.qualifier().is_none() || matches!(own, Some(RefBinding::Value(_))) {
            return None;
        }
        let entry = key.base().config_map_key();
        let value = qualified(
            refs.get(&entry)?,
            split_qualifier(key, own.and_then(RefBinding::name)).1?,
        );
        Some((entry, value))
    }

    /// By `spec.refs`, or else by the key's own name.
    fn by_spec(&self, from: &Object, key: &RefKey) -> Lookup {
        let [own, base] = bindings(from, key);
        match (own, base, key.qualifier()) {
            (Some(RefBinding::Value(value)), ..) => Ok(Found::Value(value.clone())),
            (None, Some(RefBinding::Value(value)), Some(qualifier)) => {
                Ok(Found::Value(qualified(value, qualifier)))
            }
            _ => {
                let inherited = split_qualifier(key, base.and_then(RefBinding::name)).0;
                self.by_name(from, key, own.and_then(RefBinding::name).or(inherited))
            }
        }
    }

    /// An object in the namespace, or else the inventory. `name` is the name in Connect, if `refs` gives one.
    fn by_name(&self, from: &Object, key: &RefKey, name: Option<&str>) -> Lookup {
        if from.id.kind.is_integration() {
            return self.default_subject(key, name).map(Found::Value);
        }
        let kind = Kind::referred_to_by(key.ref_type);
        let object = kind.and_then(|kind| match name {
            None => self.view.get(&from.id.beside(kind, &key.name)),
            Some(name) => {
                let named = self.view.find(&Topic::Name(kind, name.into())).into_iter();
                let beside = named.filter(|it| it.id.namespace == from.id.namespace);
                beside.min_by_key(|it| it.status.arn.is_none())
            }
        });
        let listed = || {
            let arn = self.in_inventory(from, key, name)?;
            let pruned = name.is_none().then(|| self.pruned(from, key, &arn));
            pruned.flatten().map_or(Ok(arn), Err)
        };
        let is_qualifiable = matches!(key.ref_type, RefType::View | RefType::Lambda);
        let aliased = kind.and_then(|kind| Some((kind, kind.descriptor().aliases?)));
        match (key.alias.as_deref(), object, aliased) {
            (None, Some(object), _) => Ok(match self.held_resource(&object) {
                Some(arn) => Found::Value(arn),
                None => Found::Object(object, None),
            }),
            (None, None, _) => listed().map(Found::Value),
            _ if is_qualifiable => listed().map(Found::Value),
            (Some(alias), parent, Some((parent_kind, alias_kind))) => {
                let by_key = || from.id.beside(parent_kind, &key.name);
                let parent_id = parent.as_ref().map_or_else(by_key, |it| it.id.clone());
                let mut aliases = self.view.find(&Topic::Children(parent_id));
                aliases.retain(|child| child.id.kind == alias_kind && child.spec.name == alias);
                // The object of an alias cannot take it back before its parent's has.
                let held = parent.as_ref().and_then(|it| self.held_resource(it));
                aliases.retain(|child| held.is_none() || child.status.arn.is_some());
                if let Some(object) = aliases.into_iter().min_by_key(|it| it.status.arn.is_none()) {
                    return Ok(Found::Object(object, None));
                }
                let parent_arn = match parent {
                    Some(parent) => (parent.status.arn.clone().or(held))
                        .ok_or_else(|| missing(format!("{} is not in Connect yet", parent.id)))?,
                    None => listed()?,
                };
                let aliases = alias_kind.collection_in(Some(&parent_arn));
                let aliases = aliases.ok_or_else(|| must_be_bound(key, "it has no aliases"))?;
                let place = (Listed::Collection(aliases), alias_kind.noun());
                self.choose(from, key, place, alias, true).map(Found::Value)
            }
            _ => Err(must_be_bound(
                key,
                "only flows, modules, views and Lambda functions are found by `@`",
            )),
        }
    }

    /// Why the key may not pass to `namesake`: it stands for what a deleted object has left behind.
    /// Otherwise a prune would send callers to whatever else has the name.
    fn pruned(&self, from: &Object, key: &RefKey, namesake: &str) -> Option<Verdict> {
        let kind = Kind::referred_to_by(key.ref_type)?;
        let last = Entry::identity(from.status.refs.get(&key.to_string())?);
        if last == Entry::identity(namesake) {
            return None;
        }
        let id = from.id.beside(kind, &key.name);
        let Some(was_its) = self.has_owner_tag_of(&id, last) else {
            return Some(unread());
        };
        was_its.then(|| {
            missing(format!(
                "it stands for the resource of {id}, which was deleted; apply that again, or if it was \
                 renamed, change the key, or bind the key in spec.refs"
            ))
        })
    }

    /// The resource that an object would take back, were it not for the hold tag. A flow that is held
    /// in an incident, and then pruned and applied again, must not stop changes to those that call it.
    fn held_resource(&self, object: &Object) -> Option<String> {
        let is_waiting = object.status.id.is_none() && object.reason() == Some(Reason::Held);
        let arn = is_waiting.then(|| self.namesake(object))??;
        (self.has_owner_tag_of(&object.id, Entry::identity(&arn))?).then_some(arn)
    }

    /// Whether the resource's owner tag names this object. `None` until it has been read.
    fn has_owner_tag_of(&self, object: &ObjectId, resource: &str) -> Option<bool> {
        let owner = self.ask(Want::Owner(object.kind, resource.into()))?;
        let suffix = format!("/{}/{}", object.namespace, object.name);
        Some(owner.is_some_and(|it| it.ends_with(&suffix)))
    }
}

fn is_pinned_to_config_map(from: &Object, key: &RefKey) -> bool {
    let key = key.to_string();
    from.status.config_map_keys.contains(&key) && !from.rebinds(&key)
}

/// What `spec.refs` says of the key itself, and of the function or view that it qualifies.
fn bindings<'a>(from: &'a Object, key: &RefKey) -> [Option<&'a RefBinding>; 2] {
    let reference = from.spec.references.get(key);
    reference.map_or([None; 2], |it| {
        [&it.binding, &it.base_binding].map(Option::as_ref)
    })
}

pub(super) fn missing(why: String) -> Verdict {
    Reason::DependencyNotReady.because(why)
}

pub(super) fn unread() -> Verdict {
    missing("the instance has not been read yet".into())
}

pub(super) fn must_be_bound(key: &RefKey, why: &str) -> Verdict {
    missing(format!(
        "{why}; give its value in spec.refs, or as {} in the ConfigMap connectflow-refs",
        key.config_map_key()
    ))
}

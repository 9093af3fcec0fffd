//! Finds a resource whose name has changed, in Git or in Connect. Without a cluster that is a guess,
//! so Search will do, and may fail.

use std::collections::{HashMap, HashSet};

use connectflow_connect::{Content, Resource, Result, tag};
use itertools::Itertools;

use crate::{
    Engine, Kind, Object, ObjectId, World, behaviour, observe::read, observed::Observed, spec::Body,
};

/// What Search shows that no object names, each with the hash of its behaviour in place of its content.
pub type Unnamed = HashMap<Kind, Vec<(Resource, Option<String>)>>;

impl Engine {
    /// Gives each object that has no namesake the one resource with its owner tag, as the controller would.
    pub(super) async fn find_renamed(
        &self,
        objects: &[Object],
        found: &mut [Result<Observed>],
    ) -> Unnamed {
        let named = found.iter().flatten().flat_map(|it| &it.live);
        let named: HashSet<_> = named.map(|live| live.id.clone()).collect();
        let (connect, mut unnamed) = (&self.connect, Unnamed::new());
        for (object, found) in objects.iter().zip(found) {
            let kind = object.id.kind;
            let (Some(collection), Ok(Observed { live: None, .. })) = (kind.collection(), &found)
            else {
                continue;
            };
            let is_searched = unnamed.contains_key(&kind);
            let others = unnamed.entry(kind).or_default();
            if !is_searched {
                let gather = |page: &[Resource]| {
                    others.extend(page.iter().filter(|it| !named.contains(&it.id)).map(hashed));
                    true
                };
                self.directory.search(connect, kind, gather).await;
            }
            let owned = others.iter().filter(|(one, _)| is_owned_by(object, one));
            if let Ok((owned, _)) = owned.exactly_one() {
                let resource = read(connect, object, collection, &owned.id, true).await;
                *found = resource.map(|it| Observed {
                    live: it.map(Into::into),
                    ..Observed::default()
                });
            }
        }
        unnamed
    }
}

/// The name of what was found by its owner tag, or else of an unowned resource with equal content.
pub fn other_name(
    object: &Object,
    live: Option<&Resource>,
    wanted: impl FnOnce() -> Option<Content>,
    unnamed: &Unnamed,
) -> Option<String> {
    if let Some(live) = live {
        return (live.name != object.spec.name).then(|| live.name.clone());
    }
    let is_document = matches!(object.spec.body, Body::Document(_));
    let others = unnamed.get(&object.id.kind).filter(|_| is_document)?;
    let wanted = behaviour(&wanted()?).sha256();
    let mut unowned = (others.iter()).filter(|(one, _)| one.tag(tag::OWNER).is_none());
    let (equal, _) = unowned.find(|(_, hash)| hash.as_ref() == Some(&wanted))?;
    Some(equal.name.clone())
}

fn hashed(resource: &Resource) -> (Resource, Option<String>) {
    let mut bare = resource.clone();
    (bare.published, bare.draft) = (None, None);
    (bare, resource.content().map(|it| behaviour(it).sha256()))
}

/// Whether the owner tag names an object of this kind in the world.
pub fn has_owner_among(world: &World, kind: Kind, resource: &Resource) -> bool {
    let Some((namespace, name)) = resource.owner_object() else {
        return false;
    };
    let id = |namespace: &str| ObjectId {
        kind,
        namespace: namespace.into(),
        name: name.into(),
    };
    world.get(&id(namespace)).is_some() || world.get(&id("default")).is_some()
}

/// A manifest without a namespace may have been applied to any.
pub fn is_owned_by(object: &Object, resource: &Resource) -> bool {
    let id = &object.id;
    resource.owner_object().is_some_and(|(namespace, name)| {
        name == id.name && (namespace == id.namespace || id.namespace == "default")
    })
}

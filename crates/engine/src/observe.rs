//! Reads what Connect holds for an object.

mod association;
mod integration;
mod pinned;

use connectflow_connect::{
    Class, Collection, Connect, Entry, Resource, Result, Version, alias_version,
};
use connectflow_manifest::AdoptionPolicy;
use itertools::Itertools;
use tokio::time::Instant;

pub(crate) use self::pinned::VersionReferences;
use crate::{
    Engine, Kind, Object,
    decide::select,
    digest,
    listings::Listed,
    observed::{Live, Observed},
    world::Topic,
};

impl Engine {
    /// `since` is how new a listing must be to show that there is no resource.
    pub(crate) async fn observe(
        &self,
        connect: &Connect,
        object: &Object,
        since: Instant,
    ) -> Result<Observed> {
        let kind = object.id.kind;
        if let Some(listed) = kind.listing() {
            return self
                .observe_integration(connect, (object, &listed), since)
                .await;
        }
        if kind.is_association() {
            return self.observe_subject(connect, object, since).await;
        }
        let Some(collection) = kind.collection() else {
            return self.observe_child(connect, object, since).await;
        };
        // Without an ARN it is known to be gone.
        let mut found = Vec::new();
        if let (Some(id), Some(_)) = (&object.status.id, &object.status.arn) {
            found.extend(read(connect, object, collection, id, true).await?);
        }
        if found.is_empty() {
            for id in self.candidates(connect, object, collection, since).await? {
                found.extend(read(connect, object, collection, &id, true).await?);
            }
        }
        for resource in &mut found {
            self.directory.note(kind, resource);
            if object.is_terminating() {
                resource.versions = versions_to_delete(connect, kind, &resource.id).await?;
            }
        }
        Ok(self.observed(object, found))
    }

    pub(crate) fn observed(&self, object: &Object, found: Vec<Resource>) -> Observed {
        let (live, lookalikes) = select(object, &self.owner(&object.id), found);
        Observed {
            live: live.map(Live::from),
            lookalikes,
            ..Observed::default()
        }
    }

    /// The ids of what has this object's last id, its owner tag or its name.
    pub(crate) async fn candidates(
        &self,
        connect: &Connect,
        object: &Object,
        collection: &Collection,
        since: Instant,
    ) -> Result<Vec<String>> {
        let listed = Listed::Collection(collection.clone());
        let listing = self.listing(connect, &listed, since).await?;
        let (named, owner) = (listing.named(&object.spec.name), self.owner(&object.id));
        let view = self.world.view(&object.id).quietly();
        let is_accounted_for = |entry: &Entry| {
            !view.find(&Topic::Resource(entry.id.clone())).is_empty() || named.contains(&entry)
        };
        let (directory, kind) = (&self.directory, object.id.kind);
        let is_marked = |entry: &&Entry| directory.is_owned_by(&entry.id, &owner);
        if !named.iter().any(is_marked) {
            (directory.complete(connect, kind, &listing, is_accounted_for)).await?;
        }
        let is_last = |entry: &&Entry| object.status.id.as_ref() == Some(&entry.id);
        let marked = (listing.entries.iter()).filter(|it| is_last(it) || is_marked(it));
        let ids = marked.chain(named).map(|it| it.id.clone());
        Ok(ids.unique().collect())
    }

    /// The resources that have the name in the object's spec.
    pub(crate) async fn namesakes(&self, object: &Object, since: Instant) -> Result<Vec<Entry>> {
        let Some(collection) = object.id.kind.collection_in(object.last_parent_arn()) else {
            return Ok(Vec::new());
        };
        let listed = Listed::Collection(collection);
        let listing = self.listing(&self.connect, &listed, since).await?;
        let named = listing.named(&object.spec.name);
        // The name may be about to be given up by another object.
        for entry in &named {
            (self.world.view(&object.id)).listen(&Topic::Resource(Entry::id_in(&entry.arn).into()));
        }
        Ok(named.into_iter().cloned().collect())
    }

    async fn observe_child(
        &self,
        connect: &Connect,
        object: &Object,
        since: Instant,
    ) -> Result<Observed> {
        let kind = object.id.kind;
        let parent = self.world.parent_of(object);
        let current = parent.as_ref().and_then(|it| it.status.arn.as_deref());
        let last = object.last_parent_arn().filter(|_| object.is_terminating());
        let parents = kind.parent().and_then(|parent| parent.kind.collection());
        let (Some(parents), Some(of), Some(arn)) = (parents, kind.versioned(), current.or(last))
        else {
            return Ok(Observed::default());
        };
        let id = Entry::id_in(arn);
        let versions = async {
            match kind.is_versions() {
                true => unless_gone(connect.versions(of, id).await),
                false => Ok(Vec::new()),
            }
        };
        let aliases = async { unless_gone(connect.aliases(of, arn).await) };
        let (parent, mut aliases, versions) =
            tokio::try_join!(connect.get_published(parents, id), aliases, versions)?;

        let aliased = aliases.iter().filter_map(alias_version).collect_vec();
        let adopts = object.spec.policies.adoption_policy != AdoptionPolicy::Never
            && object.status.id.is_none();
        let mut adoptable = Vec::new();
        for Version { number, mark, .. } in versions.iter().rev() {
            if adopts && mark.is_none() && aliased.contains(number) {
                let content = connect.version_content(of, id, *number).await?;
                adoptable.extend(content.map(|it| (*number, digest::fingerprint(&it))));
            }
        }
        if kind.is_versions() {
            aliases.clear();
        }
        Ok(Observed {
            broken: (self.broken_versions(connect, (object, arn), &versions, since)).await?,
            parent: parent.map(|parent| Live::from(Resource { versions, ..parent })),
            aliased,
            adoptable,
            ..self.observed(object, aliases)
        })
    }
}

/// The resource, with the lists that the object manages.
pub async fn read(
    connect: &Connect,
    object: &Object,
    collection: &Collection,
    id: &str,
    with_draft: bool,
) -> Result<Option<Resource>> {
    let resource = match with_draft {
        true => connect.get(collection, id).await?,
        false => connect.get_published(collection, id).await?,
    };
    (connect.with_lists(collection, resource, &object.spec.lists())).await
}

/// An installation that may not list optional versions has cut none, and goes on deleting their parents.
async fn versions_to_delete(connect: &Connect, kind: Kind, id: &str) -> Result<Vec<Version>> {
    let Some(of) = kind.versioned() else {
        return Ok(Vec::new());
    };
    let is_optional = kind.descriptor().aliases.is_some_and(Kind::is_optional);
    match unless_gone(connect.versions(of, id).await) {
        Err(error) if is_optional && (error.is_withheld() || error.class == Class::Refused) => {
            Ok(Vec::new())
        }
        other => other,
    }
}

/// A parent that is gone has no versions and no aliases.
pub fn unless_gone<T>(listing: Result<Vec<T>>) -> Result<Vec<T>> {
    match listing {
        Err(error) if error.class == Class::NotFound => Ok(Vec::new()),
        other => other,
    }
}

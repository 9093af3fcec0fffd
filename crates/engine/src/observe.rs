//! Reads what Connect holds for an object.

use connectflow_connect::{
    Class, Collection, Connect, Entry, Resource, Result, Version, alias_version, tag,
};
use connectflow_crds::AdoptionPolicy;
use itertools::Itertools;
use tokio::time::Instant;

use crate::{Engine, Kind, Object, digest::Digest, listings::Listed, world::Topic};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Observation {
    /// The object's resource, or, failing that, whatever holds its name.
    pub live: Option<Resource>,
    /// The module that a version or an alias is in.
    pub module: Option<Resource>,
    /// For a version; and for a module, once it is to be deleted.
    pub versions: Vec<Version>,
    /// For a version.
    pub aliases: Vec<Resource>,
    /// For a version that may adopt: the number and behaviour of each that was cut by hand and has
    /// an alias, newest first.
    pub adoptable: Vec<(i64, String)>,
}

impl Engine {
    /// `since` is how new a listing must be to show that there is no resource.
    pub(crate) async fn observe(
        &self,
        connect: &Connect,
        object: &Object,
        since: Instant,
    ) -> Result<Observation> {
        if object.id.kind.is_in_module() {
            return self.observe_in_module(connect, object).await;
        }
        let Some(collection) = object.collection(None) else {
            return Ok(Observation::default());
        };
        // Without an ARN it is known to be gone.
        let mut live = match (&object.status.id, &object.status.arn) {
            (Some(id), Some(_)) => connect.get(&collection, id).await?,
            _ => None,
        };
        if live.is_none() {
            let mut found = Vec::new();
            for id in self.candidates(connect, object, &collection, since).await? {
                found.extend(connect.get(&collection, &id).await?);
            }
            found
                .iter()
                .for_each(|resource| self.directory.note(resource));
            live = self.best(object, found);
        }
        let versions = match &live {
            Some(module) if object.id.kind == Kind::Module && object.request.terminating => {
                unless_gone(connect.versions(&module.id).await)?
            }
            _ => Vec::new(),
        };
        Ok(Observation {
            live,
            versions,
            ..Observation::default()
        })
    }

    /// The ids of what has this object's owner tag, its name or its last id.
    pub(crate) async fn candidates(
        &self,
        connect: &Connect,
        object: &Object,
        collection: &Collection,
        since: Instant,
    ) -> Result<Vec<String>> {
        let listed = Listed::Collection(collection.clone());
        let listing = self
            .listings
            .since(connect, &self.world, &listed, since)
            .await?;
        let named = listing.named(&object.spec.name);
        let view = self.world.view(&object.id).quietly();
        let is_accounted_for = |entry: &Entry| {
            !view.find(&Topic::Resource(entry.id.clone())).is_empty()
                || named.iter().any(|named| named.id == entry.id)
        };
        let is_ours =
            |entry: &&Entry| self.directory.owner(&entry.id) == Some(self.owner(&object.id));
        if !named.iter().any(is_ours) {
            self.directory
                .complete(connect, collection, &listing, is_accounted_for)
                .await?;
        }
        let last = listing
            .entries
            .iter()
            .filter(|entry| object.status.id.as_ref() == Some(&entry.id));
        let owned = self.directory.owned_by(&listing, &self.owner(&object.id));
        Ok(last
            .chain(owned)
            .chain(named)
            .map(|entry| entry.id.clone())
            .unique()
            .collect())
    }

    async fn observe_in_module(&self, connect: &Connect, object: &Object) -> Result<Observation> {
        let module = object.module().and_then(|id| self.world.get(&id));
        let current = module
            .as_ref()
            .and_then(|module| module.status.arn.as_deref());
        let last = object
            .last_module_arn()
            .filter(|_| object.request.terminating);
        let Some(arn) = current.or(last) else {
            return Ok(Observation::default());
        };
        let id = Entry::id_in(arn);
        let is_version = object.id.kind == Kind::Version;
        let (module, aliases, versions) = tokio::try_join!(
            connect.get_published(&Collection::Modules, id),
            async { unless_gone(connect.aliases(arn).await) },
            async {
                if is_version {
                    unless_gone(connect.versions(id).await)
                } else {
                    Ok(Vec::new())
                }
            }
        )?;
        let adopts = object.spec.policies.adoption_policy != AdoptionPolicy::Never
            && object.status.id.is_none();
        let mut adoptable = Vec::new();
        for version in versions
            .iter()
            .rev()
            .filter(|version| adopts && version.mark.is_none())
        {
            if aliases
                .iter()
                .any(|alias| alias_version(alias) == Some(version.number))
            {
                let content = connect.version_content(id, version.number).await?;
                adoptable.extend(
                    content.map(|content| (version.number, Digest::of(&content).behaviour)),
                );
            }
        }
        Ok(if is_version {
            Observation {
                live: None,
                module,
                versions,
                aliases,
                adoptable,
            }
        } else {
            Observation {
                live: self.best(object, aliases),
                module,
                ..Observation::default()
            }
        })
    }

    /// Tags are the truth; a name is the last resort, and some instances let several share one.
    pub(crate) fn best(&self, object: &Object, found: Vec<Resource>) -> Option<Resource> {
        let (spec, owner) = (&object.spec, self.owner(&object.id));
        let rank = |resource: &Resource| {
            let is_last = object.status.id.as_ref() == Some(&resource.id);
            let is_owned = resource.tag(tag::OWNER) == Some(&owner);
            let is_named = resource.name == spec.name;
            (is_last || is_owned || is_named).then_some([
                is_last,
                resource.tag(tag::CLAIM) == Some(&object.uid),
                is_owned,
                is_named,
                resource.flow_type == spec.flow_type,
                resource.archived == spec.archived,
            ])
        };
        found
            .into_iter()
            .filter(|resource| rank(resource).is_some())
            .max_by_key(rank)
    }
}

/// A module that is gone has no versions and no aliases.
pub fn unless_gone<T>(listing: Result<Vec<T>>) -> Result<Vec<T>> {
    match listing {
        Err(error) if error.class == Class::NotFound => Ok(Vec::new()),
        other => other,
    }
}

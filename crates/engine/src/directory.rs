//! Who owns what. Listings show no tags, so an object that has no id yet could not otherwise tell
//! whether its resource exists under another name.

use std::collections::{HashMap, HashSet};

use connectflow_connect::{Collection, Connect, Entry, Resource, Result, tag};
use futures::future::try_join;
use parking_lot::Mutex;

use crate::listings::Listing;

#[derive(Default)]
pub struct Directory {
    /// Id -> the owner tag, if any. Only ever a hint: the resource is read before anything is done.
    owners: Mutex<HashMap<String, Option<String>>>,
    census: tokio::sync::Mutex<()>,
}

impl Directory {
    pub fn note(&self, resource: &Resource) {
        self.owners.lock().insert(
            resource.id.clone(),
            resource.tag(tag::OWNER).map(str::to_owned),
        );
    }

    pub fn forget(&self, id: &str) {
        self.owners.lock().remove(id);
    }

    /// Pages through Search for as long as `wants_more` and the service allow, and notes the owners
    /// that it shows, if it proves to show tags at all.
    pub async fn search(
        &self,
        connect: &Connect,
        collection: &Collection,
        mut wants_more: impl FnMut(&[Resource]) -> bool,
    ) {
        let (mut token, mut tokens) = (None, HashSet::new());
        let (mut found, mut shows_tags) = (Vec::new(), false);
        while let Ok(page) = connect.search(collection, token).await {
            shows_tags |= page
                .resources
                .iter()
                .any(|resource| !resource.tags.is_empty());
            found.extend(
                page.resources
                    .iter()
                    .map(|resource| (resource.id.clone(), resource.tags.get(tag::OWNER).cloned())),
            );
            token = page.next.filter(|next| tokens.insert(next.clone()));
            if !wants_more(&page.resources) || token.is_none() {
                break;
            }
        }
        let mut owners = self.owners.lock();
        for (id, owner) in found.into_iter().filter(|_| shows_tags) {
            // Search may lag, so it adds an owner but takes none away.
            let known = owners.entry(id).or_default();
            *known = known.take().or(owner);
        }
    }

    pub fn owner(&self, id: &str) -> Option<String> {
        self.owners.lock().get(id).cloned().flatten()
    }

    pub fn owned_by<'a>(&self, listing: &'a Listing, owner: &str) -> Vec<&'a Entry> {
        let owners = self.owners.lock();
        let is_owned = |entry: &&Entry| {
            owners
                .get(&entry.id)
                .is_some_and(|known| known.as_deref() == Some(owner))
        };
        listing.entries.iter().filter(is_owned).collect()
    }

    /// Learns the owner of all in `listing` that `is_accounted_for` does not vouch for.
    pub async fn complete(
        &self,
        connect: &Connect,
        collection: &Collection,
        listing: &Listing,
        is_accounted_for: impl Fn(&Entry) -> bool,
    ) -> Result<()> {
        let unknown = || -> Vec<&Entry> {
            let owners = self.owners.lock();
            let unknown: Vec<&Entry> = listing
                .entries
                .iter()
                .filter(|entry| !owners.contains_key(&entry.id))
                .collect();
            drop(owners);
            unknown
                .into_iter()
                .filter(|entry| !is_accounted_for(entry))
                .collect()
        };
        if unknown().is_empty() {
            return Ok(());
        }
        let _one_at_a_time = self.census.lock().await;
        if unknown().len() > SEARCH_PAYS_FROM {
            self.search(connect, collection, |_| true).await;
        }

        // Two operations give tags, and each has a quota of its own.
        let unknown = unknown();
        let (listed, described) = unknown.split_at(unknown.len().div_ceil(2));
        let by_listing = async {
            for entry in listed {
                let owner = connect
                    .tags(&entry.arn)
                    .await?
                    .and_then(|mut tags| tags.remove(tag::OWNER));
                self.owners.lock().insert(entry.id.clone(), owner);
            }
            Ok(())
        };
        let by_describing = async {
            for entry in described {
                let resource = connect.get_published(collection, &entry.id).await?;
                let owner = resource.and_then(|mut resource| resource.tags.remove(tag::OWNER));
                self.owners.lock().insert(entry.id.clone(), owner);
            }
            Ok(())
        };
        try_join(by_listing, by_describing).await.map(drop)
    }
}

/// Up to this many, reading each one fits in the burst.
const SEARCH_PAYS_FROM: usize = 8;

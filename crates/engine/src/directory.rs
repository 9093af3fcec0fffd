//! Who owns what. Listings show no tags, so an object that has no id yet could not otherwise tell
//! whether its resource exists under another name.

use std::{collections::HashMap, pin::pin, time::Duration};

use connectflow_connect::{Class, Collection, Connect, Entry, Error, Resource, Result, tag};
use futures::{StreamExt, future::try_join};
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::{Kind, listings::Listing};

/// Up to this many, reading each one fits in the burst.
const SEARCH_PAYS_FROM: usize = 8;
/// This many resources whose tags cannot be read are passed over. More than that is an outage.
const MAX_UNREADABLE: usize = 5;
/// How long a resource has to stay unreadable before it is passed over.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Directory {
    /// By id. Only ever a hint: the resource is read before anything is done.
    owners: Mutex<HashMap<String, Option<Owned>>>,
    /// By id: since when its tags could not be read.
    failing: Mutex<HashMap<String, Instant>>,
    census: tokio::sync::Mutex<()>,
}

/// A resource that has an owner tag.
#[derive(Clone)]
pub struct Owned {
    pub kind: Kind,
    pub arn: String,
    pub owner: String,
}

impl Owned {
    fn new(kind: Kind, arn: &str, owner: Option<&str>) -> Option<Self> {
        let (arn, owner) = (arn.into(), owner?.into());
        Some(Self { kind, arn, owner })
    }
}

impl Directory {
    pub fn note(&self, kind: Kind, resource: &Resource) {
        self.set(kind, &resource.arn, resource.tag(tag::OWNER));
    }

    pub fn set(&self, kind: Kind, arn: &str, owner: Option<&str>) {
        let id = Entry::id_in(arn).into();
        self.owners.lock().insert(id, Owned::new(kind, arn, owner));
    }

    pub fn forget(&self, id: &str) {
        self.owners.lock().remove(id);
    }

    pub fn is_owned_by(&self, id: &str, owner: &str) -> bool {
        matches!(self.owners.lock().get(id), Some(Some(known)) if known.owner == owner)
    }

    pub fn owned(&self) -> Vec<Owned> {
        self.owners.lock().values().flatten().cloned().collect()
    }

    /// Pages through Search for as long as `wants_more` and the service allow, and notes the owners
    /// that it shows, if it proves to show tags at all.
    pub async fn search(
        &self,
        connect: &Connect,
        kind: Kind,
        mut wants_more: impl FnMut(&[Resource]) -> bool,
    ) {
        let Some(collection) = &kind.collection_in(None) else {
            return;
        };
        let (mut found, mut shows_tags) = (Vec::new(), false);
        let mut pages = pin!(connect.search_pages(collection));
        while let Some(page) = pages.next().await {
            for it in &page {
                shows_tags |= !it.tags.is_empty();
                found.push((it.id.clone(), Owned::new(kind, &it.arn, it.tag(tag::OWNER))));
            }
            if !wants_more(&page) {
                break;
            }
        }
        let mut owners = self.owners.lock();
        for (id, owned) in found.into_iter().filter(|_| shows_tags) {
            // Search may lag, so it adds an owner but takes none away.
            let known = owners.entry(id).or_default();
            *known = known.take().or(owned);
        }
    }

    /// Learns the owner of all in `listing` that `is_accounted_for` does not vouch for.
    pub async fn complete(
        &self,
        connect: &Connect,
        kind: Kind,
        listing: &Listing,
        is_accounted_for: impl Fn(&Entry) -> bool,
    ) -> Result<()> {
        let unknown = || {
            let mut unknown = self.unknown(listing);
            unknown.retain(|entry| !is_accounted_for(entry));
            unknown
        };
        let Some(collection) = kind.collection().filter(|_| !unknown().is_empty()) else {
            return Ok(());
        };
        let _one_at_a_time = self.census.lock().await;
        if unknown().len() > SEARCH_PAYS_FROM {
            self.search(connect, kind, |_| true).await;
        }

        // Two operations give tags, and each has a quota of its own.
        let (unknown, failures) = (unknown(), Mutex::new(Vec::new()));
        let (listed, described) = unknown.split_at(unknown.len().div_ceil(2));
        let read_all = async |entries: &[&Entry], describes: bool| {
            for entry in entries {
                let mut owner = read_owner(connect, collection, entry, describes).await;
                if owner.is_err() {
                    owner = read_owner(connect, collection, entry, !describes).await;
                }
                match owner {
                    Ok(owner) => self.set(kind, &entry.arn, owner.as_deref()),
                    Err(error) if error.class == Class::Throttled => return Err(error),
                    Err(error) if failures.lock().len() >= MAX_UNREADABLE => return Err(error),
                    Err(error) => failures.lock().push((entry.arn.clone(), error)),
                }
            }
            Ok(())
        };
        try_join(read_all(listed, false), read_all(described, true)).await?;
        let failures = failures.into_inner().into_iter();
        let results = failures.map(|(arn, error)| self.pass_over(kind, &arn, error));
        results.fold(Ok(()), Result::and)
    }

    pub fn unknown<'a>(&self, listing: &'a Listing) -> Vec<&'a Entry> {
        let owners = self.owners.lock();
        let entries = listing.entries.iter();
        entries.filter(|it| !owners.contains_key(&it.id)).collect()
    }

    /// We can read what we have written, so a resource that stays unreadable is taken for somebody else's.
    fn pass_over(&self, kind: Kind, arn: &str, error: Error) -> Result<()> {
        let since = *self
            .failing
            .lock()
            .entry(arn.into())
            .or_insert_with(Instant::now);
        if since.elapsed() < PATIENCE {
            let message = format!("{} (reading the tags of {arn})", error.message);
            return Err(Error { message, ..error });
        }
        tracing::warn!(
            arn,
            "cannot read the tags of a resource, so it is taken not to be ours"
        );
        self.set(kind, arn, None);
        Ok(())
    }
}

async fn read_owner(
    connect: &Connect,
    collection: &Collection,
    entry: &Entry,
    describes: bool,
) -> Result<Option<String>> {
    let tags = match describes {
        true => (connect.get_published(collection, &entry.id).await?).map(|it| it.tags),
        false => connect.tags(&entry.arn).await?,
    };
    Ok(tags.and_then(|mut tags| tags.remove(tag::OWNER)))
}

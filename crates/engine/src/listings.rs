//! The instance's listings, each read once for all who ask at about the same time.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use connectflow_connect::{Collection, Connect, Entry, Result};
use connectflow_flowdoc::{RefType, slug};
use connectflow_resources::ResourceKind;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::{World, world::Topic};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Listed {
    Collection(Collection),
    Inventory(RefType),
}

pub struct Listing {
    /// When the read began: it shows all that happened before.
    pub read_at: Instant,
    pub entries: Vec<Entry>,
    by_slug: HashMap<String, Vec<usize>>,
}

#[derive(Default)]
pub struct Listings(Mutex<BTreeMap<Listed, Arc<Shelf>>>);

#[derive(Default)]
struct Shelf {
    latest: Mutex<Option<Arc<Listing>>>,
    /// Held while reading. Keeps the last failure, so that those in line do not each repeat it.
    reader: tokio::sync::Mutex<Option<(Instant, connectflow_connect::Error)>>,
}

impl From<RefType> for Listed {
    fn from(ref_type: RefType) -> Self {
        match ref_type {
            RefType::Flow => Self::Collection(Collection::Flows),
            RefType::Module => Self::Collection(Collection::Modules),
            other => ResourceKind::referred_to_by(other).map_or(Self::Inventory(other), |kind| {
                Self::Collection(Collection::Resources(kind))
            }),
        }
    }
}

impl Listing {
    fn new(read_at: Instant, entries: Vec<Entry>) -> Self {
        let mut by_slug: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, entry) in entries.iter().enumerate() {
            by_slug.entry(slug(&entry.name)).or_default().push(index);
        }
        Self {
            read_at,
            entries,
            by_slug,
        }
    }

    pub fn with_slug(&self, slug: &str) -> Vec<&Entry> {
        self.by_slug
            .get(slug)
            .into_iter()
            .flatten()
            .filter_map(|index| self.entries.get(*index))
            .collect()
    }

    pub fn named(&self, name: &str) -> Vec<&Entry> {
        self.with_slug(&slug(name))
            .into_iter()
            .filter(|entry| entry.name == name)
            .collect()
    }
}

impl Listings {
    pub fn cached(&self, listed: &Listed) -> Option<Arc<Listing>> {
        self.0.lock().get(listed)?.latest.lock().clone()
    }

    pub fn known(&self) -> Vec<Listed> {
        self.0.lock().keys().cloned().collect()
    }

    /// A listing that was read no earlier than `since`. If it has changed, those who use it are woken.
    pub async fn since(
        &self,
        connect: &Connect,
        world: &World,
        listed: &Listed,
        since: Instant,
    ) -> Result<Arc<Listing>> {
        let shelf = self.0.lock().entry(listed.clone()).or_default().clone();
        let fresh = || {
            shelf
                .latest
                .lock()
                .clone()
                .filter(|listing| listing.read_at >= since)
        };
        if let Some(listing) = fresh() {
            return Ok(listing);
        }
        let asked_at = Instant::now();
        let mut failure = shelf.reader.lock().await;
        if let Some(listing) = fresh() {
            return Ok(listing);
        }
        if let Some((_, error)) = failure
            .as_ref()
            .filter(|(failed_at, _)| *failed_at > asked_at)
        {
            return Err(error.clone());
        }

        let read_at = Instant::now();
        let entries = match listed {
            Listed::Collection(collection) => connect.list(collection).await,
            Listed::Inventory(ref_type) => connect.inventory(*ref_type).await,
        };
        let entries =
            entries.inspect_err(|error| *failure = Some((Instant::now(), error.clone())))?;
        let listing = Arc::new(Listing::new(read_at, entries));
        let before = shelf.latest.lock().replace(listing.clone());
        if before.is_some_and(|before| before.entries != listing.entries) {
            world.announce(&Topic::Listing(listed.clone()));
        }
        Ok(listing)
    }
}

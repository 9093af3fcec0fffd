//! The instance's listings, each read once for all who ask at about the same time.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use connectflow_connect::{Collection, Connect, Entry, Error, Result};
use connectflow_flowdoc::{RefType, slug};
use itertools::Itertools;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::{Engine, Kind, shared_read::SharedRead, world::Topic};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Listed {
    Collection(Collection),
    /// Things that can be referred to and are of no kind of ours, such as prompts.
    Inventory(RefType),
}

pub struct Listing {
    pub entries: Vec<Entry>,
    by_slug: HashMap<String, Vec<usize>>,
    identities: HashSet<String>,
}

#[derive(Default)]
pub struct Listings(Mutex<BTreeMap<Listed, Arc<SharedRead<Listing, Error>>>>);

impl From<RefType> for Listed {
    fn from(ref_type: RefType) -> Self {
        let collection = Kind::referred_to_by(ref_type).and_then(Kind::collection);
        collection.map_or(Self::Inventory(ref_type), |it| Self::Collection(it.clone()))
    }
}

impl Listing {
    fn new(entries: Vec<Entry>) -> Self {
        let identities = entries.iter().map(|it| Entry::identity(&it.arn).to_owned());
        Self {
            by_slug: (entries.iter().map(|it| slug(&it.name)).zip(0..)).into_group_map(),
            identities: identities.collect(),
            entries,
        }
    }

    /// Whether one of the entries has this ARN, id or name, whatever version or alias follows it.
    pub fn holds(&self, value: &str) -> bool {
        self.identities.contains(Entry::identity(value)) || !self.named(value).is_empty()
    }

    pub fn with_slug(&self, slug: &str) -> Vec<&Entry> {
        let indexes = self.by_slug.get(slug).into_iter().flatten();
        indexes.filter_map(|it| self.entries.get(*it)).collect()
    }

    pub fn named(&self, name: &str) -> Vec<&Entry> {
        let mut entries = self.with_slug(&slug(name));
        entries.retain(|entry| entry.name == name);
        entries
    }
}

impl Listings {
    /// The last listing, if it was read no earlier than `since`.
    pub fn cached(&self, listed: &Listed, since: Option<Instant>) -> Option<Arc<Listing>> {
        self.0.lock().get(listed)?.cached(since)
    }

    pub fn known(&self) -> Vec<Listed> {
        self.0.lock().keys().cloned().collect()
    }

    /// For a preview: from now on, the last listing has this entry too.
    pub fn assume(&self, listed: &Listed, entry: Entry) {
        let Some(known) = self.cached(listed, None) else {
            return;
        };
        let entries = known.entries.iter().cloned().chain([entry]).collect();
        let assumed = SharedRead::holding(Listing::new(entries));
        self.0.lock().insert(listed.clone(), Arc::new(assumed));
    }
}

impl Engine {
    /// Reads a listing that we have just changed. If that fails, the old one is dropped, so that no
    /// flow is published on the strength of it.
    pub(crate) async fn refresh_listing(&self, listed: &Listed) {
        let read = self.listing(&self.connect, listed, Instant::now()).await;
        if read.is_err() {
            self.listings.0.lock().remove(listed);
            self.world.announce(&Topic::Listing(listed.clone()));
        }
    }

    /// A listing that was read no earlier than `since`. If it has changed, those who use it are woken.
    pub(crate) async fn listing(
        &self,
        connect: &Connect,
        listed: &Listed,
        since: Instant,
    ) -> Result<Arc<Listing>> {
        let shared = Arc::clone(self.listings.0.lock().entry(listed.clone()).or_default());
        let mut has_changed = false;
        let read = async {
            // Boxed, since the SDK's futures are large and only one of those who wait makes the call.
            let entries = match listed {
                Listed::Collection(collection) => Box::pin(connect.list(collection)).await?,
                Listed::Inventory(ref_type) => Box::pin(connect.inventory(*ref_type)).await?,
            };
            has_changed = shared.cached(None).is_some_and(|it| it.entries != entries);
            Ok(Listing::new(entries))
        };
        // A preview asks for all of its objects as it begins, so one failure answers them all.
        let asked_at = self.preview_began.unwrap_or_else(Instant::now);
        let listing = shared.since(since, asked_at, read).await?;
        if has_changed {
            self.world.announce(&Topic::Listing(listed.clone()));
        }
        Ok(listing)
    }
}

//! Matches objects with resources by name, and builds the world in which all of them are applied.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

use connectflow_connect::{Connect, Entry, Resource, Result, tag};
use connectflow_manifest::Status;
use futures::{StreamExt, stream};
use itertools::Itertools;
use tokio::time::Instant;

use super::{
    Known, NEW, is_made_up,
    renamed::{self, Unnamed},
};
use crate::{Engine, Object, Settings, World, decide::select, observed::Observed, world::Source};

const READS_AT_ONCE: usize = 8;

pub struct Matches {
    /// Its world has each object as it will be once it is applied.
    pub engine: Engine,
    /// When the reading began. No listing is older.
    pub since: Instant,
    /// The resource of each object that is found by its name, in the order of the objects.
    pub found: Vec<Result<Option<Resource>>>,
    /// By their place among the objects: the associations, and the versions and aliases whose parent exists.
    pub children: HashMap<usize, Result<Observed>>,
    pub unnamed: Unnamed,
}

impl Matches {
    /// Fails only if no object at all could be read.
    pub async fn find(
        connect: &Connect,
        objects: &[Object],
        refs: &BTreeMap<String, String>,
        known: &Known,
        on_read: &(dyn Fn() + Sync),
    ) -> Result<Self> {
        let settings = Settings {
            owner_id: "preview".into(),
            namespaces: None,
            drift_interval: Duration::MAX,
            read_only: false,
            defaults: Default::default(),
        };
        let mut engine = Engine::new(connect.clone(), Arc::new(World::default()), settings);
        let since = Instant::now();
        engine.preview_began = Some(since);
        let reads = stream::iter(objects).map(|object| engine.find(object, known, since));
        let reads = reads.buffered(READS_AT_ONCE).inspect(|_| on_read());
        let mut found: Vec<_> = reads.collect().await;
        if let Some(Err(error)) = found.first().filter(|_| found.iter().all(Result::is_err)) {
            return Err(error.clone());
        }
        let unnamed = engine.find_renamed(objects, &mut found).await;

        // References are resolved as they will be once everything has been applied.
        for namespace in objects.iter().map(|object| &object.id.namespace).unique() {
            engine.world.set_refs(namespace, refs.clone());
        }
        for (object, live) in objects.iter().zip(&found) {
            engine.assume_applied(object, live.as_ref().ok().and_then(Option::as_ref));
        }
        let mut children = engine.assume_integrations(objects, since).await;
        // An alias's ARN goes into flows and modules, and a parent's content into its versions.
        for (index, object) in objects.iter().enumerate() {
            let parent = object.spec.parent.as_ref();
            let arn = parent.and_then(|id| engine.world.get(id)?.status.arn.clone());
            if arn.is_some_and(|arn| !is_made_up(&arn)) || object.id.kind.is_association() {
                let observed = engine.observe(connect, object, since).await;
                let live = observed.as_ref().ok().and_then(|it| it.live.as_deref());
                engine.assume_applied(object, live);
                children.insert(index, observed);
            }
        }
        Ok(Self {
            engine,
            since,
            found,
            children,
            unnamed,
        })
    }
}

impl Engine {
    async fn find(
        &self,
        object: &Object,
        known: &Known,
        since: Instant,
    ) -> Result<Option<Resource>> {
        let Some(collection) = object.id.kind.collection() else {
            return Ok(None);
        };
        let mut found = Vec::new();
        for entry in self.namesakes(object, since).await? {
            let resource = match known.get(&(collection.clone(), entry.id.clone())) {
                Some(resource) => Some(resource.clone()),
                None => self.connect.get(collection, &entry.id).await?,
            };
            let lists = object.spec.lists();
            found.extend(
                self.connect
                    .with_lists(collection, resource, &lists)
                    .await?,
            );
        }
        Ok(select(object, &self.owner(&object.id), found).0)
    }

    /// Observes each integration, and then lets flows find its function or bot as if it were associated.
    async fn assume_integrations(
        &self,
        objects: &[Object],
        since: Instant,
    ) -> HashMap<usize, Result<Observed>> {
        let (mut observations, mut absent) = (HashMap::new(), Vec::new());
        for (index, object) in objects.iter().enumerate() {
            let Some(listed) = object.id.kind.listing() else {
                continue;
            };
            let observed = self.observe(&self.connect, object, since).await;
            if observed.as_ref().is_ok_and(|it| it.live.is_none())
                && let Ok(Some(arn)) = self.subject_of(object, since).await
            {
                absent.push((listed, Entry::of_integration(arn)));
            }
            observations.insert(index, observed);
        }
        for (listed, entry) in absent {
            self.listings.assume(&listed, entry);
        }
        observations
    }

    /// Puts the object into the world as it will be once it is applied. If its resource has an owner
    /// tag that names it, it is taken to be the object that made the claim.
    fn assume_applied(&mut self, object: &Object, live: Option<&Resource>) {
        let mut uid = object.uid.clone();
        if let Some(live) = live.filter(|live| renamed::is_owned_by(object, live)) {
            let owner = live.tag(tag::OWNER).unwrap_or_default();
            self.assumed_owners.insert(object.id.clone(), owner.into());
            uid = live.tag(tag::CLAIM).map_or(uid, str::to_owned);
        }
        let status = Status {
            arn: live.map(|live| live.arn.clone()),
            ..Status::default()
        };
        self.store_applied(Object {
            uid,
            status,
            ..object.clone()
        });
    }

    pub(super) fn store_applied(&self, mut object: Object) {
        let made_up = self.made_up_arn(&object);
        object.status.arn.get_or_insert(made_up);
        object.status.observed_generation = object.request.generation;
        object.status.not_callable = None;
        self.world.store(object, Source::Listing);
    }

    pub(super) fn made_up_arn(&self, object: &Object) -> String {
        let (instance, id) = (self.connect.instance(), &object.id);
        format!("{instance}/{}/{NEW}{}", id.kind.noun(), id.name)
    }
}

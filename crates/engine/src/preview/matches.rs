//! Matches objects with resources by name, and builds the world in which all of them are applied.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use connectflow_connect::{Connect, Entry, Result, tag};
use connectflow_manifest::Status;
use futures::{StreamExt, stream};
use itertools::Itertools;
use tokio::time::Instant;

use super::{
    Known, NEW, is_made_up,
    renamed::{self, Unnamed},
};
use crate::resolve::{Answers, Resolution};
use crate::{Engine, Object, Settings, Source, World, observed::Observed};

const READS_AT_ONCE: usize = 8;

pub struct Matches {
    /// Its world has each object as it will be once it is applied.
    pub engine: Engine,
    /// When the reading began. No listing is older.
    pub since: Instant,
    pub unnamed: Unnamed,
    answers: Answers,
}

impl Matches {
    /// Also returns what Connect holds for each object, in their order. It fails only if none at all
    /// could be read.
    pub async fn find(
        connect: &Connect,
        objects: &[Object],
        refs: &BTreeMap<String, String>,
        known: &Known,
        on_read: &(dyn Fn() + Sync),
    ) -> Result<(Self, Vec<Result<Observed>>)> {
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
        for (object, observed) in objects.iter().zip(&found) {
            engine.assume_applied(object, observed);
        }
        engine.assume_integrations(objects, &mut found, since).await;
        // An alias's ARN goes into flows and modules, and a parent's content into its versions.
        for (object, observed) in objects.iter().zip(&mut found) {
            let arn = (engine.world.parent_of(object)).and_then(|it| it.status.arn.clone());
            if arn.is_some_and(|arn| !is_made_up(&arn)) || object.id.kind.is_association() {
                *observed = engine.observe(connect, object, since).await;
                engine.assume_applied(object, observed);
            }
        }
        let matches = Self {
            engine,
            since,
            unnamed,
            answers: Answers::new(),
        };
        Ok((matches, found))
    }

    /// The object as it will be once it is applied, and what its keys then stand for.
    pub async fn resolve(&mut self, object: &Object) -> Result<(Arc<Object>, Resolution)> {
        let assumed = self.engine.world.get(&object.id);
        let assumed = assumed.unwrap_or_else(|| object.clone().into());
        let resolution = (self.engine).resolve(&assumed, self.since, &mut self.answers);
        Ok((assumed.clone(), resolution.await?))
    }
}

impl Engine {
    async fn find(&self, object: &Object, known: &Known, since: Instant) -> Result<Observed> {
        let Some(collection) = object.id.kind.collection() else {
            return Ok(Observed::default());
        };
        let (connect, lists, mut found) = (&self.connect, object.spec.lists(), Vec::new());
        for entry in self.namesakes(object, since).await? {
            let resource = match known.get(&(collection.clone(), entry.id.clone())) {
                Some(resource) => Some(resource.clone()),
                None => connect.get(collection, &entry.id).await?,
            };
            found.extend(connect.with_lists(collection, resource, &lists).await?);
        }
        Ok(self.observed(object, found))
    }

    /// Observes each integration, and then lets flows find its function or bot as if it were associated.
    async fn assume_integrations(
        &self,
        objects: &[Object],
        found: &mut [Result<Observed>],
        since: Instant,
    ) {
        let mut absent = Vec::new();
        for (object, observed) in objects.iter().zip(found) {
            let Some(listed) = object.id.kind.listing() else {
                continue;
            };
            *observed = self.observe(&self.connect, object, since).await;
            if observed.as_ref().is_ok_and(|it| it.live.is_none())
                && let Ok(Some(arn)) = self.subject_of(object, since).await
            {
                absent.push((listed, Entry::of_integration(arn)));
            }
        }
        for (listed, entry) in absent {
            self.listings.assume(&listed, entry);
        }
    }

    /// Puts the object into the world as it will be once it is applied. If its resource has an owner
    /// tag that names it, it is taken to be the object that made the claim.
    fn assume_applied(&mut self, object: &Object, observed: &Result<Observed>) {
        let live = observed.as_ref().ok().and_then(|it| it.live.as_ref());
        let mut object = object.clone();
        if let Some(live) = live.filter(|live| renamed::is_owned_by(&object, live)) {
            let owner = live.tag(tag::OWNER).unwrap_or_default();
            self.assumed_owners.insert(object.id.clone(), owner.into());
            object.uid = live.tag(tag::CLAIM).map_or(object.uid, str::to_owned);
        }
        object.status = Status::default();
        object.status.arn = live.map(|live| live.arn.clone());
        self.store_applied(object);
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

//! Keeps the world equal to the cluster.

mod doubt;
mod optional;

use std::{collections::BTreeSet, pin::pin, sync::Arc, time::Duration};

use backon::{BackoffBuilder, ExponentialBuilder};
use connectflow_engine::{Kind, Source, World, supervise};
use futures::StreamExt;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::{
    Api, Client, ResourceExt,
    api::{ApiResource, DynamicObject},
    runtime::watcher::{Config, Event, watcher},
};
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::{sync::Semaphore, task::JoinSet, time::sleep};

use self::{doubt::Doubt, optional::Optional};
use crate::{
    api::{self, REFS_CONFIG_MAP},
    metrics::Metrics,
};

/// A page of large flows is the most memory that we ever need at once.
const PAGE_SIZE: u32 = 25;
pub const RETRY: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(200))
    .with_max_delay(Duration::from_secs(5))
    .with_jitter()
    .without_max_times();

/// The watches end when this is dropped.
pub struct Watches {
    tasks: JoinSet<()>,
    /// Each watch adds one permit, after its first full listing.
    synced: Arc<Semaphore>,
}

/// Where one watch's objects go.
#[derive(Clone, Copy)]
enum Sink {
    Objects(Kind),
    Refs,
    Tests,
}

pub fn start(
    client: &Client,
    world: &Arc<World>,
    namespaces: Option<&[String]>,
    metrics: &Arc<Metrics>,
) -> Watches {
    let mut watches = Watches {
        tasks: JoinSet::new(),
        synced: Arc::new(Semaphore::new(0)),
    };
    let config = Config::default().page_size(PAGE_SIZE);
    let refs = (
        Sink::Refs,
        ApiResource::erase::<ConfigMap>(&()),
        config
            .clone()
            .fields(&format!("metadata.name={REFS_CONFIG_MAP}")),
    );
    let kinds = Kind::all()
        .iter()
        .map(|kind| (Sink::Objects(*kind), api::resource(*kind), config.clone()));
    let tests = (Sink::Tests, api::tests(), config.clone());
    for (sink, resource, config) in kinds.chain([refs, tests]) {
        for namespace in api::scopes(namespaces) {
            let watch = Watch {
                objects: api::objects(client, &resource, namespace),
                config: config.clone(),
                sink,
                optional: sink.is_optional().then(|| Optional::new(&resource)),
                doubt: matches!(sink, Sink::Tests).then(|| Doubt::new(world, namespace)),
                world: world.clone(),
                known: Mutex::default(),
                synced: Mutex::new(Some(watches.synced.clone())),
            };
            let metrics = metrics.clone();
            (watches.tasks)
                .spawn(async move { supervise("watch", &*metrics, || watch.follow()).await });
        }
    }
    watches
}

impl Watches {
    pub async fn until_synced(&mut self) {
        let _ = self
            .synced
            .acquire_many(self.tasks.len().try_into().unwrap_or(u32::MAX))
            .await;
    }
}

/// One watch, with what has to outlive a restart of its task.
struct Watch {
    objects: Api<DynamicObject>,
    config: Config,
    sink: Sink,
    optional: Option<Optional>,
    /// For tests, whose absence lets a change go live.
    doubt: Option<Doubt>,
    world: Arc<World>,
    /// The namespace and name of each object that it has put into the world.
    known: Mutex<BTreeSet<(String, String)>>,
    /// Taken after the first full listing.
    synced: Mutex<Option<Arc<Semaphore>>>,
}

impl Watch {
    async fn follow(&self) {
        let Self {
            sink, world, known, ..
        } = self;
        let start = || watcher(self.objects.clone(), self.config.clone());
        let mut events = pin!(start());
        let (mut listed, mut delays, mut is_failing) = (BTreeSet::new(), RETRY.build(), false);
        let key =
            |object: &DynamicObject| (object.namespace().unwrap_or_default(), object.name_any());
        while let Some(event) = events.next().await {
            match event {
                Ok(Event::Init) => {
                    listed.clear();
                    self.set_doubt(Some("they are being listed".into()));
                    continue;
                }
                Ok(Event::InitApply(object)) => {
                    listed.insert(key(&object));
                    known.lock().insert(key(&object));
                    sink.apply(world, object, true);
                }
                Ok(Event::InitDone) => {
                    let before = std::mem::replace(&mut *known.lock(), listed.clone());
                    before
                        .difference(&listed)
                        .for_each(|gone| sink.remove(world, gone));
                    self.optional.iter().for_each(Optional::listed);
                    self.set_doubt(None);
                    self.set_synced();
                }
                Ok(Event::Apply(object)) => {
                    known.lock().insert(key(&object));
                    sink.apply(world, object, false);
                }
                Ok(Event::Delete(object)) => {
                    known.lock().remove(&key(&object));
                    sink.remove(world, &key(&object));
                }
                Err(error) => {
                    // Only a new listing shows when the watch has caught up again.
                    if self.doubt.is_some() {
                        events.set(start());
                    }
                    let is_absent = self.optional.iter().any(|it| it.does_without(&error));
                    self.set_doubt(Some(format!("they cannot be watched ({error})")));
                    if is_absent {
                        let gone = std::mem::take(&mut *known.lock());
                        gone.iter().for_each(|gone| sink.remove(world, gone));
                        self.set_synced();
                    } else if !std::mem::replace(&mut is_failing, true) {
                        tracing::warn!(%error, "cannot watch the API server; waiting for it");
                    }
                    sleep(delays.next().unwrap_or_default()).await;
                    continue;
                }
            }
            (delays, is_failing) = (RETRY.build(), false);
        }
    }

    /// An installation that is without the kind has no tests to be in doubt about.
    fn set_doubt(&self, why: Option<String>) {
        if let Some(doubt) = &self.doubt {
            doubt.set(why.filter(|_| !self.optional.iter().any(Optional::is_absent)));
        }
    }

    fn set_synced(&self) {
        let synced = self.synced.lock().take();
        synced.inspect(|synced| synced.add_permits(1));
    }
}

impl Sink {
    fn is_optional(self) -> bool {
        match self {
            Self::Objects(kind) => kind.is_optional(),
            Self::Tests => true,
            Self::Refs => false,
        }
    }

    fn apply(self, world: &World, object: DynamicObject, is_listing: bool) {
        match self {
            Self::Objects(kind) => {
                let source = if is_listing {
                    Source::Listing
                } else {
                    Source::Watch
                };
                world.apply(api::id(kind, &object), &api::into_json(object), source);
            }
            Self::Tests => {
                let (namespace, name) = (object.namespace().unwrap_or_default(), object.name_any());
                (world.suites()).apply(&namespace, &name, &api::into_json(object), is_listing);
            }
            Self::Refs => {
                world.set_refs(
                    &object.namespace().unwrap_or_default(),
                    Deserialize::deserialize(&object.data["data"]).unwrap_or_default(),
                );
            }
        }
    }

    fn remove(self, world: &World, (namespace, name): &(String, String)) {
        match self {
            Self::Objects(kind) => world.remove(&connectflow_engine::ObjectId {
                kind,
                namespace: namespace.clone(),
                name: name.clone(),
            }),
            Self::Tests => world.suites().remove(namespace, name),
            Self::Refs => world.set_refs(namespace, Default::default()),
        }
    }
}

//! As much of an API server as the engine can tell: generations, finalizers and revisions.

use std::collections::BTreeMap;
use std::sync::Arc;

use connectflow_crds::Status;
use connectflow_engine::{
    Cluster, ClusterError, Event, FINALIZER, Kind, Object, ObjectId, Revision, World,
};
use futures::future::BoxFuture;
use parking_lot::{Mutex, MutexGuard};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::rig::Fuse;

pub struct FakeCluster {
    state: Mutex<State>,
    fuse: Arc<Fuse>,
}

pub struct State {
    pub objects: BTreeMap<ObjectId, Value>,
    pub kept: Vec<String>,
    pub writes: usize,
    pub failure_rate: f64,
    world: Arc<World>,
    version: u64,
    chance: ChaCha8Rng,
}

pub fn id(kind: Kind, name: &str) -> ObjectId {
    ObjectId {
        kind,
        namespace: "team".into(),
        name: name.into(),
    }
}

pub fn is_terminating(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

pub fn reason(object: &Value) -> &str {
    object["status"]["conditions"][0]["reason"]
        .as_str()
        .unwrap_or_default()
}

impl FakeCluster {
    pub fn new(seed: u64, fuse: Arc<Fuse>) -> Self {
        let chance = ChaCha8Rng::seed_from_u64(seed);
        let state = State {
            objects: BTreeMap::new(),
            kept: Vec::new(),
            writes: 0,
            failure_rate: 0.0,
            world: Arc::default(),
            version: 0,
            chance,
        };
        Self {
            state: Mutex::new(state),
            fuse,
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// The world of a controller that has just started.
    pub fn new_world(&self) -> Arc<World> {
        let mut state = self.state();
        state.world = Arc::default();
        state
            .objects
            .iter()
            .for_each(|(id, object)| state.world.relist(id.clone(), object));
        state.world.clone()
    }

    fn write<'a, T: Send + 'a>(
        &'a self,
        write: impl FnOnce(&mut State) -> Option<T> + Send + 'a,
    ) -> BoxFuture<'a, Result<T, ClusterError>> {
        Box::pin(async move {
            tokio::time::sleep(std::time::Duration::from_millis(5)).await;
            let result = {
                let mut state = self.state();
                let rate = state.failure_rate;
                state.writes += 1;
                if state.chance.random_bool(rate) {
                    None
                } else {
                    write(&mut state)
                }
            };
            self.fuse.step().await;
            result.ok_or_else(|| ClusterError("the API server is away".into()))
        })
    }
}

impl State {
    pub fn apply(&mut self, id: &ObjectId, spec: Value) {
        let uid = format!("uid-{}", self.version);
        let new = || json!({"metadata": {"uid": uid, "generation": 0, "finalizers": []}});
        let object = self.objects.entry(id.clone()).or_insert_with(new);
        if object["spec"] != spec {
            object["spec"] = spec;
            bump_generation(object);
        }
        self.changed(id);
    }

    pub fn delete(&mut self, id: &ObjectId) {
        if let Some(object) = self
            .objects
            .get_mut(id)
            .filter(|object| !is_terminating(object))
        {
            object["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z".into();
            bump_generation(object);
            self.changed(id);
        }
    }

    /// A new cluster from the same Git.
    pub fn rebuild(&mut self) {
        self.world = Arc::default();
        for (id, object) in std::mem::take(&mut self.objects) {
            self.apply(&id, object["spec"].clone());
        }
    }

    fn change(&mut self, object: &Object, change: impl FnOnce(&mut Value)) -> Option<()> {
        change(
            self.objects
                .get_mut(&object.id)
                .filter(|stored| stored["metadata"]["uid"] == object.uid)?,
        );
        self.changed(&object.id);
        Some(())
    }

    fn changed(&mut self, id: &ObjectId) {
        self.version += 1;
        let object = self.objects.get_mut(id).unwrap();
        object["metadata"]["resourceVersion"] = self.version.to_string().into();
        if is_terminating(object) && object["metadata"]["finalizers"] == json!([]) {
            self.objects.remove(id);
            self.world.remove(id);
        } else {
            self.world.apply(id.clone(), object);
        }
    }
}

fn bump_generation(object: &mut Value) {
    object["metadata"]["generation"] =
        (object["metadata"]["generation"].as_i64().unwrap() + 1).into();
}

impl Cluster for FakeCluster {
    fn holds_lease(&self) -> bool {
        !self.fuse.is_blown()
    }

    fn set_status<'a>(
        &'a self,
        object: &'a Object,
        status: &'a Status,
    ) -> BoxFuture<'a, Result<(), ClusterError>> {
        self.write(move |state| state.change(object, |stored| stored["status"] = json!(status)))
    }

    fn set_finalizer<'a>(
        &'a self,
        object: &'a Object,
        present: bool,
    ) -> BoxFuture<'a, Result<(), ClusterError>> {
        let finalizers: Value = present.then_some(FINALIZER).into_iter().collect();
        self.write(move |state| {
            state.change(object, |stored| {
                stored["metadata"]["finalizers"] = finalizers
            })
        })
    }

    fn is_torn_down<'a>(&'a self, _: &'a Object) -> BoxFuture<'a, Result<bool, ClusterError>> {
        Box::pin(async { Ok(false) })
    }

    fn keep<'a>(
        &'a self,
        _: &'a Object,
        revision: Revision,
    ) -> BoxFuture<'a, Result<String, ClusterError>> {
        self.write(|state| {
            state.kept.push(revision.content.text);
            Some(revision.sha256)
        })
    }

    fn publish<'a>(&'a self, _: &'a Object, _: Event) -> BoxFuture<'a, Result<(), ClusterError>> {
        self.state().writes += 1;
        Box::pin(async { Ok(()) })
    }
}

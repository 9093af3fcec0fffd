//! As much of an API server as the engine can tell: generations, finalizers and revisions.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use connectflow_engine::{
    Cluster, ClusterError, Event, FINALIZER, Object, ObjectId, Revision, Source, TestObject, World,
};
use futures::future::BoxFuture;
use parking_lot::{Mutex, MutexGuard};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use tokio::time::Instant;

use crate::rig::Fuse;
use crate::specs::id;

type Reply<'a, T> = BoxFuture<'a, Result<T, ClusterError>>;

fn ready<'a, T: Send + 'a>(value: T) -> Reply<'a, T> {
    Box::pin(async { Ok(value) })
}

pub struct FakeCluster {
    state: Mutex<State>,
    fuse: Arc<Fuse>,
}

pub struct State {
    pub objects: BTreeMap<ObjectId, Value>,
    pub backups: Vec<(ObjectId, Revision)>,
    pub last_applied: BTreeMap<ObjectId, Revision>,
    pub events: Vec<(ObjectId, Event)>,
    /// The objects that lack the record of what they last applied, after a rebuild or a deletion.
    pub forgetful: BTreeSet<String>,
    /// The objects that a crash may have met while they were being applied.
    pub interrupted: BTreeSet<String>,
    /// Makes the next write of a status panic.
    pub is_booby_trapped: bool,
    pub writes: usize,
    pub failure_rate: f64,
    changed_at: BTreeMap<String, Instant>,
    world: Arc<World>,
    version: u64,
    chance: ChaCha8Rng,
}

pub fn is_terminating(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

pub fn reason(object: &Value) -> &str {
    object["status"]["conditions"][0]["reason"]
        .as_str()
        .unwrap_or_default()
}

pub fn message(object: &Value) -> &str {
    let message = &object["status"]["conditions"][0]["message"];
    message.as_str().unwrap_or_default()
}

impl FakeCluster {
    pub fn new(seed: u64, fuse: Arc<Fuse>) -> Self {
        let chance = ChaCha8Rng::seed_from_u64(seed);
        let state = State {
            objects: BTreeMap::new(),
            backups: Vec::new(),
            last_applied: BTreeMap::new(),
            events: Vec::new(),
            forgetful: BTreeSet::new(),
            interrupted: BTreeSet::new(),
            is_booby_trapped: false,
            changed_at: BTreeMap::new(),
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
        state.interrupted = state.objects.keys().map(|id| id.name.clone()).collect();
        state
            .objects
            .iter()
            .for_each(|(id, object)| state.world.apply(id.clone(), object, Source::Listing));
        state.world.clone()
    }

    fn write<'a, T: Send + 'a>(
        &'a self,
        write: impl FnOnce(&mut State) -> Option<T> + Send + 'a,
    ) -> Reply<'a, T> {
        Box::pin(async move {
            tokio::time::sleep(Duration::from_millis(5)).await;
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
        if !self.objects.contains_key(id) {
            let metadata =
                json!({"uid": format!("uid-{}", self.version), "generation": 0, "finalizers": []});
            self.objects
                .insert(id.clone(), json!({"metadata": metadata, "status": {}}));
            if self.changed_at.contains_key(&id.name) {
                self.forgetful.insert(id.name.clone());
            }
        }
        self.interrupted.remove(&id.name);
        self.edit(id, |object| object["spec"] = spec);
    }

    pub fn delete(&mut self, id: &ObjectId) {
        self.edit(id, |it| {
            it["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z".into()
        });
    }

    /// A change that a person makes to an object, if it exists.
    pub fn edit(&mut self, id: &ObjectId, change: impl FnOnce(&mut Value)) {
        let Some(object) = self.objects.get_mut(id) else {
            return;
        };
        let before = (object["spec"].clone(), is_terminating(object));
        change(object);
        if before != (object["spec"].clone(), is_terminating(object)) {
            bump_generation(object);
        }
        self.changed_at.insert(id.name.clone(), Instant::now());
        self.changed(id);
    }

    /// A new cluster from the same Git.
    pub fn rebuild(&mut self) {
        self.world = Arc::default();
        self.last_applied.clear();
        for (id, object) in std::mem::take(&mut self.objects) {
            self.apply(&id, object["spec"].clone());
        }
    }

    /// Whether a write that was decided before the last change may still be on its way.
    pub fn has_just_changed(&self, name: &str) -> bool {
        (self.changed_at.get(name)).is_some_and(|at| at.elapsed() < Duration::from_secs(3))
    }

    pub fn is_unreadable(&self, name: &str) -> bool {
        let is_spoilt = |it: &Value| {
            it["spec"]["driftPolicy"] == "Ignore" || it["status"]["notCallable"] == "Dormant"
        };
        self.objects.get(&id(name)).is_some_and(is_spoilt)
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
            self.world.apply(id.clone(), object, Source::Watch);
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

    fn set_status<'a>(&'a self, object: &'a Object, status: Value) -> Reply<'a, ()> {
        let is_booby_trapped = std::mem::take(&mut self.state().is_booby_trapped);
        assert!(!is_booby_trapped, "a planted fault");
        self.write(move |state| {
            let is_unreadable = state.is_unreadable(&object.id.name)
                && state.objects[&object.id]["status"]["notCallable"] == "Dormant";
            assert!(
                !is_unreadable
                    || status["notCallable"] == "Dormant"
                    || state.has_just_changed(&object.id.name),
                "a status that could not be read was replaced"
            );
            state.change(object, |stored| stored["status"] = status)
        })
    }

    fn set_test_status<'a>(&'a self, _: &'a TestObject, _: Value) -> Reply<'a, ()> {
        ready(())
    }

    fn set_finalizer<'a>(&'a self, object: &'a Object, present: bool) -> Reply<'a, ()> {
        let finalizers: Value = present.then_some(FINALIZER).into_iter().collect();
        self.write(move |state| {
            state.change(object, |stored| {
                stored["metadata"]["finalizers"] = finalizers
            })
        })
    }

    fn is_torn_down<'a>(&'a self, _: &'a Object) -> Reply<'a, bool> {
        ready(false)
    }

    fn back_up<'a>(&'a self, object: &'a Object, revision: &'a Revision) -> Reply<'a, String> {
        let backup = (object.id.clone(), revision.clone());
        if self.state().backups.contains(&backup) {
            return ready(revision.sha256());
        }
        self.write(|state| {
            state.backups.push(backup);
            Some(revision.sha256())
        })
    }

    fn backup<'a>(&'a self, object: &'a Object, sha256: &'a str) -> Reply<'a, Option<Revision>> {
        let backups = self.state().backups.clone();
        let mut own = backups.into_iter().filter(|(id, _)| *id == object.id);
        ready(own.find(|(_, it)| it.sha256() == sha256).map(|it| it.1))
    }

    fn set_last_applied<'a>(&'a self, object: &'a Object, revision: Revision) -> Reply<'a, ()> {
        if self.state().last_applied.get(&object.id) == Some(&revision) {
            return ready(());
        }
        self.write(|state| {
            state.last_applied.insert(object.id.clone(), revision);
            Some(())
        })
    }

    fn last_applied<'a>(&'a self, object: &'a Object) -> Reply<'a, Option<Revision>> {
        ready(self.state().last_applied.get(&object.id).cloned())
    }

    fn publish<'a>(&'a self, object: &'a Object, event: Event) -> Reply<'a, ()> {
        self.state().writes += 1;
        self.state().events.push((object.id.clone(), event));
        ready(())
    }
}

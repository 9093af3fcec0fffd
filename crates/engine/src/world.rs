//! All objects, and who must be woken when something changes.
//!
//! A reconcile reads through a [`View`], which notes each topic that it asks about. When that topic
//! changes, it runs again. So nothing polls for a dependency, and no dependency has to be declared.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use connectflow_manifest::Status;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::{sync::Notify, time::Instant};

use crate::{
    Kind, Object, ObjectId, Suites,
    listings::Listed,
    memory::{LastSeen, Memory},
};

type Refs = Arc<BTreeMap<String, String>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    Object(ObjectId),
    /// The objects that want this name in Connect.
    Name(Kind, String),
    /// The objects whose resource has this [token](Object::token).
    Resource(String),
    /// The objects whose parent this is.
    Children(ObjectId),
    /// A namespace's `connectflow-refs`.
    Refs(String),
    Listing(Listed),
    /// As `Listing`, for those who found nothing in it.
    MissingFrom(Listed),
    Scan,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Listing,
    Watch,
    Reply,
}

#[derive(Default)]
pub struct World {
    state: Mutex<State>,
    arrived: Notify,
    suites: Suites,
}

#[derive(Default)]
struct State {
    slots: BTreeMap<ObjectId, Slot>,
    refs: HashMap<String, Refs>,
    index: HashMap<Topic, BTreeSet<ObjectId>>,
    listeners: HashMap<Topic, BTreeSet<ObjectId>>,
    arrivals: Vec<(ObjectId, Arc<Handle>)>,
    terminating_namespaces: BTreeSet<String>,
}

struct Slot {
    object: Arc<Object>,
    handle: Arc<Handle>,
    interests: Vec<Topic>,
}

/// What an object's task shares with the rest of the engine.
#[derive(Default)]
pub(crate) struct Handle {
    wakeup: Notify,
    memory: Mutex<Memory>,
}

impl Handle {
    pub fn wake(&self) {
        self.wakeup.notify_one();
    }

    pub async fn woken(&self) {
        self.wakeup.notified().await;
    }

    pub fn memory(&self) -> Memory {
        self.memory.lock().clone()
    }

    /// Takes what a reconcile has made of the memory, but keeps a later sighting by the sweep.
    pub fn remember(&self, memory: Memory) {
        let mut stored = self.memory.lock();
        let old = std::mem::replace(&mut *stored, memory);
        if let Some(at) = old.seen_at.filter(|at| Some(*at) > stored.seen_at) {
            stored.see(at, old.last_seen);
        }
    }

    /// Wakes the object with news of Connect as of `at`, unless it knows something later.
    pub fn tell(&self, at: Instant, news: LastSeen) -> bool {
        let is_news = self.memory.lock().see(at, news);
        if is_news {
            self.wake();
        }
        is_news
    }
}

/// The world as one object sees it.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    world: &'a World,
    listener: Option<&'a ObjectId>,
}

impl World {
    /// Takes in an object as the API server gives it, unless a later version is already known.
    pub fn apply(&self, id: ObjectId, object: &Value) {
        let known = self.get(&id);
        self.store(Object::read(id, object, known.as_deref()), Source::Watch);
    }

    /// As [`Self::apply`], for an object in a full listing. That always counts, as the cluster may
    /// have been restored from a backup, and its versions and generations have gone back.
    pub fn relist(&self, id: ObjectId, object: &Value) {
        self.store(Object::read(id, object, None), Source::Listing);
    }

    /// As [`Self::apply`], for the reply to a write, which may arrive after the object has gone.
    pub fn update(&self, id: ObjectId, object: &Value) {
        let known = self.get(&id);
        self.store(Object::read(id, object, known.as_deref()), Source::Reply);
    }

    pub(crate) fn store(&self, object: Object, source: Source) {
        let mut state = self.state.lock();
        let id = object.id.clone();
        self.suites.note_change(&id.namespace);
        let object = Arc::new(object);
        match state
            .slots
            .get_mut(&id)
            .filter(|slot| slot.object.uid == object.uid)
        {
            Some(slot)
                if source != Source::Listing
                    && slot.object.resource_version > object.resource_version => {}
            Some(slot) => {
                let old = std::mem::replace(&mut slot.object, object.clone());
                let is_readable = |it: &Object| it.unreadable_status.is_none();
                if old.request != object.request
                    || old.status.id != object.status.id
                    || is_readable(&old) != is_readable(&object)
                {
                    slot.handle.wake();
                }
                // What is only about to be written is of no interest to other objects.
                let settled = |it: &Object| Status {
                    pending: None,
                    ..it.status.clone()
                };
                if old.request != object.request
                    || settled(&old) != settled(&object)
                    || old.finalizers != object.finalizers
                {
                    state.unlist(&old);
                    state.list(&object);
                }
            }
            None if source != Source::Reply => {
                state.remove(&id);
                let handle = Arc::new(Handle::default());
                state.list(&object);
                state.arrivals.push((id.clone(), handle.clone()));
                state.slots.insert(
                    id,
                    Slot {
                        object,
                        handle,
                        interests: Vec::new(),
                    },
                );
                self.arrived.notify_one();
            }
            None => {}
        }
    }

    pub fn remove(&self, id: &ObjectId) {
        self.state.lock().remove(id);
        self.suites.note_change(&id.namespace);
    }

    /// The tests, which are no objects of a [`Kind`], since they stand for nothing in Connect.
    pub fn suites(&self) -> &Suites {
        &self.suites
    }

    /// Sets the data of a namespace's `connectflow-refs`.
    pub fn set_refs(&self, namespace: &str, data: BTreeMap<String, String>) {
        let mut state = self.state.lock();
        let known = state.refs.entry(namespace.into()).or_default();
        if **known != data {
            *known = Arc::new(data);
            state.announce(&Topic::Refs(namespace.into()), None);
        }
    }

    pub fn get(&self, id: &ObjectId) -> Option<Arc<Object>> {
        Some(self.state.lock().slots.get(id)?.object.clone())
    }

    pub(crate) fn parent_of(&self, object: &Object) -> Option<Arc<Object>> {
        self.get(object.spec.parent.as_ref()?)
    }

    /// In the order of their ids.
    pub fn objects(&self) -> Vec<Arc<Object>> {
        let slots = &self.state.lock().slots;
        slots.values().map(|slot| slot.object.clone()).collect()
    }

    pub(crate) fn view<'a>(&'a self, listener: &'a ObjectId) -> View<'a> {
        View {
            world: self,
            listener: Some(listener),
        }
    }

    /// The objects that are new since the last call, each with its handle.
    pub(crate) async fn arrivals(&self) -> Vec<(ObjectId, Arc<Handle>)> {
        self.arrived.notified().await;
        std::mem::take(&mut self.state.lock().arrivals)
    }

    /// The object, if `handle` is still its handle, which it is not once it has been deleted.
    /// It no longer listens to anything: each reconcile finds out afresh what it depends on.
    pub(crate) fn begin(&self, id: &ObjectId, handle: &Arc<Handle>) -> Option<Arc<Object>> {
        let mut state = self.state.lock();
        let slot = state.slots.get(id)?;
        let object = Arc::ptr_eq(&slot.handle, handle).then(|| slot.object.clone())?;
        state.stop_listening(id);
        Some(object)
    }

    pub(crate) fn handle(&self, id: &ObjectId) -> Option<Arc<Handle>> {
        Some(self.state.lock().slots.get(id)?.handle.clone())
    }

    /// While a namespace is being deleted, its objects get no finalizer and delete nothing.
    pub fn set_namespace_terminating(&self, namespace: &str, is_terminating: bool) {
        let namespaces = &mut self.state.lock().terminating_namespaces;
        match is_terminating {
            true => namespaces.insert(namespace.into()),
            false => namespaces.remove(namespace),
        };
    }

    pub(crate) fn is_namespace_terminating(&self, namespace: &str) -> bool {
        self.state.lock().terminating_namespaces.contains(namespace)
    }

    pub(crate) fn announce(&self, topic: &Topic) {
        self.state.lock().announce(topic, None);
    }

    pub(crate) fn is_listened_to(&self, topic: &Topic) -> bool {
        self.state.lock().listeners.contains_key(topic)
    }
}

impl State {
    fn remove(&mut self, id: &ObjectId) {
        self.stop_listening(id);
        if let Some(slot) = self.slots.remove(id) {
            self.unlist(&slot.object);
            slot.handle.wake();
            // Its siblings have to read what it leaves behind, as that may pass to them.
            let parent = slot.object.spec.parent.clone();
            let siblings = parent.and_then(|it| self.index.get(&Topic::Children(it)));
            for sibling in siblings
                .into_iter()
                .flatten()
                .filter(|it| it.kind == id.kind)
            {
                let slot = self.slots.get(sibling);
                slot.map(|it| it.handle.tell(Instant::now(), LastSeen::Outdated));
            }
        }
    }

    fn list(&mut self, object: &Object) {
        for topic in topics(object) {
            self.announce(&topic, Some(&object.id));
            self.index
                .entry(topic)
                .or_default()
                .insert(object.id.clone());
        }
    }

    fn unlist(&mut self, object: &Object) {
        for topic in topics(object) {
            self.announce(&topic, Some(&object.id));
            withdraw(&mut self.index, &topic, &object.id);
        }
    }

    /// Wakes all who listen to the topic, but for the object that is the cause.
    fn announce(&self, topic: &Topic, cause: Option<&ObjectId>) {
        let listeners = self.listeners.get(topic).into_iter().flatten();
        let others = listeners.filter(|id| Some(*id) != cause);
        others
            .filter_map(|id| self.slots.get(id))
            .for_each(|slot| slot.handle.wake());
    }

    fn listen(&mut self, listener: Option<&ObjectId>, topic: &Topic) {
        if let Some(id) = listener
            && let Some(slot) = self.slots.get_mut(id)
            && self
                .listeners
                .entry(topic.clone())
                .or_default()
                .insert(id.clone())
        {
            slot.interests.push(topic.clone());
        }
    }

    fn stop_listening(&mut self, id: &ObjectId) {
        let Some(slot) = self.slots.get_mut(id) else {
            return;
        };
        for topic in slot.interests.drain(..) {
            withdraw(&mut self.listeners, &topic, id);
        }
    }
}

fn withdraw(sets: &mut HashMap<Topic, BTreeSet<ObjectId>>, topic: &Topic, id: &ObjectId) {
    if sets
        .get_mut(topic)
        .is_some_and(|set| set.remove(id) && set.is_empty())
    {
        sets.remove(topic);
    }
}

fn topics(object: &Object) -> impl Iterator<Item = Topic> {
    let resource = object.token().map(|token| Topic::Resource(token.into()));
    let own = [
        Topic::Object(object.id.clone()),
        Topic::Name(object.id.kind, object.spec.name.clone()),
    ];
    own.into_iter()
        .chain(resource)
        .chain(object.spec.parent.clone().map(Topic::Children))
}

impl View<'_> {
    /// Reads without listening.
    pub fn quietly(self) -> Self {
        Self {
            listener: None,
            ..self
        }
    }

    pub fn listen(&self, topic: &Topic) {
        self.world.state.lock().listen(self.listener, topic);
    }

    pub fn find(&self, topic: &Topic) -> Vec<Arc<Object>> {
        let mut state = self.world.state.lock();
        state.listen(self.listener, topic);
        let ids = state.index.get(topic).into_iter().flatten();
        ids.filter_map(|id| Some(state.slots.get(id)?.object.clone()))
            .collect()
    }

    pub fn get(&self, id: &ObjectId) -> Option<Arc<Object>> {
        self.find(&Topic::Object(id.clone())).pop()
    }

    pub fn refs(&self, namespace: &str) -> Refs {
        let mut state = self.world.state.lock();
        state.listen(self.listener, &Topic::Refs(namespace.into()));
        state.refs.get(namespace).cloned().unwrap_or_default()
    }
}

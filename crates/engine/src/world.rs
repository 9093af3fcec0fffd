//! All objects, and who must be woken when something changes.
//!
//! A reconcile reads through a [`View`], which notes each topic that it asks about. When that topic
//! changes, it runs again. So nothing polls for a dependency, and no dependency has to be declared.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::{sync::Notify, time::Instant};

use crate::{
    Kind, Object, ObjectId, Suites,
    listings::Listed,
    memory::{LastSeen, Memory},
};

type Refs = Arc<BTreeMap<String, String>>;
type ByTopic = HashMap<Topic, BTreeSet<ObjectId>>;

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

/// Where a copy of an object comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// A full listing always counts, as the cluster may have been restored from a backup, and its
    /// versions and generations have gone back.
    Listing,
    Watch,
    /// The reply to a write may arrive after the object has gone.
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
    index: ByTopic,
    listeners: ByTopic,
    /// The topics that each object listens to.
    interests: HashMap<ObjectId, Vec<Topic>>,
    arrivals: Vec<(ObjectId, Arc<Handle>)>,
    terminating_namespaces: BTreeSet<String>,
}

struct Slot {
    object: Arc<Object>,
    handle: Arc<Handle>,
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
    pub fn apply(&self, id: ObjectId, object: &Value, source: Source) {
        let known = self.get(&id).filter(|_| source != Source::Listing);
        self.store(Object::read(id, object, known.as_deref()), source);
    }

    pub(crate) fn store(&self, object: Object, source: Source) {
        let (mut state, object) = (self.state.lock(), Arc::new(object));
        self.suites.note_change(&object.id.namespace);
        let slot = state.slots.get_mut(&object.id);
        let Some(slot) = slot.filter(|slot| slot.object.uid == object.uid) else {
            if source != Source::Reply {
                state.add(object);
                self.arrived.notify_one();
            }
            return;
        };
        if source != Source::Listing && slot.object.resource_version > object.resource_version {
            return;
        }
        let old = std::mem::replace(&mut slot.object, object.clone());
        let is_asked = old.request != object.request;
        let identity = |it: &Object| (it.status.id.clone(), it.unreadable_status.is_none());
        if is_asked || identity(&old) != identity(&object) {
            slot.handle.wake();
        }
        // What is only about to be written is of no interest to other objects.
        let mut status = old.status.clone();
        status.pending.clone_from(&object.status.pending);
        if is_asked || status != object.status || old.finalizers != object.finalizers {
            state.unlist(&old);
            state.list(&object);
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
    fn add(&mut self, object: Arc<Object>) {
        let (id, handle) = (object.id.clone(), Arc::new(Handle::default()));
        self.remove(&id);
        self.list(&object);
        self.arrivals.push((id.clone(), handle.clone()));
        self.slots.insert(id, Slot { object, handle });
    }

    fn remove(&mut self, id: &ObjectId) {
        self.stop_listening(id);
        if let Some(Slot { object, handle }) = self.slots.remove(id) {
            self.unlist(&object);
            handle.wake();
            // Its siblings have to read what it leaves behind, as that may pass to them.
            let family = object.spec.parent.clone().map(Topic::Children);
            let siblings = family.iter().flat_map(|it| self.slots_in(&self.index, it));
            for sibling in siblings.filter(|it| it.object.id.kind == id.kind) {
                sibling.handle.tell(Instant::now(), LastSeen::Outdated);
            }
        }
    }

    fn slots_in<'a>(&'a self, sets: &'a ByTopic, topic: &Topic) -> Vec<&'a Slot> {
        let ids = sets.get(topic).into_iter().flatten();
        ids.filter_map(|id| self.slots.get(id)).collect()
    }

    fn list(&mut self, object: &Object) {
        for topic in topics(object) {
            self.announce(&topic, Some(&object.id));
            enrol(&mut self.index, topic, &object.id);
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
        let listeners = self.slots_in(&self.listeners, topic).into_iter();
        (listeners.filter(|it| Some(&it.object.id) != cause)).for_each(|it| it.handle.wake());
    }

    fn listen(&mut self, listener: Option<&ObjectId>, topic: &Topic) {
        if let Some(id) = listener.filter(|id| self.slots.contains_key(id))
            && enrol(&mut self.listeners, topic.clone(), id)
        {
            (self.interests.entry(id.clone()).or_default()).push(topic.clone());
        }
    }

    fn stop_listening(&mut self, id: &ObjectId) {
        for topic in self.interests.remove(id).unwrap_or_default() {
            withdraw(&mut self.listeners, &topic, id);
        }
    }
}

/// Returns whether it is new there.
fn enrol(sets: &mut ByTopic, topic: Topic, id: &ObjectId) -> bool {
    sets.entry(topic).or_default().insert(id.clone())
}

fn withdraw(sets: &mut ByTopic, topic: &Topic, id: &ObjectId) {
    if (sets.get_mut(topic)).is_some_and(|set| set.remove(id) && set.is_empty()) {
        sets.remove(topic);
    }
}

fn topics(object: &Object) -> impl Iterator<Item = Topic> {
    let resource = object.token().map(|token| Topic::Resource(token.into()));
    let name = Topic::Name(object.id.kind, object.spec.name.clone());
    let parent = object.spec.parent.clone().map(Topic::Children);
    itertools::chain!([Topic::Object(object.id.clone()), name], resource, parent)
}

impl View<'_> {
    /// Reads without listening.
    pub fn quietly(mut self) -> Self {
        self.listener = None;
        self
    }

    pub fn listen(&self, topic: &Topic) {
        self.world.state.lock().listen(self.listener, topic);
    }

    pub fn find(&self, topic: &Topic) -> Vec<Arc<Object>> {
        let mut state = self.world.state.lock();
        state.listen(self.listener, topic);
        let slots = state.slots_in(&state.index, topic);
        slots.iter().map(|slot| slot.object.clone()).collect()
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

//! The tests of each namespace, as the controller's watch has them.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use connectflow_manifest::{Condition, ContactFlowTestSpec};
use connectflow_simulator::Test;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Notify;

use super::judge::Judge;
use crate::object::is_suspended_by_annotation;

/// A test in the cluster, reduced to what running and reporting it needs.
#[derive(Debug)]
pub struct TestObject {
    pub namespace: String,
    pub name: String,
    pub uid: String,
    pub conditions: Vec<Condition>,
    pub(super) generation: i64,
    pub(super) is_suspended: bool,
    /// The call, or why it cannot be made.
    pub(super) call: Result<Arc<Test>, String>,
}

impl TestObject {
    /// Never fails: a test that cannot be read says so in its status, and gates nothing.
    fn read(namespace: &str, name: &str, object: &Value, known: Option<&Self>) -> Self {
        let metadata = &object["metadata"];
        let uid = metadata["uid"].as_str().unwrap_or_default().to_owned();
        let generation = metadata["generation"].as_i64().unwrap_or_default();
        let read = || match ContactFlowTestSpec::read(&object["spec"]) {
            Ok(spec) => Ok(Arc::new(spec.test)),
            Err(errors) => Err(errors.to_string()),
        };
        let same = known.filter(|it| (&it.uid, it.generation) == (&uid, generation));
        Self {
            namespace: namespace.into(),
            name: name.into(),
            conditions: Vec::deserialize(&object["status"]["conditions"]).unwrap_or_default(),
            is_suspended: object["spec"]["suspend"] == true || is_suspended_by_annotation(metadata),
            call: same.map_or_else(read, |same| same.call.clone()),
            uid,
            generation,
        }
    }
}

/// The tests of one namespace, and what is remembered of their runs.
pub(crate) struct Suite {
    pub namespace: String,
    pub(super) judge: Arc<tokio::sync::Mutex<Judge>>,
    tests: Mutex<BTreeMap<String, Arc<TestObject>>>,
    has_changed: AtomicBool,
    wakeup: Notify,
}

impl Suite {
    /// In the order of their names.
    pub fn tests(&self) -> Vec<Arc<TestObject>> {
        self.tests.lock().values().cloned().collect()
    }

    fn note_change(&self) {
        self.has_changed.store(true, SeqCst);
        self.wakeup.notify_one();
    }

    pub fn take_change(&self) {
        self.has_changed.store(false, SeqCst);
    }

    pub fn has_changed(&self) -> bool {
        self.has_changed.load(SeqCst)
    }

    pub async fn changed(&self) {
        while !self.has_changed() {
            self.wakeup.notified().await;
        }
    }
}

/// The tests of all namespaces. One that never had a test has no entry, and costs nothing.
#[derive(Default)]
pub struct Suites {
    by_namespace: Mutex<HashMap<String, Arc<Suite>>>,
    /// By namespace, or `None` for all: why the tests that are known may not be all there are.
    doubts: Mutex<BTreeMap<Option<String>, String>>,
    arrived: Notify,
}

impl Suites {
    /// Takes in a test as the API server gives it. `is_listing` is as for [`crate::Source::Listing`].
    pub fn apply(&self, namespace: &str, name: &str, object: &Value, is_listing: bool) {
        if object["metadata"]["deletionTimestamp"].is_string() {
            return self.remove(namespace, name);
        }
        let new = || {
            self.arrived.notify_one();
            Arc::new(Suite {
                namespace: namespace.into(),
                judge: Arc::default(),
                tests: Mutex::default(),
                has_changed: AtomicBool::new(false),
                wakeup: Notify::new(),
            })
        };
        let suite =
            Arc::clone((self.by_namespace.lock().entry(namespace.into())).or_insert_with(new));
        let known = suite.tests.lock().get(name).cloned();
        let known = known.as_deref().filter(|_| !is_listing);
        let test = TestObject::read(namespace, name, object, known);
        suite.tests.lock().insert(name.into(), Arc::new(test));
        suite.note_change();
    }

    /// Forgets a test that was deleted.
    pub fn remove(&self, namespace: &str, name: &str) {
        if let Some(suite) = self.get(namespace) {
            suite.tests.lock().remove(name);
            suite.note_change();
        }
    }

    /// Says why the tests of a namespace, or of all, are not known just now, or that they are again.
    /// Changes wait meanwhile.
    pub fn set_doubt(&self, namespace: Option<&str>, why: Option<String>) {
        let (mut doubts, scope) = (self.doubts.lock(), namespace.map(str::to_owned));
        match why {
            Some(why) => doubts.insert(scope, why),
            None => doubts.remove(&scope),
        };
    }

    /// Every test of every namespace.
    pub fn tests(&self) -> Vec<Arc<TestObject>> {
        self.all().iter().flat_map(|suite| suite.tests()).collect()
    }

    /// Whether a change in this namespace has to ask the gate.
    pub(crate) fn may_gate(&self, namespace: &str) -> bool {
        self.why_unknown(namespace).is_some()
            || (self.get(namespace)).is_some_and(|suite| !suite.tests.lock().is_empty())
    }

    pub(crate) fn why_unknown(&self, namespace: &str) -> Option<String> {
        let doubts = self.doubts.lock();
        let covers = |scope: &Option<String>| scope.as_ref().is_none_or(|it| it == namespace);
        let mut covering = doubts.iter().filter(|(scope, _)| covers(scope));
        covering.next().map(|(_, why)| why.clone())
    }

    /// Has the namespace's tests judged again, since one of its objects has changed.
    pub(crate) fn note_change(&self, namespace: &str) {
        self.get(namespace).inspect(|suite| suite.note_change());
    }

    pub(crate) fn get(&self, namespace: &str) -> Option<Arc<Suite>> {
        self.by_namespace.lock().get(namespace).cloned()
    }

    pub(crate) fn all(&self) -> Vec<Arc<Suite>> {
        self.by_namespace.lock().values().cloned().collect()
    }

    /// Returns when a namespace has got its first test.
    pub(crate) async fn arrived(&self) {
        self.arrived.notified().await;
    }
}

//! What a user does in a namespace, and waits for.

use std::ffi::OsStr;
use std::process::Command;
use std::sync::Arc;

use kube::api::{DeleteParams, ListParams, Patch, PatchParams};
use serde_json::{Value, json};

use crate::Cluster;
use crate::support::{block_on, eventually, feed, poll, run, try_run};

/// Wherever a method takes a `kind`, it is a kind or its plural, ours or built in.
#[derive(Clone)]
pub struct Namespace {
    pub cluster: Arc<Cluster>,
    name: String,
}

impl Namespace {
    pub(crate) fn new(cluster: Arc<Cluster>, name: &str) -> Self {
        Self {
            cluster,
            name: name.to_owned(),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn kubectl_command(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut command = self.cluster.kubectl();
        command.args(["--namespace", &self.name]).args(args);
        command
    }

    #[track_caller]
    pub fn kubectl(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> String {
        run(&mut self.kubectl_command(args))
    }

    pub fn try_kubectl(
        &self,
        args: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Result<String, String> {
        try_run(&mut self.kubectl_command(args))
    }

    /// `kubectl apply --server-side` of one or more documents, ready for more arguments.
    pub fn apply_command(&self, yaml: &str) -> Command {
        let args = ["apply", "--server-side", "--force-conflicts", "-f", "-"];
        let mut command = self.kubectl_command(args);
        feed(&mut command, yaml);
        command
    }

    #[track_caller]
    pub fn apply(&self, yaml: &str) {
        run(&mut self.apply_command(yaml));
    }

    pub fn try_apply(&self, yaml: &str) -> Result<String, String> {
        try_run(&mut self.apply_command(yaml))
    }

    pub fn try_get(&self, kind: &str, name: &str) -> Option<Value> {
        let object = block_on(self.cluster.api(kind, &self.name).get_opt(name));
        object.unwrap().map(|object| json!(object))
    }

    #[track_caller]
    pub fn get(&self, kind: &str, name: &str) -> Value {
        let Some(object) = self.try_get(kind, name) else {
            panic!("there is no {kind} {name}");
        };
        object
    }

    pub fn list(&self, kind: &str) -> Vec<Value> {
        let objects = block_on(
            self.cluster
                .api(kind, &self.name)
                .list(&ListParams::default()),
        );
        objects
            .unwrap()
            .iter()
            .map(|object| json!(object))
            .collect()
    }

    /// A JSON merge patch.
    #[track_caller]
    pub fn patch(&self, kind: &str, name: &str, patch: Value) {
        let api = self.cluster.api(kind, &self.name);
        block_on(api.patch(name, &PatchParams::default(), &Patch::Merge(patch))).unwrap();
    }

    /// Asks for the deletion and does not wait for it.
    #[track_caller]
    pub fn delete(&self, kind: &str, name: &str) {
        let api = self.cluster.api(kind, &self.name);
        block_on(api.delete(name, &DeleteParams::default())).unwrap();
    }

    #[track_caller]
    pub fn wait_for(
        &self,
        kind: &str,
        name: &str,
        what: &str,
        holds: impl Fn(&Value) -> bool,
    ) -> Value {
        let Some(object) = poll(|| self.try_get(kind, name).filter(&holds)) else {
            let status = self
                .try_get(kind, name)
                .map(|object| object["status"].clone());
            panic!(
                "timed out waiting for {kind} {name}: {what}. Its status: {:#}",
                json!(status)
            );
        };
        object
    }

    /// Waits until the latest spec is live.
    #[track_caller]
    pub fn wait_ready(&self, kind: &str, name: &str) -> Value {
        self.wait_for(kind, name, "Ready", |object| {
            is_current(object) && condition(object, "Ready")["status"] == "True"
        })
    }

    /// Waits until the latest spec has a true condition with this reason.
    #[track_caller]
    pub fn wait_reason(&self, kind: &str, name: &str, reason: &str) -> Value {
        self.wait_for(kind, name, reason, |object| {
            is_current(object)
                && conditions(object).any(|c| c["reason"] == reason && c["status"] == "True")
        })
    }

    #[track_caller]
    pub fn wait_gone(&self, kind: &str, name: &str) {
        if poll(|| self.try_get(kind, name).is_none().then_some(())).is_none() {
            panic!(
                "{kind} {name} is still there: {:#}",
                self.get(kind, name)["status"]
            );
        }
    }

    /// The `events.k8s.io` events about objects of this name, with `reason`, `type` and `note`.
    pub fn events(&self, name: &str) -> Vec<Value> {
        let mut events = self.list("Event");
        events.retain(|event| event["regarding"]["name"] == name);
        events
    }

    #[track_caller]
    pub fn wait_event(&self, name: &str, reason: &str) -> Value {
        eventually(&format!("a {reason} event about {name}"), || {
            self.events(name)
                .into_iter()
                .find(|event| event["reason"] == reason)
        })
    }
}

/// The condition of this type, or null.
pub fn condition<'a>(object: &'a Value, condition_type: &str) -> &'a Value {
    conditions(object)
        .find(|condition| condition["type"] == condition_type)
        .unwrap_or(&Value::Null)
}

fn conditions(object: &Value) -> impl Iterator<Item = &Value> {
    object["status"]["conditions"]
        .as_array()
        .into_iter()
        .flatten()
}

fn is_current(object: &Value) -> bool {
    object["status"]["observedGeneration"] == object["metadata"]["generation"]
}

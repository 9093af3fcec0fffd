//! An API server, and untyped access to it.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use connectflow_sandbox::{Sandbox, tools};
use kube::api::{Api, DynamicObject, Patch, PatchParams};
use kube::discovery::{ApiResource, Discovery, Scope};
use serde_json::{Value, json};

use crate::Namespace;
use crate::support::{block_on, eventually, isolated};

pub struct Cluster {
    pub sandbox: Sandbox,
    /// The administrator's; use it inside `block_on`.
    pub client: kube::Client,
    /// By lower-case kind and by plural.
    resources: Mutex<HashMap<String, (ApiResource, Scope)>>,
    serial: AtomicUsize,
}

impl Cluster {
    /// The one that all the tests of a binary share. It ends with the process.
    pub fn shared() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Cluster>> = LazyLock::new(Cluster::with_crds);
        SHARED.clone()
    }

    pub fn with_crds() -> Arc<Self> {
        let cluster = Self::empty();
        block_on(
            cluster
                .sandbox
                .install_crds(&connectflow_crds::definitions()),
        )
        .unwrap();
        cluster
    }

    pub fn empty() -> Arc<Self> {
        let sandbox = block_on(Sandbox::start()).unwrap();
        Arc::new(Self {
            client: block_on(async { sandbox.client() }).unwrap(),
            sandbox,
            resources: Mutex::default(),
            serial: AtomicUsize::new(1),
        })
    }

    /// A name that no other caller gets.
    pub fn unique(&self, prefix: &str) -> String {
        format!(
            "{prefix}-{:03}",
            self.serial.fetch_add(1, Ordering::Relaxed)
        )
    }

    /// A path that no other caller gets, removed with the cluster.
    pub fn scratch(&self, prefix: &str) -> PathBuf {
        self.sandbox.directory().join(self.unique(prefix))
    }

    /// Creates the namespace if need be.
    pub fn namespace(self: &Arc<Self>, name: &str) -> Namespace {
        self.put(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}));
        Namespace::new(self.clone(), name)
    }

    /// A command that can reach this cluster, as its administrator, and no AWS account.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = isolated(program);
        command
            .env("KUBECONFIG", self.sandbox.kubeconfig())
            .env(
                "KUBECACHEDIR",
                self.sandbox.directory().join("kubectl-cache"),
            )
            .env("KUBERC", "off");
        command
    }

    pub fn kubectl(&self) -> Command {
        self.command(tools::find("kubectl").unwrap())
    }

    /// Helm, in the root of the checkout.
    pub fn helm(&self) -> Command {
        let mut command = self.command(tools::find("helm").unwrap());
        for home in ["HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"] {
            command.env(home, self.sandbox.directory().join("helm"));
        }
        command.current_dir(crate::repository());
        command
    }

    /// Applies an object on the server's side, far more cheaply than kubectl.
    pub fn put(&self, object: &Value) {
        let text = |pointer| {
            object
                .pointer(pointer)
                .and_then(Value::as_str)
                .unwrap_or_default()
        };
        let api = self.api(text("/kind"), text("/metadata/namespace"));
        let (name, params) = (text("/metadata/name"), PatchParams::apply("e2e").force());
        block_on(api.patch(name, &params, &Patch::Apply(object))).unwrap();
    }

    /// `kind` is a kind or its plural, in any case. A kind without namespaces ignores `namespace`.
    pub fn api(&self, kind: &str, namespace: &str) -> Api<DynamicObject> {
        let key = kind.to_lowercase();
        let (resource, scope) = eventually(&format!("the kind {kind} to be served"), || {
            let mut known = self.resources.lock().unwrap();
            if !known.contains_key(&key) {
                *known = self.discover()?;
            }
            known.get(&key).cloned()
        });
        match scope {
            Scope::Cluster => Api::all_with(self.client.clone(), &resource),
            Scope::Namespaced => Api::namespaced_with(self.client.clone(), namespace, &resource),
        }
    }

    fn discover(&self) -> Option<HashMap<String, (ApiResource, Scope)>> {
        let discovery = block_on(Discovery::new(self.client.clone()).run_aggregated()).ok()?;
        let mut resources = HashMap::new();
        // In this order events.k8s.io replaces the core group's Event.
        for group in discovery.groups_alphabetical() {
            for (resource, capabilities) in group.recommended_resources() {
                for key in [resource.kind.to_lowercase(), resource.plural.clone()] {
                    resources.insert(key, (resource.clone(), capabilities.scope.clone()));
                }
            }
        }
        Some(resources)
    }
}

//! The engine's writes to Kubernetes.

use std::{sync::Arc, time::Duration};

use connectflow_engine::{
    Cluster, ClusterError, Event, FINALIZER, Kind, Object, Revision, Source, TestObject, World,
};
use futures::future::{BoxFuture, join_all, try_join_all};
use k8s_openapi::{
    api::{
        core::v1::{Namespace, ObjectReference},
        events::v1 as events,
    },
    apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition,
    apimachinery::pkg::apis::meta::v1::MicroTime,
    jiff::Timestamp,
};
use kube::{
    Api, Client,
    api::{DynamicObject, ObjectMeta, Patch, PatchParams, PostParams},
};
use serde_json::{Value, json};
use tokio::{sync::Semaphore, time::timeout};

use crate::{api, leader::Leadership, revisions::Revisions};

/// Each request takes a connection, and a thousand objects may have news at once.
const REQUESTS_AT_ONCE: usize = 8;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
const NOTE_BYTES: usize = 1024;
const CONTROLLER: &str = "connectflow-controller";

type Reply<'a, T> = BoxFuture<'a, Result<T, ClusterError>>;

pub struct Kubernetes {
    client: Client,
    world: Arc<World>,
    leadership: Leadership,
    requests: Semaphore,
    revisions: Revisions,
}

impl Kubernetes {
    pub fn new(client: Client, world: Arc<World>, leadership: Leadership) -> Self {
        Self {
            revisions: Revisions::new(client.clone()),
            client,
            world,
            leadership,
            requests: Semaphore::new(REQUESTS_AT_ONCE),
        }
    }

    /// Learns what is on record as last applied. Otherwise, after a restart, every object would wait
    /// in line with a copy of its content, only to find that. A failure leaves it to them.
    pub async fn load_revisions(&self) {
        let mut objects = self.world.objects();
        objects.sort_by(|a, b| a.id.namespace.cmp(&b.id.namespace));
        objects.dedup_by(|a, b| a.id.namespace == b.id.namespace);
        let load = |id| self.request("list the revisions", move || self.revisions.load(id));
        join_all(objects.iter().map(|it| load(&it.id))).await;
    }

    pub fn revisions(&self) -> &Revisions {
        &self.revisions
    }

    /// The request is made only once it is its turn, so that those in line take little memory.
    fn request<'a, T, F>(
        &'a self,
        what: &'static str,
        request: impl FnOnce() -> F + Send + 'a,
    ) -> Reply<'a, T>
    where
        F: Future<Output = kube::Result<T>> + Send,
    {
        let failure = move |why: &str| ClusterError(format!("Cannot {what}: {why}"));
        Box::pin(async move {
            let _turn = self.requests.acquire().await;
            if !self.leadership.holds() {
                return Err(failure("the lease has lapsed"));
            }
            let reply = timeout(REQUEST_TIMEOUT, Box::pin(request())).await;
            reply
                .map_err(|_| failure("the API server does not answer"))?
                .map_err(|error| failure(&api::explain(&error)))
        })
    }

    fn api(&self, object: &Object) -> Api<DynamicObject> {
        api::objects(
            &self.client,
            &api::resource(object.id.kind),
            Some(&object.id.namespace),
        )
    }

    /// An optional kind that is not there, or that the role does not name, was never installed.
    async fn is_crd_going(&self, kind: Kind, asking: Kind) -> kube::Result<bool> {
        let crds = Api::<CustomResourceDefinition>::all(self.client.clone());
        let is_needed = !kind.is_optional() || kind == asking;
        let name = format!("{}.{}", kind.plural(), api::GROUP);
        match crds.get_metadata_opt(&name).await {
            Ok(crd) => Ok(crd.map_or(is_needed, |it| it.metadata.deletion_timestamp.is_some())),
            Err(error) if !is_needed && api::is_forbidden(&error) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// An object that has gone needs nothing more.
    fn patched(&self, object: &Object, reply: kube::Result<DynamicObject>) -> kube::Result<()> {
        match reply {
            Ok(patched) => {
                let (id, patched) = (object.id.clone(), api::into_json(patched));
                self.world.apply(id, &patched, Source::Reply);
            }
            Err(kube::Error::Api(status)) if status.is_not_found() && object.is_terminating() => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

impl Cluster for Kubernetes {
    fn holds_lease(&self) -> bool {
        self.leadership.holds()
    }

    fn set_status<'a>(&'a self, object: &'a Object, status: Value) -> Reply<'a, ()> {
        self.request("write the status", move || async move {
            let patch = status_patch(&object.uid, status)?;
            self.patched(
                object,
                self.api(object)
                    .patch_status(&object.id.name, &params(), &patch)
                    .await,
            )
        })
    }

    fn set_test_status<'a>(&'a self, test: &'a TestObject, status: Value) -> Reply<'a, ()> {
        self.request("write the status", move || async move {
            let tests = api::objects(&self.client, &api::tests(), Some(&test.namespace));
            let patch = status_patch(&test.uid, status)?;
            match tests.patch_status(&test.name, &params(), &patch).await {
                Err(kube::Error::Api(status)) if status.is_not_found() => Ok(()),
                reply => reply.map(drop),
            }
        })
    }

    fn set_finalizer<'a>(&'a self, object: &'a Object, present: bool) -> Reply<'a, ()> {
        self.request("set the finalizer", move || async move {
            let others = object
                .finalizers
                .iter()
                .map(String::as_str)
                .filter(|finalizer| *finalizer != FINALIZER);
            let after: Vec<&str> = others.chain(present.then_some(FINALIZER)).collect();
            // A test for null passes where the field is absent.
            let before = (!object.finalizers.is_empty()).then_some(&object.finalizers);
            let operations = vec![
                json!({"op": "test", "path": "/metadata/finalizers", "value": before}),
                json!({"op": "add", "path": "/metadata/finalizers", "value": after}),
            ];
            self.patched(
                object,
                self.api(object)
                    .patch(
                        &object.id.name,
                        &params(),
                        &guarded(&object.uid, operations)?,
                    )
                    .await,
            )
        })
    }

    fn is_torn_down<'a>(&'a self, object: &'a Object) -> Reply<'a, bool> {
        self.request(
            "tell whether the namespace or a CRD is being deleted",
            move || async move {
                let namespaces = Api::<Namespace>::all(self.client.clone());
                let crds = Kind::all().iter();
                let crds = crds.map(|kind| self.is_crd_going(*kind, object.id.kind));
                let (namespace, crds) = tokio::try_join!(
                    namespaces.get_metadata_opt(&object.id.namespace),
                    try_join_all(crds)
                )?;
                Ok(crds.contains(&true)
                    || namespace.is_none_or(|it| it.metadata.deletion_timestamp.is_some()))
            },
        )
    }

    fn back_up<'a>(&'a self, object: &'a Object, revision: &'a Revision) -> Reply<'a, String> {
        self.request("keep a backup of what would be lost", move || {
            self.revisions.back_up(&object.id, revision)
        })
    }

    fn backup<'a>(&'a self, object: &'a Object, sha256: &'a str) -> Reply<'a, Option<Revision>> {
        self.request("read a backup", move || {
            self.revisions.backup(&object.id, sha256)
        })
    }

    fn set_last_applied<'a>(&'a self, object: &'a Object, revision: Revision) -> Reply<'a, ()> {
        if self
            .revisions
            .is_last_applied(&object.id, &revision.sha256())
        {
            return Box::pin(async { Ok(()) });
        }
        self.request("record what was applied", move || async move {
            self.revisions.set_last_applied(&object.id, &revision).await
        })
    }

    fn last_applied<'a>(&'a self, object: &'a Object) -> Reply<'a, Option<Revision>> {
        self.request("read what was last applied", move || {
            self.revisions.last_applied(&object.id)
        })
    }

    /// kube's recorder folds events of one reason into a series and keeps the first note, so that a
    /// second console edit would be reported as the first.
    fn publish<'a>(&'a self, object: &'a Object, event: Event) -> Reply<'a, ()> {
        self.request("publish an event", move || async move {
            let (id, resource) = (&object.id, api::resource(object.id.kind));
            let event = events::Event {
                metadata: ObjectMeta {
                    generate_name: Some(format!("{}.", id.name).replace('.', "-")),
                    ..ObjectMeta::default()
                },
                regarding: Some(ObjectReference {
                    api_version: Some(resource.api_version),
                    kind: Some(resource.kind),
                    namespace: Some(id.namespace.clone()),
                    name: Some(id.name.clone()),
                    uid: Some(object.uid.clone()),
                    ..ObjectReference::default()
                }),
                type_: Some(
                    if event.is_warning {
                        "Warning"
                    } else {
                        "Normal"
                    }
                    .into(),
                ),
                reason: Some(event.reason.into()),
                note: event
                    .note
                    .get(..event.note.floor_char_boundary(NOTE_BYTES))
                    .map(str::to_owned),
                action: Some("Reconcile".into()),
                event_time: Some(MicroTime(Timestamp::now())),
                reporting_controller: Some(CONTROLLER.into()),
                reporting_instance: Some(CONTROLLER.into()),
                ..events::Event::default()
            };
            Api::namespaced(self.client.clone(), &id.namespace)
                .create(&PostParams::default(), &event)
                .await
                .map(drop)
        })
    }
}

fn status_patch(uid: &str, status: Value) -> kube::Result<Patch<()>> {
    guarded(
        uid,
        vec![json!({"op": "add", "path": "/status", "value": status})],
    )
}

/// A JSON patch that fails on a namesake of the object.
fn guarded(uid: &str, mut operations: Vec<Value>) -> kube::Result<Patch<()>> {
    operations.insert(
        0,
        json!({"op": "test", "path": "/metadata/uid", "value": uid}),
    );
    serde_json::from_value(operations.into())
        .map(Patch::Json)
        .map_err(kube::Error::SerdeError)
}

fn params() -> PatchParams {
    PatchParams {
        field_manager: Some(CONTROLLER.into()),
        ..PatchParams::default()
    }
}

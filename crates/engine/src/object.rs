//! A Kubernetes object, reduced to what reconciling needs.

use std::{fmt, sync::Arc};

use connectflow_connect::{Entry, integration_token};
use connectflow_manifest::{Condition, Status};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Kind, Reason,
    spec::{Body, Spec},
};

pub const FINALIZER: &str = "connectflow.dev/finalizer";
pub(crate) const OVERWRITE: &str = "connectflow.dev/overwrite";
pub(crate) const REBIND: &str = "connectflow.dev/rebind";
/// With any value but `false`, it means the same as `spec.suspend`. A sync from Git does not undo it.
const SUSPEND: &str = "connectflow.dev/suspend";
pub(crate) const REQUESTED_AT: &str = "reconcile.fluxcd.io/requestedAt";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub id: ObjectId,
    pub uid: String,
    pub finalizers: Vec<String>,
    /// The record that outlives the controller. If it cannot be read, this has only its conditions.
    pub status: Status,
    pub(crate) unreadable_status: Option<Arc<UnreadableStatus>>,
    pub(crate) resource_version: u64,
    pub(crate) request: Request,
    pub(crate) spec: Arc<Spec>,
}

#[derive(Debug)]
pub(crate) struct UnreadableStatus {
    pub error: String,
    /// As it is stored, since a release that can read it may come back.
    stored: Value,
}

/// All the ways in which a user asks for something.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Request {
    pub generation: i64,
    pub terminating: bool,
    pub requested_at: Option<String>,
    pub overwrite: Option<String>,
    /// Keys that may stop coming from the ConfigMap.
    pub rebind: Option<String>,
    pub has_suspend_annotation: bool,
}

impl ObjectId {
    /// Another object in the same namespace.
    pub(crate) fn beside(&self, kind: Kind, name: &str) -> Self {
        Self {
            kind,
            namespace: self.namespace.clone(),
            name: name.into(),
        }
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.kind.name(), self.namespace, self.name)
    }
}

impl Object {
    /// Never fails: what cannot be read is this object's problem, and no other's.
    /// The spec of `known` is reused if it is the same.
    pub(crate) fn read(id: ObjectId, object: &Value, known: Option<&Self>) -> Self {
        let metadata = &object["metadata"];
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let annotation = |key: &str| text(&metadata["annotations"][key]);
        let uid = text(&metadata["uid"]).unwrap_or_default();
        let request = Request {
            generation: metadata["generation"].as_i64().unwrap_or_default(),
            terminating: metadata["deletionTimestamp"].is_string(),
            requested_at: annotation(REQUESTED_AT),
            overwrite: annotation(OVERWRITE),
            rebind: annotation(REBIND),
            has_suspend_annotation: is_suspended_by_annotation(metadata),
        };
        let (generation, suspend) = (request.generation, request.has_suspend_annotation);
        let is_same =
            |it: &Request| (it.generation, it.has_suspend_annotation) == (generation, suspend);
        let spec = match known.filter(|it| it.uid == uid && is_same(&it.request)) {
            Some(known) => known.spec.clone(),
            None => Arc::new(Spec::read(&id, &object["spec"], suspend)),
        };
        let version = text(&metadata["resourceVersion"]).and_then(|it| it.parse().ok());
        let (status, unreadable_status) = read_status(&object["status"]);
        Self {
            uid,
            finalizers: Vec::deserialize(&metadata["finalizers"]).unwrap_or_default(),
            status,
            unreadable_status: unreadable_status.map(Arc::new),
            resource_version: version.unwrap_or_default(),
            request,
            spec,
            id,
        }
    }

    /// The status as it is to be stored. Of one that cannot be read, only the conditions change.
    pub(crate) fn status_json(&self) -> Value {
        let status = &self.status;
        match &self.unreadable_status {
            Some(unreadable) if unreadable.stored.is_object() => {
                let mut stored = unreadable.stored.clone();
                stored["conditions"] = json!(status.conditions);
                stored["observedGeneration"] = status.observed_generation.into();
                stored
            }
            _ => json!(status),
        }
    }

    /// The condition of this type, whether it is True or not.
    pub fn condition(&self, condition_type: &str) -> Option<&Condition> {
        let mut conditions = self.status.conditions.iter();
        conditions.find(|condition| condition.type_ == condition_type)
    }

    pub fn is_terminating(&self) -> bool {
        self.request.terminating
    }

    pub fn has_finalizer(&self) -> bool {
        self.finalizers.iter().any(|name| name == FINALIZER)
    }

    /// How its last reconcile ended.
    pub(crate) fn reason(&self) -> Option<Reason> {
        self.condition("Ready")?.reason.parse().ok()
    }

    pub(crate) fn is_observed(&self) -> bool {
        self.status.observed_generation == self.request.generation
    }

    /// Whether it is Ready, has not drifted, and nothing has been asked of it since.
    pub(crate) fn is_settled(&self) -> bool {
        self.is_observed()
            && !self.request.terminating
            && !self.is_reconcile_requested()
            && self.reason() == Some(Reason::Succeeded)
            && self.status.drift.is_empty()
    }

    /// Whether an unspent rebind annotation lets `key` be looked for anew.
    pub(crate) fn rebinds(&self, key: &str) -> bool {
        let keys = self.request.rebind.as_ref();
        self.status.spent_rebind.as_ref() != keys
            && keys.is_some_and(|it| it.split(',').any(|it| it.trim() == key))
    }

    pub(crate) fn is_reconcile_requested(&self) -> bool {
        self.request.requested_at.is_some()
            && self.request.requested_at != self.status.last_handled_reconcile_at
    }

    /// Whether its flow was emptied in vain, and no reconcile has been asked for since.
    pub(crate) fn has_given_up_emptying(&self) -> bool {
        let emptied = self.status.emptied.as_ref();
        emptied.is_some_and(|it| it.given_up && it.requested_at == self.request.requested_at)
    }

    /// Why nothing at all may be done for it, not even a change of its finalizer.
    pub(crate) fn unreadable(&self) -> Option<String> {
        let policy = self.spec.policy_error.as_ref().map(|error| {
            format!("A policy cannot be read, so nothing is written or deleted: spec.{error}.")
        });
        policy.or(self.unreadable_status.as_ref().map(|status| {
            format!(
                "The status cannot be read, so nothing is written or deleted: status.{}. Run the \
                 release that wrote it, or mend that field.",
                status.error
            )
        }))
    }

    /// Its resource as content names it: `ID`, `PARENT:ALIAS` or `PARENT:VERSION`, or the
    /// [token](integration_token) of a function or a bot.
    pub(crate) fn token(&self) -> Option<&str> {
        let arn = self.status.arn.as_deref()?;
        match self.id.kind.is_integration() {
            true => integration_token(arn),
            false => Some(Entry::id_in(arn)),
        }
    }

    /// Its parent, and the object whose version it follows.
    pub(crate) fn prerequisites(&self) -> impl Iterator<Item = &ObjectId> {
        let version = match &self.spec.body {
            Body::FollowsVersion(id) => Some(id),
            _ => None,
        };
        self.spec.parent.iter().chain(version)
    }

    /// The ARN of its parent's resource, as of the last time that its own was in it.
    pub(crate) fn last_parent_arn(&self) -> Option<&str> {
        self.status.applied.as_ref()?.parent_arn.as_deref()
    }
}

/// Whether an object of any kind has the annotation [`SUSPEND`] in force.
pub(crate) fn is_suspended_by_annotation(metadata: &Value) -> bool {
    let value = metadata["annotations"][SUSPEND].as_str();
    value.is_some_and(|value| !value.eq_ignore_ascii_case("false"))
}

fn read_status(stored: &Value) -> (Status, Option<UnreadableStatus>) {
    match serde_path_to_error::deserialize::<_, Option<Status>>(stored) {
        Ok(status) => (migrate(status.unwrap_or_default()), None),
        Err(error) => {
            let readable = Status {
                observed_generation: stored["observedGeneration"].as_i64().unwrap_or(-1),
                conditions: Vec::deserialize(&stored["conditions"]).unwrap_or_default(),
                instance_arn: stored["instanceArn"].as_str().map(str::to_owned),
                ..Status::default()
            };
            let unreadable = UnreadableStatus {
                error: error.to_string(),
                stored: stored.clone(),
            };
            (readable, Some(unreadable))
        }
    }
}

/// Release 0.1.0 recorded a lost claim only as the reason of a condition.
fn migrate(mut status: Status) -> Status {
    let mut reasons = status.conditions.iter().map(|it| it.reason.parse());
    status.claim_lost |=
        status.id.is_some() && reasons.any(|reason| reason == Ok(Reason::ClaimedElsewhere));
    status
}

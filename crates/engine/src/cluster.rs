//! What the engine needs from its surroundings.

use std::time::Duration;

use connectflow_connect::Content;
use connectflow_crds::Status;
use futures::future::BoxFuture;

use crate::{Kind, Object, Reason};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ClusterError(pub String);

type Reply<'a, T> = BoxFuture<'a, Result<T, ClusterError>>;

/// Kubernetes. A write is in the [`World`](crate::World) by the time that it returns, and fails if
/// the object is no longer the one with this UID.
pub trait Cluster: Send + Sync {
    fn holds_lease(&self) -> bool;
    fn set_status<'a>(&'a self, object: &'a Object, status: &'a Status) -> Reply<'a, ()>;
    fn set_finalizer<'a>(&'a self, object: &'a Object, present: bool) -> Reply<'a, ()>;
    /// Whether the object is going because its namespace or one of our CRDs is.
    fn is_torn_down<'a>(&'a self, object: &'a Object) -> Reply<'a, bool>;
    /// Stores content that is about to be overwritten, and returns the name that it has.
    fn keep<'a>(&'a self, object: &'a Object, revision: Revision) -> Reply<'a, String>;
    fn publish<'a>(&'a self, object: &'a Object, event: Event) -> Reply<'a, ()>;
}

#[derive(Clone, Debug)]
pub struct Revision {
    pub sha256: String,
    pub content: Content,
    pub is_draft: bool,
    pub arn: String,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub is_warning: bool,
    pub reason: &'static str,
    pub note: String,
}

/// Is told what happens, for metrics.
pub trait Monitor: Send + Sync {
    fn reconciled(&self, _kind: Kind, _reason: Reason, _took: Duration) {}
    fn drift_detected(&self, _kind: Kind) {}
    /// Every object has been looked at.
    fn swept(&self, _took: Duration) {}
}

impl Monitor for () {}

impl Event {
    pub(crate) fn normal(reason: &'static str, note: impl Into<String>) -> Self {
        Self {
            is_warning: false,
            reason,
            note: note.into(),
        }
    }

    pub(crate) fn warning(reason: &'static str, note: impl Into<String>) -> Self {
        Self {
            is_warning: true,
            reason,
            note: note.into(),
        }
    }
}

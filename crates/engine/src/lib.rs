//! Makes a Connect instance equal to a set of objects.
//!
//! ```text
//!            ┌──── Need ──── gather (reads Connect and Kubernetes) ───┐
//!            v                                                        │
//! Facts ──> decide ──> Step ──────────────────────────────────────────┘
//!           (pure)      ├── Write ──> act ──> decide again
//!                       └── Settle ─> report
//! ```
//!
//! The engine has no Kubernetes client: the controller feeds its [`World`] and implements
//! [`Cluster`], and [`preview`] needs neither. `docs/internals.md` explains the design.

mod cluster;
mod decide;
mod digest;
mod directory;
mod engine;
mod gate;
mod kinds;
mod listings;
mod memory;
mod object;
mod observe;
mod observed;
mod plan;
mod preview;
mod reconcile;
mod related;
mod report;
mod resolve;
mod retained;
mod revision;
mod settings;
mod shared_read;
mod spec;
mod supervise;
mod sweep;
mod usage;
mod verdict;
mod world;

pub use cluster::{Cluster, ClusterError, Event, Monitor};
pub use digest::behaviour;
pub use engine::Engine;
pub use gate::{Suites, TestObject};
pub use kinds::{Kind, STUB_ACTION};
pub use object::{FINALIZER, Object, ObjectId};
pub use preview::{Known, Location, Preview, Sought, is_made_up, locate, preview};
pub use revision::{APPLIED_LABEL, KIND_LABEL, OBJECT_LABEL, Revision};
pub use settings::{Defaults, Settings};
pub use supervise::supervise;
pub use verdict::{Reason, Verdict};
pub use world::{Source, World};

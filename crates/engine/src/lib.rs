//! Makes a Connect instance equal to a set of objects.
//!
//! ```text
//! World ──> resolve ──> Plan ─┐
//!                             ├──> decide ──> act ──> report
//! Connect ──> Observation ────┘     (pure)
//! ```
//!
//! The engine has no Kubernetes client: the controller feeds its [`World`] and implements
//! [`Cluster`], and [`preview`] needs neither.

mod baseline;
mod cluster;
mod decide;
mod digest;
mod directory;
mod engine;
mod kind;
mod listings;
mod object;
mod observe;
mod plan;
mod preview;
mod reconcile;
mod report;
mod resolve;
mod sightings;
mod spec;
mod stub;
mod sweep;
mod usage;
mod verdict;
mod world;

pub use cluster::{Cluster, ClusterError, Event, Monitor, Revision};
pub use digest::behaviour;
pub use engine::{Engine, Settings};
pub use kind::{Kind, ObjectId};
pub use object::{FINALIZER, Object};
pub use preview::{Preview, is_made_up, preview};
pub use stub::STUB_ACTION;
pub use verdict::{Reason, Verdict};
pub use world::World;

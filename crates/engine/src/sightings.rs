//! What reconciles and the sweep tell each other about Connect.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::{ObjectId, observe::Observation};

#[derive(Clone, Debug, Default)]
pub enum Sighting {
    /// The status says all there is to say.
    #[default]
    AsReported,
    /// Kept for an object that is not settled. It saves a read each time that the object is woken,
    /// and the sweep wakes the object when it no longer holds.
    Seen(Box<Observation>),
    /// Something has changed.
    Outdated,
}

#[derive(Default)]
pub struct Sightings(Mutex<HashMap<ObjectId, (Instant, Sighting)>>);

impl Sightings {
    pub fn get(&self, id: &ObjectId) -> Sighting {
        self.0
            .lock()
            .get(id)
            .map(|(_, sighting)| sighting.clone())
            .unwrap_or_default()
    }

    /// Returns whether it was taken, which it is not if a later one is known.
    pub fn record(&self, id: &ObjectId, as_of: Instant, sighting: Sighting) -> bool {
        let mut sightings = self.0.lock();
        let is_latest = sightings.get(id).is_none_or(|(known, _)| *known <= as_of);
        if is_latest {
            sightings.insert(id.clone(), (as_of, sighting));
        }
        is_latest
    }

    pub fn forget(&self, id: &ObjectId) {
        self.0.lock().remove(id);
    }
}

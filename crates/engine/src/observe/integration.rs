//! Reads whether a function or a bot is associated.

use std::sync::Arc;

use connectflow_connect::{Connect, Result, integration};
use tokio::time::Instant;

use crate::{Engine, Object, listings::Listed, observed::Observed, resolve::Answers};

impl Engine {
    /// All objects of the kind share one listing, with the flows that wait for them.
    pub(super) async fn observe_integration(
        &self,
        connect: &Connect,
        (object, listed): (&Object, &Listed),
        since: Instant,
    ) -> Result<Observed> {
        let arn = match object.status.id.clone().filter(|_| object.is_terminating()) {
            Some(arn) => Some(arn),
            None => self.subject_of(object, since).await?,
        };
        let Some(arn) = arn else {
            return Ok(Observed::default());
        };
        let listing = self.listing(connect, listed, since).await?;
        let is_listed = listing.entries.iter().any(|entry| entry.arn == arn);
        Ok(Observed {
            live: is_listed.then(|| integration(&arn).into()),
            ..Observed::default()
        })
    }

    /// What the object's subject stands for.
    pub(crate) async fn subject_of(
        &self,
        object: &Object,
        since: Instant,
    ) -> Result<Option<String>> {
        let Some(key) = &object.spec.subject else {
            return Ok(None);
        };
        let (shared, mut answers) = (Arc::new(object.clone()), Answers::new());
        let mut resolution = self.resolve(&shared, since, &mut answers).await?;
        Ok(resolution.values.remove(key))
    }
}

//! Finds out what `decide` needs to know.

use std::{pin::pin, time::Duration};

use connectflow_connect::{Change, Operation, Priority};
use tokio::time::{Instant, timeout};

use super::{End, Pass};
use crate::{
    Reason,
    decide::{Gathered, Likely, Need, record},
    usage::{Query, Usage},
};

/// A change that waits longer than this for the quota says so.
const PATIENCE: Duration = Duration::from_secs(1);
/// A resource that was read longer ago than this is read again before it is written.
const FRESH: Duration = Duration::from_secs(1);

impl Pass<'_> {
    pub(super) async fn gather(&mut self, need: Need) -> Result<(), End> {
        let (engine, cluster, object) = (self.engine, &self.context.cluster, &self.object.clone());
        let (since, known) = (self.listed_since(), &mut self.gathered);
        match need {
            Need::Teardown => known.is_torn_down = Some(cluster.is_torn_down(object).await?),
            Need::Namesakes => known.namesakes = Some(engine.namesakes(object, since).await?),
            Need::LastApplied => known.last_applied = Some(cluster.last_applied(object).await?),
            Need::Plan => self.plan().await?,
            Need::Observation(likely) => self.observe(likely).await?,
            Need::Usage(query) => self.find_usage(query).await?,
            Need::Destination(token) => self.read_destination(&token).await?,
            Need::Tests => self.ask_tests().await,
            Need::Backups(hashes) => {
                let mut backups = Vec::new();
                for hash in &hashes {
                    backups.extend(cluster.backup(object, hash).await?);
                }
                known.backups = Some(backups);
            }
        }
        Ok(())
    }

    pub(super) async fn plan(&mut self) -> Result<(), End> {
        let since = self.listed_since();
        let plan = self.engine.plan(&self.object, since, &mut self.answers);
        self.gathered.plan = Some(plan.await?);
        Ok(())
    }

    async fn observe(&mut self, likely: Likely) -> Result<(), End> {
        if self.permit.is_none()
            && let Some(operation) = self.operation_of(likely).await?
        {
            return self.reserve(operation).await;
        }
        // The intent to write is stored during the read, so that it does not delay the write.
        if let (Likely::Edit(_), None) = (likely, &self.object.status.pending) {
            self.status_mut().pending = self.with_facts(record::pending_ahead);
        }
        let (engine, object, since) = (self.engine, self.object.clone(), self.listed_since());
        let priority = (self.permit.as_ref()).map_or(Priority::User, |_| Priority::Write);
        let connect = engine.connect.at(priority);
        let observing = engine.observe(&connect, &object, since);
        self.gathered.observed = Some(tokio::join!(observing, self.store_intent()).0?);
        // Other objects may have changed during the read.
        (self.gathered.plan, self.gathered.hold) = (None, None);
        Ok(())
    }

    async fn operation_of(&self, likely: Likely) -> Result<Option<Operation>, End> {
        let (engine, object) = (self.engine, &*self.object);
        let Some(collection) = object.id.kind.collection_in(object.last_parent_arn()) else {
            return Ok(None);
        };
        let change = match likely {
            Likely::Nothing => None,
            Likely::Edit(change) => Some(change),
            Likely::Claim { adopts } => {
                let (owner, since) = (engine.owner(&object.id), self.listed_since());
                let ids = engine.candidates(&engine.connect, object, &collection, since);
                let is_claimable = |id: &String| adopts || engine.directory.is_owned_by(id, &owner);
                ids.await?.iter().any(is_claimable).then_some(Change::Tag)
            }
        };
        Ok(change.map(|change| engine.connect.operation(&collection, change)))
    }

    async fn find_usage(&mut self, query: Query) -> Result<(), End> {
        let (asked_at, granted_at) = (Instant::now(), self.permit.as_ref().map(|it| it.1));
        let (engine, memory) = (self.engine, &mut self.memory);
        let usage = engine.usage(&self.object, &query, memory, granted_at).await;
        // The rest of a cycle cannot be deleted during a scan, so that time does not count against it.
        if let (Usage::Checking, Some(since)) = (&usage, &mut self.memory.emptied_at) {
            *since = asked_at;
        }
        self.gathered.usage.insert(query, usage);
        self.expire_observation(asked_at);
        Ok(())
    }

    async fn read_destination(&mut self, token: &str) -> Result<(), End> {
        let (asked_at, connect) = (Instant::now(), self.engine.connect.at(Priority::Write));
        let flow = self.engine.destination(&connect, token).await?;
        self.gathered.destinations.insert(token.into(), flow);
        self.expire_observation(asked_at);
        Ok(())
    }

    async fn ask_tests(&mut self) {
        let desired = (self.gathered.plan.as_ref()).and_then(|it| it.desired.as_ref().ok());
        let candidate = (
            self.object.clone(),
            desired.and_then(|it| it.content.version()),
        );
        let asked_at = Instant::now();
        self.gathered.hold = Some(self.engine.hold(&*self.context.cluster, candidate).await);
        self.expire_observation(asked_at);
    }

    /// The read has to be close to the write, however long it took to find out the rest.
    fn expire_observation(&mut self, asked_at: Instant) {
        if self.permit.is_some() && asked_at.elapsed() > FRESH {
            self.gathered.observed = None;
        }
    }

    /// Waits for a place in the quota. All that was gathered will be out of date by then.
    pub(super) async fn reserve(&mut self, operation: Operation) -> Result<(), End> {
        // It is dropped first, as there may be a thousand of us in line.
        (self.permit, self.gathered) = (None, Gathered::default());
        let context = self.context;
        let reserving = context.engine.connect.reserve(operation);
        let mut reserving = pin!(context.stop.run_until_cancelled(reserving));
        let permit = match timeout(PATIENCE, &mut reserving).await {
            Ok(permit) => permit,
            Err(_) => {
                let is_waiting = self.object.reason() == Some(Reason::DependencyNotReady);
                if is_waiting || !self.object.is_observed() {
                    let message = format!("Waiting for a place in the quota of {operation}.");
                    self.report(&Reason::Progressing.because(message)).await?;
                }
                reserving.await
            }
        };
        self.permit = Some((permit.ok_or(End::Interrupted)?, Instant::now()));
        Ok(())
    }
}

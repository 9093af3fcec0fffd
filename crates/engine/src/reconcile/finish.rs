//! Reports how a pass ended, and says when to run the next.

use std::time::Duration;

use connectflow_crds::Status;
use k8s_openapi::jiff::Timestamp;
use tokio::time::Instant;

use super::{End, Pass};
use crate::{Event, Kind, Reason, Verdict, report, sightings::Sighting, world::Topic};

impl Pass<'_> {
    pub(super) async fn finish(mut self, end: End, started: Instant) -> Option<Duration> {
        self.memory.notes.overwriting = false;
        let retry = match self.conclude(end, started).await {
            Ok(retry) => retry,
            Err(End::Cluster(error)) => {
                tracing::warn!(object = %self.object.id, %error, "cannot write to Kubernetes");
                Some(self.memory.fail(true))
            }
            // A lease that has lapsed may be renewed in time.
            Err(_) => Some(self.memory.fail(true)),
        };
        self.memory.inquiry.pause();
        for event in std::mem::take(&mut self.events) {
            // Notes quote flow content, which stays out of the log.
            tracing::info!(object = %self.object.id, event = event.reason);
            if let Err(error) = self.around.cluster.publish(&self.object, event).await {
                tracing::debug!(object = %self.object.id, %error, "cannot publish an event");
            }
        }
        retry
    }

    async fn conclude(&mut self, end: End, started: Instant) -> Result<Option<Duration>, End> {
        let (sightings, id) = (&self.engine.sightings, self.object.id.clone());
        let verdict = match end {
            End::Interrupted => return Err(end),
            End::Unchanged if self.engine.is_for_another_instance(&self.object) => return Ok(None),
            End::Unchanged => {
                self.publish(self.object.status.clone()).await?;
                return self.sync_finalizer().await.map(|()| None);
            }
            End::Released(why) => {
                // A version's heir has to read what it inherits.
                let family = self
                    .object
                    .module()
                    .map(Topic::Children)
                    .filter(|_| id.kind == Kind::Version);
                for relative in family
                    .iter()
                    .flat_map(|family| self.engine.world.view(&id).find(family))
                {
                    sightings.record(&relative.id, Instant::now(), Sighting::Outdated);
                    self.engine.world.wake(&relative.id);
                }
                self.set_finalizer(false).await?;
                self.events
                    .extend(why.map(|why| Event::normal("Retained", why)));
                return Ok(None);
            }
            // A failed read is neither drift nor deletion, and nothing was asked for that it holds up.
            End::Connect(error)
                if error.class.is_transient()
                    && self.object.is_settled()
                    && self.seen.is_none() =>
            {
                tracing::warn!(object = %id, operation = %error.operation, code = error.code, "cannot read from Connect");
                return Ok(Some(self.memory.fail(true)));
            }
            End::Connect(error) => Verdict::of_failure(&error),
            End::Cluster(error) => {
                Reason::ProgressingWithRetry.because(format!("{error}. Trying again."))
            }
            End::Settled(verdict) => verdict,
        };

        let is_done = verdict.reason == Reason::Succeeded && self.object.status.drift.is_empty();
        let sighting = match self.seen.take() {
            _ if self.object.spec.policies.suspend => Sighting::Outdated,
            _ if is_done => Sighting::AsReported,
            Some(seen) => Sighting::Seen(Box::new(seen)),
            None => Sighting::Outdated,
        };
        sightings.record(&id, Instant::now(), sighting);
        if is_done && self.has_seen_drift && self.has_written {
            self.events.push(Event::normal(
                "DriftCorrected",
                "Connect is equal to this object again.",
            ));
        }
        let ready = self
            .object
            .status
            .conditions
            .iter()
            .find(|condition| condition.type_ == "Ready");
        let is_news = ready.is_none_or(|ready| {
            ready.reason != verdict.reason.as_str() || ready.message != verdict.message
        });
        if is_news && !matches!(verdict.reason, Reason::Succeeded | Reason::Progressing) {
            let is_warning = !matches!(
                verdict.reason,
                Reason::DependencyNotReady | Reason::ReadOnly | Reason::Suspended
            );
            self.events.push(Event {
                is_warning,
                reason: verdict.reason.as_str(),
                note: verdict.message.clone(),
            });
        }
        self.around
            .monitor
            .reconciled(id.kind, verdict.reason, started.elapsed());

        let retry = self.retry(&verdict);
        let requested_at = self.object.request.requested_at.clone().or(self
            .object
            .status
            .last_handled_reconcile_at
            .clone());
        self.set_status(Status {
            last_handled_reconcile_at: requested_at,
            ..self.object.status.clone()
        });
        let finalized = self.sync_finalizer().await;
        self.report(&verdict).await?;
        finalized.map(|()| retry)
    }

    fn retry(&mut self, verdict: &Verdict) -> Option<Duration> {
        match (verdict.reason, &self.memory.refusal) {
            (_, Some(refusal)) if refusal.verdict == *verdict => {
                Some(refusal.until.saturating_duration_since(Instant::now()))
            }
            _ if verdict.polls => Some(self.engine.settings.drift_interval),
            (Reason::ProgressingWithRetry | Reason::InUse, _) => Some(self.memory.fail(true)),
            (Reason::AccessDenied | Reason::QuotaExceeded, _) => Some(self.memory.fail(false)),
            (Reason::Succeeded, _) => {
                self.memory.succeed();
                self.memory.notes = Default::default();
                None
            }
            _ => None,
        }
    }

    /// The finalizer follows the policy, for a resource that is ours.
    async fn sync_finalizer(&mut self) -> Result<(), End> {
        let latest = self
            .engine
            .world
            .get(&self.object.id)
            .ok_or(End::Interrupted)?;
        let Some(applied) = self
            .object
            .status
            .applied
            .as_ref()
            .filter(|_| self.object.status.arn.is_some())
        else {
            return Ok(());
        };
        let wanted = latest.deletes(applied.origin);
        if wanted != latest.has_finalizer()
            && !latest.request.terminating
            && !self.engine.settings.read_only
        {
            self.set_finalizer(wanted).await?;
        }
        Ok(())
    }

    pub(super) async fn report(&mut self, verdict: &Verdict) -> Result<(), End> {
        // Kubernetes keeps whole seconds, and a status must read back as it was written.
        let now = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
        let instance_arn = Some(self.engine.connect.instance().to_string());
        let status = Status {
            instance_arn,
            ..report::status(&self.object, verdict, now)
        };
        self.set_status(status.clone());
        self.publish(status).await
    }

    async fn publish(&mut self, status: Status) -> Result<(), End> {
        let latest = self
            .engine
            .world
            .get(&self.object.id)
            .ok_or(End::Interrupted)?;
        if latest.status != status {
            let status = self.memory.unpublished.insert(status);
            if !self.around.cluster.holds_lease() {
                return Err(End::Interrupted);
            }
            self.around.cluster.set_status(&self.object, status).await?;
        }
        self.memory.unpublished = None;
        Ok(())
    }
}

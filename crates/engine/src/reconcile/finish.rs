//! Reports how a pass ended, and says when to run the next.

use std::{sync::Arc, time::Duration};

use connectflow_manifest::Status;
use jiff::Timestamp;
use tokio::time::Instant;

use super::{End, Pass};
use crate::{
    ClusterError, Event, Reason, Verdict,
    decide::{Step, record},
    memory::LastSeen,
    report,
    verdict::Retry,
};

impl Pass<'_> {
    /// Returns when to run again, should nothing happen before.
    pub(super) async fn finish(&mut self, end: End, started: Instant) -> Option<Duration> {
        self.permit = None;
        let retry = self.conclude(end, started).await.unwrap_or_else(|end| {
            if let End::Cluster(error) = end {
                tracing::warn!(object = %self.object.id, %error, "cannot write to Kubernetes");
            }
            // A lease that has lapsed may be renewed in time.
            Some(self.memory.back_off(Retry::Soon))
        });
        for event in std::mem::take(&mut self.events) {
            // Notes quote flow content, which stays out of the log.
            tracing::info!(object = %self.object.id, event = event.reason);
            if let Err(error) = self.context.cluster.publish(&self.object, event).await {
                tracing::debug!(object = %self.object.id, %error, "cannot publish an event");
            }
        }
        retry
    }

    async fn conclude(&mut self, end: End, started: Instant) -> Result<Option<Duration>, End> {
        let verdict = match end {
            End::Interrupted => {
                let is_stored = self.latest()?.status == self.object.status;
                self.memory.unpublished = (!is_stored).then(|| self.object.status.clone().into());
                return Err(end);
            }
            End::Decided(Step::Settle(verdict)) => verdict,
            End::Decided(Step::Ignore(warning)) => {
                let is_first = !std::mem::replace(&mut self.memory.has_warned, true);
                let event = warning.map(|it| Event::warning("OtherInstance", it));
                self.events.extend(event.filter(|_| is_first));
                return Ok(None);
            }
            End::Decided(Step::Release(why)) => {
                self.set_finalizer(false).await?;
                (self.events).extend(why.map(|why| Event::normal("Retained", why)));
                return Ok(None);
            }
            End::Decided(_) => {
                self.publish().await?;
                return self.store_last_applied().await.map(|()| None);
            }
            // A failed read is neither drift nor deletion, and nothing was asked for that it holds up.
            End::Connect(error)
                if error.class.is_transient() && self.object.is_settled() && !self.has_written =>
            {
                let (operation, code) = (error.operation, error.code);
                tracing::warn!(object = %self.object.id, %operation, code, "cannot read from Connect");
                return Ok(Some(self.memory.back_off(Retry::Soon)));
            }
            End::Connect(error) => Verdict::of_failure(&error),
            End::Cluster(error) => Verdict::trying_again(error),
        };
        self.remember(&verdict);
        self.announce(&verdict, started);
        let retry = self.retry(&verdict);
        if let Some(requested_at) = self.object.request.requested_at.clone() {
            self.status_mut().last_handled_reconcile_at = Some(requested_at);
        }
        self.report(&verdict).await?;
        self.store_last_applied().await?;
        Ok(retry)
    }

    fn is_done(&self, verdict: &Verdict) -> bool {
        verdict.reason == Reason::Succeeded && self.object.status.drift.is_empty()
    }

    fn remember(&mut self, verdict: &Verdict) {
        let seen = match self.gathered.observed.take() {
            _ if self.object.spec.policies.suspend => LastSeen::Outdated,
            _ if self.is_done(verdict) => LastSeen::AsReported,
            Some(observed) => LastSeen::Observed(Arc::new(observed)),
            None => LastSeen::Outdated,
        };
        self.memory.see(Instant::now(), seen);
        // An edit that was interrupted may still have to be undone.
        if !matches!(verdict.reason, Reason::ProgressingWithRetry | Reason::Held) {
            self.memory.edit = None;
        }
        if verdict.reason == Reason::Succeeded {
            self.memory.succeed();
            self.memory.scan.take_if(|scan| !scan.is_open);
        }
    }

    fn announce(&mut self, verdict: &Verdict, started: Instant) {
        let (object, monitor) = (&*self.object, &self.context.monitor);
        monitor.reconciled(object.id.kind, verdict.reason, started.elapsed());
        if self.is_done(verdict) && self.has_seen_drift && self.has_written {
            monitor.drift_corrected(object.id.kind);
            let note = "Connect is equal to this object again.";
            self.events.push(Event::normal("DriftCorrected", note));
        }
        let note = report::message(object, verdict);
        let was_told = (object.condition("Ready")).is_some_and(|it| note.starts_with(&it.message));
        let event = match verdict.reason {
            reason if was_told && object.reason() == Some(reason) => return,
            Reason::Succeeded | Reason::Progressing => return,
            Reason::DependencyNotReady | Reason::ReadOnly | Reason::Suspended => Event::normal,
            _ => Event::warning,
        };
        self.events.push(event(verdict.reason.as_str(), note));
    }

    fn retry(&mut self, verdict: &Verdict) -> Option<Duration> {
        let now = Instant::now();
        let refusals = self.memory.refusals.iter().filter_map(|it| it.retry_at);
        let next_attempt = refusals.filter(|at| *at > now).min().map(|at| at - now);
        let own = match verdict.retry {
            Retry::Never => None,
            Retry::Poll => Some(self.engine.settings.drift_interval),
            Retry::Slowly if next_attempt.is_some() => None,
            retry => Some(self.memory.back_off(retry)),
        };
        own.into_iter().chain(next_attempt).min()
    }

    pub(super) async fn report(&mut self, verdict: &Verdict) -> Result<(), End> {
        // Kubernetes keeps whole seconds, and a status must read back as it was written.
        let now = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
        let mut status = report::status(&self.object, verdict, now);
        if self.object.unreadable_status.is_none() {
            status.instance_arn = Some(self.engine.connect.instance().to_string());
        }
        self.set_status(status);
        self.publish().await
    }

    /// Stores the status if it has news that must outlive a crash during the next write.
    pub(super) async fn store_intent(&mut self) -> Result<(), End> {
        if record::intent(&self.latest()?.status) != record::intent(&self.object.status) {
            self.publish().await?;
        }
        // An older CRD drops these fields. That is safe to go on from, except for an emptied flow.
        let emptied = |status: &Status| status.emptied.is_some();
        if emptied(&self.object.status) && !emptied(&self.latest()?.status) {
            let message = "The API server drops status.emptied; upgrade the CRDs";
            return Err(ClusterError(message.into()).into());
        }
        Ok(())
    }

    async fn publish(&mut self) -> Result<(), End> {
        let latest = self.latest()?;
        if latest.status != self.object.status {
            self.memory.unpublished = Some(self.object.status.clone().into());
            // A status that has become unreadable during this pass must not be replaced either.
            let is_as_read =
                latest.unreadable_status.is_some() == self.object.unreadable_status.is_some();
            if !is_as_read || !self.context.cluster.holds_lease() {
                return Err(End::Interrupted);
            }
            let (cluster, status) = (&self.context.cluster, self.object.status_json());
            cluster.set_status(&self.object, status).await?;
        }
        self.memory.unpublished = None;
        Ok(())
    }

    /// This comes last, so that it delays neither the write nor the report.
    async fn store_last_applied(&mut self) -> Result<(), End> {
        if let Some(revision) = self.with_facts(record::last_applied) {
            // After an upgrade every object waits here at once.
            self.gathered = Default::default();
            let cluster = &self.context.cluster;
            cluster.set_last_applied(&self.object, revision).await?;
        }
        Ok(())
    }
}

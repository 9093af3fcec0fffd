//! What is remembered of an object beside its status. A restart loses it, which costs some calls,
//! and the undoing of an edit that was half written at that moment.

use std::{mem::discriminant, sync::Arc, time::Duration};

use backon::{BackoffBuilder, ExponentialBuilder};
use connectflow_connect::{Change, Class, Unreadable};
use connectflow_manifest::Status;
use tokio::time::Instant;

use crate::{
    Verdict,
    decide::Purpose,
    object::Request,
    observed::{Live, Observed},
    usage::{Chain, ScanRequest},
    verdict::Retry,
};

#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// The request that the rest of this belongs to.
    pub request: Option<Request>,
    /// How new a listing must be.
    pub listed_since: Option<Instant>,
    /// A status that the API server did not take.
    pub unpublished: Option<Box<Status>>,
    /// What Connect held, and when. The sweep writes these two as well.
    pub last_seen: LastSeen,
    pub seen_at: Option<Instant>,
    /// The last refusal of each purpose.
    pub refusals: Vec<Refusal>,
    /// The edit that is being written.
    pub edit: Option<Arc<Edit>>,
    /// The last write read back as something else.
    pub has_mismatched: bool,
    /// The scan for users that the object waits for.
    pub scan: Option<ScanRequest>,
    /// The read that made the last scan useless.
    pub scan_failure: Option<Box<Unreadable>>,
    /// The uses that were found. Reading these few again shows whether the resource is still in use.
    pub uses: Vec<Chain>,
    /// Since when the resource has been emptied, and the rest of its cycle free to be deleted.
    pub emptied_at: Option<Instant>,
    pub has_warned: bool,
    failures: usize,
}

#[derive(Clone, Debug, Default)]
pub enum LastSeen {
    /// The status says all there is to say.
    #[default]
    AsReported,
    /// Kept for an object that is not settled. It saves a read each time that the object is woken,
    /// and the sweep wakes the object when it no longer holds.
    Observed(Arc<Observed>),
    /// Something has changed.
    Outdated,
}

/// A write that Connect refused. Until it is due again, it gets the same verdict without being sent.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub purpose: Purpose,
    pub change: Change,
    pub class: Class,
    pub verdict: Verdict,
    /// `None` if only a new request is worth another attempt.
    pub retry_at: Option<Instant>,
    /// Whether `retry_at` had come when this reconcile began.
    pub is_due: bool,
}

/// What it takes to undo an edit of several writes.
#[derive(Clone, Debug)]
pub struct Edit {
    pub before: Live,
    pub status_before: Status,
    /// The resource as the last write that was sent would leave it.
    pub attempted: Live,
}

impl Memory {
    /// Returns whether the request is a new one, for which all is tried afresh.
    pub fn take_request(&mut self, request: &Request) -> bool {
        let is_new = self.request.as_ref() != Some(request);
        if is_new {
            self.request = Some(request.clone());
            self.listed_since = Some(Instant::now());
            (self.scan, self.scan_failure, self.has_mismatched) = (None, None, false);
            self.uses.clear();
            self.succeed();
        }
        is_new
    }

    /// Returns whether it was taken, which it is not if something later is known.
    pub fn see(&mut self, at: Instant, seen: LastSeen) -> bool {
        let is_latest = self.seen_at <= Some(at);
        if is_latest {
            (self.seen_at, self.last_seen) = (Some(at), seen);
        }
        is_latest
    }

    /// The refusal that still stands for this purpose.
    pub fn refusal(&self, purpose: &Purpose) -> Option<&Refusal> {
        let mut refusals = self.refusals.iter();
        refusals.find(|refusal| refusal.purpose == *purpose && !refusal.is_due)
    }

    pub fn refuse(&mut self, refusal: Refusal) {
        (self.refusals).retain(|old| discriminant(&old.purpose) != discriminant(&refusal.purpose));
        self.refusals.push(refusal);
    }

    pub fn succeed(&mut self) {
        self.failures = 0;
        self.refusals.clear();
    }

    /// How long to wait after one more failure.
    pub fn back_off(&mut self, retry: Retry) -> Duration {
        let (first_millis, longest_seconds) = match retry {
            Retry::Slowly => (10_000, 300),
            Retry::Sparingly => (250, 300),
            Retry::Shortly => (250, 2),
            _ => (250, 20),
        };
        let mut delays = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(first_millis))
            .with_max_delay(Duration::from_secs(longest_seconds))
            .without_max_times()
            .build();
        let delay = delays.nth(self.failures);
        self.failures = (self.failures + 1).min(16);
        delay.unwrap_or_default()
    }
}

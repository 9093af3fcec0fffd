//! What an object's task remembers between reconciles. Losing it costs calls, never correctness.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use connectflow_crds::Status;
use tokio::time::Instant;

use crate::{Verdict, decide::Notes, object::Request, usage::Inquiry};

const SOON: ExponentialBuilder = backoff(Duration::from_millis(250), Duration::from_secs(20));
const SLOWLY: ExponentialBuilder = backoff(Duration::from_secs(10), Duration::from_secs(300));

pub struct Memory {
    pub request: Option<Request>,
    /// How new a listing must be.
    pub since: Instant,
    /// A status that the API server did not take.
    pub unpublished: Option<Status>,
    pub refusal: Option<Refusal>,
    pub notes: Notes,
    pub inquiry: Inquiry,
    pub has_warned: bool,
    failures: usize,
}

/// A write that Connect refused. Until its time has come, the same write gets the same answer unsent.
pub struct Refusal {
    pub attempt: String,
    pub verdict: Verdict,
    pub until: Instant,
}

impl Memory {
    pub fn new() -> Self {
        Self {
            request: None,
            since: Instant::now(),
            unpublished: None,
            refusal: None,
            notes: Notes::default(),
            inquiry: Inquiry::default(),
            has_warned: false,
            failures: 0,
        }
    }

    /// Returns whether the request is a new one, which starts afresh.
    pub fn note(&mut self, request: &Request) -> bool {
        let is_new = self.request.as_ref() != Some(request);
        if is_new {
            self.request = Some(request.clone());
            self.since = Instant::now();
            self.inquiry = Inquiry::default();
            self.succeed();
        }
        is_new
    }

    pub fn succeed(&mut self) {
        self.failures = 0;
        self.refusal = None;
    }

    /// How long to wait after one more failure.
    pub fn fail(&mut self, is_transient: bool) -> Duration {
        let delay = if is_transient { SOON } else { SLOWLY }
            .build()
            .nth(self.failures);
        self.failures = (self.failures + 1).min(16);
        delay.unwrap_or_default()
    }
}

const fn backoff(first: Duration, longest: Duration) -> ExponentialBuilder {
    ExponentialBuilder::new()
        .with_min_delay(first)
        .with_max_delay(longest)
        .without_max_times()
}

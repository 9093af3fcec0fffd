//! Our copy of one of the service's token buckets.
//!
//! A token is first held and only later spent, because a write reads the live resource in between.
//! Held tokens still take room in the bucket, as they do in the service's.

use std::time::Duration;

use tokio::time::Instant;

/// Calls do not arrive as evenly as they leave, so we stay this many tokens behind the service.
const JITTER_MARGIN: f64 = 0.3;
const SLOWDOWN: f64 = 0.6;
const LOWEST_SHARE: f64 = 0.05;
/// The share of the full rate that each answered call wins back.
const RECOVERY: f64 = 0.02;
/// After this long without throttling, the full rate is tried again.
const FORGET_AFTER: Duration = Duration::from_secs(60);
/// Calls that were under way together are throttled together, and count once.
const SAME_EPISODE: Duration = Duration::from_millis(200);

pub struct Bucket {
    full_rate: f64,
    burst: f64,
    share: f64,
    tokens: f64,
    held: f64,
    updated: Instant,
    throttled: Option<Instant>,
}

impl Bucket {
    pub fn new(rate: f64, burst: u32, now: Instant) -> Self {
        let burst = f64::from(burst.max(1));
        Self {
            full_rate: rate,
            burst,
            share: 1.0,
            tokens: burst,
            held: 0.0,
            updated: now,
            throttled: None,
        }
    }

    pub fn rate(&self) -> f64 {
        self.full_rate * self.share
    }

    /// When a token can be held with `spare` more left for others; `None` if that takes a release.
    pub fn free_at(&mut self, spare: f64, now: Instant) -> Option<Instant> {
        self.refill(now);
        let needed = self.held + (1.0 + spare).min(self.burst);
        let missing = needed - self.tokens;
        if missing < 1e-6 {
            return Some(now);
        }
        let wait = Duration::try_from_secs_f64(missing / self.rate()).ok()?;
        (needed <= self.burst).then(|| now + wait)
    }

    pub fn hold(&mut self) {
        self.held += 1.0;
    }

    pub fn release(&mut self) {
        self.held -= 1.0;
    }

    pub fn spend(&mut self, now: Instant) {
        self.refill(now);
        self.tokens = self.tokens.min(self.burst - JITTER_MARGIN) - 1.0;
    }

    pub fn answered(&mut self, now: Instant) {
        self.refill(now);
        self.share = (self.share + RECOVERY).min(1.0);
    }

    pub fn throttled(&mut self, now: Instant) {
        self.refill(now);
        self.tokens = self.tokens.min(0.0);
        if self.throttled.is_none_or(|last| now - last >= SAME_EPISODE) {
            self.share = (self.share * SLOWDOWN).max(LOWEST_SHARE);
            self.throttled = Some(now);
        }
    }

    fn refill(&mut self, now: Instant) {
        let elapsed = (now - self.updated).as_secs_f64();
        self.tokens = (self.tokens + elapsed * self.rate()).min(self.burst);
        self.updated = now;
        if self
            .throttled
            .is_some_and(|last| now - last >= FORGET_AFTER)
        {
            self.share = 1.0;
        }
    }
}

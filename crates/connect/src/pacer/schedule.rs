//! Who calls next. Pure: the time is an argument.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use tokio::time::Instant;

use super::{Priority, Quota, bucket::Bucket};
use crate::Operation;

/// Throttling may mean that all operations share one quota, which background work then leaves alone
/// for the time of this many calls. A fixed time would stop it for good at a high rate, where even rare
/// throttling comes often.
const BACKGROUND_PAUSE: f64 = 4.0;

struct Line<W> {
    waiters: VecDeque<W>,
    /// Serving the two ends in turn keeps an urgent edit from waiting behind a bulk apply, and
    /// starves nobody.
    newest_next: bool,
    served: u64,
}

pub struct Schedule<W> {
    quota: Quota,
    buckets: BTreeMap<Operation, Bucket>,
    total: Option<Bucket>,
    lines: BTreeMap<(Priority, Operation), Line<W>>,
    grants: u64,
    next_trickle: Instant,
    background_from: Instant,
}

pub enum Turn<W> {
    Granted(Operation, W),
    /// Nothing can go before this time, or, without one, before something changes.
    Wait(Option<Instant>),
}

impl<W> Schedule<W> {
    pub fn new(quota: Quota, now: Instant) -> Self {
        Self {
            quota,
            buckets: BTreeMap::new(),
            total: quota
                .total_rate
                .map(|rate| Bucket::new(rate, quota.burst, now)),
            lines: BTreeMap::new(),
            grants: 0,
            next_trickle: now,
            background_from: now,
        }
    }

    pub fn enqueue(&mut self, operation: Operation, priority: Priority, waiter: W, now: Instant) {
        let Quota { rate, burst, .. } = self.quota;
        self.buckets
            .entry(operation)
            .or_insert_with(|| Bucket::new(rate, burst, now));
        let line = self
            .lines
            .entry((priority, operation))
            .or_insert_with(|| Line {
                waiters: VecDeque::new(),
                newest_next: false,
                served: 0,
            });
        line.waiters.push_back(waiter);
    }

    pub fn is_waited_for(&self, operation: Operation) -> bool {
        self.lines
            .keys()
            .any(|(_, waited_for)| *waited_for == operation)
    }

    pub fn next(&mut self, now: Instant) -> Turn<W> {
        let mut order: Vec<_> = self
            .lines
            .iter()
            .map(|(key, line)| (key.0, line.served, key.1))
            .collect();
        order.sort_unstable();
        let mut earliest: Option<Instant> = None;
        for (priority, _, operation) in order {
            match self.free_at(operation, priority, now) {
                Some(at) if at <= now => {
                    if let Some(waiter) = self.grant(operation, priority, now) {
                        return Turn::Granted(operation, waiter);
                    }
                }
                Some(at) => earliest = Some(earliest.map_or(at, |known| known.min(at))),
                None => {}
            }
        }
        Turn::Wait(earliest)
    }

    fn free_at(
        &mut self,
        operation: Operation,
        priority: Priority,
        now: Instant,
    ) -> Option<Instant> {
        let (spare, not_before) = match priority {
            Priority::Write | Priority::User => (0.0, now),
            Priority::Sweep => (1.0, self.background_from),
            Priority::Trickle => (1.0, self.background_from.max(self.next_trickle)),
        };
        let own = self.buckets.get_mut(&operation)?.free_at(spare, now)?;
        let shared = match &mut self.total {
            // Room for the reads and the write of one change.
            Some(total) => total.free_at(spare * 2.0, now)?,
            None => now,
        };
        Some(own.max(shared).max(not_before))
    }

    fn grant(&mut self, operation: Operation, priority: Priority, now: Instant) -> Option<W> {
        self.grants += 1;
        let line = self.lines.get_mut(&(priority, operation))?;
        let waiter = if line.newest_next {
            line.waiters.pop_back()
        } else {
            line.waiters.pop_front()
        };
        line.newest_next = priority == Priority::User && !line.newest_next;
        line.served = self.grants;
        if line.waiters.is_empty() {
            self.lines.remove(&(priority, operation));
        }

        let bucket = self.buckets.get_mut(&operation)?;
        bucket.hold();
        let mut rate = bucket.rate();
        // Spent at once: writes that held the shared tokens would starve the reads that they need.
        if let Some(total) = &mut self.total {
            total.spend(now);
            rate = rate.min(total.rate());
        }
        if priority == Priority::Trickle {
            self.next_trickle = now + Duration::try_from_secs_f64(2.0 / rate).unwrap_or_default();
        }
        waiter
    }

    /// Ends a hold, with a call or without one.
    pub fn release(&mut self, operation: Operation, called: bool, now: Instant) {
        if let Some(bucket) = self.buckets.get_mut(&operation) {
            bucket.release();
            if called {
                bucket.spend(now);
            }
        }
    }

    pub fn record(&mut self, operation: Operation, throttled: bool, now: Instant) {
        for bucket in self
            .buckets
            .get_mut(&operation)
            .into_iter()
            .chain(&mut self.total)
        {
            if throttled {
                bucket.throttled(now);
            } else {
                bucket.answered(now);
            }
        }
        if throttled {
            let pause = Duration::try_from_secs_f64(BACKGROUND_PAUSE / self.quota.rate);
            self.background_from = now + pause.unwrap_or_default();
        }
    }
}

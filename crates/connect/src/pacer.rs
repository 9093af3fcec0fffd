//! Keeps all calls within the quota: a bucket per operation, users before sweeps, slower when throttled.

mod bucket;
mod schedule;

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::{
    sync::{Notify, oneshot},
    time::{Instant, timeout_at},
};

use self::schedule::{Schedule, Turn};
use crate::Operation;

#[derive(Clone, Copy, Debug)]
pub struct Quota {
    /// Calls a second, for each operation.
    pub rate: f64,
    pub burst: u32,
    /// Calls a second for all operations together.
    pub total_rate: Option<f64>,
}

impl Default for Quota {
    /// What AWS gives an account in a region.
    fn default() -> Self {
        Self {
            rate: 2.0,
            burst: 5,
            total_rate: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// The reads of a write that already has its place.
    Write,
    /// Someone is waiting for it.
    User,
    /// Uses what users leave.
    Sweep,
    /// As `Sweep`, and at no more than half the rate.
    Trickle,
}

/// A place in the quota for one call. Dropping it gives the place back.
pub struct Permit {
    pacer: Pacer,
    operation: Operation,
    called: bool,
}

#[derive(Clone)]
pub(crate) struct Pacer(Arc<Shared>);

struct Shared {
    schedule: Mutex<Schedule<oneshot::Sender<Permit>>>,
    changed: Arc<Notify>,
}

impl Pacer {
    pub fn start(quota: Quota) -> Self {
        let changed = Arc::new(Notify::new());
        let schedule = Mutex::new(Schedule::new(quota, Instant::now()));
        let shared = Arc::new(Shared {
            schedule,
            changed: changed.clone(),
        });
        tokio::spawn(dispatch(Arc::downgrade(&shared), changed));
        Self(shared)
    }

    pub async fn reserve(&self, operation: Operation, priority: Priority) -> Permit {
        let (sender, receiver) = oneshot::channel();
        self.0
            .schedule
            .lock()
            .enqueue(operation, priority, sender, Instant::now());
        self.0.changed.notify_one();
        match receiver.await {
            Ok(permit) => permit,
            // The schedule outlives `self`, and answers every waiter that it takes off a line.
            Err(_) => std::future::pending().await,
        }
    }

    pub fn is_waited_for(&self, operation: Operation) -> bool {
        self.0.schedule.lock().is_waited_for(operation)
    }

    pub fn record(&self, operation: Operation, throttled: bool) {
        self.0
            .schedule
            .lock()
            .record(operation, throttled, Instant::now());
    }

    /// Serves all who can go now, and says when the next one can.
    fn serve(&self) -> Option<Instant> {
        loop {
            let turn = self.0.schedule.lock().next(Instant::now());
            match turn {
                Turn::Granted(operation, waiter) => {
                    // If the waiter has left, the permit is dropped and so released.
                    let _ = waiter.send(Permit {
                        pacer: self.clone(),
                        operation,
                        called: false,
                    });
                }
                Turn::Wait(until) => return until,
            }
        }
    }
}

async fn dispatch(shared: Weak<Shared>, changed: Arc<Notify>) {
    while let Some(next) = shared.upgrade().map(|shared| Pacer(shared).serve()) {
        match next {
            Some(at) => drop(timeout_at(at, changed.notified()).await),
            None => changed.notified().await,
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.changed.notify_one();
    }
}

impl Permit {
    pub fn operation(&self) -> Operation {
        self.operation
    }

    pub(crate) fn spend(mut self) {
        self.called = true;
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.pacer
            .0
            .schedule
            .lock()
            .release(self.operation, self.called, Instant::now());
        self.pacer.0.changed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tokio::{task::JoinSet, time::sleep};

    use super::*;

    const READ: Operation = Operation("Read");
    const WRITE: Operation = Operation("Write");

    /// Seconds until the last of `count` calls has gone.
    async fn calls(pacer: &Pacer, operation: Operation, priority: Priority, count: usize) -> f64 {
        let start = Instant::now();
        let mut tasks = JoinSet::new();
        for _ in 0..count {
            let pacer = pacer.clone();
            tasks.spawn(async move { pacer.reserve(operation, priority).await.spend() });
        }
        tasks.join_all().await;
        start.elapsed().as_secs_f64()
    }

    #[tokio::test(start_paused = true)]
    async fn each_operation_runs_at_the_floor_of_its_own_quota() {
        let pacer = Pacer::start(Quota::default());
        let (reads, writes) = tokio::join!(
            calls(&pacer, READ, Priority::User, 100),
            calls(&pacer, WRITE, Priority::User, 100)
        );
        assert!(
            (47.5..47.8).contains(&reads) && (47.5..47.8).contains(&writes),
            "{reads} {writes}"
        );
    }

    #[tokio::test(start_paused = true)]
    async fn a_total_rate_is_shared() {
        let pacer = Pacer::start(Quota {
            total_rate: Some(2.0),
            ..Quota::default()
        });
        let (reads, writes) = tokio::join!(
            calls(&pacer, READ, Priority::User, 50),
            calls(&pacer, WRITE, Priority::User, 50)
        );
        assert!(
            (47.5..47.8).contains(&reads.max(writes)),
            "{reads} {writes}"
        );
    }

    #[tokio::test(start_paused = true)]
    async fn a_trickle_takes_half_the_rate() {
        let pacer = Pacer::start(Quota::default());
        assert!((20.0..20.1).contains(&calls(&pacer, READ, Priority::Trickle, 21).await));
    }

    #[tokio::test(start_paused = true)]
    async fn a_latecomer_waits_for_neither_a_sweep_nor_a_bulk_apply() {
        for (crowd, limit) in [(Priority::Sweep, 0.01), (Priority::User, 1.01)] {
            let pacer = Pacer::start(Quota::default());
            let (_, waited) = tokio::join!(calls(&pacer, READ, crowd, 100), async {
                sleep(Duration::from_secs(10)).await;
                calls(&pacer, READ, Priority::User, 1).await
            });
            assert!(waited < limit, "{crowd:?}: {waited}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn permits_held_for_long_do_not_add_up_to_more_than_the_burst() {
        let pacer = Pacer::start(Quota::default());
        let mut held = Vec::new();
        for _ in 0..5 {
            held.push(pacer.reserve(WRITE, Priority::User).await);
        }
        sleep(Duration::from_secs(10)).await;
        held.into_iter().for_each(Permit::spend);
        assert!(calls(&pacer, WRITE, Priority::User, 1).await >= 0.5);
    }

    #[tokio::test(start_paused = true)]
    async fn an_unused_permit_costs_nothing() {
        let pacer = Pacer::start(Quota::default());
        let start = Instant::now();
        for _ in 0..50 {
            drop(pacer.reserve(WRITE, Priority::User).await);
        }
        assert_eq!(start.elapsed(), Duration::ZERO);
    }

    #[tokio::test(start_paused = true)]
    async fn at_a_high_rate_a_throttled_call_each_second_does_not_stop_background_work() {
        let pacer = Pacer::start(Quota {
            rate: 20.0,
            ..Quota::default()
        });
        let throttling = async {
            for _ in 0..60 {
                pacer.record(WRITE, true);
                sleep(Duration::from_secs(1)).await;
            }
        };
        let ((), took) = tokio::join!(throttling, calls(&pacer, READ, Priority::Sweep, 200));
        assert!(took < 12.0, "{took}");
    }

    #[tokio::test(start_paused = true)]
    async fn throttling_slows_the_operation_for_a_while() {
        let pacer = Pacer::start(Quota::default());
        calls(&pacer, READ, Priority::User, 1).await;
        pacer.record(READ, true);
        assert!(calls(&pacer, READ, Priority::User, 10).await > 8.0);
        sleep(Duration::from_secs(61)).await;
        assert!(calls(&pacer, READ, Priority::User, 10).await < 3.0);
    }
}

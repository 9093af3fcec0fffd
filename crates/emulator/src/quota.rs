//! The rate quota, which all instances and callers share.

use std::collections::HashMap;

use tokio::time::Instant;

/// `rate` is in calls a second; `burst` is how many may come at once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Quota {
    #[default]
    Off,
    PerOperation {
        rate: f64,
        burst: u32,
    },
    Shared {
        rate: f64,
        burst: u32,
    },
}

impl Quota {
    /// Connect's documented quota, read as a bucket for each operation.
    pub const PER_OPERATION: Self = Self::PerOperation {
        rate: 2.0,
        burst: 5,
    };
    /// Connect's documented quota, read as one bucket for all operations.
    pub const SHARED: Self = Self::Shared {
        rate: 2.0,
        burst: 5,
    };
}

#[derive(Default)]
pub(crate) struct Buckets(HashMap<&'static str, Bucket>);

struct Bucket {
    tokens: f64,
    filled_at: Instant,
}

impl Buckets {
    /// Takes a token if there is one. A throttled call costs nothing.
    pub fn admit(&mut self, quota: Quota, operation: &'static str) -> bool {
        // A caller that keeps exactly to the rate must not lose to rounding.
        const ONE_TOKEN: f64 = 1.0 - 1e-6;
        let (key, rate, burst) = match quota {
            Quota::Off => return true,
            Quota::PerOperation { rate, burst } => (operation, rate, f64::from(burst)),
            Quota::Shared { rate, burst } => ("", rate, f64::from(burst)),
        };
        let now = Instant::now();
        let bucket = self.0.entry(key).or_insert(Bucket {
            tokens: burst,
            filled_at: now,
        });
        bucket.tokens = burst.min(bucket.tokens + (now - bucket.filled_at).as_secs_f64() * rate);
        bucket.filled_at = now;
        let admitted = bucket.tokens >= ONE_TOKEN;
        if admitted {
            bucket.tokens -= 1.0;
        }
        admitted
    }
}

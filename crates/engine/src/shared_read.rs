//! One read that serves all who ask at about the same time.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::time::Instant;

pub struct SharedRead<T, E> {
    /// The last result, and when its read began: it shows all that happened before.
    latest: Mutex<Option<(Instant, Arc<T>)>>,
    /// Held while reading. Keeps the last failure, so that those in line do not each repeat it.
    reader: tokio::sync::Mutex<Option<(Instant, E)>>,
}

impl<T, E> Default for SharedRead<T, E> {
    fn default() -> Self {
        Self {
            latest: Mutex::default(),
            reader: tokio::sync::Mutex::default(),
        }
    }
}

impl<T, E: Clone> SharedRead<T, E> {
    /// As if `value` had been read just now.
    pub fn holding(value: T) -> Self {
        Self {
            latest: Mutex::new(Some((Instant::now(), Arc::new(value)))),
            ..Self::default()
        }
    }

    /// The last result, if its read began no earlier than `since`.
    pub fn cached(&self, since: Option<Instant>) -> Option<Arc<T>> {
        let (read_at, value) = self.latest.lock().clone()?;
        (Some(read_at) >= since).then_some(value)
    }

    /// A result whose read began no earlier than `since`. `read` is awaited only if there is none,
    /// and no read has failed after `asked_at`.
    pub async fn since(
        &self,
        since: Instant,
        asked_at: Instant,
        read: impl Future<Output = Result<T, E>>,
    ) -> Result<Arc<T>, E> {
        if let Some(value) = self.cached(Some(since)) {
            return Ok(value);
        }
        let mut failure = self.reader.lock().await;
        if let Some(value) = self.cached(Some(since)) {
            return Ok(value);
        }
        if let Some((_, error)) = failure.as_ref().filter(|(at, _)| *at > asked_at) {
            return Err(error.clone());
        }
        let read_at = Instant::now();
        let result = Box::pin(read).await;
        let value = result.inspect_err(|error| *failure = Some((Instant::now(), error.clone())));
        let value = Arc::new(value?);
        *self.latest.lock() = Some((read_at, value.clone()));
        Ok(value)
    }
}

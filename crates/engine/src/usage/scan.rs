//! Reads everything that could be using a resource, once for all who wait.

use std::{
    collections::{BTreeSet, HashSet},
    sync::Arc,
    time::Duration,
};

use connectflow_connect::{Priority, Unreadable, UserKind};
use futures::future::join_all;
use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    time::{Instant, sleep},
};

use super::{
    SCAN_LIFE,
    graph::{Readings, Users},
};
use crate::{Engine, shared_read::SharedRead, world::Topic};

/// The objects of one `kubectl delete` arrive one by one.
const GATHERING: Duration = Duration::from_millis(300);

pub struct Scan {
    pub started: Instant,
    pub finished: Instant,
    pub readings: Readings,
}

#[derive(Default)]
pub struct Scanner {
    /// These are read again just before each deletion.
    pub(super) associations: SharedRead<Users, Unreadable>,
    state: Mutex<State>,
    requested: Notify,
}

#[derive(Default)]
struct State {
    wanted: BTreeSet<UserKind>,
    running: Option<(Instant, BTreeSet<UserKind>)>,
    latest: Option<Arc<Scan>>,
    /// What we have deleted since the latest scan began.
    deleted: HashSet<String>,
}

impl Scanner {
    /// The latest scan, for as long as it can show that a resource is unused.
    pub(super) fn alive(&self) -> Option<Arc<Scan>> {
        let latest = self.state.lock().latest.clone();
        latest.filter(|it| it.finished.elapsed() < SCAN_LIFE)
    }

    /// Makes sure that a scan of these kinds begins, or has begun, no earlier than `since`.
    pub(super) fn request(&self, kinds: &BTreeSet<UserKind>, since: Instant) {
        let mut state = self.state.lock();
        let running = state.running.as_ref();
        if running.is_none_or(|(started, running)| *started < since || !kinds.is_subset(running)) {
            state.wanted.extend(kinds);
            self.requested.notify_one();
        }
    }

    /// Whether a scan is under way or has been asked for, so that its end will be announced.
    pub(super) fn is_busy(&self) -> bool {
        let state = self.state.lock();
        state.running.is_some() || !state.wanted.is_empty()
    }

    pub fn note_deleted(&self, token: &str) {
        self.state.lock().deleted.insert(token.into());
    }

    pub(super) fn is_deleted(&self, token: &str) -> bool {
        self.state.lock().deleted.contains(token)
    }
}

impl Engine {
    pub(crate) async fn scan_on_request(&self) {
        loop {
            // A panic may have left a scan half done.
            let is_idle = self.scanner.state.lock().running.is_none();
            if is_idle {
                self.scanner.requested.notified().await;
            }
            sleep(GATHERING).await;
            self.scan().await;
        }
    }

    /// Makes the scan that has been asked for, if any, and wakes those who wait for it.
    pub(crate) async fn scan(&self) {
        let (started, alive) = (Instant::now(), self.scanner.alive());
        let (kinds, long_gone) = {
            let mut state = self.scanner.state.lock();
            let mut kinds = std::mem::take(&mut state.wanted);
            kinds.extend(state.running.take().into_iter().flat_map(|it| it.1));
            if kinds.is_empty() {
                return;
            }
            // Others may still be relying on the scan that this one replaces.
            kinds.extend(alive.iter().flat_map(|scan| scan.readings.keys()));
            state.running = Some((started, kinds.clone()));
            (kinds, state.deleted.clone())
        };
        let connect = &self.connect.at(Priority::Sweep);
        let read = |kind: UserKind| async move {
            let users = connect.users(kind, &self.unlisted_ids(kind)).await;
            (kind, users.map(|users| Arc::new(Users::new(users))))
        };
        let readings = join_all(kinds.into_iter().map(read)).await;
        let mut state = self.scanner.state.lock();
        state.running = None;
        state.deleted.retain(|token| !long_gone.contains(token));
        state.latest = Some(Arc::new(Scan {
            started,
            finished: Instant::now(),
            readings: readings.into_iter().collect(),
        }));
        drop(state);
        self.world.announce(&Topic::Scan);
    }

    /// Our own resources are read by id too, where a listing may leave out what is archived.
    fn unlisted_ids(&self, kind: UserKind) -> Vec<String> {
        let mut objects = self.world.objects();
        objects.retain(|it| it.id.kind.descriptor().unlisted_users.contains(&kind));
        objects.retain(|it| self.other_instance(it).is_none());
        let tokens = objects.iter().filter_map(|it| it.token());
        tokens.map(Into::into).collect()
    }
}

//! One reconcile, for every kind: do what `decide` says until it settles, and then report.

mod act;
mod finish;
mod gather;

use std::{convert::identity, sync::Arc};

use connectflow_connect::Permit;
use connectflow_manifest::{DriftEntry, Status};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::{
    Cluster, ClusterError, Engine, Event, Monitor, Object, ObjectId, Reason,
    decide::{Decision, Facts, Gathered, Need, Step, decide},
    memory::{LastSeen, Memory},
    report,
    resolve::Answers,
    supervise,
    world::Handle,
};

/// A reconcile that has taken this many steps makes way, and goes on later.
const MAX_STEPS: usize = 300;

pub struct Context {
    pub engine: Engine,
    pub cluster: Arc<dyn Cluster>,
    pub monitor: Arc<dyn Monitor>,
    pub stop: CancellationToken,
}

struct Pass<'a> {
    context: &'a Context,
    engine: &'a Engine,
    /// With the status as it stands now, which is published when the pass ends.
    object: Arc<Object>,
    memory: Memory,
    gathered: Gathered,
    /// A place in the quota for the next write, and when it was granted.
    permit: Option<(Permit, Instant)>,
    answers: Answers,
    events: Vec<Event>,
    /// The drift that the last event told of. An attempt at a deletion takes it out of the status.
    announced_drift: Vec<DriftEntry>,
    has_seen_drift: bool,
    has_written: bool,
    /// Whether a refusal has already been put down to an out-of-date read.
    has_looked_again: bool,
}

/// Why a pass ends.
#[derive(derive_more::From)]
enum End {
    /// A step after which there is nothing to decide.
    Decided(Step),
    Connect(connectflow_connect::Error),
    Cluster(ClusterError),
    /// The object is gone, the lease is, or we are shutting down.
    Interrupted,
}

/// Reconciles one object whenever it is woken, for as long as it exists.
pub async fn run(context: Arc<Context>, id: ObjectId, handle: Arc<Handle>) {
    let reconciling = || async {
        while let Some(object) = context.engine.world.begin(&id, &handle) {
            // Boxed, so that an idle object's task is small.
            let retry = Box::pin(async {
                let mut pass = Pass::new(&context, object, handle.memory());
                let started = Instant::now();
                let end = pass.run().await.map_or_else(identity, End::Decided);
                let retry = Box::pin(pass.finish(end, started)).await;
                handle.remember(pass.memory);
                retry
            });
            let retry = retry.await;
            tokio::select! {
                biased;
                () = context.stop.cancelled() => return,
                () = handle.woken() => {}
                () = sleep(retry.unwrap_or_default()), if retry.is_some() => {}
            }
        }
    };
    supervise("reconcile", &*context.monitor, reconciling).await;
}

impl<'a> Pass<'a> {
    fn new(context: &'a Context, mut object: Arc<Object>, mut memory: Memory) -> Self {
        if let Some(status) = &memory.unpublished {
            Arc::make_mut(&mut object).status.clone_from(status);
        }
        let (is_new_request, now) = (memory.take_request(&object.request), Instant::now());
        for refusal in &mut memory.refusals {
            refusal.is_due = refusal.retry_at.is_some_and(|at| at <= now);
        }
        // What waits only for other objects need not read Connect each time that one of them changes.
        let may_reuse = !is_new_request
            && object.spec.parent.is_none()
            // Until it has a resource, its subject may come to stand for another.
            && (object.spec.subject.is_none() || object.status.id.is_some())
            && matches!(object.reason(), Some(Reason::DependencyNotReady | Reason::Succeeded));
        let mut gathered = Gathered::default();
        match &memory.last_seen {
            LastSeen::AsReported if object.is_settled() => {}
            LastSeen::Observed(it) if may_reuse => gathered.observed = Some((**it).clone()),
            _ => memory.listed_since = Some(now),
        }
        Self {
            context,
            engine: &context.engine,
            announced_drift: object.status.drift.clone(),
            object,
            memory,
            gathered,
            permit: None,
            answers: Answers::new(),
            events: Vec::new(),
            has_seen_drift: false,
            has_written: false,
            has_looked_again: false,
        }
    }

    /// Takes steps until one ends the pass, and returns that.
    async fn run(&mut self) -> Result<Step, End> {
        // What a reference means can depend on whether the object's own resource can be called.
        let standing = |status: &Status| (status.arn.clone(), status.not_callable);
        for _ in 0..MAX_STEPS {
            self.catch_up()?;
            let Decision { status, step } = self.with_facts(decide);
            let before = standing(&self.object.status);
            let is_plan_stale = self.gathered.plan.is_some() && standing(&status) != before;
            if !matches!(step, Step::Need(_)) {
                self.note_drift(&status);
                self.set_status(status);
            }
            match step {
                // After a restart every object waits here for a listing, so the other steps are boxed.
                Step::Need(Need::Plan) => self.plan().await?,
                Step::Need(need) => Box::pin(self.gather(need)).await?,
                _ if is_plan_stale => {}
                Step::SetFinalizer(present) => self.set_finalizer(present).await?,
                Step::Write(write) => Box::pin(self.act(*write)).await?,
                last => return Ok(last),
            }
            if standing(&self.object.status) != before {
                self.gathered.plan = None;
            }
        }
        let message = "Connect is throttling us, or keeps changing. Trying again.";
        Ok(Reason::ProgressingWithRetry.because(message).into())
    }

    fn with_facts<T>(&self, function: impl FnOnce(&Facts<'_>) -> T) -> T {
        let (observed, emptied_at) = (self.gathered.observed.as_ref(), self.memory.emptied_at);
        let mut related = self.engine.related(&self.object, observed);
        related.emptied_for = emptied_at.map(|at| at.elapsed()).unwrap_or_default();
        function(&Facts {
            object: &self.object,
            settings: &self.engine.settings,
            memory: &self.memory,
            related: &related,
            gathered: &self.gathered,
        })
    }

    /// The object as the API server has it, unless it is gone.
    fn latest(&self) -> Result<Arc<Object>, End> {
        let latest = self.engine.world.get(&self.object.id);
        (latest.filter(|it| it.uid == self.object.uid)).ok_or(End::Interrupted)
    }

    /// Takes in changes to the object, keeping our status. A new request is decided afresh.
    fn catch_up(&mut self) -> Result<(), End> {
        let mut latest = self.latest()?;
        if latest.resource_version != self.object.resource_version {
            // One that could not be read may have been mended.
            if self.object.unreadable_status.is_none() {
                Arc::make_mut(&mut latest).status = self.object.status.clone();
            }
            self.object = latest;
        }
        if self.memory.take_request(&self.object.request) {
            self.gathered = Gathered::default();
        }
        Ok(())
    }

    fn set_status(&mut self, status: Status) {
        let emptied = status.emptied.as_ref().filter(|it| !it.backups.is_empty());
        self.memory.emptied_at =
            emptied.map(|_| self.memory.emptied_at.unwrap_or_else(Instant::now));
        *self.status_mut() = status;
    }

    fn status_mut(&mut self) -> &mut Status {
        &mut Arc::make_mut(&mut self.object).status
    }

    /// Lets one of the functions of [`record`](crate::decide::record) change the status.
    fn record(&mut self, change: impl FnOnce(&Facts<'_>, &mut Status)) {
        let mut status = self.object.status.clone();
        self.with_facts(|facts| change(facts, &mut status));
        self.set_status(status);
    }

    async fn set_finalizer(&mut self, present: bool) -> Result<(), End> {
        let latest = self.latest()?;
        Ok(self.context.cluster.set_finalizer(&latest, present).await?)
    }

    fn note_drift(&mut self, status: &Status) {
        if status.drift.is_empty() {
            return;
        }
        self.has_seen_drift = true;
        let known = &self.announced_drift;
        if known.is_empty() || (!self.has_written && *known != status.drift) {
            self.announced_drift.clone_from(&status.drift);
            self.context.monitor.drift_detected(self.object.id.kind);
            let note = report::drift_message(status);
            self.events.push(Event::warning("DriftDetected", note));
        }
    }

    fn listed_since(&self) -> Instant {
        self.memory.listed_since.unwrap_or_else(Instant::now)
    }
}

//! One reconcile, for every kind: observe, decide and act until there is nothing to do; then report.

mod act;
mod finish;
mod memory;
mod refusal;

use std::{cell::RefCell, pin::pin, sync::Arc, time::Duration};

use connectflow_connect::{Change, Operation, Permit, Priority};
use connectflow_crds::{AdoptionPolicy, DeletionPolicy, Status};
use tokio::{
    sync::Notify,
    time::{Instant, sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use self::memory::Memory;
use crate::{
    Cluster, ClusterError, Engine, Event, Kind, Monitor, Object, ObjectId, Reason, Verdict,
    decide::{self, Decision, Step},
    observe::Observation,
    plan::Plan,
    resolve::Strangers,
    sightings::Sighting,
};

/// A reconcile that has taken this many steps makes way, and goes on later.
const MAX_STEPS: usize = 60;
/// A change that waits longer than this for the quota says so.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Surroundings {
    pub engine: Engine,
    pub cluster: Arc<dyn Cluster>,
    pub monitor: Arc<dyn Monitor>,
    pub stop: CancellationToken,
}

struct Pass<'a> {
    around: &'a Surroundings,
    engine: &'a Engine,
    memory: &'a mut Memory,
    /// With the status as it stands now, which is published when the pass ends.
    object: Arc<Object>,
    seen: Option<Observation>,
    strangers: Strangers,
    events: Vec<Event>,
    has_seen_drift: bool,
    has_written: bool,
    /// Refusals that may only mean that we had not seen enough.
    surprises: usize,
}

/// Why a pass ends.
enum End {
    Unchanged,
    Settled(Verdict),
    Released(Option<String>),
    Connect(connectflow_connect::Error),
    Cluster(ClusterError),
    /// The object is gone, the lease is, or we are shutting down.
    Interrupted,
}

impl From<connectflow_connect::Error> for End {
    fn from(error: connectflow_connect::Error) -> Self {
        Self::Connect(error)
    }
}

impl From<ClusterError> for End {
    fn from(error: ClusterError) -> Self {
        Self::Cluster(error)
    }
}

/// Reconciles one object whenever its bell rings, for as long as it exists.
pub async fn tend(around: Arc<Surroundings>, id: ObjectId, bell: Arc<Notify>) {
    let mut memory = Memory::new();
    while let Some(object) = around.engine.world.begin(&id, &bell) {
        // Boxed, so that an idle object's task is small.
        let retry = Box::pin(reconcile(&around, object, &mut memory)).await;
        tokio::select! {
            biased;
            () = around.stop.cancelled() => return,
            () = bell.notified() => {}
            () = sleep(retry.unwrap_or_default()), if retry.is_some() => {}
        }
    }
    if around.engine.world.get(&id).is_none() {
        around.engine.sightings.forget(&id);
    }
}

/// Returns when to run again, should nothing happen before.
async fn reconcile(
    around: &Surroundings,
    object: Arc<Object>,
    memory: &mut Memory,
) -> Option<Duration> {
    let started = Instant::now();
    let mut pass = Pass {
        around,
        engine: &around.engine,
        memory,
        object,
        seen: None,
        strangers: Strangers::new(),
        events: Vec::new(),
        has_seen_drift: false,
        has_written: false,
        surprises: 0,
    };
    if let Some(status) = pass.memory.unpublished.clone() {
        pass.set_status(status);
    }
    let Err(end) = pass.run().await;
    pass.finish(end, started).await
}

impl Pass<'_> {
    async fn run(&mut self) -> Result<std::convert::Infallible, End> {
        let mut may_be_settled = self.recall();
        self.without_connect().await?;
        self.memory.inquiry.review(&self.engine.connect).await?;

        let mut permit: Option<Permit> = None;
        if self.seen.is_none() {
            let plan = self.plan().await?;
            may_be_settled &= self.is_settled(&plan);
            if may_be_settled {
                return Err(End::Unchanged);
            }
            if let Some(operation) = self.expected_operation(plan).await? {
                permit = Some(self.reserve(operation).await?);
            }
        }

        for _ in 0..MAX_STEPS {
            if self.catch_up()? || self.object.request.terminating {
                self.without_connect().await?;
            }
            if permit.is_some() || self.seen.is_none() {
                let connect = self.engine.connect.at(if permit.is_some() {
                    Priority::Write
                } else {
                    Priority::User
                });
                self.seen = Some(
                    self.engine
                        .observe(&connect, &self.object, self.memory.since)
                        .await?,
                );
            }
            let (plan, step) = self.decide().await?;
            let write = match step {
                Step::Settle(verdict) => return Err(End::Settled(verdict)),
                Step::Release(why) => return Err(End::Released(why)),
                Step::Write(write) => write,
            };
            self.may_attempt(&write)?;
            self.ensure_finalizer(&write).await?;
            let operation = self.operation(&write.effect)?;
            match permit
                .take()
                .filter(|permit| permit.operation() == operation)
            {
                Some(permit) => self.act(&plan, write, permit).await?,
                None => {
                    // Both will be out of date by then, and there may be a thousand of us in line.
                    drop((plan, write));
                    self.seen = None;
                    permit = Some(self.reserve(operation).await?);
                }
            }
        }
        Err(End::Settled(Reason::ProgressingWithRetry.because(
            "Connect is throttling us, or keeps changing. Trying again.",
        )))
    }

    /// Takes up what is known from before. Returns whether that leaves no reason to look at Connect.
    fn recall(&mut self) -> bool {
        let is_new_request = self.memory.note(&self.object.request);
        let object = &self.object;
        let is_waiting =
            object.has_reason(Reason::DependencyNotReady) || object.has_reason(Reason::Succeeded);
        match self.engine.sightings.get(&object.id) {
            Sighting::AsReported if object.is_settled() => return true,
            Sighting::Seen(seen)
                if is_waiting && !is_new_request && !object.id.kind.is_in_module() =>
            {
                self.seen = Some(*seen)
            }
            _ => self.memory.since = Instant::now(),
        }
        false
    }

    /// Takes in changes to the object, keeping our status. Returns whether the request has changed.
    fn catch_up(&mut self) -> Result<bool, End> {
        let latest = self
            .engine
            .world
            .get(&self.object.id)
            .filter(|latest| latest.uid == self.object.uid);
        let latest = latest.ok_or(End::Interrupted)?;
        self.object = Arc::new(Object {
            status: self.object.status.clone(),
            ..(*latest).clone()
        });
        Ok(self.memory.note(&self.object.request))
    }

    fn set_status(&mut self, status: Status) {
        Arc::make_mut(&mut self.object).status = status;
    }

    /// Ends the pass if it is one that must not call Connect.
    async fn without_connect(&mut self) -> Result<(), End> {
        let object = &*self.object.clone();
        if self.engine.is_for_another_instance(object) {
            if !std::mem::replace(&mut self.memory.has_warned, true) {
                let (theirs, ours) = (
                    object.status.instance_arn.as_deref().unwrap_or_default(),
                    self.engine.connect.instance(),
                );
                let note = format!(
                    "This object is live in {theirs}, so the controller for {ours} leaves it alone. Give each release its own namespaces."
                );
                self.events.push(Event::warning("OtherInstance", note));
            }
            return Err(End::Unchanged);
        }
        let retains = object.spec.policies.deletion_policy == Some(DeletionPolicy::Retain);
        if object.request.terminating {
            if !object.has_finalizer() {
                return Err(End::Interrupted);
            } else if retains {
                return Err(End::Released(Some(
                    "It stays in Connect: deletionPolicy is Retain.".into(),
                )));
            } else if self.around.cluster.is_torn_down(object).await? {
                return Err(End::Released(Some(
                    "It stays in Connect: the namespace or a CRD is being deleted.".into(),
                )));
            }
        } else if retains && object.has_finalizer() {
            self.set_finalizer(false).await?;
        }
        if object.spec.policies.suspend {
            return Err(End::Settled(suspended(object)));
        }
        match &object.spec.problem {
            Some(problem) if !object.request.terminating => {
                Err(End::Settled(Reason::InvalidSpec.because(problem)))
            }
            _ => Ok(()),
        }
    }

    async fn plan(&mut self) -> Result<Plan, End> {
        if self.object.request.terminating {
            return Ok(Plan::none());
        }
        let (engine, id) = (self.engine, &self.object.id);
        let resolution = engine
            .resolve(&self.object, self.memory.since, &mut self.strangers)
            .await?;
        if !resolution.stubs.contains(id) {
            resolution
                .stubs
                .iter()
                .for_each(|flow| engine.world.wake(flow));
        }
        Ok(Plan::new(&self.object, resolution, engine.world.view(id)))
    }

    /// What a reference means can depend on the object's own resource, so once that is known to have
    /// come or gone, it decides again.
    async fn decide(&mut self) -> Result<(Plan, Step), End> {
        let standing = |status: &Status| (status.arn.clone(), status.not_callable);
        let before = standing(&self.object.status);
        let mut plan = self.plan().await?;
        let mut step = self.decide_on(&plan);
        if standing(&self.object.status) != before {
            plan = self.plan().await?;
            step = self.decide_on(&plan);
        }
        Ok((plan, step))
    }

    fn decision(&mut self, plan: &Plan) -> Decision {
        let (engine, object) = (self.engine, &*self.object);
        let inquiry = RefCell::new(std::mem::take(&mut self.memory.inquiry));
        let usage = |token: &str, purpose| engine.usage(object, &inquiry, token, purpose);
        let nothing = Observation::default();
        let seen = self.seen.as_ref().unwrap_or(&nothing);
        let mut decision = engine.decide(
            object,
            &engine.owner(&object.id),
            plan,
            seen,
            &self.memory.notes,
            &usage,
        );
        self.memory.inquiry = inquiry.into_inner();

        if !object.request.terminating {
            let status = &mut decision.status;
            let has_rebound = status
                .config_map_keys
                .iter()
                .any(|key| !plan.config_map_keys.contains(key));
            let is_spent = has_rebound || status.spent_rebind == object.request.rebind;
            status.spent_rebind = object.request.rebind.clone().filter(|_| is_spent);
            status.config_map_keys.clone_from(&plan.config_map_keys);
        }
        decision
    }

    fn decide_on(&mut self, plan: &Plan) -> Step {
        let (decision, object) = (self.decision(plan), &self.object);
        if !decision.status.drift.is_empty() {
            self.has_seen_drift = true;
            if object.status.drift.is_empty()
                || (!self.has_written && object.status.drift != decision.status.drift)
            {
                self.around.monitor.drift_detected(object.id.kind);
                self.events.push(Event::warning(
                    "DriftDetected",
                    crate::report::drift_message(&decision.status),
                ));
            }
        }
        self.set_status(decision.status);
        decision.step
    }

    /// Whether the status already says that Connect has what `plan` wants.
    fn is_settled(&self, plan: &Plan) -> bool {
        let (object, status) = (&*self.object, &self.object.status);
        let (Ok(wanted), Some(applied), None) = (&plan.wanted, &status.applied, &plan.unfinished)
        else {
            return false;
        };
        let module = object.module().and_then(|id| self.engine.world.get(&id));
        let is_applied = match (&module, object.id.kind) {
            (Some(module), Kind::Version) => {
                decide::stands_for(object, module) && decide::history_is_within_limit(object)
            }
            _ => {
                applied
                    .content
                    .as_ref()
                    .is_some_and(|content| content.behaviour == wanted.digest.behaviour)
                    && (&status.refs, &status.document_sha256)
                        == (&wanted.refs, &wanted.document_sha256)
            }
        };
        is_applied
            && status.config_map_keys == plan.config_map_keys
            && (status.spent_rebind.is_none() || status.spent_rebind == object.request.rebind)
            && module.is_none_or(|module| {
                applied.module_arn == module.status.arn
                    && !module.has_reason(Reason::ClaimedElsewhere)
            })
    }

    async fn expected_operation(&mut self, plan: Plan) -> Result<Option<Operation>, End> {
        let (engine, object) = (self.engine, &*self.object);
        let is_refused = self
            .memory
            .refusal
            .as_ref()
            .is_some_and(|refusal| refusal.until > Instant::now());
        let is_writing = !engine.settings.read_only && !is_refused && !object.request.terminating;
        let Some(collection) = object
            .collection(object.last_module_arn())
            .filter(|_| is_writing)
        else {
            return Ok(None);
        };
        let owner = engine.owner(&object.id);
        let mut change = decide::expected_change(object, &owner, &plan);
        let adopts =
            object.spec.policies.adoption_policy != AdoptionPolicy::Never && plan.wanted.is_ok();
        drop(plan);
        if object.status.id.is_none() && !object.id.kind.is_in_module() {
            let candidates = engine
                .candidates(&engine.connect, object, &collection, self.memory.since)
                .await?;
            let is_claimable =
                |id: &String| adopts || engine.directory.owner(id).as_ref() == Some(&owner);
            change = candidates.iter().any(is_claimable).then_some(Change::Tag);
        }
        Ok(change.map(|change| engine.connect.operation(&collection, change)))
    }

    async fn reserve(&mut self, operation: Operation) -> Result<Permit, End> {
        let around = self.around;
        let mut reserving = pin!(
            around
                .stop
                .run_until_cancelled(around.engine.connect.reserve(operation))
        );
        let permit = match timeout(PATIENCE, &mut reserving).await {
            Ok(permit) => permit,
            Err(_) => {
                if !self.object.is_observed() || self.object.has_reason(Reason::DependencyNotReady)
                {
                    self.report(
                        &Reason::Progressing
                            .because(format!("Waiting for a place in the quota of {operation}.")),
                    )
                    .await?;
                }
                reserving.await
            }
        };
        permit.ok_or(End::Interrupted)
    }
}

/// Suspending does not by itself make an object unready; a change that has to wait does.
fn suspended(object: &Object) -> Verdict {
    let (spec, status) = (&object.spec, &object.status);
    let is_applied = status
        .applied
        .as_ref()
        .is_some_and(|applied| spec.is_applied(applied, status));
    if is_applied
        && !object.request.terminating
        && (object.has_reason(Reason::Succeeded) || object.has_reason(Reason::Suspended))
    {
        Reason::Succeeded.because("Suspended: it was applied, and is not being checked.")
    } else {
        Reason::Suspended
            .because("Nothing is read, written or deleted until spec.suspend is cleared.")
    }
}

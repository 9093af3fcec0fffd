//! What all reconciles share, and the tasks that run them.

use std::{cell::RefCell, collections::BTreeSet, sync::Arc, time::Duration};

use connectflow_connect::{Class, Collection, Connect, Resource, Result, tag};
use futures::future::try_join_all;
use tokio::{
    task::JoinSet,
    time::{Instant, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::{
    Cluster, Kind, Monitor, Object, ObjectId, World,
    decide::{self, Decision, Family, Notes, Situation},
    digest::Digest,
    directory::Directory,
    listings::Listings,
    observe::Observation,
    plan::Plan,
    reconcile::{self, Surroundings},
    resolve::{Resolution, Resolver, Strangers, Want},
    sightings::Sightings,
    stub,
    usage::{Purpose, Scanner, Usage},
    world::Topic,
};

/// How long a write that is under way at shutdown gets to finish and be reported.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub struct Settings {
    pub owner_id: String,
    /// The namespaces that the world shows; `None` is all.
    pub namespaces: Option<Vec<String>>,
    pub drift_interval: Duration,
    pub read_only: bool,
}

pub struct Engine {
    pub(crate) connect: Connect,
    pub(crate) world: Arc<World>,
    pub(crate) settings: Settings,
    pub(crate) listings: Listings,
    pub(crate) directory: Directory,
    pub(crate) sightings: Sightings,
    pub(crate) scanner: Scanner,
}

impl Engine {
    pub fn new(connect: Connect, world: Arc<World>, settings: Settings) -> Self {
        Self {
            connect,
            world,
            settings,
            listings: Listings::default(),
            directory: Directory::default(),
            sightings: Sightings::default(),
            scanner: Scanner::default(),
        }
    }

    /// Reconciles every object, each in a task of its own, until `stop`. The world must be complete.
    pub async fn run(
        self,
        cluster: Arc<dyn Cluster>,
        monitor: Arc<dyn Monitor>,
        stop: CancellationToken,
    ) {
        let surroundings = Arc::new(Surroundings {
            engine: self,
            cluster,
            monitor,
            stop,
        });
        let Surroundings {
            engine,
            monitor,
            stop,
            ..
        } = &*surroundings;
        let mut tasks = JoinSet::new();
        let tend = async {
            loop {
                tokio::select! {
                    biased;
                    arrivals = engine.world.arrivals() => for (id, bell) in arrivals {
                        tasks.spawn(reconcile::tend(surroundings.clone(), id, bell));
                    },
                    Some(ended) = tasks.join_next() => if let Err(error) = ended {
                        tracing::error!(%error, "an object is no longer reconciled");
                    },
                }
            }
        };
        stop.run_until_cancelled(async {
            tokio::join!(
                tend,
                engine.sweep_forever(&**monitor),
                engine.scan_on_request()
            )
        })
        .await;
        let _ = timeout(GRACE, async { while tasks.join_next().await.is_some() {} }).await;
        tasks.shutdown().await;
    }

    /// The value of the owner tag.
    pub(crate) fn owner(&self, id: &ObjectId) -> String {
        format!("{}/{}/{}", self.settings.owner_id, id.namespace, id.name)
    }

    pub(crate) fn is_for_another_instance(&self, object: &Object) -> bool {
        object
            .status
            .instance_arn
            .as_ref()
            .is_some_and(|arn| *arn != self.connect.instance().to_string())
    }

    /// Resolves the object's references, reading whatever that turns out to need.
    pub(crate) async fn resolve(
        &self,
        object: &Arc<Object>,
        since: Instant,
        strangers: &mut Strangers,
    ) -> Result<Resolution> {
        loop {
            let (resolution, wants) = {
                let wants = RefCell::default();
                let resolver = Resolver {
                    me: object.clone(),
                    view: self.world.view(&object.id),
                    instance: self.connect.instance(),
                    listings: &self.listings,
                    strangers,
                    since,
                    wants: &wants,
                };
                (resolver.resolve(), wants.take())
            };
            if wants.is_empty() {
                return Ok(resolution);
            }
            let read = try_join_all(wants.into_iter().map(|want| self.fetch(want, since))).await?;
            strangers.extend(read.into_iter().flatten());
        }
    }

    async fn fetch(
        &self,
        want: Want,
        since: Instant,
    ) -> Result<Option<(String, Option<&'static str>)>> {
        match want {
            Want::Listing(listed) => self
                .listings
                .since(&self.connect, &self.world, &listed, since)
                .await
                .map(|_| None),
            Want::Flow(id) => Ok(Some((id.clone(), self.objection_to(id).await?))),
        }
    }

    /// Why a flow that no object manages must not be called, if there is a reason.
    async fn objection_to(&self, id: String) -> Result<Option<&'static str>> {
        let (mut seen, mut to_visit) = (BTreeSet::from([id.clone()]), vec![id.clone()]);
        while let Some(next) = to_visit.pop() {
            let flow = match self.connect.get_published(&Collection::Flows, &next).await {
                Err(error) if error.class == Class::Refused => None,
                read => read?,
            };
            // Whether something that is not there may be referred to is for Connect to say.
            let Some(flow) = flow else { continue };
            match &flow.published {
                None if next == id => return Ok(Some("has never been published")),
                Some(content) if Digest::of(content).is_stub => {
                    return Ok(Some("is a stub, or leads to one"));
                }
                // Only a flow that a controller wrote can be part of an unfinished cycle.
                Some(content) if flow.tag(tag::OWNER).is_some() => {
                    to_visit.extend(
                        stub::leads_to(content)
                            .into_iter()
                            .filter(|id| seen.insert(id.clone())),
                    );
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// Gathers what the world knows of an object's situation, and decides.
    pub(crate) fn decide(
        &self,
        object: &Object,
        owner: &str,
        plan: &Plan,
        seen: &Observation,
        notes: &Notes,
        usage: &dyn Fn(&str, Purpose) -> Usage,
    ) -> Decision {
        let view = self.world.view(&object.id);
        let module = object.module().and_then(|id| view.get(&id));
        let mut siblings = match object.module() {
            Some(module) if object.id.kind == Kind::Version => view.find(&Topic::Children(module)),
            _ => Vec::new(),
        };
        siblings.retain(|sibling| sibling.id != object.id && !sibling.request.terminating);
        let family = Family { module, siblings };
        let claiming = family
            .module
            .as_ref()
            .filter(|module| module.status.arn.is_some());
        let last_claim = object
            .status
            .applied
            .as_ref()
            .and_then(|applied| applied.module_claim.as_deref());
        let live = seen.live.as_ref();
        let heir = live
            .filter(|_| object.request.terminating)
            .and_then(|live| self.heir(object, &live.name));
        decide::decide(&Situation {
            object,
            owner,
            plan,
            seen,
            is_orphan: live.is_some_and(|live| self.is_orphan(object, live)),
            heir: heir.as_ref(),
            module_claim: claiming.map(|module| module.uid.as_str()).or(last_claim),
            family: &family,
            notes,
            usage,
        })
    }

    /// We can know that an object is gone only in a namespace that we watch.
    fn is_orphan(&self, asker: &Object, live: &Resource) -> bool {
        let mut parts = live.tag(tag::OWNER).unwrap_or_default().rsplitn(3, '/');
        let (Some(name), Some(namespace), Some(owner_id)) =
            (parts.next(), parts.next(), parts.next())
        else {
            return false;
        };
        let id = ObjectId {
            kind: asker.id.kind,
            namespace: namespace.into(),
            name: name.into(),
        };
        owner_id == self.settings.owner_id
            && self
                .settings
                .namespaces
                .as_ref()
                .is_none_or(|watched| watched.contains(&id.namespace))
            && self
                .world
                .view(&asker.id)
                .get(&id)
                .is_none_or(|object| object.request.terminating)
    }

    /// The object that is waiting for this name, and could use the resource of `object` that has it.
    pub(crate) fn heir(&self, object: &Object, name: &str) -> Option<ObjectId> {
        let view = self.world.view(&object.id);
        let candidates = view.find(&Topic::Name(object.id.kind, name.into()));
        // The module's own object may be passing to another too.
        let module_name = |object: &Object| Some(view.get(&object.module()?)?.spec.name.clone());
        let is_same_module = |other: &Object| {
            let arn = other
                .module()
                .and_then(|id| view.get(&id)?.status.arn.clone());
            arn.as_deref() == object.last_module_arn()
                || module_name(other).is_some_and(|name| Some(name) == module_name(object))
        };
        let is_heir = |other: &&Arc<Object>| {
            !other.request.terminating
                && (other.status.id.is_none() || other.status.id == object.status.id)
                && !self.is_for_another_instance(other)
                && (&other.spec.flow_type, other.spec.external_invocation)
                    == (&object.spec.flow_type, object.spec.external_invocation)
                && is_same_module(other)
        };
        candidates.iter().find(is_heir).map(|heir| heir.id.clone())
    }
}

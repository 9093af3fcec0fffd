//! What all reconciles share, and the tasks that run them.

use std::{collections::HashMap, sync::Arc, time::Duration};

use connectflow_connect::Connect;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use crate::{
    Cluster, Monitor, ObjectId, Settings, World,
    directory::Directory,
    gate,
    listings::Listings,
    reconcile::{self, Context},
    supervise,
    usage::Scanner,
};

/// How long a write that is under way at shutdown gets to finish and be reported.
const GRACE: Duration = Duration::from_secs(2);

pub struct Engine {
    pub(crate) connect: Connect,
    pub(crate) world: Arc<World>,
    pub(crate) settings: Settings,
    pub(crate) listings: Listings,
    pub(crate) directory: Directory,
    pub(crate) scanner: Scanner,
    pub(crate) version_references: crate::observe::VersionReferences,
    /// A preview does not know the owner id or the namespaces, and takes them from the tags.
    pub(crate) assumed_owners: HashMap<ObjectId, String>,
    pub(crate) preview_began: Option<Instant>,
}

impl Engine {
    pub fn new(connect: Connect, world: Arc<World>, settings: Settings) -> Self {
        Self {
            connect,
            world,
            settings,
            listings: Listings::default(),
            directory: Directory::default(),
            scanner: Scanner::default(),
            version_references: Default::default(),
            assumed_owners: HashMap::new(),
            preview_began: None,
        }
    }

    /// Reconciles every object, each in a task of its own, until `stop`. The world must be complete.
    pub async fn run(
        self,
        cluster: Arc<dyn Cluster>,
        monitor: Arc<dyn Monitor>,
        stop: CancellationToken,
    ) {
        let context = Arc::new(Context {
            engine: self,
            cluster,
            monitor,
            stop,
        });
        let (engine, monitor) = (&context.engine, &*context.monitor);
        let mut tasks = JoinSet::new();
        let spawning = async {
            loop {
                tokio::select! {
                    biased;
                    arrivals = engine.world.arrivals() => for (id, handle) in arrivals {
                        tasks.spawn(reconcile::run(context.clone(), id, handle));
                    },
                    Some(_) = tasks.join_next() => {}
                }
            }
        };
        let running = async {
            tokio::join!(
                spawning,
                supervise("sweep", monitor, || engine.sweep_forever(monitor)),
                supervise("scan", monitor, || engine.scan_on_request()),
                supervise("retained", monitor, || engine.track_retained(monitor)),
                gate::report_forever(&context),
            )
        };
        context.stop.run_until_cancelled(running).await;
        let _ = timeout(GRACE, async { while tasks.join_next().await.is_some() {} }).await;
        tasks.shutdown().await;
    }
}

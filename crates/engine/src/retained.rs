//! Keeps count of the resources that have our owner tag and no object, so that they are not forgotten.

use connectflow_connect::{Connect, Priority, Result, tag};
use tokio::time::{Instant, sleep};

use crate::{Engine, Kind, Monitor, ObjectId, directory::Owned, listings::Listed};

/// How many of them are read again each interval, in turn, to see whether they are still there.
const CHECKS_PER_INTERVAL: usize = 10;

impl Engine {
    pub(crate) async fn track_retained(&self, monitor: &dyn Monitor) {
        let connect = self.connect.at(Priority::Trickle);
        let interval = self.settings.drift_interval;
        let reporting = async {
            let mut next = 0;
            loop {
                sleep(interval).await;
                let retained = self.retained();
                let due = retained.iter().cycle().skip(next % retained.len().max(1));
                for (_, it) in due.take(CHECKS_PER_INTERVAL.min(retained.len())) {
                    let _ = self.read_owner(&connect, it.kind, &it.arn).await;
                }
                next += CHECKS_PER_INTERVAL;
                let ids: Vec<ObjectId> = self.retained().into_iter().map(|it| it.0).collect();
                monitor.retained(&ids);
            }
        };
        // What was retained before this start is found once. Later ones are known as they happen.
        let finding = async {
            sleep(interval).await;
            let objects = self.world.objects();
            // The IAM policy need not allow any call for an optional kind that nobody uses.
            let is_used = |kind: &&Kind| objects.iter().any(|it| it.id.kind == **kind);
            let kinds = Kind::all().iter();
            let kinds: Vec<_> = kinds
                .filter(|it| !it.is_optional() || is_used(it))
                .collect();
            drop(objects);
            for kind in kinds {
                if let Err(error) = self.find_owners(&connect, *kind).await {
                    tracing::debug!(%error, "cannot look for retained resources");
                }
            }
        };
        tokio::join!(reporting, finding);
    }

    fn retained(&self) -> Vec<(ObjectId, Owned)> {
        let owned = self.directory.owned().into_iter();
        let named = owned.filter_map(|it| Some((self.object_of(it.kind, &it.owner)?, it)));
        let mut retained: Vec<_> = named
            .filter(|(id, _)| self.world.get(id).is_none())
            .collect();
        retained.sort_by(|a, b| a.1.arn.cmp(&b.1.arn));
        retained
    }

    async fn find_owners(&self, connect: &Connect, kind: Kind) -> Result<()> {
        let Some(collection) = kind.collection() else {
            return Ok(());
        };
        let (listed, now) = (Listed::Collection(collection.clone()), Instant::now());
        let listing = self.listing(&self.connect, &listed, now).await?;
        if !self.directory.unknown(&listing).is_empty() {
            self.directory.search(connect, kind, |_| true).await;
        }
        for entry in self.directory.unknown(&listing) {
            let _ = self.read_owner(connect, kind, &entry.arn).await;
        }
        Ok(())
    }

    async fn read_owner(&self, connect: &Connect, kind: Kind, arn: &str) -> Result<()> {
        let tags = connect.tags(arn).await?;
        let owner = tags.as_ref().and_then(|tags| tags.get(tag::OWNER));
        self.directory.set(kind, arn, owner.map(String::as_str));
        Ok(())
    }
}

//! Backups and the record of what was last applied, as ControllerRevisions. They have no owner, and
//! so outlive their object.

mod collect;

use std::{collections::HashMap, sync::Arc};

use connectflow_engine::{APPLIED_LABEL, KIND_LABEL, Kind, OBJECT_LABEL, ObjectId, Revision};
use k8s_openapi::{api::apps::v1::ControllerRevision, apimachinery::pkg::runtime::RawExtension};
use kube::{
    Api, Client, ResourceExt,
    api::{DeleteParams, ListParams, ObjectMeta, PostParams},
};
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::OnceCell;

const BACKUPS_KEPT: usize = 10;
/// A backup goes without its base rather than come near etcd's limit of 1.5 MiB.
const MAX_BYTES_WITH_BASE: usize = 1 << 20;

pub struct Revisions {
    client: Client,
    /// The names of each object's records of what was last applied, so that an unchanged one costs no
    /// request. There is one, or two while it is being replaced.
    applied: Mutex<HashMap<ObjectId, Vec<String>>>,
    /// An entry for each object that has backups, with those if they are known. To list them, an API
    /// server may have to read every revision of the namespace, and the write waits for that.
    backups: Mutex<HashMap<ObjectId, Option<Vec<Backup>>>>,
    /// By namespace: whether its revisions have been listed.
    listed: Mutex<HashMap<String, Arc<OnceCell<()>>>>,
}

struct Backup {
    name: String,
    number: i64,
}

impl Revisions {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            applied: Mutex::default(),
            backups: Mutex::default(),
            listed: Mutex::default(),
        }
    }

    /// Makes this the object's newest backup, and returns its name.
    pub async fn back_up(&self, id: &ObjectId, revision: &Revision) -> kube::Result<String> {
        let (api, name) = (self.api(id), name(id, "", &revision.sha256()));
        let mut kept = self.take_backups(id, &name).await?;
        // A write that is tried again finds its draft and its published content backed up already.
        if kept.iter().take(2).any(|newest| newest.name == name) && revision.deleted {
            return Ok(name);
        }
        // The time ranks it above backups that we have not seen, such as those of a restored cluster.
        let now = jiff::Timestamp::now().as_millisecond();
        let number = match kept.first() {
            Some(newest) if newest.name == name => return Ok(name),
            newest => newest.map_or(now, |newest| now.max(newest.number.saturating_add(1))),
        };
        // The same edit, made again. Nothing is at risk in between, as Connect still holds it.
        if let Some(index) = kept.iter().position(|older| older.name == name) {
            kept.remove(index);
            api.delete(&name, &DeleteParams::default()).await?;
        }
        let revision = with_base(revision, self.base(id).await?);
        self.create(id, OBJECT_LABEL, &name, number, &revision)
            .await?;
        let made = Backup {
            name: name.clone(),
            number,
        };
        kept.insert(0, made);
        for surplus in kept.split_off(kept.len().min(BACKUPS_KEPT)) {
            // One too many harms nothing, and goes next time.
            if (api.delete(&surplus.name, &DeleteParams::default()).await).is_err() {
                return Ok(name);
            }
        }
        self.backups.lock().insert(id.clone(), Some(kept));
        Ok(name)
    }

    /// The object's backups, newest first. They count as unknown until they are put back, so a failure
    /// leaves nothing stale. Only the cluster can say that the one named `next` still exists.
    async fn take_backups(&self, id: &ObjectId, next: &str) -> kube::Result<Vec<Backup>> {
        self.load(id).await?;
        let known = self.backups.lock().insert(id.clone(), None);
        match known.unwrap_or(Some(Vec::new())) {
            Some(known) if known.iter().all(|it| it.name != next) => Ok(known),
            _ => {
                let listed = self.list(id, OBJECT_LABEL).await?.into_iter();
                let backup = |it: ControllerRevision| Backup {
                    name: it.name_any(),
                    number: it.revision,
                };
                Ok(listed.map(backup).collect())
            }
        }
    }

    /// As [`Self::last_applied`], by its name where that is known.
    async fn base(&self, id: &ObjectId) -> kube::Result<Option<Revision>> {
        let names = self.applied.lock().get(id).cloned();
        match names.as_deref() {
            Some([name]) => Ok(self.api(id).get_opt(name).await?.and_then(data)),
            _ => self.last_applied(id).await,
        }
    }

    pub async fn backup(&self, id: &ObjectId, sha256: &str) -> kube::Result<Option<Revision>> {
        Ok(self
            .api(id)
            .get_opt(&name(id, "", sha256))
            .await?
            .and_then(data))
    }

    pub async fn last_applied(&self, id: &ObjectId) -> kube::Result<Option<Revision>> {
        let records = self.list(id, APPLIED_LABEL).await?;
        let names = records.iter().map(ResourceExt::name_any).collect();
        self.applied.lock().insert(id.clone(), names);
        Ok(records.into_iter().next().and_then(data))
    }

    /// Whether this is known to be the object's only record of what was last applied.
    pub fn is_last_applied(&self, id: &ObjectId, sha256: &str) -> bool {
        let applied = self.applied.lock();
        applied
            .get(id)
            .is_some_and(|it| *it == [name(id, "applied-", sha256)])
    }

    /// The data of a ControllerRevision cannot change, so a new one is made and the old one deleted.
    pub async fn set_last_applied(&self, id: &ObjectId, revision: &Revision) -> kube::Result<()> {
        self.load(id).await?;
        let name = name(id, "applied-", &revision.sha256());
        let mut old = self.applied.lock().get(id).cloned().unwrap_or_default();
        if !old.contains(&name) {
            let number = jiff::Timestamp::now().as_millisecond();
            ignoring(
                409,
                self.create(id, APPLIED_LABEL, &name, number, revision)
                    .await,
            )?;
            self.applied
                .lock()
                .entry(id.clone())
                .or_default()
                .push(name.clone());
        }
        old.retain(|old| *old != name);
        for old in old {
            let deleted = self.api(id).delete(&old, &DeleteParams::default()).await;
            ignoring(404, deleted.map(drop))?;
        }
        self.applied.lock().insert(id.clone(), vec![name]);
        Ok(())
    }

    /// Learns which revisions the namespace of `id` has, unless that is known.
    pub async fn load(&self, id: &ObjectId) -> kube::Result<()> {
        let listed = (self.listed.lock().entry(id.namespace.clone()).or_default()).clone();
        listed.get_or_try_init(|| self.list_all(id)).await?;
        Ok(())
    }

    async fn list_all(&self, id: &ObjectId) -> kube::Result<()> {
        let all = ListParams::default().labels(KIND_LABEL);
        let mut applied: HashMap<ObjectId, Vec<String>> = HashMap::new();
        for stored in self.api(id).list_metadata(&all).await? {
            let owner = |label| {
                Some(ObjectId {
                    kind: Kind::named(stored.labels().get(KIND_LABEL)?)?,
                    name: stored.labels().get(label)?.clone(),
                    ..id.clone()
                })
            };
            if let Some(id) = owner(APPLIED_LABEL) {
                applied.entry(id).or_default().push(stored.name_any());
            } else if let Some(id) = owner(OBJECT_LABEL) {
                self.backups.lock().insert(id, None);
            }
        }
        self.applied.lock().extend(applied);
        Ok(())
    }

    /// The object's revisions that have this label, newest first.
    async fn list(&self, id: &ObjectId, label: &str) -> kube::Result<Vec<ControllerRevision>> {
        let selector = format!("{label}={},{KIND_LABEL}={}", id.name, id.kind.name());
        let mut found = self
            .api(id)
            .list(&ListParams::default().labels(&selector))
            .await?
            .items;
        found.sort_by_key(|it| std::cmp::Reverse(it.revision));
        Ok(found)
    }

    async fn create(
        &self,
        id: &ObjectId,
        label: &str,
        name: &str,
        number: i64,
        revision: &Revision,
    ) -> kube::Result<()> {
        let labels = [(label, id.name.as_str()), (KIND_LABEL, id.kind.name())];
        let stored = ControllerRevision {
            metadata: ObjectMeta {
                name: Some(name.into()),
                labels: Some(labels.map(|(key, it)| (key.into(), it.into())).into()),
                ..ObjectMeta::default()
            },
            data: Some(RawExtension(json!(revision))),
            revision: number,
        };
        self.api(id)
            .create(&PostParams::default(), &stored)
            .await
            .map(drop)
    }

    fn api(&self, id: &ObjectId) -> Api<ControllerRevision> {
        Api::namespaced(self.client.clone(), &id.namespace)
    }
}

fn name(id: &ObjectId, prefix: &str, sha256: &str) -> String {
    let kind = id.kind.name().to_lowercase();
    format!("{}-{kind}-{prefix}{sha256:.16}", id.name)
}

/// With its base, `pull` can tell the edit from what Git has changed since.
fn with_base(backup: &Revision, applied: Option<Revision>) -> Revision {
    let fits = |base: &Revision| json!([backup, base]).to_string().len() <= MAX_BYTES_WITH_BASE;
    let base = applied.filter(|it| it.arn == backup.arn && !backup.deleted && fits(it));
    Revision {
        base: base.map(Box::new),
        ..backup.clone()
    }
}

fn data(stored: ControllerRevision) -> Option<Revision> {
    serde_json::from_value(stored.data?.0).ok()
}

fn ignoring(code: u16, result: kube::Result<()>) -> kube::Result<()> {
    match result {
        Err(kube::Error::Api(status)) if status.code == code => Ok(()),
        other => other,
    }
}

//! Backups and the record of what was last applied, as ControllerRevisions. They have no owner, and
//! so outlive their object.

mod collect;

use std::{collections::HashMap, sync::Arc};

use connectflow_engine::{APPLIED_LABEL, KIND_LABEL, Kind, OBJECT_LABEL, ObjectId, Revision};
use k8s_openapi::{api::apps::v1::ControllerRevision, apimachinery::pkg::runtime::RawExtension};
use kube::{
    Api, Client, ResourceExt,
    api::{DeleteParams, ListParams, ObjectMeta, PostParams},
    core::PartialObjectMeta,
};
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::OnceCell;

const BACKUPS_KEPT: usize = 10;
/// On a revision that is never pruned or collected. The value says why.
const KEEP: &str = "connectflow.dev/keep";
/// A backup goes without its base rather than come near etcd's limit of 1.5 MiB.
const MAX_BYTES_WITH_BASE: usize = 1 << 20;

type Header = PartialObjectMeta<ControllerRevision>;

pub struct Revisions {
    client: Client,
    /// The names of each object's records of what was last applied, so that an unchanged one costs no
    /// request. There is one, or two while it is being replaced.
    applied: Mutex<HashMap<ObjectId, Vec<String>>>,
    /// By namespace: whether those records have been listed.
    listed: Mutex<HashMap<String, Arc<OnceCell<()>>>>,
}

impl Revisions {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            applied: Mutex::default(),
            listed: Mutex::default(),
        }
    }

    /// Makes this the object's newest backup, and returns its name.
    pub async fn back_up(&self, id: &ObjectId, revision: &Revision) -> kube::Result<String> {
        let (api, name) = (self.api(id), name(id, "", &revision.sha256()));
        // For an exact list an API server may read every revision of the namespace, and the write waits
        // for that. Its cache may be behind, which is good enough to rank a new backup and to prune.
        let existing = api.get_opt(&name).await?;
        let params = match existing {
            Some(_) => ListParams::default(),
            None => ListParams::default().match_any(),
        };
        let mut others = self.list_with(id, OBJECT_LABEL, params).await?;
        let revision = with_base(revision, self.last_applied(id).await?);
        let mut keep = None;
        if let Some(mut existing) = existing {
            keep = existing.annotations_mut().remove_entry(KEEP);
            // A deletion that is tried again finds its draft and its published content backed up.
            let mut newest = others.iter().take(if revision.deleted { 2 } else { 1 });
            let has_base = revision.base.is_none() || data(existing).as_ref() == Some(&revision);
            if has_base && newest.any(|it| it.name_any() == name) {
                return Ok(name);
            }
            // The same edit, made again. Nothing is at risk in between, as Connect still holds it.
            api.delete(&name, &DeleteParams::default()).await?;
        }
        others.retain(|it| it.name_any() != name);
        // The time ranks it above backups that we have not seen, such as those of a restored cluster.
        let now = jiff::Timestamp::now().as_millisecond();
        let number = (others.first()).map_or(now, |it| now.max(it.revision.saturating_add(1)));
        let mut new = stored(id, OBJECT_LABEL, &name, number, &revision);
        new.annotations_mut().extend(keep);
        api.create(&PostParams::default(), &new).await?;
        prune(&api, others, revision.deleted).await;
        Ok(name)
    }

    pub async fn backup(&self, id: &ObjectId, sha256: &str) -> kube::Result<Option<Revision>> {
        Ok(self
            .api(id)
            .get_opt(&name(id, "", sha256))
            .await?
            .and_then(data))
    }

    pub async fn last_applied(&self, id: &ObjectId) -> kube::Result<Option<Revision>> {
        let known = self.applied.lock().get(id).cloned();
        if let Some([name]) = known.as_deref()
            && let Some(record) = self.api(id).get_opt(name).await?
        {
            return Ok(data(record));
        }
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
            let record = stored(id, APPLIED_LABEL, &name, number, revision);
            let created = self.api(id).create(&PostParams::default(), &record).await;
            ignoring(409, created.map(drop))?;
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

    /// Learns the records of what was last applied in the namespace of `id`, unless they are known.
    pub async fn load(&self, id: &ObjectId) -> kube::Result<()> {
        let listed = (self.listed.lock().entry(id.namespace.clone()).or_default()).clone();
        listed.get_or_try_init(|| self.list_applied(id)).await?;
        Ok(())
    }

    async fn list_applied(&self, id: &ObjectId) -> kube::Result<()> {
        let records = ListParams::default().labels(APPLIED_LABEL);
        let mut applied: HashMap<ObjectId, Vec<String>> = HashMap::new();
        for record in self.api(id).list_metadata(&records).await? {
            if let Some(id) = object_of(&record) {
                applied.entry(id).or_default().push(record.name_any());
            }
        }
        self.applied.lock().extend(applied);
        Ok(())
    }

    /// The object's revisions that have this label, newest first.
    async fn list(&self, id: &ObjectId, label: &str) -> kube::Result<Vec<ControllerRevision>> {
        self.list_with(id, label, ListParams::default()).await
    }

    async fn list_with(
        &self,
        id: &ObjectId,
        label: &str,
        params: ListParams,
    ) -> kube::Result<Vec<ControllerRevision>> {
        let selector = format!("{label}={},{KIND_LABEL}={}", id.name, id.kind.name());
        let mut found = self.api(id).list(&params.labels(&selector)).await?.items;
        found.sort_by_key(|it| std::cmp::Reverse(it.revision));
        Ok(found)
    }

    fn api(&self, id: &ObjectId) -> Api<ControllerRevision> {
        Api::namespaced(self.client.clone(), &id.namespace)
    }
}

fn name(id: &ObjectId, prefix: &str, sha256: &str) -> String {
    let kind = id.kind.name().to_lowercase();
    format!("{}-{kind}-{prefix}{sha256:.16}", id.name)
}

fn stored(
    id: &ObjectId,
    label: &str,
    name: &str,
    number: i64,
    revision: &Revision,
) -> ControllerRevision {
    let labels = [(label, id.name.as_str()), (KIND_LABEL, id.kind.name())];
    ControllerRevision {
        metadata: ObjectMeta {
            name: Some(name.into()),
            labels: Some(labels.map(|(key, it)| (key.into(), it.into())).into()),
            ..ObjectMeta::default()
        },
        data: Some(RawExtension(json!(revision))),
        revision: number,
    }
}

/// Makes room for one backup among the `older`, which are newest first. Deletions are counted apart,
/// so that no run of edits pushes out the last copy of a resource.
async fn prune(api: &Api<ControllerRevision>, mut older: Vec<ControllerRevision>, deleted: bool) {
    older.retain(|it| is_of_a_deletion(it) == deleted && !it.annotations().contains_key(KEEP));
    for surplus in older.iter().skip(BACKUPS_KEPT - 1) {
        // One too many harms nothing, and goes next time.
        let _ = (api.delete(&surplus.name_any(), &DeleteParams::default())).await;
    }
}

fn is_of_a_deletion(backup: &ControllerRevision) -> bool {
    (backup.data.as_ref()).is_some_and(|data| data.0["deleted"] == true)
}

fn object_of(header: &Header) -> Option<ObjectId> {
    let label = |key| header.labels().get(key);
    Some(ObjectId {
        kind: Kind::named(label(KIND_LABEL)?)?,
        namespace: header.namespace()?,
        name: label(OBJECT_LABEL).or(label(APPLIED_LABEL))?.clone(),
    })
}

/// With its base, `pull` can tell the edit from what Git has changed since.
fn with_base(backup: &Revision, applied: Option<Revision>) -> Revision {
    let fits = |base: &Revision| json!([backup, base]).to_string().len() <= MAX_BYTES_WITH_BASE;
    let base = applied.filter(|it| it.arn == backup.arn && fits(it));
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

//! Removes the revisions of objects that are long gone.
//!
//! Nothing says when an object was deleted, so a revision is marked when it is first found without
//! its object. The mark comes off if the object comes back.

use std::{
    collections::{BTreeMap, HashSet},
    time::Duration,
};

use connectflow_engine::{ObjectId, Revision, World};
use jiff::Timestamp;
use k8s_openapi::api::apps::v1::ControllerRevision;
use kube::{
    Api, ResourceExt,
    api::{DeleteParams, ListParams, Patch, PatchParams},
};
use serde_json::json;
use tokio::time::sleep;

use super::{
    APPLIED_LABEL, Header, KEEP, KIND_LABEL, OBJECT_LABEL, Revisions, data, ignoring, object_of,
};
use crate::api;

/// When the revision was first found without its object.
const ORPHANED_AT: &str = "connectflow.dev/orphaned-at";
const LOOK_EVERY: Duration = Duration::from_secs(3600);

impl Revisions {
    /// Never returns. `world` must be complete, as an object that it lacks counts as gone.
    pub async fn collect_forever(
        &self,
        world: &World,
        namespaces: Option<&[String]>,
        retention: Duration,
    ) {
        loop {
            for namespace in api::scopes(namespaces) {
                if let Err(error) = self.collect(world, namespace, retention).await {
                    tracing::warn!(error = api::explain(&error), "cannot collect old revisions");
                }
            }
            sleep(LOOK_EVERY.min(retention)).await;
        }
    }

    async fn collect(
        &self,
        world: &World,
        namespace: Option<&str>,
        retention: Duration,
    ) -> kube::Result<()> {
        let revisions: Api<ControllerRevision> = match namespace {
            Some(namespace) => Api::namespaced(self.client.clone(), namespace),
            None => Api::all(self.client.clone()),
        };
        let mut by_object: BTreeMap<ObjectId, Vec<Header>> = BTreeMap::new();
        for header in revisions
            .list_metadata(&ListParams::default().labels(KIND_LABEL))
            .await?
        {
            if let Some(id) =
                object_of(&header).filter(|_| !header.annotations().contains_key(KEEP))
            {
                by_object.entry(id).or_default().push(header);
            }
        }
        for (id, headers) in by_object {
            let (is_gone, now) = (world.get(&id).is_none(), Timestamp::now());
            if is_gone && self.may_be_unseen(&id).await {
                continue;
            }
            let has_expired = |header: &Header| {
                let age = orphaned_at(header).map(|then| now.duration_since(then));
                age.and_then(|age| Duration::try_from(age).ok())
                    .is_some_and(|age| age >= retention)
            };
            if is_gone && headers.iter().all(has_expired) {
                self.remove_all_but_the_last_copies(&id).await?;
                continue;
            }
            for header in headers
                .iter()
                .filter(|header| orphaned_at(header).is_some() != is_gone)
            {
                let mark = is_gone.then(|| now.to_string());
                self.annotate(&id, &header.name_any(), ORPHANED_AT, mark)
                    .await?;
            }
        }
        Ok(())
    }

    /// The world lacks the objects of an optional kind that the role does not let us list.
    async fn may_be_unseen(&self, id: &ObjectId) -> bool {
        let objects = api::objects(&self.client, &api::resource(id.kind), Some(&id.namespace));
        id.kind.is_optional() && !matches!(objects.get_metadata_opt(&id.name).await, Ok(None))
    }

    async fn remove_all_but_the_last_copies(&self, id: &ObjectId) -> kube::Result<()> {
        let mut stored = self.list(id, OBJECT_LABEL).await?;
        stored.extend(self.list(id, APPLIED_LABEL).await?);
        self.applied.lock().remove(id);
        let mut copies = LastCopies::default();
        for revision in stored {
            let (name, annotations) = (revision.name_any(), revision.annotations().clone());
            let is_last_copy = copies.is_one(data(revision).as_ref());
            // One without the mark was made just now, by an object that has come back.
            if annotations.contains_key(KEEP) || !annotations.contains_key(ORPHANED_AT) {
                continue;
            }
            if is_last_copy {
                let why = "It may be the last copy of a deleted resource.";
                self.annotate(id, &name, KEEP, Some(why.into())).await?;
            } else {
                let deleted = self.api(id).delete(&name, &DeleteParams::default()).await;
                ignoring(404, deleted.map(drop))?;
            }
        }
        Ok(())
    }

    async fn annotate(
        &self,
        id: &ObjectId,
        name: &str,
        key: &str,
        value: Option<String>,
    ) -> kube::Result<()> {
        let patch = Patch::Merge(json!({"metadata": {"annotations": {key: value}}}));
        let patched = self
            .api(id)
            .patch_metadata(name, &PatchParams::default(), &patch)
            .await;
        ignoring(404, patched.map(drop))
    }
}

fn orphaned_at(header: &Header) -> Option<Timestamp> {
    header.annotations().get(ORPHANED_AT)?.parse().ok()
}

/// Picks out, from an object's revisions in the order of newest first, those that may be all that is
/// left of a deleted resource: of its published content, and of its draft.
#[derive(Default)]
struct LastCopies(HashSet<(String, bool)>);

impl LastCopies {
    fn is_one(&mut self, revision: Option<&Revision>) -> bool {
        let Some(revision) = revision else {
            return true;
        };
        // A revision of release 0.1.0 has no id, and does not say whether a delete followed it.
        let may_be_deleted = revision.deleted || revision.id.is_empty();
        may_be_deleted && self.0.insert((revision.arn.clone(), revision.draft))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_copy_of_each_deleted_resource_and_of_its_draft_is_kept() {
        let mut copies = LastCopies::default();
        for (data, is_kept) in [
            (json!({"arn": "a", "id": "a", "deleted": true}), true),
            (
                json!({"arn": "a", "id": "a", "deleted": true, "draft": true}),
                true,
            ),
            (json!({"arn": "a", "id": "a", "deleted": true}), false),
            (json!({"arn": "b", "id": "b"}), false),
            (json!({"arn": "b", "id": "b", "deleted": true}), true),
            (json!({"arn": "old"}), true),
            (json!({"arn": "old"}), false),
            (json!({"arn": ["unreadable"]}), true),
        ] {
            let revision = serde_json::from_value(data.clone()).ok();
            assert_eq!(copies.is_one(revision.as_ref()), is_kept, "{data}");
        }
    }
}

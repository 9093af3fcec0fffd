//! The revisions that the controller keeps, in the cluster of the current kubeconfig.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use anyhow::Context;
use connectflow_connect::Entry;
use connectflow_engine::{APPLIED_LABEL, KIND_LABEL, Kind, OBJECT_LABEL, Revision};
use connectflow_files::Item;
use connectflow_files::merge::{Details, Snapshot};
use connectflow_flowdoc::RefKey;
use connectflow_manifest::Status;
use futures::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use k8s_openapi::api::apps::v1::ControllerRevision;
use kube::ResourceExt;
use kube::api::{Api, ListParams};

use super::{ClusterOptions, Theirs};
use crate::cluster::{Cluster, Prompts, status_of};

/// For more objects than this, all revisions are listed.
const NAMES_IN_SELECTOR: usize = 50;
const PAGE: u32 = 250;

pub struct Revisions<'a> {
    cluster: Cluster,
    /// The namespace that the user named.
    namespace: Option<&'a str>,
}

/// A ControllerRevision.
pub struct Stored {
    pub name: String,
    /// Its resourceVersion, which is higher for what was stored later.
    pub stored_at: u64,
    pub data: Revision,
}

/// All that the controller has stored for one object, the newest first.
pub struct History {
    pub backups: Vec<Stored>,
    pub applied: Option<Stored>,
}

/// By each object's key: the ARNs of its resources that were deleted.
pub type Deleted = HashMap<RefKey, Vec<String>>;

/// Whose revisions to list, in the namespaces of the items.
#[derive(Clone, Copy, PartialEq)]
pub enum Of {
    TheItems,
    AllObjects,
}

/// By the namespace, kind and name of their object, the newest first.
type ByObject = HashMap<[String; 3], Vec<Stored>>;

/// A backup that has no name holds only content.
pub fn snapshot_of(revision: &Revision) -> Snapshot {
    Snapshot {
        content: revision.content.clone(),
        io_schema: revision.io_schema.clone(),
        details: (!revision.name.is_empty()).then(|| Details {
            description: revision.description.clone(),
            archived: revision.archived,
            tags: revision.tags.clone(),
            is_draft: revision.draft,
        }),
        values: by_key(&revision.refs),
    }
}

/// The keys as the controller records them, parsed.
pub fn by_key(refs: &BTreeMap<String, String>) -> BTreeMap<RefKey, String> {
    let parsed = (refs.iter()).filter_map(|(key, value)| Some((key.parse().ok()?, value.clone())));
    parsed.collect()
}

impl<'a> Revisions<'a> {
    pub async fn open(options: &'a ClusterOptions) -> anyhow::Result<Self> {
        Ok(Self {
            cluster: Cluster::current(options.timeout, Prompts::Allowed).await?,
            namespace: options.namespace.as_deref(),
        })
    }

    /// For each item, what the controller last wrote to the resource that it stands for.
    pub async fn applied(
        &self,
        wanted: &[(&Item, &Theirs)],
    ) -> anyhow::Result<Vec<Option<Snapshot>>> {
        // Kustomize and Flux give manifests their namespace, which the owner tag then tells.
        let placed = wanted.iter().map(|(item, theirs)| {
            (
                *item,
                self.namespace_of(item, theirs.owner_namespace.as_deref()),
            )
        });
        let placed = placed.collect_vec();
        let revisions = self.list(APPLIED_LABEL, &placed, Of::TheItems).await;
        let revisions = &revisions.context("its revisions cannot be listed")?;
        let applied = stream::iter(placed.iter().zip(wanted)).map(
            async |((item, namespace), (_, theirs))| {
                let newest = revisions
                    .get(&key(item, namespace))
                    .and_then(|all| all.first());
                let Some(Stored { data, .. }) = newest.filter(|one| one.data.arn == theirs.arn)
                else {
                    return Ok(None);
                };
                let status = self.status(item, namespace).await?;
                Ok(status
                    .filter(|status| is_of(status, &theirs.arn))
                    .map(|_| snapshot_of(data)))
            },
        );
        applied.buffered(crate::READS_AT_ONCE).try_collect().await
    }

    /// For each item, what is stored of its object, whether or not that is still there. With them
    /// comes what was deleted `of` these or of all objects.
    pub async fn histories(
        &self,
        items: &[Item],
        of: Of,
    ) -> anyhow::Result<(Vec<History>, Deleted)> {
        let placed = (items.iter()).map(|item| (item, self.namespace_of(item, None)));
        let placed = placed.collect_vec();
        let listed = futures::try_join!(
            self.list(OBJECT_LABEL, &placed, of),
            self.list(APPLIED_LABEL, &placed, Of::TheItems)
        );
        let (mut backups, mut applied) = listed.context("cannot read the revisions")?;
        let deleted = deleted(&backups);
        let histories = placed.iter().map(|(item, namespace)| {
            let key = key(item, namespace);
            History {
                backups: backups.remove(&key).unwrap_or_default(),
                applied: applied.remove(&key).into_iter().flatten().next(),
            }
        });
        Ok((histories.collect(), deleted))
    }

    /// The manifest's own, or the one that the user named, or `likely`, or the kubeconfig's.
    pub fn namespace_of<'b>(&'b self, item: &'b Item, likely: Option<&'b str>) -> &'b str {
        let own = item.header.metadata().namespace.as_deref();
        let named = own.or(self.namespace).or(likely);
        named.unwrap_or(self.cluster.client.default_namespace())
    }

    /// Each item comes with its namespace.
    async fn list(&self, label: &str, items: &[(&Item, &str)], of: Of) -> kube::Result<ByObject> {
        let selector = match of == Of::TheItems && items.len() <= NAMES_IN_SELECTOR {
            true => format!(
                "{label} in ({})",
                items.iter().map(|(item, _)| item.name()).join(",")
            ),
            false => label.to_owned(),
        };
        let mut listed = Vec::new();
        for namespace in items.iter().map(|(_, namespace)| namespace).unique() {
            let scope =
                Api::<ControllerRevision>::namespaced(self.cluster.client.clone(), namespace);
            let mut parameters = ListParams::default().labels(&selector).limit(PAGE);
            loop {
                let page = scope.list(&parameters).await?;
                listed.extend(page.items);
                parameters.continue_token =
                    page.metadata.continue_.filter(|token| !token.is_empty());
                if parameters.continue_token.is_none() {
                    break;
                }
            }
        }
        listed.sort_by_key(|one| Reverse(one.revision));
        let revisions = listed.into_iter().filter_map(|one| {
            let value = |key: &str| one.labels().get(key).cloned();
            let (object, name) = (
                [one.namespace()?, value(KIND_LABEL)?, value(label)?],
                one.name_any(),
            );
            let stored = Stored {
                name,
                stored_at: one.resource_version()?.parse().unwrap_or_default(),
                data: serde_json::from_value(one.data?.0).ok()?,
            };
            Some((object, stored))
        });
        Ok(revisions.into_group_map())
    }

    /// `None` if the cluster does not have the object.
    pub async fn status(&self, item: &Item, namespace: &str) -> anyhow::Result<Option<Status>> {
        let kind = Kind::named(item.header.kind()).context("its kind is unknown")?;
        let objects = self.cluster.objects(kind, Some(namespace));
        let object = objects.get_opt(item.name()).await;
        let failure = || format!("{} {} cannot be read", kind.name(), item.name());
        Ok(object.with_context(failure)?.map(status_of))
    }
}

fn deleted(backups: &ByObject) -> Deleted {
    let key =
        |[_, kind, name]: &[String; 3]| Some(RefKey::new(Kind::named(kind)?.ref_type()?, name));
    let arns = backups.iter().flat_map(|(object, all)| {
        let deletions = all.iter().filter(|one| one.data.deleted);
        deletions.filter_map(|one| Some((key(object)?, one.data.arn.clone())))
    });
    arns.into_group_map()
}

fn key(item: &Item, namespace: &str) -> [String; 3] {
    [namespace, item.header.kind(), item.name()].map(str::to_owned)
}

/// Whether the object stands for the resource that has this ARN.
fn is_of(status: &Status, arn: &str) -> bool {
    let within = status
        .instance_arn
        .as_deref()
        .and_then(|instance| arn.strip_prefix(instance));
    // A phone number's ARN does not name its instance.
    (within.is_some_and(|rest| rest.starts_with('/')) || status.arn.as_deref() == Some(arn))
        && status.id.as_deref() == Some(Entry::id_in(arn))
}

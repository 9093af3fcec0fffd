//! Overwritten content, kept as ControllerRevisions. They have no owner, and so outlive their object.

use connectflow_engine::{ObjectId, Revision};
use k8s_openapi::{api::apps::v1::ControllerRevision, apimachinery::pkg::runtime::RawExtension};
use kube::{
    Api, Client, ResourceExt,
    api::{DeleteParams, ListParams, ObjectMeta, PostParams},
};
use serde_json::json;

pub const OBJECT_LABEL: &str = "connectflow.dev/object";
pub const KIND_LABEL: &str = "connectflow.dev/kind";
const KEPT: usize = 10;

/// Makes this the object's newest revision, and returns its name.
pub async fn keep(client: &Client, id: &ObjectId, revision: Revision) -> kube::Result<String> {
    let revisions: Api<ControllerRevision> = Api::namespaced(client.clone(), &id.namespace);
    let name = format!(
        "{}-{}-{:.16}",
        id.name,
        id.kind.name().to_lowercase(),
        revision.sha256
    );
    let selector = format!("{OBJECT_LABEL}={},{KIND_LABEL}={}", id.name, id.kind.name());
    let mut older = revisions
        .list(&ListParams::default().labels(&selector))
        .await?
        .items;
    older.sort_by_key(|older| std::cmp::Reverse(older.revision));
    let number = match older.first() {
        Some(newest) if newest.name_any() == name => return Ok(name),
        newest => newest.map_or(1, |newest| newest.revision + 1),
    };
    // The same edit, made again. Nothing is at risk in between, as Connect still holds it.
    if let Some(index) = older.iter().position(|older| older.name_any() == name) {
        revisions
            .delete(&older.remove(index).name_any(), &DeleteParams::default())
            .await?;
    }

    let mut data =
        json!({"content": revision.content.text, "draft": revision.is_draft, "arn": revision.arn});
    if let Some(schema) = revision.content.io_schema {
        data["ioSchema"] = schema.into();
    }
    let labels = [
        (OBJECT_LABEL.into(), id.name.clone()),
        (KIND_LABEL.into(), id.kind.name().into()),
    ];
    let metadata = ObjectMeta {
        name: Some(name.clone()),
        labels: Some(labels.into()),
        ..ObjectMeta::default()
    };
    let kept = ControllerRevision {
        metadata,
        data: Some(RawExtension(data)),
        revision: number,
    };
    revisions.create(&PostParams::default(), &kept).await?;

    for surplus in older.iter().skip(KEPT - 1) {
        // One too many harms nothing, and goes next time.
        let _ = revisions
            .delete(&surplus.name_any(), &DeleteParams::default())
            .await;
    }
    Ok(name)
}

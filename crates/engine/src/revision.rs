//! A copy of a resource that is stored in Kubernetes: a backup, or what was last applied.

use std::collections::BTreeMap;

use connectflow_connect::{Content, InstanceArn, Resource, Tags};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::digest;

/// On a backup: the name of its object.
pub const OBJECT_LABEL: &str = "connectflow.dev/object";
/// On the record of what was last applied: the name of its object.
pub const APPLIED_LABEL: &str = "connectflow.dev/applied";
/// On both: the kind of the object.
pub const KIND_LABEL: &str = "connectflow.dev/kind";

/// The `data` of a ControllerRevision.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Revision {
    pub instance_arn: String,
    pub id: String,
    pub arn: String,
    pub name: String,
    pub description: String,
    pub archived: bool,
    pub tags: Tags,
    /// The type of a flow.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub flow_type: Option<String>,
    /// JSON text. It is empty for a version whose content Connect does not return.
    pub content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub io_schema: Option<String>,
    /// Whether `content` is a draft.
    pub draft: bool,
    /// Whether this is the backup that was taken before the resource was deleted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
    /// In the record of what was last applied: the hash of the document that it came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document_sha256: Option<String>,
    /// In that record too: the uid of the object, as it is in the claim tag.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim: Option<String>,
    /// In that record too: what each key stood for.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub refs: BTreeMap<String, String>,
    /// Those of `refs` that came from the ConfigMap.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub config_map_keys: Vec<String>,
    /// In a backup: what was last applied then, and so what any edit was made from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<Box<Revision>>,
}

impl Revision {
    pub(crate) fn of(resource: &Resource, content: &Content, draft: bool) -> Self {
        let instance = InstanceArn::of_resource(&resource.arn);
        Self {
            instance_arn: instance.map(|arn| arn.to_string()).unwrap_or_default(),
            id: resource.id.clone(),
            arn: resource.arn.clone(),
            name: resource.name.clone(),
            description: resource.description.clone(),
            archived: resource.archived,
            tags: resource.tags.clone(),
            flow_type: resource.flow_type.clone(),
            draft,
            ..Self::default()
        }
        .holding(content)
    }

    pub(crate) fn holding(self, content: &Content) -> Self {
        Self {
            content: content.text().into_owned(),
            io_schema: content.io_schema().map(str::to_owned),
            ..self
        }
    }

    /// The content as text, which compares and hashes as the content that it was made from.
    pub fn content(&self) -> Content {
        Content::Document {
            text: self.content.clone(),
            io_schema: self.io_schema.clone(),
        }
    }

    /// Equal revisions have the same hash, and so are stored once.
    pub fn sha256(&self) -> String {
        digest::sha256(&json!(self))
    }
}

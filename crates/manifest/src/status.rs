//! The status, which is the same for every kind.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Condition;

/// What the controller last saw and did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    /// The generation that this status describes; -1 until the controller has seen the object.
    pub observed_generation: i64,
    /// Ready; Reconciling or Stalled while it is not; and Drifted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The Connect instance that the object belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance_arn: Option<String>,
    /// The resource's id in Connect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The resource's ARN, while it exists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arn: Option<String>,
    /// The hash of the document that is live. It is the same in every environment and format.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document_sha256: Option<String>,
    /// What each reference key resolved to in the live content.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub refs: BTreeMap<String, String>,
    /// The keys that come from the ConfigMap connectflow-refs, and are looked for nowhere else.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub config_map_keys: Vec<String>,
    /// The value of the annotation connectflow.dev/rebind, once it has been used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spent_rebind: Option<String>,
    /// What was changed in Connect, in at most 20 entries.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drift: Vec<DriftEntry>,
    /// The last value of the annotation reconcile.fluxcd.io/requestedAt that was acted on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_handled_reconcile_at: Option<String>,
    /// The number of the version that a version object stands for, or that an alias points at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i64>,
    /// The versions that are kept, newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<HistoryEntry>,
    /// Why other objects may not refer to this one yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_callable: Option<NotCallable>,
    /// While it may reach a stub: the ids of the flows and modules that its live content names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub leads_to: Vec<String>,
    /// What was last applied, by which the controller tells a change in Git from an edit in Connect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub applied: Option<Applied>,
    /// A write that Connect accepted without effect, and that is not sent again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejected: Option<Rejection>,
    /// What is being written. It is stored first, so that after a crash it is not taken for an edit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pending: Option<Applied>,
    /// Another object has claimed the resource, so this one neither writes it nor creates it again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub claim_lost: bool,
    /// The hashes of the states of the resource that a person has allowed to be overwritten.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overwriting: Vec<String>,
    /// The value of the annotation connectflow.dev/overwrite, once it has been used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spent_overwrite: Option<String>,
    /// The flow was emptied so that the flows of its cycle could be deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub emptied: Option<Emptied>,
    /// Versions that were cut while their flow or module changed. They are never used, and are to be deleted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub discarded_versions: Vec<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Emptied {
    /// The hashes of the backups that hold its content, until that has been put back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub backups: Vec<String>,
    /// The deletion failed even so.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub given_up: bool,
    /// The annotation reconcile.fluxcd.io/requestedAt at the time. A new value allows another attempt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requested_at: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DriftEntry {
    /// The id of the action, if the difference is in one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    /// Such as Parameters.Text or name; empty for a whole action.
    pub field: String,
    /// The value in this object, shortened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub desired: Option<String>,
    /// The value in Connect, shortened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub live: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HistoryEntry {
    pub version: i64,
    /// Put this in spec.documentSha256 to go back to the version.
    pub document_sha256: String,
    /// The hash of the content's behaviour, with this instance's ARNs in it.
    #[serde(default)]
    pub content_sha256: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum NotCallable {
    Stub,
    MayReachStub,
    Draft,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Created,
    #[default]
    Adopted,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Applied {
    pub origin: Origin,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub archived: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<AppliedContent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document_sha256: Option<String>,
    /// The flow or module that a version or an alias is in.
    #[serde(rename = "moduleArn", skip_serializing_if = "Option::is_none")]
    pub parent_arn: Option<String>,
    /// The claim that this flow or module should carry.
    #[serde(rename = "moduleClaim", skip_serializing_if = "Option::is_none")]
    pub parent_claim: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AppliedContent {
    /// The hash of its behaviour.
    pub behaviour: String,
    /// The hash of all that was sent, with layout and notes.
    pub rendered: String,
    /// The same hash of what Connect gave back, if it was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub draft: bool,
    /// Beside a draft: the behaviour that was last published.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published: Option<String>,
    /// Beside a draft: the hash of what was last published, with layout and notes.
    #[serde(rename = "publishedStored", skip_serializing_if = "Option::is_none")]
    pub published_stored: Option<String>,
    /// The hash of the behaviour as Connect spells it, if that differs, as after a save in the console.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub equivalent: Option<String>,
}

impl Status {
    /// The content that was last applied.
    pub fn applied_content(&self) -> Option<&AppliedContent> {
        self.applied.as_ref()?.content.as_ref()
    }
}

impl AppliedContent {
    /// Whether content whose behaviour has this hash is the content that was applied.
    pub fn matches(&self, behaviour: &str) -> bool {
        self.behaviour == behaviour || self.equivalent.as_deref() == Some(behaviour)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Rejection {
    /// The hash of what was asked for and of what Connect held afterwards.
    pub mark: String,
    pub message: String,
}

impl Default for Status {
    fn default() -> Self {
        Self {
            observed_generation: -1,
            conditions: Vec::new(),
            instance_arn: None,
            id: None,
            arn: None,
            document_sha256: None,
            refs: BTreeMap::new(),
            config_map_keys: Vec::new(),
            spent_rebind: None,
            drift: Vec::new(),
            last_handled_reconcile_at: None,
            version: None,
            history: Vec::new(),
            not_callable: None,
            leads_to: Vec::new(),
            applied: None,
            rejected: None,
            pending: None,
            claim_lost: false,
            overwriting: Vec::new(),
            spent_overwrite: None,
            emptied: None,
            discarded_versions: Vec::new(),
        }
    }
}

//! A spec of any kind, read once per generation.

use std::collections::BTreeMap;

use connectflow_connect::Tags;
use connectflow_flowdoc::{FlowDoc, Map, RefKey};
use connectflow_manifest::{Policies, RefBinding, Status};
use connectflow_resources::{List, ResourceKind};
use serde_json::Value;

use crate::ObjectId;

#[derive(Debug, Default)]
pub struct Spec {
    pub policies: Policies,
    /// The name in Connect.
    pub name: String,
    pub description: String,
    pub archived: bool,
    pub tags: Tags,
    pub publish: bool,
    pub flow_type: Option<String>,
    pub external_invocation: bool,
    /// The object whose resource this one's lives in.
    pub parent: Option<ObjectId>,
    /// Of an association: the key of its resource.
    pub subject: Option<RefKey>,
    pub references: BTreeMap<RefKey, Reference>,
    /// Keys in `refs` that no action has, which may be misspelt.
    pub unused_refs: Vec<RefKey>,
    pub body: Body,
    /// The hash of the body, unless other objects decide what it is.
    pub sha256: Option<String>,
    /// Why the policies cannot be read. Nothing at all is done then, not even a deletion.
    pub policy_error: Option<String>,
    /// Why the rest cannot be read.
    pub error: Option<String>,
    /// These stop a write, and nothing else.
    pub lint_errors: Option<String>,
}

#[derive(Debug)]
pub struct Reference {
    pub binding: Option<RefBinding>,
    /// What `refs` says of the function or view whose alias or version the key is.
    pub base_binding: Option<RefBinding>,
    /// The first action or field that has the key, as a message names it.
    pub place: Option<String>,
}

#[derive(Debug, Default)]
pub enum Body {
    #[default]
    Unreadable,
    Document(Document),
    /// The fields of a generated kind, with keys for its references.
    Fields {
        kind: ResourceKind,
        fields: Map,
    },
    /// Versions of the parent: its newest document, or the one with the hash `pin`.
    Versions {
        pin: Option<String>,
        history_limit: usize,
    },
    /// A pointer to the version that this other object stands for.
    FollowsVersion(ObjectId),
    /// A pointer to the version with this number.
    PointsAt(i64),
    /// Nothing but the subject, which is to be associated with the instance.
    Subject,
    /// The flow or alias that an association leads to.
    LeadsTo(RefKey),
}

#[derive(Debug)]
pub struct Document {
    /// The spec as JSON text, which takes a tenth of the memory that its parsed form does.
    pub source: Box<str>,
    /// Makes the document from the object's name and `source`.
    pub parse: fn(&str, &str) -> Result<FlowDoc, String>,
    pub io_schema: Option<String>,
    pub lint_disabled: Vec<String>,
}

impl Spec {
    /// Even a spec that cannot be read has a name and a parent, as deletion needs them.
    pub fn read(id: &ObjectId, source: &Value, is_suspended: bool) -> Self {
        let descriptor = id.kind.descriptor();
        let name = (descriptor.name_field).map(|field| source[field].as_str().unwrap_or(&id.name));
        let description = source["description"].as_str();
        let description = description.filter(|text| !text.trim().is_empty());
        let mut spec = Self {
            name: name.unwrap_or_default().into(),
            description: description.unwrap_or_default().into(),
            publish: true,
            parent: id.kind.parent().and_then(|parent| {
                Some(id.beside(parent.kind, source[parent.field]["name"].as_str()?))
            }),
            ..Self::default()
        };
        match serde_path_to_error::deserialize(source) {
            Ok(policies) => spec.policies = policies,
            Err(error) => spec.policy_error = Some(error.to_string()),
        }
        spec.policies.suspend |= is_suspended;
        spec.error = (descriptor.read)(id, source, &mut spec).err();
        spec
    }

    /// The lists that it manages. No other is ever read or written.
    pub fn lists(&self) -> Vec<&'static List> {
        match &self.body {
            Body::Fields { kind, fields } => kind.lists_in(fields),
            _ => Vec::new(),
        }
    }

    /// Whether it manages a list that names other resources.
    pub(crate) fn has_links(&self) -> bool {
        self.lists().iter().any(|list| list.has_references())
    }

    /// `fields` with those lists emptied.
    pub(crate) fn without_links(&self, mut fields: Map) -> Map {
        for list in self.lists().iter().filter(|list| list.has_references()) {
            fields.insert(list.field.into(), Value::Array(Vec::new()));
        }
        fields
    }

    /// Whether the status shows this very spec to have been applied.
    pub fn is_applied(&self, status: &Status) -> bool {
        let Some(applied) = &status.applied else {
            return false;
        };
        let has_hash = applied.document_sha256 == self.sha256;
        let is_body_applied = match &self.body {
            Body::Unreadable => false,
            Body::Document(_) => {
                has_hash && (applied.content.iter()).any(|it| it.draft != self.publish)
            }
            Body::Versions { pin, .. } => return pin.is_none() || *pin == status.document_sha256,
            Body::Fields { .. } | Body::LeadsTo(_) | Body::Subject => has_hash,
            Body::FollowsVersion(_) => true,
            Body::PointsAt(number) => status.version == Some(*number),
        };
        is_body_applied
            && (&applied.name, applied.archived, &applied.tags)
                == (&self.name, self.archived, &self.tags)
    }
}

impl Document {
    pub fn flowdoc(&self, id: &ObjectId) -> Result<FlowDoc, String> {
        (self.parse)(&id.name, &self.source)
    }
}

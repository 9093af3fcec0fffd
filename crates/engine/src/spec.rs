//! A spec of any kind, read and linted once per generation.

use std::collections::BTreeMap;

use connectflow_connect::Tags;
use connectflow_crds::{
    Applied, ContactFlowModuleAliasSpec, ContactFlowModuleSpec, ContactFlowModuleVersionSpec,
    ContactFlowSpec, DEFAULT_HISTORY_LIMIT, DocumentSpec, Policies, RefBinding, ResourceKind,
    ResourceSpec, State, Status,
};
use connectflow_flowdoc::{
    FlowDoc, Map, RefKey,
    lint::{Finding, Severity, Target, lint},
};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use crate::{Kind, ObjectId, STUB_ACTION, digest};

#[derive(Debug, Default)]
pub struct Spec {
    pub policies: Policies,
    /// In Connect.
    pub name: String,
    pub description: String,
    pub archived: bool,
    pub tags: Tags,
    pub publish: bool,
    pub flow_type: Option<String>,
    pub external_invocation: bool,
    /// The name of the module object that a version or an alias is in.
    pub module: Option<String>,
    pub needs: BTreeMap<RefKey, Need>,
    /// Keys in `refs` that no action has, which may be misspelt.
    pub unused_refs: Vec<RefKey>,
    pub body: Body,
    /// Why nothing may be written.
    pub problem: Option<String>,
}

#[derive(Debug)]
pub struct Need {
    pub binding: Option<RefBinding>,
    /// The first action or field that has the key, as a message names it.
    pub place: Option<String>,
}

#[derive(Debug, Default)]
pub enum Body {
    #[default]
    Unreadable,
    Document(Document),
    Versions {
        pin: Option<String>,
        history_limit: usize,
    },
    /// An alias, and the name of its version object.
    FollowsVersion(String),
    /// An alias, and its version's number.
    PointsAt(i64),
    /// Of a generated kind, with keys for its references.
    Fields {
        kind: ResourceKind,
        fields: Map,
        sha256: String,
    },
}

#[derive(Debug)]
pub struct Document {
    /// The spec as JSON text, which takes a tenth of the memory that its parsed form does.
    source: Box<str>,
    pub sha256: String,
    pub io_schema: Option<String>,
    pub lint_disabled: Vec<String>,
}

impl Spec {
    /// Even a spec that cannot be read has policies and a name, as deletion needs them.
    pub fn read(id: &ObjectId, source: &Value) -> Self {
        let name = ["displayName", "aliasName"]
            .into_iter()
            .find_map(|field| source[field].as_str());
        let mut spec = Self {
            policies: Policies::deserialize(source).unwrap_or_default(),
            name: name.unwrap_or(&id.name).into(),
            description: source["description"]
                .as_str()
                .filter(|text| !text.trim().is_empty())
                .unwrap_or_default()
                .into(),
            publish: true,
            module: source["moduleRef"]["name"].as_str().map(str::to_owned),
            ..Self::default()
        };
        spec.problem = spec.fill(id, source).err();
        spec
    }

    fn fill(&mut self, id: &ObjectId, source: &Value) -> Result<(), String> {
        match id.kind {
            Kind::Flow => {
                let flow: ContactFlowSpec = parse(source)?;
                (self.publish, self.flow_type) =
                    (flow.publish, Some(flow.flow_type.as_str().into()));
                let doc = flow.to_flowdoc(&id.name).map_err(|error| error.to_string());
                self.fill_document(flow.document, &doc?, None, source)
            }
            Kind::Module => {
                let module: ContactFlowModuleSpec = parse(source)?;
                self.external_invocation = module.external_invocation_enabled;
                if let Some(Err(error)) = module
                    .io_schema
                    .as_deref()
                    .map(serde_json::from_str::<Value>)
                {
                    return Err(format!("spec.ioSchema is not JSON: {error}"));
                }
                let doc = module
                    .to_flowdoc(&id.name)
                    .map_err(|error| error.to_string());
                self.fill_document(module.document, &doc?, module.io_schema, source)
            }
            Kind::Resource(kind) => {
                let ResourceSpec {
                    mut common, fields, ..
                } = parse(source)?;
                self.tags = common.tags;
                for (key, path) in kind.keys(&fields) {
                    let need = Need {
                        binding: common.refs.remove(&key),
                        place: Some(format!("spec.{path}")),
                    };
                    self.needs.insert(key, need);
                }
                let sha256 = digest::sha256(&kind.canonical(&fields).into());
                self.body = Body::Fields {
                    kind,
                    fields,
                    sha256,
                };
                Ok(())
            }
            Kind::Version => {
                let version: ContactFlowModuleVersionSpec = parse(source)?;
                let history_limit = version.history_limit.unwrap_or(DEFAULT_HISTORY_LIMIT) as usize;
                self.body = Body::Versions {
                    pin: version.document_sha256,
                    history_limit,
                };
                Ok(())
            }
            Kind::Alias => {
                let alias: ContactFlowModuleAliasSpec = parse(source)?;
                self.body = match (alias.version_ref, alias.version) {
                    (Some(object), None) => Body::FollowsVersion(object.name),
                    (None, Some(number)) => Body::PointsAt(number),
                    _ => return Err("give one of spec.versionRef and spec.version".into()),
                };
                Ok(())
            }
        }
    }

    fn fill_document(
        &mut self,
        mut spec: DocumentSpec,
        doc: &FlowDoc,
        io_schema: Option<String>,
        source: &Value,
    ) -> Result<(), String> {
        (self.tags, self.archived) = (spec.tags, spec.state == State::Archived);
        for (key, actions) in doc.references() {
            let need = Need {
                binding: spec.refs.remove(&key),
                place: actions.first().map(|action| format!("action \"{action}\"")),
            };
            self.needs.insert(key, need);
        }
        self.unused_refs = spec.refs.into_keys().collect();
        let findings = lint(&[Target {
            doc,
            disabled: &spec.lint.disable,
        }]);
        self.body = Body::Document(Document {
            source: source.to_string().into(),
            sha256: doc.sha256(),
            io_schema,
            lint_disabled: spec.lint.disable,
        });
        if doc.content.action(STUB_ACTION).is_some() {
            return Err(format!(
                "The action id \"{STUB_ACTION}\" is reserved; choose another."
            ));
        }
        errors(&findings)
    }

    /// Whether the status shows this very spec to have been applied.
    pub fn is_applied(&self, applied: &Applied, status: &Status) -> bool {
        let is_body_applied = match &self.body {
            Body::Unreadable => false,
            Body::Document(document) => {
                applied.document_sha256.as_ref() == Some(&document.sha256)
                    && applied
                        .content
                        .as_ref()
                        .is_some_and(|content| content.draft != self.publish)
            }
            Body::Versions { pin, .. } => return pin.is_none() || *pin == status.document_sha256,
            Body::Fields { sha256, .. } => applied.document_sha256.as_ref() == Some(sha256),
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
        let unreadable = |error: serde_json::Error| error.to_string();
        let doc = match id.kind {
            Kind::Module => serde_json::from_str::<ContactFlowModuleSpec>(&self.source)
                .map_err(unreadable)?
                .to_flowdoc(&id.name),
            _ => serde_json::from_str::<ContactFlowSpec>(&self.source)
                .map_err(unreadable)?
                .to_flowdoc(&id.name),
        };
        doc.map_err(|error| error.to_string())
    }
}

/// The errors in the first document that was linted.
pub fn errors(findings: &[Finding]) -> Result<(), String> {
    let line = |finding: &Finding| {
        let action = finding
            .action
            .as_ref()
            .map(|id| format!("action \"{id}\": "))
            .unwrap_or_default();
        format!("{action}{} ({})", finding.message, finding.rule)
    };
    match findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error && finding.target == 0)
        .map(line)
        .join("; ")
    {
        lines if lines.is_empty() => Ok(()),
        lines => Err(format!(
            "Lint: {lines}. Fix it, or list the rule in spec.lint.disable."
        )),
    }
}

fn parse<'a, T: Deserialize<'a>>(source: &'a Value) -> Result<T, String> {
    T::deserialize(source).map_err(|error| format!("The spec cannot be read: {error}"))
}

//! Manifests as Terraform's objects, and back.

use std::{collections::BTreeMap, sync::Arc};

use connectflow_flowdoc::RefKey;
use connectflow_hcl::{
    ANNOTATION, Alias, AliasTarget, Binding, Flow, Found, Object, SetFunction, SetNumber,
    SetResource, Sidecar, Target, Version,
};
use connectflow_manifest::{
    AliasSpec, IntegrationKind, IntegrationSpec, Manifest, ObjectRef, ParentRef,
    PhoneNumberAssociationSpec, RefBinding, ResourceObject, State, VersionSpec,
};

use super::{AwsResources, Terraform};
use crate::codec::Codec;
use crate::item::Places;
use crate::{Diagnostic, Item, Source};

const ARCHIVED: &str = "ARCHIVED";

impl Item {
    pub(crate) fn from_terraform(found: Found, source: &Arc<Source>) -> Self {
        let mut places = Places::new(found.span, Vec::new());
        let (manifest, doc, sidecar) = match found.object {
            Object::Flow(flow) => {
                let ids = flow.doc.content.actions.iter().map(|action| &action.id);
                places.actions = ids
                    .filter_map(|id| found.action_spans.get(id).cloned())
                    .collect();
                (flow_manifest(&flow), Some(flow.doc), flow.sidecar)
            }
            Object::Version(version) => (version_manifest(&version), None, version.sidecar),
            Object::Alias(alias) => (alias_manifest(&alias), None, alias.sidecar),
        };
        let codec: &dyn Codec = match (&doc, sidecar.origin()) {
            (Some(_), Target::Tf) => &AwsResources,
            _ => &Terraform,
        };
        let mut item = Self::new(codec, source, manifest, doc, places);
        if let Some(value) = sidecar.to_annotation() {
            let annotations = item
                .header
                .metadata_mut()
                .annotations
                .get_or_insert_default();
            annotations.insert(ANNOTATION.to_owned(), value);
        }
        item
    }

    /// What a Terraform resource for this carries beside its document.
    pub fn sidecar(&self) -> Result<Sidecar, Diagnostic> {
        let annotations = self.header.metadata().annotations.as_ref();
        let mut sidecar = match annotations.and_then(|all| all.get(ANNOTATION)) {
            Some(value) => Sidecar::from_annotation(value).map_err(|error| {
                self.error(
                    None,
                    format!("the annotation {ANNOTATION} cannot be read: {error}"),
                )
            })?,
            None => Sidecar::default(),
        };
        if let Some(spec) = self.header.document() {
            sidecar.tags.clone_from(&spec.common.tags);
            sidecar.lint.clone_from(&spec.lint.disable);
            if spec.state == State::Archived {
                sidecar.state = Some(ARCHIVED.to_owned());
            }
        }
        if matches!(&self.header, Manifest::Module(module) if module.spec.external_invocation_enabled)
        {
            sidecar.external_invocation_enabled = Some(true);
        }
        Ok(sidecar)
    }

    /// An object of a generated kind, with nothing known of it in Connect.
    pub fn to_terraform_resource(
        &self,
        object: &ResourceObject,
    ) -> Result<SetResource, Diagnostic> {
        let common = &object.spec.common;
        Ok(SetResource {
            kind: object.kind,
            name: self.name().to_owned(),
            connect_name: common
                .display_name
                .as_deref()
                .unwrap_or(self.name())
                .to_owned(),
            description: common
                .description
                .clone()
                .filter(|text| !text.trim().is_empty()),
            fields: object.spec.fields.clone(),
            sidecar: Sidecar {
                tags: common.tags.clone(),
                ..self.sidecar()?
            },
            bindings: bindings(&common.refs),
            arn: None,
            resolved: BTreeMap::new(),
        })
    }

    /// A number, with nothing known of it in Connect.
    pub fn to_terraform_number(
        &self,
        spec: &PhoneNumberAssociationSpec,
    ) -> Result<SetNumber, Diagnostic> {
        Ok(SetNumber {
            name: self.name().to_owned(),
            keys: spec.keys().map(Clone::clone),
            sidecar: self.sidecar()?,
            bindings: bindings(&spec.common.refs),
            live_flow: None,
            resolved: BTreeMap::new(),
        })
    }

    /// A function's association, with nothing known of it in Connect. `shared` is what the ConfigMap
    /// says of its key.
    pub fn to_terraform_function(
        &self,
        spec: &IntegrationSpec,
        shared: Option<Binding>,
    ) -> Result<SetFunction, Diagnostic> {
        let key = spec.key(self.name());
        let given = match shared.or_else(|| bindings(&spec.common.refs).remove(&key)) {
            Some(Binding::Name(text) | Binding::Value(text)) => text.trim().to_owned(),
            None => key.name.clone(),
        };
        Ok(SetFunction {
            key,
            sidecar: self.sidecar()?,
            arn: given.starts_with("arn:").then(|| given.clone()),
            function_name: given,
            associated_with: None,
        })
    }

    /// Why no provider has a resource for it, if none has.
    pub(crate) fn why_not_in_terraform(&self) -> Option<&'static str> {
        match &self.header {
            Manifest::Number(number) if number.spec.contact_flow_id.alias.is_some() => Some(
                "hashicorp/aws cannot lead a number to an alias, so it is left out; it stays as it is in Connect",
            ),
            Manifest::Integration(object) if object.spec.of == IntegrationKind::Bot => Some(
                "hashicorp/aws can associate only Lex V1 bots, so it is left out; it stays as it is in Connect",
            ),
            header => matches!(header.parent(), Some(ParentRef::Flow(_))).then_some(
                "neither hashicorp/aws nor flowascode has such a resource, so it is left out; it stays as it is in Connect",
            ),
        }
    }

    /// Refuses a draft, which Terraform would put in front of callers.
    pub fn to_terraform(&self) -> Result<Object, Diagnostic> {
        let (name, sidecar) = (self.name().to_owned(), self.sidecar()?);
        Ok(match (&self.header, &self.doc) {
            (Manifest::Flow(flow), _) if !flow.spec.publish => {
                let message = format!("flow {name} is a draft, and Terraform would publish it");
                return Err(self
                    .error(None, message)
                    .help("leave it out, or remove `publish: false`"));
            }
            (Manifest::Version(version), _) => Object::Version(Version {
                name,
                module: version.spec.parent.name().to_owned(),
                description: version.spec.description.clone(),
                sidecar,
            }),
            (Manifest::Alias(connectflow_manifest::Object { spec, .. }), _) => {
                Object::Alias(Alias {
                    name,
                    module: spec.parent.name().to_owned(),
                    alias_name: spec.alias_name.clone(),
                    description: spec.description.clone(),
                    target: match &spec.version_ref {
                        Some(version) => AliasTarget::Version(version.name.clone()),
                        None => {
                            AliasTarget::Number(spec.version.unwrap_or_default().unsigned_abs())
                        }
                    },
                    sidecar,
                })
            }
            (manifest, Some(doc)) => {
                let refs = manifest.common().into_iter().flat_map(|spec| &spec.refs);
                Object::Flow(Flow {
                    doc: self.doc_with_table_ids().unwrap_or_else(|| (**doc).clone()),
                    sidecar,
                    bindings: bindings(refs),
                })
            }
            (_, None) => return Err(self.error(None, format!("{name} has no actions"))),
        })
    }
}

fn bindings<'a>(
    refs: impl IntoIterator<Item = (&'a RefKey, &'a RefBinding)>,
) -> BTreeMap<RefKey, Binding> {
    let bindings = refs
        .into_iter()
        .map(|(key, binding)| match binding.clone() {
            RefBinding::Name(name) => (key.clone(), Binding::Name(name)),
            RefBinding::Value(value) => (key.clone(), Binding::Value(value)),
        });
    bindings.collect()
}

fn flow_manifest(flow: &Flow) -> Manifest {
    let Flow {
        doc,
        sidecar,
        bindings,
    } = flow;
    let mut manifest = Manifest::header_of(doc);
    if let Some(spec) = manifest.document_mut() {
        spec.common.tags.clone_from(&sidecar.tags);
        spec.lint.disable.clone_from(&sidecar.lint);
        if sidecar.state.as_deref() == Some(ARCHIVED) {
            spec.state = State::Archived;
        }
        spec.common
            .refs
            .extend(bindings.iter().map(|(key, binding)| match binding.clone() {
                Binding::Name(name) => (key.clone(), RefBinding::Name(name)),
                Binding::Value(value) => (key.clone(), RefBinding::Value(value)),
            }));
    }
    if let Manifest::Module(module) = &mut manifest {
        module.spec.external_invocation_enabled = sidecar.external_invocation_enabled == Some(true);
        module.spec.io_schema.clone_from(&sidecar.io_schema);
    }
    manifest
}

fn object_ref(name: &str) -> ObjectRef {
    ObjectRef {
        name: name.to_owned(),
    }
}

fn version_manifest(version: &Version) -> Manifest {
    let spec = VersionSpec {
        description: version.description.clone(),
        ..VersionSpec::new(ParentRef::Module(object_ref(&version.module)))
    };
    Manifest::Version(connectflow_manifest::Object::new(&version.name, spec))
}

fn alias_manifest(alias: &Alias) -> Manifest {
    let mut spec = AliasSpec {
        description: alias.description.clone(),
        ..AliasSpec::new(
            ParentRef::Module(object_ref(&alias.module)),
            &alias.alias_name,
        )
    };
    match &alias.target {
        AliasTarget::Version(name) => spec.version_ref = Some(object_ref(name)),
        AliasTarget::Number(number) => spec.version = i64::try_from(*number).ok(),
    }
    Manifest::Alias(connectflow_manifest::Object::new(&alias.name, spec))
}

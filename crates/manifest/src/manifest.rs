//! An object of any kind.

use std::mem;

use connectflow_flowdoc::{Content, FlowDoc};
use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    AliasSpec, CommonSpec, ContactFlow, ContactFlowModule, ContactFlowModuleSpec, ContactFlowSpec,
    DocumentSpec, HasKind, Integration, IntegrationKind, Object, ObjectMeta, ParentRef, Path,
    PhoneNumberAssociation, Policies, ResourceKind, ResourceObject, SpecError, SpecErrors, Status,
    VersionSpec, schema, yaml,
};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Manifest {
    Flow(ContactFlow),
    Module(ContactFlowModule),
    Version(Object<VersionSpec>),
    Alias(Object<AliasSpec>),
    Number(PhoneNumberAssociation),
    Integration(Integration),
    /// Of a generated kind, such as a queue.
    Resource(ResourceObject),
}

macro_rules! any_kind {
    ($manifest:expr, $object:ident => $body:expr) => {
        match $manifest {
            Manifest::Flow($object) => $body,
            Manifest::Module($object) => $body,
            Manifest::Version($object) => $body,
            Manifest::Alias($object) => $body,
            Manifest::Number($object) => $body,
            Manifest::Integration($object) => $body,
            Manifest::Resource($object) => $body,
        }
    };
}

impl Manifest {
    /// Reads an object, and refuses what the API server would.
    pub fn from_value(value: Value) -> Result<Self, SpecErrors> {
        match Self::read(value) {
            (Some(manifest), errors) if errors.is_empty() => Ok(manifest),
            (_, errors) => Err(SpecErrors(errors)),
        }
    }

    /// All that the API server would refuse, with the object if it has the right shape even so.
    pub fn read(mut value: Value) -> (Option<Self>, Vec<SpecError>) {
        let kind = schema::all().find(|schema| value["kind"] == schema.kind);
        let errors = kind
            .map(|kind| kind.validate(&mut value))
            .unwrap_or_default();
        match Self::of_its_kind(value) {
            Ok(manifest) => (Some(manifest), errors),
            Err(error) if errors.is_empty() => (None, vec![error]),
            Err(_) => (None, errors),
        }
    }

    fn of_its_kind(value: Value) -> Result<Self, SpecError> {
        if let Some(of) = value["kind"].as_str().and_then(IntegrationKind::named) {
            let mut object: Integration = typed(value)?;
            object.spec.of = of;
            return Ok(Self::Integration(object));
        }
        Ok(match value["kind"].as_str().unwrap_or_default() {
            "ContactFlow" => Self::with_actions(value, Self::Flow)?,
            "ContactFlowModule" => Self::with_actions(value, Self::Module)?,
            "ContactFlowVersion" | "ContactFlowModuleVersion" => Self::Version(typed(value)?),
            "ContactFlowAlias" | "ContactFlowModuleAlias" => Self::Alias(typed(value)?),
            "PhoneNumberAssociation" => Self::Number(typed(value)?),
            name if ResourceKind::named(name).is_some() => Self::Resource(typed(value)?),
            other => {
                let kinds = schema::all().map(|schema| &schema.kind).join(", ");
                let message = format!("{other:?} is not one of {kinds}");
                return Err(SpecError::new(Path::of(&["kind"]), message));
            }
        })
    }

    /// The actions are read apart, since serde copies all that is in a flattened struct, twice.
    fn with_actions<T: DeserializeOwned>(
        mut value: Value,
        kind: fn(T) -> Self,
    ) -> Result<Self, SpecError> {
        let actions = (value.pointer_mut("/spec/actions")).map(|it| mem::replace(it, json!([])));
        let mut manifest = kind(typed(value)?);
        if let Some((document, actions)) = manifest.document_mut().zip(actions) {
            document.actions = serde_json::from_value(actions)
                .map_err(|it| SpecError::new(Path::of(&["spec", "actions"]), it.to_string()))?;
        }
        Ok(manifest)
    }

    /// The flow or module of this document. Only `meta` is left behind.
    pub fn from_flowdoc(doc: &FlowDoc) -> Self {
        if doc.connect_type.is_module() {
            Self::Module(ContactFlowModule::new(
                &doc.name,
                ContactFlowModuleSpec::from_flowdoc(doc),
            ))
        } else {
            Self::Flow(ContactFlow::new(
                &doc.name,
                ContactFlowSpec::from_flowdoc(doc),
            ))
        }
    }

    /// The document of a flow or module; other kinds have none.
    pub fn to_flowdoc(&self) -> Result<Option<FlowDoc>, SpecError> {
        match self {
            Self::Flow(flow) => flow.spec.to_flowdoc(self.name()).map(Some),
            Self::Module(module) => module.spec.to_flowdoc(self.name()).map(Some),
            _ => Ok(None),
        }
    }

    /// The flow or module of this document, without the fields that the document holds.
    pub fn header_of(doc: &FlowDoc) -> Self {
        let empty = FlowDoc::new(&doc.name, doc.connect_type, Content::default());
        let mut header = Self::from_flowdoc(&empty);
        header.remove_document();
        header
    }

    /// Empties the fields that [`Manifest::to_flowdoc`] reads, but for the name and the type.
    pub fn remove_document(&mut self) {
        self.set_document(None, DocumentSpec::default());
    }

    /// This object, with the fields that a document holds taken from `doc`.
    pub fn with_document(&self, doc: &FlowDoc) -> Self {
        let mut whole = self.clone();
        match Self::from_flowdoc(doc) {
            Self::Flow(new) => whole.set_document(new.spec.settings, new.spec.document),
            Self::Module(new) => whole.set_document(new.spec.settings, new.spec.document),
            _ => {}
        }
        whole
    }

    fn set_document(&mut self, settings: Option<String>, new: DocumentSpec) {
        let (own_settings, own) = match self {
            Self::Flow(flow) => (&mut flow.spec.settings, &mut flow.spec.document),
            Self::Module(module) => (&mut module.spec.settings, &mut module.spec.document),
            _ => return,
        };
        *own_settings = settings;
        let old = mem::take(own);
        *own = DocumentSpec {
            common: CommonSpec {
                tags: old.common.tags,
                refs: old.common.refs,
                ..new.common
            },
            state: old.state,
            lint: old.lint,
            ..new
        };
    }

    /// The object, with its fields in the order in which manifests are written.
    pub fn to_value(&self) -> Value {
        let mut value = json!(self);
        if let Some(spec) = value["spec"].as_object_mut() {
            if let Some(name) = spec.shift_remove("displayName") {
                spec.shift_insert(0, "displayName".to_owned(), name);
            }
            if let Some(refs) = spec.keys().position(|key| key == "refs")
                && self.document().is_some()
                && let Some(state) = spec.shift_remove("state")
            {
                spec.shift_insert(refs, "state".to_owned(), state);
            }
        }
        value
    }

    pub fn to_yaml(&self) -> String {
        yaml::object_to_string(self.to_value())
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Flow(_) => "ContactFlow",
            Self::Module(_) => "ContactFlowModule",
            Self::Version(version) => version.spec.kind(),
            Self::Alias(alias) => alias.spec.kind(),
            Self::Number(number) => number.spec.kind(),
            Self::Integration(object) => object.spec.kind(),
            Self::Resource(object) => object.kind.model().name,
        }
    }

    pub fn name(&self) -> &str {
        self.metadata().name.as_deref().unwrap_or_default()
    }

    pub fn metadata(&self) -> &ObjectMeta {
        any_kind!(self, object => &object.metadata)
    }

    pub fn metadata_mut(&mut self) -> &mut ObjectMeta {
        any_kind!(self, object => &mut object.metadata)
    }

    pub fn policies(&self) -> &Policies {
        any_kind!(self, object => &object.spec.policies)
    }

    pub fn policies_mut(&mut self) -> &mut Policies {
        any_kind!(self, object => &mut object.spec.policies)
    }

    pub fn status(&self) -> Option<&Status> {
        any_kind!(self, object => object.status.as_ref())
    }

    pub fn status_mut(&mut self) -> &mut Option<Status> {
        any_kind!(self, object => &mut object.status)
    }

    /// The name in Connect, description, tags and bindings. Versions and aliases have none.
    pub fn common(&self) -> Option<&CommonSpec> {
        match self {
            Self::Resource(object) => Some(&object.spec.common),
            Self::Number(number) => Some(&number.spec.common),
            Self::Integration(object) => Some(&object.spec.common),
            _ => Some(&self.document()?.common),
        }
    }

    /// As [`Manifest::common`], to be changed.
    pub fn common_mut(&mut self) -> Option<&mut CommonSpec> {
        match self {
            Self::Resource(object) => Some(&mut object.spec.common),
            Self::Number(number) => Some(&mut number.spec.common),
            Self::Integration(object) => Some(&mut object.spec.common),
            _ => Some(&mut self.document_mut()?.common),
        }
    }

    /// The flow or module of a version or an alias.
    pub fn parent(&self) -> Option<&ParentRef> {
        match self {
            Self::Version(version) => Some(&version.spec.parent),
            Self::Alias(alias) => Some(&alias.spec.parent),
            _ => None,
        }
    }

    pub fn document(&self) -> Option<&DocumentSpec> {
        match self {
            Self::Flow(flow) => Some(&flow.spec.document),
            Self::Module(module) => Some(&module.spec.document),
            _ => None,
        }
    }

    pub fn document_mut(&mut self) -> Option<&mut DocumentSpec> {
        match self {
            Self::Flow(flow) => Some(&mut flow.spec.document),
            Self::Module(module) => Some(&mut module.spec.document),
            _ => None,
        }
    }
}

pub(crate) fn typed<T: DeserializeOwned>(value: Value) -> Result<T, SpecError> {
    use serde_path_to_error::Segment;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error
            .path()
            .iter()
            .fold(Path::default(), |path, segment| match segment {
                Segment::Seq { index } => path.index(*index),
                Segment::Map { key } | Segment::Enum { variant: key } => path.key(key),
                Segment::Unknown => path,
            });
        SpecError::new(path, error.inner().to_string())
    })
}

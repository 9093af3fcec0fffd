//! The kinds of object. All that the engine knows about a kind is in its [`Descriptor`].

mod document;
mod flow;
mod generated;
mod integration;
mod module;
mod number;
mod optional;
mod release;

use std::{collections::BTreeMap, sync::LazyLock};

use connectflow_connect::{Collection, Content, UserKind, Versioned};
use connectflow_flowdoc::RefType;
use connectflow_manifest::{IntegrationKind, ReleaseKinds};
use connectflow_resources::ResourceKind;
use serde::Deserialize;
use serde_json::Value;

pub use self::flow::STUB_ACTION;
pub(crate) use self::{
    document::read_references,
    flow::{is_stub, leads_to},
    module::check_nesting,
    number::{ANSWERS_CALLS, DESTINATION},
};
use crate::{ObjectId, listings::Listed, spec::Spec};

/// In the order of their dependencies: a child comes after its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Integration(IntegrationKind),
    Flow,
    Module,
    ModuleVersion,
    ModuleAlias,
    FlowVersion,
    FlowAlias,
    /// A generated kind.
    Resource(ResourceKind),
    Number,
}

pub(crate) struct Descriptor {
    /// As Kubernetes knows it.
    pub name: &'static str,
    pub plural: &'static str,
    /// What Connect calls the resource.
    pub noun: &'static str,
    /// The type of the keys that name one.
    pub ref_type: Option<RefType>,
    pub storage: Storage,
    pub drafts: Drafts,
    /// The kind that `KEY@ALIAS` names.
    pub aliases: Option<Kind>,
    /// The content, by flow type, that stands in while the resources of a cycle get their ARNs.
    pub stub: Option<fn(Option<&str>) -> Content>,
    /// All that can use one, and so has to be read before one is deleted.
    pub users: Vec<UserKind>,
    /// The scans whose listing can leave out an archived one, and which are therefore told our ids.
    pub unlisted_users: &'static [UserKind],
    /// The field of the spec that gives the name in Connect, if the resource has one.
    pub name_field: Option<&'static str>,
    /// Fills in what is particular to the kind, or says why the spec cannot be read.
    pub read: fn(&ObjectId, &Value, &mut Spec) -> Result<(), String>,
}

/// Where a kind's resources live, and what carries their ownership.
pub(crate) enum Storage {
    /// In the instance, owned by their tags.
    Tagged(Collection),
    /// In a parent, owned by a marker in their description. The parent's claim and hold cover them.
    Marked(Parent),
    /// As `Marked`, but they are numbered snapshots of the parent, which never change.
    Versions(Parent),
    /// In the instance already, and owned by their tags. The spec's subject names one, and an object
    /// only says where it leads: none is ever created or deleted.
    Associated(Collection),
    /// An ARN in a list of the instance, which carries no mark of ours. The spec's subject names it.
    Listed(Collection),
}

#[derive(Clone, Copy)]
pub(crate) struct Parent {
    pub kind: Kind,
    /// The field of the spec that names the parent's object.
    pub field: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Drafts {
    Never,
    /// The spec says whether to publish.
    BySpec,
    /// Only the console makes them, so a resource that was never published stays so while it is equal.
    AsFound,
}

/// The users that can name a resource anywhere in their content.
const CONTENT_USERS: [UserKind; 4] = [
    UserKind::Flows,
    UserKind::FlowAliases,
    UserKind::Modules,
    UserKind::ModuleAliases,
];

static ALL: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    let generated = ResourceKind::ALL.iter().copied().map(Kind::Resource);
    (IntegrationKind::ALL.into_iter().map(Kind::Integration))
        .chain([Kind::Flow, Kind::Module])
        .chain([Kind::ModuleVersion, Kind::ModuleAlias])
        .chain([Kind::FlowVersion, Kind::FlowAlias])
        .chain(generated)
        .chain([Kind::Number])
        .collect()
});

static DESCRIPTORS: LazyLock<BTreeMap<Kind, Descriptor>> = LazyLock::new(|| {
    let (flows, modules) = (ReleaseKinds::OF_FLOWS, ReleaseKinds::OF_MODULES);
    let describe = |kind| match kind {
        Kind::Flow => flow::descriptor(),
        Kind::Module => module::descriptor(),
        Kind::ModuleVersion => release::version(Kind::Module, modules, module::users()),
        Kind::ModuleAlias => release::alias(Kind::Module, modules, module::users()),
        Kind::FlowVersion => release::version(Kind::Flow, flows, flow::users()),
        Kind::FlowAlias => release::alias(Kind::Flow, flows, flow::users()),
        Kind::Integration(kind) => integration::descriptor(kind),
        Kind::Number => number::descriptor(),
        Kind::Resource(kind) => generated::descriptor(kind),
    };
    ALL.iter().map(|kind| (*kind, describe(*kind))).collect()
});

impl Kind {
    pub fn all() -> &'static [Self] {
        &ALL
    }

    pub fn named(name: &str) -> Option<Self> {
        ALL.iter().copied().find(|kind| kind.name() == name)
    }

    /// As Kubernetes knows it.
    pub fn name(self) -> &'static str {
        self.descriptor().name
    }

    pub fn plural(self) -> &'static str {
        self.descriptor().plural
    }

    /// What Connect calls the resource.
    pub fn noun(self) -> &'static str {
        self.descriptor().noun
    }

    /// The type of the keys that can name its objects.
    pub fn ref_type(self) -> Option<RefType> {
        self.descriptor().ref_type
    }

    /// Where its resources are listed, if objects find them by name and they live in no parent.
    pub fn collection(self) -> Option<&'static Collection> {
        match &self.descriptor().storage {
            Storage::Tagged(collection) => Some(collection),
            _ => None,
        }
    }

    pub(crate) fn descriptor(self) -> &'static Descriptor {
        &DESCRIPTORS[&self]
    }

    /// The kind that a new installation is most likely to be given first.
    pub(crate) fn commonest() -> Self {
        Self::Flow
    }

    /// The kind whose objects a key of this type can name.
    pub(crate) fn referred_to_by(ref_type: RefType) -> Option<Self> {
        let mut all = ALL.iter().copied();
        all.find(|kind| kind.ref_type() == Some(ref_type))
    }

    pub(crate) fn parent(self) -> Option<Parent> {
        match self.descriptor().storage {
            Storage::Tagged(_) | Storage::Associated(_) | Storage::Listed(_) => None,
            Storage::Marked(parent) | Storage::Versions(parent) => Some(parent),
        }
    }

    /// As [`Self::collection`], for a kind that may live in the parent with this ARN.
    pub(crate) fn collection_in(self, parent_arn: Option<&str>) -> Option<Collection> {
        match &self.descriptor().storage {
            Storage::Tagged(collection)
            | Storage::Associated(collection)
            | Storage::Listed(collection) => Some(collection.clone()),
            Storage::Marked(_) => {
                let (of, parent_arn) = (self.versioned()?, parent_arn?.into());
                Some(Collection::Aliases { of, parent_arn })
            }
            Storage::Versions(_) => None,
        }
    }

    /// Whether an object of this kind stands for versions of its parent.
    pub(crate) fn is_versions(self) -> bool {
        matches!(self.descriptor().storage, Storage::Versions(_))
    }

    pub(crate) fn has_stubs(self) -> bool {
        self.descriptor().stub.is_some()
    }

    pub(crate) fn is_association(self) -> bool {
        matches!(self.descriptor().storage, Storage::Associated(_))
    }

    pub(crate) fn is_integration(self) -> bool {
        self.listing().is_some()
    }

    /// For an integration, the listing that says which are associated.
    pub(crate) fn listing(self) -> Option<Listed> {
        match self.descriptor().storage {
            Storage::Listed(Collection::Integrations(of)) => Some(Listed::Inventory(of)),
            _ => None,
        }
    }

    /// How the versions and aliases of its resources are reached, or those of its parent's.
    pub(crate) fn versioned(self) -> Option<Versioned> {
        let parent = self.parent().map_or(self, |parent| parent.kind);
        parent.collection()?.versioned()
    }
}

/// The generated kinds whose fields can name a resource of this type.
fn field_users(ref_type: RefType) -> impl Iterator<Item = UserKind> {
    let kinds = ResourceKind::ALL.iter().copied();
    kinds
        // `UserKind::RoutingProfiles` reads those, together with their lists.
        .filter(|kind| *kind != ResourceKind::RoutingProfile)
        .filter(move |kind| kind.can_name(ref_type))
        .map(UserKind::Resources)
}

fn parse<'a, T: Deserialize<'a>>(source: &'a Value) -> Result<T, String> {
    T::deserialize(source).map_err(|error| format!("The spec cannot be read: {error}"))
}

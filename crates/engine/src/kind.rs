//! The kinds of object, and an object's address.

use std::{fmt, sync::LazyLock};

use connectflow_flowdoc::RefType;
use connectflow_resources::ResourceKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Flow,
    Module,
    Version,
    Alias,
    /// A generated kind.
    Resource(ResourceKind),
}

impl Kind {
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Kind>> = LazyLock::new(|| {
            let generated = ResourceKind::ALL.iter().copied().map(Kind::Resource);
            [Kind::Flow, Kind::Module, Kind::Version, Kind::Alias]
                .into_iter()
                .chain(generated)
                .collect()
        });
        &ALL
    }

    /// As Kubernetes knows it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Flow => "ContactFlow",
            Self::Module => "ContactFlowModule",
            Self::Version => "ContactFlowModuleVersion",
            Self::Alias => "ContactFlowModuleAlias",
            Self::Resource(kind) => kind.model().name,
        }
    }

    /// What Connect calls the resource.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Flow => "flow",
            Self::Module => "module",
            Self::Version => "version",
            Self::Alias => "alias",
            Self::Resource(kind) => kind.model().noun,
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().iter().copied().find(|kind| kind.name() == name)
    }

    /// The kind whose objects a key of this type can name.
    pub(crate) fn referred_to_by(ref_type: RefType) -> Option<Self> {
        match ref_type {
            RefType::Flow => Some(Self::Flow),
            RefType::Module => Some(Self::Module),
            _ => ResourceKind::referred_to_by(ref_type).map(Self::Resource),
        }
    }

    /// Versions and aliases have no tags: they go by their module's claim and hold.
    pub(crate) fn is_in_module(self) -> bool {
        matches!(self, Self::Version | Self::Alias)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
}

impl ObjectId {
    /// Another object in the same namespace.
    pub(crate) fn beside(&self, kind: Kind, name: &str) -> Self {
        Self {
            kind,
            namespace: self.namespace.clone(),
            name: name.into(),
        }
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.kind.name(), self.namespace, self.name)
    }
}

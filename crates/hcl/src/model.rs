//! What Terraform resources stand for.

use std::collections::BTreeMap;

use connectflow_flowdoc::{FlowDoc, RefKey};

use crate::Sidecar;

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "most objects are flows")]
pub enum Object {
    Flow(Flow),
    Version(Version),
    Alias(Alias),
}

/// A flow or a module.
#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    pub doc: FlowDoc,
    pub sidecar: Sidecar,
    /// The keys that do not simply stand for the resource whose name they are the slug of.
    pub bindings: BTreeMap<RefKey, Binding>,
}

impl From<FlowDoc> for Flow {
    fn from(doc: FlowDoc) -> Self {
        Self {
            doc,
            sidecar: Sidecar::default(),
            bindings: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Binding {
    /// The resource's name in Connect.
    Name(String),
    /// An ARN, an id or any text.
    Value(String),
}

/// A snapshot of a module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Version {
    pub name: String,
    /// The module's document name.
    pub module: String,
    pub description: Option<String>,
    pub sidecar: Sidecar,
}

/// A named pointer at a version of a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias {
    pub name: String,
    /// The module's document name.
    pub module: String,
    /// The name in Connect.
    pub alias_name: String,
    pub description: Option<String>,
    pub target: AliasTarget,
    pub sidecar: Sidecar,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AliasTarget {
    /// The name of a [`Version`].
    Version(String),
    Number(u64),
}

/// The release of flow-as-code/flowascode to write for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
pub enum Provider {
    /// Blocks that it lacks are written `generic`; reference types that it lacks are refused.
    #[default]
    #[strum(to_string = "0.1")]
    Released,
    /// The whole catalog.
    #[strum(to_string = "next")]
    Next,
}

impl std::str::FromStr for Provider {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "0.1" => Ok(Self::Released),
            "next" => Ok(Self::Next),
            _ => Err("the providers are 0.1 and next".to_owned()),
        }
    }
}

/// One file of HCL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Written {
    pub text: String,
    /// What the file could not hold, for the user to see.
    pub notes: Vec<String>,
}

/// Every reason why something cannot be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.join("\n"))]
pub struct Refusal(pub Vec<String>);

//! The vocabulary in which the catalog is written.

use heck::{ToLowerCamelCase, ToSnakeCase};
use serde_json::Value;

use crate::{ConnectType, Map, RefType};

/// One type of action.
#[derive(Debug)]
pub struct ActionSpec {
    /// The Flow language's `Type`.
    pub name: &'static str,
    pub summary: &'static str,
    /// False where the parameters are not known, so that the action is always written `generic`.
    pub typed: bool,
    /// Whether version 0.1 of the Terraform provider has the typed block.
    pub in_provider_0_1: bool,
    /// Ends the flow, and takes no transitions.
    pub terminal: bool,
    /// Keeps the contact until something outside the flow moves it on, so a flow may end here.
    pub waits: bool,
    /// Where it may be used; empty for everywhere.
    pub flow_types: &'static [ConnectType],
    /// The channels on which it works; empty for all.
    pub channels: &'static [Channel],
    pub parameters: &'static [Parameter],
    pub constraints: &'static [Constraint],
    pub shapes: &'static [Shape],
    pub next: Next,
    pub conditions: Conditions,
    /// The operands that conditions may test, where they are a closed set.
    pub operands: &'static [&'static str],
    pub min_conditions: usize,
    pub errors: &'static [ErrorSpec],
    /// Paths (see [`crate::json::strings_at`]) of the text that is spoken or sent.
    pub texts: &'static [&'static str],
    /// Paths of whatever the participant hears or reads.
    pub announces: &'static [&'static str],
    /// Path of the list of participants to record.
    pub records: Option<&'static str>,
}

impl ActionSpec {
    /// The block's name in HCL.
    pub fn block(&self) -> String {
        self.name.to_snake_case()
    }

    /// The block's name in a manifest.
    pub fn field(&self) -> String {
        self.name.to_lower_camel_case()
    }

    pub fn parameter(&self, key: &str) -> Option<&'static Parameter> {
        Parameter::find(self.parameters, key)
    }
}

/// A parameter of an action, or a field of an object within one.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// The Flow language's key.
    pub key: &'static str,
    pub kind: Kind,
    /// Real flows omit some required parameters, so only HCL insists on them.
    pub required: bool,
    pub summary: &'static str,
}

impl Parameter {
    /// The attribute's name in HCL.
    pub fn attr(&self) -> String {
        self.key.to_snake_case()
    }

    /// The field's name in a manifest.
    pub fn field(&self) -> String {
        self.key.to_lower_camel_case()
    }

    pub fn find(among: &'static [Self], key: &str) -> Option<&'static Self> {
        among.iter().find(|parameter| parameter.key == key)
    }
}

/// What a value may be. Where `dynamic` is set, a JSONPath may stand in for it.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    String,
    JsonPath,
    StringOrJsonPath,
    Enum {
        values: &'static [&'static str],
        dynamic: bool,
    },
    /// A JSON number by the documentation; the console writes it as text.
    Integer {
        bounds: Bounds,
    },
    /// An integer that the Flow language writes as text.
    IntegerString {
        bounds: Bounds,
        dynamic: bool,
    },
    /// A reference or a JSONPath. As the value of a map, HCL spells it as a token.
    Ref(RefType),
    /// A reference or a plain id.
    RefOrText(RefType),
    /// A free-form object.
    Json,
    Object {
        fields: &'static [Parameter],
        constraints: &'static [Constraint],
    },
    /// `known` lists items that Connect has names for; others may be allowed.
    List {
        of: &'static Kind,
        size: Bounds,
        known: Keys,
    },
    /// With `key_ref`, each key is a reference of that type or a plain id.
    Map {
        of: &'static Kind,
        size: Bounds,
        known: Keys,
        key_ref: Option<RefType>,
    },
}

/// Inclusive limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub min: Option<i64>,
    pub max: Option<i64>,
}

impl Bounds {
    pub const ANY: Self = Self {
        min: None,
        max: None,
    };

    pub fn contains(self, value: i64) -> bool {
        self.min.is_none_or(|min| value >= min) && self.max.is_none_or(|max| value <= max)
    }
}

/// The names that Connect documents for the keys of a map or the items of a list.
#[derive(Clone, Copy, Debug)]
pub struct Keys {
    pub names: &'static [&'static str],
    /// Each of these, followed by a name of the user's own, is known too: `Attributes.`.
    pub prefixes: &'static [&'static str],
}

impl Keys {
    pub const ANY: Self = Self {
        names: &[],
        prefixes: &[],
    };
}

/// A choice between groups of sibling parameters.
#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    /// At most one group may be used.
    pub groups: &'static [&'static [&'static str]],
    /// Whether one has to be.
    pub required: bool,
}

/// What else an action needs, or must not have, when a parameter has some value.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub when: When,
    pub requires_parameters: &'static [&'static str],
    pub requires_errors: &'static [&'static str],
    pub forbids_parameters: &'static [&'static str],
    pub forbids_errors: &'static [&'static str],
    pub forbids_conditions: bool,
}

/// A test of an action's parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Always,
    Never,
    Has(&'static str),
    Equals(&'static str, &'static str),
    /// Also holds if the parameter is absent.
    Differs(&'static str, &'static str),
}

impl When {
    pub fn holds(self, parameters: &Map) -> bool {
        let text = |key: &str| parameters.get(key).and_then(Value::as_str);
        match self {
            Self::Always => true,
            Self::Never => false,
            Self::Has(key) => parameters.contains_key(key),
            Self::Equals(key, value) => text(key) == Some(value),
            Self::Differs(key, value) => text(key) != Some(value),
        }
    }
}

/// An error branch that an action can have.
#[derive(Clone, Copy, Debug)]
pub struct ErrorSpec {
    pub error_type: &'static str,
    /// When Connect refuses the action without it.
    pub required: When,
}

/// What an action's `next` is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    None,
    Required,
    /// Required, though never taken by itself: the console repeats this error's target.
    MirrorsError(&'static str),
    /// The same, with the target of the condition that has this operand.
    MirrorsCondition(&'static str),
}

/// What an action's conditions test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conditions {
    None,
    /// One branch for each of `operands`.
    Fixed,
    /// Named outcomes, such as a bot's intents.
    Enum,
    /// A key that the caller pressed.
    Dtmf,
    Numeric,
    /// Any operator and operand.
    Custom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Channel {
    Voice,
    Chat,
    Task,
    Email,
}

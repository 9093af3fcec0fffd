//! The document: one flow or module, with tokens where Connect has ARNs.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::Value;

use crate::{ConnectType, RefKey, designer, json};

pub type Map = serde_json::Map<String, Value>;

/// The only version of the Flow language.
pub const FLOW_LANGUAGE_VERSION: &str = "2019-10-30";
pub const MAX_ACTIONS: usize = 250;
/// The most characters of content that Connect takes.
pub const MAX_CONTENT_CHARS: usize = 256_000;
pub const MAX_ID_CHARS: usize = 50;
/// The operators of a [`Condition`].
pub const OPERATORS: [&str; 9] = [
    "Equals",
    "TextStartsWith",
    "TextEndsWith",
    "TextContains",
    "NumberGreaterThan",
    "NumberGreaterOrEqualTo",
    "NumberLessThan",
    "NumberLessOrEqualTo",
    "KeyExists",
];

const RESERVED_ID_CHARS: &str = r"%:(\/)=$,;[]{}";
const RESERVED_IDS: [&str; 10] = [
    "__proto__",
    "constructor",
    "__defineGetter__",
    "__defineSetter__",
    "toString",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "valueOf",
];

/// One flow or module. FlowDoc's `kind` and `refs` are derived, so they are not stored.
#[derive(Clone, Debug, PartialEq)]
pub struct FlowDoc {
    /// A slug: the name that other documents refer to.
    pub name: String,
    /// The name in Connect, where that is not `name`.
    pub display_name: Option<String>,
    pub description: Option<String>,
    pub connect_type: ConnectType,
    pub content: Content,
    /// Positions by action id. An action without one is laid out automatically.
    pub layout: BTreeMap<String, Position>,
    /// Notes of the tool that wrote the file; never hashed, never sent.
    pub meta: Option<Map>,
}

/// Flow-language content.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Content {
    pub start_action: String,
    /// A module's `Settings`.
    pub settings: Option<Map>,
    /// What the console's designer keeps in `Metadata`, apart from the actions' positions.
    pub metadata: Option<Map>,
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Action {
    pub id: String,
    /// The Flow language's `Type`, which the catalog need not know.
    pub action_type: String,
    pub parameters: Map,
    pub transitions: Transitions,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transitions {
    pub next: Option<String>,
    pub errors: Vec<ErrorBranch>,
    /// Tried in order; the first that holds is taken.
    pub conditions: Vec<Condition>,
}

/// The error that stands in for any other that has no branch.
pub const ANY_ERROR: &str = "NoMatchingError";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ErrorBranch {
    pub error_type: String,
    pub next: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Condition {
    pub operator: String,
    pub operands: Vec<String>,
    pub next: String,
}

/// The top-left corner of a block on the designer's canvas.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Position {
    pub x: i64,
    pub y: i64,
}

impl FlowDoc {
    pub fn new(name: impl Into<String>, connect_type: ConnectType, content: Content) -> Self {
        Self {
            name: name.into(),
            display_name: None,
            description: None,
            connect_type,
            content,
            layout: BTreeMap::new(),
            meta: None,
        }
    }

    /// The name that the resource has in Connect.
    pub fn connect_name(&self) -> &str {
        self.display_name.as_deref().unwrap_or(&self.name)
    }

    /// The content's `Settings`, which Connect requires of a module even when they are empty.
    pub fn settings(&self) -> Option<Map> {
        let required = self.connect_type.is_module().then(Map::new);
        self.content.settings.clone().or(required)
    }

    /// Every key that rendering needs a value for, with the ids of the actions that use it.
    ///
    /// A key that only `Settings` or the designer's data holds has no actions.
    pub fn references(&self) -> BTreeMap<RefKey, Vec<String>> {
        let content = &self.content;
        let as_stored = content.references_with(content.metadata.as_ref());
        // A label that rendering would replace must not keep its old key alive. Replacing the labels
        // is slow, and matters only to a key that no action has.
        match as_stored.values().any(Vec::is_empty) {
            true => content.references_with(designer::in_step(content).as_ref()),
            false => as_stored,
        }
    }
}

impl Content {
    pub fn action(&self, id: &str) -> Option<&Action> {
        self.actions.iter().find(|action| action.id == id)
    }

    /// As [`FlowDoc::references`], without the keys that only the designer's data holds.
    pub fn behavioural_references(&self) -> BTreeMap<RefKey, Vec<String>> {
        self.references_with(None)
    }

    pub(crate) fn references_with(&self, metadata: Option<&Map>) -> BTreeMap<RefKey, Vec<String>> {
        let mut found: BTreeMap<RefKey, Vec<String>> = BTreeMap::new();
        for action in &self.actions {
            for key in action.references() {
                found.entry(key).or_default().push(action.id.clone());
            }
        }
        for map in self.settings.iter().chain(metadata) {
            json::visit_strings(map, &mut |text| {
                if let Some(key) = RefKey::from_token(text) {
                    found.entry(key).or_default();
                }
            });
        }
        found
    }
}

impl Action {
    /// Calls `visit` with every key and text in the parameters, and with every operand.
    pub fn visit_strings<'a>(&'a self, visit: &mut impl FnMut(&'a str)) {
        json::visit_strings(&self.parameters, visit);
        for condition in &self.transitions.conditions {
            condition.operands.iter().for_each(|operand| visit(operand));
        }
    }

    /// The keys of the tokens in this action, each once.
    pub fn references(&self) -> Vec<RefKey> {
        let mut keys = Vec::new();
        self.visit_strings(&mut |text| keys.extend(RefKey::from_token(text)));
        keys.into_iter().sorted().dedup().collect()
    }
}

impl Transitions {
    pub fn is_empty(&self) -> bool {
        self.next.is_none() && self.errors.is_empty() && self.conditions.is_empty()
    }

    /// Every id that is led to: `next`, then errors, then conditions. May repeat.
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        let errors = self.errors.iter().map(|error| &error.next);
        let conditions = self.conditions.iter().map(|condition| &condition.next);
        self.next
            .iter()
            .chain(errors)
            .chain(conditions)
            .map(String::as_str)
    }

    /// Where the branch for this error leads.
    pub fn error(&self, error_type: &str) -> Option<&str> {
        let branch = self
            .errors
            .iter()
            .find(|error| error.error_type == error_type)?;
        Some(&branch.next)
    }
}

impl Position {
    /// Reads `{"x": .., "y": ..}`, with numbers or their text. Halves round up, as in JavaScript,
    /// so that hashes agree.
    pub fn from_value(value: &Value) -> Option<Self> {
        let round = |axis: &str| {
            let number = value.get(axis)?;
            let written = || number.as_str()?.trim().parse().ok();
            let exact: f64 = number
                .as_f64()
                .or_else(written)
                .filter(|it| it.is_finite())?;
            let floor = exact.floor();
            Some(
                (if exact - floor < 0.5 {
                    floor
                } else {
                    floor + 1.0
                }) as i64,
            )
        };
        Some(Self {
            x: round("x")?,
            y: round("y")?,
        })
    }
}

/// Why Connect would refuse `id` as an action's identifier, as words that follow the id.
pub fn identifier_problem(id: &str) -> Option<String> {
    if id.is_empty() {
        Some("is empty".to_owned())
    } else if id.chars().count() > MAX_ID_CHARS {
        Some(format!("is longer than {MAX_ID_CHARS} characters"))
    } else if let Some(reserved) = id.chars().find(|c| RESERVED_ID_CHARS.contains(*c)) {
        Some(format!(
            "contains `{reserved}`; an id may hold none of {RESERVED_ID_CHARS}"
        ))
    } else if RESERVED_IDS.contains(&id) {
        Some("is a name that Connect reserves".to_owned())
    } else {
        None
    }
}

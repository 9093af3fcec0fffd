//! Hashes by which content is compared and remembered.

use connectflow_connect::{Content, Resource};
use connectflow_flowdoc::behaviour::Behaviour;
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};

use crate::stub;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Digest {
    /// The same for contents that treat a contact alike.
    pub behaviour: String,
    /// Covers the layout and the designer's notes too, but not whitespace or key order.
    pub exact: String,
    pub is_stub: bool,
}

impl Digest {
    pub fn of(content: &Content) -> Self {
        let mut value = parsed(content);
        value.sort_all_objects();
        Self {
            behaviour: Behaviour::of(&value).sha256(),
            exact: sha256(&value),
            is_stub: stub::is_stub(&value),
        }
    }
}

/// The behaviour of content, with a module's input and output schema as the field `ioSchema`.
pub fn behaviour(content: &Content) -> Behaviour {
    Behaviour::of(&parsed(content))
}

/// Stands for all of a resource that a write can overwrite.
pub fn live_hash(live: &Resource) -> String {
    let behaviours =
        [&live.published, &live.draft].map(|content| Some(behaviour(content.as_ref()?).sha256()));
    sha256(&json!((
        &live.name,
        &live.description,
        live.archived,
        behaviours
    )))
}

pub fn sha256(value: &Value) -> String {
    hex::encode(Sha256::digest(value.to_string()))
}

fn parsed(content: &Content) -> Value {
    let parse = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
    let mut value = parse(&content.text);
    if let (Some(fields), Some(schema)) = (value.as_object_mut(), &content.io_schema) {
        fields.insert("ioSchema".into(), parse(schema));
    }
    value
}

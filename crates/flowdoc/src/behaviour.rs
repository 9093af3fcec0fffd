//! Whether two contents treat a contact alike, and where they differ.
//!
//! This works on any JSON at all, since Connect does not validate a draft. Two contents are equal
//! only by the rules in `normal`; whatever those do not recognise is compared as it stands.

mod change;
mod normal;

use std::collections::BTreeMap;

use serde_json::Value;

pub use change::{Change, diff};

use crate::canonical::sha256_hex;

/// Content, reduced to what can affect a contact.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Behaviour {
    /// False if `rest` is the raw text, because it did not parse.
    is_json: bool,
    /// By id. Actions that cannot be told apart by id stay in `rest`, in their order.
    actions: BTreeMap<String, Value>,
    rest: Value,
}

impl Behaviour {
    pub fn of(content: &Value) -> Self {
        let (rest, actions) = normal::content(content);
        Self {
            is_json: true,
            actions,
            rest,
        }
    }

    /// Text that is not JSON equals only itself.
    pub fn parse(text: &str) -> Self {
        match serde_json::from_str(text) {
            Ok(content) => Self::of(&content),
            Err(_) => Self {
                is_json: false,
                actions: BTreeMap::new(),
                rest: text.into(),
            },
        }
    }

    /// The same exactly when the behaviours are equal.
    pub fn sha256(&self) -> String {
        // Serializing to memory fails only on a key that is not text, and there is none.
        sha256_hex(&serde_json::to_string(self).unwrap_or_default())
    }
}

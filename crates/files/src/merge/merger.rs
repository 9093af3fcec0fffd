//! The rule for one field: it is taken from the side that changed it.

use std::fmt;

use connectflow_flowdoc::Map;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

/// A field that takes Connect's value. Null stands for a field that is not there.
#[derive(Clone, Debug, PartialEq)]
pub struct Taken {
    /// The id of the action that the field is in.
    pub action: Option<String>,
    /// Such as `Parameters.Text`; empty for a whole action.
    pub field: String,
    pub old: Value,
    pub new: Value,
}

/// A field that both sides changed, each in its own way.
#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    pub base: Value,
    /// What taking Connect's side does.
    pub taken: Taken,
}

impl Taken {
    /// Such as `action "greet" Parameters.Text`.
    pub fn place(&self) -> String {
        let action = self.action.iter().map(|id| format!("action {id:?}"));
        let field = Some(self.field.clone()).filter(|field| !field.is_empty());
        action.chain(field).join(" ")
    }
}

/// The place, and then the old and the new value, each whole and on a line of its own.
impl fmt::Display for Taken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.place())?;
        let values = [('-', &self.old), ('+', &self.new)];
        let mut present = values.into_iter().filter(|(_, value)| !value.is_null());
        present.try_for_each(|(sign, value)| write!(f, "\n  {sign} {value}"))
    }
}

/// The place, and then its three values.
impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} was changed on both sides", self.taken.place())?;
        let Taken { old, new, .. } = &self.taken;
        let values = [
            ("base:   ", &self.base),
            ("file:   ", old),
            ("Connect:", new),
        ];
        values
            .into_iter()
            .try_for_each(|(side, value)| match value {
                Value::Null => write!(f, "\n  {side} (not there)"),
                _ => write!(f, "\n  {side} {value}"),
            })
    }
}

/// Merges fields, and keeps count of what it did. Sides come in the order base, mine, theirs.
#[derive(Default)]
pub struct Merger {
    /// The action whose fields are being merged.
    pub action: Option<String>,
    pub taken: Vec<Taken>,
    pub conflicts: Vec<Conflict>,
    /// Whether the merged document behaves otherwise than Connect's side.
    pub keeps_own_edits: bool,
    /// Whether a key that nothing resolves was taken to be what stands in its place.
    pub is_guessed: bool,
}

impl Merger {
    /// A field that has no parts.
    pub fn field<T: PartialEq + Serialize>(
        &mut self,
        name: &str,
        [base, mine, theirs]: [T; 3],
    ) -> T {
        if theirs == base || theirs == mine {
            return mine;
        }
        let (old, new) = (json!(mine), json!(theirs));
        if mine == base || is_respelled(&old, &json!(base)) {
            self.take(name, old, new);
        } else if is_respelled(&old, &new) {
            return mine;
        } else {
            self.conflict(name, json!(base), old, new);
        }
        theirs
    }

    /// Any JSON. The keys of an object are fields of their own; a list is one field.
    pub fn value(&mut self, name: &str, sides: [Option<&Value>; 3]) -> Option<Value> {
        match sides {
            [base, Some(Value::Object(mine)), Some(Value::Object(theirs))]
                if base.is_none_or(Value::is_object) =>
            {
                let empty = Map::new();
                let base = base.and_then(Value::as_object).unwrap_or(&empty);
                Some(self.object(name, [base, mine, theirs]).into())
            }
            _ => self.field(name, sides).cloned(),
        }
    }

    pub fn object(&mut self, name: &str, sides @ [base, mine, theirs]: [&Map; 3]) -> Map {
        if theirs == base {
            return mine.clone();
        }
        let dot = if name.is_empty() { "" } else { "." };
        let keys = mine.keys().chain(theirs.keys()).unique();
        let entries = keys.filter_map(|key| {
            let value = self.value(
                &format!("{name}{dot}{key}"),
                sides.map(|side| side.get(key)),
            )?;
            Some((key.clone(), value))
        });
        entries.collect()
    }

    pub fn take(&mut self, name: &str, old: Value, new: Value) {
        self.taken.push(Taken {
            action: self.action.clone(),
            field: name.to_owned(),
            old,
            new,
        });
    }

    pub fn conflict(&mut self, name: &str, base: Value, old: Value, new: Value) {
        self.take(name, old, new);
        let taken = self.taken.last().cloned();
        self.conflicts
            .extend(taken.map(|taken| Conflict { base, taken }));
    }
}

/// Whether the two are one number or flag, of which one is in quotes.
fn is_respelled(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::String(text), plain @ (Value::Number(_) | Value::Bool(_)))
        | (plain @ (Value::Number(_) | Value::Bool(_)), Value::String(text)) => {
            text.eq_ignore_ascii_case(&plain.to_string())
        }
        _ => false,
    }
}

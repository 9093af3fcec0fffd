//! The positions in an action's parameters where the catalog expects a reference.

use serde_json::Value;

use super::{Kind, Parameter};
use crate::{Action, Map, RefType};

/// One reference position that holds text, whatever that text is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RefSlot {
    /// In the Flow language's keys, from the parameters: `Messages[1].PromptId`.
    pub path: String,
    pub ref_type: RefType,
    pub place: Place,
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A parameter, or a field of one.
    Field,
    /// A value of a map, as in `EventHooks`.
    MapValue,
    /// A key of a map; it may also be a plain id.
    MapKey,
    /// An item of a list; it may also be a plain id.
    ListItem,
}

impl Place {
    /// Whether text that is no reference (a case's `summary` field) is at home here.
    pub fn allows_plain_id(self) -> bool {
        matches!(self, Self::MapKey | Self::ListItem)
    }
}

/// The action's reference positions. Parts that have an unexpected shape are passed over.
pub fn ref_slots(action: &Action) -> Vec<RefSlot> {
    let mut slots = Vec::new();
    rewrite_refs(
        &action.action_type,
        &mut action.parameters.clone(),
        |slot| {
            slots.push(slot);
            None
        },
    );
    slots
}

/// Offers each reference position to `replace`, and stores the text that it returns, if any.
///
/// A map key is left as it is where the map already has its replacement, so no entry is lost.
pub fn rewrite_refs(
    action_type: &str,
    parameters: &mut Map,
    mut replace: impl FnMut(RefSlot) -> Option<String>,
) {
    if let Some(spec) = super::action(action_type) {
        rewrite_fields(parameters, spec.parameters, "", &mut replace);
    }
}

type Replace<'a> = &'a mut dyn FnMut(RefSlot) -> Option<String>;

fn rewrite_fields(map: &mut Map, fields: &'static [Parameter], prefix: &str, replace: Replace<'_>) {
    for (key, value) in map {
        // Most fields are plain text, and are spared the spelling of their path.
        let may_hold_refs = |field: &&Parameter| match field.kind {
            Kind::Ref(_) | Kind::RefOrText(_) => true,
            _ => value.is_object() || value.is_array(),
        };
        if let Some(field) = Parameter::find(fields, key).filter(may_hold_refs) {
            rewrite(
                value,
                &field.kind,
                [prefix, key].concat(),
                Place::Field,
                replace,
            );
        }
    }
}

fn rewrite(value: &mut Value, kind: &Kind, path: String, place: Place, replace: Replace<'_>) {
    match (*kind, value) {
        (Kind::Ref(ref_type) | Kind::RefOrText(ref_type), Value::String(text)) => {
            if let Some(new) = replace(RefSlot {
                path,
                ref_type,
                place,
                value: text.clone(),
            }) {
                *text = new;
            }
        }
        (Kind::Object { fields, .. }, Value::Object(map)) => {
            rewrite_fields(map, fields, &format!("{path}."), replace);
        }
        (Kind::List { of, .. }, Value::Array(items)) => {
            for (index, item) in items.iter_mut().enumerate() {
                rewrite(
                    item,
                    of,
                    format!("{path}[{index}]"),
                    Place::ListItem,
                    replace,
                );
            }
        }
        (Kind::Map { of, key_ref, .. }, Value::Object(map)) => {
            for (key, value) in map.iter_mut() {
                rewrite(value, of, format!("{path}.{key}"), Place::MapValue, replace);
            }
            if let Some(ref_type) = key_ref {
                rewrite_keys(map, ref_type, &path, replace);
            }
        }
        _ => {}
    }
}

fn rewrite_keys(map: &mut Map, ref_type: RefType, path: &str, replace: Replace<'_>) {
    let old = std::mem::take(map);
    for (key, value) in &old {
        let path = format!("{path}.{key}");
        let new = replace(RefSlot {
            path,
            ref_type,
            place: Place::MapKey,
            value: key.clone(),
        })
        .filter(|new| !old.contains_key(new) && !map.contains_key(new));
        map.insert(new.unwrap_or_else(|| key.clone()), value.clone());
    }
}

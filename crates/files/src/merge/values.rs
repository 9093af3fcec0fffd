//! What the keys of a document stand for, where its files do not resolve them.

use std::collections::{BTreeMap, BTreeSet};

use connectflow_flowdoc::{FlowDoc, RefKey, is_json_path};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Base, Sides};
use crate::Item;

/// A value for each key that is in use. A key whose meaning is unknown stands for itself, so that
/// it equals nothing in Connect.
pub struct Values {
    pub mine: BTreeMap<RefKey, String>,
    /// Empty unless the base is a file.
    pub base: BTreeMap<RefKey, String>,
    /// Whether any was taken from where its key stands in the live content.
    pub is_guessed: bool,
    /// Such guesses, but for the keys that only the designer's data has.
    pub notable: BTreeMap<RefKey, String>,
}

impl Values {
    pub fn of(item: &Item, mine: &FlowDoc, sides: Sides, live: &Value) -> Self {
        let (earlier, recorded) = match sides.base {
            Some(Base::File(base, values)) => (base.doc.as_deref(), Some(values)),
            Some(Base::Applied(applied)) => (None, Some(&applied.values)),
            None => (None, None),
        };
        let (mut is_guessed, mut notable) = (false, BTreeMap::new());
        let mut guess = |key: &RefKey, users: &[String]| {
            // The controller records every key, so one that it lacks is new in the file.
            if matches!(sides.base, Some(Base::Applied(_))) {
                return None;
            }
            let found = standing_for(key, earlier.unwrap_or(mine), mine, live)?;
            is_guessed = true;
            notable.extend((!users.is_empty()).then(|| (key.clone(), found.clone())));
            Some(found)
        };
        let mut values = |doc: &FlowDoc, is_base: bool| -> BTreeMap<RefKey, String> {
            let value = |(key, users): (RefKey, Vec<String>)| {
                let now = sides.values.get(&key);
                let then = recorded.and_then(|all| all.get(&key));
                let is_bound = (item.header.common()).is_some_and(|it| it.refs.contains_key(&key));
                let value = match is_base {
                    true => then.or(now).cloned().or_else(|| guess(&key, &users)),
                    // The file may have bound it anew, to something that does not exist yet.
                    false if is_bound && sides.base.is_some() => now.cloned(),
                    false => now.or(then).cloned().or_else(|| guess(&key, &users)),
                };
                let value = value.unwrap_or_else(|| key.to_string());
                (key, value)
            };
            doc.references().into_iter().map(value).collect()
        };
        Self {
            mine: values(mine, false),
            base: earlier.map(|doc| values(doc, true)).unwrap_or_default(),
            is_guessed,
            notable,
        }
    }
}

/// What the live content has where the key is, if that is the same everywhere. An action counts as
/// the base has it, since a key that the file has put there since has not reached Connect.
fn standing_for(key: &RefKey, base: &FlowDoc, mine: &FlowDoc, live: &Value) -> Option<String> {
    let (token, live_actions) = (key.token(), live["Actions"].as_array()?);
    let mut found = BTreeSet::new();
    let actions = base.content.actions.iter().chain(&mine.content.actions);
    for action in actions.unique_by(|action| &action.id) {
        if let Some(twin) = live_actions.iter().find(|it| it["Identifier"] == action.id) {
            collect(&token, &action.to_value(), twin, &mut found);
        }
    }
    if found.is_empty() {
        let rest = json!({"Settings": base.content.settings, "Metadata": base.content.metadata});
        collect(&token, &rest, live, &mut found);
    }
    found.into_iter().exactly_one().ok().map(str::to_owned)
}

fn collect<'a>(token: &str, own: &Value, live: &'a Value, found: &mut BTreeSet<&'a str>) {
    match own {
        Value::String(text) if text == token => {
            found.extend(live.as_str().filter(|text| !is_json_path(text)));
        }
        Value::Array(items) => {
            (items.iter().enumerate()).for_each(|(at, it)| collect(token, it, &live[at], found));
        }
        Value::Object(map) => {
            (map.iter()).for_each(|(name, it)| collect(token, it, &live[name], found));
        }
        _ => {}
    }
}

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
        let now = |key: &RefKey| sides.values.get(key);
        let then = |key: &RefKey| recorded?.get(key);
        // The file may have bound such a key anew, to something that does not exist yet.
        let refs = sides.base.and(item.header.common()).map(|it| &it.refs);
        let is_bound = |key: &RefKey| refs.is_some_and(|refs| refs.contains_key(key));
        let (own, old) = (mine.references(), earlier.map(FlowDoc::references));

        // The controller records every key, so one that it lacks is new in the file.
        let may_guess = !matches!(sides.base, Some(Base::Applied(_)));
        let uses = own.iter().filter(|(key, _)| !is_bound(key));
        let uses = uses.chain(old.iter().flatten());
        let unknown = uses.filter(|(key, _)| may_guess && now(key).or(then(key)).is_none());
        let (mut guesses, mut notable) = (BTreeMap::new(), BTreeMap::new());
        for (key, users) in unknown.into_group_map() {
            let Some(found) = standing_for(key, earlier.unwrap_or(mine), mine, live) else {
                continue;
            };
            if users.iter().any(|actions| !actions.is_empty()) {
                notable.insert(key.clone(), found.clone());
            }
            guesses.insert(key, found);
        }

        let entry = |key: &RefKey, value: Option<&String>| {
            let value = value.cloned().unwrap_or_else(|| key.to_string());
            (key.clone(), value)
        };
        let in_mine = |key| match is_bound(key) {
            true => entry(key, now(key)),
            false => entry(key, now(key).or(then(key)).or(guesses.get(key))),
        };
        let in_base = |key| entry(key, then(key).or(now(key)).or(guesses.get(key)));
        Self {
            mine: own.keys().map(in_mine).collect(),
            base: old.iter().flat_map(BTreeMap::keys).map(in_base).collect(),
            is_guessed: !guesses.is_empty(),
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

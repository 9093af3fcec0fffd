//! Folds live content into a document, and changes no more of it than has to change.

use std::collections::{BTreeMap, HashMap, HashSet};

use connectflow_flowdoc::behaviour::{self, Behaviour, Change};
use connectflow_flowdoc::import::{Binding, Directory, Importer, Options};
use connectflow_flowdoc::{Action, FlowDoc, Map, RefKey, is_json_path, render};
use itertools::Itertools;
use serde_json::{Value, json};

/// The key of the designer's data under which the console keeps notes.
const NOTES: &str = "Annotations";

pub struct Folded {
    pub doc: FlowDoc,
    /// The keys that the document did not have before.
    pub new_keys: BTreeMap<RefKey, Binding>,
}

/// `values` are what the keys of `mine` stand for; `directory` must give those keys for them.
pub fn fold(
    mine: &FlowDoc,
    values: &BTreeMap<RefKey, String>,
    live: &Value,
    directory: &Directory,
) -> anyhow::Result<Folded> {
    let options = Options {
        name: Some(mine.name.clone()),
        connect_type: Some(mine.connect_type),
        ..Options::default()
    };
    let mut importer = Importer::new(Some(directory));
    // Read back in the same way as the live content, the two differ only by what was edited.
    let sent = render(mine, values)?;
    let base = importer.import(&sent, &options)?.doc;
    let theirs = importer.import(live, &options)?;
    let changes = behaviour::diff(&Behaviour::of(&sent), &Behaviour::of(live));
    let changes = changes
        .into_iter()
        .into_group_map_by(|change| change.action.clone());

    let mut doc = mine.clone();
    doc.content.actions = actions(mine, &base, &theirs.doc, &changes);
    doc.content
        .start_action
        .clone_from(&theirs.doc.content.start_action);
    if changes
        .get(&None)
        .into_iter()
        .flatten()
        .any(|change| change.field.starts_with("Settings"))
    {
        doc.content.settings = merge_maps(
            &mine.content.settings,
            &base.content.settings,
            &theirs.doc.content.settings,
        );
    }
    doc.layout.extend(theirs.doc.layout.clone());

    let mut all_values = theirs.values();
    all_values.extend(values.clone());
    // Rendering keeps the designer's copies of parameters in step, so those need no edit.
    let base = importer.import(&render(&doc, &all_values)?, &options)?.doc;
    let mut designer = merge_maps(
        &mine.content.metadata,
        &base.content.metadata,
        &theirs.doc.content.metadata,
    );
    if let (None, Some(designer)) = (&mine.content.metadata, &mut designer) {
        // One save in the console adds data to every block. A flow that was written by hand stays so.
        designer.retain(|key, value| {
            key == NOTES && value.as_array().is_some_and(|notes| !notes.is_empty())
        });
    }
    doc.content.metadata = designer.filter(|designer| !designer.is_empty());

    let result = render(&doc, &all_values)?;
    if let Some(change) = behaviour::diff(&Behaviour::of(&result), &Behaviour::of(live)).first() {
        anyhow::bail!("the document cannot hold this edit: {change}");
    }
    let (used, mut new_keys) = (doc.references(), theirs.bindings);
    new_keys.retain(|key, _| used.contains_key(key) && !values.contains_key(key));
    Ok(Folded { doc, new_keys })
}

/// What the live content holds where `mine` has the key, for a key that cannot be resolved here.
pub fn standing_for(key: &RefKey, mine: &FlowDoc, live: &Value) -> Option<String> {
    fn find<'a>(token: &str, mine: &Value, live: &'a Value) -> Option<&'a str> {
        match mine {
            Value::String(text) if text == token => live.as_str(),
            Value::Array(items) => {
                (items.iter().enumerate()).find_map(|(index, item)| find(token, item, &live[index]))
            }
            Value::Object(map) => map
                .iter()
                .find_map(|(key, value)| find(token, value, &live[key])),
            _ => None,
        }
    }
    let (token, live_actions) = (key.token(), live["Actions"].as_array()?);
    let in_actions = mine.content.actions.iter().filter_map(|action| {
        let twin = live_actions
            .iter()
            .find(|twin| twin["Identifier"] == action.id)?;
        find(&token, &action.to_value(), twin)
    });
    let rest = json!({"Settings": mine.content.settings, "Metadata": mine.content.metadata});
    let found = in_actions
        .chain(find(&token, &rest, live))
        .find(|text| !is_json_path(text));
    found.map(str::to_owned)
}

/// In the order of `mine`; a new action follows the first that leads to it.
fn actions(
    mine: &FlowDoc,
    base: &FlowDoc,
    theirs: &FlowDoc,
    changes: &HashMap<Option<String>, Vec<Change>>,
) -> Vec<Action> {
    let kept = mine
        .content
        .actions
        .iter()
        .zip(&base.content.actions)
        .filter_map(|(mine, base)| {
            let theirs = theirs.content.action(&mine.id)?;
            Some(match changes.get(&Some(mine.id.clone())) {
                Some(changes) => edited(mine, base, theirs, changes),
                None => mine.clone(),
            })
        });
    let mut actions = kept.collect_vec();
    let known: HashSet<&str> = mine
        .content
        .actions
        .iter()
        .map(|action| action.id.as_str())
        .collect();
    let mut added = theirs
        .content
        .actions
        .iter()
        .filter(|action| !known.contains(action.id.as_str()))
        .collect_vec();
    while !added.is_empty() {
        let leader = |new: &Action| {
            actions
                .iter()
                .position(|old| old.transitions.targets().contains(&new.id.as_str()))
        };
        let led = added
            .iter()
            .enumerate()
            .find_map(|(which, new)| Some((which, leader(new)? + 1)));
        let (which, place) = led.unwrap_or((0, actions.len()));
        actions.insert(place, added.remove(which).clone());
    }
    actions
}

/// The console also spells out defaults and reorders errors; neither is taken.
fn edited(mine: &Action, base: &Action, theirs: &Action, changes: &[Change]) -> Action {
    if mine.action_type != theirs.action_type {
        return theirs.clone();
    }
    let is_touched = |key: &str| {
        changes
            .iter()
            .filter_map(|change| change.field.strip_prefix("Parameters"))
            .any(|rest| {
                rest.is_empty()
                    || rest[1..]
                        .strip_prefix(key)
                        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            })
    };
    let keys = base
        .parameters
        .keys()
        .chain(theirs.parameters.keys())
        .unique();
    let wanted = keys.filter_map(|key| {
        let side = if is_touched(key) { theirs } else { base };
        Some((key.clone(), side.parameters.get(key)?.clone()))
    });
    let mut action = Action {
        parameters: merge_objects(&mine.parameters, &base.parameters, &wanted.collect()),
        ..theirs.clone()
    };
    let old_errors = &mine.transitions.errors;
    action.transitions.errors.sort_by_key(|error| {
        old_errors
            .iter()
            .position(|old| old.error_type == error.error_type)
            .unwrap_or(usize::MAX)
    });
    if base.transitions.conditions == theirs.transitions.conditions {
        action
            .transitions
            .conditions
            .clone_from(&mine.transitions.conditions);
    }
    action
}

fn merge_maps(mine: &Option<Map>, base: &Option<Map>, theirs: &Option<Map>) -> Option<Map> {
    let [mine, base, theirs] = [mine, base, theirs].map(|map| map.clone().unwrap_or_default());
    Some(merge_objects(&mine, &base, &theirs))
}

/// `mine`, with the changes that lead from `base` to `theirs`. A new key follows the one that it
/// follows in `theirs`.
pub fn merge_objects(mine: &Map, base: &Map, theirs: &Map) -> Map {
    let mut merged = mine.clone();
    merged.retain(|key, _| theirs.contains_key(key) || !base.contains_key(key));
    let mut place = 0;
    for (key, value) in theirs {
        match (merged.get_mut(key), base.get(key)) {
            (_, Some(base)) if base == value => {}
            (Some(mine), Some(base)) => *mine = merge(mine, base, value),
            (Some(mine), None) => *mine = value.clone(),
            (None, _) => drop(merged.shift_insert(place, key.clone(), value.clone())),
        }
        place = merged
            .keys()
            .position(|own| own == key)
            .map_or(place, |at| at + 1);
    }
    merged
}

fn merge(mine: &Value, base: &Value, theirs: &Value) -> Value {
    match (mine, base, theirs) {
        _ if base == theirs => mine.clone(),
        (Value::Object(mine), Value::Object(base), Value::Object(theirs)) => {
            merge_objects(mine, base, theirs).into()
        }
        (Value::Array(mine), Value::Array(base), Value::Array(theirs))
            if mine.len() == base.len() && base.len() == theirs.len() =>
        {
            itertools::izip!(mine, base, theirs)
                .map(|(mine, base, theirs)| merge(mine, base, theirs))
                .collect()
        }
        _ => theirs.clone(),
    }
}

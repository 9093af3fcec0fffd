//! Merges the document of a flow or a module.

use std::collections::{BTreeMap, HashSet};

use connectflow_flowdoc::edit::NOTES;
use connectflow_flowdoc::import::{Binding, Directory, Origin};
use connectflow_flowdoc::lint::{self, Severity, Target};
use connectflow_flowdoc::{FlowDoc, Map, Position, RefKey, render};
use serde_json::{Value, json};

use super::fold::Folder;
use super::keys::NewKey;
use super::merger::Merger;
use super::values::Values;
use super::{Base, Sides, actions, renames};
use crate::edit::Change;

/// Gives the change its document, and returns the keys that the document has gained.
pub fn merge(
    change: &mut Change,
    sides: Sides,
    merger: &mut Merger,
    advice: &mut Vec<String>,
) -> Result<Vec<NewKey>, String> {
    let item = change.item;
    let mut mine = item.owned_doc().ok_or("it has no document")?;
    let live = serde_json::from_str(&sides.theirs.content)
        .map_err(|_| "its content in Connect is not JSON")?;
    let mut folder = Folder::new(Directory::over(sides.naming.directory()), item);
    let values = Values::of(item, &mine, sides, &live);
    for (key, value) in values.mine {
        folder.assign(&key, value);
    }
    merger.is_guessed = values.is_guessed;
    advice.extend(values.notable.iter().map(|(key, found)| {
        format!("nothing here says what {key} is, so it is taken to be {found}, which stands in its place; if the console has changed that place, the edit is not pulled")
    }));
    let mut base = match sides.base {
        Some(base) => {
            let content = content_of(base, &values.base)?;
            folder
                .fold(&mine, &content)
                .map_err(|cause| format!("its base: {cause}"))?
        }
        None => mine.clone(),
    };
    let mut theirs = folder.fold(&base, &live)?;

    change.renames = renames::follow(merger, [&mut base, &mut mine, &mut theirs]);
    let doc = documents(merger, [&base, &mine, &theirs]);
    if sides.base.is_some()
        && ![&mine, &theirs]
            .iter()
            .any(|side| side.content.actions == doc.content.actions)
    {
        advice.extend(new_faults(&doc, [&mine, &theirs], item.lint_disabled()));
    }
    let used = doc.references();
    merger.keeps_own_edits = item.is_draft() && !folder.behaves_as(&doc, &live);
    let new_keys = folder.new_keys();
    for conflict in &mut merger.conflicts {
        for (key, binding) in &new_keys {
            if let Some(words) = as_in_base(sides.base, key, binding) {
                replace(&mut conflict.base, &key.token(), &words);
            }
        }
    }
    let new_keys = new_keys
        .into_iter()
        .filter(|(key, _)| used.contains_key(key));
    let new_keys = new_keys.map(|(key, binding)| NewKey {
        home: sides.naming.home(&key, &binding),
        value: binding.value,
        key,
    });
    change.doc = Some(doc);
    Ok(new_keys.collect())
}

/// How to show a key that was made for a value of the base, if its reader would not know it.
fn as_in_base(base: Option<&Base>, key: &RefKey, binding: &Binding) -> Option<String> {
    let value = &binding.value;
    let own = match base? {
        Base::File(_, values) => values.iter().find(|(_, own)| *own == value),
        Base::Applied(_) => None,
    };
    match (own, &binding.origin) {
        (Some((own, _)), _) => (own != key).then(|| format!("{}, which was {value}", own.token())),
        (None, Origin::Listed { .. }) => None,
        (None, _) => Some(value.clone()),
    }
}

fn replace(value: &mut Value, old: &str, new: &str) {
    match value {
        Value::String(text) if text == old => new.clone_into(text),
        Value::Array(items) => items.iter_mut().for_each(|it| replace(it, old, new)),
        Value::Object(map) => map.values_mut().for_each(|it| replace(it, old, new)),
        _ => {}
    }
}

/// The content that Connect had, or would have had, at the base.
fn content_of(base: &Base, values: &BTreeMap<RefKey, String>) -> Result<Value, String> {
    match base {
        Base::File(item, _) => {
            let doc = item.doc.as_ref().ok_or("its base has no document")?;
            render(doc, values).map_err(|error| format!("its base: {error}"))
        }
        Base::Applied(applied) => serde_json::from_str(&applied.content)
            .map_err(|_| "what the controller last wrote is not JSON".to_owned()),
    }
}

fn documents(merger: &mut Merger, sides: [&FlowDoc; 3]) -> FlowDoc {
    let mut doc = contents(merger, sides);
    doc.layout = layout(merger, sides, &doc);
    doc
}

/// Mine, with the content of all three merged.
pub fn contents(merger: &mut Merger, sides @ [_, mine, _]: [&FlowDoc; 3]) -> FlowDoc {
    let (mut doc, contents) = (mine.clone(), sides.map(|side| &side.content));
    let start = merger.field("StartAction", contents.map(|side| &side.start_action));
    doc.content.start_action.clone_from(start);
    doc.content.actions = actions::merge(merger, contents, start);
    let settings = contents.map(|side| side.settings.clone().unwrap_or_default());
    let merged = merger.object("Settings", settings.each_ref());
    if merged != settings[1] {
        doc.content.settings = Some(merged);
    }
    doc.content.metadata = designer(merger, sides);
    doc
}

/// Each block stays where Connect shows it, unless the file has moved it.
fn layout(
    merger: &mut Merger,
    [base, mine, theirs]: [&FlowDoc; 3],
    merged: &FlowDoc,
) -> BTreeMap<String, Position> {
    let (was, is) = (base.positions(), mine.positions());
    let mut placed = merged.clone();
    placed
        .layout
        .retain(|id, _| !is.contains_key(id) || merged.content.action(id).is_some());
    for id in merged.content.actions.iter().map(|action| &action.id) {
        let (Some(shown), own) = (theirs.layout.get(id), mine.layout.get(id)) else {
            continue;
        };
        merger.action = Some(id.clone());
        let position = match (was.get(id), is.get(id)) {
            (_, None) => Some(shown),
            (was, is) if was == Some(shown) && was != is => own,
            // What the automatic layout does after an edit is no change that anyone made.
            (was, is) if own.is_none() && was != Some(shown) => {
                merger.field("position", [is, is, Some(shown)])
            }
            (was, is) => merger.field("position", [was, is, Some(shown)]),
        };
        placed.layout.extend(position.map(|at| (id.clone(), *at)));
    }
    merger.action = None;
    // A file that places only some of its actions gains no position that is the automatic one.
    if is.keys().any(|id| !mine.layout.contains_key(id)) {
        let moved = placed.moved_positions();
        placed
            .layout
            .retain(|id, _| moved.contains_key(id) || mine.layout.contains_key(id));
    }
    placed.layout
}

/// Notes are merged one by one. The rest is the console's own, so its side wins without a conflict.
fn designer(merger: &mut Merger, sides @ [_, mine, _]: [&FlowDoc; 3]) -> Option<Map> {
    let rest = sides.map(|side| {
        let mut rest = side.content.metadata.clone().unwrap_or_default();
        rest.shift_remove(NOTES);
        rest
    });
    let mut quiet = Merger::default();
    let mut merged = quiet.object("Metadata", rest.each_ref());
    merger.taken.append(&mut quiet.taken);

    let notes = sides.map(|side| -> Map {
        let numbered = side.notes().iter().enumerate();
        let id = |at: usize, note: &Value| {
            note["id"]
                .as_str()
                .map_or_else(|| at.to_string(), str::to_owned)
        };
        numbered
            .map(|(at, note)| (id(at, note), note.clone()))
            .collect()
    });
    let merged_notes = merger.object("notes", notes.each_ref());
    let own = mine
        .content
        .metadata
        .as_ref()
        .and_then(|all| all.get(NOTES));
    let notes = match merged_notes == notes[1] {
        true => own.cloned(),
        false => Some(json!(merged_notes.into_values().collect::<Vec<_>>())),
    };
    merged.extend(notes.map(|notes| (NOTES.to_owned(), notes)));
    Some(merged)
        .filter(|merged| !merged.is_empty() || mine.content.metadata.as_ref() == Some(merged))
}

/// Two changes that are each sound can be wrong together.
fn new_faults(merged: &FlowDoc, sides: [&FlowDoc; 2], disabled: &[String]) -> Vec<String> {
    let errors = |doc| {
        let findings = lint::lint(&[Target { doc, disabled }]).into_iter();
        findings.filter(|finding| finding.severity == Severity::Error)
    };
    let mut faults: Vec<_> = errors(merged).collect();
    if !faults.is_empty() {
        let known = sides.into_iter().flat_map(errors);
        let known: HashSet<_> = known
            .map(|finding| (finding.rule, finding.action))
            .collect();
        faults.retain(|fault| !known.contains(&(fault.rule, fault.action.clone())));
    }
    let said = faults.into_iter().map(|fault| {
        format!(
            "the changes of both sides together break {}: {}",
            fault.rule, fault.message
        )
    });
    said.collect()
}

//! The content's `Metadata`: what the console's designer needs to draw a flow.

mod copies;

use serde_json::{Value, json};

use crate::{Content, FlowDoc, Map, Position, json::is_hollow};

/// The key of `Metadata` under which each action has an entry, by id.
pub const ACTION_METADATA: &str = "ActionMetadata";
/// Makes the console show an action's id as the block's name.
const FRIENDLY_NAME: &str = "isFriendlyName";
/// What an export says of the resource, not of the drawing; the API is reported to refuse them.
pub const EXPORT_KEYS: [&str; 4] = ["name", "type", "status", "hash"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// What the console writes, and so is sure to read.
    Console,
    /// What the Flow language's documentation shows.
    Documented,
}

impl Spelling {
    fn position(self) -> &'static str {
        match self {
            Self::Console => "position",
            Self::Documented => "Position",
        }
    }

    fn entry_point(self) -> &'static str {
        match self {
            Self::Console => "entryPointPosition",
            Self::Documented => "EntryPointPosition",
        }
    }

    /// Where the entry marker goes by default: left of the first block.
    fn entry_beside(self, start: Option<&Position>) -> Value {
        let Position { x, y } = start.copied().unwrap_or_default();
        let x = match self {
            // The console's own gap; its canvas extends past zero.
            Self::Console => x.saturating_sub(120),
            Self::Documented => x.saturating_sub(100).max(0),
        };
        json!(Position { x, y })
    }
}

/// The designer's data, with its copies of parameters and conditions brought up to date.
pub(crate) fn in_step(content: &Content) -> Option<Map> {
    let mut metadata = content.metadata.clone()?;
    if let Some(Value::Object(entries)) = metadata.get_mut(ACTION_METADATA) {
        for action in &content.actions {
            if let Some(Value::Object(entry)) = entries.get_mut(&action.id) {
                copies::refresh(entry, action);
            }
        }
    }
    Some(metadata)
}

/// The whole `Metadata` to send, with references still tokens.
pub(crate) fn metadata(doc: &FlowDoc, spelling: Spelling) -> Map {
    let mut rest = in_step(&doc.content).unwrap_or_default();
    rest.retain(|key, _| !EXPORT_KEYS.contains(&key.as_str()));
    let positions = doc.positions();

    let kept =
        [Spelling::Documented, Spelling::Console].map(|s| rest.shift_remove(s.entry_point()));
    let entry_point = (kept.into_iter().flatten().last())
        .unwrap_or_else(|| spelling.entry_beside(positions.get(&doc.content.start_action)));

    let mut entries = take_object(&mut rest, ACTION_METADATA);
    for (id, position) in &positions {
        let mut entry = take_object(&mut entries, id);
        entry.shift_remove(Spelling::Documented.position());
        entry.insert(spelling.position().into(), json!(position));
        if spelling == Spelling::Console && is_chosen_name(id) {
            entry.entry(FRIENDLY_NAME).or_insert(true.into());
        }
        entries.insert(id.clone(), entry.into());
    }

    rest.sort_keys();
    let mut metadata = Map::new();
    metadata.insert(spelling.entry_point().into(), entry_point);
    metadata.insert(ACTION_METADATA.into(), entries.into());
    metadata.extend(rest);
    metadata.values_mut().for_each(Value::sort_all_objects);
    metadata
}

/// Removes from the designer's data what rendering would supply anyway, so that a flow that was
/// written by hand and then exported comes back as it was.
pub fn strip_implied(doc: &mut FlowDoc) {
    let start = doc.positions().remove(&doc.content.start_action);
    let Some(metadata) = &mut doc.content.metadata else {
        return;
    };
    for spelling in [Spelling::Console, Spelling::Documented] {
        if metadata.get(spelling.entry_point()) == Some(&spelling.entry_beside(start.as_ref())) {
            metadata.shift_remove(spelling.entry_point());
        }
    }
    if let Some(Value::Object(entries)) = metadata.get_mut(ACTION_METADATA) {
        entries.retain(|id, entry| {
            if let Value::Object(entry) = entry
                && is_chosen_name(id)
                && entry.get(FRIENDLY_NAME) == Some(&Value::Bool(true))
            {
                entry.shift_remove(FRIENDLY_NAME);
            }
            !is_hollow(entry)
        });
    }
    metadata.retain(|key, value| key != ACTION_METADATA || !is_hollow(value));
    doc.content.metadata.take_if(|metadata| metadata.is_empty());
}

/// The console gives a block a UUID until someone names it.
fn is_chosen_name(id: &str) -> bool {
    uuid::Uuid::try_parse(id).is_err()
}

fn take_object(map: &mut Map, key: &str) -> Map {
    match map.swap_remove(key) {
        Some(Value::Object(object)) => object,
        _ => Map::new(),
    }
}

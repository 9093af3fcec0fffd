//! Changes to a FlowDoc.

use connectflow_flowdoc::designer::ACTION_METADATA;
use connectflow_flowdoc::{Action, FlowDoc};
use itertools::Itertools;
use serde_json::Value;

use crate::Item;
use crate::edit::Change;
use crate::edit::pair::id_of;
use crate::edit::respell::respell;

pub fn patch(written: &Value, change: &Change) -> Result<Value, String> {
    let (old, new) = change.documents()?;
    let (mut written, mut before, after) = (written.clone(), spell(old), spell(new));
    if before["refs"] != after["refs"] && super::to_flowdoc(change.item).is_ok() {
        let changed = Item {
            doc: Some(new.clone().into()),
            ..change.item.clone()
        };
        if let Err(unfit) = super::to_flowdoc(&changed) {
            return Err(unfit.0.iter().map(|problem| &problem.message).join("; "));
        }
    }
    for spelled in [&mut written, &mut before] {
        for by_id in ["/layout", &format!("/content/Metadata/{ACTION_METADATA}")] {
            change.renames.apply_to_keys(spelled.pointer_mut(by_id));
        }
    }
    // The index is derived, so one that is stale is written anew.
    if written["refs"].is_array() && tokens(&written) != tokens(&after) {
        before["refs"] = written["refs"].clone();
    }
    let patched = respell(&written, &before, &after, &change.renames);
    let reread = FlowDoc::from_value(patched.clone()).map_err(|error| error.to_string())?;
    change.confirm(Some(&reread))?;
    Ok(patched)
}

/// The canonical document, with only the positions that it has, and with exact numbers.
fn spell(doc: &FlowDoc) -> Value {
    let mut value: Value = serde_json::from_str(&doc.canonical()).unwrap_or_default();
    value["content"]["Actions"] = doc.content.actions.iter().map(Action::to_value).collect();
    if let Some(layout) = value["layout"].as_object_mut() {
        layout.retain(|id, _| doc.layout.contains_key(id));
    }
    value
}

fn tokens(document: &Value) -> Vec<Option<&str>> {
    let index = document["refs"].as_array().into_iter().flatten();
    index.map(id_of).sorted().collect()
}

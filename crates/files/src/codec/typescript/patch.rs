//! Changes to the flows of a file, made in its text.
//!
//! A value that comes from a constant is changed in that constant if nothing else uses it, and
//! otherwise where it is used. The new text is read again, and refused unless each flow is right.

mod blocks;
mod imports;
mod tidy;
mod values;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use connectflow_flowdoc::FlowDoc;
use itertools::Itertools;
use serde_json::{Value, json};

use super::code::Code;
use super::print::Style;
use super::read::{Flow, Module};
use super::write::holdable;
use crate::edit::{Change, Edited, dropped_comment, with_edits};
use crate::{Diagnostic, Item, Source};

/// Gathers the edits of one file.
struct Patcher<'a> {
    text: &'a str,
    module: &'a Module,
    style: &'a Style,
    /// No constant is changed or removed, but for those that hold the flow's blocks.
    is_cautious: bool,
    /// For each block that is changed where it stands: its new id, unless it is removed.
    ids: HashMap<usize, Option<String>>,
    edits: Vec<(Range<usize>, String)>,
}

pub fn patch(source: &Arc<Source>, changes: &[&Change]) -> Result<Edited, Diagnostic> {
    let (module, style) = (Module::of_file(source, true)?, Style::of(&source.text));
    let by_head: HashMap<_, _> = changes
        .iter()
        .map(|it| (it.item.places.head.clone(), *it))
        .collect();
    let flows = module
        .flows
        .iter()
        .map(|flow| (flow, by_head.get(&Some(flow.head.clone())).copied()));
    let flows = flows.collect_vec();
    for change in changes {
        check_holdable(change).map_err(|cause| change.refusal(cause))?;
    }

    let attempt = |is_cautious| {
        let mut patcher = Patcher {
            text: &source.text,
            module: &module,
            style: &style,
            is_cautious,
            ids: HashMap::new(),
            edits: Vec::new(),
        };
        for (flow, change) in &flows {
            if let Some(change) = change {
                patcher
                    .flow(flow, change)
                    .map_err(|cause| change.refusal(cause))?;
            }
        }
        let text = with_edits(&source.text, 0..source.text.len(), patcher.edits);
        let unreadable =
            |cause| changes[0].refusal(format!("the file would not be readable: {cause}"));
        let old = tidy::File {
            text: &source.text,
            module: &module,
        };
        let (text, tidied) = tidy::tidied(text, old, &patcher.ids).map_err(unreadable)?;
        let (text, reread) = imports::mended(text, tidied, &module, &style).map_err(unreadable)?;
        for (index, (flow, change)) in flows.iter().enumerate() {
            let found = reread
                .flows
                .get(index)
                .and_then(|flow| reread.doc(flow).ok());
            match change {
                Some(change) => change
                    .confirm(found.as_ref())
                    .map_err(|cause| change.refusal(cause))?,
                None if found == module.doc(flow).ok() => {}
                None => {
                    return Err(
                        changes[0].refusal("another flow of its file shares what would change")
                    );
                }
            }
        }
        Ok((text, reread))
    };
    let (text, reread) = attempt(false).or_else(|_| attempt(true))?;

    let mut remaining = reread
        .comments
        .iter()
        .map(|span| &text[span.clone()])
        .counts();
    let dropped = module.comments.iter().filter(|span| {
        let count = remaining.entry(&source.text[(*span).clone()]).or_default();
        std::mem::replace(count, count.saturating_sub(1)) == 0
    });
    let unused = tidy::unused_constants(&module, &reread)
        .into_iter()
        .map(|it| {
            let message = format!(
                "the constant {} is no longer used, so changing it has no effect",
                it.name
            );
            Diagnostic::warning(message).at(source, it.span.start..it.span.start + it.name.len())
        });
    let warnings = dropped
        .map(|span| dropped_comment(source, span.clone()))
        .chain(unused)
        .collect();
    Ok(Edited {
        source: Arc::clone(source),
        warnings,
        text,
    })
}

/// Refuses a change that flow-as-code could no longer build the file after.
fn check_holdable(change: &Change) -> Result<(), String> {
    let changed = Item {
        doc: change.doc.clone().map(Into::into),
        ..change.item.clone()
    };
    match holdable(&changed) {
        Err(unfit) if holdable(change.item).is_ok() => {
            Err(unfit.0.iter().map(|it| &it.message).join("; "))
        }
        _ => Ok(()),
    }
}

impl Patcher<'_> {
    fn flow(&mut self, flow: &Flow, change: &Change) -> Result<(), String> {
        let (old, new) = change.documents()?;
        self.blocks(flow, old, new, &change.renames)?;
        let written = flow.config.json().map_err(|fault| fault.message)?;
        let config = Code::of(&config(written, old, new));
        if let Some(code) = self.changed(&flow.config, &config) {
            self.replace(flow.config.span.clone(), &code);
        }
        Ok(())
    }
}

/// The object of a `Flow` as its file has it, with what differs between the documents changed.
fn config(mut written: Value, old: &FlowDoc, new: &FlowDoc) -> Value {
    let first = new.content.actions.first().map(|action| &action.id);
    let names_start = written["start"].is_string() || first != Some(&new.content.start_action);
    let start = Some(&new.content.start_action).filter(|_| names_start);
    // A position that stays keeps its spelling, such as a fraction.
    let layout =
        new.layout.iter().map(
            |(id, position)| match old.layout.get(id) == Some(position) {
                true => (id.clone(), written["layout"][id].clone()),
                false => (id.clone(), json!(position)),
            },
        );
    let layout = Some(layout.collect::<Value>()).filter(|_| !new.layout.is_empty());
    let changes = [
        (
            "displayName",
            old.display_name != new.display_name,
            json!(new.display_name),
        ),
        (
            "description",
            old.description != new.description,
            json!(new.description),
        ),
        ("start", true, json!(start)),
        (
            "settings",
            old.content.settings != new.content.settings,
            json!(new.content.settings),
        ),
        ("layout", old.layout != new.layout, json!(layout)),
    ];
    if let Value::Object(map) = &mut written {
        for (key, _, value) in changes.into_iter().filter(|(_, differs, _)| *differs) {
            match value {
                Value::Null => map.shift_remove(key),
                value => map.insert(key.to_owned(), value),
            };
        }
    }
    written
}

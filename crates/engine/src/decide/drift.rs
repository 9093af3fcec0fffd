//! Differences, as the status and the events show them.

use connectflow_connect::{Content, resource_fields};
use connectflow_flowdoc::behaviour::{Change, diff};
use connectflow_manifest::DriftEntry;
use connectflow_resources::lists;
use heck::ToLowerCamelCase;
use itertools::Itertools;
use serde_json::Value;

use crate::digest::behaviour;

const MAX_ENTRIES: usize = 20;
const VALUE_CHARS: usize = 200;
const ENTRIES_IN_A_MESSAGE: usize = 3;
const PLACES_IN_A_SUMMARY: usize = 8;

/// How `live` differs from `desired`. It is asked only about contents that differ, so it is never empty.
pub fn between(desired: &Content, live: &Content) -> Vec<DriftEntry> {
    let text = |value: Option<Value>| match value? {
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    };
    let entries = changes(desired, live).into_iter().map(|it| {
        let (from, to) = (text(it.from), text(it.to));
        entry(it.action, &it.field, from.as_deref(), to.as_deref())
    });
    entries.pad_using(1, |_| unspecified()).collect()
}

/// Whether `desired` makes every change to `base` that `live` does, as a merge by `pull` leaves it.
pub fn is_taken_in(base: &Content, live: &Content, desired: &Content) -> bool {
    let (edits, wanted) = (changes(base, live), changes(base, desired));
    !edits.is_empty() && edits.iter().all(|edit| wanted.contains(edit))
}

/// A period in a list goes by its day, which says more than its index.
fn changes(from: &Content, to: &Content) -> Vec<Change> {
    let by_day = |change: &Change| {
        let (list, rest) = change.field.split_once('[')?;
        let (index, rest) = rest.split_once("].")?;
        let Content::Fields(fields) = to else {
            return None;
        };
        let day = fields.get(list)?[index.parse::<usize>().ok()?]["day"].as_str()?;
        Some(format!("{list}[{day}].{rest}"))
    };
    let has_fields = [from, to].iter().any(|it| matches!(it, Content::Fields(_)));
    let compared = |content: &Content| match has_fields {
        true => behaviour(&Content::Fields(lists::by_item(resource_fields(Some(
            content,
        ))))),
        false => behaviour(content),
    };
    let mut changes = diff(&compared(from), &compared(to));
    for change in &mut changes {
        if let Some(field) = by_day(change) {
            change.field = field;
        }
    }
    changes
}

/// The entry for content that is known to be edited only by its hash.
pub fn unspecified() -> DriftEntry {
    entry(None, "content", Some("as applied"), Some("edited"))
}

/// Where two contents differ, in the words of a manifest: `welcome: text; goodbye: added`.
pub fn places(from: &Content, to: &Content) -> String {
    let place = |change: &Change| {
        let field = match (change.field.as_str(), &change.from, &change.to) {
            ("", None, _) => "added".into(),
            ("", _, None) => "removed".into(),
            ("Transitions.NextAction", ..) => "next".into(),
            (field, ..) => {
                let field = field.trim_start_matches("Parameters.");
                let field = field.trim_start_matches("Transitions.");
                let (first, rest) = field.split_at(field.find(['.', '[']).unwrap_or(field.len()));
                first.to_lower_camel_case() + rest
            }
        };
        let action = change.action.iter().map(|id| excerpt(id, 0));
        action.chain([excerpt(&field, 0)]).join(": ")
    };
    let changes = changes(from, to);
    match changes.is_empty() {
        true => "layout".into(),
        false => first_few(changes.iter().map(place), PLACES_IN_A_SUMMARY),
    }
}

pub fn entry(
    id: Option<String>,
    field: &str,
    desired: Option<&str>,
    live: Option<&str>,
) -> DriftEntry {
    // In a long text, the part to show is the part that differs.
    let [ours, theirs] = [desired, live].map(|it| it.unwrap_or_default().chars());
    let same = ours.zip(theirs).take_while(|(a, b)| a == b).count();
    let skip = (same > VALUE_CHARS / 2).then(|| same - VALUE_CHARS / 4);
    let [desired, live] = [desired, live].map(|it| Some(excerpt(it?, skip.unwrap_or(0))));
    DriftEntry {
        action: id.map(|id| excerpt(&id, 0)),
        field: excerpt(field, 0),
        desired,
        live,
    }
}

fn excerpt(text: &str, skip: usize) -> String {
    let mut chars = text.chars().skip(skip);
    let part: String = chars.by_ref().take(VALUE_CHARS).collect();
    let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
    let (start, end) = (ellipsis(skip > 0), ellipsis(chars.next().is_some()));
    format!("{start}{part}{end}")
}

/// The entries for the status, the last standing for all that do not fit.
pub fn bounded(mut entries: Vec<DriftEntry>) -> Vec<DriftEntry> {
    if entries.len() > MAX_ENTRIES {
        let rest = entries.split_off(MAX_ENTRIES - 1).len();
        entries.push(entry(None, &format!("{rest} more"), None, None));
    }
    entries
}

pub fn describe(entries: &[DriftEntry]) -> String {
    let line = |entry: &DriftEntry| {
        let action = entry.action.iter().map(|id| format!("action \"{id}\""));
        let field = (!entry.field.is_empty()).then(|| entry.field.clone());
        let place = action.chain(field).join(" ");
        match (&entry.desired, &entry.live) {
            (None, Some(_)) if entry.field.is_empty() => format!("{place} is extra"),
            (Some(_), None) => format!("{place} is absent"),
            (None, Some(live)) => format!("{place} is {live:?}, where Git has nothing"),
            (Some(desired), Some(live)) => format!("{place} is {live:?}, not {desired:?}"),
            (None, None) => place,
        }
    };
    first_few(entries.iter().map(line), ENTRIES_IN_A_MESSAGE)
}

fn first_few(mut items: impl Iterator<Item = String>, limit: usize) -> String {
    let shown = items.by_ref().take(limit).join("; ");
    match items.count() {
        0 => shown,
        more => format!("{shown}; and {more} more"),
    }
}

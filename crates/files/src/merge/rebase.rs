//! Carries a change over to a later state of its item, as two editors of one file need.

use connectflow_flowdoc::{FlowDoc, Map};
use connectflow_manifest::Manifest;
use connectflow_resources::List;
use itertools::Itertools;
use serde_json::Value;

use super::merger::{Conflict, Merger};
use super::{document, fields, renames};
use crate::Item;
use crate::edit::Change;

/// The same change to `onto`, with the fields that both have changed. The change wins each of those:
/// in a conflict, `old` is what `onto` has and `new` is what the change asks for.
pub fn rebase<'a>(change: &Change, onto: &'a Item) -> Result<(Change<'a>, Vec<Conflict>), String> {
    let mut merger = Merger::default();
    let headers = [&change.item.header, &onto.header, &change.header];
    let mut rebased = Change::to(onto, header(&mut merger, headers)?, None);
    let docs = [
        change.item.owned_doc(),
        onto.owned_doc(),
        change.doc.clone(),
    ];
    if let [Some(mut base), Some(mut now), Some(mut wanted)] = docs {
        rebased.renames = renames::follow(&mut merger, [&mut base, &mut now, &mut wanted]);
        rebased.doc = Some(documents(&mut merger, [&base, &now, &wanted]));
    }
    let addresses = |item: &Item| item.sidecar().unwrap_or_default().refs;
    let (had, mut gained) = (addresses(change.item), addresses(&change.outcome()));
    gained.retain(|key, _| !had.contains_key(key));
    rebased.add_addresses(gained);
    Ok((rebased, merger.conflicts))
}

fn documents(merger: &mut Merger, sides: [&FlowDoc; 3]) -> FlowDoc {
    let mut doc = document::contents(merger, sides);
    let names = sides.map(|side| &side.display_name);
    doc.display_name = merger.field("displayName", names).clone();
    let descriptions = sides.map(|side| &side.description);
    doc.description = merger.field("description", descriptions).clone();

    // Of two moves of one block the later stands, since nothing that a caller gets is lost.
    let placed = doc.content.actions.iter().filter_map(|action| {
        let positions = sides.map(|side| side.layout.get(&action.id));
        Some((action.id.clone(), *Merger::default().field("", positions)?))
    });
    doc.layout = placed.collect();
    doc
}

fn header(
    merger: &mut Merger,
    sides @ [base, now, wanted]: [&Manifest; 3],
) -> Result<Manifest, String> {
    if base == wanted {
        return Ok(now.clone());
    }
    let specs = sides.map(|side| {
        side.to_value()["spec"]
            .as_object()
            .cloned()
            .unwrap_or_default()
    });
    let keys = specs[1].keys().chain(specs[2].keys()).unique();
    let merged = keys.filter_map(|key| {
        let values = specs.each_ref().map(|spec| spec.get(key));
        let value = match (values[1], List::named(key)) {
            // A renamed item keeps its place.
            (now, Some(_)) if now == values[0] => values[2]?.clone(),
            (Some(Value::Array(written)), Some(list)) if values[2].is_some() => {
                fields::by_key(merger, list, written, values).into()
            }
            (Some(Value::Array(written)), None) => {
                let items = fields::set(merger, key, values)?.as_array()?.clone();
                fields::in_place(written, items).into()
            }
            _ => merger.value(key, values)?,
        };
        Some((key.clone(), value))
    });
    let mut value = now.to_value();
    value["spec"] = merged.collect::<Map>().into();
    let (header, faults) = Manifest::read(value);
    header.ok_or_else(|| faults.iter().join("; "))
}

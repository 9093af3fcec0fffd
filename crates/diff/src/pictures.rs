//! What `graph` draws of a set of files: one flow, or the map of them all.

use std::collections::BTreeMap;

use connectflow_drawing::{FlowMap, Kind, Picture, Place};
use connectflow_files::{Diagnostic, Inputs, Item, Problems};
use connectflow_flowdoc::RefType;
use connectflow_flowdoc::compare::{Comparison, Mark};
use connectflow_manifest::{Manifest, ResourceObject};
use heck::ToTitleCase;
use itertools::Itertools;

use crate::{Entry, State, between, pairs};

const NAMES_SHOWN: usize = 20;

/// The flows and modules among `inputs`, each with its index.
pub fn documents(inputs: &Inputs) -> impl Iterator<Item = (usize, &Item)> {
    let items = inputs.items.iter().enumerate();
    items.filter(|(_, item)| item.doc.is_some())
}

/// The flow or module that has `name` as its name, its name in Connect, or its key.
pub fn choose<'a>(inputs: &'a Inputs, name: &str) -> Result<(usize, &'a Item), Problems> {
    let key = |item: &Item| format!("{}:{}", item.noun(), item.name());
    let is_called = |item: &Item| [item.name(), &key(item), title(item)].contains(&name);
    let found = documents(inputs).filter(|(_, item)| is_called(item));
    let (problem, choices) = match found.collect_vec() {
        found if found.len() == 1 => return Ok(found[0]),
        found if found.is_empty() => (
            format!("found no flow or module called `{name}`"),
            documents(inputs).collect(),
        ),
        found => (format!("found {} called `{name}`", found.len()), found),
    };
    let more = if choices.len() > NAMES_SHOWN {
        ", …"
    } else {
        ""
    };
    let mut keys = choices.iter().take(NAMES_SHOWN).map(|(_, item)| key(item));
    let help = format!(
        "give one file, or choose with --name: {}{more}",
        keys.join(", ")
    );
    Err(Diagnostic::error(problem).help(help).into())
}

/// What a picture of the item is called.
pub fn title(item: &Item) -> &str {
    let doc = item.doc.as_deref();
    doc.map_or(item.name(), |doc| doc.connect_name())
}

/// The item of `before` that `item`, one of `after`, is compared with.
///
/// Two versions of one file are compared whatever their flows are called, since a console export is
/// named after its file.
pub fn counterpart<'a>(
    before: &'a Inputs,
    is_file: bool,
    after: &'a Inputs,
    item: &Item,
) -> Option<&'a Item> {
    let mut pairs = pairs(before, after).into_iter();
    let (namesake, _) = pairs.find(|(_, new)| new.is_some_and(|new| std::ptr::eq(new, item)))?;
    let only = documents(before).exactly_one().ok();
    let only = only.filter(|_| is_file && documents(after).count() == 1);
    namesake.or(only.map(|(_, item)| item))
}

/// The map of `after`, coloured by what changed since `before` if that is given.
pub fn map_since(title: &str, before: Option<&Inputs>, after: &Inputs) -> Picture {
    let now = map(after);
    match before {
        Some(before) => now.picture(title, &map(before), &marks(&between(before, after))),
        None => now.picture(title, &now, &BTreeMap::new()),
    }
}

/// One flow, coloured by what changed since `before`.
pub fn flow(before: Option<&Item>, item: &Item) -> Picture {
    let before = before.and_then(|item| item.doc.as_deref());
    Picture::new(
        title(item),
        &Comparison::of_documents(before, item.doc.as_deref()),
    )
}

/// All that the files define, and all that it leads to.
pub fn map(inputs: &Inputs) -> FlowMap {
    let mut map = FlowMap::default();
    for item in &inputs.items {
        match (&item.doc, &item.header) {
            (Some(doc), _) => map.add_document(doc),
            (None, Manifest::Resource(object)) => add_resource(&mut map, item, object),
            (None, Manifest::Integration(_)) => {
                if let Some(place) = place(item.noun(), item.name()) {
                    let noun = item.noun().trim_end_matches(" association");
                    map.add(place, item.name(), noun);
                }
            }
            (None, Manifest::Number(number)) => {
                // Queues and flows name the number by its key, whatever its object is called.
                let key = &number.spec.phone_number_id;
                let place = (Kind::Number, key.name.clone());
                map.add(place.clone(), &key.name, item.noun());
                map.link(&place, &number.spec.contact_flow_id, "", true);
            }
            _ => {}
        }
    }
    map
}

fn add_resource(map: &mut FlowMap, item: &Item, object: &ResourceObject) {
    let Some(place) = place(item.noun(), item.name()) else {
        return;
    };
    let name = object.spec.common.display_name.as_deref();
    map.add(place.clone(), name.unwrap_or(item.name()), item.noun());
    for (key, path) in object.kind.keys(&object.spec.fields) {
        let field = path.rsplit('.').next().unwrap_or_default();
        let (label, is_route) = match (place.0, key.ref_type) {
            (Kind::QuickConnect, _) => (String::new(), true),
            (_, RefType::QuickConnect) => ("agents see".to_owned(), false),
            (_, RefType::PhoneNumber) => ("caller ID".to_owned(), false),
            _ => (
                field.trim_end_matches("Id").to_title_case().to_lowercase(),
                false,
            ),
        };
        map.link(&place, &key, &label, is_route);
    }
    let target = object.spec.fields.get("quickConnectConfig");
    if let Some(number) = target.and_then(|config| config["phoneConfig"]["phoneNumber"].as_str()) {
        map.link_to(&place, (Kind::OutsideNumber, number.to_owned()), "", true);
    }
}

/// Where on a map the object of this noun and name is, if maps show its kind.
pub fn place(noun: &str, name: &str) -> Option<Place> {
    let kind = match noun {
        "flow" => Kind::Flow,
        "module" => Kind::Module,
        "phone number" => Kind::Number,
        "function association" => Kind::Function,
        "bot association" => Kind::Bot,
        "queue" => Kind::Queue,
        "quick connect" => Kind::QuickConnect,
        _ => return None,
    };
    Some((kind, name.to_owned()))
}

/// The colours that the objects of a comparison get on a map.
pub fn marks(entries: &[Entry]) -> BTreeMap<Place, Mark> {
    let marks = entries.iter().filter_map(|entry| {
        let mark = match entry.state {
            State::Added => Mark::Added,
            State::Removed => Mark::Removed,
            State::Changed | State::Blocked => Mark::Changed,
            _ => return None,
        };
        Some((place(entry.noun, &entry.name)?, mark))
    });
    marks.collect()
}

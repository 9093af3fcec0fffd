//! One preview as an entry of a report: from what is live to what would be sent.

use std::collections::{BTreeMap, HashMap};

use connectflow_connect::{Content, Resource, alias_version, number_flow, resource_fields, tag};
use connectflow_diff::{Entry, State, fields, layout};
use connectflow_engine::{Preview, Reason, is_made_up};
use connectflow_files::Item;
use connectflow_flowdoc::compare::Comparison;
use connectflow_flowdoc::{Map, RefKey, RefType, contains_arn};
use connectflow_manifest::{Manifest, ResourceKind};
use serde_json::{Value, json};

use crate::{live_content, rename_hint};

pub(super) fn state(preview: &Preview) -> State {
    match preview.verdict.reason {
        _ if preview.has_failed() => State::Unreadable,
        Reason::Succeeded if preview.steps.is_empty() => State::Unchanged,
        Reason::Succeeded if preview.live.is_none() => State::Added,
        // Adopting what is equal only sets our tags, which is no difference in the flow.
        Reason::Succeeded if preview.only_claims => State::Unchanged,
        Reason::Succeeded => State::Changed,
        _ => State::Blocked,
    }
}

/// What `preview`, which is of `item`, comes to.
pub fn entry(item: &Item, preview: &Preview) -> Entry {
    let (state, live, verdict) = (state(preview), preview.live.as_ref(), &preview.verdict);
    let entry = match (&preview.wanted, state) {
        // Without the live resource, or without the wanted content, a comparison would mislead.
        (None, _) | (_, State::Unreadable) => Entry::new(item, Vec::new(), Comparison::default()),
        (Some(wanted), State::Unchanged) => layout_only(item, preview, wanted),
        (Some(wanted), _) => compared(item, preview, wanted),
    };
    let differs = state == State::Changed || entry.moved_blocks > 0 || entry.designer_changed;
    let stops = verdict.reason != Reason::Succeeded;
    Entry {
        state,
        arn: live.map(|live| live.arn.clone()),
        owner: live
            .and_then(|live| live.tag(tag::OWNER))
            .map(str::to_owned),
        steps: preview.steps.clone(),
        reason: stops.then(|| verdict.reason.as_str()),
        message: stops.then(|| verdict.message.clone()),
        hint: hint(item, preview, differs),
        ..entry
    }
}

fn hint(item: &Item, preview: &Preview, differs: bool) -> Option<String> {
    if let Some(name) = &preview.renamed_to {
        return Some(rename_hint(name));
    }
    let live = preview.live.as_ref().filter(|_| differs)?;
    let hint = "it has a saved draft, which is not compared; by default, new content that lacks the draft's edits is a Conflict";
    let is_hidden = live.draft.is_some() && live.draft.as_ref() != live_content(item, live);
    is_hidden.then(|| hint.to_owned())
}

/// For a flow that behaves as the live one does: what differs on the console's canvas.
fn layout_only(item: &Item, preview: &Preview, wanted: &Content) -> Entry {
    let entry = Entry::new(item, Vec::new(), Comparison::default());
    let live = (preview.live.as_ref()).and_then(|live| live_content(item, live));
    let Some((doc, live)) = item.doc.as_ref().zip(live.filter(|live| *live != wanted)) else {
        return entry;
    };
    let live = parsed(live);
    // A format that cannot hold notes says nothing about them.
    let notes = match item.format().has_designer_data {
        true => layout::notes_from_live(&live, &parsed(wanted)),
        false => Vec::new(),
    };
    entry.with_layout(layout::moves_from_live(&live, doc), notes)
}

fn compared(item: &Item, preview: &Preview, wanted: &Content) -> Entry {
    let live = preview.live.as_ref();
    let content = live.and_then(|live| live_content(item, live));
    let desired = desired(item, wanted);
    let [before, after] = [
        live.map(|live| (live, content)),
        Some((&desired, Some(wanted))),
    ]
    .map(|side| side.map(|(resource, content)| spec(item, preview, resource, content, &desired)));
    let changes = fields::of_specs(before, after);
    let existing = preview.refs.iter().filter(|(_, value)| !is_made_up(value));
    let bindings = existing.map(|(key, value)| (key.to_string(), value.clone()));
    let bindings = bindings.collect();
    let Some(doc) = &item.doc else {
        return Entry {
            bindings,
            ..Entry::new(item, changes, Comparison::default())
        };
    };

    let (before, after) = (content.map(parsed).unwrap_or_default(), parsed(wanted));
    let moves = layout::moves_from_live(&before, doc);
    let notes = layout::notes_from_live(&before, &after);
    let arns = preview.refs.iter().filter(|(_, value)| contains_arn(value));
    let keys: HashMap<_, _> = arns.map(|(key, arn)| (arn.as_str(), key)).collect();
    let name = |text: &str| keys.get(text).map(ToString::to_string);
    let comparison = Comparison::new(before, after).naming(&name);
    Entry {
        bindings,
        ..Entry::new(item, changes, comparison).with_layout(moves, notes)
    }
}

pub(super) fn parsed(content: &Content) -> Value {
    let text = content.text();
    serde_json::from_str(&text).unwrap_or_else(|_| text.into())
}

/// The resource that the item asks for.
fn desired(item: &Item, wanted: &Content) -> Resource {
    let spec = item.manifest().to_value()["spec"].take();
    Resource {
        name: item.connect_name().to_owned(),
        description: spec["description"].as_str().unwrap_or_default().to_owned(),
        archived: spec["state"] == "ARCHIVED",
        tags: serde_json::from_value(spec["tags"].clone()).unwrap_or_default(),
        flow_type: spec["type"].as_str().map(str::to_owned),
        external_invocation: spec["externalInvocationEnabled"] == true,
        published: Some(wanted.clone()),
        ..Resource::default()
    }
}

/// All of a resource but its actions, in the words of a manifest.
fn spec(
    item: &Item,
    preview: &Preview,
    resource: &Resource,
    content: Option<&Content>,
    desired: &Resource,
) -> Map {
    // Its one step says all there is to it.
    if let Manifest::Integration(_) = item.header {
        return Map::new();
    }
    if let Manifest::Number(_) = item.header {
        let flow = content.and_then(number_flow);
        let flow = flow.map(|id| key_of(&id, &preview.refs).map_or(id, ToString::to_string));
        return Map::from_iter(flow.map(|flow| ("contactFlowId".to_owned(), flow.into())));
    }
    // Tags that the manifest does not list are other people's.
    let mut tags = resource.tags.clone();
    tags.retain(|key, _| desired.tags.contains_key(key));
    let is_alias = matches!(item.header, Manifest::Alias(_));
    let entries = [
        (
            if is_alias { "aliasName" } else { "displayName" },
            json!(resource.name),
        ),
        (
            "description",
            json!(Some(resource.description.trim()).filter(|text| !text.is_empty())),
        ),
        ("type", json!(resource.flow_type)),
        ("state", json!(resource.archived.then_some("ARCHIVED"))),
        (
            "externalInvocationEnabled",
            json!(resource.external_invocation.then_some(true)),
        ),
        ("ioSchema", json!(content.and_then(Content::io_schema))),
        (
            "version",
            json!(alias_version(resource).filter(|_| is_alias)),
        ),
        ("tags", json!(tags)),
    ];
    let entries = entries
        .into_iter()
        .filter(|(_, value)| !value.is_null() && *value != json!({}));
    let mut spec: Map = entries
        .map(|(name, value)| (name.to_owned(), value))
        .collect();
    if let Manifest::Resource(object) = &item.header {
        spec.extend(with_keys(object.kind, content, &preview.refs));
    }
    spec
}

/// The key that stands for the flow or alias with this id.
pub(super) fn key_of<'a>(id: &str, refs: &'a BTreeMap<RefKey, String>) -> Option<&'a RefKey> {
    let mut flows = refs.iter().filter(|(key, _)| key.ref_type == RefType::Flow);
    let found = flows.find(|(_, value)| connectflow_connect::Entry::id_in(value) == id);
    found.map(|(key, _)| key)
}

/// The fields of a queue or the like, with keys in place of the ids that keys stand for.
pub(super) fn with_keys(
    kind: ResourceKind,
    content: Option<&Content>,
    refs: &BTreeMap<RefKey, String>,
) -> Map {
    let mut fields = kind.with_required(kind.with_defaults(resource_fields(content)));
    for reference in kind.references(&mut fields) {
        let is_it = |(key, value): &(&RefKey, &String)| {
            key.ref_type == reference.ref_type
                && connectflow_connect::Entry::id_in(value) == reference.text
        };
        if let Some((key, _)) = refs.iter().find(is_it) {
            *reference.text = key.to_string();
        }
    }
    fields
}

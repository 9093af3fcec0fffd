//! What changed between two sets of files.

use std::collections::BTreeMap;
use std::path::Path;

use connectflow_files::{Inputs, Item, REFS_CONFIG_MAP, Unheld};
use connectflow_flowdoc::compare::Comparison;
use connectflow_flowdoc::{Map, RefKey};
use connectflow_manifest::Manifest;
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::{Entry, State, fields, layout};

/// The fields of a spec that are compared as content.
const CONTENT_FIELDS: [&str; 4] = ["actions", "start", "settings", "designer"];
/// kubectl's copy of the whole object.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Something as it was and as it is. At least one of the two is there.
type Pair<T> = (Option<T>, Option<T>);

/// An entry for each object of either side, and one for each `connectflow-refs`, kustomization
/// or other resource of Connect that differs.
pub fn between(before: &Inputs, after: &Inputs) -> Vec<Entry> {
    let groups = groups(before, after);
    let entries = groups.par_iter().flat_map_iter(|group| {
        group.iter().filter_map(|&(before, after)| {
            let file = after.or(before).map(|item| item.source.name.clone());
            Some(Entry {
                file: file.filter(|_| group.len() > 1),
                ..entry(before, after)?
            })
        })
    });
    let mut entries: Vec<_> = entries.collect();
    entries.extend(refs(before, after));
    entries.extend(overlays(before, after));
    entries.extend(unheld(before, after));
    entries
}

/// Each object with its counterpart, which has the same kind, name and namespace.
pub fn pairs<'a>(before: &'a Inputs, after: &'a Inputs) -> Vec<Pair<&'a Item>> {
    groups(before, after).concat()
}

/// The pairs of each kind, name and namespace. Overlays give several.
fn groups<'a>(before: &'a Inputs, after: &'a Inputs) -> Vec<Vec<Pair<&'a Item>>> {
    let mut groups: BTreeMap<_, [Vec<&Item>; 2]> = BTreeMap::new();
    for (side, inputs) in [before, after].into_iter().enumerate() {
        for item in &inputs.items {
            let namespace = &item.header.metadata().namespace;
            let identity = (item.header.kind(), item.name(), namespace);
            groups.entry(identity).or_default()[side].push(item);
        }
    }
    let paired = |[old, new]: [Vec<&'a Item>; 2]| by_file(old, new, |item| &item.source.name);
    groups.into_values().map(paired).collect()
}

/// Pairs those whose files' paths end most alike, since the two sides lie in different places.
fn by_file<T: Copy>(old: Vec<T>, new: Vec<T>, file: impl Fn(&T) -> &str) -> Vec<Pair<T>> {
    let shared_end = |a: &T, b: &T| {
        let [a, b] = [a, b].map(|one| Path::new(file(one)).iter().rev());
        a.zip(b).take_while(|(a, b)| a == b).count()
    };
    let candidates = (0..new.len()).cartesian_product(0..old.len());
    let candidates =
        candidates.sorted_by_cached_key(|&(n, o)| std::cmp::Reverse(shared_end(&new[n], &old[o])));
    let mut old = old.into_iter().map(Some).collect_vec();
    let mut pairs = new.into_iter().map(|one| (None, Some(one))).collect_vec();
    for (n, o) in candidates {
        if pairs[n].0.is_none() {
            pairs[n].0 = old[o].take();
        }
    }
    pairs.extend(old.into_iter().flatten().map(|one| (Some(one), None)));
    pairs
}

fn entry(before: Option<&Item>, after: Option<&Item>) -> Option<Entry> {
    let item = after.or(before)?;
    let [old, new] = [before, after].map(|item| item.map(manifest).unwrap_or_default());
    if old == new {
        return Some(Entry {
            patch: Some(json_patch::Patch::default()),
            ..Entry::new(item, Vec::new(), Comparison::default())
        });
    }
    let mut changes = Vec::new();
    // Conversion adds annotations of its own, so those of two formats say nothing.
    if before
        .zip(after)
        .is_none_or(|(a, b)| a.format().name == b.format().name)
    {
        changes = fields::of_values("metadata", &metadata(&old), &metadata(&new));
    }
    changes.extend(fields::of_specs(
        before.map(|item| spec(item, &old)),
        after.map(|item| spec(item, &new)),
    ));

    let [old_doc, new_doc] = [before, after].map(|item| item?.doc.as_deref());
    let moves = old_doc
        .zip(new_doc)
        .map(|(old, new)| layout::moves(old, new));
    let entry = Entry::new(item, changes, Comparison::of_documents(old_doc, new_doc)).with_layout(
        moves.unwrap_or_default(),
        layout::designer(old_doc, new_doc),
    );
    let state = match state(before, after) {
        State::Changed if !entry.has_changes() => State::Unchanged,
        state => state,
    };
    Some(Entry {
        state,
        patch: Some(json_patch::diff(&old, &new)),
        ..entry
    })
}

/// The state of something that differs.
fn state<T>(before: Option<T>, after: Option<T>) -> State {
    match (before, after) {
        (None, _) => State::Added,
        (_, None) => State::Removed,
        _ => State::Changed,
    }
}

fn manifest(item: &Item) -> Value {
    let mut manifest = item.manifest().to_value();
    if let Some(parts) = manifest.as_object_mut() {
        parts.shift_remove("status");
    }
    manifest
}

fn metadata(manifest: &Value) -> Value {
    let part = |name: &str| {
        let part = manifest["metadata"][name].as_object();
        let mut part = part.cloned().unwrap_or_default();
        part.shift_remove(LAST_APPLIED);
        part
    };
    json!({"labels": part("labels"), "annotations": part("annotations")})
}

/// The spec without its content, and with one spelling for fields that Connect treats alike.
fn spec(item: &Item, manifest: &Value) -> Map {
    let fields = manifest["spec"].as_object().into_iter().flatten();
    let mut spec: Map = fields
        .filter(|(name, _)| !CONTENT_FIELDS.contains(&name.as_str()))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect();
    if let Manifest::Resource(object) = &item.header {
        let (kind, own) = (object.kind, &object.spec.fields);
        spec.retain(|name, _| !own.contains_key(name));
        spec.extend(kind.with_required(kind.with_defaults(kind.canonical(own))));
    }
    spec
}

fn refs(before: &Inputs, after: &Inputs) -> Vec<Entry> {
    let [mut old, mut new] = [before, after].map(data_by_file);
    let is_one_environment = before.refs().is_ok() && after.refs().is_ok();
    if is_one_environment {
        // Then it does not matter which file holds a key.
        for side in [&mut old, &mut new] {
            let all = std::mem::take(side).into_values().flatten().collect();
            side.insert("", all);
        }
    }
    let pairs = by_file(old.iter().collect(), new.iter().collect(), |(file, _)| file);
    let entries = pairs.into_iter().map(|(before, after)| {
        let file = after.or(before).map(|(file, _)| (*file).to_owned());
        let data = |spell: fn(&RefKey) -> String| {
            [before, after].map(|side| {
                let data = side.into_iter().flat_map(|(_, data)| data);
                Value::from_iter(data.map(|(key, value)| (spell(key), *value)))
            })
        };
        let [old, new] = data(RefKey::to_string);
        let [old_map, new_map] = data(RefKey::config_map_key).map(|data| json!({"data": data}));
        Entry {
            noun: "ConfigMap",
            kind: "ConfigMap",
            name: REFS_CONFIG_MAP.to_owned(),
            file: file.filter(|_| !is_one_environment),
            state: state(before, after),
            changes: fields::of_values("", &old, &new),
            patch: Some(json_patch::diff(&old_map, &new_map)),
            ..Entry::default()
        }
    });
    entries.filter(Entry::has_changes).collect()
}

/// Kustomizations are compared as they are written, with their patches.
fn overlays(before: &Inputs, after: &Inputs) -> Vec<Entry> {
    let [old, new] = [before, after].map(|inputs| inputs.overlays.iter().collect_vec());
    let pairs = by_file(old, new, |overlay| &overlay.source.name).into_iter();
    let entries = pairs.filter_map(|(before, after)| {
        let [old, new] = [before, after].map(|side| side.map_or(json!({}), |it| it.value.clone()));
        let directory = Path::new(&after.or(before)?.source.name).parent()?;
        let name = directory.file_name().unwrap_or(".".as_ref());
        Some(Entry {
            noun: "kustomization",
            kind: "Kustomization",
            name: name.to_string_lossy().into_owned(),
            file: after.map(|overlay| overlay.source.name.clone()),
            state: state(before, after),
            changes: fields::of_values("", &old, &new),
            patch: Some(json_patch::diff(&old, &new)),
            ..Entry::default()
        })
    });
    entries.filter(Entry::has_changes).collect()
}

/// What no object holds is compared as it is written.
fn unheld(before: &Inputs, after: &Inputs) -> Vec<Entry> {
    let mut groups: BTreeMap<_, [BTreeMap<&str, Vec<&Unheld>>; 2]> = BTreeMap::new();
    for (side, inputs) in [before, after].into_iter().enumerate() {
        for part in &inputs.unheld {
            let files = &mut groups.entry(&part.name).or_default()[side];
            files.entry(&part.source.name).or_default().push(part);
        }
    }
    let pairs = groups.iter().flat_map(|(name, [old, new])| {
        let pairs = by_file(old.iter().collect(), new.iter().collect(), |(file, _)| file);
        pairs.into_iter().map(move |pair| (*name, pair))
    });
    let entries = pairs.filter_map(|(name, (before, after))| {
        let parts = [before, after].map(|side| side.map_or(&[][..], |(_, parts)| parts));
        let [old, new] = parts.map(|parts| {
            let by_field = parts.iter().map(|part| (&part.field, &part.value));
            let fields = by_field
                .into_group_map()
                .into_iter()
                .sorted_by_key(|it| it.0);
            Value::from_iter(fields.map(|(field, values)| match values[..] {
                [only] => (field, only.clone()),
                _ => (field, json!(values)),
            }))
        });
        let parts = parts.concat();
        let is_private = parts.iter().any(|part| part.is_private);
        let hint = "changed, and not compared: it may hold a secret";
        (old != new).then(|| Entry {
            noun: "definition",
            kind: "Definition",
            name: name.clone(),
            file: after.map(|(file, _)| (*file).to_owned()),
            state: match parts.iter().any(|part| part.is_resource) {
                true => state(before, after),
                false => State::Changed,
            },
            hint: is_private.then(|| hint.to_owned()),
            changes: match is_private {
                true => Vec::new(),
                false => fields::of_values("", &old, &new),
            },
            patch: (!is_private).then(|| json_patch::diff(&old, &new)),
            ..Entry::default()
        })
    });
    entries.collect()
}

fn data_by_file(inputs: &Inputs) -> BTreeMap<&str, Vec<(&RefKey, &str)>> {
    let bindings = inputs.bindings();
    let bindings = bindings.map(|(key, value, source)| (source.name.as_str(), (key, value)));
    bindings.into_group_map().into_iter().collect()
}

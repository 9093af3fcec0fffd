//! The `export` family: an inventory and its live flows, imported as documents.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use connectflow_flowdoc::behaviour::{Behaviour, diff};
use connectflow_flowdoc::designer::{EXPORT_KEYS, strip_implied};
use connectflow_flowdoc::import::{Directory, Imported, Importer, Options, Origin};
use connectflow_flowdoc::{ConnectType, FlowDoc, RefKey, RefType, render, slug};
use serde_json::Value;

use crate::{first_difference, read_doc, read_json};

const LISTS: [(&str, RefType); 6] = [
    ("contactFlows", RefType::Flow),
    ("contactFlowModules", RefType::Module),
    ("hoursOfOperations", RefType::Hours),
    ("prompts", RefType::Prompt),
    ("queues", RefType::Queue),
    ("views", RefType::View),
];

pub fn export(case: &Path) -> Result<()> {
    let inventory = read_json(&case.join("inventory.json"))?;
    let directory = directory(&inventory);
    let mut importer = Importer::new(Some(&directory));
    let (mut compared, mut unlisted) = (0, BTreeSet::new());
    for entry in items(&inventory["contactFlows"]).chain(items(&inventory["contactFlowModules"])) {
        let file = |suffix| case.join(format!("flows/{}{suffix}.json", text(&entry["id"])));
        let Some(path) = ["", ".saved"]
            .map(file)
            .into_iter()
            .find(|path| path.exists())
        else {
            continue;
        };
        let content = read_json(&path)?;
        let options = Options {
            name: directory
                .key(text(&entry["arn"]))
                .map(|key| key.name.clone()),
            display_name: Some(text(&entry["name"]).to_owned()),
            connect_type: Some(
                text(&entry["contactFlowType"])
                    .parse()
                    .unwrap_or(ConnectType::Module),
            ),
            ..Options::default()
        };
        let imported = importer.import(&content, &options)?;
        renders_back(&content, &imported)?;
        let bindings = imported.bindings.into_values();
        unlisted.extend(
            bindings
                .filter(|b| !matches!(b.origin, Origin::Listed { .. }))
                .map(|b| b.value),
        );

        let expected = case.join(format!("expected/{}.flowdoc.json", imported.doc.name));
        if case.join("expected").exists() {
            first_difference(&comparable(read_doc(&expected)?), &comparable(imported.doc))?;
            compared += 1;
        }
    }
    if let Ok(expected) = std::fs::read_dir(case.join("expected")) {
        ensure!(
            expected.count() == compared,
            "only {compared} documents were made"
        );
        return Ok(());
    }
    // Where flow-as-code gives up, we bind the values.
    let refused = read_json(&case.join("expected-error.json"))?;
    for arn in items(&refused["unknownArns"]).chain(items(&refused["interpolatedArns"])) {
        let bound = unlisted.iter().find(|value| value.contains(text(arn)));
        bound.with_context(|| format!("{arn} is not bound"))?;
    }
    Ok(())
}

/// Rendering with the bindings gives the content's behaviour, and its notes.
pub fn renders_back(content: &Value, imported: &Imported) -> Result<()> {
    let rendered = render(&imported.doc, &imported.values())?;
    let changes = diff(&Behaviour::of(content), &Behaviour::of(&rendered));
    ensure!(changes.is_empty(), "{changes:?}");
    let [before, after] = [content, &rendered].map(|content| &content["Metadata"]["Annotations"]);
    ensure!(before == after, "the notes went from {before} to {after}");
    ensure!(
        !connectflow_flowdoc::contains_arn(&imported.doc.canonical()),
        "an ARN is left"
    );
    Ok(())
}

fn directory(inventory: &Value) -> Directory {
    let named = LISTS.into_iter().flat_map(|(list, ref_type)| {
        items(&inventory[list])
            .map(move |entry| (ref_type, text(&entry["name"]), text(&entry["arn"])))
    });
    let functions = items(&inventory["lambdaFunctions"]).map(text);
    let functions =
        functions.filter_map(|arn| Some((RefType::Lambda, arn.rsplit(':').next()?, arn)));
    let entries = named
        .chain(functions)
        .map(|(ref_type, name, arn)| (ref_type, name.to_owned(), arn.to_owned()));
    let mut directory: Directory = entries.collect();
    for alias in items(&inventory["moduleAliases"]) {
        let (module, name) = (text(&alias["moduleArn"]), text(&alias["name"]));
        if let Some(key) = directory.key(module).cloned() {
            let key = RefKey {
                alias: Some(slug(name)),
                ..key
            };
            directory.assign(key, name, &format!("{module}:{}", text(&alias["aliasId"])));
        }
    }
    directory
}

/// flow-as-code drops the entry point from `Metadata` and keeps what an export says of the
/// resource; we do the opposite, so neither is compared.
fn comparable(mut doc: FlowDoc) -> String {
    if let Some(metadata) = &mut doc.content.metadata {
        metadata.retain(|key, _| {
            let is_entry_point = key.eq_ignore_ascii_case("entryPointPosition");
            !is_entry_point && key != "description" && !EXPORT_KEYS.contains(&key.as_str())
        });
    }
    doc.meta = None;
    strip_implied(&mut doc);
    doc.canonical()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

//! Flows drawn in the real console, from the directory that `CONNECTFLOW_REAL_FLOWS` names.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use connectflow_conformance::export::renders_back;
use connectflow_conformance::{Suite, corpus, read_json};
use connectflow_flowdoc::behaviour::{Behaviour, diff};
use connectflow_flowdoc::import::{Options, import};
use connectflow_flowdoc::lint::{Severity, Target, lint};
use connectflow_flowdoc::{ConnectType, Content, FlowDoc, render};
use serde_json::Value;

/// The content as it stands, ARNs and all. Its type is taken to be one that allows any action.
fn read(path: &Path) -> Result<(Value, FlowDoc)> {
    let file = read_json(path)?;
    let content = match file["Content"].as_str() {
        Some(text) => serde_json::from_str(text)?,
        None => file,
    };
    let doc = FlowDoc::new("real", ConnectType::Module, Content::from_value(&content)?);
    Ok((content, doc))
}

fn each_flow(name: &'static str, check: impl Fn(&Value, &FlowDoc) -> Result<()>) -> Result<()> {
    let Some(root) = corpus("CONNECTFLOW_REAL_FLOWS")? else {
        return Ok(());
    };
    let check = |path: &Path| read(path).and_then(|(content, doc)| check(&content, &doc));
    Suite { name, root }.run("current", 1, check).map(drop)
}

#[test]
fn rendering_changes_neither_behaviour_nor_what_the_console_wrote() -> Result<()> {
    each_flow("rendering of real flows,", |content, doc| {
        let rendered = render(doc, &BTreeMap::new())?;
        let changes = diff(&Behaviour::of(content), &Behaviour::of(&rendered));
        ensure!(changes.is_empty(), "{changes:?}");
        for action in &doc.content.actions {
            let before = &content["Metadata"]["ActionMetadata"][&action.id];
            let after = &rendered["Metadata"]["ActionMetadata"][&action.id];
            for (key, value) in before.as_object().into_iter().flatten() {
                let is_kept = key == "position" || after[key] == *value;
                ensure!(
                    is_kept,
                    "{}: {key} went from {value} to {}",
                    action.id,
                    after[key]
                );
            }
        }
        Ok(())
    })
}

#[test]
fn lint_finds_nothing_that_connect_would_refuse() -> Result<()> {
    // These two are our policy, not Connect's.
    let policy = ["no-literal-arn", "recording-consent-before-record"];
    each_flow("lint of real flows,", |_, doc| {
        let mut errors = lint(&[Target { doc, disabled: &[] }]);
        errors.retain(|finding| {
            finding.severity == Severity::Error && !policy.contains(&finding.rule)
        });
        ensure!(errors.is_empty(), "{errors:?}");
        Ok(())
    })
}

#[test]
fn each_is_imported_without_arns_and_renders_back_with_its_notes() -> Result<()> {
    each_flow("import of real flows,", |content, _| {
        let mut options = Options {
            fallback_type: Some(ConnectType::ContactFlow),
            ..Options::default()
        };
        let imported = import(content, &options)?;
        renders_back(content, &imported)?;

        // Naming the actions changes their ids and nothing else.
        options.readable_ids = true;
        let named = import(content, &options)?;
        let mut text = content.to_string();
        for (old, new) in imported
            .doc
            .content
            .actions
            .iter()
            .zip(&named.doc.content.actions)
        {
            ensure!(
                connectflow_flowdoc::identifier_problem(&new.id).is_none(),
                "{}",
                new.id
            );
            text = text.replace(&format!("{:?}", old.id), &format!("{:?}", new.id));
        }
        ensure!(named.doc.layout.len() == imported.doc.layout.len());
        renders_back(&serde_json::from_str(&text)?, &named)
    })
}

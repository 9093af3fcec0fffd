//! Real OpenTofu on what we write. No provider is needed for these.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use connectflow_conformance::{Suite, corpus, read_doc, read_text, say};
use connectflow_flowdoc::import::{Options, import};
use connectflow_flowdoc::{ConnectType, FlowDoc, RefType, materialize};
use connectflow_hcl::{EmitOptions, Flow, Provider, Set, Sidecar, Target, emit, read_flow, write};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::cases;

fn tofu(directory: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new(connectflow_sandbox::tools::find("tofu")?)
        .args(arguments)
        .current_dir(directory)
        .output()?;
    let stdout = String::from_utf8(output.stdout)?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{stdout}{stderr}");
    Ok(stdout)
}

/// The real flows that the provider can hold, and that are bare content.
fn real_flows() -> Result<Vec<FlowDoc>> {
    let Some(root) = corpus("CONNECTFLOW_REAL_FLOWS")? else {
        return Ok(Vec::new());
    };
    let options = Options {
        name: Some("real".into()),
        fallback_type: Some(ConnectType::ContactFlow),
        ..Options::default()
    };
    let mut docs = Vec::new();
    for entry in root.join("current").read_dir()? {
        let mut content: Value = serde_json::from_str(&read_text(&entry?.path())?)?;
        if let Some(inner) = content["Content"].as_str() {
            content = serde_json::from_str(inner)?;
        }
        docs.push(import(&content, &options)?.doc);
    }
    let found = docs.len();
    docs.retain(|doc| {
        let keys = doc.content.behavioural_references();
        keys.keys().all(|key| key.ref_type != RefType::External)
    });
    say(&format!(
        "real flows: {found} found, {} have no external key",
        docs.len()
    ));
    Ok(docs)
}

#[test]
fn fmt_changes_nothing_that_we_write() -> Result<()> {
    let mut files = Vec::new();
    for suite in Suite::all()? {
        for case in suite.cases("hcl/roundtrip", 1)? {
            let (doc, sidecar) = cases::roundtrip_input(&case)?;
            files.push(write(&doc, &sidecar, Provider::Next)?.text);
            files.extend(write(&doc, &sidecar, Provider::Released).map(|file| file.text));
        }
        for case in suite.cases("hcl/regenerate", 1)? {
            files.push(cases::regenerated(&case)?);
        }
        for (family, target) in [("hcl/emit", Target::Flowascode), ("emit-tf", Target::Tf)] {
            for case in suite.cases(family, 1)? {
                let mut emitted = cases::emitted(&case, target)?.1.files;
                emitted.retain(|path, _| !path.ends_with(".tftpl"));
                files.extend(emitted.into_values());
            }
        }
    }
    for doc in real_flows()? {
        let text = write(&doc, &Sidecar::default(), Provider::Next)?.text;
        let (flow, problems) = read_flow(&text);
        assert_eq!(
            flow.map(|flow| flow.doc.sha256()),
            Some(doc.sha256()),
            "{problems:?}\n{text}"
        );
        files.push(text);
    }

    let directory = tempfile::tempdir()?;
    for (number, text) in files.iter().enumerate() {
        std::fs::write(directory.path().join(format!("{number}.tf")), text)?;
    }
    tofu(directory.path(), &["fmt", "-check", "-diff", "-no-color"]).map(drop)
}

/// Every string of up to three of the pieces that mean something to HCL or to JSON.
fn awkward_texts() -> Vec<String> {
    let pieces = [
        "$", "%", "{", "}", "${", "%{", "~", "\\", "\"", "\n", "\u{7f}", "é😀",
    ];
    let triples = std::iter::repeat_n(pieces, 3).multi_cartesian_product();
    triples.map(|triple| triple.concat()).collect()
}

#[test]
fn tofu_reads_text_as_text() -> Result<()> {
    let mut doc = read_doc(
        &Suite::own()
            .root
            .join("hcl/roundtrip/text/doc.flowdoc.json"),
    )?;
    let texts = json!(awkward_texts());
    doc.content.actions[0]
        .parameters
        .insert("Texts".into(), texts.clone());
    let written = write(&doc, &Sidecar::default(), Provider::Next)?.text;
    let list = written
        .lines()
        .find_map(|line| line.trim().strip_prefix("Texts"));

    // Terraform would compose this letter and its accent, if it saw them.
    doc.content.actions[0]
        .parameters
        .insert("Decomposed".into(), "e\u{301}".into());
    doc.content.actions[0]
        .parameters
        .insert("Bucket".into(), "${cdref:external:bucket}".into());
    let values: BTreeMap<_, _> = (doc.references().into_keys())
        .map(|key| match key.ref_type {
            RefType::External => (key, "say \"hi\" \\ ${x}".to_owned()),
            _ => (key, "an-arn".to_owned()),
        })
        .collect();
    let set = Set {
        flows: vec![Flow::from(doc.clone()).into()],
        ..Set::default()
    };
    let emitted = emit(&set, &EmitOptions::new(Target::Tf))?;
    let variables: BTreeMap<_, _> = values
        .iter()
        .map(|(key, value)| (key.variable_name(), value))
        .collect();

    let directory = tempfile::tempdir()?;
    let path = directory.path();
    std::fs::write(
        path.join("flow.tftpl"),
        &emitted.files["flows/text.flow.tftpl"],
    )?;
    std::fs::write(path.join("values.json"), json!(variables).to_string())?;
    let outputs = format!(
        "output \"texts\" {{\nvalue {}\n}}\noutput \"content\" {{\n\
         value = templatefile(\"flow.tftpl\", jsondecode(file(\"values.json\")))\n}}\n",
        list.unwrap()
    );
    std::fs::write(path.join("main.tf"), outputs)?;
    tofu(path, &["apply", "-auto-approve", "-no-color"])?;

    let state: Value = serde_json::from_str(&read_text(&path.join("terraform.tfstate"))?)?;
    assert_eq!(state["outputs"]["texts"]["value"], texts);
    let content = state["outputs"]["content"]["value"].as_str().unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(content)?,
        materialize(&doc, &values)?
    );
    Ok(())
}

//! What it takes to pass a case of each family.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use connectflow_conformance::{first_difference, read_doc, read_json, read_text};
use connectflow_flowdoc::FlowDoc;
use connectflow_hcl::{
    Code, EmitOptions, Emitted, File, Flow, Object, Problem, Provider, Set, Sidecar, Target,
    read_flow, write,
};
use itertools::Itertools;
use serde_json::{Value, from_value, json};

fn same_hcl(expected: &str, actual: &str) -> Result<()> {
    let compared = |text: &str| {
        let is_compared = |line: &&str| {
            let line = line.trim_start();
            !line.starts_with('#') || line.starts_with("# @keep") || line.starts_with("# TODO")
        };
        text.split('\n').filter(is_compared).join("\n")
    };
    first_difference(&compared(expected), &compared(actual))
}

fn same_document(expected: &FlowDoc, actual: &FlowDoc) -> Result<()> {
    let mut expected = expected.clone();
    expected.meta = None;
    expected.content.metadata = None;
    first_difference(&expected.canonical(), &actual.canonical())
}

fn read(text: &str) -> Result<(Flow, Vec<Problem>)> {
    let (flow, problems) = read_flow(text);
    Ok((flow.with_context(|| problems.iter().join("\n"))?, problems))
}

fn text_map(path: &Path) -> Result<BTreeMap<String, String>> {
    match path.exists() {
        true => Ok(from_value(read_json(path)?)?),
        false => Ok(BTreeMap::new()),
    }
}

fn option<T: Default + serde::de::DeserializeOwned>(case: &Value, name: &str) -> Result<T> {
    Ok(from_value::<Option<T>>(case["options"][name].clone())?.unwrap_or_default())
}

/// The document of a `roundtrip` case, and what its file carries.
pub fn roundtrip_input(case: &Path) -> Result<(FlowDoc, Sidecar)> {
    let spec = read_json(&case.join("case.json"))?;
    let doc = read_doc(&case.join(spec["doc"].as_str().context("no doc")?))?;
    let sidecar = Sidecar {
        refs: text_map(&case.join("bindings.json"))?,
        instance_id: option(&spec, "instanceId")?,
        tags: option(&spec, "tags")?,
        lint: option(&spec, "lintDisable")?,
        ..Sidecar::default()
    };
    Ok((doc, sidecar))
}

pub fn roundtrip(case: &Path) -> Result<()> {
    let (doc, sidecar) = roundtrip_input(case)?;
    let expected = read_text(&case.join("expected.flow.tf"))?;
    same_hcl(&expected, &write(&doc, &sidecar, Provider::Next)?.text)?;

    let (flow, _) = read(&expected)?;
    same_document(&doc, &flow.doc)?;
    ensure!(
        flow.sidecar.refs == sidecar.refs,
        "read {:?}",
        flow.sidecar.refs
    );
    first_difference(
        &expected,
        &write(&flow.doc, &flow.sidecar, Provider::Next)?.text,
    )?;

    let released = write(&doc, &sidecar, Provider::Released);
    match doc
        .references()
        .keys()
        .all(|key| key.ref_type.in_provider_0_1())
    {
        true => same_document(&doc, &read(&released?.text)?.0.doc),
        false => released
            .err()
            .map(drop)
            .context("provider 0.1 took a key that it lacks"),
    }
}

pub fn parse(case: &Path) -> Result<()> {
    let (Flow { doc, sidecar, .. }, problems) = read(&read_text(&case.join("input.flow.tf"))?)?;
    same_document(&read_doc(&case.join("expected.flowdoc.json"))?, &doc)?;

    let expected = read_json(&case.join("expected.sidecar.json"))?;
    let instance_id = sidecar.instance_id.as_deref();
    for (name, actual) in [
        ("refs", json!(sidecar.refs)),
        ("lint", json!(sidecar.lint)),
        ("tags", json!(sidecar.tags)),
        (
            "instanceId",
            json!(instance_id.unwrap_or("var.connect_instance_id")),
        ),
    ] {
        ensure!(expected[name] == actual, "{name} is {actual}");
    }
    if let Some(keep) = expected.get("keep") {
        ensure!(
            sidecar.keep == from_value(keep.clone())?,
            "kept {:?}",
            sidecar.keep
        );
    }
    let text = |entry: &Value, name: &str| entry[name].as_str().unwrap_or_default().to_owned();
    let wanted = (expected["normalized"]
        .as_array()
        .context("no normalized")?
        .iter())
    .map(|one| {
        (
            text(one, "attribute"),
            format!("{} is read as {}", text(one, "from"), text(one, "to")),
        )
    });
    let normalized = problems
        .into_iter()
        .filter(|one| one.code == Code::Normalized);
    let normalized = normalized.map(|one| (one.path, one.message)).collect_vec();
    ensure!(
        normalized == wanted.collect_vec(),
        "normalized {normalized:?}"
    );
    Ok(())
}

pub fn refuse(case: &Path) -> Result<()> {
    let text = read_text(&case.join("input.flow.tf"))?;
    let expected = read_json(&case.join("expected-error.json"))?;
    let (flow, problems) = read_flow(&text);
    ensure!(flow.is_none(), "it was accepted");
    let errors = problems.iter().filter(|one| one.is_error()).collect_vec();
    ensure!(
        errors
            .iter()
            .all(|one| expected["code"] == one.code.as_str()),
        "reported {errors:?}"
    );
    let error = errors.first().context("no error")?;
    let before = &text[..error.span.start];
    let column = before
        .rsplit('\n')
        .next()
        .unwrap_or_default()
        .chars()
        .count()
        + 1;
    for (name, actual) in [
        ("path", json!(error.path)),
        ("line", json!(before.matches('\n').count() + 1)),
        ("column", json!(column)),
    ] {
        ensure!(
            expected.get(name).is_none_or(|wanted| *wanted == actual),
            "{name} is {actual}"
        );
    }
    let fragment = expected["messageIncludes"].as_str().unwrap_or_default();
    ensure!(
        error.message.contains(fragment),
        "it says {}",
        error.message
    );
    Ok(())
}

pub fn regenerated(case: &Path) -> Result<String> {
    let doc = read_doc(&case.join("doc.flowdoc.json"))?;
    let (previous, _) = read(&read_text(&case.join("previous.flow.tf"))?)?;
    Ok(write(&doc, &previous.sidecar, Provider::Next)?.text)
}

pub fn regenerate(case: &Path) -> Result<()> {
    let written = regenerated(case)?;
    first_difference(&read_text(&case.join("expected.flow.tf"))?, &written)?;
    let (again, _) = read(&written)?;
    first_difference(
        &written,
        &write(&again.doc, &again.sidecar, Provider::Next)?.text,
    )
}

pub fn emitted(case: &Path, target: Target) -> Result<(Set, Emitted)> {
    let spec = read_json(&case.join("case.json"))?;
    let mut set = Set::default();
    for path in from_value::<Vec<String>>(spec["docs"].clone())? {
        let mut flow = Flow::from(read_doc(&case.join(path))?);
        flow.sidecar.instance_id = option(&spec, "instanceIdExpression")?;
        set.flows.push(flow.into());
    }
    let mut options = EmitOptions::new(target);
    options.provider = Provider::Next;
    options.addresses = text_map(&case.join("address-map.json"))?
        .into_iter()
        .collect();
    for (module, aliases) in option::<BTreeMap<String, Vec<String>>>(&spec, "moduleAliases")? {
        for alias in aliases {
            options
                .module_aliases
                .push(format!("module:{module}@{alias}").parse()?);
        }
    }
    let emitted = connectflow_hcl::emit(&set, &options)?;
    Ok((set, emitted))
}

pub fn emit(case: &Path, target: Target) -> Result<()> {
    let (set, emitted) = emitted(case, target)?;
    let expected = case.join("expected");
    for entry in walkdir::WalkDir::new(&expected) {
        let path = entry?.into_path();
        if path.is_file() {
            let name = path.strip_prefix(&expected)?.to_string_lossy();
            let actual = emitted
                .files
                .get(&*name)
                .with_context(|| format!("no {name}"))?;
            same_hcl(&read_text(&path)?, actual).context(name.into_owned())?;
        }
    }

    let spec = read_json(&case.join("case.json"))?;
    let unbound = emitted.unbound.iter();
    let unbound = unbound.map(|(key, documents)| json!({"key": key, "documents": documents}));
    for (name, actual) in [
        ("unbound", unbound.collect()),
        ("unusedMapKeys", json!(emitted.unused_addresses)),
    ] {
        ensure!(
            spec.get(name).is_none_or(|wanted| *wanted == actual),
            "{name} is {actual}"
        );
    }
    reads_back(&set, &emitted)
}

/// The emitted root, read as any other, holds the documents that went in.
fn reads_back(set: &Set, emitted: &Emitted) -> Result<()> {
    let files = emitted
        .files
        .iter()
        .filter(|(path, _)| path.ends_with(".tf"));
    let files = files.map(|(path, text)| File {
        path: Path::new(path),
        text,
    });
    let load = |path: &Path| {
        emitted
            .files
            .get(&*path.to_string_lossy())
            .cloned()
            .ok_or(String::new())
    };
    let root = connectflow_hcl::read(&files.collect_vec(), &load);
    ensure!(
        !root.problems.iter().any(Problem::is_error),
        "{:?}",
        root.problems
    );
    for source in &set.flows {
        let doc = &source.flow.doc;
        let mut read = (root.objects.iter())
            .find_map(|found| match &found.object {
                Object::Flow(flow) if flow.doc.name == doc.name => Some(flow.doc.clone()),
                _ => None,
            })
            .with_context(|| format!("{} was not read back", doc.name))?;
        read.content.metadata = None;
        same_document(doc, &read)?;
    }
    Ok(())
}

//! What flows and modules share: a document of actions, which is linted once per generation.

use std::collections::{BTreeMap, BTreeSet};

use connectflow_flowdoc::{
    FlowDoc, RefKey,
    lint::{Context, Finding, Severity, Target, lint_in},
};
use connectflow_manifest::{DocumentSpec, RefBinding, State};
use itertools::Itertools;
use serde_json::Value;

use super::STUB_ACTION;
use crate::spec::{Body, Document, Reference, Spec};

pub fn read(
    spec: &mut Spec,
    fields: DocumentSpec,
    doc: &FlowDoc,
    io_schema: Option<String>,
    source: &Value,
    parse: fn(&str, &str) -> Result<FlowDoc, String>,
) -> Result<(), String> {
    if doc.content.action(STUB_ACTION).is_some() {
        let message = format!("The action id \"{STUB_ACTION}\" is reserved; choose another.");
        return Err(message);
    }
    read_references(spec, &fields.common.refs, doc);
    (spec.tags, spec.archived) = (fields.common.tags, fields.state == State::Archived);
    spec.lint_errors = lint_errors(doc, io_schema.as_deref(), &[], &fields.lint.disable);
    spec.sha256 = Some(doc.sha256());
    spec.body = Body::Document(Document {
        source: source.to_string().into(),
        parse,
        io_schema,
        lint_disabled: fields.lint.disable,
    });
    Ok(())
}

/// Gives the spec each key that `doc` uses, with what `refs` says of it.
pub fn read_references(spec: &mut Spec, refs: &BTreeMap<RefKey, RefBinding>, doc: &FlowDoc) {
    let mut unused: BTreeSet<_> = refs.keys().collect();
    for (key, actions) in doc.references() {
        let base = key.qualifier().map(|_| key.base());
        let mut take = |key: &RefKey| {
            unused.remove(key);
            refs.get(key).cloned()
        };
        let reference = Reference {
            binding: take(&key),
            base_binding: base.as_ref().and_then(take),
            place: actions.first().map(|action| format!("action \"{action}\"")),
        };
        spec.references.insert(key, reference);
    }
    spec.unused_refs = unused.into_iter().cloned().collect();
}

/// The errors in `doc`, as one message. A module is held to its own contract, but not to those of
/// the modules that it invokes: they may be about to change in the same apply.
pub fn lint_errors(
    doc: &FlowDoc,
    io_schema: Option<&str>,
    others: &[FlowDoc],
    disabled: &[String],
) -> Option<String> {
    let own = (doc.name.as_str(), io_schema.unwrap_or("{}"));
    let context = Context {
        io_schemas: doc
            .connect_type
            .is_module()
            .then_some(own)
            .into_iter()
            .collect(),
        is_whole: false,
        ..Default::default()
    };
    let docs = [doc].into_iter().chain(others);
    let targets = docs.map(|doc| Target { doc, disabled }).collect_vec();
    let mut errors = lint_in(&targets, &context);
    errors.retain(|it| it.severity == Severity::Error && it.target == 0);
    let line = |it: &Finding| match &it.action {
        Some(id) => format!("action \"{id}\": {} ({})", it.message, it.rule),
        None => format!("{} ({})", it.message, it.rule),
    };
    let lines = errors.iter().map(line).join("; ");
    (!lines.is_empty())
        .then(|| format!("Lint: {lines}. Fix it, or list the rule in spec.lint.disable."))
}

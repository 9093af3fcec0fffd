//! Changes to a manifest, and to the ConfigMap `connectflow-refs`.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use connectflow_flowdoc::{FlowDoc, Map, RefKey};
use connectflow_manifest::yaml::{FLUX_OPT_OUT, flux_would_change};
use connectflow_manifest::{GENERIC, Manifest, generic_block};
use serde_json::{Value, json};

use crate::edit::documents::{Documents, Replacement};
use crate::edit::pair::Renames;
use crate::edit::respell::respell;
use crate::edit::{Change, Edited};
use crate::{Diagnostic, Source};

pub fn patch(
    written: &Value,
    change: &Change,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Value, String> {
    let (item, spec) = (change.item, &written["spec"]);
    let actions = spec["actions"].as_array().into_iter().flatten();
    let generic = actions.filter(|action| action.get(GENERIC).is_some());
    let generic: Vec<_> = generic.filter_map(|action| action["id"].as_str()).collect();
    let still_generic: Vec<_> = generic
        .iter()
        .filter_map(|id| change.renames.now(id))
        .collect();
    let has_start = spec["start"].is_string();
    let before = spell(&item.header, item.doc.as_deref(), &generic, has_start);
    let after = spell(
        &change.header,
        change.doc.as_ref(),
        &still_generic,
        has_start,
    );

    let mut new = written.clone();
    new["spec"] = respell(spec, &before, &after, &change.renames);
    let (reread, faults) = Manifest::read(new.clone());
    let mut reread = reread.ok_or_else(|| itertools::join(faults, "; "))?;
    change.confirm(
        reread
            .to_flowdoc()
            .map_err(|error| error.to_string())?
            .as_ref(),
    )?;
    reread.remove_document();
    if reread.to_value()["spec"] != change.header.to_value()["spec"] {
        return Err("this manifest cannot hold the change".to_owned());
    }
    if guard_from_flux(written, &mut new) {
        let message = format!(
            "it now holds text that Flux would replace, so it is annotated {FLUX_OPT_OUT}: disabled"
        );
        warnings.push(item.warning(None, message));
    }
    Ok(new)
}

/// The spec as we would write it, but for what its author chose to spell out.
fn spell(header: &Manifest, doc: Option<&FlowDoc>, generic: &[&str], has_start: bool) -> Value {
    let Some(doc) = doc else {
        return header.to_value()["spec"].take();
    };
    let mut whole = header.with_document(doc);
    if let Some(spec) = whole.document_mut() {
        if has_start {
            spec.start = Some(doc.content.start_action.clone());
        }
        for (spelled, action) in spec.actions.iter_mut().zip(&doc.content.actions) {
            spelled.position = doc.layout.get(&action.id).map(|at| [at.x, at.y]);
            if generic.contains(&action.id.as_str()) {
                spelled.block = generic_block(action);
            }
        }
    }
    whole.to_value()["spec"].take()
}

/// Gives the object Flux's opt-out if it has gained a `${…}` or a `$$`, which Flux would change.
/// Those that it had may be meant for Flux.
fn guard_from_flux(old: &Value, new: &mut Value) -> bool {
    fn variables(text: &str) -> HashSet<&str> {
        let names = text.split("${").skip(1);
        names.filter_map(|rest| rest.split('}').next()).collect()
    }
    let (annotations, text) = (&new["metadata"]["annotations"], new.to_string());
    let is_open =
        annotations[FLUX_OPT_OUT].is_null() && (annotations.is_null() || annotations.is_object());
    if !is_open || !flux_would_change(&text) {
        return false;
    }
    let old = old.to_string();
    let needs_it = !variables(&text).is_subset(&variables(&old))
        || text.matches("$$").count() > old.matches("$$").count();
    if needs_it {
        new["metadata"]["annotations"][FLUX_OPT_OUT] = "disabled".into();
    }
    needs_it
}

/// The file, with these keys added to its `connectflow-refs`. A key that it has is not changed.
pub fn add_refs(
    source: &Arc<Source>,
    refs: &BTreeMap<RefKey, String>,
) -> Result<Edited, Diagnostic> {
    let refusal = |message: &str| Diagnostic::error(message).in_file(source);
    let documents = Documents::of(source).ok_or_else(|| refusal("it is not YAML"))?;
    let found = documents.find(super::is_refs_config_map);
    let found = found.ok_or_else(|| refusal("it does not hold that ConfigMap"))?;
    let mut data: Map = found.value["data"].as_object().cloned().unwrap_or_default();
    for (key, value) in refs {
        if data.insert(key.config_map_key(), json!(value)).is_some() {
            return Err(refusal(&format!("it has another value for {key}")));
        }
    }
    let mut new = found.value.clone();
    new["data"] = data.into();
    guard_from_flux(found.value, &mut new);
    let renames = &Renames::default();
    (documents.replace(&[Replacement {
        found,
        new,
        renames,
    }]))
    .map_err(|_| refusal("keys cannot be added to it in place"))
}

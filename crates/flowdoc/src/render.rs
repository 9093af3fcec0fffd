//! From a document and the values of its keys to the content that Connect is sent.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use serde_json::Value;

use crate::designer::{self, Spelling};
use crate::refs::is_broken_token;
use crate::{FLOW_LANGUAGE_VERSION, FlowDoc, Map, RefKey, RefType, catalog, local_id};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RenderError {
    /// Every key without a value, and the actions that use it.
    #[error("no value for {}", .0.iter().map(|(key, ids)| used_by(key, ids)).join("; "))]
    Unbound(BTreeMap<RefKey, Vec<String>>),
    /// Connect would take it for text, and might read it out to a caller.
    #[error("{place}: {text:?} is not one whole, well-formed token such as ${{cdref:queue:sales}}")]
    BrokenToken { place: String, text: String },
    #[error("{place}: two keys of one map both stand for {key:?}; remove one")]
    DuplicateKey { place: String, key: String },
}

fn used_by(key: &RefKey, ids: &[String]) -> String {
    match ids {
        [] => key.to_string(),
        [id] => format!("{key} (action {id:?})"),
        [id, rest @ ..] => format!("{key} (action {id:?} and {} more)", rest.len()),
    }
}

/// The content to send: tokens replaced, and the layout in `Metadata` as the console spells it.
pub fn render(doc: &FlowDoc, values: &BTreeMap<RefKey, String>) -> Result<Value, RenderError> {
    render_in(Spelling::Console, doc, values)
}

/// What flow-as-code's tools send for `doc`: as [`render`], but with the layout spelled as in the
/// Flow language's documentation. A document with designer data keeps the console's spelling.
pub fn materialize(doc: &FlowDoc, values: &BTreeMap<RefKey, String>) -> Result<Value, RenderError> {
    match doc.content.metadata {
        Some(_) => render(doc, values),
        None => render_in(Spelling::Documented, doc, values),
    }
}

fn render_in(
    spelling: Spelling,
    doc: &FlowDoc,
    values: &BTreeMap<RefKey, String>,
) -> Result<Value, RenderError> {
    let mut unbound = doc.references();
    unbound.retain(|key, _| !values.contains_key(key));
    if !unbound.is_empty() {
        return Err(RenderError::Unbound(unbound));
    }
    let resolve = |mut value: Value, place: fmt::Arguments| {
        Resolver { values, place }.value(&mut value).map(|()| value)
    };

    let mut content = Map::new();
    content.insert("Version".into(), FLOW_LANGUAGE_VERSION.into());
    content.insert(
        "StartAction".into(),
        doc.content.start_action.as_str().into(),
    );
    if let Some(settings) = doc.settings() {
        content.insert(
            "Settings".into(),
            resolve(sorted(settings), format_args!("the module's settings"))?,
        );
    }
    let actions = doc.content.actions.iter().map(|action| {
        let mut value = action.to_value();
        let parameters = &mut value["Parameters"];
        if let Some(parameters) = parameters.as_object_mut() {
            name_tables_by_id(&action.action_type, parameters, values);
        }
        parameters.sort_all_objects();
        resolve(value, format_args!("action {:?}", action.id))
    });
    let actions = actions.collect::<Result<Value, _>>()?;
    let metadata = designer::metadata(doc, spelling);
    content.insert(
        "Metadata".into(),
        resolve(metadata.into(), format_args!("the designer's data"))?,
    );
    content.insert("Actions".into(), actions);
    Ok(content.into())
}

/// The console names a data table by its id, and nothing shows that Connect takes its ARN.
fn name_tables_by_id(action_type: &str, parameters: &mut Map, values: &BTreeMap<RefKey, String>) {
    if values.keys().all(|key| key.ref_type != RefType::DataTable) {
        return;
    }
    catalog::rewrite_refs(action_type, parameters, |slot| {
        let key =
            RefKey::from_token(&slot.value).filter(|key| key.ref_type == RefType::DataTable)?;
        Some(local_id(slot.ref_type, values.get(&key)?).to_owned())
    });
}

/// Free-form keys are sorted, so that a document renders to the same bytes from every format.
fn sorted(map: Map) -> Value {
    let mut value = Value::Object(map);
    value.sort_all_objects();
    value
}

/// Replaces tokens in place, since most of a flow has none.
struct Resolver<'a> {
    values: &'a BTreeMap<RefKey, String>,
    place: fmt::Arguments<'a>,
}

impl Resolver<'_> {
    fn value(&self, value: &mut Value) -> Result<(), RenderError> {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.value(item)),
            Value::Object(map) => {
                if map.keys().any(|key| key.contains('$')) {
                    *map = self.keys(std::mem::take(map))?;
                }
                map.values_mut().try_for_each(|value| self.value(value))
            }
            _ => Ok(()),
        }
    }

    fn keys(&self, map: Map) -> Result<Map, RenderError> {
        let mut resolved = Map::new();
        for (mut key, value) in map {
            self.text(&mut key)?;
            if resolved.contains_key(&key) {
                let place = self.place.to_string();
                return Err(RenderError::DuplicateKey { place, key });
            }
            resolved.insert(key, value);
        }
        Ok(resolved)
    }

    fn text(&self, text: &mut String) -> Result<(), RenderError> {
        if is_broken_token(text) {
            return Err(RenderError::BrokenToken {
                place: self.place.to_string(),
                text: text.clone(),
            });
        }
        if let Some(value) = RefKey::from_token(text).and_then(|key| self.values.get(&key)) {
            text.clone_from(value);
        }
        Ok(())
    }
}

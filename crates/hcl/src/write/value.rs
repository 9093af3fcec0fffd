//! Parameters as HCL expressions.

use connectflow_flowdoc::catalog::{Kind, Parameter};
use connectflow_flowdoc::{Map, RefKey};
use itertools::Itertools;
use serde_json::Value;

use crate::syntax::{object_key, quote};

/// The largest integer that every implementation of the contract holds exactly.
pub const MAX_EXACT_INTEGER: u64 = (1 << 53) - 1;

/// The attributes of a typed block, or of an object in one. The values must fit the fields.
pub fn fields(map: &Map, known: &'static [Parameter]) -> Vec<(String, String)> {
    sorted(map)
        .filter_map(|(key, value)| {
            let field = Parameter::find(known, key)?;
            Some((field.attr(), typed(value, &field.kind)))
        })
        .collect()
}

fn typed(value: &Value, kind: &Kind) -> String {
    match (kind, value) {
        (Kind::Ref(_) | Kind::RefOrText(_), Value::String(text)) => quote(&key_or_text(text)),
        (Kind::IntegerString { .. }, Value::String(text)) if is_exact_integer(text) => text.clone(),
        (Kind::Json, Value::Object(map)) => jsonencode(map),
        (Kind::Object { fields: known, .. }, Value::Object(map)) => object(fields(map, known)),
        (Kind::List { of, .. }, Value::Array(items)) => list(items, |item| typed(item, of)),
        (Kind::Map { of, key_ref, .. }, Value::Object(map)) => {
            // To the provider a map of references is a map of strings, which holds tokens.
            let of = match of {
                Kind::Ref(_) => &Kind::String,
                _ => of,
            };
            object(sorted(map).map(|(key, value)| match key_ref {
                Some(_) => (object_key(&key_or_text(key)), typed(value, of)),
                None => (object_key(key), typed(value, of)),
            }))
        }
        _ => json(value),
    }
}

fn key_or_text(text: &str) -> String {
    RefKey::from_token(text).map_or_else(|| text.to_owned(), |key| key.to_string())
}

/// Whether `text` reads back the same after it has been a number.
fn is_exact_integer(text: &str) -> bool {
    text.parse::<i64>()
        .is_ok_and(|n| n.unsigned_abs() <= MAX_EXACT_INTEGER && n.to_string() == text)
}

pub fn jsonencode(map: &Map) -> String {
    format!("jsonencode({})", json_object(map))
}

fn json_object(map: &Map) -> String {
    object(sorted(map).map(|(key, value)| (object_key(key), json(value))))
}

fn json(value: &Value) -> String {
    match value {
        Value::String(text) => quote(text),
        Value::Array(items) => list(items, json),
        Value::Object(map) => json_object(map),
        Value::Number(number) if number.is_f64() => {
            // Terraform has one kind of number, so 2.0 is 2.
            let text = number.to_string();
            text.strip_suffix(".0").unwrap_or(&text).to_owned()
        }
        scalar => scalar.to_string(),
    }
}

fn sorted(map: &Map) -> impl Iterator<Item = (&String, &Value)> {
    map.iter().sorted_by_key(|(key, _)| *key)
}

pub fn object(entries: impl IntoIterator<Item = (String, String)>) -> String {
    let mut text = String::from("{");
    for (key, value) in entries {
        text.extend(["\n", &key, "=", &value]);
    }
    let close = if text.len() == 1 { "}" } else { "\n}" };
    text + close
}

fn list(items: &[Value], write: impl Fn(&Value) -> String) -> String {
    match items.iter().any(|item| item.is_object() || item.is_array()) {
        true => format!("[\n{},\n]", items.iter().map(write).join(",\n")),
        false => format!("[{}]", items.iter().map(write).join(",")),
    }
}

pub fn strings(items: &[String]) -> String {
    format!("[{}]", items.iter().map(|item| quote(item)).join(","))
}

/// How many objects and lists deep `map` goes, itself included.
pub fn depth(map: &Map) -> usize {
    fn of(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(of).max().unwrap_or(0),
            Value::Object(map) => depth(map),
            _ => 0,
        }
    }
    1 + map.values().map(of).max().unwrap_or(0)
}

//! Walks over free-form JSON.

use serde_json::Value;

use crate::Map;

/// Calls `visit` with every key and every string value, at any depth.
pub fn visit_strings<'a>(map: &'a Map, visit: &mut impl FnMut(&'a str)) {
    for (key, value) in map {
        visit(key);
        visit_value(value, visit);
    }
}

fn visit_value<'a>(value: &'a Value, visit: &mut impl FnMut(&'a str)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter().for_each(|item| visit_value(item, visit)),
        Value::Object(map) => visit_strings(map, visit),
        _ => {}
    }
}

/// The strings at a path such as `Media.Uri` or `Messages[].Text`, where `[]` is every item.
pub fn strings_at<'a>(map: &'a Map, path: &str) -> Vec<&'a str> {
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    let values = match step.strip_suffix("[]") {
        Some(key) => map.get(key).and_then(Value::as_array).map(Vec::as_slice),
        None => map.get(step).map(std::slice::from_ref),
    };
    let values = values.unwrap_or_default().iter();
    if rest.is_empty() {
        values.filter_map(Value::as_str).collect()
    } else {
        let objects = values.filter_map(Value::as_object);
        objects
            .flat_map(|object| strings_at(object, rest))
            .collect()
    }
}

//! Keeps the designer's copies of parameters and conditions in step with the action.
//!
//! The console fills its forms from these copies, so a stale one would undo an edit made in Git
//! the next time that someone saves the flow. Only copies that exist are changed.

use serde_json::{Value, json};
use uuid::Uuid;

use crate::{Action, Condition, Map, RefKey, RefType, catalog};

/// The Flow language's operator, and the console's value, name and sign for it.
const OPERATORS: [(&str, &str, &str, &str); 8] = [
    ("Equals", "Equals", "Equals", "="),
    ("NumberGreaterThan", "GreaterThan", "Is greater than", ">"),
    (
        "NumberGreaterOrEqualTo",
        "GreaterThanOrEqualTo",
        "Is greater or equal",
        ">=",
    ),
    ("NumberLessThan", "LessThan", "Is less than", "<"),
    (
        "NumberLessOrEqualTo",
        "LessThanOrEqualTo",
        "Is less or equal",
        "<=",
    ),
    ("TextStartsWith", "StartsWith", "Starts with", "starts with"),
    ("TextEndsWith", "EndsWith", "Ends with", "ends with"),
    ("TextContains", "Contains", "Contains", "contains"),
];

/// The parameters whose keys `dynamicParams` and `dynamicMetadata` list.
const ATTRIBUTE_MAPS: [&str; 3] = [
    "Attributes",
    "LambdaInvocationAttributes",
    "LexSessionAttributes",
];

pub(super) fn refresh(entry: &mut Map, action: &Action) {
    if let Some(Value::Array(copies)) = entry.get_mut("conditionMetadata") {
        match action.action_type.as_str() {
            "Compare" | "GetParticipantInput" | "ConnectParticipantWithLexBot" => {
                refresh_conditions(copies, action);
            }
            "DistributeByPercentage" => refresh_shares(copies, action),
            _ => {}
        }
    }
    if let Some(Value::Array(copies)) = entry.get_mut("audio") {
        refresh_audio(copies, action);
    }
    refresh_target(entry, action);
    refresh_dynamic_flags(entry, action);
}

fn first_operand(condition: &Condition) -> &str {
    condition.operands.first().map_or("", String::as_str)
}

/// A row's id means nothing, but must be the same at every rendering.
fn new_row(action: &Action, index: usize) -> Map {
    let seed = format!(
        "{}/{index}/{:?}",
        action.id,
        action.transitions.conditions.get(index)
    );
    let id = Uuid::new_v5(&Uuid::NAMESPACE_OID, seed.as_bytes());
    Map::from_iter([("id".to_owned(), id.to_string().into())])
}

fn refresh_conditions(copies: &mut Vec<Value>, action: &Action) {
    let shows_operator =
        action.action_type == "Compare" || copies.iter().any(|copy| copy.get("operator").is_some());
    let mut old = std::mem::take(copies);
    for (index, condition) in action.transitions.conditions.iter().enumerate() {
        let operand = first_operand(condition);
        let same = old.iter().position(|copy| copy["value"] == operand);
        let mut row = match same.map(|at| old.remove(at)) {
            Some(Value::Object(row)) => row,
            _ => new_row(action, index),
        };
        row.insert("value".into(), operand.into());
        let operator = OPERATORS.iter().find(|known| known.0 == condition.operator);
        // A spelling that the table lacks is the console's own, and cannot be known to be stale.
        let is_known = |shown: &Value| OPERATORS.iter().any(|known| shown["value"] == known.1);
        if let Some((_, value, name, sign)) = operator.filter(|_| shows_operator)
            && row
                .get("operator")
                .is_none_or(|shown| is_known(shown) && shown["value"] != *value)
        {
            row.insert(
                "operator".into(),
                json!({"name": name, "value": value, "shortDisplay": sign}),
            );
        }
        copies.push(row.into());
    }
}

/// The conditions hold running totals, plus one; the console shows each branch's own share.
fn refresh_shares(copies: &mut Vec<Value>, action: &Action) {
    let limits = action
        .transitions
        .conditions
        .iter()
        .map(|c| first_operand(c).parse::<u8>().ok());
    let Some(limits) = limits.collect::<Option<Vec<_>>>() else {
        return;
    };
    let mut old = std::mem::take(copies).into_iter();
    let mut below = 1;
    for (index, limit) in limits.into_iter().enumerate() {
        let share = limit
            .saturating_sub(std::mem::replace(&mut below, limit))
            .to_string();
        let mut row = match old.next() {
            Some(Value::Object(row)) => row,
            _ => new_row(action, index),
        };
        row.entry("name").or_insert_with(|| "".into());
        row.entry("percent")
            .or_insert_with(|| json!({"value": 1, "display": "1%"}));
        row.insert("value".into(), share.into());
        copies.push(row.into());
    }
}

fn refresh_audio(copies: &mut Vec<Value>, action: &Action) {
    let Some(Value::Array(messages)) = action.parameters.get("Messages") else {
        return;
    };
    // The console once listed every message here, and now lists only the prompts.
    let lists_text = copies.iter().any(|copy| copy["type"] != "Prompt");
    let is_listed = |message: &&Value| lists_text || message.get("PromptId").is_some();
    let messages: Vec<_> = messages.iter().filter(is_listed).collect();
    copies.truncate(messages.len());
    for (copy, message) in copies.iter_mut().zip(messages) {
        let text = |key: &str| message.get(key).and_then(Value::as_str);
        let spoken = [("SSML", "ssml"), ("Text", "text")]
            .into_iter()
            .find_map(|(key, format)| Some((text(key)?, format)));
        if let Some(prompt) = text("PromptId").filter(|prompt| copy["id"] != *prompt) {
            *copy = json!({"id": prompt, "text": label(prompt), "type": "Prompt"});
        } else if let Some((tts, format)) = spoken.filter(|(tts, _)| copy["tts"] != *tts) {
            *copy = json!({"type": "Text", "ttsType": format, "tts": tts});
        }
    }
}

/// The queue or flow that the action points at, which the console keeps beside its label.
fn refresh_target(entry: &mut Map, action: &Action) {
    for key in ["queue", "contactFlow", "ContactFlow"] {
        let Some(copy) = entry.get_mut(key) else {
            continue;
        };
        let slots = catalog::ref_slots(action);
        let wanted = if key == "queue" {
            RefType::Queue
        } else {
            RefType::Flow
        };
        let Some(slot) = slots.iter().find(|slot| slot.ref_type == wanted) else {
            continue;
        };
        let target = slot.value.as_str();
        let copied = copy.get("id").unwrap_or(copy).as_str();
        let repeats_target = copy.is_object() || copied.is_some_and(is_dynamic);
        if !repeats_target || copied.is_none_or(|copied| copied == target) {
            continue;
        }
        let dynamic = is_dynamic(target);
        let (shown, form) = match dynamic {
            true => (target.into(), json!({"useDynamic": true})),
            false => (
                json!({"id": target, "text": label(target)}),
                json!({"displayName": label(target)}),
            ),
        };
        *copy = shown;
        if let Some(flag @ Value::Bool(_)) = entry.get_mut("useDynamic") {
            *flag = dynamic.into();
        }
        let pointer = format!("/{}", slot.path.replace('.', "/"));
        if let Some(old) = entry
            .get_mut("parameters")
            .and_then(|forms| forms.pointer_mut(&pointer))
        {
            *old = form;
        }
    }
}

fn label(target: &str) -> String {
    RefKey::from_token(target).map_or_else(|| target.to_owned(), |key| key.name)
}

/// The console accepts more after `$.` than FlowDoc's JSONPaths allow.
fn is_dynamic(text: &str) -> bool {
    text.starts_with("$.")
}

fn holds_dynamic(value: &Value) -> bool {
    match value {
        Value::String(text) => is_dynamic(text),
        Value::Array(items) => items.iter().any(holds_dynamic),
        Value::Object(map) => map.values().any(holds_dynamic),
        _ => false,
    }
}

/// Clears the marks of values that are no longer JSONPaths. The reverse needs no mark: the console
/// keeps a JSONPath that it finds in a plain field.
fn refresh_dynamic_flags(entry: &mut Map, action: &Action) {
    let parameters = &action.parameters;
    if let Some(Value::Bool(flag)) = entry.get_mut("useDynamic") {
        *flag &= parameters.values().any(holds_dynamic);
    }
    if let Some(Value::Object(forms)) = entry.get_mut("parameters") {
        refresh_forms(forms, parameters);
    }
    let Some(attributes) = ATTRIBUTE_MAPS.iter().find_map(|key| parameters.get(*key)) else {
        return;
    };
    if let Some(Value::Array(names)) = entry.get_mut("dynamicParams") {
        names.retain(|name| {
            name.as_str()
                .is_none_or(|name| holds_dynamic(&attributes[name]))
        });
    }
    if let Some(Value::Object(flags)) = entry.get_mut("dynamicMetadata") {
        flags.retain(|name, _| attributes.get(name).is_some());
        for (name, flag) in flags.iter_mut().filter(|(_, flag)| **flag == true) {
            *flag = holds_dynamic(&attributes[name]).into();
        }
    }
}

/// `forms` has the shape of the parameters, with a note on how each was entered at its leaves.
fn refresh_forms(forms: &mut Map, parameters: &Map) {
    forms.retain(|key, form| {
        let Value::Object(form) = form else {
            return true;
        };
        let Some(value) = parameters.get(key) else {
            return false;
        };
        if form.get("useDynamic") == Some(&Value::Bool(true)) && !holds_dynamic(value) {
            form.shift_remove("useDynamic");
        }
        if let Value::Object(fields) = value {
            refresh_forms(form, fields);
        }
        true
    });
}

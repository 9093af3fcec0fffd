use std::collections::BTreeMap;

use connectflow_flowdoc::designer::strip_implied;
use connectflow_flowdoc::{Action, Condition, RenderError, render};
use serde_json::{Value, json};

use crate::{action, flow};

/// The designer's entry for `action` after rendering, given the one that it had.
fn refreshed(action: Action, entry: Value) -> Value {
    let mut doc = flow(vec![action]);
    doc.content.metadata = json!({"ActionMetadata": {"a": entry}}).as_object().cloned();
    let values = doc
        .references()
        .into_keys()
        .map(|key| (key.clone(), format!("id-of-{}", key.name)));
    render(&doc, &values.collect()).unwrap()["Metadata"]["ActionMetadata"]["a"].take()
}

fn branching(action_type: &str, conditions: &[(&str, &str)]) -> Action {
    let mut action = action(action_type, json!({}));
    for (operator, operand) in conditions {
        let operands = vec![operand.to_string()];
        action.transitions.conditions.push(Condition {
            operator: operator.to_string(),
            operands,
            next: "a".into(),
        });
    }
    action
}

#[test]
fn every_unbound_key_is_named_with_its_action() {
    let attributes =
        json!({"Attributes": {"x": "${cdref:queue:sales}", "y": "${cdref:external:bucket}"}});
    let error = render(
        &flow(vec![action("UpdateContactAttributes", attributes)]),
        &BTreeMap::new(),
    );
    assert_eq!(
        error.unwrap_err().to_string(),
        r#"no value for external:bucket (action "a"); queue:sales (action "a")"#
    );
}

#[test]
fn a_token_inside_text_is_never_sent() {
    let doc = flow(vec![action(
        "MessageParticipant",
        json!({"Text": "Call ${cdref:queue:sales}"}),
    )]);
    assert!(matches!(
        render(&doc, &BTreeMap::new()),
        Err(RenderError::BrokenToken { .. })
    ));
}

#[test]
fn two_map_keys_with_one_value_are_refused() {
    let fields = json!({"CaseRequestFields": {"${cdref:casefield:name}": "1", "title": "2"}});
    let values = BTreeMap::from([("casefield:name".parse().unwrap(), "title".into())]);
    let outcome = render(&flow(vec![action("UpdateCase", fields)]), &values);
    assert!(matches!(outcome, Err(RenderError::DuplicateKey { .. })));
}

#[test]
fn the_bytes_do_not_depend_on_the_order_of_keys() {
    let text = |parameters| {
        render(&flow(vec![action("New", parameters)]), &BTreeMap::new())
            .unwrap()
            .to_string()
    };
    assert_eq!(
        text(json!({"a": 1, "b": {"c": 2, "d": 3}})),
        text(json!({"b": {"d": 3, "c": 2}, "a": 1}))
    );
}

#[test]
fn the_console_gets_its_own_spelling_and_an_export_loses_it_again() {
    let mut doc = flow(vec![action("DisconnectParticipant", json!({}))]);
    let mut metadata = render(&doc, &BTreeMap::new()).unwrap()["Metadata"].take();
    assert_eq!(
        metadata,
        json!({"entryPointPosition": {"x": -100, "y": 20},
            "ActionMetadata": {"a": {"position": {"x": 20, "y": 20}, "isFriendlyName": true}}})
    );
    metadata["ActionMetadata"]["a"]
        .as_object_mut()
        .unwrap()
        .remove("position");
    doc.content.metadata = metadata.as_object().cloned();
    strip_implied(&mut doc);
    assert_eq!(doc.content.metadata, None);
}

#[test]
fn copies_of_conditions_follow_an_edit() {
    let row = |id, value| json!({"id": id, "value": value, "operator": {"value": "Equals"}});
    let entry = json!({"conditionMetadata": [row("1", "gone"), row("2", "5")]});
    let action = branching("Compare", &[("NumberGreaterThan", "5"), ("Equals", "new")]);
    let rows = refreshed(action, entry)["conditionMetadata"].take();
    let shown = |row: &Value| json!([row["operator"]["value"], row["value"]]);
    let all: Value = rows.as_array().unwrap().iter().map(shown).collect();
    assert_eq!(all, json!([["GreaterThan", "5"], ["Equals", "new"]]));
    assert_eq!(rows[0]["id"], "2");
}

#[test]
fn copies_of_percentages_follow_an_edit_and_keep_their_names() {
    let action = branching(
        "DistributeByPercentage",
        &[("NumberLessThan", "11"), ("NumberLessThan", "41")],
    );
    let entry = json!({"conditionMetadata": [{"name": "pilot", "value": "5"}]});
    let rows = refreshed(action, entry)["conditionMetadata"].take();
    assert_eq!(
        [&rows[0]["name"], &rows[0]["value"], &rows[1]["value"]],
        ["pilot", "10", "30"]
    );
}

#[test]
fn copies_of_messages_follow_an_edit() {
    let messages = json!({"Messages": [{"Text": "New."}, {"PromptId": "${cdref:prompt:jazz}"}]});
    let audio = |old: Value| {
        refreshed(
            action("MessageParticipantIteratively", messages.clone()),
            json!({"audio": old}),
        )["audio"]
            .take()
    };
    let old = json!({"type": "Prompt", "id": "${cdref:prompt:rock}", "text": "Rock"});
    let new = json!({"type": "Prompt", "id": "id-of-jazz", "text": "jazz"});
    assert_eq!(audio(json!([old])), json!([new]));
    assert_eq!(
        audio(json!([{"type": "Text", "tts": "Old."}, old])),
        json!([{"type": "Text", "ttsType": "text", "tts": "New."}, new])
    );
}

#[test]
fn a_value_that_is_no_longer_a_json_path_loses_its_marks() {
    let action = action(
        "UpdateContactAttributes",
        json!({"Attributes": {"fixed": "1", "live": "$.Channel"}}),
    );
    let mark = json!({"useDynamic": true});
    let entry = refreshed(
        action,
        json!({"dynamicParams": ["fixed", "live", "gone"],
        "parameters": {"Attributes": {"fixed": mark, "live": mark, "gone": mark}}}),
    );
    assert_eq!(entry["dynamicParams"], json!(["live"]));
    assert_eq!(
        entry["parameters"],
        json!({"Attributes": {"fixed": {}, "live": mark}})
    );
}

#[test]
fn designer_data_of_any_shape_is_survived() {
    for odd in [
        json!(null),
        json!(7),
        json!("x"),
        json!([7, null, []]),
        json!({"id": 7}),
    ] {
        let keys = [
            "conditionMetadata",
            "audio",
            "queue",
            "parameters",
            "dynamicParams",
            "dynamicMetadata",
        ];
        let entry: Value = keys.into_iter().map(|key| (key, odd.clone())).collect();
        let mut action = branching("Compare", &[("Equals", "1")]);
        action.parameters = json!({"Messages": odd, "Attributes": odd})
            .as_object()
            .cloned()
            .unwrap();
        for entry in [entry, odd] {
            assert_eq!(
                refreshed(action.clone(), entry)["position"],
                json!({"x": 20, "y": 20})
            );
        }
    }
}

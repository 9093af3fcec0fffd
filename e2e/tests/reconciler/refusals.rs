//! Bad input is refused with its place, and what is live stays as it was.

use connectflow_e2e::fixtures::flow;

use crate::*;

#[test]
fn the_api_server_refuses_a_malformed_flow_and_names_the_action() {
    let env = Env::builder().without_controller().start();
    let with = |first: &str| {
        format!(
            "apiVersion: connectflow.dev/v1alpha1\nkind: ContactFlow\nmetadata: {{name: main}}\nspec:\n  type: CONTACT_FLOW\n  actions:\n  \
             - {first}\n  - {{id: end, disconnectParticipant: {{}}}}\n"
        )
    };
    let many = (0..250)
        .map(|n| format!("{{id: a{n}, disconnectParticipant: {{}}}}"))
        .collect::<Vec<_>>()
        .join("\n  - ");
    for (first, expected) in [
        (
            "{id: greet, messageParticipant: {txet: Hi}, next: end}",
            "txet",
        ),
        ("{id: greet, next: end}", "greet"),
        (
            "{id: greet, messageParticipant: {text: Hi}, disconnectParticipant: {}}",
            "greet",
        ),
        ("{id: end, disconnectParticipant: {}}", "end"),
        (
            "{id: greet, messageParticipant: {text: Hi}, next: nowhere}",
            "greet",
        ),
        (
            "{id: greet, updateContactTargetQueue: {queueId: 'arn:aws:connect:us-east-1:123456789012:instance/i/queue/q'}, next: end}",
            "queueId",
        ),
        (
            "{id: greet, messageParticipant: {text: 007}, next: end}",
            "text",
        ),
        (
            "{id: greet, messageParticipant: {text: no}, next: end}",
            "text",
        ),
        (&many, "250"),
    ] {
        let refusal = env.try_apply(&with(first)).unwrap_err();
        assert!(refusal.contains(expected), "{expected} is not in {refusal}");
    }
    let valid = with("{id: greet, messageParticipant: {text: Hi}, next: end}");
    env.apply(&valid);
    assert!(
        env.try_apply(&valid.replace("CONTACT_FLOW", "CUSTOMER_QUEUE"))
            .unwrap_err()
            .contains("type")
    );
}

#[test]
fn a_lint_error_or_a_refusal_stalls_that_object_alone() {
    let env = any_service();
    env.apply(&flow("main", "One"));
    let before = env.wait_ready(FLOW, "main");
    let unhandled = json!([
        {"id": "say", "messageParticipant": {"text": "Two"}, "next": "to-queue"},
        {"id": "to-queue", "transferContactToQueue": {}, "next": "end", "errors": [{"type": "NoMatchingError", "next": "end"}]},
        {"id": "end", "disconnectParticipant": {}},
    ]);
    env.emulator.clear_calls();
    env.apply(&flow_with("main", "", json!({"actions": unhandled})));
    assert_says(
        &env.wait_reason(FLOW, "main", "InvalidSpec"),
        &["\"to-queue\"", "QueueAtCapacity", "error-branches"],
    );
    assert!(env.emulator.calls().iter().all(|call| !call.is_write));

    env.apply(&flow_with(
        "main",
        "",
        json!({"actions": unhandled, "lint": {"disable": ["error-branches"]}}),
    ));
    let rejected = env.wait_reason(FLOW, "main", "Rejected");
    assert_says(
        &rejected,
        &["action \"to-queue\": Action is missing required error"],
    );
    assert_eq!(
        (
            &condition(&rejected, "Stalled")["status"],
            condition(&rejected, "Reconciling")
        ),
        (&json!("True"), &Value::Null)
    );
    assert_eq!(
        rejected["status"]["documentSha256"],
        before["status"]["documentSha256"]
    );
    env.wait_event("main", "Rejected");

    env.apply(&flow("other", "Fine"));
    env.wait_ready(FLOW, "other");
    assert!(live(&env, "main").contains("One"));
    env.instance.rename("main", "Renamed").unwrap();
    env.wait_reason(FLOW, "main", "DriftDetected");
    let attempts = env
        .emulator
        .calls()
        .into_iter()
        .filter(|call| call.operation == "UpdateContactFlowContent")
        .count();
    assert!(
        attempts <= 3,
        "it is retried slowly, but was sent {attempts} times"
    );
}

#[test]
fn a_modules_problems_are_tied_to_its_actions_too() {
    let env = any_service();
    let actions = json!([{"id": "odd", "generic": {"type": "NoSuchAction"}, "next": "end"}, {"id": "end", "endFlowModuleExecution": {}}]);
    env.apply(&manifest(MODULE, "survey", json!({"actions": actions})));
    assert_says(
        &env.wait_reason(MODULE, "survey", "Rejected"),
        &["action \"odd\": Invalid Action type"],
    );
}

#[test]
fn a_flow_whose_modules_invoke_each_other_is_invalid() {
    let env = any_service();
    let invoking = |name, key| {
        manifest(
            MODULE,
            name,
            json!({"actions": actions(name, &[key], "endFlowModuleExecution")}),
        )
    };
    env.apply(
        &(invoking("a", "module:b")
            + &invoking("b", "module:a")
            + &using("main", &["module:a"], json!({}))),
    );
    assert_says(
        &env.wait_reason(FLOW, "main", "InvalidSpec"),
        &["module-depth-5"],
    );
    assert_eq!(env.instance.modules(), []);
}

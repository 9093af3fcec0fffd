//! Order does not matter, and no caller is ever sent to a stub.

use std::sync::{Arc, Mutex};

use connectflow_e2e::fixtures::flow;
use connectflow_emulator::{Effect, Fault, Kind};

use crate::*;

const STUB: &str = "connectflow-stub";

#[test]
fn an_object_says_what_it_waits_for_and_is_woken_when_that_arrives() {
    let env = Env::builder()
        .emulator(any_quirks())
        .args(["--drift-interval=1h"])
        .start();
    env.apply(&using("caller", &["module:survey@prod"], json!({})));
    assert_says(
        &env.wait_reason(FLOW, "caller", "DependencyNotReady"),
        &["module:survey@prod"],
    );
    env.apply(&release(json!({})));
    assert_says(
        &env.wait_reason(ALIAS, "survey-prod", "DependencyNotReady"),
        &["ContactFlowModule ", "survey"],
    );
    env.apply(&module("Rate us"));
    env.wait_ready(FLOW, "caller");
    let module = env.instance.module("survey").unwrap();
    assert!(live(&env, "caller").contains(&format!("{}:{}", module.arn, module.aliases[0].id)));
}

#[test]
fn a_ring_is_created_once_its_other_references_resolve_and_is_called_only_when_whole() {
    let env = any_service();
    env.apply(&flow("live", "Hello"));
    env.wait_ready(FLOW, "live");
    let early = Arc::new(Mutex::new(Vec::new()));
    let found = early.clone();
    env.emulator.after_each_call(move |emulator, call| {
        let has_stub = emulator
            .instance()
            .flows()
            .iter()
            .any(|flow| flow.published.as_ref().unwrap().contains(STUB));
        if call.wrote() && matches!(call.name.as_deref(), Some("live" | "outside")) && has_stub {
            found.lock().unwrap().push(call.clone());
        }
    });
    env.emulator.inject(
        Fault::new(Effect::Delay(Duration::from_millis(300))).operation("UpdateContactFlowContent"),
    );
    let ring = [
        ("a", vec!["flow:b", "flow:live"]),
        ("b", vec!["flow:c"]),
        ("c", vec!["flow:a", "queue:sales"]),
    ];
    let callers = [("live", vec!["flow:a"]), ("outside", vec!["flow:b"])];
    env.apply(
        &ring
            .iter()
            .chain(&callers)
            .map(|(name, keys)| using(name, keys, json!({})))
            .collect::<String>(),
    );
    assert_says(
        &env.wait_reason(FLOW, "c", "DependencyNotReady"),
        &["queue:sales"],
    );
    env.wait_reason(FLOW, "a", "DependencyNotReady");
    assert_eq!(env.instance.flows().len(), 1);

    env.instance.add(Kind::Queue, "Sales");
    for (name, keys) in ring.iter().chain(&callers) {
        env.wait_ready(FLOW, name);
        assert!(live(&env, name).contains(&env.instance.flow(&keys[0][5..]).unwrap().arn));
    }
    assert_eq!(*early.lock().unwrap(), []);
}

#[test]
fn a_ring_of_drafts_can_be_published() {
    let env = any_service();
    for publish in [false, true] {
        env.apply(
            &(using("a", &["flow:b"], json!({"publish": publish}))
                + &using("b", &["flow:a"], json!({"publish": publish}))),
        );
        ["a", "b"]
            .into_iter()
            .for_each(|name| drop(env.wait_ready(FLOW, name)));
        assert_eq!(
            live(&env, "a").contains(&env.instance.flow("b").unwrap().arn),
            publish
        );
    }
}

#[test]
fn a_ring_is_adopted_with_no_content_write() {
    let env = any_service();
    let ring = |spec: Value| using("a", &["flow:b"], spec.clone()) + &using("b", &["flow:a"], spec);
    env.apply(&ring(json!({"deletionPolicy": "Retain"})));
    ["a", "b"]
        .into_iter()
        .for_each(|name| drop(env.wait_ready(FLOW, name)));
    env.kubectl(["delete", "contactflows", "--all"]);
    for (name, tag) in ["a", "b"]
        .into_iter()
        .flat_map(|name| [OWNER, CLAIM, ORIGIN].map(|tag| (name, tag)))
    {
        env.instance.untag(name, tag).unwrap();
    }
    env.emulator.clear_calls();
    env.apply(&ring(json!({"adoptionPolicy": "IfEqual"})));
    ["a", "b"]
        .into_iter()
        .for_each(|name| drop(env.wait_ready(FLOW, name)));
    assert_eq!(take_writes(&env), ["TagResource"; 2]);
}

#[test]
fn someone_elses_stub_is_not_called_either() {
    let env = any_service();
    let stub = json!({"Version": "2019-10-30", "StartAction": STUB, "Actions": [{"Identifier": STUB, "Type": "DisconnectParticipant"}]});
    env.instance
        .create("theirs", "CONTACT_FLOW", &stub.to_string())
        .unwrap();
    env.apply(&using("main", &["flow:theirs"], json!({})));
    assert_says(
        &env.wait_reason(FLOW, "main", "DependencyNotReady"),
        &["stub"],
    );
    env.instance
        .publish("theirs", &console_content("Done"))
        .unwrap();
    env.wait_ready(FLOW, "main");
}

#[test]
fn a_ring_through_a_draft_is_not_published() {
    let env = any_service();
    env.apply(
        &(using("a", &["flow:b"], json!({})) + &using("b", &["flow:a"], json!({"publish": false}))),
    );
    env.wait_for(FLOW, "a", "the draft to be named", |flow| {
        flow["status"].to_string().contains("only a draft")
    });
    env.wait_reason(FLOW, "b", "DependencyNotReady");
    assert_eq!(take_writes(&env), [""; 0]);
}

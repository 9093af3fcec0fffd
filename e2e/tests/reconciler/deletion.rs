//! What is in use is not deleted.

use connectflow_e2e::fixtures::flow;
use connectflow_emulator::{Effect, Fault, HOLD_TAG, Kind};

use crate::*;

#[test]
fn deletion_waits_for_each_kind_of_user_and_names_it() {
    let env = any_service();
    env.apply(&flow("main", "Hello"));
    let arn = env.wait_ready(FLOW, "main")["status"]["arn"]
        .as_str()
        .unwrap()
        .to_owned();
    let console = &env.instance;
    console.add_phone_number("+15550100", Some("main")).unwrap();
    console.add(Kind::Queue, "Sales");
    console.set_outbound_flow("Sales", "main").unwrap();
    console.add_quick_connect("Reception", "main").unwrap();
    console
        .create("Their flow", "CONTACT_FLOW", &console_content(&arn))
        .unwrap();
    console
        .create("Their module", "MODULE", &console_content(&arn))
        .unwrap();

    env.delete(FLOW, "main");
    let mut users = vec![
        "+15550100",
        "Sales",
        "Reception",
        "Their flow",
        "Their module",
    ];
    while !users.is_empty() {
        let named = |object: &Value| users.iter().position(|user| message(object).contains(user));
        let waiting = env.wait_for(FLOW, "main", "a user to be named", |object| {
            named(object).is_some()
        });
        assert_eq!(condition(&waiting, "Reconciling")["reason"], "InUse");
        assert!(console.flow("main").is_some());
        let index = named(&waiting).unwrap();
        console.delete(users.remove(index)).unwrap();
    }
    env.wait_gone(FLOW, "main");
    assert!(console.flow("main").is_none());
}

#[test]
fn archiving_waits_too() {
    let env = any_service();
    env.apply(&(flow("main", "Hello") + &using("caller", &["flow:main"], json!({}))));
    env.wait_ready(FLOW, "caller");
    env.apply(&flow_with("main", "Hello", json!({"state": "ARCHIVED"})));
    assert_says(
        &env.wait_reason(FLOW, "main", "InUse"),
        &["flow \"caller\""],
    );
    env.apply(&flow("caller", "Hello"));
    env.wait_ready(FLOW, "main");
    assert!(env.instance.flow("main").unwrap().archived);
}

#[test]
fn one_command_removes_a_ring_and_a_release_on_one_scan_unless_a_number_holds_them() {
    let env = any_service();
    let ring = using("a", &["flow:b", "module:survey@prod"], json!({}))
        + &using("b", &["flow:c"], json!({}))
        + &using("c", &["flow:a"], json!({}));
    env.apply(&(ring + &module("One") + &release(json!({}))));
    env.kubectl([
        "wait",
        "connectflow",
        "--all",
        "--for=condition=Ready",
        "--timeout=80s",
    ]);
    env.apply(&module("Two"));
    env.wait_for(ALIAS, "survey-prod", "the release", |alias| {
        alias["status"]["version"] == 2
    });
    let number = env
        .instance
        .add_phone_number("+15550100", Some("b"))
        .unwrap();

    env.emulator.clear_calls();
    env.kubectl(["delete", "connectflow", "--all", "--wait=false"]);
    for (kind, name) in [
        (FLOW, "a"),
        (FLOW, "b"),
        (FLOW, "c"),
        (ALIAS, "survey-prod"),
        (VERSION, "survey"),
        (MODULE, "survey"),
    ] {
        env.wait_for(kind, name, "the number to be named", |object| {
            message(object).contains("+15550100")
        });
    }
    assert_eq!(take_writes(&env), [""; 0]);
    env.instance.delete(&number.id).unwrap();
    env.kubectl(["delete", "connectflow", "--all", "--timeout=80s"]);
    assert_eq!(
        (env.instance.flows(), env.instance.modules()),
        (vec![], vec![])
    );
}

#[test]
fn one_scan_serves_all_that_wait() {
    let env = Env::builder().args(["--drift-interval=1h"]).start();
    env.apply(
        &(0..10)
            .map(|n| flow(&format!("flow-{n}"), "Hello"))
            .collect::<String>(),
    );
    (0..10).for_each(|n| drop(env.wait_ready(FLOW, &format!("flow-{n}"))));
    env.controller().stop();
    env.kubectl(["delete", "contactflows", "--all", "--wait=false"]);
    env.controller().start();
    (0..10).for_each(|n| env.wait_gone(FLOW, &format!("flow-{n}")));
    let scans = env
        .emulator
        .calls()
        .iter()
        .filter(|call| call.operation == "ListQuickConnects")
        .count();
    assert!(
        scans <= 2 && env.instance.flows().is_empty(),
        "{scans} scans"
    );
}

#[test]
fn a_failed_read_blocks_and_an_invalid_spec_does_not() {
    let env = any_service();
    env.apply(&flow("main", "Hello"));
    env.wait_ready(FLOW, "main");
    env.apply(&flow("main", &"long ".repeat(700)));
    env.wait_reason(FLOW, "main", "InvalidSpec");
    env.emulator
        .inject(Fault::new(Effect::AccessDenied).operation("ListFlowAssociations"));
    env.delete(FLOW, "main");
    assert_says(
        &env.wait_reason(FLOW, "main", "AccessDenied"),
        &["in use", "connect:ListFlowAssociations"],
    );
    assert!(env.instance.flow("main").is_some());
    env.emulator.clear_faults();
    annotate(&env, FLOW, "main", "reconcile.fluxcd.io/requestedAt", "now");
    env.wait_gone(FLOW, "main");
    assert!(env.instance.flow("main").is_none());
}

#[test]
fn retain_holds_no_finalizer_and_needs_no_call() {
    let env = any_service();
    env.apply(
        &(flow_with("kept", "Hello", json!({"deletionPolicy": "Retain"}))
            + &flow("stuck", "Hello")),
    );
    assert_eq!(
        env.wait_ready(FLOW, "kept")["metadata"]["finalizers"],
        Value::Null
    );
    env.wait_ready(FLOW, "stuck");
    env.emulator.inject(Fault::new(Effect::Unreachable));
    env.delete(FLOW, "stuck");
    env.patch(FLOW, "stuck", json!({"spec": {"deletionPolicy": "Retain"}}));
    env.wait_gone(FLOW, "stuck");
    assert_eq!(env.instance.flows().len(), 2);
}

#[test]
fn deleting_the_namespace_or_the_crd_retains_everything() {
    let env = on(any_quirks()).own_cluster().watch_also("b").start();
    let doomed = env.namespace_named("b");
    env.apply(&flow("one", "Hello"));
    doomed.apply(&flow("two", "Hello"));
    env.wait_ready(FLOW, "one");
    doomed.wait_ready(FLOW, "two");
    env.kubectl(["delete", "namespace", doomed.name(), "--wait=false"]);
    // What the namespace controller would do next.
    doomed.delete(FLOW, "two");
    doomed.wait_gone(FLOW, "two");
    env.kubectl([
        "delete",
        "crd",
        "contactflows.connectflow.dev",
        "--timeout=80s",
    ]);
    assert_eq!(env.instance.flows().len(), 2);
}

#[test]
fn a_ring_that_waited_for_a_hold_goes_once_it_is_lifted() {
    let env = any_service();
    env.apply(&(using("a", &["flow:b"], json!({})) + &using("b", &["flow:a"], json!({}))));
    ["a", "b"]
        .into_iter()
        .for_each(|name| drop(env.wait_ready(FLOW, name)));
    env.emulator
        .configure(|config| config.quirks.refuses_deleting_referenced = true);
    env.instance.tag("a", HOLD_TAG, "incident").unwrap();
    env.kubectl(["delete", "contactflows", "--all", "--wait=false"]);
    env.wait_reason(FLOW, "b", "InUse");
    env.instance.untag("a", HOLD_TAG).unwrap();
    ["a", "b"]
        .into_iter()
        .for_each(|name| env.wait_gone(FLOW, name));
    assert_eq!(env.instance.flows(), []);
}

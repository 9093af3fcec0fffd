//! The quota, and what is retried slowly.

use connectflow_e2e::fixtures::flow;
use connectflow_emulator::{Effect, Fault, Limits, Quota};

use crate::*;

fn apply_and_wait(env: &Env, count: usize, text: &str) {
    env.apply(
        &(0..count)
            .map(|n| flow(&format!("flow-{n}"), text))
            .collect::<String>(),
    );
    (0..count).for_each(|n| drop(env.wait_ready(FLOW, &format!("flow-{n}"))));
}

#[test]
fn a_quota_that_is_smaller_than_we_think_only_slows_us_down() {
    let env = on(Config {
        quota: Quota::Shared {
            rate: 30.0,
            burst: 5,
        },
        ..any_quirks()
    })
    .args(["--rate=40", "--burst=10"])
    .start();
    apply_and_wait(&env, 12, "One");
    apply_and_wait(&env, 12, "Two");
    assert!(env.emulator.calls().iter().any(|call| call.throttled()));
    assert_eq!(
        (env.instance.flows().len(), take_writes(&env).len()),
        (12, 24)
    );
}

#[test]
fn an_idle_controller_writes_nothing_anywhere() {
    let env = any_service();
    env.apply(
        &(using("caller", &["module:survey@prod"], json!({}))
            + &release(json!({}))
            + &module("One")
            + &using("waiting", &["queue:none"], json!({}))),
    );
    env.wait_ready(FLOW, "caller");
    env.wait_event("caller", "Created");
    env.wait_event("waiting", "DependencyNotReady");
    sweeps(&env, 1);
    let cluster = || {
        env.kubectl([
            "get",
            "connectflow,events",
            "-o",
            "jsonpath={.items[*].metadata.resourceVersion}",
        ])
    };
    let (before, _) = (cluster(), take_writes(&env));
    sweeps(&env, 4);
    assert_eq!((cluster(), take_writes(&env)), (before, vec![]));
}

#[test]
fn a_full_quota_and_a_denial_are_reported_at_once_and_hold_up_nothing() {
    let env = on(Config {
        limits: Limits {
            flows: 2,
            ..Limits::default()
        },
        ..any_quirks()
    })
    .start();
    apply_and_wait(&env, 2, "One");
    env.emulator.inject(
        Fault::new(Effect::AccessDenied)
            .operation("UpdateContactFlowContent")
            .resource("flow-0"),
    );
    env.apply(&(flow("surplus", "One") + &flow("flow-0", "Two") + &flow("flow-1", "Two")));
    assert_says(
        &env.wait_reason(FLOW, "surplus", "QuotaExceeded"),
        &["Service Quotas"],
    );
    assert_says(
        &env.wait_reason(FLOW, "flow-0", "AccessDenied"),
        &["connect:UpdateContactFlowContent"],
    );
    env.wait_ready(FLOW, "flow-1");
    sweeps(&env, 3);
    let refused = env
        .emulator
        .calls()
        .iter()
        .filter(|call| call.is_write && !call.succeeded())
        .count();
    assert!(refused <= 4, "{refused} refused writes");

    env.emulator.clear_faults();
    env.emulator
        .configure(|config| config.limits = Limits::default());
    for name in ["surplus", "flow-0"] {
        assert_eq!(
            condition(&reconcile_now(&env, FLOW, name), "Ready")["status"],
            "True"
        );
    }
}

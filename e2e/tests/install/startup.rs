//! A controller that is set up wrongly says so in one line; one whose servers are away waits.

use std::process::Command;

use connectflow_e2e::{Cluster, Controller, Env, Release, block_on, eventually, fixtures};
use connectflow_emulator::{Effect, Fault};

use crate::{SOME_INSTANCE, live_content};

/// The one error that the controller reports, whether it then ends or waits for the fix.
fn complaint(controller: &mut Controller, adjust: impl FnOnce(&mut Command)) -> String {
    controller.spawn(adjust);
    let errors = |controller: &Controller| {
        let logs = controller.logs();
        let lines = logs
            .lines()
            .filter(|line| line.to_lowercase().contains("error"));
        lines.map(str::to_owned).collect::<Vec<_>>()
    };
    let lines = eventually("an error", || {
        Some(errors(controller)).filter(|lines| !lines.is_empty())
    });
    assert_eq!(lines.len(), 1, "{lines:#?}");
    lines.concat()
}

#[test]
fn a_malformed_instance_is_shown_the_right_form() {
    let env = Env::builder()
        .args(["--instance=my-instance"])
        .without_controller()
        .start();
    let line = complaint(&mut env.controller(), |_| {});
    assert!(
        line.contains("my-instance") && line.contains("arn:aws:connect:"),
        "{line}"
    );
}

#[test]
fn missing_crds_name_their_chart() {
    let namespace = Cluster::empty().namespace("bare");
    let release = Release::render(&namespace, SOME_INSTANCE, &[]);
    let line = complaint(&mut Controller::new(&release, "http://127.0.0.1:9"), |_| {});
    assert!(line.contains("connectflow-crds"), "{line}");
}

#[test]
fn missing_rbac_names_the_resource_and_namespace() {
    let env = Env::builder().without_controller().start();
    let unwatched = env.namespace_named("other");
    let mut controller = env.controller();
    let line = complaint(
        controller.set_args([format!("--namespace={}", unwatched.name())]),
        |_| {},
    );
    assert!(
        line.contains("contactflow") && line.contains(unwatched.name()),
        "{line}"
    );
}

#[test]
fn a_lease_that_may_not_be_used_is_named() {
    let env = Env::builder()
        .args(["--lease-name=another"])
        .without_controller()
        .start();
    let line = complaint(&mut env.controller(), |_| {});
    assert!(
        line.contains("Lease") && line.contains("/another"),
        "{line}"
    );
}

#[test]
fn missing_credentials_are_named() {
    let env = Env::builder().without_controller().start();
    let line = complaint(&mut env.controller(), |command| {
        command
            .env_remove("AWS_ACCESS_KEY_ID")
            .env_remove("AWS_SECRET_ACCESS_KEY");
    });
    assert!(line.contains("credentials"), "{line}");
}

#[test]
fn it_waits_while_aws_or_the_api_server_is_away() {
    let env = Env::builder().own_cluster().without_controller().start();
    env.apply(&fixtures::flow("main", "One"));
    env.emulator.inject(Fault::new(Effect::Unreachable));
    env.sandbox().stop_api_server();
    env.controller().spawn(|_| {});
    block_on(env.sandbox().start_api_server()).unwrap();
    env.wait_reason("ContactFlow", "main", "ProgressingWithRetry");
    env.emulator.clear_faults();
    env.wait_ready("ContactFlow", "main");

    block_on(env.sandbox().restart_api_server()).unwrap();
    eventually("the kind to be served again", || {
        env.try_apply(&fixtures::flow("main", "Two")).ok()
    });
    env.wait_ready("ContactFlow", "main");
    assert!(live_content(&env.instance, "main").contains("Two"));
    assert_eq!(env.controller().exit_status(), None);
}

//! Cases that need their own environment, or to be killed, run this binary again as a child.

#![allow(clippy::unwrap_used)]

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use connectflow_sandbox::{Sandbox, Tether, tools};
use k8s_openapi::api::core::v1::ServiceAccount;

fn is_child() -> bool {
    std::env::var_os("SANDBOX_TEST_CHILD").is_some()
}

/// Runs the calling test in a new process, where `is_child` is true.
fn child(scratch: &Path) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args([
            "--exact",
            "--nocapture",
            std::thread::current().name().unwrap(),
        ])
        .env("SANDBOX_TEST_CHILD", "1")
        .env("CONNECTFLOW_CACHE", scratch)
        .env_remove("KUBEBUILDER_ASSETS")
        .current_dir(scratch)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "timed out waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn serves_with_rbac_keeps_objects_over_a_restart_and_leaves_nothing() {
    let sandbox = Sandbox::start().await.unwrap();
    let kubectl = |args: &[&str]| sandbox.kubectl().args(args).output().unwrap();
    stdout(kubectl(&["create", "serviceaccount", "robot"]));
    let token = stdout(kubectl(&["create", "token", "robot"]));
    let denied = kubectl(&["get", "secrets", "--token", token.trim()]);
    let message = String::from_utf8_lossy(&denied.stderr);
    assert!(message.contains("default:robot\" cannot list"), "{message}");

    sandbox.restart_api_server().await.unwrap();
    let client = sandbox.client().unwrap();
    let accounts = kube::Api::<ServiceAccount>::default_namespaced(client);
    accounts.get("robot").await.unwrap();

    let directory = sandbox.directory().to_owned();
    drop(sandbox);
    assert!(!directory.exists());
    assert!(accounts.get("robot").await.is_err());
}

#[test]
fn nothing_outlives_a_parent_that_is_killed() {
    if is_child() {
        let tether = Tether::new().unwrap();
        let mut command = Command::new("sleep");
        let sleeper = tether.spawn(command.arg("600"), Path::new("log")).unwrap();
        let facts = format!("{} {}", sleeper.id(), tether.directory().display());
        std::fs::write("facts.tmp", facts).unwrap();
        std::fs::rename("facts.tmp", "facts").unwrap();
        return std::thread::sleep(Duration::from_secs(120));
    }
    let scratch = tempfile::tempdir().unwrap();
    let facts = scratch.path().join("facts");
    let mut parent = child(scratch.path()).spawn().unwrap();
    eventually("the child runs", || facts.exists());
    let facts = std::fs::read_to_string(facts).unwrap();
    let (pid, directory) = facts.split_once(' ').unwrap();
    let is_running = || {
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output();
        state
            .unwrap()
            .stdout
            .trim_ascii()
            .first()
            .is_some_and(|state| *state != b'Z')
    };
    assert!(is_running());

    parent.kill().unwrap();
    parent.wait().unwrap();
    eventually("it has gone", || {
        !is_running() && !Path::new(directory).exists()
    });
}

#[test]
fn without_an_installer_one_line_says_what_to_install() {
    if is_child() {
        let message = format!("{:#}", tools::find("etcd").unwrap_err());
        assert!(message.starts_with("etcd was not found: install micromamba"));
        return assert_eq!(message.lines().count(), 1);
    }
    let scratch = tempfile::tempdir().unwrap();
    let output = child(scratch.path()).env("PATH", scratch.path()).output();
    assert!(stdout(output.unwrap()).contains("1 passed"));
}

#[test]
fn processes_that_start_together_install_once() {
    if is_child() {
        let helm = tools::find("helm").unwrap();
        return assert!(helm.is_file() && helm.ends_with("helm-4/bin/helm"));
    }
    let scratch = tempfile::tempdir().unwrap();
    let installer = scratch.path().join("conda");
    let script = r#"#!/bin/sh
        PATH=/usr/bin:/bin
        while [ "$1" != --prefix ]; do shift; done
        echo installed >>runs; mkdir -p "$2/bin"; sleep 0.3; touch "$2/bin/helm""#;
    std::fs::write(&installer, script).unwrap();
    std::fs::set_permissions(&installer, PermissionsExt::from_mode(0o755)).unwrap();
    let too_old = scratch.path().join("helm");
    std::fs::write(&too_old, "#!/bin/sh\necho v3.19.0").unwrap();
    std::fs::set_permissions(&too_old, PermissionsExt::from_mode(0o755)).unwrap();
    let leftover = scratch.path().join("tools/helm-4/half-written");
    std::fs::create_dir_all(&leftover).unwrap();

    let start = |_| {
        child(scratch.path())
            .env("PATH", scratch.path())
            .spawn()
            .unwrap()
    };
    for process in [1, 2, 3].map(start) {
        stdout(process.wait_with_output().unwrap());
    }
    let runs = std::fs::read_to_string(scratch.path().join("runs")).unwrap();
    assert_eq!(runs, "installed\n");
    assert!(!leftover.exists());
}

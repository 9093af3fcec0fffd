//! Helm, from installation to removal.

use std::fs;
use std::process::Stdio;

use connectflow_e2e::{Cluster, Controller, Env, block_on, eventually, fixtures, run, try_run};
use connectflow_emulator::{Config, Emulator};

use crate::{helm, install, live_content};

#[test]
fn two_releases_install_upgrade_and_uninstall_and_no_flow_is_lost() {
    let cluster = Cluster::empty();
    let system = cluster.namespace("connectflow");
    let install_crds = [
        "upgrade",
        "--install",
        "crds",
        "charts/connectflow-crds",
        "--wait",
    ];
    run(helm(&system, &install_crds).arg("--set=crds.keep=false"));
    // An upgrade changes the CRDs, here by the annotation that keeps them.
    run(helm(&system, &install_crds).arg("--reset-values"));

    let emulator = Emulator::new(Config::default());
    let server = block_on(emulator.serve("127.0.0.1:0")).unwrap();
    let stages = [
        ("dev", emulator.instance()),
        ("prod", emulator.add_instance()),
    ];
    let deploy = |more_values: &str| {
        stages.each_ref().map(|(stage, instance)| {
            cluster.namespace(stage);
            let values = format!(
                "instance={},watch.namespaces={{{stage}}}{more_values}",
                instance.arn()
            );
            let mut controller = Controller::new(&install(&system, stage, &values), &server.url());
            controller.start();
            controller
        })
    };
    let publish = |word: &str| {
        stages.each_ref().map(|(stage, instance)| {
            let (namespace, text) = (cluster.namespace(stage), format!("{word} from {stage}"));
            namespace.apply(&fixtures::flow("main", &text));
            let flow = namespace.wait_ready("ContactFlow", "main");
            assert!(live_content(instance, "main").contains(&text));
            flow["status"]["arn"].clone()
        })
    };

    let mut controllers = deploy("");
    let arns = publish("Hello");
    controllers.iter_mut().for_each(Controller::stop);

    emulator.clear_calls();
    let mut controllers = deploy(",driftInterval=5m");
    assert_eq!(publish("Welcome"), arns);
    assert_eq!(emulator.writes().len(), 2, "{:?}", emulator.writes());

    // The pods are the last to go.
    run(&mut helm(&system, &["uninstall", "dev", "prod", "crds"]));
    controllers.iter_mut().for_each(Controller::stop);
    assert_eq!(emulator.writes().len(), 2, "{:?}", emulator.writes());
    for (stage, instance) in &stages {
        let namespace = cluster.namespace(stage);
        assert!(namespace.get("ContactFlow", "main")["metadata"]["deletionTimestamp"].is_null());
        assert!(namespace.list("Role").is_empty());
        assert!(live_content(instance, "main").contains("Welcome"));
    }
}

#[test]
fn helm_waits_until_flows_are_live_and_fails_on_a_rejected_one() {
    let env = Env::builder().without_controller().start();
    let chart = env.cluster.scratch("flows");
    fs::create_dir_all(chart.join("templates")).unwrap();
    fs::write(
        chart.join("Chart.yaml"),
        "{apiVersion: v2, name: flows, version: 1.0.0}",
    )
    .unwrap();
    fs::write(
        chart.join("templates/good.yaml"),
        fixtures::flow("good", "Hello"),
    )
    .unwrap();
    let deploy = || {
        helm(
            &env,
            &[
                "upgrade",
                "--install",
                "flows",
                chart.to_str().unwrap(),
                "--wait",
            ],
        )
    };

    let mut waiting = deploy()
        .arg("--timeout=90s")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually("Helm to apply the flow", || {
        env.try_get("ContactFlow", "good")
    });
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_eq!(
        waiting.try_wait().unwrap(),
        None,
        "Helm returned with no controller running"
    );
    env.controller().start();
    assert!(waiting.wait().unwrap().success());
    assert!(live_content(&env.instance, "good").contains("Hello"));

    fs::write(
        chart.join("templates/bad.yaml"),
        crate::rejected_flow("bad"),
    )
    .unwrap();
    let failure = try_run(deploy().arg("--timeout=5s")).unwrap_err();
    assert!(
        failure.contains("ContactFlow") && failure.contains("bad"),
        "{failure}"
    );
    env.wait_reason("ContactFlow", "bad", "Rejected");
}

#[test]
fn the_chart_takes_over_crds_that_kubectl_installed() {
    let cluster = Cluster::empty();
    let system = cluster.namespace("connectflow");
    let crds = connectflow_e2e::repository().join("crds");
    system.kubectl(["apply", "-k", crds.to_str().unwrap()]);
    let install = ["install", "crds", "charts/connectflow-crds"];
    assert!(try_run(&mut helm(&system, &install)).is_err());
    run(helm(&system, &install).arg("--take-ownership"));
}

use std::time::Duration;

use connectflow_e2e::condition;
use connectflow_e2e::fixtures::{flow, flow_with, manifest};
use connectflow_emulator::{Effect, Fault, Quirk, Quirks};
use serde_json::{Value, json};

use crate::{Desk, assert_has, saying};

#[test]
fn against_an_instance_it_says_what_the_controller_would_do() {
    let desk = Desk::new();
    desk.write("flows/a.yaml", &flow("line", "Hello there."));
    desk.deploy("flows");
    desk.env.controller().stop();
    desk.run(0, "diff flows --instance ARN");

    desk.env
        .instance
        .create("taken", "CONTACT_FLOW", &saying("Theirs."))
        .unwrap();
    desk.write(
        "flows/a.yaml",
        &(flow("line", "Hello you.") + &flow("new", "Hi.") + &flow("taken", "Ours.")),
    );
    desk.env.emulator.clear_calls();
    let parts = [
        "~ flow line (owner ",
        "MessageParticipant \"Hello you.\" (say)",
        "\"Hello there.\" -> \"Hello you.\"",
        "would create",
        "NameTaken",
        "1 blocked, 1 changed, 1 added",
    ];
    assert_has(&desk.run(1, "diff flows --instance ARN"), &parts);
    assert_eq!(desk.writes(), [""; 0]);

    let line = desk.env.instance.flow("line").unwrap();
    desk.env
        .emulator
        .inject(Fault::new(Effect::AccessDenied).resource(&line.id));
    assert_has(&desk.run(2, "diff flows --instance ARN"), &["AccessDenied"]);
}

#[test]
fn a_listing_that_fails_is_not_asked_for_again_for_each_flow() {
    let desk = Desk::new();
    let route = json!({"actions": [
        {"id": "route", "updateContactTargetQueue": {"queueId": "queue:sales"}, "next": "end",
            "errors": [{"type": "NoMatchingError", "next": "end"}]},
        {"id": "end", "disconnectParticipant": {}},
    ]});
    let flows = (0..30).map(|at| flow_with(&format!("line-{at}"), "", route.clone()));
    desk.write("flows/a.yaml", &flows.collect::<String>());
    let emulator = &desk.env.emulator;
    for listing in ["ListQueues", "ListContactFlows"] {
        emulator.inject(Fault::new(Effect::AccessDenied).operation(listing));
        for command in ["diff flows --instance ARN", "pull flows --instance ARN"] {
            emulator.clear_calls();
            assert_has(&desk.run(2, command), &[listing, "AccessDenied"]);
            let calls = emulator.calls();
            let asked = calls.iter().filter(|call| call.operation == listing);
            // `diff` may list once more for its report.
            assert!(asked.count() <= 2, "{command}: {listing}");
        }
    }
}

#[test]
fn between_checkouts_it_needs_no_instance() {
    let desk = Desk::new();
    desk.write(
        "old/a.yaml",
        &(flow("line", "Hello.") + &flow("gone", "Bye.") + &flow("moved", "Hi.")),
    );
    let moved = flow("moved", "Hi.").replace(r#""id":"say""#, r#""id":"say","position":[7,7]"#);
    desk.write(
        "new/b.yaml",
        &(flow_with("line", "``` <b>@all\u{1b}[2J", json!({"tags": {"a": "b"}})) + &moved),
    );
    desk.run(0, "diff old --base old");
    let text = desk.run(1, "diff new --base old");
    assert_has(
        &text,
        &[
            "- flow gone",
            "spec.tags.a: added \"b\"",
            "~ flow moved\n    layout: 1 block moved\n\n",
        ],
    );
    assert!(!text.contains('\u{1b}'));
    assert_has(
        &desk.run(1, "diff new --base old --format markdown"),
        &["#### flow `line`: changed\n\n````diff\n"],
    );
    let report: Value =
        serde_json::from_str(&desk.run(1, "diff new --base old --format json")).unwrap();
    assert_eq!(
        report["objects"][1]["actions"][0]["changes"][0]["field"],
        "Parameters.Text"
    );

    desk.write("empty/README.md", "No flows yet.");
    assert_has(&desk.run(1, "diff new --base empty"), &["2 added"]);
    assert_has(&desk.run(1, "diff empty --base new"), &["2 removed"]);
    desk.run(2, "diff empty --base empty");
    desk.run(2, "diff new --base misspelt");
    assert!(desk.env.emulator.calls().is_empty());
}

#[test]
fn what_the_cluster_calls_drifted_is_described_though_search_lags() {
    let desk = Desk::new();
    let reporting = |n| flow_with(&format!("f{n}"), "Hello.", json!({"driftPolicy": "Report"}));
    desk.write("flows/a.yaml", &(0..40).map(reporting).collect::<String>());
    desk.deploy("flows");
    let diff = |code| desk.run(code, "diff flows --instance ARN");
    assert_has(&diff(0), &["Read 37 objects by Search", "calls Drifted"]);

    desk.env.emulator.configure(|config| {
        config.quirks = Quirks::default().with(Quirk::SearchLags);
        config.search_lag = Duration::from_secs(3600);
    });
    desk.env.instance.edit("f7", "Hello.", "Closed.").unwrap();
    let request = json!({"metadata": {"annotations": {"reconcile.fluxcd.io/requestedAt": "now"}}});
    desk.env.patch("ContactFlow", "f7", request);
    desk.env.wait_for("ContactFlow", "f7", "drift", |flow| {
        condition(flow, "Drifted")["status"] == "True"
    });
    let parts = ["\"Closed.\" -> \"Hello.\"", "Search was wrong about \"f7\""];
    assert_has(&diff(1), &parts);
}

#[test]
fn the_promotion_gate_of_the_manual_sees_every_kind() {
    let desk = Desk::new();
    let by_number = json!({"moduleRef": {"name": "notice"}, "aliasName": "first", "version": 1});
    let of_notice = json!({"moduleRef": {"name": "notice"}});
    let by_object = json!({"moduleRef": {"name": "notice"}, "aliasName": "live", "versionRef": {"name": "notice"}});
    let hours = json!({"timeZone": "UTC", "config": []});
    let manifests = [
        flow("line", "Hello."),
        manifest(
            "ContactFlowModule",
            "notice",
            json!({"actions": [{"id": "end", "endFlowModuleExecution": {}}]}),
        ),
        manifest("ContactFlowModuleVersion", "notice", of_notice),
        manifest("ContactFlowModuleAlias", "live", by_object),
        manifest("ContactFlowModuleAlias", "first", by_number),
        manifest("HoursOfOperation", "shop", hours),
        manifest(
            "Queue",
            "sales",
            json!({"hoursOfOperationId": "hours:shop"}),
        ),
    ]
    .concat();
    desk.write("flows/all.yaml", &manifests);
    desk.env.apply(&manifests);
    desk.env.controller().start();
    desk.env.kubectl([
        "wait",
        "connectflow",
        "--all",
        "--for=condition=Ready",
        "--timeout=180s",
    ]);

    let manual = include_str!("../../../docs/promotion.md");
    let gate = manual
        .split("```sh\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let differences = || {
        let mut bash = desk.env.command("bash");
        let tools = r#"connectflow() { "$CONNECTFLOW" "$@"; }; kubectl() { "$KUBECTL" "$@"; }"#;
        bash.args(["-c", &format!("{tools}\n{gate}")])
            .current_dir(desk.path(""));
        bash.env("CONNECTFLOW", desk.env.connectflow().get_program());
        bash.env("KUBECTL", desk.env.kubectl_command(["get"]).get_program());
        String::from_utf8(bash.output().unwrap().stdout).unwrap()
    };
    assert_eq!(differences(), "");
    assert_eq!(desk.read("staging").lines().count(), 7);
    desk.write("flows/all.yaml", &manifests.replace("UTC", "Europe/London"));
    assert_has(&differences(), &["  HoursOfOperation/shop"]);
}

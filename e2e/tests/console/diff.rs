use connectflow_e2e::fixtures::{flow, flow_with};
use connectflow_emulator::{Effect, Fault};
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
    desk.run(2, "diff new --base misspelt");
    assert!(desk.env.emulator.calls().is_empty());
}

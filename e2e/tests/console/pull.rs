use connectflow_e2e::eventually;
use connectflow_e2e::fixtures::flow;
use connectflow_emulator::Kind;
use serde_json::{Value, json};

use crate::{Desk, assert_has};

pub const LINE: &str = r#"# The main line.
apiVersion: v1
kind: ConfigMap
metadata: {name: other}
---
apiVersion: connectflow.dev/v1alpha1
kind: ContactFlow
metadata:
  name: line
spec:
  type: CONTACT_FLOW
  deletionPolicy: Retain   # never lose it
  refs:
    queue:desk: {name: Front Desk}
  actions:
  # First the greeting.
  - id: say
    next: notice
    messageParticipant:
      text: Hello there.  # agreed with legal

  - id: notice
    messageParticipant:
      text: |
        We record calls.
        Thank you.
    next: route
  - id: route
    updateContactTargetQueue: {queueId: "queue:desk"}
    next: end
    errors:
    - {type: NoMatchingError, next: end}
  - {id: end, disconnectParticipant: {}}
"#;

/// The flow is live, and the controller has recorded what it wrote.
pub fn deployed() -> Desk {
    let desk = Desk::new();
    desk.env.instance.add(Kind::Queue, "Front Desk");
    desk.write("flows/line.yaml", LINE);
    desk.deploy("flows");
    desk.revision("applied=line");
    desk.env.controller().stop();
    desk
}

/// Saves as the console does: the actions in another order, and data of its own on each.
fn edit(desk: &Desk, change: impl FnOnce(&mut Vec<Value>)) {
    let mut content: Value =
        serde_json::from_str(&desk.env.instance.flow("line").unwrap().published.unwrap()).unwrap();
    let actions = content["Actions"].as_array_mut().unwrap();
    change(actions);
    actions.reverse();
    content["Metadata"]["snapToGrid"] = false.into();
    content["Metadata"]["ActionMetadata"]["say"]["useDynamic"] = false.into();
    desk.env
        .instance
        .publish("line", &content.to_string())
        .unwrap();
}

#[test]
fn one_word_is_one_line_in_every_format() {
    let desk = deployed();
    desk.write(
        "windows/line.yaml",
        &format!("\u{feff}{}", LINE.replace('\n', "\r\n")),
    );
    desk.write(
        "addresses.json",
        r#"{"queue:desk": "aws_connect_queue.desk.arn"}"#,
    );
    desk.run(
        0,
        "convert flows --to hcl --out hcl --address-map addresses.json",
    );
    let commented = desk
        .read("hcl/line.flow.tf")
        .replace("there.\"", "there.\" # agreed")
        .replace("  action {", "  # a step\n  action {");
    desk.write("hcl/line.flow.tf", &commented);
    desk.run(0, "export --instance ARN --out documents --to flowdoc");
    let files = [
        "flows/line.yaml",
        "windows/line.yaml",
        "hcl/line.flow.tf",
        "documents/line.flowdoc.json",
    ];
    let before = files.map(|file| desk.read(file));
    assert_has(
        &desk.run(0, "pull flows --instance ARN"),
        &["0 files changed"],
    );

    edit(&desk, |actions| {
        actions[0]["Parameters"]["Text"] = "Hello you.".into()
    });
    for (file, before) in files.into_iter().zip(before) {
        desk.run(0, &format!("pull {file} --instance ARN"));
        assert_eq!(desk.read(file), before.replace("there.", "you."));
    }
}

#[test]
fn new_and_removed_actions_keep_the_rest_of_the_file() {
    let desk = deployed();
    let sales = desk.env.instance.add(Kind::Queue, "Sales");
    edit(&desk, |actions| {
        actions[0]["Parameters"]["Text"] = "Two\nlines".into();
        actions[0]["Transitions"]["NextAction"] = "sales".into();
        actions[0]["Transitions"]["Errors"] =
            json!([{"ErrorType": "NoMatchingError", "NextAction": "end"}]);
        actions[1] = actions[2].clone();
        actions[1]["Identifier"] = "sales".into();
        actions[1]["Parameters"]["QueueId"] = sales.arn.into();
        actions[1]["Transitions"]["NextAction"] = "route".into();
    });
    desk.env.instance.set_description("line", "Main").unwrap();
    desk.run(1, "diff flows --instance ARN");
    desk.run(0, "pull flows --instance ARN");
    let pulled = desk.read("flows/line.yaml");
    let kept = [
        "# The main line.",
        "Retain   # never lose it",
        "# First the greeting.",
        "lines\"  # agreed with legal",
        "{queueId: \"queue:desk\"}",
    ];
    assert_has(&pulled, &kept);
    assert_has(&pulled, &["queueId: queue:sales", "description: Main"]);
    assert!(
        !pulled.contains("notice") && !pulled.contains("arn:"),
        "{pulled}"
    );
    desk.run(0, "diff flows --instance ARN");
}

#[test]
fn the_positions_that_untouched_actions_gain_are_counted() {
    let desk = deployed();
    edit(&desk, |actions| {
        let mut new = actions[0].clone();
        new["Identifier"] = "new".into();
        actions[0]["Transitions"]["NextAction"] = "new".into();
        actions.push(new);
    });
    let printed = desk.run(0, "pull flows --instance ARN");
    let gained = desk.read("flows/line.yaml").matches("position:").count();
    assert_has(&printed, &[&format!("{gained} blocks got the position")]);
}

#[test]
fn an_overwritten_edit_is_recovered_from_the_cluster() {
    let desk = deployed();
    assert_has(
        &desk.run(2, "pull flows --overwritten"),
        &["no overwritten content"],
    );
    desk.env
        .instance
        .edit("line", "Thank you", "Thanks")
        .unwrap();
    desk.env.controller().start();
    eventually("the edit to be put back", || {
        desk.env
            .instance
            .flow("line")?
            .published
            .filter(|text| text.contains("Thank you"))
    });
    assert_has(
        &desk.run(2, "pull flows --overwritten --revision other"),
        &["no revision other"],
    );
    let said = desk.run(0, "pull flows --overwritten");
    assert!(!said.contains("warning"));
    assert_has(&said, &["is the backup line-contactflow-"]);
    assert_eq!(
        desk.read("flows/line.yaml"),
        LINE.replace("Thank you", "Thanks")
    );

    // What is applied afterwards is not what the edit was made from.
    let (old, later) = (
        desk.revision("applied=line"),
        LINE.replace("there.", "you."),
    );
    desk.write("flows/line.yaml", &later);
    desk.env.apply(&later);
    eventually("the new record", || {
        let records = ["get", "controllerrevisions", "-o=name"];
        (!desk.env.kubectl(records).contains(&old)).then_some(())
    });
    desk.write("base/line.yaml", LINE);
    desk.write("later/line.yaml", &later);
    for base in ["", " --base base", " --base later"] {
        desk.write("flows/line.yaml", &later);
        assert!(!(desk.run(0, &format!("pull flows --overwritten{base}"))).contains("warning"));
        assert_eq!(
            desk.read("flows/line.yaml"),
            later.replace("Thank you", "Thanks")
        );
    }
}

#[test]
fn a_key_that_nothing_resolves_is_in_conflict_with_an_edit_in_its_place() {
    let desk = deployed();
    let billing = desk.env.instance.add(Kind::Queue, "Billing").arn;
    edit(&desk, |actions| {
        let route = actions.iter_mut().find(|it| it["Identifier"] == "route");
        route.unwrap()["Parameters"]["QueueId"] = billing.into();
    });
    let mine = LINE.replace("queueId: \"queue:desk\"", "queueId: \"queue:sales\"");
    desk.write("flows/line.yaml", &mine);
    assert_has(&desk.run(1, "pull flows --instance ARN"), &["conflict"]);
    assert_eq!(desk.read("flows/line.yaml"), mine);
    desk.run(0, "pull flows --instance ARN --theirs");
    assert_has(&desk.read("flows/line.yaml"), &["queue:billing"]);
}

#[test]
fn a_key_that_only_the_cluster_binds_hides_no_edit_with_either_base() {
    let desk = Desk::new();
    let [front, billing] =
        ["Front", "Billing"].map(|name| desk.env.instance.add(Kind::Queue, name).arn);
    let refs = format!("--from-literal=queue.desk={front}");
    (desk.env).kubectl(["create", "configmap", "connectflow-refs", &refs]);
    let line = LINE.replace("  refs:\n    queue:desk: {name: Front Desk}\n", "");
    desk.write("base/line.yaml", &line);
    desk.deploy("base");
    desk.revision("applied=line");
    desk.env.controller().stop();
    edit(&desk, |actions| {
        let route = actions.iter_mut().find(|it| it["Identifier"] == "route");
        route.unwrap()["Parameters"]["QueueId"] = billing.into();
    });
    for pull in [
        "pull flows --instance ARN",
        "pull flows --instance ARN --base base",
    ] {
        desk.write("flows/line.yaml", &line);
        assert!(!desk.run(0, pull).contains("warning"));
        assert_has(&desk.read("flows/line.yaml"), &["queue:billing"]);
        desk.write(
            "flows/line.yaml",
            &line.replace("queue:desk", "queue:future"),
        );
        assert_has(&desk.run(1, pull), &["conflict"]);
    }
}

#[test]
fn what_an_adoption_overwrote_has_no_base() {
    let desk = deployed();
    desk.env.controller().start();
    let content = desk.env.instance.flow("line").unwrap().published.unwrap();
    let content = content.replace("Thank you", "Thanks");
    (desk.env.instance.create("old", "CONTACT_FLOW", &content)).unwrap();
    let old = LINE
        .replace("name: line", "name: old")
        .replace("spec:\n", "spec:\n  adoptionPolicy: Always\n");
    desk.write("flows/old.yaml", &old);
    desk.env.apply(&old);
    desk.revision("applied=old");
    assert_has(
        &desk.run(0, "pull flows/old.yaml --overwritten"),
        &["no-base", "does not say what it was edited from"],
    );
    assert_eq!(
        desk.read("flows/old.yaml"),
        old.replace("Thank you", "Thanks")
    );
}

#[test]
fn the_backup_of_a_deletion_is_taken_with_or_without_its_object() {
    recover_a_deletion_that_led_to("other");
}

#[test]
fn the_backup_of_a_deletion_names_a_new_target_by_its_key_and_not_its_dead_arn() {
    recover_a_deletion_that_led_to("closed");
}

fn recover_a_deletion_that_led_to(target: &str) {
    let desk = Desk::new();
    desk.env.instance.add(Kind::Queue, "Front Desk");
    let hand_over = "{id: end, transferToFlow: {contactFlowId: 'flow:other'}, next: say, errors: [{type: NoMatchingError, next: say}]}";
    let line = LINE
        .replace("Retain ", "Delete\n  driftPolicy: Report")
        .replace("{id: end, disconnectParticipant: {}}", hand_over);
    desk.write("flows/line.yaml", &line);
    let others = flow("other", "Hi.") + &flow("closed", "We are closed.");
    desk.write("flows/other.yaml", &others);
    desk.deploy("flows");
    desk.revision("applied=line");
    let instance = &desk.env.instance;
    let [from, to] = ["other", target].map(|name| instance.flow(name).unwrap().arn);
    instance.edit("line", "Thank you", "Thanks").unwrap();
    instance.edit("line", &from, &to).unwrap();
    desk.env.kubectl(["delete", "contactflow", "--all"]);
    desk.env.controller().stop();
    assert!(instance.flow("line").is_none() && instance.flow("other").is_none());

    let backup = desk.revision("object=line");
    let is_recovered = |path: &str| {
        let own = line.replace("there.", "you.");
        desk.write("flows/line.yaml", &own);
        desk.run(0, &format!("pull {path} --overwritten --revision {backup}"));
        assert_eq!(
            desk.read("flows/line.yaml"),
            own.replace("Thank you", "Thanks")
                .replace("flow:other", &format!("flow:{target}"))
        );
        desk.write("flows/line.yaml", &line);
    };
    is_recovered("flows");
    // The flows now have new ARNs, and the backup names the old ones.
    desk.deploy("flows");
    is_recovered("flows");
    is_recovered("flows/line.yaml");
}

#[test]
fn an_edit_that_an_anchor_would_spread_is_refused() {
    let desk = deployed();
    let shared = LINE.replace("text: Hello there.", "text: &hello Hello there.");
    let shared = shared.replace(
        "text: |\n        We record calls.\n        Thank you.",
        "text: *hello",
    );
    desk.write("flows/line.yaml", &shared);
    edit(&desk, |actions| {
        actions[0]["Parameters"]["Text"] = "Hello you.".into();
        actions[1]["Parameters"]["Text"] = "Hello there.".into();
    });
    assert_has(&desk.run(2, "pull flows --instance ARN"), &["YAML anchor"]);
    assert_eq!(desk.read("flows/line.yaml"), shared);
}

//! What is drift, how it is found, and that nothing is overwritten unseen.

use connectflow_e2e::fixtures::flow;
use connectflow_emulator::{Effect, Fault, HOLD_TAG, Quirk};

use crate::*;

fn reporting(text: &str) -> String {
    flow_with("main", text, json!({"driftPolicy": "Report"}))
}

fn start(env: Env, manifest: &str) -> Env {
    env.apply(manifest);
    env.wait_ready(FLOW, "main");
    env.emulator.clear_calls();
    env
}

fn wait_corrections(env: &Env, count: usize) {
    let corrections = || {
        env.events("main")
            .iter()
            .filter(|event| event["reason"] == "DriftCorrected")
            .count()
    };
    eventually("the correction", || (corrections() >= count).then_some(()));
}

fn kept(env: &Env) -> Vec<String> {
    revisions(env, "main")
        .iter()
        .map(|revision| revision["data"]["content"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_one_word_edit_is_reported_kept_and_corrected() {
    let env = start(any_service(), &flow("main", "Thanks for calling"));
    for word in ["waiting", "holding"] {
        env.instance.edit("main", "calling", word).unwrap();
        wait_live(&env, "main", "calling");
        let says = |event: &Value| {
            event["reason"] == "DriftDetected"
                && ["action \"say\" Parameters.Text", word]
                    .iter()
                    .all(|part| event["note"].as_str().unwrap().contains(part))
        };
        eventually("the report", || env.events("main").into_iter().find(says));
        assert!(kept(&env).last().unwrap().contains(word));
        assert_eq!(take_writes(&env), ["UpdateContactFlowContent"]);
    }
    env.wait_event("main", "DriftCorrected");
    assert!(!env.controller().logs().contains("waiting\""));
}

#[test]
fn what_does_not_change_behaviour_is_no_drift_and_costs_no_write() {
    let env = start(any_service(), &flow("main", "Hello"));
    let before = env.get(FLOW, "main");
    let mut content: Value = serde_json::from_str(&console_content("Hello")).unwrap();
    content["Metadata"] = json!({"ActionMetadata": {"say": {"position": {"x": 900.5, "y": -3}}}, "Annotations": [{"content": "A note"}]});
    env.instance
        .publish("main", &format!("{content:#}"))
        .unwrap();
    env.instance.tag("main", "cost-centre", "42").unwrap();
    env.instance
        .save_draft("main", &console_content("A draft"))
        .unwrap();
    sweeps(&env, 5);
    assert_eq!(env.get(FLOW, "main"), before);
    assert_eq!(
        condition(&reconcile_now(&env, FLOW, "main"), "Drifted"),
        &Value::Null
    );
    assert_eq!(take_writes(&env), [""; 0]);

    env.apply(&flow("main", "Goodbye"));
    env.wait_ready(FLOW, "main");
    assert!(
        matches!(&kept(&env)[..], [draft, published] if draft.contains("A draft") && published.contains("A note"))
    );
}

#[test]
fn drift_covers_name_description_state_tags_and_deletion() {
    let env = start(
        any_service(),
        &flow_with(
            "main",
            "Hello",
            json!({"description": "Ours", "tags": {"team": "cx"}}),
        ),
    );
    let original = env.instance.flow("main").unwrap();
    let (console, id) = (&env.instance, original.id.as_str());
    let edits: [&dyn Fn() -> _; 5] = [
        &|| console.rename(id, "Other"),
        &|| console.set_description(id, "Theirs"),
        &|| console.set_archived(id, true),
        &|| console.tag(id, "team", "other"),
        &|| console.untag(id, CLAIM),
    ];
    for (done, edit) in edits.into_iter().enumerate() {
        edit().unwrap();
        wait_corrections(&env, done + 1);
        assert_eq!(console.flow(id).unwrap(), original);
        assert_eq!(take_writes(&env).len(), 1);
    }
    console.delete(id).unwrap();
    env.wait_for(FLOW, "main", "a new flow", |object| {
        object["status"]["id"] != id && object["status"]["arn"].is_string()
    });
    assert_eq!(take_writes(&env), ["CreateContactFlow"]);
}

#[test]
fn under_report_an_edit_stays_and_a_change_in_git_is_a_conflict() {
    let env = start(any_service(), &reporting("Hello"));
    env.instance.edit("main", "Hello", "Hi").unwrap();
    let drifted = env.wait_reason(FLOW, "main", "DriftDetected");
    assert_eq!(
        drifted["status"]["drift"],
        json!([{"action": "say", "field": "Parameters.Text", "desired": "Hello", "live": "Hi"}])
    );
    assert_eq!(
        (
            &condition(&drifted, "Ready")["status"],
            &drifted["status"]["documentSha256"]
        ),
        (&json!("True"), &Value::Null)
    );

    env.apply(&reporting("Howdy"));
    env.wait_reason(FLOW, "main", "Conflict");
    env.apply(&reporting("Hi"));
    assert_eq!(
        condition(&env.wait_ready(FLOW, "main"), "Drifted"),
        &Value::Null
    );
    assert_eq!(take_writes(&env), [""; 0]);

    env.instance.edit("main", "Hi", "Hey").unwrap();
    env.apply(&reporting("Howdy"));
    let hash = message(&env.wait_reason(FLOW, "main", "Conflict"))
        .rsplit('=')
        .next()
        .unwrap()
        .to_owned();
    annotate(&env, FLOW, "main", "connectflow.dev/overwrite", "wrong");
    assert_eq!(
        condition(&reconcile_now(&env, FLOW, "main"), "Ready")["reason"],
        "Conflict"
    );
    annotate(&env, FLOW, "main", "connectflow.dev/overwrite", &hash);
    env.wait_ready(FLOW, "main");
    assert!(live(&env, "main").contains("Howdy") && kept(&env)[0].contains("Hey"));
}

#[test]
fn the_hold_tag_stops_every_write() {
    let env = start(any_service(), &flow("main", "Hello"));
    env.instance.tag("main", HOLD_TAG, "incident").unwrap();
    env.instance.edit("main", "Hello", "We are closed").unwrap();
    assert_eq!(
        condition(&env.wait_reason(FLOW, "main", "Held"), "Drifted")["status"],
        "True"
    );
    env.apply(&flow("main", "Goodbye"));
    env.wait_reason(FLOW, "main", "Held");
    env.delete(FLOW, "main");
    env.wait_for(FLOW, "main", "the held deletion", |object| {
        message(object).contains("we will delete")
    });
    assert!(
        env.emulator
            .calls()
            .iter()
            .all(|call| call.operation != "ListFlowAssociations"),
        "a held deletion scans for users"
    );
    assert_eq!(take_writes(&env), [""; 0]);
    env.instance.untag("main", HOLD_TAG).unwrap();
    env.wait_gone(FLOW, "main");
    assert!(
        kept(&env)[0].contains("We are closed"),
        "the revision outlives its object"
    );
}

#[test]
fn a_write_reads_first_even_if_no_sweep_has_run() {
    let env = start(
        Env::builder().args(["--drift-interval=1h"]).start(),
        &flow("main", "Hello"),
    );
    env.instance.edit("main", "Hello", "Hi").unwrap();
    env.apply(&flow("main", "Goodbye"));
    env.wait_ready(FLOW, "main");
    let calls = env
        .emulator
        .calls()
        .into_iter()
        .filter(|call| call.resource.is_some());
    let calls: Vec<_> = calls.map(|call| (call.operation, call.qualifier)).collect();
    let saved = Some("$SAVED".to_owned());
    assert_eq!(
        calls,
        [
            ("DescribeContactFlow", saved),
            ("UpdateContactFlowContent", None),
            ("DescribeContactFlow", None)
        ]
    );
    assert!(kept(&env)[0].contains("Hi"));
}

#[test]
fn ten_revisions_are_kept() {
    let env = start(
        Env::builder().args(["--drift-interval=50ms"]).start(),
        &flow("main", "Hello"),
    );
    let mut done = 0;
    let mut kept_after = |edits: &[u32]| -> Vec<u32> {
        for n in edits {
            env.instance
                .edit("main", "Hello", &format!("Edit {n}."))
                .unwrap();
            done += 1;
            wait_corrections(&env, done);
        }
        let number = |content: &String| (1..=14).find(|n| content.contains(&format!("Edit {n}.")));
        kept(&env).iter().map(|it| number(it).unwrap()).collect()
    };
    assert_eq!(
        kept_after(&[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 5]),
        [3, 4, 6, 7, 8, 9, 10, 11, 12, 5]
    );
    assert_eq!(kept_after(&[13]), [4, 6, 7, 8, 9, 10, 11, 12, 5, 13]);

    // One that somebody has deleted no longer counts.
    let sixth = &revisions(&env, "main")[1]["metadata"]["name"];
    env.kubectl(["delete", "controllerrevision", sixth.as_str().unwrap()]);
    assert_eq!(kept_after(&[14]), [4, 7, 8, 9, 10, 11, 12, 5, 13, 14]);

    // Nor does one that is marked to be kept, even once its edit is made again.
    let oldest = &revisions(&env, "main")[0]["metadata"]["name"];
    let (oldest, keep) = (oldest.as_str().unwrap(), "connectflow.dev/keep=yes");
    env.kubectl(["annotate", "controllerrevision", oldest, keep]);
    assert_eq!(kept_after(&[1, 2]), [4, 8, 9, 10, 11, 12, 5, 13, 14, 1, 2]);
    assert_eq!(kept_after(&[4, 3]), [9, 10, 11, 12, 5, 13, 14, 1, 2, 4, 3]);
}

#[test]
fn edits_do_not_push_out_the_backup_of_a_deletion() {
    let env = start(any_service(), &flow("main", "First life"));
    env.kubectl(["delete", "contactflow", "main"]);
    let env = start(env, &flow("main", "Hello"));
    for n in 1..=11 {
        (env.instance.edit("main", "Hello", &format!("Edit {n}."))).unwrap();
        wait_corrections(&env, n);
    }
    let kept = kept(&env);
    assert!(
        kept.len() == 11 && kept[0].contains("First life"),
        "{kept:?}"
    );
}

#[test]
fn an_edit_that_is_made_again_after_a_change_in_git_has_that_as_its_base() {
    let env = start(any_service(), &flow("main", "One"));
    for (done, text) in ["One", "Two"].into_iter().enumerate() {
        env.apply(&flow("main", text));
        eventually("the record", || {
            let selector = "-l=connectflow.dev/applied=main";
            let record = env.kubectl(["get", "controllerrevisions", selector, "-o=json"]);
            record.contains(text).then_some(())
        });
        env.instance.edit("main", text, "Edited").unwrap();
        wait_corrections(&env, done + 1);
        let [backup] = &revisions(&env, "main")[..] else {
            panic!("not one backup")
        };
        assert!(backup["data"]["base"].to_string().contains(text));
    }
}

#[test]
fn a_new_backup_ranks_above_one_that_was_restored_while_the_controller_ran() {
    let env = start(any_service(), &flow("main", "Hello"));
    let labels = json!({"connectflow.dev/object": "main", "connectflow.dev/kind": FLOW});
    let restored = json!({
        "apiVersion": "apps/v1",
        "kind": "ControllerRevision",
        "metadata": {"name": "restored", "labels": labels},
        // As if by a clock that was far ahead.
        "revision": 1_i64 << 50,
        "data": {"content": "{}"},
    });
    env.apply(&restored.to_string());
    env.instance.edit("main", "Hello", "Edited").unwrap();
    wait_corrections(&env, 1);
    let edited: Vec<_> = kept(&env).iter().map(|it| it.contains("Edited")).collect();
    assert_eq!(edited, [false, true]);
}

#[test]
fn if_the_content_cannot_be_kept_it_is_not_overwritten() {
    let env = start(any_service(), &flow("main", "Hello"));
    // With no controller manager to fill in its status, a quota refuses all that it counts.
    env.kubectl([
        "create",
        "quota",
        "none",
        "--hard=count/controllerrevisions.apps=0",
    ]);
    let quota = json!({"status": {"hard": {"count/controllerrevisions.apps": "0"}, "used": {"count/controllerrevisions.apps": "0"}}});
    env.kubectl([
        "patch",
        "quota",
        "none",
        "--subresource=status",
        "--type=merge",
        "-p",
        &quota.to_string(),
    ]);
    env.instance.edit("main", "Hello", "Hi").unwrap();
    assert_says(
        &env.wait_reason(FLOW, "main", "ProgressingWithRetry"),
        &["Cannot keep"],
    );
    assert_eq!(take_writes(&env), [""; 0]);
    env.kubectl(["delete", "quota", "none"]);
    wait_live(&env, "main", "Hello");
}

#[test]
fn what_reads_back_unequal_is_rejected_and_not_written_again() {
    let env = start(any_service(), &flow("main", "Hello"));
    env.emulator.after_each_call(|emulator, call| {
        if call.operation == "UpdateContactFlowContent" {
            emulator
                .instance()
                .edit("main", "Goodbye", "GOODBYE")
                .unwrap();
        }
    });
    env.apply(&flow("main", "Goodbye"));
    assert_says(
        &env.wait_reason(FLOW, "main", "Rejected"),
        &["action \"say\"", "GOODBYE"],
    );
    env.controller().restart();
    reconcile_now(&env, FLOW, "main");
    sweeps(&env, 2);
    // The first time, it could have been a designer's edit in the same moment.
    assert_eq!(take_writes(&env), ["UpdateContactFlowContent"; 2]);
}

#[test]
fn one_search_serves_all_and_describe_takes_over_when_it_returns_no_content() {
    let env = on(Config::default()).start();
    env.apply(
        &(0..12)
            .map(|n| flow(&format!("flow-{n}"), "Hello"))
            .collect::<String>(),
    );
    (0..12).for_each(|n| drop(env.wait_ready(FLOW, &format!("flow-{n}"))));
    let describes_in_a_sweep = || {
        sweeps(&env, 1);
        env.emulator.clear_calls();
        sweeps(&env, 1);
        env.emulator
            .calls()
            .iter()
            .filter(|call| call.operation == "DescribeContactFlow")
            .count()
    };
    assert_eq!(describes_in_a_sweep(), 0);
    env.emulator
        .configure(|config| config.quirks.search_omits_content = true);
    assert!(describes_in_a_sweep() >= 12);
    env.instance.edit("flow-7", "Hello", "Hi").unwrap();
    wait_live(&env, "flow-7", "Hello");
}

#[test]
fn neither_a_stale_search_nor_a_failed_read_is_drift() {
    let env = start(on(Config::default()).start(), &reporting("Hello"));
    sweeps(&env, 1);
    env.emulator.configure(|config| {
        (config.quirks, config.search_lag) = (
            Quirks::default().with(Quirk::SearchLags),
            Duration::from_secs(3600),
        )
    });
    env.apply(&reporting("Goodbye"));
    let before = env.wait_ready(FLOW, "main");
    sweeps(&env, 2);
    env.emulator.clear_calls();
    env.emulator
        .inject(Fault::new(Effect::Internal).operation("Describe*"));
    eventually("failed reads", || {
        (env.emulator
            .calls()
            .iter()
            .filter(|call| call.status == 500)
            .count()
            > 5)
        .then_some(())
    });
    assert_eq!((env.get(FLOW, "main"), take_writes(&env)), (before, vec![]));
    assert!(
        env.events("main")
            .iter()
            .all(|event| event["type"] == "Normal")
    );
}

#[test]
fn consent_to_undo_one_deletion_does_not_cover_the_next() {
    let env = start(any_service(), &reporting("Hello"));
    for text in ["Hi", "Hey"] {
        env.instance.delete("main").unwrap();
        env.apply(&reporting(text));
        let missing = env.wait_reason(FLOW, "main", "Missing");
        let hash = message(&missing).rsplit('=').next().unwrap();
        annotate(&env, FLOW, "main", "connectflow.dev/overwrite", hash);
        env.wait_ready(FLOW, "main");
    }
}

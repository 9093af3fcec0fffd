//! No apply overwrites what we did not write, or leaves half a change.

use connectflow_emulator::{Effect, Fault, HOLD_TAG};
use serde_json::json;

use super::{pass, play, saying};
use crate::console::with_note;
use crate::rig::Policies;
use crate::specs::{self, with};

#[test]
fn an_emergency_edit_stays_until_someone_consents_and_the_same_edit_needs_new_consent() {
    play(Policies::SAFE, async |rig| {
        rig.deploy("a", saying("text 1")).await;
        for _ in 0..2 {
            rig.console(|it| it.edit("a", "text 1", "outage").unwrap());
            pass(600).await;
            assert!(rig.hears("a").contains("outage"));
            assert_eq!(
                rig.object("a").unwrap()["status"]["drift"][0]["live"],
                "outage"
            );
            rig.consent("a");
            rig.until("the overwrite", || rig.hears("a").contains("text 1"))
                .await;
            assert!(rig.backups().contains("outage"));
            pass(1).await;
        }
    });
}

#[test]
fn a_conflict_says_which_side_changed_what_even_after_the_object_was_pruned() {
    play(Policies::SAFE, async |rig| {
        rig.deploy("a", saying("text 1")).await;
        rig.console(|it| it.edit("a", "text 1", "outage").unwrap());
        rig.delete("a");
        let mut changed = saying("text 1");
        changed["actions"][1]["id"] = "end".into();
        changed["actions"][0]["next"] = "end".into();
        rig.apply("a", changed);
        let message = rig.reaches("a", "Conflict").await;
        let (in_connect, in_git) = message.split_once("Git changes").unwrap();
        assert!(
            in_connect.contains("\"outage\", not \"text 1\"") && !in_connect.contains("end"),
            "{message}"
        );
        assert!(
            in_git.contains("0: next; 1: removed; end: added"),
            "{message}"
        );
        assert_eq!(
            rig.object("a").unwrap()["status"]["drift"]
                .as_array()
                .unwrap()
                .len(),
            1
        );
    });
}

#[test]
fn a_conflict_ends_when_git_has_taken_the_edit_in_beside_its_own_change() {
    play(Policies::SAFE, async |rig| {
        rig.deploy("a", saying("text 1")).await;
        rig.console(|it| it.edit("a", "text 1", "outage").unwrap());
        for (text, reason) in [("text 1", "Conflict"), ("outage", "Succeeded")] {
            let mut changed = saying(text);
            changed["actions"][1]["id"] = "the-end".into();
            changed["actions"][0]["next"] = "the-end".into();
            rig.apply("a", changed);
            rig.reaches("a", reason).await;
            assert!(rig.hears("a").contains("outage"));
            assert_eq!(rig.hears("a").contains("the-end"), reason == "Succeeded");
        }
        // An alert follows this event, and here no edit was lost.
        pass(1).await;
        let events = &rig.cluster.state().events;
        assert!(events.iter().all(|(_, it)| it.reason != "DriftCorrected"));
    });
}

#[test]
fn a_note_is_kept_even_if_the_last_write_was_not_read_back() {
    play(Policies::SAFE, async |rig| {
        let names: Vec<String> = (0..12).map(|n| format!("flow-{n}")).collect();
        for text in ["text 1", "text 2", "text 3"] {
            names.iter().for_each(|name| rig.apply(name, saying(text)));
            for (serial, name) in names.iter().enumerate() {
                rig.reaches(name, "Succeeded").await;
                if text == "text 2" {
                    rig.console(|it| {
                        it.publish(name, &with_note(&rig.hears(name), serial))
                            .unwrap()
                    });
                }
            }
        }
        assert_eq!(rig.backups().matches("<note").count(), 12);
    });
}

#[test]
fn an_edit_between_a_write_and_its_read_back_is_drift() {
    for (policies, expected) in [
        (Policies::SAFE, "outage"),
        (Policies::DEVELOPMENT, "text 2"),
    ] {
        play(policies, async |rig| {
            rig.deploy("a", saying("text 1")).await;
            let mut is_first = true;
            rig.emulator.after_each_call(move |emulator, call| {
                if call.operation == "UpdateContactFlowContent" && std::mem::take(&mut is_first) {
                    emulator.instance().edit("a", "text 2", "outage").unwrap();
                }
            });
            rig.deploy("a", saying("text 2")).await;
            assert!(rig.hears("a").contains(expected));
            let is_drifted = rig.object("a").unwrap()["status"]["drift"].is_array();
            assert_eq!(is_drifted, !rig.backups().contains("outage"));
        });
    }
}

#[test]
fn swapped_names_write_nothing() {
    play(Policies::SAFE, async |rig| {
        let named = |text, name| with(saying(text), json!({"displayName": name}));
        rig.deploy("a", named("text a", "One")).await;
        rig.deploy("b", named("text b", "Two")).await;
        rig.emulator.clear_calls();
        rig.apply("a", named("text c", "Two"));
        rig.apply("b", named("text d", "One"));
        rig.reaches("a", "NameTaken").await;
        rig.reaches("b", "NameTaken").await;
        assert!(rig.emulator.calls().iter().all(|call| !call.is_write));
        rig.apply("b", named("text d", "Three"));
        rig.reaches("a", "Succeeded").await;
    });
}

#[test]
fn a_refused_edit_is_undone_and_its_retries_disturb_nothing() {
    play(Policies::SAFE, async |rig| {
        rig.deploy("a", with(saying("text 1"), json!({"description": "Old"})))
            .await;
        let before = rig.resource("a");
        let more = json!({"displayName": "New", "description": "New", "tags": {"team": "cx"}});
        let mut spec = with(saying("text 2"), more.clone());
        specs::spoil(&mut spec, false);
        rig.apply("a", spec);
        rig.reaches("a", "Rejected").await;
        assert_eq!(rig.resource("a"), before);
        rig.take_writes();
        pass(900).await;
        assert_eq!(
            (
                rig.take_writes(),
                rig.object("a").unwrap()["status"].get("drift")
            ),
            (vec![], None)
        );
        rig.deploy("a", with(saying("text 3"), more)).await;
    });
}

#[test]
fn a_queue_whose_second_call_fails_is_put_back_or_finished() {
    for (effect, times, reason) in [
        (Effect::AccessDenied, 1000, "AccessDenied"),
        (Effect::Internal, 12, "Succeeded"),
    ] {
        play(Policies::SAFE, async |rig| {
            rig.deploy("hours", specs::hours("Asia/Tokyo")).await;
            rig.deploy("queue", specs::queue("text 1", 1)).await;
            let before = rig.resource("queue");
            rig.emulator.inject(
                Fault::new(effect)
                    .operation("UpdateQueueOutboundCallerConfig")
                    .times(times),
            );
            rig.apply("queue", specs::queue("text 2", 2));
            rig.reaches("queue", reason).await;
            assert_eq!(rig.resource("queue") == before, reason == "AccessDenied");
        });
    }
}

#[test]
fn a_deleted_flow_is_missing_until_a_new_one_is_asked_for() {
    play(Policies::SAFE, async |rig| {
        rig.deploy("a", saying("text")).await;
        rig.console(|it| it.delete("a").unwrap());
        rig.reaches("a", "Missing").await;
        rig.emulator.inject(
            Fault::new(Effect::LostReply)
                .operation("CreateContactFlow")
                .times(1),
        );
        rig.consent("a");
        rig.reaches("a", "Succeeded").await;
        assert_eq!(rig.instance.flows().len(), 1);
    });
}

#[test]
fn events_say_what_changed() {
    play(Policies::SAFE, async |rig| {
        rig.deploy("a", saying("text 1")).await;
        rig.deploy("a", with(saying("text 2"), json!({"displayName": "Main"})))
            .await;
        pass(1).await;
        let notes: Vec<String> = rig
            .cluster
            .state()
            .events
            .iter()
            .map(|it| it.1.note.clone())
            .collect();
        assert_eq!(
            notes,
            [
                "Created the flow \"a\".",
                "Renamed it to \"Main\".",
                "Updated the content (0: text)."
            ]
        );
    });
}

#[test]
fn a_version_that_is_cut_as_its_module_changes_is_never_used_and_waits_for_a_hold() {
    play(Policies::DEVELOPMENT, async |rig| {
        rig.deploy("module", specs::module("text 1", &[""; 0]))
            .await;
        let (watchdog, mut is_first) = (rig.watchdog.clone(), true);
        rig.emulator.after_each_call(move |emulator, call| {
            if call.operation == "CreateContactFlowModuleVersion" && std::mem::take(&mut is_first) {
                emulator
                    .instance()
                    .edit("module", "text 1", "outage")
                    .unwrap();
                emulator
                    .instance()
                    .tag("module", HOLD_TAG, "incident")
                    .unwrap();
                watchdog.lock().look();
            }
        });
        rig.apply("version", specs::version());
        rig.reaches("version", "Held").await;
        assert_eq!(
            rig.object("version").unwrap()["status"].get("version"),
            None
        );
        rig.console(|it| it.untag("module", HOLD_TAG).unwrap());
        rig.reaches("version", "Succeeded").await;
        let versions = rig.instance.module("module").unwrap().versions;
        assert_eq!(versions.iter().map(|it| it.number).collect::<Vec<_>>(), [2]);
    });
}

#[test]
fn a_consent_that_was_used_does_not_come_back_with_its_object() {
    play(Policies::SAFE, async |rig| {
        rig.deploy("a", saying("text 1")).await;
        rig.console(|it| it.edit("a", "text 1", "outage").unwrap());
        pass(120).await;
        rig.consent("a");
        pass(10).await;
        assert!(rig.hears("a").contains("text 1"));
        let annotations = rig.object("a").unwrap()["metadata"]["annotations"].take();
        let used = annotations[specs::OVERWRITE].as_str().unwrap();

        rig.console(|it| it.edit("a", "text 1", "outage").unwrap());
        rig.delete("a");
        rig.gone("a").await;
        rig.apply("a", saying("text 1"));
        rig.annotate("a", specs::OVERWRITE, used);
        pass(120).await;
        assert!(rig.hears("a").contains("outage"));
    });
}

#[test]
fn no_caller_is_sent_to_a_flow_that_has_yet_to_be_restored() {
    play(Policies::SAFE, async |rig| {
        let archived = specs::with(saying("text 1"), serde_json::json!({"state": "ARCHIVED"}));
        rig.deploy("b", archived).await;
        rig.deploy("a", saying("text 2")).await;
        rig.apply("b", specs::flow("text 1", &["flow:c"]));
        rig.apply("a", specs::flow("text 3", &["flow:b"]));
        let message = rig.reaches("a", "DependencyNotReady").await;
        assert!(message.contains("has yet to be restored"), "{message}");

        rig.deploy("c", saying("text 4")).await;
        rig.reaches("a", "Succeeded").await;
    });
}

#[test]
fn a_lint_error_is_reported_as_that_and_never_sent() {
    play(Policies::SAFE, async |rig| {
        rig.deploy("a", saying("text 1")).await;
        let mut spoilt = saying("text 2");
        specs::spoil(&mut spoilt, true);
        rig.apply("a", spoilt);
        let message = rig.reaches("a", "InvalidSpec").await;
        assert!(message.contains("error-branches"), "{message}");
        assert!(rig.hears("a").contains("text 1"));
    });
}

#[test]
fn a_live_flow_is_not_pointed_at_a_cycle_that_cannot_be_finished() {
    play(Policies::SAFE, async |rig| {
        rig.deploy("a", saying("text 1")).await;
        let mut refused = specs::flow("text 3", &["flow:b"]);
        specs::spoil(&mut refused, false);
        rig.apply("b", specs::flow("text 2", &["flow:c"]));
        rig.apply("c", refused);
        pass(120).await;
        rig.apply("a", specs::flow("text 4", &["flow:b"]));
        pass(120).await;
        let message = rig.reaches("a", "DependencyNotReady").await;
        assert!(message.contains("is still a stub"), "{message}");
        assert!(rig.hears("a").contains("text 1"));
    });
}

#[test]
fn a_stub_that_loses_its_object_still_keeps_its_cycle_unready() {
    play(Policies::SAFE, async |rig| {
        let mut refused = specs::flow("text 1", &["flow:c"]);
        specs::spoil(&mut refused, false);
        rig.apply("a", refused);
        rig.apply("b", specs::flow("text 2", &["flow:a"]));
        rig.apply("c", specs::flow("text 3", &["flow:b"]));
        pass(120).await;
        rig.delete("a");
        pass(120).await;
        rig.reaches("b", "DependencyNotReady").await;
        rig.reaches("c", "DependencyNotReady").await;
    });
}

#[test]
fn a_prompt_is_uploaded_only_when_its_source_changes() {
    play(Policies::DEVELOPMENT, async |rig| {
        rig.apply("a", specs::flow("text", &["prompt:prompt"]));
        rig.reaches("a", "DependencyNotReady").await;
        rig.deploy("prompt", specs::prompt(1)).await;
        rig.reaches("a", "Succeeded").await;
        assert!(
            rig.hears("a")
                .contains(&rig.resource("prompt").unwrap().arn)
        );
        rig.take_writes();

        rig.deploy("prompt", specs::prompt(2)).await;
        rig.fuse.blow_after(0);
        pass(4000).await;
        assert_eq!(rig.take_writes(), ["UpdatePrompt", "TagResource"]);

        rig.delete("prompt");
        assert!(rig.reaches("prompt", "InUse").await.contains("flow \"a\""));
    });
}

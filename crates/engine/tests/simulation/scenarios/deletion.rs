//! No deletion harms a caller.

use connectflow_emulator::{Effect, Fault, Use};
use connectflow_engine::STUB_ACTION;
use serde_json::json;

use super::{pass, play, saying};
use crate::rig::{Policies, Rig};
use crate::specs::{self, REQUESTED_AT, with};

#[test]
fn a_prune_that_is_reverted_costs_only_tags_and_shows_as_retained_meanwhile() {
    play(Policies::SAFE, async |rig| {
        let all = [
            ("hours", specs::hours("Asia/Tokyo")),
            ("queue", specs::queue("text", 5)),
            ("module", specs::module("text", &["flow:b"])),
            ("version", specs::version()),
            ("alias", specs::alias()),
            (
                "a",
                specs::flow("text", &["flow:b", specs::MODULE_KEY, specs::QUEUE_KEY]),
            ),
            ("b", specs::flow("text", &["flow:a"])),
            ("shortcut", specs::shortcut("a")),
        ];
        let apply_all = async || {
            all.iter()
                .for_each(|(name, spec)| rig.apply(name, spec.clone()));
            let mut arns = Vec::new();
            for (name, _) in &all {
                rig.reaches(name, "Succeeded").await;
                arns.push(rig.object(name).unwrap()["status"]["arn"].clone());
            }
            arns
        };
        let arns = apply_all().await;
        rig.take_writes();
        all.iter().for_each(|(name, _)| rig.delete(name));
        rig.fuse.blow_after(0);
        rig.until("the count", || rig.gauges.retained.lock().len() == 6)
            .await;
        assert_eq!(apply_all().await, arns);
        assert_eq!(rig.take_writes(), ["TagResource"; 6]);
        rig.until("the count", || rig.gauges.retained.lock().is_empty())
            .await;
    });
}

#[test]
fn a_number_saves_a_flow_whose_deletion_waits_for_the_quota() {
    play(Policies::DEVELOPMENT, async |rig| {
        let names: Vec<String> = (0..30).map(|n| format!("flow-{n}")).collect();
        names
            .iter()
            .for_each(|name| rig.apply(name, saying("text")));
        rig.until("the flows", || rig.instance.flows().len() == 30)
            .await;
        pass(5).await;
        names.iter().for_each(|name| rig.delete(name));
        rig.until("the first to go", || rig.instance.flows().len() < 30)
            .await;
        let queued = rig.instance.flows();
        for flow in &queued {
            rig.instance
                .add_user(Use::VoiceNumber, &flow.name, &flow.id)
                .unwrap();
        }
        pass(200).await;
        // Those that had read the numbers in the same instant cannot be stopped.
        assert!(
            rig.instance.flows().len() + 5 >= queued.len(),
            "{} are left",
            rig.instance.flows().len()
        );
    });
}

#[test]
fn each_retry_of_a_deletion_reads_the_numbers_and_a_scan_lives_for_a_minute() {
    for (how, unseen_for) in [(Use::VoiceNumber, 0), (Use::TaskTemplate, 65)] {
        play(Policies::DEVELOPMENT, async |rig| {
            rig.deploy("a", saying("text")).await;
            rig.emulator
                .inject(Fault::new(Effect::Internal).operation("DeleteContactFlow"));
            rig.delete("a");
            rig.reaches("a", "ProgressingWithRetry").await;
            rig.instance.add_user(how, "late", "a").unwrap();
            pass(unseen_for).await;
            rig.emulator.clear_faults();
            assert!(rig.reaches("a", "InUse").await.contains("late"));
        });
    }
}

#[test]
fn every_kind_of_user_that_can_be_listed_stops_a_deletion() {
    for how in Use::ALL.iter().filter(|how| **how != Use::Unseen) {
        play(Policies::DEVELOPMENT, async |rig| {
            rig.deploy("hours", specs::hours("Asia/Tokyo")).await;
            rig.deploy("a", saying("text")).await;
            let (name, spec) = match how.targets()[0].to_string().as_str() {
                "hours" => ("hours", specs::hours("Asia/Tokyo")),
                "queue" => ("queue", specs::queue("text", 1)),
                "module" => ("module", specs::module("text", &[""; 0])),
                "quick-connect" => ("shortcut", specs::shortcut("a")),
                _ => ("b", saying("text")),
            };
            rig.deploy(name, spec).await;
            let user = rig.console(|it| it.add_user(*how, "the user", name).unwrap());
            rig.delete(name);
            let message = rig.reaches(name, "InUse").await;
            assert!(
                message.contains("will be deleted when that use ends"),
                "{how:?}: {message}"
            );
            rig.console(|it| it.delete(&user.id).unwrap());
            rig.gone(name).await;
        });
    }
}

#[test]
fn a_deletion_that_waits_goes_on_applying_the_spec_and_can_be_undone() {
    play(Policies::DEVELOPMENT, async |rig| {
        rig.deploy("a", saying("text 1")).await;
        let id = rig.resource("a").unwrap().id;
        rig.instance
            .add_user(Use::VoiceNumber, "+15550100", "a")
            .unwrap();
        rig.delete("a");
        assert!(
            rig.reaches("a", "InUse")
                .await
                .starts_with("To undo this deletion")
        );
        rig.apply("a", saying("text 2"));
        rig.until("the edit", || rig.hears("a").contains("text 2"))
            .await;
        rig.apply(
            "a",
            with(saying("text 2"), json!({"deletionPolicy": "Retain"})),
        );
        rig.gone("a").await;
        rig.deploy("a", saying("text 2")).await;
        assert_eq!(rig.resource("a").unwrap().id, id);
    });
}

#[test]
fn a_deletion_keeps_the_content_the_draft_and_all_that_names_the_flow() {
    play(Policies::DEVELOPMENT, async |rig| {
        let more = json!({"displayName": "Main", "description": "Ours", "tags": {"team": "cx"}});
        rig.deploy("a", with(saying("text 1"), more)).await;
        let live = rig.resource("a").unwrap();
        rig.console(|it| {
            it.save_draft("Main", &rig.hears("Main").replace("text 1", "<2> draft"))
                .unwrap()
        });
        rig.delete("a");
        rig.gone("a").await;
        let [(_, draft), (_, published)] = &rig.cluster.state().backups.clone()[..] else {
            panic!("{}", rig.backups());
        };
        assert!(
            draft.draft && draft.content.contains("<2>") && published.content.contains("text 1")
        );
        assert_eq!(
            (&*published.name, &*published.description),
            ("Main", "Ours")
        );
        assert_eq!((&published.arn, &published.tags), (&live.arn, &live.tags));
    });
}

/// Two flows that refer to each other, in an instance that will delete neither.
async fn stuck_cycle(rig: &Rig) -> [String; 2] {
    rig.apply("a", specs::flow("text a", &["flow:b"]));
    rig.deploy("b", specs::flow("text b", &["flow:a"])).await;
    rig.reaches("a", "Succeeded").await;
    let users = ["a", "b"].map(|name| {
        rig.instance
            .add_user(Use::Unseen, &format!("of {name}"), name)
            .unwrap()
            .id
    });
    ["a", "b"].iter().for_each(|name| rig.delete(name));
    rig.until("a stub", || rig.hears("a").contains(STUB_ACTION))
        .await;
    users
}

#[test]
fn an_emptied_cycle_gets_its_content_back_and_is_not_emptied_again_unasked() {
    for crashes in [false, true] {
        play(Policies::DEVELOPMENT, async |rig| {
            let users = stuck_cycle(rig).await;
            if crashes {
                rig.fuse.blow_after(0);
            }
            pass(120).await;
            assert!(rig.hears("a").contains("text a") && rig.hears("b").contains("text b"));
            rig.take_writes();
            pass(900).await;
            assert_eq!(rig.take_writes(), [""; 0]);

            users.iter().for_each(|id| rig.instance.delete(id).unwrap());
            rig.emulator
                .configure(|it| it.quirks.refuses_deleting_referenced = true);
            rig.annotate("a", REQUESTED_AT, "now");
            rig.annotate("b", REQUESTED_AT, "now");
            rig.until("the deletion", || rig.instance.flows().is_empty())
                .await;
        });
    }
}

#[test]
fn retaining_an_emptied_flow_puts_its_content_back_first() {
    play(Policies::DEVELOPMENT, async |rig| {
        stuck_cycle(rig).await;
        rig.apply(
            "a",
            with(
                specs::flow("text a", &["flow:b"]),
                json!({"deletionPolicy": "Retain"}),
            ),
        );
        rig.gone("a").await;
        assert!(rig.hears("a").contains("text a"));
    });
}

#[test]
fn a_flow_that_cannot_be_read_is_named_by_a_deletion_and_stops_no_create() {
    play(Policies::DEVELOPMENT, async |rig| {
        let broken = rig.create_foreign("Foreign and broken");
        rig.emulator
            .inject(Fault::new(Effect::Internal).resource(&broken.id));
        rig.deploy("a", saying("text")).await;
        rig.delete("a");
        rig.reaches("a", "ProgressingWithRetry").await;
        for _ in 0..100 {
            pass(3).await;
            assert!(
                rig.reaches("a", "ProgressingWithRetry")
                    .await
                    .contains("Foreign and broken")
            );
        }
        rig.emulator.clear_faults();
        rig.gone("a").await;
    });
}

#[test]
fn a_deletion_names_the_iam_action_that_it_lacks() {
    play(Policies::DEVELOPMENT, async |rig| {
        rig.deploy("a", saying("text")).await;
        rig.emulator
            .inject(Fault::new(Effect::AccessDenied).operation("ListRules"));
        rig.delete("a");
        assert!(
            rig.reaches("a", "AccessDenied")
                .await
                .contains("connect:ListRules")
        );
    });
}

#[test]
fn a_scan_waits_out_throttling() {
    play(Policies::DEVELOPMENT, async |rig| {
        rig.deploy("a", saying("text")).await;
        let throttling = Fault::new(Effect::Throttle).operation("ListRules");
        rig.emulator.inject(throttling.times(7));
        rig.delete("a");
        rig.gone("a").await;
        let events = &rig.cluster.state().events;
        assert!(events.iter().all(|(_, it)| !it.is_warning), "{events:?}");
    });
}

#[test]
fn a_refused_deletion_tells_of_an_edit_once_however_often_it_is_tried() {
    play(Policies::SAFE, async |rig| {
        let spec = with(saying("text"), json!({"deletionPolicy": "Delete"}));
        rig.deploy("a", spec).await;
        let id = rig.resource("a").unwrap().id;
        rig.instance.add_user(Use::Unseen, "campaign", &id).unwrap();
        rig.console(|it| it.edit("a", "text", "<1> text").unwrap());
        rig.delete("a");
        pass(600).await;
        let attempts = rig.emulator.calls().into_iter();
        let attempts = attempts.filter(|it| it.operation == "DeleteContactFlow");
        assert!(attempts.count() > 3);
        let events = &rig.cluster.state().events;
        let reports = events.iter().filter(|(_, it)| it.reason == "DriftDetected");
        assert_eq!(reports.count(), 1);
    });
}

#[test]
fn an_opened_cycle_waits_for_a_slow_scan_and_keeps_a_note_on_its_stub() {
    play(Policies::DEVELOPMENT, async |rig| {
        (rig.emulator).configure(|it| it.quirks.refuses_deleting_referenced = true);
        rig.apply("a", specs::flow("text", &["flow:b"]));
        rig.deploy("b", specs::flow("text", &["flow:a"])).await;
        rig.reaches("a", "Succeeded").await;
        (0..70).for_each(|n| drop(rig.create_foreign(&format!("foreign {n}"))));
        ["a", "b"].iter().for_each(|name| rig.delete(name));
        let is_opened = || (rig.hears("a") + &rig.hears("b")).contains(STUB_ACTION);
        rig.until("the cycle to be opened", is_opened).await;
        let is_stub = |name: &&str| rig.hears(name).contains(STUB_ACTION);
        let stub = ["a", "b"].into_iter().find(is_stub).unwrap();
        let noted = crate::console::with_note(&rig.hears(stub), 1);
        rig.console(|it| it.publish(stub, &noted).unwrap());
        // The restart loses the scan, and the next takes longer than a flow may stay empty.
        rig.fuse.blow_after(0);
        rig.gone("a").await;
        rig.gone("b").await;
        let backups = rig.cluster.state().backups.clone();
        let note = backups.iter().find(|it| it.1.content.contains("<note 1>"));
        assert!(note.is_some_and(|it| !it.1.deleted), "{}", rig.backups());
    });
}

#[test]
fn a_cycle_stays_open_while_one_of_its_flows_waits_for_a_later_scan() {
    for later in ["a", "b"] {
        play(Policies::DEVELOPMENT, async |rig| {
            (rig.emulator).configure(|it| it.quirks.refuses_deleting_referenced = true);
            rig.apply("a", specs::flow("text", &["flow:b"]));
            rig.deploy("b", specs::flow("text", &["flow:a"])).await;
            rig.reaches("a", "Succeeded").await;
            // A scan takes longer than a flow may stay empty.
            (0..90).for_each(|n| drop(rig.create_foreign(&format!("foreign {n}"))));
            ["a", "b"].iter().for_each(|name| rig.delete(name));
            pass(30).await;
            rig.annotate(later, REQUESTED_AT, "now");
            rig.gone("a").await;
            rig.gone("b").await;
        });
    }
}

#[test]
fn a_routing_profile_stays_while_a_user_has_it_and_keeps_its_queue() {
    play(Policies::DEVELOPMENT, async |rig| {
        rig.apply("hours", specs::hours("UTC"));
        rig.apply("queue", specs::queue("text", 1));
        rig.deploy("profile", specs::profile(&[specs::QUEUE_KEY], 1))
            .await;
        let agent = rig.console(|it| it.add_agent("ann", "profile").unwrap());
        rig.emulator.clear_calls();
        rig.delete("queue");
        rig.delete("profile");
        for name in ["profile", "queue"] {
            let message = rig.reaches(name, "InUse").await;
            assert!(message.contains("the users who have it"), "{message}");
        }
        assert!(!rig.emulator.calls().iter().any(|it| it.is_write));
        rig.console(|it| it.delete(&agent.id).unwrap());
        rig.gone("queue").await;
        assert_eq!(rig.take_writes(), ["DeleteRoutingProfile", "DeleteQueue"]);
        assert!(rig.backups().contains("queueConfigs"));
    });
}

//! The lists that have calls of their own.

use connectflow_emulator::{Config, Kind, Limits, Quirks, Use};
use serde_json::{Value, json};

use super::{pass, play, play_on};
use crate::rig::{Policies, Rig};
use crate::specs::{self, holiday, with};

/// With every doubt about lists settled the hard way, or else the easy way.
fn instance(is_strict: bool) -> Config {
    let quirks = Quirks {
        refuses_repeated_association: is_strict,
        refuses_absent_disassociation: is_strict,
        refuses_overlapping_overrides: is_strict,
        refuses_deleting_associated: is_strict,
        refuses_deleting_parent_hours: is_strict,
        override_update_clears: is_strict,
        fills_defaults: is_strict,
        reorders_lists: is_strict,
        ..Quirks::default()
    };
    let limits = Limits {
        quick_connects: 200,
        ..Limits::default()
    };
    Config {
        quirks,
        limits,
        ..Config::default()
    }
}

fn hours(overrides: Value) -> Value {
    with(specs::hours("UTC"), json!({"overrides": overrides}))
}

fn queue(shortcuts: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    let keys = shortcuts
        .into_iter()
        .map(|it| format!("quickconnect:{}", it.as_ref()));
    with(
        specs::queue("text", 1),
        json!({"quickConnectIds": Value::from_iter(keys)}),
    )
}

impl Rig {
    fn holidays(&self) -> Vec<String> {
        let mut names = Vec::from_iter(
            self.instance
                .overrides("hours")
                .into_iter()
                .map(|it| it.name),
        );
        names.sort();
        names
    }

    fn add_holiday(&self, name: &str) {
        let fields = json!({"Name": name, "EffectiveFrom": "2027-05-01", "EffectiveTill": "2027-05-01", "Config": []});
        self.console(|it| it.add_override("hours", fields).unwrap());
    }

    fn shortcuts_shown(&self) -> usize {
        let queue = self.instance.resource(Kind::Queue, "queue").unwrap();
        queue.fields["QuickConnectIds"]
            .as_array()
            .map_or(0, Vec::len)
    }

    fn count_calls(&self, operation: &str) -> usize {
        let calls = self.emulator.calls();
        calls.iter().filter(|it| it.operation == operation).count()
    }

    /// A queue, and a quick connect that its agents see and that leads back to it.
    async fn deploy_ring(&self, order: [&str; 2]) {
        self.deploy("hours", specs::hours("UTC")).await;
        self.deploy(
            "transfer",
            with(super::saying("text"), json!({"type": "QUEUE_TRANSFER"})),
        )
        .await;
        for name in order {
            self.apply(
                name,
                if name == "queue" {
                    queue(["shortcut"])
                } else {
                    specs::shortcut_to_queue()
                },
            );
            pass(5).await;
        }
        for name in order {
            self.reaches(name, "Succeeded").await;
        }
        assert_eq!(self.shortcuts_shown(), 1);
    }
}

#[test]
fn each_change_to_a_holiday_costs_only_its_own_calls() {
    for is_strict in [false, true] {
        play_on(instance(is_strict), Policies::SAFE, async |rig| {
            let described = with(
                holiday("Christmas", 25),
                json!({"description": "Closed", "overrideType": "CLOSED"}),
            );
            let eve = holiday("Eve", 24);
            rig.deploy("hours", hours(json!([described, eve]))).await;
            rig.take_writes();
            let (create, update, delete) = (
                "CreateHoursOfOperationOverride",
                "UpdateHoursOfOperationOverride",
                "DeleteHoursOfOperationOverride",
            );
            let moved = with(holiday("Christmas", 26), json!({"description": "Closed"}));
            for (overrides, writes) in [
                (json!([eve, described]), vec![]),
                (json!([eve, moved]), vec![update]),
                (json!([eve, holiday("Christmas", 26)]), vec![delete, create]),
                (
                    json!([eve, holiday("Boxing Day", 26)]),
                    vec![delete, create],
                ),
                (json!([]), vec![delete, delete]),
            ] {
                rig.deploy("hours", hours(overrides.clone())).await;
                assert_eq!(rig.take_writes(), writes, "{overrides}");
            }
            assert_eq!(rig.holidays(), [""; 0]);
        });
    }
}

#[test]
fn holidays_from_the_console_are_left_alone_until_someone_says_otherwise() {
    play(Policies::SAFE, async |rig| {
        rig.deploy("hours", specs::hours("UTC")).await;
        rig.add_holiday("May Day");
        rig.deploy("hours", specs::hours("Asia/Tokyo")).await;
        pass(4000).await;
        assert_eq!(rig.count_calls("ListHoursOfOperationOverrides"), 0);

        let christmas = json!([holiday("Christmas", 25)]);
        rig.apply("hours", hours(christmas.clone()));
        let message = rig.reaches("hours", "Conflict").await;
        assert!(message.contains("overrides[May Day]"), "{message}");
        assert_eq!(rig.holidays(), ["May Day"]);

        rig.consent("hours");
        rig.reaches("hours", "Succeeded").await;
        assert_eq!(rig.holidays(), ["Christmas"]);
        assert!(rig.backups().contains("May Day"));

        rig.take_writes();
        rig.deploy("hours", specs::hours("Asia/Tokyo")).await;
        assert_eq!(rig.take_writes(), ["UpdateHoursOfOperation"]);
        // A list that has all that Connect has can be set without asking.
        let both = json!([christmas[0], holiday("Eve", 24)]);
        rig.deploy("hours", hours(both)).await;
        assert_eq!(rig.holidays(), ["Christmas", "Eve"]);
    });
}

#[test]
fn a_holiday_that_the_console_removed_does_not_come_back_when_git_changes_it() {
    let described = with(holiday("Christmas", 25), json!({"description": "Closed"}));
    // The first is one update, and the second a removal and an addition.
    let moved = with(described.clone(), holiday("Christmas", 26));
    for changed in [moved, holiday("Christmas", 25)] {
        play(Policies::SAFE, async |rig| {
            rig.deploy("hours", hours(json!([described]))).await;
            rig.console(|it| it.delete("Christmas").unwrap());
            rig.apply("hours", hours(json!([changed])));
            let message = rig.reaches("hours", "Conflict").await;
            assert!(message.contains("overrides[Christmas]"), "{message}");
            pass(600).await;
            assert_eq!(rig.holidays(), [""; 0]);
        });
    }
}

#[test]
fn the_sweep_reads_a_list_hourly_and_reports_an_edit_to_it() {
    play(Policies::SAFE, async |rig| {
        rig.deploy("hours", hours(json!([holiday("Christmas", 25)])))
            .await;
        pass(300).await;
        rig.emulator.clear_calls();
        pass(1800).await;
        assert!(rig.count_calls("ListHoursOfOperationOverrides") <= 1);
        rig.add_holiday("May Day");
        pass(3700).await;
        let drift = &rig.object("hours").unwrap()["status"]["drift"];
        assert_eq!(drift[0]["field"], "overrides[May Day]");
        assert_eq!(rig.holidays(), ["Christmas", "May Day"]);
    });
}

#[test]
fn a_refused_holiday_undoes_the_rest_of_its_change() {
    play_on(instance(true), Policies::SAFE, async |rig| {
        rig.deploy("hours", hours(json!([holiday("Christmas", 25)])))
            .await;
        rig.apply(
            "hours",
            hours(json!([holiday("Eve", 24), holiday("Same day", 24)])),
        );
        rig.reaches("hours", "Rejected").await;
        assert_eq!(rig.holidays(), ["Christmas"]);
    });
}

#[test]
fn hours_wait_for_their_parent_and_are_deleted_before_it() {
    play_on(instance(true), Policies::DEVELOPMENT, async |rig| {
        let parents =
            json!({"parentHoursOfOperationConfigs": [{"hoursOfOperationId": "hours:hours"}]});
        rig.apply("hours-2", with(specs::hours("UTC"), parents));
        rig.reaches("hours-2", "DependencyNotReady").await;
        rig.deploy("hours", hours(json!([holiday("Christmas", 25)])))
            .await;
        rig.reaches("hours-2", "Succeeded").await;
        rig.delete("hours");
        assert!(rig.reaches("hours", "InUse").await.contains("hours-2"));
        rig.delete("hours-2");
        rig.gone("hours").await;
        assert!(rig.backups().contains("Christmas"));
    });
}

#[test]
fn a_queue_takes_120_quick_connects_in_batches_and_survives_a_crash_between_them() {
    play_on(instance(true), Policies::SAFE, async |rig| {
        let names = Vec::from_iter((0..120).map(|number| format!("outside-{number}")));
        rig.console(|it| {
            names
                .iter()
                .for_each(|name| drop(it.add(Kind::QuickConnect, name)))
        });
        rig.deploy("hours", specs::hours("UTC")).await;
        rig.take_writes();
        rig.deploy("queue", queue(&names)).await;
        assert_eq!(rig.take_writes()[1..], ["AssociateQueueQuickConnects"; 3]);
        assert_eq!(rig.shortcuts_shown(), 120);

        // The first write is the intent, and the second the first batch.
        rig.fuse.blow_after(2);
        rig.deploy("queue", queue(&names[..5])).await;
        assert_eq!(rig.take_writes(), ["DisassociateQueueQuickConnects"; 3]);
        assert_eq!(rig.shortcuts_shown(), 5);
    });
}

#[test]
fn a_queue_and_its_own_quick_connect_come_and_go_in_any_order() {
    for (is_strict, order) in [
        (false, ["queue", "shortcut"]),
        (true, ["shortcut", "queue"]),
    ] {
        play_on(instance(is_strict), Policies::DEVELOPMENT, async |rig| {
            rig.deploy_ring(order).await;
            order.iter().for_each(|name| rig.delete(name));
            rig.gone("queue").await;
            rig.gone("shortcut").await;
            assert_eq!(rig.instance.resources(Kind::Queue).len(), 0);
            assert_eq!(rig.instance.resources(Kind::QuickConnect).len(), 0);
        });
    }
}

#[test]
fn a_queue_that_was_emptied_in_vain_gets_its_quick_connects_back() {
    play_on(instance(true), Policies::DEVELOPMENT, async |rig| {
        rig.deploy_ring(["queue", "shortcut"]).await;
        for name in ["queue", "shortcut"] {
            let id = rig.resource(name).unwrap().id;
            rig.console(|it| {
                it.add_user(Use::Unseen, &format!("user of {name}"), &id)
                    .unwrap()
            });
            rig.delete(name);
        }
        pass(300).await;
        assert_eq!(
            rig.take_writes().last(),
            Some(&"AssociateQueueQuickConnects")
        );
        assert_eq!(
            rig.object("queue").unwrap()["status"]["emptied"]["givenUp"],
            true
        );
        assert_eq!(rig.shortcuts_shown(), 1);
    });
}

#[test]
fn a_routing_profile_takes_50_queues_in_batches_and_a_new_priority_as_an_update() {
    for is_strict in [false, true] {
        play_on(instance(is_strict), Policies::SAFE, async |rig| {
            let names = Vec::from_iter((0..60).map(|number| format!("outside-{number}")));
            rig.console(|it| {
                names
                    .iter()
                    .for_each(|name| drop(it.add(Kind::Queue, name)))
            });
            rig.console(|it| it.add(Kind::Queue, "queue"));
            let keys = Vec::from_iter(names.iter().map(|name| format!("queue:{name}")));
            let (add, remove) = (
                "AssociateRoutingProfileQueues",
                "DisassociateRoutingProfileQueues",
            );
            for (spec, writes) in [
                (
                    specs::profile(&keys[..50], 1),
                    [vec!["CreateRoutingProfile"], vec![add; 5]].concat(),
                ),
                (
                    specs::profile(&keys[..50], 2),
                    vec!["UpdateRoutingProfileQueues"; 5],
                ),
                // The profile is full, so only removing first makes room.
                (specs::profile(&keys[10..], 2), vec![remove, add]),
                (specs::profile(&keys[..0], 2), vec![remove; 5]),
            ] {
                rig.deploy("profile", spec).await;
                assert_eq!(rig.take_writes(), writes);
            }
        });
    }
}

#[test]
fn a_refused_change_that_removes_a_holiday_is_undone_and_not_tried_again() {
    play_on(instance(true), Policies::SAFE, async |rig| {
        rig.deploy("hours", hours(json!([holiday("Eve", 24)])))
            .await;
        rig.apply(
            "hours",
            hours(json!([holiday("One", 25), holiday("Other", 25)])),
        );
        assert!(rig.reaches("hours", "Rejected").await.contains("overlap"));
        pass(10).await;
        rig.take_writes();
        pass(900).await;
        assert_eq!(rig.take_writes(), [""; 0]);
        assert_eq!(rig.holidays(), ["Eve"]);
    });
}

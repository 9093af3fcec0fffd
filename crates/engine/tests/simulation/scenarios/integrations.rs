//! The associations of functions and bots.

use connectflow_emulator::{Effect, Fault, Kind};
use serde_json::json;

use super::{pass, play};
use crate::rig::Policies;
use crate::specs::{self, FUNCTION_KEY};

#[test]
fn a_flow_waits_for_its_function_which_then_stays_while_the_flow_does() {
    play(Policies::DEVELOPMENT, async |rig| {
        rig.apply("a", specs::flow("one", &[FUNCTION_KEY]));
        rig.apply("function", json!({}));
        let message = rig.reaches("function", "DependencyNotReady").await;
        assert!(
            message.contains(":function:function does not exist"),
            "{message}"
        );
        rig.reaches("a", "DependencyNotReady").await;
        rig.instance.deploy(Kind::Lambda, "function");
        rig.reaches("a", "Succeeded").await;
        assert_eq!(
            rig.take_writes(),
            ["AssociateLambdaFunction", "CreateContactFlow"]
        );

        rig.delete("function");
        let message = rig.reaches("function", "InUse").await;
        assert!(message.contains("flow \"a\""), "{message}");
        rig.apply("b", specs::flow("two", &[FUNCTION_KEY]));
        let message = rig.reaches("b", "DependencyNotReady").await;
        assert!(message.contains("is being deleted"), "{message}");
        rig.delete("a");
        rig.gone("function").await;
        assert_eq!(
            rig.take_writes(),
            ["DeleteContactFlow", "DisassociateLambdaFunction"]
        );
    });
}

#[test]
fn two_objects_share_a_function_until_the_last_goes() {
    play(Policies::DEVELOPMENT, async |rig| {
        rig.instance.deploy(Kind::Lambda, "function");
        rig.deploy("function", json!({})).await;
        let policies = json!({"adoptionPolicy": "IfEqual", "deletionPolicy": "Delete"});
        rig.deploy(
            "same-function",
            specs::with(specs::same_function(), policies),
        )
        .await;
        rig.delete("function");
        rig.gone("function").await;
        assert_eq!(rig.take_writes(), ["AssociateLambdaFunction"]);
        rig.delete("same-function");
        rig.gone("same-function").await;
        assert_eq!(rig.take_writes(), ["DisassociateLambdaFunction"]);
    });
}

#[test]
fn an_object_for_another_function_does_not_keep_this_one_associated() {
    play(Policies::DEVELOPMENT, async |rig| {
        rig.instance.deploy(Kind::Lambda, "function");
        rig.instance.deploy(Kind::Lambda, "same-function");
        rig.deploy("function", json!({})).await;
        rig.deploy("a", specs::flow("one", &[FUNCTION_KEY])).await;
        rig.delete("function");
        rig.reaches("function", "InUse").await;
        // With no `refs`, it stands for the function of its own name.
        rig.deploy("same-function", json!({})).await;
        rig.take_writes();
        rig.delete("a");
        rig.gone("function").await;
        assert_eq!(
            rig.take_writes(),
            ["DeleteContactFlow", "DisassociateLambdaFunction"]
        );
    });
}

#[test]
fn a_bot_needs_an_arn_and_permissions_and_is_missed_when_it_is_disassociated() {
    play(Policies::SAFE, async |rig| {
        rig.apply("bot", json!({}));
        assert!(
            rig.reaches("bot", "DependencyNotReady")
                .await
                .contains("lex.bot")
        );
        rig.apply(
            "bot",
            specs::bot("arn:aws:lex:us-east-1:123456789012:bot/B"),
        );
        assert!(
            rig.reaches("bot", "InvalidSpec")
                .await
                .contains("bot alias")
        );

        rig.emulator
            .inject(Fault::new(Effect::AccessDenied).operation("AssociateBot"));
        rig.apply("bot", specs::bot(&rig.instance.deploy(Kind::Bot, "Orders")));
        let message = rig.reaches("bot", "AccessDenied").await;
        assert!(message.contains("policy-integrations.json"), "{message}");
        rig.emulator.clear_faults();
        rig.reaches("bot", "Succeeded").await;

        rig.console(|it| it.delete("Orders").unwrap());
        rig.reaches("bot", "Missing").await;
        rig.consent("bot");
        rig.reaches("bot", "Succeeded").await;
        rig.delete("bot");
        rig.gone("bot").await;
        assert_eq!(rig.take_writes(), ["AssociateBot"; 2]);
    });
}

#[test]
fn an_association_whose_reply_was_lost_in_a_crash_is_still_ours() {
    for steps in 1..6 {
        play(Policies::DEVELOPMENT, async |rig| {
            rig.instance.deploy(Kind::Lambda, "function");
            rig.fuse.blow_after(steps);
            rig.deploy("function", json!({})).await;
            pass(5).await;
            rig.delete("function");
            rig.gone("function").await;
            assert_eq!(rig.instance.resources(Kind::Lambda), [], "{steps}");
        });
    }
}

#[test]
fn a_sweep_lists_the_functions_once_and_no_kind_that_has_no_objects() {
    play(Policies::SAFE, async |rig| {
        rig.instance.deploy(Kind::Lambda, "function");
        rig.deploy("function", json!({})).await;
        rig.deploy("same-function", specs::same_function()).await;
        rig.emulator.clear_calls();
        pass(600).await;
        let calls = rig.emulator.calls();
        let count = |part| {
            calls
                .iter()
                .filter(|it| it.operation.contains(part))
                .count()
        };
        assert!(
            (9..=11).contains(&count("ListLambdaFunctions")),
            "{calls:#?}"
        );
        for part in [
            "Bot",
            "Number",
            "Prompt",
            "RoutingProfile",
            "Alias",
            "Version",
        ] {
            assert_eq!(count(part), 0, "{part}");
        }
    });
}

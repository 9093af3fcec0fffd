//! Modules, versions and aliases.

use connectflow_emulator::HOLD_TAG;

use crate::*;

fn released(env: &Env, text: &str) {
    eventually(&format!("prod to run {text}"), || {
        let module = env.instance.module("survey")?;
        let number = module.aliases.first()?.version;
        let reported = env.get(ALIAS, "survey-prod")["status"]["version"] == number;
        module
            .versions
            .iter()
            .find(|it| reported && it.number == number && it.content.contains(text))
            .map(drop)
    });
}

fn start(version: Value) -> Env {
    let env = any_service();
    env.apply(
        &(using("caller", &["module:survey@prod"], json!({})) + &release(version) + &module("One")),
    );
    env.wait_ready(FLOW, "caller");
    env.emulator.clear_calls();
    env
}

fn numbers(env: &Env) -> Vec<u64> {
    env.instance
        .module("survey")
        .unwrap()
        .versions
        .iter()
        .map(|version| version.number)
        .collect()
}

#[test]
fn a_release_rewrites_no_caller_and_a_rollback_is_one_hash() {
    let env = start(json!({}));
    let first = env.get(MODULE, "survey")["status"]["documentSha256"].clone();
    env.apply(&module("Two"));
    released(&env, "Two");
    assert_eq!(
        take_writes(&env),
        [
            "UpdateContactFlowModuleContent",
            "CreateContactFlowModuleVersion",
            "UpdateContactFlowModuleAlias"
        ]
    );
    let (module, alias) = (
        env.instance.module("survey").unwrap(),
        env.wait_ready(ALIAS, "survey-prod"),
    );
    assert_eq!(
        alias["status"]["arn"],
        format!("{}:{}", module.arn, module.aliases[0].id)
    );
    assert_eq!(
        env.get(VERSION, "survey")["status"]["history"][1]["documentSha256"],
        first
    );

    env.apply(&release(json!({"documentSha256": first})));
    released(&env, "One");
    env.controller().restart();
    sweeps(&env, 2);
    assert_eq!(take_writes(&env), ["UpdateContactFlowModuleAlias"]);
}

#[test]
fn a_pin_can_name_a_document_that_is_still_to_come() {
    let env = start(json!({}));
    let file = env.cluster.scratch("module.yaml");
    std::fs::write(&file, module("Two")).unwrap();
    let printed = env
        .connectflow()
        .arg("hash")
        .arg(file)
        .output()
        .unwrap()
        .stdout;
    let hash = String::from_utf8(printed[..64].to_vec()).unwrap();
    env.apply(&release(json!({"documentSha256": hash})));
    assert_says(
        &env.wait_reason(VERSION, "survey", "DependencyNotReady"),
        &[&hash],
    );
    assert_eq!(take_writes(&env), [""; 0]);
    env.apply(&module("Two"));
    released(&env, "Two");
    env.apply(&module("Three"));
    env.wait_ready(MODULE, "survey");
    sweeps(&env, 1);
    assert_eq!(numbers(&env), [1, 2]);
}

#[test]
fn only_our_own_unaliased_versions_are_pruned_and_only_after_the_alias_has_moved() {
    let env = start(json!({"historyLimit": 1}));
    env.instance.point_alias("survey", "theirs", 1).unwrap();
    env.instance.add_version("survey", Some("By hand")).unwrap();
    for text in ["Two", "Three"] {
        env.apply(&module(text));
        released(&env, text);
    }
    eventually("the pruning", || (numbers(&env) == [1, 2, 4]).then_some(()));
    assert!(
        env.emulator
            .calls()
            .iter()
            .filter(|call| call.is_write)
            .all(|call| call.succeeded())
    );
}

#[test]
fn no_version_is_cut_from_a_console_edit() {
    let env = any_service();
    env.apply(&module("One"));
    env.patch(MODULE, "survey", json!({"spec": {"driftPolicy": "Report"}}));
    env.wait_ready(MODULE, "survey");
    env.instance.edit("survey", "One", "Edited").unwrap();
    env.apply(&release(json!({})));
    env.wait_for(VERSION, "survey", "the refusal", |version| {
        version["status"].to_string().contains("not what we wrote")
    });
    assert_eq!(numbers(&env), [0; 0]);
    env.patch(
        MODULE,
        "survey",
        json!({"spec": {"driftPolicy": "Correct"}}),
    );
    released(&env, "One");
}

#[test]
fn a_repointed_alias_is_drift_and_the_modules_hold_covers_it() {
    let env = start(json!({}));
    env.apply(&module("Two"));
    released(&env, "Two");
    env.instance.tag("survey", HOLD_TAG, "incident").unwrap();
    env.instance.point_alias("survey", "prod", 1).unwrap();
    assert_eq!(
        env.wait_reason(ALIAS, "survey-prod", "Held")["status"]["drift"],
        json!([{"field": "version", "desired": "2", "live": "1"}])
    );
    env.instance.untag("survey", HOLD_TAG).unwrap();
    released(&env, "Two");
}

#[test]
fn an_alias_without_our_marker_is_not_changed() {
    let env = any_service();
    env.apply(&module("One"));
    env.wait_ready(MODULE, "survey");
    env.instance.add_version("survey", None).unwrap();
    let id = env.instance.point_alias("survey", "prod", 1).unwrap();
    let mut alias = json!({"moduleRef": {"name": "survey"}, "aliasName": "prod", "version": 1});
    env.apply(&manifest(ALIAS, "survey-prod", alias.clone()));
    env.wait_reason(ALIAS, "survey-prod", "NameTaken");
    alias["adoptionPolicy"] = "IfEqual".into();
    env.apply(&manifest(ALIAS, "survey-prod", alias));
    assert_eq!(env.wait_ready(ALIAS, "survey-prod")["status"]["id"], id);
}

#[test]
fn a_modules_schema_is_written_compared_and_cleared() {
    let env = any_service();
    let schema = r#"{"input": {"schema": {"type": "object"}}}"#;
    let mut spec = json!({"actions": actions("One", &[], "endFlowModuleExecution"), "externalInvocationEnabled": true, "ioSchema": schema});
    for expected in [schema, "{}"] {
        env.apply(&manifest(MODULE, "survey", spec.clone()));
        env.wait_ready(MODULE, "survey");
        sweeps(&env, 1);
        assert_eq!(
            (
                env.instance.module("survey").unwrap().settings.as_deref(),
                take_writes(&env).len()
            ),
            (Some(expected), 1)
        );
        spec.as_object_mut().unwrap().remove("ioSchema");
    }
}

#[test]
fn a_renamed_version_object_keeps_its_history() {
    let env = start(json!({}));
    env.apply(&module("Two"));
    released(&env, "Two");
    env.apply(&manifest(
        VERSION,
        "survey-new",
        json!({"moduleRef": {"name": "survey"}}),
    ));
    env.patch(
        ALIAS,
        "survey-prod",
        json!({"spec": {"versionRef": {"name": "survey-new"}}}),
    );
    env.wait_ready(ALIAS, "survey-prod");
    env.delete(VERSION, "survey");
    env.wait_gone(VERSION, "survey");
    env.wait_for(VERSION, "survey-new", "the history", |version| {
        version["status"]["history"][1]["version"] == 1
    });
    assert_eq!(numbers(&env), [1, 2]);
}

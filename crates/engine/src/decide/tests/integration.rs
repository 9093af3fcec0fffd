//! The table of `docs/kinds/lambda-association.md`.

use connectflow_connect::integration;

use super::*;

const FUNCTION: &str = "arn:aws:lambda:eu-west-2:111122223333:function:main";
const DELETED: &str = "Backup, Delete, Released";

fn case(is_associated: bool, spec: Value) -> Case {
    let mut case = Case::new();
    case.kind = "LambdaAssociation";
    case.manifest["spec"] = spec;
    case.values = [("lambda:main".parse().unwrap(), FUNCTION.into())].into();
    case.live = is_associated.then(|| integration(FUNCTION));
    case
}

fn delete(case: &mut Case) -> String {
    case.manifest["metadata"]["finalizers"] = json!([FINALIZER]);
    case.manifest["metadata"]["deletionTimestamp"] = "2027-01-01T00:00:00Z".into();
    case.run()
}

#[test]
fn only_what_was_made_or_adopted_is_disassociated() {
    let (retain, remove) = (DeletionPolicy::Retain, DeletionPolicy::Delete);
    for (was_there, adoption, field, flag, expected) in [
        (false, "Never", None, retain, "Retained"),
        (false, "Never", None, remove, DELETED),
        (false, "Never", Some("Delete"), retain, DELETED),
        (false, "Never", Some("Retain"), remove, "Retained"),
        (true, "Never", Some("Delete"), remove, "Retained"),
        (true, "IfEqual", None, remove, "Retained"),
        (true, "IfEqual", Some("Delete"), retain, DELETED),
        (true, "Always", Some("Delete"), retain, DELETED),
    ] {
        let spec = json!({"adoptionPolicy": adoption, "deletionPolicy": field});
        let mut case = case(was_there, spec.clone());
        case.settings.defaults.deletion_policy = flag;
        let steps = case.run();
        assert!(steps.ends_with("Succeeded"), "{steps}");
        assert_eq!(steps.contains("Create"), !was_there, "{steps}");
        assert_eq!(delete(&mut case), expected, "{was_there} {spec} {flag:?}");
    }
}

#[test]
fn it_stays_while_a_flow_or_another_object_wants_it() {
    let mut case = case(false, json!({"deletionPolicy": "Delete"}));
    case.run();
    case.usage = Usage::InUse(vec!["flow \"Orders\"".into()]);
    assert_eq!(delete(&mut case), "InUse");
    case.usage = Usage::Unused;
    let mut newcomer = case.object();
    newcomer.status.id = None;
    case.related.heir = Some(newcomer.into());
    assert_eq!(delete(&mut case), "Progressing");
    case.related.heir = Some(case.object().into());
    assert_eq!(delete(&mut case), "Retained");
}

#[test]
fn a_disassociation_in_the_console_is_undone_only_by_policy_or_once_by_consent() {
    let mut corrected = case(true, json!({"driftPolicy": "Correct"}));
    corrected.run();
    corrected.live = None;
    assert_eq!(corrected.run(), "Create, Succeeded");

    let mut case = case(true, json!({}));
    case.run();
    for _ in 0..2 {
        case.live = None;
        assert_eq!(case.run(), "Missing and Drifted");
        let consent = case.message().rsplit('=').next().unwrap().to_owned();
        case.manifest["metadata"]["annotations"] = json!({"connectflow.dev/overwrite": consent});
        assert_eq!(case.run(), "Create, Succeeded");
    }
}

#[test]
fn a_key_that_is_bound_anew_associates_the_new_function_and_leaves_the_old() {
    let mut case = case(false, json!({"deletionPolicy": "Delete"}));
    case.run();
    case.values.values_mut().for_each(|arn| arn.push('2'));
    assert_eq!(case.run(), "Create, Succeeded");
    assert_eq!(case.status().arn, Some(format!("{FUNCTION}2")));
}

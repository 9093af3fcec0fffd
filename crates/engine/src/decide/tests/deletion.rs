use connectflow_connect::{Class, Error, Operation, Unreadable};

use super::*;

const DELETED: &str = "Backup, Delete, Released";

fn deleting(mut case: Case) -> Case {
    case.manifest["metadata"]["deletionTimestamp"] = "2027-01-01T00:00:00Z".into();
    case
}

#[test]
fn what_each_policy_deletes() {
    let (retain, delete) = (DeletionPolicy::Retain, DeletionPolicy::Delete);
    for (field, flag, [created, adopted]) in [
        (Value::Null, retain, [false, false]),
        (Value::Null, delete, [true, false]),
        (json!("Retain"), retain, [false, false]),
        (json!("Retain"), delete, [false, false]),
        (json!("Delete"), retain, [true, true]),
        (json!("Delete"), delete, [true, true]),
    ] {
        for (live, is_deleted) in [(None, created), (existing("Hello", None), adopted)] {
            let mut case = Case::new();
            (case.live, case.settings.defaults.deletion_policy) = (live, flag);
            let steps = case
                .set(json!({"deletionPolicy": field, "adoptionPolicy": "IfEqual"}))
                .run();
            // The finalizer comes before the first write, and only where there will be work for it.
            assert_eq!(
                steps.starts_with("+finalizer"),
                is_deleted,
                "{field}, {flag:?}: {steps}"
            );
            case.manifest["metadata"]["finalizers"] = json!([FINALIZER]);
            let expected = if is_deleted { DELETED } else { "Retained" };
            assert_eq!(deleting(case).run(), expected, "{field}, {flag:?}");
        }
    }
}

#[test]
fn what_stays_or_waits_whatever_the_policy() {
    let failing = |class| {
        let error = Error {
            class,
            ..Error::unexpected(Operation("ListRules"), "no")
        };
        Usage::Unknown(Unreadable {
            what: "the list of rules".into(),
            error,
        })
    };
    type Change<'a> = &'a dyn Fn(&mut Case);
    let rows: [(Change, &str); 16] = [
        (&|case| case.is_torn_down = true, "Retained"),
        (
            &|case| case.related.is_namespace_terminating = true,
            "Retained",
        ),
        (&|case| case.live().tags.clear(), "Retained"),
        (
            &|case| case.tag(tag::CLAIM, "another cluster's"),
            "Retained",
        ),
        (
            &|case| case.related.heir = Some(case.object().into()),
            "Retained",
        ),
        (&|case| case.live = None, "Released"),
        (
            &|case| case.usage = Usage::InUse(vec!["a number".into()]),
            "InUse",
        ),
        (&|case| case.usage = Usage::Checking, "Progressing"),
        (
            &|case| case.usage = Usage::After("a flow".into()),
            "Progressing",
        ),
        (&|case| case.usage = failing(Class::Denied), "AccessDenied"),
        (
            &|case| case.usage = failing(Class::Unavailable),
            "ProgressingWithRetry",
        ),
        (&|case| case.tag(tag::HOLD, ""), "Held"),
        (&|case| _ = case.set(json!({"suspend": true})), "Suspended"),
        (&|case| case.settings.read_only = true, "ReadOnly"),
        (
            &|case| _ = case.set(json!({"adoptionPolicy": "Maybe"})),
            "InvalidSpec",
        ),
        (&|case| _ = case.set(json!({"actions": 7})), DELETED),
    ];
    for (row, (event, expected)) in rows.into_iter().enumerate() {
        let mut case = deleting(Case::applied(
            Defaults::default(),
            json!({"deletionPolicy": "Delete"}),
        ));
        event(&mut case);
        assert_eq!(case.run(), expected, "row {row}");
        if !["Retained", "Released", "InvalidSpec", DELETED].contains(&expected) {
            assert!(
                case.status().conditions[0]
                    .message
                    .starts_with("To undo this deletion")
            );
        }
    }
}

#[test]
fn a_deletion_that_waits_applies_the_spec_by_the_usual_rules() {
    let mut case = deleting(Case::applied(
        Defaults::default(),
        json!({"deletionPolicy": "Delete"}),
    ));
    case.usage = Usage::InUse(vec!["a number".into()]);
    assert_eq!(case.set(spec("Goodbye")).run(), "Publish, InUse");
    case.live().published = published(content("Outage"));
    assert_eq!(case.set(spec("Hello")).run(), "InUse and Drifted");
    assert!(case.message().contains("not applied meanwhile"));
}

#[test]
fn archiving_waits_for_a_use_to_end() {
    let mut case = Case::applied(Defaults::default(), json!({}));
    case.usage = Usage::InUse(vec!["a number".into()]);
    assert_eq!(case.set(json!({"state": "ARCHIVED"})).run(), "InUse");
    case.usage = Usage::Unused;
    assert_eq!(case.run(), "Metadata, Succeeded");
}

use super::*;

type Event = fn(&mut Case);

fn edit(case: &mut Case) {
    case.live().published = published(content("Outage"));
}

fn change(case: &mut Case) {
    case.set(spec("Goodbye"));
}

fn add_note(case: &mut Case) {
    let mut noted = content("Hello");
    noted["Metadata"] = json!({"Annotations": [{"content": "Mind the gap"}]});
    case.live().published = published(noted);
}

fn save_draft(case: &mut Case) {
    case.live().draft = published(content("Draft"));
}

/// A change in Git, together with the text that `pull` took.
fn merge(case: &mut Case, text: &str) {
    let mut merged = spec(text);
    merged["actions"][0]["next"] = "bye".into();
    merged["actions"][1]["id"] = "bye".into();
    case.set(merged);
}

fn consent(case: &mut Case) {
    case.run();
    let hash = case.message().rsplit('=').next().unwrap().to_owned();
    case.manifest["metadata"]["annotations"] = json!({"connectflow.dev/overwrite": hash});
}

fn after(events: &[Event], mut case: Case) -> String {
    events.iter().for_each(|event| event(&mut case));
    case.run()
}

#[test]
fn what_each_policy_does() {
    let describe: Event = |case| _ = case.set(json!({"description": "New"}));
    let delete: Event = |case| case.live = None;
    let pull: Event = |case| _ = case.set(spec("Outage"));
    let edit_more: Event = |case| {
        let mut more = content("Outage");
        more["StartAction"] = "end".into();
        case.live().published = published(more);
    };
    let (merge_edit, merge_draft): (Event, Event) =
        (|case| merge(case, "Outage"), |case| merge(case, "Draft"));
    let overwritten = "Backup, Publish, Succeeded";
    let rows: [(&[Event], &str, &str); 16] = [
        (&[change], "Publish, Succeeded", "Publish, Succeeded"),
        (&[edit], "Succeeded and Drifted", overwritten),
        (&[edit, change], "Conflict and Drifted", overwritten),
        (
            &[edit, describe],
            "Metadata, Succeeded and Drifted",
            "Backup, Publish, Metadata, Succeeded",
        ),
        (&[save_draft, change], "Conflict", overwritten),
        (&[add_note, change], overwritten, overwritten),
        (&[delete], "Missing and Drifted", "Create, Succeeded"),
        (
            &[delete, change],
            "Missing and Drifted",
            "Create, Succeeded",
        ),
        (&[edit, pull], "Succeeded", "Succeeded"),
        (&[edit, merge_edit], overwritten, overwritten),
        (&[edit, merge_draft], "Conflict and Drifted", overwritten),
        (
            &[edit_more, merge_edit],
            "Conflict and Drifted",
            overwritten,
        ),
        (&[save_draft, merge_draft], overwritten, overwritten),
        (&[save_draft, merge_edit], "Conflict", overwritten),
        (&[edit, change, consent], overwritten, "Succeeded"),
        (&[delete, consent], "Create, Succeeded", "Succeeded"),
    ];
    for (row, (events, report, correct)) in rows.into_iter().enumerate() {
        for (flag, field, expected) in [
            (DriftPolicy::Report, Value::Null, report),
            (DriftPolicy::Correct, Value::Null, correct),
            (DriftPolicy::Correct, json!("Report"), report),
            (DriftPolicy::Report, json!("Correct"), correct),
        ] {
            let defaults = Defaults {
                drift_policy: flag,
                ..Defaults::default()
            };
            let case = Case::applied(defaults, json!({"driftPolicy": field}));
            assert_eq!(
                after(events, case),
                expected,
                "row {row}, {flag:?}, {field}"
            );
        }
    }
}

#[test]
fn an_overwrite_annotation_for_an_earlier_edit_is_said_to_be_out_of_date() {
    let mut case = Case::applied(Defaults::default(), json!({}));
    [edit, consent].iter().for_each(|event| event(&mut case));
    assert!(!case.message().contains("a new value"));
    case.live().published = published(content("Another outage"));
    assert_eq!(case.run(), "Succeeded and Drifted");
    assert!(case.message().contains("is not for what Connect holds now"));
}

#[test]
fn drift_in_a_list_of_days_names_the_day() {
    let hours = |end| {
        let periods =
            json!({"config": [{"day": "MONDAY", "end": 17}, {"day": "FRIDAY", "end": end}]});
        Content::Fields(periods.as_object().unwrap().clone())
    };
    let entries = crate::decide::drift::between(&hours(17), &hours(12));
    assert_eq!(entries[0].field, "config[FRIDAY].end");
}

#[test]
fn what_is_drift_and_what_is_not() {
    let rows: [(Event, bool); 10] = [
        (edit, true),
        (|case| case.live().name = "Other".into(), true),
        (|case| case.live().description = "Other".into(), true),
        (|case| case.live().archived = true, true),
        (|case| case.tag("team", "other"), true),
        (|case| drop(case.live().tags.remove(tag::CLAIM)), true),
        (add_note, false),
        (
            |case| case.live().published = Some(format!("{:#}", content("Hello")).into()),
            false,
        ),
        (save_draft, false),
        (|case| case.tag("cost-centre", "42"), false),
    ];
    for (row, (event, is_drift)) in rows.into_iter().enumerate() {
        let case = Case::applied(Defaults::default(), json!({"tags": {"team": "cx"}}));
        let expected = if is_drift {
            "Succeeded and Drifted"
        } else {
            "Succeeded"
        };
        assert_eq!(after(&[event], case), expected, "row {row}");
    }
}

#[test]
fn what_stops_a_write() {
    let rows: [(Event, &str); 6] = [
        (|case| case.tag(tag::HOLD, ""), "Held"),
        (|case| _ = case.set(json!({"suspend": true})), "Suspended"),
        (|case| case.settings.read_only = true, "ReadOnly"),
        (
            |case| _ = case.set(json!({"driftPolicy": "Ignore"})),
            "InvalidSpec",
        ),
        (
            |case| case.manifest["status"]["history"] = 7.into(),
            "InvalidSpec",
        ),
        (
            |case| case.related.other_instance = Some("another".into()),
            "Ignored",
        ),
    ];
    for (event, expected) in rows {
        assert_eq!(
            after(&[change, event], Case::applied(DEVELOPMENT, json!({}))),
            expected
        );
    }
    for (event, _) in &rows[..3] {
        assert_eq!(
            after(&[*event], Case::applied(DEVELOPMENT, json!({}))),
            "Succeeded"
        );
    }
}

#[test]
fn an_edit_writes_first_what_callers_cannot_notice_and_nothing_if_the_name_is_taken() {
    let mut case = Case::applied(Defaults::default(), json!({}));
    case.set(spec("Goodbye"))
        .set(json!({"displayName": "New", "tags": {"a": "b"}, "state": "ARCHIVED"}));
    case.namesakes = vec![Entry {
        id: "2".into(),
        ..Entry::default()
    }];
    assert_eq!(case.run(), "NameTaken");
    case.namesakes.clear();
    assert_eq!(case.run(), "Metadata, Tag, Publish, Metadata, Succeeded");
}

#[test]
fn a_lint_error_stops_a_write_and_leaves_alone_what_is_live_and_unchanged() {
    let flawed = |text| {
        let set = json!({"id": "set", "updateContactAttributes": {"attributes": {"a": "b"}}, "next": "end"});
        let mut spec = spec(text);
        spec["actions"][0]["next"] = "set".into();
        spec["actions"].as_array_mut().unwrap().push(set);
        spec
    };
    assert_eq!(Case::new().set(flawed("Hello")).run(), "InvalidSpec");

    // As if the rule had come with an upgrade.
    let mut case = Case::new();
    case.settings.defaults = DEVELOPMENT;
    case.set(flawed("Hello"))
        .set(json!({"lint": {"disable": ["error-branches"]}}))
        .run();
    assert_eq!(case.set(json!({"lint": {}})).run(), "Succeeded");
    edit(&mut case);
    assert_eq!(case.run(), "Backup, Publish, Succeeded");
    assert_eq!(case.set(flawed("Goodbye")).run(), "InvalidSpec");
}

#[test]
fn without_the_record_of_what_was_applied_a_conflict_blames_neither_side() {
    let mut case = Case::applied(Defaults::default(), json!({}));
    case.last_applied = None;
    [edit, change].iter().for_each(|event| event(&mut case));
    assert_eq!(case.run(), "Conflict and Drifted");
    assert!(
        case.message().contains("either side may have changed"),
        "{}",
        case.message()
    );
}

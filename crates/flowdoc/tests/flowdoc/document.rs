use connectflow_flowdoc::layout::auto_layout;
use connectflow_flowdoc::{Action, FlowDoc, FormatVersion, Position, RefKey, slug};
use serde_json::json;

use crate::{action, file, flow};

#[test]
fn slugs() {
    for (name, expected) in [
        ("Front Desk", "front-desk"),
        ("  Sales / EMEA (2) ", "sales-emea-2"),
        ("BasicQueue", "basicqueue"),
        ("Café_menu", "caf-menu"),
        ("受付", ""),
    ] {
        assert_eq!(slug(name), expected);
    }
}

#[test]
fn a_key_reads_back_from_each_of_its_spellings() {
    let key: RefKey = "module:2nd-survey@prod".parse().unwrap();
    assert_eq!(key.token(), "${cdref:module:2nd-survey@prod}");
    assert_eq!(key.config_map_key(), "module.2nd-survey.prod");
    assert_eq!(key.variable_name(), "module__2nd_survey_prod_arn");
    assert_eq!(RefKey::from_token(&key.token()).as_ref(), Some(&key));
    assert_eq!(
        RefKey::from_config_map_key(&key.config_map_key()),
        Some(key)
    );
}

#[test]
fn malformed_keys_are_refused() {
    for text in [
        "sales",
        "queue:",
        "Queue:a",
        "queue:A",
        "queue:a--b",
        "queue:a@",
        "queue:a@b@c",
        "arn:aws:x",
    ] {
        assert!(text.parse::<RefKey>().is_err(), "{text}");
    }
}

#[test]
fn a_bad_document_is_refused_with_the_place() {
    let good = file(
        json!([{"Identifier": "a", "Type": "Compare", "Transitions": {"Conditions": [
        {"NextAction": "a", "Condition": {"Operator": "Equals", "Operands": ["1"]}}]}}]),
    );
    FlowDoc::from_value(good.clone()).unwrap();
    for (pointer, value, path) in [
        ("/name", json!("../up"), "name"),
        ("/kind", json!("module"), "kind"),
        ("/connectType", json!("INBOUND"), "connectType"),
        ("/content/Version", json!("2020"), "content.Version"),
        (
            "/content/Actions/0/Type",
            json!(7),
            "content.Actions[0].Type",
        ),
        (
            "/content/Actions/0/Transitions",
            json!({"Next": "a"}),
            "content.Actions[0].Transitions.Next",
        ),
        (
            "/content/Actions/0/Transitions/Conditions/0/Condition/Operands/0",
            json!({}),
            "content.Actions[0].Transitions.Conditions[0].Condition.Operands[0]",
        ),
    ] {
        let mut bad = good.clone();
        *bad.pointer_mut(pointer).unwrap() = value;
        assert_eq!(FlowDoc::from_value(bad).unwrap_err().path, path);
    }
}

#[test]
fn the_hash_is_that_of_the_canonical_bytes() {
    // From `JSON.stringify(doc, null, 2) + "\n"` in Node.js, with each version.
    let doc = flow(vec![action("DisconnectParticipant", json!({}))]);
    assert_eq!(
        doc.sha256(),
        "78ac86a1ed4d869d48559f40e590138f926c34fbfe13179a7c60d87a6b160843"
    );
    assert_eq!(
        doc.sha256_as(FormatVersion::V0_2),
        "bcc1473d55472686840fa2a75057371c12314c7fc5a27967919d71d00728e7eb"
    );
}

#[test]
fn the_hash_covers_the_layout_but_not_the_notes() {
    let plain = flow(vec![action("DisconnectParticipant", json!({}))]);
    let mut doc = plain.clone();
    doc.meta = json!({"generator": "x"}).as_object().cloned();
    doc.content.metadata = json!({"label": "${cdref:queue:only-here}"})
        .as_object()
        .cloned();
    doc.layout.insert("a".into(), Position { x: 20, y: 20 });
    assert_eq!(doc.sha256(), plain.sha256());
    assert!(doc.moved_positions().is_empty());

    doc.layout.insert("a".into(), Position { x: 21, y: 20 });
    assert_ne!(doc.sha256(), plain.sha256());
    assert_eq!(doc.moved_positions(), doc.layout);
}

#[test]
fn a_very_long_chain_is_laid_out_without_recursion() {
    let link = |n: usize| {
        let mut link = Action {
            id: n.to_string(),
            ..Action::default()
        };
        link.transitions.next = Some((n + 1).to_string());
        link
    };
    let layout = auto_layout(&flow((0..30_000).map(link).collect()).content);
    assert_eq!(
        layout["29999"],
        Position {
            x: 20 + 260 * 29_999,
            y: 20
        }
    );
}

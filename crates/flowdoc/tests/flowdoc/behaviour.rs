use connectflow_flowdoc::behaviour::{Behaviour, diff};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn saying(text: &str) -> Behaviour {
    Behaviour::of(
        &json!({"Actions": [{"Identifier": "a", "Type": "MessageParticipant", "Parameters": {"Text": text}}]}),
    )
}

#[test]
fn text_that_is_not_json_equals_only_itself() {
    assert_eq!(Behaviour::parse("oops"), Behaviour::parse("oops"));
    for other in ["oops ", "\"oops\"", "{}"] {
        assert_eq!(
            diff(&Behaviour::parse("oops"), &Behaviour::parse(other)).len(),
            1,
            "{other}"
        );
    }
}

#[test]
fn a_change_is_one_short_line_that_shows_the_difference() {
    let shown = |from: &Behaviour, to: &Behaviour| diff(from, to)[0].to_string();
    assert_eq!(
        shown(&saying("Hello"), &saying("Hi")),
        r#"action "a": Parameters.Text: "Hello" -> "Hi""#
    );
    assert_eq!(
        shown(&Behaviour::parse("{}"), &saying("Hi")),
        r#"action "a": added MessageParticipant"#
    );

    let padding = "é\n".repeat(1000);
    let long = |word: &str| saying(&format!("{padding}{word}{padding}"));
    let line = shown(&long("open"), &long("closed"));
    assert!(line.contains("open") && line.contains("closed"), "{line}");
    assert!(line.chars().count() < 220 && !line.contains('\n'), "{line}");
}

/// JSON built from the Flow language's own words, in any arrangement.
fn odd_json() -> impl Strategy<Value = Value> {
    let words = || {
        prop::sample::select(vec![
            "Actions",
            "Identifier",
            "Type",
            "Parameters",
            "Transitions",
            "Errors",
            "ErrorType",
            "NextAction",
            "Conditions",
            "Settings",
            "Wait",
            "Events",
            "",
            "8",
        ])
    };
    let leaf = prop_oneof![
        Just(json!(null)),
        Just(json!(8)),
        Just(json!(true)),
        words().prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 24, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((words(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

fn places(odd: &Value) -> [Value; 4] {
    let action =
        |key: &str, value| json!({"Actions": [{"Identifier": "a", "Type": "Wait", key: value}]});
    [
        odd.clone(),
        json!({"Actions": odd}),
        action("Parameters", odd.clone()),
        action("Transitions", json!({"Errors": odd, "Conditions": odd})),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn equality_the_hash_and_the_diff_agree_on_any_json(from in odd_json(), to in odd_json()) {
        for (from, to) in places(&from).iter().zip(&places(&to)) {
            let (from, to) = (Behaviour::of(from), Behaviour::of(to));
            let changes = diff(&from, &to);
            prop_assert_eq!(from == to, changes.is_empty());
            prop_assert_eq!(from == to, from.sha256() == to.sha256());
            prop_assert!(changes.iter().all(|change| change.from != change.to && !change.to_string().is_empty()));
        }
    }

    #[test]
    fn the_order_of_keys_never_counts(odd in odd_json()) {
        for content in places(&odd) {
            let mut sorted = content.clone();
            sorted.sort_all_objects();
            prop_assert_eq!(Behaviour::of(&content).sha256(), Behaviour::of(&sorted).sha256());
        }
    }
}

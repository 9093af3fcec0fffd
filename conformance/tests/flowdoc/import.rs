//! What real exports seldom hold.

#![allow(clippy::unwrap_used)]

use connectflow_conformance::export::renders_back;
use connectflow_flowdoc::import::{
    Directory, ImportError, Imported, Importer, Options, Origin, distinct_names, import,
};
use connectflow_flowdoc::{ConnectType, RefType, is_slug};
use serde_json::{Value, json};

const INSTANCE: &str = "arn:aws:connect:us-east-1:123456789012:instance/i";

fn content(action_type: &str, parameters: Value) -> Value {
    json!({"Version": "2019-10-30", "StartAction": "a", "Actions": [
        {"Identifier": "a", "Type": action_type, "Parameters": parameters},
    ]})
}

fn options() -> Options<'static> {
    Options {
        fallback_type: Some(ConnectType::ContactFlow),
        ..Options::default()
    }
}

fn read(importer: &mut Importer<'_>, content: &Value) -> Imported {
    let imported = importer.import(content, &options()).unwrap();
    renders_back(content, &imported).unwrap();
    imported
}

fn keys(imported: &Imported) -> Vec<String> {
    imported.bindings.keys().map(ToString::to_string).collect()
}

#[test]
fn whatever_stands_in_a_reference_or_holds_an_arn_gets_a_key() {
    let lambda = |value: &str| content("InvokeLambdaFunction", json!({"LambdaFunctionARN": value}));
    let say = |text: &str| content("MessageParticipant", json!({"Text": text}));
    let cases: [(Value, &[&str]); 10] = [
        (
            lambda("arn:aws-cn:lambda:cn-north-1:999999999999:function:Look_Up:live"),
            &["lambda:look-up@live"],
        ),
        (
            lambda("arn:aws:lambda:$.AwsRegion:${ACCOUNT}:function:f"),
            &["lambda:f"],
        ),
        (lambda("ENTER LAMBDA HERE"), &["lambda:enter-lambda-here"]),
        (lambda(""), &["lambda:unset"]),
        (lambda("$.Attributes.function"), &[]),
        (
            say("Stored in arn:aws:s3:::recordings today"),
            &["external:recordings"],
        ),
        (
            say("Dial ${cdref:oops} now"),
            &["external:dial-cdref-oops-now"],
        ),
        (say("007"), &[]),
        (
            content(
                "ShowView",
                json!({"ViewResource": {"Id": "arn:aws:connect:us-east-1:aws:view/form:1"}}),
            ),
            &["view:form@1"],
        ),
        (
            content(
                "FutureAction",
                json!({format!("{INSTANCE}/queue/q1"): [8, true]}),
            ),
            &["queue:q1"],
        ),
    ];
    for (content, expected) in cases {
        assert_eq!(
            keys(&read(&mut Importer::new(None), &content)),
            expected,
            "{content}"
        );
    }
}

#[test]
fn the_console_s_label_names_a_key_and_its_copy_follows() {
    let arn = format!("{INSTANCE}/queue/q1");
    let mut flow = content("UpdateContactTargetQueue", json!({"QueueId": arn}));
    flow["Metadata"] = json!({
        "ActionMetadata": {"a": {"queue": {"id": arn, "text": "Front Desk"}}},
        "Annotations": [{"content": format!("Was {INSTANCE}/queue/old"), "actionId": "a"}],
    });
    let imported = read(&mut Importer::new(None), &flow);
    assert_eq!(keys(&imported), ["external:old", "queue:front-desk"]);
    let designer = json!(imported.doc.content.metadata);
    assert_eq!(
        designer["ActionMetadata"]["a"]["queue"]["id"],
        "${cdref:queue:front-desk}"
    );
}

#[test]
fn one_key_never_means_two_things() {
    let queue = |value: &str| content("UpdateContactTargetQueue", json!({"QueueId": value}));
    let listed = format!("{INSTANCE}/queue/1");
    let directory: Directory = [(RefType::Queue, "Sales".to_owned(), listed.clone())]
        .into_iter()
        .collect();
    let mut importer = Importer::new(Some(&directory));
    let values = ["sales", "SALES", &listed, "sales"];
    let [first, second, third, again] = values.map(|value| read(&mut importer, &queue(value)));
    assert_eq!(keys(&third), ["queue:sales"]);
    assert!(
        keys(&first) != keys(&second)
            && keys(&first) != keys(&third)
            && keys(&second) != keys(&third)
    );
    assert_eq!(keys(&first), keys(&again));
    assert_eq!(
        third.bindings.values().next().unwrap().origin,
        Origin::Listed {
            name: "Sales".into()
        }
    );

    let hooks = json!({"EventHooks": {"AgentHold": "${cdref:flow:hold}", "CustomerHold": "hold"}});
    let imported = import(&content("UpdateContactEventHooks", hooks), &options()).unwrap();
    assert_eq!(
        (imported.doc.references().len(), imported.bindings.len()),
        (2, 1)
    );
}

#[test]
fn names_are_distinct_short_and_stable() {
    let long = "Long ".repeat(25);
    let names = [
        "Sales / EU",
        "sales-eu",
        "Sales EU",
        "予約",
        "!!!",
        "???",
        &long,
        "Support",
        "Support",
    ];
    let distinct = distinct_names(&names);
    assert!(
        distinct
            .iter()
            .all(|name| is_slug(name) && name.len() <= 63),
        "{distinct:?}"
    );
    assert_eq!(
        distinct
            .iter()
            .collect::<std::collections::HashSet<_>>()
            .len(),
        names.len()
    );
    assert_eq!(distinct[1], "sales-eu");
    assert_eq!(
        distinct_names(&["Sales EU", "予約", "Sales / EU"]),
        [2, 3, 0].map(|at| distinct[at].clone())
    );

    let entries = names
        .iter()
        .enumerate()
        .map(|(at, name)| (RefType::Queue, (*name).to_owned(), at.to_string()));
    let directory: Directory = entries.collect();
    let found = |at: usize| directory.finds_by_name(directory.key(&at.to_string()).unwrap());
    assert_eq!(
        (0..names.len()).filter(|at| found(*at)).collect::<Vec<_>>(),
        [1]
    );
}

#[test]
fn the_type_is_never_guessed_and_a_legacy_export_is_refused() {
    let mut flow = content("DisconnectParticipant", json!({}));
    assert_eq!(
        import(&flow, &Options::default()),
        Err(ImportError::UnknownType)
    );
    flow["Metadata"] =
        json!({"type": "agentTransfer", "name": "Warm Transfer", "description": "Old"});
    let doc = import(&flow, &options()).unwrap().doc;
    assert_eq!(
        (doc.connect_type, doc.name.as_str()),
        (ConnectType::AgentTransfer, "warm-transfer")
    );

    // The resource's own facts win, so that an exported flow equals the live one.
    let live = Options {
        display_name: Some("renamed".into()),
        connect_type: Some(ConnectType::Campaign),
        ..options()
    };
    let doc = import(&flow, &live).unwrap().doc;
    assert_eq!(
        (doc.connect_type, doc.connect_name(), &doc.description),
        (ConnectType::Campaign, "renamed", &None)
    );

    assert_eq!(
        import(&json!({"modules": [], "version": "1"}), &options()),
        Err(ImportError::Legacy)
    );
    flow["Actions"][0]["Type"] = json!(7);
    assert_eq!(
        import(&flow, &options()).unwrap_err().path(),
        "Actions[0].Type"
    );
}

#[test]
fn readable_ids_differ_and_leave_alone_an_id_that_a_parameter_mentions() {
    let id = |n: u8| format!("0000000{n}-0000-4000-8000-000000000000");
    let say = |n, text: &str| json!({"Identifier": id(n), "Type": "MessageParticipant", "Parameters": {"Text": text}});
    let flow = json!({"Version": "2019-10-30", "StartAction": id(1), "Actions": [
        say(1, "Thanks for calling us today."),
        say(2, "Thanks for calling us again."),
        say(3, &format!("$.Loop.{}.Index", id(3))),
    ]});
    let content = import(
        &flow,
        &Options {
            readable_ids: true,
            ..options()
        },
    )
    .unwrap()
    .doc
    .content;
    let ids: Vec<_> = content
        .actions
        .iter()
        .map(|action| action.id.as_str())
        .collect();
    assert_eq!(
        ids,
        [
            "say-thanks-for-calling-us",
            "say-thanks-for-calling-us-2",
            &id(3)
        ]
    );
    assert_eq!(content.start_action, ids[0]);
}

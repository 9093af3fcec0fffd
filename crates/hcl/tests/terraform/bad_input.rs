use connectflow_flowdoc::ConnectType;
use connectflow_hcl::{AddressMap, Code, Provider, Sidecar, read_flow, write};
use serde_json::json;

use crate::support::{action, document, errors, read_root, referring};

fn module_with(body: &str) -> String {
    format!("resource \"flowascode_contact_flow_module\" \"m\" {{\n  name = \"m\"\n{body}\n}}\n")
}

fn codes(text: &str) -> Vec<Code> {
    read_flow(text)
        .1
        .iter()
        .map(|problem| problem.code)
        .collect()
}

#[test]
fn every_problem_of_a_file_is_listed_in_order() {
    let text = module_with(
        r#"count = 2
        name = "again"
        action {
          id = "a:b"
          message_participant {
            text = "\ud800"
            text = "twice"
            ssml = var.ssml
          }
          error { next = "a" }
        }
        lifecycle {
          prevent_destroy = true
          prevent_destroy = true
        }"#,
    );
    use Code::*;
    assert_eq!(
        codes(&text),
        [
            CountOrForEach,
            DuplicateAttribute,
            InvalidIdentifier,
            LoneSurrogate,
            DuplicateAttribute,
            NonLiteralValue,
            MissingAttribute,
            DuplicateAttribute
        ]
    );
}

#[test]
fn a_slip_gets_the_name_that_was_meant() {
    let (_, problems) = read_flow(&module_with(
        "action {\nid = \"a\"\nmesage_participant {}\n}",
    ));
    assert_eq!(
        problems[0].help.as_deref(),
        Some("did you mean `message_participant`?")
    );
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let clean = format!(
        "# Banner\n\n# @keep me\n{}",
        module_with(
            "action {\nid = \"a\"\nmessage_participant {\ntext = <<EOT\none\ntwo\nEOT\n}\n}\n\
             lifecycle {\nprevent_destroy = true\n}"
        )
    );
    let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    assert_eq!(read_flow(&saved).0.unwrap(), read_flow(&clean).0.unwrap());
}

#[test]
fn a_companion_without_a_flow_is_refused() {
    for text in [
        "",
        "# nothing\n",
        "resource \"aws_connect_queue\" \"q\" {}\n",
    ] {
        assert_eq!(codes(text), [Code::UnknownBlock], "{text:?}");
    }
    assert_eq!(codes("resource \"é"), [Code::Syntax]);
}

#[test]
fn deep_nesting_of_any_kind_is_refused_without_overflowing_the_stack() {
    for open in [
        "[",
        "(",
        "{a=",
        "f(",
        "\"${",
        "!",
        "a?b:",
        "a[",
        "[for a in ",
    ] {
        for depth in [129, 100_000] {
            let text = module_with(&format!("settings = {}", open.repeat(depth)));
            assert_eq!(codes(&text), [Code::LimitExceeded], "{open}");
        }
    }
    assert_eq!(codes(&"a {\n".repeat(100_000)), [Code::LimitExceeded]);
}

#[test]
fn what_is_written_is_never_too_deep_to_read() {
    let nested = |depth: usize| {
        let value = (1..depth).fold(json!({}), |inner, _| json!({"a": inner}));
        let criteria = json!({"RoutingCriteria": {"Steps": [{"Expression": value}]}});
        let step = action("a", "UpdateContactRoutingCriteria", criteria);
        write(
            &document("deep", ConnectType::ContactFlow, vec![step]),
            &Sidecar::default(),
            Provider::Next,
        )
    };
    assert!(read_flow(&nested(52).unwrap().text).0.is_some());
    assert!(nested(53).unwrap_err().0[0].contains("action \"a\""));
}

#[test]
fn an_object_with_too_many_keys_is_refused() {
    let entries: String = (0..10_001).map(|number| format!("k{number}=1\n")).collect();
    assert_eq!(
        codes(&module_with(&format!("tags = {{\n{entries}}}"))),
        [Code::LimitExceeded]
    );
}

#[test]
fn locals_that_loop_or_double_are_refused() {
    let doubling: String = (0..25)
        .map(|n| format!("l{n} = \"${{local.l{0}}}${{local.l{0}}}\"\n", n + 1))
        .collect();
    let long = format!("{doubling}l25 = \"{}\"", "x".repeat(4096));
    for locals in [
        "l0 = local.l1\nl1 = local.l0",
        "l0 = [local.l0]",
        "l0 = local.m.a\nm = merge(local.m, local.m)",
        &long,
    ] {
        let text = format!(
            "locals {{\n{locals}\n}}\nresource \"aws_connect_contact_flow\" \"f\" {{\n\
             name = \"f\"\ncontent = local.l0\n}}\n"
        );
        let errors = errors(&read_root(&[("main.tf", &text)]));
        assert!(
            errors.len() == 1 && errors[0].starts_with("LIMIT_EXCEEDED"),
            "{errors:?}"
        );
    }
}

#[test]
fn an_annotation_cannot_smuggle_in_other_terraform() {
    let smuggled = "1\n}\nresource \"null_resource\" \"x\" {\na = 1";
    for annotation in [
        json!({"instanceId": smuggled}),
        json!({"refs": {"queue:a": smuggled}}),
        json!({"dependsOn": smuggled}),
        json!({"tagsExpression": smuggled}),
        json!({"lifecycle": "provisioner \"local-exec\" {}"}),
        json!({"otherBlocks": ["resource \"null_resource\" \"x\" {}"]}),
    ] {
        let sidecar = Sidecar::from_annotation(&annotation.to_string()).unwrap();
        let written = write(&referring("f", &["queue:a"]), &sidecar, Provider::Next);
        assert!(written.is_err(), "{annotation}");
    }
}

#[test]
fn an_address_map_lists_each_value_that_is_no_address() {
    let values = [
        "arn:aws:x",
        "\"arn:aws:x\"",
        "a.b # c",
        "a(\nb)",
        "a b",
        "",
        "\"a#b\"",
        "f(x)[0]",
    ];
    let entries = values.iter().enumerate();
    let map: AddressMap = entries
        .map(|(n, value)| (format!("queue:q{n}"), value.to_string()))
        .collect();
    assert_eq!(map.check().unwrap_err().0.len(), 6);
}

#[test]
fn what_the_provider_cannot_hold_is_refused_by_name() {
    let doc = referring("f", &["external:bucket", "tasktemplate:callback"]);
    let refusals = |provider| write(&doc, &Sidecar::default(), provider).unwrap_err().0;
    assert_eq!(refusals(Provider::Next).len(), 1);
    let released = refusals(Provider::Released);
    assert!(released[0].starts_with("flow f: action \"step\" uses external:bucket"));
    assert!(
        released[1].contains("tasktemplate:callback") && released[1].contains("--provider next")
    );
}

#[test]
fn a_block_that_provider_0_1_lacks_is_written_generic() {
    let doc = document(
        "f",
        ConnectType::ContactFlow,
        vec![action("a", "ResumeContact", json!({}))],
    );
    let text = |provider| write(&doc, &Sidecar::default(), provider).unwrap().text;
    assert!(text(Provider::Released).contains("type = \"ResumeContact\""));
    assert!(text(Provider::Next).contains("resume_contact {}"));
}

#[test]
fn text_that_terraform_would_normalize_gets_a_note() {
    let say = action("say", "MessageParticipant", json!({"Text": "cafe\u{301}"}));
    let doc = document("f", ConnectType::ContactFlow, vec![say]);
    let notes = write(&doc, &Sidecar::default(), Provider::Next)
        .unwrap()
        .notes;
    assert!(notes[0].contains("action \"say\""), "{notes:?}");
}

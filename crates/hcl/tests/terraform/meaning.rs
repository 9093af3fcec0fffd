//! A root means here what it means to Terraform, or is refused.

use connectflow_hcl::{Binding, Code, Provider, Root, read_flow, write};

use crate::support::{errors, flow, key, read_root};

/// A flow whose one action has `value` as its `Text`.
fn saying(value: &str) -> String {
    format!(
        "resource \"aws_connect_contact_flow\" \"f\" {{\n  name = \"f\"\n  content = jsonencode({{\n\
         Version = \"2019-10-30\", StartAction = \"m\"\n\
         Actions = [{{ Identifier = \"m\", Type = \"Any\", Transitions = {{}}, Parameters = {{\n\
         Text = {value}\n}} }}]\n}})\n}}\n"
    )
}

fn said(root: &Root) -> &str {
    let action = &flow(root, "f").doc.content.actions[0];
    action.parameters["Text"].as_str().unwrap()
}

#[track_caller]
fn assert_refused(root: &Root, part: &str) {
    assert!(
        errors(root).iter().any(|error| error.contains(part)),
        "{root:#?}"
    );
}

/// Each expression with what `tofu console` makes of it.
const STRINGS: [(&str, &str); 11] = [
    (
        r#"jsonencode({ team = "R&D <x>", level = 1.0, a = [1e-7] })"#,
        r#"{"a":[0.0000001],"level":1,"team":"R\u0026D \u003cx\u003e"}"#,
    ),
    ("<<-E\r\n  a\r\n  b\r\n  E\r", "a\r\nb\r\n"),
    (r#""${file("a.txt")}|e\u0301""#, "\u{e9}\r\n|\u{e9}"),
    (r#""e${"\u0301"}""#, "\u{e9}"),
    (r#"jsondecode("\"e\\u0301\"")"#, "\u{e9}"),
    (
        "<<-E\n    a\n  \n    b ${~\"x\"~}\n    c\n  E",
        "a\n  \nbx    c\n",
    ),
    ("<<-E\n    a\n    ${~\"x\"}\n    E", "    a\nx\n"),
    (r#"templatefile("t.tftpl", { v = "x" })"#, "a\nx\n  b"),
    (
        r#"templatefile("t.tftpl", merge({ v = "x" }, null))"#,
        "a\nx\n  b",
    ),
    (
        r#""${1e3} ${0.1} ${12345678901234567890123}""#,
        "1000 0.1 12345678901234567890123",
    ),
    (
        "jsonencode(merge({ a = 1 }, null, { b = 2 }))",
        r#"{"a":1,"b":2}"#,
    ),
];

#[test]
fn strings_are_those_of_terraform() {
    for (expression, expected) in STRINGS {
        let root = read_root(&[
            ("main.tf", &saying(expression)),
            ("a.txt", "e\u{301}\r\n"),
            ("t.tftpl", "a\n  ${~ v ~} \n\n  b"),
        ]);
        assert_eq!(said(&root), expected, "{expression}");
    }
}

#[test]
fn what_has_no_value_is_refused_with_its_cause() {
    for (expression, cause) in [
        ("0.12345678901234567890123", "more digits than can be kept"),
        ("local.nope", "`local.nope` is not defined"),
        (
            r#"templatefile("t", local.nope)"#,
            "`local.nope` is not defined",
        ),
        (r#"templatefile("t", {})"#, "passes no `v`"),
        ("merge({}, [1])", "`merge` takes objects and null"),
        ("merge({}, var.more)", "`var.more` needs Terraform"),
    ] {
        assert_refused(
            &read_root(&[("main.tf", &saying(expression)), ("t", "${v}")]),
            cause,
        );
    }
}

#[test]
fn overrides_win_wherever_they_sort() {
    let root = read_root(&[
        ("a_override.tf", "locals {\n g = \"first\"\n}\n"),
        ("main.tf", &saying("local.g")),
        (
            "override.tf",
            "locals {\n g = \"last\"\n}\nresource \"aws_connect_contact_flow\" \"f\" {\n description = \"over\"\n}\n",
        ),
        ("z.tf", "locals {\n g = \"base\"\n}\n"),
    ]);
    assert_eq!((errors(&root), root.objects.len()), (vec![], 1));
    assert_eq!(said(&root), "last");
    assert_eq!(flow(&root, "f").doc.description.as_deref(), Some("over"));

    let queue = |name| format!("resource \"aws_connect_queue\" \"s\" {{\n name = \"{name}\"\n}}\n");
    let root = read_root(&[
        ("main.tf", &saying("aws_connect_queue.s.arn")),
        ("override.tf", &queue("Prod")),
        ("queues.tf", &queue("Dev")),
    ]);
    assert_eq!(said(&root), key("queue:prod").token());
}

const BLOCKS: &str = r#"resource "flowascode_contact_flow" "f" {
  name = "f"
  type = "CONTACT_FLOW" # @keep on the type
  refs = { "lambda:fn@live" = aws_lambda_alias.live.arn }
  action {
    id = "call"
    invoke_lambda_function {
      lambda_function_arn = "lambda:fn@live" // @keep in the action
    }
    # @keep above the error
    error {
      type = "NoMatchingError"
      next = "call"
    }
  } # @keep after the action
  lifecycle {
    prevent_destroy = true # @keep carried
  }
}
# @keep at the end
"#;

#[test]
fn what_cannot_be_merged_or_is_given_twice_is_refused() {
    let main = saying("local.g") + "locals {\n g = \"base\"\n}\n" + BLOCKS;
    for (name, text, cause) in [
        (
            "override.tf.json",
            r#"{"locals": [{"g": "x"}]}"#,
            "`local.g` is set in override.tf.json",
        ),
        (
            "x_override.tf.json",
            r#"{"resource": {"aws_connect_queue": {"s": {}}}}"#,
            "aws_connect_queue.s is set in",
        ),
        (
            "override.tf",
            "resource \"flowascode_contact_flow\" \"f\" {}\n",
            "is not merged",
        ),
        (
            "override.tf",
            "resource \"aws_connect_contact_flow\" \"f\" {\n count = 0\n}\n",
            "COUNT_OR_FOR_EACH",
        ),
        (
            "override.tf",
            "resource \"aws_connect_contact_flow\" \"f\" {\n filename = \"f\"\n}\n",
            "are both set",
        ),
        (
            "z.tf",
            "locals {\n g = \"again\"\n}\n",
            "`local.g` is already defined in main.tf",
        ),
        (
            "z.tf",
            &saying("1"),
            "`aws_connect_contact_flow.f` is already defined",
        ),
    ] {
        assert_refused(&read_root(&[("main.tf", &main), (name, text)]), cause);
    }
    let misspelt = saying("1").replace("  name", "  tpye = \"CUSTOMER_QUEUE\"\n  name");
    assert_refused(
        &read_root(&[("main.tf", &misspelt)]),
        "`tpye` cannot be set",
    );
}

const LAMBDAS: &str = r#"
data "aws_lambda_function" "l" {
  function_name = "Fn"
  qualifier     = "live"
}
resource "aws_lambda_alias" "live" {
  function_name = "Other"
  name          = "live"
}
"#;

#[test]
fn a_function_has_the_qualifier_that_terraform_sends() {
    for (expression, wanted, warnings) in [
        (
            "data.aws_lambda_function.l.qualified_arn",
            "lambda:fn@live",
            0,
        ),
        ("aws_lambda_alias.live.arn", "lambda:other@live", 0),
        ("data.aws_lambda_function.l.arn", "lambda:fn", 1),
    ] {
        let root = read_root(&[("main.tf", &(saying(expression) + LAMBDAS))]);
        assert_eq!(said(&root), key(wanted).token());
        assert_eq!(root.problems.len(), warnings, "{root:#?}");
    }
    let root = read_root(&[("main.tf", BLOCKS), ("l.tf", LAMBDAS)]);
    assert_eq!(
        flow(&root, "f").bindings[&key("lambda:fn@live")],
        Binding::Name("Other".into())
    );
    let root = read_root(&[("main.tf", &BLOCKS.replace("@live", "")), ("l.tf", LAMBDAS)]);
    assert!(
        root.problems[0]
            .message
            .contains("is an alias or a version")
    );
}

#[test]
fn a_module_that_is_not_followed_is_named() {
    let calls = "module \"far\" {\n source = \"git::https://example.com/m\"\n}\n\
                 module \"near\" {\n source = \"./near\"\n}\n";
    let problems = read_root(&[("main.tf", calls)]).problems;
    assert_eq!(problems.len(), 1);
    assert!(problems[0].code == Code::NotCarried && problems[0].message.contains("\"far\""));
}

#[test]
fn each_marked_comment_is_written_once_wherever_it_stood() {
    let rewrite = |text: &str| {
        let flow = read_flow(text).0.unwrap();
        write(&flow.doc, &flow.sidecar, Provider::Next)
            .unwrap()
            .text
    };
    let text = rewrite(BLOCKS);
    for comment in BLOCKS
        .lines()
        .filter_map(|line| Some(line.split_once("@keep")?.1))
    {
        assert_eq!(text.matches(comment).count(), 1, "{comment} in\n{text}");
    }
    assert!(
        text.contains("# @keep after the action\n  action {"),
        "{text}"
    );
    assert_eq!(rewrite(&text), text);
}

//! Nothing is lost or misread in silence, and a fault is shown where it is.

use crate::{FLOW, Project};

const CONTENT: &str = r#"{"Version": "2019-10-30", "StartAction": "m", "Actions": [
{"Identifier": "m", "Type": "MessageParticipant", "Parameters": {"Text": "${greeting}"}, "Transitions": {}}
]}"#;

const RESOURCE: &str = r#"resource "aws_connect_contact_flow" "f" {
  name    = "f"
  content = templatefile("${path.module}/flows/f.flow.tftpl", { greeting = "hi" })
}
"#;

const TEMPLATE: &str = "x/flows/f.flow.tftpl";

fn root() -> Project {
    Project::with(&[("x/main.tf", RESOURCE), (TEMPLATE, CONTENT)])
}

#[test]
fn a_tofu_file_and_an_override_count_as_in_opentofu() {
    let project = root();
    project.write("x/main.tofu", &RESOURCE.replace("hi", "from tofu"));
    project
        .run("render x")
        .expect(0, &["from tofu", "skipped x/main.tf"]);
    project.write("x/override.tf", &RESOURCE.replace("hi", "overridden"));
    project.run("render x/main.tf").expect(0, &["overridden"]);
}

#[test]
fn crlf_stays_in_what_terraform_would_send() {
    let project = root();
    project.write("x/greeting.txt", "a\r\nb");
    let text = RESOURCE.replace("\"hi\"", "trimspace(jsonencode(file(\"greeting.txt\")))");
    project.write(TEMPLATE, &CONTENT.replace("\"${greeting}\"", "${greeting}"));
    project.write("x/main.tf", &text.replace('\n', "\r\n"));
    project.run("render x").expect(0, &[r#""a\r\nb""#]);
    project.write(
        "x/main.tf",
        &text
            .replace("  content", "  tpye = 1\n  content")
            .replace('\n', "\r\n"),
    );
    project.run("render x").expect(2, &["x/main.tf:3:3"]);
}

#[test]
fn a_fault_in_a_template_is_shown_there() {
    let project = root();
    project.write(TEMPLATE, &CONTENT.replace("greeting", "greting"));
    project
        .run("hash x")
        .expect(2, &["passes no `greting`", "f.flow.tftpl:2:77"]);
    project.write(TEMPLATE, &CONTENT.replace("]}", ",]}"));
    project
        .run("hash x")
        .expect(2, &["not JSON", "f.flow.tftpl:3:2"]);
}

#[test]
fn emit_leaves_its_input_root_alone() {
    let project = root();
    let parts = [
        "f.flow.tftpl was not written by emit",
        "would hold flow f twice",
    ];
    project.run("emit x --target tf --out x").expect(2, &parts);
    assert_eq!(project.read(TEMPLATE), CONTENT);
    project.run("emit x --target tf --out y").expect(0, &[]);
    project.write(TEMPLATE, &CONTENT.replace("${greeting}", "changed"));
    project.run("emit x --target tf --out y").expect(0, &[]);
    assert!(project.read("y/flows/f.flow.tftpl").contains("changed"));
}

#[test]
fn convert_replaces_only_an_earlier_state_of_the_same_flow() {
    let project = Project::with(&[("line.yaml", FLOW)]);
    let convert = "convert line.yaml --to manifest --out z";
    let with_config_map = format!("{FLOW}---\nkind: ConfigMap\nmetadata: {{name: mine}}\n");
    let retained = FLOW.replace("spec:", "spec:\n  deletionPolicy: Retain");
    for (old, cause) in [
        (&with_config_map, "ConfigMap mine"),
        (
            &FLOW.replace("name: line", "name: other"),
            "ContactFlow other",
        ),
        (&retained, "spec.deletionPolicy"),
    ] {
        project.write("z/line.yaml", old);
        project.run(convert).expect(2, &[cause, "--force"]);
        assert_eq!(&project.read("z/line.yaml"), old);
        project
            .run(&format!("{convert} --force"))
            .expect(0, &["Wrote 1 file"]);
    }
    project.write("line.yaml", &retained);
    project.write("z/line.yaml", &retained.replace("bye", "end"));
    project.run(convert).expect(0, &["Wrote 1 file"]);

    project.write("z/line.flowdoc.json", r#"{"mine": true}"#);
    project
        .run("convert line.yaml --to flowdoc --out z")
        .expect(2, &["not an earlier output"]);
}

#[test]
fn inputs_that_share_an_output_are_named() {
    let project = Project::with(&[("a.yaml", FLOW), ("b.yaml", FLOW)]);
    project
        .run("convert a.yaml b.yaml --to flowdoc --out z")
        .expect(2, &["a.yaml:4", "b.yaml:4", "line.flowdoc.json"]);
}

#[test]
fn regeneration_says_what_it_drops() {
    let tagged = |tag: &str| FLOW.replace("spec:", &format!("spec:\n  tags: {{{tag}: x}}"));
    let project = Project::with(&[("line.yaml", &tagged("old"))]);
    let convert = "convert line.yaml --to hcl --out z";
    project.run(convert).expect(0, &[]);
    project.write("line.yaml", FLOW);
    project.run(convert).expect(0, &["1 unchanged"]);
    let commented = project
        .read("z/line.flow.tf")
        .replace("= \"route\"", "= \"route\" # @keep why");
    project.write("z/line.flow.tf", &commented);
    project.write("line.yaml", &tagged("new").replace("route", "send"));
    project
        .run(convert)
        .expect(0, &["tag \"old\" is dropped", "`# @keep why` is dropped"]);
}

#[test]
fn a_reference_has_one_value_that_is_not_empty() {
    let values = r#"{"queue:sales": "a", "queue_sales_arn": "b", "hours:open": ""}"#;
    Project::with(&[("line.yaml", FLOW), ("r.json", values)])
        .run("render line.yaml --resources r.json")
        .expect(2, &["with two values", "\"hours:open\" is empty"]);
}

#[test]
fn a_key_with_an_alias_keeps_its_hash_through_templates() {
    let flow = FLOW
        .replace("updateContactTargetQueue", "invokeLambdaFunction")
        .replace(
            "queueId: queue:sales",
            "lambdaFunctionArn: lambda:look-up@live",
        );
    let project = Project::with(&[
        ("line.yaml", &flow),
        ("map.json", r#"{"lambda:look-up@live": "var.f"}"#),
    ]);
    project
        .run("emit line.yaml --target tf --address-map map.json --out t")
        .expect(0, &[]);
    assert_eq!(
        project.run("hash t").stdout,
        project.run("hash line.yaml").expect(0, &[]).stdout
    );
}

#[test]
fn a_colon_in_a_placeholder_is_no_alias() {
    let arn = "arn:aws:connect:${AWS::Region}:1:instance/i/flow-module/${M:survey:M}";
    let export = CONTENT
        .replace("MessageParticipant", "InvokeFlowModule")
        .replace("Text", "FlowModuleId")
        .replace("${greeting}", arn);
    Project::with(&[("f.json", &export)])
        .run("convert f.json --to manifest --type CONTACT_FLOW")
        .expect(0, &["flowModuleId: module:m-survey-m\n"]);
}

#[test]
fn a_slip_in_a_manifest_is_shown_on_its_line() {
    for (from, to, code, place) in [
        (
            "updateContactTargetQueue",
            "updateContactTargetQeue",
            1,
            "a.yaml:9:7",
        ),
        ("  actions", "  descripton: x\n  actions", 1, "a.yaml:7:3"),
        ("  actions", "\tactions", 2, "a.yaml:7:1"),
    ] {
        Project::with(&[("a.yaml", &FLOW.replace(from, to))])
            .run("lint a.yaml")
            .expect(code, &[place]);
    }
}

#[test]
fn an_export_without_a_name_adopts_by_the_name_of_its_file() {
    Project::with(&[("MainLine.json", &CONTENT.replace("${greeting}", "hi"))])
        .run("convert MainLine.json --to manifest --type CONTACT_FLOW --adopt")
        .expect(0, &["displayName: MainLine\n", "does not say its name"]);
}

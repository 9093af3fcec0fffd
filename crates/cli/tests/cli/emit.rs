use serde_json::json;

use crate::{FLOW, Project, QUEUE_ARN};

#[test]
fn an_unbound_reference_stops_flowascode_but_not_tf() {
    let project = Project::with(&[("line.yaml", FLOW)]);
    let emit = |flags: &str| project.run(&format!("emit line.yaml --target {flags}"));
    emit("flowascode --out a").expect(2, &["no address for queue:sales, used by line"]);
    assert!(!project.path("a").exists());
    emit("flowascode --out a --allow-unbound").expect(0, &["warning"]);
    assert!(
        project
            .read("a/flows.tf")
            .contains("\"queue:sales\" = null")
    );
    emit("tf --out b").expect(0, &["warning"]);
    assert!(
        project
            .read("b/flow_refs.tf")
            .contains("TODO_MISSING_ADDRESS_queue_sales")
    );
}

#[test]
fn an_unused_address_is_a_warning_or_under_strict_an_error() {
    let map = json!({"queue:sales": "var.sales", "queue:slaes": "var.other"}).to_string();
    let project = Project::with(&[("line.yaml", FLOW), ("map.json", &map)]);
    let line = "emit line.yaml --target flowascode --out out --address-map map.json";
    project
        .run(&format!("{line} --strict"))
        .expect(2, &["queue:slaes"]);
    assert!(!project.path("out").exists());
    project.run(line).expect(0, &["queue:slaes"]);

    project.write("map.json", &json!({"queue:sales": QUEUE_ARN}).to_string());
    project.run(line).expect(2, &["map.json", "literal ARN"]);
}

#[test]
fn a_root_s_own_files_are_not_overwritten() {
    let project = Project::with(&[("line.yaml", FLOW), ("out/variables.tf", "# Mine.\n")]);
    let line = "emit line.yaml --target tf --out out";
    project
        .run(line)
        .expect(2, &["out/variables.tf was not written by emit"]);
    assert_eq!(project.read("out/variables.tf"), "# Mine.\n");
    project.run(&format!("{line} --force")).expect(0, &[]);
    project.run(line).expect(0, &["Wrote 0 files"]);
}

#[test]
fn import_takes_ids_and_references_from_the_status() {
    let project = Project::with(&[]);
    let line = "emit - --target flowascode --out out --import";
    project
        .pipe(FLOW, &format!("{line} --allow-unbound"))
        .expect(2, &["flow line has no id to import"]);

    let status = json!({"arn": QUEUE_ARN.replace("queue/q-1", "contact-flow/f-1"), "refs": {"queue:sales": QUEUE_ARN}});
    project
        .pipe(&format!("{FLOW}status: {status}\n"), line)
        .expect(0, &["differs from what is in Connect"]);
    assert!(project.read("out/imports.tf").contains("id = \"i-1:f-1\""));
    assert!(project.read("out/lookups.tf").contains("\"q-1\""));
}

#[test]
fn a_root_of_hashicorp_aws_moves_to_flowascode_with_its_hashes() {
    let project = Project::with(&[
        ("in/line.yaml", FLOW),
        (
            "in/modules.yaml",
            include_str!("../../../../examples/module-release.yaml"),
        ),
        (
            "map.json",
            r#"{"queue:sales": "aws_connect_queue.sales.arn", "flow:appointment-line": "var.line"}"#,
        ),
    ]);
    project
        .run("emit in --target tf --out aws --address-map map.json")
        .expect(0, &[]);
    project
        .run("emit aws --target flowascode --out new")
        .expect(0, &["cannot move awscc_"]);
    assert!(
        project
            .read("new/moved.tf")
            .contains("from = aws_connect_contact_flow.line\n")
    );
    assert!(
        project
            .read("new/flows.tf")
            .contains("= aws_connect_queue.sales.arn")
    );
    let hashes = |directory: &str| {
        let printed = project
            .run(&format!("hash {directory}"))
            .expect(0, &[])
            .stdout;
        printed
            .lines()
            .map(str::to_owned)
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(hashes("aws"), hashes("in"));
    assert_eq!(hashes("new"), hashes("in"));
}

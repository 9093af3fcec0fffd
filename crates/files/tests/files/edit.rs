//! Changes to the text of files, in every format that can be edited.

mod properties;
mod text;
mod typescript;

use connectflow_files::edit::{Change, Edited, apply};
use connectflow_files::{Diagnostic, Item, Target};
use connectflow_flowdoc::edit::Operation;
use connectflow_flowdoc::{FlowDoc, render};
use serde_json::{Value, json};

use crate::{read, written};

// Each holds the same flow, `line`. A comment names what it describes in brackets.
const BLOCK: &str = include_str!("edit/samples/block.yaml");
const LIST: &str = include_str!("edit/samples/list.yaml");
const HCL: &str = include_str!("edit/samples/main.tf");
const TYPESCRIPT: &str = include_str!("edit/samples/line.flow.ts");

/// A file's name and text.
#[derive(Clone, Debug)]
struct Sample(&'static str, String);

impl Sample {
    fn item(&self) -> Item {
        let inputs = read(self.0, &self.1);
        assert!(
            inputs.unreadable.is_empty(),
            "{:?}\n{}",
            inputs.unreadable,
            self.1
        );
        inputs.items.into_iter().next().unwrap()
    }

    fn doc(&self) -> FlowDoc {
        self.item().owned_doc().unwrap()
    }

    fn edit(&self, operations: &[Operation]) -> Result<Edited, Diagnostic> {
        let item = self.item();
        apply(&[Change::new(&item, operations)?]).remove(0)
    }

    /// The file after operations that are given as JSON.
    #[track_caller]
    fn after(&self, operations: Value) -> String {
        let operations: Vec<Operation> = serde_json::from_value(operations).unwrap();
        let edited = self.edit(&operations).unwrap();
        String::from_utf8(edited.source.encode(&edited.text)).unwrap()
    }
}

fn converted(target: Target) -> String {
    let mut inputs = read("line.yaml", LIST);
    inputs.items.truncate(1);
    written(inputs, target).1
}

fn manifests() -> Vec<Sample> {
    let object = Sample("line.yaml", LIST.into())
        .item()
        .manifest()
        .to_value();
    vec![
        Sample("line.yaml", BLOCK.into()),
        Sample("line.yaml", LIST.trim_end().replace('\n', "\r\n")),
        Sample("line.json", format!("{object:#}").replace("  ", "\t")),
        Sample("line.json", json!([object]).to_string()),
    ]
}

fn flowdocs() -> Vec<Sample> {
    let canonical = converted(Target::FlowDoc);
    let mut sparse: Value = serde_json::from_str(&canonical).unwrap();
    sparse
        .as_object_mut()
        .unwrap()
        .retain(|key, _| key != "layout" && key != "refs");
    vec![
        Sample("line.flowdoc.json", canonical),
        Sample(
            "line.flowdoc.json",
            format!("{sparse:#}").replace("  ", "    "),
        ),
    ]
}

fn console_exports() -> Vec<Sample> {
    let arn = "arn:aws:connect:eu-west-2:111122223333:instance/i/queue/desk";
    let values = [("queue:desk".parse().unwrap(), arn.to_owned())].into();
    let mut content = render(&Sample("line.yaml", LIST.into()).doc(), &values).unwrap();
    content["Metadata"]["ActionMetadata"]["greet"]["position"]["x"] = 20.4.into();
    let described = json!({"ContactFlow": {"Name": "line", "Type": "CONTACT_FLOW", "Content": content.to_string()}});
    let exported = format!("{content:#}");
    content.as_object_mut().unwrap().remove("Metadata");
    vec![
        Sample("line", exported),
        Sample("line.json", format!("{described:#}\n")),
        Sample("line.json", content.to_string()),
    ]
}

fn resources() -> Vec<Sample> {
    let formatted = converted(Target::Hcl).replace(
        "  action {\n    id   = \"menu\"",
        "  # [menu]\n  action {\n    id   = \"menu\"",
    );
    vec![
        Sample("main.tf", HCL.into()),
        Sample("line.flow.tf", formatted.replace('\n', "\r\n")),
    ]
}

fn typescript_files() -> Vec<Sample> {
    let formatted = converted(Target::Ts).replace(
        "    new DisconnectParticipant(",
        "    // [bye]\n    new DisconnectParticipant(",
    );
    let tight = converted(Target::Ts).replace("\n ", "").replace('"', "'");
    vec![
        Sample("line.flow.ts", TYPESCRIPT.into()),
        Sample("line.flow.ts", formatted.replace('\n', "\r\n")),
        Sample("line.flow.ts", tight),
    ]
}

fn set_text(action: &str, text: &str) -> Value {
    json!({"operation": "setField", "field": {"parameter": {"action": action, "path": ["Text"]}}, "value": text})
}

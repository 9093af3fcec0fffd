use std::path::Path;

use connectflow_flowdoc::{Action, ConnectType, Content, FlowDoc, RefKey};
use connectflow_hcl::{File, Flow, Object, Root};
use serde_json::{Value, json};

pub const INSTANCE: &str = "arn:aws:connect:eu-west-2:111122223333:instance/i-1";

/// Reads the `.tf` files among `files`; the others are there to be loaded.
pub fn read_root(files: &[(&str, &str)]) -> Root {
    let terraform = files
        .iter()
        .filter(|(path, _)| path.ends_with(".tf") || path.ends_with(".tf.json"));
    let terraform: Vec<File> = terraform
        .map(|(path, text)| File {
            path: Path::new(path),
            text,
        })
        .collect();
    connectflow_hcl::read(&terraform, &|wanted| {
        let found = files.iter().find(|(path, _)| Path::new(path) == wanted);
        found
            .map(|(_, text)| text.to_string())
            .ok_or("no such file".into())
    })
}

pub fn errors(root: &Root) -> Vec<String> {
    let errors = root.problems.iter().filter(|problem| problem.is_error());
    errors.map(ToString::to_string).collect()
}

pub fn flow<'a>(root: &'a Root, name: &str) -> &'a Flow {
    let found = root.objects.iter().find_map(|found| match &found.object {
        Object::Flow(flow) if flow.doc.name == name => Some(flow),
        _ => None,
    });
    found.unwrap_or_else(|| panic!("no {name} in {root:#?}"))
}

pub fn key(text: &str) -> RefKey {
    text.parse().unwrap()
}

pub fn action(id: &str, action_type: &str, parameters: Value) -> Action {
    Action {
        id: id.to_owned(),
        action_type: action_type.to_owned(),
        parameters: serde_json::from_value(parameters).unwrap(),
        ..Action::default()
    }
}

pub fn document(name: &str, connect_type: ConnectType, actions: Vec<Action>) -> FlowDoc {
    let content = Content {
        start_action: actions[0].id.clone(),
        actions,
        ..Content::default()
    };
    FlowDoc::new(name, connect_type, content)
}

/// A flow of one action that refers to each of `keys`.
pub fn referring(name: &str, keys: &[&str]) -> FlowDoc {
    let tokens: Vec<String> = keys.iter().map(|text| key(text).token()).collect();
    let step = action("step", "Anything", json!({"Uses": tokens}));
    document(name, ConnectType::ContactFlow, vec![step])
}

/// With each run of white space as one space, so that tests need not know the alignment.
pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

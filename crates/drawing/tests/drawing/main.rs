//! Pictures, read back as a browser would read them.
#![allow(clippy::unwrap_used)]

mod branches;
mod geometry;
mod text;

use connectflow_drawing::{Mark, Picture, Step, Versions};
use serde_json::{Value, json};

fn unchanged(value: &Value) -> Versions<'_> {
    Versions {
        before: Some(value),
        after: Some(value),
    }
}

/// Starts at the first action. An action's text is its parameters' text.
fn picture(title: &str, actions: &[Value]) -> Picture {
    let steps = actions.iter().map(|action| Step {
        id: action["Identifier"].as_str().unwrap(),
        action_type: action["Type"].as_str().unwrap_or_default(),
        text: action["Parameters"]["Text"]
            .as_str()
            .unwrap_or_default()
            .to_owned(),
        mark: Mark::Same,
        action: unchanged(action),
    });
    let content = json!({"StartAction": actions.first().map(|action| &action["Identifier"])});
    Picture::new(title, unchanged(&content), &steps.collect::<Vec<_>>())
}

fn action(id: &str, action_type: &str, transitions: Value) -> Value {
    json!({"Identifier": id, "Type": action_type, "Transitions": transitions})
}

fn error(error_type: &str, next: &str) -> Value {
    json!({"ErrorType": error_type, "NextAction": next})
}

fn condition(operator: &str, operand: &str, next: &str) -> Value {
    json!({"NextAction": next, "Condition": {"Operator": operator, "Operands": [operand]}})
}

fn of_class<'a>(parent: roxmltree::Node<'a, 'a>, class: &str) -> Vec<roxmltree::Node<'a, 'a>> {
    let has_class = |node: &roxmltree::Node| {
        node.attribute("class")
            .is_some_and(|all| all.split(' ').any(|one| one == class))
    };
    parent.descendants().filter(has_class).collect()
}

//! Moving an instance into Git, and working beside the console.
#![allow(clippy::unwrap_used, clippy::panic)]

mod comments;
mod diff;
mod drafts;
mod examples;
mod export;
mod gate;
mod integrations;
mod line;
mod merge;
mod names;
mod pull;
mod real;
mod references;
mod studio;
mod typescript;

use std::fs;
use std::path::PathBuf;

use connectflow_e2e::{Env, condition, eventually};
use connectflow_emulator::{Config, Limits};
use serde_json::{Value, json};
use tempfile::TempDir;

/// An instance, and a checkout to run commands in.
struct Desk {
    env: Env,
    directory: TempDir,
}

impl Desk {
    /// The controller is not started.
    fn new() -> Self {
        Self::with(Config::default())
    }

    fn with(config: Config) -> Self {
        let config = Config {
            limits: Limits::unlimited(),
            stock_flows: false,
            ..config
        };
        let builder = Env::builder()
            .emulator(config)
            .args(["--drift-interval=60s"]);
        Self {
            env: builder.without_controller().start(),
            directory: tempfile::tempdir().unwrap(),
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Runs connectflow, with the instance for `ARN`, and returns all that it printed.
    #[track_caller]
    fn run(&self, code: i32, line: &str) -> String {
        let arn = self.env.instance.arn();
        let words = line.split(' ');
        let output = (self.env.connectflow().current_dir(self.directory.path()))
            .args(words.map(|word| if word == "ARN" { &arn } else { word }))
            .envs([("CONNECTFLOW_RATE", "1000"), ("CONNECTFLOW_BURST", "1000")])
            .output()
            .unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{line}:\n{printed}");
        printed
    }

    /// Applies a directory, and waits until every object is Ready.
    fn deploy(&self, directory: &str) {
        self.env.kubectl([
            "apply",
            "--server-side",
            "-f",
            self.path(directory).to_str().unwrap(),
        ]);
        self.env.controller().start();
        let stalled = eventually("every object to settle", || {
            let kinds = ["ContactFlowModule", "ContactFlowModuleAlias", "ContactFlow"];
            let objects: Vec<_> = kinds.iter().flat_map(|kind| self.env.list(kind)).collect();
            let is = |object: &Value, name| condition(object, name)["status"] == "True";
            let why = |object: &Value| {
                format!(
                    "{}: {}",
                    object["metadata"]["name"],
                    condition(object, "Ready")["message"]
                )
            };
            let stalled: Vec<_> = objects
                .iter()
                .filter(|object| is(object, "Stalled"))
                .map(why)
                .collect();
            objects
                .iter()
                .all(|object| is(object, "Ready") || is(object, "Stalled"))
                .then_some(stalled)
        });
        assert!(stalled.is_empty(), "{}", stalled.join("\n"));
    }

    /// Waits until the controller has stored a revision with this label, and returns the first name.
    fn revision(&self, label: &str) -> String {
        let selector = format!("-l=connectflow.dev/{label}");
        eventually("a revision", || {
            let names = (self.env).kubectl(["get", "controllerrevisions", "-o=name", &selector]);
            Some(names.lines().next()?.split_once('/')?.1.to_owned())
        })
    }

    fn writes(&self) -> Vec<&'static str> {
        let calls = self
            .env
            .emulator
            .calls()
            .into_iter()
            .filter(|call| call.is_write);
        let mut operations: Vec<_> = calls.map(|call| call.operation).collect();
        operations.sort_unstable();
        operations.dedup();
        operations
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// Content that runs these actions in turn, each given as its type and parameters, and then ends.
fn content(steps: &[(&str, Value)], end: &str) -> String {
    let id = |index: usize| {
        if index < steps.len() {
            format!("step-{index}")
        } else {
            "end".to_owned()
        }
    };
    let mut actions: Vec<_> = (steps.iter().enumerate())
        .map(|(index, (action_type, parameters))| {
            let errors = [json!({"ErrorType": "NoMatchingError", "NextAction": "end"})];
            let transitions = json!({"NextAction": id(index + 1), "Errors": errors});
            json!({"Identifier": id(index), "Type": action_type, "Parameters": parameters, "Transitions": transitions})
        })
        .collect();
    actions.push(json!({"Identifier": "end", "Type": end, "Parameters": {}, "Transitions": {}}));
    let mut content = json!({"Version": "2019-10-30", "StartAction": id(0), "Actions": actions});
    if end == "EndFlowModuleExecution" {
        content["Settings"] =
            json!({"InputParameters": [], "OutputParameters": [], "Transitions": []});
    }
    content.to_string()
}

fn saying(text: &str) -> String {
    content(
        &[("MessageParticipant", json!({"Text": text}))],
        "DisconnectParticipant",
    )
}

//! Any sequence of operations reads back as the same operations on the document.

use std::collections::BTreeMap;

use connectflow_flowdoc::edit::{Branch, Field, Note, Operation};
use connectflow_flowdoc::{Action, FlowDoc, Position};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use super::{Sample, console_exports, flowdocs, manifests, resources, typescript_files};
use crate::read;

const CASES: u32 = 40;
#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "Hello", "Thanks for ringing our café.", "no", "007", "", " padded ", "a: b # c", "it's \"so\"",
    "two\nlines", "two\nlines\n", "one\n\n  indented\n# not a comment\n", "${price} %{if}", "- [a], {b}",
    "tab\there", "back\\slash", "\u{1f4de}\u{2028}", "EOT\n", "{\"b\": 1, \"a\": 2}", "*star &and",
];
const IDS: &[&str] = &[
    "a", "new step", "yes", "1", "#2", "o'clock", "売上", "greet", "menu", "bye",
];
const ERRORS: &[&str] = &[
    "NoMatchingError",
    "InputTimeLimitExceeded",
    "NoMatchingCondition",
];

/// The numbers from which an operation is chosen, once the document is known.
type Dice = [usize; 5];

fn operation(doc: &FlowDoc, [kind, a, b, c, d]: Dice, has_notes: bool) -> Operation {
    let actions = &doc.content.actions;
    let id = |dice: usize| actions[dice % actions.len()].id.clone();
    let (action, text) = (id(a), TEXTS[c % TEXTS.len()]);
    let (new_id, before) = (
        IDS[b % IDS.len()].to_owned(),
        (d % 4 > 0).then(|| id(d / 4)),
    );
    let branch = |dice: usize| match dice % 7 {
        0 => Branch::Next,
        error @ 1..=3 => Branch::Error(ERRORS[error - 1].to_owned()),
        key => Branch::Condition {
            operator: "Equals".into(),
            operands: vec![(key - 3).to_string()],
        },
    };
    let paths: [&[&str]; 5] = [
        &["Text"],
        &["Text"],
        &["SSML"],
        &["Attributes", &new_id],
        &["Extra", "Deep"],
    ];
    let field = Field::parameter(&action, paths[d % paths.len()]);
    let position = Position {
        x: b as i64 - 500,
        y: c as i64,
    };
    match kind % 16 {
        0..=2 => Operation::SetField {
            field,
            value: text.into(),
        },
        3 => Operation::RemoveField { field },
        4 => Operation::SetField {
            field: Field::Start,
            value: action.into(),
        },
        5 if b % 2 == 0 => Operation::SetField {
            field: Field::Description,
            value: format!("On {text}").into(),
        },
        5 => Operation::SetField {
            field,
            value: json!([1, {"On": true}, [text]]),
        },
        6 | 7 => {
            let (action_type, parameters) = match a % 3 {
                0 => ("MessageParticipant", json!({"Text": text})),
                1 => (
                    "UpdateContactAttributes",
                    json!({"Attributes": {"b": text, "c": "d"}}),
                ),
                _ => ("Unheard", json!({})),
            };
            let parameters = serde_json::from_value(parameters).unwrap();
            let mut new = Action {
                id: new_id,
                action_type: action_type.into(),
                parameters,
                ..Action::default()
            };
            new.transitions.next = Some(action);
            Operation::AddAction {
                action: new,
                before,
            }
        }
        8 => Operation::RemoveAction { action },
        9 => Operation::RenameAction { action, to: new_id },
        10 => Operation::MoveAction { action, before },
        11 => Operation::Connect {
            action,
            branch: branch(b),
            to: id(c),
        },
        12 => Operation::Disconnect {
            action,
            branch: branch(b),
        },
        13 => Operation::ChangeBranch {
            action,
            branch: branch(b),
            to: branch(c),
        },
        14 if has_notes => {
            let note = (d % 3 > 0).then(|| Note {
                text: text.into(),
                position,
                action: before,
            });
            Operation::SetNote {
                id: format!("note-{}", a % 2),
                note,
            }
        }
        _ => Operation::SetPosition {
            action,
            position: (d % 3 > 0).then_some(position),
        },
    }
}

/// What the comments of a sample describe, and what that is by now: an action's id, and perhaps
/// an error's type or a condition's operand. What is gone has no entry.
struct Subjects(BTreeMap<String, (String, Option<String>)>);

impl Subjects {
    fn of(sample: &Sample) -> Self {
        let doc = sample.doc();
        let names = tags(&sample.1).into_iter().map(|tag| {
            let (id, branch) = tag
                .split_once(' ')
                .map_or((&*tag, None), |(id, branch)| (id, Some(branch.to_owned())));
            let id = doc.content.action(id).map(|action| action.id.clone());
            (tag.clone(), (id.unwrap_or_default(), branch))
        });
        Self(names.collect())
    }

    fn follow(&mut self, operation: &Operation, doc: &FlowDoc) {
        self.0.retain(|_, (id, branch)| {
            if let Operation::RenameAction { action, to } = operation
                && action == id
            {
                id.clone_from(to);
            }
            let Some(action) = doc.content.action(id) else {
                return id.is_empty();
            };
            let transitions = &action.transitions;
            branch.as_ref().is_none_or(|name| {
                transitions.error(name).is_some()
                    || transitions
                        .conditions
                        .iter()
                        .any(|one| one.operands[0] == *name)
            })
        });
    }

    fn is_action(tag: &str) -> bool {
        !tag.contains(' ')
    }
}

/// What each comment says in its brackets.
fn tags(text: &str) -> Vec<String> {
    let comments = ["# [", "// [", "/* ["]
        .into_iter()
        .flat_map(|mark| text.split(mark).skip(1));
    comments
        .filter_map(|rest| Some(rest.split_once(']')?.0.to_owned()))
        .collect()
}

/// Each inner list is one edit of the file.
fn check(original: &Sample, edits: &[Vec<Dice>]) {
    let (mut sample, mut subjects) = (original.clone(), Subjects::of(original));
    let others = |sample: &Sample| {
        let items = read(sample.0, &sample.1).items.into_iter().skip(1);
        items.map(|item| item.manifest()).collect::<Vec<_>>()
    };
    for edit in edits {
        let item = sample.item();
        let (mut doc, mut operations) = (item.owned_doc().unwrap(), Vec::new());
        for dice in edit {
            let operation = operation(&doc, *dice, item.format().has_designer_data);
            if doc.apply(&operation).is_ok() {
                subjects.follow(&operation, &doc);
                operations.push(operation);
            }
        }
        let context = format!("{}\n{}", json!(operations), sample.1);
        let edited = sample
            .edit(&operations)
            .unwrap_or_else(|refusal| panic!("{refusal}\n{context}"));
        let new = Sample(
            sample.0,
            String::from_utf8(edited.source.encode(&edited.text)).unwrap(),
        );
        let context = format!("{context}\n{}", new.1);

        let reread = new.doc();
        let parts = |doc: &FlowDoc| -> Value {
            let actions: Vec<_> = doc.content.actions.iter().map(Action::to_value).collect();
            json!([
                actions,
                doc.content.start_action,
                doc.description,
                doc.positions(),
                doc.notes()
            ])
        };
        assert_eq!(parts(&reread), parts(&doc), "{context}");
        assert_eq!(others(&new), others(original), "{context}");
        assert_eq!(
            new.1.contains("\r\n"),
            original.1.contains("\r\n"),
            "{context}"
        );

        let told: Vec<_> = edited
            .warnings
            .iter()
            .flat_map(|warning| tags(&warning.message))
            .collect();
        let count = |tags: &[String], tag: &str| tags.iter().filter(|one| *one == tag).count();
        let (before, after) = (tags(&sample.1), tags(&new.1));
        for tag in &before {
            let (had, has) = (count(&before, tag), count(&after, tag));
            assert_eq!(
                had,
                has + count(&told, tag),
                "[{tag}] went without a word\n{context}"
            );
            // Those on a parameter's line may go with the parameter.
            let may_go = tag == "greet"
                && operations
                    .iter()
                    .any(|one| matches!(one, Operation::RemoveField { .. }));
            match subjects.0.contains_key(tag) {
                true => assert!(has == had || may_go, "[{tag}] was lost\n{context}"),
                false => assert!(
                    has == 0 || !Subjects::is_action(tag),
                    "[{tag}] stayed behind\n{context}"
                ),
            }
        }
        sample = new;
    }
}

fn holds_for(samples: Vec<Sample>) {
    let edit = prop::collection::vec(prop::array::uniform5(0..1000usize), 1..6);
    let edits = prop::collection::vec(edit, 1..5);
    for (seed, sample) in samples.iter().enumerate() {
        let defaults = Config::default();
        let is_asked_for = std::env::var_os("PROPTEST_CASES").is_some();
        let config = Config {
            cases: if is_asked_for { defaults.cases } else { CASES },
            rng_seed: RngSeed::Fixed(seed as u64),
            failure_persistence: None,
            max_shrink_iters: 200,
            ..defaults
        };
        let checked = TestRunner::new(config).run(&edits, |edits| {
            check(sample, &edits);
            Ok(())
        });
        checked.unwrap_or_else(|failure| panic!("{failure}"));
    }
}

#[test]
fn in_manifests() {
    holds_for(manifests());
}

#[test]
fn in_flowdocs() {
    holds_for(flowdocs());
}

#[test]
fn in_console_exports() {
    holds_for(console_exports());
}

#[test]
fn in_flowascode_resources() {
    holds_for(resources());
}

#[test]
fn in_typescript_files() {
    holds_for(typescript_files());
}

//! The policy tables of `docs/drift.md`, `docs/ownership.md` and `docs/deletion.md`, row by row.

#![allow(clippy::unwrap_used, clippy::panic)]

mod association;
mod deletion;
mod drift;
mod gate;
mod integration;
mod ownership;
mod stored;

use std::collections::BTreeMap;

use connectflow_connect::{Change, Content, Entry, Resource, tag};
use connectflow_flowdoc::RefKey;
use connectflow_manifest::{DeletionPolicy, DriftPolicy, Status};
use serde_json::{Value, json};

use super::{Facts, Gathered, Need, Related, Step, decide, record, select};
use crate::{
    Defaults, FINALIZER, Kind, Object, ObjectId, Revision, Settings, Verdict, World,
    memory::{LastSeen, Memory},
    observed::{Live, Observed},
    plan::Plan,
    resolve::Resolution,
    usage::Usage,
};

const OWNER: &str = "ours/team/main";
const ARN: &str = "arn:aws:connect:eu-west-2:111122223333:instance/i/contact-flow/1";
const DEVELOPMENT: Defaults = Defaults {
    deletion_policy: DeletionPolicy::Delete,
    drift_policy: DriftPolicy::Correct,
};

/// One object and all around it, as plain data.
struct Case {
    kind: &'static str,
    manifest: Value,
    /// What the object's keys stand for.
    values: BTreeMap<RefKey, String>,
    destination: Option<Resource>,
    live: Option<Resource>,
    settings: Settings,
    related: Related,
    usage: Usage,
    is_torn_down: bool,
    namesakes: Vec<Entry>,
    last_applied: Option<Revision>,
    hold: Option<Verdict>,
    verdict: Option<Verdict>,
}

fn spec(text: &str) -> Value {
    json!({"type": "CONTACT_FLOW", "actions": [
        {"id": "say", "messageParticipant": {"text": text}, "next": "end"},
        {"id": "end", "disconnectParticipant": {}},
    ]})
}

/// What `spec` renders to, as the console would write it.
fn content(text: &str) -> Value {
    json!({"Version": "2019-10-30", "StartAction": "say", "Actions": [
        {"Identifier": "end", "Type": "DisconnectParticipant", "Parameters": {}, "Transitions": {}},
        {"Identifier": "say", "Type": "MessageParticipant", "Parameters": {"Text": text}, "Transitions": {"NextAction": "end"}},
    ]})
}

fn published(content: Value) -> Option<Content> {
    Some(content.to_string().into())
}

impl Case {
    /// An object that says "Hello", with nothing in Connect yet.
    fn new() -> Self {
        Self {
            kind: "ContactFlow",
            values: BTreeMap::new(),
            destination: None,
            manifest: json!({"metadata": {"uid": "uid", "generation": 1}, "spec": spec("Hello")}),
            live: None,
            settings: Settings {
                owner_id: "ours".into(),
                namespaces: None,
                drift_interval: Default::default(),
                read_only: false,
                defaults: Defaults::default(),
            },
            related: Related {
                owner: OWNER.into(),
                ..Related::default()
            },
            usage: Usage::Unused,
            is_torn_down: false,
            namesakes: Vec::new(),
            last_applied: None,
            hold: None,
            verdict: None,
        }
    }

    /// The same object, once it has created its flow.
    fn applied(defaults: Defaults, fields: Value) -> Self {
        let mut case = Self::new();
        case.settings.defaults = defaults;
        case.set(fields);
        assert!(case.run().ends_with("Create, Succeeded"));
        case
    }

    fn set(&mut self, fields: Value) -> &mut Self {
        for (field, value) in fields.as_object().unwrap() {
            self.manifest["spec"][field] = value.clone();
        }
        self
    }

    fn live(&mut self) -> &mut Resource {
        self.live.as_mut().unwrap()
    }

    fn tag(&mut self, key: &str, value: &str) {
        self.live().tags.insert(key.into(), value.into());
    }

    fn message(&self) -> &str {
        &self.verdict.as_ref().unwrap().message
    }

    fn status(&self) -> Status {
        self.object().status
    }

    fn object(&self) -> Object {
        let id = ObjectId {
            kind: Kind::named(self.kind).unwrap(),
            namespace: "team".into(),
            name: "main".into(),
        };
        Object::read(id, &self.manifest, None)
    }

    fn observed(&self, object: &Object) -> Observed {
        let (live, lookalikes) = select(object, OWNER, Vec::from_iter(self.live.clone()));
        Observed {
            live: live.map(Into::into),
            lookalikes,
            ..Observed::default()
        }
    }

    /// Takes each step until the last, and lists them: `Backup, Publish, Succeeded`.
    fn run(&mut self) -> String {
        let (mut steps, mut gathered, mut memory) =
            (Vec::new(), Gathered::default(), Memory::default());
        memory.last_seen = LastSeen::Outdated;
        for _ in 0..40 {
            let mut object = self.object();
            let facts = Facts {
                object: &object,
                settings: &self.settings,
                memory: &memory,
                related: &self.related,
                gathered: &gathered,
            };
            let decision = decide(&facts);
            let last = match decision.step {
                Step::Need(need) => {
                    self.answer(need, &object, &mut gathered);
                    continue;
                }
                Step::SetFinalizer(present) => {
                    steps.push(if present { "+finalizer" } else { "-finalizer" }.to_owned());
                    self.manifest["metadata"]["finalizers"] =
                        present.then_some(FINALIZER).into_iter().collect();
                    continue;
                }
                Step::Write(write) => {
                    steps.extend(write.backups.iter().map(|_| "Backup".to_owned()));
                    steps.push(format!("{:?}", write.change));
                    let mut written = write.after.clone();
                    if written.id.is_empty() {
                        (written.id, written.arn) = ("new".into(), ARN.into());
                    }
                    let written = Live::from(written);
                    let before = self.live.clone().map(Live::from);
                    let mut status = decision.status;
                    let acting = Object {
                        status: status.clone(),
                        ..object.clone()
                    };
                    let facts = Facts {
                        object: &acting,
                        ..facts
                    };
                    record::before_write(&facts, &mut status, before.as_ref(), &write);
                    record::after_write(&facts, &mut status, &write, &written, Some(&written));
                    self.manifest["status"] = json!(status);
                    self.live = (write.change != Change::Delete).then(|| written.resource());
                    gathered.observed = None;
                    continue;
                }
                Step::Settle(verdict) => {
                    let decided = Object {
                        status: decision.status.clone(),
                        ..object.clone()
                    };
                    let recorded = record::last_applied(&Facts {
                        object: &decided,
                        ..facts
                    });
                    self.last_applied = recorded.or(self.last_applied.take());
                    object.status = crate::report::status(&decided, &verdict, Default::default());
                    self.manifest["status"] = object.status_json();
                    let drifted = if decision.status.drift.is_empty() {
                        ""
                    } else {
                        " and Drifted"
                    };
                    format!("{}{drifted}", self.verdict.insert(verdict).reason.as_str())
                }
                Step::Release(Some(_)) => "Retained".into(),
                Step::Release(None) => "Released".into(),
                Step::Ignore(_) => "Ignored".into(),
                Step::Unchanged => "Unchanged".into(),
            };
            steps.push(last);
            return steps.join(", ");
        }
        panic!("it never ends: {steps:?}");
    }

    fn answer(&self, need: Need, object: &Object, gathered: &mut Gathered) {
        match need {
            Need::Teardown => gathered.is_torn_down = Some(self.is_torn_down),
            Need::Plan => {
                let world = World::default();
                gathered.plan = Some(Plan::new(
                    object,
                    Resolution {
                        values: self.values.clone(),
                        ..Resolution::default()
                    },
                    world.view(&object.id),
                ));
            }
            Need::Observation(_) => gathered.observed = Some(self.observed(object)),
            Need::Usage(query) => drop(gathered.usage.insert(query, self.usage.clone())),
            Need::Namesakes => gathered.namesakes = Some(self.namesakes.clone()),
            Need::LastApplied => gathered.last_applied = Some(self.last_applied.clone()),
            Need::Tests => gathered.hold = Some(self.hold.clone()),
            Need::Destination(token) => {
                let flow = self.destination.clone().map(Live::from);
                gathered.destinations.insert(token, flow);
            }
            Need::Backups(_) => gathered.backups = Some(Vec::new()),
        }
    }
}

/// A flow with the object's name that the object did not make.
fn existing(text: &str, owner: Option<&str>) -> Option<Resource> {
    let marks = owner.map(|owner| {
        [
            (tag::OWNER, owner),
            (tag::CLAIM, "other"),
            (tag::ORIGIN, "created"),
        ]
    });
    Some(Resource {
        id: "1".into(),
        arn: ARN.into(),
        name: "main".into(),
        flow_type: Some("CONTACT_FLOW".into()),
        tags: marks
            .into_iter()
            .flatten()
            .map(|(k, v)| (k.into(), v.into()))
            .collect(),
        published: published(content(text)),
        ..Resource::default()
    })
}

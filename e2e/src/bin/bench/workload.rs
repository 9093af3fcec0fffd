//! The flows that are measured, as manifests for us and as content for OpenTofu.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use connectflow_emulator::{Instance, Kind};
use connectflow_flowdoc::import::{Imported, Options, import};
use connectflow_flowdoc::lint::{self, Severity, Target};
use connectflow_flowdoc::{ConnectType, FlowDoc, RefKey, RefType, render};
use connectflow_manifest::Manifest;
use itertools::Itertools;
use serde_json::{Value, json};

/// Stands in each template for the one text that an edit changes.
const MARK: &str = "revision-mark";
const QUEUE: &str = "queue:front-desk";

#[derive(Clone, Debug)]
pub enum Source {
    MadeUp {
        actions: usize,
        text_bytes: usize,
    },
    /// A directory of console exports, used in turn.
    Real(PathBuf),
}

impl Source {
    pub const ORDINARY: Self = Self::MadeUp {
        actions: 20,
        text_bytes: 60,
    };
    /// As many actions as the median real flow has.
    pub const SMALL: Self = Self::MadeUp {
        actions: 7,
        text_bytes: 60,
    };
}

pub struct Workload(Vec<Template>);

struct Template {
    doc: FlowDoc,
    values: BTreeMap<RefKey, String>,
    broken_rules: Vec<&'static str>,
}

pub fn name(index: usize) -> String {
    format!("flow-{index:04}")
}

pub fn mark(revision: usize) -> String {
    format!("revision-{revision}-end")
}

impl Workload {
    /// Also adds to the instance what the flows refer to.
    pub fn new(source: &Source, instance: &Instance) -> Self {
        let contents = match source {
            Source::MadeUp {
                actions,
                text_bytes,
            } => vec![made_up(*actions, *text_bytes)],
            Source::Real(directory) => exports(directory),
        };
        let mut stand_ins = BTreeMap::new();
        let mut bind = |key: &RefKey| {
            let known = stand_ins.entry(key.ref_type);
            known.or_insert_with(|| stand_in(key, instance)).clone()
        };
        let templates: Vec<Template> = contents
            .into_iter()
            .filter_map(|content| Template::new(content, &mut bind))
            .collect();
        assert!(!templates.is_empty(), "{source:?} has no usable flow");
        if let Source::Real(directory) = source {
            eprintln!(
                "{} flows of {} are usable.",
                templates.len(),
                directory.display()
            );
        }
        Self(templates)
    }

    /// Keeps the flows that FlowDoc files and both Terraform providers can hold.
    pub fn keep_portable(&mut self) {
        let is_portable = |key: &RefKey| key.ref_type != RefType::External;
        self.0.retain(|it| it.values.keys().all(is_portable));
        self.0.retain(|it| it.doc.content.settings.is_none());
    }

    pub fn values(&self) -> BTreeMap<String, &String> {
        let all = self.0.iter().flat_map(|template| &template.values);
        all.map(|(key, value)| (key.to_string(), value)).collect()
    }

    pub fn flow_type(&self, index: usize) -> &str {
        self.template(index).doc.connect_type.as_str()
    }

    pub fn description(&self, index: usize) -> Option<&str> {
        self.template(index).doc.description.as_deref()
    }

    pub fn manifest(&self, index: usize, revision: usize) -> Manifest {
        let template = self.template(index);
        let mut object = Manifest::from_flowdoc(&template.doc).to_value();
        object["metadata"]["name"] = name(index).into();
        object["spec"]["displayName"] = name(index).into();
        object["spec"]["lint"] = json!({"disable": template.broken_rules});
        // The made-up flows' queue is left to be found by its name.
        for (key, value) in template
            .values
            .iter()
            .filter(|it| it.0.to_string() != QUEUE)
        {
            object["spec"]["refs"][key.to_string()] = json!({"value": value});
        }
        let text = object.to_string().replace(MARK, &mark(revision));
        Manifest::from_value(serde_json::from_str(&text).unwrap()).unwrap()
    }

    pub fn content(&self, index: usize, revision: usize) -> String {
        let template = self.template(index);
        let content = render(&template.doc, &template.values).unwrap();
        content.to_string().replace(MARK, &mark(revision))
    }

    fn template(&self, index: usize) -> &Template {
        &self.0[index % self.0.len()]
    }
}

impl Template {
    /// `None` for a module, and for a flow that no type of flow can hold.
    fn new(mut content: Value, bind: &mut impl FnMut(&RefKey) -> Option<String>) -> Option<Self> {
        let start = std::mem::replace(content.get_mut("StartAction")?, "mark".into());
        let parameters = json!({"Attributes": {"revision": MARK}});
        let marking = action(
            "mark",
            "UpdateContactAttributes",
            parameters,
            start.as_str()?,
        );
        content["Actions"].as_array_mut()?.push(marking);

        let types = [
            ConnectType::ContactFlow,
            ConnectType::CustomerQueue,
            ConnectType::CustomerWhisper,
            ConnectType::OutboundWhisper,
            ConnectType::QueueTransfer,
        ];
        let (imported, broken_rules) = types.into_iter().find_map(|it| import_as(&content, it))?;
        let original = imported.values();
        let values = imported.doc.references().into_keys().map(|key| {
            let value = bind(&key).or_else(|| original.get(&key).cloned())?;
            Some((key, value))
        });
        Some(Self {
            values: values.collect::<Option<_>>()?,
            doc: imported.doc,
            broken_rules,
        })
    }
}

/// The flow, and the rules of ours that it breaks, unless Connect would refuse it as this type.
fn import_as(content: &Value, flow_type: ConnectType) -> Option<(Imported, Vec<&'static str>)> {
    let options = Options {
        name: Some("template".into()),
        connect_type: Some(flow_type),
        ..Options::default()
    };
    let imported = import(content, &options).ok()?;
    let (doc, disabled) = (&imported.doc, &[]);
    let findings = lint::lint(&[Target { doc, disabled }]).into_iter();
    let errors = findings.filter(|finding| finding.severity == Severity::Error);
    let rules = errors.map(|finding| finding.rule).unique().collect_vec();
    let is_our_policy = |rule: &&str| *rule == "recording-consent-before-record";
    rules.iter().all(is_our_policy).then_some((imported, rules))
}

/// Something in this instance, in place of what the flow's own instance had.
fn stand_in(key: &RefKey, instance: &Instance) -> Option<String> {
    let document = |flow_type, end| {
        let end = json!({"Identifier": "end", "Type": end, "Parameters": {}, "Transitions": {}});
        let content = json!({"Version": "2019-10-30", "StartAction": "end", "Actions": [end]});
        let created = instance.create("Stand-in", flow_type, &content.to_string());
        Some(created.unwrap().arn)
    };
    let kind = match key.ref_type {
        RefType::Flow => return document("CONTACT_FLOW", "DisconnectParticipant"),
        RefType::Module => return document("MODULE", "EndFlowModuleExecution"),
        RefType::Queue => Kind::Queue,
        RefType::Hours => Kind::Hours,
        RefType::Prompt => Kind::Prompt,
        RefType::View => Kind::View,
        RefType::Lex => Kind::Bot,
        RefType::Lambda => return Some(instance.add(Kind::Lambda, "stand-in").arn),
        RefType::DataTable => Kind::DataTable,
        RefType::TaskTemplate => Kind::TaskTemplate,
        RefType::PhoneNumber => Kind::PhoneNumber,
        _ => return None,
    };
    Some(instance.add(kind, "Front Desk").arn)
}

fn exports(directory: &Path) -> Vec<Value> {
    let read = |path: PathBuf| {
        let file: Value = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        match file["Content"].as_str() {
            Some(inner) => serde_json::from_str(inner).ok(),
            None => Some(file),
        }
    };
    let files = walkdir::WalkDir::new(directory).sort_by_file_name();
    let paths = files.into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter_map(read).collect()
}

/// One action short, as the mark is still to come.
fn made_up(actions: usize, text_bytes: usize) -> Value {
    let (last, text) = (actions - 2, "Please hold. ".repeat(text_bytes / 13));
    let step = |index: usize| {
        let (kind, parameters) = match index {
            0 => {
                let queue = json!({"QueueId": format!("${{cdref:{QUEUE}}}")});
                ("UpdateContactTargetQueue", queue)
            }
            _ if index.is_multiple_of(3) => (
                "UpdateContactAttributes",
                json!({"Attributes": {"step": text}}),
            ),
            _ => ("MessageParticipant", json!({"Text": text})),
        };
        let (id, next) = (format!("step-{index}"), format!("step-{}", index + 1));
        action(&id, kind, parameters, &next)
    };
    let end = json!({"Identifier": format!("step-{last}"), "Type": "DisconnectParticipant"});
    let actions = (0..last).map(step).chain([end]).collect_vec();
    json!({"Version": "2019-10-30", "StartAction": "step-0", "Actions": actions})
}

fn action(id: &str, kind: &str, parameters: Value, next: &str) -> Value {
    let errors = json!([{"ErrorType": "NoMatchingError", "NextAction": next}]);
    let transitions = json!({"NextAction": next, "Errors": errors});
    json!({"Identifier": id, "Type": kind, "Parameters": parameters, "Transitions": transitions})
}

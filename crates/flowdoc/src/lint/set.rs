//! Rules that look beyond one document. What they need of the set is worked out once.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use serde_json::Value;

use super::{Report, Subject, Target};
use crate::{Action, FlowDoc, RefKey, RefType, catalog, identifier_problem, json};

const MAX_MODULE_DEPTH: usize = 5;

pub(super) struct Set<'a> {
    size: usize,
    /// How many documents have each kind and name.
    names: HashMap<(&'static str, &'a str), usize>,
    attributes: HashSet<&'a str>,
    /// The modules that each module invokes.
    invokes: HashMap<&'a str, Vec<String>>,
    /// How deep invocations go below each module, counted only as far as the limit.
    depths: HashMap<&'a str, usize>,
}

impl<'a> Set<'a> {
    pub fn of(targets: &[Target<'a>]) -> Self {
        let docs = || targets.iter().map(|target| target.doc);
        let modules = docs().filter(|doc| doc.connect_type.is_module());
        let mut set = Self {
            size: targets.len(),
            names: docs()
                .map(|doc| (doc.connect_type.kind(), doc.name.as_str()))
                .counts(),
            attributes: docs()
                .flat_map(|doc| &doc.content.actions)
                .flat_map(attributes_set)
                .collect(),
            invokes: modules
                .map(|doc| (doc.name.as_str(), modules_invoked(doc)))
                .collect(),
            depths: HashMap::new(),
        };
        // Each round looks one level further, so a cycle ends like any chain that is too long.
        for _ in 0..MAX_MODULE_DEPTH {
            let below = |inner: &[String]| set.deepest(inner).map_or(0, |name| set.depth(name) + 1);
            set.depths = set
                .invokes
                .iter()
                .map(|(name, inner)| (*name, below(inner)))
                .collect();
        }
        set
    }

    fn depth(&self, module: &str) -> usize {
        self.depths.get(module).copied().unwrap_or(0)
    }

    fn deepest<'m>(&self, modules: &'m [String]) -> Option<&'m str> {
        modules
            .iter()
            .map(String::as_str)
            .rev()
            .max_by_key(|name| self.depth(name))
    }
}

fn attributes_set(action: &Action) -> impl Iterator<Item = &str> {
    // What is set on a related contact cannot be read from this one.
    let sets = action.action_type == "UpdateContactAttributes"
        && action
            .parameters
            .get("TargetContact")
            .is_none_or(|target| target == "Current");
    let attributes = action
        .parameters
        .get("Attributes")
        .and_then(Value::as_object);
    attributes
        .filter(|_| sets)
        .into_iter()
        .flat_map(|map| map.keys().map(String::as_str))
}

fn modules_invoked(doc: &FlowDoc) -> Vec<String> {
    (doc.content.actions.iter())
        .filter(|action| action.action_type == "InvokeFlowModule")
        .filter_map(|action| RefKey::from_token(action.parameters.get("FlowModuleId")?.as_str()?))
        .filter(|key| key.ref_type == RefType::Module)
        .map(|key| key.name)
        .collect()
}

/// Reported on the flow where the chain starts, so that it is not repeated for each module in it.
pub(super) fn module_depth(subject: &Subject<'_>, report: &mut Report<'_>) {
    if subject.doc.connect_type.is_module() {
        return;
    }
    let set = subject.set;
    let invoked = modules_invoked(subject.doc);
    let Some(first) = set
        .deepest(&invoked)
        .filter(|name| set.depth(name) >= MAX_MODULE_DEPTH)
    else {
        return;
    };
    let inner = |name: &&str| set.deepest(set.invokes.get(*name)?);
    let mut chain = Vec::new();
    for module in std::iter::successors(Some(first), inner).take(MAX_MODULE_DEPTH + 1) {
        let repeats = chain.contains(&module);
        chain.push(module);
        if repeats {
            return report.on_document(format!(
                "module {module} invokes itself: {}",
                chain.join(" -> ")
            ));
        }
    }
    report.on_document(format!(
        "modules nest more than {MAX_MODULE_DEPTH} deep: {}",
        chain.join(" -> ")
    ));
}

pub(super) fn attribute_set_before_read(subject: &Subject<'_>, report: &mut Report<'_>) {
    // Attributes pass from flow to flow, so one document alone proves nothing.
    if subject.set.size < 2 {
        return;
    }
    for action in subject.actions() {
        let paths = catalog::action(&action.action_type).map(|spec| spec.texts);
        let paths = paths
            .filter(|paths| !paths.is_empty())
            .unwrap_or(&["Text", "SSML"]);
        let texts = paths
            .iter()
            .flat_map(|path| json::strings_at(&action.parameters, path));
        let unset = texts
            .flat_map(attributes_read)
            .filter(|name| !subject.set.attributes.contains(name));
        for name in unset.unique() {
            report.on(
                action,
                format!("the message reads $.Attributes.{name}, which none of these flows sets"),
            );
        }
    }
}

fn attributes_read(text: &str) -> impl Iterator<Item = &str> {
    let ends_name = |c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '-');
    (text.split("$.Attributes.").skip(1))
        .filter_map(move |rest| rest.split(ends_name).next())
        .filter(|name| !name.is_empty())
}

pub(super) fn unique_names(subject: &Subject<'_>, report: &mut Report<'_>) {
    for (at, action) in subject.actions().iter().enumerate() {
        if subject.graph.index.get(action.id.as_str()) != Some(&at) {
            report.on(action, "an earlier action has the same id".to_owned());
        }
        if let Some(problem) = identifier_problem(&action.id) {
            report.on(action, format!("the id {problem}"));
        }
    }
    let (kind, name) = (subject.doc.connect_type.kind(), subject.doc.name.as_str());
    if subject
        .set
        .names
        .get(&(kind, name))
        .is_some_and(|&count| count > 1)
    {
        report.on_document(format!("another {kind} is also named {name}"));
    }
}

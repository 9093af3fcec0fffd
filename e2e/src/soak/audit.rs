//! Compares Connect and the cluster with the model. Each function returns what is wrong.

use std::collections::BTreeMap;

use connectflow_emulator::{Flow, Instance};
use itertools::Itertools;

use super::model::Model;
use crate::{Env, condition};

const OWNER: &str = "connectflow.dev/owner";
const KINDS: [&str; 4] = [
    "ContactFlow",
    "ContactFlowModule",
    "ContactFlowModuleVersion",
    "ContactFlowModuleAlias",
];

pub fn duplicates(instance: &Instance) -> Vec<String> {
    let all = [instance.flows(), instance.modules()].concat();
    let owners = all.iter().map(|live| live.tags.get(OWNER)).duplicates();
    let mut problems: Vec<String> = owners
        .map(|owner| format!("two resources belong to {owner:?}"))
        .collect();
    for Flow { name, versions, .. } in &all {
        if !versions.iter().map(|it| &it.content).all_unique() {
            problems.push(format!("{name} has two versions of one content"));
        }
    }
    problems
}

/// Objects that are not Ready, edits from Git that are not live, and what should be gone.
pub fn unfinished(env: &Env, model: &Model) -> Vec<String> {
    let mut problems = Vec::new();
    for object in KINDS.into_iter().flat_map(|kind| env.list(kind)) {
        let (metadata, ready) = (&object["metadata"], condition(&object, "Ready"));
        if ready["status"] != "True"
            || object["status"]["observedGeneration"] != metadata["generation"]
            || !metadata["deletionTimestamp"].is_null()
        {
            let (kind, name) = (&object["kind"], &metadata["name"]);
            problems.push(format!("{kind} {name} is stuck: {ready}"));
        }
    }

    let by_name = |all: Vec<Flow>| -> BTreeMap<String, Flow> {
        all.into_iter().map(|it| (it.name.clone(), it)).collect()
    };
    let (flows, modules) = (
        by_name(env.instance.flows()),
        by_name(env.instance.modules()),
    );
    let in_git = || model.flows.iter().filter(|flow| flow.is_in_git);
    for flow in in_git() {
        let hub = |index: usize| Some(flows.get(&model.flows[index].display_name)?.arn.clone());
        let alias = |index: usize| {
            let module = modules.get(&model.modules[index].name)?;
            Some(format!("{}:{}", module.arn, module.aliases.first()?.id))
        };
        let content = flows
            .get(&flow.display_name)
            .and_then(|live| live.published.as_deref());
        let is_live = [Some(flow.text())]
            .into_iter()
            .chain(flow.transfers_to.map(hub))
            .chain(flow.invokes.map(alias))
            .all(|part| {
                content
                    .zip(part)
                    .is_some_and(|(all, part)| all.contains(&part))
            });
        if !is_live {
            problems.push(format!("not live: {} It holds {content:?}", flow.text()));
        }
    }
    for name in flows.keys() {
        if in_git().all(|flow| flow.display_name != *name) {
            problems.push(format!("{name} is in Connect but not in Git"));
        }
    }
    for module in &model.modules {
        let released = modules.get(&module.name).and_then(released_content);
        if !released.is_some_and(|content| content.contains(&module.text())) {
            problems.push(format!("not released: {}", module.text()));
        }
    }
    problems
}

fn released_content(module: &Flow) -> Option<&str> {
    let alias = module.aliases.iter().exactly_one().ok()?;
    let version = module.versions.iter().find(|it| it.number == alias.version);
    version.map(|version| version.content.as_str())
}

/// What was typed in the console must still be there as a draft, or be kept in the cluster.
pub fn lost_console_edits(env: &Env, model: &Model) -> Vec<String> {
    let drafts = env.instance.flows().into_iter().filter_map(|it| it.saved);
    let revisions = env.list("ControllerRevision").into_iter();
    let kept: String = drafts.chain(revisions.map(|it| it.to_string())).collect();
    let texts = model.console_texts.iter();
    texts
        .filter(|text| !kept.contains(*text))
        .map(|text| format!("overwritten and not kept: {text}"))
        .collect()
}

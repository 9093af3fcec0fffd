//! The lint rules over items, with each finding placed in its file.

mod calls;
mod check;
mod fix;
mod locate;
mod numbers;

use std::collections::HashMap;

use connectflow_flowdoc::lint::{self, Context, Finding, Place, Target};
use connectflow_flowdoc::{ConnectType, FlowDoc, RefKey, RefType, is_placeholder};
use connectflow_manifest::{Manifest, RefBinding};
use itertools::Itertools;

pub use self::calls::lint_calls;
pub use self::check::{Checked, check};
pub use self::fix::{Fixed, Fixes, fix};
use self::locate::{Located, Within};
use crate::{Diagnostic, Inputs, Item, Problems, Severity};

const REFERENCE_RULE: &str = "reference-is-key";

impl From<lint::Severity> for Severity {
    fn from(severity: lint::Severity) -> Self {
        match severity {
            lint::Severity::Error => Self::Error,
            lint::Severity::Warning => Self::Warning,
        }
    }
}

/// The items of each namespace are one set, as they are to the controller.
pub fn lint(items: &[Item]) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for set in Set::all(items) {
        found.extend(set.documents(None));
        found.extend(set.resources());
        found.extend(set.others.iter().copied().filter_map(misbound_integration));
        found.extend(
            set.others
                .iter()
                .filter_map(|item| numbers::unfit_flow(item, &set.documents)),
        );
    }
    found.extend(items.iter().flat_map(unindexed_tokens));
    locate::narrow(found)
}

/// The findings of each flow and module that passes `is_wanted`, with their fixes, for an editor.
/// The other items are only what those are judged among.
pub fn findings<'a>(
    items: impl IntoIterator<Item = &'a Item>,
    is_wanted: impl Fn(&Item) -> bool,
) -> Vec<(&'a Item, Finding)> {
    let mut found = Vec::new();
    for set in Set::all(items) {
        let item = |target: usize| set.documents[target].0;
        let findings =
            lint::lint_some(&set.targets(None), &set.context(), |at| is_wanted(item(at)));
        found.extend(findings.into_iter().map(|it| (item(it.target), it)));
    }
    // A type that was only assumed says nothing of what the flow may hold.
    found.retain(|(item, finding)| !(item.is_type_assumed && finding.rule == TYPE_RULE));
    found
}

/// Warns of each key in use that is bound to nothing, or to something that has yet to be filled in.
pub fn lint_bindings(inputs: &Inputs) -> Vec<Diagnostic> {
    let shared: HashMap<_, _> = inputs
        .bindings
        .iter()
        .map(|(key, value, _)| (key, value))
        .collect();
    let mut diagnostics = Vec::new();
    for item in &inputs.items {
        let (Some(doc), Some(spec)) = (&item.doc, item.header.common()) else {
            continue;
        };
        let is_disabled = item
            .lint_disabled()
            .iter()
            .any(|rule| rule == REFERENCE_RULE);
        if is_disabled || (shared.is_empty() && spec.refs.is_empty()) {
            continue;
        }
        for (key, actions) in doc.content.behavioural_references() {
            let value = shared.get(&key).copied().or(match spec.refs.get(&key) {
                Some(RefBinding::Value(value)) => Some(value),
                _ => None,
            });
            let what = match value.filter(|_| key.ref_type != RefType::External) {
                Some(value) if value.trim().is_empty() => "nothing".to_owned(),
                Some(value) if is_placeholder(value) => format!("the placeholder {value:?}"),
                _ => continue,
            };
            let warning = item.warning(
                actions.first().map(String::as_str),
                format!("{key} is bound to {what}"),
            );
            let help = "Bind it to an ARN, or remove the binding to have it found by name. Until then the flow is not Ready.";
            diagnostics.push(warning.code(REFERENCE_RULE).help(help));
        }
    }
    diagnostics
}

/// An error if the item associates a function or a bot, and its `refs` cannot say which.
fn misbound_integration(item: &Item) -> Option<Located<'_>> {
    let Manifest::Integration(object) = &item.header else {
        return None;
    };
    let message = object.spec.check_refs(item.name()).err()?;
    Some(Located {
        item,
        diagnostic: item.error(None, message).code("association-binding"),
        within: Within::Spec(vec!["refs".to_owned()]),
    })
}

/// flow-as-code deploys a FlowDoc by its `refs` index, which connectflow works out for itself.
fn unindexed_tokens(item: &Item) -> Vec<Located<'_>> {
    let unindexed = |(key, action): &(RefKey, Option<String>)| Located {
        item,
        diagnostic: item
            .error(
                action.as_deref(),
                format!("{} is not in the document's `refs`", key.token()),
            )
            .code("no-unresolved-token")
            .help("`connectflow lint --fix` writes the index anew."),
        within: Within::Action(Place::Action),
    };
    item.places.unindexed.iter().map(unindexed).collect()
}

/// Refuses what no format may hold, such as a literal ARN. Manifests have been checked already.
pub fn check_hard_rules(items: &[Item]) -> Result<(), Problems> {
    if items.iter().all(|item| item.format().is_checked) {
        return Ok(());
    }
    let soft = lint::RULES.iter().filter(|rule| !rule.hard);
    let soft = soft.map(|rule| rule.id.to_owned()).collect_vec();
    let sets = Set::all(items);
    let found = sets.iter().flat_map(|set| set.documents(Some(&soft)));
    Problems(locate::narrow(found.collect())).or(())
}

/// The items of one namespace.
struct Set<'a> {
    documents: Vec<(&'a Item, &'a FlowDoc)>,
    others: Vec<&'a Item>,
}

impl<'a> Set<'a> {
    fn all(items: impl IntoIterator<Item = &'a Item>) -> Vec<Self> {
        let by_namespace = items
            .into_iter()
            .into_group_map_by(|item| &item.header.metadata().namespace);
        let set = |(_, items): (_, Vec<&'a Item>)| Self {
            documents: items
                .iter()
                .filter_map(|item| Some((*item, item.doc.as_deref()?)))
                .collect(),
            others: items
                .into_iter()
                .filter(|item| item.doc.is_none())
                .collect(),
        };
        by_namespace
            .into_iter()
            .sorted_by_key(|(namespace, _)| *namespace)
            .map(set)
            .collect()
    }

    /// `disabled` replaces each item's own list.
    fn targets<'b>(&'b self, disabled: Option<&'b [String]>) -> Vec<Target<'b>> {
        let target = |&(item, doc): &(&'a Item, &'a FlowDoc)| Target {
            doc,
            disabled: disabled.unwrap_or(item.lint_disabled()),
        };
        self.documents.iter().map(target).collect()
    }

    fn context(&self) -> Context<'a> {
        let schemas = self
            .documents
            .iter()
            .filter_map(|(item, doc)| Some((doc.name.as_str(), io_schema(item)?)));
        let specs = self.documents.iter().map(|(item, _)| item.header.common());
        let bound = specs.enumerate().flat_map(|(at, spec)| {
            let keys = spec.into_iter().flat_map(|spec| spec.refs.keys());
            keys.map(move |key| (at, key.clone()))
        });
        Context {
            io_schemas: schemas.collect(),
            bound: bound.collect(),
            is_whole: true,
        }
    }

    fn documents(&self, disabled: Option<&[String]>) -> Vec<Located<'a>> {
        let findings = lint::lint_in(&self.targets(disabled), &self.context());
        let locate = |finding: Finding| {
            let (item, _) = self.documents[finding.target];
            let help = help(item, &finding);
            let diagnostic = item.diagnostic(
                finding.severity.into(),
                finding.action.as_deref(),
                finding.message,
            );
            Located {
                item,
                diagnostic: diagnostic.code(finding.rule).help(help),
                within: Within::Action(finding.place),
            }
        };
        findings.into_iter().map(locate).collect()
    }

    fn resources(&self) -> Vec<Located<'a>> {
        let flows = self
            .documents
            .iter()
            .filter(|(_, doc)| !doc.connect_type.is_module());
        let types: HashMap<_, _> = flows
            .map(|(_, doc)| (doc.name.as_str(), doc.connect_type))
            .collect();
        let mut found = Vec::new();
        for &item in &self.others {
            let Manifest::Resource(object) = &item.header else {
                continue;
            };
            for finding in object
                .kind
                .lint(&object.spec.fields, |name| types.get(name).copied())
            {
                let diagnostic = item.diagnostic(finding.severity.into(), None, finding.message);
                found.push(Located {
                    item,
                    diagnostic: diagnostic.code(finding.rule),
                    within: Within::Spec(finding.path),
                });
            }
        }
        found
    }
}

/// A module's contract. Only a manifest that gives none is known to have none.
fn io_schema(item: &Item) -> Option<&str> {
    let Manifest::Module(module) = &item.header else {
        return None;
    };
    module
        .spec
        .io_schema
        .as_deref()
        .or(item.format().has_policies.then_some("{}"))
}

fn help(item: &Item, finding: &Finding) -> String {
    let advice = lint::rule(finding.rule).map_or("", |rule| rule.fix);
    match finding.fix.as_ref().filter(|_| fix::is_fixable(item)) {
        Some(fix) if fix.is_safe => format!("{advice} `lint --fix` will {}.", fix.title),
        Some(fix) => format!("{advice} `lint --fix --unsafe-fixes` will {}.", fix.title),
        None => advice.to_owned(),
    }
}

/// Disables the rules that a flow from Connect or hashicorp/aws already breaks, and says which.
///
/// Such a flow has never been linted and may be answering calls, so moving it must not wait for it
/// to be improved.
pub fn accept_existing(item: &mut Item) -> Vec<Diagnostic> {
    let Some(doc) = item.doc.as_ref().filter(|_| !item.format().is_linted) else {
        return Vec::new();
    };
    let mut findings = lint_alone(doc, item.lint_disabled());
    let mut remarks = Vec::from_iter(wrong_type(item, doc, &findings));
    findings.retain(|finding| remarks.is_empty() || finding.rule != TYPE_RULE);
    let rules = findings.iter().map(|finding| finding.rule);
    let soft = rules.filter(|id| lint::rule(id).is_some_and(|rule| !rule.hard));
    let broken = soft.sorted().dedup().collect_vec();
    if let Some(spec) = item.header.document_mut().filter(|_| !broken.is_empty()) {
        (spec.lint.disable).extend(broken.iter().map(ToString::to_string));
        let list = broken.join(", ");
        remarks.push(item.note(format!("already breaks {list}; see lint.disable")));
    }
    remarks
}

const TYPE_RULE: &str = "action-allowed-in-flow-type";

fn lint_alone(doc: &FlowDoc, disabled: &[String]) -> Vec<lint::Finding> {
    lint::lint(&[Target { doc, disabled }])
}

/// An action that the type from `--type` forbids, where another type allows all of the flow's. The
/// flow did not break that rule before, so the rule stays on.
fn wrong_type(item: &Item, doc: &FlowDoc, findings: &[lint::Finding]) -> Option<Diagnostic> {
    let is_of_type = |finding: &lint::Finding| finding.rule == TYPE_RULE;
    let first = findings
        .iter()
        .find(|it| item.is_type_assumed && is_of_type(it))?;
    let mut other = doc.clone();
    // Nothing is known of what a campaign may hold, so it would always fit.
    let types = (ConnectType::ALL.iter()).filter(|one| **one != ConnectType::Campaign);
    let mut fitting = types.filter(|one| {
        other.connect_type = **one;
        !lint_alone(&other, &[]).iter().any(is_of_type)
    });
    let fitting = Some(fitting.join(" or --type ")).filter(|list| !list.is_empty())?;
    let action = first.action.as_deref();
    let message = format!(
        "--type {} does not fit action {:?}: {}",
        doc.connect_type,
        action.unwrap_or_default(),
        first.message
    );
    let help = format!("a flow's type cannot change later; run this again with --type {fitting}");
    Some(item.warning(action, message).code(TYPE_RULE).help(help))
}

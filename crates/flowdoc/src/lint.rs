//! Finds what Connect would refuse, and what would go wrong on a call, before anything is sent.

mod actions;
mod paths;
mod rules;
mod set;
mod text;

use serde::Serialize;

pub use rules::RULES;

use crate::catalog::{self, ActionSpec};
use crate::graph::Graph;
use crate::{Action, FlowDoc};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// The gravest that its findings can be.
    pub severity: Severity,
    /// A hard rule cannot be disabled.
    pub hard: bool,
    pub summary: &'static str,
    pub fix: &'static str,
    check: fn(&Subject<'_>, &mut Report<'_>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    /// The document's name.
    pub document: String,
    /// The action's id, unless the finding is about the document as a whole.
    pub action: Option<String>,
    pub message: String,
    /// The index of the [`Target`], since names can repeat.
    #[serde(skip)]
    pub target: usize,
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.action
            .iter()
            .try_for_each(|id| write!(f, "action {id:?}: "))?;
        write!(f, "{} [{}]", self.message, self.rule)
    }
}

/// A document to lint, and the ids of the rules that it turns off.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    pub doc: &'a FlowDoc,
    pub disabled: &'a [String],
}

pub fn rule(id: &str) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.id == id)
}

/// Lints the documents as one set. Findings come by document, then by rule.
pub fn lint(targets: &[Target<'_>]) -> Vec<Finding> {
    let set = set::Set::of(targets);
    let mut findings = Vec::new();
    for (target, Target { doc, disabled }) in targets.iter().enumerate() {
        let subject = Subject {
            doc,
            graph: Graph::of(&doc.content),
            set: &set,
        };
        for rule in RULES
            .iter()
            .filter(|rule| rule.hard || !disabled.iter().any(|id| id == rule.id))
        {
            (rule.check)(
                &subject,
                &mut Report {
                    rule,
                    doc,
                    target,
                    findings: &mut findings,
                },
            );
        }
    }
    findings
}

/// What a rule looks at.
struct Subject<'a> {
    doc: &'a FlowDoc,
    graph: Graph<'a>,
    set: &'a set::Set<'a>,
}

impl<'a> Subject<'a> {
    fn actions(&self) -> &'a [Action] {
        &self.doc.content.actions
    }

    /// The actions whose type the catalog knows.
    fn known_actions(&self) -> impl Iterator<Item = (&'a Action, &'static ActionSpec)> {
        (self.actions().iter())
            .filter_map(|action| Some((action, catalog::action(&action.action_type)?)))
    }
}

/// Where a rule puts its findings.
struct Report<'a> {
    rule: &'static Rule,
    doc: &'a FlowDoc,
    target: usize,
    findings: &'a mut Vec<Finding>,
}

impl Report<'_> {
    fn on_document(&mut self, message: String) {
        self.add(self.rule.severity, None, message);
    }

    fn on(&mut self, action: &Action, message: String) {
        self.add(self.rule.severity, Some(action), message);
    }

    fn add(&mut self, severity: Severity, action: Option<&Action>, message: String) {
        self.findings.push(Finding {
            rule: self.rule.id,
            severity,
            document: self.doc.name.clone(),
            action: action.map(|action| action.id.clone()),
            message,
            target: self.target,
        });
    }
}

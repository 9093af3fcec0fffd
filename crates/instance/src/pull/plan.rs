//! Which files take their merges, and what is said about the rest.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use connectflow_files::edit::{self, Change};
use connectflow_files::merge::{Merged, Taken};
use connectflow_files::{Diagnostic, Item, Output, Severity, Source, Uncommitted, count};
use itertools::Itertools;

use super::Options;

const BASE_HELP: &str =
    "to merge, pass --base with the revision that was deployed when the edit was made";

/// What a pull comes to.
#[derive(Default)]
pub struct Plan {
    /// The new files.
    pub output: Output,
    /// The objects that they change.
    pub pulled: Vec<Pulled>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether something waits for a person's choice: a conflict, or a name that has changed.
    pub needs_choice: bool,
    /// Whether something could not be pulled.
    pub has_failed: bool,
}

/// An object that changes.
pub struct Pulled {
    pub file: String,
    /// Such as `flow main-line`.
    pub object: String,
    pub fields: Vec<Taken>,
    /// How many other blocks gain a position, because the automatic layout would now move them.
    pub pinned_blocks: usize,
}

pub(super) struct Planner<'a> {
    takes_theirs: bool,
    is_forced: bool,
    is_base_given: bool,
    plan: Plan,
    /// Each with why it has no base, if it has none.
    merges: Vec<(Merged<'a>, Option<&'a str>)>,
    /// The files that stay as they are.
    held: HashSet<*const Source>,
    uncommitted: Uncommitted,
}

impl<'a> Planner<'a> {
    pub fn new(options: &Options) -> Self {
        Self {
            takes_theirs: options.theirs,
            is_forced: options.force,
            is_base_given: options.base.is_some(),
            plan: Plan::default(),
            merges: Vec::new(),
            held: HashSet::new(),
            uncommitted: Uncommitted::default(),
        }
    }

    pub fn missing(&mut self, item: &Item) {
        self.say(item.note(
            "nothing to pull: the instance has none of its name; if it was renamed there, set \
             displayName to its new name",
        ));
    }

    pub fn left_draft(&mut self, item: &Item) {
        self.say(item.note("it has a saved draft, which --draft pulls"));
    }

    pub fn renamed(&mut self, item: &Item, hint: &str) {
        self.say(item.warning(None, format!("nothing was pulled: {hint}")));
        self.plan.needs_choice = true;
    }

    pub fn failed(&mut self, item: &Item, why: &str) {
        self.fail(item.error(None, format!("{} was not pulled: {why}", label(item))));
    }

    pub fn merged(
        &mut self,
        merged: Merged<'a>,
        backup: Option<&str>,
        why_no_base: Option<&'a str>,
    ) {
        let item = merged.change.item;
        if let Some(name) = backup.filter(|_| !merged.taken.is_empty()) {
            self.say(item.note(format!("Connect's side is the backup {name}")));
        }
        let file = Arc::as_ptr(&item.source);
        for conflict in &merged.conflicts {
            let said = format!("in {}, {conflict}", label(item));
            let said = item.error(conflict.taken.action.as_deref(), said);
            self.conflict(item, said, "give the field Connect's value and pull again, or pass --theirs; to keep your own value, set it again afterwards");
        }
        if merged.taken.is_empty() {
            return self.plan.diagnostics.extend(merged.warnings);
        }
        // Whoever gives a base asks for a merge, so not even committed work may be overwritten.
        if let Some(why) = why_no_base.filter(|_| self.is_base_given && !self.is_forced) {
            let refusal = item.error(None, format!("{} was not pulled: {why}", label(item)));
            let help = "if its file was moved, pull the directory that has both places, or give --base REVISION:OLD_PATH; --force takes Connect's side of every difference";
            return self.fail(refusal.code("no-base").help(help));
        }
        if why_no_base.is_some()
            && !self.is_forced
            && !self.held.contains(&file)
            && let Some(refusal) = self.would_lose_work(&merged.change)
        {
            self.held.insert(file);
            self.fail(refusal);
        }
        self.merges.push((merged, why_no_base));
    }

    pub fn may_undo_draft(&mut self, item: &Item) {
        let said = format!(
            "{} was a draft, but Connect's side may have been edited from what was live",
            label(item)
        );
        self.conflict(item, item.error(None, said), "if it was, pass --base with the last revision before the draft; if it was edited from the draft, pass --theirs");
    }

    /// Holds the item's file back, unless Connect's side wins.
    fn conflict(&mut self, item: &Item, said: Diagnostic, help: &str) {
        let said = said.code("conflict");
        if self.takes_theirs {
            let said = said.severity(Severity::Warning);
            return self.say(said.help("--theirs takes Connect's side"));
        }
        self.say(said.help(format!("the file is left as it is; {help}")));
        self.held.insert(Arc::as_ptr(&item.source));
        self.plan.needs_choice = true;
    }

    fn would_lose_work(&mut self, change: &Change) -> Option<Diagnostic> {
        change.sources().find_map(|source| {
            let cause = match self.uncommitted.has(source.path.as_ref()?) {
                Ok(false) => return None,
                Ok(true) => "it has uncommitted changes or Git does not track it, and with no base that work would be overwritten".to_owned(),
                Err(cause) => format!("it may have uncommitted changes; {cause}"),
            };
            let refusal = Diagnostic::error(format!("{} was not pulled into: {cause}", source.name));
            Some(refusal.code("uncommitted").help("pass --base with the revision that is deployed, as in --base HEAD; or pass --force"))
        })
    }

    pub fn finish(mut self) -> Plan {
        let merges = std::mem::take(&mut self.merges).into_iter();
        let merges = merges
            .filter(|(merged, _)| !self.held.contains(&Arc::as_ptr(&merged.change.item.source)));
        let (changes, rest): (Vec<_>, Vec<_>) = merges
            .map(|(merged, why)| (merged.change, (merged.taken, merged.warnings, why)))
            .unzip();
        let mut edited = HashMap::new();
        for file in edit::apply(&changes) {
            match file {
                Ok(file) => {
                    self.plan.output.replace(&file.source, &file.text);
                    edited.insert(Arc::as_ptr(&file.source), file.warnings);
                }
                Err(refusal) => self.fail(refusal),
            }
        }
        let mut without_base = Vec::new();
        for (change, (fields, warnings, why_no_base)) in changes.into_iter().zip(rest) {
            let item = change.item;
            let Some(of_file) = edited.get_mut(&Arc::as_ptr(&item.source)) else {
                continue;
            };
            without_base.extend(why_no_base);
            self.plan
                .diagnostics
                .extend(warnings.into_iter().chain(of_file.drain(..)));
            let (file, object) = (item.source.name.clone(), label(item));
            self.plan.pulled.push(Pulled {
                file,
                object,
                pinned_blocks: pinned_blocks(&change, &fields),
                fields,
            });
        }
        if !without_base.is_empty() {
            let message = format!(
                "{} took Connect's side of every difference, which undoes any change that is only in the files: {}",
                count(without_base.len(), "object"),
                without_base.iter().unique().join("; ")
            );
            let warning = Diagnostic::warning(message).code("no-base");
            self.say(match self.is_base_given {
                true => warning,
                false => warning.help(BASE_HELP),
            });
        }
        self.plan
    }

    fn say(&mut self, diagnostic: Diagnostic) {
        self.plan.diagnostics.push(diagnostic);
    }

    fn fail(&mut self, problem: Diagnostic) {
        self.say(problem);
        self.plan.has_failed = true;
    }
}

/// The actions that the file had without a position, and that gain one which `taken` does not list.
fn pinned_blocks(change: &Change, taken: &[Taken]) -> usize {
    let (Some(old), Some(new)) = (&change.item.doc, change.doc()) else {
        return 0;
    };
    let moved = taken.iter().filter(|one| one.field == "position");
    let moved: HashSet<_> = moved.filter_map(|one| one.action.as_ref()).collect();
    let ids = old.content.actions.iter().map(|action| &action.id);
    ids.filter(|id| !old.layout.contains_key(*id) && new.layout.contains_key(*id))
        .filter(|id| !moved.contains(id))
        .count()
}

pub(super) fn label(item: &Item) -> String {
    format!("{} {}", item.noun(), item.name())
}

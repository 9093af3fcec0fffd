//! What a drawing of a flow shows, apart from how it is drawn.

use std::collections::{HashMap, HashSet};

use heck::ToTitleCase;
use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::Value;

use crate::branch::{self, Branch};
use crate::text::printable;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mark {
    #[default]
    Same,
    Added,
    Changed,
    Removed,
}

/// Flow-language JSON before and after a change. To show no change, give the same value twice.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub before: Option<&'a Value>,
    pub after: Option<&'a Value>,
}

/// An action to draw.
pub struct Step<'a> {
    pub id: &'a str,
    pub action_type: &'a str,
    /// What it says, or what it acts on.
    pub text: String,
    pub mark: Mark,
    pub action: Versions<'a>,
}

pub struct Picture {
    pub(crate) title: String,
    /// The entry point comes first.
    pub(crate) blocks: Vec<Block>,
    pub(crate) arrows: Vec<Arrow>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Role {
    Start,
    #[default]
    Action,
    /// An action with no way out.
    End,
    /// What a branch leads to, though the flow has no such action.
    Missing,
}

#[derive(Default)]
pub(crate) struct Block {
    pub role: Role,
    pub heading: String,
    /// Empty where the id is the console's UUID, which tells people nothing.
    pub name: String,
    pub id: String,
    pub text: String,
    pub mark: Mark,
}

/// All the branches from one block to another that have the same mark.
pub(crate) struct Arrow {
    pub from: usize,
    pub to: usize,
    pub labels: Vec<String>,
    /// Whether it is taken only when the action fails.
    pub is_error: bool,
    pub mark: Mark,
}

impl Mark {
    pub(crate) const CHANGES: [Self; 3] = [Self::Added, Self::Changed, Self::Removed];

    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Removed => "removed",
        }
    }

    /// The colours of a fill and of a line, on a light page.
    pub(crate) fn colours(self) -> (&'static str, &'static str) {
        match self {
            Self::Same => ("#f6f8fa", "#59636e"),
            Self::Added => ("#dafbe1", "#1a7f37"),
            Self::Changed => ("#fff8c5", "#9a6700"),
            Self::Removed => ("#ffebe9", "#cf222e"),
        }
    }
}

impl Picture {
    /// Of `content`, only the start is read.
    pub fn new(title: &str, content: Versions<'_>, steps: &[Step<'_>]) -> Self {
        let mut blocks = vec![Block {
            role: Role::Start,
            heading: "Start".into(),
            ..Block::default()
        }];
        blocks.extend(steps.iter().map(Block::of));
        let mut places: HashMap<&str, usize> = steps.iter().map(|step| step.id).zip(1..).collect();

        let entry = content.branches(branch::of_start);
        let exits = steps
            .iter()
            .map(|step| step.action.branches(branch::of_action));
        let mut arrows = IndexMap::new();
        for (from, branches) in std::iter::once(entry).chain(exits).enumerate() {
            if branches.is_empty() && from > 0 {
                blocks[from].role = Role::End;
            }
            for (branch, mark) in branches {
                let to = *places.entry(branch.target).or_insert_with(|| {
                    blocks.push(Block::missing(branch.target));
                    blocks.len() - 1
                });
                let new = Arrow {
                    from,
                    to,
                    labels: Vec::new(),
                    is_error: true,
                    mark,
                };
                let arrow = arrows.entry((from, to, mark)).or_insert(new);
                arrow.is_error &= branch.is_error;
                arrow.labels.push(printable(&branch.label));
            }
        }
        let arrows = arrows
            .into_values()
            .update(Arrow::name_succession)
            .collect();
        Self {
            title: printable(title),
            blocks,
            arrows,
        }
    }

    pub fn arrow_count(&self) -> usize {
        self.arrows.len()
    }
}

impl<'a> Versions<'a> {
    fn branches(self, of: fn(&'a Value) -> Vec<Branch<'a>>) -> Vec<(Branch<'a>, Mark)> {
        let [before, after] =
            [self.before, self.after].map(|value| value.map(of).unwrap_or_default());
        let (old, new): (HashSet<_>, HashSet<_>) =
            (before.iter().collect(), after.iter().collect());
        let mark = |branch| match (old.contains(branch), new.contains(branch)) {
            (false, _) => Mark::Added,
            (_, false) => Mark::Removed,
            _ => Mark::Same,
        };
        after
            .iter()
            .chain(&before)
            .unique()
            .map(|branch| (branch.clone(), mark(branch)))
            .collect()
    }
}

impl Block {
    fn of(step: &Step<'_>) -> Self {
        let is_uuid = uuid::Uuid::try_parse(step.id).is_ok();
        let is_one_word = step.action_type.chars().all(|c| c.is_ascii_alphanumeric());
        Self {
            role: Role::Action,
            heading: match step.action_type {
                name if printable(name).is_empty() => "No type".to_owned(),
                name if is_one_word => name.to_title_case(),
                name => printable(name),
            },
            name: if is_uuid {
                String::new()
            } else {
                printable(step.id)
            },
            id: printable(step.id),
            text: printable(&step.text),
            mark: step.mark,
        }
    }

    fn missing(id: &str) -> Self {
        let id = printable(id);
        Self {
            role: Role::Missing,
            heading: "No such action".into(),
            name: id.clone(),
            id,
            ..Self::default()
        }
    }
}

impl Arrow {
    /// Plain succession needs a name only beside other branches.
    fn name_succession(&mut self) {
        match self.labels.as_mut_slice() {
            [only] if only.is_empty() => self.labels.clear(),
            [first, ..] if first.is_empty() => "next".clone_into(first),
            _ => {}
        }
    }

    /// The labels, with those past the first few only counted.
    pub fn shown_labels(&self) -> Vec<String> {
        const SHOWN: usize = 12;
        let rest = self.labels.len().saturating_sub(SHOWN);
        let more = (rest > 0).then(|| format!("and {rest} more"));
        self.labels
            .iter()
            .take(SHOWN)
            .cloned()
            .chain(more)
            .collect()
    }
}

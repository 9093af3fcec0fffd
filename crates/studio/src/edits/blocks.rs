//! Adding, removing and connecting blocks.

use std::collections::{HashSet, VecDeque};

use connectflow_flowdoc::edit::{Branch, Operation};
use connectflow_flowdoc::import::first_free;
use connectflow_flowdoc::{Action, MAX_ID_CHARS, Position, catalog, slug};
use itertools::Itertools;

use super::Draft;
use crate::api::{Condition, PortKind, PortRef};
use crate::catalog::new_action;
use crate::failure::{Failure, Result};
use crate::ports::{self, Exits};
use crate::words::title;

impl Draft<'_> {
    pub(super) fn add(
        &mut self,
        item: &str,
        position: Option<Position>,
        from: Option<&PortRef>,
    ) -> Result<()> {
        let action = new_action(item);
        let mut action =
            action.ok_or_else(|| Failure::refused(format!("there is no block {item}")))?;
        let id = self.free_id(&title(&action))?;
        action.id.clone_from(&id);
        let exits = Exits::of(&action, self.doc()?.connect_type)
            .all()
            .into_iter();
        let onward = exits
            .map(|it| it.branch)
            .find(|it| ports::kind(it) != PortKind::Error);
        let earlier = from.map(|port| port.block.as_str());
        self.insert(action, earlier)?;
        self.place_new(&id, position, earlier)?;
        let Some(PortRef { block, port }) = from else {
            return Ok(());
        };
        let (branch, target) = self.port(block, port)?;
        self.connect(block, branch, Some(&id))?;
        match onward.zip(target.filter(|id| self.action(id).is_ok())) {
            Some((onward, target)) => self.connect(&id, onward, Some(&target)),
            None => Ok(()),
        }
    }

    /// Lists the action in the file after another, or else last.
    pub(super) fn insert(&mut self, action: Action, after: Option<&str>) -> Result<()> {
        let ids = self.doc()?.content.actions.iter().map(|it| &it.id);
        let before = ids
            .skip_while(|id| Some(id.as_str()) != after)
            .nth(1)
            .cloned();
        self.created.push(action.id.clone());
        self.push(Operation::AddAction { action, before })
    }

    /// An id that reads like `name`, and that nothing has or leads to.
    pub(super) fn free_id(&self, name: &str) -> Result<String> {
        let docs = [Some(self.doc()?), self.now.doc.as_deref()]
            .into_iter()
            .flatten();
        let actions = docs.flat_map(|doc| &doc.content.actions);
        let ids = actions.flat_map(|it| it.transitions.targets().chain([it.id.as_str()]));
        let taken: HashSet<_> = ids.collect();
        let name = Some(slug(name)).filter(|it| !it.is_empty());
        let name = name.as_deref().unwrap_or("block");
        Ok(first_free(name, MAX_ID_CHARS, |id| !taken.contains(id)))
    }

    pub(super) fn remove(&mut self, blocks: &[String]) -> Result<()> {
        let doc = self.doc()?.clone();
        if blocks.contains(&doc.content.start_action) {
            let start = self.first_after_start(blocks)?;
            self.start_at(&start)?;
        }
        for action in blocks.iter().unique().cloned() {
            self.push(Operation::RemoveAction { action })?;
        }
        // A `next` that has no port may have led to one of them.
        let had_next = doc
            .content
            .actions
            .iter()
            .filter(|it| it.transitions.next.is_some());
        for action in had_next.filter(|it| !blocks.contains(&it.id)) {
            self.mirror(&action.id, None)?;
        }
        Ok(())
    }

    /// The block that a call gets to first, of those that stay.
    fn first_after_start(&self, removed: &[String]) -> Result<String> {
        let content = &self.doc()?.content;
        let (mut pending, mut seen) = (VecDeque::from([&*content.start_action]), HashSet::new());
        while let Some(id) = pending.pop_front() {
            let Some(action) = content.action(id).filter(|_| seen.insert(id)) else {
                continue;
            };
            if !removed.contains(&action.id) {
                return Ok(action.id.clone());
            }
            pending.extend(action.transitions.targets());
        }
        let other = content
            .actions
            .iter()
            .map(|it| &it.id)
            .find(|id| !removed.contains(id));
        other
            .cloned()
            .ok_or_else(|| Failure::refused("a flow needs at least one block"))
    }

    pub(super) fn rename(&mut self, block: &str, to: &str) -> Result<()> {
        let (action, to) = (block.to_owned(), to.to_owned());
        self.moves.renamed.push((action.clone(), to.clone()));
        self.push(Operation::RenameAction { action, to })
    }

    /// The branch of a port, and where it leads.
    pub(super) fn port(&self, block: &str, port: &str) -> Result<(Branch, Option<String>)> {
        let exits = Exits::of(self.action(block)?, self.doc()?.connect_type).all();
        let exit = exits.into_iter().find(|exit| exit.id == port);
        let exit =
            exit.ok_or_else(|| Failure::refused(format!("block {block:?} has no such branch")))?;
        Ok((exit.branch, exit.target.map(str::to_owned)))
    }

    pub(super) fn connect(&mut self, block: &str, branch: Branch, to: Option<&str>) -> Result<()> {
        let action = self.action(block)?;
        let was = ports::target(action, &branch).map(str::to_owned);
        let is_mirrored = Exits::of(action, self.doc()?.connect_type)
            .mirrored()
            .as_ref()
            == Some(&branch);
        self.lead(block, branch, to)?;
        self.mirror(block, was.as_deref().filter(|_| is_mirrored))
    }

    pub(super) fn lead(&mut self, block: &str, branch: Branch, to: Option<&str>) -> Result<()> {
        let is_connected = ports::target(self.action(block)?, &branch).is_some();
        let action = block.to_owned();
        match to.map(str::to_owned) {
            Some(to) => self.push(Operation::Connect { action, branch, to }),
            None if is_connected => self.push(Operation::Disconnect { action, branch }),
            None => Ok(()),
        }
    }

    /// Has a `next` without a port repeat its branch, if it is missing or led where that one `was`.
    pub(super) fn mirror(&mut self, block: &str, was: Option<&str>) -> Result<()> {
        let action = self.action(block)?;
        let next = action.transitions.next.as_deref();
        let mirrored = Exits::of(action, self.doc()?.connect_type).mirrored();
        let Some(mirrored) = mirrored.filter(|_| next.is_none() || next == was) else {
            return Ok(());
        };
        let to = ports::target(action, &mirrored).filter(|id| self.action(id).is_ok());
        let to = to.map(str::to_owned);
        self.lead(block, Branch::Next, to.as_deref())
    }

    /// Without a target it leads where the call went so far, since a file cannot hold a loose end.
    pub(super) fn add_condition(
        &mut self,
        block: &str,
        condition: &Condition,
        to: Option<&str>,
    ) -> Result<()> {
        let (doc, branch) = (self.doc()?, self.new_condition(block, condition)?);
        let ends = |it: &&Action| catalog::action(&it.action_type).is_some_and(|it| it.terminal);
        let ending = doc
            .content
            .actions
            .iter()
            .rfind(ends)
            .map(|it| it.id.as_str());
        let otherwise = Exits::of(self.action(block)?, doc.connect_type).otherwise();
        let to = to.or(otherwise).or(ending).unwrap_or(block).to_owned();
        self.connect(block, branch, Some(&to))
    }

    pub(super) fn change_condition(
        &mut self,
        block: &str,
        port: &str,
        condition: &Condition,
    ) -> Result<()> {
        let (branch, _) = self.port(block, port)?;
        if branch == ports::condition(&condition.operator, &condition.operand) {
            return Ok(());
        }
        let (action, to) = (block.to_owned(), self.new_condition(block, condition)?);
        self.push(Operation::ChangeBranch { action, branch, to })
    }

    fn new_condition(&self, block: &str, condition: &Condition) -> Result<Branch> {
        let branch = ports::condition(&condition.operator, &condition.operand);
        match ports::target(self.action(block)?, &branch) {
            Some(_) => Err(Failure::refused("the block has that condition already")),
            None => Ok(branch),
        }
    }
}

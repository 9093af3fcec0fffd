//! The automatic layout: columns from left to right, by longest path from the start.
//!
//! A manifest or HCL file leaves out a position that equals this one, so every tool that reads
//! FlowDoc has to arrive at the same integers.

use std::collections::BTreeMap;

use crate::graph::Graph;
use crate::{Content, FlowDoc, Position};

const MARGIN: i64 = 20;
const COLUMN_PITCH: i64 = 260;
const ROW_PITCH: i64 = 100;

/// A position for every action.
pub fn auto_layout(content: &Content) -> BTreeMap<String, Position> {
    let graph = Graph::of(content);
    let Walk {
        discovered,
        finished,
    } = walk(&graph);

    let mut finished_at = vec![None; content.actions.len()];
    for (time, &action) in finished.iter().enumerate() {
        finished_at[action] = Some(time);
    }
    let mut columns = vec![0; content.actions.len()];
    for &from in finished.iter().rev() {
        // An edge to an action that finished no earlier closes a loop, and pushes nothing right.
        for &to in graph.edges[from]
            .iter()
            .filter(|&&to| finished_at[to] < finished_at[from])
        {
            columns[to] = columns[to].max(columns[from] + 1);
        }
    }
    let past_the_end = finished
        .iter()
        .map(|&action| columns[action] + 1)
        .max()
        .unwrap_or(0);

    let reached = discovered.iter().map(|&action| (action, columns[action]));
    let unreached = (0..columns.len()).filter(|&action| finished_at[action].is_none());
    let mut rows = vec![0; past_the_end + 1];
    let mut layout = BTreeMap::new();
    for (action, column) in reached.chain(unreached.map(|action| (action, past_the_end))) {
        layout
            .entry(content.actions[action].id.clone())
            .or_insert(Position {
                x: MARGIN + column as i64 * COLUMN_PITCH,
                y: MARGIN + rows[column] * ROW_PITCH,
            });
        rows[column] += 1;
    }
    layout
}

struct Walk {
    discovered: Vec<usize>,
    finished: Vec<usize>,
}

/// Depth first from the start, without recursion: nothing has limited the flow's length yet.
fn walk(graph: &Graph<'_>) -> Walk {
    let mut order = Walk {
        discovered: Vec::from_iter(graph.start),
        finished: Vec::new(),
    };
    let mut seen = vec![false; graph.edges.len()];
    let mut stack = Vec::new();
    if let Some(start) = graph.start {
        seen[start] = true;
        stack.push((start, graph.edges[start].iter()));
    }
    while let Some((action, targets)) = stack.last_mut() {
        if let Some(&target) = targets.find(|&&target| !seen[target]) {
            seen[target] = true;
            order.discovered.push(target);
            stack.push((target, graph.edges[target].iter()));
        } else {
            order.finished.push(*action);
            stack.pop();
        }
    }
    order
}

impl FlowDoc {
    /// Where each action is: its place in `layout`, else its automatic one.
    pub fn positions(&self) -> BTreeMap<String, Position> {
        let mut positions = auto_layout(&self.content);
        for (id, position) in &mut positions {
            *position = self.layout.get(id).copied().unwrap_or(*position);
        }
        positions
    }

    /// The positions that a manifest or HCL file has to spell out.
    pub fn moved_positions(&self) -> BTreeMap<String, Position> {
        auto_layout(&self.content)
            .into_iter()
            .filter_map(|(id, automatic)| {
                let placed = *self.layout.get(&id)?;
                (placed != automatic).then_some((id, placed))
            })
            .collect()
    }
}

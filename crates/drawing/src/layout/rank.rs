//! How far along the picture each box goes.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

/// Ranks such that every edge leads to a higher one, but for those that close a loop. Box 0 is the
/// entry. The edges that come first are followed first, so they are the last to be turned back.
pub fn ranks(boxes: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let mut graph = DiGraph::<(), (), usize>::default();
    (0..boxes).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(edges);

    let is_source = |node: &NodeIndex<usize>| {
        graph
            .neighbors_directed(*node, petgraph::Incoming)
            .next()
            .is_none()
    };
    let mut search = DfsPostOrder::empty(&graph);
    let mut finished = Vec::with_capacity(boxes);
    for root in graph
        .node_indices()
        .filter(is_source)
        .chain(graph.node_indices())
    {
        search.move_to(root);
        while let Some(node) = search.next(&graph) {
            finished.push(node.index());
        }
    }
    let mut turn = vec![0; boxes];
    for (index, &node) in finished.iter().enumerate() {
        turn[node] = index;
    }

    let (mut later, mut is_led_to) = (vec![Vec::new(); boxes], vec![false; boxes]);
    for &(from, to) in edges.iter().filter(|(from, to)| from != to) {
        let (first, second) = if turn[from] > turn[to] {
            (from, to)
        } else {
            (to, from)
        };
        later[first].push(second);
        is_led_to[second] = true;
    }
    let mut ranks = vec![0; boxes];
    for &node in finished.iter().rev() {
        for &next in &later[node] {
            ranks[next] = ranks[next].max(ranks[node] + 1);
        }
    }
    // What nothing leads to stands just before what it leads to.
    for node in (1..boxes).filter(|&node| !is_led_to[node]) {
        ranks[node] = later[node]
            .iter()
            .map(|&next| ranks[next] - 1)
            .min()
            .unwrap_or(0);
    }
    ranks
}

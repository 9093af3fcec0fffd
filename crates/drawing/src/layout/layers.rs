//! The graph, with its edges cut into links between neighbouring layers.

use std::collections::HashMap;

use super::{Edge, Pair};

#[derive(Clone, Copy)]
pub struct Link {
    pub to: usize,
    /// What it costs to cross it.
    pub weight: usize,
}

/// A box, a label, or a line's place in a layer.
pub struct Vertex {
    pub layer: usize,
    pub size: Pair,
    pub is_box: bool,
    /// The links to the layer before, and to the layer after.
    pub links: [Vec<Link>; 2],
}

pub struct Layers {
    /// The boxes come first.
    pub vertices: Vec<Vertex>,
    /// Each layer's vertices, in their order across it.
    pub rows: Vec<Vec<usize>>,
    /// Each edge's source, its label, and so on to its target or to a line that it joins.
    pub chains: Vec<Vec<usize>>,
}

impl Layers {
    pub fn new(boxes: &[Pair], ranks: &[usize], edges: &[Edge]) -> Self {
        let mut layers = Self {
            vertices: Vec::new(),
            rows: Vec::new(),
            chains: Vec::new(),
        };
        for (&size, rank) in boxes.iter().zip(ranks) {
            layers.add(rank * 2, size, true);
        }
        let mut shared = HashMap::new();
        for edge in edges {
            let (first, last) = (ranks[edge.from] * 2, ranks[edge.to] * 2);
            let nth = |step: usize| {
                if first < last {
                    first + step
                } else {
                    first - step
                }
            };
            let mut chain = vec![edge.from, layers.add(nth(1), edge.label, false)];
            let mut joins = false;
            for layer in (2..first.abs_diff(last)).map(nth) {
                joins = true;
                chain.push(
                    *shared
                        .entry((edge.to, edge.kind, layer))
                        .or_insert_with(|| {
                            joins = false;
                            layers.add(layer, Pair::default(), false)
                        }),
                );
                if joins {
                    break;
                }
            }
            chain.extend((!joins).then_some(edge.to));
            for ends in chain.windows(2) {
                layers.link(ends[0], ends[1], if edge.is_minor { 1 } else { 2 });
            }
            layers.chains.push(chain);
        }
        layers
    }

    /// Each vertex's index in its row.
    pub fn places(&self) -> Vec<usize> {
        let mut places = vec![0; self.vertices.len()];
        self.rows
            .iter()
            .for_each(|row| note_places(row, &mut places));
        places
    }

    fn add(&mut self, layer: usize, size: Pair, is_box: bool) -> usize {
        let index = self.vertices.len();
        self.vertices.push(Vertex {
            layer,
            size,
            is_box,
            links: Default::default(),
        });
        self.rows.resize(self.rows.len().max(layer + 1), Vec::new());
        self.rows[layer].push(index);
        index
    }

    fn link(&mut self, one: usize, other: usize, weight: usize) {
        let side = usize::from(self.vertices[one].layer < self.vertices[other].layer);
        self.vertices[one].links[side].push(Link { to: other, weight });
        self.vertices[other].links[1 - side].push(Link { to: one, weight });
    }
}

pub fn note_places(row: &[usize], places: &mut [usize]) {
    for (place, &vertex) in row.iter().enumerate() {
        places[vertex] = place;
    }
}

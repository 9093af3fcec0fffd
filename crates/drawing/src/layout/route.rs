//! Where each layer goes along the picture, and the points of each line.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::layers::Layers;
use super::{Layout, Pair, Route};

const MIN_GAP: f64 = 14.0;
const MAX_GAP: f64 = 130.0;
/// A gap grows with the furthest sideways move in it, or its lines would run together.
const GAP_PER_SHIFT: f64 = 0.14;
const PORT_SPACING: f64 = 16.0;
/// A straight stretch on both sides of a layer of boxes, for the arrowheads.
const LEAD: f64 = 8.0;

pub fn route(layers: &Layers, centres: &[f64], boxes: usize) -> Layout {
    let vertices = &layers.vertices;
    let edge =
        |vertex: usize, sign: f64| centres[vertex] + sign * vertices[vertex].size.across / 2.0;
    let least = (0..vertices.len())
        .map(|vertex| edge(vertex, -1.0))
        .fold(f64::MAX, f64::min);
    let most = (0..vertices.len())
        .map(|vertex| edge(vertex, 1.0))
        .fold(least, f64::max);
    let bands = bands(layers, centres);
    let centre = |vertex: usize| {
        let (start, end) = bands[vertices[vertex].layer];
        Pair {
            across: centres[vertex] - least,
            along: f64::midpoint(start, end),
        }
    };
    let ports = ports(layers, centres);

    let route = |chain: &Vec<usize>| {
        let runs_back = vertices[chain[0]].layer > vertices[chain[1]].layer;
        let mut points = Vec::new();
        for (&from, &to) in chain.iter().tuple_windows() {
            // From the middle of a vertex, or the side of a box, to the edge of its layer.
            let stretch = |vertex: usize, other: usize, is_onward: bool| {
                let (Pair { across, along }, (start, end)) =
                    (centre(vertex), bands[vertices[vertex].layer]);
                let across = across + ports.get(&(vertex, other)).unwrap_or(&0.0);
                let half = if vertices[vertex].is_box {
                    vertices[vertex].size.along / 2.0
                } else {
                    0.0
                };
                let ends = if is_onward {
                    [along + half, end]
                } else {
                    [along - half, start]
                };
                ends.map(|along| Pair { across, along })
            };
            points.extend(stretch(from, to, !runs_back));
            points.extend(stretch(to, from, runs_back).into_iter().rev());
        }
        let reaches_target = chain.last().is_some_and(|&last| vertices[last].is_box);
        Route {
            label: centre(chain[1]),
            points,
            reaches_target,
            runs_back,
        }
    };
    Layout {
        size: Pair {
            across: most - least,
            along: bands.last().map_or(0.0, |band| band.1),
        },
        boxes: (0..boxes).map(centre).collect(),
        routes: layers.chains.iter().map(route).collect(),
    }
}

/// Where each layer starts and ends.
fn bands(layers: &Layers, centres: &[f64]) -> Vec<(f64, f64)> {
    let mut next = 0.0;
    let band = |row: &Vec<usize>| {
        let (mut depth, mut shift) = (0.0_f64, 0.0_f64);
        for &index in row {
            let vertex = &layers.vertices[index];
            depth = depth.max(vertex.size.along + if vertex.is_box { 2.0 * LEAD } else { 0.0 });
            for link in &vertex.links[1] {
                shift = shift.max((centres[index] - centres[link.to]).abs());
            }
        }
        let band = (next, next + depth);
        next += depth
            + if shift < 1.0 {
                MIN_GAP / 2.0
            } else {
                (MIN_GAP + shift * GAP_PER_SHIFT).min(MAX_GAP)
            };
        band
    };
    layers.rows.iter().map(band).collect()
}

/// How far from a box's middle the line to each neighbour meets it.
fn ports(layers: &Layers, centres: &[f64]) -> HashMap<(usize, usize), f64> {
    let exits: HashSet<_> = layers.chains.iter().map(|chain| &chain[..2]).collect();
    let mut ports = HashMap::new();
    for (index, vertex) in layers
        .vertices
        .iter()
        .enumerate()
        .filter(|(_, vertex)| vertex.is_box)
    {
        for links in &vertex.links {
            let others = links
                .iter()
                .map(|link| link.to)
                .sorted_by(|&a, &b| centres[a].total_cmp(&centres[b]))
                .collect_vec();
            // A line that comes straight on stays straight.
            let straight = others
                .iter()
                .position(|&other| (centres[other] - centres[index]).abs() < 1.0);
            let last = others.len() as f64 - 1.0;
            let middle = straight.map_or(last / 2.0, |place| place as f64);
            let spacing =
                PORT_SPACING.min(vertex.size.across * 0.35 / middle.max(last - middle).max(1.0));
            // Arrowheads that have no room side by side become one.
            let is_source = |other: &usize| exits.contains(&[index, *other][..]);
            let is_crowded = spacing < PORT_SPACING / 2.0 && !others.iter().any(is_source);
            let spacing = if is_crowded { 0.0 } else { spacing };
            for (place, other) in others.into_iter().enumerate() {
                ports.insert((index, other), (place as f64 - middle) * spacing);
            }
        }
    }
    ports
}

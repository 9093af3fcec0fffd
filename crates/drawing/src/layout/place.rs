//! Where each vertex goes across its layer, after Brandes and Köpf: vertices are lined up with a
//! middle neighbour from each of the four corners, and the four results are blended.

use std::collections::HashSet;

use itertools::Itertools;

use super::layers::{Layers, Vertex, note_places};

const BOX_GAP: f64 = 28.0;
const LINE_GAP: f64 = 14.0;

/// The centre of each vertex.
pub fn across(layers: &Layers) -> Vec<f64> {
    let yielding = yielding_links(layers);
    let corners = [(0, false), (0, true), (1, false), (1, true)];
    let tries = corners.map(|(side, is_mirrored)| {
        let mut rows = layers.rows.clone();
        if side == 1 {
            rows.reverse();
        }
        if is_mirrored {
            rows.iter_mut().for_each(|row| row.reverse());
        }
        let centres = pack(layers, &rows, &line_up(layers, &rows, side, &yielding));
        let sign = if is_mirrored { -1.0 } else { 1.0 };
        let mean = centres.iter().sum::<f64>() / centres.len() as f64;
        centres
            .into_iter()
            .map(|centre| (centre - mean) * sign)
            .collect_vec()
    });
    let blend = |vertex: usize| {
        let mut four = tries.each_ref().map(|centres| centres[vertex]);
        four.sort_by(f64::total_cmp);
        f64::midpoint(four[1], four[2])
    };
    let mut centres = (0..layers.vertices.len()).map(blend).collect_vec();
    for _ in 0..2 {
        shorten_detours(layers, &mut centres);
    }
    centres
}

/// Moves each bend that lies beyond all its neighbours towards them, as far as its row allows.
fn shorten_detours(layers: &Layers, centres: &mut [f64]) {
    for row in &layers.rows {
        for place in (0..row.len()).chain((0..row.len()).rev()) {
            let (index, vertex) = (row[place], &layers.vertices[row[place]]);
            let neighbours = vertex.links.iter().flatten().map(|link| centres[link.to]);
            let Some((least, most)) = neighbours.minmax().into_option().filter(|_| !vertex.is_box)
            else {
                continue;
            };
            let limit = |other: &usize, sign: f64| {
                centres[*other] + sign * distance(vertex, &layers.vertices[*other])
            };
            let left = row[..place]
                .last()
                .map_or(f64::MIN, |other| limit(other, 1.0));
            let right = row
                .get(place + 1)
                .map_or(f64::MAX, |other| limit(other, -1.0));
            centres[index] = centres[index].max(least).min(most).max(left).min(right);
        }
    }
}

/// The links that cross the inside of a long line, which stays straight at their cost.
fn yielding_links(layers: &Layers) -> HashSet<(usize, usize)> {
    let places = layers.places();
    let is_line = |vertex: usize| !layers.vertices[vertex].is_box;
    let mut yielding = HashSet::new();
    for row in &layers.rows {
        let links = row.iter().flat_map(|&from| {
            layers.vertices[from].links[1]
                .iter()
                .map(move |link| (from, link.to))
        });
        let (inner, outer): (Vec<_>, Vec<_>) =
            links.partition(|&(from, to)| is_line(from) && is_line(to));
        for (from, to) in outer {
            let crosses = |&(start, end): &(usize, usize)| {
                start != from
                    && end != to
                    && (places[start] < places[from]) != (places[end] < places[to])
            };
            if inner.iter().any(crosses) {
                yielding.extend([(from, to), (to, from)]);
            }
        }
    }
    yielding
}

/// For each vertex, the first of the straight run that it is part of.
fn line_up(
    layers: &Layers,
    rows: &[Vec<usize>],
    side: usize,
    yielding: &HashSet<(usize, usize)>,
) -> Vec<usize> {
    let mut places = vec![0; layers.vertices.len()];
    rows.iter().for_each(|row| note_places(row, &mut places));
    let mut heads = (0..places.len()).collect_vec();
    for row in rows {
        let mut free = 0;
        for &vertex in row {
            let links = &layers.vertices[vertex].links[side];
            let mut major = links.iter().max_set_by_key(|link| link.weight);
            major.sort_by_key(|link| places[link.to]);
            let middle = major.get(major.len().saturating_sub(1) / 2..=major.len() / 2);
            let mut middle = middle.unwrap_or_default().iter().map(|link| link.to);
            if let Some(other) =
                middle.find(|&other| places[other] >= free && !yielding.contains(&(vertex, other)))
            {
                heads[vertex] = heads[other];
                free = places[other] + 1;
            }
        }
    }
    heads
}

/// Pushes the runs together, then draws each up to the one that follows it.
fn pack(layers: &Layers, rows: &[Vec<usize>], heads: &[usize]) -> Vec<f64> {
    let (mut following, mut waits_for) = (vec![Vec::new(); heads.len()], vec![0; heads.len()]);
    for (&left, &right) in rows.iter().flat_map(|row| row.iter().tuple_windows()) {
        following[heads[left]].push((
            heads[right],
            distance(&layers.vertices[left], &layers.vertices[right]),
        ));
        waits_for[heads[right]] += 1;
    }
    let mut centres = vec![0.0_f64; heads.len()];
    let mut ready = (0..heads.len())
        .filter(|&run| waits_for[run] == 0)
        .collect_vec();
    let mut done = Vec::new();
    while let Some(run) = ready.pop() {
        done.push(run);
        for &(next, distance) in &following[run] {
            centres[next] = centres[next].max(centres[run] + distance);
            waits_for[next] -= 1;
            ready.extend((waits_for[next] == 0).then_some(next));
        }
    }
    for &run in done.iter().rev() {
        let limits = following[run]
            .iter()
            .map(|&(next, distance)| centres[next] - distance);
        centres[run] = limits.reduce(f64::min).unwrap_or(centres[run]);
    }
    heads.iter().map(|&head| centres[head]).collect()
}

fn distance(one: &Vertex, other: &Vertex) -> f64 {
    let gap = if one.is_box || other.is_box {
        BOX_GAP
    } else {
        LINE_GAP
    };
    f64::midpoint(one.size.across, other.size.across) + gap
}

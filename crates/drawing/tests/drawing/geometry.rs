//! What makes a picture readable, on flows of any shape.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use roxmltree::{Document, Node};
use serde_json::{Value, json};

use crate::{condition, error, of_class, picture};

type Point = (f64, f64);

#[derive(Clone, Copy, Debug)]
struct Rect(Point, Point);

impl Rect {
    fn of(rect: Node) -> Self {
        let number = |name| {
            rect.attribute(name)
                .map_or(0.0, |text| text.parse().unwrap())
        };
        let moved = rect.parent().unwrap().attribute("transform").map(points);
        let (x, y) = moved.map_or((number("x"), number("y")), |moved| moved[0]);
        Self((x, y), (x + number("width"), y + number("height")))
    }

    fn meets(self, other: Self, margin: f64) -> bool {
        let (Self(a, b), Self(c, d)) = (self, other);
        a.0 - margin < d.0 && c.0 < b.0 + margin && a.1 - margin < d.1 && c.1 < b.1 + margin
    }
}

fn points(text: &str) -> Vec<Point> {
    let numbers = text
        .split(|c: char| !c.is_ascii_digit() && c != '-')
        .filter(|part| !part.is_empty());
    numbers
        .map(|part| part.parse::<f64>().unwrap())
        .tuples()
        .collect()
}

fn child<'a>(group: Node<'a, 'a>, tag: &str) -> Option<Node<'a, 'a>> {
    group.children().find(|node| node.has_tag_name(tag))
}

/// Each action has a text of some length, and branches to any actions. The second is an error.
fn flow(shape: &[(usize, Vec<usize>)]) -> Vec<Value> {
    let action = |(at, (words, targets)): (usize, &(usize, Vec<usize>))| {
        let targets = targets
            .iter()
            .map(|target| format!("a{}", target % shape.len()))
            .collect_vec();
        let conditions = targets
            .iter()
            .skip(2)
            .map(|to| condition("Equals", &to.repeat(words % 7 + 1), to));
        json!({"Identifier": format!("a{at}"), "Type": "Any", "Parameters": {"Text": "word ".repeat(*words)}, "Transitions": {
            "NextAction": targets.first(),
            "Errors": Vec::from_iter(targets.get(1).map(|to| error("NoMatchingError", to))),
            "Conditions": conditions.collect_vec(),
        }})
    };
    shape.iter().enumerate().map(action).collect()
}

fn assert_readable(shape: &[(usize, Vec<usize>)]) {
    let text = picture("t", &flow(shape)).to_svg();
    let svg = Document::parse(&text).unwrap();
    let (blocks, arrows) = (of_class(svg.root(), "block"), of_class(svg.root(), "arrow"));
    let rects = blocks
        .iter()
        .chain(&arrows)
        .filter_map(|group| child(*group, "rect"));
    let rects = rects
        .map(|rect| (rect.parent().unwrap(), Rect::of(rect)))
        .collect_vec();

    let origin = points(blocks[0].parent().unwrap().attribute("transform").unwrap())[0];
    let page = Rect::of(of_class(svg.root(), "page")[0]).1;
    for (at, (_, rect)) in rects.iter().enumerate() {
        assert!(
            rect.0.0 >= -1.0
                && rect.0.1 >= -1.0
                && rect.1.0 + origin.0 < page.0
                && rect.1.1 + origin.1 < page.1
        );
        assert!(
            rects[..at]
                .iter()
                .all(|(_, other)| !rect.meets(*other, 4.0)),
            "{rect:?} touches another"
        );
    }

    // A curve stays within the bounds of its points, so those must be clear.
    let path = |arrow: &Node| points(child(*arrow, "path").unwrap().attribute("d").unwrap());
    for arrow in &arrows {
        for (from, to) in path(arrow).into_iter().tuple_windows() {
            let span = Rect(
                (from.0.min(to.0), from.1.min(to.1)),
                (from.0.max(to.0), from.1.max(to.1)),
            );
            assert!(
                rects
                    .iter()
                    .all(|(owner, rect)| owner == arrow || !rect.meets(span, -1.5)),
                "{span:?} runs through something"
            );
        }
    }

    // Every branch can be followed: by a line to an arrowhead, or by a letter.
    let block_at = |point: Point| {
        rects[..blocks.len()]
            .iter()
            .position(|(_, rect)| rect.meets(Rect(point, point), 2.0))
            .unwrap()
    };
    let paths = arrows.iter().map(path).collect_vec();
    let follow = |mut at: usize| loop {
        if let Some(head) = child(arrows[at], "polygon") {
            break block_at(points(head.attribute("points").unwrap())[0]);
        }
        let end = *paths[at].last().unwrap();
        let goes_on = |(from, to): (&Point, &Point)| {
            let span = Rect(
                (from.0.min(to.0), from.1.min(to.1)),
                (from.0.max(to.0), from.1.max(to.1)),
            );
            (from.0 == to.0 || from.1 == to.1) && span.meets(Rect(end, end), 1.5)
        };
        let passes = |other: &usize| {
            paths[*other].last() != Some(&end) && paths[*other].iter().tuple_windows().any(goes_on)
        };
        at = (0..paths.len()).find(passes).unwrap();
    };
    let mut found = (0..arrows.len())
        .map(|at| (block_at(paths[at][0]), follow(at)))
        .collect_vec();
    let letter = |group: Node| of_class(group, "letter")[0].text().unwrap().to_owned();
    let bearers = blocks
        .iter()
        .map(|block| of_class(*block, "target").pop().map(letter))
        .collect_vec();
    for (from, block) in blocks.iter().enumerate() {
        let letters = of_class(*block, "jump").into_iter().map(letter);
        found.extend(letters.map(|letter| {
            (
                from,
                bearers
                    .iter()
                    .position(|other| other.as_ref() == Some(&letter))
                    .unwrap(),
            )
        }));
    }
    let wanted = shape.iter().zip(1..).flat_map(|((_, targets), from)| {
        targets.iter().map(move |to| (from, to % shape.len() + 1))
    });
    assert_eq!(
        found.into_iter().sorted().dedup().collect_vec(),
        wanted.chain([(0, 1)]).sorted().dedup().collect_vec()
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 50, ..ProptestConfig::default() })]

    #[test]
    fn nothing_overlaps_and_every_branch_can_be_followed(
        shape in prop::collection::vec((0..30_usize, prop::collection::vec(0..100_usize, 0..6)), 1..24),
    ) {
        assert_readable(&shape);
    }
}

#[test]
fn the_longest_and_the_widest_flow_are_readable() {
    assert_readable(
        &(0..250)
            .map(|at| (3, vec![at + 1, 249, at / 2]))
            .collect_vec(),
    );
    let leaves = (1..250).map(|_| (3, vec![]));
    assert_readable(
        &[(3, (1..250).collect())]
            .into_iter()
            .chain(leaves)
            .collect_vec(),
    );
}

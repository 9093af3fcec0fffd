//! Users' text stays text.

use std::collections::BTreeSet;

use connectflow_drawing::Picture;
use roxmltree::Document;
use serde_json::json;

use crate::{condition, of_class, picture};

const AWKWARD: [&str; 14] = [
    "</text><script>a()</script>",
    "<img src=x onerror=a()>",
    "]]> &amp; &#0; <!--",
    "\"] --> n0[\"",
    "a|b #35; \\n `c`",
    "%%{init: {}}%%",
    "go direction LR",
    "$$x$$",
    "fa:fa-car",
    "**bold** _it_",
    "1. first",
    "- item",
    "style a:#b;",
    "日本語 é 🙂",
];

/// With `text` as the title, an id, a type, a message, an operand and a missing target.
fn saying(text: &str) -> Picture {
    let exits = json!({"Conditions": [condition("Equals", text, &format!("{text}2"))]});
    picture(
        text,
        &[
            json!({"Identifier": text, "Type": text, "Parameters": {"Text": text}, "Transitions": exits}),
        ],
    )
}

#[test]
fn in_svg() {
    let allowed = BTreeSet::from([
        "svg", "title", "style", "rect", "g", "text", "path", "polygon",
    ]);
    for text in AWKWARD {
        let svg = saying(text).to_svg();
        let svg = Document::parse(&svg).unwrap();
        let tags = svg
            .descendants()
            .filter(|node| node.is_element())
            .map(|node| node.tag_name().name());
        assert_eq!(tags.collect::<BTreeSet<_>>(), allowed);
        for class in ["title", "name", "text"] {
            assert_eq!(of_class(svg.root(), class)[0].text(), Some(text));
        }
    }
}

#[test]
fn what_xml_cannot_hold_becomes_a_space() {
    let svg = saying("a\0b\u{1b}c\u{ffff}d\r\ne\u{202e}f").to_svg();
    let svg = Document::parse(&svg).unwrap();
    assert_eq!(of_class(svg.root(), "text")[0].text(), Some("a b c d e f"));
}

#[test]
fn in_mermaid() {
    for text in AWKWARD {
        let chart = saying(text).to_mermaid();
        assert_eq!(chart.lines().count(), 7, "{chart}");
        assert_eq!(chart.matches('"').count(), 8, "{chart}");
        assert!(!chart.contains("direction "), "{chart}");
        let labels = chart
            .split('"')
            .skip(1)
            .step_by(2)
            .flat_map(|label| label.split("<br>"));
        let mut decoded = Vec::new();
        for label in labels {
            assert!(
                !label.contains(['<', '>', '&', '`', '%', '$', ':', '*', '_', '|', '\\']),
                "{label}"
            );
            assert!(
                !label.starts_with("- ") && !label.starts_with("1."),
                "{label}"
            );
            let mut parts = label.split('#');
            let mut plain = parts.next().unwrap().to_owned();
            for (code, rest) in parts.map(|part| part.split_once(';').unwrap()) {
                plain.push(char::from_u32(code.parse().unwrap()).unwrap());
                plain += rest;
            }
            assert!(
                ["$$", ":fa-", "\\n"]
                    .iter()
                    .all(|magic| !plain.contains(magic))
            );
            decoded.push(plain.replace('\u{200b}', ""));
        }
        assert_eq!(decoded[1..4], [text; 3]);
    }
}

#[test]
fn long_text_is_cut_but_whole_in_the_tooltip() {
    for text in [
        "word ".repeat(400).trim(),
        &"語".repeat(900),
        &"W".repeat(900),
    ] {
        let svg = saying(text).to_svg();
        let svg = Document::parse(&svg).unwrap();
        let block = of_class(svg.root(), "block")[1];
        let lines = of_class(block, "text");
        assert_eq!(lines.len(), 4);
        assert!(lines[3].text().unwrap().ends_with('…'));
        assert!(block.first_child().unwrap().text().unwrap().ends_with(text));
    }
}

//! A picture as a Mermaid flowchart, which Mermaid lays out.

use itertools::Itertools;

use crate::card::BODY;
use crate::picture::{Arrow, Block, Mark, Picture, Role};

/// What Mermaid draws unless the page that shows it raises `maxEdges` and `maxTextSize`.
pub const MERMAID_MAX_ARROWS: usize = 500;
pub const MERMAID_MAX_CHARS: usize = 50_000;

const TEXT_WIDTH: f64 = 700.0;
const LABEL_WIDTH: f64 = 300.0;

impl Picture {
    pub fn to_mermaid(&self) -> String {
        let mut lines = vec![format!(
            "accTitle: {}",
            escape(&format!("Flow {}", self.title))
        )];
        lines.extend(self.blocks.iter().enumerate().map(node));
        lines.extend(self.arrows.iter().map(link));
        for mark in Mark::CHANGES {
            let (word, (fill, line)) = (mark.word(), mark.colours());
            let nodes = self
                .blocks
                .iter()
                .positions(|block| block.mark == mark)
                .map(|index| format!("n{index}"))
                .join(",");
            if !nodes.is_empty() {
                lines.push(format!(
                    "classDef {word} fill:{fill},stroke:{line},stroke-width:2px,color:#1f2328"
                ));
                lines.push(format!("class {nodes} {word}"));
            }
            let links = self
                .arrows
                .iter()
                .positions(|arrow| arrow.mark == mark)
                .join(",");
            if !links.is_empty() {
                lines.push(format!("linkStyle {links} stroke:{line},stroke-width:2px"));
            }
        }
        format!("flowchart TD\n  {}\n", lines.join("\n  "))
    }
}

fn node((index, block): (usize, &Block)) -> String {
    let heading = match block.mark {
        Mark::Same => block.heading.clone(),
        mark => format!("{}: {}", mark.word(), block.heading),
    };
    let parts = [&heading, &block.name, &block.text]
        .into_iter()
        .filter(|part| !part.is_empty());
    let label = parts
        .map(|part| escape(&BODY.clip(part, TEXT_WIDTH)))
        .join("<br>");
    match block.role {
        Role::Start | Role::End => format!("n{index}([\"{label}\"])"),
        Role::Action => format!("n{index}[\"{label}\"]"),
        Role::Missing => format!("n{index}{{{{\"{label}\"}}}}"),
    }
}

fn link(arrow: &Arrow) -> String {
    let line = if arrow.is_error { "-.->" } else { "-->" };
    let label = arrow
        .shown_labels()
        .iter()
        .map(|label| escape(&BODY.clip(label, LABEL_WIDTH)))
        .join("<br>");
    let label = if label.is_empty() {
        label
    } else {
        format!("|\"{label}\"|")
    };
    format!("n{} {line}{label} n{}", arrow.from, arrow.to)
}

/// Quotes are not enough: within them Mermaid reads HTML, Markdown, icons, `$$` maths, directives
/// and even `direction TB`. So all but plain prose is written as character codes.
fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        // Mermaid finds maths, icons and line breaks even in codes; a zero-width space hides them.
        let is_within = |(start, end): &(&str, &str)| {
            text[..at].ends_with(start) && text[at..].starts_with(end)
        };
        if [("$", "$"), (":", "fa-"), ("\\", "n")]
            .iter()
            .any(is_within)
        {
            out += "#8203;";
        }
        let is_plain = match c {
            ' ' => !text[..at].ends_with("direction"),
            // At the start, these would make a list.
            '-' => at > 0,
            '.' => !text[..at].bytes().all(|byte| byte.is_ascii_digit()),
            _ => c.is_alphanumeric() || ",?!'=/…≥≤".contains(c),
        };
        match is_plain {
            true => out.push(c),
            false => out += &format!("#{};", u32::from(c)),
        }
    }
    out
}

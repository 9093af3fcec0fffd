//! Keeps each comment of an edited file with what it describes.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::outline::Outline;
use super::splice::{self, line_end, line_start};

/// A file's new text.
pub struct Rewritten {
    pub text: String,
    /// What its author has to be told.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Above,
    /// At the end of the part's first line.
    Beside,
    /// After the part's last entry.
    Within,
}

struct Comment<'a> {
    span: Range<usize>,
    text: &'a str,
    part: usize,
    side: Side,
}

/// The text of `new`, with the comments of `old`. One that is already in its place is not touched.
pub fn carry(old: &Outline, new: &Outline) -> Rewritten {
    let (text, successors) = (new.text, old.successors(new));
    let mut present: HashMap<_, Vec<Range<usize>>> = HashMap::new();
    for comment in comments(new) {
        let place = (comment.text, comment.part, comment.side);
        present.entry(place).or_default().push(comment.span);
    }
    let (mut missing, mut warnings, mut full_lines) = (Vec::new(), Vec::new(), Vec::new());
    for comment in comments(old) {
        let Some(part) = successors[comment.part] else {
            let text = comment.text;
            warnings.push(format!("this comment went with what it described: {text}"));
            continue;
        };
        let place = (comment.text, part, comment.side);
        match present.get_mut(&place).and_then(Vec::pop) {
            Some(span) => full_lines.push(line_start(text, span.start)),
            None => missing.push(Comment { part, ..comment }),
        }
    }

    let strays = present.into_values().flatten();
    let mut edits = strays
        .map(|span| (with_space(text, span), String::new()))
        .collect_vec();
    for comment in missing {
        let (part, said) = (&new.parts[comment.part], comment.text);
        let (start, end) = (
            line_start(text, part.span.start),
            line_end(text, part.span.start),
        );
        let line = text[start..end].trim_end();
        // In a heredoc or a text of several lines, it would become part of the text.
        let on_line = new.parts[comment.part..]
            .iter()
            .take_while(|one| one.span.start < end);
        let has_room = on_line
            .last()
            .is_some_and(|last| !last.children.is_empty() || last.span.end <= end)
            || line.ends_with(['|', '>'])
            || line.ends_with("|-");
        let at = start + line.len();
        if comment.side == Side::Beside && has_room && !full_lines.contains(&start) {
            full_lines.push(start);
            let gap = with_space(old.text, comment.span.clone()).start..comment.span.start;
            edits.push((at..at, format!("{}{said}", &old.text[gap])));
        } else {
            let margin = indent(text, start);
            edits.push((start..start, format!("{:margin$}{said}\n", "")));
        }
    }
    Rewritten {
        text: splice::apply(text, edits),
        warnings,
    }
}

fn comments<'a>(outline: &Outline<'a>) -> Vec<Comment<'a>> {
    let (text, parts) = (outline.text, &outline.parts);
    let after = |at: usize| 1 + parts[1..].partition_point(|part| part.span.start < at);
    let ancestors =
        |index: usize| std::iter::successors(Some(index), |&at| (at > 0).then(|| parts[at].parent));
    let place = |span: &Range<usize>| {
        let (line, next) = (line_start(text, span.start), after(span.start));
        let around = ancestors(next - 1).find(|&at| parts[at].span.end > span.start);
        if !text[line..span.start].trim().is_empty() {
            let ends_here = ancestors(next - 1).find(|&at| parts[at].span.end > line);
            return match after(line) {
                first if first < next => (first, Side::Beside),
                _ => (ends_here.unwrap_or_default(), Side::Within),
            };
        }
        let column = span.start - line;
        let leads = parts.get(next).is_some_and(|part| {
            column <= indent(text, part.span.start)
                && around.is_none_or(|at| part.span.start < parts[at].span.end)
        });
        let outer = ancestors(next - 1).find(|&at| indent(text, parts[at].span.start) < column);
        match leads {
            true => (next, Side::Above),
            false => (outer.unwrap_or_default(), Side::Within),
        }
    };
    let placed = outline.comments.iter().map(|span| {
        let (part, side) = place(span);
        Comment {
            span: span.clone(),
            text: text[span.clone()].trim_end(),
            part,
            side,
        }
    });
    placed.collect()
}

/// Of the line that `at` is in.
fn indent(text: &str, at: usize) -> usize {
    let line = &text[line_start(text, at)..];
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// A comment with the space before it; or its whole line, if it is alone there.
fn with_space(text: &str, span: Range<usize>) -> Range<usize> {
    let start = text[..span.start].trim_end_matches([' ', '\t']).len();
    let end = line_end(text, span.end);
    match start == line_start(text, start) && text[span.end..end].trim().is_empty() {
        true => start..end,
        false => start..span.end,
    }
}

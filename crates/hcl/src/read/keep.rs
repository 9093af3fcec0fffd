//! Comments marked `@keep`, which outlive the rewriting of their file.

use std::ops::Range;

use hcl_edit::Decorate;
use hcl_edit::structure::{Block, Body};

use super::Found;
use super::reader::span;
use crate::syntax::{Source, comment_lines, comments};
use crate::{Object, Sidecar};

const MARK: &str = "@keep";

fn above(block: &Block) -> &str {
    block.decor().prefix().map_or("", |prefix| &**prefix)
}

/// From the comments above `block` to the one that ends its last line.
fn extent(block: &Block) -> Range<usize> {
    let after = block.decor().suffix().map_or(0, |suffix| suffix.len());
    span(block).start.saturating_sub(above(block).len())..span(block).end + after
}

fn marked(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let text = if text.contains(MARK) { text } else { "" };
    comments(text).filter(|(_, comment)| comment.contains(MARK))
}

fn marked_lines(comment: &str) -> impl Iterator<Item = String> {
    let lines = comment.lines().filter(|line| line.contains(MARK));
    lines.flat_map(comment_lines)
}

/// Keeps the marked comments of `resource`, each above the action that it stands above or in,
/// or else above the resource. What is carried as source has its own.
pub fn gather(source: &Source, resource: &Block, ids: &[(usize, &str)], sidecar: &mut Sidecar) {
    let whole = extent(resource);
    let mut blocks = resource.body.blocks().peekable();
    for (offset, comment) in marked(source.slice(whole.clone())) {
        let at = whole.start + offset;
        while blocks.next_if(|block| extent(block).end <= at).is_some() {}
        let action = blocks.peek().map(|block| extent(block));
        let id = action
            .filter(|action| action.contains(&at))
            .and_then(|action| {
                let (start, id) =
                    ids.get(ids.partition_point(|(start, _)| *start < action.start))?;
                action.contains(start).then_some(*id)
            });
        match id {
            Some(id) => {
                let kept = sidecar.keep.actions.entry(id.to_owned()).or_default();
                kept.extend(marked_lines(comment));
            }
            None if is_carried(comment, sidecar) => {}
            None => sidecar.keep.resource.extend(marked_lines(comment)),
        }
    }
}

/// In a `.flow.tf`, those outside the resource are kept above it.
pub fn gather_outside(source: &Source, body: &Body, found: &mut Found) {
    let resource = body.blocks().find(|block| block.has_ident("resource"));
    let (Some(resource), Object::Flow(flow)) = (resource, &mut found.object) else {
        return;
    };
    let (sidecar, inside) = (&mut flow.sidecar, extent(resource));
    let banner = sidecar.banner.clone();
    let in_banner = |line: &String| match &banner {
        Some(lines) => lines.contains(line),
        None => false,
    };
    // The banner may stand in the resource's own run of comments.
    sidecar.keep.resource.retain(|line| !in_banner(line));
    for (at, comment) in marked(source.text) {
        if !inside.contains(&at) && !is_carried(comment, sidecar) {
            let lines = marked_lines(comment).filter(|line| !in_banner(line));
            sidecar.keep.resource.extend(lines);
        }
    }
}

fn is_carried(comment: &str, sidecar: &Sidecar) -> bool {
    let Sidecar {
        provider,
        instance_id,
        tags_expression,
        lifecycle,
        depends_on,
        ..
    } = sidecar;
    let attributes = [
        provider,
        instance_id,
        tags_expression,
        lifecycle,
        depends_on,
    ];
    let sources = attributes
        .into_iter()
        .flatten()
        .chain(sidecar.refs.values());
    let mut all = sources
        .chain(&sidecar.other_blocks)
        .flat_map(|source| marked(source));
    // Our own banner speaks of the mark.
    crate::write::BANNER.contains(&comment) || all.any(|(_, carried)| carried == comment)
}

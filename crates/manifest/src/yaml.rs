//! YAML as kubectl reads it, which is YAML 1.1: `no` is false and `007` is 7.

mod comments;
mod read;
mod scalar;
mod write;

use std::ops::Range;

use serde_json::Value;

pub use comments::comments;
pub use read::{MAX_DEPTH, parse, parse_template};
pub use write::{FLUX_OPT_OUT, entry, flux_would_change, inline, object_to_string, to_string};

use crate::{Path, Segment};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// In bytes.
    pub span: Range<usize>,
    pub message: String,
}

/// One document of a file.
#[derive(Clone, Debug)]
pub struct Document {
    pub value: Value,
    pub root: Node,
    /// Keys that kubectl silently reads as other text than was written, such as `y` as `true`.
    pub misread_keys: Vec<Error>,
}

/// Where a value stands in the text, in bytes.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub span: Range<usize>,
    /// For the value of a mapping: its key, and where that stands.
    pub key: Option<String>,
    pub key_span: Option<Range<usize>>,
    /// Whether it is a collection in brackets or braces.
    pub flow: bool,
    /// Items or entries, as written. What an alias or a merge brings in has no nodes.
    pub children: Vec<Node>,
}

impl Node {
    fn at(span: Range<usize>) -> Self {
        Self {
            span,
            ..Self::default()
        }
    }

    pub fn child(&self, segment: &Segment) -> Option<&Self> {
        match segment {
            Segment::Key(key) => self
                .children
                .iter()
                .find(|node| node.key.as_ref() == Some(key)),
            Segment::Index(index) => self.children.get(*index).filter(|node| node.key.is_none()),
        }
    }

    pub fn get(&self, path: &Path) -> Option<&Self> {
        path.0.iter().try_fold(self, Self::child)
    }

    /// The deepest node on `path` that exists.
    pub fn nearest(&self, path: &Path) -> &Self {
        let found = path
            .0
            .iter()
            .try_fold(self, |node, segment| node.child(segment).ok_or(node));
        found.unwrap_or_else(|deepest| deepest)
    }
}

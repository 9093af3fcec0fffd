//! Builds values and their places from the parser's events.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use connectflow_flowdoc::{Map, size};
use granit_parser::{Event, Parser, ScalarStyle, StrInput, StructureStyle, Tag};
use serde_json::Value;

use super::{Document, Error, Node, scalar};

pub const MAX_DEPTH: usize = 128;
/// What one value counts for, beside its text, against the limit on what aliases may copy.
const NODE_BYTES: usize = 32;
const COPY_ALLOWANCE_BYTES: usize = 4 << 20;
const COPIES_PER_BYTE: usize = 16;
const MAX_COPY_BYTES: usize = 32 << 20;

/// The documents of `text`, without the empty ones.
pub fn parse(text: &str) -> Result<Vec<Document>, Error> {
    refuse_old_line_breaks(text)?;
    parse_with(text, false)
}

/// As [`parse`], for CloudFormation: `!Ref x` is `{Ref: x}`, and `!Sub x` is `{Fn::Sub: x}`. A
/// function's node is that of its argument.
pub fn parse_template(text: &str) -> Result<Vec<Document>, Error> {
    parse_with(text, true)
}

fn parse_with(text: &str, has_functions: bool) -> Result<Vec<Document>, Error> {
    let options = granit_parser::options! {
        emit_comments: false,
        block_scalar_eof_without_line_feed: true,
    };
    let mut reader = Reader {
        text,
        parser: Parser::new_from_str_with_options(text, options),
        anchors: HashMap::new(),
        has_functions,
        copy_budget: (COPY_ALLOWANCE_BYTES + COPIES_PER_BYTE * text.len()).min(MAX_COPY_BYTES),
        values_left: size::MAX_FILE_VALUES,
        misread_keys: Vec::new(),
    };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => return Ok(documents),
            (event, span) if event.is_node() => {
                let mut root = Node::at(span);
                let Built { value, .. } = reader.node(event, &mut root, 0)?;
                let misread_keys = std::mem::take(&mut reader.misread_keys);
                reader.anchors.clear();
                if !value.is_null() {
                    reader.count(2, &root.span)?;
                    documents.push(Document {
                        value,
                        root,
                        misread_keys,
                    });
                }
            }
            _ => {}
        }
    }
}

/// These end a line for kubectl but not for the parser, so the two would read different text.
fn refuse_old_line_breaks(text: &str) -> Result<(), Error> {
    for line_break in ['\u{85}', '\u{2028}', '\u{2029}'] {
        if let Some(at) = text.find(line_break) {
            let code = u32::from(line_break);
            let message = format!(
                "kubectl reads the invisible character U+{code:04X} as a line break; \
                 remove it, or write \\u{code:04X} in double quotes"
            );
            return Err(error(at..at + line_break.len_utf8(), message));
        }
    }
    Ok(())
}

#[derive(Clone)]
struct Built {
    value: Value,
    bytes: usize,
    height: usize,
}

impl Built {
    fn leaf(value: Value) -> Self {
        let bytes = NODE_BYTES + value.as_str().map_or(0, str::len);
        Self {
            value,
            bytes,
            height: 0,
        }
    }

    /// Counts `child` as part of this value.
    fn adopt(&mut self, child: Self) -> Value {
        self.bytes += child.bytes;
        self.height = self.height.max(child.height + 1);
        child.value
    }
}

struct Reader<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Built>,
    has_functions: bool,
    copy_budget: usize,
    values_left: usize,
    misread_keys: Vec<Error>,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Range<usize>), Error> {
        let end = self.text.len();
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.byte_range().unwrap_or(end..end))),
            Some(Err(problem)) => {
                let at = problem.marker().byte_offset().unwrap_or(end).min(end);
                Err(error(at..at, problem.info()))
            }
            None => Ok((Event::StreamEnd, end..end)),
        }
    }

    /// Reads what starts with `event`. `node` comes with that event's span, and is filled in.
    fn node(&mut self, event: Event<'a>, node: &mut Node, depth: usize) -> Result<Built, Error> {
        let anchor = event.anchor_id();
        let function = function_of(&event).filter(|_| self.has_functions);
        let span = node.span.clone();
        let mut built = match event {
            Event::Scalar(text, style, _, tag) => {
                let value = scalar_value(text.into_owned(), style, tag.as_deref());
                Built::leaf(value.map_err(|message| error(span.clone(), message))?)
            }
            Event::SequenceStart(style, ..) | Event::MappingStart(style, ..) => {
                within_depth(depth + 1, &span)?;
                self.count(2, &span)?;
                node.flow = style == StructureStyle::Flow;
                let built = match event {
                    Event::SequenceStart(..) => self.sequence(node, depth + 1)?,
                    _ => self.mapping(node, depth + 1)?,
                };
                node.children.shrink_to_fit();
                built
            }
            Event::Alias(id) => {
                let built = self.anchors.get(&id).cloned();
                let built =
                    built.ok_or_else(|| error(span.clone(), "an alias cannot hold itself"))?;
                within_depth(depth + built.height, &span)?;
                self.pay_for_copy(&built, &span)?;
                built
            }
            _ => return Err(error(span, "expected a value")),
        };
        if let Some(name) = function {
            self.count(2, &span)?;
            built.value = Value::from_iter([(name, built.value)]);
        }
        if let Some(id) = anchor {
            self.pay_for_copy(&built, &span)?;
            self.anchors.insert(id, built.clone());
        }
        Ok(built)
    }

    fn pay_for_copy(&mut self, built: &Built, span: &Range<usize>) -> Result<(), Error> {
        self.copy_budget = (self.copy_budget.checked_sub(built.bytes))
            .ok_or_else(|| error(span.clone(), "aliases repeat far more than the file holds"))?;
        self.count(size::values_of(&built.value), span)
    }

    fn count(&mut self, values: usize, span: &Range<usize>) -> Result<(), Error> {
        self.values_left = (self.values_left.checked_sub(values))
            .ok_or_else(|| error(span.clone(), size::FILE_TOO_FULL))?;
        Ok(())
    }

    /// Collections are counted as they open, and keys are not values.
    fn count_scalar(&mut self, value: &Value, span: &Range<usize>) -> Result<(), Error> {
        match value.is_array() || value.is_object() {
            true => Ok(()),
            false => self.count(size::values_of(value), span),
        }
    }

    /// The start of the next child of `parent`, whose span is completed when there is none.
    fn next_in(&mut self, parent: &mut Node) -> Result<Option<(Event<'a>, Range<usize>)>, Error> {
        match self.next()? {
            (Event::SequenceEnd | Event::MappingEnd, end) => {
                let last = parent.children.last().filter(|_| !parent.flow);
                // A bracket's span takes in a comment that follows it.
                let bracket = self
                    .text
                    .get(end.clone())
                    .is_some_and(|text| text.starts_with([']', '}']));
                let own_end = end.start + usize::from(bracket && parent.flow);
                parent.span.end = last
                    .map_or(own_end, |last| last.span.end)
                    .max(parent.span.start);
                Ok(None)
            }
            start => Ok(Some(start)),
        }
    }

    fn sequence(&mut self, node: &mut Node, depth: usize) -> Result<Built, Error> {
        let (mut built, mut items) = (Built::leaf(Value::Null), Vec::new());
        while let Some((event, span)) = self.next_in(node)? {
            let child = node.children.push_mut(Node::at(span));
            let item = self.node(event, child, depth)?;
            self.count_scalar(&item.value, &child.span)?;
            items.push(built.adopt(item));
        }
        items.shrink_to_fit();
        Ok(Built {
            value: items.into(),
            ..built
        })
    }

    fn mapping(&mut self, node: &mut Node, depth: usize) -> Result<Built, Error> {
        let (mut built, mut map) = (Built::leaf(Value::Null), Map::new());
        let mut merged = HashSet::new();
        while let Some((event, span)) = self.next_in(node)? {
            let mut key_node = Node::at(span);
            let key = built.adopt(self.node(event, &mut key_node, depth)?);
            let key_span = key_node.span;
            let key = self.key_text(key, &key_span)?;
            let (event, span) = self.next()?;
            let child = node.children.push_mut(Node::at(span));
            let value = built.adopt(self.node(event, child, depth)?);
            self.count_scalar(&value, &child.span)?;
            if self.text.get(key_span.clone()) == Some("<<") {
                // As in kubectl, a merge replaces the keys that stand above it.
                let entries = merged_entries(value, &child.span)?;
                merged.extend(
                    entries
                        .keys()
                        .filter(|key| !map.contains_key(*key))
                        .cloned(),
                );
                map.extend(entries);
            } else if map.insert(key.clone(), value).is_some() && !merged.remove(&key) {
                return Err(error(key_span, format!("the key `{key}` is given twice")));
            }
            (child.key, child.key_span) = (Some(key), Some(key_span));
        }
        Ok(Built {
            value: map.into(),
            ..built
        })
    }

    fn key_text(&mut self, key: Value, span: &Range<usize>) -> Result<String, Error> {
        let read = match key {
            Value::String(text) => return Ok(text),
            Value::Bool(_) | Value::Number(_) => key.to_string(),
            _ => return Err(error(span.clone(), "a key must be text; put it in quotes")),
        };
        let written = self.text.get(span.clone()).unwrap_or_default();
        if written != read {
            let message =
                format!("kubectl reads the key `{written}` as `{read}`; put it in quotes");
            self.misread_keys.push(error(span.clone(), message));
        }
        Ok(read)
    }
}

/// The long name of the CloudFormation function that a node's tag stands for.
fn function_of(event: &Event) -> Option<String> {
    let (Event::Scalar(.., tag) | Event::SequenceStart(.., tag) | Event::MappingStart(.., tag)) =
        event
    else {
        return None;
    };
    let name = tag.as_deref()?.suffix_in_namespace("!")?;
    match &*name {
        "" => None,
        "Ref" | "Condition" => Some(name.to_string()),
        _ => Some(format!("Fn::{name}")),
    }
}

/// Of several mappings, the first has its way.
fn merged_entries(value: Value, span: &Range<usize>) -> Result<Map, Error> {
    let sources = match value {
        Value::Array(sources) => sources,
        single => vec![single],
    };
    sources
        .into_iter()
        .rev()
        .try_fold(Map::new(), |mut all, source| match source {
            Value::Object(entries) => {
                all.extend(entries);
                Ok(all)
            }
            _ => Err(error(
                span.clone(),
                "`<<` takes a mapping or a list of mappings",
            )),
        })
}

fn scalar_value(text: String, style: ScalarStyle, tag: Option<&Tag>) -> Result<Value, String> {
    let core_tag = tag.and_then(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:"));
    let fits: fn(&Value) -> bool = match core_tag.as_deref() {
        None if tag.is_none() && style == ScalarStyle::Plain => {
            if scalar::is_not_finite(&text) {
                return Err(format!(
                    "YAML reads `{text}` as a number that JSON lacks; put it in quotes"
                ));
            }
            return Ok(scalar::resolve(&text).unwrap_or(Value::String(text)));
        }
        None | Some("str") => return Ok(text.into()),
        Some("int") => Value::is_i64,
        Some("float") => Value::is_number,
        Some("bool") => Value::is_boolean,
        Some("null") => Value::is_null,
        Some(other) => return Err(format!("the tag !!{other} is not supported")),
    };
    scalar::resolve(&text)
        .filter(fits)
        .ok_or_else(|| format!("`{text}` is not what its tag says"))
}

fn within_depth(depth: usize, span: &Range<usize>) -> Result<(), Error> {
    match depth > MAX_DEPTH {
        true => Err(error(
            span.clone(),
            format!("nested more than {MAX_DEPTH} deep"),
        )),
        false => Ok(()),
    }
}

fn error(span: Range<usize>, message: impl Into<String>) -> Error {
    Error {
        span,
        message: message.into(),
    }
}

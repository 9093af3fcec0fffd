//! Changes to objects, made in the text of their files. Nothing here does I/O.
//!
//! All that a change does not touch stays as it was written: comments, order, quoting and the other
//! objects of the file. Each new text is read again, and refused unless it holds exactly what was
//! asked for. [`crate::Output::replace`] writes it, in the file's encoding and line endings.

pub(crate) mod documents;
mod labels;
pub(crate) mod layout;
pub(crate) mod pair;
pub(crate) mod respell;
pub(crate) mod splice;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use connectflow_flowdoc::FlowDoc;
use connectflow_flowdoc::edit::Operation;
use connectflow_hcl::ANNOTATION;
use connectflow_manifest::Manifest;
use itertools::Itertools;
use rayon::prelude::*;

use self::pair::Renames;
use crate::{Diagnostic, Item, Source};

/// What one item is to become.
#[derive(Clone, Debug)]
pub struct Change<'a> {
    pub item: &'a Item,
    pub(crate) header: Manifest,
    pub(crate) doc: Option<FlowDoc>,
    pub(crate) renames: Renames,
}

/// A file's new text.
#[derive(Debug)]
pub struct Edited {
    pub source: Arc<Source>,
    /// Its lines end in `\n`, as those of the source's text do.
    pub text: String,
    /// What the file's author has to be told, such as a comment that went with its action.
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Change<'a> {
    /// The item after these operations, which are applied in order.
    pub fn new(item: &'a Item, operations: &[Operation]) -> Result<Self, Diagnostic> {
        let mut change = Self::to(item, item.header.clone(), item.owned_doc());
        for operation in operations {
            (change.push(operation)).map_err(|cause| change.refusal(cause))?;
        }
        Ok(change)
    }

    /// The item as another state of it is, such as an earlier one.
    pub fn into_state(item: &'a Item, state: &Item) -> Self {
        Self::to(item, state.header.clone(), state.owned_doc())
    }

    /// Makes one more operation, or says why it does not fit.
    pub fn push(&mut self, operation: &Operation) -> Result<(), String> {
        let doc = self.doc.as_mut().ok_or("it has no actions")?;
        doc.apply(operation).map_err(|error| error.to_string())?;
        self.renames.follow(operation);
        Ok(())
    }

    /// All that the document does not hold, such as tags or the fields of hours, to be changed.
    pub fn header_mut(&mut self) -> &mut Manifest {
        &mut self.header
    }

    /// The item as it will be, but for its text.
    pub fn outcome(&self) -> Item {
        Item {
            header: self.header.clone(),
            doc: self.doc.clone().map(Arc::new),
            ..self.item.clone()
        }
    }

    /// The same outcome, made in the text of another state of the item that has the same action ids.
    pub fn made_in<'b>(&self, state: &'b Item) -> Change<'b> {
        Change::to(state, self.header.clone(), self.doc.clone())
    }

    /// Binds each key to its Terraform expression, unless it has one.
    pub fn add_addresses(&mut self, addresses: BTreeMap<String, String>) {
        if addresses.is_empty() {
            return;
        }
        let Ok(mut sidecar) = self.outcome().sidecar() else {
            return;
        };
        for (key, expression) in addresses {
            sidecar.refs.entry(key).or_insert(expression);
        }
        let annotations = &mut self.header.metadata_mut().annotations;
        let annotation = sidecar.to_annotation().map(|it| (ANNOTATION.into(), it));
        annotations.get_or_insert_default().extend(annotation);
    }

    pub(crate) fn to(item: &'a Item, header: Manifest, doc: Option<FlowDoc>) -> Self {
        Self {
            item,
            header,
            doc,
            renames: Renames::default(),
        }
    }

    /// The document as it will be.
    pub fn doc(&self) -> Option<&FlowDoc> {
        self.doc.as_ref()
    }

    /// The files that it changes: the item's, and any that has to stay equal to it.
    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.item.sources()
    }

    /// The document before and after, for a format that holds nothing else.
    pub(crate) fn documents(&self) -> Result<(&FlowDoc, &FlowDoc), String> {
        let both = self.item.doc.as_deref().zip(self.doc.as_ref());
        both.ok_or_else(|| "it has no actions".to_owned())
    }

    /// Refuses a document, read from the new text, that is not the one that was asked for.
    pub(crate) fn confirm(&self, reread: Option<&FlowDoc>) -> Result<(), String> {
        let format = self.item.format().name;
        match (self.doc.as_ref(), reread) {
            (wanted, found) if wanted == found => Ok(()),
            (Some(wanted), Some(found)) if wanted.sha256() == found.sha256() => (wanted.notes()
                == found.notes())
            .then_some(())
            .ok_or_else(|| format!("a {format} cannot hold notes")),
            _ => Err(format!("this {format} cannot hold the change")),
        }
    }

    pub(crate) fn refusal(&self, cause: impl std::fmt::Display) -> Diagnostic {
        let (noun, name) = (self.item.noun(), self.item.name());
        let message = format!("{noun} {name} cannot be edited: {cause}");
        self.item.error(None, message).code("edit")
    }

    /// The same change to the FlowDoc that flow-as-code keeps beside its source.
    fn of_companion(&self) -> Option<Self> {
        let item = self.item.companion.as_deref()?;
        let (own, mut doc) = (item.doc.as_ref()?, self.doc.clone()?);
        doc.meta.clone_from(&own.meta);
        doc.content.metadata.clone_from(&own.content.metadata);
        doc.layout = doc.positions();
        Some(Self {
            renames: self.renames.clone(),
            ..Self::to(item, item.header.clone(), Some(doc))
        })
    }
}

/// The new text of each file that the changes are in, or why it has to stay as it is.
///
/// A file takes all of its changes or none. An item may have one change at most.
pub fn apply(changes: &[Change]) -> Vec<Result<Edited, Diagnostic>> {
    let file_of = |change: &&Change| Arc::as_ptr(&change.item.source);
    let mut by_file = changes.iter().into_group_map_by(file_of);
    let files = changes
        .iter()
        .filter_map(|change| by_file.remove(&file_of(&change)));
    let edited = files.collect_vec().into_par_iter().map(|changes| {
        let companions = changes.iter().filter_map(|change| change.of_companion());
        let companions = companions.map(|change| edit_file(&[&change]));
        std::iter::once(edit_file(&changes))
            .chain(companions)
            .collect()
    });
    let edited: Vec<Result<Vec<Edited>, Diagnostic>> = edited.collect();
    edited.into_iter().flatten_ok().collect()
}

fn edit_file(changes: &[&Change]) -> Result<Edited, Diagnostic> {
    let mut seen = HashSet::new();
    for change in changes {
        let format = change.item.format();
        if !format.is_editable {
            let cause = format!("a {} is only read", format.name);
            return Err(change
                .refusal(cause)
                .help("`connectflow convert` makes a manifest of it"));
        }
        if !seen.insert(&change.item.places.head) {
            return Err(change.refusal("it has two changes"));
        }
    }
    let Item { codec, source, .. } = changes[0].item;
    codec.patch_file(source, changes)
}

/// `text[span]`, with the edits made. They lie within `span`, and do not overlap.
pub(crate) fn with_edits(
    text: &str,
    span: Range<usize>,
    edits: impl IntoIterator<Item = (Range<usize>, String)>,
) -> String {
    let (mut out, mut copied) = (String::with_capacity(span.len()), span.start);
    for (old, new) in edits.into_iter().sorted_by_key(|(old, _)| old.start) {
        out.extend([&text[copied..old.start.max(copied)], &new]);
        copied = copied.max(old.end);
    }
    out + &text[copied..span.end.max(copied)]
}

pub(crate) fn dropped_comment(source: &Arc<Source>, comment: Range<usize>) -> Diagnostic {
    let said = source.text[comment.clone()].trim_end();
    let message = format!("this comment went with what it described: {said}");
    Diagnostic::warning(message).at(source, comment)
}

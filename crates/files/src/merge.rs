//! Merges what Connect holds into an item, three ways. Nothing here does I/O.
//!
//! The base and Connect's side are first spelled as the item is: with its keys for their ARNs, and
//! without what the console spells out. Then each field is taken from the side that changed it.

mod actions;
mod choices;
mod document;
mod fields;
mod fold;
mod keys;
mod merger;
mod number;
mod rebase;
mod renames;
mod settings;
mod values;

use std::collections::BTreeMap;
use std::sync::Arc;

use connectflow_flowdoc::import::{Binding, Directory};
use connectflow_flowdoc::{RefKey, RefType, render};
use connectflow_manifest::{Manifest, RefBinding};
use serde_json::Value;

use self::merger::Merger;
pub use self::merger::{Conflict, Taken};
pub use self::rebase::rebase;
use crate::edit::Change;
use crate::{Diagnostic, Item};

/// What a resource held in Connect at some time.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// JSON with ARNs or ids: the Flow language, or the fields of a queue or the like.
    pub content: String,
    /// Of a module.
    pub io_schema: Option<String>,
    /// Unset where only the content was kept.
    pub details: Option<Details>,
    /// Of what the controller wrote: what each key of its object stood for.
    pub values: BTreeMap<RefKey, String>,
}

/// What a resource has beside its content.
#[derive(Clone, Debug, Default)]
pub struct Details {
    pub description: String,
    pub archived: bool,
    pub tags: BTreeMap<String, String>,
    /// Whether its newest content is unpublished.
    pub is_draft: bool,
}

/// The state that both sides were changed from.
#[derive(Clone, Debug)]
pub enum Base<'a> {
    /// What the controller last wrote.
    Applied(Snapshot),
    /// An earlier state of the item, and what its keys stand for.
    File(&'a Item, BTreeMap<RefKey, String>),
}

/// Where a key's meaning has to be written down.
pub enum Home {
    /// Nowhere: it is found by its name.
    Implied,
    /// In `spec.refs`, as it is the same in every environment.
    Manifest(RefBinding),
    /// In the ConfigMap.
    Environment(String),
}

/// Gives keys to what the item has none for yet.
pub trait Naming: Sync {
    /// The keys of the ARNs that the instance lists.
    fn directory(&self) -> &Arc<Directory>;
    /// Where a key that was made from the directory has to be bound.
    fn home(&self, key: &RefKey, binding: &Binding) -> Home;
    /// A key that passes `is_free` for an id in the fields of a queue or the like.
    fn key_for_id(
        &self,
        ref_type: RefType,
        id: &str,
        is_free: &dyn Fn(&RefKey) -> bool,
    ) -> (RefKey, Home);
}

/// The result of a merge.
#[derive(Debug)]
pub struct Merged<'a> {
    /// The item with all that Connect's side changed. That side also wins each conflict.
    pub change: Change<'a>,
    /// Each field that `change` changes.
    pub taken: Vec<Taken>,
    /// The fields that both sides changed.
    pub conflicts: Vec<Conflict>,
    /// Whether it rests on a guess at what one of the item's keys stands for.
    pub is_guessed: bool,
    pub warnings: Vec<Diagnostic>,
}

/// The sides of a merge, but for the item's own.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    /// With none, every difference counts as Connect's change.
    pub base: Option<&'a Base<'a>>,
    pub theirs: &'a Snapshot,
    /// What the item's keys stand for in Connect.
    pub values: &'a BTreeMap<RefKey, String>,
    pub naming: &'a dyn Naming,
}

/// Whether Connect holds a flow or a module exactly as it would be sent, so that a merge has nothing
/// to take. It is much cheaper than [`merge`], which can also find nothing where this says no.
pub fn is_exact(item: &Item, theirs: &Snapshot, values: &BTreeMap<RefKey, String>) -> bool {
    let Some(Ok(sent)) = item.doc.as_ref().map(|doc| render(doc, values)) else {
        return false;
    };
    let mut merger = Merger::default();
    let mut change = Change::to(item, item.header.clone(), None);
    settings::merge(&mut change, None, theirs, &mut merger);
    merger.taken.is_empty()
        && (serde_json::to_string(&sent).is_ok_and(|text| text == theirs.content)
            || serde_json::from_str::<Value>(&theirs.content).is_ok_and(|live| live == sent))
}

/// Merges the other sides into the item, or says why they cannot be.
pub fn merge<'a>(item: &'a Item, sides: Sides) -> Result<Merged<'a>, String> {
    let mut change = Change::to(item, item.header.clone(), None);
    let (mut merger, mut advice) = (Merger::default(), Vec::new());
    let new_keys = match (&mut change.header, &item.doc) {
        (Manifest::Resource(object), _) => fields::merge(object, sides, &mut merger)?,
        (Manifest::Number(object), _) => {
            number::merge(&mut object.spec, sides, &mut merger, &mut advice)?
        }
        (_, Some(_)) => document::merge(&mut change, sides, &mut merger, &mut advice)?,
        _ => return Err("it has no content".to_owned()),
    };
    settings::merge(&mut change, sides.base, sides.theirs, &mut merger);
    advice.extend(keys::bind(&mut change, new_keys));
    Ok(Merged {
        change,
        taken: merger.taken,
        conflicts: merger.conflicts,
        is_guessed: merger.is_guessed,
        warnings: advice
            .into_iter()
            .map(|message| item.warning(None, message))
            .collect(),
    })
}

//! What keys stand for. A console export and a Terraform resource hold a binding only while a block
//! uses its key, so the studio has to find it again when the key comes back.

use std::collections::BTreeMap;
use std::path::Path;

use connectflow_files::Item;
use connectflow_files::edit::Change;
use connectflow_flowdoc::{FlowDoc, RefKey};
use connectflow_manifest::RefBinding;
use serde::{Deserialize, Serialize};

use crate::snapshot::Snapshot;
use crate::studio::Studio;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bindings {
    pub refs: BTreeMap<RefKey, RefBinding>,
    /// Terraform expressions, by key. They hold only within one directory.
    pub addresses: BTreeMap<String, String>,
}

impl Bindings {
    pub fn of(item: &Item) -> Self {
        let refs = item.header.common().map(|it| it.refs.clone());
        Self {
            refs: refs.unwrap_or_default(),
            addresses: item.sidecar().unwrap_or_default().refs,
        }
    }

    /// Those of these keys alone.
    pub fn only(mut self, keys: &[RefKey]) -> Self {
        self.refs.retain(|key, _| keys.contains(key));
        (self.addresses).retain(|key, _| key.parse().is_ok_and(|key| keys.contains(&key)));
        self
    }

    /// Takes what the item says of each key that it uses, even that it is bound to nothing.
    pub fn learn(&mut self, item: &Item) {
        if !is_export(item) && !item.format().is_terraform {
            return;
        }
        for key in keys(item.doc.as_deref()) {
            self.addresses.remove(&key.to_string());
            self.refs.remove(&key);
        }
        self.fill(Self::of(item));
    }

    /// Adds those whose keys are not bound yet.
    fn fill(&mut self, other: Self) {
        for (key, binding) in other.refs {
            self.refs.entry(key).or_insert(binding);
        }
        for (key, expression) in other.addresses {
            self.addresses.entry(key).or_insert(expression);
        }
    }

    /// Gives the document those whose keys it does not bind yet.
    pub fn add_to(self, change: &mut Change) {
        if let Some(common) = change.header_mut().common_mut() {
            for (key, binding) in self.refs {
                common.refs.entry(key).or_insert(binding);
            }
        }
        change.add_addresses(self.addresses);
    }
}

impl Studio {
    /// What the document has bound since it was opened, or else in the base.
    pub fn past_bindings(&self, id: &str, item: &Item) -> Bindings {
        let mut known = Bindings::default();
        let earlier = self.base.earlier();
        if let Some(old) = earlier.as_ref().and_then(|it| it.of(item)) {
            known.learn(old);
        }
        let mut past = self.history.lock().bindings(id);
        past.fill(known);
        past
    }

    /// Binds each key that the change brings in as the document once did, or else as other files do.
    pub fn bind_new_keys(&self, snapshot: &Snapshot, id: &str, change: &mut Change) {
        let (item, mut gained) = (change.item, keys(change.doc()));
        let old = keys(item.doc.as_deref());
        gained.retain(|key| !old.contains(key));
        if gained.is_empty() {
            return;
        }
        let mut known = self.past_bindings(id, item);
        if is_export(item) {
            let shared = snapshot.files.values().flat_map(|it| it.inputs.bindings());
            let shared = shared.map(|(key, it, _)| (key.clone(), RefBinding::Value(it.into())));
            let others = snapshot.items().flat_map(|it| Bindings::of(it).refs);
            let all = known.refs.into_iter().chain(shared).chain(others);
            let values = all.filter(|(_, it)| matches!(it, RefBinding::Value(_)));
            let mut refs = BTreeMap::new();
            for (key, value) in values.filter(|(key, _)| gained.contains(key)) {
                refs.entry(key).or_insert(value);
            }
            let addresses = BTreeMap::new();
            Bindings { refs, addresses }.add_to(change);
        } else if item.format().is_terraform {
            let is_beside = |other: &&Item| {
                other.format() == item.format() && are_beside(&other.source.name, &item.source.name)
            };
            for other in snapshot.items().filter(is_beside) {
                known.fill(Bindings::of(other));
            }
            change.add_addresses(known.only(&gained).addresses);
        }
    }
}

pub fn keys(doc: Option<&FlowDoc>) -> Vec<RefKey> {
    doc.into_iter()
        .flat_map(|doc| doc.references().into_keys())
        .collect()
}

/// Whether two files are in one directory.
pub fn are_beside(one: &str, other: &str) -> bool {
    Path::new(one).parent() == Path::new(other).parent()
}

/// Whether the item's file holds ARNs in place of keys.
pub fn is_export(item: &Item) -> bool {
    !item.format().has_policies && item.format().can_edit("refs")
}

/// The keys that the item's file has to bind and does not, each with the blocks that use it.
pub fn unbound(item: &Item) -> BTreeMap<RefKey, Vec<String>> {
    let format = item.format();
    let binds_all = is_export(item) || (format.is_terraform && format.is_editable);
    let Some(doc) = item.doc.as_deref().filter(|_| binds_all) else {
        return BTreeMap::new();
    };
    let (bound, mut used) = (Bindings::of(item), doc.content.behavioural_references());
    used.retain(|key, _| {
        !bound.refs.contains_key(key) && !bound.addresses.contains_key(&key.to_string())
    });
    used
}

pub fn why_unbound(item: &Item, key: &RefKey) -> String {
    match is_export(item) {
        true => format!("This export lacks the ARN of {key}, so the console cannot import it yet."),
        false => format!(
            "No Terraform address is known for {key}. Give it one in the refs of {}.",
            item.source.name
        ),
    }
}

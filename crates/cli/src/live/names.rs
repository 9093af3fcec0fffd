//! Turns what an instance holds into keys, and says how each key is found again.

use std::collections::{BTreeSet, HashMap, HashSet};

use connectflow_connect::{Connect, Entry};
use connectflow_crds::RefBinding;
use connectflow_files::Diagnostic;
use connectflow_flowdoc::import::{self, Binding, Directory, Options, Origin};
use connectflow_flowdoc::{ConnectType, RefKey, RefType, contains_arn, slug};
use futures::future::join_all;
use serde_json::Value;

use crate::print;

/// Something that the instance lists: its type, name and ARN.
pub type Listed = (RefType, String, String);

pub struct Names {
    pub directory: Directory,
    /// The keys that an object of the same set answers.
    objects: HashSet<RefKey>,
    namesakes: HashMap<(RefType, String), usize>,
    /// By type and id: the name and the ARN.
    by_id: HashMap<(RefType, String), (String, String)>,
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

/// The types that these contents refer to; the rest of the inventory need not be read.
pub fn types_in<'a>(contents: impl IntoIterator<Item = &'a Value>) -> BTreeSet<RefType> {
    let options = Options {
        connect_type: Some(ConnectType::ContactFlow),
        ..Options::default()
    };
    let imported = contents
        .into_iter()
        .filter_map(|content| import::import(content, &options).ok());
    let keys = imported.flat_map(|imported| imported.bindings.into_keys());
    keys.map(|key| key.ref_type)
        .filter(|ref_type| Entry::is_listed(*ref_type))
        .collect()
}

/// A type that may not be listed is passed over with a warning: its ARNs still get keys.
pub async fn inventory(connect: &Connect, types: BTreeSet<RefType>) -> anyhow::Result<Vec<Listed>> {
    let listings = join_all(types.iter().map(|ref_type| connect.inventory(*ref_type))).await;
    let mut listed = Vec::new();
    for (ref_type, listing) in types.into_iter().zip(listings) {
        match listing {
            Ok(entries) => listed.extend(
                entries
                    .into_iter()
                    .map(|entry| (ref_type, entry.name, entry.arn)),
            ),
            Err(error) if error.class == connectflow_connect::Class::Denied => {
                let message =
                    format!("{error}; each {ref_type} is bound by its ARN and not by its name");
                print::diagnostics(&[Diagnostic::warning(message)]);
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(listed)
}

impl Names {
    pub fn new(inventory: Vec<Listed>) -> Self {
        let (mut namesakes, mut by_id) = (HashMap::new(), HashMap::new());
        for (ref_type, name, arn) in &inventory {
            by_id
                .entry((*ref_type, Entry::id_in(arn).to_owned()))
                .or_insert_with(|| (name.clone(), arn.clone()));
            *namesakes.entry((*ref_type, name.clone())).or_default() += 1;
        }
        Self {
            directory: inventory.into_iter().collect(),
            objects: HashSet::new(),
            namesakes,
            by_id,
        }
    }

    /// Says that an object of the set stands for `arn` under `key`.
    pub fn add_object(&mut self, key: RefKey, name: &str, arn: &str) {
        self.directory.assign(key.clone(), name, arn);
        self.objects.insert(key);
    }

    /// The key for an id in the fields of a queue or the like. One that is not listed is its own name.
    pub fn key_for_id(
        &self,
        ref_type: RefType,
        id: &str,
        is_free: impl Fn(&RefKey) -> bool,
    ) -> (RefKey, Home) {
        let listed = self
            .by_id
            .get(&(ref_type, id.to_owned()))
            .and_then(|(name, arn)| {
                let key = self.directory.key(arn).filter(|key| is_free(key))?;
                let binding = Binding {
                    value: arn.clone(),
                    origin: Origin::Listed { name: name.clone() },
                    label: None,
                };
                Some((key.clone(), self.home(key, &binding)))
            });
        listed.unwrap_or_else(|| {
            (
                RefKey::new(ref_type, slug(id)),
                Home::Environment(id.to_owned()),
            )
        })
    }

    pub fn home(&self, key: &RefKey, binding: &Binding) -> Home {
        let value = binding.value.clone();
        // After a module's name, `@` means an alias; a version's number is not found that way.
        let is_found = key.alias.is_none() || key.ref_type != RefType::Module;
        match &binding.origin {
            _ if self.objects.contains(key) => Home::Implied,
            Origin::Listed { .. } if is_found && self.directory.finds_by_name(key) => Home::Implied,
            Origin::Listed { name }
                if is_found && self.namesakes.get(&(key.ref_type, name.clone())) == Some(&1) =>
            {
                Home::Manifest(RefBinding::Name(name.clone()))
            }
            // The ConfigMap's values are trimmed, and may not be empty.
            _ if !contains_arn(&value) && (value.is_empty() || value.trim() != value) => {
                Home::Manifest(RefBinding::Value(value))
            }
            _ => Home::Environment(value),
        }
    }
}

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value;

use super::Kind;
use crate::{Error, error::Result};

pub(crate) type Tags = BTreeMap<String, String>;

/// One resource of any kind. Cheap to clone: content is shared.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub kind: Kind,
    pub id: String,
    pub arn: String,
    pub name: String,
    pub description: Option<String>,
    pub tags: Tags,
    /// Seconds since 1970, as on the wire.
    pub modified: f64,
    /// An object of the fields that are particular to the kind, under the API's names.
    pub fields: Value,
    /// The ids that `fields` refer to.
    pub links: Vec<String>,
    /// Empty but for flows and modules.
    pub document: Document,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Document {
    pub published: Option<Arc<Revision>>,
    /// A draft that is newer than what is published.
    pub saved: Option<Arc<Revision>>,
    pub archived: bool,
    /// A default flow, which can be neither archived nor deleted.
    pub is_default: bool,
    pub versions: BTreeMap<u64, VersionRecord>,
    /// By order of creation.
    pub aliases: BTreeMap<u64, AliasRecord>,
    /// Numbers are never used twice.
    pub last_version: u64,
    pub last_alias: u64,
}

/// Content as it was written once.
#[derive(Debug)]
pub(crate) struct Revision {
    pub content: String,
    pub hash: String,
    /// A module's input and output schema.
    pub settings: Option<String>,
    /// The ids that the content refers to, those of aliases too.
    pub references: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct VersionRecord {
    pub description: Option<String>,
    pub revision: Arc<Revision>,
}

#[derive(Clone, Debug)]
pub(crate) struct AliasRecord {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    pub version: u64,
    pub modified: f64,
}

impl Record {
    /// The ids of all that this resource needs in order to work.
    pub fn uses(&self) -> impl Iterator<Item = &String> {
        let published = self.document.published.iter();
        self.links
            .iter()
            .chain(published.flat_map(|revision| &revision.references))
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields[name].as_str()
    }
}

impl Document {
    /// What callers hear or, failing that, the draft.
    pub fn current(&self) -> Option<&Arc<Revision>> {
        self.published.as_ref().or(self.saved.as_ref())
    }

    pub fn publish(&mut self, revision: Arc<Revision>) {
        self.published = Some(revision);
        self.saved = None;
    }

    pub fn add_version(&mut self, revision: Arc<Revision>, description: Option<String>) -> u64 {
        self.last_version += 1;
        self.versions.insert(
            self.last_version,
            VersionRecord {
                description,
                revision,
            },
        );
        self.last_version
    }

    pub fn version(&self, number: u64) -> Result<&VersionRecord> {
        self.versions
            .get(&number)
            .ok_or_else(|| Error::not_found("version", &number.to_string()))
    }

    /// The version that a qualifier stands for: its number, or an alias's id.
    pub fn qualified(&self, qualifier: &str) -> Option<(u64, &VersionRecord)> {
        let aliased = || {
            Some(
                self.aliases
                    .values()
                    .find(|alias| alias.id == qualifier)?
                    .version,
            )
        };
        let number = qualifier.parse().ok().or_else(aliased)?;
        Some((number, self.versions.get(&number)?))
    }

    pub fn add_alias(&mut self, alias: AliasRecord) {
        self.last_alias += 1;
        self.aliases.insert(self.last_alias, alias);
    }

    pub fn alias_named(&self, name: &str) -> Option<&AliasRecord> {
        self.aliases.values().find(|alias| alias.name == name)
    }

    pub fn alias_mut(&mut self, id: &str) -> Result<&mut AliasRecord> {
        let alias = self.aliases.values_mut().find(|alias| alias.id == id);
        alias.ok_or_else(|| Error::not_found("alias", id))
    }
}

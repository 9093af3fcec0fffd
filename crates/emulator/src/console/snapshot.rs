//! Copies of what an instance holds.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use crate::state::Record;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Resource {
    pub id: String,
    pub arn: String,
    pub name: String,
    pub description: Option<String>,
    pub tags: BTreeMap<String, String>,
    /// What is particular to the kind, under the API's names.
    pub fields: Value,
}

/// A flow or a module.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Flow {
    pub id: String,
    pub arn: String,
    pub name: String,
    pub description: Option<String>,
    /// `None` for a module.
    pub flow_type: Option<String>,
    pub archived: bool,
    pub tags: BTreeMap<String, String>,
    pub published: Option<String>,
    pub saved: Option<String>,
    /// A module's input and output schema.
    pub settings: Option<String>,
    pub versions: Vec<Version>,
    pub aliases: Vec<Alias>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Version {
    pub number: u64,
    pub description: Option<String>,
    pub content: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Alias {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    pub version: u64,
}

impl Resource {
    pub(crate) fn of(record: &Record) -> Self {
        let Record {
            id,
            arn,
            name,
            description,
            tags,
            fields,
            ..
        } = record.clone();
        Self {
            id,
            arn,
            name,
            description,
            tags,
            fields,
        }
    }
}

impl Flow {
    pub(crate) fn of(record: &Record) -> Self {
        let flow_type = record.field("Type").map(str::to_owned);
        let Record {
            id,
            arn,
            name,
            description,
            tags,
            document,
            ..
        } = record.clone();
        Self {
            settings: document
                .current()
                .and_then(|revision| revision.settings.clone()),
            published: document.published.map(|revision| revision.content.clone()),
            saved: document.saved.map(|revision| revision.content.clone()),
            versions: (document.versions.into_iter())
                .map(|(number, it)| Version {
                    number,
                    description: it.description,
                    content: it.revision.content.clone(),
                })
                .collect(),
            aliases: (document.aliases.into_values())
                .map(|it| Alias {
                    id: it.id,
                    name: it.name,
                    description: it.description,
                    version: it.version,
                })
                .collect(),
            archived: document.archived,
            id,
            arn,
            name,
            description,
            flow_type,
            tags,
        }
    }
}

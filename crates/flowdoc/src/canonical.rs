//! The canonical bytes of a document, and their hash.
//!
//! Other tools hash the same document, so these are the bytes of JavaScript's
//! `JSON.stringify(doc, null, 2)`, down to its key order and its numbers. The document is written
//! in normal form (every action placed, `refs` derived, `Errors` and `Conditions` spelled out),
//! which is what makes the hash the same from every format.

use itertools::Itertools;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::{
    Action, Condition, Content, ErrorBranch, FLOW_LANGUAGE_VERSION, FlowDoc, Map, Position, RefKey,
    catalog,
};

/// The version that a written document is stamped with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FormatVersion {
    /// What version 0.1 of the Terraform provider writes, and hashes.
    V0_2,
    #[default]
    V0_3,
}

impl FlowDoc {
    /// The document as a FlowDoc 0.3 file.
    pub fn canonical(&self) -> String {
        self.canonical_as(FormatVersion::V0_3)
    }

    pub fn canonical_as(&self, version: FormatVersion) -> String {
        Document {
            doc: self,
            version,
            complete: true,
        }
        .text()
    }

    /// `documentSha256`: the hash of the canonical bytes without `meta` and `content.Metadata`.
    pub fn sha256(&self) -> String {
        self.sha256_as(FormatVersion::V0_3)
    }

    pub fn sha256_as(&self, version: FormatVersion) -> String {
        sha256_hex(
            &Document {
                doc: self,
                version,
                complete: false,
            }
            .text(),
        )
    }
}

impl Action {
    /// The action in the Flow language, in normal form.
    pub fn to_value(&self) -> Value {
        // Not through `Js`, which would round the integers that JavaScript cannot hold.
        Value::from_iter([
            ("Identifier", self.id.as_str().into()),
            ("Type", self.action_type.as_str().into()),
            ("Parameters", self.parameters.clone().into()),
            ("Transitions", serde_json::json!(TransitionsOf(self))),
        ])
    }
}

pub(crate) fn sha256_hex(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// Sorts as JavaScript lists the keys of a sorted object: array indices first, by value, then the
/// rest by UTF-16 code unit.
fn in_js_order<'a, V>(
    entries: impl IntoIterator<Item = (&'a String, V)>,
) -> impl Iterator<Item = (&'a String, V)> {
    // 2^32 - 1 is not an array index, so it can stand for "none".
    let index = |key: &str| match key.as_bytes() {
        [b'0'] | [b'1'..=b'9', ..] => key.parse().unwrap_or(u32::MAX),
        _ => u32::MAX,
    };
    entries.into_iter().sorted_by(|(a, _), (b, _)| {
        index(a)
            .cmp(&index(b))
            .then_with(|| a.encode_utf16().cmp(b.encode_utf16()))
    })
}

struct Document<'a> {
    doc: &'a FlowDoc,
    version: FormatVersion,
    /// False leaves out what is not hashed.
    complete: bool,
}

impl Document<'_> {
    fn text(&self) -> String {
        // Serializing to memory fails only on a key that is not text, and there is none.
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }
}

impl Serialize for Document<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let doc = self.doc;
        let version = match self.version {
            FormatVersion::V0_2 => "0.2",
            FormatVersion::V0_3 => "0.3",
        };
        let metadata = doc.content.metadata.as_ref().filter(|_| self.complete);
        let references = doc.content.references_with(metadata);
        let refs = references
            .keys()
            .sorted_by_cached_key(|key| key.token())
            .map(Js)
            .collect_vec();

        let mut out = serializer.serialize_map(None)?;
        out.serialize_entry("flowdoc", version)?;
        out.serialize_entry("kind", doc.connect_type.kind())?;
        out.serialize_entry("name", &doc.name)?;
        if let Some(display_name) = &doc.display_name {
            out.serialize_entry("displayName", display_name)?;
        }
        if let Some(description) = &doc.description {
            out.serialize_entry("description", description)?;
        }
        out.serialize_entry("connectType", &doc.connect_type)?;
        out.serialize_entry("content", &ContentOf(self))?;
        out.serialize_entry("layout", &Js(&doc.positions()))?;
        out.serialize_entry("refs", &refs)?;
        if let Some(meta) = doc.meta.as_ref().filter(|_| self.complete) {
            out.serialize_entry("meta", &Js(meta))?;
        }
        out.end()
    }
}

struct ContentOf<'a>(&'a Document<'a>);

impl Serialize for ContentOf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Content {
            start_action,
            metadata,
            actions,
            ..
        } = &self.0.doc.content;
        let mut out = serializer.serialize_map(None)?;
        out.serialize_entry("Version", FLOW_LANGUAGE_VERSION)?;
        out.serialize_entry("StartAction", start_action)?;
        if let Some(settings) = self.0.doc.settings() {
            out.serialize_entry("Settings", &Js(&settings))?;
        }
        if let Some(metadata) = metadata.as_ref().filter(|_| self.0.complete) {
            out.serialize_entry("Metadata", &Js(metadata))?;
        }
        out.serialize_entry("Actions", &actions.iter().map(Js).collect_vec())?;
        out.end()
    }
}

struct TransitionsOf<'a>(&'a Action);

impl Serialize for TransitionsOf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let transitions = &self.0.transitions;
        let continues = || catalog::typed(&self.0.action_type).is_some_and(|spec| !spec.terminal);
        let mut out = serializer.serialize_map(None)?;
        if !transitions.is_empty() || continues() {
            if let Some(next) = &transitions.next {
                out.serialize_entry("NextAction", next)?;
            }
            out.serialize_entry("Errors", &transitions.errors.iter().map(Js).collect_vec())?;
            out.serialize_entry(
                "Conditions",
                &transitions.conditions.iter().map(Js).collect_vec(),
            )?;
        }
        out.end()
    }
}

/// Serializes as JavaScript would.
struct Js<'a, T>(&'a T);

impl Serialize for Js<'_, Action> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut out = serializer.serialize_map(None)?;
        out.serialize_entry("Identifier", &self.0.id)?;
        out.serialize_entry("Type", &self.0.action_type)?;
        out.serialize_entry("Parameters", &Js(&self.0.parameters))?;
        out.serialize_entry("Transitions", &TransitionsOf(self.0))?;
        out.end()
    }
}

impl Serialize for Js<'_, ErrorBranch> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([
            ("ErrorType", &self.0.error_type),
            ("NextAction", &self.0.next),
        ])
    }
}

impl Serialize for Js<'_, Condition> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        #[serde(rename_all = "PascalCase")]
        struct Test<'a> {
            operator: &'a str,
            operands: &'a [String],
        }
        let Condition {
            operator,
            operands,
            next,
        } = self.0;
        let mut out = serializer.serialize_map(None)?;
        out.serialize_entry("NextAction", next)?;
        out.serialize_entry("Condition", &Test { operator, operands })?;
        out.end()
    }
}

impl Serialize for Js<'_, RefKey> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let RefKey {
            ref_type,
            name,
            alias,
        } = self.0;
        let token = self.0.token();
        let fields = [
            ("token", token.as_str()),
            ("type", ref_type.as_str()),
            ("name", name),
        ];
        serializer.collect_map(
            fields
                .into_iter()
                .chain(alias.as_deref().map(|alias| ("alias", alias))),
        )
    }
}

impl Serialize for Js<'_, std::collections::BTreeMap<String, Position>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(in_js_order(self.0))
    }
}

impl Serialize for Js<'_, Map> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(in_js_order(self.0).map(|(key, value)| (key, Js(value))))
    }
}

impl Serialize for Js<'_, Value> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Object(map) => Js(map).serialize(serializer),
            Value::Array(items) => serializer.collect_seq(items.iter().map(Js)),
            Value::Number(number) => {
                let text = ryu_js::Buffer::new()
                    .format(number.as_f64().unwrap_or(0.0))
                    .to_owned();
                RawValue::from_string(text)
                    .map_err(serde::ser::Error::custom)?
                    .serialize(serializer)
            }
            other => other.serialize(serializer),
        }
    }
}

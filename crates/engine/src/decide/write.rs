//! One call that changes Connect, and why it is made.

use connectflow_connect::{Change, Content, Resource};

use crate::{Revision, observed::Live};

#[derive(Clone, Debug)]
pub struct Write {
    pub purpose: Purpose,
    pub change: Change,
    /// The resource as the write leaves it. For a version, that is its parent.
    pub after: Resource,
    /// To follow "would": `rename it to "Sales"`.
    pub summary: String,
    /// What has to be stored first.
    pub backups: Vec<Revision>,
    /// Whether a person has allowed edits made in Connect to be overwritten, this once.
    pub has_consent: bool,
}

/// A refusal holds back every write of the same purpose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Creates the resource, with the content that has this hash.
    Create(String),
    /// Publishes a stub over a draft, so that its cycle can refer to it.
    Stub,
    /// Takes back a resource that has the object's owner tag.
    Claim,
    /// Takes over any other resource.
    Adopt,
    /// One of the writes that apply the spec whose content has this hash.
    Edit(String),
    /// Undoes the writes of an edit that was refused.
    Undo,
    /// Publishes a stub so that the rest of its cycle can be deleted.
    Empty,
    /// Puts back the content that was emptied.
    Refill,
    Delete,
    /// Cuts a version of the content with this hash.
    Cut(String),
    /// Deletes an old version, or one whose content is not known.
    Prune,
}

impl Write {
    pub(super) fn new(
        purpose: Purpose,
        change: Change,
        after: Resource,
        summary: impl Into<String>,
    ) -> Self {
        Self {
            purpose,
            change,
            after,
            summary: summary.into(),
            backups: Vec::new(),
            has_consent: false,
        }
    }

    /// Publishes `content`, or saves it as the draft.
    pub(super) fn content(
        purpose: Purpose,
        mut after: Resource,
        content: Content,
        is_draft: bool,
        summary: impl Into<String>,
    ) -> Self {
        if is_draft {
            after.draft = Some(content);
            return Self::new(purpose, Change::SaveDraft, after, summary);
        }
        (after.published, after.draft, after.checksum) = (Some(content), None, None);
        Self::new(purpose, Change::Publish, after, summary)
    }

    /// Archives the resource, or restores it from the archive.
    pub(super) fn state(purpose: Purpose, live: &Live, archived: bool, noun: &str) -> Self {
        let verb = if archived { "archive" } else { "restore" };
        let (mut after, summary) = (live.resource(), format!("{verb} the {noun}"));
        after.archived = archived;
        Self::new(purpose, Change::Metadata, after, summary)
    }

    pub(super) fn backing_up(self, backups: Vec<Revision>) -> Self {
        Self { backups, ..self }
    }

    pub(super) fn with_consent(mut self, has_consent: bool) -> Self {
        self.has_consent = has_consent;
        self
    }

    /// Whether it puts something of the spec into Connect, or commits us to doing so.
    pub(super) fn sends_the_spec(&self) -> bool {
        matches!(self.purpose, Purpose::Create(_) | Purpose::Edit(_)) || self.has_consent
    }

    /// The reason of the event that records it.
    pub fn event_reason(&self) -> &'static str {
        match (&self.purpose, self.change) {
            (Purpose::Claim, _) => "Claimed",
            (Purpose::Adopt, _) => "Adopted",
            (Purpose::Undo | Purpose::Refill, _) => "RolledBack",
            (_, Change::Create) => "Created",
            (_, Change::Delete) => "Deleted",
            (_, Change::CutVersion) => "VersionCut",
            (_, Change::DeleteVersion) => "VersionDeleted",
            _ => "Updated",
        }
    }

    /// The summary in the past tense: `Renamed it to "Sales".`
    pub fn event_note(&self, written: &Resource) -> String {
        if let (Change::CutVersion, Some(version)) = (self.change, written.versions.last()) {
            return format!("Cut version {}.", version.number);
        }
        let (verb, rest) = self.summary.split_once(' ').unwrap_or((&self.summary, ""));
        let mut past = match verb {
            "set" | "put" => verb.to_owned(),
            "empty" => "emptied".to_owned(),
            _ => format!("{}ed", verb.trim_end_matches('e')),
        };
        if let Some(first) = past.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        format!("{past} {rest}.")
    }
}

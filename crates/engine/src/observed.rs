//! What Connect holds for an object, with each content hashed once.

use std::{ops::Deref, sync::OnceLock};

use connectflow_connect::{Content, Resource, tag};
use connectflow_manifest::Origin;
use serde_json::json;

use crate::digest::{self, Digest};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Observed {
    /// The object's resource, or, failing that, whatever holds its name.
    pub live: Option<Live>,
    /// The names of other resources that could be the object's just as well as `live`.
    pub lookalikes: Vec<String>,
    /// The resource that this one lives in.
    pub parent: Option<Live>,
    /// The versions of the parent that an alias points at.
    pub aliased: Vec<i64>,
    /// The number and behaviour of each version that was cut by hand and may be adopted, newest first.
    pub adoptable: Vec<(i64, String)>,
    /// Each old version with the pinned hash that refers to something that is gone, and what that is.
    pub broken: Vec<(i64, String)>,
}

/// A resource as it was read.
#[derive(Clone, Debug, Eq)]
pub struct Live {
    resource: Resource,
    /// Of the published content and of the draft, each made when it is first needed.
    digests: [OnceLock<Digest>; 2],
}

/// The published content of a resource, or its draft.
#[derive(Clone, Copy)]
pub struct Edition<'a> {
    pub content: &'a Content,
    pub digest: &'a Digest,
    pub is_draft: bool,
}

impl Observed {
    /// Takes in what a write has made of the resource or of its parent.
    pub fn update(&mut self, written: Live) {
        match &mut self.parent {
            Some(parent) if parent.id == written.id => *parent = written,
            _ => self.live = Some(written),
        }
    }
}

impl From<Resource> for Live {
    fn from(resource: Resource) -> Self {
        let digests = Default::default();
        Self { resource, digests }
    }
}

impl PartialEq for Live {
    fn eq(&self, other: &Self) -> bool {
        self.resource == other.resource
    }
}

impl Deref for Live {
    type Target = Resource;

    fn deref(&self) -> &Resource {
        &self.resource
    }
}

impl Live {
    pub fn into_resource(self) -> Resource {
        self.resource
    }

    /// A copy to change.
    pub fn resource(&self) -> Resource {
        self.resource.clone()
    }

    pub fn edition(&self, is_draft: bool) -> Option<Edition<'_>> {
        let index = usize::from(is_draft);
        let content = [&self.published, &self.draft][index].as_ref()?;
        let digest = self.digests[index].get_or_init(|| Digest::of(content));
        Some(Edition {
            content,
            digest,
            is_draft,
        })
    }

    /// The draft and then the published content, as far as they exist.
    pub fn editions(&self) -> impl Iterator<Item = Edition<'_>> {
        [true, false].into_iter().filter_map(|it| self.edition(it))
    }

    /// What is compared with an object that does or does not want only a draft.
    pub fn compared(&self, drafting: bool) -> Option<Edition<'_>> {
        self.editions().find(|it| drafting || !it.is_draft)
    }

    pub fn is_stub(&self) -> bool {
        self.editions().last().is_some_and(|it| it.digest.is_stub)
    }

    /// A hash of all that a write can overwrite, but for the tags.
    pub fn hash(&self) -> String {
        let behaviours = [false, true].map(|it| Some(&self.edition(it)?.digest.fingerprint));
        let fields = (&self.name, &self.description, self.archived, behaviours);
        digest::sha256(&json!(fields))
    }
}

/// What we cannot show that we created counts as adopted, and so is not deleted unasked.
pub fn origin(tags: &connectflow_connect::Tags) -> Origin {
    match tags.get(tag::ORIGIN).map(String::as_str) {
        Some("created") => Origin::Created,
        _ => Origin::Adopted,
    }
}

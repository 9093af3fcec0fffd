//! What an object wants, with its references bound.

use std::collections::BTreeMap;

use connectflow_connect::{Content, integration_content, number_content};
use connectflow_flowdoc::{MAX_CONTENT_CHARS, render};

use crate::{
    Object, Reason, Verdict, digest::Digest, kinds, resolve::Resolution, spec::Body, world::View,
};

#[derive(Debug)]
pub struct Plan {
    /// The content, or why there is none to compare yet.
    pub desired: Result<Desired, Verdict>,
    /// Why the desired content may not be written yet.
    pub blocked: Option<Verdict>,
    /// Why the object is not Ready even if Connect has the desired content.
    pub not_ready: Option<Verdict>,
    pub lint_errors: Option<String>,
    /// Whether a stub may be written in place of the desired content.
    pub may_stub: bool,
    /// The content without its lists of references, if the rest of its cycle waits for it to be created so.
    pub unlinked: Option<Content>,
    pub config_map_keys: Vec<String>,
    pub objectless_keys: Vec<String>,
}

#[derive(Debug)]
pub struct Desired {
    /// Empty for versions, which take what their parent holds.
    pub content: Content,
    pub digest: Digest,
    pub document_sha256: Option<String>,
    pub refs: BTreeMap<String, String>,
}

impl Plan {
    pub fn new(object: &Object, resolution: Resolution, view: View<'_>) -> Self {
        let own_errors = object.spec.lint_errors.clone();
        let lint_errors = own_errors.or_else(|| kinds::check_nesting(object, view));
        let invalid = (object.spec.error.as_ref()).map(|it| Reason::InvalidSpec.because(it));
        let obstacle = invalid.or(resolution.unbound.clone());
        Self {
            desired: obstacle.map_or_else(|| desired(object, &resolution, view), Err),
            may_stub: lint_errors.is_none() && resolution.stubs.contains(&object.id),
            unlinked: unlinked(object, &resolution),
            lint_errors,
            blocked: resolution.blocked,
            not_ready: resolution.not_ready,
            config_map_keys: resolution.config_map_keys,
            objectless_keys: resolution.objectless_keys,
        }
    }
}

fn unlinked(object: &Object, resolution: &Resolution) -> Option<Content> {
    let Body::Fields { kind, fields } = &object.spec.body else {
        return None;
    };
    if !resolution.stubs.contains(&object.id) || resolution.blocked.is_some() {
        return None;
    }
    let fields = kind.bind(
        &object.spec.without_links(fields.clone()),
        &resolution.values,
    );
    (kind.keys(&fields).is_empty()).then(|| Content::Fields(kind.sendable(&fields)))
}

fn desired(object: &Object, resolution: &Resolution, view: View<'_>) -> Result<Desired, Verdict> {
    let invalid = |message: String| Reason::InvalidSpec.because(message);
    let (values, mut document_sha256) = (&resolution.values, object.spec.sha256.clone());
    let content = match &object.spec.body {
        Body::Document(document) => {
            let doc = document.flowdoc(&object.id).map_err(invalid)?;
            let rendered = render(&doc, values).map_err(|it| invalid(it.to_string()))?;
            let text = rendered.to_string();
            let length = text.chars().count();
            if length > MAX_CONTENT_CHARS {
                return Err(invalid(format!(
                    "The content has {length} characters, and Connect takes {MAX_CONTENT_CHARS}. \
                     Move part of it into a module."
                )));
            }
            let io_schema = document.io_schema.clone();
            Content::Document { text, io_schema }
        }
        Body::Fields { kind, fields } => Content::Fields(kind.sendable(&kind.bind(fields, values))),
        Body::LeadsTo(flow) => number_content(values.get(flow).map(String::as_str)),
        Body::Subject => integration_content(values.values().next().map_or("", String::as_str)),
        Body::PointsAt(number) => Content::Version(*number),
        Body::FollowsVersion(id) => {
            let waiting = || Reason::DependencyNotReady.because(format!("Waiting for {id}."));
            let version = view.get(id).ok_or_else(waiting)?;
            if version.spec.parent != object.spec.parent {
                let parent = id.kind.parent().map_or("", |it| it.kind.noun());
                return Err(invalid(format!(
                    "versionRef names {id}, which is a version of another {parent}."
                )));
            }
            document_sha256.clone_from(&version.status.document_sha256);
            Content::Version(version.status.version.ok_or_else(waiting)?)
        }
        Body::Versions { .. } | Body::Unreadable => String::new().into(),
    };
    let refs = values.iter().map(|(key, it)| (key.to_string(), it.clone()));
    Ok(Desired {
        digest: Digest::of(&content),
        content,
        document_sha256,
        refs: refs.collect(),
    })
}

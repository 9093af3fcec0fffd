//! What an object wants, with its references bound.

use std::collections::BTreeMap;

use connectflow_connect::{Content, integration_content, number_content};
use connectflow_flowdoc::{MAX_CONTENT_CHARS, render};
use connectflow_resources::version_number_sha256;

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
        let desired = match (&object.spec.error, resolution.unbound.clone()) {
            (Some(error), _) => Err(Reason::InvalidSpec.because(error)),
            (None, Some(verdict)) => Err(verdict),
            (None, None) => desired(object, &resolution, view),
        };
        Self {
            desired,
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

impl Desired {
    fn new(content: Content, document_sha256: Option<&String>, resolution: &Resolution) -> Self {
        let values = resolution.values.iter();
        Self {
            digest: Digest::of(&content),
            content,
            document_sha256: document_sha256.cloned(),
            refs: values
                .map(|(key, it)| (key.to_string(), it.clone()))
                .collect(),
        }
    }
}

fn unlinked(object: &Object, resolution: &Resolution) -> Option<Content> {
    let Body::Fields { kind, fields, .. } = &object.spec.body else {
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
    let desired = |content, sha256: Option<&String>| Ok(Desired::new(content, sha256, resolution));
    match &object.spec.body {
        Body::Document(document) => {
            let doc = document.flowdoc(&object.id).map_err(invalid)?;
            let rendered = render(&doc, &resolution.values);
            let text = rendered.map_err(|it| invalid(it.to_string()))?.to_string();
            let length = text.chars().count();
            if length > MAX_CONTENT_CHARS {
                return Err(invalid(format!(
                    "The content has {length} characters, and Connect takes {MAX_CONTENT_CHARS}. \
                     Move part of it into a module."
                )));
            }
            let io_schema = document.io_schema.clone();
            desired(
                Content::Document { text, io_schema },
                Some(&document.sha256),
            )
        }
        Body::Fields {
            kind,
            fields,
            sha256,
        } => {
            let fields = kind.bind(fields, &resolution.values);
            desired(Content::Fields(kind.sendable(&fields)), Some(sha256))
        }
        Body::LeadsTo { flow, sha256 } => {
            let flow = resolution.values.get(flow).map(String::as_str);
            desired(number_content(flow), Some(sha256))
        }
        Body::Subject { sha256 } => {
            let arn = resolution.values.values().next().map_or("", String::as_str);
            desired(integration_content(arn), Some(sha256))
        }
        Body::PointsAt(number) => {
            let sha256 = version_number_sha256(*number);
            desired(Content::Version(*number), Some(&sha256))
        }
        Body::FollowsVersion(id) => {
            let waiting = || Reason::DependencyNotReady.because(format!("Waiting for {id}."));
            let version = view.get(id).ok_or_else(waiting)?;
            if version.spec.parent != object.spec.parent {
                let parent = id.kind.parent().map_or("", |it| it.kind.noun());
                return Err(invalid(format!(
                    "versionRef names {id}, which is a version of another {parent}."
                )));
            }
            let content = Content::Version(version.status.version.ok_or_else(waiting)?);
            let sha256 = version.status.document_sha256.as_ref();
            Ok(Desired::new(content, sha256, resolution))
        }
        Body::Versions { .. } | Body::Unreadable => desired(String::new().into(), None),
    }
}

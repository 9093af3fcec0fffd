//! What an object wants, with its references bound.

use std::collections::BTreeMap;

use connectflow_connect::{Content, alias_content, resource_content};
use connectflow_flowdoc::{
    FlowDoc, RefType,
    lint::{Target, lint},
    render,
};
use itertools::Itertools;

use crate::{
    Kind, Object, Reason, Verdict,
    digest::Digest,
    resolve::Resolution,
    spec::{self, Body},
    world::View,
};

const MAX_CONTENT_CHARS: usize = 256_000;
const MAX_MODULE_DEPTH: usize = 5;

#[derive(Debug)]
pub struct Plan {
    pub wanted: Result<Wanted, Verdict>,
    /// Why what is wanted may not be written yet.
    pub unwritable: Option<Verdict>,
    /// Why the object is not Ready even if it has what it wants.
    pub unfinished: Option<Verdict>,
    /// Whether a stub may be created in place of what is wanted.
    pub may_stub: bool,
    pub config_map_keys: Vec<String>,
}

#[derive(Debug)]
pub struct Wanted {
    /// For a version, nothing: it takes what its module holds.
    pub content: Content,
    pub digest: Digest,
    pub document_sha256: Option<String>,
    pub refs: BTreeMap<String, String>,
    /// Of an alias.
    pub version: Option<i64>,
}

impl Plan {
    pub fn new(object: &Object, resolution: Resolution, view: View<'_>) -> Self {
        let nesting =
            check_nesting(object, view).map_err(|problem| Reason::InvalidSpec.because(problem));
        let may_stub = nesting.is_ok() && resolution.stubs.contains(&object.id);
        let wanted = nesting.and_then(|()| match &resolution.unbound {
            Some(verdict) => Err(verdict.clone()),
            None => wanted(object, &resolution, view),
        });
        Self {
            wanted,
            unwritable: resolution.unwritable,
            unfinished: resolution.unfinished,
            may_stub,
            config_map_keys: resolution.config_map_keys,
        }
    }

    /// For a deletion, which needs no valid spec.
    pub fn none() -> Self {
        Self {
            wanted: Err(Reason::Progressing.because("being deleted")),
            unwritable: None,
            unfinished: None,
            may_stub: false,
            config_map_keys: Vec::new(),
        }
    }
}

impl Wanted {
    fn new(content: Content, document_sha256: Option<String>) -> Self {
        Self {
            digest: Digest::of(&content),
            content,
            document_sha256,
            refs: BTreeMap::new(),
            version: None,
        }
    }

    fn bound(content: Content, document_sha256: &str, resolution: &Resolution) -> Self {
        let refs = resolution
            .values
            .iter()
            .map(|(key, value)| (key.to_string(), value.clone()));
        Self {
            refs: refs.collect(),
            ..Self::new(content, Some(document_sha256.into()))
        }
    }

    fn pointing_at(version: i64, document_sha256: Option<String>) -> Self {
        Self {
            version: Some(version),
            ..Self::new(alias_content(version), document_sha256)
        }
    }
}

fn wanted(object: &Object, resolution: &Resolution, view: View<'_>) -> Result<Wanted, Verdict> {
    let invalid = |message: String| Reason::InvalidSpec.because(message);
    match &object.spec.body {
        Body::Document(document) => {
            let doc = document.flowdoc(&object.id).map_err(invalid)?;

            let text = render(&doc, &resolution.values)
                .map_err(|error| invalid(error.to_string()))?
                .to_string();
            if text.chars().count() > MAX_CONTENT_CHARS {
                return Err(invalid(format!(
                    "the content has {} characters, and Connect takes {MAX_CONTENT_CHARS}; move part of it into a module",
                    text.chars().count()
                )));
            }
            let content = Content {
                text,
                io_schema: document.io_schema.clone(),
            };
            Ok(Wanted::bound(content, &document.sha256, resolution))
        }
        Body::Fields {
            kind,
            fields,
            sha256,
        } => {
            let content = resource_content(*kind, &kind.bind(fields, &resolution.values));
            Ok(Wanted::bound(content, sha256, resolution))
        }
        Body::PointsAt(number) => Ok(Wanted::pointing_at(*number, None)),
        Body::FollowsVersion(name) => {
            let id = object.id.beside(Kind::Version, name);
            let version = view.get(&id);
            if version
                .as_ref()
                .is_some_and(|version| version.spec.module != object.spec.module)
            {
                return Err(invalid(format!(
                    "versionRef names {id}, which is a version of another module"
                )));
            }
            version
                .and_then(|version| {
                    Some(Wanted::pointing_at(
                        version.status.version?,
                        version.status.document_sha256.clone(),
                    ))
                })
                .ok_or_else(|| Reason::DependencyNotReady.because(format!("waiting for {id}")))
        }
        Body::Versions { .. } | Body::Unreadable => Ok(Wanted::new(Content::default(), None)),
    }
}

/// The one lint error that takes other documents to see: modules that nest too deep, or in a circle.
fn check_nesting(object: &Object, view: View<'_>) -> Result<(), String> {
    let invoked = |caller: &Object| -> Vec<_> {
        let keys = caller
            .spec
            .needs
            .keys()
            .filter(|key| key.ref_type == RefType::Module);
        keys.filter_map(|key| view.get(&caller.id.beside(Kind::Module, &key.name)))
            .collect()
    };
    let (mut modules, mut level) = (BTreeMap::new(), invoked(object));
    for _ in 0..MAX_MODULE_DEPTH {
        let deeper = level
            .iter()
            .flat_map(|module| invoked(module))
            .unique_by(|module| module.id.clone())
            .collect();
        modules.extend(
            std::mem::replace(&mut level, deeper)
                .into_iter()
                .map(|module| (module.id.clone(), module)),
        );
    }
    let (Body::Document(own), false) = (&object.spec.body, level.is_empty()) else {
        return Ok(());
    };
    let (doc, disabled) = (&own.flowdoc(&object.id)?, &own.lint_disabled);
    modules.extend(level.into_iter().map(|module| (module.id.clone(), module)));
    let others = modules
        .values()
        .filter(|module| module.id != object.id)
        .filter_map(|module| match &module.spec.body {
            Body::Document(document) => document.flowdoc(&module.id).ok(),
            _ => None,
        });
    let others: Vec<FlowDoc> = others.collect();
    let targets = [doc]
        .into_iter()
        .chain(&others)
        .map(|doc| Target { doc, disabled });
    spec::errors(&lint(&targets.collect::<Vec<_>>()))
}

//! What an object's status remembers of its resource. Beside Git and Connect this is the third side
//! of every comparison: it tells a change in Git from an edit in the console.

use connectflow_connect::{Content, Resource, Tags, alias_description, tag};
use connectflow_crds::{Applied, AppliedContent, DriftPolicy, NotCallable, Origin, Status};

use crate::{
    Kind, Object,
    decide::Situation,
    digest::{self, Digest},
    plan::Wanted,
    stub,
};

pub fn origin(resource: &Resource) -> Origin {
    // What we cannot show that we created, we do not delete unasked.
    if resource.tag(tag::ORIGIN) == Some("created") {
        Origin::Created
    } else {
        Origin::Adopted
    }
}

/// The tags that say whose a resource is. An alias has no claim of its own.
pub fn ownership_tags(object: &Object, owner: &str, origin: Origin) -> Tags {
    let origin = if origin == Origin::Created {
        "created"
    } else {
        "adopted"
    };
    let claim = (!object.id.kind.is_in_module()).then_some((tag::CLAIM, object.uid.as_str()));
    [(tag::OWNER, owner), (tag::ORIGIN, origin)]
        .into_iter()
        .chain(claim)
        .map(|(key, value)| (key.into(), value.into()))
        .collect()
}

pub fn wanted_description(object: &Object, owner: &str) -> String {
    match object.id.kind {
        Kind::Alias => alias_description(&object.spec.description, owner),
        _ => object.spec.description.clone(),
    }
}

/// Whether it is the draft that is written and compared.
pub fn is_drafting(object: &Object, live: &Resource, wanted: Option<&Wanted>) -> bool {
    // A module has no `publish` field, so one that a designer left unpublished stays so while it is equal.
    let is_left_as_found = || {
        object.id.kind == Kind::Module
            && object.spec.policies.drift_policy == DriftPolicy::Report
            && live.published.is_none()
            && live
                .draft
                .as_ref()
                .zip(wanted)
                .is_some_and(|(draft, wanted)| {
                    Digest::of(draft).behaviour == wanted.digest.behaviour
                })
    };
    !object.spec.publish || is_left_as_found()
}

pub fn compared(live: &Resource, drafting: bool) -> Option<&Content> {
    if drafting {
        live.latest()
    } else {
        live.published.as_ref()
    }
}

/// Whether `live` is, as far as it shows, what was last applied.
pub fn is_as_applied(object: &Object, owner: &str, live: &Resource) -> bool {
    let Some(
        applied @ Applied {
            content: Some(content),
            ..
        },
    ) = &object.status.applied
    else {
        return false;
    };
    let ownership = ownership_tags(object, owner, applied.origin);
    (&live.name, &live.description, live.archived)
        == (&applied.name, &applied.description, applied.archived)
        && applied
            .tags
            .iter()
            .chain(&ownership)
            .all(|(key, value)| live.tag(key) == Some(value))
        && compared(live, content.draft)
            .is_some_and(|live| digest::behaviour(live).sha256() == content.behaviour)
}

/// The status of an object that owns `live`: whatever is as Git wants it now counts as applied,
/// whoever wrote it. That is all it takes to recover from a crash or a lost reply.
pub fn owning(situation: &Situation<'_>, live: &Resource) -> Status {
    let Situation {
        object,
        owner,
        plan,
        seen,
        ..
    } = *situation;
    let (spec, mut status) = (&object.spec, object.status.clone());
    let description = wanted_description(object, owner);
    let is_new = status.id.as_ref() != Some(&live.id) || status.arn.is_none();
    let mut applied = status
        .applied
        .take()
        .filter(|_| !is_new)
        .unwrap_or_else(|| Applied {
            origin: origin(live),
            name: spec.name.clone(),
            description: description.clone(),
            archived: spec.archived,
            ..Applied::default()
        });
    if is_new {
        status.not_callable = Some(NotCallable::MayReachStub);
        status.refs.clear();
    }
    (status.id, status.arn) = (Some(live.id.clone()), Some(live.arn.clone()));
    applied.module_arn = seen.module.as_ref().map(|module| module.arn.clone());
    applied.module_claim = situation.module_claim.map(str::to_owned);

    if live.name == spec.name {
        applied.name.clone_from(&live.name);
    }
    if live.description == description {
        applied.description = description;
    }
    if live.archived == spec.archived {
        applied.archived = live.archived;
    }
    applied
        .tags
        .retain(|key, _| spec.tags.contains_key(key) || live.tags.contains_key(key));
    let in_place = spec
        .tags
        .iter()
        .filter(|(key, value)| live.tag(key) == Some(value));
    applied
        .tags
        .extend(in_place.map(|(key, value)| (key.clone(), value.clone())));

    let wanted = plan.wanted.as_ref().ok();
    let drafting = is_drafting(object, live, wanted);
    let digest = compared(live, drafting).map(Digest::of);
    let mut is_in_step = false;
    if let Some((wanted, digest)) = wanted.zip(digest.as_ref())
        && let Some(content) = caught_up(applied.content.as_ref(), wanted, digest, drafting)
    {
        applied.content = Some(content);
        status.refs.clone_from(&wanted.refs);
        is_in_step = true;
        if (&applied.name, &applied.description) == (&spec.name, &wanted_description(object, owner))
        {
            applied.document_sha256.clone_from(&wanted.document_sha256);
        }
    }

    let is_unedited = applied
        .content
        .as_ref()
        .zip(digest.as_ref())
        .is_some_and(|(content, live)| content.behaviour == live.behaviour);
    status.document_sha256 = applied.document_sha256.clone().filter(|_| is_unedited);
    if object.id.kind == Kind::Alias {
        status.version = connectflow_connect::alias_version(live);
    }
    let is_proven = is_in_step && plan.unfinished.is_none();
    status.not_callable = match status.not_callable {
        _ if live.published.is_none() => Some(NotCallable::Draft),
        _ if live
            .content()
            .is_some_and(|content| Digest::of(content).is_stub) =>
        {
            Some(NotCallable::Stub)
        }
        Some(NotCallable::Stub | NotCallable::MayReachStub) if !is_proven => {
            Some(NotCallable::MayReachStub)
        }
        _ => None,
    };
    let is_unproven = status.not_callable == Some(NotCallable::MayReachStub);
    status.leads_to = live
        .content()
        .filter(|_| is_unproven)
        .map(stub::leads_to)
        .unwrap_or_default();
    status.applied = Some(applied);
    status
}

/// The new baseline, if the live content needs no write.
fn caught_up(
    base: Option<&AppliedContent>,
    wanted: &Wanted,
    live: &Digest,
    drafting: bool,
) -> Option<AppliedContent> {
    if live.behaviour != wanted.digest.behaviour {
        return None;
    }
    let stored = match base {
        Some(base) if base.rendered == wanted.digest.exact => base.stored.clone(),
        _ if live.exact == wanted.digest.exact => Some(live.exact.clone()),
        // Only the layout has changed in Git, and that is to be written too.
        Some(base) if base.behaviour == live.behaviour => return None,
        // Someone else wrote it, and its layout and notes are theirs.
        _ => Some(wanted.digest.exact.clone()),
    };
    Some(applied_content(base, wanted, drafting, stored))
}

/// `stored` is the exact hash that Connect gives back for it, if that is known.
fn applied_content(
    base: Option<&AppliedContent>,
    wanted: &Wanted,
    draft: bool,
    stored: Option<String>,
) -> AppliedContent {
    let published = base.filter(|_| draft).and_then(|base| {
        if base.draft {
            base.published.clone()
        } else {
            Some(base.behaviour.clone())
        }
    });
    AppliedContent {
        behaviour: wanted.digest.behaviour.clone(),
        rendered: wanted.digest.exact.clone(),
        stored,
        draft,
        published,
    }
}

/// The status of an object whose resource is gone. The id stays, as only an object without one may claim.
pub fn bereft(object: &Object) -> Status {
    Status {
        arn: None,
        document_sha256: None,
        version: None,
        not_callable: None,
        leads_to: Vec::new(),
        refs: Default::default(),
        ..object.status.clone()
    }
}

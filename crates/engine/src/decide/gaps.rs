//! Where a resource that we own differs from the spec, and which side has moved.

use connectflow_connect::{Content, resource_fields, tag};
use connectflow_manifest::{Applied, DriftEntry, Origin};
use connectflow_resources::{List, lists};
use itertools::Itertools;

use super::{Facts, Need, association, drift, ownership, record};
use crate::{
    Revision, digest,
    observed::{Edition, Live},
};

#[derive(Debug, PartialEq, Eq)]
pub enum Field {
    Content,
    Name,
    Description,
    State,
    /// The key, and the value that it should have, if any.
    Tag(String, Option<String>),
}

#[derive(Debug)]
pub struct Gap {
    pub field: Field,
    /// The spec asks for something that was not applied yet.
    pub is_requested: bool,
    /// How Connect differs, if it holds something that we did not write.
    pub drift: Vec<DriftEntry>,
}

impl Gap {
    pub fn is_edited(&self) -> bool {
        !self.drift.is_empty()
    }

    pub fn is_ownership(&self) -> bool {
        matches!(&self.field, Field::Tag(key, _) if [tag::OWNER, tag::CLAIM, tag::ORIGIN].contains(&key.as_str()))
    }
}

pub fn find(facts: &Facts<'_>, applied: &Applied, live: &Live) -> Result<Vec<Gap>, Need> {
    let spec = &facts.object.spec;
    let state = |archived| Some(if archived { "ARCHIVED" } else { "ACTIVE" });
    let names = [&spec.name, &applied.name, &live.name].map(|it| Some(it.as_str()));
    let description = facts.description();
    let descriptions =
        [&description, &applied.description, &live.description].map(|it| Some(it.as_str()));
    let states = [spec.archived, applied.archived, live.archived].map(state);
    let mut gaps = Vec::from_iter(content(facts, applied, live)?);
    gaps.extend(three_way(Field::Name, "name", names));
    gaps.extend(three_way(Field::Description, "description", descriptions));
    gaps.extend(three_way(Field::State, "state", states));

    let ownership = ownership::tags(facts.object, &facts.related.owner, applied.origin);
    for key in itertools::chain!(ownership.keys(), spec.tags.keys(), applied.tags.keys()).unique() {
        let [desired, base] = [&spec.tags, &applied.tags]
            .map(|tags| ownership.get(key).or(tags.get(key)).map(String::as_str));
        let field = Field::Tag(key.clone(), desired.map(str::to_owned));
        let values = [desired, base, live.tag(key)];
        gaps.extend(three_way(field, &format!("tags.{key}"), values));
    }
    Ok(gaps)
}

fn three_way(field: Field, label: &str, [desired, base, live]: [Option<&str>; 3]) -> Option<Gap> {
    let drift = (live != base).then(|| drift::entry(None, label, base, live));
    (live != desired).then(|| Gap {
        field,
        is_requested: desired != base,
        drift: drift.into_iter().collect(),
    })
}

fn content(facts: &Facts<'_>, applied: &Applied, live: &Live) -> Result<Option<Gap>, Need> {
    let (desired, drafting) = (facts.desired(), record::is_drafting(facts, live));
    let compared = live.compared(drafting);
    let is_requested = desired.is_some_and(|desired| {
        let base = applied.content.as_ref();
        base.is_none_or(|base| base.rendered != desired.digest.exact || base.draft != drafting)
    });
    let drift = match (compared.filter(|it| !is_ours(facts, applied, it)), desired) {
        (None, _) => Vec::new(),
        (Some(live), Some(desired)) if !is_requested => {
            drift::between(&desired.content, live.content)
        }
        (Some(live), _) => edits(facts, applied, live)?,
    };
    let is_equal = desired.is_none() || compared.is_some_and(|it| facts.is_desired(it.digest));
    let gap = Gap {
        field: Field::Content,
        is_requested,
        drift,
    };
    Ok((is_requested || !is_equal || gap.is_edited()).then_some(gap))
}

/// What `live` has that we did not write, when the spec no longer shows what we did.
fn edits(facts: &Facts<'_>, applied: &Applied, live: Edition<'_>) -> Result<Vec<DriftEntry>, Need> {
    let base = base_for(facts, applied, live)?;
    let (base, desired) = (base.as_ref(), facts.desired().map(|it| &it.content));
    let is_no_edit = desired.is_some_and(|it| is_half_written(facts, applied, base, it, live))
        || (base.zip(desired)).is_some_and(|(base, it)| drift::is_taken_in(base, live.content, it))
        // The console has saved it in other words since we last looked.
        || base.is_some_and(|base| digest::behaviour(base) == digest::behaviour(live.content));
    Ok(match base.or(desired) {
        _ if is_no_edit => Vec::new(),
        Some(ours) => drift::between(ours, live.content),
        None => Vec::from_iter(applied.content.as_ref().map(|_| drift::unspecified())),
    })
}

/// The content that was last applied, if its revision is there and up to date.
pub fn last_applied(facts: &Facts<'_>, applied: &Applied) -> Result<Option<Content>, Need> {
    let Some(expected) = &applied.content else {
        return Ok(None);
    };
    let content = facts.last_applied()?.map(Revision::content);
    Ok(content.filter(|content| digest::fingerprint(content) == expected.behaviour))
}

/// What was last applied, with just the lists that are managed now. Nothing was applied to one that is
/// new, so what Connect has in it, and the spec has not, is an edit.
fn base_for(
    facts: &Facts<'_>,
    applied: &Applied,
    live: Edition<'_>,
) -> Result<Option<Content>, Need> {
    let base = last_applied(facts, applied)?;
    let (Some(base), Content::Fields(live)) = (&base, live.content) else {
        return Ok(base);
    };
    let mut fields = resource_fields(Some(base));
    fields.retain(|name, _| List::named(name).is_none() || live.contains_key(name));
    let desired = facts.desired().map(|it| resource_fields(Some(&it.content)));
    for (name, items) in live.iter().filter(|(name, _)| List::named(name).is_some()) {
        let is_wanted = |item: &&_| {
            desired
                .as_ref()
                .is_none_or(|it| lists::items(it.get(name)).contains(item))
        };
        let wanted = || {
            lists::items(Some(items))
                .iter()
                .filter(is_wanted)
                .cloned()
                .collect()
        };
        fields.entry(name).or_insert_with(wanted);
    }
    Ok(Some(Content::Fields(fields)))
}

/// Fields are written by several calls, and so is a create: a failure can stop them half way.
fn is_half_written(
    facts: &Facts<'_>,
    applied: &Applied,
    base: Option<&Content>,
    desired: &Content,
    live: Edition<'_>,
) -> bool {
    // With no write begun, a missing item is an edit. But a claim does leave an association empty.
    if facts.object.status.pending.is_none() && !facts.object.id.kind.is_association() {
        return false;
    }
    let nothing = Content::Fields(Default::default());
    let is_new = applied.content.is_none() && applied.origin == Origin::Created;
    base.or(is_new.then_some(&nothing))
        .is_some_and(|base| is_on_the_way(base, desired, live.content))
}

/// Whether `live` is made of fields that each have their value in `from` or their value in `to`.
/// A list is written item by item.
pub fn is_on_the_way(from: &Content, to: &Content, live: &Content) -> bool {
    let (Content::Fields(_), Content::Fields(live)) = (to, live) else {
        return false;
    };
    let to = resource_fields(Some(to));
    let from = from.to_value();
    let mut keys = live.keys().chain(to.keys());
    keys.all(|key| {
        let sides @ [from, to, live] = [from.get(key), to.get(key), live.get(key)];
        match (List::named(key), sides.map(lists::items)) {
            (Some(_), [from, to, live]) => lists::is_between(from, to, live),
            (None, _) => live == from || live == to,
        }
    })
}

/// Whether overwriting this content would lose no behaviour but what Git has, or had.
pub fn is_ours(facts: &Facts<'_>, applied: &Applied, live: &Edition<'_>) -> bool {
    let (live, base) = (live.digest, applied.content.as_ref());
    let was_published = base.and_then(|it| it.published.as_ref()) == Some(&live.fingerprint);
    let was_applied = base.is_some_and(|it| it.matches(&live.fingerprint));
    live.is_stub || facts.is_desired(live) || was_applied || was_published
}

/// Backups of what a write would overwrite that is not known to be exactly what we wrote.
pub fn at_risk(
    facts: &Facts<'_>,
    applied: &Applied,
    live: &Live,
    only_draft: bool,
) -> Vec<Revision> {
    if association::is_vacant(facts, live) {
        return Vec::new();
    }
    let base = applied.content.clone().unwrap_or_default();
    let desired = facts.desired().map(|it| it.digest.exact.clone());
    let ours = [
        Some(base.rendered),
        base.stored,
        base.published_stored,
        desired,
    ];
    let stub = (facts.object.id.kind.descriptor().stub).map(|it| it(live.flow_type.as_deref()));
    // A designer can put a note even on a stub.
    let is_bare_stub = |it: &Edition<'_>| {
        it.digest.is_stub && (stub.iter()).any(|stub| digest::is_same_design(it.content, stub))
    };
    live.editions()
        .filter(|it| it.is_draft || !only_draft)
        .filter(|it| !is_bare_stub(it) && !ours.contains(&Some(it.digest.exact.clone())))
        .map(|it| Revision::of(live, it.content, it.is_draft))
        .collect()
}

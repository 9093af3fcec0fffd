//! Where a resource that we own differs from Git, and which side moved.

use connectflow_connect::{Content, Resource, tag};
use connectflow_crds::{Applied, DriftEntry};
use connectflow_flowdoc::behaviour::diff;
use itertools::Itertools;
use serde_json::Value;

use super::Situation;
use crate::{
    baseline,
    digest::{Digest, behaviour},
    plan::Wanted,
};

const DRIFT_ENTRIES: usize = 20;
const VALUE_CHARS: usize = 200;
const ENTRIES_IN_A_MESSAGE: usize = 3;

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
    /// Git asks for something that was not applied yet.
    pub requested: bool,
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

pub fn find(situation: &Situation<'_>, applied: &Applied, live: &Resource) -> Vec<Gap> {
    let Situation { object, owner, .. } = *situation;
    let spec = &object.spec;
    let state = |archived| Some(if archived { "ARCHIVED" } else { "ACTIVE" });
    let description = baseline::wanted_description(object, owner);
    let mut gaps: Vec<Gap> = [
        content(situation, applied, live),
        three_way(
            Field::Name,
            "name",
            [&spec.name, &applied.name, &live.name].map(|name| Some(name.as_str())),
        ),
        three_way(
            Field::Description,
            "description",
            [&description, &applied.description, &live.description].map(|text| Some(text.as_str())),
        ),
        three_way(
            Field::State,
            "state",
            [spec.archived, applied.archived, live.archived].map(state),
        ),
    ]
    .into_iter()
    .flatten()
    .collect();

    let ownership = baseline::ownership_tags(object, owner, applied.origin);
    for key in ownership
        .keys()
        .chain(spec.tags.keys())
        .chain(applied.tags.keys())
        .unique()
    {
        let [wanted, base] =
            [&spec.tags, &applied.tags].map(|tags| ownership.get(key).or(tags.get(key)));
        let values = [
            wanted.map(String::as_str),
            base.map(String::as_str),
            live.tag(key),
        ];
        gaps.extend(three_way(
            Field::Tag(key.clone(), wanted.cloned()),
            &format!("tags.{key}"),
            values,
        ));
    }
    gaps
}

fn three_way(field: Field, label: &str, [wanted, base, live]: [Option<&str>; 3]) -> Option<Gap> {
    let drift = (live != base).then(|| {
        entry(
            None,
            label,
            wanted.map(str::to_owned),
            live.map(str::to_owned),
        )
    });
    (live != wanted).then(|| Gap {
        field,
        requested: wanted != base,
        drift: drift.into_iter().collect(),
    })
}

fn content(situation: &Situation<'_>, applied: &Applied, live: &Resource) -> Option<Gap> {
    let wanted = situation.plan.wanted.as_ref().ok();
    let drafting = baseline::is_drafting(situation.object, live, wanted);
    let compared = baseline::compared(live, drafting);
    let digest = compared.map(Digest::of);
    let edited = digest
        .as_ref()
        .is_some_and(|digest| !is_ours(situation, applied, digest));
    let Some(wanted) = wanted else {
        // There is nothing to compare it with, but a hash still shows that it has changed.
        let drift = vec![entry(
            None,
            "content",
            Some("as applied".into()),
            Some("edited".into()),
        )];
        return (edited && applied.content.is_some()).then_some(Gap {
            field: Field::Content,
            requested: false,
            drift,
        });
    };
    let requested = applied
        .content
        .as_ref()
        .is_none_or(|base| base.rendered != wanted.digest.exact || base.draft != drafting);
    let is_equal = digest.is_some_and(|digest| digest.behaviour == wanted.digest.behaviour);
    let drift = compared
        .filter(|_| edited)
        .map(|live| content_drift(&wanted.content, live))
        .unwrap_or_default();
    (requested || !is_equal).then_some(Gap {
        field: Field::Content,
        requested,
        drift,
    })
}

/// Whether overwriting this content would lose no behaviour but what Git has, or had.
pub fn is_ours(situation: &Situation<'_>, applied: &Applied, digest: &Digest) -> bool {
    let base = applied
        .content
        .iter()
        .flat_map(|content| [Some(&content.behaviour), content.published.as_ref()]);
    let wanted = situation
        .plan
        .wanted
        .iter()
        .map(|wanted| Some(&wanted.digest.behaviour));
    digest.is_stub
        || base
            .chain(wanted)
            .chain([situation.notes.sent.as_ref()])
            .any(|ours| ours == Some(&digest.behaviour))
}

/// What a write would overwrite that we did not write, be it only a note or the layout.
pub fn at_risk(
    situation: &Situation<'_>,
    live: &Resource,
    only_draft: bool,
) -> Vec<(Content, bool)> {
    let applied = situation.object.status.applied.clone().unwrap_or_default();
    let is_foreign = |content: &Content| {
        let digest = Digest::of(content);
        let is_rearranged = applied.content.as_ref().is_some_and(|base| {
            base.behaviour == digest.behaviour
                && base.rendered != digest.exact
                && base
                    .stored
                    .as_ref()
                    .is_some_and(|stored| *stored != digest.exact)
        });
        let is_wanted = |wanted: &Wanted| wanted.digest.exact == digest.exact;
        (is_rearranged || !is_ours(situation, &applied, &digest))
            && !situation.plan.wanted.as_ref().is_ok_and(is_wanted)
    };
    let published = live
        .published
        .iter()
        .filter(|_| !only_draft)
        .map(|content| (content, false));
    let contents = live
        .draft
        .iter()
        .map(|content| (content, true))
        .chain(published);
    contents
        .filter(|(content, _)| is_foreign(content))
        .map(|(content, is_draft)| (content.clone(), is_draft))
        .collect()
}

/// Never empty: it is asked only about contents that differ.
pub fn content_drift(wanted: &Content, live: &Content) -> Vec<DriftEntry> {
    let text = |value: Option<Value>| {
        value.map(|value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        })
    };
    let changes = diff(&behaviour(wanted), &behaviour(live)).into_iter();
    let entries = changes.map(|change| {
        entry(
            change.action,
            &change.field,
            text(change.from),
            text(change.to),
        )
    });
    entries
        .pad_using(1, |_| {
            entry(
                None,
                "content",
                Some("as applied".into()),
                Some("edited".into()),
            )
        })
        .collect()
}

pub fn entry(
    action: Option<String>,
    field: &str,
    desired: Option<String>,
    live: Option<String>,
) -> DriftEntry {
    // In a long text, the part to show is the part that differs.
    let same = match (&desired, &live) {
        (Some(desired), Some(live)) => desired
            .chars()
            .zip(live.chars())
            .take_while(|(a, b)| a == b)
            .count(),
        _ => 0,
    };
    let skip = if same > VALUE_CHARS / 2 {
        same - VALUE_CHARS / 4
    } else {
        0
    };
    DriftEntry {
        action: action.map(|id| excerpt(&id, 0)),
        field: excerpt(field, 0),
        desired: desired.map(|text| excerpt(&text, skip)),
        live: live.map(|text| excerpt(&text, skip)),
    }
}

fn excerpt(text: &str, skip: usize) -> String {
    let mut chars = text.chars().skip(skip);
    let part: String = chars.by_ref().take(VALUE_CHARS).collect();
    let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
    format!(
        "{}{part}{}",
        ellipsis(skip > 0),
        ellipsis(chars.next().is_some())
    )
}

/// The entries for the status, the last standing for all that do not fit.
pub fn bounded(gaps: &[Gap]) -> Vec<DriftEntry> {
    let mut entries: Vec<DriftEntry> = gaps.iter().flat_map(|gap| gap.drift.clone()).collect();
    if entries.len() > DRIFT_ENTRIES {
        let rest = entries.split_off(DRIFT_ENTRIES - 1).len();
        entries.push(entry(None, &format!("{rest} more"), None, None));
    }
    entries
}

pub fn describe(entries: &[DriftEntry]) -> String {
    let line = |entry: &DriftEntry| {
        let action = entry.action.iter().map(|id| format!("action \"{id}\""));
        let place = action
            .chain((!entry.field.is_empty()).then(|| entry.field.clone()))
            .join(" ");
        match (&entry.desired, &entry.live) {
            (None, Some(_)) if entry.field.is_empty() => format!("{place} is extra"),
            (Some(_), None) => format!("{place} is absent"),
            (None, Some(live)) => format!("{place} is {live:?}, not unset"),
            (Some(desired), Some(live)) => format!("{place} is {live:?}, not {desired:?}"),
            (None, None) => place,
        }
    };
    let shown = entries
        .iter()
        .take(ENTRIES_IN_A_MESSAGE)
        .map(line)
        .join("; ");
    if entries.len() > ENTRIES_IN_A_MESSAGE {
        format!("{shown}; and more")
    } else {
        shown
    }
}

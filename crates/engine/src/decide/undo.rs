//! An edit is applied whole or not at all: when one of its writes is refused, the others are undone.

use connectflow_connect::Change;
use connectflow_manifest::Status;
use itertools::Itertools;

use super::{
    Facts, Purpose, Write, converge,
    gaps::{self, Field},
};
use crate::{memory::Edit, observed::Live};

/// The next write that undoes a refused edit. It leaves alone what anyone else has changed since.
pub fn next(facts: &Facts<'_>, live: &Live, status: &Status) -> Option<Write> {
    let mut refusals = facts.memory.refusals.iter();
    refusals.find(|it| matches!(it.purpose, Purpose::Edit(_)) && !it.is_due)?;
    let edit = facts.memory.edit.as_ref();
    let Edit {
        before, attempted, ..
    } = &**edit.filter(|edit| edit.before.id == live.id)?;
    // Callers may have been sent here since the stub was filled.
    if before.is_stub() && !live.is_stub() {
        return None;
    }
    let write = content(before, attempted, live)
        .or_else(|| metadata(before, attempted, live))
        .or_else(|| tags(before, attempted, live))
        .or_else(|| {
            is_ours([before.archived, attempted.archived, live.archived])
                .then(|| Write::state(Purpose::Undo, live, before.archived, facts.noun()))
        })?;
    // A note that was added in the meantime is kept, as before any other write.
    let applied = status
        .applied
        .as_ref()
        .filter(|_| write.change.writes_content());
    let only_draft = write.change == Change::SaveDraft;
    let backups = applied.map(|applied| gaps::at_risk(facts, applied, live, only_draft));
    Some(write.backing_up(backups.unwrap_or_default()))
}

/// Whether a value has changed, and to what we sent.
fn is_ours<T: PartialEq>([before, attempted, live]: [T; 3]) -> bool {
    live != before && live == attempted
}

/// The published content goes back first, as publishing discards a draft.
fn content(before: &Live, attempted: &Live, live: &Live) -> Option<Write> {
    let behaviour = |it: &Live, is_draft| Some(it.edition(is_draft)?.digest.behaviour.clone());
    // Nothing can be published without discarding a draft that a designer has saved since.
    if ![before, attempted]
        .iter()
        .any(|it| behaviour(it, true) == behaviour(live, true))
    {
        return None;
    }
    [false, true].into_iter().find_map(|is_draft| {
        let [old, sent, now] = [before, attempted, live].map(|it| it.edition(is_draft));
        let (old, behaviours) = (
            old?,
            [before, attempted, live].map(|it| behaviour(it, is_draft)),
        );
        let is_half_written = sent.zip(now).is_some_and(|(sent, now)| {
            now.content != old.content
                && gaps::is_on_the_way(old.content, sent.content, now.content)
        });
        (is_ours(behaviours) || is_half_written).then(|| {
            let (content, summary) = (old.content.clone(), "put the content back");
            Write::content(Purpose::Undo, live.resource(), content, is_draft, summary)
        })
    })
}

fn metadata(before: &Live, attempted: &Live, live: &Live) -> Option<Write> {
    let (all, mut after) = ([before, attempted, live], live.resource());
    let summary = if is_ours(all.map(|it| &it.name)) {
        after.name.clone_from(&before.name);
        "put the name back"
    } else if is_ours(all.map(|it| &it.description)) {
        after.description.clone_from(&before.description);
        "put the description back"
    } else {
        return None;
    };
    Some(Write::new(Purpose::Undo, Change::Metadata, after, summary))
}

fn tags(before: &Live, attempted: &Live, live: &Live) -> Option<Write> {
    let keys = before.tags.keys().chain(live.tags.keys()).unique();
    let changed = keys.filter(|key| is_ours([before, attempted, live].map(|it| it.tag(key))));
    let fields = changed.map(|key| Field::Tag(key.clone(), before.tags.get(key).cloned()));
    converge::tags(live, &fields.collect_vec(), &Purpose::Undo)
}

//! What could go wrong when a side of a merge is a draft.

use connectflow_files::merge::{Base, Merged, Naming, Sides, Taken, merge};

use super::Theirs;
use super::bases::is_draft;
use super::plan::label;

/// Whether Connect's side of a merge with this base is a draft.
pub fn is_taken(theirs: &Theirs, base: Option<&Base>) -> bool {
    theirs.is_draft || (theirs.draft.is_some() && base.is_some_and(is_draft))
}

/// For a merge that takes a draft, which callers would get once the file is applied.
pub fn warn_if_published(merged: &mut Merged) {
    let item = merged.change.item;
    if !merged.taken.is_empty() && !item.is_draft() {
        let said = format!("{} took a draft; applying it publishes that", label(item));
        merged.warnings.push(item.warning(None, said).code("draft"));
    }
}

/// Whether the base is a draft, and the merge takes a value that is live. Connect's side may then
/// have been edited from what was live, so that all that only the base has looks taken back.
pub fn may_undo_base(merged: &Merged, base: &Base, theirs: &Theirs, naming: &dyn Naming) -> bool {
    let published = match theirs.is_draft {
        true => theirs.published.as_ref(),
        false => Some(&theirs.snapshot),
    };
    let Some(published) = published.filter(|_| is_draft(base)) else {
        return false;
    };
    let sides = Sides {
        base: Some(base),
        theirs: published,
        values: &theirs.values,
        naming,
    };
    let mut taken = merged.taken.iter().filter(|one| is_behaviour(one));
    merge(merged.change.item, sides).is_ok_and(|live| taken.any(|one| live.taken.contains(one)))
}

fn is_behaviour(Taken { action, field, .. }: &Taken) -> bool {
    match action {
        Some(_) => field != "position",
        None => field == "StartAction" || field.starts_with("Settings"),
    }
}

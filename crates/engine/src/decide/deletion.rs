//! The guarded deletion.

use connectflow_connect::{Change, Entry};

use super::{Situation, Step, Write, converge, gaps, ownership::Ownership, version};
use crate::{
    Kind, baseline,
    digest::Digest,
    usage::{Purpose, Usage},
};

pub fn decide(situation: &Situation<'_>, ownership: &Ownership) -> Step {
    let Situation {
        object,
        seen,
        notes,
        usage,
        ..
    } = *situation;
    let noun = object.id.kind.noun();
    let leave = |why: &str| Step::Release(Some(format!("The {noun} stays in Connect: {why}.")));
    let live = match (&seen.live, ownership) {
        (None, Ownership::Undisputed) if object.id.kind == Kind::Version => {
            return version::delete(situation);
        }
        (None, _) => return Step::Release(None),
        (Some(live), Ownership::Undisputed) => live,
        (Some(_), Ownership::Untagged) => return leave("it no longer has our tags"),
        (Some(_), _) => return leave("it is not this object's"),
    };
    if !object.deletes(baseline::origin(live)) {
        return leave("we did not create it, and deletionPolicy is not Delete");
    }
    if let Some(heir) = situation.heir {
        return leave(&format!("it passes to {heir}"));
    }
    let is_in_ring = match usage(Entry::id_in(&live.arn), Purpose::Delete) {
        Usage::Wait(verdict) => return Step::Settle(verdict),
        Usage::Free { is_in_ring } => is_in_ring,
    };

    if let Some(version) = seen.versions.iter().find(|version| version.mark.is_some()) {
        return version::deleting(version.number);
    }
    let is_stub = live
        .content()
        .is_some_and(|content| Digest::of(content).is_stub);
    if notes.deletion_refused && is_in_ring && object.id.kind == Kind::Flow && !is_stub {
        // If Connect will not delete what another flow refers to, a ring can go only by being opened.
        // Nothing outside it uses it, so no contact meets the stub.
        let summary = "empty the flow, so that the flows that it refers to can be deleted";
        return Step::Write(converge::stub_over(situation, live, summary));
    }
    let write = Write::new(
        Change::Delete,
        live.clone(),
        format!("delete the {noun} \"{}\"", live.name),
    );
    Step::Write(Write {
        keep: gaps::at_risk(situation, live, false),
        ..write
    })
}

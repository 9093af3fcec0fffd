//! Which writes have to pass the tests of their namespace.

use connectflow_manifest::Status;

use super::{Facts, Need, Purpose, Step, Write};

/// The step for a write that nothing else stops. Every write of an edit asks, from the first on, so
/// that a change is held whole.
pub fn pass(facts: &Facts<'_>, status: &Status, write: Box<Write>) -> Step {
    let applies_the_spec = matches!(
        write.purpose,
        Purpose::Create(_) | Purpose::Stub | Purpose::Edit(_)
    );
    if !facts.related.has_tests || !applies_the_spec || !is_new_to_callers(facts, status) {
        return Step::Write(write);
    }
    match &facts.gathered.hold {
        None => Step::Need(Need::Tests),
        Some(None) => Step::Write(write),
        // A deletion that waits has to go on looking whether it still must.
        Some(Some(hold)) if facts.object.is_terminating() => Step::Settle(hold.clone().polling()),
        Some(Some(hold)) => Step::Settle(hold.clone()),
    }
}

/// Whether the spec asks to publish other behaviour than was last applied. A new name or layout does
/// not, and neither does putting back what was edited or deleted in Connect.
fn is_new_to_callers(facts: &Facts<'_>, status: &Status) -> bool {
    let applied = status.applied_content();
    let is_published = applied
        .zip(facts.desired())
        .is_some_and(|(applied, desired)| {
            let fingerprint = &desired.digest.fingerprint;
            match applied.draft {
                true => applied.published.as_ref() == Some(fingerprint),
                false => applied.matches(fingerprint),
            }
        });
    facts.object.spec.publish && !is_published
}

//! What it means when Connect does not take a write.

use std::time::Duration;

use connectflow_connect::{Change, Class, Content, Error};
use itertools::Itertools;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{End, Pass, memory::Refusal};
use crate::{
    Kind, Reason, Verdict,
    decide::{CLEAR_DESCRIPTION, Effect, Write},
    digest::{self, Digest},
};

const UNTIL_ASKED_AGAIN: Duration = Duration::from_secs(365 * 24 * 3600);

impl Pass<'_> {
    pub(super) fn may_attempt(&self, write: &Write) -> Result<(), End> {
        if self.engine.settings.read_only {
            return Err(End::Settled(Reason::ReadOnly.because(format!(
                "The controller is read-only; it would {}.",
                write.summary
            ))));
        }
        match &self.memory.refusal {
            Some(refusal)
                if refusal.until > Instant::now() && refusal.attempt == attempt(write) =>
            {
                Err(End::Settled(refusal.verdict.clone()))
            }
            _ => Ok(()),
        }
    }

    /// `Ok` means: look again, and go on.
    pub(super) fn refused(&mut self, write: &Write, error: Error) -> Result<(), End> {
        let (change, content) = match &write.effect {
            Effect::Resource(change, after) => (Some(*change), after.latest()),
            Effect::DeleteVersion(_) => (Some(Change::Delete), None),
            Effect::CutVersion(_) => (None, None),
        };
        // Kept only where the pass ends on a refusal, so that the sweep goes on watching for drift.
        let seen = self.seen.take();
        match error.class {
            Class::Throttled => return Ok(()),
            Class::Unavailable => {
                if matches!(change, Some(Change::Publish | Change::SaveDraft)) {
                    self.memory.notes.sent = content.map(|content| Digest::of(content).behaviour);
                }
                self.memory.inquiry.prolong();
                return Err(End::Settled(Verdict::of_failure(&error)));
            }
            _ => {}
        }

        let is_deletion = change == Some(Change::Delete);
        let is_objection = matches!(error.class, Class::Refused | Class::InUse);
        self.memory.notes.deletion_refused |= is_deletion && is_objection;
        self.memory.notes.versions_full |= change.is_none() && error.class == Class::QuotaFull;
        // Each of these may only mean that Connect has changed since we looked.
        let is_surprise = matches!(error.class, Class::NotFound | Class::Duplicate)
            || (is_objection && (is_deletion || change.is_none()));
        if is_surprise && self.surprises == 0 {
            self.surprises += 1;
            self.memory.since = Instant::now();
            return Ok(());
        }

        let (name, noun) = (&self.object.spec.name, self.object.id.kind.noun());
        let verdict = match error.class {
            _ if is_deletion && is_objection => {
                // Usually the rest of a ring, which is about to go.
                self.memory.inquiry.prolong();
                let message = format!("Connect refuses to {}: {error}. End that use, or set deletionPolicy: Retain.", write.summary);
                return Err(End::Settled(Reason::InUse.because(message)));
            }
            Class::Duplicate if change.is_some() => Reason::NameTaken.because(format!(
                "Connect says that the name \"{name}\" is taken ({error}), perhaps by an archived {noun} or in another case. Choose another name; to swap two names, give one a third name first."
            )),
            Class::NotFound if self.object.id.kind == Kind::Alias => {
                Reason::DependencyNotReady.because(format!("Cannot {}: {error}. Name a version that exists.", write.summary))
            }
            Class::Denied | Class::QuotaFull => Verdict::of_failure(&error),
            _ if write.summary == CLEAR_DESCRIPTION => Reason::Rejected.because(format!("Connect refuses to {CLEAR_DESCRIPTION}: {error}. Set spec.description.")),
            _ => Reason::Rejected.because(format!("Connect refuses to {}: {}", write.summary, explain(&error, content))),
        };
        let is_final = write.summary == CLEAR_DESCRIPTION && is_objection;
        let until = Instant::now()
            + if is_final {
                UNTIL_ASKED_AGAIN
            } else {
                self.memory.fail(false)
            };
        self.memory.refusal = Some(Refusal {
            attempt: attempt(write),
            verdict: verdict.clone(),
            until,
        });
        // With no room for another version, an old one may have to go first.
        if self.memory.notes.versions_full {
            return Ok(());
        }
        self.seen = seen;
        Err(End::Settled(verdict))
    }
}

fn attempt(write: &Write) -> String {
    digest::sha256(&json!(format!("{:?}", write.effect)))
}

/// The service's problems, each with the id of the action that it gives only by position.
fn explain(error: &Error, content: Option<&Content>) -> String {
    if error.problems.is_empty() {
        return format!("{error}.");
    }
    let content: Value = content
        .and_then(|content| serde_json::from_str(&content.text).ok())
        .unwrap_or_default();
    let action = |problem: &str| {
        let (index, _) = problem.split_once("Actions[")?.1.split_once(']')?;
        content["Actions"][index.parse::<usize>().ok()?]["Identifier"].as_str()
    };
    let line = |problem: &String| match action(problem) {
        Some(id) => format!("action \"{id}\": {problem}"),
        None => problem.clone(),
    };
    error.problems.iter().map(line).join("; ")
}

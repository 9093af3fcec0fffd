//! Whether a resource may be deleted or archived.

mod graph;
mod scan;

use std::{cell::RefCell, time::Duration};

use connectflow_connect::{Collection, Connect, Resource, Result, tag};
use connectflow_flowdoc::ConnectType;
use tokio::time::Instant;

pub use self::scan::Scanner;
use self::{
    graph::{Finding, Source, User},
    scan::Scope,
};
use crate::{Engine, Kind, Object, Reason, Verdict, baseline, world::Topic};

/// For how long a scan can show that a resource is unused.
const SCAN_LIFE: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Delete,
    Archive,
    /// As `Delete`, but nobody waits for it, and every user counts.
    Prune,
    /// Only asks whether a use is known already, and starts no scan.
    Recall,
}

pub enum Usage {
    Free { is_in_ring: bool },
    Wait(Verdict),
}

/// One object's inquiry.
#[derive(Default)]
pub struct Inquiry {
    /// Only a scan that began after this can show that the resource is unused.
    since: Option<Instant>,
    /// Uses that were found, each a chain from the resource to a user that stays. Reading those few
    /// again is enough to show that it is still in use.
    uses: Vec<Vec<(User, String)>>,
    /// The answer is on its way, or waits only for users that are leaving.
    is_under_way: bool,
}

impl Inquiry {
    /// Keeps the answer for another attempt.
    pub fn prolong(&mut self) {
        self.is_under_way = true;
    }

    /// Called after each reconcile. An answer that was not acted on goes stale.
    pub fn pause(&mut self) {
        if !std::mem::take(&mut self.is_under_way) {
            self.since = None;
        }
    }

    /// Called before each reconcile, to forget the uses that have ended.
    pub async fn review(&mut self, connect: &Connect) -> Result<()> {
        let mut lasting = Vec::new();
        'chains: for chain in &self.uses {
            let mut current = Vec::new();
            for (user, token) in chain {
                // Its tags and state count too: a hold may have been lifted.
                let Some(user) = scan::still_uses(connect, user, token).await? else {
                    continue 'chains;
                };
                current.push((user, token.clone()));
            }
            lasting.push(current);
        }
        self.uses = lasting;
        Ok(())
    }
}

impl Engine {
    pub(crate) fn usage(
        &self,
        object: &Object,
        inquiry: &RefCell<Inquiry>,
        token: &str,
        purpose: Purpose,
    ) -> Usage {
        let inquiry = &mut *inquiry.borrow_mut();
        let view = self.world.view(&object.id);
        let is_leaving = |user: &User| self.is_leaving(object, user, purpose);
        inquiry
            .uses
            .retain(|chain| chain.last().is_some_and(|(last, _)| !is_leaving(last)));
        let in_use = |chain: &[(User, String)]| {
            chain
                .iter()
                .for_each(|(user, _)| view.listen(&Topic::Resource(user.token.clone())));
            Usage::Wait(in_use(object, chain, purpose))
        };
        if let Some(chain) = inquiry
            .uses
            .iter()
            .find(|chain| chain.first().is_some_and(|(_, used)| used == token))
        {
            return in_use(chain);
        }

        if purpose == Purpose::Recall {
            return Usage::Free { is_in_ring: false };
        }

        let (scope, since) = (
            scope(object),
            *inquiry.since.get_or_insert_with(Instant::now),
        );
        let is_valid = |scan: &&scan::Scan| {
            scan.started >= since && scan.scope >= scope && scan.finished.elapsed() < SCAN_LIFE
        };
        let latest = self.scanner.latest();
        let users = match latest.as_deref().filter(is_valid).map(|scan| &scan.users) {
            Some(Ok(users)) => users,
            Some(Err(error)) => {
                let failure = Verdict::of_failure(error);
                return Usage::Wait(failure.reason.because(format!(
                    "Cannot tell whether it is in use. {}",
                    failure.message
                )));
            }
            None => {
                view.listen(&Topic::Scan);
                self.scanner.request(scope, since);
                inquiry.is_under_way = true;
                return Usage::Wait(Reason::Progressing.because("Checking that nothing uses it."));
            }
        };
        match users.find(
            token,
            |user| self.scanner.is_deleted(&user.token),
            is_leaving,
        ) {
            Finding::InUse(chain) => {
                let usage = in_use(&chain);
                inquiry.uses.push(chain);
                usage
            }
            Finding::Leaving { first, ring } => {
                // Even in a ring, a module goes after its aliases.
                let is_own_alias = |user: &&User| {
                    matches!(user.source, Source::Collection(Collection::Aliases { .. }))
                        && user.token.split(':').next() == Some(token)
                };
                let Some(first) = first
                    .as_ref()
                    .or(ring.iter().find(is_own_alias))
                    .filter(|_| purpose == Purpose::Delete)
                else {
                    ring.iter()
                        .for_each(|user| view.listen(&Topic::Resource(user.token.clone())));
                    return Usage::Free {
                        is_in_ring: !ring.is_empty(),
                    };
                };
                view.listen(&Topic::Resource(first.token.clone()));
                inquiry.is_under_way = true;
                Usage::Wait(Reason::Progressing.because(format!(
                    "Waiting for {}, which uses it, to be deleted first.",
                    first.label
                )))
            }
        }
    }

    /// Whether `user` is itself going the same way, as far as that is up to its own object.
    fn is_leaving(&self, asker: &Object, user: &User, purpose: Purpose) -> bool {
        if purpose == Purpose::Archive && user.archived {
            return true;
        }
        let view = self.world.view(&asker.id).quietly();
        let as_read = Resource {
            tags: user.tags.clone(),
            ..Resource::default()
        };
        let is_going = |object: &Object| {
            let is_deleted = object.request.terminating
                && object.has_finalizer()
                && object.deletes(baseline::origin(&as_read))
                && self.heir(object, &object.spec.name).is_none();
            match purpose {
                Purpose::Delete | Purpose::Recall => is_deleted,
                Purpose::Archive => is_deleted || object.spec.archived,
                Purpose::Prune => false,
            }
        };
        view.find(&Topic::Resource(user.token.clone()))
            .iter()
            .any(|object| {
                // Another namespace may be going as a whole, and then retains everything.
                object.id.namespace == asker.id.namespace
                    && is_going(object)
                    && !object.spec.policies.suspend
                    && !object.has_reason(Reason::Held)
                    && as_read.tag(tag::HOLD).is_none()
                    && as_read.tag(tag::OWNER) == Some(&self.owner(&object.id))
                    && as_read
                        .tag(tag::CLAIM)
                        .is_none_or(|claim| claim == object.uid)
            })
    }
}

fn scope(object: &Object) -> Scope {
    match object.id.kind {
        Kind::Flow
            if object.spec.flow_type.as_deref() == Some(ConnectType::OutboundWhisper.as_str()) =>
        {
            Scope::AllQueues
        }
        Kind::Flow => Scope::Entrances,
        Kind::Resource(kind) if kind.model().ref_type.is_some() => Scope::AllQueues,
        Kind::Module | Kind::Version | Kind::Alias | Kind::Resource(_) => Scope::Content,
    }
}

fn in_use(object: &Object, chain: &[(User, String)], purpose: Purpose) -> Verdict {
    let labels: Vec<&str> = chain.iter().map(|(user, _)| user.label.as_str()).collect();
    let (verb, way_out) = match purpose {
        Purpose::Archive => ("archived", "set state: ACTIVE"),
        _ => ("deleted", "set deletionPolicy: Retain"),
    };
    let noun = object.id.kind.noun();
    let users = labels.join(", which is used by ");
    Reason::InUse
        .because(format!(
            "The {noun} is not {verb} while it is used by {users}. End that use, or {way_out}."
        ))
        .polling()
}

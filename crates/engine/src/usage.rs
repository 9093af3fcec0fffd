//! Finds out whether a resource is in use.

mod graph;
mod scan;

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use connectflow_connect::{Priority, Unreadable, User, UserKind, tag};
use tokio::time::Instant;

use self::graph::{Fate, Finding, Users};
pub use self::{graph::Chain, scan::Scanner};
use crate::{Engine, Object, Reason, memory::Memory, observed::origin, world::Topic};

/// For how long after its end a scan can show that a resource is unused.
const SCAN_LIFE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    Delete,
    Archive,
    /// As `Delete`, but nobody waits for it, and every user counts.
    Prune,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Query {
    goal: Goal,
    /// The resources, as content names them.
    tokens: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Usage {
    Unused,
    /// Its only users are going the same way, and it uses them in turn.
    InCycle {
        /// Whether one of them has been emptied in vain, and nobody has asked for another attempt.
        has_given_up: bool,
    },
    /// This user is being deleted too, and has to go first.
    After(String),
    /// The users from the direct one to one that stays.
    InUse(Vec<String>),
    /// A scan is on its way, and will wake the object.
    Checking,
    Unknown(Unreadable),
}

/// The scan that an object's answer has to come from.
#[derive(Clone, Debug)]
pub struct ScanRequest {
    /// It must not have begun earlier.
    since: Instant,
    kinds: BTreeSet<UserKind>,
    /// Whether the object is still waiting for it.
    pub is_open: bool,
}

impl Query {
    pub fn new(goal: Goal, tokens: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let tokens = tokens.into_iter().map(Into::into).collect();
        Self { goal, tokens }
    }
}

impl Engine {
    /// With `about_to_write`, the time at which the write got its place in the quota, the phone
    /// numbers and other associations are read again.
    pub(crate) async fn usage(
        &self,
        object: &Object,
        query: &Query,
        memory: &mut Memory,
        about_to_write: Option<Instant>,
    ) -> Usage {
        let found = async {
            if let Some(chain) = self.known_use(object, query, memory).await? {
                return Ok(self.in_use(object, &chain));
            }
            let mut usage = Usage::Unused;
            for token in &query.tokens {
                let asked = (token.as_str(), query.goal);
                match self.look_up(object, asked, memory, about_to_write).await? {
                    Usage::Unused => {}
                    in_cycle @ Usage::InCycle { .. } => usage = in_cycle,
                    other => return Ok(other),
                }
            }
            Ok::<_, Unreadable>(usage)
        };
        found.await.unwrap_or_else(|failure| {
            (memory.scan, memory.scan_failure) = (None, Some(Box::new(failure.clone())));
            Usage::Unknown(failure)
        })
    }

    /// A use that was found before and still holds. Reading its few users again saves a scan.
    async fn known_use(
        &self,
        object: &Object,
        query: &Query,
        memory: &mut Memory,
    ) -> Result<Option<Chain>, Unreadable> {
        let is_asked = |chain: &Chain| chain.first().is_some_and(|it| query.tokens.contains(&it.1));
        while let Some(index) = memory.uses.iter().position(is_asked) {
            let mut current = Chain::new();
            for (user, token) in &memory.uses[index] {
                let user = self.connect.user_again(user).await?;
                match user.filter(|user| user.uses.contains(token)) {
                    Some(user) => current.push((user, token.clone())),
                    None => break,
                }
            }
            let stays =
                |(user, _): &(User, String)| self.fate(object, user, query.goal) == Fate::Stays;
            if current.iter().any(stays) {
                return Ok(Some(current));
            }
            // The scan that found it is out of date.
            memory.uses.remove(index);
            memory.scan = None;
        }
        Ok(None)
    }

    async fn look_up(
        &self,
        object: &Object,
        (token, goal): (&str, Goal),
        memory: &mut Memory,
        about_to_write: Option<Instant>,
    ) -> Result<Usage, Unreadable> {
        let view = self.world.view(&object.id);
        let direct = &object.id.kind.descriptor().users;
        let request = memory.scan.get_or_insert_with(|| ScanRequest {
            since: Instant::now(),
            kinds: BTreeSet::new(),
            is_open: true,
        });
        let alive = self.scanner.alive();
        let scan = alive.filter(|it| it.started >= request.since);
        let mut readings = scan.map(|it| it.readings.clone()).unwrap_or_default();
        let fate = |user: &User| self.fate(object, user, goal);
        let (mut finding, needed) = graph::find(token, direct, &readings, fate)?;
        if let (Finding::Leaving { .. }, Some(since)) = (&finding, about_to_write)
            && needed.contains(&UserKind::Associations)
        {
            let connect = self.connect.at(Priority::Write);
            let read = async {
                connect
                    .users(UserKind::Associations, &[])
                    .await
                    .map(Users::new)
            };
            let fresh = self.scanner.associations.since(since, Instant::now(), read);
            readings.insert(UserKind::Associations, Ok(fresh.await?));
            (finding, _) = graph::find(token, direct, &readings, fate)?;
        }

        request.kinds.extend(needed);
        request.is_open = matches!(finding, Finding::Unread);
        if !request.is_open {
            memory.scan_failure = None;
        }
        Ok(match finding {
            Finding::Unread => {
                view.listen(&Topic::Scan);
                self.scanner.request(&request.kinds, request.since);
                // The status goes on naming the read that failed until it has worked.
                let failure = memory.scan_failure.as_deref().cloned();
                failure.map_or(Usage::Checking, Usage::Unknown)
            }
            Finding::InUse(chain) => {
                let usage = self.in_use(object, &chain);
                memory.uses.push(chain);
                usage
            }
            Finding::Leaving { first, cycle } => {
                // Even in a cycle, a parent goes after its aliases.
                let is_own_alias = |it: &&User| it.token.split(':').next() == Some(token);
                let first = first.as_ref().or(cycle.iter().find(is_own_alias));
                for user in first.into_iter().chain(&cycle) {
                    view.listen(&Topic::Resource(user.token.clone()));
                }
                match first.filter(|_| goal == Goal::Delete) {
                    Some(first) => Usage::After(first.label.clone()),
                    None if cycle.is_empty() => Usage::Unused,
                    None => self.in_cycle(object, &cycle, memory.emptied_at.is_some()),
                }
            }
        })
    }

    fn in_cycle(&self, object: &Object, cycle: &[User], is_emptied: bool) -> Usage {
        let view = self.world.view(&object.id);
        let tokens = cycle.iter().map(|user| Topic::Resource(user.token.clone()));
        let members: Vec<_> = tokens.flat_map(|token| view.find(&token)).collect();
        // An emptied flow stays so while another member waits for a later scan than its own.
        let mut handles = members.iter().filter_map(|it| self.world.handle(&it.id));
        if is_emptied && handles.any(|it| it.memory().scan.is_some_and(|scan| scan.is_open)) {
            view.listen(&Topic::Scan);
            if self.scanner.is_busy() {
                return Usage::Checking;
            }
        }
        let has_given_up = members.iter().any(|it| it.has_given_up_emptying());
        Usage::InCycle { has_given_up }
    }

    fn in_use(&self, object: &Object, chain: &Chain) -> Usage {
        let view = self.world.view(&object.id);
        for (user, _) in chain {
            view.listen(&Topic::Resource(user.token.clone()));
        }
        Usage::InUse(chain.iter().map(|(user, _)| user.label.clone()).collect())
    }

    /// Whether `user` is itself going the way that `asker` is, as far as that is up to its own object.
    fn fate(&self, asker: &Object, user: &User, goal: Goal) -> Fate {
        if self.scanner.is_deleted(&user.token) {
            return Fate::Gone;
        }
        if goal == Goal::Archive && user.archived {
            return Fate::Leaves(&asker.id.kind.descriptor().users);
        }
        let tag = |key| user.tags.get(key);
        let is_going = |object: &Object| {
            let is_deleted = object.is_terminating()
                && object.has_finalizer()
                && (self.settings.defaults).deletes(&object.spec.policies, origin(&user.tags))
                && self.heir(object, &object.spec.name).is_none();
            match goal {
                Goal::Delete => is_deleted,
                Goal::Archive => is_deleted || object.spec.archived,
                Goal::Prune => false,
            }
        };
        let leaves = |object: &Arc<Object>| {
            // Another namespace may be going as a whole, and then retains everything.
            object.id.namespace == asker.id.namespace
                && is_going(object)
                && !object.spec.policies.suspend
                && object.unreadable().is_none()
                && object.reason() != Some(Reason::Held)
                && tag(tag::HOLD).is_none()
                && tag(tag::OWNER) == Some(&self.owner(&object.id))
                && tag(tag::CLAIM).is_none_or(|claim| *claim == object.uid)
        };
        let view = self.world.view(&asker.id).quietly();
        let objects = view.find(&Topic::Resource(user.token.clone()));
        match objects.into_iter().find(leaves) {
            Some(object) => Fate::Leaves(&object.id.kind.descriptor().users),
            None => Fate::Stays,
        }
    }
}

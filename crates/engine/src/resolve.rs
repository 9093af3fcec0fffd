//! Binds an object's references, and says whether they are safe to write. No I/O: what it lacks, it
//! asks for, and is run again.

mod fetch;
mod graph;
mod integration;
mod inventory;
mod lookup;

use std::{
    cell::{OnceCell, RefCell},
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use connectflow_connect::{Entry, InstanceArn};
use connectflow_flowdoc::{RefKey, local_id};
use connectflow_manifest::{AdoptionPolicy, NotCallable};
use itertools::Itertools;
use tokio::time::Instant;

use self::graph::{Cycle, awaits_publishing, is_empty};
use self::lookup::{Found, missing};
use crate::{
    Kind, Object, ObjectId, Reason, Verdict,
    listings::{Listed, Listings},
    world::View,
};

const PROBLEMS_SHOWN: usize = 10;
const REACHES_STUB: &str = "is a stub, or leads to one";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Want {
    Listing(Listed),
    /// A listing by which to check a value. One that IAM denies or the Region lacks is done without,
    /// and the answer is then why.
    Holdings(Listed),
    /// Why a resource that no object manages cannot be called, if it cannot.
    Objection(Kind, String),
    /// The owner tag of the resource with this id.
    Owner(Kind, String),
}

/// The answer to each [`Want`] so far. A listing is not kept here, but in [`Listings`].
pub type Answers = BTreeMap<Want, Option<String>>;

#[derive(Clone)]
pub struct Resolver<'a> {
    pub me: Arc<Object>,
    pub view: View<'a>,
    pub instance: &'a InstanceArn,
    pub listings: &'a Listings,
    pub answers: &'a Answers,
    /// A reference that is new must be found in a listing that is at least this new.
    pub since: Instant,
    pub wants: &'a RefCell<BTreeSet<Want>>,
    /// The object's cycle, once it has been needed.
    pub cycle: OnceCell<Cycle>,
}

#[derive(Debug, Default)]
pub struct Resolution {
    pub values: BTreeMap<RefKey, String>,
    pub config_map_keys: Vec<String>,
    /// The keys that are looked for in the inventory for want of an object of their name.
    pub objectless_keys: Vec<String>,
    /// Some key has no value, so that there is no content to compare.
    pub unbound: Option<Verdict>,
    /// The content may be compared, but not written.
    pub blocked: Option<Verdict>,
    /// The content may be right, and a contact still reach a stub through it.
    pub not_ready: Option<Verdict>,
    /// The members of this object's cycle that can now be created as stubs, or with empty lists.
    pub stubs: Vec<ObjectId>,
}

/// What one reference stands in the way of.
#[derive(PartialEq, Eq)]
enum Blocks {
    Readiness,
    Write,
    WriteAndReadiness,
    /// It has no value, so there is not even content to compare.
    Content,
}

type Blocker = Option<(Blocks, Verdict)>;

impl Resolver<'_> {
    pub fn resolve(&self) -> Resolution {
        let (me, mut resolution, mut blockers) = (&*self.me, Resolution::default(), Vec::new());
        for (key, reference) in &me.spec.references {
            let blocker = match self.bind(me, key) {
                Ok((value, blocker)) => {
                    resolution.values.insert(key.clone(), value);
                    blocker
                }
                Err(verdict) => Some((Blocks::Content, verdict)),
            };
            if self.is_from_config_map(me, key) {
                resolution.config_map_keys.push(key.to_string());
            } else if reference.binding.is_none()
                && let Some(kind) = Kind::referred_to_by(key.ref_type)
                && self.view.get(&me.id.beside(kind, &key.name)).is_none()
            {
                resolution.objectless_keys.push(key.to_string());
            }
            if let Some((blocks, mut verdict)) = blocker {
                let place = reference.place.iter().map(|it| format!(" ({it})")).join("");
                verdict.message = format!("{key}{place}: {}", verdict.message);
                blockers.push((blocks, verdict));
            }
        }
        blockers.extend((me.prerequisites()).filter_map(|id| self.prerequisite_blocker(me, id)));

        resolution.unbound = summarise(&blockers, &[Blocks::Content]);
        resolution.blocked = summarise(&blockers, &[Blocks::Write, Blocks::WriteAndReadiness]);
        resolution.not_ready =
            summarise(&blockers, &[Blocks::Readiness, Blocks::WriteAndReadiness]);
        if resolution.unbound.is_some() && self.needs_only_itself() {
            let absent = self.cycle().values().filter(|member| {
                let can_start_empty = member.id.kind.has_stubs() || member.spec.has_links();
                (can_start_empty && member.status.arn.is_none()) || awaits_publishing(member)
            });
            resolution.stubs = absent.map(|member| member.id.clone()).collect();
        }
        resolution
    }

    /// The answer, or `None` until it has been fetched.
    fn ask(&self, want: Want) -> Option<Option<&str>> {
        let answer = self.answers.get(&want);
        if answer.is_none() {
            self.wants.borrow_mut().insert(want);
        }
        answer.map(Option::as_deref)
    }

    /// The value of a key and what it stands in the way of, or why it has none.
    fn bind(&self, from: &Object, key: &RefKey) -> Result<(String, Blocker), Verdict> {
        // What a draft refers to is new to callers when the draft is published.
        let applied = from.status.applied_content();
        let is_publishing = from.spec.publish && applied.is_some_and(|it| it.draft);
        let live = from.status.refs.get(&key.to_string());
        let is_live = |value: &str| !is_publishing && live.is_some_and(|it| it == value);
        if from.id.kind.is_integration() {
            return Ok((self.subject_arn(from, key)?, None));
        }
        let (target, value) = match self.lookup(from, key)? {
            Found::Object(target, value) => (self.current(target), value),
            Found::Value(value) => {
                let blocker = self.value_blocker(from, key, &value, is_live(&value));
                return Ok((value, blocker));
            }
        };
        let waiting = || waiting_for(&target);
        let Some(value) = value.or(target.status.arn.clone()) else {
            // Flows that refer to each other can be found equal only by assuming that the others
            // will be adopted too.
            let is_adopting = from.status.id.is_none()
                && from.spec.policies.adoption_policy != AdoptionPolicy::Always
                && self.namesake(from).is_some();
            let arn = is_adopting.then(|| self.namesake(&target)).flatten();
            let blocker = (Blocks::WriteAndReadiness, waiting());
            return Ok((arn.ok_or_else(waiting)?, Some(blocker)));
        };
        // Whether Connect publishes a reference to a draft is not documented.
        if awaits_publishing(&target) && from.spec.publish && is_empty(from) {
            return Err(waiting());
        }
        let blocker = self.blocker(from, &target, is_live(&value));
        Ok((value, blocker))
    }

    /// For a value that no object manages.
    fn value_blocker(&self, from: &Object, key: &RefKey, value: &str, is_live: bool) -> Blocker {
        if let Some(verdict) = self.dead_end(key, value) {
            // It is no reason to hold back other changes to a flow that has it already.
            return Some(match is_live {
                true => (Blocks::Readiness, verdict),
                false => (Blocks::WriteAndReadiness, verdict),
            });
        }
        if !is_live && let Some(verdict) = self.leaving_integration(value) {
            return Some((Blocks::Write, verdict));
        }
        // The rest of an unfinished cycle may have lost its objects, and still be stubs.
        let is_unfinished = from.status.not_callable == Some(NotCallable::MayReachStub);
        let kind = Kind::referred_to_by(key.ref_type);
        let kind = kind.filter(|kind| kind.has_stubs() && (!is_live || is_unfinished))?;
        let value = local_id(key.ref_type, value);
        let objection = self.objection_to_unmanaged(from, kind, value)?;
        let verdict = missing(format!("the {} {value} {objection}", kind.noun())).polling();
        Some(match is_unfinished || objection == REACHES_STUB {
            true => (Blocks::WriteAndReadiness, verdict),
            false => (Blocks::Write, verdict),
        })
    }

    fn prerequisite_blocker(&self, from: &Object, id: &ObjectId) -> Blocker {
        let verdict = match self.view.get(id) {
            None => missing(format!("{id} does not exist; apply it")),
            Some(it) if it.status.arn.is_none() => waiting_for(&it),
            Some(it) if id.kind.is_versions() && !it.is_observed() => waiting_for(&it),
            Some(it) => return self.blocker(from, &it, false),
        };
        Some((Blocks::Content, verdict))
    }

    fn blocker(&self, from: &Object, target: &Arc<Object>, is_live: bool) -> Blocker {
        let is_child = from.spec.parent.is_some();
        // One that is only about to be archived may be in use, and then stays active.
        let is_unused = from.spec.archived && (is_archived(from) || is_empty(from));
        let objection_to = |it: &Object| {
            let what = if is_live || it.id == from.id {
                return None;
            } else if it.is_terminating() && !(is_child && from.is_terminating()) {
                "is being deleted"
            } else if it.spec.archived && !is_unused && !is_child {
                "is archived; restore it first"
            } else if is_archived(it) && !is_archived(from) && !from.spec.archived && !is_child {
                "has yet to be restored"
            } else if it.status.not_callable == Some(NotCallable::Draft) && from.spec.publish {
                "has never been published; publish it first"
            } else {
                return None;
            };
            Some(missing(format!("{} {what}", it.id)))
        };
        // An alias is no more fit to be called than the flow or module that it belongs to.
        let parent = (target.spec.parent.as_ref()).filter(|_| !is_child);
        let objection = objection_to(target).or_else(|| objection_to(&*self.view.get(parent?)?));
        let Some(obstacle) = self.obstacle(target) else {
            return objection.map(|verdict| (Blocks::Write, verdict));
        };
        let verdict = waiting_for(&obstacle);
        Some(match objection {
            None if is_empty(from) && self.is_in_cycle(&target.id) => (Blocks::Readiness, verdict),
            objection => (Blocks::WriteAndReadiness, objection.unwrap_or(verdict)),
        })
    }

    /// Another release's stub, or a retained one, is no more fit to be called than our own.
    fn objection_to_unmanaged(&self, from: &Object, kind: Kind, value: &str) -> Option<&str> {
        let objection = self.ask(Want::Objection(kind, Entry::id_in(value).into()))?;
        objection.filter(|_| from.spec.publish)
    }

    /// Whether the members of a cycle wait for nothing but each other, so that its stubs will not linger.
    fn needs_only_itself(&self) -> bool {
        self.cycle().values().all(|member| {
            let Object { spec, request, .. } = &**member;
            let is_met = |key| match self.lookup(member, key) {
                Ok(Found::Object(target, _)) if self.is_in_cycle(&target.id) => {
                    (target.spec.publish || !spec.publish)
                        && (!target.spec.archived || spec.archived)
                }
                _ => matches!(self.bind(member, key), Ok((_, None))),
            };
            let is_there =
                |id| self.is_in_cycle(id) || self.prerequisite_blocker(member, id).is_none();
            member.unreadable().is_none()
                && spec.error.is_none()
                && spec.lint_errors.is_none()
                && !spec.policies.suspend
                && !request.terminating
                && spec.references.keys().all(is_met)
                && member.prerequisites().all(is_there)
        })
    }
}

/// Whether it was last applied as archived, whatever its spec says now.
fn is_archived(object: &Object) -> bool {
    (object.status.applied.as_ref()).is_some_and(|it| it.archived)
}

fn waiting_for(object: &Object) -> Verdict {
    let cause = match object.reason().unwrap_or(Reason::Succeeded) {
        Reason::Succeeded | Reason::Progressing | Reason::ProgressingWithRetry => String::new(),
        reason => format!(" (it is {}; see its status)", reason.as_str()),
    };
    let state = match &object.status.arn {
        Some(_) if awaits_publishing(object) => "is not published yet",
        Some(_) if is_empty(object) => "is still a stub",
        Some(_) => "is being updated",
        None if object.reason() == Some(Reason::Held) => "has not taken its resource over yet",
        None if object.id.kind.is_versions() => "stands for no version yet",
        None if !object.spec.publish => "is only a draft and not in Connect yet",
        None => "is not in Connect yet",
    };
    missing(format!("waiting for {}, which {state}{cause}", object.id))
}

/// One verdict for all that block one of these: an error if any is, as that will not pass by itself.
fn summarise(blockers: &[(Blocks, Verdict)], these: &[Blocks]) -> Option<Verdict> {
    let blockers = blockers.iter().filter(|(blocks, _)| these.contains(blocks));
    let verdicts = blockers.map(|(_, verdict)| verdict);
    let worst = verdicts.clone().max_by_key(|it| it.reason.is_stalled())?;
    let retry = verdicts.clone().map(|it| it.retry).max()?;
    let mut lines = verdicts.map(|it| format!("{}.", it.message)).unique();
    let mut message = lines.by_ref().take(PROBLEMS_SHOWN).join(" ");
    if let more @ 1.. = lines.count() {
        message.push_str(&format!(" And {more} more."));
    }
    Some(worst.reason.because(message).retrying(retry))
}

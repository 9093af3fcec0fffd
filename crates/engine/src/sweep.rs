//! Looks for drift, for all objects at once. It only ever wakes an object: reporting and writing are
//! the reconcile's, on what Describe says.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

use connectflow_connect::{
    Connect, Entry, Priority, Resource, Result, resource_content, resource_fields,
};
use futures::{
    StreamExt, TryFutureExt,
    channel::mpsc,
    future::{join, join_all},
};
use itertools::Itertools;
use serde_json::json;
use tokio::{
    sync::watch::{self, Receiver},
    time::{Instant, MissedTickBehavior, interval},
};

use crate::{
    Engine, Kind, Monitor, Object, ObjectId,
    decide::record,
    digest,
    listings::Listed,
    memory::LastSeen,
    observe::{read, unless_gone},
    observed::{Live, Observed},
    spec::Body,
    world::Topic,
};

/// Search could be wrong without ever showing it, so each object is described this often regardless.
const AUDIT_PERIOD: Duration = Duration::from_secs(3600);
/// How often to look for something that an object is waiting for.
const MISSING_INTERVAL: Duration = Duration::from_secs(10);
const CONFIRMATIONS_AT_ONCE: usize = 4;
const FEW_ASSOCIATIONS: usize = 8;
/// Versions and aliases are in no Search, and take a call each. This is a sixth of Connect's quota.
const CHILDREN_PER_MINUTE: usize = 20;

/// What Search has left for Describe.
#[derive(Clone)]
struct Round {
    started: Instant,
    unread: Vec<ObjectId>,
    /// The settled objects that live in a parent, in order.
    children: Vec<ObjectId>,
    vouched_for: Vec<ObjectId>,
}

/// Goes round a sorted list a few at a time, while the list may change.
#[derive(Default)]
struct Rotation {
    last: Option<ObjectId>,
}

impl Rotation {
    fn take(&mut self, ids: &[ObjectId], count: usize) -> Vec<ObjectId> {
        let (done, rest) = ids.split_at(ids.partition_point(|id| Some(id) <= self.last.as_ref()));
        let taken: Vec<_> = rest.iter().chain(done).take(count).cloned().collect();
        self.last = taken.last().cloned().or(self.last.take());
        taken
    }
}

impl Engine {
    pub(crate) async fn sweep_forever(&self, monitor: &dyn Monitor) {
        let period = self.settings.drift_interval;
        let (rounds, next_round) = watch::channel(None);
        let searching = async {
            let (mut ticks, mut false_alarms) = (ticker(period), HashMap::new());
            loop {
                ticks.tick().await;
                rounds.send_replace(Some(self.search(&mut false_alarms).await));
            }
        };
        tokio::join!(
            searching,
            self.describe_rounds(next_round, monitor),
            self.relist(period, Topic::Listing),
            self.relist(period.min(MISSING_INTERVAL), Topic::MissingFrom),
            self.take_first_census()
        );
    }

    /// So that on a new installation the first object does not have to wait for it, and a wrong instance
    /// or role shows before there is an object to report it on.
    async fn take_first_census(&self) {
        let (connect, kind) = (&self.connect, Kind::commonest());
        let census = async {
            let Some(listed) = kind.collection().cloned().map(Listed::Collection) else {
                return Ok(());
            };
            let listing = self.listing(connect, &listed, Instant::now()).await?;
            (self.directory.complete(connect, kind, &listing, |_| false)).await
        };
        if self.world.objects().is_empty()
            && let Err(error) = census.await
        {
            tracing::warn!(%error, "cannot read the instance; check --instance and the IAM policy");
        }
    }

    /// Reads again the listings that objects listen to, which wakes them if one has changed.
    async fn relist(&self, period: Duration, topic: fn(Listed) -> Topic) {
        let (connect, mut ticks) = (self.connect.at(Priority::Sweep), ticker(period));
        loop {
            let tick = ticks.tick().await;
            let since = (tick.checked_sub(period.min(MISSING_INTERVAL) / 2)).unwrap_or(tick);
            let mut listed = self.listings.known();
            listed.retain(|listed| self.world.is_listened_to(&topic(listed.clone())));
            let read = |listed| self.listing(&connect, listed, since).inspect_err(warn);
            join_all(listed.iter().map(read)).await;
        }
    }

    /// `false_alarms` holds what Search showed where Describe then found nothing wrong. While it shows
    /// the same, it is lagging or lacks a field, and is no reason for haste.
    async fn search(&self, false_alarms: &mut HashMap<ObjectId, String>) -> Round {
        let (started, connect) = (Instant::now(), self.connect.at(Priority::Sweep));
        let mut objects = self.world.objects();
        objects.retain(|object| self.is_swept(object));
        let (mut vouched_for, mut alarms) = (Vec::new(), HashMap::new());
        // Suspects are confirmed while later pages still wait for the quota.
        let (suspect, suspects) = mpsc::unbounded();
        let paging = async {
            for of_kind in objects.chunk_by(|a, b| a.id.kind == b.id.kind) {
                let kind = of_kind[0].id.kind;
                let settled = of_kind.iter().filter(|it| it.is_settled());
                let by_id = settled.filter_map(|it| Some((it.status.id.as_ref()?, it)));
                let by_id: HashMap<_, _> = by_id.collect();
                // A listing of associations has no tags, so a few are better described.
                if by_id.is_empty() || (kind.is_association() && by_id.len() <= FEW_ASSOCIATIONS) {
                    continue;
                }
                let judge = |page: &[Resource]| {
                    let known = page.iter().filter_map(|it| Some((it, by_id.get(&it.id)?)));
                    for (hint, object) in known.filter(|(hint, object)| is_telling(object, hint)) {
                        let id = object.id.clone();
                        if self.vouches_for(object, hint) {
                            vouched_for.push(id);
                            continue;
                        }
                        let shown = json!((Live::from(hint.clone()).hash(), &hint.tags));
                        let shown = digest::sha256(&shown);
                        let is_new = false_alarms.get(&id) != Some(&shown);
                        if alarms.insert(id.clone(), shown).is_none() && is_new {
                            let _ = suspect.unbounded_send(id);
                        }
                    }
                    page.is_empty() || page.iter().any(|hint| hint.latest().is_some())
                };
                self.directory.search(&connect, kind, judge).await;
            }
            suspect.close_channel();
        };
        let confirm = |id: ObjectId| async {
            let checked = self.check(&connect, &id, started, true).await;
            (id, checked.inspect_err(warn))
        };
        let confirming = suspects.map(confirm).buffered(CONFIRMATIONS_AT_ONCE);
        let ((), checked) = join(paging, confirming.collect::<Vec<_>>()).await;
        for (id, result) in checked {
            if !matches!(result, Ok(false)) {
                alarms.remove(&id);
            }
            vouched_for.extend(result.is_ok().then_some(id));
        }
        *false_alarms = alarms;

        vouched_for.sort();
        objects.retain(|object| vouched_for.binary_search(&object.id).is_err());
        let is_child = |it: &Arc<Object>| it.is_settled() && it.id.kind.parent().is_some();
        let (children, unread): (Vec<_>, _) = objects.into_iter().partition(is_child);
        let [children, unread] =
            [children, unread].map(|it| it.iter().map(|it| it.id.clone()).collect());
        Round {
            started,
            unread,
            children,
            vouched_for,
        }
    }

    /// Whether what Search shows of the object's resource is what was last applied.
    fn vouches_for(&self, object: &Object, hint: &Resource) -> bool {
        let owner = self.owner(&object.id);
        match object.id.kind.is_association() {
            true => record::has_applied_content(object, hint),
            false => record::is_as_applied(object, &owner, &with_applied_lists(object, hint)),
        }
    }

    /// Describes what Search could not vouch for, and a share of the rest. On a large instance a round
    /// takes longer than the interval, and the rounds in between are dropped.
    async fn describe_rounds(&self, mut rounds: Receiver<Option<Round>>, monitor: &dyn Monitor) {
        let connect = self.connect.at(Priority::Trickle);
        let (mut audits_due, mut last_round) = (0.0, Instant::now());
        let (mut audit, mut by_kind) = (Rotation::default(), BTreeMap::<Kind, Rotation>::new());
        let minutes = self.settings.drift_interval.as_secs().div_ceil(60).max(1);
        while rounds.changed().await.is_ok() {
            let Some(round) = rounds.borrow_and_update().clone() else {
                continue;
            };
            let (started, mut unread) = (round.started, round.unread);
            for ids in round.children.chunk_by(|a, b| a.kind == b.kind) {
                let rotation = by_kind.entry(ids[0].kind).or_default();
                unread.extend(rotation.take(ids, CHILDREN_PER_MINUTE * minutes as usize));
            }
            // Each kind has calls, and so a quota, of its own.
            let kinds = unread.into_iter().into_group_map_by(|id| id.kind);
            let kinds = BTreeMap::from_iter(kinds).into_values();
            let read = join_all(kinds.map(|ids| self.check_each(&connect, ids, started))).await;
            if !read.contains(&false) {
                monitor.swept(started.elapsed());
            }

            let share = last_round.elapsed().div_duration_f64(AUDIT_PERIOD);
            audits_due += round.vouched_for.len() as f64 * share;
            last_round = Instant::now();
            let audited = audit.take(&round.vouched_for, audits_due as usize);
            self.check_each(&connect, audited, started).await;
            audits_due = audits_due.fract();
        }
    }

    /// One after another. Returns whether every read worked.
    async fn check_each(&self, connect: &Connect, ids: Vec<ObjectId>, since: Instant) -> bool {
        let mut is_complete = true;
        for id in &ids {
            let checked = Box::pin(self.check(connect, id, since, false)).await;
            is_complete &= checked.inspect_err(warn).is_ok();
        }
        is_complete
    }

    fn is_swept(&self, object: &Object) -> bool {
        !object.spec.policies.suspend
            && (!object.is_terminating() || object.has_finalizer())
            && self.other_instance(object).is_none()
    }

    /// Wakes the object if Connect is not as it last saw it, and returns whether it did.
    async fn check(
        &self,
        connect: &Connect,
        id: &ObjectId,
        since: Instant,
        is_suspect: bool,
    ) -> Result<bool> {
        let object = self.world.get(id).filter(|object| self.is_swept(object));
        let Some((object, handle)) = object.zip(self.world.handle(id)) else {
            return Ok(false);
        };
        let as_of = Instant::now();
        let news = match handle.memory().last_seen {
            LastSeen::AsReported if object.is_settled() && id.kind.is_integration() => {
                let seen = self.observe(connect, &object, since).await?;
                seen.live.is_none().then_some(LastSeen::Outdated)
            }
            LastSeen::AsReported if object.is_settled() => {
                self.look(connect, &object, since, is_suspect).await?
            }
            LastSeen::Observed(known) if *known != Observed::default() => {
                let seen = self.observe(connect, &object, since).await?;
                (seen != *known).then(|| LastSeen::Observed(Arc::new(seen)))
            }
            _ => None,
        };
        Ok(news.is_some_and(|news| handle.tell(as_of, news)))
    }

    /// The one cheapest read that shows whether a settled object still is.
    async fn look(
        &self,
        connect: &Connect,
        object: &Object,
        since: Instant,
        is_suspect: bool,
    ) -> Result<Option<LastSeen>> {
        let (kind, parent_arn) = (object.id.kind, object.last_parent_arn());
        let id = object.status.id.as_ref();
        let Some((collection, id)) = kind.collection_in(parent_arn).zip(id) else {
            let Some((of, arn)) = kind.versioned().zip(parent_arn) else {
                return Ok(Some(LastSeen::Outdated));
            };
            let versions = unless_gone(connect.versions(of, Entry::id_in(arn)).await)?;
            let broken = self.broken_versions(connect, (object, arn), &versions, since);
            let is_chosen = |number: i64| Some(number) == object.status.version;
            let is_sound = !broken.await?.iter().any(|(number, _)| is_chosen(*number))
                && versions.iter().any(|version| is_chosen(version.number));
            return Ok((!is_sound).then_some(LastSeen::Outdated));
        };
        let with_draft = is_suspect || !object.spec.publish;
        let live = read(connect, object, &collection, id, with_draft).await?;
        Ok(match live {
            Some(live) if record::is_as_applied(object, &self.owner(&object.id), &live) => None,
            Some(live) if with_draft && object.spec.parent.is_none() => {
                Some(LastSeen::Observed(self.observed(object, vec![live]).into()))
            }
            _ => Some(LastSeen::Outdated),
        })
    }
}

/// Search shows no lists. Those of a settled object are taken to be as applied, until its audit reads them.
fn with_applied_lists<'a>(object: &Object, hint: &'a Resource) -> Cow<'a, Resource> {
    let (Body::Fields { kind, fields }, lists @ [_, ..]) =
        (&object.spec.body, &object.spec.lists()[..])
    else {
        return Cow::Borrowed(hint);
    };
    let refs = object.status.refs.iter();
    let refs = refs.filter_map(|(key, value)| Some((key.parse().ok()?, value.clone())));
    let mut applied = kind.bind(fields, &refs.collect());
    let mut shown = resource_fields(hint.content());
    shown.extend(lists.iter().filter_map(|it| applied.remove_entry(it.field)));
    Cow::Owned(Resource {
        published: Some(resource_content(*kind, &shown)),
        ..hint.clone()
    })
}

/// Whether Search has shown the fields that drift is judged by. What we own always has tags,
/// but those of an association are left to the audit.
fn is_telling(object: &Object, hint: &Resource) -> bool {
    let is_draft = object.status.applied_content().is_some_and(|it| it.draft);
    let has_content = match is_draft {
        true => hint.draft.is_some(),
        false => hint.published.is_some(),
    };
    (!hint.tags.is_empty() || object.id.kind.is_association()) && has_content
}

fn ticker(period: Duration) -> tokio::time::Interval {
    let mut ticks = interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    ticks
}

fn warn(error: &connectflow_connect::Error) {
    tracing::warn!(operation = %error.operation, code = error.code, "the sweep cannot read from Connect");
}

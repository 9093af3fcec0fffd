//! Reads everything that could be using a resource, once for all who wait.

use std::{collections::HashSet, sync::Arc, time::Duration};

use connectflow_connect::{Collection, Connect, Entry, Priority, Resource, Result, alias_version};
use connectflow_resources::ResourceKind;
use futures::{StreamExt, TryStreamExt, future::try_join_all, stream};
use itertools::Itertools;
use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    time::{Instant, sleep},
};

use super::graph::{Source, User, Users};
use crate::{Engine, Kind, Object, observe::unless_gone, world::Topic};

/// The objects of one `kubectl delete` arrive one by one.
const GATHERING: Duration = Duration::from_millis(300);
const READS_AT_ONCE: usize = 8;
/// An instance's default limit.
const FEW_QUEUES: usize = 100;

/// How much has to be read. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Flows, modules and aliases.
    Content,
    /// Phone numbers and quick connects too. Only an outbound whisper flow should be a queue's, but
    /// as that is not certain, queues are read while they are few.
    Entrances,
    AllQueues,
}

pub struct Scan {
    pub started: Instant,
    pub finished: Instant,
    pub scope: Scope,
    pub users: Result<Users>,
}

#[derive(Default)]
pub struct Scanner {
    state: Mutex<State>,
    requested: Notify,
}

#[derive(Default)]
struct State {
    wanted: Option<Scope>,
    running: Option<(Instant, Scope)>,
    latest: Option<Arc<Scan>>,
    /// What we have deleted since the latest scan began.
    deleted: HashSet<String>,
}

impl Scanner {
    pub fn latest(&self) -> Option<Arc<Scan>> {
        self.state.lock().latest.clone()
    }

    /// Makes sure that a scan begins, or has begun, no earlier than `since`.
    pub fn request(&self, scope: Scope, since: Instant) {
        let mut state = self.state.lock();
        if state
            .running
            .is_none_or(|(started, running)| started < since || running < scope)
        {
            state.wanted = state.wanted.max(Some(scope));
            self.requested.notify_one();
        }
    }

    pub fn note_deleted(&self, token: &str) {
        self.state.lock().deleted.insert(token.into());
    }

    pub fn is_deleted(&self, token: &str) -> bool {
        self.state.lock().deleted.contains(token)
    }
}

impl Engine {
    fn flow_ids(&self) -> Vec<String> {
        let is_ours = |object: &&Arc<Object>| {
            object.id.kind == Kind::Flow && !self.is_for_another_instance(object)
        };
        self.world
            .objects()
            .iter()
            .filter(is_ours)
            .filter_map(|object| Some(object.token()?.to_owned()))
            .collect()
    }

    pub(crate) async fn scan_on_request(&self) {
        let connect = self.connect.at(Priority::Sweep);
        loop {
            self.scanner.requested.notified().await;
            sleep(GATHERING).await;
            let started = Instant::now();
            let (scope, long_gone) = {
                let mut state = self.scanner.state.lock();
                let Some(scope) = state.wanted.take() else {
                    continue;
                };
                state.running = Some((started, scope));
                (scope, state.deleted.clone())
            };
            let users = all_users(&connect, scope, self.flow_ids())
                .await
                .map(Users::new);
            let mut state = self.scanner.state.lock();
            state.running = None;
            state.deleted.retain(|token| !long_gone.contains(token));
            state.latest = Some(Arc::new(Scan {
                started,
                finished: Instant::now(),
                scope,
                users,
            }));
            drop(state);
            self.world.announce(&Topic::Scan);
        }
    }
}

async fn all_users(connect: &Connect, scope: Scope, own_flows: Vec<String>) -> Result<Vec<User>> {
    let entrances = async {
        if scope == Scope::Content {
            return Ok(Vec::new());
        }
        let users = ResourceKind::ALL
            .iter()
            .filter(|kind| kind.has_references());
        let generated = try_join_all(users.map(|kind| resources(connect, *kind, scope)));
        let found = tokio::try_join!(generated, associations(connect))?;
        Ok([found.0.concat(), found.1].concat())
    };
    let found = tokio::try_join!(entrances, flows(connect, own_flows), modules(connect))?;
    Ok([found.0, found.1, found.2].concat())
}

/// `user` as it is now, if it still uses `token`.
pub async fn still_uses(connect: &Connect, user: &User, token: &str) -> Result<Option<User>> {
    let now = match &user.source {
        Source::Associations => associations(connect).await?,
        Source::Collection(Collection::Aliases { module_arn }) => {
            aliases(connect, "", module_arn).await?
        }
        Source::Collection(collection) => one(connect, collection, "", &user.token).await?,
    };
    let same = now
        .into_iter()
        .find(|now| now.token == user.token && now.uses.contains(token));
    Ok(same.map(|now| User {
        label: user.label.clone(),
        ..now
    }))
}

/// Our own are added by id, as a listing may leave out what is archived.
async fn flows(connect: &Connect, own: Vec<String>) -> Result<Vec<User>> {
    let listed = connect
        .list(&Collection::Flows)
        .await?
        .into_iter()
        .map(|flow| flow.id);
    each(
        connect,
        &Collection::Flows,
        "flow",
        listed.chain(own).unique().collect(),
    )
    .await
}

async fn resources(connect: &Connect, kind: ResourceKind, scope: Scope) -> Result<Vec<User>> {
    let collection = Collection::Resources(kind);
    let entries = connect.list(&collection).await?;
    if kind == ResourceKind::Queue && scope < Scope::AllQueues && entries.len() > FEW_QUEUES {
        return Ok(Vec::new());
    }
    let ids = entries.into_iter().map(|entry| entry.id).collect();
    each(connect, &collection, kind.model().noun, ids).await
}

async fn each(
    connect: &Connect,
    collection: &Collection,
    noun: &str,
    ids: Vec<String>,
) -> Result<Vec<User>> {
    let read = |id: String| async move { one(connect, collection, noun, &id).await };
    stream::iter(ids)
        .map(read)
        .buffered(READS_AT_ONCE)
        .try_concat()
        .await
}

async fn modules(connect: &Connect) -> Result<Vec<User>> {
    let read = |module: Entry| async move {
        let found = tokio::try_join!(
            one(connect, &Collection::Modules, "module", &module.id),
            aliases(connect, &module.name, &module.arn)
        )?;
        Ok([found.0, found.1].concat())
    };
    stream::iter(connect.list(&Collection::Modules).await?)
        .map(read)
        .buffered(READS_AT_ONCE)
        .try_concat()
        .await
}

async fn one(
    connect: &Connect,
    collection: &Collection,
    noun: &str,
    id: &str,
) -> Result<Vec<User>> {
    let user = |resource: Resource| {
        User::of_resource(
            format!("{noun} \"{}\"", resource.name),
            &resource,
            collection.clone(),
        )
    };
    Ok(connect
        .get_published(collection, id)
        .await?
        .map(user)
        .into_iter()
        .collect())
}

/// An alias uses its module, its version, and whatever that version uses.
async fn aliases(connect: &Connect, module_name: &str, module_arn: &str) -> Result<Vec<User>> {
    let mut users = Vec::new();
    for alias in unless_gone(connect.aliases(module_arn).await)? {
        let label = format!("alias \"{}\" of module \"{module_name}\"", alias.name);
        let mut user = User::of_resource(
            label,
            &alias,
            Collection::Aliases {
                module_arn: module_arn.into(),
            },
        );
        user.note(module_arn);
        if let Some(number) = alias_version(&alias) {
            user.note(&format!("{module_arn}:{number}"));
            let content = connect
                .version_content(Entry::id_in(module_arn), number)
                .await?;
            content
                .into_iter()
                .for_each(|content| user.note_content(&content.text));
        }
        users.push(user);
    }
    Ok(users)
}

async fn associations(connect: &Connect) -> Result<Vec<User>> {
    Ok(connect
        .flow_associations()
        .await?
        .into_iter()
        .map(|link| User::of_link(link, Source::Associations))
        .collect())
}

//! What the controller backed up before it overwrote or deleted it.

use std::collections::{BTreeMap, HashSet};

use aho_corasick::AhoCorasick;
use connectflow_connect::Entry;
use connectflow_engine::{OBJECT_LABEL, Revision};
use connectflow_files::merge::Snapshot;
use connectflow_files::{Inputs, Item};
use connectflow_flowdoc::RefKey;
use connectflow_manifest::RefBinding;

use super::bases::keys;
use super::offers::{Offers, has_content};
use super::revisions::{Deleted, Of, Revisions, Stored, by_key, snapshot_of};
use super::{ClusterOptions, Offer, Theirs};

/// The backup of this name, or else each object's newest edit.
pub async fn from_backups(
    inputs: &Inputs,
    options: &ClusterOptions,
    name: Option<&str>,
) -> anyhow::Result<Offers> {
    let revisions = Revisions::open(options).await?;
    // A named backup may be of a deletion, which often takes the flow's targets with it.
    let of = name.map_or(Of::TheItems, |_| Of::AllObjects);
    let (histories, deleted) = revisions.histories(&inputs.items, of).await?;
    let shared = inputs.refs().unwrap_or_default();
    // The backup of a deletion is no edit, and is taken only by its name.
    let is_wanted = |one: &&Stored| name.map_or(!one.data.deleted, |name| one.name == name);
    let mut offers = Vec::new();
    for (item, history) in inputs.items.iter().zip(&histories) {
        let backup = history.backups.iter().find(is_wanted);
        let Some(backup) = backup.filter(|_| has_content(item)) else {
            offers.push(Offer::Nothing);
            continue;
        };
        // The record of what was last applied outlives the object, and knows its keys as well.
        let applied = history.applied.as_ref();
        let status = revisions.status(item, revisions.namespace_of(item, None));
        let recorded = status.await?.map(|status| status.refs);
        let recorded = (recorded.filter(|refs| !refs.is_empty()))
            .or_else(|| Some(applied?.data.refs.clone()))
            .unwrap_or_default();
        offers.push(Offer::Content(Box::new(Theirs {
            snapshot: snapshot_of(&backup.data),
            is_exact: false,
            is_draft: backup.data.draft,
            published: None,
            draft: None,
            values: values(item, &backup.data, &recorded, &shared, &deleted),
            arn: backup.data.arn.clone(),
            name: Some(backup.data.name.clone()).filter(|name| !name.is_empty()),
            owner_namespace: None,
            backup: Some(backup.name.clone()),
            base: base_of(backup, applied),
        })));
    }
    let wanted = name.map_or("overwritten content".to_owned(), |name| {
        format!("revision {name}")
    });
    anyhow::ensure!(
        offers.iter().any(|offer| !matches!(offer, Offer::Nothing)),
        "the cluster has no {wanted} for these flows; `kubectl get controllerrevisions -l {OBJECT_LABEL} --sort-by=.revision` lists what it has, and --revision also takes the backup of a deletion"
    );
    // An edit may lead to what has been deleted since. Its object's key will find the successor.
    let named = named_ids(&offers, &deleted)?;
    let is_named = |arn: &String| named.contains(Entry::id_in(arn));
    let former = deleted
        .into_iter()
        .filter_map(|(key, arns)| Some((key, arns.into_iter().find(is_named)?)));
    Ok(Offers {
        unlisted: former.collect(),
        offers,
        inventory: Vec::new(),
    })
}

/// The ids of the deleted resources that an offer names, found in one pass over each offer.
fn named_ids<'a>(offers: &'a [Offer], deleted: &Deleted) -> anyhow::Result<HashSet<&'a str>> {
    let ids = AhoCorasick::new(deleted.values().flatten().map(|arn| Entry::id_in(arn)))?;
    let contents = offers.iter().filter_map(|offer| match offer {
        Offer::Content(theirs) => Some(theirs.snapshot.content.as_str()),
        _ => None,
    });
    let found =
        |text: &'a str| (ids.find_overlapping_iter(text)).flat_map(|at| text.get(at.range()));
    Ok(contents.flat_map(found).collect())
}

/// What was applied after a backup is no base for it, as the merge would undo that change.
fn base_of(backup: &Stored, applied: Option<&Stored>) -> Option<Result<Snapshot, String>> {
    if let Some(base) = &backup.data.base {
        return Some(Ok(snapshot_of(base)));
    }
    let why = "the backup does not say what it was edited from, and the controller's record of \
               what it wrote is newer";
    applied.and_then(|it| (it.stored_at > backup.stored_at).then(|| Err(why.to_owned())))
}

/// What the item's keys stood for in the backup: what the controller has recorded, or else what the
/// files bind them to.
fn values(
    item: &Item,
    backup: &Revision,
    recorded: &BTreeMap<String, String>,
    shared: &BTreeMap<RefKey, String>,
    deleted: &Deleted,
) -> BTreeMap<RefKey, String> {
    let own = |key: &RefKey| match item.header.common()?.refs.get(key)? {
        RefBinding::Value(value) => Some(value),
        RefBinding::Name(_) => None,
    };
    let bound = keys(item).into_iter().filter_map(|key| {
        let value = shared.get(&key).or_else(|| own(&key))?.trim().to_owned();
        Some((key, value))
    });
    let mut values: BTreeMap<RefKey, String> = bound.chain(by_key(recorded)).collect();

    // What was deleted and made again has a new ARN, and the backup or its base has the old one.
    let is_named = |arn: &str| {
        let mut sides = backup.base.as_deref().into_iter().chain([backup]);
        sides.any(|side| side.content.contains(Entry::id_in(arn)))
    };
    for key in keys(item) {
        let mut former = deleted.get(&key).into_iter().flatten();
        if let Some(arn) = former.find(|arn| is_named(arn))
            && !values.get(&key).is_some_and(|value| is_named(value))
        {
            values.insert(key.clone(), arn.clone());
        }
    }
    values
}

//! What an instance has for each item.

use std::collections::{BTreeMap, BTreeSet};

use connectflow_connect::{Content, Entry, Resource};
use connectflow_engine::Location;
use connectflow_files::merge::{Details, Snapshot, is_exact};
use connectflow_files::{Inputs, Item};
use connectflow_flowdoc::{
    Map, RefKey, RefType, catalog, contains_arn, is_json_path, json, local_id,
};
use connectflow_manifest::Manifest;
use rayon::prelude::*;

use super::{Offer, Theirs};
use crate::{Instance, live_content, names, rename_hint};

pub struct Offers {
    /// In the order of the items.
    pub offers: Vec<Offer>,
    pub inventory: Vec<names::Listed>,
    /// The key and the ARN of objects that no inventory has: aliases, and what was deleted.
    pub unlisted: Vec<(RefKey, String)>,
}

pub async fn from_instance(
    instance: &Instance,
    inputs: &Inputs,
    draft: bool,
) -> anyhow::Result<Offers> {
    let locations = instance.locate(inputs).await?;
    let aliases = inputs
        .items
        .iter()
        .zip(&locations)
        .filter_map(|(item, location)| {
            let (Manifest::Alias(alias), Some(live)) = (&item.header, &location.live) else {
                return None;
            };
            Some((alias.spec.key().to_string().parse().ok()?, live.arn.clone()))
        });
    let aliases = aliases.collect();
    let offers = inputs.items.par_iter().zip(locations);
    let offers: Vec<_> = offers
        .map(|(item, location)| offer(item, location, draft))
        .collect();
    let unnamed = inputs
        .items
        .par_iter()
        .zip(&offers)
        .flat_map_iter(|(item, offer)| match offer {
            Offer::Content(theirs) if !theirs.is_exact => {
                (theirs.draft.iter().chain([&theirs.snapshot]))
                    .flat_map(|snapshot| unnamed_types(item, theirs, snapshot))
                    .collect()
            }
            _ => Vec::new(),
        });
    Ok(Offers {
        unlisted: aliases,
        inventory: instance.inventory(unnamed.collect()).await?,
        offers,
    })
}

/// The types to list, if the content refers to anything that no key of the item stands for.
fn unnamed_types(item: &Item, theirs: &Theirs, snapshot: &Snapshot) -> BTreeSet<RefType> {
    let mut content: Map = serde_json::from_str(&snapshot.content).unwrap_or_default();
    let values = || theirs.values.values();
    if let Manifest::Number(_) = item.header {
        let is_new = |id: &serde_json::Value| values().all(|value| *id != Entry::id_in(value));
        return BTreeSet::from_iter(content.values().any(is_new).then_some(RefType::Flow));
    }
    if let Manifest::Resource(object) = &item.header {
        let references = object.kind.references(&mut content).into_iter();
        let new =
            references.filter(|one| values().all(|value| Entry::id_in(value) != one.text.as_str()));
        return new.map(|one| one.ref_type).collect();
    }
    let is_new_arn = |text: &str| contains_arn(text) && values().all(|value| value != text);
    let has_new_arn = !json::find_strings(&content, &is_new_arn).is_empty();
    // The console saves some references as bare ids.
    let content = content.into();
    let actions = connectflow_flowdoc::Content::from_value(&content)
        .unwrap_or_default()
        .actions;
    let has_new_id = actions.iter().flat_map(catalog::ref_slots).any(|slot| {
        let id = |value| local_id(slot.ref_type, value);
        slot.ref_type.takes_id()
            && !is_json_path(&slot.value)
            && values().all(|value| id(value) != id(&slot.value))
    });
    match has_new_arn || has_new_id {
        true => names::types_in([&content]),
        false => BTreeSet::new(),
    }
}

pub fn has_content(item: &Item) -> bool {
    !matches!(
        item.header,
        Manifest::Version(_) | Manifest::Alias(_) | Manifest::Integration(_)
    )
}

fn offer(item: &Item, location: Location, draft: bool) -> Offer {
    if let Some(name) = &location.renamed_to {
        return Offer::Renamed(rename_hint(name));
    } else if !has_content(item) {
        return Offer::Nothing;
    } else if let Some(why) = location.failure {
        return Offer::Failed(why);
    }
    let live = location.live.as_ref().and_then(|live| match draft {
        true => Some((live, live.latest()?)),
        false => Some((live, live_content(item, live)?)),
    });
    let Some((live, content)) = live else {
        return Offer::Missing;
    };
    let own = snapshot(live, content);
    let is_draft = live.draft.as_ref() == Some(content);
    let published = live.published.as_ref().filter(|_| is_draft);
    let draft = live.draft.as_ref().filter(|_| !is_draft);
    Offer::Content(Box::new(Theirs {
        is_exact: is_exact(item, &own, &location.refs),
        snapshot: own,
        is_draft,
        published: published.map(|published| snapshot(live, published)),
        draft: draft.map(|draft| snapshot(live, draft)),
        values: location.refs,
        arn: live.arn.clone(),
        name: Some(live.name.clone()),
        owner_namespace: live.owner_object().map(|(namespace, _)| namespace.into()),
        backup: None,
        base: None,
    }))
}

fn snapshot(live: &Resource, content: &Content) -> Snapshot {
    Snapshot {
        content: content.text().into_owned(),
        io_schema: content.io_schema().map(str::to_owned),
        details: Some(Details {
            description: live.description.clone(),
            archived: live.archived,
            tags: live.tags.clone(),
            is_draft: live.published.is_none() || live.draft.is_some(),
        }),
        values: BTreeMap::new(),
    }
}

//! Checks what an old version refers to. Its content is fixed, and the instance has moved on.

use std::{collections::HashMap, sync::Arc};

use connectflow_connect::{Connect, Content, Entry, Result, Version};
use connectflow_flowdoc::{RefType, catalog, is_json_path};
use itertools::Itertools;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::{Engine, Object, spec::Body};

type References = Arc<[(RefType, String)]>;

/// What each version that has been read refers to, by its parent's id and its number.
#[derive(Default)]
pub struct VersionReferences(Mutex<HashMap<(String, i64), References>>);

impl Engine {
    /// The versions that the object's pin could stand for and at which a call could fail, each with
    /// the reference that leads nowhere. What the parent holds now is the parent's to check.
    pub(crate) async fn broken_versions(
        &self,
        connect: &Connect,
        (object, parent_arn): (&Object, &str),
        versions: &[Version],
        since: Instant,
    ) -> Result<Vec<(i64, String)>> {
        let Body::Versions { pin: Some(pin), .. } = &object.spec.body else {
            return Ok(Vec::new());
        };
        let parent = self.world.parent_of(object);
        let applied = parent.as_ref().and_then(|it| it.status.applied.as_ref());
        if applied.is_some_and(|it| it.document_sha256.as_ref() == Some(pin)) {
            return Ok(Vec::new());
        }
        let marked = versions
            .iter()
            .filter_map(|it| Some((it.number, &it.mark.as_ref()?.document_sha256)));
        let remembered = (object.status.history.iter()).map(|it| (it.version, &it.document_sha256));
        let pinned = marked.chain(remembered).filter(|(_, hash)| *hash == pin);
        let (id, mut broken) = (Entry::id_in(parent_arn), Vec::new());
        for number in pinned.map(|(number, _)| number).unique().collect_vec() {
            let references = self.references(connect, object, id, number).await?;
            let dead_end = self.dead_end(connect, &references, since).await?;
            broken.extend(dead_end.map(|what| (number, what)));
        }
        Ok(broken)
    }

    async fn references(
        &self,
        connect: &Connect,
        object: &Object,
        id: &str,
        number: i64,
    ) -> Result<References> {
        let (cache, key) = (&self.version_references.0, (id.to_owned(), number));
        if let Some(known) = cache.lock().get(&key) {
            return Ok(known.clone());
        }
        let content = match object.id.kind.versioned() {
            Some(of) => Box::pin(connect.version_content(of, id, number)).await?,
            None => None,
        };
        let references = References::from(content.as_ref().map(references_in).unwrap_or_default());
        cache.lock().insert(key, references.clone());
        Ok(references)
    }

    /// The first reference that the instance lacks. A listing that is withheld is done without.
    async fn dead_end(
        &self,
        connect: &Connect,
        references: &[(RefType, String)],
        since: Instant,
    ) -> Result<Option<String>> {
        for (ref_type, value) in references {
            let Some(what) = connect.instance().if_unlisted(*ref_type, value) else {
                continue;
            };
            let listed = (*ref_type).into();
            match self.listing(connect, &listed, since).await {
                Ok(listing) if !listing.holds(value) => return Ok(Some(what)),
                Err(error) if !error.is_withheld() => return Err(error),
                _ => {}
            }
        }
        Ok(None)
    }
}

fn references_in(content: &Content) -> Vec<(RefType, String)> {
    let content = connectflow_flowdoc::Content::from_value(&content.to_value());
    let actions = content.unwrap_or_default().actions;
    let slots = actions.iter().flat_map(catalog::ref_slots).filter(|slot| {
        !is_json_path(&slot.value)
            && (slot.value.starts_with("arn:") || !slot.place.allows_plain_id())
    });
    slots.map(|it| (it.ref_type, it.value)).unique().collect()
}

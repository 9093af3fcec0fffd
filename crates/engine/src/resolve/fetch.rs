//! Reads what resolving an object's references turns out to need.

use std::{cell::RefCell, collections::BTreeSet, sync::Arc};

use connectflow_connect::{Class, Result, tag};
use futures::future::try_join_all;
use tokio::time::Instant;

use super::{Answers, REACHES_STUB, Resolution, Resolver, Want};
use crate::{Engine, Kind, Object, digest::Digest, kinds, plan::Plan};

impl Engine {
    pub(crate) async fn plan(
        &self,
        object: &Arc<Object>,
        since: Instant,
        answers: &mut Answers,
    ) -> Result<Plan> {
        let resolution = self.resolve(object, since, answers).await?;
        // The flows of a cycle may have looked before the last of its members arrived.
        if !resolution.stubs.contains(&object.id) {
            let handles = (resolution.stubs.iter()).filter_map(|id| self.world.handle(id));
            handles.for_each(|handle| handle.wake());
        }
        Ok(Plan::new(object, resolution, self.world.view(&object.id)))
    }

    pub(crate) async fn resolve(
        &self,
        object: &Arc<Object>,
        since: Instant,
        answers: &mut Answers,
    ) -> Result<Resolution> {
        loop {
            let wants = RefCell::default();
            let resolution = Resolver {
                me: object.clone(),
                view: self.world.view(&object.id),
                instance: self.connect.instance(),
                listings: &self.listings,
                answers,
                since,
                wants: &wants,
                cycle: Default::default(),
            }
            .resolve();
            let wants = wants.into_inner();
            if wants.is_empty() {
                return Ok(resolution);
            }
            let read = try_join_all(wants.iter().map(|want| self.fetch(want, since))).await?;
            answers.extend(wants.into_iter().zip(read));
        }
    }

    async fn fetch(&self, want: &Want, since: Instant) -> Result<Option<String>> {
        let listed = match want {
            Want::Listing(listed) | Want::Holdings(listed) => listed,
            Want::Objection(kind, id) => return Box::pin(self.objection_to(*kind, id)).await,
            Want::Owner(kind, id) => return Box::pin(self.owner_tag(*kind, id)).await,
        };
        match (want, self.listing(&self.connect, listed, since).await) {
            (Want::Holdings(_), Err(error)) if error.is_withheld() => Ok(Some(error.message)),
            (_, read) => read.map(|_| None),
        }
    }

    async fn owner_tag(&self, kind: Kind, id: &str) -> Result<Option<String>> {
        let Some(collection) = kind.collection() else {
            return Ok(None);
        };
        let resource = match self.connect.get(collection, id).await {
            // Under a policy that predates the kind, nothing of it can be ours.
            Err(error) if error.class == Class::Denied && kind.is_optional() => None,
            read => read?,
        };
        Ok(resource.and_then(|it| it.tag(tag::OWNER).map(str::to_owned)))
    }

    /// Why a resource that no object manages must not be called, if there is a reason.
    async fn objection_to(&self, kind: Kind, id: &str) -> Result<Option<String>> {
        let (mut seen, mut to_visit) = (BTreeSet::from([id.to_owned()]), vec![id.to_owned()]);
        while let Some((next, collection)) = to_visit.pop().zip(kind.collection()) {
            let resource = match self.connect.get_published(collection, &next).await {
                Err(error) if error.class == Class::Refused => None,
                read => read?,
            };
            // Whether something that is not there may be referred to is for Connect to say.
            let Some(resource) = resource else { continue };
            match &resource.published {
                None if next == id => return Ok(Some("has never been published".into())),
                Some(content) if Digest::of(content).is_stub => {
                    return Ok(Some(REACHES_STUB.into()));
                }
                // Only what a controller wrote can be part of an unfinished cycle.
                Some(content) if resource.tag(tag::OWNER).is_some() => {
                    let targets = kinds::leads_to(content).into_iter();
                    to_visit.extend(targets.filter(|id| seen.insert(id.clone())));
                }
                _ => {}
            }
        }
        Ok(None)
    }
}

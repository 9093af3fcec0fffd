//! Finds each object's resource and what its keys stand for. Unlike a preview, it neither lints nor
//! plans, which takes most of a preview's time.

use std::{collections::BTreeMap, sync::Arc};

use connectflow_connect::{Connect, Content, Resource, Result};
use connectflow_flowdoc::{FlowDoc, RefKey, render};
use connectflow_manifest::Manifest;
use itertools::Itertools;

use super::{Known, Matches, renamed};
use crate::{Object, Verdict, kinds, observed::Live, spec::Body};

/// An object to look for.
pub struct Sought<'a> {
    /// It need not hold its document.
    pub manifest: &'a Manifest,
    /// The document of a flow or a module.
    pub doc: Option<&'a FlowDoc>,
}

/// What an instance has for one object.
#[derive(Debug, Default)]
pub struct Location {
    /// The resource with the object's name, or else with its owner tag. A version has none.
    pub live: Option<Resource>,
    /// If nothing has the object's name: the name of the resource that seems to be this one.
    pub renamed_to: Option<String>,
    /// What the keys resolve to. What does not exist yet has a made-up ARN.
    pub refs: BTreeMap<RefKey, String>,
    /// Why the rest is incomplete, if a read failed.
    pub failure: Option<String>,
}

/// The result is in the order of `sought`. `refs` is the data of `connectflow-refs`. Each resource is
/// read by Describe.
pub async fn locate(
    connect: &Connect,
    sought: &[Sought<'_>],
    refs: &BTreeMap<String, String>,
    on_read: &(dyn Fn() + Sync),
) -> Result<Vec<Location>> {
    let objects = sought.iter().filter_map(object).collect_vec();
    let (mut matches, found) =
        Matches::find(connect, &objects, refs, &Known::new(), on_read).await?;
    let mut locations = Vec::new();
    for (sought, object, observed) in itertools::izip!(sought, &objects, found) {
        let mut location = Location::default();
        let read = async {
            location.live = observed?.live.map(Live::into_resource);
            location.refs = matches.resolve(object).await?.1.values;
            Ok(())
        };
        location.failure = read.await.err().map(|it| Verdict::of_failure(&it).message);
        let wanted = || content(object, sought.doc?, &location.refs);
        let live = location.live.as_ref();
        location.renamed_to = renamed::other_name(object, live, wanted, &matches.unnamed);
        locations.push(location);
    }
    Ok(locations)
}

/// Of its document, the object has only the keys.
fn object(sought: &Sought) -> Option<Object> {
    let mut object = super::object(&sought.manifest.to_value())?;
    if let Some((doc, common)) = sought.doc.zip(sought.manifest.common()) {
        let spec = Arc::get_mut(&mut object.spec)?;
        spec.name = doc.connect_name().to_owned();
        kinds::read_references(spec, &common.refs, doc);
    }
    Some(object)
}

fn content(object: &Object, doc: &FlowDoc, values: &BTreeMap<RefKey, String>) -> Option<Content> {
    let Body::Document(document) = &object.spec.body else {
        return None;
    };
    Some(Content::Document {
        text: render(doc, values).ok()?.to_string(),
        io_schema: document.io_schema.clone(),
    })
}

//! Queues, hours and the other generated kinds, as manifests.

use std::collections::{BTreeMap, BTreeSet};

use connectflow_connect::{Class, Collection, Connect, Entry, Resource, resource_fields};
use connectflow_crds::{
    CommonSpec, Manifest, Policies, ResourceKind, ResourceObject, ResourceSpec,
};
use connectflow_files::Diagnostic;
use connectflow_flowdoc::import::distinct_names;
use connectflow_flowdoc::{RefKey, RefType};
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;

use super::fetch::READS_AT_ONCE;
use crate::live::names::{Home, Listed, Names};
use crate::print;

pub struct Resources(Vec<(ResourceKind, Vec<Resource>)>);

impl Resources {
    pub async fn read(connect: &Connect, kinds: &[ResourceKind]) -> anyhow::Result<Self> {
        let read = async |kind: ResourceKind| {
            let collection = &Collection::Resources(kind);
            let get = async |entry: Entry| connect.get(collection, &entry.id).await;
            let reads = stream::iter(connect.list(collection).await?)
                .map(get)
                .buffered(READS_AT_ONCE);
            reads.try_collect::<Vec<_>>().await
        };
        let permitted = kinds.iter().map(async |&kind| match read(kind).await {
            Err(error) if error.class == Class::Denied => {
                print::diagnostics(&[Diagnostic::warning(format!(
                    "{error}; no {} is exported",
                    kind.model().noun
                ))]);
                Ok((kind, Vec::new()))
            }
            found => found.map(|found| (kind, found.into_iter().flatten().collect())),
        });
        Ok(Self(try_join_all(permitted).await?))
    }

    fn all(&self) -> impl Iterator<Item = (ResourceKind, &Resource)> {
        self.0
            .iter()
            .flat_map(|(kind, found)| found.iter().map(|resource| (*kind, resource)))
    }

    /// Those that keys can name.
    pub fn inventory(&self) -> Vec<Listed> {
        let listed = |(kind, resource): (ResourceKind, &Resource)| {
            Some((
                kind.model().ref_type?,
                resource.name.clone(),
                resource.arn.clone(),
            ))
        };
        self.all().filter_map(listed).collect()
    }

    /// The types that they refer to.
    pub fn types_used(&self) -> BTreeSet<RefType> {
        let used = |(kind, resource): (ResourceKind, &Resource)| {
            let mut fields = resource_fields(resource.content());
            kind.references(&mut fields)
                .iter()
                .map(|reference| reference.ref_type)
                .collect_vec()
        };
        self.all()
            .flat_map(used)
            .filter(|ref_type| Entry::is_listed(*ref_type))
            .collect()
    }

    /// Gives each its object's name, under which the keys of the set then find it.
    pub fn name(&self, names: &mut Names) -> Vec<(ResourceKind, String, &Resource)> {
        let mut named = Vec::new();
        for (kind, found) in &self.0 {
            let found = found
                .iter()
                .sorted_by_key(|resource| (&resource.name, &resource.arn))
                .collect_vec();
            let own_names = distinct_names(
                &found
                    .iter()
                    .map(|resource| resource.name.as_str())
                    .collect_vec(),
            );
            for (resource, own_name) in found.into_iter().zip(own_names) {
                let key = names.directory.key(&resource.arn).cloned();
                key.iter()
                    .for_each(|key| names.add_object(key.clone(), &resource.name, &resource.arn));
                named.push((*kind, key.map_or(own_name, |key| key.name), resource));
            }
        }
        named
    }
}

/// What differs between environments goes into `environment`.
pub fn manifest(
    (kind, name, resource): (ResourceKind, String, &Resource),
    names: &Names,
    policies: Policies,
    environment: &mut BTreeMap<RefKey, String>,
) -> Manifest {
    let mut common = CommonSpec {
        display_name: Some(resource.name.clone()).filter(|display_name| *display_name != name),
        description: Some(resource.description.clone()).filter(|text| !text.is_empty()),
        tags: resource.tags.clone(),
        ..CommonSpec::default()
    };
    common
        .tags
        .retain(|key, _| !connectflow_crds::schema::is_reserved_tag(key));
    let mut fields = resource_fields(resource.content());
    for reference in kind.references(&mut fields) {
        let (key, home) = names.key_for_id(reference.ref_type, reference.text, |_| true);
        *reference.text = key.to_string();
        match home {
            Home::Implied => {}
            Home::Manifest(binding) => drop(common.refs.insert(key, binding)),
            Home::Environment(value) => drop(environment.insert(key, value)),
        }
    }
    let spec = ResourceSpec {
        policies,
        common,
        fields: kind.with_required(fields),
    };
    Manifest::Resource(ResourceObject::new(kind, &name, spec))
}

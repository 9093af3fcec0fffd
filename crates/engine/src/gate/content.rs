//! The content of an object in the form that the simulator runs, from its spec or as it was written.

use std::{collections::BTreeMap, sync::Arc};

use connectflow_connect::{Content, Entry, number_flow};
use connectflow_flowdoc::{
    Map, RefKey, RefType,
    import::{self, Directory},
};
use connectflow_manifest::Redirects;
use connectflow_resources::ResourceKind;
use connectflow_simulator::{Flow, Hours, Set};
use itertools::Itertools;
use serde_json::Value;

use super::stage::{Place, Source, Stage};
use crate::{Cluster, Engine, Object, digest, spec::Body};

#[derive(Clone)]
pub enum Member {
    Flow(Arc<Flow>),
    Hours(Arc<Hours>),
    /// Its name in Connect, and its fields.
    Queue(String, Map),
    /// The flow that answers it.
    Number(RefKey),
    /// Why the content is not to be had.
    Unknown(String),
    /// Why the content could not be read this time.
    Unread(String),
}

impl Member {
    pub fn of_spec(object: &Object, redirects: &Redirects) -> Self {
        let member = match &object.spec.body {
            Body::Document(document) => (document.flowdoc(&object.id))
                .map(|doc| Self::Flow(Flow::compile(&redirects.apply(doc)))),
            Body::Fields { kind, fields } => Self::of_fields(
                object,
                *kind,
                redirects.apply_to_fields(*kind, fields.clone()),
            ),
            Body::LeadsTo(flow) => Ok(Self::Number(redirects.follow(flow).clone())),
            _ => Err("it has no content".into()),
        };
        member.unwrap_or_else(|why| Self::Unknown(format!("{}: {why}", object.id)))
    }

    fn of_fields(object: &Object, kind: ResourceKind, fields: Map) -> Result<Self, String> {
        if kind.model().ref_type == Some(RefType::Hours) {
            let hours = Hours::from_value(&fields.into());
            return hours.map(Self::Hours).map_err(|error| error.to_string());
        }
        Ok(Self::Queue(object.spec.name.clone(), fields))
    }

    /// From content as Connect holds it. `refs` has the value of each key, the better one last.
    fn of_content(
        object: &Object,
        content: &Content,
        refs: &[(RefKey, String)],
    ) -> Result<Self, String> {
        if let Body::LeadsTo(_) = object.spec.body {
            let id = number_flow(content).ok_or("it leads to no flow")?;
            let known = refs.iter().rfind(|(_, it)| Entry::id_in(it) == id);
            let (key, _) = known.ok_or("it leads to a flow that no object stands for")?;
            return Ok(Self::Number(key.clone()));
        }
        let mut value = serde_json::from_str(&content.text()).map_err(|it| it.to_string())?;
        let kind = object.id.kind.ref_type();
        if let Some(kind) = kind.and_then(ResourceKind::referred_to_by)
            && let Value::Object(fields) = &mut value
        {
            for reference in kind.references(fields) {
                let id = Entry::id_in(reference.text);
                if let Some((key, _)) = refs.iter().rfind(|(_, it)| Entry::id_in(it) == id) {
                    *reference.text = key.to_string();
                }
            }
            return Self::of_fields(object, kind, std::mem::take(fields));
        }
        let mut directory = Directory::default();
        for (key, value) in refs {
            directory.assign(key.clone(), &key.name, value);
        }
        let flow_type = object.spec.flow_type.as_deref().unwrap_or("MODULE");
        let options = import::Options {
            name: Some(object.id.name.clone()),
            display_name: Some(object.spec.name.clone()),
            connect_type: flow_type.parse().ok(),
            directory: Some(&directory),
            ..Default::default()
        };
        let imported = import::import(&value, &options).map_err(|it| it.to_string())?;
        Ok(Self::Flow(Flow::compile(&imported.doc)))
    }

    /// Returns whether there was anything to add.
    pub fn add_to(&self, set: &mut Set, key: &RefKey) -> bool {
        match self {
            Self::Flow(flow) if key.alias.is_some() => set.add_alias(key.clone(), flow.clone()),
            Self::Flow(flow) => set.add_flow(flow.clone()),
            Self::Hours(hours) => set.add_hours(&key.name, hours.clone()),
            Self::Queue(name, fields) => set.add_queue(&key.name, name, fields),
            Self::Number(flow) => set.add_number(&key.name, flow.clone()),
            Self::Unknown(_) | Self::Unread(_) => return false,
        }
        true
    }
}

impl Engine {
    /// Reads content that is no longer in any spec.
    pub(super) async fn read_content(
        &self,
        cluster: Option<&dyn Cluster>,
        stage: &Stage,
        source: &Source,
    ) -> Member {
        let object = &source.object;
        let what = match source.place {
            Place::Version(number) => format!("version {number} of {}", object.id),
            _ => format!("the live content of {}", object.id),
        };
        match self.written(cluster, source).await {
            Ok(Some((content, own_refs))) => {
                let others = stage.arns().map(|(key, arn)| (key.clone(), arn.to_owned()));
                let own = own_refs.into_iter();
                let own = own.filter_map(|(key, value)| {
                    Some((stage.written_key(object, key.parse().ok()?, &value), value))
                });
                Member::of_content(object, &content, &others.chain(own).collect_vec())
                    .unwrap_or_else(|why| Member::Unknown(format!("{what} is unreadable: {why}")))
            }
            Ok(None) => Member::Unknown(format!("Connect does not return {what}")),
            Err(error) => Member::Unread(format!("{what} could not be read ({error})")),
        }
    }

    /// The content, and what its keys stood for. Connect is asked only if the cluster has no record.
    async fn written(
        &self,
        cluster: Option<&dyn Cluster>,
        source: &Source,
    ) -> Result<Option<(Content, BTreeMap<String, String>)>, String> {
        let (object, status) = (&source.object, &source.object.status);
        if let (Place::LastApplied, Some(cluster)) = (source.place, cluster) {
            let revision = cluster.last_applied(object).await;
            let applied = status.applied_content();
            if let Some((revision, applied)) = revision.map_err(|it| it.0)?.zip(applied)
                && !revision.draft
                && applied.matches(&digest::fingerprint(&revision.content()))
            {
                return Ok(Some((revision.content(), revision.refs)));
            }
        }
        let kind = object.id.kind;
        let Some((collection, id)) = kind.collection_in(None).zip(status.id.as_ref()) else {
            return Ok(None);
        };
        let content = match (source.place, kind.versioned()) {
            (Place::Version(number), Some(of)) => {
                self.connect.version_content(of, id, number).await
            }
            _ => {
                async {
                    let (resource, lists) = (
                        self.connect.get_published(&collection, id).await?,
                        object.spec.lists(),
                    );
                    let resource = self
                        .connect
                        .with_lists(&collection, resource, &lists)
                        .await?;
                    Ok(resource.and_then(|it| it.published))
                }
                .await
            }
        };
        let content = content.map_err(|error| error.to_string())?;
        Ok(content.map(|content| (content, status.refs.clone())))
    }
}

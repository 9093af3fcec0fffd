//! What the controller would do, without a cluster and without writing. It asks the same `decide`.

mod renamed;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use connectflow_connect::{Change, Connect, Content, Entry, Resource, Result, Version, tag};
use connectflow_crds::Status;
use connectflow_flowdoc::RefKey;
use futures::{StreamExt, stream};
use serde_json::Value;
use tokio::time::Instant;

use crate::{
    Engine, Kind, Object, ObjectId, Reason, Settings, Verdict, World,
    decide::{Effect, Notes, Step},
    listings::Listed,
    observe::Observation,
    plan::Plan,
    resolve::Strangers,
    sightings::Sighting,
    usage::Usage,
    world::Source,
};

const READS_AT_ONCE: usize = 8;
const MAX_STEPS: usize = 20;
/// How the made-up id of something that does not exist yet begins.
const NEW: &str = "new-";

#[derive(Debug)]
pub struct Preview {
    pub id: ObjectId,
    /// The resource with the object's name, or else with its owner tag. A version has none.
    pub live: Option<Resource>,
    /// If nothing has the object's name: the name of the resource that seems to be this one.
    pub renamed_to: Option<String>,
    /// The existing version that a version object stands for.
    pub version: Option<i64>,
    /// What would be sent, unless a reference is unbound or the spec is invalid.
    pub wanted: Option<Content>,
    /// What the keys resolve to. What does not exist yet has a made-up ARN.
    pub refs: BTreeMap<RefKey, String>,
    /// The writes, in order, each to follow "would". Without a status, a change in Git cannot be told
    /// from an edit in the console, so these are the writes of `driftPolicy: Correct`.
    pub steps: Vec<String>,
    /// Whether no step does more than mark the resource as ours.
    pub only_claims: bool,
    /// Where the object would then stand. `ProgressingWithRetry` and `AccessDenied` are failed reads.
    pub verdict: Verdict,
}

/// `manifests` are whole objects, and the result is in their order. `refs` is the data of
/// `connectflow-refs`. Resources are matched by name and read by Describe, as Search may lag.
pub async fn preview(
    connect: &Connect,
    manifests: &[Value],
    refs: &BTreeMap<String, String>,
    on_read: &(dyn Fn() + Sync),
) -> Result<Vec<Preview>> {
    let settings = Settings {
        owner_id: "preview".into(),
        namespaces: None,
        drift_interval: Duration::MAX,
        read_only: true,
    };
    let engine = Engine::new(connect.clone(), Arc::new(World::default()), settings);
    let (since, objects) = (
        Instant::now(),
        manifests.iter().filter_map(object).collect::<Vec<_>>(),
    );
    let mut observations = Vec::new();
    let mut reads = stream::iter(&objects)
        .map(|object| engine.find(object, since))
        .buffered(READS_AT_ONCE);
    while let Some(found) = reads.next().await {
        on_read();
        observations.push(found);
    }
    drop(reads);
    if let Some(Err(error)) = observations
        .first()
        .filter(|_| observations.iter().all(Result::is_err))
    {
        return Err(error.clone());
    }

    let unnamed = engine.find_renamed(&objects, &mut observations).await;

    // References are resolved as they will be once everything has been applied.
    for (object, found) in objects.iter().zip(&observations) {
        engine.world.set_refs(&object.id.namespace, refs.clone());
        engine.suppose_applied(
            object,
            found.as_ref().ok().and_then(Option::as_ref),
            Status::default(),
        );
    }
    // An alias's ARN goes into flows and modules, and a module's content into its versions and aliases.
    let mut seen = Vec::new();
    for (index, (object, found)) in objects.iter().zip(observations).enumerate() {
        let observed = match found {
            Ok(_) if object.id.kind.is_in_module() => engine.observe_supposed(object, since).await,
            found => found.map(|live| Observation {
                live,
                ..Observation::default()
            }),
        };
        seen.push((index, object, observed));
    }
    seen.sort_by_key(|(_, object, _)| object.id.kind);

    let (mut previews, mut strangers) = (BTreeMap::new(), Strangers::new());
    for (index, object, observed) in seen {
        let preview = match observed {
            Ok(seen) => engine.rehearse(object, seen, since, &mut strangers).await,
            Err(error) => Err(error),
        };
        previews.insert(
            index,
            preview.unwrap_or_else(|error| Preview::of(object, None, Verdict::of_failure(&error))),
        );
    }
    let mut previews: Vec<_> = previews.into_values().collect();
    for (object, preview) in objects.iter().zip(&mut previews) {
        preview.renamed_to = renamed::other_name(object, preview, &unnamed);
    }
    Ok(previews)
}

/// Whether `arn` stands in for a resource that the preview would create.
pub fn is_made_up(arn: &str) -> bool {
    arn.contains(":instance/") && Entry::id_in(arn).starts_with(NEW)
}

fn object(manifest: &Value) -> Option<Object> {
    let metadata = &manifest["metadata"];
    let id = ObjectId {
        kind: Kind::named(manifest["kind"].as_str()?)?,
        namespace: metadata["namespace"].as_str().unwrap_or("default").into(),
        name: metadata["name"].as_str()?.into(),
    };
    Some(Object {
        uid: id.to_string(),
        ..Object::read(id, manifest, None)
    })
}

impl Preview {
    fn of(object: &Object, live: Option<Resource>, verdict: Verdict) -> Self {
        Self {
            id: object.id.clone(),
            live,
            renamed_to: None,
            version: None,
            wanted: None,
            refs: BTreeMap::new(),
            steps: Vec::new(),
            only_claims: true,
            verdict,
        }
    }
}

impl Engine {
    async fn find(&self, object: &Object, since: Instant) -> Result<Option<Resource>> {
        let Some(collection) = object.collection(None) else {
            return Ok(None);
        };
        let listing = self
            .listings
            .since(
                &self.connect,
                &self.world,
                &Listed::Collection(collection.clone()),
                since,
            )
            .await?;
        let mut found = Vec::new();
        for entry in listing.named(&object.spec.name) {
            found.extend(self.connect.get(&collection, &entry.id).await?);
        }
        Ok(self.best(object, found))
    }

    async fn observe_supposed(&self, object: &Object, since: Instant) -> Result<Observation> {
        let module = object.module().and_then(|id| self.world.get(&id));
        let seen = match module.as_ref().and_then(|module| module.status.arn.clone()) {
            Some(arn) if is_made_up(&arn) => Observation::default(),
            _ => self.observe(&self.connect, object, since).await?,
        };
        self.suppose_applied(object, seen.live.as_ref(), Status::default());
        Ok(seen)
    }

    fn suppose_applied(&self, object: &Object, live: Option<&Resource>, status: Status) {
        let arn = live
            .map(|live| live.arn.clone())
            .or(status.arn.clone())
            .unwrap_or_else(|| self.made_up_arn(object));
        let uid = live
            .and_then(|live| live.tag(tag::CLAIM))
            .unwrap_or(&object.uid)
            .to_owned();
        let status = Status {
            arn: Some(arn),
            observed_generation: object.request.generation,
            not_callable: None,
            ..status
        };
        self.world.store(
            Object {
                uid,
                status,
                ..object.clone()
            },
            Source::Listing,
        );
    }

    fn made_up_arn(&self, object: &Object) -> String {
        format!(
            "{}/{}/{NEW}{}",
            self.connect.instance(),
            object.id.kind.noun(),
            object.id.name
        )
    }

    /// Plays the object's writes on a copy of what was seen.
    async fn rehearse(
        &self,
        object: &Object,
        mut seen: Observation,
        since: Instant,
        strangers: &mut Strangers,
    ) -> Result<Preview> {
        let mut preview = Preview::of(
            object,
            seen.live.clone(),
            Reason::Progressing.because("There is more to do."),
        );
        if let Some(problem) = &object.spec.problem {
            return Ok(Preview {
                verdict: Reason::InvalidSpec.because(problem),
                ..preview
            });
        }
        let supposed = self
            .world
            .get(&object.id)
            .unwrap_or_else(|| Arc::new(object.clone()));
        let resolution = self.resolve(&supposed, since, strangers).await?;
        preview.refs = resolution.values.clone();
        let plan = Plan::new(object, resolution, self.world.view(&object.id));
        preview.wanted = plan
            .wanted
            .as_ref()
            .ok()
            .filter(|_| object.id.kind != Kind::Version)
            .map(|wanted| wanted.content.clone());

        if let Some(Sighting::Seen(rehearsed)) =
            object.module().map(|module| self.sightings.get(&module))
        {
            seen.module = rehearsed.live;
        }
        let live = seen.live.as_ref();
        let owner = live
            .and_then(|live| live.tag(tag::OWNER))
            .map_or_else(|| self.owner(&object.id), str::to_owned);
        let has_baseline =
            object.status.id.is_some() && object.status.id.as_ref() == live.map(|live| &live.id);
        let notes = Notes {
            overwriting: !has_baseline,
            ..Notes::default()
        };
        let status = if has_baseline || object.id.kind == Kind::Version {
            object.status.clone()
        } else {
            Status::default()
        };
        let mut acting = Object {
            uid: supposed.uid.clone(),
            status,
            ..object.clone()
        };
        let existing_versions: Vec<i64> =
            seen.versions.iter().map(|version| version.number).collect();
        for _ in 0..MAX_STEPS {
            let decision = self.decide(&acting, &owner, &plan, &seen, &notes, &|_, _| {
                Usage::Free { is_in_ring: false }
            });
            acting.status = decision.status;
            match decision.step {
                Step::Write(write) => {
                    preview.only_claims &= matches!(write.event, "Adopted" | "Claimed");
                    preview.steps.push(write.summary);
                    self.pretend(object, write.effect, &mut seen);
                }
                Step::Settle(verdict) => {
                    preview.verdict = verdict;
                    break;
                }
                Step::Release(_) => break,
            }
        }
        preview.version = acting
            .status
            .version
            .filter(|number| existing_versions.contains(number));
        self.suppose_applied(&supposed, seen.live.as_ref(), acting.status);
        if object.id.kind == Kind::Module {
            self.sightings
                .record(&object.id, Instant::now(), Sighting::Seen(Box::new(seen)));
        }
        Ok(preview)
    }

    fn pretend(&self, object: &Object, effect: Effect, seen: &mut Observation) {
        match effect {
            Effect::Resource(Change::Create, after) => {
                let arn = self.made_up_arn(object);
                seen.live = Some(Resource {
                    id: Entry::id_in(&arn).into(),
                    arn,
                    ..*after
                });
            }
            Effect::Resource(_, after) => seen.live = Some(*after),
            Effect::CutVersion(mark) => {
                let number = seen.versions.last().map_or(1, |newest| newest.number + 1);
                seen.versions.push(Version {
                    number,
                    description: String::new(),
                    mark: Some(mark),
                });
            }
            Effect::DeleteVersion(number) => {
                seen.versions.retain(|version| version.number != number)
            }
        }
    }
}

//! What the controller would do, without a cluster and without writing. It asks the same `decide`.

mod locate;
mod matches;
mod renamed;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use connectflow_connect::{Change, Collection, Connect, Content, Entry, Resource, Result};
use connectflow_flowdoc::RefKey;
use connectflow_manifest::Status;
use itertools::Itertools;
use serde_json::Value;

pub use self::locate::{Location, Sought, locate};
use self::matches::Matches;
use crate::{
    Kind, Object, ObjectId, Reason, Verdict,
    decide::{Decision, Facts, Gathered, Need, Purpose, Step, Write, decide, record},
    memory::Memory,
    observed::{Live, Observed},
    plan::Plan,
    usage::Usage,
};

const MAX_STEPS: usize = 100;
/// How the made-up id of something that does not exist yet begins.
const NEW: &str = "new-";

/// Resources that have been read already, by collection and id.
pub type Known = HashMap<(Collection, String), Resource>;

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
    /// Where the object would then stand.
    pub verdict: Verdict,
}

/// One preview of a set of objects.
struct Rehearsal {
    matches: Matches,
    /// The resources of the objects so far, as their writes would leave them.
    results: HashMap<ObjectId, Live>,
}

/// `manifests` are whole objects, and the result is in their order. Tests have no preview, and hold
/// those of the others. `refs` is the data of
/// `connectflow-refs`. Resources are matched by name, and read by Describe unless they are `known`.
pub async fn preview(
    connect: &Connect,
    manifests: &[Value],
    refs: &BTreeMap<String, String>,
    known: &Known,
    on_read: &(dyn Fn() + Sync),
) -> Result<Vec<Preview>> {
    let objects = manifests.iter().filter_map(object).collect_vec();
    let (matches, found) = Matches::find(connect, &objects, refs, known, on_read).await?;
    let (results, mut previews) = (HashMap::new(), BTreeMap::new());
    let mut rehearsal = Rehearsal { matches, results };
    let work = itertools::izip!(0.., &objects, found);
    for (index, object, observed) in work.sorted_by_key(|(_, object, _)| object.id.kind) {
        let mut preview = Preview::of(object);
        let played = async { rehearsal.play(object, observed?, &mut preview).await };
        if let Err(error) = played.await {
            preview.verdict = Verdict::of_failure(&error);
        }
        let (wanted, unnamed) = (|| preview.wanted.clone(), &rehearsal.matches.unnamed);
        preview.renamed_to = renamed::other_name(object, preview.live.as_ref(), wanted, unnamed);
        previews.insert(index, preview);
    }
    let mut previews = previews.into_values().collect_vec();
    crate::gate::hold_previews(&rehearsal.matches.engine, manifests, &mut previews).await;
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
    let mut object = Object::read(id.clone(), manifest, None);
    // The preview shows what an object would do once it may.
    let spec = Arc::get_mut(&mut object.spec)?;
    spec.policies.suspend = false;
    object.request.terminating = false;
    object.status.instance_arn = None;
    object.uid = id.to_string();
    Some(object)
}

impl Preview {
    /// Whether a read failed, so that the rest may be incomplete.
    pub fn has_failed(&self) -> bool {
        matches!(
            self.verdict.reason,
            Reason::ProgressingWithRetry | Reason::AccessDenied
        )
    }

    fn of(object: &Object) -> Self {
        Self {
            id: object.id.clone(),
            live: None,
            renamed_to: None,
            version: None,
            wanted: None,
            refs: BTreeMap::new(),
            steps: Vec::new(),
            only_claims: true,
            verdict: Reason::Progressing.because("There is more to do."),
        }
    }
}

impl Rehearsal {
    /// Plays the object's writes on a copy of what was observed.
    async fn play(
        &mut self,
        object: &Object,
        mut observed: Observed,
        preview: &mut Preview,
    ) -> Result<()> {
        preview.live = observed.live.as_ref().map(Live::resource);
        let (assumed, resolution) = self.matches.resolve(object).await?;
        let (engine, since, kind) = (&self.matches.engine, self.matches.since, object.id.kind);
        preview.refs = resolution.values.clone();
        let plan = Plan::new(object, resolution, engine.world.view(&object.id));
        let desired = plan.desired.as_ref().ok().filter(|_| !kind.is_versions());
        preview.wanted = desired.map(|desired| desired.content.clone());

        let versions = (observed.parent.as_ref()).map_or_else(Vec::new, |it| it.versions.clone());
        if let Some(parent) = (object.spec.parent.as_ref()).and_then(|id| self.results.get(id)) {
            let mut parent = parent.resource();
            parent.versions.clone_from(&versions);
            observed.parent = Some(parent.into());
        }
        let live_id = observed.live.as_ref().map(|live| &live.id);
        let has_baseline =
            kind.is_versions() || (live_id.is_some() && object.status.id.as_ref() == live_id);
        let mut acting = object.clone();
        acting.uid.clone_from(&assumed.uid);
        if !has_baseline {
            acting.status = Status::default();
        }
        let mut memory = Memory::default();
        let mut gathered = Gathered {
            plan: Some(plan),
            observed: Some(observed),
            last_applied: Some(None),
            ..Gathered::default()
        };
        for _ in 0..MAX_STEPS {
            let live = gathered.observed.as_ref().and_then(|it| it.live.as_ref());
            if !has_baseline {
                acting.status.overwriting = Vec::from_iter(live.map(Live::hash));
            }
            let mut related = engine.related(&acting, gathered.observed.as_ref());
            // Only the files can show that the owner of a resource is still there.
            related.is_orphan =
                live.is_some_and(|live| !renamed::has_owner_among(&engine.world, kind, live));
            related.has_owner = live.is_some() && !related.is_orphan;
            related.reported_id.clone_from(&acting.status.id);
            let facts = Facts {
                object: &acting,
                settings: &engine.settings,
                memory: &memory,
                related: &related,
                gathered: &gathered,
            };
            let Decision { mut status, step } = decide(&facts);
            match step {
                Step::Need(Need::Usage(query)) => {
                    match engine.usage(&acting, &query, &mut memory, None).await {
                        Usage::Checking => engine.scan().await,
                        usage => drop(gathered.usage.insert(query, usage)),
                    }
                }
                Step::Need(Need::Namesakes) => {
                    gathered.namesakes = Some(engine.namesakes(&acting, since).await?);
                }
                Step::Need(Need::Destination(token)) => {
                    let flow = self.destination(&token).await?;
                    gathered.destinations.insert(token, flow);
                }
                Step::SetFinalizer(present) => {
                    acting.finalizers = Vec::from_iter(present.then(|| crate::FINALIZER.into()));
                }
                Step::Write(write) => {
                    preview.only_claims &= matches!(write.purpose, Purpose::Claim | Purpose::Adopt);
                    preview.steps.push(write.summary.clone());
                    let written = self.pretend(object, &write);
                    record::after_write(&facts, &mut status, &write, &written, None);
                    acting.status = status;
                    gathered.observed.get_or_insert_default().update(written);
                }
                Step::Settle(verdict) => {
                    (acting.status, preview.verdict) = (status, verdict);
                    break;
                }
                _ => break,
            }
        }
        let exists = |number: &i64| versions.iter().any(|version| version.number == *number);
        preview.version = acting.status.version.filter(exists);
        let live = gathered.observed.and_then(|observed| observed.live);
        acting.status.arn = acting.status.arn.or(assumed.status.arn.clone());
        engine.store_applied(acting);
        let is_parent = kind.collection().is_some() && kind.versioned().is_some();
        if let Some(live) = live.filter(|_| is_parent) {
            self.results.insert(object.id.clone(), live);
        }
        Ok(())
    }

    /// The flow that `token` names, as the writes so far would leave it.
    async fn destination(&self, token: &str) -> Result<Option<Live>> {
        let engine = &self.matches.engine;
        let mut objects = engine.world.objects().into_iter();
        let planned = objects.find_map(|object| {
            let result = self
                .results
                .get(object.spec.parent.as_ref().unwrap_or(&object.id))?;
            (object.token() == Some(token) && result.flow_type.is_some()).then(|| result.clone())
        });
        match planned.is_some() || token.starts_with(NEW) {
            true => Ok(planned),
            false => engine.destination(&engine.connect, token).await,
        }
    }

    fn pretend(&self, object: &Object, write: &Write) -> Live {
        let mut after = write.after.clone();
        if write.change == Change::Create && after.arn.is_empty() {
            after.arn = self.matches.engine.made_up_arn(object);
            after.id = Entry::id_in(&after.arn).into();
        }
        after.into()
    }
}

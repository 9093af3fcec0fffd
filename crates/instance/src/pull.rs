//! `pull`: what was edited in Connect, merged into the files.

mod backups;
mod bases;
mod drafts;
mod offers;
mod plan;
mod revisions;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use connectflow_files::merge::{Home, Merged, Naming, Sides, Snapshot, merge};
use connectflow_files::{Inputs, Item};
use connectflow_flowdoc::import::{Binding, Directory};
use connectflow_flowdoc::{RefKey, RefType};
use rayon::prelude::*;

use self::offers::Offers;
pub use self::plan::{Plan, Pulled};
use crate::Instance;
use crate::given::Given;
use crate::names::{Listed, Names};

/// Where the edits come from.
#[derive(Clone, Copy)]
pub enum From<'a> {
    /// What the instance holds: with `draft`, a saved draft where there is one.
    Instance { instance: &'a Instance, draft: bool },
    /// What the controller kept before it overwrote it: the revision of this name, or the newest.
    Overwritten { revision: Option<&'a str> },
}

/// How to read the cluster of the current kubeconfig.
pub struct ClusterOptions {
    /// The namespace of the manifests that name none.
    pub namespace: Option<String>,
    /// A cluster that does not answer within this time counts as absent.
    pub timeout: Duration,
}

/// How to merge.
pub struct Options {
    /// The earlier state of the files. Without it, the base is what the controller last wrote.
    pub base: Option<Inputs>,
    pub cluster: ClusterOptions,
    /// Takes Connect's side of a conflict.
    pub theirs: bool,
    /// Overwrites an object that has no base, even if it has uncommitted changes or `base` was given.
    pub force: bool,
}

/// What there is to take for one item.
enum Offer {
    Nothing,
    /// The instance has no resource of its name.
    Missing,
    /// With what to do about it.
    Renamed(String),
    Failed(String),
    Content(Box<Theirs>),
}

/// Connect's side of one item.
struct Theirs {
    snapshot: Snapshot,
    /// Whether `snapshot` is known to be exactly what the item would send.
    is_exact: bool,
    /// Whether `snapshot` was saved and not published.
    is_draft: bool,
    /// What is published, if `snapshot` is a draft.
    published: Option<Snapshot>,
    /// A saved draft other than `snapshot`, which is the side to take if the base was a draft.
    draft: Option<Snapshot>,
    /// What the item's keys stand for.
    values: BTreeMap<RefKey, String>,
    arn: String,
    /// Its name in Connect, if that is known.
    name: Option<String>,
    /// The namespace of the object that its owner tag names.
    owner_namespace: Option<String>,
    /// The ControllerRevision that it is from, if it is a backup.
    backup: Option<String>,
    /// For a backup whose base is not what the controller last wrote: its own, or why it has none.
    base: Option<Result<Snapshot, String>>,
}

/// Works out the new text of each file. Nothing is written until the plan's output is committed.
pub async fn plan(
    inputs: &mut Inputs,
    from: From<'_>,
    mut options: Options,
) -> anyhow::Result<Plan> {
    anyhow::ensure!(
        inputs.items.iter().all(|item| item.source.path.is_some()),
        "pull edits files, so it cannot take `-`"
    );
    if let From::Instance { instance, .. } = from {
        instance.prepare(inputs).await?;
        if let Some(base) = &mut options.base {
            instance.name_exports(base).await?;
        }
    }
    let inputs = &*inputs;
    let Offers {
        offers,
        inventory,
        unlisted,
    } = match from {
        From::Instance { instance, draft } => {
            offers::from_instance(instance, inputs, draft).await?
        }
        From::Overwritten { revision } => {
            backups::from_backups(inputs, &options.cluster, revision).await?
        }
    };
    let offered = inputs
        .items
        .iter()
        .zip(&offers)
        .filter_map(|(item, offer)| match offer {
            Offer::Content(theirs) => Some((item, &**theirs)),
            _ => None,
        });
    let mut offered: Vec<_> = offered.collect();
    let naming = &Keys::new(inputs, inventory, unlisted, &offered);
    offered.retain(|(_, theirs)| !theirs.is_exact);

    // An item that equals Connect's side has nothing to take, whatever its base is.
    let without_base = offered.par_iter().map(|(item, theirs)| {
        let (values, base) = (&theirs.values, None);
        merge(
            item,
            Sides {
                base,
                theirs: &theirs.snapshot,
                values,
                naming,
            },
        )
    });
    let mut results: Vec<_> = without_base.collect();
    // The base can refute a guess.
    let is_equal = |merged: &Merged| merged.taken.is_empty() && !merged.is_guessed;
    let differs = |at: &usize| !results[*at].as_ref().is_ok_and(is_equal);
    let differing: Vec<usize> = (0..offered.len()).filter(differs).collect();
    let wanted: Vec<_> = differing.iter().map(|at| offered[*at]).collect();
    let mut planner = plan::Planner::new(&options);
    let bases = bases::find(
        options.base.as_mut(),
        inputs,
        &wanted,
        from,
        &options.cluster,
    )
    .await?;
    let with_base = differing.par_iter().zip(&bases).map(|(at, base)| {
        let ((item, theirs), base) = (offered[*at], base.as_ref().ok()?);
        let draft = theirs.draft.as_ref().filter(|_| bases::is_draft(base));
        // With no base the item stood for its own, and most files have not changed since theirs.
        let is_certain = results[*at].as_ref().is_ok_and(|it| !it.is_guessed);
        if is_certain && draft.is_none() && bases::is_same_document(base, item, theirs) {
            return None;
        }
        let sides = Sides {
            base: Some(base),
            theirs: draft.unwrap_or(&theirs.snapshot),
            values: &theirs.values,
            naming,
        };
        Some((*at, merge(item, sides)))
    });
    for (at, merged) in with_base.flatten().collect::<Vec<_>>() {
        results[at] = merged;
    }
    let mut base_of = vec![None; offered.len()];
    for (at, base) in differing.into_iter().zip(&bases) {
        base_of[at] = Some(base.as_ref().map_err(String::as_str));
    }

    let mut results = results.into_iter().zip(base_of);
    for (item, offer) in inputs.items.iter().zip(&offers) {
        match offer {
            Offer::Nothing => {}
            Offer::Missing => planner.missing(item),
            Offer::Renamed(hint) => planner.renamed(item, hint),
            Offer::Failed(why) => planner.failed(item, why),
            Offer::Content(theirs) => {
                let next = (!theirs.is_exact).then(|| results.next());
                let (result, base) = next.flatten().unzip();
                let base = base.flatten();
                let (base, why_no_base) = (base.and_then(Result::ok), base.and_then(Result::err));
                let takes_draft = drafts::is_taken(theirs, base);
                if theirs.draft.is_some() && !takes_draft {
                    planner.left_draft(item);
                }
                match result {
                    Some(Ok(mut merged)) => {
                        if takes_draft {
                            drafts::warn_if_published(&mut merged);
                        }
                        if base.is_some_and(|it| drafts::may_undo_base(&merged, it, theirs, naming))
                        {
                            planner.may_undo_draft(item);
                        }
                        planner.merged(merged, theirs.backup.as_deref(), why_no_base)
                    }
                    Some(Err(why)) => planner.failed(item, &why),
                    None => {}
                }
            }
        }
    }
    Ok(planner.finish())
}

/// The keys that the files and the instance give to things.
struct Keys {
    names: Names,
    directory: Arc<Directory>,
}

impl Keys {
    fn new(
        inputs: &Inputs,
        inventory: Vec<Listed>,
        unlisted: Vec<(RefKey, String)>,
        offered: &[(&Item, &Theirs)],
    ) -> Self {
        let mut given = Given::new(&inputs.items, inputs.refs().unwrap_or_default());
        let mut names = Names::new(inventory, &mut given, false);
        for (item, theirs) in offered {
            if let (Some(doc), Some(name)) = (&item.doc, &theirs.name) {
                let ref_type = if doc.connect_type.is_module() {
                    RefType::Module
                } else {
                    RefType::Flow
                };
                names.add_object(RefKey::new(ref_type, item.name()), name, &theirs.arn);
            }
        }
        for (key, arn) in unlisted {
            names.add_object(key.clone(), &key.to_string(), &arn);
        }
        let directory = Arc::new(names.directory.clone());
        Self { names, directory }
    }
}

impl Naming for Keys {
    fn directory(&self) -> &Arc<Directory> {
        &self.directory
    }

    fn home(&self, key: &RefKey, binding: &Binding) -> Home {
        self.names.home(key, binding)
    }

    fn key_for_id(
        &self,
        ref_type: RefType,
        id: &str,
        is_free: &dyn Fn(&RefKey) -> bool,
    ) -> (RefKey, Home) {
        self.names.key_for_id(ref_type, id, is_free)
    }
}

//! The state that each item and Connect were both changed from.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use connectflow_engine::Location;
use connectflow_files::merge::Base;
use connectflow_files::{Inputs, Item};
use connectflow_flowdoc::RefKey;
use connectflow_manifest::{Manifest, RefBinding};
use itertools::Itertools;

use super::revisions::Revisions;
use super::{ClusterOptions, From, Theirs};

/// The value of a key that the base does not resolve. It equals neither side's, so if they differ,
/// they conflict.
const UNKNOWN: &str = "unknown";

/// An item's base, or why it has none.
pub type Found<'a> = Result<Base<'a>, String>;

/// The kind, namespace and name.
type Identity = (&'static str, Option<String>, String);

pub fn is_draft(base: &Base) -> bool {
    match base {
        Base::Applied(applied) => applied.details.as_ref().is_some_and(|all| all.is_draft),
        Base::File(item, _) => item.is_draft(),
    }
}

/// Whether the base is the very flow or module that the item is, with the same values for its keys.
pub fn is_same_document(base: &Base, item: &Item, theirs: &Theirs) -> bool {
    let Base::File(old, values) = base else {
        return false;
    };
    item.doc.is_some()
        && (&old.doc, &old.header, values) == (&item.doc, &item.header, &theirs.values)
}

/// For each of `wanted`: a backup's own base, its object in `base`, or what the controller last wrote.
pub async fn find<'a>(
    base: Option<&'a mut Inputs>,
    inputs: &Inputs,
    wanted: &[(&Item, &Theirs)],
    from: From<'_>,
    cluster: &ClusterOptions,
) -> anyhow::Result<Vec<Found<'a>>> {
    let Some(base) = base else {
        return Ok(from_cluster(wanted, cluster).await);
    };
    let mut found = from_files(base, inputs, wanted, from).await?;
    // A backup knows what its edit was made from, and what is deployed by now is later.
    for (found, (_, theirs)) in found.iter_mut().zip(wanted) {
        let own = theirs.base.clone().and_then(Result::ok).map(Base::Applied);
        // But what was published beside our draft need not have been made from that.
        if let Some(own) = own.filter(|own| theirs.is_draft || !is_draft(own)) {
            *found = Ok(own);
        }
    }
    // The controller also knows the keys that no file resolves, such as those of the cluster's ConfigMap.
    let is_lacking = |(found, (item, _)): (&Found, &(&Item, &Theirs))| match found {
        Ok(Base::File(old, values)) => {
            let mut used = keys(old).into_iter().chain(keys(item));
            used.any(|key| !values.contains_key(&key))
        }
        _ => true,
    };
    let lacking = found.iter().zip(wanted).positions(is_lacking).collect_vec();
    let rest = lacking.iter().map(|at| wanted[*at]).collect_vec();
    for (at, applied) in lacking.into_iter().zip(from_cluster(&rest, cluster).await) {
        match (&mut found[at], applied) {
            (Ok(Base::File(_, values)), Ok(Base::Applied(applied))) => {
                for (key, value) in applied.values {
                    values.entry(key).or_insert(value);
                }
            }
            (Ok(_), _) => {}
            (Err(first), applied) => {
                found[at] = applied.map_err(|second| format!("{first}, and {second}"));
            }
        }
    }
    Ok(found)
}

/// What the controller had last written when the edit was made. A cluster that is absent or does not answer has none.
async fn from_cluster(
    wanted: &[(&Item, &Theirs)],
    cluster: &ClusterOptions,
) -> Vec<Found<'static>> {
    let applied = match wanted.is_empty() {
        true => Ok(Vec::new()),
        false => async { Revisions::open(cluster).await?.applied(wanted).await }.await,
    };
    let no_record =
        "the current cluster has no record of what the controller last wrote to this instance";
    let applied = match applied {
        Ok(applied) => (applied.into_iter())
            .map(|one| one.ok_or_else(|| no_record.to_owned()))
            .collect(),
        Err(error) => vec![Err(format!("no cluster gave a base ({error})")); wanted.len()],
    };
    (wanted.iter().zip(applied))
        .map(|((_, theirs), applied)| theirs.base.clone().unwrap_or(applied).map(Base::Applied))
        .collect()
}

/// The objects of the same kinds and names in `base`. It reorders the items of `base`.
async fn from_files<'a>(
    base: &'a mut Inputs,
    inputs: &Inputs,
    wanted: &[(&Item, &Theirs)],
    from: From<'_>,
) -> anyhow::Result<Vec<Found<'a>>> {
    let (then, now) = (Scope::of(base)?, Scope::of(inputs)?);
    // Connect is asked again only about the keys that may have stood for something else.
    let unresolved = |old: &Item, (item, theirs): &(&Item, &Theirs)| -> Vec<RefKey> {
        let is_known = |key: &RefKey| {
            theirs.values.contains_key(key)
                && binding(old, key) == binding(item, key)
                && binding(old, &key.base()) == binding(item, &key.base())
                && then.agrees_on(key, &now)
        };
        keys(old).into_iter().filter(|key| !is_known(key)).collect()
    };
    let by_identity: HashMap<_, _> = wanted.iter().map(|one| (identity(one.0), one)).collect();
    let (mut lookups, mut named) = (HashSet::new(), HashSet::new());
    for old in &base.items {
        let Some(one) = by_identity.get(&identity(old)) else {
            continue;
        };
        let keys = unresolved(old, one);
        if !keys.is_empty() || old.connect_name() != one.0.connect_name() {
            lookups.insert(identity(old));
        }
        named.extend(keys.into_iter().map(|key| key.name));
    }
    let is_looked_up = |old: &Item| {
        lookups.contains(&identity(old))
            || named.contains(old.name())
            || (is_release(old) && !named.is_empty())
    };
    // Only the items to look up stay in `base` while the instance is asked, and they end up first.
    let mut others = base
        .items
        .extract_if(.., |old| !is_looked_up(old))
        .collect();
    let locations = match from {
        From::Instance { instance, .. } if !base.items.is_empty() => instance.locate(base).await?,
        _ => Vec::new(),
    };
    base.items.append(&mut others);

    let mut locations = locations.into_iter();
    let mut olds: HashMap<_, _> = base
        .items
        .iter()
        .map(|old| (identity(old), (old, locations.next())))
        .collect();
    let found = wanted.iter().map(|one @ (item, theirs)| {
        let (old, location) = olds
            .remove(&identity(item))
            .ok_or("--base has no object of that kind and name")?;
        let mut values = theirs.values.clone();
        if let Some(mut location) = location {
            let name = old.connect_name();
            if name != item.connect_name() && may_be_another(&location, theirs) {
                return Err(format!(
                    "in --base it stands for {name:?}, which is not the same {} in Connect",
                    old.noun()
                ));
            }
            for key in unresolved(old, one) {
                let unknown = values.contains_key(&key).then(|| UNKNOWN.to_owned());
                let value = location.refs.remove(&key).or(unknown);
                values.extend(value.map(|value| (key, value)));
            }
        }
        Ok(Base::File(old, values))
    });
    Ok(found.collect())
}

/// After a rename in Connect, the old name finds nothing, or the same resource by its owner tag.
fn may_be_another(old: &Location, theirs: &Theirs) -> bool {
    match &old.live {
        Some(live) => live.arn != theirs.arn,
        None => old.failure.is_some(),
    }
}

/// All in a set of files that gives keys their values, apart from each item's own `spec.refs`.
struct Scope {
    refs: BTreeMap<RefKey, String>,
    /// By name: the objects that have it, each with what it stands for in Connect.
    objects: HashMap<String, BTreeSet<(Identity, String)>>,
    /// The versions and aliases.
    releases: BTreeSet<(Identity, String)>,
}

impl Scope {
    fn of(inputs: &Inputs) -> anyhow::Result<Self> {
        let (mut objects, mut releases) = (HashMap::<_, BTreeSet<_>>::new(), BTreeSet::new());
        for item in &inputs.items {
            let meaning = match is_release(item) {
                true => item.header.to_value()["spec"].to_string(),
                false => item.connect_name().to_owned(),
            };
            let object = (identity(item), meaning);
            releases.extend(is_release(item).then(|| object.clone()));
            (objects.entry(item.name().to_owned()).or_default()).insert(object);
        }
        Ok(Self {
            refs: inputs.refs()?,
            objects,
            releases,
        })
    }

    /// Whether the key is sure to have one value in both.
    fn agrees_on(&self, key: &RefKey, other: &Self) -> bool {
        // A key with an alias may take its value from the entry without one.
        [key, &key.base()]
            .iter()
            .all(|key| self.refs.get(key) == other.refs.get(key))
            && self.objects.get(&key.name) == other.objects.get(&key.name)
            && (key.alias.is_none() || self.releases == other.releases)
    }
}

fn is_release(item: &Item) -> bool {
    matches!(item.header, Manifest::Version(_) | Manifest::Alias(_))
}

fn identity(item: &Item) -> Identity {
    let namespace = item.header.metadata().namespace.clone();
    (item.header.kind(), namespace, item.name().to_owned())
}

/// The keys that the item uses.
pub fn keys(item: &Item) -> Vec<RefKey> {
    match (&item.header, &item.doc) {
        (Manifest::Resource(object), _) => {
            object.kind.keys(&object.spec.fields).into_keys().collect()
        }
        (Manifest::Number(number), _) => number.spec.keys().map(Clone::clone).into(),
        (_, doc) => doc
            .iter()
            .flat_map(|doc| doc.references().into_keys())
            .collect(),
    }
}

fn binding<'a>(item: &'a Item, key: &RefKey) -> Option<&'a RefBinding> {
    item.header.common()?.refs.get(key)
}

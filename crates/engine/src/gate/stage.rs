//! What each key of a namespace stands for, once all that can be written has been.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use connectflow_connect::Entry;
use connectflow_flowdoc::RefKey;
use connectflow_manifest::{Redirects, Targets};

use super::Candidate;
use crate::{Object, ObjectId, Reason, spec::Body};

/// The objects of one namespace at one moment.
pub struct Stage {
    objects: HashMap<ObjectId, Arc<Object>>,
    by_key: HashMap<RefKey, Arc<Object>>,
    /// By parent: the objects that stand for its versions.
    versions: HashMap<ObjectId, Vec<Arc<Object>>>,
    targets: Targets,
    candidate: Option<(ObjectId, Option<i64>)>,
}

/// One content of one object, and where it is found.
#[derive(Clone, Debug)]
pub struct Source {
    pub object: Arc<Object>,
    /// Tells it from the object's other contents. It is the document's hash wherever that is known.
    pub hash: String,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Spec,
    LastApplied,
    Version(i64),
}

/// What a key stands for.
pub struct Choice {
    /// `None` if callers would find nothing there.
    pub source: Option<Source>,
    /// The objects whose specs decide that.
    pub through: Vec<ObjectId>,
}

impl Stage {
    pub fn new(objects: Vec<Arc<Object>>, candidate: Option<Candidate>) -> Self {
        let all = objects.into_iter();
        let all = all.chain(candidate.iter().map(|(object, _)| object.clone()));
        let objects: HashMap<_, _> = all.map(|object| (object.id.clone(), object)).collect();
        let (mut by_key, mut versions) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for object in objects.values() {
            if let Some(key) = key_of(object) {
                // Of two aliases with one name, references take the one that is in Connect.
                let rank = |it: &Object| (it.status.arn.is_none(), it.id.name.clone());
                let known = by_key.entry(key).or_insert_with(|| object.clone());
                if !Arc::ptr_eq(known, object) && rank(object) < rank(known) {
                    *known = object.clone();
                }
            } else if let Some(parent) = &object.spec.parent {
                let siblings = versions.entry(parent.clone()).or_default();
                siblings.push(object.clone());
            }
        }
        let names = by_key
            .iter()
            .map(|(key, it)| (key.clone(), it.spec.name.as_str()));
        Self {
            targets: Targets::new(names),
            objects,
            by_key,
            versions,
            candidate: candidate.map(|(object, version)| (object.id.clone(), version)),
        }
    }

    pub fn object(&self, id: &ObjectId) -> Option<&Arc<Object>> {
        self.objects.get(id)
    }

    /// Each key that names a resource of this namespace, with the resource's ARN.
    pub fn arns(&self) -> impl Iterator<Item = (&RefKey, &str)> {
        let all = self.by_key.iter();
        all.filter_map(|(key, object)| Some((key, object.status.arn.as_deref()?)))
    }

    /// What the object's `spec.refs` makes of its keys.
    pub fn redirects(&self, object: &Object) -> Redirects {
        let all = object.spec.references.iter();
        (self.targets).redirects(all.filter_map(|(key, it)| Some((key, it.binding.as_ref()?))))
    }

    /// The key to follow in content that the object wrote while `key` stood for `value`.
    pub fn written_key(&self, object: &Object, key: RefKey, value: &str) -> RefKey {
        let by_spec = self.redirects(object).follow(&key).clone();
        let has_object = self.by_key.contains_key(&key);
        let is_from_config_map = object.status.config_map_keys.contains(&key.to_string());
        if is_from_config_map || (by_spec == key && !has_object) {
            return by_spec;
        }
        // The spec may have bound the key anew since, so the value decides where it can.
        let mut all = self.arns();
        let found = all.find(|(_, arn)| Entry::id_in(arn) == Entry::id_in(value));
        found.map_or(by_spec, |(key, _)| key.clone())
    }

    /// What `key` stands for if the `held` objects stay as they are. `None` if no object has the key.
    pub fn choose<T>(&self, key: &RefKey, held: &BTreeMap<ObjectId, T>) -> Option<Choice> {
        let object = self.by_key.get(key)?;
        let stays = |object: &Object| held.contains_key(&object.id) || self.is_stopped(object);
        let mut through = vec![object.id.clone()];
        let Some(parent) = &object.spec.parent else {
            let source = self.own(object, stays(object));
            return Some(Choice { source, through });
        };
        let parent = self.objects.get(parent)?;
        let as_it_is = || Some(self.version(parent, object.status.version?));
        let source = match (&object.spec.body, &self.candidate) {
            _ if stays(object) => as_it_is(),
            // Its parent may have moved on, and what counts is the version that is about to be written.
            (_, Some((id, Some(number)))) if *id == object.id => {
                Some(self.version(parent, *number))
            }
            (Body::PointsAt(number), _) => Some(self.version(parent, *number)),
            (Body::FollowsVersion(id), _) => match self.objects.get(id) {
                Some(followed) if self.is_stopped(followed) => {
                    let number = followed.status.version.or(object.status.version);
                    number.map(|number| self.version(parent, number))
                }
                Some(followed) => {
                    let newest = self.own(parent, stays(parent));
                    let chosen = match &followed.spec.body {
                        Body::Versions { pin: Some(pin), .. } => {
                            let kept = self.numbered(parent).find(|(_, hash)| hash == pin);
                            let kept = kept.map(|(number, _)| self.version(parent, number));
                            kept.or_else(|| {
                                through.push(parent.id.clone());
                                newest.filter(|it| it.hash == *pin)
                            })
                        }
                        _ => {
                            through.push(parent.id.clone());
                            newest
                        }
                    };
                    chosen.or_else(as_it_is)
                }
                None => as_it_is(),
            },
            _ => as_it_is(),
        };
        Some(Choice { source, through })
    }

    /// The object's desired content or, if it `stays` as it is, what it last published.
    fn own(&self, object: &Arc<Object>, stays: bool) -> Option<Source> {
        let desired = match &object.spec.body {
            Body::Document(_) | Body::Fields { .. } | Body::LeadsTo(_) => {
                object.spec.sha256.as_ref()
            }
            _ => None,
        };
        let hash = if stays {
            let applied = object.status.applied.as_ref()?;
            match applied.content.as_ref()? {
                content if content.draft => content.published.as_ref()?,
                content => (applied.document_sha256.as_ref()).unwrap_or(&content.behaviour),
            }
        } else {
            desired?
        };
        // The hash does not cover `spec.refs`, which may be the very change that is held.
        let is_spec = Some(hash) == desired && (!stays || self.redirects(object).is_empty());
        Some(Source {
            object: object.clone(),
            hash: hash.clone(),
            place: match is_spec {
                true => Place::Spec,
                false => Place::LastApplied,
            },
        })
    }

    /// Whether something other than a test keeps its spec from reaching callers.
    fn is_stopped(&self, object: &Object) -> bool {
        // The candidate has got as far as the gate, whatever its last verdict was.
        if matches!(&self.candidate, Some((id, _)) if *id == object.id) {
            return false;
        }
        let stops = |reason: Reason| match reason {
            // Held before it could take its resource back, it has only its spec to say what is live.
            Reason::Held => object.status.applied.is_some(),
            _ => reason.is_stalled() && reason != Reason::TestFailed,
        };
        let spec = &object.spec;
        spec.policies.suspend
            || !spec.publish
            || spec.error.is_some()
            || spec.lint_errors.is_some()
            || object.unreadable().is_some()
            || object.reason().is_some_and(stops)
    }

    /// The number of each version of `parent` whose document is known, with that document's hash.
    fn numbered(&self, parent: &Object) -> impl Iterator<Item = (i64, &str)> {
        let objects = self.versions.get(&parent.id).into_iter().flatten();
        let entries = objects.flat_map(|object| &object.status.history);
        entries.map(|entry| (entry.version, entry.document_sha256.as_str()))
    }

    fn version(&self, parent: &Arc<Object>, number: i64) -> Source {
        let known = self.numbered(parent).find(|(it, _)| *it == number);
        // The same document may have been bound in another way when the version was cut.
        let known = known.filter(|_| self.redirects(parent).is_empty());
        let hash = known.map_or_else(|| format!("version {number}"), |(_, hash)| hash.into());
        let nearer = [self.own(parent, false), self.own(parent, true)];
        let nearer = nearer.into_iter().flatten().find(|it| it.hash == hash);
        nearer.unwrap_or(Source {
            object: parent.clone(),
            hash,
            place: Place::Version(number),
        })
    }
}

/// The key by which content names the object's resource.
fn key_of(object: &Object) -> Option<RefKey> {
    if let Body::LeadsTo(_) = object.spec.body {
        return object.spec.subject.clone();
    }
    let named = object.spec.parent.as_ref().unwrap_or(&object.id);
    let descriptor = named.kind.descriptor();
    let key = RefKey::new(descriptor.ref_type?, &named.name);
    match object.spec.parent {
        None => Some(key),
        Some(_) => (descriptor.aliases == Some(object.id.kind)).then(|| RefKey {
            alias: Some(object.spec.name.clone()),
            ..key
        }),
    }
}

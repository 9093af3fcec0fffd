//! What the instance's listings say of a name or a value.

use std::sync::Arc;

use connectflow_connect::{Entry, blank_reference, function_arn};
use connectflow_flowdoc::{RefKey, RefType, slug};
use connectflow_manifest::binding::{qualified, split_qualifier};
use itertools::Itertools;

use super::lookup::{missing, must_be_bound, unread};
use super::{Resolver, Want};
use crate::{
    Object, Reason, Verdict,
    listings::{Listed, Listing},
    world::Topic,
};

const NEAR_ENOUGH: f64 = 0.8;
const NEAR_MATCHES: usize = 3;
const BINDINGS: &str = "spec.refs or the ConfigMap connectflow-refs";

impl Resolver<'_> {
    /// Why a call would fail at this value: it is blank, gone, or not associated with the instance.
    pub(super) fn dead_end(&self, key: &RefKey, value: &str) -> Option<Verdict> {
        let say = |what: String| {
            missing(format!(
                "it is {what}; bind it to something that the instance has, in spec.refs or as {} \
                 in the ConfigMap connectflow-refs",
                key.config_map_key()
            ))
        };
        if let Some(what) = blank_reference(key.ref_type, value) {
            return Some(say(what));
        }
        let what = self.instance.if_unlisted(key.ref_type, value)?;
        let listed = Listed::from(key.ref_type);
        if let Some(Some(_)) = self.answers.get(&Want::Holdings(listed.clone())) {
            return None;
        }
        self.view.listen(&Topic::Listing(listed.clone()));
        let since = self.me.is_reconcile_requested().then_some(self.since);
        if (self.listings.cached(&listed, since)).is_some_and(|it| it.holds(value)) {
            return None;
        }
        let Some(listing) = self.listings.cached(&listed, Some(self.since)) else {
            self.wants.borrow_mut().insert(Want::Holdings(listed));
            return None;
        };
        (!listing.holds(value)).then(|| {
            self.view.listen(&Topic::MissingFrom(listed));
            say(what)
        })
    }

    pub(super) fn in_inventory(
        &self,
        from: &Object,
        key: &RefKey,
        name: Option<&str>,
    ) -> Result<String, Verdict> {
        if !Entry::is_listed(key.ref_type) {
            return Err(must_be_bound(key, "Connect lists no names for this type"));
        }
        let (place, by_slug) = ((key.ref_type.into(), key.ref_type.as_str()), name.is_none());
        self.choose(from, key, place, name.unwrap_or(&key.name), by_slug)
    }

    /// The ARN that an object's resource would have if it adopted the one with its name.
    pub(super) fn namesake(&self, object: &Object) -> Option<String> {
        let listing = self.fresh(&Listed::Collection(object.id.kind.collection()?.clone()))?;
        let named = listing.named(&object.spec.name).into_iter();
        Some(named.exactly_one().ok()?.arn.clone())
    }

    pub(super) fn choose(
        &self,
        from: &Object,
        key: &RefKey,
        (listed, noun): (Listed, &str),
        name: &str,
        by_slug: bool,
    ) -> Result<String, Verdict> {
        self.view.listen(&Topic::Listing(listed.clone()));
        // What is live already can do no new harm, so any listing will do for it.
        if let Some(listing) = self.listings.cached(&listed, None)
            && let [(_, arn)] = &candidates(&listing, key, name, by_slug)[..]
            && from.status.refs.get(&key.to_string()) == Some(arn)
            && !from.is_reconcile_requested()
        {
            return Ok(arn.clone());
        }
        let listing = self.fresh(&listed).ok_or_else(unread)?;
        match &candidates(&listing, key, name, by_slug)[..] {
            [(_, arn)] => Ok(arn.clone()),
            [] => {
                self.view.listen(&Topic::MissingFrom(listed));
                let unused = from.spec.unused_refs.iter().take(NEAR_MATCHES);
                let hint = |key| format!("; spec.refs has {key}, which no action uses");
                let (near, unused) = (near_matches(&listing, name), unused.map(hint).join(""));
                Err(missing(format!(
                    "no {noun} is named \"{name}\"{near}; create it, or bind the key in {BINDINGS}{unused}"
                )))
            }
            several => {
                let mut each = (several.iter()).map(|(name, arn)| format!("\"{name}\" ({arn})"));
                let each = each.join(" or ");
                let message = format!("it could be {each}; choose one in {BINDINGS}");
                Err(Reason::InvalidSpec.because(message))
            }
        }
    }

    fn fresh(&self, listed: &Listed) -> Option<Arc<Listing>> {
        let listing = self.listings.cached(listed, Some(self.since));
        if listing.is_none() {
            (self.wants.borrow_mut()).insert(Want::Listing(listed.clone()));
        }
        listing
    }
}

/// The exact name, or else the names whose slug it is, each with its ARN and the key's version or alias.
fn candidates(listing: &Listing, key: &RefKey, name: &str, by_slug: bool) -> Vec<(String, String)> {
    let (name, qualifier) = split_qualifier(key, Some(name));
    let name = name.unwrap_or_default();
    let mut found = listing.named(name);
    if found.is_empty() && by_slug {
        found = listing.with_slug(name);
    }
    let is_listed = |arn: &str| found.iter().any(|other| other.arn == arn);
    let arn = |entry: &Entry| match (key.ref_type, qualifier) {
        (_, Some(qualifier)) => qualified(&entry.arn, qualifier),
        // An instance may list a function both by itself and by its aliases.
        (RefType::Lambda, None) if is_listed(function_arn(&entry.arn)) => {
            function_arn(&entry.arn).to_owned()
        }
        _ => entry.arn.clone(),
    };
    let entries = found.iter().map(|entry| (entry.name.clone(), arn(entry)));
    entries.unique_by(|(_, arn)| arn.clone()).collect()
}

fn near_matches(listing: &Listing, name: &str) -> String {
    let wanted = slug(name);
    let names = listing.entries.iter().map(|entry| &entry.name);
    let scored = names.map(|name| (strsim::jaro_winkler(&slug(name), &wanted), name));
    let near = scored.filter(|(score, _)| *score >= NEAR_ENOUGH);
    let near = near.k_smallest_by(NEAR_MATCHES, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    match near.map(|(_, name)| format!("\"{name}\"")).join(", ") {
        names if names.is_empty() => names,
        names => format!(" (near matches: {names})"),
    }
}

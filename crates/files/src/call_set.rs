//! The items of one namespace, as the simulator runs them.

mod aliases;
mod never;

use std::collections::{BTreeMap, HashMap};

use connectflow_flowdoc::{RefKey, RefType};
use connectflow_manifest::{
    AliasSpec, Manifest, PhoneNumberAssociationSpec, Redirects, ResourceObject, Targets,
};
use connectflow_simulator::{Flow, Hours, Place, Set};
use itertools::Itertools;
use rayon::prelude::*;

use crate::{Diagnostic, Item, Severity, TestItem};

/// All that a call in one namespace can go through, and the tests of such calls.
pub struct CallSet<'a> {
    pub namespace: Option<&'a str>,
    pub set: Set,
    pub tests: Vec<&'a TestItem>,
    /// An error for each item whose key an earlier one has. Calls go through the earlier one.
    pub clashes: Vec<Diagnostic>,
    by_key: HashMap<RefKey, &'a Item>,
    /// Each alias that has an object, and whether its content is in the files.
    aliases: BTreeMap<RefKey, bool>,
}

impl<'a> CallSet<'a> {
    /// One set for each namespace. What names none joins the only one that is named, if only one is.
    pub fn all(items: &'a [Item], tests: &'a [TestItem]) -> Vec<Self> {
        let of_item = |item: &'a Item| item.header.metadata().namespace.as_deref();
        let named = (items.iter().filter_map(of_item))
            .chain(tests.iter().filter_map(|test| test.namespace.as_deref()));
        let only = named.dedup().exactly_one().ok();
        let mut groups = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for item in items {
            groups
                .entry(of_item(item).or(only))
                .or_default()
                .0
                .push(item);
        }
        for test in tests {
            let namespace = test.namespace.as_deref().or(only);
            groups.entry(namespace).or_default().1.push(test);
        }
        let sets = groups.into_iter();
        sets.map(|(namespace, (items, tests))| Self::new(namespace, &items, tests))
            .collect()
    }

    fn new(namespace: Option<&'a str>, items: &[&'a Item], tests: Vec<&'a TestItem>) -> Self {
        let mut this = Self {
            namespace,
            set: Set::default(),
            tests,
            clashes: Vec::new(),
            by_key: HashMap::new(),
            aliases: BTreeMap::new(),
        };
        let targets = Targets::new(
            items
                .iter()
                .filter_map(|it| Some((key(it)?, it.connect_name()))),
        );
        let compile = |item: &&Item| {
            let (doc, redirects) = (item.doc.as_deref()?, redirects(item, &targets));
            Some(match redirects.is_empty() {
                true => Flow::compile(doc),
                false => Flow::compile(&redirects.apply(doc.clone())),
            })
        };
        let flows: Vec<_> = items.par_iter().map(compile).collect();
        for (&item, flow) in items.iter().zip(flows) {
            match (flow, &item.header) {
                (Some(flow), _) if this.takes(flow.key(), item) => this.set.add_flow(flow),
                (None, Manifest::Resource(object)) => this.add_resource(item, object, &targets),
                (None, Manifest::Number(number)) => this.add_number(item, &number.spec, &targets),
                _ => {}
            }
        }
        let pins: HashMap<_, _> = (items.iter())
            .filter_map(|item| match &item.header {
                Manifest::Version(it) => Some((
                    (it.spec.parent.key(), item.name()),
                    it.spec.document_sha256.as_deref(),
                )),
                _ => None,
            })
            .collect();
        for item in items {
            if let Manifest::Alias(alias) = &item.header {
                this.add_alias(&alias.spec, &pins);
            }
        }
        this
    }

    /// Whether `item` is the first with this key.
    fn takes(&mut self, key: &RefKey, item: &'a Item) -> bool {
        let first = *self.by_key.entry(key.clone()).or_insert(item);
        let is_first = std::ptr::eq(first, item);
        if !is_first {
            let message = format!("{key} is also defined in {}", first.source.name);
            let help = "a call can go through only one: give the files of one environment";
            self.clashes.push(item.error(None, message).help(help));
        }
        is_first
    }

    fn add_resource(&mut self, item: &'a Item, object: &ResourceObject, targets: &Targets) {
        let name = item.name();
        let fields =
            || redirects(item, targets).apply_to_fields(object.kind, object.spec.fields.clone());
        let ref_type = object.kind.model().ref_type;
        match ref_type.filter(|ref_type| self.takes(&RefKey::new(*ref_type, name), item)) {
            // Lint says what is wrong with hours that cannot be read, and a call asks for a mock.
            Some(RefType::Hours) => {
                if let Ok(hours) = Hours::from_value(&fields().into()) {
                    self.set.add_hours(name, hours);
                }
            }
            Some(RefType::Queue) => self.set.add_queue(name, item.connect_name(), &fields()),
            _ => {}
        }
    }

    fn add_number(&mut self, item: &'a Item, spec: &PhoneNumberAssociationSpec, targets: &Targets) {
        if self.takes(&spec.phone_number_id, item) {
            let flow = redirects(item, targets)
                .follow(&spec.contact_flow_id)
                .clone();
            self.set.add_number(&spec.phone_number_id.name, flow);
        }
    }

    /// An alias whose content is in no file is left out, so that the transcript says what ran instead.
    fn add_alias(&mut self, alias: &AliasSpec, pins: &HashMap<(RefKey, &str), Option<&str>>) {
        let parent = alias.parent.key();
        let doc = self.item(&parent).and_then(|item| item.doc.as_ref());
        let followed = alias.version_ref.as_ref();
        let pin = followed.and_then(|it| pins.get(&(parent.clone(), it.name.as_str())));
        let is_current =
            |pin: &Option<&str>| pin.is_none_or(|it| doc.is_some_and(|doc| it == doc.sha256()));
        let flow = self
            .set
            .flow(&parent)
            .filter(|_| pin.is_some_and(is_current))
            .cloned();
        self.aliases.insert(alias.key(), flow.is_some());
        if let Some(flow) = flow {
            self.set.add_alias(alias.key(), flow);
        }
    }

    /// The item that this key stands for, without its alias.
    pub fn item(&self, key: &RefKey) -> Option<&'a Item> {
        self.by_key.get(&key.base()).copied()
    }

    /// The key of a flow or module, if it is in this set.
    pub fn key_of(&self, item: &Item) -> Option<RefKey> {
        let key = key(item)?;
        std::ptr::eq(self.item(&key)?, item).then_some(key)
    }

    /// A diagnostic at the action of a flow or module of this set.
    pub fn diagnostic(
        &self,
        severity: Severity,
        place: &Place,
        message: impl Into<String>,
    ) -> Diagnostic {
        match self.item(place.flow()) {
            Some(item) => item.diagnostic(severity, Some(place.action()), message),
            None => Diagnostic::new(severity, message),
        }
    }
}

fn key(item: &Item) -> Option<RefKey> {
    let ref_type = match &item.header {
        Manifest::Resource(object) => object.kind.model().ref_type?,
        _ => item.noun().parse().ok()?,
    };
    Some(RefKey::new(ref_type, item.name()))
}

fn redirects(item: &Item, targets: &Targets) -> Redirects {
    // In other formats, such as an export, a binding only records what the key was made from.
    let common = item.header.common().filter(|_| item.format().has_policies);
    targets.redirects(common.into_iter().flat_map(|it| &it.refs))
}

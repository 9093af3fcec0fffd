//! Folds live content into a document, and changes no more of it than has to change.

use std::collections::{BTreeMap, HashMap, HashSet};

use connectflow_flowdoc::behaviour::{self, Behaviour, Change};
use connectflow_flowdoc::edit::NOTES;
use connectflow_flowdoc::import::{
    Binding, Directory, Imported, Options, Origin, import, with_digest,
};
use connectflow_flowdoc::{Action, FlowDoc, Map, RefKey, render};
use connectflow_manifest::RefBinding;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::Item;
use crate::edit::pair::Renames;
use crate::edit::respell::respell_object;

/// Folds contents into the documents of one item, with one key for each ARN in all of them.
pub struct Folder {
    directory: Directory,
    values: BTreeMap<RefKey, String>,
    new_keys: BTreeMap<RefKey, Binding>,
    /// The keys that the file binds, used or not, each with its meaning if that is known.
    bound: BTreeMap<RefKey, Option<RefBinding>>,
    has_designer_data: bool,
}

impl Folder {
    pub fn new(directory: Directory, item: &Item) -> Self {
        let addressed = item.sidecar().unwrap_or_default().refs.into_keys();
        let addressed = addressed.filter_map(|key| Some((key.parse().ok()?, None)));
        let refs = item.header.common().into_iter().flat_map(|it| &it.refs);
        let refs = refs.map(|(key, binding)| (key.clone(), Some(binding.clone())));
        Self {
            bound: addressed.chain(refs).collect(),
            directory,
            values: BTreeMap::new(),
            new_keys: BTreeMap::new(),
            has_designer_data: item.format().has_designer_data,
        }
    }

    /// Says what a key of the documents stands for.
    pub fn assign(&mut self, key: &RefKey, value: String) {
        self.directory.assign(key.clone(), &key.name, &value);
        self.values.insert(key.clone(), value);
    }

    /// The keys that were made for what no assigned key stands for.
    pub fn new_keys(self) -> BTreeMap<RefKey, Binding> {
        self.new_keys
    }

    /// `mine`, changed so that it behaves as `live` does, with the positions that `live` has.
    pub fn fold(&mut self, mine: &FlowDoc, live: &Value) -> Result<FlowDoc, String> {
        let sent = self.render(mine)?;
        if sent == *live {
            return Ok(mine.clone());
        }
        // Read back in the same way as the live content, the two differ only by what was edited.
        let (base, theirs) = (self.import(&sent, mine)?, self.import(live, mine)?);
        let behaviour = Behaviour::of(live);
        let changes = behaviour::diff(&Behaviour::of(&sent), &behaviour);
        let changes = (changes.into_iter()).into_group_map_by(|change| change.action.clone());

        let mut doc = mine.clone();
        doc.content.actions = actions(mine, &base, &theirs, &changes);
        (doc.content.start_action).clone_from(&theirs.content.start_action);
        let mut of_whole = changes.get(&None).into_iter().flatten();
        if of_whole.any(|change| change.field.starts_with("Settings")) {
            let settings = [mine, &base, &theirs].map(|side| &side.content.settings);
            doc.content.settings = Some(respell_maps(settings));
        }
        doc.layout.extend(theirs.layout.clone());
        let result = self.render(&doc)?;
        if let Some(change) = behaviour::diff(&Behaviour::of(&result), &behaviour).first() {
            return Err(format!("the document cannot hold this edit: {change}"));
        }
        if self.has_designer_data {
            // Rendering keeps the designer's copies of parameters in step, so those need no edit.
            doc.content.metadata = designer([mine, &self.import(&result, mine)?, &theirs]);
        }
        Ok(doc)
    }

    /// Whether the document behaves as `live` does.
    pub fn behaves_as(&self, doc: &FlowDoc, live: &Value) -> bool {
        let sent = self.render(doc).map(|sent| Behaviour::of(&sent));
        sent.is_ok_and(|sent| behaviour::diff(&sent, &Behaviour::of(live)).is_empty())
    }

    fn render(&self, doc: &FlowDoc) -> Result<Value, String> {
        render(doc, &self.values).map_err(|error| error.to_string())
    }

    fn import(&mut self, content: &Value, like: &FlowDoc) -> Result<FlowDoc, String> {
        let imported = import_like(like, content, &self.directory)?;
        let mut is_renamed = false;
        for (mut key, mut binding) in imported.bindings {
            if self.values.contains_key(&key) {
                continue;
            }
            while self.means_another(&key, &binding) {
                key.name = with_digest(&key.name, &binding.value);
                is_renamed = true;
                if key.alias.is_some() {
                    binding.origin = Origin::Arn;
                }
            }
            self.assign(&key, binding.value.clone());
            self.new_keys.insert(key, binding);
        }
        match is_renamed {
            true => Ok(import_like(like, content, &self.directory)?.doc),
            false => Ok(imported.doc),
        }
    }

    /// Whether the file's own bindings may give the key another value.
    fn means_another(&self, key: &RefKey, binding: &Binding) -> bool {
        // A key with an alias may take its value from the entry without one.
        match self.bound.get(key).or(self.bound.get(&key.base())) {
            None => false,
            Some(Some(RefBinding::Name(name))) => {
                binding.origin != Origin::Listed { name: name.clone() }
            }
            Some(Some(RefBinding::Value(value))) => *value != binding.value,
            Some(None) => true,
        }
    }
}

fn import_like(like: &FlowDoc, content: &Value, directory: &Directory) -> Result<Imported, String> {
    let options = Options {
        name: Some(like.name.clone()),
        connect_type: Some(like.connect_type),
        directory: Some(directory),
        ..Options::default()
    };
    import(content, &options).map_err(|error| error.to_string())
}

/// The sides are mine, what it renders as, and theirs.
fn designer(sides @ [mine, ..]: [&FlowDoc; 3]) -> Option<Map> {
    let mut designer = respell_maps(sides.map(|side| &side.content.metadata));
    let own = mine.content.metadata.as_ref();
    if own.is_none_or(|own| own.keys().all(|key| key == NOTES)) {
        // One save in the console adds data to every block. A flow that was written by hand stays so.
        designer.retain(|key, notes| key == NOTES && (own.is_some() || *notes != json!([])));
    }
    Some(designer).filter(|designer| !designer.is_empty())
}

/// In the order of `mine`.
fn actions(
    mine: &FlowDoc,
    base: &FlowDoc,
    theirs: &FlowDoc,
    changes: &HashMap<Option<String>, Vec<Change>>,
) -> Vec<Action> {
    let kept = mine
        .content
        .actions
        .iter()
        .zip(&base.content.actions)
        .filter_map(|(mine, base)| {
            let theirs = theirs.content.action(&mine.id)?;
            Some(match changes.get(&Some(mine.id.clone())) {
                Some(changes) => edited(mine, base, theirs, changes),
                None => mine.clone(),
            })
        });
    let mut actions = kept.collect_vec();
    let known: HashSet<&str> = mine
        .content
        .actions
        .iter()
        .map(|action| action.id.as_str())
        .collect();
    let added = theirs
        .content
        .actions
        .iter()
        .filter(|action| !known.contains(action.id.as_str()))
        .cloned();
    place_added(&mut actions, added.collect());
    actions
}

/// Lists each new action after the first that leads to it.
pub fn place_added(actions: &mut Vec<Action>, mut added: Vec<Action>) {
    while !added.is_empty() {
        let leader = |new: &Action| {
            actions
                .iter()
                .position(|old| old.transitions.targets().contains(&new.id.as_str()))
        };
        let led = added
            .iter()
            .enumerate()
            .find_map(|(which, new)| Some((which, leader(new)? + 1)));
        let (which, place) = led.unwrap_or((0, actions.len()));
        actions.insert(place, added.remove(which));
    }
}

/// The console also spells out defaults and reorders errors; neither is taken.
fn edited(mine: &Action, base: &Action, theirs: &Action, changes: &[Change]) -> Action {
    if mine.action_type != theirs.action_type {
        return theirs.clone();
    }
    let is_touched = |key: &str| {
        changes
            .iter()
            .filter_map(|change| change.field.strip_prefix("Parameters"))
            .any(|rest| {
                rest.is_empty()
                    || rest[1..]
                        .strip_prefix(key)
                        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            })
    };
    let keys = base
        .parameters
        .keys()
        .chain(theirs.parameters.keys())
        .unique();
    let wanted = keys.filter_map(|key| {
        let side = if is_touched(key) { theirs } else { base };
        Some((key.clone(), side.parameters.get(key)?.clone()))
    });
    let mut action = Action {
        parameters: respell_object(
            &mine.parameters,
            &base.parameters,
            &wanted.collect(),
            &Renames::default(),
        ),
        ..theirs.clone()
    };
    let old_errors = &mine.transitions.errors;
    action.transitions.errors.sort_by_key(|error| {
        old_errors
            .iter()
            .position(|old| old.error_type == error.error_type)
            .unwrap_or(usize::MAX)
    });
    if base.transitions.conditions == theirs.transitions.conditions {
        action
            .transitions
            .conditions
            .clone_from(&mine.transitions.conditions);
    }
    action
}

fn respell_maps(sides: [&Option<Map>; 3]) -> Map {
    let [mine, base, theirs] = sides.map(|map| map.clone().unwrap_or_default());
    respell_object(&mine, &base, &theirs, &Renames::default())
}

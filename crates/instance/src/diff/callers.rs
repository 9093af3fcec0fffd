//! What callers get once the files are applied, beside what they get from the instance now.

use std::collections::BTreeMap;

use connectflow_connect::number_flow;
use connectflow_diff::{Callers, State};
use connectflow_engine::Preview;
use connectflow_files::Item;
use connectflow_flowdoc::RefKey;
use connectflow_flowdoc::import::{Directory, Options, import};
use connectflow_manifest::Manifest;

use super::entry::{key_of, parsed, state, with_keys};

/// `previews` are those of `items`.
pub fn callers(items: &[Item], previews: &[Preview]) -> Callers {
    let differs =
        |preview: &Preview| !matches!(state(preview), State::Unchanged | State::Unreadable);
    if !previews.iter().any(differs) {
        return Callers::default();
    }
    let pairs = || items.iter().zip(previews);
    // Live content may name an object that its file no longer does.
    let (mut objects, mut arns) = (Directory::default(), BTreeMap::new());
    for (item, preview) in pairs() {
        if let (Ok(ref_type), Some(live)) = (item.noun().parse(), &preview.live) {
            objects.assign(RefKey::new(ref_type, item.name()), &live.name, &live.arn);
            arns.insert(RefKey::new(ref_type, item.name()), live.arn.clone());
        } else if let (Manifest::Alias(alias), Some(live)) = (&item.header, &preview.live) {
            arns.insert(alias.spec.key(), live.arn.clone());
        }
    }
    let objects = objects.into();
    let live = pairs().filter_map(|(item, preview)| {
        match differs(preview) && preview.wanted.is_some() && !item.is_draft() {
            true => as_live(item, preview, Directory::over(&objects), &arns),
            false => Some(item.clone()),
        }
    });
    Callers::between(&Vec::from_iter(live), items)
}

/// The item with the content that is published, if any is. `arns` are those of the objects.
fn as_live(
    item: &Item,
    preview: &Preview,
    mut keys: Directory,
    arns: &BTreeMap<RefKey, String>,
) -> Option<Item> {
    let (content, mut item) = (preview.live.as_ref()?.published.as_ref()?, item.clone());
    if let Manifest::Resource(object) = &mut item.header {
        object.spec.fields = with_keys(object.kind, Some(content), &preview.refs);
    } else if let Manifest::Number(number) = &mut item.header {
        let id = number_flow(content)?;
        let key = key_of(&id, &preview.refs).or_else(|| key_of(&id, arns))?;
        number.spec.contact_flow_id = key.clone();
    } else if let Some(doc) = &mut item.doc {
        for (key, value) in &preview.refs {
            keys.assign(key.clone(), &key.name, value);
        }
        let options = Options {
            name: Some(doc.name.clone()),
            connect_type: Some(doc.connect_type),
            directory: Some(&keys),
            ..Options::default()
        };
        *doc = import(&parsed(content), &options).ok()?.doc.into();
    }
    Some(item)
}

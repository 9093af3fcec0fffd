//! flow-as-code keeps a flow twice: as `NAME.flowdoc.json`, and as its companion, which is either
//! `NAME.flow.tf` or `NAME.flow.ts`. The companion holds more, and stands for both.

use std::collections::HashMap;
use std::path::Path;

use connectflow_flowdoc::FlowDoc;
use itertools::Itertools;

use crate::{Diagnostic, Inputs, Item};

const SUFFIXES: [&str; 2] = [".flow.tf", crate::codec::typescript::SUFFIX];

/// The file's name without the suffix, if it is a companion's.
pub fn stem(name: &str) -> Option<&str> {
    SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix))
}

/// A note, if a companion of this name would be written beside the other kind.
pub fn rival(directory: &Path, name: &str) -> Option<Diagnostic> {
    let stem = stem(name)?;
    let mut others = SUFFIXES.iter().filter(|suffix| !name.ends_with(*suffix));
    let other = directory.join(format!("{stem}{}", others.next()?));
    let message = format!(
        "remove {}: a flow with two sources is refused",
        other.display()
    );
    other.exists().then(|| Diagnostic::note(message))
}

/// Leaves one item for each flow, and refuses a flow whose files disagree.
pub fn pair(inputs: &mut Inputs) {
    let own_stem = |item: &Item| stem(&item.source.name).map(str::to_owned);
    let mut files = HashMap::new();
    let mut twice = Vec::new();
    inputs.items.retain(|item| {
        let Some(stem) = own_stem(item) else {
            return true;
        };
        let first = files
            .entry(stem)
            .or_insert_with(|| item.source.name.clone());
        if *first != item.source.name {
            let message = format!(
                "{first} and {} are two sources of one flow",
                item.source.name
            );
            let help = "remove the one that you do not keep up";
            twice.push(item.error(None, message).code("two-companions").help(help));
        }
        *first == item.source.name
    });
    inputs.unreadable.append(&mut twice);

    let paired = |item: &Item| {
        let stem = item.source.name.strip_suffix(".flowdoc.json")?;
        files.contains_key(stem).then(|| stem.to_owned())
    };
    let documents = inputs
        .items
        .extract_if(.., |item| paired(item).is_some())
        .collect_vec();
    let places = (0..inputs.items.len()).into_group_map_by(|at| own_stem(&inputs.items[*at]));
    let hash = |item: &Item| item.doc.as_deref().map(FlowDoc::sha256);
    for document in documents {
        // A .flow.ts may export other flows too.
        let candidates = places.get(&paired(&document)).into_iter().flatten();
        let Some(&at) = candidates.find_or_first(|at| inputs.items[**at].name() == document.name())
        else {
            continue;
        };
        let item = &mut inputs.items[at];
        if hash(&document) != hash(item) {
            let problem = document.error(
                None,
                format!("this document and {} differ", item.source.name),
            );
            let help = "convert the newer one into the other, or name only that one";
            inputs.unreadable.push(problem.help(help));
        }
        item.companion = Some(Box::new(document));
    }
}

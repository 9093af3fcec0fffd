//! Changes to the flows and modules of the flowascode provider.

mod outline;
mod splice;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use connectflow_flowdoc::catalog;
use connectflow_hcl::{File, Object, Provider, Spelling, format};
use rayon::prelude::*;

use self::splice::Splicer;
use crate::edit::layout::Part;
use crate::edit::{Change, Edited, dropped_comment, with_edits};
use crate::{Diagnostic, Item, Source};

/// Only the text of each changed resource is touched, so no other object can change.
pub fn patch(source: &Arc<Source>, changes: &[&Change]) -> Result<Edited, Diagnostic> {
    let (blocks, comments) = outline::of_file(&source.text);
    let patched = changes.par_iter().map(|change| {
        let at = change
            .item
            .places
            .head
            .as_ref()
            .map_or(0, |head| head.start);
        let block = blocks.get(blocks.partition_point(|block| block.span.end <= at));
        let block = block.ok_or_else(|| change.refusal("it has no file"))?;
        let (text, dropped) =
            resource(source, block, &comments, change).map_err(|cause| change.refusal(cause))?;
        Ok(((block.span.clone(), text), dropped))
    });
    let patched: Vec<Result<_, Diagnostic>> = patched.collect();
    let (edits, dropped): (Vec<_>, Vec<_>) = patched.into_iter().collect::<Result<_, _>>()?;
    let dropped = dropped.into_iter().flatten();
    Ok(Edited {
        source: Arc::clone(source),
        text: with_edits(&source.text, 0..source.text.len(), edits),
        warnings: dropped.map(|span| dropped_comment(source, span)).collect(),
    })
}

/// The new text of the resource, and the comments that went.
fn resource(
    source: &Arc<Source>,
    block: &Part,
    comments: &[Range<usize>],
    change: &Change,
) -> Result<(String, Vec<Range<usize>>), String> {
    let (old, _) = change.documents()?;
    let mut spelling = Spelling {
        has_start: block.children.iter().any(|part| is(part, "start")),
        ..Spelling::default()
    };
    // The provider that the file is written for is known only by what the file uses.
    let mut is_next = old
        .references()
        .keys()
        .any(|key| !key.ref_type.in_provider_0_1());
    let actions = block.children.iter().filter(|part| is(part, "action"));
    for (written, action) in actions.zip(&old.content.actions) {
        if written.children.iter().any(|part| is(part, "generic")) {
            spelling.generic.insert(action.id.clone());
        } else {
            is_next |=
                catalog::typed(&action.action_type).is_some_and(|spec| !spec.in_provider_0_1);
        }
    }
    let provider = if is_next {
        Provider::Next
    } else {
        Provider::Released
    };
    let before = spell(change.item, provider, &spelling)?;
    let still_generic = spelling
        .generic
        .iter()
        .filter_map(|id| change.renames.now(id));
    spelling.generic = still_generic.map(str::to_owned).collect();
    let after = spell(&change.outcome(), provider, &spelling)?;
    let [before_block, after_block] = [&before, &after].map(|text| {
        outline::of_file(text)
            .0
            .into_iter()
            .next()
            .unwrap_or_default()
    });

    let written = format!("{}\n", &source.text[block.span.clone()]);
    let is_formatted = format(&written) == written;
    let attempt = |is_cautious| {
        let mut splicer = Splicer {
            text: &source.text,
            comments,
            before: &before,
            after: &after,
            renames: &change.renames,
            is_cautious,
            dropped: Vec::new(),
        };
        let mut text = splicer.change(block, &before_block, &after_block);
        // A resource that passed `terraform fmt -check` still does.
        if is_formatted {
            text = format(&text).trim_end().to_owned();
        }
        confirm(source, &text, change).map(|()| (text, splicer.dropped))
    };
    attempt(false).or_else(|_| attempt(true))
}

fn is(part: &Part, key: &str) -> bool {
    part.key.as_deref() == Some(key)
}

fn spell(item: &Item, provider: Provider, spelling: &Spelling) -> Result<String, String> {
    match item
        .to_terraform()
        .map_err(|problem| problem.message.clone())?
    {
        Object::Flow(flow) => connectflow_hcl::write_resource(&flow, provider, spelling)
            .map(|written| written.text)
            .map_err(|refusal| refusal.0.join("; ")),
        _ => Err("it has no actions".to_owned()),
    }
}

fn confirm(source: &Arc<Source>, resource: &str, change: &Change) -> Result<(), String> {
    // A heredoc holds the line endings of its file.
    let is_crlf = source.as_saved().len() > source.text.len();
    let text = &format!("{resource}\n").replace('\n', if is_crlf { "\r\n" } else { "\n" });
    let path = source.path.as_deref().unwrap_or(Path::new("-"));
    let root = connectflow_hcl::read(&[File { path, text }], &|_| Err(String::new()));
    let Some(found) = root.objects.into_iter().next() else {
        let errors = root
            .problems
            .into_iter()
            .filter(|problem| problem.is_error());
        return Err(itertools::join(errors.map(|problem| problem.message), "; "));
    };
    let reread = Item::from_terraform(found, source);
    change.confirm(reread.doc.as_deref())?;
    let [found, wanted] = [&reread.header, &change.header].map(|header| {
        header
            .document()
            .map(|spec| (&spec.common.tags, spec.state))
    });
    (found == wanted)
        .then_some(())
        .ok_or_else(|| "its tags or state cannot be changed in place".to_owned())
}

//! Readable ids for the actions that nobody named in the console.

use std::collections::{HashMap, HashSet};

use heck::ToKebabCase;
use itertools::Itertools;

use super::keys::is_uuid;
use super::names::first_free;
use super::rewrite_strings;
use crate::{Action, FlowDoc, MAX_ID_CHARS, slug};

const WORDS: usize = 4;

pub(super) fn make_readable(doc: &mut FlowDoc) {
    let content = &mut doc.content;
    // An id that a parameter mentions, as `$.Loop.<id>.Index` does, has to stay.
    let mut mentioned = String::new();
    for action in &content.actions {
        action.visit_strings(&mut |text| mentioned.push_str(text));
    }
    let targets = content
        .actions
        .iter()
        .flat_map(|action| action.transitions.targets());
    let ids = content.actions.iter().map(|action| action.id.as_str());
    let mut taken: HashSet<String> = ids.chain(targets).map(str::to_owned).collect();
    let mut renamed = HashMap::new();
    for action in &content.actions {
        if is_uuid(&action.id) && !mentioned.contains(&action.id) {
            let id = first_free(&describe(action), MAX_ID_CHARS, |id| {
                taken.insert(id.to_owned())
            });
            renamed.entry(action.id.clone()).or_insert(id);
        }
    }

    let rename = |id: &mut String| {
        if let Some(new) = renamed.get(id) {
            id.clone_from(new);
        }
    };
    rename(&mut content.start_action);
    for Action {
        id, transitions, ..
    } in &mut content.actions
    {
        let errors = transitions.errors.iter_mut().map(|branch| &mut branch.next);
        let conditions = transitions
            .conditions
            .iter_mut()
            .map(|branch| &mut branch.next);
        transitions
            .next
            .iter_mut()
            .chain(errors)
            .chain(conditions)
            .chain([id])
            .for_each(rename);
    }
    if let Some(metadata) = &mut content.metadata {
        rewrite_strings(metadata, &mut |_, text| renamed.get(text).cloned());
    }
    for (old, new) in renamed {
        let position = doc.layout.remove(&old);
        doc.layout.extend(position.map(|position| (new, position)));
    }
}

/// What the action does, and to what: `say-thanks-for-calling`, `invoke-lookup`.
fn describe(action: &Action) -> String {
    let kind = action.action_type.to_kebab_case();
    let verb = match action.action_type.as_str() {
        "MessageParticipant" => "say",
        "GetParticipantInput" | "ConnectParticipantWithLexBot" => "ask",
        "InvokeLambdaFunction" | "InvokeFlowModule" => "invoke",
        "TransferToFlow" => "go-to",
        "UpdateContactAttributes" | "UpdateFlowAttributes" => "set",
        "UpdateContactTargetQueue" => "choose",
        "DisconnectParticipant" => return "disconnect".to_owned(),
        _ => &kind,
    };
    let parameter = |key: &str| action.parameters.get(key);
    let subject = (parameter("Text").and_then(|text| text.as_str()))
        .or_else(|| parameter("ComparisonValue")?.as_str()?.rsplit('.').next())
        .or_else(|| {
            Some(
                parameter("Attributes")
                    .or(parameter("FlowAttributes"))?
                    .as_object()?
                    .keys()
                    .next()?,
            )
        })
        .map(|text| deunicode::deunicode(text).to_kebab_case())
        .or_else(|| Some(action.references().into_iter().next()?.name));
    let words = subject.map(|subject| slug(&subject).split('-').take(WORDS).join("-"));
    let id = slug(&words.map_or_else(|| kind.clone(), |words| format!("{verb} {words}")));
    // Connect reserves `constructor`, the one such name that is a slug.
    if id.is_empty() || id == "constructor" {
        "action".to_owned()
    } else {
        id
    }
}

//! Rules about the text in a document.

use super::{Report, Subject};
use crate::refs::is_broken_token;
use crate::{RefKey, TOKEN_OPEN, contains_arn, json};

const MAX_SPOKEN_CHARS: usize = 3000;
const MAX_SSML_CHARS: usize = 6000;

pub(super) fn no_literal_arn(subject: &Subject<'_>, report: &mut Report<'_>) {
    each_string(subject, report, contains_arn, |_| {
        "holds a literal ARN".to_owned()
    });
}

pub(super) fn no_broken_token(subject: &Subject<'_>, report: &mut Report<'_>) {
    each_string(subject, report, is_broken_token, token_fault);
    if let Some(settings) = &subject.doc.content.settings {
        for (path, text) in json::find_strings(settings, &is_broken_token) {
            report.on_document(format!("Settings.{path} {}", token_fault(text)));
        }
    }
}

fn token_fault(text: &str) -> String {
    let key = text
        .strip_prefix(TOKEN_OPEN)
        .and_then(|rest| rest.strip_suffix('}'));
    match key
        .filter(|key| !key.contains('}'))
        .map(str::parse::<RefKey>)
    {
        Some(Err(error)) => format!("is a malformed token: {error}"),
        _ => "is not exactly one token, ${cdref:type:name}, with nothing around it".to_owned(),
    }
}

/// Reports each key, value and operand that `is_fault`, in the actions and the designer's data.
fn each_string(
    subject: &Subject<'_>,
    report: &mut Report<'_>,
    is_fault: fn(&str) -> bool,
    explain: fn(&str) -> String,
) {
    if let Some(metadata) = &subject.doc.content.metadata {
        for (path, text) in json::find_strings(metadata, &is_fault) {
            report.on_document(format!("the designer's {path} {}", explain(text)));
        }
    }
    for action in subject.actions() {
        for (path, text) in json::find_strings(&action.parameters, &is_fault) {
            report.on(action, format!("{path} {}", explain(text)));
        }
        for (index, condition) in action.transitions.conditions.iter().enumerate() {
            for operand in condition
                .operands
                .iter()
                .filter(|operand| is_fault(operand))
            {
                report.on(
                    action,
                    format!("an operand of condition {} {}", index + 1, explain(operand)),
                );
            }
        }
    }
}

pub(super) fn prompt_length(subject: &Subject<'_>, report: &mut Report<'_>) {
    for (action, spec) in subject.known_actions() {
        for path in spec.texts {
            for text in json::strings_at(&action.parameters, path) {
                let total = text.chars().count();
                let is_ssml = path.ends_with("SSML");
                if is_ssml && total > MAX_SSML_CHARS {
                    report.on(action, format!("{path} has {total} characters with its tags, over the limit of {MAX_SSML_CHARS}"));
                }
                let spoken = if is_ssml {
                    chars_outside_tags(text)
                } else {
                    total
                };
                if spoken > MAX_SPOKEN_CHARS {
                    report.on(action, format!("{path} has {spoken} spoken characters, over the limit of {MAX_SPOKEN_CHARS}"));
                }
            }
        }
    }
}

fn chars_outside_tags(ssml: &str) -> usize {
    let outside = ssml
        .split_inclusive('>')
        .map(|piece| match piece.split_once('<') {
            Some((before, _)) if piece.ends_with('>') => before,
            _ => piece,
        });
    outside.map(|piece| piece.chars().count()).sum()
}

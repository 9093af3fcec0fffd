//! Differences for people: on a terminal, and in a pull request.

use connectflow_files::count;
use connectflow_flowdoc::behaviour::Change;
use itertools::Itertools;

use super::entry::{ActionEntry, Entry, State};
use crate::compare::{Mark, one_line, shortened};

const LABEL_CHARS: usize = 60;
/// GitHub refuses a comment of more than 65,536 characters.
const MARKDOWN_BYTES: usize = 60_000;

/// A line, and the sign in its first column.
type Line = (char, String);

pub fn text(entries: &[Entry], color: bool) -> String {
    let paint = |sign: char, text: String| match (color, sign) {
        (true, '+') => format!("\x1b[32m{text}\x1b[0m\n"),
        (true, '-') => format!("\x1b[31m{text}\x1b[0m\n"),
        (true, '~' | '!') => format!("\x1b[33m{text}\x1b[0m\n"),
        _ => text + "\n",
    };
    let mut out = String::new();
    for entry in differing(entries) {
        let (sign, _) = sign_and_word(entry.state);
        let owner = entry
            .owner
            .as_ref()
            .map(|owner| format!(" (owner {})", one_line(owner)));
        out += &paint(
            sign,
            format!(
                "{sign} {} {}{}",
                entry.noun,
                entry.name,
                owner.unwrap_or_default()
            ),
        );
        out.extend(
            lines(entry)
                .into_iter()
                .map(|(sign, line)| paint(sign, format!("  {sign} {line}"))),
        );
        out.push('\n');
    }
    out + &summary(entries) + "\n"
}

pub fn markdown(entries: &[Entry]) -> String {
    let mut out = format!("### Contact flows\n\n{}\n", summary(entries));
    let mut left_out = 0;
    for entry in differing(entries) {
        let owner = entry
            .owner
            .iter()
            .map(|owner| (' ', format!("owner {}", one_line(owner))));
        let lines = owner.chain(lines(entry));
        let body: String = lines
            .map(|(sign, line)| format!("{} {line}\n", sign_in_diff(sign)))
            .collect();
        // No run of backticks in a flow's text may close the block.
        let longest = body
            .split(|c| c != '`')
            .map(str::len)
            .max()
            .unwrap_or_default();
        let fence = "`".repeat(longest.max(2) + 1);
        let mut section = format!(
            "\n#### {} `{}`: {}\n",
            entry.noun,
            entry.name,
            sign_and_word(entry.state).1
        );
        if !body.is_empty() {
            section += &format!("\n{fence}diff\n{body}{fence}\n");
        }
        match out.len() + section.len() > MARKDOWN_BYTES {
            true => left_out += 1,
            false => out += &section,
        }
    }
    if left_out > 0 {
        out += &format!(
            "\n{} left out for length; `--format text` shows all.\n",
            count(left_out, "object")
        );
    }
    out
}

fn sign_in_diff(sign: char) -> char {
    if sign == '~' { '!' } else { sign }
}

fn differing(entries: &[Entry]) -> impl Iterator<Item = &Entry> {
    entries
        .iter()
        .filter(|entry| entry.state != State::Unchanged)
}

fn sign_and_word(state: State) -> (char, &'static str) {
    match state {
        State::Unchanged => (' ', "unchanged"),
        State::Added => ('+', "added"),
        State::Changed => ('~', "changed"),
        State::Removed => ('-', "removed"),
        State::Blocked => ('!', "blocked"),
        State::Unreadable => ('!', "unreadable"),
    }
}

fn summary(entries: &[Entry]) -> String {
    let states = entries
        .iter()
        .map(|entry| entry.state)
        .sorted()
        .dedup_with_count()
        .collect_vec();
    let adopted = entries
        .iter()
        .filter(|entry| entry.state == State::Unchanged && !entry.steps.is_empty());
    let adopted = match adopted.count() {
        0 => String::new(),
        number => format!(" {number} would be adopted, which writes only our marks of ownership."),
    };
    if differing(entries).next().is_none() {
        return format!(
            "No differences in {}.{adopted}",
            count(entries.len(), "object")
        );
    }
    let counts = states
        .iter()
        .rev()
        .map(|(number, state)| format!("{number} {}", sign_and_word(*state).1));
    format!("{}.{adopted}", counts.format(", "))
}

fn lines(entry: &Entry) -> Vec<Line> {
    let mut lines = entry
        .steps
        .iter()
        .map(|step| (' ', format!("would {}", one_line(step))))
        .collect_vec();
    lines.extend(entry.hint.iter().map(|hint| ('!', one_line(hint))));
    let stop = entry.reason.zip(entry.message.as_ref());
    lines.extend(stop.map(|(reason, message)| ('!', format!("{reason}: {}", one_line(message)))));
    lines.extend(entry.changes.iter().map(|change| ('~', field(change))));
    for action in &entry.actions {
        lines.push(heading(action));
        lines.extend(
            action
                .changes
                .iter()
                .map(|change| (' ', format!("  {}", field(change)))),
        );
    }
    match (entry.moved_blocks, entry.designer_changed) {
        (0, false) => {}
        (0, true) => lines.push((
            ' ',
            "layout: the console's notes or labels changed".to_owned(),
        )),
        (moved, _) => lines.push((' ', format!("layout: {} moved", count(moved, "block")))),
    }
    lines
}

fn heading(action: &ActionEntry) -> Line {
    let sign = match action.state {
        Mark::Added => '+',
        Mark::Removed => '-',
        Mark::Changed | Mark::Same => '~',
    };
    let text = match action.text.as_str() {
        "" => String::new(),
        text => format!(" \"{}\"", shortened(text, LABEL_CHARS)),
    };
    (
        sign,
        one_line(&format!("{}{text} ({})", action.action_type, action.id)),
    )
}

fn field(change: &Change) -> String {
    let line = Change {
        action: None,
        ..change.clone()
    }
    .to_string();
    line.replace(char::is_control, " ")
}

//! Measuring and fitting text without a font. Widths are Arial's, rounded up.

use itertools::Itertools;
use unicode_width::UnicodeWidthChar;

#[derive(Clone, Copy)]
pub struct Font {
    /// The size in pixels, and a little more for bold.
    pub scale: f64,
}

/// One line, without the characters that XML forbids or that would reorder the text around them.
pub fn printable(text: &str) -> String {
    let is_unfit = |c: char| {
        c.is_control()
            || matches!(c, '\u{fffe}' | '\u{ffff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.split(|c: char| c.is_whitespace() || is_unfit(c))
        .filter(|word| !word.is_empty())
        .join(" ")
}

impl Font {
    pub fn width(self, text: &str) -> f64 {
        text.chars().map(ems).sum::<f64>() * self.scale
    }

    /// Ends in an ellipsis if `lines` lines cannot hold it all.
    pub fn wrap(self, text: &str, width: f64, lines: usize) -> Vec<String> {
        let (mut wrapped, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            if wrapped.len() + 1 >= lines {
                wrapped.push(self.clip(rest, width));
                break;
            }
            let fits = self.prefix(rest, width);
            let end = match rest[fits.len()..].chars().next() {
                None | Some(' ') => None,
                Some(_) if fits.ends_with(' ') => None,
                Some(_) => last_break(fits),
            };
            let (line, tail) = rest.split_at(end.unwrap_or(fits.len()));
            wrapped.push(line.trim_end().to_owned());
            rest = tail.trim_start();
        }
        wrapped
    }

    pub fn clip(self, text: &str, width: f64) -> String {
        match self.prefix(text, width).len() == text.len() {
            true => text.to_owned(),
            false => format!("{}…", self.prefix(text, width - self.width("…")).trim_end()),
        }
    }

    fn prefix(self, text: &str, width: f64) -> &str {
        let mut used = 0.0;
        let end = text.find(|c| {
            used += ems(c) * self.scale;
            used > width
        });
        &text[..end.unwrap_or(text.len())]
    }
}

/// After a space, or else within a path or an ARN, or else between the words of a camelCase name.
fn last_break(line: &str) -> Option<usize> {
    let tests: [fn(char, char, char) -> bool; 3] = [
        |_, last, _| last == ' ',
        |before, last, _| before != '$' && "./:-_".contains(last),
        |_, last, next| last.is_lowercase() && next.is_uppercase(),
    ];
    tests.iter().find_map(|test| {
        let places = line.char_indices().tuple_windows();
        let breaks =
            places.filter(|((_, before), (_, last), (_, next))| test(*before, *last, *next));
        breaks
            .map(|(_, _, (at, _))| at)
            .last()
            .filter(|&at| at > line.len() / 4)
    })
}

fn ems(c: char) -> f64 {
    match c {
        'i' | 'j' | 'l' | '\'' | '|' => 0.26,
        ' ' | 'f' | 't' | 'I' | '.' | ',' | ':' | ';' | '!' | '/' | '\\' | '[' | ']' => 0.3,
        'r' | '-' | '(' | ')' | '{' | '}' | '"' | '`' => 0.36,
        'm' | 'w' | 'M' => 0.84,
        'W' | '@' | '%' | '…' => 1.02,
        'G' | 'O' | 'Q' => 0.78,
        'A'..='Z' | '&' => 0.73,
        ' '..='~' => 0.57,
        _ => match c.width() {
            Some(2) => 1.25,
            // Not nothing, so that a run of combining marks is cut off too.
            Some(0) => 0.1,
            _ => 0.8,
        },
    }
}

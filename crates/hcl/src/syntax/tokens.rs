//! Splits HCL into tokens, as far as layout needs. Any text is accepted.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier or a number.
    Word,
    /// A whole string or heredoc.
    Text,
    /// `(`, `[` or `{`.
    Open,
    Close,
    /// A string up to its first interpolation: `"a${`.
    TemplateStart,
    /// From one interpolation to the next: `}b${`.
    TemplateMiddle,
    /// From the last interpolation on: `}c"`.
    TemplateEnd,
    Operator,
    Comment,
    Newline,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub offset: usize,
}

impl Token<'_> {
    /// How many brackets this opens, or closes if negative.
    pub fn nesting(&self) -> isize {
        match self.kind {
            Kind::Open | Kind::TemplateStart => 1,
            Kind::Close | Kind::TemplateEnd => -1,
            _ => 0,
        }
    }
}

pub struct Tokens<'a> {
    source: &'a str,
    offset: usize,
    /// For each open brace, whether it began an interpolation.
    braces: Vec<bool>,
}

const LONG_OPERATORS: [&str; 9] = ["...", "==", "!=", "<=", ">=", "&&", "||", "=>", "::"];

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Self {
        Self {
            source,
            offset: 0,
            braces: Vec::new(),
        }
    }

    /// The kind and length of the token that `rest` starts with.
    fn scan(&mut self, rest: &str) -> (Kind, usize) {
        let in_interpolation = self.braces.last() == Some(&true);
        match rest.as_bytes() {
            [b'\n', ..] => (Kind::Newline, 1),
            [b'"', ..] => self.string(rest, 1, Kind::Text, Kind::TemplateStart),
            [b'}', ..] | [b'~', b'}', ..] if in_interpolation => {
                self.braces.pop();
                self.string(rest, 1, Kind::TemplateEnd, Kind::TemplateMiddle)
            }
            [b'{', ..] => {
                self.braces.push(false);
                (Kind::Open, 1)
            }
            [b'}', ..] => {
                self.braces.pop();
                (Kind::Close, 1)
            }
            [b'(' | b'[', ..] => (Kind::Open, 1),
            [b')' | b']', ..] => (Kind::Close, 1),
            [b'#', ..] | [b'/', b'/', ..] => {
                let line = rest.lines().next().unwrap_or(rest);
                (Kind::Comment, line.len())
            }
            [b'/', b'*', ..] => {
                let end = rest[2..].find("*/");
                (Kind::Comment, end.map_or(rest.len(), |end| end + 4))
            }
            [b'<', b'<', ..] => (Kind::Text, heredoc_length(rest)),
            [first, ..] if is_word_byte(*first) => (Kind::Word, word_length(rest.as_bytes())),
            _ => {
                let long = LONG_OPERATORS.iter().find(|long| rest.starts_with(**long));
                (Kind::Operator, long.map_or(1, |long| long.len()))
            }
        }
    }

    /// Scans string text from `at`, up to the closing quote or the next interpolation.
    fn string(&mut self, rest: &str, mut at: usize, closed: Kind, open: Kind) -> (Kind, usize) {
        loop {
            match rest.as_bytes().get(at..).unwrap_or_default() {
                [] => return (closed, rest.len()),
                [b'"', ..] => return (closed, at + 1),
                [b'\\', ..] => at += 2,
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => at += 3,
                [b'$' | b'%', b'{', after @ ..] => {
                    self.braces.push(true);
                    return (open, at + 2 + usize::from(after.first() == Some(&b'~')));
                }
                _ => at += 1,
            }
        }
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn word_length(bytes: &[u8]) -> usize {
    let number = bytes.first().is_some_and(u8::is_ascii_digit);
    let continues = |at: &usize| match bytes[*at] {
        b'+' | b'-' if number => bytes[at - 1].eq_ignore_ascii_case(&b'e'),
        byte => byte == b'-' || is_word_byte(byte),
    };
    (1..bytes.len()).take_while(continues).count() + 1
}

fn heredoc_length(rest: &str) -> usize {
    let mut lines = rest.split_inclusive('\n');
    let opening = lines.next().unwrap_or(rest);
    let delimiter = opening.trim_start_matches(['<', '-']).trim_end();
    let mut length = opening.len();
    for line in lines {
        if line.trim() == delimiter {
            return length + line.trim_end().len();
        }
        length += line.len();
    }
    length
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let remaining = self.source.get(self.offset..)?;
        let blank = |byte: &u8| matches!(byte, b' ' | b'\t' | b'\r');
        let offset = self.offset + remaining.bytes().take_while(blank).count();
        let rest = self.source.get(offset..).filter(|rest| !rest.is_empty())?;
        let (kind, length) = self.scan(rest);
        self.offset = offset + length;
        let text = rest.get(..length)?;
        Some(Token { kind, text, offset })
    }
}

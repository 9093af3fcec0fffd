//! The text of one input file, and positions in it.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use connectflow_flowdoc::size;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use similar::{Algorithm, DiffableStr, capture_diff_slices};

use crate::Diagnostic;

/// The largest file that is read.
pub const MAX_FILE_BYTES: usize = 16 << 20;

pub(crate) const SPLIT_HELP: &str = "split it: a directory of files reads as one input";

/// Characters are counted ahead in blocks of this many bytes, so that a column is cheap to find
/// in a file that is all one line.
const BLOCK: usize = 1024;

/// A decoded file.
pub struct Source {
    /// What diagnostics call it: the path as the user gave it, or `<stdin>`.
    pub name: String,
    pub path: Option<PathBuf>,
    /// Without a byte order mark, and with `\n` ending every line.
    pub text: String,
    /// The directory outside which no file may be read on its behalf.
    limit: Option<Arc<Path>>,
    encoding: &'static Encoding,
    bom: bool,
    /// The text with the line endings that it was saved with, if any is not `\n`.
    saved: Option<String>,
    /// Where in `saved` each `\r` is that `text` lacks.
    dropped: OnceLock<Vec<usize>>,
    flaw: Option<Flaw>,
    index: OnceLock<Index>,
}

/// Why `text` is not the file's whole content.
#[derive(Clone, Copy)]
enum Flaw {
    TooLarge,
    TooFull,
    Undecodable,
}

/// Counted from 1; the column in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    pub line: usize,
    pub column: usize,
}

struct Index {
    line_starts: Vec<usize>,
    characters_before_block: Vec<usize>,
}

impl Source {
    /// Reads a file. Ask [`Source::check`] before trusting its text.
    pub(crate) fn open(path: &Path) -> io::Result<Arc<Self>> {
        let file = File::open(path)?;
        let size = usize::try_from(file.metadata()?.len()).unwrap_or(MAX_FILE_BYTES);
        Self::from_reader(path.display().to_string(), Some(path), file, size)
    }

    /// As [`Source::open`], for a file that has to be under `limit`, a real path, once links are
    /// followed. It is named from there, and so are the files that it loads.
    pub(crate) fn open_within(limit: &Arc<Path>, path: &Path) -> io::Result<Arc<Self>> {
        let outside = || io::Error::other(format!("it is outside {}", limit.display()));
        let real = path.canonicalize()?;
        let inside = real.strip_prefix(limit).map_err(|_| outside())?;
        let mut source = Self::open(path)?;
        if let Some(source) = Arc::get_mut(&mut source) {
            let name = path.strip_prefix(limit).unwrap_or(inside);
            (source.name, source.limit) = (name.display().to_string(), Some(Arc::clone(limit)));
        }
        Ok(source)
    }

    /// Opens a file that this one needs, such as a template.
    pub(crate) fn open_other(&self, path: &Path) -> io::Result<Arc<Self>> {
        match &self.limit {
            Some(limit) => Self::open_within(limit, path),
            None => Self::open(path),
        }
    }

    pub(crate) fn stdin() -> io::Result<Arc<Self>> {
        Self::from_reader("<stdin>".to_owned(), None, io::stdin().lock(), 0)
    }

    /// Reads a file that has to be text.
    pub fn read(path: &Path) -> Result<Arc<Self>, Diagnostic> {
        let source = Self::open(path).map_err(|error| unreadable(path, &error))?;
        source.check()?;
        Ok(source)
    }

    fn from_reader(
        name: String,
        path: Option<&Path>,
        reader: impl Read,
        expected_size: usize,
    ) -> io::Result<Arc<Self>> {
        let mut bytes = Vec::with_capacity(expected_size.min(MAX_FILE_BYTES) + 1);
        reader
            .take(MAX_FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?;
        Ok(Self::decode(name, path, &bytes))
    }

    /// Bytes as a file would hold them: UTF-8, or UTF-16 with a byte order mark.
    pub fn decode(name: impl Into<String>, path: Option<&Path>, bytes: &[u8]) -> Arc<Self> {
        let (text, encoding, malformed) = UTF_8.decode(bytes);
        let flaw = if bytes.len() > MAX_FILE_BYTES {
            Some(Flaw::TooLarge)
        } else if malformed || text.contains('\0') {
            Some(Flaw::Undecodable)
        } else {
            size::is_too_full(&text).then_some(Flaw::TooFull)
        };
        Arc::new(Self {
            name: name.into(),
            path: path.map(Path::to_owned),
            limit: None,
            saved: text.contains('\r').then(|| text.to_string()),
            text: match text.contains('\r') {
                true => text.replace("\r\n", "\n").replace('\r', "\n"),
                false => text.into_owned(),
            },
            encoding,
            bom: Encoding::for_bom(bytes).is_some(),
            dropped: OnceLock::new(),
            flaw,
            index: OnceLock::new(),
        })
    }

    /// Refuses a file that is too large or is not text.
    pub(crate) fn check(self: &Arc<Self>) -> Result<(), Diagnostic> {
        match self.flaw {
            None => Ok(()),
            Some(Flaw::TooLarge) => Err(Diagnostic::error("the file is larger than 16 MiB")
                .code("too-large")
                .in_file(self)
                .help(SPLIT_HELP)),
            Some(Flaw::TooFull) => Err(Diagnostic::error(size::FILE_TOO_FULL)
                .code("too-large")
                .in_file(self)
                .help(SPLIT_HELP)),
            Some(Flaw::Undecodable) => {
                let at = self.text.find(['\0', '\u{fffd}']).unwrap_or(0);
                let message = match self.text[at..].starts_with('\0') {
                    true => "the file holds a NUL byte: it is binary, or UTF-16 without a byte order mark".to_owned(),
                    false => format!("the file is not valid {}", self.encoding.name()),
                };
                Err(Diagnostic::error(message)
                    .code("encoding")
                    .at(self, at..at)
                    .help("save it as UTF-8"))
            }
        }
    }

    /// `text` with the encoding, byte order mark and line endings that this file had.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let mark = if self.bom { "\u{feff}" } else { "" };
        let text = match &self.saved {
            Some(saved) => format!("{mark}{}", with_line_endings(text, saved)),
            None => format!("{mark}{text}"),
        };
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            text.into_bytes()
        }
    }

    /// The text as Terraform sees it, which keeps `\r\n` in strings.
    pub(crate) fn as_saved(&self) -> &str {
        let saved = self.saved.as_deref().filter(|saved| saved.contains("\r\n"));
        saved.unwrap_or(&self.text)
    }

    /// Where a span of [`Source::as_saved`] is in `text`.
    pub(crate) fn span_from_saved(&self, span: Range<usize>) -> Range<usize> {
        let dropped = self.dropped.get_or_init(|| {
            let endings = self
                .saved
                .iter()
                .flat_map(|saved| saved.match_indices("\r\n"));
            endings.map(|(at, _)| at).collect()
        });
        let moved = |offset: usize| offset - dropped.partition_point(|at| *at < offset);
        moved(span.start)..moved(span.end)
    }

    pub fn line_column(&self, offset: usize) -> LineColumn {
        let offset = self.text.floor_char_boundary(offset);
        let index = self.index();
        let line = index.line_starts.partition_point(|start| *start <= offset);
        let before = |offset: usize| {
            let block = offset / BLOCK;
            index.characters_before_block[block]
                + characters(&self.text.as_bytes()[block * BLOCK..offset])
        };
        let column = before(offset) - before(index.line_starts[line - 1]) + 1;
        LineColumn { line, column }
    }

    /// The bytes of a line, without its ending.
    pub(crate) fn line_span(&self, line: usize) -> Range<usize> {
        let starts = &self.index().line_starts;
        let start = starts[line.clamp(1, starts.len()) - 1];
        start..starts.get(line).map_or(self.text.len(), |next| next - 1)
    }

    /// The extension in lower case, or nothing.
    pub(crate) fn extension(&self) -> String {
        self.path.as_deref().map(extension).unwrap_or_default()
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let after_newlines = self.text.match_indices('\n').map(|(at, _)| at + 1);
            let totals = self.text.as_bytes().chunks(BLOCK).scan(0, |total, block| {
                *total += characters(block);
                Some(*total)
            });
            Index {
                line_starts: std::iter::once(0).chain(after_newlines).collect(),
                characters_before_block: std::iter::once(0).chain(totals).collect(),
            }
        })
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

/// Each line of `text` ends as it did in `saved`, and a new one as the line above it.
fn with_line_endings(text: &str, saved: &str) -> String {
    let (old, endings): (Vec<_>, Vec<_>) = (saved.tokenize_lines().into_iter())
        .map(|line| line.split_at(line.trim_end_matches(['\r', '\n']).len()))
        .unzip();
    let mut usual = endings.first().copied().unwrap_or("\n");
    if endings
        .iter()
        .all(|ending| *ending == usual || ending.is_empty())
    {
        return text.replace('\n', usual);
    }
    let new: Vec<_> = text.split('\n').collect();
    let mut out = String::with_capacity(saved.len());
    for operation in capture_diff_slices(Algorithm::Patience, &old, &new) {
        let mut kept = endings[operation.old_range()].iter();
        for line in operation.new_range() {
            usual = kept
                .next()
                .filter(|ending| !ending.is_empty())
                .unwrap_or(&usual);
            out.extend([new[line], if line + 1 < new.len() { usual } else { "" }]);
        }
    }
    out
}

pub(crate) fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_ascii_lowercase()
}

pub(crate) fn unreadable(path: &Path, error: &dyn fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read {}: {error}", path.display())).code("io")
}

/// Counts the bytes that begin a UTF-8 sequence.
fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| *byte & 0xc0 != 0x80).count()
}

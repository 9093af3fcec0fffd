//! All that commands write to the terminal. Results go to stdout, and the rest to stderr.

use std::io::{self, ErrorKind, Write};

use anstream::{AutoStream, ColorChoice};
use connectflow_files::{Diagnostic, report};

/// A reader that has left, as `head` does, is not an error.
pub fn stdout(text: &str) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write to stdout"))
        }
        _ => Ok(()),
    }
}

pub fn stdout_has_color() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// One line on stderr.
pub fn status(text: impl std::fmt::Display) {
    stderr(&format!("{text}\n"));
}

pub fn diagnostics(diagnostics: &[Diagnostic]) {
    let color = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
    stderr(&report::text(diagnostics, color));
}

fn stderr(text: &str) {
    // There is nowhere left to report that this failed.
    let _ = io::stderr().write_all(text.as_bytes());
}

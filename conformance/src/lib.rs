//! Runs the language-neutral conformance cases: ours in `cases/`, and flow-as-code's own if
//! `CONNECTFLOW_REFERENCE` names a directory of them. `README.md` describes the files.

pub mod export;
pub mod families;
mod suite;

pub use suite::{Suite, corpus, first_difference, read_doc, read_json, read_text, run_family, say};

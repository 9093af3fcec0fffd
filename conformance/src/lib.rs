//! Runs the language-neutral conformance cases.

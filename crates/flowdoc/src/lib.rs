//! Contact flows as documents: the model, action catalog, lint, layout, rendering and diff.

pub mod import;

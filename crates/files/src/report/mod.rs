//! Diagnostics for people, scripts, GitHub Actions and code scanning.

mod machine;
mod text;

pub use machine::{github, json, sarif};
pub use text::text;

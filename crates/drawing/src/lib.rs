//! Contact flows as pictures: SVG and Mermaid. Nothing here does I/O.

mod branch;
mod card;
mod layout;
mod mermaid;
mod picture;
mod svg;
mod text;

pub use mermaid::{MERMAID_MAX_ARROWS, MERMAID_MAX_CHARS};
pub use picture::{Mark, Picture, Step, Versions};

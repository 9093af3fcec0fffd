#![allow(clippy::unwrap_used, clippy::panic)]

mod bad_input;
mod emit;
mod meaning;
mod properties;
mod roots;
mod support;

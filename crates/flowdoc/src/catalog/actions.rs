//! The catalog's data.

use super::ActionSpec;

pub(super) static GROUPS: &[&[ActionSpec]] = &[];

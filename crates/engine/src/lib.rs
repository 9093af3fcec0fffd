//! Observe, decide and act: what makes Connect equal to a manifest.

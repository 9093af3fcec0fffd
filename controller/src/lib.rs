//! The Kubernetes controller for Amazon Connect contact flows.

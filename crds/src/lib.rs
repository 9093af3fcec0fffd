//! The Kubernetes API of connectflow.

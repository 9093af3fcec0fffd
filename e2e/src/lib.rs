//! Tests and benchmarks on a real Kubernetes API server.

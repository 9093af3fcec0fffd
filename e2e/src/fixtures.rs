//! Small manifests.

use serde_json::{Value, json};

/// A flow that says `text` in the action `say`, then hangs up.
pub fn flow(name: &str, text: &str) -> String {
    flow_with(name, text, json!({}))
}

/// `flow` with more fields in its spec, such as `json!({"driftPolicy": "Report"})`.
pub fn flow_with(name: &str, text: &str, mut spec: Value) -> String {
    let fields = spec.as_object_mut().unwrap();
    fields.entry("type").or_insert(json!("CONTACT_FLOW"));
    fields.entry("actions").or_insert(json!([
        {"id": "say", "messageParticipant": {"text": text}, "next": "hang-up"},
        {"id": "hang-up", "disconnectParticipant": {}},
    ]));
    manifest("ContactFlow", name, spec)
}

/// One YAML document, so that several can be concatenated.
pub fn manifest(kind: &str, name: &str, spec: Value) -> String {
    let object = json!({
        "apiVersion": "connectflow.dev/v1alpha1",
        "kind": kind,
        "metadata": {"name": name},
        "spec": spec,
    });
    format!("---\n{object}\n")
}

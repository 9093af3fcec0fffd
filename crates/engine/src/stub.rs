//! The placeholder that gives a flow its ARN before the flows that it refers to have theirs.

use connectflow_connect::Content;
use connectflow_flowdoc::{ConnectType, FLOW_LANGUAGE_VERSION};
use itertools::Itertools;
use serde_json::{Value, json};

/// The id of a stub's one action. No manifest may use it.
pub const STUB_ACTION: &str = "connectflow-stub";

/// The least that Connect publishes for this type of flow.
pub fn content(flow_type: Option<&str>) -> Content {
    use ConnectType::{
        AgentHold, AgentWhisper, Campaign, CustomerHold, CustomerWhisper, OutboundWhisper,
    };
    let (action_type, parameters) = match flow_type.and_then(|name| name.parse().ok()) {
        Some(CustomerWhisper | AgentWhisper | OutboundWhisper | Campaign) => {
            ("EndFlowExecution", json!({}))
        }
        Some(CustomerHold | AgentHold) => (
            "MessageParticipantIteratively",
            json!({"Messages": [{"Text": "Please hold."}]}),
        ),
        _ => ("DisconnectParticipant", json!({})),
    };
    let action = json!({"Identifier": STUB_ACTION, "Type": action_type, "Parameters": parameters, "Transitions": {}});
    json!({"Version": FLOW_LANGUAGE_VERSION, "StartAction": STUB_ACTION, "Actions": [action]})
        .to_string()
        .into()
}

/// A stub that someone has built on is their work, and no longer a stub.
pub fn is_stub(content: &Value) -> bool {
    matches!(content["Actions"].as_array().map(Vec::as_slice), Some([only]) if only["Identifier"] == STUB_ACTION)
}

/// The flows, modules and aliases through which this content could lead to a stub, as tokens.
pub fn leads_to(content: &Content) -> Vec<String> {
    let after = |segment| content.text.split(segment).skip(1);
    let ids = after("/contact-flow/")
        .chain(after("/flow-module/"))
        .filter_map(|rest| rest.split(['"', '\\', ' ']).next());
    ids.unique().map(str::to_owned).collect()
}

//! Contact flows, and the stub that gives one its ARN before the flows that it refers to have theirs.

use connectflow_connect::{Collection, Content, UserKind};
use connectflow_flowdoc::{ConnectType, FLOW_LANGUAGE_VERSION, FlowDoc, RefType};
use connectflow_manifest::ContactFlowSpec;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{CONTENT_USERS, Descriptor, Drafts, Kind, Storage, document, field_users, parse};
use crate::{ObjectId, spec::Spec};

/// The id of a stub's one action. No manifest may use it.
pub const STUB_ACTION: &str = "connectflow-stub";

pub fn descriptor() -> Descriptor {
    Descriptor {
        name: "ContactFlow",
        plural: "contactflows",
        noun: "flow",
        ref_type: Some(RefType::Flow),
        storage: Storage::Tagged(Collection::Flows),
        drafts: Drafts::BySpec,
        aliases: Some(Kind::FlowAlias),
        stub: Some(stub),
        users: users(),
        unlisted_users: &[UserKind::Flows, UserKind::FlowAliases],
        name_field: Some("displayName"),
        read,
    }
}

/// What can use a flow, whole or by a version or an alias.
pub fn users() -> Vec<UserKind> {
    let entrances = [
        UserKind::Associations,
        UserKind::TaskTemplates,
        UserKind::Rules,
        UserKind::TestCases,
    ];
    itertools::chain!(entrances, field_users(RefType::Flow), CONTENT_USERS).collect()
}

fn read(id: &ObjectId, source: &Value, spec: &mut Spec) -> Result<(), String> {
    let flow: ContactFlowSpec = parse(source)?;
    spec.publish = flow.publish;
    spec.flow_type = Some(flow.flow_type.as_str().into());
    let doc = flow.to_flowdoc(&id.name).map_err(|it| it.to_string())?;
    document::read(spec, flow.document, &doc, None, source, flowdoc)
}

fn flowdoc(name: &str, source: &str) -> Result<FlowDoc, String> {
    let flow: ContactFlowSpec = serde_json::from_str(source).map_err(|it| it.to_string())?;
    flow.to_flowdoc(name).map_err(|it| it.to_string())
}

/// The least that Connect publishes for this type of flow.
fn stub(flow_type: Option<&str>) -> Content {
    use ConnectType as Of;
    let hold = json!({"Messages": [{"Text": "Please hold."}]});
    let (action_type, parameters) = match flow_type.and_then(|name| name.parse().ok()) {
        Some(Of::CustomerWhisper | Of::AgentWhisper | Of::OutboundWhisper | Of::Campaign) => {
            ("EndFlowExecution", json!({}))
        }
        Some(Of::CustomerHold | Of::AgentHold) => ("MessageParticipantIteratively", hold),
        _ => ("DisconnectParticipant", json!({})),
    };
    let action = json!({"Identifier": STUB_ACTION, "Type": action_type, "Parameters": parameters, "Transitions": {}});
    let flow =
        json!({"Version": FLOW_LANGUAGE_VERSION, "StartAction": STUB_ACTION, "Actions": [action]});
    flow.to_string().into()
}

/// A stub that someone has built on is their work, and no longer a stub.
pub fn is_stub(content: &Value) -> bool {
    matches!(content["Actions"].as_array().map(Vec::as_slice), Some([only]) if only["Identifier"] == STUB_ACTION)
}

/// The tokens of the flows, modules and aliases through which this content could lead to a stub.
pub fn leads_to(content: &Content) -> Vec<String> {
    let text = content.text();
    let after = |segment| text.split(segment).skip(1);
    let ids = after("/contact-flow/")
        .chain(after("/flow-module/"))
        .filter_map(|rest| rest.split(['"', '\\', ' ']).next());
    ids.unique().map(str::to_owned).collect()
}

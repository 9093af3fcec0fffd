//! The generated kinds, such as queues, whose models say all but who else can use them.

use connectflow_connect::{Collection, UserKind};
use connectflow_flowdoc::lint::Severity;
use connectflow_manifest::ResourceSpec;
use connectflow_resources::ResourceKind;
use itertools::Itertools;
use serde_json::Value;

use super::{CONTENT_USERS, Descriptor, Drafts, Kind, Storage, field_users, parse};
use crate::{
    ObjectId,
    spec::{Body, Reference, Spec},
};

/// The users that are of no kind of ours, or that use one through a list with calls of its own.
const OTHER_USERS: [(ResourceKind, UserKind); 9] = [
    (ResourceKind::Queue, UserKind::RoutingProfiles),
    (ResourceKind::Queue, UserKind::Rules),
    (ResourceKind::Queue, UserKind::TestCases),
    (ResourceKind::HoursOfOperation, UserKind::ChildHours),
    (ResourceKind::HoursOfOperation, UserKind::TestCases),
    (ResourceKind::QuickConnect, UserKind::TaskTemplates),
    (ResourceKind::QuickConnect, UserKind::QueueQuickConnects),
    (ResourceKind::RoutingProfile, UserKind::Agents),
    (ResourceKind::RoutingProfile, UserKind::Rules),
];

pub fn descriptor(kind: ResourceKind) -> Descriptor {
    let model = kind.model();
    let in_fields = model.ref_type.into_iter().flat_map(field_users);
    let others = OTHER_USERS.into_iter().filter(|(used, _)| *used == kind);
    let others = others.map(|(_, user)| user);
    Descriptor {
        name: model.name,
        plural: model.plural,
        noun: model.noun,
        ref_type: model.ref_type,
        storage: Storage::Tagged(Collection::Resources(kind)),
        drafts: Drafts::Never,
        aliases: None,
        stub: None,
        users: itertools::chain!(others, in_fields, CONTENT_USERS).collect(),
        unlisted_users: &[],
        name_field: Some("displayName"),
        read,
    }
}

fn read(id: &ObjectId, source: &Value, spec: &mut Spec) -> Result<(), String> {
    let Kind::Resource(kind) = id.kind else {
        return Err(format!("{} is not a generated kind.", id.kind.name()));
    };
    let resource: ResourceSpec = parse(source)?;
    let (mut common, fields) = (resource.common, resource.fields);
    spec.tags = common.tags;
    for (key, path) in kind.keys(&fields) {
        let reference = Reference {
            binding: common.refs.remove(&key),
            base_binding: None,
            place: Some(format!("spec.{path}")),
        };
        spec.references.insert(key, reference);
    }
    let findings = kind.lint(&fields, |_| None).into_iter();
    let errors = findings.filter(|it| it.severity == Severity::Error);
    let lines = errors
        .map(|it| format!("{} ({})", it.message, it.rule))
        .join("; ");
    spec.lint_errors = (!lines.is_empty()).then(|| format!("Lint: {lines}."));
    spec.sha256 = Some(kind.sha256(&fields));
    spec.body = Body::Fields { kind, fields };
    Ok(())
}

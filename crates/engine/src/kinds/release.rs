//! The versions and aliases of flows and modules.

use connectflow_connect::UserKind;
use connectflow_manifest::{
    AliasSpec, DEFAULT_HISTORY_LIMIT, ParentRef, ReleaseKinds, VersionSpec,
};
use serde_json::Value;

use super::{Descriptor, Drafts, Kind, Parent, Storage, flow, module, parse};
use crate::{
    ObjectId,
    spec::{Body, Spec},
};

/// All in which the releases of flows differ from those of modules.
pub struct Family {
    names: &'static ReleaseKinds,
    parent: Parent,
    users: fn() -> Vec<UserKind>,
}

pub const OF_FLOWS: Family = Family {
    names: ReleaseKinds::OF_FLOWS,
    parent: Parent {
        kind: Kind::Flow,
        field: ReleaseKinds::OF_FLOWS.field,
    },
    users: flow::users,
};

pub const OF_MODULES: Family = Family {
    names: ReleaseKinds::OF_MODULES,
    parent: Parent {
        kind: Kind::Module,
        field: ReleaseKinds::OF_MODULES.field,
    },
    users: module::users,
};

pub fn version(family: &Family) -> Descriptor {
    Descriptor {
        name: family.names.version,
        plural: family.names.versions,
        noun: "version",
        storage: Storage::Versions(family.parent),
        read: read_version,
        ..alias(family)
    }
}

pub fn alias(family: &Family) -> Descriptor {
    Descriptor {
        name: family.names.alias,
        plural: family.names.aliases,
        noun: "alias",
        ref_type: None,
        storage: Storage::Marked(family.parent),
        drafts: Drafts::Never,
        aliases: None,
        stub: None,
        users: (family.users)(),
        unlisted_users: &[],
        name_field: Some("aliasName"),
        read: read_alias,
    }
}

fn read_version(_: &ObjectId, source: &Value, spec: &mut Spec) -> Result<(), String> {
    let version: VersionSpec = parse(source)?;
    spec.body = Body::Versions {
        pin: version.document_sha256,
        history_limit: version.history_limit.unwrap_or(DEFAULT_HISTORY_LIMIT) as usize,
    };
    Ok(())
}

fn read_alias(id: &ObjectId, source: &Value, spec: &mut Spec) -> Result<(), String> {
    let alias: AliasSpec = parse(source)?;
    let versions = match alias.parent {
        ParentRef::Flow(_) => Kind::FlowVersion,
        ParentRef::Module(_) => Kind::ModuleVersion,
    };
    spec.body = match (alias.version_ref, alias.version) {
        (Some(object), None) => Body::FollowsVersion(id.beside(versions, &object.name)),
        (None, Some(number)) => Body::PointsAt(number),
        _ => return Err("Give one of spec.versionRef and spec.version.".into()),
    };
    Ok(())
}

//! The versions and aliases of flows and modules.

use connectflow_connect::UserKind;
use connectflow_manifest::{
    AliasSpec, DEFAULT_HISTORY_LIMIT, ParentRef, ReleaseKinds, VersionSpec,
};
use connectflow_resources::version_number_sha256;
use serde_json::Value;

use super::{Descriptor, Drafts, Kind, Parent, Storage, parse};
use crate::{
    ObjectId,
    spec::{Body, Spec},
};

/// `kind` is that of the parent, and `users` are its own.
pub fn version(kind: Kind, names: &ReleaseKinds, users: Vec<UserKind>) -> Descriptor {
    let field = names.field;
    Descriptor {
        name: names.version,
        plural: names.versions,
        noun: "version",
        storage: Storage::Versions(Parent { kind, field }),
        read: read_version,
        ..alias(kind, names, users)
    }
}

pub fn alias(kind: Kind, names: &ReleaseKinds, users: Vec<UserKind>) -> Descriptor {
    let field = names.field;
    Descriptor {
        name: names.alias,
        plural: names.aliases,
        noun: "alias",
        ref_type: None,
        storage: Storage::Marked(Parent { kind, field }),
        drafts: Drafts::Never,
        aliases: None,
        stub: None,
        users,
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
    spec.sha256 = alias.version.map(version_number_sha256);
    Ok(())
}

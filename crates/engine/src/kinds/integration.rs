//! The associations of Lambda functions and Lex bots.

use connectflow_connect::Collection;
use connectflow_manifest::{IntegrationKind, IntegrationSpec};
use serde_json::Value;

use super::{CONTENT_USERS, Descriptor, Drafts, Kind, Storage, parse};
use crate::{
    ObjectId,
    spec::{Body, Reference, Spec},
};

pub fn descriptor(kind: IntegrationKind) -> Descriptor {
    Descriptor {
        name: kind.name(),
        plural: kind.plural(),
        noun: kind.noun(),
        // A key names the function or the bot, which is there with or without an object.
        ref_type: None,
        storage: Storage::Listed(Collection::Integrations(kind.ref_type())),
        drafts: Drafts::Never,
        aliases: None,
        stub: None,
        users: CONTENT_USERS.into(),
        unlisted_users: &[],
        name_field: None,
        read,
    }
}

fn read(id: &ObjectId, source: &Value, spec: &mut Spec) -> Result<(), String> {
    let Kind::Integration(of) = id.kind else {
        return Err(format!("{} is not an integration.", id.kind.name()));
    };
    let own = IntegrationSpec {
        of,
        ..parse(source)?
    };
    own.check_refs(&id.name).map_err(|why| why + ".")?;
    let key = own.key(&id.name);
    let reference = Reference {
        binding: own.common.refs.get(&key).cloned(),
        base_binding: None,
        place: None,
    };
    spec.references.insert(key.clone(), reference);
    (spec.body, spec.sha256) = (Body::Subject, Some(own.sha256(&id.name)));
    spec.subject = Some(key);
    Ok(())
}

//! Where a phone number leads.

use connectflow_connect::Collection;
use connectflow_flowdoc::ConnectType;
use connectflow_manifest::{PhoneNumberAssociationSpec, Spec as _};
use serde_json::Value;

use super::{Descriptor, Drafts, Kind, Storage, parse};
use crate::{
    ObjectId,
    spec::{Body, Reference, Spec},
};

/// The kind that a number leads to.
pub const DESTINATION: Kind = Kind::Flow;
/// The one type of flow that a number can lead to.
pub const ANSWERS_CALLS: ConnectType = ConnectType::ContactFlow;

pub fn descriptor() -> Descriptor {
    Descriptor {
        name: PhoneNumberAssociationSpec::KIND,
        plural: PhoneNumberAssociationSpec::PLURAL,
        noun: PhoneNumberAssociationSpec::NOUN,
        // A key names the number itself, which is there with or without an object.
        ref_type: None,
        storage: Storage::Associated(Collection::Numbers),
        drafts: Drafts::Never,
        aliases: None,
        stub: None,
        users: Vec::new(),
        unlisted_users: &[],
        name_field: None,
        read,
    }
}

fn read(_: &ObjectId, source: &Value, spec: &mut Spec) -> Result<(), String> {
    let number: PhoneNumberAssociationSpec = parse(source)?;
    for (key, field) in number
        .keys()
        .into_iter()
        .zip(["phoneNumberId", "contactFlowId"])
    {
        let reference = Reference {
            binding: number.common.refs.get(key).cloned(),
            base_binding: None,
            place: Some(format!("spec.{field}")),
        };
        spec.references.insert(key.clone(), reference);
    }
    spec.sha256 = Some(number.sha256());
    spec.body = Body::LeadsTo(number.contact_flow_id);
    spec.subject = Some(number.phone_number_id);
    Ok(())
}

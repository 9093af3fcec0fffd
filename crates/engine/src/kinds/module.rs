//! Flow modules.

use std::collections::BTreeMap;

use connectflow_connect::{Collection, UserKind};
use connectflow_flowdoc::{FlowDoc, RefType};
use connectflow_manifest::ContactFlowModuleSpec;
use itertools::Itertools;
use serde_json::Value;

use super::{CONTENT_USERS, Descriptor, Drafts, Kind, Storage, document, parse};
use crate::{
    Object, ObjectId,
    spec::{Body, Spec},
    world::View,
};

const MAX_DEPTH: usize = 5;

pub fn descriptor() -> Descriptor {
    Descriptor {
        name: "ContactFlowModule",
        plural: "contactflowmodules",
        noun: "module",
        ref_type: Some(RefType::Module),
        storage: Storage::Tagged(Collection::Modules),
        drafts: Drafts::AsFound,
        aliases: Some(Kind::ModuleAlias),
        stub: None,
        users: users(),
        unlisted_users: &[],
        name_field: Some("displayName"),
        read,
    }
}

/// What can use a module, whole or by a version or an alias.
pub fn users() -> Vec<UserKind> {
    itertools::chain!(CONTENT_USERS, [UserKind::SecurityProfiles]).collect()
}

fn read(id: &ObjectId, source: &Value, spec: &mut Spec) -> Result<(), String> {
    let module: ContactFlowModuleSpec = parse(source)?;
    spec.external_invocation = module.external_invocation_enabled;
    if let Some(schema) = &module.io_schema {
        serde_json::from_str::<Value>(schema)
            .map_err(|error| format!("spec.ioSchema is not JSON: {error}"))?;
    }
    let doc = module.to_flowdoc(&id.name).map_err(|it| it.to_string())?;
    let io_schema = module.io_schema;
    document::read(spec, module.document, &doc, io_schema, source, flowdoc)
}

fn flowdoc(name: &str, source: &str) -> Result<FlowDoc, String> {
    let module: ContactFlowModuleSpec =
        serde_json::from_str(source).map_err(|it| it.to_string())?;
    module.to_flowdoc(name).map_err(|it| it.to_string())
}

/// The one lint error that takes other documents to see: modules that nest too deep, or in a circle.
pub fn check_nesting(object: &Object, view: View<'_>) -> Option<String> {
    let invoked = |caller: &Object| -> Vec<_> {
        let keys = caller.spec.references.keys();
        keys.filter(|key| key.ref_type == RefType::Module)
            .filter_map(|key| view.get(&caller.id.beside(Kind::Module, &key.name)))
            .collect()
    };
    let (mut modules, mut level) = (BTreeMap::new(), invoked(object));
    for _ in 0..MAX_DEPTH {
        let deeper = level.iter().flat_map(|module| invoked(module));
        let deeper = deeper.unique_by(|module| module.id.clone()).collect_vec();
        modules.extend((level.iter().chain(&deeper)).map(|it| (it.id.clone(), it.clone())));
        level = deeper;
    }
    let (Body::Document(own), false) = (&object.spec.body, level.is_empty()) else {
        return None;
    };
    modules.remove(&object.id);
    let others = modules.values().filter_map(|it| match &it.spec.body {
        Body::Document(document) => document.flowdoc(&it.id).ok(),
        _ => None,
    });
    let (doc, others) = (own.flowdoc(&object.id).ok()?, others.collect_vec());
    document::lint_errors(&doc, own.io_schema.as_deref(), &others, &own.lint_disabled)
}

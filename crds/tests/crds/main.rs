#![allow(clippy::unwrap_used, clippy::panic)]

mod convert;
mod fixtures;
mod server;
mod yaml;

use std::path::Path;

use connectflow_crds::{definitions, generated};

#[test]
fn the_generated_files_are_current() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for (name, text) in generated::files() {
        let stored = std::fs::read_to_string(repository.join(&name)).unwrap_or_default();
        assert!(
            stored == text,
            "{name} is stale; run `{}`",
            generated::COMMAND
        );
    }
}

#[test]
fn each_definition_fits_the_annotation_of_kubectl_apply() {
    for definition in definitions() {
        assert!(serde_json::to_string(&definition).unwrap().len() < 200 * 1024);
    }
}

#[test]
fn the_json_schema_takes_every_block_and_no_unknown_field() {
    let schema = connectflow_crds::schema::all()
        .next()
        .unwrap()
        .json_schema();
    let validator = jsonschema::validator_for(&schema).unwrap();
    for turn in 0..3 {
        let mut flow =
            connectflow_crds::Manifest::from_flowdoc(&fixtures::every_block(turn)).to_value();
        validator.validate(&flow).unwrap();
        flow["spec"]["actions"][0]["nxt"] = "a".into();
        assert!(!validator.is_valid(&flow));
    }
}

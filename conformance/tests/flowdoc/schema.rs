//! What we write is valid by FlowDoc's published schemas.

use anyhow::{Result, anyhow};
use connectflow_conformance::{Suite, read_doc, read_json};
use connectflow_flowdoc::{FlowDoc, FormatVersion};
use jsonschema::Validator;

fn validate(schema: &Validator, doc: &FlowDoc, version: FormatVersion) -> Result<()> {
    let written = serde_json::from_str(&doc.canonical_as(version))?;
    schema
        .validate(&written)
        .map_err(|error| anyhow!("{}: {error}", error.instance_path()))
}

#[test]
fn written_documents_validate() -> Result<()> {
    let Some(reference) = Suite::reference()? else {
        return Ok(());
    };
    let load = |version: &str| -> Result<Validator> {
        let path = reference
            .root
            .join(format!("schema/flowdoc-{version}.schema.json"));
        Ok(jsonschema::validator_for(&read_json(&path)?)?)
    };
    let (old, current) = (load("0.2")?, load("0.3")?);
    for (name, suite) in [
        ("schema on own", Suite::own()),
        ("schema on reference", reference),
    ] {
        let suite = Suite { name, ..suite };
        for family in ["roundtrip", "layout"] {
            suite.run(family, 1, |case| {
                let doc = read_doc(&case.join("doc.flowdoc.json"))?;
                if doc
                    .references()
                    .keys()
                    .all(|key| key.ref_type.in_provider_0_1())
                {
                    validate(&old, &doc, FormatVersion::V0_2)?;
                }
                validate(&current, &doc, FormatVersion::V0_3)
            })?;
        }
    }
    Ok(())
}

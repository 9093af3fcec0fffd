//! The `hcl` and `emit-tf` families, and what OpenTofu makes of the files that we write.
#![allow(clippy::unwrap_used)]

mod cases;
mod tofu;

use std::collections::BTreeSet;

use anyhow::Result;
use connectflow_conformance::{Suite, read_json, run_family};
use connectflow_hcl::{Code, Target, read_flow};

#[test]
fn roundtrip() -> Result<()> {
    run_family("hcl/roundtrip", 1, cases::roundtrip)
}

#[test]
fn parse() -> Result<()> {
    run_family("hcl/parse", 1, cases::parse)
}

#[test]
fn refuse() -> Result<()> {
    run_family("hcl/refuse", 1, cases::refuse)
}

#[test]
fn regenerate() -> Result<()> {
    run_family("hcl/regenerate", 1, cases::regenerate)
}

#[test]
fn emit_for_flowascode() -> Result<()> {
    run_family("hcl/emit", 1, |case| cases::emit(case, Target::Flowascode))
}

#[test]
fn emit_for_hashicorp_aws() -> Result<()> {
    run_family("emit-tf", 1, |case| cases::emit(case, Target::Tf))
}

#[test]
fn our_cases_have_each_code_of_the_contract() -> Result<()> {
    let mut codes = BTreeSet::new();
    for case in Suite::own().cases("hcl/refuse", 1)? {
        codes.insert(read_json(&case.join("expected-error.json"))?["code"].to_string());
    }
    assert_eq!(codes.len(), 21, "{codes:?}");
    Ok(())
}

#[test]
fn each_listed_address_is_sugar() -> Result<()> {
    let Some(reference) = Suite::reference()? else {
        return Ok(());
    };
    let table = read_json(&reference.root.join("hcl/address-sugar.json"))?;
    for entry in table["sugar"].as_array().unwrap() {
        let address = entry["address"]
            .as_str()
            .unwrap()
            .replace("<label>", "_24_hours");
        let ref_type = entry["type"].as_str().unwrap();
        let block = match ref_type {
            "queue" => "update_contact_target_queue {\nqueue_id = @\n}",
            "hours" => "check_hours_of_operation {\nhours_of_operation_id = @\n}",
            "lambda" => "invoke_lambda_function {\nlambda_function_arn = @\n}",
            "prompt" => "message_participant {\nprompt_id = @\n}",
            "flow" => "transfer_to_flow {\ncontact_flow_id = @\n}",
            "module" => "invoke_flow_module {\nflow_module_id = @\n}",
            _ => "start_outbound_chat_contact {\nsource_endpoint = { address = @ }\n}",
        };
        let (flow, problems) = read_flow(&format!(
            "resource \"flowascode_contact_flow_module\" \"m\" {{\nname = \"m\"\n\
             action {{\nid = \"a\"\n{}\n}}\n}}\n",
            block.replace('@', &address)
        ));
        assert_eq!(problems[0].code, Code::Normalized, "{problems:?}");
        let key = format!("{ref_type}:24-hours");
        assert_eq!(flow.unwrap().sidecar.refs[&key], address);
    }
    Ok(())
}

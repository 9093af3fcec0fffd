//! `.flow.ts` files.

mod reading;
mod refusals;
mod writing;

use connectflow_files::Inputs;
use connectflow_flowdoc::FlowDoc;

use crate::read;

const IMPORT: &str = "import { DisconnectParticipant, Flow, FlowModule, GenericBlock, \
    MessageParticipant, Refs, jsonPath } from \"@flow-as-code/core\";";

/// Reads `body`, which starts on the second line.
fn read_body(body: &str) -> Inputs {
    read("a.flow.ts", format!("{IMPORT}\n{body}"))
}

/// A flow of one block, which starts on the second line.
fn with_block(block: &str) -> String {
    format!("export const a = new Flow({{ name: \"a\" }}).add({block});")
}

fn with_parameters(parameters: &str) -> String {
    with_block(&format!(
        "new GenericBlock({{ id: \"a\", type: \"A\", parameters: {parameters} }})"
    ))
}

#[track_caller]
fn doc(inputs: Inputs) -> FlowDoc {
    inputs
        .complete()
        .unwrap()
        .items
        .remove(0)
        .owned_doc()
        .unwrap()
}

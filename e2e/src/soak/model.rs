//! What Git holds, and what people have typed into the console.

use serde_json::{Value, json};

use crate::{documents, fixtures};

pub struct Model {
    pub flows: Vec<Flow>,
    /// Each has a version that follows it and an alias `prod`.
    pub modules: Vec<Module>,
    /// Each is unique, and was put into one flow's content.
    pub console_texts: Vec<String>,
}

pub struct Flow {
    pub name: String,
    pub display_name: String,
    pub revision: usize,
    pub is_in_git: bool,
    /// Others transfer to it, so it is never deleted.
    pub is_hub: bool,
    pub transfers_to: Option<usize>,
    pub invokes: Option<usize>,
    pub console_edits: usize,
}

pub struct Module {
    pub name: String,
    pub revision: usize,
}

impl Model {
    pub fn new(objects: usize) -> Self {
        let (modules, hubs) = (objects / 20, objects / 10);
        let flow = |index: usize| Flow {
            name: format!("flow-{index}"),
            display_name: format!("Flow {index}"),
            revision: 0,
            is_in_git: true,
            is_hub: index < hubs,
            // Hubs refer to each other in pairs, so that there are cycles to create.
            transfers_to: match index {
                _ if index < hubs => Some(index ^ 1).filter(|other| *other < hubs),
                _ => index.is_multiple_of(3).then_some(index % hubs),
            },
            invokes: index.is_multiple_of(4).then_some(index / 4 % modules),
            console_edits: 0,
        };
        let module = |index| Module {
            name: format!("module-{index}"),
            revision: 0,
        };
        Self {
            flows: (0..objects - 3 * modules).map(flow).collect(),
            modules: (0..modules).map(module).collect(),
            console_texts: Vec::new(),
        }
    }

    /// Flows come first, so that many have to wait for what they refer to.
    pub fn manifests(&self) -> impl Iterator<Item = Value> {
        let flows = self.flows.iter().rev().map(Flow::manifest);
        flows.chain(self.modules.iter().flat_map(Module::manifests))
    }
}

impl Flow {
    pub fn text(&self) -> String {
        format!("This is {}, revision {}.", self.name, self.revision)
    }

    pub fn manifest(&self) -> Value {
        let invoke = self.invokes.map(|module| {
            json!({"invokeFlowModule": {"flowModuleId": format!("module:module-{module}@prod")}})
        });
        let transfer = self
            .transfers_to
            .map(|hub| json!({"transferToFlow": {"contactFlowId": format!("flow:flow-{hub}")}}));
        let say = json!({"messageParticipant": {"text": self.text()}});
        let mut actions: Vec<Value> = [say].into_iter().chain(invoke).chain(transfer).collect();
        let end = actions.len().to_string();
        for (index, action) in actions.iter_mut().enumerate() {
            action["id"] = index.to_string().into();
            action["next"] = (index + 1).to_string().into();
            action["errors"] = json!([{"type": "NoMatchingError", "next": end}]);
        }
        actions.push(json!({"id": end, "disconnectParticipant": {}}));
        let spec =
            json!({"type": "CONTACT_FLOW", "displayName": self.display_name, "actions": actions});
        object("ContactFlow", &self.name, spec)
    }
}

impl Module {
    pub fn text(&self) -> String {
        format!("This is {}, revision {}.", self.name, self.revision)
    }

    /// The module, its version and its alias.
    pub fn manifests(&self) -> [Value; 3] {
        let (name, me) = (&self.name, json!({"name": self.name}));
        let actions = json!([
            {"id": "say", "messageParticipant": {"text": self.text()}, "next": "end"},
            {"id": "end", "endFlowModuleExecution": {}},
        ]);
        let alias = json!({"moduleRef": me, "aliasName": "prod", "versionRef": me});
        [
            object("ContactFlowModule", name, json!({"actions": actions})),
            object("ContactFlowModuleVersion", name, json!({"moduleRef": me})),
            object("ContactFlowModuleAlias", name, alias),
        ]
    }
}

fn object(kind: &str, name: &str, spec: Value) -> Value {
    documents(&fixtures::manifest(kind, name, spec)).remove(0)
}

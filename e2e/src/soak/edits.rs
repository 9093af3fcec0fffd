//! One random edit, in Git or in the console.

use kube::api::{DeleteParams, Patch, PatchParams};
use rand::RngExt;
use serde_json::{Value, json};

use super::Soak;
use crate::{block_on, condition, eventually};

/// Ten overwritten contents are kept for each object, and the audit looks for every one.
const CONSOLE_EDITS_PER_FLOW: usize = 8;
const CONSOLE_TEXT: &str = "Console edit";
const OLD: &str = "(old)";
const OVERWRITE: &str = "connectflow.dev/overwrite";

impl Soak {
    pub(super) fn edit(&mut self) {
        let (flows, random) = (self.model.flows.len(), &mut self.random);
        // Half of the edits go to a few flows, so that edits meet each other and the faults.
        let among = if random.random() { flows } else { flows / 5 };
        let (index, choice) = (random.random_range(0..among), random.random_range(0..100));
        let module = random.random_range(0..self.model.modules.len());
        let done = match choice {
            _ if !self.model.flows[index].is_in_git => self.recreate(index),
            0..40 => self.change(index, false),
            40..46 => self.change(index, true),
            46..54 => self.remove(index),
            54..62 => self.release(module),
            62..95 => self.edit_in_console(index, choice),
            _ => self.repoint_in_console(module),
        };
        if let Some(what) = done {
            self.count(what, 1);
        }
    }

    /// As a GitOps tool does, it tries until the API server takes it.
    pub(super) fn apply(&self, object: &Value) {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap();
        let api = self.env.cluster.api(text("/kind"), self.env.name());
        let (params, patch) = (PatchParams::apply("git").force(), Patch::Apply(object));
        eventually("the API server to take an edit", || {
            block_on(api.patch(text("/metadata/name"), &params, &patch)).ok()
        });
    }

    /// A console edit between a write and its read-back looks like Connect altering the write, so the
    /// object is `Rejected` until someone does as its message says.
    pub(super) fn answer_rejections(&mut self) {
        for kind in ["ContactFlow", "ContactFlowModuleAlias"] {
            for object in self.env.list(kind) {
                let message = condition(&object, "Stalled")["message"].as_str();
                let blames_console = |message: &&str| {
                    kind != "ContactFlow" || message.contains(CONSOLE_TEXT) || message.contains(OLD)
                };
                let advice = message
                    .filter(blames_console)
                    .and_then(|it| it.split_once(OVERWRITE));
                if let Some((_, hash)) = advice {
                    let name = object["metadata"]["name"].as_str().unwrap();
                    let annotations = json!({OVERWRITE: hash.trim_start_matches('=')});
                    let patch = json!({"metadata": {"annotations": annotations}});
                    self.env.patch(kind, name, patch);
                    self.count("console edits that met a read-back", 1);
                }
            }
        }
    }

    fn change(&mut self, index: usize, renames: bool) -> Option<&'static str> {
        let flow = &mut self.model.flows[index];
        flow.revision += 1;
        if renames {
            flow.display_name = format!("Flow {index} of revision {}", flow.revision);
        }
        self.apply(&self.model.flows[index].manifest());
        Some(if renames { "Git renames" } else { "Git edits" })
    }

    fn remove(&mut self, index: usize) -> Option<&'static str> {
        let flow = Some(&mut self.model.flows[index]).filter(|flow| !flow.is_hub)?;
        flow.is_in_git = false;
        let api = self.env.cluster.api("ContactFlow", self.env.name());
        eventually("the API server to take a deletion", || {
            block_on(api.delete(&flow.name, &DeleteParams::default())).ok()
        });
        Some("Git deletions")
    }

    fn recreate(&mut self, index: usize) -> Option<&'static str> {
        let api = self.env.cluster.api("ContactFlow", self.env.name());
        let flow = &mut self.model.flows[index];
        if block_on(api.get_metadata_opt(&flow.name)).ok()?.is_some() {
            return None;
        }
        flow.is_in_git = true;
        self.change(index, false).and(Some("Git re-creations"))
    }

    fn release(&mut self, index: usize) -> Option<&'static str> {
        self.model.modules[index].revision += 1;
        self.apply(&self.model.modules[index].manifests()[0]);
        Some("Git module releases")
    }

    /// Only a flow with no write on its way is edited: Connect's updates take no precondition, so
    /// nothing can save an edit that falls between a writer's last read and its write.
    fn edit_in_console(&mut self, index: usize, choice: u32) -> Option<&'static str> {
        let (console, flow) = (&self.env.instance, &mut self.model.flows[index]);
        let live = console.flow(&flow.display_name)?;
        let is_as_in_git = |content: &String| content.contains(&flow.text());
        let published = live.published.filter(is_as_in_git)?;
        if !live.saved.iter().all(is_as_in_git) || flow.console_edits == CONSOLE_EDITS_PER_FLOW {
            return None;
        }
        let text = format!("{CONSOLE_TEXT} {}.", self.model.console_texts.len());
        let edited = published.replace(&flow.text(), &text);
        let (what, result) = match choice {
            ..80 => ("console edits", console.publish(&live.id, &edited)),
            80..84 => ("console drafts", console.save_draft(&live.id, &edited)),
            84..90 => {
                let name = format!("{} {OLD}", live.name);
                return console
                    .rename(&live.id, &name)
                    .ok()
                    .map(|()| "console renames");
            }
            _ if flow.is_hub => return None,
            _ => return console.delete(&live.id).ok().map(|()| "console deletions"),
        };
        result.ok()?;
        flow.console_edits += 1;
        self.model.console_texts.push(text);
        Some(what)
    }

    fn repoint_in_console(&mut self, index: usize) -> Option<&'static str> {
        let console = &self.env.instance;
        let module = console.module(&self.model.modules[index].name)?;
        let oldest = module.versions.first()?.number;
        let alias = module.aliases.iter().find(|it| it.version != oldest)?;
        console.point_alias(&module.id, &alias.name, oldest).ok()?;
        Some("console alias moves")
    }
}

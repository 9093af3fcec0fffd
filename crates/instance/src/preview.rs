//! What the controller would do with a set of files.

use std::collections::BTreeMap;

use connectflow_connect::{Content, Resource};
use connectflow_engine::{Known, Location, Preview, Sought};
use connectflow_files::{Inputs, Item, Problems, TestItem};
use connectflow_manifest::AdoptionPolicy;

use crate::Instance;

impl Instance {
    /// What the controller would find and do for each item, in their order. Each is described.
    pub async fn preview(&self, inputs: &Inputs) -> anyhow::Result<Vec<Preview>> {
        self.preview_knowing(inputs, &Known::new()).await
    }

    /// As [`Self::preview`], but what is `known` is not described.
    pub(crate) async fn preview_knowing(
        &self,
        inputs: &Inputs,
        known: &Known,
    ) -> anyhow::Result<Vec<Preview>> {
        let mut manifests: Vec<_> = inputs
            .items
            .iter()
            .map(|item| {
                let mut manifest = item.manifest();
                // Other formats hold no policy, and stand for whatever has their name.
                if !item.format().has_policies {
                    manifest.policies_mut().adoption_policy = AdoptionPolicy::Always;
                }
                manifest.to_value()
            })
            .collect();
        let refs = config_map_data(inputs)?;
        self.reporter.expect(manifests.len());
        let tests = inputs.tests.iter().filter_map(TestItem::manifest);
        manifests.extend(tests.map(|test| serde_json::json!(test)));
        let on_read = || self.reporter.read();
        let previews =
            connectflow_engine::preview(&self.connect, &manifests, &refs, known, &on_read).await;
        self.reporter.finish();
        Ok(previews?)
    }

    /// Each item's resource and what its keys stand for, in their order. Each is described.
    pub(crate) async fn locate(&self, inputs: &Inputs) -> anyhow::Result<Vec<Location>> {
        let sought = inputs.items.iter().map(|item| Sought {
            manifest: &item.header,
            doc: item.doc.as_deref(),
        });
        let (sought, refs) = (Vec::from_iter(sought), config_map_data(inputs)?);
        self.reporter.expect(sought.len());
        let on_read = || self.reporter.read();
        let locations = connectflow_engine::locate(&self.connect, &sought, &refs, &on_read).await;
        self.reporter.finish();
        Ok(locations?)
    }
}

fn config_map_data(inputs: &Inputs) -> Result<BTreeMap<String, String>, Problems> {
    let refs = inputs.refs()?.into_iter();
    Ok(refs
        .map(|(key, value)| (key.config_map_key(), value))
        .collect())
}

/// What to do about a resource that seems to have this other name in Connect.
pub fn rename_hint(name: &str) -> String {
    format!("in Connect it seems to be named {name:?}; to keep that name, set displayName to it")
}

/// The content that the controller keeps equal to `item`.
pub fn live_content<'a>(item: &Item, live: &'a Resource) -> Option<&'a Content> {
    match item.is_draft() {
        true => live.latest(),
        false => live.content(),
    }
}

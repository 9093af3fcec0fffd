//! What commands ask of a Connect instance.

pub mod given;
pub mod names;

use connectflow_connect::{Connect, InstanceArn, Quota, load_config};
use connectflow_crds::AdoptionPolicy;
use connectflow_engine::Preview;
use connectflow_files::{Format, Inputs};
use indicatif::{ProgressBar, ProgressStyle};

/// Runs `task` with a client for the instance.
pub fn with<T>(
    instance: &InstanceArn,
    quota: Quota,
    task: impl AsyncFnOnce(&Connect) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    tokio::runtime::Runtime::new()?.block_on(async {
        task(&Connect::new(
            &load_config(instance).await,
            instance.clone(),
            quota,
        ))
        .await
    })
}

/// A bar on stderr, if that is a terminal.
pub fn progress(reads: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("Reading {pos}/{len} {bar:30} {eta} left");
    ProgressBar::new(reads as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// What the controller would find and do for each item, in their order.
pub fn preview(
    inputs: &Inputs,
    instance: &InstanceArn,
    quota: Quota,
) -> anyhow::Result<Vec<Preview>> {
    with(instance, quota, async |connect| {
        preview_on(connect, inputs).await
    })
}

pub fn rename_hint(preview: &Preview) -> Option<String> {
    let name = preview.renamed_to.as_ref()?;
    Some(format!(
        "in Connect it seems to be named {name:?}; to keep that name, set displayName to it"
    ))
}

pub async fn preview_on(connect: &Connect, inputs: &Inputs) -> anyhow::Result<Vec<Preview>> {
    let manifests: Vec<_> = inputs
        .items
        .iter()
        .map(|item| {
            let mut manifest = item.manifest.clone();
            // Other formats hold no policy, and stand for whatever has their name.
            if item.format != Format::Manifest {
                manifest.policies_mut().adoption_policy = AdoptionPolicy::Always;
            }
            manifest.to_value()
        })
        .collect();
    let refs = inputs.refs()?.into_iter();
    let refs = refs
        .map(|(key, value)| (key.config_map_key(), value))
        .collect();
    let progress = progress(manifests.len());
    let previews =
        connectflow_engine::preview(connect, &manifests, &refs, &|| progress.inc(1)).await;
    progress.finish_and_clear();
    Ok(previews?)
}

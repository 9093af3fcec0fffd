//! What commands ask of a Connect instance.

use connectflow_connect::{Connect, InstanceArn, Quota, load_config};
use connectflow_engine::Preview;
use connectflow_files::Inputs;
use indicatif::ProgressBar;

/// What the controller would find and do for each item, in their order.
pub fn preview(inputs: &Inputs, instance: &InstanceArn) -> anyhow::Result<Vec<Preview>> {
    let manifests: Vec<_> = inputs
        .items
        .iter()
        .map(|item| item.manifest.to_value())
        .collect();
    let refs = inputs.refs()?.into_iter();
    let refs = refs
        .map(|(key, value)| (key.config_map_key(), value))
        .collect();
    let progress = ProgressBar::new(manifests.len() as u64);
    let previews = tokio::runtime::Runtime::new()?.block_on(async {
        let connect = Connect::new(
            &load_config(instance).await,
            instance.clone(),
            Quota::default(),
        );
        connectflow_engine::preview(&connect, &manifests, &refs, &|| progress.inc(1)).await
    });
    progress.finish_and_clear();
    Ok(previews?)
}

//! The controller as a process: its arguments, log, signals and exit code.

use std::{io::IsTerminal, process::ExitCode};

use anyhow::Context;
use clap::Parser;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{
    EnvFilter, filter::Targets, layer::SubscriberExt, util::SubscriberInitExt,
};

use crate::{LogFormat, Options};

/// The work is waiting for Connect, and each thread costs memory.
const THREADS: usize = 2;

pub fn main() -> ExitCode {
    let options = Options::parse();
    start_logging(options.log_format);
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(THREADS)
        .enable_all()
        .build();
    match runtime
        .context("cannot start")
        .and_then(|runtime| runtime.block_on(run(options)))
    {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            ExitCode::from(2)
        }
    }
}

async fn run(options: Options) -> anyhow::Result<()> {
    let shutdown = CancellationToken::new();
    let (mut terminate, mut interrupt) = (
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
    );
    let on_signal = shutdown.clone().drop_guard();
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        drop(on_signal);
    });
    let kube = kube::Client::try_default()
        .await
        .context("no cluster to connect to; run in a pod, or set KUBECONFIG")?;
    let aws = connectflow_connect::load_config(&options.instance).await;
    crate::run(options, kube, aws, shutdown).await
}

fn start_logging(format: LogFormat) {
    let asked = EnvFilter::builder()
        .with_default_directive(LevelFilter::INFO.into())
        .from_env_lossy();
    // The libraries log credentials and request bodies, whatever RUST_LOG says; we report their errors.
    let ours = Targets::new().with_target("connectflow", LevelFilter::TRACE);
    let registry = tracing_subscriber::registry().with(asked).with(ours);
    let layer = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false);
    match format {
        LogFormat::Text => registry
            .with(layer.with_ansi(std::io::stderr().is_terminal()))
            .init(),
        LogFormat::Json => registry.with(layer.json().flatten_event(true)).init(),
    }
}

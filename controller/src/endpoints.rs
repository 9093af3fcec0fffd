//! `/healthz`, `/readyz` and `/metrics`.

use std::{
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::Context;
use axum::{
    Router,
    http::{StatusCode, header::CONTENT_TYPE},
    routing::get,
};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::metrics::Metrics;

pub struct Endpoints {
    is_ready: Arc<AtomicBool>,
    _server: AbortOnDropHandle<std::io::Result<()>>,
}

impl Endpoints {
    pub async fn serve(address: SocketAddr, metrics: Arc<Metrics>) -> anyhow::Result<Self> {
        let listener = TcpListener::bind(address)
            .await
            .with_context(|| format!("cannot listen on {address}; change --listen"))?;
        let is_ready = Arc::new(AtomicBool::new(false));
        let readiness = is_ready.clone();
        let ready = move || async move {
            if readiness.load(Ordering::Relaxed) {
                (StatusCode::OK, "ok\n")
            } else {
                (StatusCode::SERVICE_UNAVAILABLE, "starting\n")
            }
        };
        let router =
            Router::new()
                .route("/healthz", get(|| async { "ok\n" }))
                .route("/readyz", get(ready))
                .route(
                    "/metrics",
                    get(move || async move {
                        ([(CONTENT_TYPE, prometheus::TEXT_FORMAT)], metrics.text())
                    }),
                );
        Ok(Self {
            is_ready,
            _server: AbortOnDropHandle::new(tokio::spawn(
                axum::serve(listener, router).into_future(),
            )),
        })
    }

    /// A standby is ready too, or a rolling update would wait for it for ever.
    pub fn set_ready(&self) {
        self.is_ready.store(true, Ordering::Relaxed);
    }
}

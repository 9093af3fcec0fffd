//! The emulator on a socket.

use std::{io, net::SocketAddr};

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::Request,
    response::Response,
    serve::ListenerExt,
};
use bytes::Bytes;
use http::StatusCode;
use tokio::net::{TcpListener, ToSocketAddrs};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{Emulator, Error, emulator::respond};

/// Room for the largest content with every character escaped.
const MAX_BODY_BYTES: usize = 4 << 20;

/// A listening emulator. It stops when this is dropped.
#[derive(Debug)]
pub struct Server {
    address: SocketAddr,
    _stop: DropGuard,
}

impl Server {
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The value for `AWS_ENDPOINT_URL`.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Emulator {
    /// Listens on `address` (`"127.0.0.1:0"` for any free port), on the current runtime.
    pub async fn serve(&self, address: impl ToSocketAddrs) -> io::Result<Server> {
        let listener = TcpListener::bind(address).await?;
        let address = listener.local_addr()?;
        let listener = listener.tap_io(|stream| {
            // Failing costs only latency.
            let _ = stream.set_nodelay(true);
        });
        let stop = CancellationToken::new();
        let (emulator, stopped) = (self.clone(), stop.clone());
        let router = Router::new().fallback(move |request: Request| async move {
            let reply = stopped.run_until_cancelled(answer(emulator, request)).await;
            reply
                .flatten()
                .map_or_else(broken_connection, |reply| reply.map(Body::from))
        });
        let server =
            axum::serve(listener, router).with_graceful_shutdown(stop.clone().cancelled_owned());
        tokio::spawn(server.into_future());
        Ok(Server {
            address,
            _stop: stop.drop_guard(),
        })
    }
}

async fn answer(emulator: Emulator, request: Request) -> Option<http::Response<Bytes>> {
    let (head, body) = request.into_parts();
    let Ok(body) = to_bytes(body, MAX_BODY_BYTES).await else {
        let message = format!("The request body is incomplete or over {MAX_BODY_BYTES} bytes");
        return Some(respond(Err(Error::invalid_request(message))));
    };
    // On a task of its own, so that a call is carried out even if its caller has died.
    let call =
        tokio::spawn(async move { emulator.handle(http::Request::from_parts(head, body)).await });
    call.await.ok().flatten()
}

/// A body that fails makes hyper close the connection.
fn broken_connection() -> Response {
    let failure = std::future::ready(Err::<Bytes, _>(io::Error::other("lost reply")));
    let mut response = Response::new(Body::from_stream(futures::stream::once(failure)));
    *response.status_mut() = StatusCode::BAD_GATEWAY;
    response
}

//! The keys, certificate and token of one sandbox.

use std::fs;
use std::path::Path;

use anyhow::Result;
use kube::config::Kubeconfig;
use serde_json::json;

pub const CERTIFICATE: &str = "apiserver.crt";
pub const KEY: &str = "apiserver.key";
pub const PUBLIC_KEY: &str = "apiserver.pub";
pub const TOKENS: &str = "tokens.csv";

/// Writes the files that the API server reads and returns the administrator's token.
/// The server would make RSA keys itself, which takes a good part of a second.
pub fn write(directory: &Path) -> Result<String> {
    let serving = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
    let token = uuid::Uuid::new_v4().simple().to_string();
    fs::write(directory.join(CERTIFICATE), serving.cert.pem())?;
    fs::write(directory.join(KEY), serving.signing_key.serialize_pem())?;
    fs::write(
        directory.join(PUBLIC_KEY),
        serving.signing_key.public_key_pem(),
    )?;
    fs::write(
        directory.join(TOKENS),
        format!("{token},admin,admin,system:masters\n"),
    )?;
    Ok(token)
}

pub fn kubeconfig(directory: &Path, port: u16, token: &str, namespace: &str) -> Result<Kubeconfig> {
    Ok(serde_json::from_value(json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "sandbox",
        "clusters": [{"name": "sandbox", "cluster": {
            "server": format!("https://127.0.0.1:{port}"),
            "certificate-authority": directory.join(CERTIFICATE),
        }}],
        "users": [{"name": "sandbox", "user": {"token": token}}],
        "contexts": [{"name": "sandbox", "context": {
            "cluster": "sandbox", "user": "sandbox", "namespace": namespace,
        }}],
    }))?)
}

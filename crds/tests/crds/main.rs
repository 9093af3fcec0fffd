#![allow(clippy::unwrap_used, clippy::panic)]

#[tokio::test]
async fn installs() {
    let sandbox = connectflow_sandbox::Sandbox::start().await.unwrap();
    sandbox
        .install_crds(&connectflow_crds::definitions())
        .await
        .unwrap();
}

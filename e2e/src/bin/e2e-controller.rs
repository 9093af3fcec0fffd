//! The controller, built for this package's tests as `e2e-connectflow` is.

fn main() -> std::process::ExitCode {
    connectflow_controller::main()
}

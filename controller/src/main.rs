fn main() -> std::process::ExitCode {
    connectflow_controller::main()
}

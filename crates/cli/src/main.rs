fn main() -> std::process::ExitCode {
    connectflow::main()
}

//! The CLI. Cargo builds only a package's own binaries for its tests, so this one is never stale.

fn main() -> std::process::ExitCode {
    connectflow::main()
}

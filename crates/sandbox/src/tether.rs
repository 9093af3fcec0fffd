//! Child processes that cannot outlive this one.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// `read` returns when the pipe closes, which the kernel does however its owner ends.
const WATCHDOG: &str = r#"read -r _; rm -rf -- "$1"; kill -s KILL 0"#;

/// A temporary directory and a process group that are removed when this value is dropped or
/// this process ends, even by `kill -9`.
///
/// The group's leader is a shell that waits on a pipe from us. Being a group apart, its
/// members do not get the terminal's Ctrl-C, so their owner decides the order of shutdown.
pub struct Tether {
    watchdog: Child,
    directory: tempfile::TempDir,
}

impl Tether {
    pub fn new() -> io::Result<Self> {
        let directory = tempfile::Builder::new()
            .prefix("connectflow-")
            .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .tempdir()?;
        let watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG, "connectflow-watchdog"])
            .arg(directory.path())
            .env(
                "PATH",
                format!(
                    "/usr/bin:/bin:{}",
                    std::env::var("PATH").unwrap_or_default()
                ),
            )
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self {
            watchdog,
            directory,
        })
    }

    /// A directory that only this user can read.
    pub fn directory(&self) -> &Path {
        self.directory.path()
    }

    /// Starts `command` in the group, with its output appended to the file `log`.
    pub fn spawn(&self, command: &mut Command, log: &Path) -> io::Result<Process> {
        let log = std::fs::File::options()
            .create(true)
            .append(true)
            .open(log)?;
        command
            .process_group(self.watchdog.id().cast_signed())
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log)
            .spawn()
            .map(Process)
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        // `wait` closes the pipe first.
        let _ = self.watchdog.wait();
    }
}

/// A child that is killed and reaped on drop.
pub struct Process(Child);

impl Process {
    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub fn wait(&mut self) -> io::Result<std::process::ExitStatus> {
        self.0.wait()
    }

    /// How the process ended, if it has.
    pub fn exit_status(&mut self) -> Option<std::process::ExitStatus> {
        self.0.try_wait().ok().flatten()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

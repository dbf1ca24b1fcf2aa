//! Child processes that never outlive their owner, or the gateway.

use std::ffi::OsString;
use std::io;
use std::pin::pin;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};

/// A process that escaped the watchdog may hold a pipe open for ever.
const LAST_OUTPUT: Duration = Duration::from_millis(500);

/// Waits for its input to close, as dropping its handle or the gateway's death makes it. It then kills its
/// process group and, where there is a /proc, those that left the group but inherited the mark in `$1`.
#[cfg(unix)]
const WATCHDOG: &str = r#"trap '' HUP INT TERM
read -r line
for file in $(grep -lsF "$1" /proc/[0-9]*/environ); do
  file=${file#/proc/}
  kill -s KILL "${file%/*}"
done
kill -s KILL 0"#;

/// A child and all that it starts. Dropping it kills them.
pub struct Group {
    pub child: Child,
    #[cfg(unix)]
    watchdog: Child,
}

impl Group {
    #[cfg(unix)]
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Self::watch(|mark, group| command.envs([mark]).process_group(group).kill_on_drop(true).spawn())
    }

    /// `spawn` gets the variable that marks the child's descendants, and the watchdog's process group.
    #[cfg(unix)]
    pub(crate) fn watch(spawn: impl FnOnce((&str, String), i32) -> io::Result<Child>) -> io::Result<Self> {
        use std::process::Stdio;
        let mark = pegboard_core::credentials::new_secret();
        let watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG, "pegboard-watchdog", &format!("PROCESS_TREE={mark}")])
            .env_clear()
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let group = watchdog.id().ok_or(io::ErrorKind::NotFound)?;
        Ok(Self { child: spawn(("PROCESS_TREE", mark), group as i32)?, watchdog })
    }

    #[cfg(not(unix))]
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Self { child: command.kill_on_drop(true).spawn()? })
    }

    /// For a child whose input has been closed. It gets `patience` to exit, and as long again after SIGTERM.
    pub(crate) async fn dismiss(mut self, patience: Duration) {
        if tokio::time::timeout(patience, self.child.wait()).await.is_ok() {
            return;
        }
        #[cfg(unix)]
        if let Some(group) = self.watchdog.id().and_then(|id| rustix::process::Pid::from_raw(id as i32)) {
            rustix::process::kill_process_group(group, rustix::process::Signal::TERM).ok();
            tokio::time::timeout(patience, self.child.wait()).await.ok();
        }
    }

    /// Waits for the child, and then ends the rest.
    pub async fn wait(mut self) -> io::Result<std::process::ExitStatus> {
        self.child.wait().await
    }
}

/// The part of the gateway's environment that a shell inherits. It holds no secret.
pub fn harmless_variables() -> impl Iterator<Item = (OsString, OsString)> {
    // The second line is what Windows needs.
    const NAMES: &str = "PATH HOME USER LOGNAME SHELL LANG LANGUAGE TZ TMPDIR \
        SYSTEMROOT WINDIR COMSPEC PATHEXT USERPROFILE TEMP TMP";
    std::env::vars_os().filter(|(name, _)| {
        name.as_encoded_bytes().starts_with(b"LC_")
            || NAMES.split(' ').any(|it| name.eq_ignore_ascii_case(it))
    })
}

/// How a process ended, to follow its name in a sentence.
pub fn ending(status: std::process::ExitStatus) -> String {
    status.code().map_or_else(|| format!("was killed ({status})"), |code| format!("exited with code {code}"))
}

pub async fn drain(pipe: Option<impl AsyncRead + Unpin>, keep: impl Fn(&[u8])) {
    let Some(mut pipe) = pipe else { return };
    let mut buffer = vec![0; 16 * 1024];
    while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
        keep(&buffer[..length]);
    }
}

/// Reads while `life`, which owns the group, lasts, and then what is left in the pipes.
pub async fn with_last_output<T>(life: impl Future<Output = T>, reading: impl Future) -> T {
    let mut reading = pin!(futures_util::future::maybe_done(async { drop(reading.await) }));
    let read_for_ever = async {
        reading.as_mut().await;
        std::future::pending().await
    };
    let ended = tokio::select! {
        ended = life => ended,
        never = read_for_ever => never,
    };
    let _ = tokio::time::timeout(LAST_OUTPUT, reading).await;
    ended
}

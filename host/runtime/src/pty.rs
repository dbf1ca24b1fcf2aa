//! The user's shell on a pseudo-terminal.

use std::io;
use std::path::Path;

use pegboard_protocol::terminals::TerminalSize;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::process::Group;

pub struct Shell {
    pub group: Group,
    pub output: Box<dyn AsyncRead + Send + Unpin>,
    pub input: Box<dyn AsyncWrite + Send + Unpin>,
    /// It has a handle of its own, so that it never waits behind input.
    pub resize: Box<dyn Fn(TerminalSize) + Send + Sync>,
}

impl Shell {
    #[cfg(unix)]
    pub fn start(folder: &Path, size: TerminalSize) -> io::Result<Self> {
        use std::os::fd::AsFd;

        use rustix::termios::{Winsize, tcsetwinsize};

        const UTF8_LOCALE: &str = if cfg!(target_os = "linux") { "C.UTF-8" } else { "en_US.UTF-8" };
        let (pty, far_end) = pty_process::open().map_err(io::Error::other)?;
        let handle = pty.as_fd().try_clone_to_owned()?;
        let resize = move |TerminalSize { rows, cols }| {
            tcsetwinsize(&handle, Winsize { ws_row: rows, ws_col: cols, ws_xpixel: 0, ws_ypixel: 0 }).ok();
        };
        resize(size);
        let command = pty_process::Command::new(std::env::var_os("SHELL").unwrap_or("/bin/sh".into()))
            .current_dir(folder)
            .env_clear()
            .envs([("TERM", "xterm-256color"), ("COLORTERM", "truecolor"), ("LANG", UTF8_LOCALE)])
            .envs(crate::process::harmless_variables())
            .kill_on_drop(true);
        // A shell leads a session of its own, so it cannot join the watchdog's group.
        let group = Group::watch(|mark, _| command.envs([mark]).spawn(far_end).map_err(io::Error::other))?;
        let (output, input) = pty.into_split();
        Ok(Self { group, output: Box::new(output), input: Box::new(input), resize: Box::new(resize) })
    }

    #[cfg(not(unix))]
    pub fn start(_: &Path, _: TerminalSize) -> io::Result<Self> {
        Err(io::Error::other("terminals need Linux or macOS"))
    }
}

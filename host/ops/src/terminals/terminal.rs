//! One shell's life. Readers ask for output by position, so one that reconnects misses nothing,
//! and the shell waits for one that is slow.

use std::collections::VecDeque;
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pegboard_core::session::SessionKey;
use pegboard_protocol::terminals::{TerminalOutput, TerminalSize};
use pegboard_protocol::{Result, require};
use pegboard_runtime::process::{ending, with_last_output};
use pegboard_runtime::pty::Shell;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::Caller;

const KEPT_BYTES: usize = 256 * 1024;
/// How far the shell may run ahead of its reader. It is short, so that Ctrl+C stops a flood soon.
const LEAD_BYTES: u64 = 64 * 1024;
const READ_PATIENCE: Duration = Duration::from_secs(25);
const ABANDONED_AFTER: Duration = Duration::from_secs(5 * 60);

#[derive(Default)]
struct Output {
    latest: VecDeque<u8>,
    total: u64,
    ending: Option<String>,
}

pub struct Terminal {
    pub session: SessionKey,
    owner: Caller,
    output: watch::Sender<Output>,
    /// How far the fastest reader has come. Every read touches it.
    taken: watch::Sender<u64>,
    input: mpsc::Sender<String>,
    size: watch::Sender<Option<TerminalSize>>,
    ended: CancellationToken,
}

impl Terminal {
    /// The future runs the shell, and resolves when it has ended.
    pub fn new(
        owner: Caller,
        session: SessionKey,
        shell: Shell,
        is_on: watch::Receiver<bool>,
    ) -> (Arc<Self>, impl Future<Output = ()>) {
        let (input, typed) = mpsc::channel(1);
        let (output, taken, size, ended) = Default::default();
        let terminal = Arc::new(Self { session, owner, output, taken, input, size, ended });
        (terminal.clone(), terminal.run(shell, typed, is_on))
    }

    pub fn belongs_to(&self, caller: &Caller) -> bool {
        Arc::ptr_eq(&self.owner.credential, &caller.credential)
    }

    pub fn is_running(&self) -> bool {
        !self.ended.is_cancelled()
    }

    pub fn seen(&self) -> u64 {
        *self.taken.borrow()
    }

    pub async fn read(&self, from: u64) -> Result<TerminalOutput> {
        let mut output = self.output.subscribe();
        require!(from <= output.borrow().total, "from is past the end of the output");
        self.taken.send_modify(|taken| *taken = from.max(*taken));
        let has_news = |output: &Output| output.total > from || output.ending.is_some();
        drop(timeout(READ_PATIENCE, output.wait_for(has_news)).await);
        let Output { latest, total, ending } = &*output.borrow();
        let unread = (total - from).min(latest.len() as u64) as usize;
        let data = BASE64_STANDARD.encode(Vec::from_iter(latest.range(latest.len() - unread..).copied()));
        Ok(TerminalOutput { data, next: *total, ending: ending.clone() })
    }

    /// Waits while the shell is not reading. What an ended one is sent is dropped.
    pub async fn write(&self, text: String) {
        self.input.send(text).await.ok();
    }

    pub fn resize(&self, size: TerminalSize) {
        self.size.send_replace(Some(size));
    }

    pub fn close(&self) {
        self.ended.cancel();
    }

    async fn run(
        self: Arc<Self>,
        shell: Shell,
        mut typed: mpsc::Receiver<String>,
        mut is_on: watch::Receiver<bool>,
    ) {
        let Shell { group, output, mut input, resize } = shell;
        let (mut size, mut reads) = (self.size.subscribe(), self.taken.subscribe());
        let typing = async {
            while let Some(text) = typed.recv().await {
                input.write_all(text.as_bytes()).await.ok();
            }
            pending().await
        };
        let sizing = async {
            loop {
                size.borrow_and_update().inspect(|size| resize(*size));
                size.changed().await.ok();
            }
        };
        let abandoned = async { while timeout(ABANDONED_AFTER, reads.changed()).await.is_ok() {} };
        let switched_off = async { drop(is_on.wait_for(|is_on| !is_on).await) };
        let life = async {
            let reason: String = tokio::select! {
                status = group.wait() => format!("The shell {}.", status.map_or("was lost".into(), ending)),
                () = self.ended.cancelled() => "The terminal was closed.".into(),
                () = self.owner.revoked() => "Its credential was revoked.".into(),
                () = switched_off => "Terminals were switched off.".into(),
                () = abandoned => "Nobody was connected for five minutes.".into(),
                never = typing => never,
                never = sizing => never,
            };
            self.close();
            reason
        };
        let reason = with_last_output(life, self.keep(output)).await;
        self.output.send_modify(|output| output.ending = Some(reason));
    }

    async fn keep(&self, mut from_shell: impl AsyncRead + Unpin) {
        let (mut taken, mut buffer) = (self.taken.subscribe(), vec![0; 16 * 1024]);
        while let Ok(length @ 1..) = from_shell.read(&mut buffer).await {
            self.output.send_modify(|Output { latest, total, .. }| {
                latest.drain(..(latest.len() + length).saturating_sub(KEPT_BYTES));
                latest.extend(&buffer[..length]);
                *total += length as u64;
            });
            let total = self.output.borrow().total;
            let caught_up = async { drop(taken.wait_for(|taken| taken + LEAD_BYTES > total).await) };
            self.ended.run_until_cancelled(caught_up).await;
        }
    }
}

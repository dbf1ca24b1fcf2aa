//! Stopping a session's run, its whole tree of subagents, or everything.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use pegboard_core::chat::runs::{self, Run};
use pegboard_core::session::{self, SessionKey};
use pegboard_core::{Stored, Tx};
use pegboard_protocol::chat::{MessageKind, RunStatus};
use pegboard_protocol::{Error, Result};

use crate::Ops;

const PATIENCE: Duration = Duration::from_secs(5);

impl Ops {
    /// Stops the run in progress and all below it, and returns the runs that it ends.
    /// Messages that a person queued behind it then go ahead, unless the stop is `total`.
    pub(crate) fn stop(self: &Arc<Self>, tx: &mut Tx, key: &SessionKey, total: bool) -> Stored<Vec<String>> {
        self.end_outside_run(tx, key, RunStatus::Killed, None)?;
        self.cut_off(tx, key, RunStatus::Killed, total)
    }

    pub(super) fn cut_off(
        self: &Arc<Self>,
        tx: &mut Tx,
        key: &SessionKey,
        outcome: RunStatus,
        total: bool,
    ) -> Stored<Vec<String>> {
        // The rest of the tree did not fail or time out itself. It is cancelled, unless the gateway is going.
        let fate = if outcome == RunStatus::Interrupted { outcome } else { RunStatus::Killed };
        let Some(session) = session::find(tx, key)?.filter(|session| !session.activity().is_at_rest()) else {
            return Ok(Vec::new());
        };
        // First, so that a child that reports in this same transaction wakes nobody.
        self.update_activity(tx, key, "abort", |activity| {
            activity.cut_off = activity.cut_off.or(Some(outcome))
        })?;
        let mut ended = Vec::new();
        for run in runs::unfinished(tx, session.id)? {
            if run.status == RunStatus::Running {
                let (ops, key) = (self.clone(), key.clone());
                tx.after_commit(move || ops.engine.turn(&key).map_or((), |turn| turn.halt(fate)));
                ended.push(run.id);
            } else if is_result(tx, &run)? {
                runs::disarm(tx, &run.id, RunStatus::Done)?;
            } else if total || kind_of(tx, &run)? == Some(MessageKind::Task) {
                runs::disarm(tx, &run.id, fate)?;
                ended.push(run.id);
            }
        }
        for child in &session.activity().busy_children {
            ended.extend(self.cut_off(tx, &SessionKey::parse(child, None)?, fate, true)?);
        }
        self.advance(tx, key, |_| {})?;
        Ok(ended)
    }

    /// Takes a message out of the queue. A subagent's result is kept, but wakes nobody.
    pub(super) fn withdraw_run(self: &Arc<Self>, tx: &mut Tx, mut run: Run) -> Stored<()> {
        if is_result(tx, &run)? {
            runs::disarm(tx, &run.id, RunStatus::Done)?;
        } else {
            self.close(tx, &mut run, RunStatus::Killed, None)?;
        }
        self.advance(tx, &run.key, |_| {}).map(drop)
    }

    /// Stops all that a session has going, and waits for it to come to rest.
    pub(crate) async fn bring_to_rest(self: &Arc<Self>, key: &SessionKey) -> Result<()> {
        let is_at_rest = || {
            self.store
                .read_now(|db| Ok(session::find(db, key)?.is_none_or(|found| found.activity().is_at_rest())))
        };
        let mut endings = self.engine.endings.subscribe();
        let settle = async {
            let owned = key.clone();
            if !is_at_rest()? {
                self.write(move |ops, tx| ops.stop(tx, &owned, true)).await?;
            }
            while !is_at_rest()? && endings.changed().await.is_ok() {}
            Ok(())
        };
        tokio::time::timeout(PATIENCE, settle).await.unwrap_or_else(|_| Err(still_busy(key)))
    }

    /// Ends every run as interrupted, keeping what it had said. What is queued waits for the next start.
    pub async fn close_runs(&self) {
        self.news.closing.cancel();
        self.engine.is_closing.store(true, Ordering::Relaxed);
        let mut endings = self.engine.endings.subscribe();
        let drain = async {
            loop {
                let turns: Vec<_> = self.engine.turns.lock().values().cloned().collect();
                turns.iter().for_each(|turn| turn.halt(RunStatus::Interrupted));
                if turns.is_empty() || endings.changed().await.is_err() {
                    return;
                }
            }
        };
        let _ = tokio::time::timeout(PATIENCE, drain).await;
    }
}

pub fn still_busy(key: &SessionKey) -> Error {
    Error::unavailable(format!("{key} is still at work; stop it and try again")).retryable()
}

pub(super) fn is_result(tx: &Tx, queued: &Run) -> Stored<bool> {
    Ok(kind_of(tx, queued)? == Some(MessageKind::Subagent))
}

fn kind_of(tx: &Tx, queued: &Run) -> Stored<Option<MessageKind>> {
    Ok(runs::request(tx, &queued.id)?.message.meta.kind)
}

//! Putting right, at start-up, what the last gateway left unfinished.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use pegboard_core::chat::runs::{self, Run};
use pegboard_core::disk::Trouble;
use pegboard_core::usage::open_calls;
use pegboard_core::{Stored, Tx, now_ms, session};
use pegboard_protocol::Result;
use pegboard_protocol::chat::RunStatus;

use super::lifecycle::Ending;
use super::stop::is_result;
use crate::Ops;

/// After a longer absence nobody expects an agent to spring to life: what waited joins the transcript and rests.
const RESUME_WITHIN_MS: i64 = 15 * 60_000;

impl Ops {
    /// On a disk that refuses writes the gateway starts all the same, and this waits in the background.
    pub(crate) async fn recover_runs(self: &Arc<Self>) -> Result<()> {
        let (left, calls) =
            self.store.read_now(|db| Ok((runs::all_unfinished(db)?, open_calls::ids(db)?)))?;
        if left.is_empty() && calls.is_empty() {
            return Ok(());
        }
        let (ops, ghosts) = (self.clone(), left.clone());
        let recover = move |tx: &mut Tx| {
            calls.iter().try_for_each(|id| open_calls::settle(tx, id))?;
            ops.take_up(tx, &left)
        };
        match self.store.write(recover.clone()).await {
            Err(error) if Trouble::of(&error).is_some() => {
                ghosts.iter().for_each(|run| self.end_unstored(&run.id, &error));
                let store = self.store.clone();
                tokio::spawn(async move {
                    if let Err(error) = store.write_eventually(recover).await {
                        tracing::error!("the last gateway's runs could not be ended: {error}");
                    }
                });
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn take_up(self: &Arc<Self>, tx: &mut Tx, left: &[Run]) -> Stored<()> {
        let mut last_alive = 0;
        for run in left {
            last_alive = last_alive.max(session::find(tx, &run.key)?.map_or(0, |found| found.updated_at));
        }
        let is_stale = (now_ms() - last_alive).abs() > RESUME_WITHIN_MS;
        let mut our_own: HashSet<_> = runs::all_unfinished(tx)?.into_iter().map(|run| run.id).collect();
        left.iter().for_each(|run| _ = our_own.remove(&run.id));

        // Nothing starts until every ghost is gone. A result that is queued meanwhile waits with the rest.
        let was_closing = self.engine.is_closing.swap(true, Ordering::Relaxed);
        let mut end_ghosts = || -> Stored<Vec<Run>> {
            let ending = Ending { status: RunStatus::Interrupted, error: None, draft: Vec::new() };
            for run in left.iter().filter(|run| run.status == RunStatus::Running) {
                self.finish(tx, &run.id, ending.clone())?;
            }
            let mut queued = runs::all_unfinished(tx)?;
            queued.retain(|run| run.status == RunStatus::Queued);
            for run in queued.iter().filter(|run| is_stale && !our_own.contains(&run.id)) {
                lay_to_rest(tx, run)?;
            }
            Ok(queued)
        };
        let queued = end_ghosts();
        self.engine.is_closing.store(was_closing, Ordering::Relaxed);
        queued?.iter().try_for_each(|run| self.advance(tx, &run.key, |_| {}).map(drop))
    }
}

fn lay_to_rest(tx: &Tx, queued: &Run) -> Stored<()> {
    let ends_as = if is_result(tx, queued)? { RunStatus::Done } else { RunStatus::Interrupted };
    runs::disarm(tx, &queued.id, ends_as)?;
    // Nor may what it then reports wake those above it.
    let mut above = Some(queued.key.clone());
    while let Some(mut found) = above.map(|key| session::find(tx, &key)).transpose()?.flatten() {
        found.activity_mut().cut_off = Some(RunStatus::Interrupted);
        session::save(tx, &mut found)?;
        above = found.spawned_by();
    }
    Ok(())
}

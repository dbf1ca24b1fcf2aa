//! The task of one run: it drives the agent, relays what is streamed, watches for a stall, and records the end.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use pegboard_core::{Tx, now_ms};
use pegboard_protocol::Error;
use pegboard_protocol::chat::RunStatus;
use tokio::time::{sleep, sleep_until};

use super::Turn;
use super::lifecycle::Ending;

/// Until its end is stored, the run holds up its session.
const STORE_AGAIN_AFTER: Duration = Duration::from_secs(5);

const HEARTBEAT: Duration = Duration::from_secs(60);

pub async fn drive(turn: Arc<Turn>) {
    let ops = &turn.call.ops;
    let work = AssertUnwindSafe(async { ops.agents()?.run(turn.clone()).await }).catch_unwind();
    let deadline = async {
        match turn.state.timeout_ms {
            Some(ms) => sleep(Duration::from_millis(ms)).await,
            None => std::future::pending().await,
        }
    };
    let (status, error) = tokio::select! {
        biased;
        () = turn.state.halt.cancelled() => (turn.state.halted_as.get().copied().unwrap_or(RunStatus::Killed), None),
        outcome = work => match outcome.unwrap_or_else(|_| Err(Error::unavailable("the agent crashed"))) {
            Ok(()) => (RunStatus::Done, None),
            Err(error) => (RunStatus::Failed, Some(error.message)),
        },
        () = deadline => (RunStatus::Timeout, None),
        never = relay(&turn) => never,
        never = heartbeat(&turn) => never,
    };
    turn.send_unsent(&mut turn.state.draft.lock());
    let ending = Ending { status, error, draft: turn.draft() };
    let (engine, id) = (ops.clone(), turn.run_id.clone());
    let finish = move |tx: &mut Tx| engine.finish(tx, &id, ending);
    let Err(error) = ops.store.write(finish.clone()).await else { return };
    ops.end_unstored(&turn.run_id, &error);
    while let Err(error) = ops.store.write_eventually(finish.clone()).await {
        tracing::error!("the end of a run in {} could not be stored: {error}", turn.call.key);
        sleep(STORE_AGAIN_AFTER).await;
    }
}

/// The first words go out at once, and later ones in batches.
async fn relay<Never>(turn: &Turn) -> Never {
    let mut allowed = turn.call.ops.stalls.patience();
    let state = &turn.state;
    loop {
        let (stalls_at, was_stalled) = {
            let draft = state.draft.lock();
            (draft.last_activity + *allowed.borrow(), draft.is_stalled)
        };
        tokio::select! {
            () = state.stirred.notified() => {}
            () = sleep_until(stalls_at), if !was_stalled => {}
            _ = allowed.changed() => {}
        }
        let patience = *allowed.borrow();
        let (silence, pause) = {
            let mut draft = state.draft.lock();
            turn.send_unsent(&mut draft);
            let silence = Some(draft.last_activity.elapsed()).filter(|&silence| silence >= patience);
            draft.is_stalled = silence.is_some();
            (silence, draft.pause())
        };
        if silence.is_some() != was_stalled {
            let since = silence.map(|silence| now_ms() - silence.as_millis() as i64);
            let flag = turn.write(move |ops, tx, run| {
                ops.update_activity(tx, &run.key, "stall", |activity| activity.stalled_since = since)
            });
            let _ = flag.await;
        }
        sleep(pause).await;
    }
}

/// Keeps the session's time current through a long silence. After a crash, that says how long ago it was.
async fn heartbeat<Never>(turn: &Turn) -> Never {
    loop {
        sleep(HEARTBEAT).await;
        let _ = turn.write(|ops, tx, run| ops.update_activity(tx, &run.key, "running", |_| {})).await;
    }
}

//! Waits for the next job. With none to wait for, it has no timer.

use std::sync::Arc;
use std::time::Duration;

use pegboard_core::{cron, now_ms};
use pegboard_protocol::Result;

use crate::Ops;

/// Timers stand still while the machine sleeps, and do not follow a clock that is set, so it looks again this often.
pub const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub async fn keep_time(ops: Arc<Ops>) {
    loop {
        let wait = fire_due_jobs(&ops).await.unwrap_or_else(|error| {
            tracing::error!("scheduled jobs could not be run: {error}");
            Some(LONGEST_WAIT)
        });
        let changed = ops.jobs_changed.notified();
        match wait {
            Some(wait) => drop(tokio::time::timeout(wait.min(LONGEST_WAIT), changed).await),
            None => changed.await,
        }
    }
}

/// Returns how long it is until the next.
async fn fire_due_jobs(ops: &Arc<Ops>) -> Result<Option<Duration>> {
    let due = ops.store.read_now(|db| cron::needing_attention(db, now_ms()))?;
    let fired = due.into_iter().map(|id| {
        let firing = ops.clone();
        ops.store.write_eventually(move |tx| firing.fire_job(tx, &id))
    });
    futures_util::future::join_all(fired).await.into_iter().collect::<Result<()>>()?;
    let next = ops.store.read_now(cron::status)?.next_wake_at_ms;
    Ok(next.map(|next| Duration::from_millis((next - now_ms()).max(1) as u64)))
}

//! How long a run may be silent, and the watch over runs that another gateway drives. Ours watch themselves.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use pegboard_core::session::{self, SessionKey};
use pegboard_core::{Store, cards, now_ms};
use pegboard_protocol::Result;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use crate::{Ops, RunLimits};

#[derive(Default)]
pub struct Stalls {
    patience: watch::Sender<Duration>,
    /// When each watched session last showed a sign of life.
    last_signs: Mutex<HashMap<SessionKey, watch::Sender<Sign>>>,
}

/// Silence is measured on the steady clock, so that setting the calendar neither flags nor hides a stall.
#[derive(Clone, Copy)]
struct Sign {
    at_ms: i64,
    heard: Instant,
    age_when_heard: Duration,
}

impl Sign {
    fn at(at_ms: i64) -> Self {
        let age_when_heard = Duration::from_millis(now_ms().saturating_sub(at_ms).max(0) as u64);
        Self { at_ms, heard: Instant::now(), age_when_heard }
    }

    fn age(&self) -> Duration {
        self.age_when_heard + self.heard.elapsed()
    }
}

impl Stalls {
    pub fn load(store: &Store, configured: &RunLimits) -> Result<Self> {
        let stalls = Self::default();
        stalls.choose(store.read_now(cards::stall_choice)?, configured);
        Ok(stalls)
    }

    pub fn patience(&self) -> watch::Receiver<Duration> {
        self.patience.subscribe()
    }

    pub(super) fn choose(&self, minutes: Option<f64>, configured: &RunLimits) {
        let stall_minutes = minutes.unwrap_or(configured.stall_minutes);
        self.patience.send_replace(RunLimits { stall_minutes, ..configured.clone() }.stall());
    }
}

impl Ops {
    /// For each token, tool call or start of a run that another gateway drives.
    pub fn sign_of_life(self: &Arc<Self>, key: &SessionKey, at_ms: i64) {
        let sign = Sign::at(at_ms);
        match self.stalls.last_signs.lock().entry(key.clone()) {
            Entry::Occupied(watched) => {
                watched.get().send_modify(|last| *last = std::cmp::min_by_key(*last, sign, Sign::age));
            }
            Entry::Vacant(place) => {
                let (sender, signs) = watch::channel(sign);
                place.insert(sender);
                self.engine.runtime.spawn(self.clone().watch_for_stall(key.clone(), signs));
            }
        }
    }

    /// For a run that was left running before this gateway started.
    pub(super) fn resume_watch(self: &Arc<Self>, key: &SessionKey) -> Result<()> {
        if !self.stalls.last_signs.lock().contains_key(key)
            && let Some(row) = self.session(key)?.filter(|row| row.run.has_active_run == Some(true))
        {
            self.sign_of_life(key, row.updated_at);
        }
        Ok(())
    }

    /// Sleeps until the silence would be too long, and ends if the run has by then.
    async fn watch_for_stall(self: Arc<Self>, key: SessionKey, mut signs: watch::Receiver<Sign>) {
        let mut patience = self.stalls.patience();
        loop {
            let last = *signs.borrow_and_update();
            let left = patience.borrow_and_update().saturating_sub(last.age());
            let is_running =
                self.flag_stall(&key, left.is_zero().then_some(last.at_ms)).await.unwrap_or(true);
            if left.is_zero() && !is_running {
                let mut watched = self.stalls.last_signs.lock();
                if !signs.has_changed().unwrap_or_default() {
                    watched.remove(&key);
                    return;
                }
            }
            tokio::select! {
                () = sleep(left), if !left.is_zero() => {}
                _ = signs.changed(), if left.is_zero() => {}
                _ = patience.changed() => {}
            }
        }
    }

    /// Returns whether the session is running at all.
    async fn flag_stall(self: &Arc<Self>, key: &SessionKey, since: Option<i64>) -> Result<bool> {
        let key = key.clone();
        self.write(move |ops, tx| {
            let Some(mut record) = session::find(tx, &key)? else { return Ok(false) };
            let is_running = record.activity().is_running();
            let since = since.filter(|_| is_running);
            if record.activity().stalled_since != since {
                record.activity_mut().stalled_since = since;
                session::save(tx, &mut record)?;
                ops.announce_session(tx, record, "stall");
            }
            Ok(is_running)
        })
        .await
    }
}

//! Tokens that are used and secrets that are refused. Both come in floods, so both are summed up, and nobody waits for the disk.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use pegboard_core::audit::{Actor, Entry};
use pegboard_core::now_ms;
use pegboard_protocol::access::TokenKind;

use crate::{Caller, Ops};

const DAY_MS: i64 = 86_400_000;
const BETWEEN_SUMMARIES: Duration = Duration::from_secs(300);

/// How many have no entry yet. `None` while no summary is due.
#[derive(Default)]
pub struct Refusals(Mutex<Option<u64>>);

impl Ops {
    /// Once a day for each token and device. A browser's entry was made with its token.
    pub fn note_sign_in(self: &Arc<Self>, caller: &Caller) {
        let credential = caller.device.as_ref().unwrap_or(&caller.credential);
        let (now, noted) = (now_ms(), credential.noted_at.load(Relaxed));
        if (now - noted).abs() < DAY_MS
            || credential.token.kind == TokenKind::Browser
            || credential.lent_to.is_some()
            || credential.noted_at.compare_exchange(noted, now, Relaxed, Relaxed).is_err()
        {
            return;
        }
        let entry = if credential.is_device() {
            Entry::new(caller, "sign-in.device", format!("Signed in from {}", credential.token.name))
        } else {
            Entry::new(caller, "sign-in.token", "Signed in with the token")
        };
        let ops = self.clone();
        tokio::spawn(async move { ops.audit_or_warn(entry).await });
    }

    /// Counts a wrong secret, and waits before it may be refused.
    pub(crate) async fn note_wrong_secret(self: &Arc<Self>) {
        let is_first = {
            let mut count = self.refusals.0.lock();
            let before = *count;
            *count = Some(before.unwrap_or(0) + 1);
            before.is_none()
        };
        if is_first {
            tokio::spawn(self.clone().sum_up_refusals());
        }
        self.keyring.slow_down().await;
    }

    async fn sum_up_refusals(self: Arc<Self>) {
        while let Some(count) = self.take_refusals() {
            let text = match count {
                1 => "Refused a wrong token or sign-in link".into(),
                _ => format!("Refused {count} wrong tokens or sign-in links"),
            };
            self.audit_or_warn(Entry::new(Actor::default(), "sign-in.refused", text)).await;
            tokio::time::sleep(BETWEEN_SUMMARIES).await;
        }
    }

    fn take_refusals(&self) -> Option<u64> {
        let mut count = self.refusals.0.lock();
        let taken = count.filter(|&count| count > 0);
        *count = taken.map(|_| 0);
        taken
    }

    async fn audit_or_warn(&self, entry: Entry) {
        if let Err(error) = self.store.write_eventually(|tx| entry.save(tx)).await {
            tracing::warn!("the audit log could not be written: {error}");
        }
    }
}

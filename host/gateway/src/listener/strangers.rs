//! Bounds the connections that have shown no credential. When there are too many the oldest goes,
//! so that holding them open locks nobody out.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

const MAX_STRANGERS: usize = 512;
/// Time enough to sign in, even in a crowd.
const SPARED_FOR: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Strangers {
    /// By their order of arrival.
    present: Mutex<BTreeMap<u64, (Instant, CancellationToken)>>,
    departure: Notify,
}

/// Counted from its arrival until it is welcomed or dropped.
pub struct Stranger {
    among: Arc<Strangers>,
    number: u64,
    is_counted: AtomicBool,
    pub dismissal: CancellationToken,
}

impl Strangers {
    pub async fn make_room(&self) {
        while let Some(arrived) = self.oldest_of_too_many() {
            if timeout_at(arrived + SPARED_FOR, self.departure.notified()).await.is_err() {
                let mut present = self.present.lock();
                if let Some(oldest) = present.first_entry().filter(|oldest| oldest.get().0 == arrived) {
                    oldest.remove().1.cancel();
                }
            }
        }
    }

    fn oldest_of_too_many(&self) -> Option<Instant> {
        let present = self.present.lock();
        present.values().next().filter(|_| present.len() >= MAX_STRANGERS).map(|(arrived, _)| *arrived)
    }

    pub fn arrive(self: &Arc<Self>, number: u64) -> Stranger {
        let dismissal = CancellationToken::new();
        self.present.lock().insert(number, (Instant::now(), dismissal.clone()));
        Stranger { among: self.clone(), number, is_counted: true.into(), dismissal }
    }
}

impl Stranger {
    /// It has shown a good credential.
    pub fn welcome(&self) {
        if self.is_counted.swap(false, Relaxed) {
            self.among.present.lock().remove(&self.number);
            self.among.departure.notify_one();
        }
    }
}

impl Drop for Stranger {
    fn drop(&mut self) {
        self.welcome();
    }
}

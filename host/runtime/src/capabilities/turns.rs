//! Calls that take the same key run one after another, in the order in which they asked.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use tokio::sync::{Mutex, OwnedMutexGuard};

use super::{Failure, Guest, check_key, unavailable, wit};

/// Only the keys that a call holds or waits for.
#[derive(Default)]
pub(super) struct Turns(parking_lot::Mutex<HashMap<String, Weak<Mutex<()>>>>);

/// A call's own. They are given back once what the call did has landed.
pub(super) type Held = HashMap<String, OwnedMutexGuard<()>>;

impl Turns {
    fn queue(&self, key: &str) -> Arc<Mutex<()>> {
        let mut queues = self.0.lock();
        queues.get(key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let queue = Arc::default();
            queues.retain(|_, queue| queue.strong_count() > 0);
            queues.insert(key.to_owned(), Arc::downgrade(&queue));
            queue
        })
    }
}

impl wit::turns::Host for Guest {
    async fn take(&mut self, key: String) -> Result<(), Failure> {
        self.may_leave_a_trace("take a turn")?;
        check_key(&key)?;
        if self.turns.contains_key(&key) {
            return Ok(());
        }
        let limits = &self.loan.limits;
        if self.turns.len() >= limits.handles.count() {
            let limit = limits.handles.named("handles");
            return Err(self.loan.over_limit(format!("the call holds too many turns; {limit}")));
        }
        // Short of the call's deadline, so that waiting is a refusal and never counts as a breakdown.
        let patience = limits.call_ms.millis() * 3 / 4;
        let turn = tokio::time::timeout(patience, self.loan.turns.queue(&key).lock_owned()).await;
        self.turns.insert(key, turn.map_err(|_| unavailable("an earlier call is still at work; try again"))?);
        Ok(())
    }

    fn give_back(&mut self, key: String) {
        self.turns.remove(&key);
    }
}

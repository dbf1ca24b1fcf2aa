//! Waiting that does not count against a call's deadline, because the import has a deadline of its own.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

#[derive(Clone, Default)]
pub(crate) struct Overtime(Arc<watch::Sender<Duration>>);

impl Overtime {
    /// Excuses the time that the work takes, up to `longest`.
    pub async fn excuse<T>(&self, longest: Duration, work: impl Future<Output = T>) -> T {
        let began = Instant::now();
        self.0.send_modify(|excused| *excused += longest);
        let outcome = work.await;
        self.0.send_modify(|excused| *excused -= longest.saturating_sub(began.elapsed()));
        outcome
    }

    /// Ends once the call has begun such a wait.
    pub async fn begun(&self) {
        self.0.subscribe().wait_for(|excused| !excused.is_zero()).await.ok();
    }

    /// Ends once `deadline` has passed, not counting what is excused.
    pub async fn run_out(&self, deadline: Duration) {
        let (due, mut excused) = (Instant::now() + deadline, self.0.subscribe());
        loop {
            let extra = *excused.borrow_and_update();
            if timeout_at(due + extra, excused.changed()).await.is_err() {
                return;
            }
        }
    }
}

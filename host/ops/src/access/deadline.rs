//! When a link stops working.

use std::time::{Duration, Instant};

use pegboard_core::now_ms;

/// It passes by whichever clock gets there first: the calendar can be set back, and the steady clock
/// stands still while the machine sleeps.
#[derive(Clone, Copy)]
pub struct Deadline {
    pub at_ms: i64,
    steady: Instant,
}

impl Deadline {
    pub fn after(lifetime: Duration) -> Self {
        Self { at_ms: now_ms() + lifetime.as_millis() as i64, steady: Instant::now() + lifetime }
    }

    pub fn is_ahead(&self) -> bool {
        now_ms() < self.at_ms && Instant::now() < self.steady
    }
}

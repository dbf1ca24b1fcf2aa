//! What is known to be wrong with the file or its disk.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pegboard_protocol::{Error, Result};
use rusqlite::Connection;

use super::inspection::check_integrity;
use crate::disk::Trouble;

const BETWEEN_LOG_LINES: Duration = Duration::from_secs(60);
/// A damaged file is read through again only after this many times as long as that last took.
const REST_FOR_A_SCAN: u32 = 10;

#[derive(Default)]
pub struct Condition(Mutex<Known>);

#[derive(Default)]
struct Known {
    trouble: Option<Error>,
    next_log_line: Option<Instant>,
    next_scan: Option<Instant>,
}

impl Known {
    fn damage(&self) -> Option<&Error> {
        self.trouble.as_ref().filter(|error| Trouble::of(error) == Some(Trouble::Damaged))
    }
}

fn has_come(time: Option<Instant>) -> bool {
    time.is_none_or(|time| time <= Instant::now())
}

impl Condition {
    pub fn is_troubled(&self) -> bool {
        self.0.lock().trouble.is_some()
    }

    /// Takes any error, and keeps those that are about the file or its disk.
    pub fn note(&self, error: &Error) {
        if Trouble::of(error).is_none() {
            return;
        }
        let mut known = self.0.lock();
        if known.trouble.is_none() || has_come(known.next_log_line) {
            known.next_log_line = Some(Instant::now() + BETWEEN_LOG_LINES);
            tracing::error!("{error}");
        }
        if known.damage().is_none() {
            known.trouble = Some(error.clone());
        }
    }

    pub fn note_room_to_write(&self) {
        let mut known = self.0.lock();
        if known.damage().is_none() && known.trouble.take().is_some() {
            tracing::info!("the database can be written again");
        }
    }

    /// A write to a damaged file can destroy pages that are sound, so none is made until all of it checks out.
    pub fn require_sound(&self, writer: &Connection) -> Result<()> {
        let known = self.0.lock();
        let Some(damage) = known.damage().cloned() else { return Ok(()) };
        if !has_come(known.next_scan) {
            return Err(damage);
        }
        drop(known);
        let began = Instant::now();
        // Its cache may hold pages as they were before the damage, or before the repair.
        let is_sound =
            writer.execute_batch("PRAGMA shrink_memory").is_ok() && check_integrity(writer).is_ok();
        let mut known = self.0.lock();
        known.next_scan = Some(Instant::now() + began.elapsed() * REST_FOR_A_SCAN);
        known.trouble = (!is_sound).then_some(damage);
        known.trouble.clone().map_or(Ok(()), Err)
    }
}

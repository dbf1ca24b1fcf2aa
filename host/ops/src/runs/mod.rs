//! The run engine. The database says what is queued and what runs, and every step is one job for its writer,
//! so a crash between two steps loses nothing and repeats nothing. Memory holds only the text being streamed.

pub mod chat;
mod draft;
mod drive;
mod events;
mod lifecycle;
pub mod live_previews;
pub mod previews;
mod recovery;
mod stop;
mod subagents;
mod turn;
mod unstored;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use parking_lot::Mutex;
use pegboard_core::session::SessionKey;
use serde::Deserialize;
pub use stop::still_busy;
pub use subagents::Spawn;
use tokio::runtime::Handle;
use tokio::sync::watch;
pub use turn::Turn;

/// The `[runs]` table of config.toml.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunLimits {
    pub stall_minutes: f64,
    pub approval_seconds: f64,
    pub max_spawn_depth: u32,
    /// At work at once, for each session.
    pub max_children: usize,
    /// Handed out by one session for one message. Each result wakes it, so it could otherwise go on for ever.
    pub max_tasks: usize,
    /// ACP agents' processes, over all sessions.
    pub max_acp_children: std::num::NonZeroU16,
    pub acp_idle_minutes: f64,
}

impl Default for RunLimits {
    fn default() -> Self {
        Self {
            stall_minutes: 30.0,
            approval_seconds: 300.0,
            max_spawn_depth: 2,
            max_children: 8,
            max_tasks: 64,
            max_acp_children: const { std::num::NonZeroU16::new(8).unwrap() },
            acp_idle_minutes: 15.0,
        }
    }
}

impl RunLimits {
    pub fn stall(&self) -> Duration {
        seconds(self.stall_minutes * 60.0)
    }

    pub fn acp_idle(&self) -> Duration {
        seconds(self.acp_idle_minutes * 60.0)
    }

    pub fn approval(&self) -> Duration {
        seconds(self.approval_seconds)
    }
}

/// From 10 ms to a year, which a timer can always hold.
fn seconds(count: f64) -> Duration {
    Duration::try_from_secs_f64(count.clamp(0.01, 365.0 * 86_400.0)).unwrap_or(Duration::from_millis(10))
}

pub struct Engine {
    turns: Mutex<HashMap<SessionKey, Arc<Turn>>>,
    /// Changes whenever a run ends.
    endings: watch::Sender<()>,
    is_closing: AtomicBool,
    pub unstored: unstored::Unstored,
    /// Runs are launched from the writer's thread.
    pub runtime: Handle,
}

impl Default for Engine {
    fn default() -> Self {
        Self {
            turns: Mutex::default(),
            endings: watch::Sender::new(()),
            is_closing: false.into(),
            unstored: Default::default(),
            runtime: Handle::current(),
        }
    }
}

impl Engine {
    pub fn turn(&self, key: &SessionKey) -> Option<Arc<Turn>> {
        self.turns.lock().get(key).cloned()
    }
}

//! What the gateway says about itself.

use std::sync::Arc;

use parking_lot::Mutex;
use pegboard_core::now_ms;
use pegboard_core::session::{self, SessionKey};
use pegboard_protocol::sessions::ListSessions;
use pegboard_protocol::status::{RecentSession, SessionsInBrief, Status};
use pegboard_protocol::{Nothing, Result};
use serde_json::{Value, json};

use crate::{Caller, Ops, VERSION};

const RECENT_SESSIONS: u32 = 3;

/// The count of sessions and the latest few, kept until one changes.
#[derive(Default)]
pub struct SessionSummary(Mutex<Option<Arc<Summary>>>);

struct Summary {
    count: u32,
    recent: Vec<(String, i64)>,
}

impl SessionSummary {
    pub fn forget(&self) {
        *self.0.lock() = None;
    }
}

fn sessions(ops: &Ops) -> Result<SessionsInBrief> {
    // Held while reading, so that a change made meanwhile clears what was read before it.
    let mut kept = ops.session_summary.0.lock();
    let summary = match &*kept {
        Some(summary) => summary.clone(),
        None => {
            let latest = ListSessions { limit: Some(RECENT_SESSIONS), ..ListSessions::default() };
            let page = ops.store.read_now(|db| session::list(db, latest, ops.default_mode))?;
            let recent = page.sessions.into_iter().map(|row| (row.key, row.updated_at)).collect();
            kept.insert(Arc::new(Summary { count: page.total_count, recent })).clone()
        }
    };
    drop(kept);
    let describe =
        |(key, at): &(String, i64)| RecentSession { key: key.clone(), updated_at: *at, age: now_ms() - at };
    Ok(SessionsInBrief { count: summary.count, recent: summary.recent.iter().map(describe).collect() })
}

pub async fn health(ops: &Arc<Ops>, _: &Caller, _: Value) -> Result<Value> {
    let (problem, warning) = (ops.store.check().await.err(), ops.runtime.check_cache().await.err());
    let mut health = json!({
        "ok": problem.is_none(),
        "ts": now_ms(),
        "uptimeMs": ops.uptime_ms(),
        "channels": {},
        "channelOrder": [],
        "channelLabels": {},
        "defaultAgentId": SessionKey::DEFAULT_AGENT,
    });
    for (field, error) in [("problem", problem), ("warning", warning)] {
        if let Some(error) = error {
            health[field] = json!(error);
        }
    }
    health["sessions"] = json!(sessions(ops)?);
    // Given no agent, OpenClaw's CLI prints its own machine's heartbeat and sessions as if they were ours.
    let store = json!({ "path": "shared by all agents", "count": health["sessions"]["count"], "recent": [] });
    health["agents"] =
        json!([{ "agentId": SessionKey::DEFAULT_AGENT, "isDefault": true, "sessions": store }]);
    Ok(health)
}

pub async fn status(ops: &Arc<Ops>, _: &Caller, _: Value) -> Result<Status> {
    Ok(Status {
        runtime_version: VERSION.into(),
        pid: std::process::id(),
        uptime_ms: ops.uptime_ms(),
        sessions: sessions(ops)?,
        clients: ops.hub.listener_count(),
    })
}

pub async fn drop_caches(ops: &Arc<Ops>, _: &Caller, _: Nothing) -> Result<Value> {
    ops.session_summary.forget();
    Ok(json!({ "boards": ops.store.drop_caches().await? }))
}

impl Ops {
    /// The last thing that a gateway does.
    pub fn close_store(&self) {
        self.store.empty_log();
    }

    pub fn uptime_ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }
}

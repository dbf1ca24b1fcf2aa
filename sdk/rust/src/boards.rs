//! The widgets of this plugin's own kinds.
//!
//! Needs `boards = true` under `[capabilities]`.

use serde::{Deserialize, Serialize};

use crate::{Failure, Result, Value, host};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Widget {
    pub session_key: String,
    pub name: String,
    pub kind: String,
    /// Stays the same from pinning to removal.
    pub instance: String,
    /// False while the widget waits for a person, or was rejected.
    pub may_run: bool,
    pub title: Option<String>,
    pub props: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Session {
    /// A new session with the same key has another.
    pub id: String,
    /// How often its conversation has been reset.
    pub resets: u32,
    pub widgets: Vec<Widget>,
}

/// One session with its widgets, without reading every board.
pub fn session(session_key: &str) -> Result<Option<Session>> {
    Ok(serde_json::from_str(&host::boards::session(session_key).map_err(Failure::from_host)?)?)
}

pub fn widgets() -> Result<Vec<Widget>> {
    Ok(serde_json::from_str(&host::boards::widgets().map_err(Failure::from_host)?)?)
}

/// Leaves a notice for the agent of a session that holds such a widget, once the call has succeeded.
pub fn notify(session_key: &str, widget: &str, payload: &impl Serialize) -> Result {
    host::boards::notify(session_key, widget, &serde_json::to_string(payload)?).map_err(Failure::from_host)
}

//! Telling the gateway what changed. Open to every plugin, and takes effect once the call has succeeded.

use serde::Serialize;

use crate::{Effect, Failure, Result, Value, host};

/// Drops a feed's cached reads and wakes the widgets that subscribe to it.
pub fn feed(name: &str) {
    host::changes::feed_changed(name, None);
}

/// The same, for one value of the feed's `subject` parameter.
pub fn feed_subject(name: &str, subject: &str) {
    host::changes::feed_changed(name, Some(subject));
}

/// Hides or shows one of this plugin's tools.
pub fn offer_tool(name: &str, offered: bool) {
    host::changes::offer_tool(name, offered);
}

/// A tool that is known only at run time.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ListedTool {
    pub name: String,
    pub description: String,
    /// For the agent. The gateway does not check arguments against it.
    pub schema: Value,
    pub effect: Effect,
    pub data: Value,
}

/// Replaces the tools that a `#[tool(template)]` function answers for. It takes `name`, `data` and `arguments`.
pub fn set_tools(template: &str, tools: &[ListedTool]) -> Result {
    host::changes::set_tools(template, &serde_json::to_string(tools)?).map_err(Failure::from_host)
}

//! Pasted MCP servers: each one that is read is read again from what is stored.

#![no_main]

#[path = "../../runtime/src/limits.rs"]
mod limits;
#[path = "../../runtime/src/names.rs"]
mod names;
#[path = "../../runtime/src/mcp/paste.rs"]
mod paste;
#[path = "../../runtime/src/mcp/spec.rs"]
mod spec;

use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(servers) = read(text) else { return };
    assert_eq!(read(&json!({ "mcpServers": servers }).to_string()), Some(servers));
});

fn read(text: &str) -> Option<Value> {
    Some(paste::read(text).ok()?.into_iter().map(|(name, spec)| (name.0, json!(spec))).collect())
}

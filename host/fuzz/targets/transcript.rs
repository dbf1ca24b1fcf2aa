//! OpenClaw's transcripts: valid JSON is read as it is, and what a message becomes can be stored and read back.

#![no_main]

#[path = "../../openclaw/src/import/branch.rs"]
mod branch;
#[path = "../../openclaw/src/json.rs"]
mod json;
#[path = "../../openclaw/src/message.rs"]
mod message;

use json::Fields;
use pegboard_protocol::chat::Message;
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let nodes: Vec<_> = text.lines().filter_map(node).collect();
    let (all, last) = (nodes.iter().flat_map(ids).collect::<Vec<_>>(), nodes.last().map(ids));
    let live: Vec<_> = branch::live(nodes).into_iter().map(|message| message.meta.id).collect();
    let mut rest = all.iter();
    assert!(live.iter().all(|id| rest.any(|other| other == id)) && live.ends_with(&last.unwrap_or_default()));
});

fn ids(node: &branch::Node) -> Vec<String> {
    node.messages.iter().map(|message| message.meta.id.clone()).collect()
}

fn node(line: &str) -> Option<branch::Node> {
    let event = json::parse::<Value>(line).ok();
    assert!(serde_json::from_str(line).ok().is_none_or(|strict: Value| Some(strict) == event));
    let mut event = event?;
    let (id, at) = (event.take_text("id")?, event.time("timestamp").unwrap_or(1));
    let messages = message::convert(event.take_field("message"), &id, at).ok()?;
    for message in &messages {
        let stored: Message = serde_json::from_str(&serde_json::to_string(message).unwrap()).unwrap();
        assert_eq!((stored.text(), stored.content.len()), (message.text(), message.content.len()));
    }
    Some(branch::Node {
        id,
        parent: event.take_text("parentId"),
        is_aside: event["appendMode"] == "side",
        messages,
    })
}

//! What a reply's frames have held so far, including what the library does not pass on.

use genai::chat::{self, ChatFrameSink, ChatStreamEvent, FrameCtx, RawFrameRef};
use parking_lot::Mutex;
use pegboard_protocol::chat::Usage;
use serde::Deserialize;
use serde_json::Value;

use super::BYTES_PER_TOKEN;

const NOTABLE_EVENTS: [&str; 3] =
    [r#""response.failed""#, r#""response.incomplete""#, r#""response.refusal.done""#];

#[derive(Default)]
pub struct Seen(pub Mutex<Sightings>);

#[derive(Default)]
pub struct Sightings {
    /// Anthropic counts the input in its first frame.
    input: Option<Usage>,
    pub error: Option<Value>,
    /// The library misses a count that comes beside an empty choice, as some compatible servers send it.
    pub last_count: Option<chat::Usage>,
    /// The Responses API tells a filter from the output limit only in a field that the library drops.
    pub is_declined: bool,
    /// A compatible server that streams thinking in this field may need it back; others refuse the field.
    pub has_reasoning_content: bool,
    text_bytes: usize,
    /// Of each call's arguments.
    call_bytes: Vec<(String, usize)>,
}

impl ChatFrameSink for Seen {
    fn on_frame(&self, _: &FrameCtx, frame: RawFrameRef<'_>) {
        if frame.event == Some("message_start") {
            self.0.lock().input = frame.json().and_then(|start| {
                let count = |name| start["message"]["usage"][name].as_u64();
                Some(Usage {
                    input: count("input_tokens")?,
                    cache_read: count("cache_read_input_tokens").unwrap_or(0),
                    cache_write: count("cache_creation_input_tokens").unwrap_or(0),
                    ..Usage::default()
                })
            });
            return;
        }
        let holds = |quoted: &str| frame.data.contains(quoted);
        let mut seen = self.0.lock();
        seen.has_reasoning_content |= holds(r#""reasoning_content""#);
        if frame.data.starts_with(r#"{"error""#) || holds(r#""blockReason""#) {
            seen.error = frame.json();
        } else if holds(r#""prompt_tokens""#) {
            seen.last_count = frame.json().and_then(|chunk| chat::Usage::deserialize(&chunk["usage"]).ok());
        } else if NOTABLE_EVENTS.into_iter().any(holds)
            && let Some(mut event) = frame.json()
        {
            seen.is_declined |= event["type"] == "response.refusal.done"
                || event["response"]["incomplete_details"]["reason"] == "content_filter";
            if event["type"] == "response.failed" {
                seen.error = Some(event["response"]["error"].take());
            }
        }
    }
}

impl Seen {
    /// The best account of a call that the provider has not counted.
    pub fn usage(&self, estimated_input: u64) -> Usage {
        let seen = self.0.lock();
        let input = seen.input.unwrap_or(Usage { input: estimated_input, ..Usage::default() });
        Usage { output: seen.bytes().div_ceil(BYTES_PER_TOKEN) as u64, ..input }
    }

    /// Returns the size of the reply so far.
    pub fn count(&self, event: &ChatStreamEvent) -> usize {
        let mut seen = self.0.lock();
        match event {
            ChatStreamEvent::Chunk(chunk) | ChatStreamEvent::ReasoningChunk(chunk) => {
                seen.text_bytes += chunk.content.len();
            }
            ChatStreamEvent::ToolCallChunk(chunk) => {
                let call = &chunk.tool_call;
                // Text is the arguments so far; anything else is a whole call.
                match (
                    call.fn_arguments.as_str(),
                    seen.call_bytes.iter_mut().rfind(|(id, _)| *id == call.call_id),
                ) {
                    (Some(so_far), Some((_, bytes))) => *bytes = so_far.len(),
                    _ => seen.call_bytes.push((call.call_id.clone(), call.size())),
                }
            }
            _ => {}
        }
        seen.bytes()
    }
}

impl Sightings {
    fn bytes(&self) -> usize {
        self.text_bytes + self.call_bytes.iter().map(|(_, bytes)| bytes).sum::<usize>()
    }
}

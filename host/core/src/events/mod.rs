//! The activity feed. Nothing is stored twice: an event is a part of a message in a transcript.

mod clear;
pub mod index;
mod list;
mod search;
pub mod tally;

pub use clear::clear;
pub use list::{Query, get, list};
use pegboard_protocol::chat::{Block, Message, MessageKind, Speaker};
use pegboard_protocol::events::{EventFilter, EventType};
use serde_json::Value;

/// An event's id is its message's times this, plus its slot. Slots are fixed, so ids survive a clearing.
const SLOTS: i64 = 4_096;
const FIRST_CALL_SLOT: i64 = 3;

/// One event, before it is put into words.
#[derive(Clone, Copy)]
struct Part<'a> {
    slot: i64,
    kind: EventType,
    message: &'a Message,
    /// Its id, name and arguments.
    call: Option<(&'a str, &'a str, &'a Value)>,
}

fn parts(message: &Message) -> Vec<Part<'_>> {
    let origin = message.meta.kind;
    if matches!(origin, Some(MessageKind::Reset | MessageKind::Preview)) {
        return Vec::new();
    }
    let is_reply = message.role == Speaker::Assistant && origin.is_none();
    let has = |wanted: fn(&Block) -> bool| message.content.iter().any(wanted);
    let thinks = has(|block| matches!(block, Block::Thinking { thinking, .. } if !thinking.is_empty()));
    let said = match message.role {
        _ if origin == Some(MessageKind::Outcome) => Some(EventType::RunError),
        Speaker::ToolResult => Some(EventType::ToolResult),
        _ if is_reply => has(is_output).then_some(EventType::AssistantText),
        _ => Some(EventType::UserText),
    };
    let fixed = [
        (is_reply || message.usage.is_some()).then_some(EventType::RunStart),
        thinks.then_some(EventType::Thinking),
        said,
    ];
    let fixed =
        (0..).zip(fixed).filter_map(|(slot, kind)| Some(Part { slot, kind: kind?, message, call: None }));
    let calls = message.content.iter().filter_map(|block| match block {
        Block::ToolCall { id, name, arguments, .. } => Some((id.as_str(), name.as_str(), arguments)),
        _ => None,
    });
    let calls = (FIRST_CALL_SLOT..SLOTS).zip(calls);
    fixed
        .chain(calls.map(|(slot, call)| Part { slot, kind: EventType::ToolStart, message, call: Some(call) }))
        .collect()
}

fn is_output(block: &Block) -> bool {
    match block {
        Block::Text { text } => !text.trim().is_empty(),
        block => matches!(block, Block::Image { .. }),
    }
}

impl Part<'_> {
    fn is_error(&self) -> bool {
        self.kind == EventType::RunError
            || (self.kind == EventType::ToolResult && self.message.is_error == Some(true))
    }

    /// The filters that show it, as a sum of their `bit`s.
    fn filters(&self) -> i64 {
        let is_tool = matches!(self.kind, EventType::ToolStart | EventType::ToolResult);
        let errors = if self.is_error() { bit(EventFilter::Errors) } else { 0 };
        errors | bit(if is_tool { EventFilter::Tools } else { EventFilter::Llm })
    }

    fn text(&self) -> Option<String> {
        let message = self.message;
        match self.kind {
            EventType::RunStart | EventType::ToolStart => None,
            EventType::Thinking => {
                let thoughts = message.content.iter().filter_map(|block| match block {
                    Block::Thinking { thinking, .. } => Some(thinking.as_str()),
                    _ => None,
                });
                Some(thoughts.collect::<Vec<_>>().join("\n"))
            }
            _ => Some(message.text()),
        }
    }
}

/// The schema's partial indexes name the same numbers.
fn bit(filter: EventFilter) -> i64 {
    match filter {
        EventFilter::Llm => 1,
        EventFilter::Tools => 2,
        EventFilter::Errors => 4,
        EventFilter::All => 7,
    }
}

/// For the column `messages.filters`.
pub(crate) fn filters(message: &Message) -> i64 {
    parts(message).iter().fold(0, |all, part| all | part.filters())
}

/// Its first `characters`.
fn beginning(text: &str, characters: usize) -> &str {
    if text.len() <= characters {
        return text;
    }
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}

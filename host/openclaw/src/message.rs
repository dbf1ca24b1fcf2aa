//! OpenClaw's messages as ours. They come out the same whether they were read from its disk or its socket.

use pegboard_protocol::chat::*;
use serde_json::Value;

use crate::json::{self, Fields};

/// The tool behind which OpenClaw hides most others.
const INDIRECT: &str = "tool_call";
const TASK_BEGINS: &str = "[Subagent Task]\n\n";
const SCHEDULED_ENDS: &str = "\nCurrent time: ";
const TASK_ENDS: &str = "\n\nBegin. Execute the assigned task to completion.";

/// One of theirs can be none of ours or several. `Err` names a role that is not known.
pub fn convert(mut theirs: Value, id: &str, at: i64) -> Result<Vec<Message>, String> {
    let is_scheduled = theirs["provenance"]["sourceTool"] == "cron";
    let role = match theirs.text("role").unwrap_or_default() {
        "user" => Speaker::User,
        // Its history shows a schedule's prompt as the assistant's.
        "assistant" if is_scheduled => Speaker::User,
        "assistant" => Speaker::Assistant,
        "toolResult" => Speaker::ToolResult,
        "system" => Speaker::System,
        // It repeats the call that was made through another tool.
        "custom" => return Ok(Vec::new()),
        other => return Err(other.into()),
    };
    match theirs["__openclaw"].text("kind") {
        Some("reset") => return Ok(vec![reset(id, at)]),
        Some("compaction") => return Ok(vec![compaction(id, at, None)]),
        _ => {}
    }
    let mut message = Message::new(role, blocks(theirs.take_field("content")));
    let sent_as = theirs.text("idempotencyKey").and_then(|key| key.strip_suffix(":user"));
    message.meta.run_id = theirs["__openclaw"].text("runId").or(sent_as).map(Into::into);
    let mut after = None;
    match role {
        Speaker::User => frame_prompt(&mut message, &theirs, is_scheduled),
        Speaker::Assistant => {
            (message.provider, message.model) = (theirs.take_text("provider"), theirs.take_text("model"));
            (message.stop_reason, message.usage) = (theirs.word("stopReason"), usage(&theirs["usage"]));
            if message.stop_reason == Some(StopReason::Error) {
                after = Some(outcome(RunStatus::Failed, theirs.text("errorMessage")));
            }
        }
        Speaker::ToolResult => {
            (message.tool_call_id, message.tool_name) =
                (theirs.take_text("toolCallId"), theirs.take_text("toolName"));
            message.is_error = Some(theirs["isError"] == true);
            message.details = Some(theirs.take_field("details")).filter(|details| !details.is_null());
            unwrap_result(&mut message);
            after = preview(&message);
        }
        Speaker::System => {}
    }
    let after = after.map(|mut next| {
        next.meta.run_id = message.meta.run_id.clone();
        stamped(next, &format!("{id}+"), at)
    });
    Ok([stamped(message, id, at)].into_iter().chain(after).collect())
}

pub fn stamped(mut message: Message, id: &str, at: i64) -> Message {
    (message.meta.id, message.timestamp) = (id.into(), at);
    message
}

pub fn reset(id: &str, at: i64) -> Message {
    stamped(
        Message::of_text(Speaker::System, "The conversation was reset.").from(MessageKind::Reset, None),
        id,
        at,
    )
}

pub fn compaction(id: &str, at: i64, summary: Option<&str>) -> Message {
    let summary = summary.unwrap_or("OpenClaw summarised the conversation up to here.");
    stamped(Message::of_text(Speaker::System, summary).from(MessageKind::Compaction, None), id, at)
}

pub fn outcome(status: RunStatus, why: Option<&str>) -> Message {
    let mut message = Message::of_text(Speaker::System, why.unwrap_or("The run failed."));
    message.meta.status = Some(status);
    message.from(MessageKind::Outcome, None)
}

pub fn showing(preview: Preview) -> Message {
    Message::new(Speaker::Assistant, vec![Block::Canvas { preview }]).from(MessageKind::Preview, None)
}

/// The canvas documents that these messages show.
pub fn previews(messages: &[Message]) -> impl Iterator<Item = &Preview> {
    messages.iter().flat_map(|message| &message.content).filter_map(|block| match block {
        Block::Canvas { preview } => Some(preview),
        _ => None,
    })
}

/// Canvas blocks are left out: its history adds them to replies, and we make them from the tool's result.
pub fn blocks(content: Value) -> Vec<Block> {
    let block = |mut part: Value| {
        Some(match part.take_text("type")?.as_str() {
            "text" => Block::Text { text: part.take_text("text")? },
            "thinking" => Block::Thinking { thinking: part.take_text("thinking")?, signature: None },
            "toolCall" => tool_call(part)?,
            "image" => match (part.take_text("mimeType"), part.take_text("data")) {
                (Some(mime_type), Some(data)) => Block::Image { mime_type, data },
                _ => Block::Text { text: "[An image]".into() },
            },
            "canvas" => return None,
            other => Block::Text { text: format!("[{other:.40}]") },
        })
    };
    match content {
        Value::String(text) if !text.is_empty() => vec![Block::Text { text }],
        Value::Array(parts) => parts.into_iter().filter_map(block).collect(),
        _ => Vec::new(),
    }
}

fn tool_call(mut part: Value) -> Option<Block> {
    let (id, mut name) = (part.take_text("id").unwrap_or_default(), part.take_text("name")?);
    let mut arguments = part.take_field("arguments");
    if let Some(meant) = arguments.text("id").filter(|_| name == INDIRECT) {
        name = meant.rsplit(':').next()?.into();
        arguments = arguments.take_field("args");
    }
    let arguments = if arguments.is_null() { Value::Object(Default::default()) } else { arguments };
    Some(Block::ToolCall { id, name, arguments, signature: None })
}

fn unwrap_result(message: &mut Message) {
    if message.tool_name.as_deref() == Some(INDIRECT)
        && let Ok(mut outer) = json::parse::<Value>(&message.text())
        && let Some(name) = outer.take_field("tool").take_text("name")
        && outer["result"]["content"].is_array()
    {
        let mut result = outer.take_field("result");
        (message.tool_name, message.content) = (Some(name), blocks(result.take_field("content")));
        message.details = Some(result.take_field("details")).filter(|details| !details.is_null());
    }
}

fn preview(result: &Message) -> Option<Message> {
    result.tool_name.as_ref().filter(|name| ["show_widget", "canvas"].contains(&name.as_str()))?;
    let shown: Value = json::parse(&result.text()).ok().or_else(|| result.details.clone())?;
    let view = Some(&shown["view"]).filter(|_| shown["kind"] == "canvas")?;
    Some(showing(Preview {
        view_id: view.text("id")?.into(),
        title: shown["presentation"].text("title").unwrap_or("Widget").into(),
        board_widget_name: view.text("boardWidgetName").map(Into::into),
    }))
}

/// Takes off what OpenClaw puts around a task or a schedule's prompt, so that a card shows the work itself.
fn frame_prompt(message: &mut Message, theirs: &Value, is_scheduled: bool) {
    let Some(Block::Text { text }) = message.content.first_mut() else { return };
    if is_scheduled {
        let prefix = theirs["provenance"].text("sourcePromptPrefix").unwrap_or_default();
        let prompt = text.strip_prefix(prefix).unwrap_or(text).trim_start();
        *text = prompt.rsplit_once(SCHEDULED_ENDS).map_or(prompt, |(prompt, _)| prompt).into();
        message.meta.kind = Some(MessageKind::Cron);
    } else if text.starts_with("[Subagent Context]")
        && let Some((_, task)) = text.split_once(TASK_BEGINS)
    {
        *text = task.strip_suffix(TASK_ENDS).unwrap_or(task).into();
        message.meta.kind = Some(MessageKind::Task);
    }
}

/// It ends a run, but OpenClaw's own pages do not show it and neither do ours.
pub fn is_silent(message: &Message) -> bool {
    match (message.role, message.content.as_slice()) {
        (Speaker::ToolResult, _) => false,
        (Speaker::Assistant, [Block::Text { text }]) => text.trim().eq_ignore_ascii_case("NO_REPLY"),
        (_, blocks) => blocks.is_empty(),
    }
}

fn usage(theirs: &Value) -> Option<Usage> {
    const KINDS: [&str; 4] = ["input", "output", "cacheRead", "cacheWrite"];
    let tokens @ [input, output, cache_read, cache_write] = KINDS.map(|kind| theirs.count(kind));
    let dollars = |kind| theirs["cost"][kind].as_f64().unwrap_or(0.0).clamp(0.0, 1e5);
    // It writes zero for a model without a price, which must not look free.
    let cost = Some(dollars("total")).filter(|&total| total > 0.0).map(|total| {
        let [input, output, cache_read, cache_write] = KINDS.map(dollars);
        Cost { input, output, cache_read, cache_write, total }
    });
    let total_tokens = tokens.iter().sum();
    (total_tokens > 0).then_some(Usage { input, output, cache_read, cache_write, total_tokens, cost })
}

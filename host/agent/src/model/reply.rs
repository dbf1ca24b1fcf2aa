//! What a model said, as the blocks of a transcript.

use std::collections::HashSet;

use genai::chat::{self, ContentPart};
use pegboard_core::credentials::random_bytes;
use pegboard_protocol::chat::{Block, Message, StopReason, Usage};
use pegboard_protocol::models::Api;
use serde_json::{Value, json};

use super::declaration::name_from_model;

/// Starts the signature of thinking that Anthropic encrypted whole.
pub const REDACTED: &str = "redacted:";
/// Starts a tool call's id where the provider gave none, or gave one twice.
pub const LOCAL_ID: &str = "local_";

/// `earlier` is the conversation so far, and `thinking` is all that was streamed as such.
pub fn blocks(api: Api, parts: Vec<ContentPart>, thinking: String, earlier: &[Message]) -> Vec<Block> {
    let (mut thoughts, mut said, mut calls) = (Vec::new(), Vec::new(), Vec::new());
    for part in parts {
        match part {
            ContentPart::ThoughtSignature(signature) => thoughts.push((String::new(), Some(signature))),
            ContentPart::ReasoningContent(text) => {
                if let Some((signed, _)) = thoughts.last_mut() {
                    *signed = text;
                }
            }
            ContentPart::Custom(part) => {
                let data = part.data["data"].as_str();
                thoughts.extend(data.map(|data| (String::new(), Some(format!("{REDACTED}{data}")))));
            }
            ContentPart::Text(text) if !text.is_empty() => said.push(Block::Text { text }),
            ContentPart::ToolCall(call) => calls.push(call),
            _ => {}
        }
    }
    // Only Gemini signs calls. For the others, the library copies the thinking's signatures there.
    let signature_of = |call: &chat::ToolCall| {
        call.thought_signatures.as_ref()?.first().filter(|_| api == Api::Gemini).cloned()
    };
    thoughts.retain(|(_, signature)| !calls.iter().any(|call| signature_of(call) == *signature));
    // Anthropic signs each block's exact text. The others' signatures stand alone.
    match thoughts.first_mut() {
        Some((text, _)) if api != Api::Anthropic => *text = thinking,
        None if !thinking.is_empty() => thoughts.push((thinking, None)),
        _ => {}
    }

    let mut taken = call_ids(earlier);
    let calls = calls.into_iter().map(|call| {
        // `call#` starts the library's stand-in for an id that Gemini left out.
        let is_usable = !call.call_id.is_empty() && !call.call_id.starts_with("call#");
        let (signature, arguments) = (signature_of(&call), arguments(call.fn_arguments));
        let id = if is_usable && taken.insert(call.call_id.clone()) { call.call_id } else { local_id() };
        Block::ToolCall { id, name: name_from_model(call.fn_name), arguments, signature }
    });
    let thoughts = thoughts.into_iter().map(|(thinking, signature)| Block::Thinking { thinking, signature });
    thoughts.chain(said).chain(calls).collect()
}

fn call_ids(messages: &[Message]) -> HashSet<String> {
    messages.iter().filter_map(|message| message.tool_call_id.clone()).collect()
}

fn local_id() -> String {
    format!("{LOCAL_ID}{}", hex::encode(&random_bytes()[..8]))
}

/// No arguments are an empty object. Malformed ones stay the text that they were.
fn arguments(given: Value) -> Value {
    match given {
        Value::Null => json!({}),
        Value::String(text) if text.trim().is_empty() => json!({}),
        Value::String(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        given => given,
    }
}

pub fn stop_reason(given: Option<chat::StopReason>, blocks: &[Block]) -> StopReason {
    match given {
        Some(chat::StopReason::MaxTokens(_)) => StopReason::Length,
        Some(chat::StopReason::ContentFilter(_)) => StopReason::Error,
        _ if blocks.iter().any(|block| matches!(block, Block::ToolCall { .. })) => StopReason::ToolUse,
        _ => StopReason::Stop,
    }
}

/// `None` if the provider did not count.
pub fn usage(counted: chat::Usage) -> Option<Usage> {
    let count = |tokens: Option<i32>| tokens.and_then(|tokens| u64::try_from(tokens).ok());
    // Gemini leaves the output's total out when all of it was thinking.
    let thought = counted.completion_tokens_details.and_then(|details| details.reasoning_tokens);
    let output = count(counted.completion_tokens.or(thought)).unwrap_or(0);
    let cache = counted.prompt_tokens_details.unwrap_or_default();
    let cache_read = count(cache.cached_tokens).unwrap_or(0);
    let cache_write = count(cache.cache_creation_tokens).unwrap_or(0);
    let input = count(counted.prompt_tokens)?.saturating_sub(cache_read + cache_write);
    Some(Usage { input, output, cache_read, cache_write, ..Usage::default() })
}

//! Ollama's chat API. The library cannot set the context length, and Ollama's usual one is too short for the tools.

use std::io;

use futures_util::stream::{self, BoxStream, StreamExt, TryStreamExt};
use genai::chat::{
    BinarySource, ChatMessage, ChatRequest, ChatStreamEvent, ContentPart, PromptTokensDetails, StreamChunk,
    StreamEnd, Tool, ToolCall, ToolChunk, Usage,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};
use tokio::time::timeout;
use tokio_util::io::StreamReader;

use super::failure::{Failure, Remedy};
use super::{MAX_REPLY_BYTES, Model, TOO_LARGE};

/// A call comes whole in one line, where escaping makes it longer.
const MAX_LINE_BYTES: u64 = 4 * MAX_REPLY_BYTES as u64;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    message: Said,
    error: Option<Value>,
    done: bool,
    done_reason: Option<String>,
    prompt_eval_count: Option<i32>,
    prompt_eval_cached_count: Option<i32>,
    eval_count: Option<i32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Said {
    content: String,
    thinking: String,
    tool_calls: Vec<Value>,
}

pub async fn chat<'a>(
    http: &reqwest::Client,
    model: &'a Model,
    request: ChatRequest,
    thinking: Option<&str>,
) -> Result<BoxStream<'a, Result<ChatStreamEvent, Failure>>, Failure> {
    let mut post = http.post(format!("{}api/chat", model.spec.address().as_str()));
    if let Some(key) = &model.key {
        post = post.bearer_auth(key);
    }
    let patience = model.spec.patience();
    let response = timeout(patience, post.json(&body(model, request, thinking)).send()).await;
    let response = response.map_err(|_| Failure::silent(model))?;
    let response = response.map_err(|error| Failure::of_transport(model, error.into()))?;
    if !response.status().is_success() {
        let (status, headers) = (response.status(), response.headers().clone());
        let said = timeout(patience, response.text()).await.ok().and_then(Result::ok);
        return Err(Failure::of_status(model, status, &headers, said.unwrap_or_default()));
    }
    let lines = StreamReader::new(response.bytes_stream().map_err(io::Error::other).boxed());
    let batches = stream::try_unfold((lines, Reply::default()), move |(mut lines, mut reply)| async move {
        let events = reply.add(next_line(model, &mut lines).await?);
        Ok::<_, Failure>(Some((stream::iter(events).map(Ok), (lines, reply))))
    });
    Ok(batches.try_flatten().boxed())
}

fn body(model: &Model, request: ChatRequest, thinking: Option<&str>) -> Value {
    let declare = |Tool { name, description, schema, .. }| {
        let function = json!({ "name": name.as_str(), "description": description, "parameters": schema });
        json!({ "type": "function", "function": function })
    };
    let mut body = json!({
        "model": model.spec.model,
        "messages": request.messages.into_iter().map(message).collect::<Value>(),
        "tools": request.tools.into_iter().flatten().map(declare).collect::<Value>(),
        "options": { "num_ctx": model.spec.window() },
        // Otherwise it drops what does not fit, and says nothing.
        "truncate": false,
        "shift": false,
    });
    if let Some(tokens) = model.spec.output_limit() {
        body["options"]["num_predict"] = tokens.into();
    }
    if let Some(level) = thinking {
        body["think"] = match level {
            "off" => false.into(),
            "minimal" => "low".into(),
            "xhigh" => "max".into(),
            level => level.into(),
        };
    }
    body
}

fn message(message: ChatMessage) -> Value {
    let mut fields = json!({ "role": message.role.to_string().to_lowercase() });
    let (mut content, mut images, mut calls) = (String::new(), Vec::new(), Vec::new());
    for part in message.content {
        match part {
            ContentPart::Text(text) => content += &text,
            ContentPart::ReasoningContent(text) => fields["thinking"] = text.into(),
            ContentPart::Binary(image) => {
                if let BinarySource::Base64(data) = image.source {
                    images.push(data);
                }
            }
            ContentPart::ToolCall(call) => {
                let function = json!({ "name": call.fn_name, "arguments": call.fn_arguments });
                calls.push(json!({ "id": call.call_id, "function": function }));
            }
            ContentPart::ToolResponse(result) => {
                fields["tool_name"] = result.fn_name.into();
                fields["tool_call_id"] = result.call_id.into();
                content = result.content;
            }
            _ => {}
        }
    }
    (fields["content"], fields["images"], fields["tool_calls"]) =
        (content.into(), json!(images), calls.into());
    fields
}

/// The caller stops at the line that is `done`, so the end of the body is a failure.
async fn next_line(model: &Model, lines: &mut (impl AsyncBufRead + Unpin)) -> Result<Line, Failure> {
    let (mut bytes, mut lines) = (Vec::new(), lines.take(MAX_LINE_BYTES));
    let read = timeout(model.spec.patience(), lines.read_until(b'\n', &mut bytes)).await;
    read.map_err(|_| Failure::silent(model))?.map_err(|_| Failure::cut(model))?;
    match serde_json::from_slice(&bytes) {
        Ok(Line { error: Some(error), .. }) => Err(Failure::in_stream(model, &error)),
        Ok(line) => Ok(line),
        Err(_) if lines.limit() == 0 => Err(Failure::new(model, TOO_LARGE, Remedy::Nothing)),
        Err(cause) if cause.is_eof() => Err(Failure::cut(model)),
        Err(cause) => Err(Failure::unreadable(model, cause)),
    }
}

#[derive(Default)]
struct Reply {
    text: String,
    calls: Vec<ContentPart>,
}

impl Reply {
    fn add(&mut self, line: Line) -> Vec<ChatStreamEvent> {
        let Said { content, thinking, tool_calls } = line.message;
        self.text += &content;
        let chunk = |content: String| (!content.is_empty()).then_some(StreamChunk { content });
        let mut events = Vec::from_iter(chunk(thinking).map(ChatStreamEvent::ReasoningChunk));
        events.extend(chunk(content).map(ChatStreamEvent::Chunk));
        for mut call in tool_calls {
            let tool_call = ToolCall {
                call_id: call["id"].as_str().unwrap_or_default().into(),
                fn_name: call["function"]["name"].as_str().unwrap_or_default().into(),
                fn_arguments: call.pointer_mut("/function/arguments").map(Value::take).unwrap_or_default(),
                thought_signatures: None,
            };
            self.calls.push(ContentPart::ToolCall(tool_call.clone()));
            events.push(ChatStreamEvent::ToolCallChunk(ToolChunk { tool_call }));
        }
        if line.done {
            let Self { text, calls: mut parts } = std::mem::take(self);
            parts.insert(0, ContentPart::Text(text));
            let cache =
                PromptTokensDetails { cached_tokens: line.prompt_eval_cached_count, ..Default::default() };
            events.push(ChatStreamEvent::End(StreamEnd {
                captured_usage: Some(Usage {
                    prompt_tokens: line.prompt_eval_count,
                    prompt_tokens_details: Some(cache),
                    completion_tokens: line.eval_count,
                    ..Usage::default()
                }),
                captured_stop_reason: line.done_reason.map(Into::into),
                captured_content: Some(parts.into()),
                ..StreamEnd::default()
            }));
        }
        events
    }
}

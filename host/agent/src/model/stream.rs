//! One request, and its streamed reply.

use std::sync::Arc;

use futures_util::stream::{BoxStream, StreamExt, TryStreamExt};
use genai::chat::{ChatStreamEvent, MessageContent, StreamEnd};
use pegboard_ops::Meter;
use pegboard_protocol::chat::{Block, Message, Speaker, StopReason};
use pegboard_protocol::models::Api;

use super::failure::{Failure, Remedy};
use super::seen::Seen;
use super::{Call, Request, client, ollama, reply};
use crate::secrets::Sieve;

pub const MAX_REPLY_BYTES: usize = 2 << 20;
pub const TOO_LARGE: &str = "wrote over 2 MiB in one reply, and was stopped.";

impl Call<'_> {
    /// Keeps the meter told of what has been used, for the case that the provider never says.
    pub(super) async fn stream(
        &self,
        request: &Request<'_>,
        meter: &mut Meter,
        input: u64,
    ) -> Result<Message, Failure> {
        let seen = Arc::new(Seen::default());
        let model = self.model;
        let mut events = self.open(request, &seen).await?;

        let failed =
            |failure| seen.0.lock().error.take().map_or(failure, |body| Failure::in_stream(model, &body));
        let shown = self.turn.zip(self.shows_reply_without);
        let sieve = Sieve::default();
        let _if_broken_off = shown.map(|(turn, _)| sieve.guard(turn));
        let mut thinking = String::new();
        let mut has_begun = false;
        loop {
            meter.so_far(seen.usage(input));
            let event = match events.next().await {
                Some(Ok(event)) => event,
                Some(Err(failure)) => return Err(failed(failure)),
                None => return Err(failed(Failure::cut(model))),
            };
            let bytes = seen.count(&event);
            if bytes > MAX_REPLY_BYTES {
                return Err(Failure::new(model, TOO_LARGE, Remedy::Nothing));
            }
            // What an earlier try wrote stays until this one has something to put in its place.
            if let Some((turn, _)) = shown.filter(|_| bytes > 0 && !has_begun) {
                turn.discard_draft();
                has_begun = true;
            }
            match (event, shown) {
                // These APIs have no closing frame, so the library reports an end wherever the body stops.
                (ChatStreamEvent::End(end), _)
                    if end.captured_stop_reason.is_none()
                        && matches!(model.api(), Api::OpenaiResponses | Api::Gemini) =>
                {
                    return Err(failed(Failure::cut(model)));
                }
                (ChatStreamEvent::End(end), _) => {
                    if let Some(failure) = Failure::of_ending(model, end.captured_stop_reason.as_ref()) {
                        meter.so_far(end.captured_usage.and_then(reply::usage).unwrap_or(seen.usage(input)));
                        return Err(failure);
                    }
                    shown.inspect(|(turn, _)| sieve.flush(turn));
                    return Ok(self.message(end, thinking, request, &seen));
                }
                (ChatStreamEvent::Chunk(chunk), Some((turn, secrets))) => {
                    sieve.text(turn, secrets, &chunk.content)
                }
                (ChatStreamEvent::ReasoningChunk(chunk), Some((turn, secrets))) => {
                    sieve.thinking(turn, secrets, &chunk.content);
                    thinking.push_str(&chunk.content);
                }
                _ => self.turn.into_iter().for_each(|turn| turn.progress()),
            }
        }
    }

    async fn open(
        &self,
        request: &Request<'_>,
        seen: &Arc<Seen>,
    ) -> Result<BoxStream<'_, Result<ChatStreamEvent, Failure>>, Failure> {
        let (model, request) = (self.model, request.render(self.model));
        let client = client::for_address(&model.spec.address()).await?;
        if model.api() == Api::Ollama {
            return ollama::chat(&client.http, model, request, self.thinking).await;
        }
        let mut options = model.options(self.session, self.thinking);
        options.raw_frame_sink = Some(seen.clone());
        let started = client.library.exec_chat_stream(model.target(), request, Some(&options)).await;
        let failed = move |error| Failure::of(model, error);
        Ok(started.map_err(failed)?.stream.map_err(failed).boxed())
    }

    fn message(&self, end: StreamEnd, thinking: String, request: &Request, seen: &Seen) -> Message {
        let parts = end.captured_content.map(MessageContent::into_parts).unwrap_or_default();
        let mut blocks = reply::blocks(self.model.api(), parts, thinking, request.messages);
        let (api, mut seen) = (self.model.api(), seen.0.lock());
        // These sign nothing, but want their thinking back.
        if let Some(Block::Thinking { signature, .. }) = blocks.first_mut()
            && (api == Api::Ollama || api == Api::Openai && seen.has_reasoning_content)
        {
            *signature = Some("reasoning_content".into());
        }
        let stop_reason = if seen.is_declined {
            StopReason::Error
        } else {
            reply::stop_reason(end.captured_stop_reason, &blocks)
        };
        Message {
            provider: Some(self.model.spec.api.provider().into()),
            model: Some(self.model.spec.model.clone()),
            stop_reason: Some(stop_reason),
            usage: end.captured_usage.or(seen.last_count.take()).and_then(reply::usage),
            ..Message::new(Speaker::Assistant, blocks)
        }
    }
}

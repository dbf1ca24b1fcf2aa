//! One prompt and all that the child does about it, written as the messages that the built-in loop writes.

use std::collections::HashMap;
use std::pin::pin;
use std::time::Duration;

use agent_client_protocol as acp;
use agent_client_protocol::v1::Responder;
use agent_client_protocol::v1::schema::{
    self, CancelNotification, ContentBlock, ContentChunk, MessageId, PromptRequest, PromptResponse,
    RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse, SessionUpdate, ToolCall,
    ToolCallId, ToolCallStatus, ToolCallUpdate,
};
use futures_util::future::BoxFuture;
use futures_util::stream::{FuturesUnordered, StreamExt};
use pegboard_ops::{Meter, Turn};
use pegboard_protocol::chat::{Block, Cost, Message, Speaker, StopReason, Usage};
use pegboard_protocol::{Error, Result};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::calls::{Call, Stage, in_words};
use super::child::{Child, Event};
use super::permission;
use crate::excerpt::Excerpt;
use crate::model::{MAX_REPLY_BYTES, TOO_LARGE};
use crate::secrets::{Secrets, Sieve};
use crate::workspace::MAX_OUTPUT_BYTES;

pub const PROVIDER: &str = "acp";
/// How long a child may take to cancel before it is killed.
const CANCEL_GRACE: Duration = Duration::from_secs(2);

struct Exchange<'a> {
    turn: &'a Turn,
    child: Child,
    meter: Meter,
    sieve: &'a Sieve,
    /// Of the assistant message that is being streamed.
    reply_bytes: usize,
    /// Of the last words in that message.
    message_id: Option<MessageId>,
    stop: &'a CancellationToken,
    calls: HashMap<ToolCallId, Call>,
    /// Each answers the child once a person has, and then gives the reason for a refusal.
    questions: FuturesUnordered<BoxFuture<'a, (ToolCallId, Option<String>)>>,
}

/// Returns the child if it is fit for another turn.
pub async fn run(
    turn: &Turn,
    mut child: Child,
    prompt: Vec<ContentBlock>,
    meter: Meter,
    sieve: &Sieve,
    stop: &CancellationToken,
) -> (Option<Child>, Result<()>) {
    child.told_up_to = turn.input.last().map(|message| message.meta.seq);
    let dollars_before = child.dollars;
    let (calls, questions, message_id) = Default::default();
    let mut exchange =
        Exchange { turn, child, meter, sieve, reply_bytes: 0, message_id, stop, calls, questions };
    let end = exchange.follow(prompt).await;
    turn.call.withdraw_lent_calls();

    let Exchange { child, meter, .. } = exchange;
    let counted = match &end {
        Ok(Some(Ok(response))) => Some(response.usage.as_ref().map(tokens).unwrap_or_default()),
        _ => None,
    };
    // An agent that does not know its model's price reports a cost that stays at zero.
    let cost = Some(child.dollars - dollars_before).filter(|&spent| spent > 0.0);
    let usage =
        Usage { cost: cost.map(|total| Cost { total, ..Cost::default() }), ..counted.unwrap_or_default() };
    let usage =
        if counted.is_some() || cost.is_some() { meter.record(usage).await.map(Some) } else { Ok(None) };
    match end {
        Ok(Some(Ok(_))) if stop.is_cancelled() => (Some(child), Ok(())),
        Ok(Some(Ok(response))) => {
            sieve.flush(turn);
            let outcome = async { conclude(turn, &child, response.stop_reason, usage?).await }.await;
            (Some(child), outcome)
        }
        Ok(Some(Err(error))) => (None, Err(child.explain(error).await)),
        Ok(None) => (None, Ok(())),
        Err(error) => (None, Err(error)),
    }
}

fn tokens(usage: &schema::Usage) -> Usage {
    let (cache_read, cache_write) =
        (usage.cached_read_tokens.unwrap_or(0), usage.cached_write_tokens.unwrap_or(0));
    let bounded = |count: u64| count.min(u32::MAX.into());
    let [total, input, output, cache_read, cache_write] =
        [usage.total_tokens, usage.input_tokens, usage.output_tokens, cache_read, cache_write].map(bounded);
    // Agents differ on whether output includes thinking, and input the cache. The total settles it.
    let apart = total.saturating_sub(input + output + cache_read + cache_write);
    let output = output + apart.min(usage.thought_tokens.unwrap_or(0));
    let input =
        if total == 0 { input } else { input.min(total.saturating_sub(output + cache_read + cache_write)) };
    Usage { input, output, cache_read, cache_write, ..Usage::default() }
}

fn assistant(child: &Child, content: Vec<Block>, stop_reason: StopReason) -> Message {
    let (provider, model) = (Some(PROVIDER.into()), Some(child.model.clone()));
    Message { provider, model, stop_reason: Some(stop_reason), ..Message::new(Speaker::Assistant, content) }
}

fn check_size(child: &Child, reply_bytes: usize) -> Result<()> {
    if reply_bytes > MAX_REPLY_BYTES {
        return Err(Error::unavailable(format!("{} {TOO_LARGE}", child.name)));
    }
    Ok(())
}

async fn conclude(
    turn: &Turn,
    child: &Child,
    reason: schema::StopReason,
    usage: Option<Usage>,
) -> Result<()> {
    let (reason, failure) = match reason {
        schema::StopReason::EndTurn => (StopReason::Stop, None),
        schema::StopReason::MaxTokens => {
            (StopReason::Length, Some("reached its output limit. Ask it to go on"))
        }
        schema::StopReason::MaxTurnRequests => {
            (StopReason::Error, Some("reached its limit of steps for one turn"))
        }
        schema::StopReason::Refusal => {
            (StopReason::Error, Some("refused to go on, and has forgotten your last message"))
        }
        _ => (StopReason::Error, Some("cancelled its own turn")),
    };
    turn.append(Message { usage, ..assistant(child, turn.draft(), reason) }).await?;
    failure.map_or(Ok(()), |what| Err(Error::unavailable(format!("{} {what}.", child.name))))
}

impl Exchange<'_> {
    /// `None` if the child ignored a cancel.
    async fn follow(&mut self, prompt: Vec<ContentBlock>) -> Result<Option<acp::Result<PromptResponse>>> {
        let (connection, session, stop) =
            (self.child.connection.clone(), self.child.session.clone(), self.stop);
        let mut events = self.child.listen();
        let mut response =
            pin!(connection.send_request(PromptRequest::new(session.clone(), prompt)).block_task());
        let session_call = &self.turn.call;
        let mut cancelling = pin!(async {
            stop.cancelled().await;
            let _ = connection.send_notification(CancelNotification::new(session));
            session_call.withdraw_lent_calls();
            sleep(CANCEL_GRACE).await;
        });
        loop {
            // Events come before the response, which the child sent after them.
            tokio::select! {
                biased;
                () = &mut cancelling => return Ok(None),
                Some((id, refusal)) = self.questions.next() => {
                    self.turn.progress();
                    self.calls.entry(id).and_modify(|call| call.refusal = refusal);
                }
                Some(event) = events.recv() => self.hear(event).await.or_else(|error| {
                    // A stopped run takes no more messages.
                    if stop.is_cancelled() { Ok(()) } else { Err(error) }
                })?,
                response = &mut response => return Ok(Some(response)),
            }
        }
    }

    async fn hear(&mut self, event: Event) -> Result<()> {
        self.turn.progress();
        let update = match event {
            Event::Permission(request, responder) => return self.ask(*request, *responder).await,
            Event::Update(update) => *update,
        };
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => self.say(chunk)?,
            SessionUpdate::AgentThoughtChunk(chunk) => {
                self.stream(&in_words(&chunk.content), Sieve::thinking)?
            }
            SessionUpdate::ToolCall(call) => {
                self.meter.heard(&call.title);
                let id = call.tool_call_id.clone();
                match self.calls.get_mut(&id).filter(|known| known.stage != Stage::Answered) {
                    Some(known) => known.told = call,
                    None => drop(self.calls.insert(id.clone(), Call::new(call))),
                }
                self.calls.entry(id.clone()).and_modify(|call| call.hide(&self.child.secrets));
                self.record(&id, false).await?;
            }
            SessionUpdate::ToolCallUpdate(update) => {
                let id = update.tool_call_id.clone();
                self.merge(update);
                self.record(&id, false).await?;
            }
            SessionUpdate::Plan(plan) => {
                let mut plan = serde_json::json!(plan);
                self.child.secrets.hide_in_json(&mut plan);
                self.turn.plan(plan).await?;
            }
            SessionUpdate::ConfigOptionUpdate(update) => self.child.note_options(&update.config_options),
            SessionUpdate::UsageUpdate(usage) => {
                let dollars =
                    usage.cost.filter(|cost| cost.currency == "USD").map_or(0.0, |cost| cost.amount);
                self.child.dollars = self.child.dollars.max(dollars);
            }
            _ => {}
        }
        Ok(())
    }

    /// Another id means another message, which must not run on from the last.
    fn say(&mut self, ContentChunk { content, message_id, .. }: ContentChunk) -> Result<()> {
        if let Some(id) = message_id
            && self.message_id.replace(id.clone()).is_some_and(|last| last != id)
        {
            self.stream("\n\n", Sieve::text)?;
        }
        self.stream(&in_words(&content), Sieve::text)
    }

    fn stream(&mut self, text: &str, show: fn(&Sieve, &Turn, &Secrets, &str)) -> Result<()> {
        self.meter.heard(text);
        self.reply_bytes += text.len();
        check_size(&self.child, self.reply_bytes)?;
        if !self.stop.is_cancelled() {
            show(self.sieve, self.turn, &self.child.secrets, text);
        }
        Ok(())
    }

    fn merge(&mut self, update: ToolCallUpdate) {
        let id = update.tool_call_id.clone();
        let call = self.calls.entry(id.clone()).or_insert_with(|| Call::new(ToolCall::new(id, "")));
        call.update(update);
        call.hide(&self.child.secrets);
    }

    /// Writes the call, and then its result, as each becomes known.
    async fn record(&mut self, id: &ToolCallId, even_unformed: bool) -> Result<()> {
        let Some(call) = self.calls.get_mut(id) else { return Ok(()) };
        if call.stage == Stage::Forming && (even_unformed || call.is_formed()) {
            check_size(
                &self.child,
                std::mem::take(&mut self.reply_bytes) + call.arguments().to_string().len(),
            )?;
            self.sieve.flush(self.turn);
            self.message_id = None;
            let content = self.turn.draft().into_iter().chain([call.block()]).collect();
            call.stage = Stage::Recorded(call.name());
            self.turn.append(assistant(&self.child, content, StopReason::ToolUse)).await?;
        }
        if let Stage::Recorded(name) = &call.stage
            && call.is_over()
        {
            let text = Excerpt::of(&self.child.secrets.hide(call.result()), MAX_OUTPUT_BYTES);
            let mut result =
                Message::tool_result(&id.to_string(), name, text, call.told.status == ToolCallStatus::Failed);
            result.content.extend(call.images());
            if call.diffs().next().is_some() {
                let tools = &self.turn.call;
                for change in call.changes(&tools.ops.agents()?.workspace(tools.key.agent())?) {
                    tools.note_edit(change).await;
                }
            }
            *call = Call { stage: Stage::Answered, ..Call::new(ToolCall::new(id.clone(), "")) };
            self.turn.append(result).await?;
        }
        Ok(())
    }

    async fn ask(
        &mut self,
        RequestPermissionRequest { tool_call, options, .. }: RequestPermissionRequest,
        responder: Responder<RequestPermissionResponse>,
    ) -> Result<()> {
        let (id, stop) = (tool_call.tool_call_id.clone(), self.stop);
        let was_announced = self.calls.contains_key(&id);
        self.merge(tool_call);
        let decision = permission::decide(&self.turn.call, &self.child, &self.calls[&id]);
        let asked = id.clone();
        self.questions.push(Box::pin(async move {
            let withdrawn = responder.cancellation();
            let decision = tokio::select! {
                biased;
                () = stop.cancelled() => None,
                () = withdrawn.cancelled() => None,
                decision = decision => Some(decision),
            };
            let outcome = match &decision {
                Some(decision) => permission::answer(options, decision.is_ok()),
                None => RequestPermissionOutcome::Cancelled,
            };
            // It fails only if the child has gone, which the prompt's response reports.
            let _ = responder.respond(RequestPermissionResponse::new(outcome));
            (asked, decision.and_then(Result::err).map(|refusal| refusal.message))
        }));
        self.record(&id, was_announced).await
    }
}

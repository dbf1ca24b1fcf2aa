//! One run: ask the model, call the tools that it names, and ask again until it has answered.

use std::path::Path;

use pegboard_ops::Turn;
use pegboard_protocol::chat::{Block, Message, StopReason};
use pegboard_protocol::tools::{Tool, ToolOutput};
use pegboard_protocol::{Error, Result};
use serde_json::Value;

use super::failure::Remedy;
use super::request::leave_out_images;
use super::{Call, Model, Request, compaction, prompt, size};
use crate::setup::{Engine, Roster};
use crate::workspace::Workspace;
use crate::{call_tool, session_tools, workspace};

const USUAL_MAX_STEPS: u32 = 50;

pub struct Run<'a> {
    pub turn: &'a Turn,
    pub model: &'a Model,
    pub roster: &'a Roster,
    pub state_dir: &'a Path,
}

impl Run<'_> {
    pub async fn until_answered(&self) -> Result<()> {
        let agent = self.turn.call.key.agent();
        let max_steps = self.roster.agent(agent).max_steps.map_or(USUAL_MAX_STEPS, u32::from);
        let system = prompt::system(self.turn.spawn_depth);
        let mut shows_old_images = true;
        for step in 0..max_steps {
            self.turn.steering().await?;
            let reply = self.ask(&system, &mut shows_old_images).await?;
            let (stop, is_silent) = (reply.stop_reason, reply.text().trim().is_empty());
            let calls: Vec<_> = reply
                .content
                .iter()
                .filter(|block| matches!(block, Block::ToolCall { .. }))
                .cloned()
                .collect();
            self.append(reply).await?;
            let failed =
                |what: &str| Err(Error::unavailable(format!("The model {} {what}", self.model.name)));
            match stop {
                Some(StopReason::Error) => {
                    return failed("declined to answer, or its provider's filter stopped it.");
                }
                _ if !calls.is_empty() => {}
                Some(StopReason::Length) => {
                    return failed(
                        "reached its output limit. Ask it to go on, or raise its `max_output_tokens`.",
                    );
                }
                // After a tool call, saying nothing more is a fair way to finish.
                _ if is_silent && step == 0 => return failed("sent an empty reply. Try again."),
                _ => return Ok(()),
            }
            for call in calls {
                if let Block::ToolCall { id, name, arguments, .. } = call {
                    let outcome = Box::pin(self.use_tool(&name, arguments, stop)).await;
                    self.append(result(&id, &name, outcome)).await?;
                }
            }
        }
        Err(Error::unavailable(format!(
            "The agent stopped after {max_steps} steps without finishing. \
             Ask it to go on, or raise `max_steps` under [agents.{agent}] in config.toml."
        )))
    }

    /// A command, a file or the model itself can show a key, which must not reach the transcript.
    async fn append(&self, message: Message) -> Result<()> {
        self.turn.append(self.roster.secrets.hide_in_message(message)).await
    }

    /// Compacts when the request is about to outgrow the window, and again if the provider says that it has.
    /// An image that the provider refuses would fail every later run, so a refusal is tried again without old ones.
    async fn ask(&self, system: &str, shows_old_images: &mut bool) -> Result<Message> {
        let (turn, spec) = (self.turn, &self.model.spec);
        let call = Call {
            thinking: turn.thinking.as_deref(),
            turn: Some(turn),
            shows_reply_without: Some(&self.roster.secrets),
            ..Call::outside_a_run(&turn.call.ops, &turn.call.key, self.model)
        };
        let tools = self.tools().await;
        let mut messages = turn.conversation().await?;
        if (Request { system, tools: &tools, messages: &messages }).tokens(self.model) > spec.input_limit() {
            let room = spec.input_limit().saturating_sub(size::of_preamble(system, &tools));
            let keep = room.min(size::of_messages(spec, &messages)) / 3;
            // Where the tools alone nearly fill the window, a summary at every step would gain nothing.
            let is_worth_it =
                |&at: &usize| size::of_messages(spec, &messages[..at]) > spec.input_limit() / 20;
            if let Some(boundary) = compaction::boundary(spec, &messages, keep).filter(is_worth_it) {
                messages = self.compact(call, &messages, boundary).await?;
            }
        }
        // The second time, only the latest exchange is kept.
        let mut keeps = [size::of_messages(spec, &messages) / 3, 0].into_iter();
        let first_new = turn.input.first().map_or(0, |message| message.meta.seq);
        loop {
            if !*shows_old_images {
                leave_out_images(&mut messages, first_new);
            }
            let failure = match call.make(&Request { system, tools: &tools, messages: &messages }).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            if failure.remedy == Remedy::LeaveOutImages && leave_out_images(&mut messages, first_new) {
                *shows_old_images = false;
                continue;
            }
            let boundary = keeps.find_map(|keep| compaction::boundary(spec, &messages, keep));
            let boundary = boundary.filter(|_| failure.remedy == Remedy::Compact).ok_or(failure)?;
            messages = self.compact(call, &messages, boundary).await?;
        }
    }

    async fn compact(&self, call: Call<'_>, messages: &[Message], boundary: usize) -> Result<Vec<Message>> {
        self.turn.status("Summarising the earlier conversation");
        self.append(Box::pin(compaction::summarize(call, messages, boundary)).await?).await?;
        self.turn.conversation().await
    }

    /// Read at each step, so that a plugin installed meanwhile is there at once.
    async fn tools(&self) -> Vec<Tool> {
        self.turn.call.ops.refresh_tools().await;
        let mut tools = session_tools(&self.turn.call);
        tools.extend(workspace::tools());
        tools
    }

    async fn use_tool(&self, name: &str, arguments: Value, stop: Option<StopReason>) -> Result<ToolOutput> {
        if !arguments.is_object() {
            let cause = match arguments.as_str().map(serde_json::from_str::<Value>) {
                _ if stop == Some(StopReason::Length) => {
                    "were cut off at the output limit. Make them shorter".into()
                }
                Some(Err(cause)) => format!("are not valid JSON ({cause}). Call it again"),
                _ => "must be a JSON object. Call it again".into(),
            };
            return Err(Error::invalid(format!("{name} was not run, because its arguments {cause}.")));
        }
        if !workspace::tools().iter().any(|tool| tool.name == name) {
            return call_tool(&self.turn.call, name, arguments).await;
        }
        let agent = self.turn.call.key.agent();
        let folder = workspace::folder(self.roster.agent(agent).workspace.as_deref(), agent, self.state_dir)?;
        let workspace = Workspace {
            folder,
            result_bytes: size::result_bytes(&self.model.spec),
            confirms_changes: matches!(self.roster.engine(agent), Some(Engine::Acp(_))),
        };
        workspace.call(self.turn, name, arguments).await.expect("it is one of the workspace's tools")
    }
}

fn result(id: &str, name: &str, outcome: Result<ToolOutput>) -> Message {
    let content = match outcome {
        Ok(output) => output.content,
        Err(error) => return Message::tool_result(id, name, error.message, true),
    };
    let mut message = Message::tool_result(id, name, crate::output::texts(&content), false);
    message.content.extend(crate::output::images(content));
    message
}

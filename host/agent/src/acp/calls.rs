//! A child's tool call, which it describes a few fields at a time.

use std::path::Path;

use agent_client_protocol::v1::schema::{
    ContentBlock, Diff, EmbeddedResource, EmbeddedResourceResource, ToolCall, ToolCallContent,
    ToolCallStatus, ToolCallUpdate, ToolKind,
};
use pegboard_core::file_edits::{Before, Change};
use pegboard_protocol::chat::Block;
use serde_json::{Value, json};

use super::child::SERVER;
use crate::secrets::Secrets;

#[derive(PartialEq)]
pub enum Stage {
    Forming,
    /// It is in the transcript, under this name.
    Recorded(String),
    Answered,
}

pub struct Call {
    pub told: ToolCall,
    pub stage: Stage,
    /// Why it was not permitted.
    pub refusal: Option<String>,
}

impl Call {
    pub fn new(told: ToolCall) -> Self {
        Self { told, stage: Stage::Forming, refusal: None }
    }

    pub fn update(&mut self, update: ToolCallUpdate) {
        self.told.meta = self.told.meta.take().or(update.meta);
        self.told.update(update.fields);
    }

    /// In all that a transcript or a card shows of the call itself.
    pub fn hide(&mut self, secrets: &Secrets) {
        secrets.hide_in(&mut self.told.title);
        self.told.raw_input.iter_mut().for_each(|input| secrets.hide_in_json(input));
        for content in &mut self.told.content {
            if let ToolCallContent::Diff(diff) = content {
                for text in diff.old_text.iter_mut().chain([&mut diff.new_text]) {
                    secrets.hide_in(text);
                }
            }
        }
    }

    /// Agents announce a call before its arguments have streamed in, some with only the folder filled in.
    pub fn is_formed(&self) -> bool {
        let fields = self.told.raw_input.as_ref().and_then(Value::as_object);
        self.told.status != ToolCallStatus::Pending
            || fields.is_some_and(|fields| fields.keys().any(|field| field != "cwd"))
    }

    pub fn is_over(&self) -> bool {
        matches!(self.told.status, ToolCallStatus::Completed | ToolCallStatus::Failed)
    }

    /// The name that the agent's program gave it. A title will not do: a model often writes those.
    fn programmatic_name(&self) -> Option<&str> {
        let of_claude_code = || self.told.meta.as_ref()?.get("claudeCode")?.get("toolName")?.as_str();
        self.told.name.as_deref().or_else(of_claude_code)
    }

    /// Which tool of our MCP server it is, if the agent says so in a way that its model cannot.
    pub fn own_tool(&self) -> Option<&str> {
        self.programmatic_name().filter(|_| self.told.kind == ToolKind::Other).and_then(without_server)
    }

    /// For the transcript, in the built-in loop's words where there are any.
    pub fn name(&self) -> String {
        let given = self.programmatic_name().unwrap_or(&self.told.title);
        match self.told.kind {
            ToolKind::Execute => "exec".into(),
            ToolKind::Read => "read".into(),
            ToolKind::Edit => "edit".into(),
            ToolKind::Fetch => "web_fetch".into(),
            _ if given.is_empty() => "tool".into(),
            _ => format!("{:.80}", without_server(given).unwrap_or(given)),
        }
    }

    pub fn arguments(&self) -> Value {
        match self.told.raw_input.clone() {
            Some(Value::Object(fields)) => fields.into(),
            Some(input) if !input.is_null() => json!({ "input": input }),
            _ => json!({ "title": self.told.title }),
        }
    }

    pub fn block(&self) -> Block {
        let id = self.told.tool_call_id.to_string();
        Block::ToolCall { id, name: self.name(), arguments: self.arguments(), signature: None }
    }

    pub fn diffs(&self) -> impl Iterator<Item = &Diff> {
        self.told.content.iter().filter_map(|content| match content {
            ToolCallContent::Diff(diff) => Some(diff),
            _ => None,
        })
    }

    /// What it did to files, once it has succeeded.
    pub fn changes(&self, workspace: &Path) -> Vec<Change> {
        let diffs = self.diffs().filter(|_| self.told.status == ToolCallStatus::Completed);
        let change = |diff: &Diff| Change {
            path: diff.path.strip_prefix(workspace).unwrap_or(&diff.path).display().to_string(),
            before: diff.old_text.clone().map_or(Before::NoFile, Before::Text),
            after: diff.new_text.clone(),
        };
        diffs.map(change).collect()
    }

    pub fn images(&self) -> impl Iterator<Item = Block> + use<> {
        let images = self.told.content.iter().filter_map(|content| match content {
            ToolCallContent::Content(part) => match &part.content {
                ContentBlock::Image(it) => {
                    Some(json!({ "type": "image", "mimeType": it.mime_type, "data": it.data }))
                }
                _ => None,
            },
            _ => None,
        });
        crate::output::images(crate::output::checked(images.collect()))
    }

    pub fn result(&self) -> String {
        if let Some(refusal) = self.refusal.clone().filter(|_| self.told.status == ToolCallStatus::Failed) {
            return refusal;
        }
        let parts = self.told.content.iter().filter_map(|content| match content {
            ToolCallContent::Content(part) => Some(in_words(&part.content)),
            ToolCallContent::Diff(diff) => Some(format!("Edited {}.", diff.path.display())),
            _ => None,
        });
        let text = parts.collect::<Vec<_>>().join("\n");
        match self.told.raw_output.as_ref().filter(|_| text.is_empty()) {
            Some(Value::String(output)) => output.clone(),
            Some(output) => output.to_string(),
            None => text,
        }
    }
}

fn without_server(name: &str) -> Option<&str> {
    match name.strip_prefix("mcp__") {
        Some(rest) => rest.strip_prefix(SERVER)?.strip_prefix("__"),
        None => name.strip_prefix(SERVER)?.strip_prefix('_'),
    }
}

pub fn in_words(content: &ContentBlock) -> String {
    match content {
        ContentBlock::Text(text) => text.text.clone(),
        ContentBlock::ResourceLink(link) => link.uri.clone(),
        ContentBlock::Resource(EmbeddedResource {
            resource: EmbeddedResourceResource::TextResourceContents(file),
            ..
        }) => file.text.clone(),
        ContentBlock::Image(_) => "[an image]".into(),
        _ => "[an attachment]".into(),
    }
}

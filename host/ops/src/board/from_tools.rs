//! Content that a plugin's tool makes: shown in the chat after a call, or made by a call for a put.

use std::sync::Arc;

use pegboard_core::board::{DATA_FIELD, Layout, MAX_DATA_BYTES, MAX_JSON_BYTES, Owner, Prepared, Put};
use pegboard_core::session::SessionKey;
use pegboard_core::text::quoted;
use pegboard_protocol::board::Declared;
use pegboard_protocol::board_requests::Content;
use pegboard_protocol::frame::to_json;
use pegboard_protocol::sessions::PermissionMode;
use pegboard_protocol::{Error, Result, require};
use pegboard_runtime::{Context, Export, Kind, PreparedView};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::put::check_content;
use super::within_limit;
use crate::{Caller, Ops, ToolCall};

const NEEDS_TOOL: &str = "NEEDS_TOOL";

/// A result's `$show`.
#[derive(Deserialize)]
struct Shown {
    kind: String,
    title: String,
    props: Value,
}

/// Props as they are stored.
pub fn props_text(props: &Value) -> Result<String> {
    require!(props.is_object(), "props must be a JSON object");
    let text = to_json(props);
    check_size("props", &text, props)?;
    Ok(text)
}

/// Only the large field may take props past the usual limit.
pub fn check_size(field: &str, body: &str, props: &Value) -> Result<()> {
    let Some(fields) = props.as_object().filter(|fields| fields.contains_key(DATA_FIELD)) else {
        return within_limit(field, body, MAX_JSON_BYTES);
    };
    let rest = fields.iter().filter(|(name, _)| *name != DATA_FIELD);
    let rest: Map<_, _> = rest.map(|(name, value)| (name.clone(), value.clone())).collect();
    within_limit(field, &to_json(&rest), MAX_JSON_BYTES).and(within_limit(field, body, MAX_DATA_BYTES))
}

/// Only a put goes on to run the tool. An import, say, ends with this error.
pub fn needs(kind: &Kind, tool: &str, props: &str) -> Error {
    Error::invalid("this widget holds no result, and only putting it runs its tool")
        .with_details(json!({ "code": NEEDS_TOOL, "kind": kind.wire_name, "tool": tool, "props": props }))
}

/// Full access grants a put at once, so whoever could fill this could pass any code off as a server's own app.
pub fn refuse_data(content: &Content) -> Result<()> {
    require!(
        !matches!(content, Content::Plugin { props: Some(props), .. } if props.get(DATA_FIELD).is_some()),
        "props.{DATA_FIELD}: only the widget's plugin fills this; leave it out"
    );
    Ok(())
}

/// Checks a put's content, first making it if its kind says which tool does.
pub async fn check(
    ops: &Arc<Ops>,
    caller: &Caller,
    key: &SessionKey,
    put: &Put,
    content: Content,
    declared: Declared,
    context: &Context,
) -> Result<(Prepared, Vec<String>)> {
    match check_content(ops, content, declared, context).await {
        Err(error) if error.detail_code() == Some(NEEDS_TOOL) => {
            let call = ToolCall::begin(ops, caller, key.clone())?;
            let (content, failure) =
                Box::pin(call.make_content(put, *error.details.unwrap_or_default())).await?;
            let (new, mut notes) =
                Box::pin(check_content(ops, content, Declared::default(), context)).await?;
            notes.extend(failure.map(|error| format!("The tool failed, and the widget shows that: {error}")));
            Ok((new, notes))
        }
        checked => checked,
    }
}

impl ToolCall {
    /// Returns the content, and the tool's error if the content is about one.
    async fn make_content(&self, put: &Put, wanted: Value) -> Result<(Content, Option<Error>)> {
        // A put must not make the session, as a tool call would.
        let board = self.ops.existing_board(&self.key).await?;
        let text = |field| wanted[field].as_str().unwrap_or_default();
        self.ops.look_for_tool(text("tool")).await;
        let registry = self.ops.registry();
        let changed = || Error::unavailable("the widget's plugin has just changed; put it again");
        let kind = registry.kind(text("kind")).ok_or_else(changed)?;
        // The tool must not run for a put that the board would then refuse.
        let owner = Owner::Props { plugin: kind.plugin.clone(), kind: kind.wire_name.clone() };
        let stand_in = Prepared::new(owner, "{}".into());
        Layout::clone(&board.layout).put(put.clone(), &stand_in, PermissionMode::Guarded, 0)?;
        // Asked again, now that the plugin knows its tools.
        let prepared = self.ops.runtime.prepare(kind, text("props"), &self.context()).await?;
        let PreparedView::Tool { name, arguments } = prepared.view else { return Err(changed()) };
        let own = || registry.tools().filter(|tool| tool.plugin == kind.plugin);
        let tool = own().find(|tool| tool.name == name).ok_or_else(|| {
            let known = pegboard_core::text::listed(own().map(|tool| tool.name.as_str()));
            Error::invalid(format!(
                "there is no tool {} at the moment; this plugin has: {known}",
                quoted(&name)
            ))
        })?;
        let mut result = self.call_plugin(tool, &arguments, false).await?;
        let (shown, failure) = (self.take_shown(&mut result, tool), failure_of(&result));
        match shown {
            Some((_, content)) => Ok((content, failure)),
            None => Err(failure.unwrap_or_else(|| {
                Error::invalid(format!(
                    "{name} ran, but gave no view to show. It said: {:.2000}",
                    text_of(&result)
                ))
            })),
        }
    }

    /// Shows the result's widget in the chat, if it has one and there is a chat. Returns the rest.
    pub async fn show_result(&self, mut result: Value, tool: &Export) -> Result<Value> {
        if let Some((title, content)) = self.take_shown(&mut result, tool).filter(|_| self.is_in_run()) {
            // The tool has run, so a preview that fails must not make it look otherwise.
            match Box::pin(self.preview(title, content, None)).await {
                Ok(shown) => result["view"] = json!({ "id": shown.map(|(id, _)| id) }),
                Err(error) => result["viewError"] = error.message.into(),
            }
        }
        failure_of(&result).map_or(Ok(result), Err)
    }

    fn take_shown(&self, result: &mut Value, tool: &Export) -> Option<(String, Content)> {
        let Shown { kind, title, props } =
            serde_json::from_value(result.as_object_mut()?.remove("$show")?).ok()?;
        self.ops.registry().kind(&kind).filter(|kind| kind.plugin == tool.plugin)?;
        Some((format!("{title:.80}"), Content::Plugin { plugin_kind: kind, props: Some(props) }))
    }
}

fn failure_of(result: &Value) -> Option<Error> {
    (result["$error"] == true).then(|| Error::invalid(text_of(result)).because("TOOL_FAILED"))
}

fn text_of(result: &Value) -> String {
    let parts = result["$content"].as_array().into_iter().flatten();
    parts.filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
}

//! `sessions`: names, pins and files sessions.

use pegboard_core::session::SessionKey;
use pegboard_ops::{Question, ToolCall};
use pegboard_protocol::plugins::Effect;
use pegboard_protocol::sessions::{DeleteSession, ListSessions, PatchSession, ResetSession, SessionRef};
use pegboard_protocol::{Error, Result, parse_value, require};
use serde::Deserialize;
use serde_json::{Value, json};

pub const NAME: &str = "sessions";

const FIELDS: [&str; 8] = ["label", "pinned", "archived", "icon", "color", "group", "model", "thinkingLevel"];

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Patch,
    Reset,
    Delete,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Args {
    action: Action,
    session_key: Option<String>,
    expected_session_id: Option<String>,
    search: Option<String>,
    label: Option<String>,
    pinned: Option<bool>,
    archived: Option<bool>,
    icon: Option<String>,
    color: Option<String>,
    group: Option<String>,
    model: Option<String>,
    thinking_level: Option<String>,
    delete_transcript: Option<bool>,
}

pub async fn run(call: &ToolCall, given: Value) -> Result<Value> {
    let ToolCall { ops, caller, .. } = call;
    let args: Args = parse_value(&given)?;
    let target = args
        .session_key
        .as_deref()
        .map_or(Ok(call.key.clone()), |key| SessionKey::parse(key, Some(call.key.agent())))?;
    call.caller.require_session(&target)?;
    let key = target.to_string();
    let effect = match args.action {
        Action::List => Effect::Read,
        Action::Patch => Effect::Write,
        // These destroy what a person may want, so outside Full access a person decides.
        Action::Reset | Action::Delete => {
            caller.require(pegboard_protocol::access::Scope::Admin)?;
            Effect::Exec
        }
    };
    call.permit_on(&target, Question { agent: None, tool: NAME, effect, args: &given, deed: None }).await?;
    match args.action {
        Action::List => {
            let page = ops
                .list_sessions(caller, ListSessions { search: args.search, ..ListSessions::default() })
                .await?;
            let rows = page
                .sessions
                .iter()
                .map(|row| json!({ "key": row.key, "label": row.label, "pinned": row.pinned }));
            Ok(
                json!({ "current": call.key.as_str(), "sessions": rows.collect::<Value>(), "totalCount": page.total_count }),
            )
        }
        Action::Patch => {
            let updated: Vec<_> = FIELDS.into_iter().filter(|&field| given.get(field).is_some()).collect();
            require!(!updated.is_empty(), "patch needs at least one of: {}", FIELDS.join(", "));
            let found = ops.describe_session(caller, SessionRef { key: key.clone(), agent_id: None }).await?;
            let current_id = found["session"]["sessionId"].as_str();
            let current_id =
                current_id.ok_or_else(|| Error::invalid(format!("sessionKey: there is no session {key}")))?;
            let patch = PatchSession {
                key: key.clone(),
                expected_session_id: args.expected_session_id.or(Some(current_id.into())),
                label: args.label.map(Some),
                pinned: args.pinned,
                archived: args.archived,
                icon: args.icon.map(Some),
                color: args.color.map(Some),
                category: args.group.map(Some),
                model: args.model.map(Some),
                thinking_level: args.thinking_level.map(Some),
                ..PatchSession::default()
            };
            ops.patch_session(caller, patch).await?;
            Ok(json!({ "status": "updated", "sessionKey": key, "updated": updated }))
        }
        Action::Reset => {
            ops.reset_session(caller, ResetSession { key: key.clone(), agent_id: None, reason: None })
                .await?;
            Ok(json!({ "status": "reset", "sessionKey": key }))
        }
        Action::Delete => {
            let Args { expected_session_id, delete_transcript, .. } = args;
            let request = DeleteSession { key, expected_session_id, delete_transcript, ..Default::default() };
            Ok(json!(ops.delete_session(caller, request).await?))
        }
    }
}

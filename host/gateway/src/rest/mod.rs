//! The REST API: a table of endpoints, each a thin call of an operation. Its OpenAPI document comes from the same table.

mod endpoint;
mod openapi;
mod shared_files;

use std::sync::Arc;

use axum::routing::{MethodFilter, MethodRouter, get};
use pegboard_protocol::access::Scope::{Admin, OwnRead, Read, Write};
use pegboard_protocol::chat::{Message, ReadTranscript};
use pegboard_protocol::events::*;
use pegboard_protocol::files::{ShareFile, SharedFile};
use pegboard_protocol::models::AgentList;
use pegboard_protocol::sessions::{DeleteSession, ResetSession, SessionDeleted, SessionRef, SessionSaved};
use pegboard_protocol::status::Status;
use pegboard_protocol::{Error, Nothing, Result};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use self::endpoint::{Call, Endpoint, endpoint};
use crate::Gateway;

const GET: MethodFilter = MethodFilter::GET;
const POST: MethodFilter = MethodFilter::POST;

fn endpoints() -> Vec<Endpoint> {
    vec![
        endpoint(GET, "/api/status", Read, "Version, uptime, sessions and clients", status),
        endpoint(GET, "/api/agents", OwnRead, "The agents and their models", agents),
        endpoint(GET, "/api/sessions", OwnRead, "Sessions with their counts, the latest first", sessions),
        endpoint(
            GET,
            "/api/session/{key}",
            OwnRead,
            "A session, with its latest messages and events",
            session,
        ),
        endpoint(GET, "/api/events", OwnRead, "A page of all sessions' events, oldest first", all_events),
        endpoint(GET, "/api/events/{key}", OwnRead, "A page of a session's events, oldest first", events),
        endpoint(POST, "/api/session/{key}/reset", Admin, "Clear the conversation, but not the board", reset),
        endpoint(POST, "/api/session/{key}/delete", Admin, "Delete the session and its board", delete),
        endpoint(POST, "/api/session/{key}/clear-events", Admin, "Clear all steps but the answers", clear),
        endpoint(POST, "/api/files/share", Write, "Make a link to a workspace file that works once", share),
    ]
}

pub fn routes() -> impl Iterator<Item = (&'static str, MethodRouter<Arc<Gateway>>)> {
    endpoints().into_iter().map(|endpoint| (endpoint.path, endpoint.handler)).chain([
        ("/api/openapi.json", get(openapi::serve)),
        (shared_files::DOWNLOAD, get(shared_files::download).head(shared_files::leave_unused)),
        (shared_files::VIEW, get(shared_files::view).head(shared_files::leave_unused)),
    ])
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WholeSession {
    #[serde(flatten)]
    counted: CountedSession,
    messages: Vec<Message>,
    has_older_messages: bool,
    events: Vec<FeedEvent>,
    /// `/api/events/{key}` pages through them.
    has_older_events: bool,
}

async fn session(Call { ops, caller, key, .. }: Call<Nothing>) -> Result<WholeSession> {
    let only = CountSessions { key: Some(key.clone()), ..CountSessions::default() };
    let found = ops.count_sessions(&caller, only).await?.sessions.pop();
    let counted = found.ok_or_else(|| Error::invalid("the session was deleted just now"))?;
    let transcript = ops
        .read_transcript(&caller, ReadTranscript { session_key: key.clone(), ..Default::default() })
        .await?;
    let page =
        ops.list_events(&caller, ListEvents { session_key: Some(key), ..ListEvents::default() }).await?;
    Ok(WholeSession {
        counted,
        messages: transcript.messages,
        has_older_messages: transcript.has_more,
        events: page.events,
        has_older_events: page.has_more,
    })
}

async fn status(it: Call<Nothing>) -> Result<Status> {
    it.ops.status(&it.caller, Value::Null).await
}

async fn agents(it: Call<Nothing>) -> Result<AgentList> {
    it.ops.list_agents(&it.caller, it.params).await
}

async fn sessions(it: Call<CountSessions>) -> Result<CountedSessions> {
    it.ops.count_sessions(&it.caller, it.params).await
}

async fn all_events(it: Call<ListEvents>) -> Result<EventPage> {
    it.ops.list_events(&it.caller, it.params).await
}

async fn events(it: Call<ListEvents>) -> Result<EventPage> {
    it.ops.list_events(&it.caller, ListEvents { session_key: Some(it.key), ..it.params }).await
}

async fn reset(it: Call<Nothing>) -> Result<SessionSaved> {
    it.ops.reset_session(&it.caller, ResetSession { key: it.key, agent_id: None, reason: None }).await
}

async fn delete(it: Call<Nothing>) -> Result<SessionDeleted> {
    it.ops.delete_session(&it.caller, DeleteSession { key: it.key, ..DeleteSession::default() }).await
}

async fn clear(it: Call<Nothing>) -> Result<EventsCleared> {
    it.ops.clear_events(&it.caller, SessionRef { key: it.key, agent_id: None }).await
}

async fn share(Call { ops, caller, origin, params, .. }: Call<ShareFile>) -> Result<SharedFile> {
    let shared = ops.share_file(&caller, params).await?;
    Ok(SharedFile {
        url: format!("{origin}{}", shared.url),
        view_url: format!("{origin}{}", shared.view_url),
        ..shared
    })
}

//! What an agent's tools need beyond the methods that every client has.

use std::sync::Arc;

use pegboard_core::board::Board;
use pegboard_core::notices;
use pegboard_core::session::SessionKey;
use pegboard_protocol::access::Scope;
use pegboard_protocol::board::{BoardCommand, ViewCommand};
use pegboard_protocol::board_requests::Content;
use pegboard_protocol::notices::Notice;
use pegboard_protocol::plugins::Effect;
use pegboard_protocol::sessions::{CreateSession, Session};
use pegboard_protocol::{Result, parse};
use pegboard_runtime::{Context, Export};
use serde_json::Value;

use crate::access::ownership::Subject;
use crate::hub::Audience;
use crate::{Caller, Ops, Question};

/// An agent at work in one session. Making one is what authorizes a tool call.
pub struct ToolCall {
    pub ops: Arc<Ops>,
    pub caller: Caller,
    pub key: SessionKey,
}

impl ToolCall {
    pub fn begin(ops: &Arc<Ops>, caller: &Caller, key: SessionKey) -> Result<Self> {
        caller.require(Scope::OwnWrite)?;
        caller.require_session(&key)?;
        // A session's own agent was let in with the message that started it.
        if caller.own_session().is_none() {
            ops.require_own(caller, Scope::OwnWrite, Subject::Session(key.as_str(), None))?;
        }
        let mut caller = Caller { is_agent: true, ..caller.clone() };
        // A child agent's token lasts for many turns, and reaches no further than whoever asked for this one.
        let turn =
            caller.own_session().filter(|_| caller.credential.is_loan()).and_then(|key| ops.engine.turn(key));
        if turn.is_some_and(|turn| !turn.call.caller.has(Scope::Write)) {
            caller.scopes = vec![Scope::OwnWrite];
        }
        Ok(Self { ops: ops.clone(), caller, key })
    }

    /// Whether this is the session's own agent, which has a chat, and not an outside one.
    pub fn is_in_run(&self) -> bool {
        self.caller.own_session().is_some()
    }

    /// The session's row. A session that is new gets the gateway's default mode.
    pub async fn session(&self) -> Result<Session> {
        if let Some(session) = self.ops.session(&self.key)? {
            return Ok(session);
        }
        let request = CreateSession { key: Some(self.key.to_string()), ..CreateSession::default() };
        Ok(self.ops.create_session(&self.caller, request).await?.entry)
    }

    pub async fn board(&self) -> Result<Arc<Board>> {
        if let Some(board) = self.ops.store.board(&self.key).await? {
            return Ok(board);
        }
        self.session().await?;
        self.ops.existing_board(&self.key).await
    }

    /// Applies the session's mode to something with this effect, waiting for a person if it says so.
    pub async fn permit(&self, tool: &str, effect: Effect, args: &Value) -> Result<()> {
        self.permit_deed(Question { agent: None, tool, effect, args, deed: None }).await
    }

    pub async fn plugin_tool(&self, tool: &Export, args: &Value) -> Result<Value> {
        // An outside agent has no chat to show a widget in.
        self.call_plugin(tool, args, !self.is_in_run()).await
    }

    pub(crate) async fn call_plugin(&self, tool: &Export, args: &Value, text_only: bool) -> Result<Value> {
        // The plan may look at the session, so a new one is made first.
        self.session().await?;
        let plan = self.ops.runtime.plan_tool(tool, args, &self.context()).await?;
        self.permit_plan(tool, &plan.clone().unwrap_or_default(), args).await?;
        let context = Context { plan, text_only, ..self.context() };
        parse(&self.ops.runtime.call_tool(tool, args, &context).await?)
    }

    /// Returns the presenter's answer, and the path of the document if one was hosted for it.
    pub async fn present(
        &self,
        presenter: &Export,
        mut widget: Value,
        content: &Content,
    ) -> Result<(Value, Option<String>)> {
        let path = self.host(presenter, widget["title"].as_str().unwrap_or_default(), content).await?;
        if let Some(path) = &path {
            widget["path"] = path.as_str().into();
        }
        Ok((parse(&self.ops.runtime.present(presenter, &widget, &self.context()).await?)?, path))
    }

    /// Returns how many open pages it reached.
    pub fn command_pages(&self, command: ViewCommand) -> usize {
        let event =
            BoardCommand { session_key: self.key.to_string(), agent_id: self.key.agent().into(), command };
        self.ops.hub.emit(Audience::Pages(&self.key), "board.command", &event)
    }

    pub fn any_page_is_open(&self) -> bool {
        self.ops.hub.has(Audience::Pages(&self.key))
    }

    /// The notices that no agent has been handed yet. Each is returned once.
    pub async fn take_notices(&self) -> Result<Vec<Notice>> {
        let Some(board) = self.ops.store.board(&self.key).await? else { return Ok(Vec::new()) };
        if !self.ops.store.read_now(|db| notices::any_waiting(db, &board))? {
            return Ok(Vec::new());
        }
        self.ops
            .write(move |ops, tx| {
                let taken = notices::take(tx, board.id, &board.session_key)?;
                ops.announce_notices(tx, taken.clone());
                Ok(taken)
            })
            .await
    }

    /// Whoever this call acts for. A child agent's token lasts for many turns, so that is who asked for this one.
    pub(crate) fn asker(&self) -> Caller {
        let turn = self.caller.own_session().and_then(|key| self.ops.engine.turn(key));
        turn.as_ref().map_or(&self.caller, |turn| &turn.call.caller).clone()
    }

    pub(crate) fn context(&self) -> Context {
        let admin = self.caller.has(Scope::Admin) || self.asker().has(Scope::Admin);
        Context { session_key: Some(self.key.to_string()), admin, ..self.caller.context() }
    }
}

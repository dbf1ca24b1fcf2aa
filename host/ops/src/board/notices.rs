//! Events and prompts from widgets, on their way to the session's agent.

use std::sync::Arc;

use pegboard_core::board::Board;
use pegboard_core::chat::runs::{Request, Standing};
use pegboard_core::session::SessionKey;
use pegboard_core::text::check_length;
use pegboard_core::{Tx, notices};
use pegboard_protocol::board_requests::{SendPrompt, TicketRef, WidgetEvent};
use pegboard_protocol::chat::{Message, MessageKind, Speaker};
use pegboard_protocol::notices::{Notice, NoticeKind, NoticeList};
use pegboard_protocol::sessions::SessionRef;
use pegboard_protocol::{Error, Result, require};
use serde_json::{Value, json};

use super::json_within_limit;
use super::offers::PROMPT;
use super::tickets::Holder;
use crate::hub::Audience;
use crate::{Caller, Ops};

const MAX_PROMPT_CHARACTERS: usize = 4_000;

pub async fn list(ops: &Arc<Ops>, _: &Caller, request: SessionRef) -> Result<NoticeList> {
    let board = ops.existing_board(&SessionKey::parse(&request.key, request.agent_id.as_deref())?).await?;
    Ok(NoticeList { notices: ops.store.read(move |db| notices::list(db, &board)).await? })
}

pub async fn event(ops: &Arc<Ops>, _: &Caller, request: WidgetEvent) -> Result<Value> {
    let Holder { board, widget } = match (request.ticket, request.session_key, request.widget) {
        (Some(ticket), None, None) => ops.redeem_to_talk(&ticket).await?,
        (None, Some(key), Some(name)) => {
            let board = ops.existing_board(&SessionKey::parse(&key, request.agent_id.as_deref())?).await?;
            Holder { widget: board.layout.widget(&name)?.clone(), board }
        }
        _ => return Err(Error::invalid("give a ticket, or else a sessionKey and a widget")),
    };
    let text = json_within_limit("payload", &request.payload)?;
    if widget.embed().is_some() {
        // An app says how things stand, so only its newest word matters.
        let (session, name) = (board.id, widget.name.clone());
        ops.store.write(move |tx| notices::drop_waiting(tx, session, &name)).await?;
    }
    let appended = ops.add_notice(board, widget.name.clone(), NoticeKind::Event, text).await?;
    Ok(json!({ "ok": true, "appended": appended }))
}

pub async fn authorize_prompt(ops: &Arc<Ops>, _: &Caller, request: TicketRef) -> Result<Value> {
    let holder = ops.redeem_to_talk(&request.ticket).await?;
    Ok(json!({ "confirmationRequired": !holder.widget.may_use(PROMPT, None) }))
}

pub async fn send_prompt(ops: &Arc<Ops>, caller: &Caller, request: SendPrompt) -> Result<Value> {
    let Holder { board, widget } = ops.redeem_to_talk(&request.ticket).await?;
    let text = request.text.trim();
    check_length("text", text, 1, MAX_PROMPT_CHARACTERS)?;
    require!(!text.starts_with('/'), "text: a widget's prompt cannot be a command; drop the leading '/'");
    require!(
        request.confirmed == Some(true) || widget.may_use(PROMPT, None),
        "confirmed: this widget has no prompt grant, so a person must confirm the text"
    );
    ops.pass_prompt(caller, board, widget.name.clone(), text.into()).await
}

impl Ops {
    /// Hands the session's agent a message from the person.
    pub(super) async fn pass_prompt(
        self: &Arc<Self>,
        caller: &Caller,
        board: Arc<Board>,
        widget: String,
        text: String,
    ) -> Result<Value> {
        let key = board.session_key.clone();
        if self.remote_of(&key).is_some() || self.agents().and_then(|it| it.check_ready(key.agent())).is_err()
        {
            // The session's agent is an outside one, which hears of it with its next tool result.
            self.add_notice(board, widget, NoticeKind::Prompt, text).await?;
            return Ok(json!({ "ok": true }));
        }
        let message = Message::of_text(Speaker::User, &text).from(MessageKind::Widget, Some(&widget));
        // A widget wrote the text, so an administrator's rights do not come with it.
        let owner = self.behind_widget(caller, board.id)?;
        let standing = caller.standing().min(owner.standing()).min(Standing::Writer);
        let run = Request { standing, ..Request::new(message) };
        self.write(move |ops, tx| {
            // Kept as a notice too, which is what limits its rate.
            let notice = notices::add(tx, &board, &widget, NoticeKind::Prompt, &text)?;
            notice.map_or(Ok(()), |notice| notices::mark_delivered(tx, notice.id))?;
            let sent = ops.enqueue(tx, key, uuid::Uuid::new_v4().to_string(), run)?;
            Ok(json!({ "ok": true, "runId": sent.run_id }))
        })
        .await
    }

    /// Returns whether it was new.
    pub(crate) async fn add_notice(
        self: &Arc<Self>,
        board: Arc<Board>,
        widget: String,
        kind: NoticeKind,
        text: String,
    ) -> Result<bool> {
        self.write(move |ops, tx| {
            let notice = notices::add(tx, &board, &widget, kind, &text)?;
            let is_new = notice.is_some();
            ops.announce_notices(tx, notice.into_iter().collect());
            Ok(is_new)
        })
        .await
    }

    pub(crate) fn announce_notices(self: &Arc<Self>, tx: &mut Tx, notices: Vec<Notice>) {
        let ops = self.clone();
        tx.after_commit(move || {
            for notice in &notices {
                if let Ok(key) = SessionKey::parse(&notice.session_key, None) {
                    ops.hub.emit(Audience::Readers(&key), "session.notice", notice);
                }
            }
        });
    }
}

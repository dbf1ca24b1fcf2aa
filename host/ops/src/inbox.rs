//! One list of all that waits for a decision, and one way to decide it.

use std::sync::Arc;

use pegboard_core::board::Board;
use pegboard_core::board::waiting::{self, Wait};
use pegboard_protocol::access::Scope;
use pegboard_protocol::approvals::ResolveApproval;
use pegboard_protocol::board_requests::{Decision, Op};
use pegboard_protocol::devices::PairingId;
use pegboard_protocol::inbox::{DecideItem, Inbox, InboxItem, Matter};
use pegboard_protocol::{Error, Nothing, Result};
use serde_json::{Value, json};

use crate::access::devices;
use crate::board::{self, Change, offers};
use crate::hub::Audience;
use crate::{Caller, Ops, approvals};

const MAX_BOARDS: u32 = 100;

pub async fn list(ops: &Arc<Ops>, caller: &Caller, _: Nothing) -> Result<Inbox> {
    let calls = approvals::waiting_for(ops, caller).into_iter().map(|approval| InboxItem {
        id: approval.id.clone(),
        session_key: Some(approval.session_key.clone()),
        expires_at: Some(approval.expires_at),
        matter: Matter::Call { approval },
    });
    let mut items: Vec<_> = calls.collect();
    if caller.has(Scope::Pairing) {
        items.extend(ops.pairing_requests.current().iter().map(|request| InboxItem {
            id: request.request_id.clone(),
            session_key: None,
            expires_at: Some(request.ts + devices::REQUEST_LIFETIME_MS),
            matter: Matter::Pairing { request: request.clone() },
        }));
    }
    items.sort_by_key(|item| item.expires_at);
    if caller.has(Scope::Pairing) {
        items.extend(ops.node_requests()?.into_iter().map(|request| InboxItem {
            id: request.request_id.clone(),
            session_key: None,
            expires_at: None,
            matter: Matter::Node { request },
        }));
    }

    let maker = caller.is_limited().then(|| caller.person().to_owned());
    let boards = ops.store.read(move |db| {
        let Some(maker) = maker else { return waiting::boards(db, MAX_BOARDS + 1) };
        let own = pegboard_core::session::ids_made_by(db, &maker)?;
        Ok(waiting::boards(db, u32::MAX)?.into_iter().filter(|board| own.contains(board)).collect())
    });
    let mut boards = boards.await?;
    let has_more = boards.len() > MAX_BOARDS as usize;
    boards.truncate(MAX_BOARDS as usize);
    for id in boards {
        if let Some(board) = ops.store.board_by_id(id).await? {
            items.extend(widgets_of(ops, &board));
        }
    }
    Ok(Inbox { items, has_more })
}

fn widgets_of(ops: &Ops, board: &Board) -> impl Iterator<Item = InboxItem> {
    board.questions().map(move |(id, widget, wait)| {
        let (widget, title) = (widget.name.clone(), widget.title.clone());
        let matter = match wait {
            Wait::Grant(grant) => Matter::Grant { widget, title, asks: offers::asks(ops, grant) },
            Wait::Origin(site) => Matter::Site { widget, url: site.url.clone(), origin: site.origin.clone() },
        };
        InboxItem { id, session_key: Some(board.session_key.to_string()), expires_at: None, matter }
    })
}

pub async fn decide(
    ops: &Arc<Ops>,
    caller: &Caller,
    DecideItem { id, decision }: DecideItem,
) -> Result<Value> {
    if let Some(board) = waiting::board_of(&id) {
        decide_widget(ops, caller, board, id, decision).await?;
    } else if ops.pairing_requests.find(&id).is_ok() {
        let request = PairingId { request_id: id };
        match decision {
            Decision::Granted => ops.approve_device(caller, request).await?,
            Decision::Rejected => ops.reject_device(caller, request).await?,
        };
    } else if ops.node_requests()?.iter().any(|request| request.request_id == id) {
        let request = PairingId { request_id: id };
        match decision {
            Decision::Granted => ops.approve_node(caller, request).await?,
            Decision::Rejected => ops.reject_node(caller, request).await?,
        };
    } else {
        approvals::resolve(ops, caller, ResolveApproval { id, decision }).await?;
    }
    Ok(json!({ "ok": true }))
}

async fn decide_widget(
    ops: &Arc<Ops>,
    caller: &Caller,
    board: i64,
    id: String,
    decision: Decision,
) -> Result<()> {
    let key = ops.store.board_by_id(board).await?.map(|board| board.session_key.clone());
    let key = key.filter(|key| ops.may_decide_in(caller, key.as_str())).ok_or_else(no_longer_waiting)?;
    ops.edit(caller, key, move |edit, tx| {
        let before = edit.before.clone();
        let (_, widget, wait) =
            before.questions().find(|asked| asked.0 == id).ok_or_else(no_longer_waiting)?;
        match (wait, decision) {
            (Wait::Grant(_), _) => {
                board::decide(edit, tx, &widget.name, decision, widget.revision, &widget.instance)
            }
            (Wait::Origin(site), Decision::Granted) => board::accept(edit, tx, &site.origin),
            (Wait::Origin(site), Decision::Rejected) => {
                edit.layout.apply(&Op::WidgetRemove { name: widget.name.clone() })?;
                edit.refuse_origin(tx, &site.origin)?;
                Ok(Change::new(format!("Rejected {} and removed {}", site.origin, widget.name))
                    .audited_as("origin.rejected"))
            }
        }
    })
    .await
    .map(drop)
}

pub fn no_longer_waiting() -> Error {
    Error::invalid("id: that is no longer waiting; it has been decided, has changed or has expired")
}

impl Ops {
    pub(crate) fn inbox_changed(&self) {
        self.hub.emit(Audience::Holders(Scope::Approvals), "inbox.changed", &Nothing {});
    }

    pub(crate) fn announce_questions(&self, before: &Board, after: &Board) {
        if !before.questions().map(|asked| asked.0).eq(after.questions().map(|asked| asked.0)) {
            self.inbox_changed();
        }
    }
}

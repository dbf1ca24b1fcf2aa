//! Reading and changing boards.

pub mod bridge;
pub mod export;
pub mod faults;
pub mod frames;
mod from_tools;
pub mod history;
pub mod import;
pub mod mint;
pub mod notices;
pub mod offers;
mod picture;
pub mod put;
mod readable;
mod review;
pub mod snapshot;
pub mod storage;
pub mod tickets;
pub mod unchecked;
pub mod widgets;

use std::sync::Arc;

use pegboard_core::audit::{Actor, Entry};
use pegboard_core::board::reach::web_origin;
use pegboard_core::board::{self, Board, Edit, MAX_JSON_BYTES, MAX_OPS, Trust};
use pegboard_core::session::{self, SessionKey};
use pegboard_core::{Stored, Tx};
use pegboard_protocol::access::Scope;
use pegboard_protocol::board::{BoardChanged, Snapshot};
use pegboard_protocol::board_requests::{AcceptOrigin, BoardRef, DecideGrant, Decision, UpdateBoard};
use pegboard_protocol::frame::to_json;
use pegboard_protocol::{Error, Result, require};
use serde_json::Value;

use crate::hub::Audience;
use crate::{Caller, Ops};

pub async fn get(ops: &Arc<Ops>, caller: &Caller, request: BoardRef) -> Result<Snapshot> {
    let key = SessionKey::parse(&request.session_key, request.agent_id.as_deref())?;
    Ok(match ops.store.board(&key).await? {
        Some(board) => ops.snapshot(&board, Some(caller).filter(|caller| !caller.is_agent)),
        None => {
            ops.snapshot(&Board { id: 0, session_key: key, revision: 0, layout: Default::default() }, None)
        }
    })
}

pub async fn update(ops: &Arc<Ops>, caller: &Caller, request: UpdateBoard) -> Result<Snapshot> {
    let key = SessionKey::parse(&request.session_key, request.agent_id.as_deref())?;
    let steps = request.ops;
    require!(steps.len() <= MAX_OPS, "ops: send at most {MAX_OPS} at once");
    if steps.is_empty() {
        return Ok(ops.snapshot(&*ops.existing_board(&key).await?, None));
    }
    ops.edit(caller, key, move |edit, _| {
        for (index, op) in steps.iter().enumerate() {
            let locate =
                |error: Error| if steps.len() > 1 { error.at(format_args!("ops[{index}]")) } else { error };
            edit.layout.apply(op).map_err(locate)?;
        }
        Ok(Change::new(board::describe(&steps, &edit.before.layout)))
    })
    .await
}

pub async fn decide_grant(ops: &Arc<Ops>, caller: &Caller, request: DecideGrant) -> Result<Snapshot> {
    let key = SessionKey::parse(&request.session_key, request.agent_id.as_deref())?;
    let DecideGrant { name, decision, revision, instance_id, .. } = request;
    ops.edit(caller, key, move |edit, tx| decide(edit, tx, &name, decision, revision, &instance_id)).await
}

pub fn decide(
    edit: &mut Edit,
    tx: &Tx,
    name: &str,
    decision: Decision,
    revision: u32,
    instance: &str,
) -> Stored<Change> {
    edit.decide(tx, name, decision, (revision, instance))?;
    let verb = if decision == Decision::Granted { "Allowed" } else { "Rejected" };
    Ok(Change::new(format!("{verb} what {} asked for", edit.layout.called(name))))
}

pub async fn accept_origin(ops: &Arc<Ops>, caller: &Caller, request: AcceptOrigin) -> Result<Snapshot> {
    let origin = web_origin(&request.origin).map_err(|error| error.at("origin"))?;
    save_acceptance(ops, caller, SessionKey::parse(&request.session_key, None)?, origin).await
}

pub async fn save_acceptance(
    ops: &Arc<Ops>,
    caller: &Caller,
    key: SessionKey,
    origin: String,
) -> Result<Snapshot> {
    ops.edit(caller, key, move |edit, tx| accept(edit, tx, &origin)).await
}

pub fn accept(edit: &mut Edit, tx: &Tx, origin: &str) -> Stored<Change> {
    edit.accept(tx, origin)?;
    Ok(Change { accepted: Some(origin.into()), ..Change::new(format!("Accepted {origin}")) }
        .audited_as("origin.accepted"))
}

type Editing = Box<dyn FnOnce(&mut Edit, &Tx) -> Stored<Change> + Send>;

/// What an edit did.
pub struct Change {
    /// For the history.
    summary: String,
    /// For a put, the widget's name.
    widget: Option<String>,
    notes: Vec<String>,
    /// An origin that calls may be waiting for.
    accepted: Option<String>,
    /// The action under which the audit log gets the summary, for a decision that the layout does not show.
    audited_as: Option<&'static str>,
}

impl Change {
    pub fn new(summary: String) -> Self {
        Self { summary, widget: None, notes: Vec::new(), accepted: None, audited_as: None }
    }

    pub fn audited_as(self, action: &'static str) -> Self {
        Self { audited_as: Some(action), ..self }
    }
}

impl Ops {
    pub(crate) async fn existing_board(&self, key: &SessionKey) -> Result<Arc<Board>> {
        self.store.board(key).await?.ok_or_else(|| session::missing(key))
    }

    /// What may stand in for a person's yes in an edit by this caller.
    fn trust(&self, caller: &Caller) -> impl Fn(&Edit) -> Trust + Send + use<> {
        let (vouches, default_mode) = (caller.require(Scope::Approvals).is_ok(), self.default_mode);
        move |edit| Trust { mode: edit.session.mode(default_mode), vouches }
    }

    /// The one way that a board changes: one transaction, then its events, then the reply.
    pub(crate) fn edit<'a>(
        self: &'a Arc<Self>,
        caller: &'a Caller,
        key: SessionKey,
        change: impl FnOnce(&mut Edit, &Tx) -> Stored<Change> + Send + 'static,
    ) -> impl Future<Output = Result<Snapshot>> + 'a {
        // Boxed, so that the rest is compiled once.
        self.carry_out(caller, key, Box::new(change))
    }

    async fn carry_out(
        self: &Arc<Self>,
        caller: &Caller,
        key: SessionKey,
        change: Editing,
    ) -> Result<Snapshot> {
        let (author, by) = (caller.author(), Actor::from(caller));
        let limited = caller.is_limited().then(|| caller.clone());
        let job = move |ops: &Arc<Self>, tx: &mut Tx| {
            let mut edit = Edit::begin(&ops.store, tx, session::get(tx, &key)?)?;
            limited.map_or(Ok(()), |caller| caller.require_owner_of(Scope::OwnRead, &edit.session))?;
            let change = change(&mut edit, tx)?;
            crate::audit::of_edit(&edit, tx, &by, edit.session.mode(ops.default_mode))?;
            if let Some(action) = change.audited_as {
                Entry::new(by, action, &change.summary).in_session(&key).save(tx)?;
            }
            let before = edit.before.clone();
            let (board, session) = edit.commit(tx, &author, &change.summary)?;
            if let Some(session) = session {
                ops.announce_session(tx, session, "board");
            }
            if let Some(origin) = change.accepted.clone() {
                let (ops, key) = (ops.clone(), key.clone());
                tx.after_commit(move || crate::approvals::release(&ops, &key, &origin));
            }
            let (ops, after, widget) = (ops.clone(), board.clone(), change.widget.clone());
            tx.after_commit(move || ops.announce_board(&before, &after, widget));
            Ok((board, change))
        };
        let (board, Change { widget, notes, .. }) = self.write(job).await?;
        let notes = Some(notes).filter(|notes| !notes.is_empty());
        Ok(Snapshot { resolved_widget_name: widget, notes, ..self.snapshot(&board, None) })
    }

    fn announce_board(&self, before: &Board, after: &Board, widget: Option<String>) {
        let event =
            BoardChanged { session_key: after.session_key.to_string(), revision: after.revision, widget };
        self.hub.emit(Audience::Readers(&after.session_key), "board.changed", &event);
        self.announce_questions(before, after);
        self.streams.recheck();
        for old in &before.layout.widgets {
            let Some(plugin) = old.content.owner.plugin() else { continue };
            match after.layout.find(&old.name) {
                Some(new) if new.content.sha256 == old.content.sha256 && new.instance == old.instance => {}
                Some(_) => self.runtime.widget_replaced(plugin, &event.session_key, &old.name),
                None => self.runtime.widget_removed(plugin, &event.session_key, &old.name),
            }
        }
    }
}

/// Props, payloads and parameters share one limit.
pub fn json_within_limit(field: &str, value: &Value) -> Result<String> {
    let json = to_json(value);
    within_limit(field, &json, MAX_JSON_BYTES)?;
    Ok(json)
}

fn within_limit(field: &str, text: &str, limit: usize) -> Result<()> {
    require!(
        text.len() <= limit,
        "{field} has {} bytes, and the limit is {limit}; make it smaller",
        text.len()
    );
    Ok(())
}

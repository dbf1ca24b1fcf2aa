//! A board's history: reading it, undoing and restoring.

use std::sync::Arc;

use pegboard_core::board::{self, Past, Step};
use pegboard_core::session::SessionKey;
use pegboard_protocol::Result;
use pegboard_protocol::board::{History, Snapshot};
use pegboard_protocol::board_history::{
    ChangeDetail, GrantedSource, ReadSource, RevisionRef, UndoChange, WidgetSource,
};
use pegboard_protocol::board_requests::BoardRef;

use super::{Change, offers, readable, unchecked};
use crate::{Caller, Ops};

pub async fn list(ops: &Arc<Ops>, _: &Caller, request: BoardRef) -> Result<History> {
    let key = SessionKey::parse(&request.session_key, request.agent_id.as_deref())?;
    let id = ops.existing_board(&key).await?.id;
    let revisions = ops.store.read(move |db| Ok(Past::of(db, id)?.revisions())).await?;
    Ok(History { session_key: key.into(), revisions })
}

pub async fn detail(ops: &Arc<Ops>, _: &Caller, request: RevisionRef) -> Result<ChangeDetail> {
    let id =
        ops.existing_board(&SessionKey::parse(&request.session_key, request.agent_id.as_deref())?).await?.id;
    ops.store.read(move |db| Past::of(db, id)?.detail(request.revision)).await
}

pub async fn source(ops: &Arc<Ops>, _: &Caller, request: ReadSource) -> Result<WidgetSource> {
    let id =
        ops.existing_board(&SessionKey::parse(&request.session_key, request.agent_id.as_deref())?).await?.id;
    let ReadSource { name, revision, .. } = request;
    let read = ops.store.read(move |db| {
        let past = Past::of(db, id)?;
        let layout = revision.map_or_else(|| past.now(), |revision| past.layout_at(revision))?;
        let widget = layout.widget(&name)?;
        let is_undecided = revision.is_none() && widget.grant.is_some() && widget.granted().is_none();
        let granted = if is_undecided { board::last_granted(db, id, &name)? } else { None };
        let text = |body| if widget.content.owner.takes_props() { readable::props(body) } else { body };
        Ok((text(board::document(db, &widget.content)?), granted.map(|(body, grant)| (text(body), grant))))
    });
    let (source, granted) = read.await?;
    let last_granted =
        granted.map(|(source, grant)| GrantedSource { source, asks: offers::asks(ops, &grant) });
    Ok(WidgetSource { source, last_granted })
}

pub async fn undo(ops: &Arc<Ops>, caller: &Caller, request: UndoChange) -> Result<Snapshot> {
    let key = SessionKey::parse(&request.session_key, request.agent_id.as_deref())?;
    take(ops, caller, key, request.revision.map_or_else(|| Step::Undo(caller.author()), Step::Reverse)).await
}

pub async fn redo(ops: &Arc<Ops>, caller: &Caller, request: BoardRef) -> Result<Snapshot> {
    let key = SessionKey::parse(&request.session_key, request.agent_id.as_deref())?;
    take(ops, caller, key, Step::Redo(caller.author())).await
}

pub async fn restore(ops: &Arc<Ops>, caller: &Caller, request: RevisionRef) -> Result<Snapshot> {
    let key = SessionKey::parse(&request.session_key, request.agent_id.as_deref())?;
    take(ops, caller, key, Step::Restore(request.revision)).await
}

/// The answer's notes say what was done.
async fn take(ops: &Arc<Ops>, caller: &Caller, key: SessionKey, step: Step) -> Result<Snapshot> {
    let trust = ops.trust(caller);
    let stepping = ops.edit(caller, key.clone(), move |edit, tx| {
        let outcome = edit.step(tx, &step, trust(edit))?;
        let mut notes = vec![format!("{}.", outcome.summary)];
        notes.extend(outcome.is_partial.then(|| "What has changed again since then stays.".into()));
        Ok(Change { notes, ..Change::new(outcome.summary) })
    });
    let snapshot = stepping.await?;
    unchecked::check_board(ops, caller, &*ops.existing_board(&key).await?).await;
    Ok(snapshot)
}

//! Sessions: listing them, and their life cycle.

use std::cmp::Ordering;
use std::sync::Arc;

use pegboard_core::audit::Entry;
use pegboard_core::board::{Edit, forget_accepted};
use pegboard_core::chat::transcript;
use pegboard_core::session::{self, Activity, Details, Record, SessionKey};
use pegboard_core::{Stored, Tx, now_ms};
use pegboard_protocol::access::Scope;
use pegboard_protocol::chat::SendMessage;
use pegboard_protocol::sessions::*;
use pegboard_protocol::{Error, Result, parse_value, require};
use serde::Serialize;
use serde_json::{Value, json};

use crate::hub::Audience;
use crate::runs::{chat, still_busy};
use crate::{Caller, Ops};

pub async fn list(ops: &Arc<Ops>, caller: &Caller, mut request: ListSessions) -> Result<SessionPage> {
    if let Some(person) = caller.confined_to(Scope::OwnRead) {
        request.created_by = Some(person.into());
    }
    let mode = ops.default_mode;
    let mut page = if session::is_quick(&request) {
        ops.store.read_now(|db| session::list(db, request, mode))?
    } else {
        ops.store.read(move |db| session::list(db, request, mode)).await?
    };
    ops.engine.unstored.correct_rows(&mut page.sessions);
    Ok(page)
}

pub async fn describe(ops: &Arc<Ops>, _: &Caller, request: SessionRef) -> Result<Value> {
    let key = SessionKey::parse(&request.key, request.agent_id.as_deref())?;
    Ok(json!({ "session": ops.session(&key)? }))
}

pub async fn subscribe(ops: &Arc<Ops>, caller: &Caller, params: Value) -> Result<Value> {
    let request = parse_value(&params)?;
    ops.hub.watch_sessions(caller);
    if params == json!({}) {
        return Ok(json!({ "subscribed": true }));
    }
    Ok(json!({ "subscribed": true, "list": list(ops, caller, request).await? }))
}

pub async fn create(ops: &Arc<Ops>, caller: &Caller, mut request: CreateSession) -> Result<SessionSaved> {
    let (message, idempotency_key) = (request.message.take(), request.idempotency_key.clone());
    let saved = find_or_create(ops, caller, request).await?;
    let mut run_id = None;
    if let Some(message) = message {
        let first = SendMessage {
            session_key: saved.key.clone(),
            message,
            idempotency_key,
            ..SendMessage::default()
        };
        run_id = Some(chat::send(ops, caller, first).await?.run_id);
    }
    Ok(SessionSaved { run_started: Some(run_id.is_some()), run_id, ..saved })
}

async fn find_or_create(ops: &Arc<Ops>, caller: &Caller, request: CreateSession) -> Result<SessionSaved> {
    let CreateSession { key, agent_id, label, display_name, model, permission_mode, .. } = request;
    if permission_mode.is_some() {
        may_set_mode(ops, caller, permission_mode)?;
    }
    // A retry with the same idempotency key then finds the session that it made.
    let made_up = caller.own_id(request.idempotency_key);
    let key = SessionKey::parse(&key.unwrap_or_else(|| format!("dashboard:{made_up}")), agent_id.as_deref())?;
    let parent = request.parent_session_key.map(|parent| SessionKey::parse(&parent, None)).transpose()?;
    let details = Details {
        created_by: Some(caller.person().into()),
        display_name,
        model,
        mode: permission_mode,
        parent: parent.map(Into::into),
        ..Details::default()
    };
    let caller = caller.clone();
    ops.write(move |ops, tx| match session::find(tx, &key)? {
        Some(existing) => {
            caller.require_owner_of(Scope::OwnWrite, &existing)?;
            require!(
                permission_mode.is_none_or(|mode| mode == existing.mode(ops.default_mode)),
                "permissionMode: {key} exists already, in another mode; change it with sessions.patch"
            );
            Ok(saved(existing.into_row(ops.default_mode)))
        }
        None => {
            change_mode(tx, &caller, &key, ops.default_mode, permission_mode.unwrap_or(ops.default_mode))?;
            let record = session::create(tx, key, label, details)?;
            Ok(saved(ops.announce_session(tx, record, "create")))
        }
    })
    .await
}

pub async fn patch(ops: &Arc<Ops>, caller: &Caller, patch: PatchSession) -> Result<SessionSaved> {
    if let Some(mode) = patch.permission_mode {
        may_set_mode(ops, caller, mode)?;
    }
    let key = SessionKey::parse(&patch.key, patch.agent_id.as_deref())?;
    if let Some(Some(name)) = &patch.model {
        ops.agents()?.check_model(name)?;
    }
    let archives = patch.archived == Some(true);
    require!(!(archives && key.is_main()), "the main session cannot be archived");
    let caller = caller.clone();
    ops.write(move |ops, tx| {
        let mut record = session::get(tx, &key)?;
        let mode = record.mode(ops.default_mode);
        record.patch(patch, now_ms())?;
        change_mode(tx, &caller, &key, mode, record.mode(ops.default_mode))?;
        session::save(tx, &mut record)?;
        ops.confine_children(tx, &key)?;
        Ok(saved(ops.announce_session(tx, record, "patch")))
    })
    .await
}

pub async fn reset(ops: &Arc<Ops>, caller: &Caller, request: ResetSession) -> Result<SessionSaved> {
    let key = SessionKey::parse(&request.key, request.agent_id.as_deref())?;
    if let Some(remote) = ops.remote_of(&key) {
        crate::sources::forward_reset(&*remote, caller, &key).await?;
    }
    wind_down(ops, caller, &key).await?;
    ops.write(move |ops, tx| {
        let mut record = session::get(tx, &key)?;
        ops.retire_card(tx, at_rest(&record)?)?;
        let marker = transcript::reset(tx, record.id)?;
        forget_accepted(tx, record.id)?;
        pegboard_core::leaves::forget_session(tx, record.id)?;
        *record.details.resets.get_or_insert(0) += 1;
        let spawn_depth = record.activity().spawn_depth;
        record.details.activity =
            (spawn_depth > 0).then(|| Box::new(Activity { spawn_depth, ..Activity::default() }));
        session::save(tx, &mut record)?;
        let row = ops.announce_session(tx, record, "reset");
        let ops = ops.clone();
        tx.after_commit(move || {
            ops.forget_conversation(&key);
            ops.runtime.session_reset(key.as_str());
            ops.send_message(&key, marker);
        });
        Ok(saved(row))
    })
    .await
}

/// A person's reset or delete stops what is running. An agent's does not, since that may be the agent itself.
async fn wind_down(ops: &Arc<Ops>, caller: &Caller, key: &SessionKey) -> Result<()> {
    if caller.is_agent { Ok(()) } else { ops.bring_to_rest(key).await }
}

fn at_rest(record: &Record) -> Result<&Record> {
    Some(record).filter(|record| record.activity().is_at_rest()).ok_or_else(|| still_busy(&record.key))
}

pub async fn delete(ops: &Arc<Ops>, caller: &Caller, request: DeleteSession) -> Result<SessionDeleted> {
    let archived_only = request.archived_only == Some(true);
    if !archived_only {
        caller.require(Scope::Admin)?;
    }
    let key = SessionKey::parse(&request.key, request.agent_id.as_deref())?;
    require!(!key.is_main(), "the main session cannot be deleted; reset it, or remove its widgets");
    let (expected, owned) = (request.expected_session_id, key.clone());
    let doomed = move |record: &Record| {
        record.expect(expected.as_deref())?;
        require!(!archived_only || record.archived_at.is_some(), "archivedOnly: {owned} is not archived");
        Ok::<_, Error>(())
    };
    // Checked first too, so that a delete that is refused has stopped nothing.
    ops.store.read_now(|db| session::find(db, &key))?.as_ref().map_or(Ok(()), &doomed)?;
    wind_down(ops, caller, &key).await?;
    let answer = |deleted| SessionDeleted { ok: true, key: key.to_string(), deleted, archived: Vec::new() };
    let key = key.clone();
    let job = move |ops: &Arc<Ops>, tx: &mut Tx| {
        let Some(record) = session::find(tx, &key)? else { return Ok(false) };
        doomed(at_rest(&record)?)?;
        ops.retire_card(tx, &record)?;
        // MiniClaw looks for `state`.
        let event = json!({ "sessionKey": key.as_str(), "sessionId": record.uuid, "reason": "delete", "state": "deleted", "ts": now_ms() });
        let owner = record.details.created_by.clone();
        Edit::begin(&ops.store, tx, record)?.delete_session(tx)?;
        ops.runtime.session_deleted(tx, key.as_str())?;
        let ops = ops.clone();
        tx.after_commit(move || {
            ops.sessions_changed(owner.as_deref(), &event);
            crate::approvals::forget(&ops, &key);
            ops.forget_conversation(&key);
            ops.streams.recheck();
        });
        Ok(true)
    };
    ops.write(job).await.map(answer)
}

/// Full access lets widgets and tools through unasked, so only an administrator turns it on.
fn may_set_mode(ops: &Ops, caller: &Caller, mode: Option<PermissionMode>) -> Result<()> {
    caller.require_person("choose a permission mode")?;
    caller.require((mode.unwrap_or(ops.default_mode) == PermissionMode::Full).then_some(Scope::Admin))
}

/// A higher mode approves things in advance, so it takes someone who could approve them one by one.
fn change_mode(
    tx: &Tx,
    caller: &Caller,
    key: &SessionKey,
    from: PermissionMode,
    to: PermissionMode,
) -> Stored<()> {
    let action = match to.cmp(&from) {
        Ordering::Greater => caller.require(Scope::Approvals).map(|()| "mode.raised")?,
        Ordering::Less => "mode.lowered",
        Ordering::Equal => return Ok(()),
    };
    Entry::new(caller, action, format!("Changed the mode from {from} to {to}")).in_session(key).save(tx)
}

fn saved(entry: Session) -> SessionSaved {
    SessionSaved {
        ok: true,
        key: entry.key.clone(),
        session_id: entry.session_id.clone(),
        entry,
        run_started: None,
        run_id: None,
    }
}

impl Ops {
    pub(crate) fn session(&self, key: &SessionKey) -> Result<Option<Session>> {
        let record = self.store.read_now(|db| session::find(db, key))?;
        let mut row = record.map(|record| record.into_row(self.default_mode));
        self.engine.unstored.correct_rows(&mut row);
        Ok(row)
    }

    /// Tells subscribers once the change is on disk, and returns the row that they get.
    pub(crate) fn announce_session(self: &Arc<Self>, tx: &mut Tx, record: Record, reason: &str) -> Session {
        let row = record.into_row(self.default_mode);
        let (ops, announced, reason) = (self.clone(), row.clone(), reason.to_owned());
        tx.after_commit(move || ops.announce_row(announced, reason));
        row
    }

    pub(crate) fn announce_row(&self, row: Session, reason: impl Into<String>) {
        #[derive(Serialize)]
        struct Event {
            #[serde(flatten)]
            change: SessionChanged,
            #[serde(flatten)]
            row: Session,
        }
        let change = SessionChanged {
            session_key: row.key.clone(),
            reason: reason.into(),
            ts: now_ms(),
            session: Some(row.clone()),
        };
        let event = Event { change, row };
        self.sessions_changed(event.row.created_by.as_deref(), &event);
    }

    fn sessions_changed(&self, owner: Option<&str>, event: &impl Serialize) {
        self.session_summary.forget();
        self.cards_changed();
        self.hub.emit(Audience::WatchersOf(owner), "sessions.changed", event);
    }
}

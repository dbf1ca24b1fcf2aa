//! Duplicating a widget, and revoking its grant.

use std::sync::Arc;

use pegboard_core::session::SessionKey;
use pegboard_protocol::Result;
use pegboard_protocol::board::Snapshot;
use pegboard_protocol::board_history::WidgetRef;

use super::Change;
use crate::{Caller, Ops};

pub async fn duplicate(ops: &Arc<Ops>, caller: &Caller, request: WidgetRef) -> Result<Snapshot> {
    let key = SessionKey::parse(&request.session_key, request.agent_id.as_deref())?;
    let (name, trust) = (request.name, ops.trust(caller));
    ops.edit(caller, key, move |edit, tx| {
        let summary = format!("Duplicated {}", edit.layout.called(&name));
        let copy = edit.duplicate(tx, &name, trust(edit))?;
        Ok(Change { widget: Some(copy.name.clone()), ..Change::new(summary) })
    })
    .await
}

pub async fn revoke(ops: &Arc<Ops>, caller: &Caller, request: WidgetRef) -> Result<Snapshot> {
    let key = SessionKey::parse(&request.session_key, request.agent_id.as_deref())?;
    ops.edit(caller, key, move |edit, tx| {
        edit.revoke(tx, &request.name)?;
        Ok(Change::new(format!("Revoked the access of {}", edit.layout.called(&request.name))))
    })
    .await
}

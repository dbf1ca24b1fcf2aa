//! Previews that host an app. Each acts as a widget of its own, which can talk to its plugin and the agent.

use std::sync::Arc;

use pegboard_core::audit::Actor;
use pegboard_core::board::{Layout, Prepared, Put};
use pegboard_core::chat::previews;
use pegboard_core::session::{self, SessionKey};
use pegboard_core::{Stored, Tx};
use pegboard_protocol::access::Scope;
use pegboard_protocol::board::GrantState;
use pegboard_protocol::chat::{PreviewFrame, PreviewRef};
use pegboard_protocol::sessions::PermissionMode;
use pegboard_protocol::{Error, Result};

use crate::access::ownership::Subject;
use crate::board::tickets::Holder;
use crate::{Caller, Ops, audit};

/// The session's mode decides on its grant, as on the board.
pub fn add(ops: &Ops, tx: &Tx, key: &SessionKey, doc_id: &str, new: &Prepared, by: &Actor) -> Stored<()> {
    if new.embed.is_none() {
        return Ok(());
    }
    let (mut layout, mode) = (Layout::default(), session::get(tx, key)?.mode(ops.default_mode));
    let name = layout.put(Put { name: format!("{doc_id:.11}"), ..Put::default() }, new, mode, 0)?.name;
    audit::of_grant(None, layout.widget(&name)?, by, mode)
        .map_or(Ok(()), |entry| entry.in_session(key).save(tx))?;
    previews::set_widget(tx, doc_id, layout.widget(&name)?)
}

pub async fn grant(ops: &Arc<Ops>, caller: &Caller, request: PreviewRef) -> Result<PreviewFrame> {
    change_grant(ops, caller, request, GrantState::Pending, GrantState::Granted).await
}

pub async fn revoke(ops: &Arc<Ops>, caller: &Caller, request: PreviewRef) -> Result<PreviewFrame> {
    change_grant(ops, caller, request, GrantState::Granted, GrantState::Pending).await
}

/// One that is `to` already stays so, since another page may have been first.
async fn change_grant(
    ops: &Arc<Ops>,
    caller: &Caller,
    request: PreviewRef,
    from: GrantState,
    to: GrantState,
) -> Result<PreviewFrame> {
    let (doc_id, by) = (request.doc_id.clone(), Actor::from(caller));
    if caller.is_limited() {
        ops.require_own(caller, Scope::OwnRead, Subject::Preview(&doc_id))?;
    }
    ops.write(move |_, tx| {
        let found = previews::widget(tx, previews::by_doc_id(tx, &doc_id)?.id)?;
        let (_, mut widget) = found.ok_or_else(|| Error::invalid("this preview asks for nothing"))?;
        let (old, key) = (widget.clone(), previews::session_of(tx, &doc_id)?);
        let grant = widget.grant.as_mut().filter(|grant| [from, to].contains(&grant.state));
        grant.ok_or_else(|| Error::invalid("the session's mode rejected this preview"))?.state = to;
        let entry = audit::of_grant(Some(&old), &widget, &by, PermissionMode::Guarded);
        entry.map_or(Ok(()), |entry| entry.in_session(&key).save(tx))?;
        previews::set_widget(tx, &doc_id, &widget)
    })
    .await?;
    super::previews::open(ops, caller, request).await
}

impl Ops {
    pub(super) async fn preview_holder(&self, id: i64) -> Result<Option<Holder>> {
        let Some((session, widget)) = self.store.read_now(|db| previews::widget(db, id))? else {
            return Ok(None);
        };
        Ok(self.store.board_by_id(session).await?.map(|board| Holder { board, widget: Arc::new(widget) }))
    }

    /// Redeems a widget's ticket, or that of a preview that hosts an app.
    pub(crate) async fn redeem_to_talk(&self, ticket: &str) -> Result<Holder> {
        let claims = self.claims(ticket)?;
        if let Some(id) = claims.preview()
            && let Some(holder) = self.preview_holder(id).await?
        {
            return holder.kind(&self.registry()).map(drop).map(|()| holder);
        }
        self.holder_of(claims).await
    }
}

//! Tickets: proof that a viewer was shown one revision of one widget.

use std::sync::Arc;

use pegboard_core::board::{Board, Widget};
use pegboard_protocol::{Error, Result, require};
use pegboard_runtime::Kind;

use super::mint::Claims;
use super::snapshot::kind_of;
use crate::{Caller, Ops};

/// `details.code` of the error for a ticket that is no good.
pub const VOID_TICKET: &str = "TICKET_VOID";

/// The widget that a good ticket stands for.
pub struct Holder {
    pub board: Arc<Board>,
    pub widget: Arc<Widget>,
}

impl Holder {
    /// The plugin's kind that draws it, for a widget that has one.
    pub fn kind<'r>(&self, registry: &'r pegboard_runtime::Registry) -> Result<Option<&'r Kind>> {
        kind_of(registry, &self.widget.content.owner)
            .map_err(|plugin| void(&registry.why_unavailable(plugin)))
    }

    pub fn context(&self) -> pegboard_runtime::Context {
        pegboard_runtime::Context {
            session_key: Some(self.board.session_key.to_string()),
            widget: Some(self.widget.name.clone()),
            caller: Some("widget"),
            granted: self.widget.granted().map(|grant| grant.declared.clone()),
            ..Default::default()
        }
    }
}

impl Claims {
    /// The preview that the ticket stands for, if that is what it is.
    pub fn preview(&self) -> Option<i64> {
        Some(-self.board).filter(|&id| id > 0)
    }
}

impl Caller {
    /// The credential and its device's: revoking either voids this viewer's tickets.
    pub(crate) fn ticket_credentials(&self) -> [u32; 2] {
        [self.credential.id, self.device.as_ref().unwrap_or(&self.credential).id]
    }
}

impl Ops {
    /// What a ticket says, if it is ours and its credentials stand.
    pub(crate) fn claims(&self, ticket: &str) -> Result<Claims> {
        let claims = self.tickets.read(ticket);
        let claims = claims.filter(|claims| claims.credentials.iter().all(|&id| self.keyring.stands(id)));
        claims.ok_or_else(|| void("It is wrong, expired or revoked."))
    }

    /// Checks a ticket against the board, the grant, the credential and the plugin as they are now.
    pub(crate) async fn redeem(&self, ticket: &str) -> Result<Holder> {
        self.holder_of(self.claims(ticket)?).await
    }

    pub(crate) async fn holder_of(&self, claims: Claims) -> Result<Holder> {
        require!(claims.board > 0, "ticket: a preview has no capabilities; pin it first");
        let board =
            self.store.board_by_id(claims.board).await?.ok_or_else(|| void("Its session is gone."))?;
        let widget =
            board.layout.widgets.iter().find(|widget| widget.put_at == claims.put_at && widget.may_run());
        let widget = widget.ok_or_else(|| void("Its widget has changed or is gone."))?.clone();
        let holder = Holder { board, widget };
        holder.kind(&self.registry())?;
        Ok(holder)
    }
}

fn void(why: &str) -> Error {
    Error::invalid(format!("ticket: {why} Get a new one from board.get")).because(VOID_TICKET)
}

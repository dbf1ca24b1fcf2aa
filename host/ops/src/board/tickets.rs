//! Tickets: proof that a viewer was shown one revision of one widget.
//!
//! Nothing is stored. A ticket is its claims and their HMAC, under a key that lasts until the gateway stops.

use std::sync::Arc;
use std::time::Instant;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use pegboard_core::board::{Board, Widget};
use pegboard_core::credentials::random_bytes;
use pegboard_protocol::{Error, Result, require};
use pegboard_runtime::Kind;
use sha2::Sha256;

use super::snapshot::kind_of;
use crate::{Caller, Ops};

/// `details.code` of the error for a ticket that is no good.
pub const VOID_TICKET: &str = "TICKET_VOID";
pub const LIFETIME_SECONDS: u32 = 20 * 60;

/// The board, the viewer's credential and its device's, the time of expiry, and the board's revision at the widget's put.
const CLAIMS: usize = 8 + 4 + 4 + 4 + 4;
const TAG: usize = 16;

pub struct Mint {
    key: Hmac<Sha256>,
    epoch: Instant,
}

impl Default for Mint {
    fn default() -> Self {
        Self {
            key: Hmac::new_from_slice(&random_bytes()).expect("HMAC takes a key of any size"),
            epoch: Instant::now(),
        }
    }
}

struct Claims {
    board: i64,
    credentials: [u32; 2],
    expires: u32,
    put_at: u32,
}

/// Makes the tickets of one board for one viewer.
pub struct Issuer<'a> {
    mint: &'a Mint,
    shared: Vec<u8>,
}

impl Mint {
    pub fn issuer(&self, board: i64, viewer: &Caller) -> Issuer<'_> {
        let device = viewer.device.as_ref().unwrap_or(&viewer.credential);
        let words = [viewer.credential.id, device.id, self.now() + LIFETIME_SECONDS].map(u32::to_be_bytes);
        Issuer { mint: self, shared: [&board.to_be_bytes(), words.as_flattened()].concat() }
    }

    /// A preview takes a board's place under its negated id, which no board has.
    pub fn for_preview(&self, id: i64, viewer: &Caller) -> String {
        self.issuer(-id, viewer).ticket(0)
    }

    fn now(&self) -> u32 {
        self.epoch.elapsed().as_secs() as u32
    }

    fn read(&self, ticket: &str) -> Option<Claims> {
        let bytes: [u8; CLAIMS + TAG] =
            BASE64_URL_SAFE_NO_PAD.decode(ticket.strip_prefix("v1.")?).ok()?.try_into().ok()?;
        let (claims, tag) = bytes.split_at(CLAIMS);
        self.key.clone().chain_update(claims).verify_truncated_left(tag).ok()?;
        let (board, words) = claims.split_first_chunk()?;
        let &[credential, device, expires, put_at] = words.as_chunks().0 else { return None };
        let [credential, device, expires, put_at] =
            [credential, device, expires, put_at].map(u32::from_be_bytes);
        Some(Claims { board: i64::from_be_bytes(*board), credentials: [credential, device], expires, put_at })
    }
}

impl Issuer<'_> {
    pub fn ticket(&self, put_at: u32) -> String {
        let mut bytes = [0; CLAIMS + TAG];
        let (claims, tag) = bytes.split_at_mut(CLAIMS);
        claims[..CLAIMS - 4].copy_from_slice(&self.shared);
        claims[CLAIMS - 4..].copy_from_slice(&put_at.to_be_bytes());
        tag.copy_from_slice(&self.mint.key.clone().chain_update(claims).finalize().into_bytes()[..TAG]);
        let mut ticket = String::from("v1.");
        BASE64_URL_SAFE_NO_PAD.encode_string(bytes, &mut ticket);
        ticket
    }
}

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

impl Ops {
    fn claims(&self, ticket: &str) -> Result<Claims> {
        let claims = self.tickets.read(ticket).filter(|claims| self.tickets.now() < claims.expires);
        let claims = claims.filter(|claims| claims.credentials.iter().all(|&id| self.keyring.stands(id)));
        claims.ok_or_else(|| void("It is wrong, expired or revoked."))
    }

    pub(crate) fn ticketed_board(&self, ticket: &str) -> Result<i64> {
        Ok(self.claims(ticket)?.board)
    }

    /// The preview that a good ticket stands for, if that is what it is.
    pub(crate) fn previewed(&self, ticket: &str) -> Result<Option<i64>> {
        Ok(Some(-self.claims(ticket)?.board).filter(|&id| id > 0))
    }

    /// Checks a ticket against the board, the grant, the credential and the plugin as they are now.
    pub(crate) async fn redeem(&self, ticket: &str) -> Result<Holder> {
        let claims = self.claims(ticket)?;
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

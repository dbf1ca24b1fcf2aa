//! Hosted documents, and the scoped URLs through which nodes load them.
//!
//! A hosted document is a preview under another path. A scoped URL stores nothing: it is an HMAC over a
//! connection and an expiry, and each use checks that connection and the gates as they are now.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use pegboard_core::chat::previews;
use pegboard_core::{now_ms, session};
use pegboard_protocol::access::Scope;
use pegboard_protocol::board::Declared;
use pegboard_protocol::board_requests::Content;
use pegboard_protocol::connect::Role;
use pegboard_protocol::nodes::{RefreshSurface, SurfaceUrls};
use pegboard_protocol::{Error, Result, require};
use pegboard_runtime::Export;
use serde_json::{Value, json};
use sha2::Sha256;

use crate::board::put::check_content;
use crate::{Caller, Frame, Ops, ToolCall, VOID_TICKET};

const URL_LIFETIME_MS: i64 = 10 * 60_000;
/// The commands that make a node load a document.
const LOADING: [&str; 2] = ["canvas.present", "canvas.navigate"];

fn shows_documents(presenter: &Export) -> bool {
    presenter.node_commands().iter().any(|command| LOADING.contains(&command.as_str()))
}

impl ToolCall {
    /// Stores HTML for a presenter that shows it on nodes, and returns its path. `None` for any other.
    pub(crate) async fn host(
        &self,
        presenter: &Export,
        title: &str,
        content: &Content,
    ) -> Result<Option<String>> {
        if presenter.node_commands().is_empty() {
            return Ok(None);
        }
        self.asker().require(Scope::Write)?;
        if !shows_documents(presenter) || !matches!(content, Content::Html { .. }) {
            return Ok(None);
        }
        let (new, _) =
            check_content(&self.ops, content.clone(), Declared::default(), &self.context()).await?;
        self.session().await?;
        let (key, title) = (self.key.clone(), title.to_owned());
        let stored = self.ops.write(move |_, tx| {
            let session =
                session::find(tx, &key)?.ok_or_else(|| Error::invalid("the session has been deleted"))?;
            previews::add(tx, session.id, &title, &new.content.owner, &new.body)
        });
        Ok(Some(format!("/__openclaw__/canvas/documents/{}/index.html", stored.await?)))
    }
}

pub async fn refresh(
    ops: &Arc<Ops>,
    caller: &Caller,
    RefreshSurface { surface }: RefreshSurface,
) -> Result<Value> {
    require!(surface == "canvas", "surface: the only one is canvas");
    let expires_at = now_ms() + URL_LIFETIME_MS;
    let urls =
        ops.surface_urls(caller, expires_at).ok_or_else(|| Error::invalid("call this over a WebSocket"))?;
    Ok(json!({ "surface": surface, "pluginSurfaceUrls": urls, "expiresAtMs": expires_at }))
}

impl Ops {
    /// Notes the address at which a new connection reached the gateway. A node that may load documents gets a URL.
    pub fn reached_at(&self, caller: &Caller, address: String) -> Option<SurfaceUrls> {
        self.hub.set_address(caller, address);
        let may_load = caller.role == Role::Node && self.require_reader_of_documents(caller).is_ok();
        may_load.then(|| self.surface_urls(caller, now_ms() + URL_LIFETIME_MS))?
    }

    fn surface_urls(&self, caller: &Caller, expires_at: i64) -> Option<SurfaceUrls> {
        let connection = caller.connection?;
        let (_, address) = self.hub.connection(connection)?;
        let claim = format!("{connection}-{expires_at}");
        let seal = BASE64_URL_SAFE_NO_PAD.encode(self.url_seal(&claim).finalize().into_bytes());
        Some(SurfaceUrls { canvas: format!("{address}/__openclaw__/cap/{claim}.{seal}") })
    }

    fn url_seal(&self, claim: &str) -> Hmac<Sha256> {
        let key = self.nodes.url_key.get_or_init(|| uuid::Uuid::new_v4().to_string());
        Hmac::<Sha256>::new_from_slice(key.as_bytes())
            .expect("HMAC takes a key of any size")
            .chain_update(claim)
    }

    /// Who holds a scoped URL's token, while it and its connection last.
    pub fn holder_of_url(&self, token: &str) -> Result<Caller> {
        let holder = || {
            let (claim, seal) = token.split_once('.')?;
            self.url_seal(claim).verify_slice(&BASE64_URL_SAFE_NO_PAD.decode(seal).ok()?).ok()?;
            let (connection, expires_at) = claim.split_once('-')?;
            let (caller, _) = self.hub.connection(connection.parse().ok()?)?;
            // A clock that is set far back must not stretch its life.
            let left = expires_at.parse::<i64>().ok()? - now_ms();
            ((1..2 * URL_LIFETIME_MS).contains(&left) && caller.require_role(caller.role).is_ok())
                .then_some(caller)
        };
        holder().ok_or_else(|| Error::invalid("This address has expired. Refresh it.").because(VOID_TICKET))
    }

    /// `None` if there is no such document, or no running plugin that presents documents on nodes.
    pub async fn hosted_document(&self, caller: &Caller, doc_id: String) -> Result<Option<String>> {
        self.require_reader_of_documents(caller)?;
        if !self.registry().presenters().any(shows_documents) {
            return Ok(None);
        }
        let Some(id) = self.store.read(move |db| previews::inert_id(db, &doc_id)).await? else {
            return Ok(None);
        };
        Ok(match self.preview_frame(id).await? {
            Frame::Document { html, .. } => Some(html),
            Frame::Site { .. } => None,
        })
    }

    fn require_reader_of_documents(&self, caller: &Caller) -> Result<()> {
        let node_id =
            caller.connection.and_then(|id| Some(self.nodes.links.0.lock().get(&id)?.node_id.clone()));
        let Some(node_id) = node_id else { return caller.require(Scope::Read) };
        let record = self.node_record(&node_id)?;
        let [presents, navigates] = LOADING.map(|command| self.pass_gates(&record, command));
        navigates.or(presents).map_err(|refusal| Error::forbidden(refusal.message))
    }
}

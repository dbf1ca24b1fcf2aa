//! Decides whether a WebSocket client gets in, and with which scopes.

use std::sync::Arc;

use pegboard_protocol::access::{Scope, TokenKind};
use pegboard_protocol::connect::{Admitted, Connect, Role};
use pegboard_protocol::frame::PROTOCOL;
use pegboard_protocol::{Error, ErrorCode, Result};
use serde_json::json;

use super::keyring::Credential;
use super::{device_proof, devices};
use crate::hub::Interests;
use crate::{Caller, Mailbox, Ops};

/// The client id under which a web app hears view commands.
const PAGE_CLIENT: &str = "openclaw-control-ui";
/// MiniClaw takes that id too, but shows no board. Only it names this capability.
const MINICLAW_CAP: &str = "llm-events";

pub struct Admission {
    pub caller: Caller,
    pub mailbox: Mailbox,
    pub auth: Admitted,
}

impl Ops {
    /// `is_local` is true for a peer on this machine that did not come through a proxy.
    pub async fn admit(
        self: &Arc<Self>,
        connect: &Connect,
        challenge: &str,
        is_local: bool,
    ) -> Result<Admission> {
        check_protocol(connect)?;
        if let Some(proof) = &connect.device {
            device_proof::verify(connect, proof, challenge)?;
        }
        let credential = self.credential_of(connect).await?;
        let role = connect.role.unwrap_or(Role::Operator);
        let offering = (role == Role::Node).then(|| crate::nodes::offering_of(connect)).transpose()?;
        let scopes = if role == Role::Node { Vec::new() } else { scopes_for(connect, &credential)? };
        let method = if credential.is_device() { "device-token" } else { "token" };
        let mut caller = Caller { role, scopes, ..Caller::new(credential) };

        let mut device_token = None;
        match &connect.device {
            Some(proof) => {
                let (device, secret) = devices::admit(self, &caller, connect, proof, is_local).await?;
                (caller.device, device_token) = (Some(device), secret);
            }
            None if role == Role::Node || caller.credential.is_device() => {
                return Err(identity_required("this connection needs a signed device identity"));
            }
            None => {}
        }
        self.note_sign_in(&caller);
        let auth = Admitted { role, scopes: caller.scopes.clone(), method: method.into(), device_token };
        let has_cap = |name| connect.caps.iter().flatten().any(|cap| cap == name);
        let interests = Interests {
            is_page: connect.client.id == PAGE_CLIENT && !has_cap(MINICLAW_CAP),
            wants_tools: has_cap("tool-events"),
            is_scoped: has_cap("session-scoped-events"),
        };
        let mailbox = Mailbox::open(self, &mut caller, interests);
        if let Some((proof, offering)) = connect.device.as_ref().zip(offering) {
            self.node_joined(mailbox.id, &proof.id, connect, offering).await?;
        }
        Ok(Admission { caller, mailbox, auth })
    }

    async fn credential_of(self: &Arc<Self>, connect: &Connect) -> Result<Arc<Credential>> {
        let auth = connect.auth.iter();
        let offered = auth.flat_map(|auth| [&auth.token, &auth.password, &auth.device_token]).flatten();
        let secrets: Vec<_> = offered.filter(|secret| !secret.is_empty()).collect();
        if secrets.is_empty() {
            return Err(identity_required("send a token in auth.token"));
        }
        let message = match secrets.into_iter().find_map(|secret| self.keyring.by_secret(secret)) {
            Some(credential) if credential.token.kind != TokenKind::Agent => return Ok(credential),
            Some(_) => "unauthorized: an agent's token is good only at /mcp and /tools/invoke",
            None => {
                self.note_wrong_secret().await;
                "unauthorized: the token is wrong or has been revoked"
            }
        };
        Err(unauthorized("AUTH_TOKEN_MISMATCH", "token_mismatch", message))
    }
}

fn check_protocol(connect: &Connect) -> Result<()> {
    if (connect.min_protocol..=connect.max_protocol).contains(&PROTOCOL) {
        return Ok(());
    }
    Err(Error::invalid(format!("protocol mismatch: this gateway speaks {PROTOCOL}")).with_details(json!({
        "code": "PROTOCOL_MISMATCH",
        "expectedProtocol": PROTOCOL,
        "clientMinProtocol": connect.min_protocol,
        "clientMaxProtocol": connect.max_protocol,
    })))
}

/// What was both asked for and is held. Scopes that do not exist are dropped.
fn scopes_for(connect: &Connect, credential: &Credential) -> Result<Vec<Scope>> {
    let held = &credential.token.scopes;
    let Some(names) = &connect.scopes else { return Ok(held.clone()) };
    let asked: Vec<_> = names.iter().filter_map(|name| Scope::named(name)).collect();
    let (mut scopes, beyond): (Vec<_>, Vec<_>) = asked.iter().partition(|scope| scope.is_met_by(held));
    if let Some(scope) = beyond.first().filter(|_| credential.is_device()) {
        let message = format!("unauthorized: this device's token does not hold {scope}");
        return Err(unauthorized("AUTH_SCOPE_MISMATCH", "scope_mismatch", &message));
    }
    scopes.extend(held.iter().filter(|scope| scope.is_met_by(&beyond) && !asked.contains(scope)));
    Ok(scopes)
}

pub fn unauthorized(code: &str, reason: &str, message: &str) -> Error {
    Error::invalid(message).with_details(json!({
        "code": code,
        "authReason": reason,
        "canRetryWithDeviceToken": false,
        "recommendedNextStep": "update_auth_credentials",
    }))
}

fn identity_required(message: &str) -> Error {
    Error::new(ErrorCode::NotPaired, message).because("DEVICE_IDENTITY_REQUIRED")
}

//! One-time codes, which a browser trades for a token of its own.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use pegboard_core::credentials::{self, SecretHash, new_secret};
use pegboard_core::now_ms;
use pegboard_protocol::access::{Scope, SignIn, SignInCode, SignedIn, Token, TokenKind};
use pegboard_protocol::{Error, Nothing, Result, require};
use serde_json::{Value, json};

use super::keyring::token;
use crate::{Caller, Ops};

const LIFETIME_MS: i64 = 15 * 60_000;
const MAX_UNUSED: usize = 64;

#[derive(Default)]
pub struct Codes(Mutex<VecDeque<Code>>);

struct Code {
    hash: SecretHash,
    expires_at: i64,
    /// Revoking it voids the code.
    maker: Caller,
}

pub async fn create_code(ops: &Arc<Ops>, caller: &Caller, _: Nothing) -> Result<SignInCode> {
    caller.require_person("make a credential")?;
    // A browser or a device could otherwise outlive its own revocation through the link.
    if caller.credential.token.kind != TokenKind::Operator || caller.credential.is_device() {
        caller.require(Scope::Admin)?;
    }
    let (code, expires_at) = (new_secret(), now_ms() + LIFETIME_MS);
    let mut codes = ops.sign_in_codes.0.lock();
    codes.truncate(MAX_UNUSED - 1);
    codes.push_front(Code { hash: credentials::hash(&code), expires_at, maker: caller.clone() });
    Ok(SignInCode { code, expires_at })
}

/// For a browser that is signed in already. Whoever knows a code could as well spend it.
pub async fn void_code(ops: &Arc<Ops>, _: &Caller, SignIn { code }: SignIn) -> Result<Value> {
    let hash = credentials::hash(&code);
    ops.sign_in_codes.0.lock().retain(|code| code.hash != hash);
    Ok(json!({ "ok": true }))
}

pub async fn sign_out(ops: &Arc<Ops>, caller: &Caller, _: Nothing) -> Result<Value> {
    let token = caller.credential.token.clone();
    require!(token.kind == TokenKind::Browser, "only a browser that used a sign-in link can sign out");
    ops.write(move |ops, tx| ops.withdraw(tx, &token.name)).await?;
    Ok(json!({ "ok": true }))
}

impl Ops {
    pub async fn sign_in(self: &Arc<Self>, code: &str) -> Result<SignedIn> {
        let found = {
            let (mut codes, hash) = (self.sign_in_codes.0.lock(), credentials::hash(code));
            codes.iter().position(|code| code.hash == hash).and_then(|index| codes.remove(index))
        };
        let Some(Code { maker, .. }) =
            found.filter(|code| now_ms() < code.expires_at && code.maker.require(None).is_ok())
        else {
            self.keyring.slow_down().await;
            return Err(Error::forbidden(
                "This link was used or has expired. Run `pegboard dashboard` for a new one.",
            ));
        };
        let scopes = if maker.has(Scope::Admin) { Scope::BROAD.into() } else { maker.scopes.clone() };
        let name = format!("browser-{}", hex::encode(&credentials::random_bytes()[..4]));
        let secret = new_secret();
        let token = Token { person: Some(maker.person().into()), ..token(name, TokenKind::Browser, scopes) };
        self.write(move |ops, tx| {
            // Checked again here, in turn with a revocation that ends the maker's browsers.
            maker.require(None)?;
            ops.issue(tx, token, &secret)?;
            Ok(SignedIn { token: secret, first: credentials::note_sign_in(tx)? })
        })
        .await
    }
}

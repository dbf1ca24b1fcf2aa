//! One-time codes, which a browser trades for a token of its own.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use pegboard_core::audit::{Actor, Entry};
use pegboard_core::credentials::{self, SecretHash, new_secret};
use pegboard_core::disk::Trouble;
use pegboard_core::text::quoted;
use pegboard_protocol::access::{CreateLink, Scope, SignIn, SignInCode, SignedIn, Token, TokenKind};
use pegboard_protocol::{Error, Nothing, Result, require};
use serde_json::{Value, json};

use super::deadline::Deadline;
use super::keyring::token;
use super::links::{self, is_loopback, link_base};
use crate::audit::scopes_in_words;
use crate::{Caller, Ops};

const LIFETIME: Duration = Duration::from_secs(15 * 60);
/// For each person, so that nobody's links push out another's.
const MAX_UNUSED: usize = 64;
/// Keeps someone who is no administrator from using up the gateway's tokens.
const MAX_BROWSERS: usize = 100;

#[derive(Default)]
pub struct Codes {
    unused: Mutex<VecDeque<Code>>,
    proxy: OnceLock<String>,
}

#[derive(Clone)]
struct Code {
    hash: SecretHash,
    deadline: Deadline,
    /// Revoking either voids the code.
    maker: Caller,
    holder: Caller,
}

pub async fn create_code(ops: &Arc<Ops>, caller: &Caller, request: CreateLink) -> Result<SignInCode> {
    caller.require_person("make a credential")?;
    // A browser or a device could otherwise outlive its own revocation through the link.
    if caller.credential.token.kind != TokenKind::Operator || caller.credential.is_device() {
        caller.require(Scope::Admin)?;
    }
    let holder = request.token.map_or_else(|| Ok(caller.clone()), |name| holder_of(ops, caller, &name))?;
    let (code, deadline) = (new_secret(), Deadline::after(LIFETIME));
    let (mut link, mut qr) = (None, None);
    if let Some(given) = &request.url {
        let base =
            link_base(ops.sign_in_codes.proxy.get().unwrap_or(given)).map_err(|error| error.at("url"))?;
        let whole = format!("{}/#code={code}", base.as_str().trim_end_matches('/'));
        qr = (!is_loopback(&base)).then(|| links::picture(&whole)).transpose()?;
        link = Some(whole);
    }
    let mut codes = ops.sign_in_codes.unused.lock();
    let mut theirs = 0;
    codes.retain(|code| {
        let is_theirs = code.maker.person() == caller.person();
        theirs += usize::from(is_theirs);
        code.deadline.is_ahead() && (!is_theirs || theirs < MAX_UNUSED)
    });
    codes.push_front(Code { hash: credentials::hash(&code), deadline, maker: caller.clone(), holder });
    Ok(SignInCode { code, expires_at: deadline.at_ms, link, qr })
}

fn holder_of(ops: &Ops, caller: &Caller, name: &str) -> Result<Caller> {
    caller.require(Scope::Admin)?;
    let found = ops.keyring.by_name(name);
    let found = found.filter(|found| found.token.kind == TokenKind::Operator && !found.is_device());
    let missing =
        || Error::invalid(format!("token: no person has the token {}; tokens.list shows them", quoted(name)));
    Ok(Caller::new(found.ok_or_else(missing)?))
}

/// For a browser that is signed in already. Whoever knows a code could as well spend it.
pub async fn void_code(ops: &Arc<Ops>, _: &Caller, SignIn { code }: SignIn) -> Result<Value> {
    let hash = credentials::hash(&code);
    ops.sign_in_codes.unused.lock().retain(|code| code.hash != hash);
    Ok(json!({ "ok": true }))
}

pub async fn sign_out(ops: &Arc<Ops>, caller: &Caller, _: Nothing) -> Result<Value> {
    let token = caller.credential.token.clone();
    require!(token.kind == TokenKind::Browser, "only a browser that used a sign-in link can sign out");
    let entry = Entry::new(caller, "sign-in.ended", "Signed a browser out");
    ops.write(move |ops, tx| ops.withdraw(tx, &token.name).and_then(|_| entry.save(tx))).await?;
    Ok(json!({ "ok": true }))
}

impl Ops {
    /// From now on, links lead to the proxy in front.
    pub fn link_through(&self, proxy: String) {
        self.sign_in_codes.proxy.get_or_init(|| proxy);
    }

    pub async fn sign_in(self: &Arc<Self>, code: &str) -> Result<SignedIn> {
        let found = {
            let (mut codes, hash) = (self.sign_in_codes.unused.lock(), credentials::hash(code));
            codes.iter().position(|code| code.hash == hash).and_then(|index| codes.remove(index))
        };
        let Some(code) = found.filter(|code| {
            code.deadline.is_ahead() && code.maker.require(None).and(code.holder.require(None)).is_ok()
        }) else {
            self.note_wrong_secret().await;
            return Err(Error::forbidden(
                "This link was used or has expired. Run `pegboard dashboard` for a new one.",
            ));
        };
        let outcome = self.admit_browser(code.clone()).await;
        // The link is not spent by a disk that refuses.
        if outcome.as_ref().is_err_and(|error| Trouble::of(error).is_some()) {
            self.sign_in_codes.unused.lock().push_front(code);
        }
        outcome
    }

    async fn admit_browser(self: &Arc<Self>, Code { maker, holder, .. }: Code) -> Result<SignedIn> {
        let scopes = if holder.has(Scope::Admin) { Scope::BROAD.into() } else { holder.scopes.clone() };
        let name = format!("browser-{}", hex::encode(&credentials::random_bytes()[..4]));
        let secret = new_secret();
        let text = format!(
            "Signed a browser in with {}, by a link that {} made",
            scopes_in_words(&scopes),
            maker.person()
        );
        let by = Actor { person: holder.person().into(), through: Some(name.clone()) };
        let token = Token { person: Some(holder.person().into()), ..token(name, TokenKind::Browser, scopes) };
        self.write(move |ops, tx| {
            // The keyring does not know yet of a revocation that is part of the same commit.
            let stands = holder.credential.is_operators_own() || credentials::exists(tx, holder.credential.id)?;
            if !stands {
                return Err(Error::forbidden("this link's token has been revoked").into());
            }
            let browsers = || ops.keyring.all().iter().filter(|held| held.token.person == token.person).count();
            require!(
                holder.has(Scope::Admin) || browsers() < MAX_BROWSERS,
                "{MAX_BROWSERS} browsers are signed in as you; sign one out, or have an administrator revoke some"
            );
            ops.issue(tx, token, &secret)?;
            Entry::new(by, "sign-in.link", text).save(tx)?;
            Ok(SignedIn { token: secret, first: holder.has(Scope::Write) && credentials::note_sign_in(tx)? })
        })
        .await
    }
}

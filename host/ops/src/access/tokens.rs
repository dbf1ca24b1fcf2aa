//! The tokens that an operator names, hands out and revokes.

use std::sync::Arc;

use pegboard_core::audit::Entry;
use pegboard_core::credentials::new_secret;
use pegboard_core::text::quoted;
use pegboard_protocol::access::{CreateToken, NewToken, RevokeToken, Scope, TokenKind, TokenList};
use pegboard_protocol::{Nothing, Result, require};
use serde_json::{Value, json};

use super::keyring::{OPERATOR, token};
use crate::audit::scopes_in_words;
use crate::{Caller, Ops};

pub async fn list(ops: &Arc<Ops>, caller: &Caller, _: Nothing) -> Result<TokenList> {
    let named = ops.keyring.all().into_iter().filter(|held| !held.is_operators_own() && !held.is_device());
    let tokens = named.map(|credential| credential.token.clone()).collect();
    Ok(TokenList { tokens, current: caller.credential.token.name.clone() })
}

pub async fn create(ops: &Arc<Ops>, caller: &Caller, request: CreateToken) -> Result<NewToken> {
    caller.require_person("make a credential")?;
    let CreateToken { name, scopes, agent } = request;
    let is_plain = name.bytes().all(|b| b.is_ascii_alphanumeric() || b"._-".contains(&b));
    require!(
        is_plain && name.len() <= 64 && name.starts_with(|c: char| c.is_ascii_alphanumeric()),
        "name: {} must be 1 to 64 letters, digits, '.', '_' and '-', starting with a letter or digit",
        quoted(&name)
    );
    require!(name != OPERATOR, "name: {OPERATOR:?} is the gateway's own token; choose another name");
    let asked = scopes.unwrap_or_default();
    let (kind, scopes) = if agent == Some(true) {
        require!(
            asked.iter().all(|&scope| scope == Scope::Write),
            "scopes: an agent's token has operator.write alone"
        );
        (TokenKind::Agent, vec![Scope::Write])
    } else {
        require!(!asked.is_empty(), "scopes: give at least one, such as operator.read");
        (TokenKind::Operator, Scope::ALL.into_iter().filter(|scope| asked.contains(scope)).collect())
    };
    let new = NewToken { name: name.clone(), token: new_secret() };
    let reach = if kind == TokenKind::Agent { "an agent's tools".into() } else { scopes_in_words(&scopes) };
    let entry = Entry::new(caller, "token.created", format!("Made the token {name}, for {reach}"));
    ops.write(move |ops, tx| {
        ops.issue(tx, token(name, kind, scopes), &new.token)?;
        entry.save(tx).map(|()| new)
    })
    .await
}

pub async fn revoke(ops: &Arc<Ops>, caller: &Caller, RevokeToken { name }: RevokeToken) -> Result<Value> {
    let entry = Entry::new(caller, "token.revoked", format!("Revoked the token {name}"));
    ops.write(move |ops, tx| {
        require!(
            ops.withdraw(tx, &name)?,
            "name: there is no token {}; tokens.list shows them",
            quoted(&name)
        );
        entry.save(tx)?;
        Ok(json!({ "ok": true, "name": name }))
    })
    .await
}

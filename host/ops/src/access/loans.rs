//! Tokens lent to child agents: never stored or listed, and good for the tools of one session.

use std::sync::Arc;

use pegboard_core::credentials::new_secret;
use pegboard_protocol::access::{Scope, Token, TokenKind};

use super::keyring::{Credential, token};
use crate::{Ops, ToolCall};

/// Dropping it revokes the token.
pub struct Loan {
    pub secret: String,
    credential: Arc<Credential>,
    ops: Arc<Ops>,
}

impl ToolCall {
    pub fn lend_token(&self) -> Loan {
        let secret = new_secret();
        let scope = if self.caller.has(Scope::Write) { Scope::Write } else { Scope::OwnWrite };
        let token = Token {
            person: Some(self.caller.person().into()),
            ..token(self.key.agent().into(), TokenKind::Agent, vec![scope])
        };
        let credential = self.ops.keyring.lend(token, &secret, self.key.clone());
        Loan { secret, credential, ops: self.ops.clone() }
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.ops.keyring.revoke(&self.credential);
    }
}

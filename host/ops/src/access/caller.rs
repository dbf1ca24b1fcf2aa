use std::sync::Arc;

use pegboard_core::chat::runs::Standing;
use pegboard_core::credentials::Record;
use pegboard_core::session::SessionKey;
use pegboard_protocol::access::{Scope, Token, TokenKind};
use pegboard_protocol::board::{Author, AuthorKind};
use pegboard_protocol::connect::Role;
use pegboard_protocol::{Error, Result, require};
use pegboard_runtime::Context;

use super::keyring::{Credential, token};

/// Someone whose credential has been checked.
#[derive(Clone)]
pub struct Caller {
    pub(crate) credential: Arc<Credential>,
    /// The credential of the paired device that it signed in from.
    pub(crate) device: Option<Arc<Credential>>,
    pub(crate) role: Role,
    pub(crate) scopes: Vec<Scope>,
    /// Set for every tool call, whatever its credential.
    pub(crate) is_agent: bool,
    pub(crate) connection: Option<u64>,
}

impl Caller {
    pub(crate) fn new(credential: Arc<Credential>) -> Self {
        let scopes = credential.token.scopes.clone();
        Self { credential, device: None, role: Role::Operator, scopes, is_agent: false, connection: None }
    }

    /// The agent of a run. It holds no secret, and may work in its own session alone.
    pub(crate) fn of_run(key: &SessionKey, standing: Standing, person: Option<String>) -> Self {
        let scope = match standing {
            Standing::OwnSessions => Scope::OwnWrite,
            Standing::Writer => Scope::Write,
            Standing::Admin => Scope::Admin,
        };
        let token = Token { person, ..token(key.agent().into(), TokenKind::Agent, vec![scope]) };
        Self::new(Credential::new(
            Record { id: u32::MAX, hash: Default::default(), token },
            Some(key.clone()),
        ))
    }

    /// What a run that this caller asks for may do.
    pub(crate) fn standing(&self) -> Standing {
        let broad = [(Scope::Admin, Standing::Admin), (Scope::Write, Standing::Writer)];
        broad.into_iter().find(|(scope, _)| self.has(*scope)).map_or(Standing::OwnSessions, |(_, it)| it)
    }

    /// The name that the sessions it makes are kept under.
    pub fn person(&self) -> &str {
        let token = &self.credential.token;
        token.person.as_ref().unwrap_or(&token.name)
    }

    /// The session whose own agent this is.
    pub fn own_session(&self) -> Option<&SessionKey> {
        self.credential.lent_to.as_ref()
    }

    pub fn has(&self, scope: Scope) -> bool {
        scope.is_met_by(&self.scopes)
    }

    /// Requires an operator whose credential still stands, with this scope if one is given.
    pub fn require(&self, scope: impl Into<Option<Scope>>) -> Result<()> {
        self.require_role(Role::Operator)?;
        match scope.into() {
            Some(Scope::Approvals | Scope::Pairing) if self.is_agent => Err(only_a_person("approve")),
            Some(scope) if !self.has(scope) => Err(Error::missing_scope(scope)),
            _ => Ok(()),
        }
    }

    /// Requires this role, and a credential that still stands.
    pub(crate) fn require_role(&self, role: Role) -> Result<()> {
        require!(self.role == role, "unauthorized role: {}", self.role.name());
        if self.credentials().any(|credential| credential.is_revoked()) {
            return Err(Error::forbidden("this credential has been revoked"));
        }
        Ok(())
    }

    /// A lent token acts on no session but its own.
    pub fn require_session(&self, key: &SessionKey) -> Result<()> {
        match self.credential.lent_to.as_ref().filter(|own| *own != key) {
            Some(own) => Err(Error::forbidden(format!("this token is good only for the session {own}"))),
            None => Ok(()),
        }
    }

    pub(crate) fn require_person(&self, deed: &str) -> Result<()> {
        if self.is_agent { Err(only_a_person(deed)) } else { Ok(()) }
    }

    /// Resolves when a credential that the caller relies on is revoked.
    pub async fn revoked(&self) {
        let device = self.device.as_ref().unwrap_or(&self.credential);
        tokio::select! {
            () = self.credential.revoked() => {}
            () = device.revoked() => {}
        }
    }

    fn credentials(&self) -> impl Iterator<Item = &Arc<Credential>> {
        std::iter::once(&self.credential).chain(&self.device)
    }

    pub(crate) fn author(&self) -> Author {
        let kind = if self.is_agent { AuthorKind::Agent } else { AuthorKind::Person };
        let name = if self.is_agent { &self.credential.token.name } else { self.person() };
        Author { kind, name: name.into() }
    }

    /// How a plugin is told who is asking.
    pub(crate) fn context(&self) -> Context {
        let caller = Some(if self.is_agent { "agent" } else { "operator" });
        Context { caller, admin: self.has(Scope::Admin), ..Context::default() }
    }
}

fn only_a_person(deed: &str) -> Error {
    Error::forbidden(format!("only a person can {deed}, not an agent"))
}

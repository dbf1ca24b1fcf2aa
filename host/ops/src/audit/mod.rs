//! Reading the audit log, and the entries that have no other home.

mod boards;
mod calls;
mod sign_ins;

use std::sync::Arc;

pub use boards::{of_edit, of_grant};
pub use calls::of_call;
use pegboard_core::audit::{self, Actor, Entry};
use pegboard_protocol::Result;
use pegboard_protocol::access::Scope;
use pegboard_protocol::audit::{AuditPage, ListAudit};
pub use sign_ins::Refusals;

use crate::{Caller, Ops};

pub async fn list(ops: &Arc<Ops>, caller: &Caller, request: ListAudit) -> Result<AuditPage> {
    caller.require_person("read the audit log")?;
    ops.store.read(move |db| audit::list(db, request)).await
}

impl From<&Caller> for Actor {
    fn from(caller: &Caller) -> Self {
        let (person, name) = (caller.person(), &caller.credential.token.name);
        let through =
            if caller.is_agent { Some("an agent".into()) } else { (name != person).then(|| name.clone()) };
        Self { person: person.into(), through }
    }
}

impl Ops {
    /// For a deed that has no transaction of its own. It comes first, so that nothing is done unrecorded.
    pub(crate) async fn audit(&self, entry: Entry) -> Result<()> {
        self.store.write(|tx| entry.save(tx)).await
    }
}

pub fn scopes_in_words(scopes: &[Scope]) -> String {
    let scopes = if scopes.contains(&Scope::Admin) { &[Scope::Admin] } else { scopes };
    let names: Vec<_> = scopes.iter().map(|scope| scope.name()).collect();
    if names.is_empty() { "no scope".into() } else { names.join(", ") }
}

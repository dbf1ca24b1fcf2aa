//! The credentials that stand, held in memory so that checking one and revoking one are both instant.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use parking_lot::{Mutex, RwLock};
use pegboard_core::credentials::{self, Record, SecretHash};
use pegboard_core::session::SessionKey;
use pegboard_core::{Store, Stored, Tx, now_ms};
use pegboard_protocol::Result;
use pegboard_protocol::access::{Scope, Token, TokenKind};
use sha2::Sha256;
use tokio_util::sync::CancellationToken;

use crate::{Caller, Ops};

/// The name of the gateway's own token, which no other may take.
pub const OPERATOR: &str = "operator";
/// Starts the name of a device's token. No name that a person chooses has a colon.
pub const DEVICE_PREFIX: &str = "device:";

const FREE_FAILURES: u32 = 5;
const LONGEST_DELAY: Duration = Duration::from_secs(2);
const FAILURES_FORGOTTEN_AFTER: Duration = Duration::from_secs(30);

pub struct Credential {
    pub id: u32,
    pub token: Token,
    /// For a lent token, the one session whose tools it may call.
    pub lent_to: Option<SessionKey>,
    /// When the audit log last noted its use.
    pub noted_at: AtomicI64,
    hash: SecretHash,
    /// Read on every call, where the token's lock would be shared by all of its connections.
    is_revoked: AtomicBool,
    revocation: CancellationToken,
}

impl Credential {
    pub fn new(Record { id, hash, token }: Record, lent_to: Option<SessionKey>) -> Arc<Self> {
        let revocation = CancellationToken::new();
        Arc::new(Self { id, token, lent_to, noted_at: 0.into(), hash, is_revoked: false.into(), revocation })
    }

    pub fn is_revoked(&self) -> bool {
        self.is_revoked.load(Ordering::Relaxed)
    }

    pub async fn revoked(&self) {
        self.revocation.cancelled().await;
    }

    pub fn is_operators_own(&self) -> bool {
        self.id == 0
    }

    /// Whether it was lent to a child agent. A run's own credential has no secret.
    pub fn is_loan(&self) -> bool {
        self.lent_to.is_some() && self.hash != SecretHash::default()
    }

    pub fn is_device(&self) -> bool {
        self.token.name.starts_with(DEVICE_PREFIX)
    }
}

pub struct Keyring {
    secret: String,
    held: RwLock<Held>,
    failures: Mutex<(u32, Instant)>,
}

#[derive(Default)]
struct Held {
    by_hash: HashMap<SecretHash, Arc<Credential>>,
    by_id: HashMap<u32, Arc<Credential>>,
}

pub fn token(name: String, kind: TokenKind, scopes: Vec<Scope>) -> Token {
    Token { name, kind, scopes, created_at: now_ms(), person: None }
}

impl Keyring {
    pub fn load(store: &Store, secret: String) -> Result<Self> {
        let token = token(OPERATOR.into(), TokenKind::Operator, Scope::BROAD.into());
        let own = Record { id: 0, hash: credentials::hash(&secret), token };
        let keyring = Self { secret, held: RwLock::default(), failures: Mutex::new((0, Instant::now())) };
        // The operator's own goes last, so that it wins if it was set to a named token's secret.
        for record in store.read_now(credentials::all)?.into_iter().chain([own]) {
            keyring.hold(record);
        }
        Ok(keyring)
    }

    pub fn by_secret(&self, secret: &str) -> Option<Arc<Credential>> {
        self.held.read().by_hash.get(&credentials::hash(secret)).cloned()
    }

    pub fn by_name(&self, name: &str) -> Option<Arc<Credential>> {
        self.held.read().by_id.values().find(|credential| credential.token.name == name).cloned()
    }

    /// The operator's own, which cannot be revoked.
    pub fn own(&self) -> Arc<Credential> {
        self.held.read().by_id[&0].clone()
    }

    pub fn stands(&self, id: u32) -> bool {
        self.held.read().by_id.contains_key(&id)
    }

    /// Oldest first.
    pub fn all(&self) -> Vec<Arc<Credential>> {
        let mut all: Vec<_> = self.held.read().by_id.values().cloned().collect();
        all.sort_by_key(|credential| credential.id);
        all
    }

    /// A device's secret is derived from the operator's, so that it can be handed out again without being stored.
    pub fn derive_secret(&self, token: &Token) -> String {
        let mac =
            Hmac::<Sha256>::new_from_slice(self.secret.as_bytes()).expect("HMAC takes a key of any size");
        let text = format!("{}|{}", token.name, token.created_at);
        BASE64_URL_SAFE_NO_PAD.encode(mac.chain_update(text).finalize().into_bytes())
    }

    /// Waits longer after each wrong secret. A right one is never delayed, so nobody can be locked out.
    pub async fn slow_down(&self) {
        let count = {
            let (count, last) = &mut *self.failures.lock();
            *count = if last.elapsed() > FAILURES_FORGOTTEN_AFTER { 1 } else { count.saturating_add(1) };
            *last = Instant::now();
            *count
        };
        let delay = Duration::from_millis(100) * count.saturating_sub(FREE_FAILURES);
        tokio::time::sleep(delay.min(LONGEST_DELAY)).await;
    }

    fn hold(&self, record: Record) {
        let credential = Credential::new(record, None);
        let mut held = self.held.write();
        held.by_hash.insert(credential.hash, credential.clone());
        held.by_id.insert(credential.id, credential);
    }

    /// It is found only by its secret, so no list shows it and no ticket rests on it.
    pub fn lend(&self, token: Token, secret: &str, key: SessionKey) -> Arc<Credential> {
        let record = Record { id: u32::MAX, hash: credentials::hash(secret), token };
        let credential = Credential::new(record, Some(key));
        self.held.write().by_hash.insert(credential.hash, credential.clone());
        credential
    }

    fn release(&self, name: &str) {
        if let Some(credential) = self.by_name(name) {
            self.revoke(&credential);
        }
    }

    pub fn revoke(&self, credential: &Credential) {
        let mut held = self.held.write();
        held.by_hash.remove(&credential.hash);
        held.by_id.remove(&credential.id);
        credential.is_revoked.store(true, Ordering::Relaxed);
        credential.revocation.cancel();
    }
}

impl Ops {
    pub(crate) fn issue(self: &Arc<Self>, tx: &mut Tx, token: Token, secret: &str) -> Stored<()> {
        let record = credentials::add(tx, token, credentials::hash(secret))?;
        let ops = self.clone();
        tx.after_commit(move || ops.keyring.hold(record));
        Ok(())
    }

    /// Ends the token's connections, tickets and browsers with it. Returns whether there was such a token.
    pub(crate) fn withdraw(self: &Arc<Self>, tx: &mut Tx, name: &str) -> Stored<bool> {
        let existed = credentials::remove(tx, name)?;
        if existed {
            let (ops, mut names) = (self.clone(), credentials::remove_browsers(tx, name)?);
            names.push(name.into());
            tx.after_commit(move || names.iter().for_each(|name| ops.keyring.release(name)));
        }
        Ok(existed)
    }

    /// Checks a bearer token. An agent's is good only at a door for tools, and a device's at none.
    pub async fn authenticate(self: &Arc<Self>, secret: &str, for_tools: bool) -> Option<Caller> {
        let fits = |found: &Arc<Credential>| {
            !found.is_device() && (for_tools || found.token.kind != TokenKind::Agent)
        };
        let Some(credential) = self.keyring.by_secret(secret) else {
            self.note_wrong_secret().await;
            return None;
        };
        Some(credential).filter(fits).map(Caller::new)
    }
}

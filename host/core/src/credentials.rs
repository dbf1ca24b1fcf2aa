//! Named tokens. Only their hashes are stored.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use pegboard_protocol::access::Token;
use pegboard_protocol::frame::to_json;
use pegboard_protocol::require;
use rusqlite::{Connection, params};
use sha2::{Digest, Sha256};

use crate::store::from_json;
use crate::{Stored, Tx};

const MAX_TOKENS: u32 = 10_000;

pub type SecretHash = [u8; 32];

pub struct Record {
    /// From 1, and never reused.
    pub id: u32,
    pub hash: SecretHash,
    pub token: Token,
}

pub fn random_bytes() -> [u8; 32] {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

/// 256 random bits as text. It never starts with `-`, which a command would take for an option.
pub fn new_secret() -> String {
    format!("pb_{}", BASE64_URL_SAFE_NO_PAD.encode(random_bytes()))
}

pub fn hash(secret: &str) -> SecretHash {
    Sha256::digest(secret).into()
}

pub fn all(db: &Connection) -> Stored<Vec<Record>> {
    let mut query = db.prepare("SELECT id, sha256, details FROM tokens")?;
    let records = query.query_and_then([], |row| {
        let (id, hash, details): (_, _, String) = row.try_into()?;
        Ok(Record { id, hash, token: from_json(&details)? })
    })?;
    records.collect()
}

pub fn add(tx: &Tx, token: Token, hash: SecretHash) -> Stored<Record> {
    let count: u32 = tx.query_row("SELECT count(*) FROM tokens", [], |row| row.get(0))?;
    require!(count < MAX_TOKENS, "there are already {MAX_TOKENS} tokens; revoke some first");
    let is_taken = tx.prepare("SELECT 1 FROM tokens WHERE name = ?")?.exists([&token.name])?;
    require!(!is_taken, "name: a token called {:?} exists; revoke it or choose another name", token.name);
    let insert = "INSERT INTO tokens (name, sha256, details) VALUES (?, ?, ?) RETURNING id";
    let id = tx.query_row(insert, params![token.name, hash, to_json(&token)], |row| row.get(0))?;
    Ok(Record { id, hash, token })
}

/// Whether there was such a token.
pub fn remove(tx: &Tx, name: &str) -> Stored<bool> {
    Ok(tx.execute("DELETE FROM tokens WHERE name = ?", [name])? > 0)
}

pub fn exists(db: &Connection, id: u32) -> Stored<bool> {
    Ok(db.prepare("SELECT 1 FROM tokens WHERE id = ?")?.exists([id])?)
}

/// Removes the tokens of the browsers that signed in as this person, and returns their names.
pub fn remove_browsers(tx: &Tx, person: &str) -> Stored<Vec<String>> {
    let mut delete = tx.prepare("DELETE FROM tokens WHERE details ->> 'person' = ? RETURNING name")?;
    Ok(delete.query_map([person], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// Records that a browser has signed in, and says whether it is the first ever.
pub fn note_sign_in(tx: &Tx) -> Stored<bool> {
    Ok(tx.execute("INSERT OR IGNORE INTO milestones VALUES ('signed-in')", [])? > 0)
}

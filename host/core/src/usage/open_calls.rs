//! The model calls in progress. A provider bills for one even if the gateway is killed before its end.

use pegboard_protocol::chat::Usage;
use pegboard_protocol::frame::to_json;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::{Account, Charge, append};
use crate::session::SessionKey;
use crate::store::from_json;
use crate::{Stored, Tx};

#[derive(Serialize, Deserialize)]
struct Row {
    day: String,
    key: String,
    root: String,
    provider: String,
    model: String,
    estimate: Usage,
}

pub fn save(tx: &Tx, id: &str, day: String, account: Account, estimate: Charge) -> Stored<()> {
    let Account { key, root, provider, model } = account;
    let row = Row { day, key: key.into(), root, provider, model, estimate: estimate.usage() };
    tx.prepare_cached("REPLACE INTO open_calls VALUES (?, ?)")?.execute([id, &to_json(&row)])?;
    Ok(())
}

pub fn close(tx: &Tx, id: &str) -> Stored<()> {
    tx.prepare_cached("DELETE FROM open_calls WHERE id = ?")?.execute([id])?;
    Ok(())
}

pub fn ids(db: &Connection) -> Stored<Vec<String>> {
    Ok(db.prepare("SELECT id FROM open_calls")?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// Moves a call's estimate into the ledger.
pub fn settle(tx: &Tx, id: &str) -> Stored<()> {
    let mut take = tx.prepare_cached("DELETE FROM open_calls WHERE id = ? RETURNING call")?;
    for json in take.query_map([id], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()? {
        let Row { day, key, root, provider, model, estimate } = from_json(&json)?;
        let account = Account { key: SessionKey::parse(&key, None)?, root, provider, model };
        append(tx, &day, &account, Charge::new(estimate, None), true)?;
    }
    Ok(())
}

//! The devices that have been paired, each for a role and its scopes.

use pegboard_protocol::access::Scope;
use pegboard_protocol::connect::Role;
use pegboard_protocol::frame::to_json;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use crate::json_rows::json_rows;
use crate::{Stored, Tx};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pairing {
    pub device_id: String,
    pub role: Role,
    pub scopes: Vec<Scope>,
    pub public_key: String,
    pub display_name: Option<String>,
    pub platform: String,
    pub approved_at: i64,
}

/// The pairings of one device, or of all, with each device's together.
pub fn list(db: &Connection, device_id: Option<&str>) -> Stored<Vec<Pairing>> {
    json_rows(
        db,
        "SELECT details FROM devices WHERE ?1 IS NULL OR device_id = ?1 ORDER BY device_id",
        [device_id],
    )
}

pub fn find(db: &Connection, device_id: &str, role: Role) -> Stored<Option<Pairing>> {
    Ok(list(db, Some(device_id))?.into_iter().find(|pairing| pairing.role == role))
}

pub fn save(tx: &Tx, pairing: &Pairing) -> Stored<()> {
    let row = [&pairing.device_id, pairing.role.name(), &to_json(pairing)];
    tx.execute("INSERT OR REPLACE INTO devices VALUES (?, ?, ?)", row)?;
    Ok(())
}

/// Whether there was such a pairing.
pub fn remove(tx: &Tx, device_id: &str, role: Role) -> Stored<bool> {
    Ok(tx.execute("DELETE FROM devices WHERE device_id = ? AND role = ?", [device_id, role.name()])? > 0)
}

//! Reading rows that each hold one value as JSON.

use rusqlite::{Connection, Params};
use serde::de::DeserializeOwned;

use crate::Stored;
use crate::store::from_json;

pub fn json_rows<T: DeserializeOwned>(db: &Connection, sql: &str, values: impl Params) -> Stored<Vec<T>> {
    db.prepare_cached(sql)?.query_and_then(values, |row| from_json(&row.get::<_, String>(0)?))?.collect()
}

//! Some of the sessions. A page of them merges one stretch of an index for each set of traits, and their
//! number comes from `session_counts`, so neither costs more in a larger store.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use pegboard_protocol::Error;
use rusqlite::types::Value;
use rusqlite::{Connection, Row, params_from_iter};

use super::Record;
use super::records::{COLUMNS, read};
use super::traits::{PINNED, Traits};
use crate::Stored;

pub struct Selection {
    /// Those that some session has.
    traits: BTreeSet<Traits>,
    /// Known until a condition narrows it further.
    count: Option<u32>,
    index: &'static str,
    conditions: String,
    values: Vec<Value>,
}

#[derive(Clone, Copy)]
pub enum Order {
    LatestFirst,
    /// Pinned ones before that, and only those after the cursor.
    PinnedFirst(Option<Cursor>),
}

impl Selection {
    /// `agent` is as keys have it.
    pub fn new(
        db: &Connection,
        maker: Option<&str>,
        agent: Option<&str>,
        is_wanted: impl Fn(Traits) -> bool,
    ) -> Stored<Self> {
        let mut query = db.prepare_cached(
            "SELECT traits, count FROM session_counts WHERE (?1 IS NULL OR maker = ?1) AND (?2 IS NULL OR agent = ?2)",
        )?;
        let (mut traits, mut total) = (BTreeSet::new(), 0);
        for row in query.query_map([maker, agent], |row| <(Traits, u32)>::try_from(row))? {
            let (found, count) = row?;
            if is_wanted(found) {
                traits.insert(found);
                total += count;
            }
        }
        let (conditions, values) = Default::default();
        let mut selection = Self { traits, count: None, index: "sessions_in_order", conditions, values };
        selection.narrow_by("sessions_by_maker", "maker = ?", maker.map(str::to_owned));
        selection.narrow("instr(key, ?) = 1", agent.map(|agent| format!("agent:{agent}:")));
        Ok(Self { count: Some(total), ..selection })
    }

    /// Each `?` stands for the value. With none, nothing changes.
    pub fn narrow(&mut self, condition: &str, value: Option<impl Into<Value>>) {
        self.narrow_by(self.index, condition, value);
    }

    /// For a condition that an index of its own answers.
    pub fn narrow_by(&mut self, index: &'static str, condition: &str, value: Option<impl Into<Value>>) {
        if let Some(value) = value {
            let parameter = bind(&mut self.values, value);
            self.conditions += &format!(" AND {}", condition.replace('?', &parameter));
            (self.index, self.count) = (index, None);
        }
    }

    pub fn count(&self, db: &Connection) -> Stored<u32> {
        let mut count = self.count.unwrap_or(0);
        if self.count.is_none() {
            self.scan(db, "count(*)", |row| row.get(0).map(|found| count = found))?;
        }
        Ok(count)
    }

    /// In no order. It is quickest for columns that `sessions_in_order` holds.
    pub fn scan(
        &self,
        db: &Connection,
        columns: &str,
        mut visit: impl FnMut(&Row) -> rusqlite::Result<()>,
    ) -> Stored<()> {
        // SQLite would fold `IN ()` with the conditions beside it, and then refuse a partial index.
        if self.traits.is_empty() {
            return Ok(());
        }
        let mut values = self.values.clone();
        let traits: Vec<_> = self.traits.iter().map(|&traits| bind(&mut values, traits)).collect();
        let mut query = db.prepare_cached(&self.select(columns, &format!("IN ({})", traits.join(", "))))?;
        let mut rows = query.query(params_from_iter(values))?;
        while let Some(row) = rows.next()? {
            visit(row)?;
        }
        Ok(())
    }

    pub fn page(&self, db: &Connection, order: Order, limit: u32, offset: u32) -> Stored<Vec<Record>> {
        if self.traits.is_empty() {
            return Ok(Vec::new());
        }
        let mut values = self.values.clone();
        let stretches: Vec<_> = self.traits.iter().map(|&it| self.stretch(it, order, &mut values)).collect();
        let [limit, offset] = [limit, offset].map(|number| bind(&mut values, number));
        let pins = if matches!(order, Order::PinnedFirst(_)) { "pinned_at DESC," } else { "" };
        let mut ids = db.prepare_cached(&format!(
            "{} ORDER BY {pins} updated_at DESC, id DESC LIMIT {limit} OFFSET {offset}",
            stretches.join(" UNION ALL ")
        ))?;
        let mut whole = db.prepare_cached(&format!("SELECT {COLUMNS} FROM sessions WHERE id = ?"))?;
        let record = |row: &Row| whole.query_row([row.get::<_, i64>(0)?], |row| Ok(read(row)))?;
        ids.query_and_then(params_from_iter(values), record)?.collect()
    }

    fn stretch(&self, traits: Traits, order: Order, values: &mut Vec<Value>) -> String {
        let mut select = self.select("id, pinned_at, updated_at", &format!("= {}", bind(values, traits)));
        let is_pinned = traits & PINNED != 0;
        if !is_pinned {
            // It lets SQLite seek and sort by the columns that follow.
            select += " AND pinned_at IS NULL";
        }
        if let Order::PinnedFirst(Some(Cursor { pinned_at, updated_at, id })) = order {
            let [updated_at, id] = [updated_at, id].map(|number| bind(values, number));
            select += &match (is_pinned, pinned_at) {
                (true, _) => {
                    let pinned_at = bind(values, pinned_at);
                    format!(" AND (pinned_at, updated_at, id) < ({pinned_at}, {updated_at}, {id})")
                }
                (false, None) => format!(" AND (updated_at, id) < ({updated_at}, {id})"),
                (false, Some(_)) => String::new(),
            };
        }
        select
    }

    fn select(&self, columns: &str, traits: &str) -> String {
        let Self { index, conditions, .. } = self;
        format!("SELECT {columns} FROM sessions INDEXED BY {index} WHERE traits {traits}{conditions}")
    }
}

/// Returns the parameter that stands for the value.
fn bind(values: &mut Vec<Value>, value: impl Into<Value>) -> String {
    values.push(value.into());
    format!("?{}", values.len())
}

/// A place in the list, which stays put while sessions move.
#[derive(Clone, Copy)]
pub struct Cursor {
    pinned_at: Option<i64>,
    updated_at: i64,
    id: i64,
}

impl From<&Record> for Cursor {
    fn from(&Record { pinned_at, updated_at, id, .. }: &Record) -> Self {
        Self { pinned_at, updated_at, id }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.id, self.updated_at)?;
        self.pinned_at.map_or(Ok(()), |at| write!(f, ".{at}"))
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.splitn(3, '.').map(str::parse).collect::<Result<Vec<i64>, _>>().as_deref() {
            Ok(&[id, updated_at, ref pin @ ..]) => {
                Ok(Self { pinned_at: pin.first().copied(), updated_at, id })
            }
            _ => Err(Error::invalid("cursor: give the nextCursor of an earlier page")),
        }
    }
}

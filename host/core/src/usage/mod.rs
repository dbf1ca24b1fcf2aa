//! The ledger of model calls. Money is kept in whole billionths of a dollar, so sums are exact.

mod caps;
pub mod open_calls;
mod reports;

pub use caps::{Amount, Settings};
use pegboard_protocol::chat::{Cost, Usage};
use pegboard_protocol::usage::Price;
pub use reports::{by_session, cost, status};
use rusqlite::{Connection, params};

use crate::session::SessionKey;
use crate::{Stored, Tx, now_ms};

const NANOS_PER_DOLLAR: f64 = 1e9;
/// Far above any real call. They keep a server's absurd figure from overflowing the sums.
const MAX_TOKENS: u64 = 1_000_000_000;
const MAX_DOLLARS: f64 = 100_000.0;

fn nanos(dollars: f64) -> i64 {
    (dollars * NANOS_PER_DOLLAR).round() as i64
}

fn dollars(nanos: i64) -> f64 {
    nanos as f64 / NANOS_PER_DOLLAR
}

/// What one call used. Both lists go input, output, cache read, cache write; the cost ends with its total.
#[derive(Clone, Copy)]
pub struct Charge {
    tokens: [i64; 4],
    cost: Option<[i64; 5]>,
}

impl Charge {
    /// A cost that came with the usage wins over the price.
    pub fn new(usage: Usage, price: Option<Price>) -> Self {
        let tokens = [usage.input, usage.output, usage.cache_read, usage.cache_write];
        let tokens = tokens.map(|count| count.min(MAX_TOKENS) as i64);
        let bounded = |dollars: f64| nanos(dollars.clamp(0.0, MAX_DOLLARS));
        let reported = usage.cost.map(|cost| {
            [cost.input, cost.output, cost.cache_read, cost.cache_write, cost.total].map(bounded)
        });
        let priced = price.map(|price| {
            let rates = [price.input, price.output, price.cache_read, price.cache_write];
            let [a, b, c, d] = std::array::from_fn(|kind| bounded(tokens[kind] as f64 * rates[kind] / 1e6));
            [a, b, c, d, a + b + c + d]
        });
        Self { tokens, cost: reported.or(priced) }
    }

    pub fn amount(&self) -> Amount {
        Amount { tokens: self.tokens.iter().sum(), nanos: self.cost.map_or(0, |[.., total]| total) }
    }

    pub fn usage(&self) -> Usage {
        let [input, output, cache_read, cache_write] = self.tokens.map(|count| count as u64);
        let cost = self.cost.map(|cost| {
            let [input, output, cache_read, cache_write, total] = cost.map(dollars);
            Cost { input, output, cache_read, cache_write, total }
        });
        Usage { input, output, cache_read, cache_write, total_tokens: self.amount().tokens as u64, cost }
    }
}

/// Whose call it is.
#[derive(Clone)]
pub struct Account {
    pub key: SessionKey,
    /// The session whose cap it counts towards.
    pub root: String,
    pub provider: String,
    pub model: String,
}

/// The session at the top of a tree of subagents.
pub fn root_of(db: &Connection, key: &SessionKey) -> Stored<String> {
    let mut query = db.prepare_cached(
        "WITH RECURSIVE line (key, depth) AS (
             SELECT ?, 0 UNION ALL
             SELECT details ->> 'parent', depth + 1 FROM line JOIN sessions USING (key)
             WHERE details ->> '$.activity.spawn_depth' > 0 AND depth < 64
         ) SELECT key FROM line ORDER BY depth DESC LIMIT 1",
    )?;
    Ok(query.query_row([key.as_str()], |row| row.get(0))?)
}

pub fn append(tx: &Tx, day: &str, account: &Account, charge: Charge, is_estimate: bool) -> Stored<()> {
    let Account { key, root, provider, model } = account;
    let whose = params![now_ms(), day, key.agent(), provider, model, root, key.as_str(), is_estimate];
    let costs = charge.cost.map_or([None; 5], |cost| cost.map(Some));
    let figures: Vec<_> = charge.tokens.map(Some).into_iter().chain(costs).collect();
    let values = whose.iter().copied().chain(figures.iter().map(|figure| figure as &dyn rusqlite::ToSql));
    tx.prepare_cached("INSERT INTO ledger VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
        .execute(rusqlite::params_from_iter(values))?;
    Ok(())
}

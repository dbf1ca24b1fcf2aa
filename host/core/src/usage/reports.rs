//! Reads of the ledger's sums.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use jiff::ToSpan;
use jiff::civil::Date;
use pegboard_protocol::usage::*;
use pegboard_protocol::{Error, Result, require};
use rusqlite::{Connection, Row, params};

use super::{Amount, Settings, dollars};
use crate::session::{self, SessionKey};
use crate::text::quoted;
use crate::{Stored, now_ms, zone};

const DEFAULT_DAYS: u32 = 30;
const MAX_DAYS: u32 = 3_660;
const DEFAULT_SESSIONS: u32 = 50;
const MAX_SESSIONS: u32 = 1_000;
const OF_ROOT: &str = "INDEXED BY ledger_sums_by_root WHERE per = 'session' AND parent = ?";

/// The figures of `ledger_sums`, in the table's order.
#[derive(Clone, Copy, Default)]
struct Sums([i64; 12]);

impl Sums {
    fn add(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, figure)| *sum += figure);
    }

    fn amount(&self) -> Amount {
        Amount { tokens: self.0[3..7].iter().sum(), nanos: self.0[11] }
    }

    fn totals(self) -> UsageTotals {
        let [calls, unpriced, estimated, input, output, cache_read, cache_write, costs @ .., cost] = self.0;
        let [input_cost, output_cost, cache_read_cost, cache_write_cost] = costs.map(dollars);
        UsageTotals {
            calls,
            input,
            output,
            cache_read,
            cache_write,
            total_tokens: self.amount().tokens,
            input_cost,
            output_cost,
            cache_read_cost,
            cache_write_cost,
            total_cost: dollars(cost),
            total_cost_nanos: cost,
            missing_cost_entries: unpriced,
            estimated_entries: estimated,
        }
    }
}

struct Days {
    first: Date,
    last: Date,
}

impl Days {
    fn of(request: &ReadUsage, today: Date) -> Result<Self> {
        let date = |field, text: &str| {
            let date = text.parse::<Date>().ok().filter(|date| date.year() >= 1970);
            date.ok_or_else(|| {
                Error::invalid(format!("{field}: {} is not a date like 2027-01-31", quoted(text)))
            })
        };
        let last = request.end_date.as_deref().map_or(Ok(today), |text| date("endDate", text))?;
        let days = request.days.unwrap_or(DEFAULT_DAYS);
        require!((1..=MAX_DAYS).contains(&days), "days must be from 1 to {MAX_DAYS}, not {days}");
        let first = match &request.start_date {
            Some(text) => date("startDate", text)?,
            None => last.saturating_sub(i64::from(days - 1).days()),
        };
        require!(first <= last, "startDate must not be after endDate, {last}");
        let range = Self { first, last };
        require!(range.iter().nth(MAX_DAYS as usize).is_none(), "ask for at most {MAX_DAYS} days at once");
        Ok(range)
    }

    fn iter(&self) -> impl Iterator<Item = Date> {
        self.first.series(1.day()).take_while(|day| *day <= self.last)
    }

    /// Hands over each row's day, agent, parent and name, and its figures. Returns their total.
    fn scan(&self, db: &Connection, per: &str, take: impl FnMut([&str; 4], Sums) -> bool) -> Stored<Sums> {
        self.scan_where(db, "WHERE per = ?", per, take)
    }

    /// How many root sessions made calls, and the dearest of them. It reads no more than the ranking needs.
    fn dearest_roots(
        &self,
        db: &Connection,
        request: &ReadUsage,
        limit: usize,
    ) -> Stored<(usize, Vec<String>)> {
        let mut query = db.prepare_cached(
            "SELECT parent, cost, input + output + cache_read + cache_write FROM ledger_sums
             WHERE per = 'session' AND day BETWEEN ?1 AND ?2 AND (?3 IS NULL OR agent = ?3 COLLATE NOCASE)",
        )?;
        let mut rows =
            query.query(params![self.first.to_string(), self.last.to_string(), request.agent_id])?;
        let mut roots = HashMap::<String, (i64, i64)>::new();
        while let Some(row) = rows.next()? {
            let (nanos, tokens) = roots.entry(row.get(0)?).or_default();
            *nanos += row.get::<_, i64>(1)?;
            *tokens += row.get::<_, i64>(2)?;
        }
        let mut ranked: Vec<_> = roots.into_iter().map(|(root, amount)| (Reverse(amount), root)).collect();
        let count = ranked.len();
        if limit < count {
            ranked.select_nth_unstable(limit);
        }
        Ok((count, ranked.into_iter().take(limit).map(|(_, root)| root).collect()))
    }

    /// `selection` has one parameter, for `value`.
    fn scan_where(
        &self,
        db: &Connection,
        selection: &str,
        value: &str,
        mut take: impl FnMut([&str; 4], Sums) -> bool,
    ) -> Stored<Sums> {
        let mut query =
            db.prepare_cached(&format!("SELECT * FROM ledger_sums {selection} AND day BETWEEN ? AND ?"))?;
        let mut rows = query.query(params![value, self.first.to_string(), self.last.to_string()])?;
        let mut total = Sums::default();
        while let Some(row) = rows.next()? {
            let mut sums = Sums::default();
            for (column, figure) in sums.0.iter_mut().enumerate() {
                *figure = row.get(5 + column)?;
            }
            if take([text(row, 1)?, text(row, 2)?, text(row, 3)?, text(row, 4)?], sums) {
                total.add(sums);
            }
        }
        Ok(total)
    }
}

fn text<'a>(row: &'a Row, column: usize) -> rusqlite::Result<&'a str> {
    Ok(row.get_ref(column)?.as_str()?)
}

fn dearest_first<K>(groups: BTreeMap<K, Sums>) -> impl Iterator<Item = (K, UsageTotals)> {
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, sums)| Reverse((sums.amount().nanos, sums.amount().tokens)));
    groups.into_iter().map(|(key, sums)| (key, sums.totals()))
}

fn is_wanted(request: &ReadUsage, agent: &str) -> bool {
    request.agent_id.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(agent))
}

/// One pass over the same rows makes the total and every list, so they cannot disagree.
pub fn cost(db: &Connection, settings: &Settings, request: &ReadUsage) -> Stored<CostReport> {
    let range = Days::of(request, settings.today())?;
    let mut days: BTreeMap<_, _> = range.iter().map(|day| (day.to_string(), Sums::default())).collect();
    let mut agents = BTreeMap::<String, Sums>::new();
    let mut models = BTreeMap::<(String, String), Sums>::new();
    let total = range.scan(db, "model", |[day, agent, provider, model], sums| {
        let is_taken = is_wanted(request, agent);
        if is_taken {
            days.entry(day.into()).or_default().add(sums);
            agents.entry(agent.into()).or_default().add(sums);
            models.entry((provider.into(), model.into())).or_default().add(sums);
        }
        is_taken
    })?;
    Ok(CostReport {
        updated_at: now_ms(),
        days: days.len() as u32,
        daily: days.into_iter().map(|(date, sums)| DayUsage { date, totals: sums.totals() }).collect(),
        by_agent: dearest_first(agents).map(|(agent_id, totals)| AgentUsage { agent_id, totals }).collect(),
        by_model: dearest_first(models)
            .map(|((provider, model), totals)| ModelUsage { provider, model, totals })
            .collect(),
        totals: total.totals(),
    })
}

/// A row for each root session, its subagents included; or, given a key, for each session of that tree.
pub fn by_session(db: &Connection, settings: &Settings, request: &ReadUsage) -> Stored<SessionsUsage> {
    let range = Days::of(request, settings.today())?;
    let only =
        request.key.as_ref().map(|key| SessionKey::parse(key, request.agent_id.as_deref())).transpose()?;
    let limit = request.limit.unwrap_or(DEFAULT_SESSIONS).min(MAX_SESSIONS) as usize;
    let mut groups = BTreeMap::<String, Sums>::new();
    let (total_count, total) = if let Some(key) = only {
        let total = range.scan(db, "session", |[.., root, session], sums| {
            let is_taken = [root, session].contains(&key.as_str());
            is_taken.then(|| groups.entry(session.into()).or_default().add(sums)).is_some()
        })?;
        (groups.len(), total)
    } else {
        let (count, dearest) = range.dearest_roots(db, request, limit)?;
        for root in dearest {
            let sums = range.scan_where(db, OF_ROOT, &root, |[_, agent, ..], _| is_wanted(request, agent))?;
            groups.insert(root, sums);
        }
        (count, range.scan(db, "model", |[_, agent, ..], _| is_wanted(request, agent))?)
    };
    let row = |(key, usage): (String, UsageTotals)| {
        let record = session::find(db, &SessionKey::parse(&key, None)?)?;
        let deleted = record.is_none();
        let label = record.and_then(|record| record.label.or(record.details.display_name));
        Ok(SessionUsage { key, label, deleted, usage })
    };
    Ok(SessionsUsage {
        updated_at: now_ms(),
        start_date: range.first.to_string(),
        end_date: range.last.to_string(),
        sessions: dearest_first(groups).take(limit).map(row).collect::<Stored<_>>()?,
        total_count,
        totals: total.totals(),
    })
}

pub fn status(db: &Connection, settings: &Settings) -> Stored<UsageStatus> {
    let today = settings.today();
    let sums = Days { first: today, last: today }.scan(db, "model", |_, _| true)?;
    Ok(UsageStatus {
        updated_at: now_ms(),
        providers: Vec::new(),
        time_zone: zone::name_of(&settings.zone()),
        today: DayUsage { date: today.to_string(), totals: sums.totals() },
        caps: settings.status(sums.amount()),
    })
}

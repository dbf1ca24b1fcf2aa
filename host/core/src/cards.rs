//! Agents' cards, made from a session's row and its tally.

use std::cmp::Reverse;
use std::collections::HashSet;

use pegboard_protocol::cards::{AgentCard, AgentRole, CardColumn};
use pegboard_protocol::chat::RunStatus;
use pegboard_protocol::frame::to_json;
use rusqlite::{Connection, OptionalExtension, params};

use crate::events::tally::Tally;
use crate::session::{self, Record};
use crate::store::from_json;
use crate::{Stored, Tx, now_ms};

const SHOWN_FOR_MS: i64 = 24 * 3_600_000;
const MAX_CARDS: usize = 500;

/// `None` for a session that has not run since its last reset.
pub fn of(db: &Connection, session: &Record) -> Stored<Option<AgentCard>> {
    let (activity, details) = (session.activity(), &session.details);
    let Some(latest) = activity.status else { return Ok(None) };
    let status = if activity.is_at_rest() { activity.cut_off.unwrap_or(latest) } else { RunStatus::Running };
    let stalled_since = activity.stalled_since.filter(|_| activity.is_running());
    let column = match status {
        _ if stalled_since.is_some() => CardColumn::Stalled,
        RunStatus::Queued | RunStatus::Running => CardColumn::Running,
        RunStatus::Done => CardColumn::Completed,
        _ => CardColumn::Failed,
    };
    let role = match activity.spawn_depth {
        1.. => AgentRole::Subagent,
        0 if session.key.is_cron() => AgentRole::Cron,
        0 => AgentRole::Main,
    };
    let Tally { counts, progress } = Tally::of(db, session.id)?;
    let task = progress.task.as_ref();
    let job = task.and_then(|task| task.run_id.as_deref()?.strip_prefix("cron:")?.split_once(':'));
    let name = || match session.key.as_str().splitn(3, ':').last().unwrap_or_default() {
        "main" => "Main".into(),
        rest if rest.starts_with("dashboard:") => "Untitled".into(),
        rest => rest.into(),
    };
    let starts = task.map(|task| task.at).into_iter().chain(activity.started_at);
    Ok(Some(AgentCard {
        key: session.key.to_string(),
        title: session.label.clone().or(details.display_name.clone()).unwrap_or_else(name),
        role,
        column,
        status,
        parent_key: details.parent.clone(),
        source: session.key.source().map(Into::into),
        task: task.map(|task| task.text.clone()),
        task_event: task.map(|task| task.event),
        job_id: job.map(|(id, _)| id.into()),
        model: progress.model.or(activity.model.clone()).or(details.model.clone()),
        started_at: starts.min().unwrap_or(session.created_at),
        ended_at: activity.is_at_rest().then(|| activity.ended_at.unwrap_or(session.updated_at)),
        stalled_since,
        error: activity.error.clone(),
        tokens: counts.tokens.max(activity.input_tokens.saturating_add(activity.output_tokens) as i64),
        cost: if counts.tokens == 0 {
            activity.cost_usd
        } else {
            (counts.unpriced_calls == 0).then_some(counts.cost)
        },
        plan: progress.plan,
        step: progress.step,
        waiting_for: activity.busy_children.len(),
        is_gone: false,
    }))
}

/// Those at work, then those that ended in the last day, latest first; and whether there were too many.
pub fn list(db: &Connection, excludes_cron: bool, maker: Option<&str>) -> Stored<(Vec<AgentCard>, bool)> {
    let since = now_ms() - SHOWN_FOR_MS;
    let mut cards = Vec::new();
    for session in session::lately_at_work(db, since, excludes_cron, maker, MAX_CARDS + 1)? {
        cards.extend(of(db, &session)?);
    }
    let present: HashSet<_> = cards.iter().map(|card| card.key.clone()).collect();
    let mut kept = db.prepare_cached(
        "SELECT card FROM kept_cards WHERE ended_at >= ?1 AND NOT (?2 AND card ->> 'role' = 'cron')
         AND (?3 IS NULL OR maker = ?3) ORDER BY ended_at DESC LIMIT ?4",
    )?;
    for json in kept.query_map(params![since, excludes_cron, maker, MAX_CARDS as i64 + 1], |row| {
        row.get::<_, String>(0)
    })? {
        cards.extend(Some(from_json::<AgentCard>(&json?)?).filter(|card| !present.contains(&card.key)));
    }
    cards.sort_by_key(|card| Reverse((card.ended_at.unwrap_or(i64::MAX), card.started_at)));
    let has_more = cards.len() > MAX_CARDS;
    cards.truncate(MAX_CARDS);
    Ok((cards, has_more))
}

/// Keeps the card of work that has ended, to be shown for the rest of its day without its session.
pub fn keep(tx: &Tx, card: &AgentCard, maker: Option<&str>) -> Stored<()> {
    let gone = AgentCard { is_gone: true, task_event: None, step: None, plan: Vec::new(), ..card.clone() };
    let values = params![card.key, card.ended_at.unwrap_or(card.started_at), to_json(&gone), maker];
    tx.prepare_cached("REPLACE INTO kept_cards VALUES (?, ?, ?, ?)")?.execute(values)?;
    tx.prepare_cached("DELETE FROM kept_cards WHERE ended_at < ?")?.execute([now_ms() - SHOWN_FOR_MS])?;
    Ok(())
}

pub fn stall_choice(db: &Connection) -> Stored<Option<f64>> {
    Ok(db.query_row("SELECT minutes FROM stall_choice", [], |row| row.get(0)).optional()?)
}

pub fn choose_stall(tx: &Tx, minutes: Option<f64>) -> Stored<()> {
    tx.execute("DELETE FROM stall_choice", [])?;
    tx.execute("INSERT INTO stall_choice SELECT ?1 WHERE ?1 IS NOT NULL", [minutes])?;
    Ok(())
}

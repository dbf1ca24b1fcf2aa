//! What each session's messages add up to, kept as they are written so that nothing counts rows later.

use pegboard_protocol::cards::{PlanStep, StepStatus};
use pegboard_protocol::chat::{Message, Speaker};
use pegboard_protocol::events::{EventCounts, EventType};
use pegboard_protocol::frame::to_json;
use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Part, SLOTS, beginning, parts};
use crate::store::from_json;
use crate::usage::Charge;
use crate::{Stored, Tx};

const LINE_CHARACTERS: usize = 200;
const MAX_STEPS: usize = 50;
/// The argument that says most about a call, in the tools that have one.
const TELLING_ARGUMENTS: [&str; 9] =
    ["command", "path", "file_path", "url", "query", "title", "label", "prompt", "action"];

#[derive(Default)]
pub struct Tally {
    pub counts: EventCounts,
    pub progress: Progress,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    pub task: Option<Task>,
    pub model: Option<String>,
    pub plan: Vec<PlanStep>,
    pub step: Option<String>,
}

/// The latest message to have set the agent to work.
#[derive(Serialize, Deserialize)]
pub struct Task {
    pub text: String,
    pub event: i64,
    pub at: i64,
    pub run_id: Option<String>,
}

fn counts(row: &Row) -> rusqlite::Result<EventCounts> {
    let (messages, events, llm_calls, tool_calls, errors, tokens, cost, unpriced_calls) = row.try_into()?;
    Ok(EventCounts { messages, events, llm_calls, tool_calls, errors, tokens, cost, unpriced_calls })
}

pub fn totals(db: &Connection, maker: Option<&str>) -> Stored<EventCounts> {
    let mut query = db.prepare_cached(
        "SELECT sum(messages), sum(events), sum(llm_calls), sum(tool_calls), sum(errors), CAST(sum(tokens) AS INTEGER),
                sum(nanodollars) / 1e9, sum(unpriced_calls) FROM totals WHERE ?1 IS NULL OR maker = ?1 HAVING count(*) > 0",
    )?;
    Ok(query.query_map([maker], counts)?.next().transpose()?.unwrap_or_default())
}

impl Tally {
    pub fn of(db: &Connection, session: i64) -> Stored<Self> {
        let mut query = db.prepare_cached(
            "SELECT messages, events, llm_calls, tool_calls, errors, tokens, cost, unpriced_calls, progress
             FROM tallies WHERE session = ?",
        )?;
        let read =
            |row: &Row| Ok(Self { counts: counts(row)?, progress: from_json(&row.get::<_, String>(8)?)? });
        query.query_and_then([session], read)?.next().unwrap_or_else(|| Ok(Self::default()))
    }

    pub fn save(&self, tx: &Tx, session: i64) -> Stored<()> {
        let EventCounts { messages, events, llm_calls, tool_calls, errors, tokens, cost, unpriced_calls } =
            self.counts;
        let progress = to_json(&self.progress);
        // A REPLACE would pass by the triggers that keep the totals.
        let mut upsert = tx.prepare_cached(
            "INSERT INTO tallies VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, (SELECT maker FROM sessions WHERE id = ?1))
             ON CONFLICT DO UPDATE SET (messages, events, llm_calls, tool_calls, errors, tokens, cost, unpriced_calls, progress)
             = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
        )?;
        upsert.execute(params![
            session,
            messages,
            events,
            llm_calls,
            tool_calls,
            errors,
            tokens,
            cost,
            unpriced_calls,
            progress
        ])?;
        Ok(())
    }

    /// `id` is the message's row.
    pub(crate) fn add(&mut self, id: i64, message: &Message) {
        let parts = parts(message);
        self.count(&parts, 1);
        if let Some(usage) = message.usage {
            let usage = Charge::new(usage, None).usage();
            self.counts.tokens += usage.total_tokens as i64;
            self.counts.cost += usage.cost.map_or(0.0, |cost| cost.total);
            self.counts.unpriced_calls += i64::from(usage.cost.is_none() && usage.total_tokens > 0);
        }
        for part in &parts {
            self.progress.note(id, part);
        }
    }

    /// Counts one message's events in, or with a `sign` of -1 out.
    pub(super) fn count(&mut self, parts: &[Part], sign: i64) {
        let counts = &mut self.counts;
        counts.messages += sign * i64::from(!parts.is_empty());
        for part in parts {
            counts.events += sign;
            counts.llm_calls += sign * i64::from(part.kind == EventType::RunStart);
            counts.tool_calls += sign * i64::from(part.kind == EventType::ToolStart);
            counts.errors += sign * i64::from(part.is_error());
        }
    }
}

impl Progress {
    fn note(&mut self, id: i64, part: &Part) {
        let message = part.message;
        match (part.kind, part.call) {
            (EventType::UserText, _) if message.role == Speaker::User => {
                let run_id = message.meta.run_id.clone();
                let steers = run_id.is_some() && self.task.as_ref().is_some_and(|task| task.run_id == run_id);
                if !steers {
                    let (text, event) = (line(&message.text()), id * SLOTS + part.slot);
                    let task = Some(Task { text, event, at: message.timestamp, run_id });
                    *self = Self { task, model: self.model.take(), ..Self::default() };
                }
            }
            (EventType::RunStart, _) if message.model.is_some() => self.model.clone_from(&message.model),
            (EventType::AssistantText, _) => {
                let text = message.text();
                let opening = text.trim().lines().next().unwrap_or_default().trim_start_matches('#');
                self.step = Some(line(opening).replace("**", "").replace('`', ""));
            }
            (_, Some((_, name, arguments))) => match plan_in(arguments) {
                Some(plan) => self.plan = plan,
                None => {
                    let subject = TELLING_ARGUMENTS.iter().find_map(|field| arguments[field].as_str());
                    self.step = Some(line(&format!("{} {}", line(name), line(subject.unwrap_or_default()))));
                }
            },
            _ => {}
        }
    }
}

/// The checklist of a plan tool or an ACP agent, whichever of the usual shapes it has.
pub fn plan_in(arguments: &Value) -> Option<Vec<PlanStep>> {
    let items = ["plan", "todos", "entries"].iter().find_map(|field| arguments[field].as_array())?;
    let step = |item: &Value| {
        let status = match item["status"].as_str()? {
            "completed" => StepStatus::Completed,
            "in_progress" => StepStatus::InProgress,
            _ => StepStatus::Pending,
        };
        Some(PlanStep { text: line(item["step"].as_str().or(item["content"].as_str())?), status })
    };
    items.iter().filter(|item| item["status"] != "cancelled").take(MAX_STEPS).map(step).collect()
}

fn line(text: &str) -> String {
    let (text, kept) = (text.trim(), beginning(text.trim(), LINE_CHARACTERS));
    let mark = if kept.len() < text.len() { "…" } else { "" };
    kept.split_whitespace().collect::<Vec<_>>().join(" ") + mark
}

//! Scheduled jobs: what they may hold, when they run, and how their runs went.

mod records;
mod times;

use pegboard_protocol::cron::*;
use pegboard_protocol::{Error, Result, require};
pub use records::*;
pub use times::Times;

use crate::session::SessionKey;
use crate::text::{check_length, quoted};

/// The `sessionTarget` of a job that has a session of its own.
pub const ISOLATED: &str = "isolated";
const MAX_MESSAGE_CHARS: usize = 16_000;

pub fn create(fields: JobFields, now: i64) -> Result<Job> {
    let missing = |field| Error::invalid(format!("a job needs a {field}"));
    let mut job = Job {
        id: uuid::Uuid::new_v4().to_string(),
        name: fields.name.clone().ok_or_else(|| missing("name"))?,
        description: None,
        enabled: true,
        agent_id: SessionKey::DEFAULT_AGENT.into(),
        created_at_ms: now,
        updated_at_ms: now,
        delete_after_run: None,
        schedule: fields.schedule.clone().ok_or_else(|| missing("schedule"))?,
        schedule_text: String::new(),
        session_target: ISOLATED.into(),
        session_key: String::new(),
        permission_mode: None,
        wake_mode: WakeMode::Now,
        payload: fields.payload.clone().ok_or_else(|| missing("payload"))?,
        state: JobState::default(),
    };
    patch(&mut job, fields, now)?;
    Ok(job)
}

/// The next run moves only if the schedule changes, or the job is paused or resumed.
pub fn patch(job: &mut Job, fields: JobFields, now: i64) -> Result<()> {
    let JobFields { name, description, enabled, schedule, payload, .. } = fields;
    if let Some(name) = name {
        job.name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        check_length("name", &job.name, 1, 80)?;
    }
    if let Some(description) = description {
        check_length("description", &description, 0, 1_000)?;
        job.description = Some(description).filter(|text| !text.is_empty());
    }
    if let Some(payload) = payload {
        check_payload(&payload).map_err(|error| error.at("payload"))?;
        job.payload = payload;
    }
    job.delete_after_run = fields.delete_after_run.or(job.delete_after_run);
    job.wake_mode = fields.wake_mode.unwrap_or(job.wake_mode);
    job.permission_mode = fields.permission_mode.unwrap_or(job.permission_mode);
    job.enabled = enabled.unwrap_or(job.enabled);
    job.updated_at_ms = now;
    aim(job, fields.agent_id, fields.session_target, fields.session_key)?;
    plan(job, schedule, now).map_err(|error| error.at("schedule"))
}

fn check_payload(payload: &Payload) -> Result<()> {
    check_length("the message", payload.text().trim(), 1, MAX_MESSAGE_CHARS)?;
    if let Payload::AgentTurn { model, thinking, timeout_seconds, .. } = payload {
        for (field, text) in [("model", model), ("thinking", thinking)] {
            text.as_deref().map_or(Ok(()), |text| check_length(field, text, 1, 512))?;
        }
        require!(*timeout_seconds != Some(0), "timeoutSeconds must be at least 1; leave it out for no limit");
    }
    Ok(())
}

fn aim(job: &mut Job, agent: Option<String>, target: Option<String>, current: Option<String>) -> Result<()> {
    let agent = agent.unwrap_or_else(|| job.agent_id.clone());
    let target = target.unwrap_or_else(|| job.session_target.clone());
    let name = match (target.as_str(), target.strip_prefix("session:")) {
        (ISOLATED, _) => format!("cron:{}", job.id),
        ("main", _) => "main".into(),
        ("current", _) => {
            current.ok_or_else(|| Error::invalid("sessionTarget: current needs a sessionKey"))?
        }
        (_, Some(key)) => key.into(),
        _ => {
            let choices = "isolated, main, current or session:<key>";
            return Err(Error::invalid(format!("sessionTarget must be {choices}, not {}", quoted(&target))));
        }
    };
    let key = SessionKey::parse(&name, Some(&agent))?;
    job.session_target =
        if [ISOLATED, "main"].contains(&target.as_str()) { target } else { format!("session:{key}") };
    job.agent_id = key.agent().into();
    job.session_key = key.into();
    Ok(())
}

fn plan(job: &mut Job, schedule: Option<Schedule>, now: i64) -> Result<()> {
    if let Some(mut schedule) = schedule {
        if let Schedule::Every { every_ms, anchor_ms: anchor @ None } = &mut schedule {
            *anchor = match job.schedule {
                Schedule::Every { every_ms: old, anchor_ms } if old == *every_ms => anchor_ms.or(Some(now)),
                _ => Some(now),
            };
        }
        job.schedule_text = Times::of(&schedule, now)?.in_words();
        if schedule != job.schedule {
            (job.schedule, job.state.next_run_at_ms) = (schedule, None);
        }
    }
    if !job.enabled {
        job.state.next_run_at_ms = None;
    } else if job.state.next_run_at_ms.is_none() {
        job.state.next_run_at_ms = Some(Times::of(&job.schedule, now)?.first(now)?);
    }
    Ok(())
}

/// Moves to the first time after now, however many have been missed. With none left, the job is switched off.
pub fn advance(job: &mut Job, now: i64) -> Result<()> {
    // An anchor that had passed, and is ahead again since the clock was set back, is no start to wait for.
    if let Schedule::Every { every_ms, anchor_ms: Some(anchor) } = &mut job.schedule
        && (now + 1..=job.updated_at_ms).contains(anchor)
    {
        *anchor = anchor.rem_euclid(*every_ms);
    }
    let times = Times::of(&job.schedule, now);
    job.state.next_run_at_ms = times.as_ref().ok().and_then(|times| times.after(now));
    job.enabled = job.state.next_run_at_ms.is_some();
    times.map(drop)
}

pub fn time_after_next(job: &Job, now: i64) -> Option<i64> {
    Times::of(&job.schedule, now).ok()?.after(job.state.next_run_at_ms?)
}

/// Takes in how a run went, or why none could start.
pub fn conclude(job: &mut Job, run: &JobRun) {
    let errors = job.state.consecutive_errors;
    job.state = JobState {
        next_run_at_ms: job.state.next_run_at_ms,
        last_run_at_ms: Some(run.run_at_ms),
        last_run_status: Some(run.status),
        last_duration_ms: Some(run.duration_ms),
        last_error: run.error.clone(),
        consecutive_errors: if run.status == JobStatus::Ok { 0 } else { errors.saturating_add(1) },
        ..JobState::default()
    };
}

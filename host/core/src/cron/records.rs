//! The rows of jobs and of their runs.

use pegboard_protocol::cron::*;
use pegboard_protocol::frame::to_json;
use pegboard_protocol::{Error, require};
use rusqlite::{Connection, params};
use sha2::{Digest, Sha256};

use crate::json_rows::json_rows;
use crate::text::quoted;
use crate::{Stored, Tx, now_ms};

/// Also the longest page, so that one page can hold every job.
const MAX_JOBS: u32 = 200;
const RUNS_KEPT: u32 = 50;
/// A smaller step back is waited out, so that nothing runs twice for the same time.
const CLOCK_RESET_MS: i64 = 3_600_000;

pub fn find(db: &Connection, id: &str) -> Stored<Option<Job>> {
    Ok(json_rows(db, "SELECT job FROM cron_jobs WHERE id = ?", [id])?.pop())
}

pub fn get(db: &Connection, id: &str) -> Stored<Job> {
    let missing =
        || Error::invalid(format!("there is no scheduled job {}; cron.list shows them", quoted(id)));
    Ok(find(db, id)?.ok_or_else(missing)?)
}

pub fn require_room(db: &Connection) -> Stored<()> {
    require!(status(db)?.jobs < MAX_JOBS, "there are already {MAX_JOBS} scheduled jobs; remove one first");
    Ok(())
}

pub fn save(tx: &Tx, job: &Job) -> Stored<()> {
    tx.prepare_cached(
        "INSERT INTO cron_jobs VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET name = ?2, next_run_at = ?3, job = ?5,
             planned_at = iif(next_run_at IS ?3, planned_at, ?4)",
    )?
    .execute(params![job.id, job.name, job.state.next_run_at_ms, now_ms(), to_json(job)])?;
    Ok(())
}

/// Says that its next time stands by the clock as it is now.
pub fn confirm_plan(tx: &Tx, id: &str) -> Stored<()> {
    tx.prepare_cached("UPDATE cron_jobs SET planned_at = ? WHERE id = ?")?.execute(params![now_ms(), id])?;
    Ok(())
}

pub fn remove(tx: &Tx, id: &str) -> Stored<()> {
    tx.prepare_cached("DELETE FROM cron_jobs WHERE id = ?")?.execute([id])?;
    Ok(())
}

pub fn status(db: &Connection) -> Stored<CronStatus> {
    let mut query = db.prepare_cached("SELECT count(*), min(next_run_at) FROM cron_jobs")?;
    Ok(query.query_row([], |row| {
        Ok(CronStatus { enabled: true, jobs: row.get(0)?, next_wake_at_ms: row.get(1)? })
    })?)
}

/// The jobs that are due, and those whose next run was planned by a clock that has since been set back.
pub fn needing_attention(db: &Connection, now: i64) -> Stored<Vec<String>> {
    let mut query = db.prepare_cached(
        "SELECT id FROM cron_jobs WHERE next_run_at <= ?1 OR (next_run_at NOT NULL AND planned_at > ?1 + ?2)
         ORDER BY next_run_at",
    )?;
    Ok(query.query_map([now, CLOCK_RESET_MS], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// Each job's id and name, newest first.
pub fn names(db: &Connection) -> Stored<Vec<(String, String)>> {
    let mut query = db.prepare_cached("SELECT id, name FROM cron_jobs ORDER BY rowid DESC")?;
    Ok(query.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_, _>>()?)
}

fn paging(total: u32, limit: Option<u32>, offset: Option<u32>) -> Paging {
    let (limit, offset) = (limit.unwrap_or(MAX_JOBS).clamp(1, MAX_JOBS), offset.unwrap_or(0));
    let next_offset = Some(offset.saturating_add(limit)).filter(|next| *next < total);
    Paging { total, offset, limit, has_more: next_offset.is_some(), next_offset }
}

pub fn list(db: &Connection, request: ListJobs) -> Stored<JobPage> {
    let jobs: Vec<Job> = json_rows(
        db,
        "SELECT job FROM cron_jobs
         WHERE (?1 OR job ->> 'enabled') AND (?2 IS NULL OR job ->> 'agentId' = lower(?2))
             AND (?3 IS NULL OR instr(fold_case(concat_ws(' ', id, name, job ->> 'description')), fold_case(?3)))
         ORDER BY next_run_at NULLS LAST, rowid",
        params![request.include_disabled == Some(true), request.agent_id, request.query],
    )?;
    let versions: String = jobs.iter().map(|job| format!("{}{}", job.id, job.updated_at_ms)).collect();
    let paging = paging(jobs.len() as u32, request.limit, request.offset);
    Ok(JobPage {
        jobs: jobs.into_iter().skip(paging.offset as usize).take(paging.limit as usize).collect(),
        snapshot_revision: hex::encode(&Sha256::digest(versions)[..8]),
        paging,
    })
}

pub fn log(tx: &Tx, run: &JobRun) -> Stored<()> {
    tx.prepare_cached("INSERT INTO cron_runs (job, entry) VALUES (?, ?)")?
        .execute([&run.job_id, &to_json(run)])?;
    tx.prepare_cached(
        "DELETE FROM cron_runs WHERE id IN (SELECT id FROM cron_runs WHERE job = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
    )?
    .execute(params![run.job_id, RUNS_KEPT])?;
    Ok(())
}

pub fn runs(db: &Connection, request: ListJobRuns) -> Stored<JobRunPage> {
    let ListJobRuns { id, limit, offset } = request;
    let matching =
        if id.is_some() { "FROM cron_runs WHERE job = ?" } else { "FROM cron_runs WHERE ? IS NULL" };
    let total =
        db.prepare_cached(&format!("SELECT count(*) {matching}"))?.query_row([&id], |row| row.get(0))?;
    let paging = paging(total, limit, offset);
    let newest = format!("SELECT entry {matching} ORDER BY id DESC LIMIT +? OFFSET +?");
    Ok(JobRunPage { entries: json_rows(db, &newest, params![id, paging.limit, paging.offset])?, paging })
}

#[cfg(test)]
mod tests {
    use pegboard_protocol::parse;

    use super::*;
    use crate::{Store, cron};

    const MINUTE: i64 = 60_000;

    #[tokio::test]
    async fn a_clock_that_jumps_neither_repeats_a_run_nor_strands_a_job() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&folder.path().join("db")).unwrap();
        let fields = r#"{"name": "Tick", "schedule": {"kind": "every", "everyMs": 60000},
            "payload": {"kind": "systemEvent", "text": "Tick."}}"#;
        let now = now_ms();
        let mut job = cron::create(parse(fields).unwrap(), now).unwrap();
        let saved = job.clone();
        store.write(move |tx| save(tx, &saved)).await.unwrap();

        let is_noticed = |minutes: i64| {
            !store.read_now(|db| needing_attention(db, now + minutes * MINUTE)).unwrap().is_empty()
        };
        assert_eq!([-600, -30, 0, 1, 600].map(is_noticed), [true, false, false, true, true]);
        for minutes in [600, -600] {
            cron::advance(&mut job, now + minutes * MINUTE).unwrap();
            assert_eq!(job.state.next_run_at_ms, Some(now + (minutes + 1) * MINUTE));
        }
    }
}

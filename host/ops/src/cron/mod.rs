//! Scheduled jobs. Each change is one job for the store's writer, and is announced once it is on disk.

mod clock;
mod runs;
mod tool;

use std::sync::Arc;

pub use clock::keep_time;
use pegboard_core::audit::{Actor, Entry};
use pegboard_core::cron::{self, ISOLATED, Times};
use pegboard_core::session::{self, SessionKey};
use pegboard_core::{Stored, Tx, now_ms};
use pegboard_protocol::access::Scope;
use pegboard_protocol::cron::*;
use pegboard_protocol::sessions::PermissionMode;
use pegboard_protocol::{Result, require};
use serde_json::{Value, json};

use crate::hub::Audience;
use crate::{Caller, Ops};

const PREVIEWED_RUNS: usize = 3;

pub async fn list(ops: &Arc<Ops>, _: &Caller, request: ListJobs) -> Result<JobPage> {
    ops.store.read(|db| cron::list(db, request)).await
}

pub async fn get(ops: &Arc<Ops>, _: &Caller, request: JobRef) -> Result<Job> {
    ops.store.read_now(|db| cron::get(db, &request.id))
}

pub async fn status(ops: &Arc<Ops>, _: &Caller, _: Value) -> Result<CronStatus> {
    ops.store.read_now(cron::status)
}

pub async fn history(ops: &Arc<Ops>, _: &Caller, request: ListJobRuns) -> Result<JobRunPage> {
    ops.store.read(|db| cron::runs(db, request)).await
}

pub async fn preview(_: &Arc<Ops>, _: &Caller, request: PreviewSchedule) -> Result<SchedulePreview> {
    let now = now_ms();
    let times = Times::of(&request.schedule, now)?;
    let next = std::iter::successors(Some(times.first(now)?), |last| times.after(*last));
    Ok(SchedulePreview { text: times.in_words(), next_runs_at_ms: next.take(PREVIEWED_RUNS).collect() })
}

pub async fn add(ops: &Arc<Ops>, caller: &Caller, fields: JobFields) -> Result<Job> {
    let by = caller.into();
    ops.write(|ops, tx| ops.add_job(tx, fields).and_then(|job| audit_mode(tx, by, None, job))).await
}

pub async fn update(ops: &Arc<Ops>, caller: &Caller, request: UpdateJob) -> Result<Job> {
    let by = caller.into();
    ops.write(|ops, tx| {
        let before = cron::get(tx, &request.id)?.permission_mode;
        ops.update_job(tx, request).and_then(|job| audit_mode(tx, by, before, job))
    })
    .await
}

fn audit_mode(tx: &Tx, by: Actor, before: Option<PermissionMode>, job: Job) -> Stored<Job> {
    if job.permission_mode != before {
        let mode = job.permission_mode.map_or("the default".into(), |mode| mode.to_string());
        let text = format!("Set the mode of the schedule {:?} to {mode}", job.name);
        Entry::new(by, "mode.scheduled", text).in_session(&session_key(&job)?).save(tx)?;
    }
    Ok(job)
}

pub async fn remove(ops: &Arc<Ops>, _: &Caller, request: JobRef) -> Result<Value> {
    let removed = ops.write(move |ops, tx| ops.remove_job(tx, &request.id)).await?;
    Ok(json!({ "ok": true, "removed": removed }))
}

pub async fn run(ops: &Arc<Ops>, _: &Caller, request: RunJob) -> Result<JobStarted> {
    ops.write(|ops, tx| ops.run_job(tx, request, JobTrigger::Person)).await
}

fn session_key(job: &Job) -> Result<SessionKey> {
    SessionKey::parse(&job.session_key, None)
}

impl Ops {
    /// Each job's id and name, newest first.
    pub fn job_names(&self) -> Vec<(String, String)> {
        self.store.read_now(cron::names).unwrap_or_default()
    }

    /// Whether a model may let a widget run this job: it exists, and does not have Full access.
    pub(crate) async fn is_job_reviewable(self: &Arc<Self>, id: String) -> Result<bool> {
        self.write(move |ops, tx| match cron::find(tx, &id)? {
            Some(job) => Ok(ops.mode_of_job(tx, &job)? <= PermissionMode::Workspace),
            None => Ok(false),
        })
        .await
    }

    /// For a widget of this session that holds the grant.
    pub(crate) async fn trigger_job(self: &Arc<Self>, from: SessionKey, id: String) -> Result<JobStarted> {
        self.write(move |ops, tx| {
            // There a model gives the grants, and no model may open a way into a higher mode.
            let is_reviewed = session::get(tx, &from)?.mode(ops.default_mode) == PermissionMode::Workspace;
            require!(
                !is_reviewed || ops.mode_of_job(tx, &cron::get(tx, &id)?)? <= PermissionMode::Workspace,
                "a widget in Workspace mode cannot run a job that has Full access"
            );
            ops.run_job(tx, RunJob { id, mode: None }, JobTrigger::Widget)
        })
        .await
    }

    /// A misspelt model would otherwise show only when nobody is looking.
    fn check_model(&self, fields: &JobFields) -> Result<()> {
        match &fields.payload {
            Some(Payload::AgentTurn { model: Some(name), .. }) => self.agents()?.check_model(name),
            _ => Ok(()),
        }
    }

    pub(crate) fn add_job(self: &Arc<Self>, tx: &mut Tx, fields: JobFields) -> Stored<Job> {
        cron::require_room(tx)?;
        self.check_model(&fields)?;
        let job = cron::create(fields, now_ms())?;
        self.check_target(tx, &job)?;
        self.save_job(tx, &job, JobAction::Added, None)?;
        Ok(job)
    }

    fn update_job(self: &Arc<Self>, tx: &mut Tx, UpdateJob { id, patch }: UpdateJob) -> Stored<Job> {
        self.check_model(&patch)?;
        let before = cron::get(tx, &id)?;
        let mut job = before.clone();
        cron::patch(&mut job, patch, now_ms())?;
        let is_moved = job.session_key != before.session_key;
        let has_new_mode = job.permission_mode != before.permission_mode;
        if let Some(mut own) =
            session::find(tx, &session_key(&job)?)?.filter(|_| job.session_target == ISOLATED)
        {
            if has_new_mode || is_moved {
                own.details.mode = job.permission_mode;
            }
            if own.details.display_name == Some(runs::session_name(&before)) {
                own.details.display_name = Some(runs::session_name(&job));
            }
            session::save(tx, &mut own)?;
            self.announce_session(tx, own, "patch");
        }
        if has_new_mode || is_moved {
            self.check_target(tx, &job)?;
        }
        self.save_job(tx, &job, JobAction::Updated, None)?;
        Ok(job)
    }

    /// Its session stays, with its transcript and its board, and a run in progress goes on.
    fn remove_job(self: &Arc<Self>, tx: &mut Tx, id: &str) -> Stored<bool> {
        let Some(job) = cron::find(tx, id)? else { return Ok(false) };
        cron::remove(tx, id)?;
        self.announce_job(tx, &job, JobAction::Removed, None);
        Ok(true)
    }

    fn save_job(
        self: &Arc<Self>,
        tx: &mut Tx,
        job: &Job,
        action: JobAction,
        run: Option<JobRun>,
    ) -> Stored<()> {
        cron::save(tx, job)?;
        run.as_ref().map_or(Ok(()), |run| cron::log(tx, run))?;
        self.announce_job(tx, job, action, run);
        Ok(())
    }

    fn announce_job(self: &Arc<Self>, tx: &mut Tx, job: &Job, action: JobAction, run: Option<JobRun>) {
        let (status, summary, error) =
            run.map_or((None, None, None), |run| (Some(run.status), run.summary, run.error));
        let event =
            JobEvent { job_id: job.id.clone(), action, job: Some(job.clone()), status, summary, error };
        let ops = self.clone();
        tx.after_commit(move || {
            ops.hub.emit(Audience::Holders(Scope::Read), "cron", &event);
            ops.feeds_changed(&["cron.list", "cron.status"]);
            ops.jobs_changed.notify_one();
            if matches!(action, JobAction::Added | JobAction::Updated | JobAction::Removed) {
                // The tools' descriptions name the jobs.
                ops.plugin_changes.send_modify(|_| {});
            }
        });
    }
}

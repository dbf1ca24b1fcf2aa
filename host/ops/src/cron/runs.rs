//! Starting a job's run and hearing of its end. A job moves to its next time in the transaction that
//! queues the run, so no crash can repeat one.

use std::sync::Arc;

use pegboard_core::chat::runs::{Request, Run};
use pegboard_core::cron::{self, ISOLATED};
use pegboard_core::session::{self, Details};
use pegboard_core::{StoreError, Stored, Tx, now_ms};
use pegboard_protocol::chat::{Message, MessageKind, RunStatus, Speaker};
use pegboard_protocol::cron::*;
use pegboard_protocol::require;
use pegboard_protocol::sessions::PermissionMode;

use super::clock::LONGEST_WAIT;
use super::session_key;
use crate::Ops;

const MAX_SUMMARY_CHARACTERS: usize = 500;

pub(super) fn session_name(job: &Job) -> String {
    format!("Automation: {}", job.name)
}

fn entry(job: &Job, trigger: JobTrigger, status: JobStatus, error: Option<String>) -> JobRun {
    let now = now_ms();
    JobRun {
        ts: now,
        job_id: job.id.clone(),
        action: JobAction::Finished,
        status,
        run_status: None,
        trigger,
        summary: None,
        error,
        run_id: None,
        run_at_ms: now,
        duration_ms: 0,
        session_key: None,
    }
}

impl Ops {
    /// The mode of its session, or the mode that its session will get.
    pub(super) fn mode_of_job(&self, tx: &Tx, job: &Job) -> Stored<PermissionMode> {
        let session = session::find(tx, &session_key(job)?)?;
        Ok(session.map_or(job.permission_mode, |session| session.details.mode).unwrap_or(self.default_mode))
    }

    pub(super) fn check_target(&self, tx: &Tx, job: &Job) -> Stored<()> {
        if job.session_target.starts_with("session:") {
            session::get(tx, &session_key(job)?)?;
        }
        let mode = self.mode_of_job(tx, job)?;
        let most = job.permission_mode.unwrap_or(mode);
        require!(
            mode <= most,
            "This job may run in at most {most} mode, but its session {} is in {mode} mode. A person can change either.",
            job.session_key
        );
        Ok(())
    }

    pub(super) fn run_job(
        self: &Arc<Self>,
        tx: &mut Tx,
        request: RunJob,
        trigger: JobTrigger,
    ) -> Stored<JobStarted> {
        let (mut job, now) = (cron::get(tx, &request.id)?, now_ms());
        let is_due = job.state.next_run_at_ms.is_some_and(|next| next <= now);
        let reason = match request.mode {
            _ if job.state.running_run_id.is_some() => Some("already-running"),
            Some(RunMode::IfEnabled) if !job.enabled => Some("disabled"),
            Some(RunMode::Due) if !is_due => Some("not-due"),
            _ => None,
        };
        if let Some(reason) = reason {
            return Ok(JobStarted {
                ok: true,
                enqueued: None,
                run_id: None,
                ran: Some(false),
                reason: Some(reason.into()),
            });
        }
        if is_due {
            cron::advance(&mut job, now)?;
        }
        self.start_job(tx, &mut job, trigger)?;
        Ok(JobStarted {
            ok: true,
            enqueued: Some(true),
            run_id: job.state.running_run_id,
            ran: None,
            reason: None,
        })
    }

    /// Runs a job whose time has come, or plans it afresh if the clock was set back.
    pub(super) fn fire_job(self: &Arc<Self>, tx: &mut Tx, id: &str) -> Stored<()> {
        let Some(mut job) = cron::find(tx, id)? else { return Ok(()) };
        let Some(due_at) = job.state.next_run_at_ms else { return Ok(()) };
        let now = now_ms();
        let is_late =
            now - due_at > 2 * LONGEST_WAIT.as_millis() as i64 || now - due_at > self.uptime_ms() as i64;
        let trigger = if is_late { JobTrigger::CatchUp } else { JobTrigger::Schedule };
        let advanced = cron::advance(&mut job, now);
        if due_at > now {
            // The clock was set back across the one time for which the job has just run.
            if advanced.is_ok() && cron::time_after_next(&job, now) == Some(due_at) {
                job.state.next_run_at_ms = Some(due_at);
            }
            cron::confirm_plan(tx, id)?;
            return self.save_job(tx, &job, JobAction::Updated, None);
        }
        if job.state.running_run_id.is_some() {
            return self.skip_job(tx, &job, trigger);
        }
        match advanced.map_err(StoreError::from).and_then(|()| self.start_job(tx, &mut job, trigger)) {
            Err(StoreError::Refused(error)) => {
                let failure = entry(&job, trigger, JobStatus::Error, Some(error.message));
                cron::conclude(&mut job, &failure);
                self.save_job(tx, &job, JobAction::Finished, Some(failure))
            }
            outcome => outcome,
        }
    }

    /// Times that are skipped one after another share an entry, so that they do not crowd out the history.
    fn skip_job(self: &Arc<Self>, tx: &mut Tx, job: &Job, trigger: JobTrigger) -> Stored<()> {
        let latest = cron::runs(tx, ListJobRuns { id: Some(job.id.clone()), limit: Some(1), offset: None })?;
        if latest.entries.iter().any(|latest| latest.status == JobStatus::Skipped) {
            self.feeds_changed(&["cron.list", "cron.status"]);
            return cron::save(tx, job);
        }
        let skip = entry(job, trigger, JobStatus::Skipped, Some("The run before it had not ended.".into()));
        self.save_job(tx, job, JobAction::Finished, Some(skip))
    }

    fn start_job(self: &Arc<Self>, tx: &mut Tx, job: &mut Job, trigger: JobTrigger) -> Stored<()> {
        self.check_target(tx, job)?;
        let key = session_key(job)?;
        if session::find(tx, &key)?.is_none() {
            let display_name = (job.session_target == ISOLATED).then(|| session_name(job));
            let details = Details { display_name, mode: job.permission_mode, ..Details::default() };
            let record = session::create(tx, key.clone(), None, details)?;
            self.announce_session(tx, record, "create");
        }
        let id = format!("cron:{}:{}", job.id, uuid::Uuid::new_v4());
        let message =
            Message::of_text(Speaker::User, job.payload.text()).from(MessageKind::Cron, Some(&job.name));
        let mut run = Request::new(message);
        if let Payload::AgentTurn { model, thinking, timeout_seconds, .. } = job.payload.clone() {
            (run.model, run.thinking) = (model, thinking);
            run.timeout_ms = timeout_seconds.map(|seconds| u64::from(seconds) * 1000);
        }
        self.enqueue(tx, key, id.clone(), run)?;
        let state = &mut job.state;
        (state.running_at_ms, state.running_run_id, state.running_trigger) =
            (Some(now_ms()), Some(id), Some(trigger));
        self.save_job(tx, job, JobAction::Started, None)
    }

    /// Hears of every run that ends, in the transaction that ends it.
    pub(crate) fn job_run_ended(self: &Arc<Self>, tx: &mut Tx, run: &Run) -> Stored<()> {
        let Some((id, _)) = run.id.strip_prefix("cron:").and_then(|rest| rest.split_once(':')) else {
            return Ok(());
        };
        let is_its_run = |job: &Job| job.state.running_run_id.as_ref() == Some(&run.id);
        let Some(mut job) = cron::find(tx, id)?.filter(is_its_run) else { return Ok(()) };
        let trigger = job.state.running_trigger.unwrap_or(JobTrigger::Schedule);
        let (status, error) = match run.status {
            RunStatus::Done => (JobStatus::Ok, None),
            _ => (JobStatus::Error, Some(run.error.clone().unwrap_or_else(|| "It was stopped.".into()))),
        };
        let ended = JobRun {
            run_status: Some(run.status),
            summary: run.summary.as_ref().map(|summary| format!("{summary:.MAX_SUMMARY_CHARACTERS$}")),
            run_id: Some(run.id.clone()),
            run_at_ms: run.created_at,
            duration_ms: (now_ms() - run.created_at).max(0),
            session_key: Some(run.key.to_string()),
            ..entry(&job, trigger, status, error)
        };
        cron::conclude(&mut job, &ended);
        self.save_job(tx, &job, JobAction::Finished, Some(ended))?;
        let was_its_last = matches!(trigger, JobTrigger::Schedule | JobTrigger::CatchUp)
            && !job.enabled
            && matches!(job.schedule, Schedule::At { .. });
        if was_its_last && status == JobStatus::Ok && job.delete_after_run == Some(true) {
            self.remove_job(tx, id)?;
        }
        Ok(())
    }
}

//! Scheduled jobs, from today's table and from `cron/jobs.json`.

use pegboard_ops::sources::Intake;
use pegboard_protocol::cron::{JobFields, Payload, Schedule};
use pegboard_protocol::{Error, Result};
use serde_json::Value;
use tokio::runtime::Handle;

use super::folder::Folder;
use super::inventory::SHARED_DATABASE;
use crate::database::Database;
use crate::json::{self, Fields};
use crate::row;

const LEGACY_FILE: &str = "cron/jobs.json";

pub fn bring(folder: &Folder, shared: Option<&Database>, intake: &Intake, runtime: &Handle) {
    let stored = shared.and_then(|db| {
        folder.attempt(SHARED_DATABASE, db.select::<(String,)>("job_json", "cron_jobs", "", []))
    });
    let stored =
        stored.into_iter().flatten().map(|(text,)| (SHARED_DATABASE, json::parse(&text).unwrap_or_default()));
    let legacy: Option<Vec<Value>> = folder.json::<Value>(LEGACY_FILE).and_then(|file| file.word("jobs"));
    let jobs = stored.chain(legacy.into_iter().flatten().map(|job| (LEGACY_FILE, job)));
    // Its heartbeat and its upkeep are jobs too, which mean nothing here.
    for (path, job) in jobs.filter(|(_, job): &(_, Value)| job.text("declarationKey").is_none()) {
        let name = job.text("name").unwrap_or("Unnamed");
        let id = job.text("id").or(job.text("jobId")).unwrap_or(name);
        let brought = fields(&job, name, &intake.source)
            .and_then(|fields| runtime.block_on(intake.schedule(id.into(), fields)));
        folder.attempt(path, brought.map_err(|error| error.at(format_args!("the schedule {name:?}"))));
    }
}

fn fields(job: &Value, name: &str, source: &str) -> Result<JobFields> {
    let unknown =
        |part: &str| Error::invalid(format!("there is no {part} of the kind {} here", job[part]["kind"]));
    let agent = job.text("agentId");
    let session = job.text("sessionTarget").and_then(|target| match target {
        "current" => job.text("sessionKey"),
        _ => target.strip_prefix("session:"),
    });
    let session = session.map(|key| row::key(key, agent, source)).transpose()?;
    Ok(JobFields {
        name: Some(format!("{name:.80}")),
        description: job.text("description").map(|text| format!("{text:.1000}")),
        agent_id: agent.map(Into::into),
        delete_after_run: job["deleteAfterRun"].as_bool(),
        schedule: Some(schedule(&job["schedule"]).ok_or_else(|| unknown("schedule"))?),
        payload: Some(payload(&job["payload"]).ok_or_else(|| unknown("payload"))?),
        // One that ran in OpenClaw's main session gets its own, since our main session is another conversation.
        session_target: session.map(|key| format!("session:{key}")),
        ..JobFields::default()
    })
}

fn schedule(theirs: &Value) -> Option<Schedule> {
    Some(match theirs.text("kind")? {
        "at" => Schedule::At {
            at: jiff::Timestamp::from_millisecond(theirs.time("at").or(theirs.time("atMs"))?)
                .ok()?
                .to_string(),
        },
        "every" => {
            Schedule::Every { every_ms: theirs["everyMs"].as_i64()?, anchor_ms: theirs["anchorMs"].as_i64() }
        }
        "cron" => Schedule::Cron { expr: theirs.word("expr")?, tz: theirs.text("tz").map(Into::into) },
        _ => return None,
    })
}

fn payload(theirs: &Value) -> Option<Payload> {
    Some(match theirs.text("kind")? {
        "systemEvent" => Payload::SystemEvent { text: theirs.word("text")? },
        "agentTurn" => Payload::AgentTurn {
            message: theirs.word("message")?,
            model: theirs.text("model").map(Into::into),
            thinking: theirs.text("thinking").map(Into::into),
            timeout_seconds: theirs.word("timeoutSeconds").filter(|&seconds| seconds > 0),
        },
        _ => return None,
    })
}

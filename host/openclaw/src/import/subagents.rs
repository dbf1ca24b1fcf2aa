//! The register of subagent runs, which knows each one's task and outcome even when its session is gone.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use pegboard_core::session::SessionKey;
use pegboard_ops::sources::{OutsideRun, OutsideSession};
use pegboard_protocol::chat::{Message, MessageKind, RunStatus, Speaker};
use pegboard_protocol::{Error, Result};
use serde_json::Value;

use super::folder::Folder;
use super::inventory::{Planned, SHARED_DATABASE};
use crate::database::Database;
use crate::json::{self, Fields};
use crate::{message, row};

pub fn add_runs(
    folder: &Folder,
    shared: Option<&Database>,
    agents: &[String],
    source: &str,
    plan: &mut HashMap<SessionKey, Planned>,
) {
    let mut runs = Vec::<(PathBuf, Value)>::new();
    let homes =
        [PathBuf::new()].into_iter().chain(agents.iter().map(|agent| Path::new("agents").join(agent)));
    for path in homes.map(|home| home.join("subagents/runs.json")) {
        match folder.json::<Value>(&path).map(|mut file| file.take_field("runs")) {
            Some(Value::Object(by_id)) => runs.extend(by_id.into_values().map(|run| (path.clone(), run))),
            Some(Value::Array(list)) => runs.extend(list.into_iter().map(|run| (path.clone(), run))),
            Some(_) => folder.problem(&path, "it has no \"runs\""),
            None => {}
        }
    }
    let stored = shared.and_then(|db| {
        folder.attempt(SHARED_DATABASE, db.select::<(String,)>("payload_json", "subagent_runs", "", []))
    });
    for (text,) in stored.unwrap_or_default() {
        runs.push((SHARED_DATABASE.into(), json::parse(&text).unwrap_or_default()));
    }
    // The last word on a session is its latest run's, and of two copies of that the one that has ended.
    runs.sort_by_key(|(_, run)| (run.time("createdAt"), execution(run).time("endedAt")));
    let mut stated = HashMap::new();
    for (path, run) in runs {
        folder.attempt(path, add_run(&run, source, plan, &mut stated));
    }
}

fn execution(run: &Value) -> &Value {
    Some(&run["execution"]).filter(|it| it.is_object() && run.get("endedAt").is_none()).unwrap_or(run)
}

fn add_run(
    run: &Value,
    source: &str,
    plan: &mut HashMap<SessionKey, Planned>,
    stated: &mut HashMap<SessionKey, Option<OutsideRun>>,
) -> Result<()> {
    let (id, execution) = (run.text("runId"), execution(run));
    let child = run.text("childSessionKey");
    let child = child.ok_or_else(|| {
        Error::invalid(format!("the run {} names no session", id.unwrap_or("without an id")))
    })?;
    let key = row::key(child, None, source)?;
    let (started_at, ended_at) =
        (execution.time("startedAt").or(run.time("createdAt")), execution.time("endedAt"));
    let outcome = &execution["outcome"];
    let status = match ended_at.map(|_| row::status(outcome.text("status").unwrap_or("unknown"))) {
        None => RunStatus::Running,
        Some(RunStatus::Running) => RunStatus::Interrupted,
        Some(RunStatus::Failed) if run["endedReason"] == "subagent-killed" => RunStatus::Killed,
        Some(status) => status,
    };
    let error = outcome.text("error");

    let Planned { session, transcripts, stand_in, .. } =
        plan.entry(key.clone()).or_insert_with(|| Planned::new(key.clone(), OutsideSession::default()));
    let parent =
        run.text("requesterSessionKey").and_then(|parent| row::key(parent, Some(key.agent()), source).ok());
    session.parent = session.parent.take().or(parent.filter(|parent| *parent != key).map(Into::into));
    session.spawn_depth = session.spawn_depth.max(1);
    session.title = session.title.take().or(run.text("label").or(run.text("task")).map(row::title));
    session.model = session.model.take().or(run.text("model").map(row::title));
    session.created_at = session.created_at.or(started_at);
    session.updated_at = session.updated_at.max(ended_at.or(started_at).unwrap_or(0));
    // The session's own entry knows better if it saw the end, or a later run.
    let own = stated.entry(key).or_insert_with(|| session.run.clone()).clone();
    let own =
        own.filter(|own| ended_at.map_or(own.ended_at >= started_at, |ended| own.started_at > Some(ended)));
    let (id, failure) = (id.map(Into::into), error.map(Into::into));
    session.run = own.or(Some(OutsideRun { status, id, started_at, ended_at, error: failure }));

    if let Some(ended_at) = ended_at.filter(|_| transcripts.is_empty()) {
        let task =
            run.text("task").map(|task| Message::of_text(Speaker::User, task).from(MessageKind::Task, None));
        let answer = run["completion"].text("resultText").or(run.text("frozenResultText"));
        let parts = [
            ("task", task, started_at.unwrap_or(ended_at)),
            ("answer", answer.map(|text| Message::of_text(Speaker::Assistant, text)), ended_at),
            ("outcome", error.map(|why| message::outcome(status, Some(why))), ended_at),
        ];
        *stand_in =
            parts.into_iter().filter_map(|(id, part, at)| Some(message::stamped(part?, id, at))).collect();
    }
    Ok(())
}

//! `exec`: a shell command that gets none of the gateway's secrets and leaves nothing running.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use parking_lot::Mutex;
use pegboard_ops::{Question, Turn};
use pegboard_protocol::approvals::Deed;
use pegboard_protocol::plugins::Effect;
use pegboard_protocol::{Error, Result, parse_value, require};
use serde::Deserialize;
use serde_json::Value;
use tokio::process::Command;
use tokio::time::timeout;

use super::MAX_OUTPUT_BYTES;
use crate::excerpt::Excerpt;
use pegboard_runtime::process::{Group, drain, ending, harmless_variables, with_last_output};

const USUAL_SECONDS: u64 = 120;
const MAX_SECONDS: u64 = 1_800;
const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["/bin/sh", "-c"] };

#[derive(Deserialize)]
struct Args {
    command: String,
    timeout: Option<u64>,
}

pub async fn run(turn: &Turn, folder: &Path, args: &Value) -> Result<String> {
    let Args { command, timeout: seconds } = parse_value(args)?;
    let seconds = seconds.filter(|&seconds| seconds > 0).unwrap_or(USUAL_SECONDS);
    require!(!command.trim().is_empty(), "command is empty");
    require!(seconds <= MAX_SECONDS, "timeout is in seconds, and at most {MAX_SECONDS}");
    let deed = Some(Deed::Command { command: command.clone(), folder: folder.display().to_string() });
    turn.call.permit_deed(Question { agent: None, tool: "exec", effect: Effect::Exec, args, deed }).await?;

    let mut shell = Command::new(SHELL[0]);
    shell.args([SHELL[1], &command]).current_dir(folder);
    shell.env_clear().envs(harmless_variables());
    let mut group = Group::spawn(shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()))
        .map_err(|cause| Error::unavailable(format!("the command could not be started: {cause}")))?;

    let output = Mutex::new(Excerpt::new(MAX_OUTPUT_BYTES));
    let keep = |bytes: &[u8]| {
        output.lock().push(bytes);
        turn.progress();
    };
    let (stdout, stderr) = (group.child.stdout.take(), group.child.stderr.take());
    let life = async move { timeout(Duration::from_secs(seconds), group.wait()).await };
    let ended =
        with_last_output(life, async { tokio::join!(drain(stdout, keep), drain(stderr, keep)) }).await;

    let output = output.lock().to_string();
    let failure = match ended {
        Ok(Ok(status)) if status.success() && output.is_empty() => return Ok("[No output.]".into()),
        Ok(Ok(status)) if status.success() => return Ok(output),
        Ok(Ok(status)) => ending(status),
        Ok(Err(cause)) => format!("was lost: {cause}"),
        Err(_) => format!("timed out after {seconds} s and was killed"),
    };
    Err(Error::unavailable(format!("The command {failure}.\n{output}").trim_end()))
}

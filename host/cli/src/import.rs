//! `pegboard import openclaw`

use std::collections::HashSet;
use std::io::{IsTerminal, stderr};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pegboard_core::text::{counted, one_line};
use pegboard_openclaw::{canvas_root, default_folder, fingerprint};
use pegboard_protocol::Nothing;
use pegboard_protocol::sources::{ImportProgress, ImportReport, ImportSource, SourceList};
use tokio::time::sleep;

use crate::door::Door;
use crate::settings::Flags;
use crate::terminal::print_json;

const LOOK_EVERY: Duration = Duration::from_millis(500);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Copy an OpenClaw's sessions, subagent runs, boards, canvas documents and schedules
    ///
    /// It writes nothing in that folder, and can be repeated: only what is new comes in.
    Openclaw {
        /// Its state folder [default: ~/.openclaw]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
        /// What to call it here [default: openclaw]
        #[arg(long)]
        name: Option<String>,
        /// Say what would come in, and change nothing
        #[arg(long)]
        dry_run: bool,
        /// Go on importing as the files change
        #[arg(long, conflicts_with_all = ["dry_run", "json"])]
        watch: bool,
        #[arg(long)]
        json: bool,
    },
}

pub async fn run(
    Command::Openclaw { folder, name, dry_run, watch, json }: Command,
    flags: &Flags,
) -> Result<()> {
    let folder =
        std::path::absolute(folder.or_else(default_folder).context("give OpenClaw's state folder")?)?;
    ensure!(folder.is_dir(), "there is no folder {}; give OpenClaw's state folder", folder.display());
    let ours = std::path::absolute(flags.state_dir()?)?.ancestors().find_map(|it| it.canonicalize().ok());
    ensure!(
        !ours.unwrap_or_default().starts_with(folder.canonicalize()?),
        "our state folder is inside {}, where nothing may be written; give another --state-dir",
        folder.display()
    );
    if watch {
        return follow(&folder).await;
    }
    // Found here, since `~` and `${NAME}` mean what they do to the person who asks.
    let root = canvas_root(&folder);
    let request = ImportSource {
        folder: folder.to_str().context("the folder's path is not UTF-8")?.into(),
        name,
        canvas_root: root.clone().ok().flatten().map(|root| root.display().to_string()),
        dry_run: Some(dry_run),
    };
    let door = Door::open(flags, dry_run).await?;
    let outcome = tokio::select! {
        report = door.call::<ImportReport>("sources.import", &request) => report,
        never = show_progress(&door) => never,
    };
    if stderr().is_terminal() {
        eprint!("\r\x1b[K");
    }
    let mut report = outcome?;
    report
        .problems
        .extend(root.err().map(|error| format!("{error}; so no retired canvas root was looked for")));
    if json {
        return print_json(&report);
    }
    print_remarks(&report, &mut HashSet::new());
    println!(
        "{}",
        summary(&report, dry_run).unwrap_or_else(|| format!("Nothing is new in {}.", report.source))
    );
    Ok(())
}

/// Each pass is a process of its own, so that between two the state folder is free for a gateway to start on.
async fn follow(folder: &Path) -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).filter(|argument| argument != "--watch").collect();
    let (mut imported, mut said) = (None, HashSet::new());
    loop {
        let state = fingerprint(folder, canvas_root(folder).ok().flatten().as_deref());
        if imported != Some(state) {
            let mut pass = tokio::process::Command::new(std::env::current_exe()?);
            pass.args(&arguments).arg("--json").stdout(Stdio::piped()).kill_on_drop(true);
            let output = pass.spawn()?.wait_with_output().await?;
            ensure!(output.status.success() || imported.is_some(), "the import failed");
            let Ok(report) = serde_json::from_slice::<ImportReport>(&output.stdout) else {
                // It has said why. The gateway may be restarting.
                sleep(10 * LOOK_EVERY).await;
                continue;
            };
            print_remarks(&report, &mut said);
            summary(&report, false).inspect(|summary| println!("{summary}"));
            if imported.replace(state).is_none() {
                println!("Watching {}. Stop with Ctrl-C.", folder.display());
            }
        }
        sleep(LOOK_EVERY).await;
    }
}

async fn show_progress<Never>(door: &Door) -> Never {
    let mut shown = None;
    loop {
        sleep(LOOK_EVERY).await;
        let list = door.call::<SourceList>("sources.list", &Nothing {}).await;
        let Some(ImportProgress { read_bytes, total_bytes }) = list.ok().and_then(|list| list.importing)
        else {
            continue;
        };
        let percent = read_bytes * 100 / total_bytes.max(1);
        let line =
            format!("Importing: {percent}% ({} of {} MB)", read_bytes / 1_000_000, total_bytes / 1_000_000);
        if stderr().is_terminal() {
            eprint!("\r\x1b[K{line}");
        } else if shown.replace(percent / 10) != Some(percent / 10) {
            eprintln!("{line}");
        }
    }
}

fn print_remarks(report: &ImportReport, said: &mut HashSet<String>) {
    for (label, remarks) in [("note", &report.notes), ("problem", &report.problems)] {
        for remark in remarks.iter().filter(|remark| said.insert(remark.to_string())) {
            println!("{label}: {}", one_line(remark));
        }
    }
}

/// `None` if nothing was new.
fn summary(report: &ImportReport, is_dry_run: bool) -> Option<String> {
    let counts = [
        (report.sessions, "session"),
        (report.messages, "message"),
        (report.subagent_runs, "subagent run"),
        (report.widgets, "widget"),
        (report.documents, "canvas document"),
        (report.schedules, "schedule"),
    ];
    let new = counts.into_iter().filter(|&(count, _)| count > 0);
    let parts: Vec<_> = new.map(|(count, noun)| counted(count, noun)).collect();
    let verb = if is_dry_run { "Would import" } else { "Imported" };
    let off = if report.schedules > 0 { " Schedules arrive switched off." } else { "" };
    (!parts.is_empty()).then(|| format!("{verb} from {}: {}.{off}", report.source, parts.join(", ")))
}

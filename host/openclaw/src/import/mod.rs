//! Importing a state folder. One thread reads and converts, while the store's writer takes the batch before.

mod boards;
mod branch;
mod documents;
mod folder;
mod inventory;
mod lines;
mod schedules;
mod sink;
mod subagents;
mod transcript;

use std::path::Path;
use std::sync::Arc;

pub use folder::fingerprint;
use pegboard_core::now_ms;
use pegboard_ops::sources::Piece;
use pegboard_ops::{Caller, Ops};
use pegboard_protocol::chat::RunStatus;
use pegboard_protocol::sources::{ImportReport, ImportSource};
use pegboard_protocol::{Error, Result, require};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use self::documents::Documents;
use self::folder::Folder;
use self::inventory::{Inventory, Planned};
use self::sink::Sink;

/// A run that has been silent in the files for so long died with its gateway.
const LONG_DEAD_MS: i64 = 24 * 3_600_000;

pub async fn run(ops: Arc<Ops>, caller: Caller, request: ImportSource) -> Result<ImportReport> {
    let (runtime, stop) = (Handle::current(), CancellationToken::new());
    let _stop_if_dropped = stop.clone().drop_guard();
    let reading = tokio::task::spawn_blocking(move || {
        let report = read(&ops, &caller, request, runtime, stop);
        ops.set_import_progress(None);
        report
    });
    reading.await.map_err(|error| Error::unavailable(format!("the import failed: {error}")))?
}

fn read(
    ops: &Arc<Ops>,
    caller: &Caller,
    mut request: ImportSource,
    runtime: Handle,
    stop: CancellationToken,
) -> Result<ImportReport> {
    let folder = Folder::open(Path::new(&request.folder))?;
    require!(
        folder.is_state(),
        "{} is not an OpenClaw state folder: it has no agents folder and no openclaw.json. That is usually ~/.openclaw",
        request.folder
    );
    request.folder = folder.root.display().to_string();
    let inventory = Inventory::take(&folder);
    let documents = Documents::find(&folder, request.canvas_root.take());
    let intake = runtime.block_on(ops.begin_import(request, inventory.transcript_ids()))?;
    let plan = inventory.plan(&folder, &intake)?;
    let total_bytes = plan.iter().flat_map(|session| &session.transcripts).map(|it| it.bytes).sum();
    let mut sink = Sink::new(ops.clone(), intake.clone(), runtime.clone(), stop, total_bytes, documents);
    for session in plan {
        bring(&folder, &mut sink, session)?;
    }
    sink.finish(&folder)?;
    for (name, db) in &inventory.databases {
        folder.attempt(name, boards::bring(db, name, &folder, &intake, caller, &runtime));
    }
    schedules::bring(&folder, inventory.shared.as_ref(), &intake, &runtime);
    folder.report_to(&intake);
    Ok(intake.report())
}

fn bring(
    folder: &Folder,
    sink: &mut Sink,
    Planned { key, mut session, transcripts, stand_in }: Planned,
) -> Result<()> {
    // How its run stands is told last, when the transcript has been read and can say if the entry does not.
    let stated = session.run.take();
    let (mut evident, mut last_at) = (None, session.updated_at);
    for transcript in &transcripts {
        let ending = transcript::read(folder, sink, &key, &session, transcript)?;
        (evident, last_at) = (ending.run.or(evident), last_at.max(ending.at));
    }
    session.run = stated.or(evident);
    if let Some(run) = session.run.as_mut().filter(|run| run.status == RunStatus::Running)
        && now_ms() - last_at > LONG_DEAD_MS
    {
        (run.status, run.ended_at) = (RunStatus::Interrupted, Some(last_at));
    }
    sink.add(folder, Piece { messages: stand_in, is_stand_in: true, ..Piece::new(key, session) }, 0)
}

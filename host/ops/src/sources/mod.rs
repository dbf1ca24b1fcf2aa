//! Sources: other gateways, attached or imported, whose sessions appear here under keys of their own.

mod boards;
mod intake;
mod mirror;
mod runs;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

pub use boards::{OutsideBoard, OutsideWidget};
use futures_util::future::BoxFuture;
pub use intake::{Intake, Way};
pub use mirror::{Bookmark, OutsideRun, OutsideSession, Piece};
use parking_lot::Mutex;
use pegboard_core::credentials::new_secret;
use pegboard_core::now_ms;
use pegboard_core::session::SessionKey;
use pegboard_core::sources::{self, Item, Saved};
use pegboard_core::text::{listed, quoted};
use pegboard_protocol::access::Scope;
use pegboard_protocol::sources::*;
use pegboard_protocol::{Error, ErrorCode, Nothing, Result, require};
pub(crate) use runs::{forward_abort, forward_reset, forward_send, with_calls_paired};
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use crate::hub::Audience;
use crate::{Caller, Ops};

const FIRST_NAME: &str = "openclaw";

/// What speaks a source's protocol and reads its files.
pub trait Outside: Send + Sync {
    /// Connects once, and returns the ids of the transcripts that it has.
    fn probe(&self, dial: Dial) -> BoxFuture<'static, Result<Vec<String>>>;

    /// Copies its sessions into the intake, reconnecting, until the future is dropped.
    fn follow(&self, dial: Dial, intake: Intake) -> (Arc<dyn Remote>, BoxFuture<'static, ()>);

    fn import(
        &self,
        ops: Arc<Ops>,
        caller: Caller,
        request: ImportSource,
    ) -> BoxFuture<'static, Result<ImportReport>>;
}

pub trait Remote: Send + Sync {
    /// Without `as_admin`, the source is told that a mere writer asks.
    fn call(&self, method: &'static str, params: Value, as_admin: bool) -> BoxFuture<'_, Result<Value>>;
}

#[derive(Clone)]
pub struct Dial {
    pub to: AttachSource,
    /// A secret that is the same each time, from which to make a device's key if `to` has none.
    pub own_secret: String,
}

#[derive(Default)]
pub struct Sources {
    outside: OnceLock<Box<dyn Outside>>,
    attached: Mutex<HashMap<String, Attached>>,
    /// Held through an import, and through an attach or a detach.
    import_turn: tokio::sync::Mutex<()>,
    attach_turn: tokio::sync::Mutex<()>,
    importing: Mutex<Option<ImportProgress>>,
}

struct Attached {
    state: SourceState,
    problem: Option<String>,
    remote: Arc<dyn Remote>,
    following: JoinHandle<()>,
}

pub async fn list(ops: &Arc<Ops>, _: &Caller, _: Nothing) -> Result<SourceList> {
    let sources = ops.store.read_now(sources::all)?.into_iter().map(|saved| ops.describe_source(saved));
    Ok(SourceList { sources: sources.collect(), importing: *ops.sources.importing.lock() })
}

/// Nothing is saved unless the source lets us in, or is only waiting for someone to approve us.
pub async fn attach(ops: &Arc<Ops>, caller: &Caller, request: AttachSource) -> Result<Source> {
    caller.require_person("attach a source")?;
    let _turn = ops.sources.attach_turn.lock().await;
    let dial = ops.dial(request.clone()).await?;
    let (transcripts, waiting) = match ops.outside()?.probe(dial.clone()).await {
        Err(error) if error.code == ErrorCode::NotPaired => (Vec::new(), Some(error.message)),
        transcripts => (transcripts?, None),
    };
    let url = request.url.clone();
    let name = ops.name_source(request.name.clone(), transcripts, url.clone(), |saved| &saved.url).await?;
    let owned = name.clone();
    let save = move |saved: &mut Saved| (saved.url, saved.attachment) = (Some(url), Some(request));
    ops.store.write(move |tx| sources::update(tx, &owned, save)).await?;
    let state = if waiting.is_some() { SourceState::Pairing } else { SourceState::Syncing };
    ops.follow_source(&name, dial, state, waiting)?;
    ops.sources_changed();
    Ok(ops.describe_source(ops.saved_source(&name)?))
}

/// Forgets its credentials. Its sessions stay.
pub async fn detach(ops: &Arc<Ops>, caller: &Caller, SourceRef { name }: SourceRef) -> Result<Source> {
    caller.require_person("detach a source")?;
    let _turn = ops.sources.attach_turn.lock().await;
    let was_attached = ops.saved_source(&name)?.attachment.is_some();
    let attached = ops.sources.attached.lock().remove(&name);
    if let Some(Attached { following, .. }) = attached {
        following.abort();
        let _ = following.await;
    }
    if was_attached {
        let owned = name.clone();
        ops.store.write(move |tx| sources::update(tx, &owned, |saved| saved.attachment = None)).await?;
        ops.lose_runs(name.clone()).await?;
        ops.sources_changed();
    }
    Ok(ops.describe_source(ops.saved_source(&name)?))
}

pub async fn import(ops: &Arc<Ops>, caller: &Caller, request: ImportSource) -> Result<ImportReport> {
    caller.require_person("import")?;
    let _turn = ops.sources.import_turn.lock().await;
    ops.outside()?.import(ops.clone(), caller.clone(), request).await
}

impl Ops {
    pub fn reach_sources_with(&self, outside: impl Outside + 'static) {
        self.sources.outside.get_or_init(|| Box::new(outside));
    }

    /// Takes up the sources that were attached when the gateway last ran.
    pub async fn follow_sources(self: &Arc<Self>) -> Result<()> {
        for Saved { name, attachment, .. } in self.store.read_now(sources::all)? {
            if let Some(attachment) = attachment {
                self.follow_source(&name, self.dial(attachment).await?, SourceState::Connecting, None)?;
            }
        }
        Ok(())
    }

    /// Names the source of a folder that holds these transcripts, and unless it is a dry run saves it.
    pub async fn begin_import(
        self: &Arc<Self>,
        request: ImportSource,
        transcripts: Vec<String>,
    ) -> Result<Intake> {
        let ImportSource { folder, name, dry_run, .. } = request;
        let name = self.name_source(name, transcripts, folder.clone(), |saved| &saved.folder).await?;
        if dry_run == Some(true) {
            return Ok(Intake::new(self, name, Way::DryRun));
        }
        let owned = name.clone();
        let save =
            move |saved: &mut Saved| (saved.folder, saved.imported_at) = (Some(folder), Some(now_ms()));
        self.store.write(move |tx| sources::update(tx, &owned, save)).await?;
        Ok(Intake::new(self, name, Way::Import))
    }

    /// `None` once the import is over.
    pub fn set_import_progress(&self, progress: Option<ImportProgress>) {
        let percent = |progress: ImportProgress| progress.read_bytes * 100 / progress.total_bytes.max(1);
        let before = std::mem::replace(&mut *self.sources.importing.lock(), progress);
        if before.map(percent) != progress.map(percent) {
            self.sources_changed();
        }
    }

    /// The source that runs this session, if it is attached.
    pub(crate) fn remote_of(&self, key: &SessionKey) -> Option<Arc<dyn Remote>> {
        let source = key.source()?;
        Some(self.sources.attached.lock().get(source)?.remote.clone())
    }

    /// An OpenClaw is known by its transcripts, so that attaching it and importing it, even from a copy,
    /// meet in one source, while two different ones never do.
    async fn name_source(
        &self,
        given: Option<String>,
        transcripts: Vec<String>,
        place: String,
        place_of: fn(&Saved) -> &Option<String>,
    ) -> Result<String> {
        if let Some(name) = given {
            let is_plain = name.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'-');
            require!(
                is_plain && (1..=32).contains(&name.len()),
                "name: {} must be 1 to 32 lower-case letters, digits and '-'",
                quoted(&name)
            );
            return Ok(name);
        }
        let find = self.store.read(move |db| {
            let known = sources::all(db)?;
            for Saved { name, .. } in &known {
                for id in &transcripts {
                    if sources::receipt::<Value>(db, name, Item::Transcript(id))?.is_some() {
                        return Ok(name.clone());
                    }
                }
            }
            if let Some(same) = known.iter().find(|saved| place_of(saved).as_ref() == Some(&place)) {
                return Ok(same.name.clone());
            }
            let mut names =
                (1..).map(|n| if n == 1 { FIRST_NAME.into() } else { format!("{FIRST_NAME}-{n}") });
            Ok(names.find(|name: &String| known.iter().all(|saved| saved.name != *name)).unwrap_or_default())
        });
        find.await
    }

    async fn dial(&self, to: AttachSource) -> Result<Dial> {
        // Start-up must not need a write, which the disk may refuse.
        if let Some(own_secret) = self.store.read_now(|db| sources::receipt(db, "", Item::OwnDevice))? {
            return Ok(Dial { to, own_secret });
        }
        let secret = self.store.write(|tx| {
            let secret = sources::receipt(tx, "", Item::OwnDevice)?.unwrap_or_else(new_secret);
            sources::keep_receipt(tx, "", Item::OwnDevice, &secret).map(|()| secret)
        });
        Ok(Dial { to, own_secret: secret.await? })
    }

    fn follow_source(
        self: &Arc<Self>,
        name: &str,
        dial: Dial,
        state: SourceState,
        problem: Option<String>,
    ) -> Result<()> {
        let (remote, work) = self.outside()?.follow(dial, Intake::new(self, name.into(), Way::Live));
        let mut attached = self.sources.attached.lock();
        let new = Attached { state, problem, remote, following: tokio::spawn(work) };
        if let Some(old) = attached.insert(name.into(), new) {
            old.following.abort();
        }
        Ok(())
    }

    fn set_source_state(&self, name: &str, state: SourceState, problem: Option<String>) {
        let mut attached = self.sources.attached.lock();
        if let Some(source) = attached.get_mut(name).filter(|it| (it.state, &it.problem) != (state, &problem))
        {
            (source.state, source.problem) = (state, problem);
            drop(attached);
            self.sources_changed();
        }
    }

    fn saved_source(&self, name: &str) -> Result<Saved> {
        let known = self.store.read_now(sources::all)?;
        known.iter().find(|saved| saved.name == name).cloned().ok_or_else(|| {
            let names = listed(known.iter().map(|saved| saved.name.as_str()));
            Error::invalid(format!("there is no source {}; the sources are: {names}", quoted(name)))
        })
    }

    fn describe_source(&self, Saved { name, url, folder, imported_at, attachment }: Saved) -> Source {
        let unfollowed = if attachment.is_some() { SourceState::Offline } else { SourceState::Detached };
        let attached = self.sources.attached.lock();
        let (state, problem) =
            attached.get(&name).map_or((unfollowed, None), |it| (it.state, it.problem.clone()));
        Source { name, state, problem, url, folder, imported_at }
    }

    fn outside(&self) -> Result<&dyn Outside> {
        self.sources
            .outside
            .get()
            .map(Box::as_ref)
            .ok_or_else(|| Error::unavailable("the gateway is starting"))
    }

    fn sources_changed(&self) {
        self.hub.emit(Audience::Holders(Scope::Read), "sources.changed", &json!({}));
    }
}

//! Gathers what is read into batches, and keeps one on its way to the store while the next is read.

use std::sync::Arc;

use pegboard_core::session::SessionKey;
use pegboard_ops::Ops;
use pegboard_ops::sources::{Intake, OutsideSession, Piece};
use pegboard_protocol::chat::Preview;
use pegboard_protocol::sources::ImportProgress;
use pegboard_protocol::{Error, Result};
use tokio::runtime::Handle;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::documents::Documents;
use super::folder::Folder;
use crate::message;

/// Enough to share each sync among thousands of messages, and little enough that other writes hardly wait.
pub const BATCH_BYTES: usize = 4 * 1024 * 1024;
const BATCH_PIECES: usize = 400;

pub struct Sink {
    ops: Arc<Ops>,
    pub intake: Intake,
    runtime: Handle,
    stop: CancellationToken,
    documents: Documents,
    pieces: Vec<Piece>,
    bytes: usize,
    storing: Option<JoinHandle<Result<()>>>,
    pub read_bytes: u64,
    total_bytes: u64,
}

impl Sink {
    pub fn new(
        ops: Arc<Ops>,
        intake: Intake,
        runtime: Handle,
        stop: CancellationToken,
        total_bytes: u64,
        documents: Documents,
    ) -> Self {
        Self {
            ops,
            intake,
            runtime,
            stop,
            documents,
            pieces: Vec::new(),
            bytes: 0,
            storing: None,
            read_bytes: 0,
            total_bytes,
        }
    }

    /// The documents that its messages show go with it. `bytes` is how much was read to make it.
    pub fn add(&mut self, folder: &Folder, piece: Piece, bytes: usize) -> Result<()> {
        self.read_bytes += bytes as u64;
        for preview in message::previews(&piece.messages) {
            if let Some((document, _)) = self.documents.take(folder, &self.intake, &preview.view_id)? {
                let (bytes, carrier) =
                    (document.body.len(), Piece::new(piece.key.clone(), piece.session.clone()));
                self.push(Piece { documents: vec![document], ..carrier }, bytes)?;
            }
        }
        self.push(piece, bytes)
    }

    /// The documents that no transcript shows get a session of their own.
    pub fn finish(mut self, folder: &Folder) -> Result<()> {
        let key = SessionKey::parse("canvas-documents", None)?.from_source(&self.intake.source)?;
        let session = OutsideSession { title: Some("Canvas documents".into()), ..OutsideSession::default() };
        for id in self.documents.remaining() {
            if let Some((document, at)) = self.documents.take(folder, &self.intake, &id)? {
                let preview =
                    Preview { view_id: id.clone(), title: document.title.clone(), board_widget_name: None };
                let (messages, bytes) =
                    (vec![message::stamped(message::showing(preview), &id, at)], document.body.len());
                self.push(
                    Piece { messages, documents: vec![document], ..Piece::new(key.clone(), session.clone()) },
                    bytes,
                )?;
            }
        }
        self.send()?;
        self.settle()
    }

    fn push(&mut self, piece: Piece, bytes: usize) -> Result<()> {
        self.pieces.push(piece);
        self.bytes += bytes;
        if self.bytes >= BATCH_BYTES || self.pieces.len() >= BATCH_PIECES { self.send() } else { Ok(()) }
    }

    fn send(&mut self) -> Result<()> {
        self.settle()?;
        if self.stop.is_cancelled() {
            return Err(Error::unavailable("the import was stopped"));
        }
        let (read_bytes, total_bytes) = (self.read_bytes.min(self.total_bytes), self.total_bytes);
        self.ops.set_import_progress(Some(ImportProgress { read_bytes, total_bytes }));
        self.storing =
            Some(self.runtime.spawn(self.intake.clone().sessions(std::mem::take(&mut self.pieces))));
        self.bytes = 0;
        Ok(())
    }

    fn settle(&mut self) -> Result<()> {
        let Some(storing) = self.storing.take() else { return Ok(()) };
        let outcome = self.runtime.block_on(storing).map_err(|error| error.to_string());
        let outcome = outcome.and_then(|stored| stored.map_err(|error| error.message));
        outcome.map_err(|why| {
            Error::unavailable(format!("{why}. What came in is kept; import again for the rest"))
        })
    }
}

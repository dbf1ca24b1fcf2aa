//! The changes that a session's agent made to files.

use std::sync::Arc;

use pegboard_core::file_edits::{self, Before, Change};
use pegboard_core::session::{self, SessionKey};
use pegboard_protocol::Result;
use pegboard_protocol::files::{FileEdits, FilesChanged};
use pegboard_protocol::sessions::SessionRef;

use crate::hub::Audience;
use crate::{Caller, Ops, ToolCall};

pub async fn list(ops: &Arc<Ops>, _: &Caller, request: SessionRef) -> Result<FileEdits> {
    let session =
        ops.existing_board(&SessionKey::parse(&request.key, request.agent_id.as_deref())?).await?.id;
    Ok(FileEdits { edits: ops.store.read(move |db| file_edits::list(db, session)).await? })
}

impl ToolCall {
    /// The file has changed already, so failing to note that is not the tool's failure.
    pub async fn note_edit(&self, mut change: Change) {
        if let (Before::Text(before), Ok(agents)) = (&mut change.before, self.ops.agents()) {
            [before, &mut change.after].into_iter().for_each(|text| agents.hide_keys(text));
        }
        let key = self.key.clone();
        let noted = self.ops.write(move |_, tx| file_edits::record(tx, session::get(tx, &key)?.id, change));
        if let Err(error) = noted.await {
            tracing::warn!("an edit in {} was not kept for review: {error}", self.key);
        }
        let event = FilesChanged { session_key: self.key.to_string() };
        self.ops.hub.emit(Audience::Readers(&self.key), "files.changed", &event);
    }
}

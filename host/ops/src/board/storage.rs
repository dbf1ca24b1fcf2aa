//! Reading and writing widgets' `localStorage` for the pages that show them.

use std::sync::Arc;

use pegboard_core::board::{Board, storage};
use pegboard_core::session::SessionKey;
use pegboard_protocol::widgets::{Saved, Shelf, StorageChanged, StorageSeed, WriteStorage};
use pegboard_protocol::{Result, require};
use serde_json::{Value, json};

use super::tickets::Holder;
use crate::hub::Audience;
use crate::{Caller, Ops};

pub async fn get(ops: &Arc<Ops>, _: &Caller, shelf: Shelf) -> Result<Saved> {
    let board = ops.board_of(&shelf).await?;
    ops.store.read_now(|db| storage::read_shelf(db, board.id, shelf.born, shelf.granted))
}

pub async fn write(ops: &Arc<Ops>, _: &Caller, request: WriteStorage) -> Result<Value> {
    let board = ops.board_of(&request.shelf).await?;
    ops.write(move |ops, tx| {
        if let Some(revision) = storage::write(tx, &board, &request)? {
            let (ops, WriteStorage { shelf, writer, seq, .. }) = (ops.clone(), request);
            tx.after_commit(move || {
                let event = StorageChanged { shelf, revision, writer, seq };
                ops.hub.emit(Audience::Pages(&board.session_key), "board.storage.changed", &event);
            });
        }
        Ok(json!({ "ok": true }))
    })
    .await
}

impl Ops {
    pub(super) fn storage_seed(&self, Holder { board, widget }: &Holder) -> Result<StorageSeed> {
        let Saved { revision, items, .. } = self.store.read_now(|db| storage::read(db, board.id, widget))?;
        let shelf = Shelf {
            session_key: board.session_key.to_string(),
            board: board.id,
            born: widget.born,
            granted: widget.granted().is_some(),
        };
        Ok(StorageSeed { shelf, revision, items })
    }

    async fn board_of(&self, shelf: &Shelf) -> Result<Arc<Board>> {
        let board = self.existing_board(&SessionKey::parse(&shelf.session_key, None)?).await?;
        require!(board.id == shelf.board, "shelf: its session is gone");
        Ok(board)
    }
}

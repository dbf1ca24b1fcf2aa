//! What lists filter by, as the bits of one column. Sessions with the same bits lie together in an index.

use pegboard_protocol::sessions::BoardFace;

use super::Record;

pub type Traits = u8;

pub const ARCHIVED: Traits = 1;
pub const PINNED: Traits = 2;
pub const SUBAGENT: Traits = 4;
pub const CRON: Traits = 8;
pub const RUNNING: Traits = 16;
pub const HAS_BOARD: Traits = 32;
pub const SHOWS_BOARD: Traits = 64;

pub fn of(record: &Record) -> Traits {
    let all = [
        (ARCHIVED, record.archived_at.is_some()),
        (PINNED, record.pinned_at.is_some()),
        (SUBAGENT, record.activity().spawn_depth > 0),
        (CRON, record.key.is_cron()),
        (RUNNING, record.activity().is_running()),
        (HAS_BOARD, record.has_board),
        (SHOWS_BOARD, record.details.board_face == Some(BoardFace::Dashboard)),
    ];
    all.into_iter().filter_map(|(bit, holds)| holds.then_some(bit)).sum()
}

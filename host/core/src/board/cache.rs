//! The latest committed revision of the boards in use.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicI64;

use hashlink::LinkedHashMap;
use parking_lot::Mutex;

use super::Board;
use crate::session::SessionKey;

const MAX_BYTES: usize = 8 * 1024 * 1024;
const STRIPES: usize = 64;

#[derive(Default)]
pub struct BoardCache {
    state: Mutex<State>,
    /// The bytes that history has gained since its total was last checked.
    pub(super) history_growth: AtomicI64,
}

struct State {
    /// Least recently used first.
    boards: LinkedHashMap<i64, Arc<Board>>,
    ids: HashMap<SessionKey, i64>,
    bytes: usize,
    /// Counts writes, so that a reader can tell whether what it loaded may have been overtaken.
    writes: [u64; STRIPES],
}

impl Default for State {
    fn default() -> Self {
        Self { boards: LinkedHashMap::new(), ids: HashMap::new(), bytes: 0, writes: [0; STRIPES] }
    }
}

impl BoardCache {
    pub fn by_id(&self, id: i64) -> Option<Arc<Board>> {
        self.state.lock().boards.to_back(&id).cloned()
    }

    pub fn by_key(&self, key: &SessionKey) -> Option<Arc<Board>> {
        let mut state = self.state.lock();
        let id = *state.ids.get(key)?;
        state.boards.to_back(&id).cloned()
    }

    /// Returns how many boards it held.
    pub fn clear(&self) -> usize {
        let mut state = self.state.lock();
        let writes = state.writes;
        std::mem::replace(&mut *state, State { writes, ..State::default() }).boards.len()
    }

    /// Taken before a reader loads a board, for `offer`.
    pub fn stamp(&self, id: i64) -> u64 {
        self.state.lock().writes[stripe(id)]
    }

    /// Keeps what a reader loaded, unless a write may have come between.
    pub fn offer(&self, board: Arc<Board>, stamp: u64) {
        let mut state = self.state.lock();
        if state.writes[stripe(board.id)] == stamp {
            state.insert(board);
        }
    }

    /// Called by the writer after a commit, with `None` for a board that is gone.
    pub fn publish(&self, id: i64, board: Option<Arc<Board>>) {
        let mut state = self.state.lock();
        state.writes[stripe(id)] += 1;
        match board {
            Some(board) => state.insert(board),
            None => state.remove(id),
        }
    }
}

impl State {
    fn insert(&mut self, board: Arc<Board>) {
        self.remove(board.id);
        self.bytes += weight(&board);
        self.ids.insert(board.session_key.clone(), board.id);
        self.boards.insert(board.id, board);
        while let Some((&oldest, _)) = self.boards.front().filter(|_| self.bytes > MAX_BYTES) {
            self.remove(oldest);
        }
    }

    fn remove(&mut self, id: i64) {
        if let Some(board) = self.boards.remove(&id) {
            self.bytes -= weight(&board);
            self.ids.remove(&board.session_key);
        }
    }
}

fn stripe(id: i64) -> usize {
    id as usize % STRIPES
}

/// Roughly the memory that a board holds.
fn weight(board: &Board) -> usize {
    let json = board.layout.widgets.iter().flat_map(|widget| [&widget.content.props, &widget.content.report]);
    512 + 768 * board.layout.widgets.len() + json.flatten().map(|json| json.get().len()).sum::<usize>()
}

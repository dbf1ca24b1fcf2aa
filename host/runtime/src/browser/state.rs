//! What is known of a tab at one moment.

use std::collections::{HashSet, VecDeque};

use pegboard_protocol::stream::{PageDialog, Viewport};
use serde::Serialize;
use serde_json::value::RawValue;
use tokio::time::Instant;

const MAX_PAGES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Closed,
    Crashed,
    Hung,
}

pub struct State {
    /// The first page, then its pop-ups. The last is in front.
    pub pages: Vec<Page>,
    /// Each with the session of the page that shows it. The last is answered first.
    pub dialogs: Vec<(String, PageDialog)>,
    pub viewport: Viewport,
    pub viewers: u32,
    pub is_awake: bool,
    pub used: Instant,
    pub events: VecDeque<Heard>,
    pub is_closing: bool,
    pub ending: Option<Ending>,
}

#[derive(Clone, Default)]
pub struct Page {
    pub number: u64,
    pub target: String,
    pub session: String,
    pub url: String,
    pub title: String,
    pub is_loading: bool,
    /// Chromium holds commands back until the next document arrives.
    pub is_navigating: bool,
    /// It still has the blank document that it was made with.
    pub is_new: bool,
    pub failure: Option<String>,
    /// Its failure is not the proxy's, and has yet to get its cause.
    pub is_unexplained: bool,
    pub blocked: Vec<String>,
    /// The ids of the history's entries on each side.
    pub back: Option<i64>,
    pub forward: Option<i64>,
    /// Those that run in another process.
    pub frames: Vec<Frame>,
    /// Of all its frames, in whichever process.
    pub frame_ids: HashSet<String>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    pub session: String,
    pub frame_id: String,
    pub url: String,
    #[serde(skip)]
    pub parent: String,
}

#[derive(Serialize)]
pub struct Heard {
    pub cursor: u64,
    pub method: String,
    pub params: Box<RawValue>,
    pub session: Option<String>,
}

impl State {
    pub fn new(viewport: Viewport) -> Self {
        Self {
            pages: Vec::new(),
            dialogs: Vec::new(),
            viewport,
            viewers: 0,
            is_awake: true,
            used: Instant::now(),
            events: VecDeque::new(),
            is_closing: false,
            ending: None,
        }
    }

    pub fn front(&self) -> Option<&Page> {
        self.pages.last().filter(|_| self.ending.is_none())
    }

    pub fn is_front(&self, session: &str) -> bool {
        self.front().is_some_and(|page| page.session == session)
    }

    /// The page that this session is, or is a frame of.
    pub fn page_mut(&mut self, session: &str) -> Option<&mut Page> {
        self.pages.iter_mut().find(|page| page.session == session || page.has_frame(session))
    }

    pub fn has_frame_id(&self, id: &str) -> bool {
        self.pages.iter().any(|page| page.target == id || page.frame_ids.contains(id))
    }

    pub fn has_room(&self) -> bool {
        self.pages.len() < MAX_PAGES && !self.is_closing && self.ending.is_none()
    }

    pub fn cursor(&self) -> u64 {
        self.events.back().map_or(0, |event| event.cursor)
    }
}

impl Page {
    pub fn has_frame(&self, session: &str) -> bool {
        self.frames.iter().any(|frame| frame.session == session)
    }
}

//! Where the window goes, and where it was for each session.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::folder::Folder;

const FILE: &str = "places.json";
const MAX_SESSIONS: usize = 200;
pub const SMALLEST: (f64, f64) = (200.0, 120.0);
const USUAL: (f64, f64) = (480.0, 420.0);
const GAP: f64 = 16.0;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// What a command asks for.
#[derive(Default, Deserialize)]
pub struct Placement {
    x: Option<f64>,
    y: Option<f64>,
    width: Option<f64>,
    height: Option<f64>,
}

impl Area {
    /// For a session that has no place yet. `scale` is the desktop's units to a CSS pixel.
    pub fn first((x, y): (f64, f64), screens: &[Self], scale: f64) -> Self {
        let (width, height) = (USUAL.0 * scale, USUAL.1 * scale);
        match nearest(screens, x, y) {
            Some(screen) if cfg!(target_os = "macos") => {
                Self { x: screen.x + screen.width - width - GAP, y: screen.y, width, height }
            }
            _ => Self { x: x + GAP, y: y + GAP, width, height },
        }
    }

    pub fn with(self, placement: &Placement) -> Self {
        Self {
            x: placement.x.unwrap_or(self.x),
            y: placement.y.unwrap_or(self.y),
            width: placement.width.unwrap_or(self.width).max(SMALLEST.0),
            height: placement.height.unwrap_or(self.height).max(SMALLEST.1),
        }
    }

    /// Moved, and shrunk if need be, to lie wholly on the nearest screen.
    pub fn on(self, screens: &[Self]) -> Self {
        let Some(screen) = nearest(screens, self.x, self.y) else { return self };
        let (width, height) = (self.width.min(screen.width), self.height.min(screen.height));
        let x = self.x.min(screen.x + screen.width - width).max(screen.x);
        let y = self.y.min(screen.y + screen.height - height).max(screen.y);
        Self { x, y, width, height }
    }
}

fn nearest(screens: &[Area], x: f64, y: f64) -> Option<&Area> {
    let outside = |at: f64, start: f64, length: f64| (start - at).max(at - (start + length - 1.0)).max(0.0);
    let distance = |it: &Area| outside(x, it.x, it.width).hypot(outside(y, it.y, it.height));
    screens.iter().min_by(|one, other| distance(one).total_cmp(&distance(other)))
}

pub struct Places {
    /// The most recent first.
    sessions: Vec<(String, Area)>,
    folder: Folder,
}

impl Places {
    pub fn open(folder: Folder) -> Result<Self> {
        Ok(Self { sessions: folder.read(FILE)?.unwrap_or_default(), folder })
    }

    pub fn of(&self, session: &str) -> Option<Area> {
        self.sessions.iter().find(|(known, _)| known == session).map(|(_, area)| *area)
    }

    pub fn remember(&mut self, session: &str, area: Area) -> Result<()> {
        if self.of(session) == Some(area) {
            return Ok(());
        }
        self.sessions.retain(|(known, _)| known != session);
        self.sessions.insert(0, (session.into(), area));
        self.sessions.truncate(MAX_SESSIONS);
        self.folder.write(FILE, &self.sessions)
    }
}

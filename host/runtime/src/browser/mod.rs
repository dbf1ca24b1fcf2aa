//! The Chromium that the gateway owns, and lends to plugins a tab at a time.
//!
//! `chromium` is one process and `pipe` its DevTools connection. A `tab` follows its pages through
//! `tracking`, and `care` minds it until it ends. All traffic passes `proxy`, which applies `policy`.

mod care;
mod chromium;
pub(crate) mod commands;
mod input;
mod launch;
mod picture;
mod pipe;
mod policy;
mod proxy;
mod socks;
mod state;
mod tab;
mod tabs;
mod tracking;
mod viewer;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::join_all;
use pegboard_core::Store;
use pegboard_protocol::{Error, Result};
use serde::Deserialize;
use tokio::sync::Mutex;

use self::chromium::Chromium;
pub use self::picture::Camera;
use self::pipe::Pipe;
pub use self::policy::{Policy, PrivateOrigin};
pub use self::state::Ending;
pub(crate) use self::tab::Tab;
pub(crate) use self::tabs::{Tabs, ViewChange};
pub use self::viewer::{Sight, Viewer};

const MAX_PROCESSES: usize = 8;

/// The `[browser]` table of config.toml.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    path: Option<PathBuf>,
    allow_private: Vec<PrivateOrigin>,
    /// How long a page or the browser may ignore us before it is replaced.
    hang_ms: NonZeroU64,
}

impl Settings {
    /// The browser that would be started.
    pub fn program(&self) -> Result<PathBuf> {
        launch::find(self.path.as_deref())
    }
}

impl Default for Settings {
    fn default() -> Self {
        let hang_ms = NonZeroU64::new(15_000).expect("it is positive");
        Self { path: None, allow_private: Vec::new(), hang_ms }
    }
}

/// The pipe outlives the handle, and says when the process has gone.
type Started = (Weak<Chromium>, Arc<Pipe>);

pub struct Browsers {
    pub policy: Arc<Policy>,
    program: Option<PathBuf>,
    patience: Duration,
    folder: PathBuf,
    /// By the folder that each keeps its profile in. A process lasts while someone holds it.
    processes: Mutex<HashMap<PathBuf, Started>>,
}

impl Browsers {
    pub fn new(settings: Settings, store: Store, state_dir: &Path, gateway: SocketAddr) -> Self {
        Self {
            policy: Arc::new(Policy::new(settings.allow_private, store, gateway)),
            program: settings.path,
            patience: Duration::from_millis(settings.hang_ms.get()),
            folder: state_dir.join("browser"),
            processes: Mutex::default(),
        }
    }

    /// Where a plugin's profiles are.
    pub(crate) fn profiles_folder(&self, plugin: &str) -> PathBuf {
        self.folder.join("profiles").join(plugin)
    }

    /// The process of this profile, or else the one that all isolated contexts share.
    async fn process(&self, profile: Option<PathBuf>) -> Result<Arc<Chromium>> {
        let folder = profile.unwrap_or_else(|| self.folder.join("isolated"));
        let mut processes = self.processes.lock().await;
        if let Some((process, pipe)) = processes.get(&folder) {
            match process.upgrade().filter(|_| !pipe.ending.is_cancelled()) {
                Some(process) => return Ok(process),
                None => pipe.ended.cancelled().await,
            }
        }
        processes.retain(|_, (_, pipe)| !pipe.ended.is_cancelled());
        if processes.len() >= MAX_PROCESSES {
            let message = format!("{MAX_PROCESSES} browser profiles are running; stop one first");
            return Err(Error::unavailable(message));
        }
        let process = Chromium::start(self, &folder).await?;
        processes.insert(folder, (Arc::downgrade(&process), process.pipe.clone()));
        Ok(process)
    }

    /// Lets each process save its profile before the gateway exits.
    pub async fn close(&self) {
        self.close_within(&self.folder).await;
    }

    pub(crate) async fn close_within(&self, folder: &Path) {
        let Ok(processes) = tokio::time::timeout(chromium::FAREWELL, self.processes.lock()).await else {
            return;
        };
        let within = processes.iter().filter(|(own, _)| own.starts_with(folder));
        join_all(within.map(|(_, (_, pipe))| {
            pipe.ending.cancel();
            pipe.ended.cancelled()
        }))
        .await;
    }
}

//! The files of the panel's own folder.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

const CANVAS_OFF: &str = "canvas-off";

#[derive(Clone)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn open(path: PathBuf) -> Result<Self> {
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&path).with_context(|| format!("cannot create {}", path.display()))?;
        Ok(Self(path))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// No other panel starts while the file is held.
    pub fn claim(&self) -> Result<File> {
        let lock = create_private(&self.path("lock"))?;
        match lock.try_lock() {
            Ok(()) => Ok(lock),
            Err(TryLockError::WouldBlock) => bail!("a panel is already running from {}", self.0.display()),
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {}", self.0.display()))
            }
        }
    }

    pub fn allows_canvas(&self) -> bool {
        !self.path(CANVAS_OFF).exists()
    }

    pub fn allow_canvas(&self, is_allowed: bool) -> Result<()> {
        let path = self.path(CANVAS_OFF);
        match (self.allows_canvas(), is_allowed) {
            (true, false) => create_private(&path).map(drop),
            (false, true) => {
                fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))
            }
            _ => Ok(()),
        }
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let path = self.path(name);
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        serde_json::from_str(text.trim_start_matches('\u{feff}')).with_context(|| {
            format!("{} is damaged; restore it, or delete it to start afresh", path.display())
        })
    }

    /// A crash leaves the old file or the new one.
    pub fn write(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let (path, draft) = (self.path(name), self.path(&format!("{name}.new")));
        let mut file = create_private(&draft)?;
        file.write_all(&serde_json::to_vec_pretty(value)?)
            .and_then(|()| file.sync_all())
            .and_then(|()| fs::rename(&draft, &path))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

fn create_private(path: &Path) -> Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).write(true).truncate(true);
    options.open(path).with_context(|| format!("cannot open {}", path.display()))
}

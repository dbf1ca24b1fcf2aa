//! Machine code that the cache folder would not take. It stays in memory until the folder does.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use parking_lot::Mutex;
use pegboard_core::disk;

use super::compile::{check_ownership, make_private_folder};

/// The contents of each file that is missing.
#[derive(Default)]
pub(crate) struct Unsaved(Mutex<HashMap<PathBuf, Bytes>>);

impl Unsaved {
    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    pub fn get(&self, path: &Path) -> Option<Bytes> {
        self.0.lock().get(path).cloned()
    }

    pub fn keep(&self, path: PathBuf, contents: Bytes) {
        self.0.lock().insert(path, contents);
    }

    pub fn forget(&self, path: &Path) {
        self.0.lock().remove(path);
    }

    pub fn save_all(&self) -> io::Result<()> {
        let files = self.0.lock().clone();
        files.into_iter().try_for_each(|(path, contents)| save(&path, &contents).map(|()| self.forget(&path)))
    }
}

pub(super) fn save(path: &Path, contents: &[u8]) -> io::Result<()> {
    path.parent()
        .map_or(Ok(()), |folder| make_private_folder(folder).and_then(|()| check_ownership(folder)))?;
    disk::replace(path, contents)
}

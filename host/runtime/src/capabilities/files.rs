//! One folder of the plugin's own, open at `/`. WASI keeps paths and links inside it; this keeps its size.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pegboard_core::disk::unusable;
use pegboard_protocol::plugins::LogLevel;
use pegboard_protocol::{Error, Result};
use wasmtime_wasi::FsPerms;

use super::Guest;
use super::wasi::closed_world;
use crate::fault::Fault;
use crate::limits::Limit;
use crate::sandbox::compile::make_private_folder;
use crate::version::blocking;

const MEASURE_EVERY: Duration = Duration::from_millis(50);
/// What a file or folder counts for at least, which bounds their number too.
const ENTRY_BYTES: u64 = 4_096;

impl Guest {
    /// Lends the folder, if it was asked for. The future ends if the call fills the folder past its quota.
    pub async fn open_files(&mut self) -> Result<impl Future<Output = Error> + use<>> {
        let (quota, mut watched) = (self.loan.limits.files_mib, None);
        if let Some(folder) = self.loan.files.clone() {
            make_private_folder(&folder).map_err(|cause| unusable(&folder, cause))?;
            let full = !self.entry.is_read_only() && is_over(folder.clone(), quota).await;
            if full {
                let message =
                    format!("{} is full, and so read-only; {}", folder.display(), quota.named("files_mib"));
                self.loan.log(LogLevel::Warn, &message);
            }
            let writable = !self.entry.is_read_only() && !full;
            let mut wasi = closed_world(&self.loan);
            wasi.preopened_dir(&folder, "/", if writable { FsPerms::ReadWrite } else { FsPerms::ReadOnly })
                .map_err(|cause| Fault::Unavailable.error(format!("cannot open its folder: {cause}")))?;
            self.wasi = Some(wasi.build());
            watched = writable.then_some(folder);
        }
        Ok(overflow(watched, quota))
    }
}

async fn overflow(folder: Option<PathBuf>, quota: Limit) -> Error {
    let Some(folder) = folder else { return std::future::pending().await };
    loop {
        tokio::time::sleep(MEASURE_EVERY).await;
        if is_over(folder.clone(), quota).await {
            return Fault::Files.error(format!("filled its folder; {}", quota.named("files_mib")));
        }
    }
}

/// A folder that cannot be measured, such as one nested past the longest path, counts as full.
async fn is_over(folder: PathBuf, quota: Limit) -> bool {
    blocking(move || Ok(folder_bytes(&folder)))
        .await
        .ok()
        .flatten()
        .is_none_or(|bytes| bytes > quota.mib() as u64)
}

pub(crate) fn folder_bytes(root: &Path) -> Option<u64> {
    let (mut bytes, mut folders) = (0u64, vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        let entries = match fs::read_dir(folder) {
            Err(gone) if gone.kind() == std::io::ErrorKind::NotFound => continue,
            entries => entries.ok()?,
        };
        for entry in entries.flatten() {
            let Ok(about) = entry.metadata() else { continue };
            bytes = bytes.saturating_add(about.len().max(ENTRY_BYTES));
            if about.is_dir() {
                folders.push(entry.path());
            }
        }
    }
    Some(bytes)
}

//! Agents' workspaces, as a person sees them.

pub(crate) mod content;
pub(crate) mod edits;
pub(crate) mod shares;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, File};
use pegboard_protocol::{Error, Result, require};
pub use shares::VOID_LINK;

/// A path in a workspace. It is opened only through the workspace's handle, so no `..` or link leads out.
#[derive(Clone)]
pub struct Place {
    workspace: PathBuf,
    path: PathBuf,
}

impl Place {
    pub fn new(workspace: PathBuf, path: &Path) -> Self {
        Self { path: Path::new(".").join(path.strip_prefix(&workspace).unwrap_or(path)), workspace }
    }

    /// Without a leading `./`.
    pub fn path(&self) -> &Path {
        self.path.strip_prefix(".").unwrap_or(&self.path)
    }

    /// Does blocking work on it, off the request threads. An error names the path.
    pub async fn visit<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Dir, &Path) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let place = self.clone();
        let task = tokio::task::spawn_blocking(move || {
            let dir = Dir::open_ambient_dir(&place.workspace, cap_std::ambient_authority());
            work(&dir.map_err(explain)?, &place.path).map_err(|error| error.at(place.path().display()))
        });
        task.await.map_err(|cause| Error::unavailable(cause.to_string()))?
    }
}

/// Returns it with its size.
pub fn open_file(dir: &Dir, path: &Path) -> Result<(File, u64)> {
    // Opening a pipe would wait for ever.
    let metadata = dir.metadata(path).map_err(explain)?;
    require!(metadata.is_file(), "it is not an ordinary file");
    Ok((dir.open(path).map_err(explain)?, metadata.len()))
}

pub fn explain(cause: io::Error) -> Error {
    Error::invalid(match (cause.kind(), cause.raw_os_error()) {
        (ErrorKind::PermissionDenied, None) => "it is outside the workspace; give a path inside it".into(),
        (ErrorKind::NotFound, _) => "there is no such file; read \".\" to see what there is".into(),
        _ => cause.to_string(),
    })
}

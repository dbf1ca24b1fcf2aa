//! The files of the state folder.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use pegboard_core::credentials::new_secret;
use pegboard_core::disk;
use pegboard_core::text_file::{self, SETTINGS_BYTES};
use pegboard_gateway::{KEY_FILE, Proxy};

use crate::upkeep::restore;

const LOCK: &str = "lock";
const ADDRESS: &str = "address";
const TOKEN: &str = "token";
pub const DATABASE: &str = "pegboard.sqlite";
pub const SIGN_IN_PAGE: &str = "sign-in.html";
/// What belongs to one run of the gateway on one machine, and is made again.
pub const PASSING: [&str; 4] = [LOCK, ADDRESS, SIGN_IN_PAGE, "cache"];

/// Where a gateway serves, or last did.
pub struct Served {
    pub address: SocketAddr,
    pub proxy: Option<Proxy>,
}

/// A state folder that this process alone serves, until it ends.
pub struct Folder {
    pub path: PathBuf,
    _lock: File,
}

impl Folder {
    pub fn claim(path: PathBuf) -> Result<Self> {
        create_private(&path)?;
        let lock = open_private(&path.join(LOCK))?;
        match lock.try_lock() {
            Ok(()) => {
                restore::finish(&path)?;
                disk::sweep(&path, disk::is_draft);
                Ok(Self { path, _lock: lock })
            }
            Err(TryLockError::WouldBlock) => bail!(
                "another gateway is serving {}, or an import is at work there. Open it with `pegboard dashboard`, or give another --state-dir",
                path.display()
            ),
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {}", path.display()))
            }
        }
    }

    /// The kept token, made on first use.
    pub fn token(&self) -> Result<String> {
        if let Some(token) = token(&self.path)? {
            return Ok(token);
        }
        let (token, path) = (new_secret(), self.path.join(TOKEN));
        disk::replace(&path, format!("{token}\n").as_bytes())
            .map_err(|cause| disk::unusable(&path, cause))?;
        Ok(token)
    }

    /// Created private here, since SQLite would let everyone read it.
    pub fn database(&self) -> Result<PathBuf> {
        let path = database(&self.path);
        open_private(&path)?;
        Ok(path)
    }

    /// Lets other commands find this gateway. It serves even where it cannot, as on a full disk.
    pub fn record(&self, Served { address, proxy }: Served) {
        let path = self.path.join(ADDRESS);
        let text = format!("{address}\n{}", proxy.map(|proxy| proxy.to_string()).unwrap_or_default());
        let is_known = fs::read(&path).is_ok_and(|known| known == text.as_bytes());
        if !is_known && let Err(cause) = fs::write(&path, text) {
            tracing::warn!("{}. Other commands need --port {}", disk::unusable(&path, cause), address.port());
        }
    }
}

pub fn token(folder: &Path) -> Result<Option<String>> {
    let path = folder.join(TOKEN);
    let text = text_file::read_if_there(&path, SETTINGS_BYTES).with_context(|| path.display().to_string())?;
    Ok(text.map(|text| text.trim().to_owned()).filter(|token| !token.is_empty()))
}

pub fn served(folder: &Path) -> Option<Served> {
    let text = fs::read_to_string(folder.join(ADDRESS)).ok()?;
    let (address, proxy) = text.split_once('\n')?;
    Some(Served { address: address.parse().ok()?, proxy: proxy.parse().ok() })
}

pub fn is_served(folder: &Path) -> bool {
    File::open(folder.join(LOCK))
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

pub fn database(folder: &Path) -> PathBuf {
    folder.join(DATABASE)
}

pub fn holds_secrets(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    [TOKEN, SIGN_IN_PAGE, KEY_FILE].contains(&&*name) || name.starts_with(DATABASE) || name.ends_with(".json")
}

pub fn create_private(path: &Path) -> Result<()> {
    let mut folder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    let created = folder.recursive(true).create(path);
    Ok(created.map_err(|cause| disk::refused(format_args!("cannot create {}", path.display()), cause))?)
}

/// One that is there already need only be readable.
fn open_private(path: &Path) -> Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let opened = options.create(true).append(true).open(path);
    Ok(opened.or_else(|cause| File::open(path).map_err(|_| disk::unusable(path, cause)))?)
}

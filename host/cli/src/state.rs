//! The files of the state folder.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use pegboard_core::credentials::new_secret;
use pegboard_gateway::{KEY_FILE, Proxy};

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
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&path).with_context(|| format!("cannot create {}", path.display()))?;
        let lock = open_private(&path.join(LOCK))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock }),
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
        if let Some(token) = token(&self.path) {
            return Ok(token);
        }
        let (token, mut file) = (new_secret(), open_private(&self.path.join(TOKEN))?);
        writeln!(file, "{token}").and_then(|()| file.sync_all()).context("cannot save the token")?;
        Ok(token)
    }

    /// Created private here, since SQLite would let everyone read it.
    pub fn database(&self) -> Result<PathBuf> {
        let path = database(&self.path);
        open_private(&path)?;
        Ok(path)
    }

    /// Lets other commands find this gateway.
    pub fn record(&self, Served { address, proxy }: Served) -> Result<()> {
        let path = self.path.join(ADDRESS);
        let proxy = proxy.map(|proxy| proxy.to_string()).unwrap_or_default();
        fs::write(&path, format!("{address}\n{proxy}"))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

pub fn token(folder: &Path) -> Option<String> {
    Some(fs::read_to_string(folder.join(TOKEN)).ok()?.trim().to_owned()).filter(|token| !token.is_empty())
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

fn open_private(path: &Path) -> Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path).with_context(|| format!("cannot open {}", path.display()))
}

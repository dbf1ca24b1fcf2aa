//! Writing a file whole or not at all, and saying what to do about a disk that refuses.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use pegboard_protocol::Error;

/// Starts the name of a file that is still being written.
const DRAFT: &str = ".pegboard-tmp-";
/// With less room than this, a disk counts as full.
const PROBE_BYTES: u64 = 1 << 20;

/// What can keep every write from being stored, through no fault of the write's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    Full,
    ReadOnly,
    Failing,
    Locked,
    Damaged,
}

impl Trouble {
    /// Its `details.code`.
    fn code(self) -> &'static str {
        match self {
            Self::Full => "DISK_FULL",
            Self::ReadOnly => "DISK_READ_ONLY",
            Self::Failing => "DISK_FAILING",
            Self::Locked => "DATABASE_LOCKED",
            Self::Damaged => "DATABASE_DAMAGED",
        }
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Self::Full => "Make room on the disk",
            Self::ReadOnly => "Make the folder and its files writable",
            Self::Failing => "Check whether the disk is read-only, over its quota or failing",
            Self::Locked => "Close the program that holds it",
            Self::Damaged => {
                "Stop the gateway and run `pegboard restore FILE`, which keeps the damaged files"
            }
        }
    }

    pub fn error(self, problem: impl std::fmt::Display) -> Error {
        let error = Error::unavailable(format!("{problem}. {}", self.remedy())).because(self.code());
        if self == Self::Damaged { error } else { error.retryable() }
    }

    pub fn of(error: &Error) -> Option<Self> {
        let code = error.detail_code()?;
        let all = [Self::Full, Self::ReadOnly, Self::Failing, Self::Locked, Self::Damaged];
        all.into_iter().find(|trouble| trouble.code() == code)
    }
}

/// The error for a write that the system refused. `what` begins the message.
pub fn refused(what: impl std::fmt::Display, cause: io::Error) -> Error {
    let problem = format!("{what}: {cause}");
    match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Trouble::Full.error(problem),
        ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied => Trouble::ReadOnly.error(problem),
        _ => Error::unavailable(problem),
    }
}

pub fn unusable(path: &Path, cause: io::Error) -> Error {
    refused(format_args!("cannot use {}", path.display()), cause)
}

/// The file gets mode 0600, and survives a crash as surely as a row that names it.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    let mut file = tempfile::Builder::new().prefix(DRAFT).tempfile_in(folder)?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// Whether it is what a process left that was killed during `replace`.
pub fn is_draft(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(DRAFT))
}

/// Deletes files that nothing needs. One that stays only wastes space.
pub fn sweep(folder: &Path, is_left_over: impl Fn(&Path) -> bool) {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| is_left_over(path)).for_each(|path| drop(fs::remove_file(path)));
}

/// Fails unless the folder takes a new file of some size.
pub fn probe(folder: &Path) -> io::Result<()> {
    io::copy(&mut io::Read::take(io::repeat(1), PROBE_BYTES), &mut tempfile::tempfile_in(folder)?).map(drop)
}

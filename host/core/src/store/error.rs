use pegboard_protocol::Error;
use rusqlite::{ErrorCode, ffi};
use serde::de::DeserializeOwned;

use crate::disk::Trouble;

pub type Stored<T> = Result<T, StoreError>;

/// Why a job ended early: its own refusal, or the database's.
#[derive(Debug)]
pub enum StoreError {
    Refused(Error),
    Database(rusqlite::Error),
}

impl From<Error> for StoreError {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error)
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Refused(error) => error,
            StoreError::Database(error) => explain(&error),
        }
    }
}

fn explain(error: &rusqlite::Error) -> Error {
    use ErrorCode::*;
    let (trouble, problem) = match error.sqlite_error().map(|cause| (cause.code, cause.extended_code.get())) {
        Some((DiskFull, _) | (_, ffi::SQLITE_IOERR_SHMSIZE)) => {
            return Trouble::Full.error("the disk is full, so this was not saved");
        }
        Some((ReadOnly | PermissionDenied, _)) => (Trouble::ReadOnly, "the database is read-only"),
        Some((CannotOpen, _)) => (Trouble::ReadOnly, "the database is read-only, or too many files are open"),
        Some((SystemIoFailure, _)) => (Trouble::Failing, "the disk refused the database"),
        Some((DatabaseBusy, _)) => (Trouble::Locked, "another program has locked the database"),
        Some((DatabaseCorrupt | NotADatabase, _)) => (Trouble::Damaged, "the database is damaged"),
        _ => return Error::unavailable(format!("the database failed: {error}")),
    };
    trouble.error(format_args!("{problem} ({error})"))
}

/// Whether the file itself may be sound, with nobody else writing to it.
pub(super) fn is_of_the_disk(error: &Error) -> bool {
    matches!(Trouble::of(error), Some(Trouble::Full | Trouble::ReadOnly | Trouble::Failing))
}

/// Reads a column that holds JSON.
pub(crate) fn from_json<T: DeserializeOwned>(text: &str) -> Stored<T> {
    serde_json::from_str(text)
        .map_err(|error| Error::unavailable(format!("a stored record is damaged: {error}")).into())
}

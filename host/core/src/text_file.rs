//! The one way to read a text file that a person may have saved.

use std::fs::File;
use std::io::{Error, ErrorKind, Read, Result};
use std::path::Path;

/// For settings, manifests, tokens and keys.
pub const SETTINGS_BYTES: usize = 1 << 20;

pub fn read(path: &Path, limit: usize) -> Result<String> {
    read_from(File::open(path)?, limit)
}

/// `None` if there is no such file.
pub fn read_if_there(path: &Path, limit: usize) -> Result<Option<String>> {
    match read(path, limit) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some),
    }
}

pub fn read_from(input: impl Read, limit: usize) -> Result<String> {
    let mut bytes = Vec::new();
    input.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        let message = format!("it is larger than the limit of {} MiB", limit as f64 / f64::from(1 << 20));
        return Err(Error::new(ErrorKind::FileTooLarge, message));
    }
    // UTF-16 with no mark can pass for UTF-8, but for its zeros.
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or(Error::new(ErrorKind::InvalidData, "it is not UTF-8 text; save it as UTF-8"))?;
    Ok(without_mark(text))
}

/// Some editors begin a file with a byte-order mark.
pub fn without_mark(text: String) -> String {
    text.strip_prefix('\u{feff}').map(String::from).unwrap_or(text)
}

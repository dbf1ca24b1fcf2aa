//! Lines and compressed events, read in bounded memory whatever they hold.

use std::io::{BufRead, BufReader, Read, Take};

use pegboard_protocol::{Error, Result, require};
use ruzstd::decoding::StreamingDecoder;

use crate::database::failed;

pub const MAX_EVENT_BYTES: u64 = 16 * 1024 * 1024;
/// A megabyte of an archive can unpack to tens of gigabytes, which take hours to pass over.
const MAX_EXPANSION: u64 = 1_000;

/// Returns the line's whole length. Of one that is over the limit, only enough to tell so is kept.
pub fn next_line(lines: &mut impl BufRead, line: &mut Vec<u8>) -> Result<Option<u64>> {
    line.clear();
    let mut length = lines.by_ref().take(MAX_EVENT_BYTES + 1).read_until(b'\n', line).map_err(failed)? as u64;
    if length > MAX_EVENT_BYTES && !line.ends_with(b"\n") {
        length += lines.skip_until(b'\n').map_err(failed)? as u64;
        line.push(b'\n');
    }
    Ok((length > 0).then_some(length))
}

/// The lines of a compressed file.
pub struct Archive<'a>(BufReader<Take<Box<dyn Read + 'a>>>);

impl<'a> Archive<'a> {
    pub fn open(packed: impl BufRead + 'a, packed_bytes: u64) -> Result<Self> {
        let unpacked: Box<dyn Read> = Box::new(decompressed(packed)?);
        Ok(Self(BufReader::new(unpacked.take(MAX_EVENT_BYTES + packed_bytes.saturating_mul(MAX_EXPANSION)))))
    }

    /// Returns whether there was one.
    pub fn next_line(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        let has_line = next_line(&mut self.0, line).map_err(not_zstd)?.is_some();
        require!(
            self.0.get_ref().limit() > 0,
            "it unpacks to more than the limit of {MAX_EXPANSION} times its size, so the rest was not read"
        );
        Ok(has_line)
    }
}

pub fn unpack(packed: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    decompressed(packed)?.take(MAX_EVENT_BYTES + 1).read_to_end(&mut bytes).map_err(not_zstd)?;
    Ok(bytes)
}

fn decompressed(packed: impl BufRead) -> Result<impl Read> {
    StreamingDecoder::new_with_max_window_size(packed, MAX_EVENT_BYTES).map_err(not_zstd)
}

fn not_zstd(error: impl std::fmt::Display) -> Error {
    failed(format!("it cannot be decompressed ({error})"))
}

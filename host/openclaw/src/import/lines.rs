//! Lines and compressed events, read in bounded memory whatever they hold.

use std::io::{BufRead, Read};

use pegboard_protocol::{Error, Result, require};
use ruzstd::decoding::StreamingDecoder;

use crate::database::failed;

pub const MAX_EVENT_BYTES: u64 = 16 * 1024 * 1024;
/// A few megabytes of an archive can unpack to a line that takes hours to pass over.
const MAX_SKIPPED_BYTES: u64 = 256 * 1024 * 1024;

/// Returns the line's whole length. Of one that is over the limit, only enough to tell so is kept.
pub fn next_line(lines: &mut impl BufRead, line: &mut Vec<u8>) -> Result<Option<u64>> {
    line.clear();
    let mut length = lines.by_ref().take(MAX_EVENT_BYTES + 1).read_until(b'\n', line).map_err(failed)? as u64;
    if length > MAX_EVENT_BYTES && !line.ends_with(b"\n") {
        length += lines.take(MAX_SKIPPED_BYTES).skip_until(b'\n').map_err(failed)? as u64;
        require!(
            length <= MAX_SKIPPED_BYTES,
            "a line has more than {MAX_SKIPPED_BYTES} bytes, so what follows it was not read"
        );
        line.push(b'\n');
    }
    Ok((length > 0).then_some(length))
}

/// The decoder holds as much as the frame's header asks for, which may be terabytes (RFC 8878, 3.1.1.1).
pub fn decompressed(mut packed: impl BufRead) -> Result<impl Read> {
    const SINGLE_SEGMENT: u8 = 0x20;
    let stated_window = match *packed.fill_buf().map_err(failed)? {
        [_, _, _, _, flags, window, ..] if flags & SINGLE_SEGMENT == 0 => Some(1 << (10 + (window >> 3))),
        _ => None,
    };
    let stream = StreamingDecoder::new(packed).map_err(not_zstd)?;
    if stated_window.unwrap_or(stream.decoder.content_size()) > MAX_EVENT_BYTES {
        return Err(not_zstd(format_args!("it needs a window of more than {MAX_EVENT_BYTES} bytes")));
    }
    Ok(stream)
}

pub fn unpack(packed: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    decompressed(packed)?.take(MAX_EVENT_BYTES + 1).read_to_end(&mut bytes).map_err(not_zstd)?;
    Ok(bytes)
}

fn not_zstd(error: impl std::fmt::Display) -> Error {
    failed(format!("it cannot be decompressed ({error})"))
}

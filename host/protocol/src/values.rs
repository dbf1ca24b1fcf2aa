//! A limit on the number of values in JSON. Once parsed, each takes dozens of times its length in memory.

use crate::{Result, require};

const MAX_VALUES: usize = 1_000_000;

/// Counts without parsing, so the text need not be JSON.
pub fn check_values(json: &str) -> Result<()> {
    require!(
        json.len() <= MAX_VALUES || count(json.as_bytes()) <= MAX_VALUES,
        "the JSON holds more than the limit of {MAX_VALUES} values; send less at once"
    );
    Ok(())
}

/// Each value but the outermost follows a comma or an opening bracket. An empty array or object counts twice.
fn count(json: &[u8]) -> usize {
    let (mut bytes, mut values, mut is_in_string) = (json.iter(), 0, false);
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b',' | b'[' | b'{' if !is_in_string => values += 1,
            _ => {}
        }
    }
    values
}

//! Reading what a command is given, and printing what it found.

use std::io::{ErrorKind, Read, Write, stdin, stdout};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use pegboard_protocol::frame::MAX_FRAME_BYTES;
use serde::Serialize;

/// A file, or else standard input, without the byte-order mark that some editors add.
pub fn read_text(file: Option<&Path>) -> Result<String> {
    let read = || {
        let input: Box<dyn Read> = match file {
            Some(file) => Box::new(std::fs::File::open(file)?),
            None => Box::new(stdin()),
        };
        let mut bytes = Vec::new();
        input.take(MAX_FRAME_BYTES as u64).read_to_end(&mut bytes)?;
        ensure!(bytes.len() < MAX_FRAME_BYTES, "it is larger than any request may be");
        let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        Ok(text.context("it is not UTF-8 text; save it as UTF-8")?.trim_start_matches('\u{feff}').to_owned())
    };
    read().with_context(|| format!("cannot read {}", file.unwrap_or(Path::new("standard input")).display()))
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print_line(&serde_json::to_string_pretty(value)?).map(drop)
}

/// Returns false once a reader such as `head` has seen enough.
pub fn print_line(line: &str) -> Result<bool> {
    match writeln!(stdout(), "{line}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        written => Ok(written.map(|()| true)?),
    }
}

/// Cells hold other people's text, which must not steer the terminal.
pub fn table<const N: usize>(indent: &str, rows: Vec<[String; N]>) {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    for row in &rows {
        let line: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        if !print_line(&format!("{indent}{}", line.trim_end().replace(char::is_control, " ")))
            .unwrap_or(false)
        {
            return;
        }
    }
}

/// Such as "2h 5m 3s".
pub fn duration(ms: u64) -> String {
    format!("{:#}", jiff::SignedDuration::from_secs((ms / 1_000) as i64))
}

//! Reading what a command is given, and printing what it found.

use std::io::{ErrorKind, Write, stdin, stdout};
use std::path::Path;

use anyhow::{Context, Result};
use pegboard_core::text::one_line;
use pegboard_core::text_file;
use pegboard_protocol::frame::MAX_FRAME_BYTES;
use serde::Serialize;

/// Indentation is not sent, so a file may be larger than a request.
const MAX_FILE_BYTES: usize = 2 * MAX_FRAME_BYTES;

#[derive(clap::Args)]
pub struct OrJson<C: clap::Subcommand> {
    #[command(subcommand)]
    pub command: Option<C>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

/// A file, or else standard input.
pub fn read_text(file: Option<&Path>) -> Result<String> {
    let text = match file {
        Some(file) => text_file::read(file, MAX_FILE_BYTES),
        None => text_file::read_from(stdin(), MAX_FILE_BYTES),
    };
    text.with_context(|| format!("cannot read {}", file.unwrap_or(Path::new("standard input")).display()))
}

/// The outer error is about its size, which is checked before it takes many times that in memory.
pub fn parse_json(text: &str) -> Result<serde_json::Result<serde_json::Value>> {
    pegboard_protocol::check_values(text)?;
    Ok(serde_json::from_str(text))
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
        if !print_line(&format!("{indent}{}", one_line(line.trim_end()))).unwrap_or(false) {
            return;
        }
    }
}

pub fn headed_table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) {
    table("", [headings.map(String::from)].into_iter().chain(rows).collect());
}

/// Such as "2h 5m 3s".
pub fn duration(ms: u64) -> String {
    format!("{:#}", jiff::SignedDuration::from_secs((ms / 1_000) as i64))
}

//! `pegboard board`: taking a board elsewhere.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pegboard_protocol::board::Snapshot;
use serde_json::{Value, json};

use crate::client::Client;
use crate::settings::Settings;
use crate::terminal::{parse_json, print_json, read_text, table};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a board as one JSON file
    Export {
        #[arg(long, value_name = "KEY", default_value = "main")]
        session: String,
        /// Include what its widgets have saved in localStorage
        #[arg(long)]
        with_storage: bool,
    },
    /// Add a file's tabs and widgets to a board; those that need access ask for it afresh
    Import {
        /// Standard input if left out or -
        file: Option<PathBuf>,
        #[arg(long, value_name = "KEY", default_value = "main")]
        session: String,
        /// Leave out invalid widgets, instead of refusing the file
        #[arg(long)]
        skip_invalid: bool,
    },
}

pub async fn run(command: Command, settings: &Settings) -> Result<()> {
    match command {
        Command::Export { session, with_storage } => {
            let request = json!({ "sessionKey": session, "withStorage": with_storage });
            print_json(&Client::connect(settings).await?.call::<Value>("board.export", &request).await?)
        }
        Command::Import { file, session, skip_invalid } => {
            let text = read_text(file.as_deref().filter(|file| *file != Path::new("-")))?;
            let board = parse_json(&text)?.context("a board's file is JSON, and this is not")?;
            let request = json!({ "sessionKey": session, "board": board, "skipInvalid": skip_invalid });
            let board: Snapshot = Client::connect(settings).await?.call("board.import", &request).await?;
            table("", board.notes.into_iter().flatten().map(|note| [note]).collect());
            Ok(())
        }
    }
}

//! `pegboard audit`: the audit log.

use anyhow::Result;
use pegboard_protocol::audit::{AuditEntry, AuditPage, ListAudit};

use crate::client::Client;
use crate::settings::Settings;
use crate::terminal::{headed_table, print_json};

#[derive(clap::Args)]
pub struct Args {
    /// How many of the latest entries to print
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Only entries that hold this text, such as a person, a session or `grant.`
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    #[arg(long)]
    json: bool,
}

pub async fn run(Args { limit, search, json }: Args, settings: &Settings) -> Result<()> {
    let mut client = Client::connect(settings).await?;
    let mut log = AuditPage { entries: Vec::new(), has_more: true };
    while log.has_more && log.entries.len() < limit as usize {
        let (before, limit) =
            (log.entries.last().map(|entry| entry.id), Some(limit - log.entries.len() as u32));
        let page: AuditPage =
            client.call("audit.list", &ListAudit { before, limit, search: search.clone() }).await?;
        log.entries.extend(page.entries);
        log.has_more = page.has_more;
    }
    if json {
        return print_json(&log);
    }
    let rows = log.entries.into_iter().rev().map(
        |AuditEntry { at, action, person, through, session_key, text, .. }| {
            let who = through.map_or(person.clone(), |through| format!("{person} ({through})"));
            let what = session_key.map_or(text.clone(), |key| format!("{text}, in {key}"));
            [pegboard_core::zone::local_time(at), who, action, what]
        },
    );
    headed_table(["WHEN", "WHO", "ACTION", "WHAT"], rows);
    if log.has_more {
        eprintln!("There are older entries; raise --limit to see them.");
    }
    Ok(())
}

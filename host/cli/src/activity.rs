//! `pegboard status`, `sessions` and `events`, which the gateway's own terminal takes too.

use std::time::Duration;

use anyhow::Result;
use pegboard_core::text::one_line;
use pegboard_core::zone::local_time;
use pegboard_protocol::events::*;
use pegboard_protocol::frame::word;
use pegboard_protocol::status::Status;
use serde_json::json;

use crate::client::Client;
use crate::settings::Settings;
use crate::terminal::{duration, headed_table, print_json, print_line, table};

const PAGE: u32 = 500;
const LINE_CHARACTERS: usize = 160;
const WAIT_MS: u64 = 25_000;
const RECONNECT_PAUSE: Duration = Duration::from_secs(1);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the gateway's version, uptime, sessions and clients
    Status {
        #[arg(long)]
        json: bool,
    },
    /// List the sessions with their counts, the latest first
    Sessions {
        /// Only this many
        #[arg(long)]
        limit: Option<usize>,
        #[arg(long)]
        json: bool,
    },
    /// Show the latest events
    Events(EventArgs),
}

#[derive(clap::Args)]
pub struct EventArgs {
    /// Only this session's
    #[arg(long, value_name = "KEY")]
    session: Option<String>,
    #[arg(long, value_parser = ["all", "llm", "tools", "errors"])]
    filter: Option<String>,
    /// Only those with all of these words
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
    /// How many to start with
    #[arg(long, default_value_t = 20)]
    limit: u32,
    /// Go on printing each new one, through restarts of the gateway
    #[arg(long, short)]
    pub follow: bool,
    /// One JSON object to a line
    #[arg(long)]
    json: bool,
}

pub async fn run(command: Command, settings: &Settings) -> Result<()> {
    let mut client = Client::connect(settings).await?;
    match command {
        Command::Status { json } => status(&mut client, json).await,
        Command::Sessions { limit, json } => sessions(&mut client, limit.unwrap_or(usize::MAX), json).await,
        Command::Events(args) => events(client, args, settings).await,
    }
}

async fn status(client: &mut Client, json: bool) -> Result<()> {
    let status: Status = client.call("status", &json!({})).await?;
    if json {
        return print_json(&status);
    }
    let only_totals = CountSessions { limit: Some(1), ..CountSessions::default() };
    let CountedSessions { totals, .. } = client.call("events.sessions", &only_totals).await?;
    let rows = [
        ("Version", status.runtime_version),
        ("Up for", duration(status.uptime_ms)),
        ("Sessions", status.sessions.count.to_string()),
        ("Other clients", status.clients.saturating_sub(1).to_string()),
        ("Model calls", totals.llm_calls.to_string()),
        ("Tool calls", totals.tool_calls.to_string()),
        ("Errors", totals.errors.to_string()),
    ];
    table("", rows.map(|(name, value)| [name.into(), value]).into());
    Ok(())
}

async fn sessions(client: &mut Client, limit: usize, json: bool) -> Result<()> {
    let mut all = Vec::new();
    loop {
        let request = CountSessions { key: None, limit: Some(PAGE), offset: Some(all.len() as u32) };
        let page: CountedSessions = client.call("events.sessions", &request).await?;
        all.extend(page.sessions);
        if !page.has_more || all.len() >= limit {
            break;
        }
    }
    all.truncate(limit);
    if json {
        return print_json(&json!({ "sessions": all }));
    }
    let rows = all.into_iter().map(|CountedSession { session, counts }| {
        let cost = if counts.unpriced_calls > 0 { "unknown".into() } else { format!("${:.4}", counts.cost) };
        [
            session.key,
            format!("{:.40}", session.label.or(session.display_name).unwrap_or_default()),
            session.run.status.map(word).unwrap_or_default(),
            counts.messages.to_string(),
            counts.events.to_string(),
            counts.tokens.to_string(),
            cost,
            local_time(session.updated_at),
        ]
    });
    let heads = ["KEY", "NAME", "STATUS", "MESSAGES", "EVENTS", "TOKENS", "COST", "UPDATED"];
    headed_table(heads, rows);
    Ok(())
}

async fn events(mut client: Client, args: EventArgs, settings: &Settings) -> Result<()> {
    let mut request = ListEvents {
        session_key: args.session,
        filter: serde_json::from_value(json!(args.filter))?,
        search: args.search,
        limit: Some(args.limit),
        max_chars: (!args.json).then_some(LINE_CHARACTERS),
        ..ListEvents::default()
    };
    let mut page: EventPage = client.call("events.list", &request).await?;
    loop {
        for event in page.events {
            if !print_line(&if args.json { serde_json::to_string(&event)? } else { describe(event) })? {
                return Ok(());
            }
        }
        if !args.follow {
            return Ok(());
        }
        request =
            ListEvents { after: Some(page.cursor), limit: Some(PAGE), wait_ms: Some(WAIT_MS), ..request };
        page = loop {
            match client.call("events.list", &request).await {
                Err(error) if !is_refusal(&error) => client = reconnect(settings).await?,
                answer => break answer?,
            }
        };
    }
}

async fn reconnect(settings: &Settings) -> Result<Client> {
    eprintln!("The gateway has gone. Waiting for it…");
    loop {
        tokio::time::sleep(RECONNECT_PAUSE).await;
        match Client::connect(settings).await {
            Err(error) if !is_refusal(&error) => {}
            outcome => return outcome,
        }
    }
}

fn is_refusal(error: &anyhow::Error) -> bool {
    error.is::<pegboard_protocol::Error>()
}

fn describe(event: FeedEvent) -> String {
    let tokens = event.usage.map(|usage| format!("{} tokens", usage.total_tokens));
    let failed = event.is_error.filter(|&failed| failed).map(|_| "failed:".into());
    let parts =
        [event.model, tokens, event.tool_name, failed, event.text.or(event.input.map(|it| it.to_string()))];
    let detail = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let line = format!(
        "{}  {}  {:14}  {detail:.LINE_CHARACTERS$}",
        local_time(event.ts),
        event.session_key,
        word(event.kind)
    );
    one_line(&line)
}

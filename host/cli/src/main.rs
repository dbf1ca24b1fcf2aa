//! The `pegboard` command.

mod activity;
mod approvals;
mod audit;
mod board;
mod bundle;
mod client;
mod config;
mod console;
mod door;
mod import;
mod mcp;
mod nodes;
mod plugin;
mod resources;
mod serve;
mod settings;
mod sign_in;
mod sources;
mod state;
mod terminal;
mod token;
mod upkeep;
mod widget;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};
// Nothing shows what libraries log this way, so a feature leaves it out of the binary.
use log as _;
use serde_json::Value;

use crate::client::Client;
use crate::settings::{Flags, Settings};

/// Live dashboards that AI agents build out of sandboxed plugins.
///
/// With no command it serves, prints a one-time sign-in link and opens it.
#[derive(Parser)]
#[command(name = "pegboard", version)]
struct Cli {
    #[command(flatten)]
    flags: Flags,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Serve, and nothing else
    Serve,
    /// Open the running gateway in a browser, signed in
    Dashboard(sign_in::Args),
    /// Call any method and print its result as JSON
    Call {
        method: String,
        /// The parameters as JSON, or - to read them from standard input
        params: Option<String>,
    },
    /// Offer the agent's tools over MCP on standard input and output
    Mcp {
        /// The session whose board the tools act on
        #[arg(long, value_name = "KEY", default_value = "main")]
        session: String,
    },
    #[command(flatten)]
    Activity(activity::Command),
    #[command(flatten)]
    Sources(sources::Command),
    /// Bring in what another gateway has stored
    #[command(subcommand)]
    Import(import::Command),
    /// List what waits for a decision, and allow or reject it
    Approvals(terminal::OrJson<approvals::Command>),
    /// List and approve nodes, and work their panels
    Nodes(terminal::OrJson<nodes::Command>),
    /// Put, list and remove widgets
    #[command(subcommand)]
    Widget(widget::Command),
    /// Export a board as one file, and import one
    #[command(subcommand)]
    Board(board::Command),
    /// Create, list and revoke tokens
    #[command(subcommand)]
    Token(token::Command),
    /// Print the audit log: who granted, approved, installed or signed in
    Audit(audit::Args),
    /// Write, install and switch plugins
    #[command(subcommand)]
    Plugin(plugin::Command),
    #[command(flatten)]
    Upkeep(upkeep::Command),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// The gateway runs this to check the scripts of the HTML on standard input
    #[command(hide = true)]
    CheckScripts,
    /// The gateway runs this to find the loops of the HTML on standard input
    #[command(hide = true)]
    FindLoops,
    /// The gateway runs this to check the JSON on standard input against the schema on its first line
    #[command(hide = true)]
    CheckSchema,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    if matches!(cli.command, None | Some(Command::Serve)) {
        resources::prepare_to_serve();
    }
    let outcome = match cli.command {
        // With no runtime, whose threads would count against its memory limit.
        Some(Command::CheckScripts) => pegboard_agent::check_scripts_for_parent().map_err(Into::into),
        Some(Command::FindLoops) => pegboard_agent::find_loops_for_parent().map_err(Into::into),
        Some(Command::CheckSchema) => pegboard_runtime::check_schema_for_parent().map_err(Into::into),
        _ => tokio::runtime::Runtime::new().context("cannot start").and_then(|runtime| {
            let outcome = runtime.block_on(run(cli));
            // A thread may still be blocked on standard input.
            runtime.shutdown_background();
            outcome
        }),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("pegboard: {error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn run(Cli { flags, command }: Cli) -> Result<()> {
    let settings = || Settings::find(&flags);
    match command {
        None => serve::run(&flags, serve::Greeting::SignInLink).await,
        Some(Command::Serve) => serve::run(&flags, serve::Greeting::Address).await,
        Some(Command::Dashboard(args)) => sign_in::run(args, &settings()?).await,
        Some(Command::Call { method, params }) => call(&method, params, &settings()?).await,
        Some(Command::Mcp { session }) => mcp::run(&session, &settings()?).await,
        Some(Command::Activity(command)) => activity::run(command, &settings()?).await,
        Some(Command::Approvals(args)) => approvals::run(args, &settings()?).await,
        Some(Command::Nodes(args)) => nodes::run(args, &settings()?).await,
        Some(Command::Widget(command)) => widget::run(command, &settings()?).await,
        Some(Command::Board(command)) => board::run(command, &settings()?).await,
        Some(Command::Audit(args)) => audit::run(args, &settings()?).await,
        Some(Command::Token(command)) => token::run(command, &settings()?).await,
        Some(Command::Sources(command)) => sources::run(command, &flags).await,
        Some(Command::Import(command)) => import::run(command, &flags).await,
        Some(Command::Upkeep(command)) => upkeep::run(command, &flags).await,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "pegboard", &mut script);
            terminal::print_line(str::from_utf8(&script)?).map(drop)
        }
        Some(Command::Plugin(command)) => plugin::run(command, &settings()?).await,
        Some(Command::CheckScripts | Command::FindLoops | Command::CheckSchema) => {
            unreachable!("main runs it")
        }
    }
}

async fn call(method: &str, params: Option<String>, settings: &Settings) -> Result<()> {
    let text = match params.as_deref() {
        Some("-") => terminal::read_text(None)?,
        given => given.unwrap_or("{}").into(),
    };
    let params = terminal::parse_json(&text)?.context("the parameters are not JSON")?;
    terminal::print_json(&Client::connect(settings).await?.call::<Value>(method, &params).await?)
}

//! Commands for operators. Each one is a few calls to the running gateway.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use pegboard_core::text::counted;
use pegboard_protocol::plugins::{
    PluginDetail, PluginImpact, PluginList, PluginLog, PluginOrigin, PluginReview, PluginSaved, PluginSource,
    Setting, SettingType,
};
use pegboard_runtime::Package;
use serde_json::{Map, Value, json};

use super::operate_print as print;
use crate::client::Client;
use crate::settings::Settings;
use crate::terminal::{print_json, read_text};

const FOLLOW_EVERY: Duration = Duration::from_millis(200);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Install or update a plugin, after showing what it asks for
    Install {
        /// A plugin's folder, a packed file or an https:// URL
        source: String,
        /// Accept only a package with this digest (required for a URL)
        #[arg(long)]
        digest: Option<String>,
        /// Accept without asking
        #[arg(long, short)]
        yes: bool,
    },
    /// List the plugins
    List {
        #[arg(long)]
        json: bool,
    },
    /// Show a plugin's state, rights, offers, settings and figures
    Show {
        id: String,
        #[arg(long)]
        json: bool,
    },
    /// Switch a plugin on, or resume one that was paused
    Enable { id: String },
    /// Switch a plugin off; its widgets and data stay
    Disable {
        id: String,
        /// Do not ask, however many widgets it affects
        #[arg(long, short)]
        yes: bool,
    },
    /// Uninstall a plugin; its data stays unless you say otherwise
    Remove {
        id: String,
        /// Ask nothing
        #[arg(long, short)]
        yes: bool,
        /// Also delete its storage, files and settings
        #[arg(long)]
        delete_data: bool,
    },
    /// Go back to the version before the last update
    Rollback { id: String },
    /// Show or change a plugin's settings
    Config {
        id: String,
        /// `KEY=VALUE` sets, `KEY=` clears, and `KEY` alone reads the value from standard input, as a secret needs
        #[arg(value_name = "KEY=VALUE")]
        changes: Vec<String>,
    },
    /// Print a plugin's log
    Logs {
        id: String,
        /// Keep printing new lines
        #[arg(long, short)]
        follow: bool,
        /// One JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// The gateway runs this to compile the package on standard input
    #[command(hide = true)]
    Compile { digest: String, out: PathBuf },
    /// Print the summary with which a package is bundled into the binary
    #[command(hide = true)]
    Summarize { package: PathBuf },
}

pub async fn run(command: Command, settings: &Settings) -> Result<()> {
    let connect = || Client::connect(settings);
    match command {
        Command::Install { source, digest, yes } => {
            install(&mut connect().await?, source, digest, yes).await?
        }
        Command::List { json } => {
            let list: PluginList = connect().await?.call("plugins.list", &json!({})).await?;
            if json { print_json(&list)? } else { print::list(&list) }
        }
        Command::Show { id, json } => {
            let detail = show(&mut connect().await?, &id).await?;
            if json { print_json(&detail)? } else { print::detail(&detail) }
        }
        Command::Enable { id } => switch(&mut connect().await?, &id, true).await?,
        Command::Disable { id, yes } => disable(&mut connect().await?, &id, yes).await?,
        Command::Remove { id, yes, delete_data } => {
            remove(&mut connect().await?, &id, yes, delete_data).await?
        }
        Command::Rollback { id } => {
            let saved: PluginSaved =
                connect().await?.call("plugins.rollback", &json!({ "pluginId": id })).await?;
            print::outcome("Went back to ", &saved.plugin);
        }
        Command::Config { id, changes } => configure(&mut connect().await?, &id, &changes).await?,
        Command::Logs { id, follow, json } => logs(&mut connect().await?, &id, follow, json).await?,
        Command::Compile { digest, out } => pegboard_runtime::compile_for_parent(&digest, &out)?,
        Command::Summarize { package } => {
            println!("{}", pegboard_runtime::summarize(&Package::read(&package)?).await?)
        }
    }
    Ok(())
}

async fn show(client: &mut Client, id: &str) -> Result<PluginDetail> {
    client.call("plugins.show", &json!({ "pluginId": id })).await
}

/// Only someone at a terminal is asked, since switching it on again undoes it all.
async fn disable(client: &mut Client, id: &str, yes: bool) -> Result<()> {
    let PluginImpact { widgets, boards } = client.call("plugins.impact", &json!({ "pluginId": id })).await?;
    if widgets > 0 {
        println!(
            "Switching {id} off affects {} on {}.",
            counted(widgets, "widget"),
            counted(boards, "board")
        );
        if !yes && io::stdin().is_terminal() && !confirm("Switch it off?")? {
            bail!("it stays on; answer y, or pass --yes");
        }
    }
    switch(client, id, false).await
}

async fn switch(client: &mut Client, id: &str, enabled: bool) -> Result<()> {
    let saved: PluginSaved =
        client.call("plugins.setEnabled", &json!({ "pluginId": id, "enabled": enabled })).await?;
    print::outcome("", &saved.plugin);
    Ok(())
}

async fn install(client: &mut Client, source: String, digest: Option<String>, yes: bool) -> Result<()> {
    let source = if source.contains("://") {
        let digest = digest
            .clone()
            .context("a URL needs --digest, which its author gets from `pegboard plugin pack`")?;
        PluginSource::Url { url: source, digest }
    } else {
        let path = Path::new(&source).canonicalize().with_context(|| format!("cannot read {source}"))?;
        PluginSource::Path { path: path.display().to_string() }
    };
    let review: PluginReview = client.call("plugins.inspect", &json!({ "source": source })).await?;
    if let Some(digest) = &digest {
        pegboard_runtime::check_digest(&review.digest, digest)?;
    }
    if !agree(&review, yes)? {
        bail!("nothing was installed; answer y, or pass --yes");
    }
    let saved: PluginSaved = client.call("plugins.install", &json!({ "digest": review.digest })).await?;
    print::outcome("Installed ", &saved.plugin);
    print::offers(&saved.plugin);
    Ok(())
}

/// Shows what a package asks for, and asks unless these very bytes have been accepted before.
pub(super) fn agree(review: &PluginReview, yes: bool) -> Result<bool> {
    print::review(review);
    match &review.replaces {
        _ if yes => Ok(true),
        Some(installed) => Ok(installed.digest == review.digest || confirm("Update it?")?),
        None => confirm("Install it?"),
    }
}

async fn remove(client: &mut Client, id: &str, yes: bool, mut delete_data: bool) -> Result<()> {
    if !yes {
        let detail = show(client, id).await?;
        // The gateway refuses to remove a bundled plugin, so there is nothing to ask.
        if detail.plugin.origin == PluginOrigin::Installed {
            let size = print::size(detail.stored_bytes);
            let also = if delete_data { format!(" and delete its {size} of data") } else { String::new() };
            if !confirm(&format!("Remove {}{also}?", detail.plugin.name))? {
                bail!("nothing was removed; answer y, or pass --yes");
            }
            delete_data = delete_data
                || (detail.stored_bytes > 0 && confirm(&format!("Also delete its {size} of data?"))?);
        }
    }
    client.call::<Value>("plugins.remove", &json!({ "pluginId": id, "deleteData": delete_data })).await?;
    let data = if delete_data { "and deleted its data" } else { "and kept its data for a later install" };
    println!("Removed {id} {data}.");
    Ok(())
}

async fn configure(client: &mut Client, id: &str, changes: &[String]) -> Result<()> {
    let mut detail = show(client, id).await?;
    if !changes.is_empty() {
        let values = changes.iter().map(|change| parse_change(change, &detail.settings));
        let values = values.collect::<Result<Map<_, _>>>()?;
        detail = client.call("plugins.configure", &json!({ "pluginId": id, "values": values })).await?;
    }
    print::outcome("", &detail.plugin);
    print::settings(&detail.settings);
    Ok(())
}

/// A key or value that does not fit is sent as it is, for the gateway to explain.
fn parse_change(change: &str, settings: &[Setting]) -> Result<(String, Value)> {
    let (key, given) = change.split_once('=').map_or((change, None), |(key, text)| (key, Some(text)));
    let kind = settings.iter().find(|setting| setting.key == key).map(|setting| setting.kind);
    let text = match (given, kind) {
        (Some(""), _) | (None, None) => return Ok((key.into(), Value::Null)),
        (Some(_), Some(SettingType::Secret)) => {
            bail!(
                "{key} is a secret, and other programs can see arguments; give `{key}` alone and pipe its value in"
            )
        }
        (Some(text), _) => text.to_owned(),
        (None, Some(_)) if io::stdin().is_terminal() => {
            ask(&format!("{key} (shown as you type; pipe it in to hide it): "))?
        }
        (None, Some(_)) => read_text(None)?.trim().to_owned(),
    };
    let is_text = matches!(kind, Some(SettingType::String | SettingType::Secret));
    Ok((key.into(), serde_json::from_str(&text).ok().filter(|_| !is_text).unwrap_or(Value::String(text))))
}

async fn logs(client: &mut Client, id: &str, follow: bool, as_json: bool) -> Result<()> {
    let mut after = 0;
    loop {
        let log: PluginLog = client.call("plugins.logs", &json!({ "pluginId": id, "after": after })).await?;
        for line in &log.lines {
            if as_json {
                print::or_stop(&json!(line).to_string())
            } else {
                print::log_line(line)
            }
            after = line.seq;
        }
        if !follow {
            return Ok(());
        }
        tokio::time::sleep(FOLLOW_EVERY).await;
    }
}

/// Anything but yes is no, the end of input included.
fn confirm(question: &str) -> Result<bool> {
    Ok(matches!(ask(&format!("{question} [y/N] "))?.to_lowercase().as_str(), "y" | "yes"))
}

fn ask(prompt: &str) -> Result<String> {
    eprint!("{prompt}");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if !io::stdin().is_terminal() {
        eprintln!();
    }
    Ok(answer.trim().to_owned())
}

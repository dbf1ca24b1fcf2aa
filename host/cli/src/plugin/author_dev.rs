//! `plugin dev`: builds and installs on every save, and follows the plugin's log.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use pegboard_authoring::cases::{self, Call};
use pegboard_authoring::{Project, Sources};
use pegboard_core::session::SessionKey;
use pegboard_protocol::plugins::{Plugin, PluginLog, PluginState};
use serde_json::{Value, json};

use super::author::build;
use super::author_calls::{inspect, install, pin_kind};
use crate::client::Client;
use crate::settings::Settings;
use crate::sign_in;

const LOG_POLL: Duration = Duration::from_millis(250);

pub async fn run(dir: &Path, yes: bool, settings: &Settings) -> Result<()> {
    let id = Project::open(dir)?.manifest.id;
    let mut dev = Dev { dir: dir.to_owned(), yes, settings, id, log_seen: None, previewed: BTreeMap::new() };
    let mut follower = Some(Client::connect(settings).await?);
    let mut sources = Sources::watch(dir)?;
    loop {
        dev.print_log(&mut follower).await;
        if let Err(error) = dev.reload().await {
            eprintln!("Not reloaded: {error:#}\nAnything installed before is still running.");
        }
        println!("Watching {} for changes.", dir.display());
        let mut saved = std::pin::pin!(sources.changed());
        while tokio::time::timeout(LOG_POLL, &mut saved).await.ok().transpose()?.is_none() {
            dev.print_log(&mut follower).await;
        }
    }
}

struct Dev<'a> {
    dir: PathBuf,
    yes: bool,
    settings: &'a Settings,
    id: String,
    /// The last line printed. What was logged before we started is not news.
    log_seen: Option<u64>,
    /// The example that each kind shows.
    previewed: BTreeMap<String, Value>,
}

impl Dev<'_> {
    async fn reload(&mut self) -> Result<()> {
        let started = Instant::now();
        let dir = self.dir.clone();
        let project = tokio::task::spawn_blocking(move || build(&dir)).await??;
        let mut client = Client::connect(self.settings).await?;
        let review = inspect(&mut client, &project).await?;
        // The author's own edits need no asking. New rights do, and so does replacing someone else's plugin.
        let asks = review.replaces.as_ref().map_or(!review.permissions.is_empty(), |old| {
            !old.added.is_empty() || old.source.as_ref() != Some(&review.source)
        });
        if asks {
            ensure!(super::operate::agree(&review, self.yes)?, "it was not accepted");
        }
        let plugin = install(&mut client, &review).await?;
        println!("Reloaded {} in {:.1} s", plugin.id, started.elapsed().as_secs_f32());
        self.id.clone_from(&plugin.id);
        match plugin.state {
            PluginState::Enabled => {
                if let Err(error) = self.preview(&mut client, &project, &plugin).await {
                    eprintln!("No preview: {error:#}");
                }
            }
            _ => super::operate_print::outcome("", &plugin),
        }
        Ok(())
    }

    /// Pins the first example of each kind in the plugin's tests, on a board of its own.
    async fn preview(&mut self, client: &mut Client, project: &Project, plugin: &Plugin) -> Result<()> {
        let session = SessionKey::parse(&format!("dev-{}", self.id), None)?;
        let suites = cases::suites(&project.dir)?;
        let mut kinds = BTreeSet::new();
        for case in suites.iter().flat_map(|suite| &suite.cases) {
            let Call::Kind(kind) = case.call()? else { continue };
            let example = json!([case.params, case.source]);
            // Pinning it again unchanged would only fill the board's history.
            if case.fails.is_some() || !kinds.insert(kind) || self.previewed.get(kind) == Some(&example) {
                continue;
            }
            let board = json!({ "key": session.as_str(), "label": format!("Plugin: {}", self.id) });
            client.call::<Value>("sessions.create", &board).await?;
            pin_kind(client, session.as_str(), plugin, kind, case).await?;
            if self.previewed.is_empty() {
                let code = client.call("auth.link.create", &json!({})).await?;
                println!(
                    "See it at {}",
                    sign_in::link(&format!("http://{}", self.settings.address()), Some(&session), &code)
                );
            }
            self.previewed.insert(kind.to_owned(), example);
        }
        Ok(())
    }

    /// Reconnects after the gateway restarts. Until the first install, there is no log to read.
    async fn print_log(&mut self, follower: &mut Option<Client>) {
        let Some(client) = follower else {
            *follower = Client::connect(self.settings).await.ok();
            return;
        };
        let asked = json!({ "pluginId": self.id, "after": self.log_seen });
        match client.call::<PluginLog>("plugins.logs", &asked).await {
            Ok(PluginLog { lines }) => {
                if self.log_seen.is_some() {
                    lines.iter().for_each(super::operate_print::log_line);
                }
                self.log_seen = lines.last().map(|line| line.seq).or(self.log_seen).or(Some(0));
            }
            Err(error) => {
                self.log_seen = Some(0);
                follower.take_if(|_| !error.is::<pegboard_protocol::Error>());
            }
        }
    }
}

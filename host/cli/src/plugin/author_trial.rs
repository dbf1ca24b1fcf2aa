//! A private gateway with one plugin installed, which makes a test's calls as widgets, agents and clients do.

use std::process::Stdio;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use pegboard_authoring::Project;
use pegboard_authoring::cases::{Call, Case, Outcome, Suite};
use pegboard_protocol::plugins::{Plugin, PluginDetail, PluginLog};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::author_calls::{inspect, install, pin, pin_kind, wire_name};
use crate::client::Client;
use crate::settings::Settings;
use crate::state;

const SESSION: &str = "agent:main:test";

pub struct Trial {
    gateway: Child,
    settings: Settings,
    client: Client,
    plugin: Plugin,
    log_seen: u64,
    _state: TempDir,
}

impl Trial {
    pub async fn start(project: &Project, suite: &Suite, fake_http: &str) -> Result<Self> {
        let state = tempfile::tempdir()?;
        fs::write(state.path().join("config.toml"), format!("[plugins]\nhttp_relay = \"{fake_http}\"\n"))?;
        let (gateway, settings) = serve(&state).await?;
        let mut client = Client::connect(&settings).await?;
        client.call::<Value>("sessions.create", &json!({ "key": SESSION, "permissionMode": "full" })).await?;
        let review = inspect(&mut client, project).await?;
        install(&mut client, &review).await?;
        let values = json!({ "pluginId": review.id, "values": suite.settings });
        let PluginDetail { plugin, .. } =
            client.call("plugins.configure", &values).await.context("[settings]")?;
        if let Some(problem) = &plugin.error {
            bail!("{problem} A test file gives values under [settings]");
        }
        let mut trial = Self { gateway, settings, client, plugin, log_seen: 0, _state: state };
        trial.new_log_lines().await?;
        Ok(trial)
    }

    pub async fn stop(mut self) -> Result<()> {
        Ok(self.gateway.kill().await?)
    }

    /// An error means that the call could not be made, which `fails` must not mistake for a refusal.
    pub async fn run(&mut self, case: &Case) -> Result<Outcome> {
        let call = case.call()?;
        let name = self.public_name(&call)?;
        let answer = match call {
            Call::Feed(_) => self.as_widget("board.data.read", "bindingId", &name, case).await,
            Call::Action(_) => self.as_widget("board.action", "action", &name, case).await,
            Call::Tool(_) => self.as_agent(&name, case).await,
            Call::Method(_) => self.client.call(&name, &json!(case.params)).await,
            Call::Kind(kind) => self.show(kind, case).await,
            Call::Route(_) => self.request(&name, case).await,
        };
        Ok(Outcome { answer: answer.map_err(|error| format!("{error:#}")), log: self.new_log_lines().await? })
    }

    fn public_name(&self, call: &Call) -> Result<String> {
        let id = &self.plugin.id;
        let (what, name) = match call {
            Call::Kind(kind) => return Ok(wire_name(&self.plugin, kind)?.to_owned()),
            Call::Route(path) => return Ok(format!("/plugins/{id}/api/{}", path.trim_start_matches('/'))),
            Call::Tool(name) => ("tool", name.to_string()),
            Call::Feed(name) => ("feed", format!("{id}.{name}")),
            Call::Action(name) => ("action", format!("{id}.{name}")),
            Call::Method(name) => ("method", format!("{id}.{name}")),
        };
        let offered = self.plugin.offers.iter().filter(|offer| offer.what == what);
        let offered: Vec<_> = offered.map(|offer| offer.name.as_str()).collect();
        ensure!(
            offered.contains(&name.as_str()),
            "the plugin has no {what} `{name}`; it has: {}",
            offered.join(", ")
        );
        Ok(name)
    }

    async fn as_widget(&mut self, method: &str, field: &str, name: &str, case: &Case) -> Result<Value> {
        let content = json!({ "kind": "html", "html": "<p>test</p>" });
        let put = json!({ "sessionKey": SESSION, "name": "0-test", "content": content, "declared": { "tools": [name] } });
        let ticket = pin(&mut self.client, put).await?.view_ticket;
        self.client.call(method, &json!({ "ticket": ticket, field: name, "params": case.params })).await
    }

    async fn as_agent(&mut self, name: &str, case: &Case) -> Result<Value> {
        let invoked: Value = self
            .client
            .call("tools.invoke", &json!({ "name": name, "args": case.params, "sessionKey": SESSION }))
            .await?;
        let (text, details) = (&invoked["output"]["content"][0]["text"], &invoked["output"]["details"]);
        let is_plain = details["text"] == *text;
        Ok(if is_plain { text.clone() } else { serde_json::from_str(text.as_str().unwrap_or_default())? })
    }

    async fn show(&mut self, kind: &str, case: &Case) -> Result<Value> {
        let widget = pin_kind(&mut self.client, SESSION, &self.plugin, kind, case).await?;
        if let Some(message) = &case.message {
            let sent = json!({ "ticket": widget.view_ticket, "message": message });
            return self.client.call("board.widget.message", &sent).await;
        }
        let Some(frame) = widget.frame_url.as_ref().filter(|_| widget.view.is_none()) else {
            return Ok(json!(widget));
        };
        let (status, document) = self.fetch(frame, None).await?;
        ensure!(status == 200, "{document}");
        // The gateway's wrapper ends with its one script.
        Ok(document.split_once("</script>").map_or(&*document, |(_, own)| own).into())
    }

    async fn request(&self, path: &str, case: &Case) -> Result<Value> {
        let (status, body) = self.fetch(path, case.body.clone()).await?;
        Ok(json!({ "status": status, "body": body }))
    }

    async fn fetch(&self, path: &str, body: Option<String>) -> Result<(u16, String)> {
        let (http, url) = (crate::client::http()?, format!("http://{}{path}", self.settings.address()));
        let request = body.map_or(http.get(&url), |body| http.post(&url).body(body));
        let response = request.bearer_auth(&self.settings.token).send().await?;
        Ok((response.status().as_u16(), response.text().await?))
    }

    async fn new_log_lines(&mut self) -> Result<Vec<String>> {
        let asked = json!({ "pluginId": self.plugin.id, "after": self.log_seen });
        let PluginLog { lines } = self.client.call("plugins.logs", &asked).await?;
        self.log_seen = lines.last().map_or(self.log_seen, |line| line.seq);
        Ok(lines.into_iter().map(|line| line.message).collect())
    }
}

async fn serve(state: &TempDir) -> Result<(Child, Settings)> {
    let mut gateway = Command::new(env::current_exe()?)
        .args(["serve", "--port", "0", "--state-dir"])
        .arg(state.path())
        .env_remove("PEGBOARD_TOKEN")
        .env("PEGBOARD_LOG", "error")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    // It prints its first line once it has recorded its address and token.
    let mut printed = BufReader::new(gateway.stdout.as_mut().context("the gateway has no output")?).lines();
    let listening = printed.next_line().await?;
    let found = listening.and(state::served(state.path())).zip(state::token(state.path())?);
    let (state::Served { address, .. }, token) = found.context("the private gateway did not start")?;
    Ok((
        gateway,
        Settings { state_dir: state.path().to_owned(), host: address.ip(), port: address.port(), token },
    ))
}

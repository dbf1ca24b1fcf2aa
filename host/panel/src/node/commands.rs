//! The three commands that the panel declares.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::link::Link;
use crate::desktop::{Order, Placement, Remote};
use crate::document::Document;
use crate::folder::Folder;
use crate::gateway::Address;

const PRESENT: &str = "canvas.present";
const NAVIGATE: &str = "canvas.navigate";
const HIDE: &str = "canvas.hide";
pub const ALL: [&str; 3] = [PRESENT, NAVIGATE, HIDE];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    id: String,
    node_id: String,
    command: String,
    #[serde(rename = "paramsJSON")]
    params_json: Option<String>,
    timeout_ms: Option<u64>,
    session_key: Option<String>,
}

#[derive(Default, Deserialize)]
struct Params {
    url: Option<String>,
    placement: Option<Placement>,
}

pub struct Commands {
    pub folder: Folder,
    pub desktop: Remote,
}

impl Commands {
    /// Turns a `node.invoke.request` into the params of `node.invoke.result`.
    pub fn answer(&self, request: Value, link: &mut Link, gateway: &Address) -> Result<Value> {
        let request: Request = serde_json::from_value(request)?;
        let outcome = if self.folder.allows_canvas() {
            self.obey(&request, link, gateway).map_err(|error| ("INVALID_REQUEST", format!("{error:#}")))
        } else {
            let advice = "Allow Canvas is off on this panel. Run `pegboard-panel allow-canvas on` there";
            Err(("CANVAS_DISABLED", format!("CANVAS_DISABLED: {advice}")))
        };
        let mut result = json!({ "id": request.id, "nodeId": request.node_id, "ok": outcome.is_ok() });
        if let Err((code, message)) = outcome {
            result["error"] = json!({ "code": code, "message": message });
        }
        Ok(result)
    }

    fn obey(&self, request: &Request, link: &mut Link, gateway: &Address) -> Result<()> {
        let began = Instant::now();
        match &*request.command {
            HIDE => return self.desktop.order(Order::Hide),
            PRESENT | NAVIGATE => {}
            other => bail!("the panel has no command {other}; it has {}", ALL.join(", ")),
        }
        let params: Option<Params> = serde_json::from_str(request.params_json.as_deref().unwrap_or("null"))
            .context("give params as {url, placement: {x, y, width, height}}")?;
        let Params { url, placement } = params.unwrap_or_default();
        let target = url.as_deref().map(str::trim).filter(|url| !url.is_empty());
        ensure!(target.is_some() || request.command == PRESENT, "url: say what to show");
        let open = |target| Document::open(target, &self.folder, gateway, || link.refresh_surface());
        let document = target.map(open).transpose()?;
        // By then the caller has been told that it failed, and has shown the widget elsewhere.
        let patience = request.timeout_ms.filter(|time| *time > 0).map(Duration::from_millis);
        ensure!(patience.is_none_or(|patience| began.elapsed() < patience), "the document came too late");
        let session = document.as_ref().and_then(|it| it.session.clone()).or(request.session_key.clone());
        let (document, placement) = (document.map(Into::into), placement.unwrap_or_default());
        self.desktop.order(Order::Show { document, session, placement })
    }
}

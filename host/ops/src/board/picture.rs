//! A picture of a board or of one widget, drawn by the web app in the gateway's own browser.
//!
//! That page has tickets for these widgets and no credential. Its calls come here, and only reads are answered.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use pegboard_core::text::quoted;
use pegboard_protocol::board::Snapshot;
use pegboard_protocol::stream::Viewport;
use pegboard_protocol::{Error, Result, parse, parse_value, require};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::{Caller, ToolCall};

/// Tall, because a frame outside the viewport is not drawn.
const VIEWPORT: Viewport = Viewport { width: 1280, height: 3840 };
const MARGIN: f64 = 16.0;
/// A widget that never comes to rest is pictured as it is.
const SETTLING: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_secs(60);

static TURNS: Semaphore = Semaphore::const_new(2);

pub struct Picture {
    /// A PNG in base64.
    pub data: String,
    pub tab_id: String,
    pub is_cut: bool,
    pub had_settled: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Progress {
    calls: Vec<Call>,
    is_drawn: bool,
    right: f64,
    bottom: f64,
}

#[derive(Deserialize)]
struct Call {
    id: String,
    method: String,
    #[serde(default)]
    params: Value,
}

impl ToolCall {
    /// Of a widget, or else of a tab, which is the first unless one is named.
    pub async fn picture(&self, widget: Option<&str>, tab: Option<&str>) -> Result<Picture> {
        let board = self.board().await?;
        let layout = &board.layout;
        let tab_id = match (widget, tab) {
            (Some(name), _) => layout.widget(name)?.tab.clone(),
            (None, Some(tab)) => layout.tabs[layout.tab_index(tab)?].id.clone(),
            (None, None) => layout.tabs.first().map(|tab| tab.id.clone()).unwrap_or_default(),
        };
        // An agent's own credential may be one that no ticket can name.
        let mut snapshot = self.ops.snapshot(&board, Some(&Caller::new(self.ops.keyring.own())));
        snapshot.tabs.retain(|tab| tab.tab_id == tab_id);
        snapshot
            .widgets
            .retain(|shown| shown.tab_id == tab_id && widget.is_none_or(|name| shown.name == name));
        require!(!snapshot.widgets.is_empty(), "there are no widgets on the tab {}", quoted(&tab_id));
        let _turn = TURNS.acquire().await;
        timeout(PATIENCE, self.shoot(&snapshot, tab_id)).await.unwrap_or_else(|_| {
            Err(Error::unavailable("the picture could not be taken in time; a widget's script may be stuck"))
        })
    }

    async fn shoot(&self, snapshot: &Snapshot, tab_id: String) -> Result<Picture> {
        let camera = self.ops.runtime.browsers.camera("/picture", VIEWPORT).await?;
        let (began, mut answers) = (Instant::now(), Vec::new());
        let Progress { is_drawn, right, bottom, .. } = loop {
            let exchange = json!({ "sessionKey": snapshot.session_key, "answers": answers });
            let progress: Progress = parse_value(&camera.call("exchange", &exchange).await?)?;
            if progress.is_drawn || (began.elapsed() > SETTLING && progress.bottom > 0.0) {
                break progress;
            }
            answers =
                join_all(progress.calls.iter().map(async |call| match self.answer(snapshot, call).await {
                    Ok(payload) => json!({ "id": call.id, "payload": payload }),
                    Err(error) => json!({ "id": call.id, "error": error }),
                }))
                .await;
        };
        let (width, height) = ((right + MARGIN).ceil(), (bottom + MARGIN).ceil());
        let most = f64::from(VIEWPORT.height);
        let clip = json!({ "x": 0, "y": 0, "width": width, "height": height.min(most), "scale": 1 });
        Ok(Picture { data: camera.shoot(clip).await?, tab_id, is_cut: height > most, had_settled: is_drawn })
    }

    async fn answer(&self, snapshot: &Snapshot, call: &Call) -> Result<Value> {
        match call.method.as_str() {
            "board.get" => Ok(json!(snapshot)),
            "board.data.read" => {
                parse(&self.ops.call(&self.caller, &call.method, &call.params.to_string()).await?)
            }
            "stream.open" => {
                Err(Error::forbidden("A live browser, which people see but this picture leaves out."))
            }
            _ => Err(Error::forbidden("This is not available while a picture is being taken.")),
        }
    }
}

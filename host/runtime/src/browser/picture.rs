//! A tab for taking a picture of one of the gateway's own pages.

use std::sync::Arc;
use std::time::Duration;

use pegboard_protocol::stream::Viewport;
use pegboard_protocol::{Error, Result};
use serde_json::{Value, json};

use super::commands::Command;
use super::pipe::text;
use super::proxy::Proxy;
use super::{Browsers, Tab};

/// An agent that looks once tends to look again soon.
const LINGER: Duration = Duration::from_secs(20);
const LOADING: Duration = Duration::from_secs(30);

/// An empty context of its own, which goes when this is dropped.
pub struct Camera {
    tab: Arc<Tab>,
    _proxy: Proxy,
}

impl Browsers {
    pub async fn camera(&self, path: &str, viewport: Viewport) -> Result<Camera> {
        let proxy = Proxy::start(self.policy.clone(), true).await?;
        let tab = Tab::open(self.process(None).await?, None, Some(&proxy.url)).await?;
        let camera = Camera { tab, _proxy: proxy };
        camera.tab.resize(viewport);
        camera.tab.navigate(&format!("http://{}{path}", self.policy.gateway));
        camera.tab.settle(LOADING).await;
        Ok(camera)
    }
}

impl Camera {
    /// Calls a global function of the page, and waits for what it promises.
    pub async fn call(&self, function: &str, argument: &Value) -> Result<Value> {
        let expression = format!("{function}(JSON.parse({}))", Value::from(argument.to_string()));
        let params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut answer = self.ask("Runtime.evaluate", params).await?;
        match answer["exceptionDetails"]["exception"]["description"].as_str() {
            Some(thrown) => Err(failed(thrown)),
            None => Ok(answer["result"]["value"].take()),
        }
    }

    /// A PNG of a part of the page, in base64.
    pub async fn shoot(&self, clip: Value) -> Result<String> {
        Ok(text(&self.ask("Page.captureScreenshot", json!({ "clip": clip })).await?["data"]).to_owned())
    }

    async fn ask(&self, method: &str, params: Value) -> Result<Value> {
        pegboard_protocol::parse(
            &self.tab.ask(Command::new(method, params)).await.map_err(|why| failed(&why))?,
        )
    }
}

impl Drop for Camera {
    fn drop(&mut self) {
        self.tab.discard();
        let chromium = self.tab.chromium.clone();
        tokio::spawn(async move {
            // This also finds out, and ends, a browser that hangs.
            chromium.ask("Browser.getVersion", json!({})).await.ok();
            tokio::time::sleep(LINGER).await;
        });
    }
}

fn failed(why: &str) -> Error {
    Error::unavailable(format!("the picture could not be taken: {why:.300}"))
}

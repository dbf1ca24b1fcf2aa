//! Calls into plugins. The caller has authorized them; schemas and limits are applied from here on.

use pegboard_protocol::board::Declared;
use pegboard_protocol::{Result, parse, require};
use reqwest::header::HeaderValue;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::events::Event;
use crate::feeds::Question;
use crate::limits::KIB;
use crate::names::printable;
use crate::registry::{Export, Kind};
use crate::runtime::Runtime;
use crate::sandbox::{Entry, Request};

const MAX_NOTES: usize = 100;
const MAX_NOTE_BYTES: usize = KIB;

/// Who is asking.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub widget: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub granted: Option<Declared>,
    /// The caller is an administrator, or an agent that acts for one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub admin: bool,
    /// The caller may look at the session, but not change it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
    /// Nothing will display a `$show` in this tool's answer.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub text_only: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<crate::Plan>,
}

#[derive(Deserialize)]
pub struct Prepared {
    /// Replaces what was given.
    pub content: Option<String>,
    #[serde(default)]
    pub notes: Vec<String>,
    #[serde(default)]
    pub reach: Declared,
    pub embed: Option<pegboard_core::board::Embed>,
    pub view: PreparedView,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum PreparedView {
    Document,
    Report { report: Value },
    Site { url: String },
    Stream { url: Option<String> },
    Tool { name: String, arguments: Value },
}

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RouteReply {
    pub status: u16,
    pub content_type: String,
    pub body: String,
}

impl Default for RouteReply {
    fn default() -> Self {
        Self { status: 200, content_type: "text/plain; charset=utf-8".into(), body: String::new() }
    }
}

impl Context {
    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a context has only text")
    }
}

impl Kind {
    fn request(&self, entry: Entry, content: &str, context: &Context) -> Request {
        Request::new(entry, &self.name, content.to_owned(), context.to_json())
    }
}

impl Export {
    pub(crate) fn request(&self, params: String, context: String) -> Request {
        let params = self.input(params);
        Request { schema: self.checker.clone(), ..Request::new(self.entry, &self.own_name, params, context) }
    }

    async fn call(&self, params: &Value, context: &Context) -> Result<String> {
        self.running.catch_up(context).await?;
        self.running.call(self.request(params_json(params), context.to_json()), read_json).await
    }
}

impl Runtime {
    pub async fn prepare(&self, kind: &Kind, content: &str, context: &Context) -> Result<Prepared> {
        let request =
            Request { schema: kind.checker.clone(), ..kind.request(Entry::Prepare, content, context) };
        kind.running.catch_up(context).await?;
        kind.running.call(request, read_prepared).await
    }

    pub async fn render(&self, kind: &Kind, content: &str, context: &Context) -> Result<String> {
        kind.running.catch_up(context).await?;
        kind.running.call(kind.request(Entry::Render, content, context), Ok).await
    }

    /// The answer is JSON text, as are those of the calls below.
    pub async fn message(
        &self,
        kind: &Kind,
        content: &str,
        message: &Value,
        context: &Context,
    ) -> Result<String> {
        let request =
            Request { message: message.to_string(), ..kind.request(Entry::Message, content, context) };
        kind.running.catch_up(context).await?;
        kind.running.call(request, read_json).await
    }

    pub async fn read_feed(&self, feed: &Export, params: &Value, context: &Context) -> Result<String> {
        feed.running.catch_up(context).await?;
        let mut params = params.clone();
        params.sort_all_objects();
        let params = params_json(&params);
        let context = if feed.per_widget { context.to_json() } else { "{}".into() };
        if feed.cache_for.is_zero() {
            return feed.running.call(feed.request(params, context), read_json).await;
        }
        let question =
            Question { feed: feed.own_name.clone(), params: params.clone(), context: context.clone() };
        let call = || feed.running.call(feed.request(params, context), read_json);
        feed.running.feeds.read(question, feed.cache_for, call).await
    }

    pub async fn run_action(&self, action: &Export, params: &Value, context: &Context) -> Result<String> {
        action.call(params, context).await
    }

    pub async fn call_tool(&self, tool: &Export, args: &Value, context: &Context) -> Result<String> {
        tool.call(args, context).await
    }

    pub async fn present(&self, presenter: &Export, widget: &Value, context: &Context) -> Result<String> {
        presenter.call(widget, context).await
    }

    pub async fn answer_method(&self, method: &Export, params: &Value, context: &Context) -> Result<String> {
        method.call(params, context).await
    }

    pub async fn handle_route(
        &self,
        route: &Export,
        request: &Value,
        context: &Context,
    ) -> Result<RouteReply> {
        route.running.call(route.request(request.to_string(), context.to_json()), read_reply).await
    }

    pub fn session_reset(&self, session_key: &str) {
        for running in self.registry().all_running() {
            running.tell(Event::SessionReset { session_key: session_key.into() });
        }
    }

    pub fn widget_replaced(&self, plugin: &str, session_key: &str, widget: &str) {
        if let Some(running) = self.registry().running(plugin) {
            running.tell(Event::WidgetReplaced { session_key: session_key.into(), widget: widget.into() });
        }
    }

    pub fn widget_removed(&self, plugin: &str, session_key: &str, widget: &str) {
        if let Some(running) = self.registry().running(plugin) {
            running.tell(Event::WidgetRemoved { session_key: session_key.into(), widget: widget.into() });
        }
    }
}

/// Giving no parameters is the same as giving an empty object.
pub(crate) fn params_json(params: &Value) -> String {
    if params.is_null() { "{}".into() } else { params.to_string() }
}

fn read_json(answer: String) -> Result<String> {
    serde_json::from_str::<IgnoredAny>(&answer)
        .map_err(|cause| pegboard_protocol::Error::invalid(format!("it is not JSON: {cause}")))?;
    Ok(answer)
}

fn read_prepared(answer: String) -> Result<Prepared> {
    let mut prepared: Prepared = parse(&answer)?;
    prepared.notes =
        prepared.notes.iter().take(MAX_NOTES).map(|note| printable(note, MAX_NOTE_BYTES)).collect();
    Ok(prepared)
}

fn read_reply(answer: String) -> Result<RouteReply> {
    let reply: RouteReply = parse(&answer)?;
    require!((200..600).contains(&reply.status), "status: must be from 200 to 599");
    require!(HeaderValue::from_str(&reply.content_type).is_ok(), "contentType: must be one line of text");
    Ok(reply)
}

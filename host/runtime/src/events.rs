//! Events for a plugin, heard one at a time and in order, from a bounded queue.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use pegboard_protocol::Result;
use pegboard_protocol::plugins::LogLevel;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use crate::running::Running;
use crate::sandbox::{Entry, Request};

pub(crate) const SESSION_DELETED: &str = "session-deleted";
pub(crate) const MCP_CHANGED: &str = "mcp-changed";
const MAX_WAITING: usize = 256;
const RETRY_AFTER: Duration = Duration::from_secs(1);
/// The operator is waiting for the switch.
const FAREWELL: Duration = Duration::from_secs(1);

#[derive(Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub(crate) enum Event {
    Timer { name: String },
    WidgetRemoved { session_key: String, widget: String },
    WidgetReplaced { session_key: String, widget: String },
    SessionReset { session_key: String },
    SessionDeleted { session_key: String },
    McpChanged,
    TabClosed { tab: String, reason: crate::Ending },
    Enabled,
    Disabling,
}

#[derive(PartialEq, Eq)]
enum Letter {
    Event(Event),
    /// A reminder to look for deleted sessions, which wait in the store.
    Deletions,
}

#[derive(Default)]
pub(crate) struct Inbox {
    /// `None` while no task is delivering.
    waiting: Mutex<Option<VecDeque<Letter>>>,
    /// Held while the plugin hears an event.
    pub hearing: tokio::sync::Mutex<()>,
}

impl Event {
    fn name(&self) -> &'static str {
        match self {
            Self::Timer { .. } => "timer",
            Self::WidgetRemoved { .. } => "widget-removed",
            Self::WidgetReplaced { .. } => "widget-replaced",
            Self::SessionReset { .. } => "session-reset",
            Self::SessionDeleted { .. } => SESSION_DELETED,
            Self::McpChanged => MCP_CHANGED,
            Self::TabClosed { .. } => "tab-closed",
            Self::Enabled => "enabled",
            Self::Disabling => "disabling",
        }
    }

    fn request(&self) -> Request {
        let json = serde_json::to_string(self).expect("an event has only text");
        Request::new(Entry::Event, self.name(), json, String::new())
    }
}

impl Running {
    /// For a plugin that has just started.
    pub fn greet(self: &Arc<Self>) {
        self.tell(Event::Enabled);
        self.tell_deletions();
    }

    pub fn tell(self: &Arc<Self>, event: Event) {
        if self.version.listens_for(event.name()) {
            self.post(Letter::Event(event));
        }
    }

    pub fn tell_deletions(self: &Arc<Self>) {
        if self.version.listens_for(SESSION_DELETED) {
            self.post(Letter::Deletions);
        }
    }

    fn post(self: &Arc<Self>, letter: Letter) {
        let Some(tasks) = self.loan.runtime.upgrade().and_then(|runtime| runtime.tasks()) else { return };
        match &mut *self.inbox.waiting.lock() {
            // A timer that rings faster than it is heard is heard once.
            Some(waiting) if waiting.contains(&letter) => {}
            Some(waiting) if waiting.len() >= MAX_WAITING && letter != Letter::Deletions => {
                self.loan
                    .log(LogLevel::Warn, &format!("dropped an event, with {MAX_WAITING} already waiting"));
            }
            Some(waiting) => waiting.push_back(letter),
            idle => {
                *idle = Some([letter].into());
                tasks.spawn(self.clone().deliver());
            }
        }
    }

    /// Boxed because hearing an event can set a timer, which leads back here.
    fn deliver(self: Arc<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            while let Some(letter) = self.next_letter() {
                match letter {
                    Letter::Event(event) => {
                        let _turn = self.inbox.hearing.lock().await;
                        // Nobody waits for the outcome, and a failure is in the plugin's log already.
                        self.hear(&event).await.ok();
                    }
                    Letter::Deletions => match self.hear_deletion(None).await {
                        Ok(true) => self.tell_deletions(),
                        Err(_) if !self.stopped.is_cancelled() => {
                            tokio::time::sleep(RETRY_AFTER).await;
                            self.tell_deletions();
                        }
                        _ => {}
                    },
                }
            }
        })
    }

    pub async fn hear(self: &Arc<Self>, event: &Event) -> Result<()> {
        self.call(event.request(), |_| Ok(())).await
    }

    fn next_letter(&self) -> Option<Letter> {
        let mut waiting = self.inbox.waiting.lock();
        let next = waiting.as_mut()?.pop_front();
        if next.is_none() {
            *waiting = None;
        }
        next
    }

    /// The last call into a plugin that has been stopped.
    pub async fn say_farewell(self: &Arc<Self>) {
        if self.version.listens_for(Event::Disabling.name()) {
            self.call_until(CancellationToken::new(), FAREWELL, Event::Disabling.request(), Ok).await.ok();
        }
    }
}

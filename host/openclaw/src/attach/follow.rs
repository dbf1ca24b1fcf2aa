//! Stays connected to one OpenClaw, and brings each session up to date when there is news of it.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use hashlink::LinkedHashMap;
use parking_lot::Mutex;
use pegboard_core::session::SessionKey;
use pegboard_ops::sources::{Dial, Intake, Remote};
use pegboard_protocol::chat::{ChatEvent, ChatState, Message, Speaker};
use pegboard_protocol::sources::SourceState;
use pegboard_protocol::{Error, ErrorCode, Result};
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout_at};

use super::handshake::{ALL_SCOPES, WRITER_SCOPES, connect};
use super::history::{self, Copier, Heard};
use super::link::{Event, Events, Link};
use crate::json::Fields;
use crate::{message, row};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// OpenClaw locks out an address that keeps sending a wrong token.
const PAUSE_WHEN_REFUSED: Duration = Duration::from_secs(60);
const MAX_HEARD: usize = 64;

pub struct Follower {
    dial: Dial,
    intake: Intake,
    link: Mutex<Option<Link>>,
    work: Mutex<Work>,
    stirred: Notify,
}

#[derive(Default)]
struct Work {
    /// Anything may have been missed, so every session must be looked at.
    is_behind: bool,
    /// These go before the sessions that are only being looked at.
    news: LinkedHashMap<SessionKey, News>,
}

#[derive(Default)]
struct News {
    heard: Heard,
    /// Held back until the reply is stored, so that a page never shows neither.
    endings: Vec<ChatEvent>,
}

impl Follower {
    pub fn new(dial: Dial, intake: Intake) -> Self {
        Self { dial, intake, link: Mutex::default(), work: Mutex::default(), stirred: Notify::new() }
    }

    pub async fn run(self: Arc<Self>) {
        let (mut pause, mut may_show_runs) = (FIRST_PAUSE, true);
        loop {
            let began = Instant::now();
            let error = match connect(&self.dial, ALL_SCOPES).await {
                Ok((link, events)) => {
                    (*self.link.lock(), may_show_runs) = (Some(link.clone()), true);
                    let error = tokio::select! {
                        () = self.listen(events) => Error::unavailable("the connection broke"),
                        Err(error) = self.copy(&link) => error,
                    };
                    *self.link.lock() = None;
                    error.at(&self.dial.to.url)
                }
                Err(error) => {
                    may_show_runs = may_show_runs && self.intake.lose_runs().await.is_err();
                    error
                }
            };
            pause = if began.elapsed() > LONGEST_PAUSE { FIRST_PAUSE } else { LONGEST_PAUSE.min(pause * 2) };
            let (state, pause) = match error.code {
                ErrorCode::NotPaired => (SourceState::Pairing, pause),
                ErrorCode::Forbidden => (SourceState::Refused, PAUSE_WHEN_REFUSED),
                _ => (SourceState::Offline, pause),
            };
            self.intake.set_state(state, Some(error.message));
            sleep(pause).await;
        }
    }

    async fn listen(&self, mut events: Events) {
        while let Some(event) = events.recv().await {
            self.hear(event);
        }
    }

    fn hear(&self, Event { name, mut payload, follows_gap }: Event) {
        let key = self.key(&payload, "sessionKey");
        // An event about sessions that names none means that any may have changed.
        if follows_gap
            || (name == "sessions.changed" && key.is_none() && payload["reason"] != "cron-bindings-loaded")
        {
            self.work.lock().is_behind = true;
            self.stirred.notify_one();
        }
        let Some(key) = key else { return };
        let mut ending = None;
        match name.as_str() {
            "sessions.changed" | "session.message" | "cron" => {}
            "session.tool" | "agent" => {
                self.intake.sign_of_life(&key);
                if payload["stream"] != "lifecycle" && payload["data"]["phase"] != "result" {
                    return;
                }
            }
            "chat" => match chat_event(&key, &mut payload) {
                Some(event) if event.state == ChatState::Delta => {
                    self.intake.sign_of_life(&key);
                    return self.intake.relay(&key, &event);
                }
                Some(event) if event.state != ChatState::Status => ending = Some(event),
                _ => return,
            },
            _ => return,
        }
        let mut work = self.work.lock();
        if !work.news.contains_key(&key) {
            work.news.insert(key.clone(), News::default());
        }
        let News { heard, endings } = &mut work.news[&key];
        // A run can end twice, and the first is the true one.
        let ending = ending.filter(|new| endings.iter().all(|old| old.run_id != new.run_id));
        endings.extend(ending);
        if payload["session"].is_object() {
            heard.row = payload.take_field("session");
        }
        if name == "session.message" && heard.messages.len() < MAX_HEARD {
            heard.messages.push(payload.take_field("message"));
        }
        self.stirred.notify_one();
    }

    fn key(&self, about: &Value, field: &str) -> Option<SessionKey> {
        row::key(about.text(field)?, about.text("agentId"), &self.intake.source).ok()
    }

    /// It subscribes before it lists, so that nothing can happen between the two unheard.
    async fn copy(&self, link: &Link) -> Result<()> {
        link.call::<Value>("sessions.subscribe", json!({})).await?;
        self.intake.set_state(SourceState::Syncing, None);
        self.work.lock().is_behind = true;
        let (mut backlog, mut failed) = (Vec::new(), LinkedHashMap::<SessionKey, Error>::new());
        let mut retry_at = Instant::now();
        let mut is_news_turn = true;
        loop {
            if backlog.is_empty() && std::mem::take(&mut self.work.lock().is_behind) {
                backlog = self.intake.running().await?;
                backlog.extend(
                    history::sessions(link).await?.iter().rev().filter_map(|row| self.key(row, "key")),
                );
            }
            // They take turns, so that a busy source cannot keep the backlog waiting for ever.
            is_news_turn = !is_news_turn || backlog.is_empty();
            let next = if is_news_turn { self.work.lock().news.pop_front() } else { None };
            let Some((key, news)) = next.or_else(|| Some((backlog.pop()?, News::default()))) else {
                let problem =
                    failed.front().map(|(key, error)| format!("{} cannot be read: {error}", key.at_source()));
                self.intake.set_state(SourceState::Connected, problem);
                if failed.is_empty() {
                    self.stirred.notified().await;
                } else if timeout_at(retry_at, self.stirred.notified()).await.is_err() {
                    backlog.extend(failed.keys().cloned());
                }
                continue;
            };
            match (Copier { link, intake: &self.intake, key: &key }).catch_up(&news.heard).await {
                Ok(()) => drop(failed.remove(&key)),
                Err(error) => {
                    let is_again = failed.insert(key.clone(), error).is_some();
                    retry_at = Instant::now() + if is_again { LONGEST_PAUSE } else { FIRST_PAUSE };
                }
            }
            news.endings.iter().for_each(|ending| self.intake.relay(&key, ending));
        }
    }
}

fn chat_event(key: &SessionKey, payload: &mut Value) -> Option<ChatEvent> {
    let content = message::blocks(payload.take_field("message").take_field("content"));
    Some(ChatEvent {
        run_id: payload.take_text("runId")?,
        session_key: key.to_string(),
        agent_id: key.agent().into(),
        seq: payload.count("seq"),
        state: payload.word("state")?,
        phase: None,
        delta_text: payload.take_text("deltaText"),
        replace: payload["replace"].as_bool(),
        message: (!content.is_empty()).then(|| Message::new(Speaker::Assistant, content)),
        stop_reason: payload.take_text("stopReason"),
        error_message: payload.take_text("errorMessage"),
    })
}

impl Remote for Follower {
    fn call(&self, method: &'static str, params: Value, as_admin: bool) -> BoxFuture<'_, Result<Value>> {
        Box::pin(async move {
            let source = &self.intake.source;
            let link = self.link.lock().clone();
            let link = link.ok_or_else(|| {
                Error::unavailable(format!(
                    "{source} is not connected. Start it, or detach it to go on here with your own agent"
                ))
            })?;
            let link = if as_admin { link } else { connect(&self.dial, WRITER_SCOPES).await?.0 };
            link.call(method, params).await
        })
    }
}

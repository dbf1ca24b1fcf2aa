//! Tabs in a Chromium that the gateway owns, and the `stream` view that shows one.
//!
//! Needs `browser = true` under `[capabilities]`. `wit/browser.wit` has the rules.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use crate::bindings::pegboard::plugin::browser::Command;
use crate::{Failure, Result, Value, host, json};

const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tab {
    pub name: String,
    pub profile: Option<String>,
    pub url: String,
    pub title: String,
    pub loading: bool,
    /// Changes when a pop-up comes to the front or closes, and when the tab is opened anew.
    pub page: u64,
    /// The number of the newest event.
    pub cursor: u64,
    /// The out-of-process frames.
    pub frames: Vec<Frame>,
    pub dialog: Option<Dialog>,
    /// Why the page did not load.
    pub failure: Option<String>,
    /// Private origins that the page asked for, which an administrator can allow.
    pub blocked: Vec<String>,
    pub viewers: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    pub session: String,
    pub frame_id: String,
    pub url: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Dialog {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub r#type: String,
    pub message: String,
    pub default_prompt: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Event {
    pub cursor: u64,
    pub method: String,
    pub params: Value,
    pub session: Option<String>,
}

/// The `message` that a `stream` kind's `#[message]` function gets.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Question {
    View,
    Button { id: String },
}

/// That function's answer: a tab, or else words that say why there is none.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Showing {
    pub tab: Option<String>,
    pub title: Option<String>,
    pub text: Option<String>,
    /// A few words beside the address bar.
    pub label: Option<String>,
    pub buttons: Vec<Button>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Button {
    pub id: String,
    pub label: String,
}

impl Command {
    pub fn new(method: &str, params: Value) -> Self {
        Self { method: method.to_owned(), params: params.to_string(), session: None }
    }

    /// For one of the tab's [`Frame`]s instead of its page.
    pub fn in_session(self, session: Option<&str>) -> Self {
        Self { session: session.map(str::to_owned), ..self }
    }
}

/// The tab of this name, opened first if need be. Without a profile it has an empty context of its own.
pub fn open(tab: &str, url: Option<&str>, profile: Option<&str>) -> Result<Tab> {
    read(host::browser::open(tab, &json!({ "url": url, "profile": profile }).to_string()))
}

pub fn close(tab: &str) -> Result {
    host::browser::close(tab).map_err(Failure::from_host)
}

/// Starts nothing.
pub fn tabs() -> Result<Vec<Tab>> {
    read(host::browser::tabs())
}

/// Each command's result as JSON text, or Chromium's error.
pub fn send(tab: &str, commands: &[Command], timeout: Duration) -> Result<Vec<Result<String, String>>> {
    host::browser::send(tab, commands, millis(timeout)).map_err(Failure::from_host)
}

/// Sends one command, and waits up to ten seconds for its result.
pub fn call<T: DeserializeOwned>(tab: &str, command: Command) -> Result<T> {
    let answer = send(tab, &[command], PATIENCE)?.pop().unwrap_or(Ok(String::new()));
    Ok(serde_json::from_str(&answer.map_err(Failure::failed)?)?)
}

/// Waits until the page has loaded or shows a dialog, or the time is up.
pub fn settle(tab: &str, timeout: Duration) -> Result<Tab> {
    read(host::browser::settle(tab, millis(timeout)))
}

/// Waits for events of these methods after a [`Tab::cursor`]. There are none if the time is up.
pub fn events(tab: &str, after: u64, methods: &[&str], timeout: Duration) -> Result<Vec<Event>> {
    let methods: Vec<_> = methods.iter().map(|&method| method.to_owned()).collect();
    read(host::browser::events(tab, after, &methods, millis(timeout)))
}

/// Has the viewers of a widget, or of the whole session, ask again once the call has succeeded.
pub fn view_changed(session_key: &str, widget: Option<&str>) -> Result {
    host::browser::view_changed(session_key, widget).map_err(Failure::from_host)
}

fn millis(timeout: Duration) -> u32 {
    timeout.as_millis().try_into().unwrap_or(u32::MAX)
}

fn read<T: DeserializeOwned>(answer: Result<String, crate::glue::HostFailure>) -> Result<T> {
    Ok(serde_json::from_str(&answer.map_err(Failure::from_host)?)?)
}

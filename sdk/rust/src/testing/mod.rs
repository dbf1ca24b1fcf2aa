//! A stand-in for the gateway under `cargo test`. Each test's thread has its own, which starts empty.
//!
//! It checks no permissions, schemas or quotas, and has no files. `pegboard plugin test` does.

pub(crate) mod host;

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::boards::Widget;
use crate::http::{Request, Response};
use crate::{Value, json};

type Server = Box<dyn FnMut(Request) -> Response>;

#[derive(Default)]
struct Gateway {
    settings: Option<Value>,
    now: u64,
    storage: BTreeMap<String, Vec<u8>>,
    scratch: BTreeMap<String, Vec<u8>>,
    widgets: Vec<Widget>,
    effects: Vec<Effect>,
}

thread_local! {
    static GATEWAY: RefCell<Gateway> = RefCell::default();
    static SERVER: RefCell<Option<Server>> = RefCell::default();
}

/// Something that the plugin asked the gateway to do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Effect {
    FeedChanged { name: String, subject: Option<String> },
    ToolOffered { name: String, offered: bool },
    ToolsSet { template: String, tools: String },
    TimerSet { name: String, after_ms: u64, repeat: bool },
    TimerCancelled { name: String },
    Notice { session_key: String, widget: String, payload: String },
}

pub fn set_settings(settings: Value) {
    GATEWAY.with_borrow_mut(|gateway| gateway.settings = Some(settings));
}

/// The clock stands still, at 0 until this moves it.
pub fn set_now(milliseconds: u64) {
    GATEWAY.with_borrow_mut(|gateway| gateway.now = milliseconds);
}

pub fn set_widgets(widgets: Vec<Widget>) {
    GATEWAY.with_borrow_mut(|gateway| gateway.widgets = widgets);
}

/// Answers the plugin's HTTP requests.
pub fn serve_http(server: impl FnMut(Request) -> Response + 'static) {
    SERVER.set(Some(Box::new(server)));
}

/// The effects since the last call of this function, oldest first.
pub fn take_effects() -> Vec<Effect> {
    GATEWAY.with_borrow_mut(|gateway| std::mem::take(&mut gateway.effects))
}

fn record(effect: Effect) {
    GATEWAY.with_borrow_mut(|gateway| gateway.effects.push(effect));
}

fn settings_json() -> String {
    GATEWAY.with_borrow(|gateway| gateway.settings.clone()).unwrap_or(json!({})).to_string()
}

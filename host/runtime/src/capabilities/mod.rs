//! What a guest can import: one module for each capability. All of them are linked into every plugin,
//! and one that the manifest does not ask for refuses each call.

mod boards;
mod browser;
mod changes;
mod files;
pub(crate) mod http;
mod mcp;
mod memory;
mod nodes;
mod open;
mod scratch;
pub(crate) mod storage;
pub(crate) mod timers;
mod turns;
mod wasi;

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use pegboard_core::plugins::Choices;
use pegboard_protocol::plugins::LogLevel;
use serde_json::Value;
use wasmtime::Engine;
use wasmtime::component::{HasSelf, Linker, ResourceTable};
use wasmtime_wasi::WasiCtx;

pub(crate) use self::bindings::pegboard::plugin as wit;
pub(crate) use self::changes::Effects;
pub(crate) use self::files::folder_bytes;
pub(crate) use self::memory::OutOfMemory;
use self::storage::{Storage, Transaction};
pub(crate) use self::wit::types::Failure;
use crate::journal::Journal;
use crate::limits::Limits;
use crate::manifest::Manifest;
use crate::runtime::{Host, Runtime};
use crate::sandbox::{Entry, Overtime};

mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "capabilities",
        imports: {
            "pegboard:plugin/storage": async,
            "pegboard:plugin/http": async,
            "pegboard:plugin/mcp": async,
            "pegboard:plugin/nodes.invoke": async,
            "pegboard:plugin/browser": async,
            "pegboard:plugin/boards.widgets": async,
            "pegboard:plugin/boards.session": async,
            "pegboard:plugin/turns.take": async,
        },
    });
}

pub(crate) fn linker(engine: &Engine) -> wasmtime::Result<Linker<Guest>> {
    let mut linker = Linker::new(engine);
    bindings::Capabilities::add_to_linker::<_, HasSelf<_>>(&mut linker, |guest| guest)?;
    wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
    Ok(linker)
}

/// What one plugin is lent, from being switched on until it is switched off.
pub(crate) struct Loan {
    pub plugin: String,
    pub limits: Arc<Limits>,
    pub journal: Arc<Journal>,
    pub runtime: Weak<Runtime>,
    pub timers: Option<timers::Timers>,
    pub mcp: bool,
    pub node_commands: Vec<String>,
    pub tabs: Option<Arc<crate::browser::Tabs>>,
    settings: String,
    storage: Option<Arc<Storage>>,
    scratch: Option<scratch::Scratch>,
    files: Option<PathBuf>,
    http: http::Policy,
    boards: bool,
    turns: turns::Turns,
}

impl Loan {
    pub fn nothing(plugin: &str, limits: Arc<Limits>, journal: Arc<Journal>) -> Self {
        Self {
            plugin: plugin.to_owned(),
            limits,
            journal,
            runtime: Weak::new(),
            timers: None,
            tabs: None,
            mcp: false,
            node_commands: Vec::new(),
            settings: "{}".into(),
            storage: None,
            scratch: None,
            files: None,
            http: http::Policy::default(),
            boards: false,
            turns: turns::Turns::default(),
        }
    }

    pub fn as_asked(
        runtime: &Runtime,
        manifest: &Manifest,
        choices: &Choices,
        journal: &Arc<Journal>,
        storage: &Arc<Storage>,
    ) -> Self {
        let asked = &manifest.capabilities;
        Self {
            runtime: runtime.this.clone(),
            timers: asked.timers.then(Default::default),
            tabs: asked.browser.then(Default::default),
            settings: Value::from(manifest.visible_settings(choices)).to_string(),
            storage: asked.storage.then(|| storage.clone()),
            scratch: asked.scratch.then(Default::default),
            files: asked.files.then(|| runtime.files_folder(&manifest.id)),
            http: http::Policy::new(manifest, choices),
            boards: asked.boards,
            mcp: asked.mcp,
            node_commands: asked.nodes.clone(),
            ..Self::nothing(&manifest.id, runtime.limits.clone(), journal.clone())
        }
    }

    pub fn log(&self, level: LogLevel, message: &str) {
        self.journal.write(self.limits.log_lines_per_second, level, message);
    }

    fn deny(&self, message: String) -> Failure {
        self.journal.count_denial();
        self.log(LogLevel::Warn, &format!("denied: {message}"));
        Failure { code: "denied".into(), message }
    }

    fn not_asked_for(&self, capability: &str) -> Failure {
        self.deny(format!(
            "{capability} is not granted; add `{capability} = true` under [capabilities] in plugin.toml"
        ))
    }

    fn over_limit(&self, message: String) -> Failure {
        self.log(LogLevel::Warn, &message);
        Failure { code: "limit".into(), message }
    }
}

/// The state of one call.
pub(crate) struct Guest {
    pub loan: Arc<Loan>,
    pub memory: memory::Meter,
    /// Why the guest said that it was about to trap.
    pub crash: Option<String>,
    pub transaction: Option<Transaction>,
    pub effects: Effects,
    overtime: Overtime,
    entry: Entry,
    http_requests: usize,
    mcp_requests: usize,
    node_calls: usize,
    turns: turns::Held,
    /// Made when first used: most guests never do.
    wasi: Option<WasiCtx>,
    handles: ResourceTable,
}

impl Guest {
    pub fn new(loan: Arc<Loan>, entry: Entry, overtime: Overtime) -> Self {
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(loan.limits.handles.count());
        Self {
            memory: memory::Meter::new(loan.limits.memory_mib.mib()),
            crash: None,
            transaction: None,
            effects: Effects::default(),
            entry,
            http_requests: 0,
            mcp_requests: 0,
            node_calls: 0,
            overtime,
            turns: turns::Held::new(),
            wasi: None,
            handles,
            loan,
        }
    }

    fn host(&self) -> Result<Arc<dyn Host>, Failure> {
        let host = self.loan.runtime.upgrade().and_then(|runtime| runtime.host());
        host.ok_or_else(|| unavailable("the gateway is stopping"))
    }

    fn may_change(&self, what: &str) -> Result<(), Failure> {
        if self.entry.is_read_only() {
            let call = match self.entry {
                Entry::Prepare => "a kind's `prepare`",
                Entry::Plan => "a tool's `plan`",
                _ => "a feed or a render",
            };
            return Err(self.loan.deny(format!("{call} is read-only and cannot {what}; use an action")));
        }
        Ok(())
    }

    /// For what even a feed may do. `prepare` runs before the session's mode has had its say.
    fn may_leave_a_trace(&self, what: &str) -> Result<(), Failure> {
        if self.entry == Entry::Prepare {
            return Err(self.loan.deny(format!(
                "a kind's `prepare` only checks content and cannot {what}; do that in `render` or a feed"
            )));
        }
        Ok(())
    }
}

impl wit::types::Host for Guest {}

const MAX_KEY_BYTES: usize = 512;

/// For the keys of storage and scratch, and the names of timers.
fn check_key(key: &str) -> Result<(), Failure> {
    if key.len() > MAX_KEY_BYTES {
        return Err(invalid(format!("a key may be at most {MAX_KEY_BYTES} bytes")));
    }
    Ok(())
}

/// What an entry counts for against a quota. The overhead keeps the number of keys in bounds too.
fn entry_bytes(key: &str, value: &[u8]) -> usize {
    key.len() + value.len() + 64
}

fn invalid(message: String) -> Failure {
    Failure { code: "invalid".into(), message }
}

fn unavailable(cause: impl ToString) -> Failure {
    Failure { code: "unavailable".into(), message: cause.to_string() }
}

//! Shells for administrators, and the switch that allows them.

mod terminal;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use pegboard_core::audit::Entry;
use pegboard_core::credentials::new_secret;
use pegboard_core::session::SessionKey;
use pegboard_core::{Store, terminal_switch};
use pegboard_protocol::terminals::*;
use pegboard_protocol::{Error, Nothing, Result, require};
use pegboard_runtime::pty::Shell;
use tokio::sync::watch;

use self::terminal::Terminal;
use crate::{Caller, Ops};

const MAX_TERMINALS: usize = 8;
const MAX_SIDE: u16 = 1000;
const MAX_INPUT_BYTES: usize = 64 * 1024;
/// How long an ended terminal's last output can still be read.
const LINGER: Duration = Duration::from_secs(30);

pub struct Terminals {
    is_on: watch::Sender<bool>,
    in_config: bool,
    by_id: Mutex<HashMap<String, Arc<Terminal>>>,
    opening: tokio::sync::Mutex<()>,
}

impl Terminals {
    pub fn load(store: &Store, configured: Option<bool>) -> Result<Self> {
        let is_on =
            watch::Sender::new(configured.map_or_else(|| store.read_now(terminal_switch::is_on), Ok)?);
        Ok(Self {
            is_on,
            in_config: configured.is_some(),
            by_id: Default::default(),
            opening: Default::default(),
        })
    }

    fn find(&self, caller: &Caller, id: &str) -> Result<Arc<Terminal>> {
        caller.require_person("use a terminal")?;
        let found = self.by_id.lock().get(id).filter(|terminal| terminal.belongs_to(caller)).cloned();
        found.ok_or_else(|| Error::invalid("this terminal has ended; open another"))
    }
}

pub async fn status(ops: &Arc<Ops>, _: &Caller, _: Nothing) -> Result<TerminalSwitch> {
    Ok(TerminalSwitch { enabled: *ops.terminals.is_on.borrow(), in_config: ops.terminals.in_config })
}

pub async fn enable(ops: &Arc<Ops>, caller: &Caller, request: EnableTerminals) -> Result<TerminalSwitch> {
    caller.require_person("switch terminals on or off")?;
    require!(!ops.terminals.in_config, "`terminal` in config.toml decides this; change it there and restart");
    let entry = match request.enabled {
        true => Entry::new(caller, "terminal.enabled", "Switched terminals on"),
        false => Entry::new(caller, "terminal.disabled", "Switched terminals off"),
    };
    ops.write(move |ops, tx| {
        terminal_switch::set(tx, request.enabled)?;
        entry.save(tx)?;
        let is_on = ops.terminals.is_on.clone();
        tx.after_commit(move || is_on.send_modify(|is_on| *is_on = request.enabled));
        Ok(())
    })
    .await?;
    status(ops, caller, Nothing {}).await
}

pub async fn open(ops: &Arc<Ops>, caller: &Caller, request: OpenTerminal) -> Result<TerminalOpened> {
    caller.require_person("open a terminal")?;
    let (terminals, key) = (&ops.terminals, SessionKey::parse(&request.session_key, None)?);
    let size = checked(request.size)?;
    let _turn = terminals.opening.lock().await;
    require!(*terminals.is_on.borrow(), "terminals are off; switch them on in the Terminal panel");
    ops.existing_board(&key).await?;
    let path = ops.agents()?.workspace(key.agent())?;
    let folder = path.display().to_string();

    let mut running = terminals.by_id.lock().clone();
    running.retain(|_, terminal| terminal.is_running());
    if let Some((id, terminal)) = running.iter().find(|(_, it)| it.belongs_to(caller) && it.session == key) {
        terminal.resize(size);
        return Ok(TerminalOpened { id: id.clone(), folder, seen: terminal.seen() });
    }
    require!(running.len() < MAX_TERMINALS, "{MAX_TERMINALS} terminals are open already; close one first");

    let entry = Entry::new(caller, "terminal.opened", format!("Opened a terminal in {folder}"));
    ops.audit(entry.in_session(&key)).await?;
    let shell = Shell::start(&path, size)
        .map_err(|cause| Error::unavailable(format!("the shell could not be started: {cause}")))?;
    let (terminal, life) = Terminal::new(caller.clone(), key, shell, terminals.is_on.subscribe());
    let id = new_secret();
    terminals.by_id.lock().insert(id.clone(), terminal);
    let (ops, opened) = (ops.clone(), TerminalOpened { id: id.clone(), folder, seen: 0 });
    tokio::spawn(async move {
        life.await;
        tokio::time::sleep(LINGER).await;
        ops.terminals.by_id.lock().remove(&id);
    });
    Ok(opened)
}

pub async fn read(ops: &Arc<Ops>, caller: &Caller, request: ReadTerminal) -> Result<TerminalOutput> {
    ops.terminals.find(caller, &request.id)?.read(request.from).await
}

pub async fn write(ops: &Arc<Ops>, caller: &Caller, request: WriteTerminal) -> Result<Nothing> {
    require!(
        request.text.len() <= MAX_INPUT_BYTES,
        "text may have {MAX_INPUT_BYTES} bytes; send it in parts"
    );
    ops.terminals.find(caller, &request.id)?.write(request.text).await;
    Ok(Nothing {})
}

pub async fn resize(ops: &Arc<Ops>, caller: &Caller, request: ResizeTerminal) -> Result<Nothing> {
    ops.terminals.find(caller, &request.id)?.resize(checked(request.size)?);
    Ok(Nothing {})
}

pub async fn close(ops: &Arc<Ops>, caller: &Caller, request: TerminalRef) -> Result<Nothing> {
    ops.terminals.find(caller, &request.id)?.close();
    Ok(Nothing {})
}

fn checked(size: TerminalSize) -> Result<TerminalSize> {
    let fits = [size.rows, size.cols].iter().all(|side| (1..=MAX_SIDE).contains(side));
    require!(fits, "size.rows and size.cols must be from 1 to {MAX_SIDE}");
    Ok(size)
}

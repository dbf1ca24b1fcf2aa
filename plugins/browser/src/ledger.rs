//! What is known of each tab. It is kept in scratch, and a managed tab's Stop in storage as well.
//!
//! A call that touches storage keeps others from it until it ends. So it is read once, and written last.

use std::collections::BTreeMap;

use pegboard_sdk::{Result, clock, data, scratch, storage, turns};

use crate::slot::Slot;

const KEY: &str = "ledger";

#[data]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Running,
    /// Stopped, but the browser has not confirmed that the tab is closed.
    Stopping,
    Stopped,
}

#[data]
#[derive(Clone)]
pub struct Record {
    pub session_key: String,
    pub is_panel: bool,
    pub is_managed: bool,
    /// Administrators have chosen to see this isolated tab in place of their own.
    pub is_joined: bool,
    pub state: State,
    pub used_at: u64,
}

/// By the tab's name.
pub type Ledger = BTreeMap<String, Record>;

impl Record {
    pub fn new(slot: &Slot, state: State) -> Self {
        Self {
            session_key: slot.session_key.clone(),
            is_panel: slot.widget.is_none(),
            is_managed: slot.profile.is_some(),
            is_joined: false,
            state,
            used_at: clock::now(),
        }
    }
}

/// Runs `work` while no other call has this key.
pub fn alone<T>(key: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    turns::take(key)?;
    let outcome = work();
    turns::give_back(key);
    outcome
}

pub fn read() -> Result<Ledger> {
    scratch::get(KEY)?.map_or_else(|| change(|ledger| Ok(ledger.clone())), Ok)
}

pub fn state(tab: &str) -> Result<State> {
    Ok(read()?.get(tab).map_or(State::Running, |record| record.state))
}

pub fn change<T>(change: impl FnOnce(&mut Ledger) -> Result<T>) -> Result<T> {
    alone(KEY, || {
        let mut ledger = scratch::get(KEY)?.map_or_else(stored, Ok)?;
        let outcome = change(&mut ledger)?;
        scratch::set(KEY, &ledger)?;
        Ok(outcome)
    })
}

fn stored() -> Result<Ledger> {
    let mut ledger = Ledger::new();
    for tab in storage::keys("")? {
        ledger.extend(storage::get(&tab)?.map(|record| (tab, record)));
    }
    Ok(ledger)
}

/// Makes storage agree with the ledger about a tab.
pub fn persist(tab: &str) -> Result {
    // First, so that the ledger is read after every earlier writer has finished.
    storage::delete(tab)?;
    match read()?.remove(tab).filter(|record| record.is_managed && record.state != State::Running) {
        // No tab outlives the gateway, so a Stop that is read back is never pending.
        Some(record) => storage::set(tab, &Record { state: State::Stopped, ..record }),
        None => Ok(()),
    }
}

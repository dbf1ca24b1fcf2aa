//! Opening, stopping, resuming and releasing tabs.

use std::collections::BTreeMap;
use std::time::Duration;

use pegboard_sdk::browser::{self, Tab};
use pegboard_sdk::{Code, Failure, Result, clock, log, scratch, timers};

use crate::ledger::{self, Ledger, Record, State, alone};
use crate::page;
use crate::slot::Slot;

const MAX_ISOLATED: usize = 64;
const SWEEP: &str = "sweep";
const SWEEP_EVERY_MS: u64 = 60_000;
/// A browser that hangs takes seconds over each tab. The rest wait for the next sweep.
const RECONCILE_MS: u64 = 4_000;
/// A widget's tab is never closed for being idle.
const PANEL_IDLE_MS: u64 = 30 * 60 * 1000;

/// The slot's tab, opened at `url` or its own if need be. There is none while it is stopped.
pub fn open(slot: &Slot, url: Option<&str>) -> Result<Option<Tab>> {
    with_room(slot, || match ledger::state(&slot.name)? {
        State::Running => start(slot, url).map(Some),
        State::Stopping | State::Stopped => Ok(None),
    })
}

/// Starts no browser. Follow it, and [`resume`], with [`announce`].
pub fn stop(slot: &Slot) -> Result<State> {
    with_room(slot, || {
        note(slot, State::Stopping)?;
        let state = if close(&slot.name) { State::Stopped } else { State::Stopping };
        note(slot, state).map(|()| state)
    })
}

pub fn resume(slot: &Slot, url: Option<&str>) -> Result<Tab> {
    with_room(slot, || {
        if ledger::state(&slot.name)? == State::Stopping && !close(&slot.name) {
            return Err(Failure::unavailable("Stop is still pending. Retry it, and then resume."));
        }
        start(slot, url)
    })
}

/// Stores a Stop or a Resume and tells the viewers. It is the last thing that a call does.
pub fn announce(slot: &Slot) -> Result {
    browser::view_changed(&slot.session_key, slot.widget.as_deref())?;
    if slot.profile.is_some() { ledger::persist(&slot.name) } else { Ok(()) }
}

/// Starts nothing.
pub fn open_tab(name: &str) -> Result<Option<Tab>> {
    Ok(browser::tabs()?.into_iter().find(|tab| tab.name == name))
}

fn start(slot: &Slot, url: Option<&str>) -> Result<Tab> {
    if !slot.may_run {
        return Err(Failure::denied(
            "The widget does not load until a person accepts its origin on its card.",
        ));
    }
    // Noted first, so that there is never a tab that the ledger does not know.
    let before = ledger::read()?.remove(&slot.name);
    note(slot, State::Running)?;
    let opened = browser::open(&slot.name, url.or(slot.url.as_deref()), slot.profile.as_deref());
    match before {
        // Administrators who are looking are offered the session browser.
        None if opened.is_ok() && slot.profile.is_none() => {
            browser::view_changed(&slot.session_key, slot.widget.as_deref())?;
        }
        _ if opened.is_ok() => {}
        Some(before) => note(slot, before.state)?,
        None => drop(ledger::change(|ledger| Ok(ledger.remove(&slot.name)))?),
    }
    opened
}

/// Runs `work` as the only call that changes this tab. At the limit, what was missed may yet make room.
fn with_room<T>(slot: &Slot, work: impl Fn() -> Result<T>) -> Result<T> {
    keep_sweeping()?;
    match alone(&slot.name, &work) {
        Err(failure) if failure.code == Code::Limit => {
            reconcile(None).and_then(|()| alone(&slot.name, &work))
        }
        outcome => outcome,
    }
}

fn note(slot: &Slot, state: State) -> Result {
    let record = Record::new(slot, state);
    ledger::change(|ledger| {
        let is_new = !ledger.get(&slot.name).is_some_and(is_counted);
        if is_new
            && is_counted(&record)
            && ledger.values().filter(|other| is_counted(other)).count() >= MAX_ISOLATED
        {
            return Err(Failure::limit(format!(
                "The gateway keeps at most {MAX_ISOLATED} session browsers. Remove a browser widget that is not in use."
            )));
        }
        let is_joined = ledger.get(&slot.name).is_some_and(|old| old.is_joined);
        ledger.insert(slot.name.clone(), Record { is_joined, ..record });
        Ok(())
    })
}

/// A side panel cannot be removed, so stopping it is what frees its place.
fn is_counted(record: &Record) -> bool {
    !record.is_managed && (!record.is_panel || record.state == State::Running)
}

/// Says whether the tab is known to be gone.
fn close(tab: &str) -> bool {
    browser::close(tab).inspect_err(|failure| log::warn(format!("a tab did not close: {failure}"))).is_ok()
}

/// Only a call that succeeds sets a timer, so each sets it again, for the same moment.
fn keep_sweeping() -> Result {
    let now = clock::now();
    let due = scratch::get::<u64>(SWEEP)?.filter(|&due| due > now).unwrap_or(now + SWEEP_EVERY_MS);
    scratch::set(SWEEP, &due)?;
    timers::after(SWEEP, Duration::from_millis(due - now))
}

/// Releases the tabs, of one session or of all, that nothing stands for any more, and retries pending Stops.
pub fn reconcile(only: Option<&str>) -> Result {
    let mut ledger: Ledger = ledger::read()?;
    ledger.retain(|_, record| only.is_none_or(|key| key == record.session_key));
    let (tabs, mut names, mut released) = (browser::tabs()?, BTreeMap::new(), Vec::new());
    let until = clock::now() + RECONCILE_MS;
    for (name, record) in ledger.iter().take_while(|_| clock::now() < until) {
        let key = &record.session_key;
        if !names.contains_key(key) {
            names.insert(key, Slot::names_in(key)?);
        }
        let is_watched = tabs.iter().any(|tab| tab.name == *name && tab.viewers > 0);
        // One that stays for now is found by the next sweep.
        if let Ok(true) = alone(name, || tend(name, names[key].contains(name), is_watched)) {
            released.push(name);
        }
    }
    if clock::now() >= until || !browser::tabs()?.is_empty() {
        keep_sweeping()?;
    }
    released.into_iter().filter(|name| ledger[*name].is_managed).try_for_each(|name| ledger::persist(name))
}

/// Says whether the tab was released.
fn tend(name: &str, is_wanted: bool, is_watched: bool) -> Result<bool> {
    let Some(mut record) = ledger::read()?.remove(name) else { return Ok(false) };
    let is_idle =
        record.is_panel && record.state == State::Running && clock::now() > record.used_at + PANEL_IDLE_MS;
    if !is_wanted || (is_idle && !is_watched) {
        browser::close(name)?;
        ledger::change(|ledger| Ok(ledger.remove(name)))?;
        page::forget(name)?;
        browser::view_changed(&record.session_key, None)?;
        return Ok(true);
    }
    match record.state {
        State::Stopping if close(name) => {
            record.state = State::Stopped;
            browser::view_changed(&record.session_key, None)?;
        }
        State::Running if record.is_panel && is_watched => record.used_at = clock::now(),
        _ => return Ok(false),
    }
    ledger::change(|ledger| Ok(ledger.insert(name.into(), record))).map(|_| false)
}

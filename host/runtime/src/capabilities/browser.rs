//! Tabs in the gateway's Chromium.

use std::sync::Arc;
use std::time::Duration;

use pegboard_protocol::{Error, ErrorCode, parse};

use super::{Failure, Guest, check_key, invalid, unavailable, wit};
use crate::browser::commands::Command;
use crate::browser::{Tab, Tabs};
use crate::sandbox::Entry;

const MAX_COMMANDS: usize = 1024;
const MAX_VIEW_CHANGES: usize = 256;

impl Guest {
    fn own_tabs(&self) -> Result<&Arc<Tabs>, Failure> {
        self.loan.tabs.as_ref().ok_or_else(|| self.loan.not_asked_for("browser"))
    }

    fn usable_tabs(&self) -> Result<Arc<Tabs>, Failure> {
        let tabs = self.own_tabs()?.clone();
        self.may_change("use the browser").map(|()| tabs)
    }

    fn tab(&self, name: &str) -> Result<Arc<Tab>, Failure> {
        // A plan has to look at the page to say what a call would do there.
        let tabs = if self.entry == Entry::Plan { self.own_tabs()?.clone() } else { self.usable_tabs()? };
        tabs.get(name).ok_or_else(closed)
    }
}

impl wit::browser::Host for Guest {
    async fn open(&mut self, name: String, options: String) -> Result<String, Failure> {
        let (tabs, options) = (self.usable_tabs()?, parse(&options).map_err(failure)?);
        check_key(&name)?;
        let stopping = || unavailable("the plugin is stopping");
        let runtime = self.loan.runtime.upgrade().ok_or_else(stopping)?;
        let running = runtime.registry().running(&self.loan.plugin).cloned();
        let running =
            running.filter(|running| Arc::ptr_eq(&running.loan, &self.loan)).ok_or_else(stopping)?;
        // Started from a guest's thread, Chromium would inherit its low priority.
        let opening = runtime.tasks().ok_or_else(stopping)?.spawn(tabs.open(running, name.clone(), options));
        describe(&*opening.await.map_err(unavailable)?.map_err(failure)?, &name)
    }

    async fn close(&mut self, name: String) -> Result<(), Failure> {
        self.usable_tabs()?.close(&name).await.map_err(failure)
    }

    async fn tabs(&mut self) -> Result<String, Failure> {
        Ok(self.own_tabs()?.describe().to_string())
    }

    async fn send(
        &mut self,
        name: String,
        commands: Vec<wit::browser::Command>,
        timeout_ms: u32,
    ) -> Result<Vec<Result<String, String>>, Failure> {
        let tab = self.tab(&name)?;
        if commands.len() > MAX_COMMANDS {
            return Err(self.loan.over_limit(format!("send at most {MAX_COMMANDS} commands at once")));
        }
        let check =
            |command: wit::browser::Command| Command::check(command.method, &command.params, command.session);
        let commands = commands.into_iter().map(check).collect::<Result<_, _>>();
        Ok(tab.send(commands.map_err(|error| self.loan.deny(error.message))?, millis(timeout_ms)).await)
    }

    async fn settle(&mut self, name: String, timeout_ms: u32) -> Result<String, Failure> {
        let tab = self.tab(&name)?;
        tab.settle(millis(timeout_ms)).await;
        describe(&tab, &name)
    }

    async fn events(
        &mut self,
        name: String,
        after: u64,
        methods: Vec<String>,
        timeout_ms: u32,
    ) -> Result<String, Failure> {
        let tab = self.tab(&name)?;
        Ok(tab.events(after, &methods, millis(timeout_ms)).await)
    }

    async fn view_changed(&mut self, session_key: String, widget: Option<String>) -> Result<(), Failure> {
        self.usable_tabs()?;
        check_key(&session_key).and(widget.as_deref().map_or(Ok(()), check_key))?;
        if self.effects.changed_views.len() == MAX_VIEW_CHANGES {
            return Err(self.loan.over_limit(format!("one call may change {MAX_VIEW_CHANGES} views")));
        }
        self.effects.changed_views.insert((session_key, widget));
        Ok(())
    }
}

fn describe(tab: &Tab, name: &str) -> Result<String, Failure> {
    tab.describe(name).map(|tab| tab.to_string()).ok_or_else(closed)
}

fn closed() -> Failure {
    Failure { code: "not-found".into(), message: "the browser tab is not open".into() }
}

fn failure(error: Error) -> Failure {
    if error.code == ErrorCode::InvalidRequest { invalid(error.message) } else { unavailable(error) }
}

fn millis(count: u32) -> Duration {
    Duration::from_millis(count.into())
}

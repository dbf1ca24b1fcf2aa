//! One plugin's tabs, by the names that it gave them.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use pegboard_protocol::{Error, Result, require};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::broadcast;
use tokio::time::timeout;

use super::tab::{CLOSING, unconfirmed};
use super::{Tab, commands};
use crate::events::Event;
use crate::names::is_lowercase_name;
use crate::running::Running;

const MAX_TABS: usize = 128;
const MAX_PROFILES: usize = 32;

/// A session's key, and a widget's name unless it is about all of them.
pub(crate) type ViewChange = (String, Option<String>);

pub(crate) struct Tabs {
    pub view_changes: broadcast::Sender<ViewChange>,
    open: Mutex<BTreeMap<String, Arc<Tab>>>,
    opening: tokio::sync::Mutex<()>,
}

#[derive(Deserialize)]
pub(crate) struct Options {
    url: Option<String>,
    profile: Option<String>,
}

impl Default for Tabs {
    fn default() -> Self {
        Self { view_changes: broadcast::Sender::new(16), open: Mutex::default(), opening: Default::default() }
    }
}

impl Tabs {
    pub fn get(&self, name: &str) -> Option<Arc<Tab>> {
        self.open.lock().get(name).filter(|tab| tab.is_open()).cloned()
    }

    pub fn describe(&self) -> Value {
        self.open.lock().iter().filter_map(|(name, tab)| tab.describe(name)).collect()
    }

    /// A tab that is still opening is waited for, so that it cannot outlive its closing.
    pub async fn close(&self, name: &str) -> Result<()> {
        drop(timeout(CLOSING, self.opening.lock()).await.map_err(|_| unconfirmed())?);
        match self.get(name) {
            Some(tab) => tab.close().await,
            None => Ok(()),
        }
    }

    /// Run it as a task, so that a call that ends early leaves nothing half made.
    pub async fn open(
        self: Arc<Self>,
        running: Arc<Running>,
        name: String,
        options: Options,
    ) -> Result<Arc<Tab>> {
        if let Some(tab) = self.get(&name) {
            return Ok(tab);
        }
        let _turn = self.opening.lock().await;
        if let Some(tab) = self.get(&name) {
            return Ok(tab);
        }
        options.url.as_deref().map_or(Ok(()), commands::check_url)?;
        require!(self.open.lock().len() < MAX_TABS, "a plugin may have {MAX_TABS} tabs; close one first");
        let runtime = running.runtime()?;
        let profiles = runtime.browsers.profiles_folder(&running.loan.plugin);
        if let Some(profile) = &options.profile {
            require!(is_lowercase_name(profile, "-"), "profile: use lowercase letters, digits and `-`");
            let count = profiles.read_dir().map_or(0, Iterator::count);
            require!(
                count < MAX_PROFILES || profiles.join(profile).exists(),
                "profile: a plugin may have {MAX_PROFILES}; use one of them"
            );
        }
        let chromium =
            runtime.browsers.process(options.profile.as_ref().map(|name| profiles.join(name))).await?;
        let tab = Tab::open(chromium, options.profile, None).await?;
        options.url.inspect(|url| tab.navigate(url));
        self.open.lock().insert(name.clone(), tab.clone());
        tokio::spawn(self.clone().keep(running, name, tab.clone()));
        Ok(tab)
    }

    async fn keep(self: Arc<Self>, running: Arc<Running>, name: String, tab: Arc<Tab>) {
        running.stopped.run_until_cancelled(tab.mind()).await;
        tab.end(super::Ending::Closed);
        tab.discard();
        self.open.lock().retain(|_, tab| tab.is_open());
        let (ending, was_asked) = {
            let state = tab.state.borrow();
            (state.ending, state.is_closing || running.stopped.is_cancelled())
        };
        if let Some(reason) = ending.filter(|_| !was_asked) {
            running.tell(Event::TabClosed { tab: name, reason });
        }
    }
}

pub(super) fn no_capability(plugin: &str) -> Error {
    Error::unavailable(format!("the {plugin} plugin has a stream view, but does not ask for `browser`"))
}

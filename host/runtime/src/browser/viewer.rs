//! A person's view of a tab. Pictures and input pass here, and never through a plugin.

use std::sync::Arc;

use bytes::Bytes;
use pegboard_protocol::Result;
use pegboard_protocol::stream::StreamPage;
use tokio::sync::{broadcast, watch};

use super::state::State;
use super::tabs::no_capability;
use super::{Ending, Tab, Tabs, ViewChange};
use crate::registry::Kind;

const FILE_EVENTS: [&str; 2] = ["Browser.downloadWillBegin", "Page.fileChooserOpened"];

/// Chromium makes pictures only while one of these exists.
pub struct Viewer {
    pub(super) tab: Arc<Tab>,
    state: watch::Receiver<State>,
    picture: watch::Receiver<Bytes>,
    told: Option<StreamPage>,
    /// The last event that it has looked at.
    cursor: u64,
}

pub enum Sight {
    Picture(Bytes),
    Page(StreamPage),
    /// The page tried to download a file, or asked for one.
    FileRefused,
    Ended(Ending),
}

impl Kind {
    fn tabs(&self) -> Result<&Arc<Tabs>> {
        self.running.loan.tabs.as_ref().ok_or_else(|| no_capability(&self.plugin))
    }

    pub fn view_changes(&self) -> Result<broadcast::Receiver<ViewChange>> {
        Ok(self.tabs()?.view_changes.subscribe())
    }

    /// Looks at one of its plugin's tabs, if that is open.
    pub fn view(&self, tab: &str) -> Option<Viewer> {
        let tab = self.tabs().ok()?.get(tab)?;
        let (mut state, mut picture) = (tab.state.subscribe(), tab.picture.subscribe());
        state.mark_changed();
        if !picture.borrow().is_empty() {
            picture.mark_changed();
        }
        tab.state.send_modify(|state| {
            state.viewers += 1;
            tab.wake(state);
            if state.viewers == 1 {
                tab.present(state);
            }
        });
        let cursor = state.borrow().cursor();
        Some(Viewer { tab, state, picture, told: None, cursor })
    }

    /// Resolves when its plugin is switched off, paused or replaced.
    pub async fn stopped(&self) {
        self.running.stopped.cancelled().await;
    }
}

impl Viewer {
    /// Safe to drop halfway. Pictures that come while none is wanted are skipped, except the last.
    pub async fn next(&mut self, wants_picture: bool) -> Sight {
        loop {
            tokio::select! {
                _ = self.picture.changed(), if wants_picture => {
                    return Sight::Picture(self.picture.borrow_and_update().clone());
                }
                _ = self.state.changed() => {}
            }
            let state = self.state.borrow_and_update();
            if let Some(ending) = state.ending {
                return Sight::Ended(ending);
            }
            let seen = std::mem::replace(&mut self.cursor, state.cursor());
            let mut news = state.events.iter().rev().take_while(|event| event.cursor > seen);
            if news.any(|event| FILE_EVENTS.contains(&event.method.as_str())) {
                drop(state);
                self.state.mark_changed();
                return Sight::FileRefused;
            }
            if let Some(page) = describe(&state).filter(|page| self.told.as_ref() != Some(page)) {
                return Sight::Page(self.told.insert(page).clone());
            }
        }
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.tab.state.send_modify(|state| {
            state.viewers -= 1;
            if state.viewers == 0 {
                self.tab.present(state);
                self.tab.picture.send_replace(Bytes::new());
            }
        });
    }
}

fn describe(state: &State) -> Option<StreamPage> {
    let page = state.front()?;
    Some(StreamPage {
        url: page.url.clone(),
        title: page.title.clone(),
        loading: page.is_loading,
        is_popup: state.pages.len() > 1,
        can_go_back: page.back.is_some() || state.pages.len() > 1,
        can_go_forward: page.forward.is_some(),
        viewport: state.viewport,
        dialog: state.dialogs.last().map(|(_, dialog)| dialog.clone()),
        failure: page.failure.clone(),
        blocked: page.blocked.clone(),
    })
}

//! Minds a tab until it ends: lets it rest while nobody uses it, and gives up on one that hangs.

use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::state::State;
use super::{Ending, Tab};

const REST_AFTER: Duration = Duration::from_secs(10);
const CHECK_EVERY: Duration = Duration::from_secs(2);
/// A page that waits for a slow server is as silent as one that hangs.
const PATIENCE_FOR_SERVERS: u32 = 4;

impl Tab {
    pub(super) async fn mind(&self) {
        tokio::select! {
            () = self.until(|state| state.ending.is_some()) => {}
            () = self.rest_when_unused() => {}
            () = self.hang() => self.end(Ending::Hung),
        }
    }

    pub(super) fn wake(&self, state: &mut State) {
        state.used = Instant::now();
        if !std::mem::replace(&mut state.is_awake, true) {
            self.set_window(state);
        }
    }

    /// A hidden page draws nothing and its timers slow down, as in any background tab.
    fn set_window(&self, state: &State) {
        let bounds = json!({ "windowState": if state.is_awake { "normal" } else { "minimized" } });
        self.pipe().tell("", "Browser.setWindowBounds", json!({ "windowId": self.window, "bounds": bounds }));
        self.present(state);
    }

    /// The front page believes that it has the focus, whichever window does. That also keeps it visible.
    pub(super) fn set_focus(&self, state: &State) {
        for page in &state.pages {
            let enabled = state.is_awake && state.is_front(&page.session);
            self.pipe().tell(
                &page.session,
                "Emulation.setFocusEmulationEnabled",
                json!({ "enabled": enabled }),
            );
        }
    }

    async fn rest_when_unused(&self) {
        let is_unwatched = |state: &State| state.is_awake && state.viewers == 0;
        loop {
            self.until(is_unwatched).await;
            let used = self.state.borrow().used;
            sleep_until(used + REST_AFTER).await;
            self.state.send_modify(|state| {
                if is_unwatched(state) && state.used == used {
                    state.is_awake = false;
                    self.set_window(state);
                }
            });
        }
    }

    /// Returns when the page has stopped answering. It is asked only while someone looks, or after a silence.
    async fn hang(&self) {
        loop {
            tokio::select! {
                () = self.doubted.notified() => {}
                () = async { self.until(|state| state.viewers > 0).await; sleep(CHECK_EVERY).await } => {}
            }
            if self.chromium.ask("Browser.getVersion", json!({})).await.is_ok() && !self.answers().await {
                return;
            }
        }
    }

    async fn answers(&self) -> bool {
        let mut answer = Box::pin(async {
            tokio::select! {
                _ = self.pipe().ask(&self.front_session(), "Runtime.evaluate", json!({ "expression": "0" })) => {}
                () = self.until(|state| !state.dialogs.is_empty()) => {}
            }
        });
        for _ in 0..PATIENCE_FOR_SERVERS {
            let was_navigating = self.state.borrow().front().is_some_and(|page| page.is_navigating);
            if timeout(self.chromium.patience, &mut answer).await.is_ok() {
                return true;
            }
            if !was_navigating {
                break;
            }
        }
        // Then it is the browser that hangs, and it goes with all its tabs.
        self.chromium.ask("Browser.getVersion", json!({})).await.ok();
        false
    }
}

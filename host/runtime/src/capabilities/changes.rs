//! What a call sets in motion. It happens after the call, and only if the call succeeds.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::timers::Timer;
use super::{Failure, Guest, check_key, invalid, wit};
use crate::listed::{self, ListedTool};

const MAX_CHANGES: usize = 256;
const MAX_LISTS: usize = 8;

#[derive(Default)]
pub(crate) struct Effects {
    /// Each feed's name and subject.
    pub changed_feeds: BTreeSet<(String, Option<String>)>,
    pub changed_views: BTreeSet<crate::browser::ViewChange>,
    pub offered_tools: BTreeMap<String, bool>,
    /// By template.
    pub listed_tools: BTreeMap<String, Vec<ListedTool>>,
    /// `None` cancels.
    pub timers: BTreeMap<String, Option<Timer>>,
    pub notices: Vec<Notice>,
}

pub(crate) struct Notice {
    pub session_key: String,
    pub widget: String,
    pub payload: Value,
}

impl Guest {
    /// These imports return nothing, so only the log hears of a refusal.
    fn accepts_change(&self, what: &str, name: &str) -> bool {
        let count = self.effects.changed_feeds.len() + self.effects.offered_tools.len();
        if count >= MAX_CHANGES {
            self.loan.over_limit(format!("one call may announce at most {MAX_CHANGES} changes"));
        }
        count < MAX_CHANGES && check_key(name).and_then(|()| self.may_change(what)).is_ok()
    }
}

impl wit::changes::Host for Guest {
    fn feed_changed(&mut self, name: String, subject: Option<String>) {
        // A feed that announced itself would be read again for ever.
        if self.accepts_change("announce a change", &name) {
            self.effects.changed_feeds.insert((name, subject.filter(|subject| check_key(subject).is_ok())));
        }
    }

    fn set_tools(&mut self, template: String, tools: String) -> Result<(), Failure> {
        self.may_change("change the tools")?;
        check_key(&template)?;
        if self.effects.listed_tools.len() == MAX_LISTS {
            return Err(self.loan.over_limit(format!("one call may set at most {MAX_LISTS} lists of tools")));
        }
        self.effects
            .listed_tools
            .insert(template, listed::read(&tools).map_err(|error| invalid(error.message))?);
        Ok(())
    }

    fn offer_tool(&mut self, name: String, offered: bool) {
        if self.accepts_change("change the tools", &name) {
            self.effects.offered_tools.insert(name, offered);
        }
    }
}

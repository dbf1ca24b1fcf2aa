//! Undo, redo and restore. Each is a new change, so the history only ever grows forwards.

use pegboard_protocol::board::Author;
use pegboard_protocol::{Error, require};

use super::copies::Trust;
use super::differences::differences;
use super::history::Reversal;
use super::past::{Entry, Past};
use super::{Edit, Layout, MAX_TABS, MAX_WIDGETS};
use crate::{Stored, Tx};

pub enum Step {
    /// The author's latest change that still stands, or else anyone's.
    Undo(Author),
    /// The author's latest undo, if they have made no new change since.
    Redo(Author),
    Reverse(u32),
    Restore(u32),
}

pub struct Outcome {
    pub summary: String,
    /// Part of the change had been changed again, and stays.
    pub is_partial: bool,
}

impl Entry {
    fn is_by(&self, author: &Author) -> bool {
        self.change.author.kind == author.kind && self.change.author.name == author.name
    }

    fn is_undo(&self) -> bool {
        self.reversal.is_some_and(|reversal| reversal.is_undo)
    }

    /// Without the "Undid" or "Redid" in front.
    fn deed(&self) -> &str {
        let summary = &self.change.summary;
        self.reversal.and(summary.split_once(": ")).map_or(summary, |(_, deed)| deed)
    }
}

impl Edit {
    pub fn step(&mut self, tx: &Tx, step: &Step, trust: Trust) -> Stored<Outcome> {
        let past = Past::of(tx, self.session.id)?;
        let stands = |entry: &&Entry| !past.is_reversed(entry.change.revision);
        let (candidates, none): (Vec<_>, _) = match step {
            Step::Restore(revision) => return self.restore(tx, &past, *revision, trust),
            Step::Undo(author) => {
                let mut changes: Vec<_> =
                    past.entries.iter().filter(stands).filter(|it| !it.is_undo()).collect();
                changes.sort_by_key(|entry| !entry.is_by(author));
                (changes, "There is nothing to undo.")
            }
            Step::Redo(author) => {
                let own = past.entries.iter().filter(|entry| entry.is_by(author));
                let lately = own.take_while(|entry| entry.reversal.is_some());
                (lately.filter(stands).filter(|entry| entry.is_undo()).collect(), "There is nothing to redo.")
            }
            Step::Reverse(revision) => (
                vec![past.require_standing(*revision)?],
                "Nothing of that change is left to undo. Restore an earlier version from the history instead.",
            ),
        };
        for entry in candidates {
            let (before, after) = past.around(entry)?;
            let layout = self.layout.without(&before, &after);
            let count = differences(&self.layout, &layout).len();
            if count > 0 {
                self.go_back_to(tx, layout, trust)?;
                self.reversal = Some(Reversal { revision: entry.change.revision, is_undo: !entry.is_undo() });
                let verb = if entry.is_undo() { "Redid" } else { "Undid" };
                let is_partial = count < differences(&after, &before).len();
                return Ok(Outcome { summary: format!("{verb}: {}", entry.deed()), is_partial });
            }
        }
        Err(Error::invalid(none).into())
    }

    fn restore(&mut self, tx: &Tx, past: &Past, revision: u32, trust: Trust) -> Stored<Outcome> {
        let layout = self.layout.without(&past.layout_at(revision)?, &self.layout);
        require!(!differences(&self.layout, &layout).is_empty(), "The board is already as it was then.");
        self.go_back_to(tx, layout, trust)?;
        Ok(Outcome { summary: format!("Restored version {revision}"), is_partial: false })
    }

    fn go_back_to(&mut self, tx: &Tx, layout: Layout, trust: Trust) -> Stored<()> {
        require!(
            layout.widgets.len() <= MAX_WIDGETS && layout.tabs.len() <= MAX_TABS,
            "a board holds at most {MAX_WIDGETS} widgets and {MAX_TABS} tabs; make room first"
        );
        self.layout = layout;
        for widget in self.layout.widgets.clone() {
            let present = self.before.layout.by_birth(widget.born).cloned();
            if present.as_ref().is_none_or(|present| present.edition != widget.edition) {
                *self.layout.widget_mut(&widget.name)? =
                    self.copy_of(tx, &widget, present.as_deref(), trust)?;
            }
        }
        Ok(())
    }
}

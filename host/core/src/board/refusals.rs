//! A person's no outlasts the widget that it was said to, so that no copy or earlier version gets round it.

use std::sync::Arc;

use pegboard_protocol::board::GrantState;
use pegboard_protocol::board_requests::Decision;
use pegboard_protocol::require;
use pegboard_protocol::sessions::PermissionMode;
use rusqlite::{Connection, params};

use super::{Edit, Prepared, grants, has_accepted};
use crate::{Stored, Tx};

fn subjects(name: &str, sha256: &str) -> [String; 2] {
    [format!("name:{name}"), format!("bytes:{sha256}")]
}

impl Edit {
    /// Records a person's decision about the revision of a widget that they saw.
    pub fn decide(&mut self, tx: &Tx, name: &str, decision: Decision, seen: (u32, &str)) -> Stored<()> {
        let widget = self.layout.widget_mut(name)?;
        widget.decide(decision, seen.0, seen.1)?;
        let subjects = subjects(name, &widget.content.sha256);
        self.keep_allowance(tx, name)?;
        subjects.iter().try_for_each(|subject| self.remember(tx, subject, decision))
    }

    /// Takes back a widget's grant, and its website's origin from the whole session.
    pub fn revoke(&mut self, tx: &Tx, name: &str) -> Stored<()> {
        let old = self.layout.widget(name)?.clone();
        let site = old.content.site.as_ref().filter(|site| site.accepted);
        require!(old.granted().is_some() || site.is_some(), "{name} has no grant to revoke");
        if let Some(grant) = old.granted() {
            // No ticket from before fits it, even once it is allowed again.
            let put_at = self.stamp();
            let widget = self.layout.widget_mut(name)?;
            widget.put_at = put_at;
            widget.grant =
                Some(grants::Grant { state: GrantState::Rejected, revoked: true, ..grant.clone() });
            for subject in subjects(name, &old.content.sha256) {
                self.remember(tx, &subject, Decision::Rejected)?;
            }
        }
        site.map_or(Ok(()), |site| self.refuse_origin(tx, &site.origin))
    }

    /// Every website from this origin waits again.
    pub fn refuse_origin(&mut self, tx: &Tx, origin: &str) -> Stored<()> {
        tx.prepare_cached("DELETE FROM accepted_origins WHERE session = ? AND origin = ?")?
            .execute(params![self.session.id, origin])?;
        for index in 0..self.layout.widgets.len() {
            let site = self.layout.widgets[index].content.site.as_ref();
            if site.is_some_and(|site| site.accepted && site.origin == origin) {
                let put_at = self.stamp();
                let widget = Arc::make_mut(&mut self.layout.widgets[index]);
                widget.put_at = put_at;
                widget.content.site.iter_mut().for_each(|site| site.accepted = false);
            }
        }
        self.remember(tx, origin, Decision::Rejected)
    }

    /// Whether a website may load from this origin. `is_trusted` stands for a yes, but not against a no.
    pub fn may_load(&self, db: &Connection, origin: &str, is_trusted: bool) -> Stored<bool> {
        Ok(has_accepted(db, self.session.id, origin)? || is_trusted && !self.is_refused(db, origin)?)
    }

    /// The mode that decides on this content under this name.
    pub(super) fn mode_for(
        &self,
        db: &Connection,
        name: &str,
        new: &Prepared,
        mode: PermissionMode,
    ) -> Stored<PermissionMode> {
        if mode != by_a_person(mode) && grants::assess(new, None, PermissionMode::Guarded).is_some() {
            for subject in subjects(name, &new.content.sha256) {
                if self.is_refused(db, &subject)? {
                    return Ok(by_a_person(mode));
                }
            }
        }
        Ok(mode)
    }

    pub(super) fn remember(&self, tx: &Tx, subject: &str, decision: Decision) -> Stored<()> {
        let sql = match decision {
            Decision::Granted => "DELETE FROM refusals WHERE session = ? AND subject = ?",
            Decision::Rejected => "INSERT OR IGNORE INTO refusals VALUES (?, ?)",
        };
        tx.prepare_cached(sql)?.execute(params![self.session.id, subject])?;
        Ok(())
    }

    fn is_refused(&self, db: &Connection, subject: &str) -> Stored<bool> {
        let mut query = db.prepare_cached("SELECT 1 FROM refusals WHERE session = ? AND subject = ?")?;
        Ok(query.exists(params![self.session.id, subject])?)
    }
}

/// The nearest mode in which nothing but a person grants.
pub fn by_a_person(mode: PermissionMode) -> PermissionMode {
    if mode == PermissionMode::ReadOnly { mode } else { PermissionMode::Guarded }
}

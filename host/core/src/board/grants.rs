//! Grants: what a widget has asked for, and whether those exact bytes may have it.

use pegboard_protocol::board::{Declared, GrantState};
use pegboard_protocol::board_requests::Decision;
use pegboard_protocol::plugins::Effect;
use pegboard_protocol::sessions::PermissionMode;
use pegboard_protocol::{Error, Result, require};
use serde::{Deserialize, Serialize};

use super::reach::{is_within, split_subject};
use super::{Prepared, Widget};
use crate::policy::{Verdict, verdict};

/// A widget that needs no decision has none.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    pub state: GrantState,
    pub declared: Declared,
    /// That of the widget's kind, which may need a decision by itself.
    pub effect: Effect,
    pub embed: Option<super::Embed>,
    /// Why the mode rejected it.
    pub reason: Option<String>,
    /// A person took it back, and may give it again.
    #[serde(default)]
    pub revoked: bool,
}

impl Grant {
    /// Whether `other` asks for nothing beyond this one.
    pub fn covers(&self, other: &Self) -> bool {
        is_within(&other.declared, &self.declared) && self.effect == other.effect && self.embed == other.embed
    }
}

/// The grant that new content starts with, given what it replaces.
pub fn assess(new: &Prepared, old: Option<&Widget>, mode: PermissionMode) -> Option<Grant> {
    let is_site = new.content.site.is_some();
    let needs = match new.effect {
        _ if !new.declared.is_empty() || new.embed.is_some() => Effect::Network,
        // A site waits for its origin to be accepted instead.
        Effect::Network if is_site => Effect::Read,
        effect => effect,
    };
    let asked = Grant {
        state: GrantState::Pending,
        declared: new.declared.clone(),
        effect: new.effect,
        embed: new.embed.clone(),
        reason: None,
        revoked: false,
    };
    let held = old.filter(|old| old.content.sha256 == new.content.sha256).and_then(Widget::granted);
    let is_kept = held.is_some_and(|held| held.covers(&asked));
    let (state, reason) = match verdict(needs, mode) {
        Verdict::Allow if matches!(needs, Effect::Read | Effect::Write) => return None,
        Verdict::Allow => (GrantState::Granted, None),
        _ if is_kept => (GrantState::Granted, None),
        Verdict::Ask => (GrantState::Pending, None),
        // A model cannot read a bundled app, so a person decides.
        Verdict::Review if new.embed.is_some() => (GrantState::Pending, None),
        Verdict::Review => match &new.review {
            Some(Ok(())) => (GrantState::Granted, None),
            Some(Err(reason)) => (GrantState::Rejected, Some(reason.clone())),
            None => (GrantState::Rejected, Some("No reviewer model has seen it. Put it again.".into())),
        },
        Verdict::Refuse(reason) => (GrantState::Rejected, Some(reason.into())),
    };
    Some(Grant { state, reason, ..asked })
}

impl Widget {
    pub fn grant_state(&self) -> GrantState {
        self.grant.as_ref().map_or(GrantState::None, |grant| grant.state)
    }

    pub fn granted(&self) -> Option<&Grant> {
        self.grant.as_ref().filter(|grant| grant.state == GrantState::Granted)
    }

    /// Whether nothing stands between this widget and being loaded.
    pub fn may_run(&self) -> bool {
        (self.grant.is_none() || self.granted().is_some() || self.embed().is_some())
            && self.content.unchecked.is_none()
            && self.content.site.as_ref().is_none_or(|site| site.accepted)
    }

    /// Whether its grant covers a feed, an action or `prompt`. A grant with no subject covers them all.
    pub fn may_use(&self, name: &str, subject: Option<&str>) -> bool {
        let covers = |tool: &String| {
            let (granted, narrowed) = split_subject(tool);
            granted == name && (narrowed.is_none() || narrowed == subject)
        };
        self.granted().is_some_and(|grant| grant.declared.tools.iter().any(covers))
    }

    /// Takes back what was granted with this plugin in mind. As of the board's `revision` it is a new
    /// question in the inbox, and no earlier ticket fits it.
    pub fn ask_again(&mut self, plugin: &str, revision: u32) -> Result<()> {
        let is_tied = self.is_tied_to(plugin);
        let grant = self.grant.as_mut().filter(|grant| is_tied && grant.state == GrantState::Granted);
        grant.ok_or_else(|| Error::invalid(format!("it has no grant for {plugin}")))?.state =
            GrantState::Pending;
        self.put_at = revision;
        Ok(())
    }

    /// Records a person's decision about the revision that they saw.
    pub fn decide(&mut self, decision: Decision, revision: u32, instance: &str) -> Result<()> {
        let name = &self.name;
        require!(
            self.revision == revision && self.instance == instance,
            "revision: {name} has changed since you saw it; read the board and decide again"
        );
        let pending = self.grant.as_mut().filter(|grant| grant.state == GrantState::Pending || grant.revoked);
        require!(pending.is_some(), "{name} is not waiting for a decision");
        if let Some(grant) = pending {
            grant.revoked = false;
            grant.state = match decision {
                Decision::Granted => GrantState::Granted,
                Decision::Rejected => GrantState::Rejected,
            };
        }
        Ok(())
    }
}

//! Sessions: the conversations that own boards.

mod activity;
mod key;
mod list;
mod makers;
mod recent;
mod records;
mod selection;
pub(crate) mod traits;

use std::sync::LazyLock;

pub use activity::Activity;
pub use key::SessionKey;
pub use list::{is_quick, list};
pub use makers::{changes_to_all_made_by, find_by_id, ids_made_by};
pub(crate) use makers::{made_by, makers_of};
use pegboard_protocol::sessions::{BoardFace, BoardPresentation, PatchSession, PermissionMode, Session};
use pegboard_protocol::{Result, require};
pub use recent::{lately_at_work, latest_updated};
pub use records::{create, find, get, missing, save, write};
pub(crate) use selection::{Order, Selection};
use serde::{Deserialize, Serialize};

use crate::text::check_length;

#[derive(Clone, Debug)]
pub struct Record {
    pub id: i64,
    pub key: SessionKey,
    pub uuid: String,
    pub created_at: i64,
    pub updated_at: i64,
    pub pinned_at: Option<i64>,
    pub archived_at: Option<i64>,
    pub has_board: bool,
    pub label: Option<String>,
    pub details: Details,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub created_by: Option<String>,
    pub display_name: Option<String>,
    pub icon: Option<String>,
    pub color: Option<String>,
    pub category: Option<String>,
    pub unread: Option<bool>,
    pub board_face: Option<BoardFace>,
    pub board_presentation: Option<BoardPresentation>,
    /// Unset, it follows the gateway's default.
    pub mode: Option<PermissionMode>,
    pub model: Option<String>,
    pub thinking_level: Option<String>,
    pub parent: Option<String>,
    pub resets: Option<u32>,
    pub activity: Option<Box<Activity>>,
}

impl Record {
    pub fn mode(&self, default: PermissionMode) -> PermissionMode {
        self.details.mode.unwrap_or(default)
    }

    pub fn activity(&self) -> &Activity {
        static NONE: LazyLock<Activity> = LazyLock::new(Activity::default);
        self.details.activity.as_deref().unwrap_or(&NONE)
    }

    /// The parent of a subagent.
    pub fn spawned_by(&self) -> Option<SessionKey> {
        self.details.parent.clone().filter(|_| self.activity().spawn_depth > 0).map(SessionKey)
    }

    pub fn activity_mut(&mut self) -> &mut Activity {
        self.details.activity.get_or_insert_default()
    }

    /// Refuses a request that was meant for an earlier session under the same key.
    pub fn expect(&self, uuid: Option<&str>) -> Result<()> {
        require!(
            uuid.is_none_or(|uuid| uuid == self.uuid),
            "expectedSessionId: the session is now {}; describe it again",
            self.uuid
        );
        Ok(())
    }

    pub fn patch(&mut self, patch: PatchSession, now: i64) -> Result<()> {
        fn set<T>(field: &mut T, change: Option<T>) {
            if let Some(value) = change {
                *field = value;
            }
        }
        self.expect(patch.expected_session_id.as_deref())?;
        require!(
            patch.archived.is_none() || patch.expected_session_id.is_some(),
            "archived needs expectedSessionId, the sessionId of the session's row"
        );
        let details = &mut self.details;
        set(&mut self.label, patch.label.map(|label| label.map(|label| label.trim().into())));
        set(&mut details.icon, patch.icon);
        set(&mut details.color, patch.color);
        set(&mut details.category, patch.category);
        set(&mut details.model, patch.model);
        set(&mut details.thinking_level, patch.thinking_level);
        set(&mut details.unread, patch.unread.map(|unread| unread.then_some(true)));
        set(&mut details.board_face, patch.board_face.map(Some));
        set(&mut details.board_presentation, patch.board_presentation);
        set(&mut details.mode, patch.permission_mode);
        for (since, wanted) in [(&mut self.pinned_at, patch.pinned), (&mut self.archived_at, patch.archived)]
        {
            let first = since.unwrap_or(now);
            set(since, wanted.map(|wanted| wanted.then_some(first)));
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        let details = &self.details;
        let texts = [
            ("label", &self.label),
            ("displayName", &details.display_name),
            ("icon", &details.icon),
            ("color", &details.color),
            ("category", &details.category),
            ("model", &details.model),
            ("thinkingLevel", &details.thinking_level),
        ];
        for (field, text) in texts {
            text.as_deref().map_or(Ok(()), |text| check_length(field, text, 1, 512))?;
        }
        Ok(())
    }

    pub fn into_row(self, default_mode: PermissionMode) -> Session {
        let permission_mode = self.mode(default_mode);
        let is_subagent = self.activity().spawn_depth > 0;
        let classification = is_subagent.then_some("subagent").or(self.key.is_cron().then_some("cron"));
        let model = self.details.model.as_ref().or(self.activity().model.as_ref()).cloned();
        let details = self.details;
        Session {
            classification: classification.map(Into::into),
            run: details
                .activity
                .map(|activity| activity.into_state(details.parent.as_ref()))
                .unwrap_or_default(),
            agent_id: self.key.agent().into(),
            source: self.key.source().map(Into::into),
            is_main: self.key.is_main().then_some(true),
            key: self.key.into(),
            session_id: self.uuid,
            kind: "direct".into(),
            created_at: self.created_at,
            created_by: details.created_by,
            updated_at: self.updated_at,
            label: self.label,
            display_name: details.display_name,
            icon: details.icon,
            color: details.color,
            category: details.category,
            pinned: self.pinned_at.is_some(),
            pinned_at: self.pinned_at,
            archived: self.archived_at.is_some(),
            archived_at: self.archived_at,
            unread: details.unread,
            has_board: self.has_board.then_some(true),
            board_face: details.board_face,
            board_presentation: details.board_presentation,
            permission_mode,
            model,
            thinking_level: details.thinking_level,
            parent_session_key: details.parent,
            lifecycle_revision: details.resets,
        }
    }
}

//! Applying a session's mode to what a plugin's tool says that a call would do.

use std::sync::Arc;

use pegboard_core::audit::Entry;
use pegboard_core::leaves;
use pegboard_core::session::{self, SessionKey};
use pegboard_protocol::approvals::{Approval, Deed};
use pegboard_protocol::plugins::Effect;
use pegboard_protocol::{Error, Result};
use pegboard_runtime::{Export, Leave, Plan};
use serde_json::Value;
use url::Url;

use crate::{Ops, Question, ToolCall, approvals};

impl ToolCall {
    pub(crate) async fn permit_plan(&self, tool: &Export, plan: &Plan, args: &Value) -> Result<()> {
        self.permit(&tool.name, plan.effect.unwrap_or(tool.effect), args).await?;
        for url in &plan.urls {
            let url = Url::parse(url).map_err(|cause| Error::invalid(cause.to_string()))?;
            self.permit_url(&tool.name, &url).await?;
        }
        for leave in &plan.leaves {
            self.permit_leave(tool, leave.clone(), args).await?;
        }
        Ok(())
    }

    async fn permit_leave(&self, tool: &Export, Leave { key, text }: Leave, args: &Value) -> Result<()> {
        let session = self.board().await?.id;
        if self.ops.store.read_now(|db| leaves::is_given(db, session, &tool.plugin, &key))? {
            return Ok(());
        }
        // The call's effect has had its own say, so even a Read only session may ask.
        let deed = Some(Deed::Leave { plugin: tool.plugin.clone(), key, text });
        self.confirm(Question { agent: None, tool: &tool.name, effect: Effect::Read, args, deed }).await
    }
}

/// The plugin, and its key, of the leave that a call waits for.
pub(crate) fn leave_of(approval: &Approval) -> Option<(&str, &str)> {
    match &approval.deed {
        Some(Deed::Leave { plugin, key, .. }) => Some((plugin, key)),
        _ => None,
    }
}

/// Lets through every call of the session that waits for the same leave, once that is on disk.
pub(crate) async fn give_leave(ops: &Arc<Ops>, asked: Approval, entry: Entry) -> Result<()> {
    let session_key = SessionKey::parse(&asked.session_key, None)?;
    ops.write(move |ops, tx| {
        if let Some((plugin, key)) = leave_of(&asked) {
            leaves::give(tx, session::get(tx, &session_key)?.id, plugin, key)?;
        }
        entry.save(tx)?;
        let ops = ops.clone();
        tx.after_commit(move || {
            approvals::grant_all(&ops, |other| {
                other.session_key == asked.session_key && leave_of(other) == leave_of(&asked)
            })
        });
        Ok(())
    })
    .await
}

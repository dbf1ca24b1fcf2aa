//! Workspace mode: a model decides on a grant, before the put's transaction begins.

use std::sync::Arc;
use std::time::Duration;

use pegboard_core::board::reach::{CRON_TRIGGER, split_subject};
use pegboard_core::board::{Prepared, grants};
use pegboard_core::session::SessionKey;
use pegboard_protocol::Result;
use pegboard_protocol::board::GrantState;
use pegboard_protocol::sessions::PermissionMode;

use super::offers;
use crate::{Ops, Review};

const PATIENCE: Duration = Duration::from_secs(120);

/// The reviewer's yes, or the reason for anything else. `None` when there is nothing for it to decide.
pub async fn if_needed(
    ops: &Arc<Ops>,
    key: &SessionKey,
    name: &str,
    new: &Prepared,
) -> Result<Option<Result<(), String>>> {
    let undecided = |old| {
        grants::assess(new, old, PermissionMode::Workspace)
            .filter(|grant| grant.state == GrantState::Rejected)
    };
    if undecided(None).is_none()
        || ops.session(key)?.is_none_or(|row| row.permission_mode != PermissionMode::Workspace)
    {
        return Ok(None);
    }
    let board = ops.existing_board(key).await?;
    let Some(grant) = undecided(board.layout.find(name).map(|old| &**old)) else { return Ok(None) };
    // A grant outlasts the session's mode, so what a model must not allow is refused here.
    for tool in &grant.declared.tools {
        if let (CRON_TRIGGER, Some(id)) = split_subject(tool)
            && !ops.is_job_reviewable(id.into()).await?
        {
            let reason = "The reviewer model can allow only a job that exists and does not have Full access. \
                Use Guarded mode to decide for yourself.";
            return Ok(Some(Err(reason.into())));
        }
    }
    let request = Review {
        key: key.clone(),
        name: name.into(),
        kind: new.content.owner.kind().unwrap_or("html").into(),
        source: new.body.clone(),
        asks: offers::asks(ops, &grant),
        declared: grant.declared,
    };
    let answer =
        tokio::time::timeout(PATIENCE, async { ops.agents()?.review(ops.clone(), request).await }).await;
    Ok(Some(match answer {
        Ok(answer) => answer.map_err(|error| error.message),
        Err(_) => Err("The reviewer model did not answer in time.".into()),
    }))
}

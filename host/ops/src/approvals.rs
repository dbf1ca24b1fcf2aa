//! Tool calls that wait for a person. One that nobody answers never runs.

use std::sync::Arc;

use parking_lot::Mutex;
use pegboard_core::board::has_accepted;
use pegboard_core::now_ms;
use pegboard_core::policy::{Verdict, verdict};
use pegboard_core::session::SessionKey;
use pegboard_protocol::approvals::{Approval, ApprovalList, Deed, ResolveApproval};
use pegboard_protocol::board_requests::Decision;
use pegboard_protocol::frame::to_json;
use pegboard_protocol::plugins::Effect;
use pegboard_protocol::sessions::PermissionMode;
use pegboard_protocol::{Error, Nothing, Result, require};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::hub::Audience;
use crate::inbox::no_longer_waiting;
use crate::{Caller, Ops, ToolCall, audit, board, plans};

const MAX_WAITING_IN_A_SESSION: usize = 16;
const MAX_WAITING: usize = 128;
/// A person has to read all that they approve.
const MAX_SHOWN_BYTES: usize = 64 * 1024;

/// What a person is shown.
pub struct Question<'a> {
    /// Who asks, if the caller's credential does not say.
    pub agent: Option<String>,
    pub tool: &'a str,
    pub effect: Effect,
    pub args: &'a Value,
    pub deed: Option<Deed>,
}

impl Question<'_> {
    /// A refusal is the error.
    fn verdict(&self, mode: PermissionMode) -> Result<Verdict> {
        match verdict(self.effect, mode) {
            Verdict::Refuse(reason) => Err(Error::forbidden(format!("{} was refused. {reason}", self.tool))),
            Verdict::Review => Ok(Verdict::Ask),
            verdict => Ok(verdict),
        }
    }
}

#[derive(Default)]
pub struct Waiting(Mutex<Vec<Entry>>);

struct Entry {
    approval: Approval,
    is_lent: bool,
    answer: oneshot::Sender<Decision>,
}

impl Waiting {
    pub fn all(&self) -> Vec<Approval> {
        approvals_of(&self.0.lock())
    }
}

fn approvals_of(entries: &[Entry]) -> Vec<Approval> {
    entries.iter().map(|entry| entry.approval.clone()).collect()
}

fn announce(ops: &Ops, entries: &[Entry]) {
    let list = ApprovalList { approvals: approvals_of(entries) };
    ops.hub.emit(Audience::ApproversOfAll, "approvals.changed", &list);
    ops.inbox_changed();
}

/// Returns whether any of them was still waiting.
fn settle(ops: &Ops, decision: Decision, matches: impl Fn(&Entry) -> bool) -> bool {
    let mut entries = ops.approvals.0.lock();
    let settled: Vec<_> = entries.extract_if(.., |entry| matches(entry)).collect();
    if !settled.is_empty() {
        announce(ops, &entries);
    }
    settled.into_iter().filter_map(|entry| entry.answer.send(decision).ok()).count() > 0
}

/// Withdraws the request however the wait ends, a caller that hangs up included.
struct Asked<'a>(&'a Ops, String);

impl Drop for Asked<'_> {
    fn drop(&mut self) {
        settle(self.0, Decision::Rejected, |entry| entry.approval.id == self.1);
    }
}

impl ToolCall {
    /// Applies the session's mode to a call, waiting for a person if it says so.
    pub async fn permit_deed(&self, question: Question<'_>) -> Result<()> {
        self.permit_on(&self.key, question).await
    }

    /// For a call that may act on another session: the stricter of the two modes applies.
    pub async fn permit_on(&self, target: &SessionKey, question: Question<'_>) -> Result<()> {
        let mut mode = self.session().await?.permission_mode;
        if *target != self.key {
            mode = self.ops.session(target)?.map_or(mode, |target| target.permission_mode.min(mode));
        }
        match question.verdict(mode)? {
            Verdict::Ask => self.ask(question).await,
            _ => Ok(()),
        }
    }

    /// For what an agent itself holds to need permission: only Full access spares the question.
    pub async fn confirm(&self, question: Question<'_>) -> Result<()> {
        self.verdict(&question).await?;
        if self.session().await?.permission_mode == PermissionMode::Full {
            return Ok(());
        }
        self.ask(question).await
    }

    /// A URL can carry data out, so a person accepts its origin, once for the session.
    pub async fn permit_url(&self, tool: &str, url: &url::Url) -> Result<()> {
        let (origin, args) = (url.origin().ascii_serialization(), json!({ "url": url }));
        let session = self.board().await?.id;
        let is_accepted = self.ops.store.read_now(|db| has_accepted(db, session, &origin))?;
        let deed = Some(Deed::Fetch { url: url.to_string(), origin: Some(origin) });
        let question = Question { agent: None, tool, effect: Effect::Network, args: &args, deed };
        if is_accepted { self.verdict(&question).await.map(drop) } else { self.confirm(question).await }
    }

    /// Rejects what this session's child agent still asks for, now that its turn is over.
    pub fn withdraw_lent_calls(&self) {
        let is_ours = |entry: &Entry| entry.is_lent && entry.approval.session_key == self.key.as_str();
        settle(&self.ops, Decision::Rejected, is_ours);
    }

    async fn verdict(&self, question: &Question<'_>) -> Result<Verdict> {
        question.verdict(self.session().await?.permission_mode)
    }

    async fn ask(&self, Question { agent, tool, effect, args, deed }: Question<'_>) -> Result<()> {
        let Self { ops, caller, key, .. } = self;
        let size = to_json(args).len().max(to_json(&deed).len());
        require!(
            size <= MAX_SHOWN_BYTES,
            "a call that needs approval may have {MAX_SHOWN_BYTES} bytes of arguments, not {size}"
        );
        let patience = ops.run_limits.approval();
        let approval = Approval {
            id: uuid::Uuid::new_v4().to_string(),
            session_key: key.to_string(),
            agent: agent.unwrap_or_else(|| caller.author().name),
            tool: tool.into(),
            effect,
            args: args.clone(),
            deed,
            expires_at: now_ms() + patience.as_millis() as i64,
        };
        let (answer, answered) = oneshot::channel();
        let asked = Asked(ops, approval.id.clone());
        {
            let mut entries = ops.approvals.0.lock();
            let ours = entries.iter().filter(|entry| entry.approval.session_key == key.as_str()).count();
            require!(
                entries.len() < MAX_WAITING && ours < MAX_WAITING_IN_A_SESSION,
                "too many calls already wait for a person; try again later"
            );
            entries.push(Entry { approval, is_lent: caller.credential.lent_to.is_some(), answer });
            announce(ops, &entries);
        }
        self.show_wait(None);
        let decision = tokio::select! {
            decision = tokio::time::timeout(patience, answered) => decision.ok().and_then(|decision| decision.ok()),
            () = caller.revoked() => None,
        };
        self.show_wait(Some(&asked.1));
        let refusal = match decision {
            Some(Decision::Granted) => return Ok(()),
            Some(Decision::Rejected) => format!("A person rejected this call of {tool}."),
            None => format!("Nobody approved this call of {tool} in time, so it did not run."),
        };
        Err(Error::forbidden(refusal))
    }

    /// Only approvers see a request, so the run tells all who follow it why it stands still.
    fn show_wait(&self, ended: Option<&str>) {
        let Some(turn) = self.caller.own_session().and_then(|key| self.ops.engine.turn(key)) else { return };
        let mut waiting = self.ops.approvals.all().into_iter();
        match waiting.find(|call| call.session_key == self.key.as_str() && Some(call.id.as_str()) != ended) {
            Some(call) => turn.status(&format!("Waiting for someone to approve {}…", call.tool)),
            None => turn.status("Working…"),
        }
    }
}

fn origin_of(approval: &Approval) -> Option<&str> {
    match &approval.deed {
        Some(Deed::Fetch { origin, .. }) => origin.as_deref(),
        _ => None,
    }
}

/// Lets through the calls that wait for an origin, once its acceptance is on disk.
pub fn release(ops: &Ops, key: &SessionKey, origin: &str) {
    grant_all(ops, |approval| approval.session_key == key.as_str() && origin_of(approval) == Some(origin));
}

pub fn grant_all(ops: &Ops, matches: impl Fn(&Approval) -> bool) {
    settle(ops, Decision::Granted, |entry| matches(&entry.approval));
}

/// Rejects all that a deleted session asked for.
pub fn forget(ops: &Ops, key: &SessionKey) {
    settle(ops, Decision::Rejected, |entry| entry.approval.session_key == key.as_str());
    ops.inbox_changed();
}

pub fn waiting_for(ops: &Ops, caller: &Caller) -> Vec<Approval> {
    ops.approvals.all().into_iter().filter(|call| ops.may_decide_in(caller, &call.session_key)).collect()
}

pub async fn list(ops: &Arc<Ops>, caller: &Caller, _: Nothing) -> Result<ApprovalList> {
    Ok(ApprovalList { approvals: waiting_for(ops, caller) })
}

pub async fn resolve(ops: &Arc<Ops>, caller: &Caller, request: ResolveApproval) -> Result<Value> {
    let ResolveApproval { id, decision } = request;
    let approval = waiting_for(ops, caller).into_iter().find(|approval| approval.id == id);
    let approval = approval.ok_or_else(no_longer_waiting)?;
    let entry = audit::of_call(caller, &approval, decision)?;
    let deliver =
        || settle(ops, decision, |entry| entry.approval.id == id).then_some(()).ok_or_else(no_longer_waiting);
    match origin_of(&approval).filter(|_| decision == Decision::Granted) {
        Some(origin) => {
            let key = SessionKey::parse(&approval.session_key, None)?;
            board::save_acceptance(ops, caller, key, origin.into()).await?;
        }
        None if decision == Decision::Granted && plans::leave_of(&approval).is_some() => {
            plans::give_leave(ops, approval, entry).await?;
        }
        // Nothing runs unrecorded, but a no holds even if the disk is full.
        None if decision == Decision::Granted => ops.audit(entry).await.and_then(|()| deliver())?,
        None => {
            deliver()?;
            ops.audit(entry).await?;
        }
    }
    Ok(json!({ "ok": true }))
}

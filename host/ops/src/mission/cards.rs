//! The methods of the Agents page, and the widget that shows the same on a board.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use pegboard_core::events::tally::{Tally, plan_in};
use pegboard_core::session::{Record, SessionKey};
use pegboard_core::{Stored, Tx, cards};
use pegboard_protocol::board::Declared;
use pegboard_protocol::board_requests::Content;
use pegboard_protocol::cards::{AgentCards, CardColumn, ListCards, SetStall, WIDGET_KIND};
use pegboard_protocol::{Result, parse_value, require};
use serde_json::{Value, json};

use crate::{Caller, Ops};

pub const FEED: &str = "agents.cards";
const MAX_STALL_MINUTES: f64 = 10_080.0;

pub async fn list(ops: &Arc<Ops>, caller: &Caller, request: ListCards) -> Result<AgentCards> {
    let maker = caller.only_maker();
    ops.news.cards_are_watched.store(true, SeqCst);
    let (mut cards, has_more) = ops
        .store
        .read(move |db| cards::list(db, request.exclude_cron == Some(true), maker.as_deref()))
        .await?;
    let agents = ops.agents()?.list(ops.default_mode);
    for card in &mut cards {
        ops.engine.unstored.correct_card(card);
        let key = SessionKey::parse(&card.key, None)?;
        if card.source.is_some() && card.column == CardColumn::Running {
            ops.resume_watch(&key)?;
        } else if card.source.is_none() && card.model.is_none() {
            // No call has been answered yet.
            let agent = agents.iter().find(|agent| agent.id == key.agent()).cloned();
            card.model = agent.and_then(|agent| agent.model.map(|model| model.primary).or(agent.acp));
        }
    }
    Ok(AgentCards { cards, has_more, stall_minutes: ops.stalls.patience().borrow().as_secs_f64() / 60.0 })
}

pub async fn set_stall(ops: &Arc<Ops>, _: &Caller, SetStall { minutes }: SetStall) -> Result<Value> {
    require!(
        minutes.is_none_or(|minutes| minutes > 0.0 && minutes <= MAX_STALL_MINUTES),
        "minutes must be more than 0 and at most {MAX_STALL_MINUTES}, which is a week"
    );
    ops.write(move |ops, tx| {
        cards::choose_stall(tx, minutes)?;
        let ops = ops.clone();
        tx.after_commit(move || {
            ops.stalls.choose(minutes, &ops.run_limits);
            ops.cards_changed();
        });
        Ok(json!({ "ok": true }))
    })
    .await
}

/// The widget is an ordinary document that reads the feed, so it needs a grant like any other.
pub fn expand_widget(content: Content, mut declared: Declared) -> Result<(Content, Declared)> {
    match content {
        Content::Plugin { plugin_kind, props } if plugin_kind == WIDGET_KIND => {
            let props: ListCards =
                parse_value(&props.unwrap_or_else(|| json!({}))).map_err(|error| error.at("props"))?;
            declared.tools.push(FEED.into());
            let html = include_str!("widget.html").replace("{/* props */}", &json!(props).to_string());
            Ok((Content::Html { html }, declared))
        }
        content => Ok((content, declared)),
    }
}

impl Ops {
    /// Comes before a session is reset or deleted: its card outlives it.
    pub(crate) fn retire_card(self: &Arc<Self>, tx: &mut Tx, session: &Record) -> Stored<()> {
        self.events_trimmed(tx, &session.key);
        cards::of(tx, session)?
            .map_or(Ok(()), |card| cards::keep(tx, &card, session.details.created_by.as_deref()))
    }

    pub(crate) fn note_plan(self: &Arc<Self>, tx: &mut Tx, session: i64, plan: &Value) -> Stored<()> {
        let mut tally = Tally::of(tx, session)?;
        tally.progress.plan = plan_in(plan).unwrap_or_default();
        let ops = self.clone();
        tx.after_commit(move || ops.cards_changed());
        tally.save(tx, session)
    }
}

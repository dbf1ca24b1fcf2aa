//! The feeds, actions and messages that a widget asks for through its ticket. Its grant is checked on every call.

use std::sync::Arc;

use pegboard_core::board::MAX_JSON_BYTES;
use pegboard_core::board::reach::{CRON_TRIGGER, split_subject};
use pegboard_core::text::{listed, quoted};
use pegboard_protocol::access::Scope;
use pegboard_protocol::board_requests::{ReadFeed, RunAction, WidgetMessage};
use pegboard_protocol::frame::to_json;
use pegboard_protocol::{Error, Result, require};
use pegboard_runtime::{Export, Registry};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::json_within_limit;
use super::offers::{CORE_FEEDS, Grantable};
use super::tickets::Holder;
use crate::{Caller, Ops};

const MAX_APP_MESSAGE_BYTES: usize = 1024 * 1024;

pub async fn read_feed(ops: &Arc<Ops>, caller: &Caller, request: ReadFeed) -> Result<Box<RawValue>> {
    let holder = ops.redeem(&request.ticket).await?;
    let (mut params, text) = parameters(request.params)?;
    let binding = request.binding_id.as_str();
    if CORE_FEEDS.iter().any(|(name, _)| *name == binding) {
        require_grant(&holder, binding, None)?;
        return raw(ops.call(&ops.behind_widget(caller, holder.board.id)?, binding, &text).await?);
    }
    let (registry, (name, subject)) = (ops.registry(), split_subject(binding));
    let feed = registry.feed(name).ok_or_else(|| not_offered(&registry, "feed", name))?;
    authorize(&holder, feed, subject, &mut params)?;
    raw(ops.runtime.read_feed(feed, &params, &holder.context()).await?)
}

pub async fn run_action(ops: &Arc<Ops>, caller: &Caller, request: RunAction) -> Result<Box<RawValue>> {
    let holder = ops.redeem(&request.ticket).await?;
    let (mut params, _) = parameters(request.params)?;
    let (registry, (name, subject)) = (ops.registry(), split_subject(&request.action));
    if name == CRON_TRIGGER {
        // The job may run in anyone's session.
        caller.require(Scope::Write)?;
        let id = request
            .job_id
            .as_deref()
            .or(subject)
            .ok_or_else(|| Error::invalid("cron.trigger needs a jobId"))?;
        require_grant(&holder, name, Some(id))?;
        return raw(to_json(&ops.trigger_job(holder.board.session_key.clone(), id.into()).await?));
    }
    let action = registry.action(name).ok_or_else(|| not_offered(&registry, "action", name))?;
    authorize(&holder, action, subject, &mut params)?;
    raw(ops.runtime.run_action(action, &params, &holder.context()).await?)
}

pub async fn message(ops: &Arc<Ops>, _: &Caller, request: WidgetMessage) -> Result<Box<RawValue>> {
    let holder = ops.redeem_to_talk(&request.ticket).await?;
    let limit = if holder.widget.embed().is_some() { MAX_APP_MESSAGE_BYTES } else { MAX_JSON_BYTES };
    super::within_limit("message", &to_json(&request.message), limit)?;
    let registry = ops.registry();
    let kind = holder.kind(&registry)?.ok_or_else(|| Error::invalid("this widget belongs to no plugin"))?;
    let source = ops.source_of(&holder).await?;
    raw(ops.runtime.message(kind, &source, &request.message, &holder.context()).await?)
}

fn parameters(params: Option<Value>) -> Result<(Value, String)> {
    let params = params.unwrap_or_else(|| json!({}));
    require!(params.is_object(), "params must be a JSON object");
    let text = json_within_limit("params", &params)?;
    Ok((params, text))
}

/// The subject that is checked is the very parameter that the plugin will get.
fn authorize(holder: &Holder, export: &Export, named: Option<&str>, params: &mut Value) -> Result<()> {
    if let Some(named) = named {
        let parameter = export.subject.as_ref();
        let parameter =
            parameter.ok_or_else(|| Error::invalid(format!("{} takes no subject", export.name)))?;
        let given = &mut params[parameter];
        require!(
            given.is_null() || given == named,
            "params.{parameter} differs from the subject {}",
            quoted(named)
        );
        *given = named.into();
    }
    if holder.widget.content.owner.plugin() == Some(&export.plugin) {
        return Ok(());
    }
    require_grant(
        holder,
        &export.name,
        export.subject.as_ref().and_then(|parameter| params[parameter].as_str()),
    )
}

fn require_grant(holder: &Holder, name: &str, subject: Option<&str>) -> Result<()> {
    require!(
        holder.widget.may_use(name, subject),
        "this widget has no grant for {name}; declare {} in its capabilities.tools",
        quoted(&subject.map_or(name.into(), |subject| format!("{name}:{subject}")))
    );
    Ok(())
}

fn not_offered(registry: &Registry, sort: &str, name: &str) -> Error {
    let offered = listed(Grantable::all(registry).filter(|offer| offer.sort == sort).map(|offer| offer.name));
    Error::invalid(format!("nothing offers the {sort} {} at the moment; on offer: {offered}", quoted(name)))
}

fn raw(json: String) -> Result<Box<RawValue>> {
    RawValue::from_string(json)
        .map_err(|error| Error::unavailable(format!("the answer is not JSON: {error}")))
}

//! Listing the agents and setting them up.

use std::sync::Arc;

use pegboard_core::session::SessionKey;
use pegboard_protocol::access::Scope;
use pegboard_protocol::models::{AgentList, AgentSetup, OfferList, SetupChange};
use pegboard_protocol::{Nothing, Result};

use crate::hub::Audience;
use crate::{Caller, Ops};

pub async fn list_agents(ops: &Arc<Ops>, _: &Caller, _: Nothing) -> Result<AgentList> {
    let agents = ops.agents()?;
    Ok(AgentList {
        default_id: SessionKey::DEFAULT_AGENT.into(),
        main_key: "main".into(),
        scope: "per-sender".into(),
        agents: agents.list(ops.default_mode),
        models: agents.setup().models.into_iter().map(|model| model.name).collect(),
    })
}

pub async fn setup(ops: &Arc<Ops>, _: &Caller, _: Nothing) -> Result<AgentSetup> {
    Ok(ops.agents()?.setup())
}

pub async fn discover(ops: &Arc<Ops>, _: &Caller, _: Nothing) -> Result<OfferList> {
    Ok(OfferList { offers: ops.agents()?.discover().await })
}

pub async fn change(ops: &Arc<Ops>, caller: &Caller, change: SetupChange) -> Result<AgentSetup> {
    caller.require_person("set up an agent")?;
    ops.agents()?.change(ops, change).await?;
    let list = list_agents(ops, caller, Nothing {}).await?;
    ops.hub.emit(Audience::Holders(Scope::OwnRead), "agents.changed", &list);
    ops.feeds_changed(&["agents.list"]);
    Ok(ops.agents()?.setup())
}

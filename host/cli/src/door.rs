//! For the commands that work whether or not the gateway is running.

use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::{Context, Result};
use pegboard_core::credentials::new_secret;
use pegboard_openclaw::{Occupant, occupant};
use pegboard_ops::{Caller, Ops};
use pegboard_protocol::frame::to_json;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::client::Client;
use crate::config::Config;
use crate::serve;
use crate::settings::{Flags, Settings, token_from_environment};
use crate::state::{self, Folder};

pub enum Door {
    Served(Settings),
    /// The gateway's operations in this process, with nothing listening and no agent at work.
    Direct {
        ops: Arc<Ops>,
        caller: Caller,
        _claim: Folder,
        _scratch: Option<tempfile::TempDir>,
    },
}

impl Door {
    /// If it `only_looks`, a state folder that does not exist is not made.
    pub async fn open(flags: &Flags, only_looks: bool) -> Result<Self> {
        let settings = Settings::find(flags)?;
        let is_named = flags.port.is_some() && token_from_environment().is_some();
        let is_served = state::is_served(&settings.state_dir);
        if is_served || is_named {
            // OpenClaw may be on our usual port, and must not be sent our token.
            match (occupant(settings.address()).await, is_served) {
                (Some(Occupant::Pegboard), _) | (None, true) => return Ok(Self::Served(settings)),
                (Some(Occupant::OpenClaw), _) | (None, false) => {}
            }
        }
        let scratch = (only_looks && !state::database(&settings.state_dir).exists())
            .then(tempfile::tempdir)
            .transpose()?;
        let folder = Folder::claim(scratch.as_ref().map_or(settings.state_dir, |it| it.path().into()))?;
        let (config, secret) = (Config::read(&folder.path)?, new_secret());
        let ops = serve::open_ops(&folder, config, secret.clone(), (Ipv4Addr::LOCALHOST, 0).into()).await?;
        let caller =
            ops.authenticate(&secret, false).await.context("the gateway does not know its own token")?;
        Ok(Self::Direct { ops, caller, _claim: folder, _scratch: scratch })
    }

    pub async fn call<T: DeserializeOwned>(&self, method: &str, params: &impl Serialize) -> Result<T> {
        match self {
            Self::Served(settings) => Client::connect(settings).await?.call(method, params).await,
            Self::Direct { ops, caller, .. } => {
                Ok(serde_json::from_str(&ops.call(caller, method, &to_json(params)).await?)?)
            }
        }
    }
}

//! Attaching to a running OpenClaw, and importing what one has stored.

mod attach;
mod config;
mod database;
mod import;
mod json;
mod message;
mod row;
mod wrapper;

use std::sync::Arc;

pub use attach::{Occupant, Wanted, discover, occupant};
pub use config::{canvas_root, default_folder};
use futures_util::future::BoxFuture;
pub use import::fingerprint;
use pegboard_ops::sources::{Dial, Intake, Outside, Remote};
use pegboard_ops::{Caller, Ops};
use pegboard_protocol::Result;
use pegboard_protocol::sources::{ImportReport, ImportSource};

pub struct OpenClaw;

impl Outside for OpenClaw {
    fn probe(&self, dial: Dial) -> BoxFuture<'static, Result<Vec<String>>> {
        Box::pin(attach::probe(dial))
    }

    fn follow(&self, dial: Dial, intake: Intake) -> (Arc<dyn Remote>, BoxFuture<'static, ()>) {
        let follower = Arc::new(attach::Follower::new(dial, intake));
        (follower.clone(), Box::pin(follower.run()))
    }

    fn import(
        &self,
        ops: Arc<Ops>,
        caller: Caller,
        request: ImportSource,
    ) -> BoxFuture<'static, Result<ImportReport>> {
        Box::pin(import::run(ops, caller, request))
    }
}

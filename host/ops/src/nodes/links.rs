//! The nodes' open connections, from the hello to the hang-up.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use pegboard_core::nodes::{self, Record, is_command};
use pegboard_core::text::{one_line, quoted};
use pegboard_core::{devices, now_ms};
use pegboard_protocol::connect::{Connect, Role};
use pegboard_protocol::nodes::{NodeIdentity, NodeResult, Offering};
use pegboard_protocol::{Error, Result, require};
use tokio::sync::oneshot;

use super::approval::PAIRERS;
use crate::Ops;
use crate::hub::Audience;

pub const MAX_NAME_CHARACTERS: usize = 80;
const MAX_DECLARED: usize = 256;

/// By connection. A node that has several is reached on its newest.
#[derive(Default)]
pub struct Links(pub Mutex<BTreeMap<u64, Link>>);

pub struct Link {
    pub node_id: String,
    connected_at: i64,
    /// The calls that wait for its answer. They end with it.
    pub calls: HashMap<String, oneshot::Sender<NodeResult>>,
}

impl Links {
    pub fn connected_at(&self, node_id: &str) -> Option<i64> {
        self.0.lock().values().rfind(|link| link.node_id == node_id).map(|link| link.connected_at)
    }
}

pub fn offering_of(connect: &Connect) -> Result<Offering> {
    let checked = |field: &str, names: &Option<Vec<String>>| -> Result<BTreeSet<String>> {
        let names = names.as_deref().unwrap_or_default();
        require!(names.len() <= MAX_DECLARED, "{field}: a node may declare at most {MAX_DECLARED}");
        if let Some(name) = names.iter().find(|name| !is_command(name)) {
            let rule = "must be 1 to 128 letters, digits and `._-:/`";
            return Err(Error::invalid(format!("{field}: {} {rule}", quoted(name))));
        }
        Ok(names.iter().cloned().collect())
    };
    Ok(Offering { caps: checked("caps", &connect.caps)?, commands: checked("commands", &connect.commands)? })
}

/// A node's words about itself end up in terminals and in agents' results.
pub fn plain(text: &str) -> String {
    one_line(text.trim())
}

fn identity_of(node_id: &str, Connect { client, .. }: &Connect) -> NodeIdentity {
    let short = |text: &String| plain(text).chars().take(MAX_NAME_CHARACTERS).collect::<String>();
    NodeIdentity {
        node_id: node_id.into(),
        display_name: client.display_name.as_ref().map(short).filter(|name| !name.is_empty()),
        platform: short(&client.platform),
        version: short(&client.version),
        device_family: client.device_family.as_ref().map(short),
        client_id: short(&client.id),
        client_mode: short(&client.mode),
    }
}

impl Ops {
    /// Notes what a paired device declares, and asks for approval of what is new.
    pub(crate) async fn node_joined(
        self: &Arc<Self>,
        connection: u64,
        node_id: &str,
        connect: &Connect,
        declared: Offering,
    ) -> Result<()> {
        let identity = identity_of(node_id, connect);
        let declare = self.write(move |_, tx| {
            let id = &identity.node_id;
            require!(devices::find(tx, id, Role::Node)?.is_some(), "this device has been removed");
            let mut record =
                nodes::find(tx, id)?.unwrap_or(Record { created_at: now_ms(), ..Record::default() });
            let asked = record.asking.clone();
            record.declare(identity, declared);
            nodes::save(tx, &record)?;
            Ok((asked != record.asking, record.request()))
        });
        let (is_news, request) = declare.await?;
        let link = Link { node_id: node_id.into(), connected_at: now_ms(), calls: HashMap::new() };
        self.nodes.links.0.lock().insert(connection, link);
        if let Some(request) = &request {
            // The node hears it too, so that it can show what it waits for.
            for audience in
                [Some(Audience::Connection(connection)), is_news.then_some(PAIRERS)].into_iter().flatten()
            {
                self.hub.emit(audience, "node.pair.requested", request);
            }
        }
        if is_news {
            self.inbox_changed();
        }
        self.nodes_changed();
        Ok(())
    }

    pub(crate) fn node_left(self: &Arc<Self>, connection: u64) {
        let Some(Link { node_id, .. }) = self.nodes.links.0.lock().remove(&connection) else { return };
        let (ops, last_seen_at) = (self.clone(), now_ms());
        tokio::spawn(async move {
            let noted = ops.write(move |_, tx| match nodes::find(tx, &node_id)? {
                Some(record) => nodes::save(tx, &Record { last_seen_at, ..record }),
                None => Ok(()),
            });
            // If that fails, the time of its connecting stands.
            noted.await.ok();
            ops.nodes_changed();
        });
    }
}

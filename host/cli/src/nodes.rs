//! `pegboard nodes`

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use pegboard_core::text::{listed, one_line, quoted};
use pegboard_protocol::Nothing;
use pegboard_protocol::connect::Role;
use pegboard_protocol::devices::{DeviceList, PairingId};
use pegboard_protocol::nodes::{ApprovalState, InvokeNode, Node, NodeId, NodeList, NodePairings};
use serde::Serialize;
use serde_json::{Value, json};

use crate::client::Client;
use crate::settings::Settings;
use crate::terminal::{OrJson, headed_table, print_json, table};

const SHORT_ID: usize = 12;
const SHORTEST_PREFIX: usize = 6;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the nodes (the default)
    Status,
    /// Show where each of a node's commands stands at the three gates
    Describe(Which),
    /// List the nodes that wait to be paired, or for their commands to be approved
    Pending,
    /// Approve a request, given its id or its node's id or name
    Approve { request: String },
    /// Reject a request, given its id or its node's id or name
    Reject { request: String },
    /// Unpair a node, and forget what was approved
    Remove(Which),
    /// Work a node's panel
    #[command(subcommand)]
    Canvas(Canvas),
}

#[derive(clap::Args)]
pub struct Which {
    /// Its id, the start of its id, or its name
    #[arg(long)]
    node: String,
}

#[derive(clap::Subcommand)]
pub enum Canvas {
    /// Show the panel
    Present {
        #[command(flatten)]
        which: Which,
        /// A document to load first
        #[arg(long, value_name = "PATH")]
        target: Option<String>,
        #[command(flatten)]
        placement: Placement,
    },
    /// Load a hosted document's path, or an openclaw-canvas:// address
    Navigate {
        #[command(flatten)]
        which: Which,
        url: String,
    },
    /// Hide the panel, which keeps its document
    Hide(Which),
}

#[derive(clap::Args, Serialize)]
pub struct Placement {
    #[arg(long, allow_negative_numbers = true)]
    x: Option<i32>,
    #[arg(long, allow_negative_numbers = true)]
    y: Option<i32>,
    #[arg(long)]
    width: Option<u32>,
    #[arg(long)]
    height: Option<u32>,
}

/// A request at either of the first two gates.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Waiting {
    request_id: String,
    node_id: String,
    name: String,
    /// Absent while it waits to be paired.
    #[serde(skip_serializing_if = "Option::is_none")]
    commands: Option<Vec<String>>,
}

impl Waiting {
    fn subject(&self) -> String {
        self.commands.as_ref().map_or("pairing".into(), |commands| {
            format!("the commands {}", listed(commands.iter().map(String::as_str)))
        })
    }
}

pub async fn run(OrJson { command, json }: OrJson<Command>, settings: &Settings) -> Result<()> {
    let client = &mut Client::connect(settings).await?;
    let (answer, done) = match command.unwrap_or(Command::Status) {
        Command::Status => {
            let list: NodeList = client.call("node.list", &Nothing {}).await?;
            return show(json, &list, |list| print_status(&list.nodes));
        }
        Command::Describe(which) => return show(json, &find(client, &which).await?, print_node),
        Command::Pending => return show(json, &waiting(client).await?, |all| print_waiting(all)),
        Command::Approve { request } => decide(client, &request, "approve", "Approved").await?,
        Command::Reject { request } => decide(client, &request, "reject", "Rejected").await?,
        Command::Remove(which) => {
            let node = find(client, &which).await?.identity;
            let answer = client.call("node.pair.remove", &NodeId { node_id: node.node_id.clone() }).await?;
            (answer, format!("Removed {}.", node.name()))
        }
        Command::Canvas(command) => work_panel(client, command).await?,
    };
    show(json, &answer, |_| table("", vec![[done]]))
}

fn show<T: Serialize>(json: bool, value: &T, in_words: impl FnOnce(&T)) -> Result<()> {
    if json {
        return print_json(value);
    }
    in_words(value);
    Ok(())
}

/// An id goes before a name, since a node chooses its own name and could take another's id for it.
fn pick<T>(all: Vec<T>, wanted: &str, what: &str, keys: impl Fn(&T) -> (Vec<&str>, &str)) -> Result<T> {
    let has_id =
        |it: &T| wanted.len() >= SHORTEST_PREFIX && keys(it).0.iter().any(|id| id.starts_with(wanted));
    let (mut found, others): (Vec<_>, Vec<_>) = all.into_iter().partition(has_id);
    let known = one_line(&listed(others.iter().map(|it| keys(it).1)));
    if found.is_empty() {
        found.extend(
            others.into_iter().filter(|it| keys(it).1.to_lowercase() == wanted.trim().to_lowercase()),
        );
    }
    match found.len() {
        0 => bail!("no {what} matches {}; there are: {known}", quoted(wanted)),
        1 => Ok(found.remove(0)),
        _ => bail!(
            "{} is ambiguous; give one of: {}",
            quoted(wanted),
            listed(found.iter().map(|it| keys(it).0[0]))
        ),
    }
}

async fn find(client: &mut Client, Which { node }: &Which) -> Result<Node> {
    let list: NodeList = client.call("node.list", &Nothing {}).await?;
    pick(list.nodes, node, "node", |it| (vec![&it.identity.node_id], it.identity.name()))
}

async fn waiting(client: &mut Client) -> Result<Vec<Waiting>> {
    let devices: DeviceList = client.call("device.pair.list", &Nothing {}).await?;
    let nodes: NodePairings = client.call("node.pair.list", &Nothing {}).await?;
    let to_pair = devices.pending.into_iter().filter(|it| it.role == Role::Node).map(|it| Waiting {
        request_id: it.request_id,
        node_id: it.device_id,
        name: it.display_name.unwrap_or(it.client_id),
        commands: None,
    });
    let to_approve = nodes.pending.into_iter().map(|it| Waiting {
        request_id: it.request_id,
        name: it.identity.name().into(),
        node_id: it.identity.node_id,
        commands: Some(it.offering.commands.into_iter().collect()),
    });
    Ok(to_pair.chain(to_approve).collect())
}

async fn decide(client: &mut Client, wanted: &str, verb: &str, done: &str) -> Result<(Value, String)> {
    let request =
        pick(waiting(client).await?, wanted, "request", |it| (vec![&it.request_id, &it.node_id], &it.name))?;
    let method = format!("{}.pair.{verb}", if request.commands.is_some() { "node" } else { "device" });
    let answer = client.call(&method, &PairingId { request_id: request.request_id.clone() }).await?;
    let is_halfway = request.commands.is_none() && verb == "approve";
    let next =
        if is_halfway { " Once it reconnects, its commands wait in `pegboard nodes pending`." } else { "" };
    Ok((answer, format!("{done} {} for {}.{next}", request.subject(), request.name)))
}

async fn work_panel(client: &mut Client, command: Canvas) -> Result<(Value, String)> {
    let (which, command, params, done) = match command {
        Canvas::Present { which, target, placement } => {
            let placement = Some(given(json!(placement))).filter(|it| *it != json!({}));
            (which, "canvas.present", Some(given(json!({ "url": target, "placement": placement }))), "Shown")
        }
        Canvas::Navigate { which, url } => (which, "canvas.navigate", Some(json!({ "url": url })), "Loaded"),
        Canvas::Hide(which) => (which, "canvas.hide", None, "Hidden"),
    };
    let node = find(client, &which).await?.identity;
    let request =
        InvokeNode { node_id: node.node_id.clone(), command: command.into(), params, ..Default::default() };
    Ok((client.call("node.invoke", &request).await?, format!("{done} on {}.", node.name())))
}

fn given(mut options: Value) -> Value {
    options.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    options
}

fn state(node: &Node) -> String {
    let approval = match node.approval_state {
        _ if !node.paired => "not paired",
        ApprovalState::Approved => "approved",
        ApprovalState::PendingApproval => "waits for approval",
        ApprovalState::PendingReapproval => "waits for approval of more",
        ApprovalState::Unapproved => "rejected",
    };
    format!("{}, {approval}", if node.connected { "connected" } else { "away" })
}

fn print_status(nodes: &[Node]) {
    if nodes.is_empty() {
        return println!("No node is paired. `pegboard nodes pending` lists those that ask to be.");
    }
    let rows = nodes.iter().map(|node| {
        let (identity, commands) =
            (&node.identity, listed(node.offering.commands.iter().map(String::as_str)));
        let id = format!("{:.SHORT_ID$}", identity.node_id);
        [identity.name().into(), id, identity.platform.clone(), state(node), commands]
    });
    let head = ["NAME", "ID", "PLATFORM", "STATE", "COMMANDS"];
    headed_table(head, rows);
    for node in nodes {
        if let Some(id) = &node.pending_request_id {
            let commands = listed(node.pending_declared_commands.iter().flatten().map(String::as_str));
            println!(
                "\n{} asks for {commands}\nApprove with `pegboard nodes approve {id}`.",
                node.identity.name()
            );
        }
    }
}

fn print_node(node: &Node) {
    let identity = &node.identity;
    println!("{}: {}\n{}", identity.name(), state(node), identity.node_id);
    println!("{} {} on {}\n", identity.client_id, identity.version, identity.platform);
    let answer = |passes: bool| String::from(if passes { "yes" } else { "no" });
    let rows = node
        .gates
        .iter()
        .map(|it| [it.command.clone(), answer(node.paired), answer(it.approved), answer(it.allowed)]);
    let head = ["COMMAND", "PAIRED", "APPROVED", "ALLOWED BY POLICY"];
    headed_table(head, rows);
    for refusal in node.gates.iter().filter_map(|gates| gates.refusal.as_ref()).collect::<BTreeSet<_>>() {
        println!("\n{refusal}.");
    }
}

fn print_waiting(all: &[Waiting]) {
    if all.is_empty() {
        return println!("No node waits.");
    }
    let rows = all.iter().map(|it| {
        [it.request_id.clone(), it.name.clone(), format!("{:.SHORT_ID$}", it.node_id), it.subject()]
    });
    headed_table(["REQUEST", "NODE", "ID", "WAITS FOR"], rows);
    println!("\nDecide with `pegboard nodes approve REQUEST` or `pegboard nodes reject REQUEST`.");
}

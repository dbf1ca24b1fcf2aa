//! Everything that the puppet can be told to do.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::Duration;

use pegboard_sdk::{
    Failure, Result, Value, boards, changes, clock, files, http, json, log, nodes, random, scratch, settings,
    storage, timers, turns,
};
use wasip2::filesystem::preopens;
use wasip2::sockets::{network::IpAddressFamily, tcp_create_socket};

#[pegboard_sdk::data]
#[serde(tag = "do")]
pub enum Step {
    Spin,
    Hoard { mib: usize },
    Recurse,
    Answer { kib: usize },
    Panic,
    Refuse,
    Log { text: String, times: usize },
    Print { text: String },
    Sleep { ms: u64 },
    HoldHandles,
    Surroundings,
    Settings,
    Now,
    Random { count: u32 },
    Get { key: String },
    Set { key: String, value: Value },
    Fill { key: String, kib: usize },
    Increment { key: String },
    Delete { key: String },
    Keys { prefix: String },
    Recall { key: String },
    Remember { key: String, value: Value },
    Timer { name: String, ms: u64, repeat: bool },
    Cancel { name: String },
    Read { path: String },
    Write { path: String, text: String },
    Link { path: String, target: String },
    FillFolder,
    Fetch { url: String, method: Option<String>, headers: Option<BTreeMap<String, String>> },
    Widgets,
    Take { key: String },
    GiveBack { key: String },
    Notify { session: String, widget: String, payload: Value },
    Changed { feed: String, subject: String },
    Nodes,
    Command { node: String, command: String },
}

/// Each step's result, up to the first refusal.
pub fn perform(steps: Vec<Step>) -> Result<Vec<Value>> {
    steps.into_iter().map(step).collect()
}

fn step(step: Step) -> Result<Value> {
    Ok(match step {
        Step::Spin => loop {
            black_box(());
        },
        Step::Hoard { mib } => json!(black_box(Vec::from_iter((0..mib).map(|_| vec![1u8; 1 << 20]))).len()),
        Step::Recurse => json!(recurse(1)),
        Step::Answer { kib } => json!("x".repeat(kib << 10)),
        Step::Panic => panic!("the puppet was told to panic"),
        Step::Refuse => return Err(Failure::invalid("the puppet was told to refuse")),
        Step::Log { text, times } => json!((0..times).map(|_| log::info(&text)).count()),
        Step::Print { text } => {
            json!(wasip2::cli::stderr::get_stderr().blocking_write_and_flush(text.as_bytes()).is_ok())
        }
        Step::Sleep { ms } => {
            json!(wasip2::clocks::monotonic_clock::subscribe_duration(ms * 1_000_000).block())
        }
        Step::HoldHandles => loop {
            std::mem::forget(wasip2::cli::stdout::get_stdout());
        },
        Step::Surroundings => json!({
            "environment": wasip2::cli::environment::get_environment(),
            "folders": preopens::get_directories().len(),
            "sockets": tcp_create_socket::create_tcp_socket(IpAddressFamily::Ipv4).is_ok(),
        }),
        Step::Settings => settings::all()?,
        Step::Now => json!(clock::now()),
        Step::Random { count } => json!(random::bytes(count).len()),
        Step::Get { key } => storage::get(&key)?.unwrap_or_default(),
        Step::Set { key, value } => json!(storage::set(&key, &value)?),
        Step::Fill { key, kib } => json!(storage::set_bytes(&key, &vec![0; kib << 10])?),
        Step::Increment { key } => json!(storage::set(&key, &(storage::get::<u32>(&key)?.unwrap_or(0) + 1))?),
        Step::Delete { key } => json!(storage::delete(&key)?),
        Step::Keys { prefix } => json!(storage::keys(&prefix)?),
        Step::Recall { key } => scratch::get(&key)?.unwrap_or_default(),
        Step::Remember { key, value } => json!(scratch::set(&key, &value)?),
        Step::Timer { name, ms, repeat: true } => json!(timers::every(&name, Duration::from_millis(ms))?),
        Step::Timer { name, ms, repeat: false } => json!(timers::after(&name, Duration::from_millis(ms))?),
        Step::Cancel { name } => json!(timers::cancel(&name)?),
        Step::Read { path } => json!(String::from_utf8(files::read(&path)?)?),
        Step::Write { path, text } => json!(files::write(&path, text.as_bytes())?),
        Step::Link { path, target } => {
            json!(preopens::get_directories()[0].0.symlink_at(&target, &path).is_ok())
        }
        Step::FillFolder => {
            json!((0..).try_for_each(|n: u32| files::write(&n.to_string(), &vec![0; 64 << 10]))?)
        }
        Step::Fetch { url, method, headers } => {
            let request = http::request(method.as_deref().unwrap_or("GET"), url);
            let reply = headers
                .iter()
                .flatten()
                .fold(request, |so_far, (name, value)| so_far.header(name, value))
                .send()?;
            json!({ "status": reply.status, "headers": reply.headers, "body": reply.text() })
        }
        Step::Take { key } => json!(turns::take(&key)?),
        Step::GiveBack { key } => json!(turns::give_back(&key)),
        Step::Widgets => {
            boards::widgets()?.into_iter().map(|widget| json!([widget.session_key, widget.name])).collect()
        }
        Step::Notify { session, widget, payload } => json!(boards::notify(&session, &widget, &payload)?),
        Step::Changed { feed, subject } => json!(changes::feed_subject(&feed, &subject)),
        Step::Nodes => nodes::paired()?.into_iter().map(|node| json!([node.id, node.commands])).collect(),
        Step::Command { node, command } => nodes::invoke(&node, &command, &json!({}), None)?,
    })
}

/// It keeps nothing in linear memory, so it is the engine's own stack that runs out.
#[inline(never)]
fn recurse(depth: u64) -> u64 {
    if depth == u64::MAX { clock::now() } else { recurse(depth + 1).rotate_left(1) ^ depth }
}

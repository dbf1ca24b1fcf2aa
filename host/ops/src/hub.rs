//! Hands each event to the connections that may hear it.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;
use pegboard_core::Store;
use pegboard_core::session::{self, SessionKey};
use pegboard_protocol::access::Scope;
use pegboard_protocol::frame::{Event, MAX_UNSENT_BYTES};
use pegboard_protocol::widgets::Place;
use pegboard_protocol::{Result, require};
use serde::Serialize;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{Caller, Ops};

pub const EVENTS: &[&str] = &[
    "connect.challenge",
    "tick",
    "shutdown",
    "sessions.changed",
    "session.notice",
    "session.message",
    "session.tool",
    "chat",
    "agent",
    "events.changed",
    "board.changed",
    "board.command",
    "board.feed.changed",
    "board.storage.changed",
    "agents.changed",
    "files.changed",
    "plugins.changed",
    "mcp.servers.changed",
    "sources.changed",
    "cron",
    "approvals.changed",
    "inbox.changed",
    "device.pair.requested",
    "device.pair.resolved",
    "node.pair.requested",
    "node.pair.resolved",
    "node.invoke.request",
    "node.invoke.cancel",
    "node.changed",
];

/// What a waiting event costs beyond its text, so that a reader's backlog is bounded in count too.
const QUEUED_EVENT_BYTES: usize = 512;
const MAX_FOLLOWED: usize = 1_000;

#[derive(Clone, Copy)]
pub enum Audience<'a> {
    Holders(Scope),
    /// Those that called `sessions.subscribe` and may read the sessions that this person made.
    WatchersOf(Option<&'a str>),
    Connection(u64),
    /// Those who may read this session.
    Readers(&'a SessionKey),
    /// Those who may read only their own sessions.
    Confined,
    /// The open pages of a web app that may read this session.
    Pages(&'a SessionKey),
    /// This person's connections, if they may read only their own sessions.
    ConfinedTo(&'a str),
    /// Those who decide for every session.
    ApproversOfAll,
    /// The open pages that may read every session.
    PagesOfAll,
    Run(&'a SessionKey, RunNews),
}

#[derive(Clone, Copy)]
pub enum RunNews {
    Chat,
    /// The same again, by stream. Pages have no use for it.
    Streams,
    ToolsAskedFor,
    ToolsWatched,
    /// What the user and the assistant said.
    Speech,
    OtherMessages,
}

/// What a client said of itself when it connected.
pub struct Interests {
    pub is_page: bool,
    pub wants_tools: bool,
    /// It wants to hear the runs of only the sessions that it follows.
    pub is_scoped: bool,
}

pub struct Hub {
    store: Store,
    listeners: RwLock<HashMap<u64, Arc<Listener>>>,
    last_id: AtomicU64,
}

struct Listener {
    caller: Caller,
    interests: Interests,
    /// Where it reached the gateway.
    address: OnceLock<String>,
    follows: RwLock<HashSet<SessionKey>>,
    watches_sessions: AtomicBool,
    /// What it has on screen.
    places: RwLock<Vec<Place>>,
    events: mpsc::UnboundedSender<Arc<Event>>,
    unsent: AtomicUsize,
    overflowed: CancellationToken,
}

impl Listener {
    /// `owner` finds who made a session, and is asked only for a listener that is limited to its own.
    fn is_in<'o>(&self, audience: Audience, owner: impl Fn(&SessionKey) -> Option<&'o str>) -> bool {
        let reads_own = self.caller.has(Scope::OwnRead);
        let confined_to = || self.caller.confined_to(Scope::OwnRead);
        let reads = |key| reads_own && confined_to().is_none_or(|person| owner(key) == Some(person));
        let watches = || self.watches_sessions.load(Relaxed);
        match audience {
            Audience::Holders(scope) => self.caller.has(scope),
            Audience::Connection(id) => self.caller.connection == Some(id),
            Audience::WatchersOf(owner) => watches() && confined_to().is_none_or(|it| owner == Some(it)),
            Audience::Readers(key) => reads(key),
            Audience::Confined => reads_own && confined_to().is_some(),
            Audience::ConfinedTo(person) => reads_own && confined_to() == Some(person),
            Audience::ApproversOfAll => self.caller.has(Scope::Approvals) && !self.caller.is_limited(),
            Audience::Pages(key) => self.interests.is_page && reads(key),
            Audience::PagesOfAll => self.interests.is_page && self.caller.has(Scope::Read),
            Audience::Run(key, news) => self.wants(key, news) && reads(key),
        }
    }

    fn wants(&self, key: &SessionKey, news: RunNews) -> bool {
        let Interests { is_page, wants_tools, is_scoped } = self.interests;
        let (follows, watches) = (self.follows.read().contains(key), self.watches_sessions.load(Relaxed));
        let hears = follows || !is_scoped;
        match news {
            RunNews::Chat => hears,
            RunNews::Streams => hears && !is_page,
            RunNews::ToolsAskedFor => hears && wants_tools,
            RunNews::ToolsWatched => hears && watches && !wants_tools,
            RunNews::Speech => follows || (watches && !is_scoped),
            RunNews::OtherMessages => follows,
        }
    }
}

impl Hub {
    pub fn new(store: Store) -> Self {
        Self { store, listeners: RwLock::default(), last_id: AtomicU64::new(0) }
    }

    fn members(&self, audience: Audience) -> impl Fn(&Listener) -> bool {
        let owner = OnceCell::new();
        let find =
            |key: &SessionKey| self.store.read_now(|db| session::find(db, key)).ok()??.details.created_by;
        move |listener| listener.is_in(audience, |key| owner.get_or_init(|| find(key)).as_deref())
    }

    /// Returns how many connections it went to. It is serialised once, and only if there are any.
    pub fn emit(&self, audience: Audience, name: &str, payload: &impl Serialize) -> usize {
        debug_assert!(EVENTS.contains(&name));
        self.deliver(audience, &|| Event::new(name, payload))
    }

    fn deliver(&self, audience: Audience, write: &dyn Fn() -> Event) -> usize {
        let mut event = None;
        let mut delivered = 0;
        let is_member = self.members(audience);
        for listener in self.listeners.read().values().filter(|listener| is_member(listener)) {
            let event = event.get_or_insert_with(|| Arc::new(write()));
            if listener.unsent.fetch_add(cost(event), Relaxed) > MAX_UNSENT_BYTES {
                listener.overflowed.cancel();
            } else if listener.events.send(event.clone()).is_ok() {
                delivered += 1;
            }
        }
        delivered
    }

    pub fn watch_sessions(&self, caller: &Caller) {
        let listeners = self.listeners.read();
        if let Some(listener) = caller.connection.and_then(|id| listeners.get(&id)) {
            listener.watches_sessions.store(true, Relaxed);
        }
    }

    pub fn follow(&self, caller: &Caller, key: SessionKey, follows: bool) -> Result<()> {
        let listeners = self.listeners.read();
        let Some(listener) = caller.connection.and_then(|id| listeners.get(&id)) else { return Ok(()) };
        let mut keys = listener.follows.write();
        keys.remove(&key);
        require!(
            !follows || keys.len() < MAX_FOLLOWED,
            "a connection may follow {MAX_FOLLOWED} sessions; unsubscribe from one"
        );
        keys.extend(follows.then_some(key));
        Ok(())
    }

    pub fn set_places(&self, caller: &Caller, places: Vec<Place>) {
        let listeners = self.listeners.read();
        if let Some(listener) = caller.connection.and_then(|id| listeners.get(&id)) {
            *listener.places.write() = places;
        }
    }

    pub fn set_address(&self, caller: &Caller, address: String) {
        let listeners = self.listeners.read();
        if let Some(listener) = caller.connection.and_then(|id| listeners.get(&id)) {
            listener.address.get_or_init(|| address);
        }
    }

    /// Who is on an open connection, and where they reached the gateway.
    pub fn connection(&self, id: u64) -> Option<(Caller, String)> {
        let listener = self.listeners.read().get(&id)?.clone();
        Some((listener.caller.clone(), listener.address.get()?.clone()))
    }

    /// Whether anyone has this place of the session on screen.
    pub fn shows(&self, key: &SessionKey, place: &Place) -> bool {
        let is_member = self.members(Audience::Readers(key));
        self.listeners.read().values().any(|it| it.places.read().contains(place) && is_member(it))
    }

    pub fn has(&self, audience: Audience) -> bool {
        let is_member = self.members(audience);
        self.listeners.read().values().any(|listener| is_member(listener))
    }

    /// Those with a page open who may read only their own sessions.
    pub fn confined_viewers(&self) -> HashSet<String> {
        let listeners = self.listeners.read();
        let pages = listeners.values().filter(|it| it.interests.is_page && it.caller.has(Scope::OwnRead));
        pages.filter_map(|page| page.caller.confined_to(Scope::OwnRead).map(Into::into)).collect()
    }

    pub fn listener_count(&self) -> usize {
        self.listeners.read().len()
    }

    pub fn any(&self, matches: impl Fn(&Caller) -> bool) -> bool {
        self.listeners.read().values().any(|listener| matches(&listener.caller))
    }
}

fn cost(event: &Event) -> usize {
    event.bytes() + QUEUED_EVENT_BYTES
}

/// One connection's events. Dropping it stops them.
pub struct Mailbox {
    ops: Arc<Ops>,
    pub(crate) id: u64,
    listener: Arc<Listener>,
    events: mpsc::UnboundedReceiver<Arc<Event>>,
}

impl Mailbox {
    pub(crate) fn open(ops: &Arc<Ops>, caller: &mut Caller, interests: Interests) -> Self {
        let id = ops.hub.last_id.fetch_add(1, Relaxed);
        caller.connection = Some(id);
        let (sender, events) = mpsc::unbounded_channel();
        let listener = Arc::new(Listener {
            caller: caller.clone(),
            interests,
            address: OnceLock::new(),
            follows: RwLock::default(),
            watches_sessions: false.into(),
            places: RwLock::default(),
            events: sender,
            unsent: 0.into(),
            overflowed: CancellationToken::new(),
        });
        ops.hub.listeners.write().insert(id, listener.clone());
        Self { ops: ops.clone(), id, listener, events }
    }

    pub async fn next(&mut self) -> Option<Arc<Event>> {
        let event = self.events.recv().await?;
        self.listener.unsent.fetch_sub(cost(&event), Relaxed);
        Some(event)
    }

    /// Cancelled once the reader has fallen too far behind.
    pub fn overflowed(&self) -> CancellationToken {
        self.listener.overflowed.clone()
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        self.ops.hub.listeners.write().remove(&self.id);
        self.ops.node_left(self.id);
    }
}

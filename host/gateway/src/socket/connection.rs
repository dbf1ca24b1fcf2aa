//! An admitted socket. Its requests run at once on its own task, and all that is ready leaves in one write.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, SinkExt, StreamExt};
use pegboard_core::now_ms;
use pegboard_ops::{Admission, Caller, Mailbox, Ops};
use pegboard_protocol::frame::{self, Event, Request};
use serde_json::json;
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep};
use tokio_tungstenite::tungstenite::{self, Message, Utf8Bytes};

use super::bell::Bell;
use super::{Goodbye, Socket, dispatch, receive};
use crate::Gateway;

/// Past this the socket is not read until some have finished.
const MAX_REQUESTS_AT_ONCE: usize = 64;
const TICK: Duration = Duration::from_millis(frame::TICK_MS);
/// How long one write may wait for the peer to read.
const WRITE_PATIENCE: Duration = Duration::from_secs(60);
const TOO_SLOW: Goodbye = Goodbye(1008, "too far behind");
const STOPPING: Goodbye = Goodbye(1012, "the gateway is stopping");

pub async fn run(gateway: &Gateway, socket: &mut Socket, admission: Admission) -> Goodbye {
    let Admission { caller, mut mailbox, .. } = admission;
    let overflowed = mailbox.overflowed();
    let mut numbering = Numbering(0);
    // These end it even while a write waits for a peer that has stopped reading.
    let ending = async {
        tokio::select! {
            () = caller.revoked() => Goodbye(4001, "the credential was revoked"),
            () = overflowed.cancelled() => TOO_SLOW,
            () = gateway.stopping.cancelled() => STOPPING,
        }
    };
    let (mut ending, mut bell) = (pin!(ending), Bell::default());
    let goodbye = tokio::select! {
        biased;
        Err(goodbye) = exchange(&gateway.ops, &caller, &mut mailbox, socket, &mut numbering) => goodbye,
        goodbye = poll_fn(|cx| bell.poll(cx, |cx| ending.as_mut().poll(cx))) => goodbye,
    };
    if goodbye.0 == STOPPING.0 {
        socket
            .feed(numbering.frame(&Event::new("shutdown", &json!({ "reason": STOPPING.1 }))))
            .now_or_never();
    }
    goodbye
}

async fn exchange(
    ops: &Arc<Ops>,
    caller: &Caller,
    mailbox: &mut Mailbox,
    socket: &mut Socket,
    numbering: &mut Numbering,
) -> Result<(), Goodbye> {
    let mut requests = FuturesUnordered::new();
    let mut outgoing = VecDeque::new();
    let mut ticks = interval_at(Instant::now() + TICK, TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut tick_bell = Bell::default();
    let (mut has_unsent, mut is_heard) = (false, true);
    loop {
        while let Some(message) = outgoing.pop_front() {
            write(socket.feed(message), &mut requests, &mut outgoing).await?;
            has_unsent = true;
        }
        tokio::select! {
            biased;
            Some(reply) = requests.next(), if !requests.is_empty() => outgoing.extend(reply),
            Some(event) = mailbox.next() => outgoing.push_back(numbering.frame(&event)),
            () = std::future::ready(()), if has_unsent => {
                write(socket.flush(), &mut requests, &mut outgoing).await?;
                has_unsent = false;
            }
            _ = poll_fn(|cx| tick_bell.poll(cx, |cx| ticks.poll_tick(cx))) => {
                if !std::mem::take(&mut is_heard) && requests.len() < MAX_REQUESTS_AT_ONCE {
                    return Err(Goodbye(1008, "no answer to a ping"));
                }
                outgoing.push_back(Message::Ping(Default::default()));
                outgoing.push_back(numbering.frame(&Event::new("tick", &json!({ "ts": now_ms() }))));
            }
            message = receive(socket), if requests.len() < MAX_REQUESTS_AT_ONCE => {
                is_heard = true;
                if let Message::Text(text) = message? {
                    requests.push(answer(ops, caller, text));
                }
            }
        }
    }
}

/// Requests go on while a write waits, since they may hold a turn at something that other clients need.
async fn write(
    write: impl Future<Output = Result<(), tungstenite::Error>>,
    requests: &mut FuturesUnordered<impl Future<Output = Option<Message>>>,
    replies: &mut VecDeque<Message>,
) -> Result<(), Goodbye> {
    let finish_requests = async {
        while let Some(reply) = requests.next().await {
            replies.extend(reply);
        }
        std::future::pending().await
    };
    tokio::select! {
        biased;
        written = write => written.map_err(|_| Goodbye::HUNG_UP),
        never = finish_requests => never,
        () = async { sleep(WRITE_PATIENCE).await } => Err(TOO_SLOW),
    }
}

/// `None` for text that has no id to answer to.
async fn answer(ops: &Arc<Ops>, caller: &Caller, text: Utf8Bytes) -> Option<Message> {
    let request: Request = serde_json::from_str(&text).ok()?;
    let outcome = match request.method() {
        Ok(method) => dispatch(ops, caller, method, request.params()).await,
        Err(error) => Err(error),
    };
    Some(frame::reply(&request.id, &outcome).into())
}

/// Events count from 1 on each connection.
struct Numbering(u64);

impl Numbering {
    fn frame(&mut self, event: &Event) -> Message {
        self.0 += 1;
        event.numbered(self.0).into()
    }
}

//! A WebSocket that is small at rest. The library's buffers grow to the largest frame and never shrink, so
//! after a large one the socket is made afresh around the same connection.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_util::{FutureExt, Sink, SinkExt, Stream, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use pegboard_protocol::frame::{MAX_FRAME_BYTES, MAX_HANDSHAKE_BYTES};
use tokio::io::{AsyncReadExt, Join, ReadHalf, Take, WriteHalf};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::bell::Bell;
use super::framing::Followed;

/// The buffer is zeroed before each read and held by every socket, so it is small.
const READ_BUFFER_BYTES: usize = 8 * 1024;
/// A write buffer that has never held more than this is worth keeping.
const SMALL_WRITE_BYTES: usize = 2 * 1024;

type Connection = TokioIo<Upgraded>;
type Reader = Take<ReadHalf<Connection>>;
type Halves = Join<Followed<Reader>, WriteHalf<Connection>>;

pub struct Socket {
    /// Empty only in the midst of `renew`.
    inner: Option<WebSocketStream<Halves>>,
    unflushed_bytes: usize,
    has_grown: bool,
    read_bell: Bell,
}

fn wrap(halves: Halves) -> Option<WebSocketStream<Halves>> {
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_frame_size(Some(MAX_FRAME_BYTES))
        .max_message_size(Some(MAX_FRAME_BYTES));
    WebSocketStream::from_raw_socket(halves, Role::Server, Some(config)).now_or_never()
}

impl Socket {
    pub fn new(upgraded: Upgraded) -> Self {
        let (reader, writer) = tokio::io::split(TokioIo::new(upgraded));
        let reader = Followed::new(reader.take(MAX_HANDSHAKE_BYTES as u64));
        Self {
            inner: wrap(tokio::io::join(reader, writer)),
            unflushed_bytes: 0,
            has_grown: false,
            read_bell: Bell::default(),
        }
    }

    /// How much more may be read, so that a stranger cannot make the gateway hold a large frame.
    pub fn allowance(&mut self) -> &mut Reader {
        &mut self.inner().get_mut().reader_mut().reader
    }

    /// The connection, without what the library has buffered.
    pub fn bare(&mut self) -> &mut Halves {
        self.inner().get_mut()
    }

    /// Forgets the library's buffers and state.
    pub fn renew(&mut self) {
        self.inner = self.inner.take().and_then(|old| wrap(old.into_inner()));
        self.has_grown = false;
    }

    fn inner(&mut self) -> &mut WebSocketStream<Halves> {
        self.inner.as_mut().expect("wrapping a connection waits for nothing")
    }

    fn read(&mut self, cx: &mut Context) -> Poll<Option<Result<Message, Error>>> {
        let mut next = self.inner().poll_next_unpin(cx);
        if next.is_pending() && self.has_grown && self.holds_nothing(cx) {
            self.renew();
            next = self.inner().poll_next_unpin(cx);
        }
        if let Poll::Ready(Some(Ok(message))) = &next {
            self.has_grown |= message.len() > READ_BUFFER_BYTES;
        }
        next
    }

    /// For when a read has just found nothing, so that no whole frame is left in the library.
    fn holds_nothing(&mut self, cx: &mut Context) -> bool {
        self.unflushed_bytes == 0
            && self.bare().reader().is_between_messages()
            // It may owe a pong.
            && matches!(self.inner().poll_flush_unpin(cx), Poll::Ready(Ok(())))
    }
}

impl Stream for Socket {
    type Item = Result<Message, Error>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<Option<Self::Item>> {
        // Grown buffers are let go by a read, whether or not anything has come.
        let mut bell = if self.has_grown { Bell::default() } else { std::mem::take(&mut self.read_bell) };
        let next = bell.poll(cx, |cx| self.read(cx));
        self.read_bell = bell;
        next
    }
}

impl Sink<Message> for Socket {
    type Error = Error;

    fn poll_ready(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<Result<(), Error>> {
        self.inner().poll_ready_unpin(cx)
    }

    fn start_send(mut self: Pin<&mut Self>, message: Message) -> Result<(), Error> {
        self.unflushed_bytes += message.len();
        self.has_grown |= self.unflushed_bytes > SMALL_WRITE_BYTES;
        self.inner().start_send_unpin(message)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<Result<(), Error>> {
        ready!(self.inner().poll_flush_unpin(cx))?;
        self.unflushed_bytes = 0;
        Poll::Ready(Ok(()))
    }

    fn poll_close(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<Result<(), Error>> {
        self.inner().poll_close_unpin(cx)
    }
}

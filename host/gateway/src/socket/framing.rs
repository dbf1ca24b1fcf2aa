//! Follows the frames that are read, to know whether the WebSocket library holds part of a message.

use std::io::{self, Cursor};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};
use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;
use tokio_tungstenite::tungstenite::protocol::frame::coding::OpCode;

pub struct Followed<R> {
    pub reader: R,
    /// As much as has come of the next one.
    header: Vec<u8>,
    payload_left: u64,
    awaits_fragment: bool,
}

impl<R> Followed<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, header: Vec::new(), payload_left: 0, awaits_fragment: false }
    }

    pub fn is_between_messages(&self) -> bool {
        self.header.is_empty() && self.payload_left == 0 && !self.awaits_fragment
    }

    /// A header that is wrong needs no care here: the library ends the connection over it.
    fn follow(&mut self, mut bytes: &[u8]) {
        loop {
            let passed = self.payload_left.min(bytes.len() as u64);
            self.payload_left -= passed;
            let Some((&byte, rest)) = bytes[passed as usize..].split_first() else { return };
            bytes = rest;
            self.header.push(byte);
            if let Ok(Some((header, length))) = FrameHeader::parse(&mut Cursor::new(&self.header)) {
                self.header.clear();
                self.payload_left = length;
                if matches!(header.opcode, OpCode::Data(_)) {
                    self.awaits_fragment = !header.is_final;
                }
            }
        }
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for Followed<R> {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.reader).poll_read(cx, buffer))?;
        self.follow(&buffer.filled()[before..]);
        Poll::Ready(Ok(()))
    }
}

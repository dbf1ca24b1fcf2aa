//! The protocol's library reads a line whole, however long it gets.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::StreamExt;
use tokio::io::AsyncRead;
use tokio_util::io::{ReaderStream, StreamReader};

const MAX_LINE_MIB: usize = 16;

/// Fails an agent's output at a line that is too long, and remembers that it did.
#[derive(Clone, Default)]
pub struct LineLimit(Arc<AtomicBool>);

impl LineLimit {
    pub fn on(self, output: impl AsyncRead) -> impl AsyncRead {
        let mut length = 0;
        StreamReader::new(ReaderStream::new(output).map(move |chunk| {
            let chunk = chunk?;
            length = chunk.iter().rev().position(|&byte| byte == b'\n').unwrap_or(length + chunk.len());
            if length > MAX_LINE_MIB << 20 {
                self.0.store(true, Ordering::Relaxed);
                return Err(io::Error::from(io::ErrorKind::FileTooLarge));
            }
            Ok(chunk)
        }))
    }

    /// What the agent did, if it passed the limit.
    pub fn breach(&self) -> Option<String> {
        self.0.load(Ordering::Relaxed).then(|| format!("wrote a line over the limit of {MAX_LINE_MIB} MiB"))
    }
}

//! Writing an answer as JSON.

use std::any::Any;

use pegboard_protocol::board::Snapshot;
use pegboard_protocol::chat::Transcript;
use pegboard_protocol::frame;
use pegboard_protocol::sessions::SessionPage;
use serde::Serialize;

/// Generic code is compiled with its caller's settings, which favour size. The answers that are long and
/// often asked for go through plain functions, which get this crate's.
pub fn to_json(answer: &(impl Serialize + Any)) -> String {
    let any: &dyn Any = answer;
    if let Some(answer) = any.downcast_ref() {
        board(answer)
    } else if let Some(answer) = any.downcast_ref() {
        sessions(answer)
    } else if let Some(answer) = any.downcast_ref() {
        transcript(answer)
    } else {
        frame::to_json(answer)
    }
}

#[inline(never)]
fn board(answer: &Snapshot) -> String {
    frame::to_json(answer)
}

#[inline(never)]
fn sessions(answer: &SessionPage) -> String {
    frame::to_json(answer)
}

#[inline(never)]
fn transcript(answer: &Transcript) -> String {
    frame::to_json(answer)
}

//! Clearing a session's events: the steps go, and what was asked and answered stays.

use pegboard_protocol::chat::{Message, MessageKind, Speaker, StopReason};
use pegboard_protocol::events::EventCounts;
use pegboard_protocol::frame::to_json;
use rusqlite::params;

use super::tally::Tally;
use super::{SLOTS, filters, index, is_output, parts};
use crate::store::from_json;
use crate::{Stored, Tx};

/// Calls go together with their results, so a model still accepts what is left. Returns the counts before and after.
pub fn clear(tx: &Tx, session: i64) -> Stored<(EventCounts, EventCounts)> {
    let newest_first: Vec<(i64, i64)> = tx
        .prepare_cached("SELECT id, seq FROM messages WHERE session = ? ORDER BY seq DESC")?
        .query_map([session], |row| row.try_into())?
        .collect::<Result<_, _>>()?;
    let mut tally = Tally::of(tx, session)?;
    let before = tally.counts;
    // What stays closes up towards the end, since numbers have no gaps and the next must be new.
    let last_seq = newest_first.first().map_or(0, |&(_, seq)| seq);
    let (mut old_seqs, mut fresh_starts) = (Vec::new(), Vec::new());
    let mut is_answered = false;
    for (id, old_seq) in newest_first {
        let mut message = read(tx, id)?;
        let old_parts = parts(&message);
        tally.count(&old_parts, -1);
        let old_slots: Vec<_> = old_parts.iter().map(|part| part.slot).collect();
        if !pare(&mut message, &mut is_answered) {
            tx.prepare_cached("DELETE FROM messages WHERE id = ?")?.execute([id])?;
            continue;
        }
        message.meta.seq = last_seq - old_seqs.len() as i64;
        old_seqs.push(old_seq);
        fresh_starts.extend(message.meta.first_kept_seq.map(|first_kept| (id, first_kept)));
        write(tx, id, &message)?;
        let new_parts = parts(&message);
        tally.count(&new_parts, 1);
        for slot in old_slots.into_iter().filter(|&slot| new_parts.iter().all(|part| part.slot != slot)) {
            index::forget(tx, id * SLOTS + slot)?;
        }
    }
    for (id, first_kept) in fresh_starts {
        let mut message = read(tx, id)?;
        message.meta.first_kept_seq =
            Some(last_seq + 1 - old_seqs.partition_point(|&seq| seq >= first_kept) as i64);
        write(tx, id, &message)?;
    }
    tally.progress.step = None;
    tally.save(tx, session)?;
    Ok((before, tally.counts))
}

/// Going from the newest, cuts a message down to its output, and returns whether it stays.
fn pare(message: &mut Message, is_answered: &mut bool) -> bool {
    match (message.role, message.meta.kind) {
        (Speaker::ToolResult, _) => false,
        (Speaker::Assistant, None) => {
            let calls_tools = parts(message).iter().any(|part| part.call.is_some());
            message.content.retain(is_output);
            // Words beside a call stay only when nothing was said after them.
            let stays = !(message.content.is_empty() || calls_tools && *is_answered);
            *is_answered |= stays;
            if calls_tools {
                message.stop_reason = Some(StopReason::Stop);
            }
            stays
        }
        (Speaker::User, _) | (_, Some(MessageKind::Subagent)) => {
            *is_answered = false;
            true
        }
        _ => true,
    }
}

fn read(tx: &Tx, id: i64) -> Stored<Message> {
    let mut query = tx.prepare_cached("SELECT message FROM messages WHERE id = ?")?;
    from_json(&query.query_row([id], |row| row.get::<_, String>(0))?)
}

fn write(tx: &Tx, id: i64, message: &Message) -> Stored<()> {
    let meta = &message.meta;
    tx.prepare_cached(
        "UPDATE messages SET seq = ?, first_kept_seq = ?, filters = ?, message = ? WHERE id = ?",
    )?
    .execute(params![meta.seq, meta.first_kept_seq, filters(message), to_json(message), id])?;
    Ok(())
}

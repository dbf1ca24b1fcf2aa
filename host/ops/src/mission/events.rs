//! The methods of the activity feed.

use std::sync::Arc;
use std::time::Duration;

use pegboard_core::events::tally::{self, Tally};
use pegboard_core::events::{self, Query, index};
use pegboard_core::session::{self, SessionKey};
use pegboard_core::text::check_length;
use pegboard_protocol::events::*;
use pegboard_protocol::sessions::SessionRef;
use pegboard_protocol::{Result, require};
use tokio::time::{Instant, sleep_until};

use crate::runs::still_busy;
use crate::{Caller, Ops};

const DEFAULT_PAGE: u32 = 100;
const MAX_PAGE: u32 = 1_000;
const DEFAULT_CHARACTERS: usize = 20_000;
const MAX_SEARCH_CHARACTERS: usize = 256;
const MAX_WAIT_MS: u64 = 60_000;
/// The most that a search itself does for the index.
const BATCHES_BEFORE_SEARCH: usize = 8;

pub async fn list(ops: &Arc<Ops>, caller: &Caller, request: ListEvents) -> Result<EventPage> {
    let ListEvents { session_key, filter, search, before, after, limit, wait_ms, max_chars } = request;
    let key = session_key.map(|key| SessionKey::parse(&key, None)).transpose()?;
    let search = search.filter(|text| !text.trim().is_empty());
    check_length("search", search.as_deref().unwrap_or_default(), 0, MAX_SEARCH_CHARACTERS)?;
    require!(wait_ms.is_none() || after.is_some(), "waitMs needs after: the cursor of an earlier page");
    let limit = limit.unwrap_or(DEFAULT_PAGE).clamp(1, MAX_PAGE) as usize;
    let deadline = Instant::now() + Duration::from_millis(wait_ms.unwrap_or(0).min(MAX_WAIT_MS));
    let (mut added, mut after) = (ops.news.added.subscribe(), after);
    loop {
        if search.is_some() {
            freshen_index(ops).await?;
        }
        let (key, search, maker) = (key.clone(), search.clone(), caller.only_maker());
        let page = ops.store.read(move |db| {
            // A session that is not there has no events yet. It may be followed all the same.
            let session = key.map(|key| session::find(db, &key)).transpose()?;
            let session = session.map(|found| found.map_or(0, |found| found.id));
            let (filter, max_chars) =
                (filter.unwrap_or(EventFilter::All), max_chars.unwrap_or(DEFAULT_CHARACTERS));
            events::list(db, &Query { session, maker, filter, search, before, after, limit, max_chars })
        });
        let page = page.await?;
        if !page.events.is_empty() || Instant::now() >= deadline {
            return Ok(page);
        }
        tokio::select! {
            _ = added.changed() => after = Some(page.cursor),
            () = sleep_until(deadline) => return Ok(page),
            () = ops.news.closing.cancelled() => return Ok(page),
        }
    }
}

/// What was written a moment ago is found at once. A long backlog is left to the background.
async fn freshen_index(ops: &Arc<Ops>) -> Result<()> {
    for _ in 0..BATCHES_BEFORE_SEARCH {
        match ops.store.read_now(index::progress)?.backlog() {
            0 => return Ok(()),
            // On a disk that refuses writes, the search makes do with what has been indexed.
            ..=index::BATCH_MESSAGES if ops.store.write(|tx| index::catch_up(tx)).await.is_ok() => {}
            _ => break,
        }
    }
    ops.news.index_has_work.notify_one();
    Ok(())
}

pub async fn get(ops: &Arc<Ops>, caller: &Caller, EventRef { id }: EventRef) -> Result<FeedEvent> {
    let maker = caller.only_maker();
    ops.store.read(move |db| events::get(db, id, maker.as_deref())).await
}

pub async fn count(ops: &Arc<Ops>, caller: &Caller, request: CountSessions) -> Result<CountedSessions> {
    let key = request.key.map(|key| SessionKey::parse(&key, None)).transpose()?;
    let (limit, offset) = (request.limit.unwrap_or(DEFAULT_PAGE).min(MAX_PAGE), request.offset.unwrap_or(0));
    let (mode, maker) = (ops.default_mode, caller.only_maker());
    let read = ops.store.read(move |db| {
        let (mut records, session_count) =
            session::latest_updated(db, maker.as_deref(), if key.is_some() { 0 } else { limit }, offset)?;
        let has_more = key.is_none() && i64::from(offset) + (records.len() as i64) < session_count;
        records.extend(key.map(|key| session::find(db, &key)).transpose()?.flatten());
        let mut sessions = Vec::new();
        for record in records {
            sessions.push(CountedSession {
                counts: Tally::of(db, record.id)?.counts,
                session: record.into_row(mode),
            });
        }
        Ok(CountedSessions {
            sessions,
            has_more,
            session_count,
            totals: tally::totals(db, maker.as_deref())?,
        })
    });
    read.await
}

pub async fn clear(ops: &Arc<Ops>, _: &Caller, request: SessionRef) -> Result<EventsCleared> {
    let key = SessionKey::parse(&request.key, request.agent_id.as_deref())?;
    ops.write(move |ops, tx| {
        let record = session::get(tx, &key)?;
        if !record.activity().is_at_rest() {
            return Err(still_busy(&key).into());
        }
        let (before, counts) = events::clear(tx, record.id)?;
        ops.announce_session(tx, record, "clear");
        ops.events_trimmed(tx, &key);
        let (ops, cleared) = (ops.clone(), key.clone());
        tx.after_commit(move || ops.forget_conversation(&cleared));
        Ok(EventsCleared { key: key.into(), removed: before.events - counts.events, counts })
    })
    .await
}

//! What follows a change to a transcript: followers wake, pages are told, and the search index catches up.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use parking_lot::Mutex;
use pegboard_core::Tx;
use pegboard_core::events::index;
use pegboard_core::session::{self, SessionKey};
use pegboard_protocol::board::FeedChanged;
use pegboard_protocol::events::EventsChanged;
use tokio::sync::{Notify, watch};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::cards::FEED;
use crate::Ops;
use crate::hub::Audience;

const REST: Duration = Duration::from_millis(100);
/// While messages keep coming, the index leaves the writer to them for this long after each batch.
const INDEX_REST: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct News {
    pub(super) added: watch::Sender<()>,
    pub(super) index_has_work: Notify,
    /// Someone has read the cards since they were last said to have changed.
    pub(super) cards_are_watched: AtomicBool,
    /// Cancelled when the gateway stops, so that it does not wait for those who wait for events.
    pub closing: CancellationToken,
    untold: Notify,
    trimmed: Mutex<Trimmed>,
}

/// The keys of sessions that lost messages, and who made each.
type Trimmed = BTreeMap<String, Option<String>>;

impl Ops {
    /// For any job that writes messages.
    pub(crate) fn events_added(self: &Arc<Self>, tx: &mut Tx) {
        let ops = self.clone();
        tx.after_commit(move || {
            ops.news.added.send_replace(());
            ops.news.index_has_work.notify_one();
            ops.cards_changed();
        });
    }

    /// For any job that deletes messages.
    pub(crate) fn events_trimmed(self: &Arc<Self>, tx: &mut Tx, key: &SessionKey) {
        let maker = session::find(tx, key).ok().flatten().and_then(|record| record.details.created_by);
        let (ops, key) = (self.clone(), key.to_string());
        tx.after_commit(move || {
            ops.news.trimmed.lock().insert(key, maker);
        });
        self.events_added(tx);
    }

    pub(crate) fn cards_changed(&self) {
        self.news.untold.notify_one();
    }

    pub(crate) async fn tell_pages(self: Arc<Self>) {
        let mut told = HashMap::new();
        loop {
            self.news.untold.notified().await;
            let trimmed = std::mem::take(&mut *self.news.trimmed.lock());
            told = self.tell_confined(&told, &trimmed);
            let trimmed = trimmed.into_keys().collect();
            self.hub.emit(Audience::PagesOfAll, "events.changed", &EventsChanged { trimmed });
            if self.news.cards_are_watched.swap(false, SeqCst) {
                self.feeds_changed(&[FEED]);
            }
            sleep(REST).await;
        }
    }

    /// Someone limited to their own sessions hears only when those have changed. Returns how they now stand.
    fn tell_confined(&self, told: &HashMap<String, i64>, trimmed: &Trimmed) -> HashMap<String, i64> {
        let tell = |person: String| {
            let state = self.store.read_now(|db| session::changes_to_all_made_by(db, &person)).ok()?;
            let theirs = trimmed.iter().filter(|(_, maker)| maker.as_ref() == Some(&person));
            let trimmed: Vec<_> = theirs.map(|(key, _)| key.clone()).collect();
            if told.get(&person) != Some(&state) || !trimmed.is_empty() {
                let audience = Audience::ConfinedTo(&person);
                self.hub.emit(audience, "events.changed", &EventsChanged { trimmed });
                self.hub.emit(
                    audience,
                    "board.feed.changed",
                    &FeedChanged { feed: FEED.into(), subject: None },
                );
            }
            Some((person, state))
        };
        self.hub.confined_viewers().into_iter().filter_map(tell).collect()
    }

    pub(crate) async fn keep_index(self: Arc<Self>) {
        let mut added = self.news.added.subscribe();
        loop {
            self.news.index_has_work.notified().await;
            loop {
                if added.has_changed().unwrap_or_default() {
                    added.mark_unchanged();
                    sleep(INDEX_REST).await;
                }
                match self.store.write(|tx| index::catch_up(tx)).await {
                    Ok(true) => {}
                    Ok(false) => break,
                    Err(error) => break tracing::warn!("the search index could not be written: {error}"),
                }
            }
        }
    }
}

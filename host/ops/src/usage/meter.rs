//! Checks the caps before a model call, and writes the ledger after it.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use pegboard_core::Tx;
use pegboard_core::session::SessionKey;
use pegboard_core::usage::{self, Account, Amount, Charge, open_calls};
use pegboard_protocol::Result;
use pegboard_protocol::chat::Usage;
use pegboard_protocol::usage::{CapPeriod, Price};

use crate::Ops;

const BYTES_PER_TOKEN: u64 = 4;
/// The estimate on disk is renewed when the reply reaches this size, and whenever it has doubled.
const FIRST_RENEWAL_BYTES: u64 = 2_048;

/// A model call that is about to be made.
pub struct Spend {
    pub key: SessionKey,
    pub provider: String,
    pub model: String,
    pub price: Option<Price>,
    /// Counts towards the caps until the call ends.
    pub estimate: Usage,
    /// False for a call that belongs to no conversation. The daily caps apply to all.
    pub has_session_cap: bool,
}

/// The calls that have been let through and are not in the ledger yet.
#[derive(Default)]
pub struct InFlight(Mutex<Calls>);

#[derive(Default)]
struct Calls {
    last_id: u64,
    /// Each one's root session and estimate.
    by_id: HashMap<u64, (String, Amount)>,
}

/// One call's place among those in flight.
struct Place {
    ops: Arc<Ops>,
    id: u64,
}

impl Place {
    fn leave(&self) {
        self.ops.calls_in_flight.0.lock().by_id.remove(&self.id);
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.leave();
    }
}

/// One call in progress. Dropped before anything was heard, it costs nothing.
pub struct Meter {
    place: Option<Place>,
    account: Account,
    price: Option<Price>,
    estimate: Usage,
    bytes_heard: Option<u64>,
    /// Its row among the open calls, and the size of reply at which that is next written.
    row: String,
    renews_at: u64,
}

impl Ops {
    /// Refuses a call that would pass a cap, with `details.code` `USAGE_CAP`.
    pub async fn meter(self: &Arc<Self>, spend: Spend) -> Result<Meter> {
        let Spend { key, provider, model, price, estimate, has_session_cap } = spend;
        let charge = Charge::new(estimate, price);
        // Held while the ledger is read, so that no call moves from here to there unseen.
        let mut calls = self.calls_in_flight.0.lock();
        let root = self.store.read_now(|db| {
            let root = usage::root_of(db, &key)?;
            self.usage.admit(db, has_session_cap.then_some(&root), charge, |period| {
                let counted =
                    calls.by_id.values().filter(|call| period == CapPeriod::Daily || call.0 == root);
                counted.map(|call| call.1).sum()
            })?;
            Ok(root)
        })?;
        calls.last_id += 1;
        let id = calls.last_id;
        calls.by_id.insert(id, (root.clone(), charge.amount()));
        let (place, account) = (Place { ops: self.clone(), id }, Account { key, root, provider, model });
        let row = uuid::Uuid::new_v4().to_string();
        Ok(Meter { place: Some(place), account, price, estimate, bytes_heard: None, row, renews_at: 0 })
    }
}

impl Meter {
    /// Notes streamed output. The provider bills for it even if the call is stopped or cut, so from now
    /// on an estimate goes in the ledger unless the provider's own count does.
    pub fn heard(&mut self, text: &str) {
        *self.bytes_heard.get_or_insert(0) += text.len() as u64;
        self.keep_estimate();
    }

    /// Like `heard`, for a caller that keeps its own account of a request that it has sent.
    pub fn so_far(&mut self, usage: Usage) {
        (self.estimate, self.bytes_heard) = (usage, Some(usage.output * BYTES_PER_TOKEN));
        self.keep_estimate();
    }

    /// For the case that the gateway is killed. The reply does not wait for the disk.
    fn keep_estimate(&mut self) {
        let Some(bytes) = self.bytes_heard.filter(|&bytes| bytes >= self.renews_at) else { return };
        self.renews_at = bytes.saturating_mul(2).max(FIRST_RENEWAL_BYTES);
        let Some((place, guess)) = self.place.as_ref().zip(self.guess()) else { return };
        let (row, day, account) = (self.row.clone(), place.ops.usage.today(), self.account.clone());
        let charge = Charge::new(guess, self.price);
        place
            .ops
            .store
            .write_if_possible(move |tx| open_calls::save(tx, &row, day.to_string(), account, charge));
    }

    /// The provider refused the request, and so bills nothing.
    pub fn waive(mut self) {
        self.bytes_heard = None;
    }

    /// Writes the ledger, and returns the usage with its total and its cost.
    pub async fn record(mut self, usage: Usage) -> Result<Usage> {
        let is_counted = Charge::new(usage, None).usage().total_tokens > 0;
        let guess = self.guess().filter(|_| !is_counted).map(|guess| Usage { cost: usage.cost, ..guess });
        let charge = Charge::new(guess.unwrap_or(usage), self.price);
        self.write(charge, guess.is_some()).await?;
        Ok(charge.usage())
    }

    fn guess(&self) -> Option<Usage> {
        self.bytes_heard.map(|bytes| Usage { output: bytes.div_ceil(BYTES_PER_TOKEN), ..self.estimate })
    }

    /// What the disk refuses is written once it can be, and counts towards the caps meanwhile.
    fn write(&mut self, charge: Charge, is_estimate: bool) -> impl Future<Output = Result<()>> + use<> {
        let (place, account, row) = (self.place.take().map(Arc::new), self.account.clone(), self.row.clone());
        async move {
            let Some(place) = place else { return Ok(()) };
            let (store, day) = (place.ops.store.clone(), place.ops.usage.today().to_string());
            let append = move |tx: &mut Tx| {
                usage::append(tx, &day, &account, charge, is_estimate)?;
                open_calls::close(tx, &row)?;
                tx.after_commit(move || {
                    place.leave();
                    place.ops.feeds_changed(&["usage.cost", "usage.status"]);
                });
                Ok(())
            };
            let outcome = store.write(append.clone()).await;
            if outcome.is_err() {
                tokio::spawn(async move { store.write_eventually(append).await });
            }
            outcome
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        let Some(place) = &self.place else { return };
        if let Some(guess) = self.guess() {
            tokio::spawn(self.write(Charge::new(guess, self.price), true));
        } else if self.renews_at > 0 {
            let (store, row) = (place.ops.store.clone(), self.row.clone());
            tokio::spawn(async move { store.write_eventually(move |tx| open_calls::close(tx, &row)).await });
        }
    }
}

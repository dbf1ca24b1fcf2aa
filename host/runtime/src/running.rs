//! A plugin from being switched on until it is switched off: admitting its calls, landing what they
//! did, and pausing it when they keep failing.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pegboard_protocol::board::FeedChanged;
use pegboard_protocol::plugins::LogLevel;
use pegboard_protocol::{Error, Result};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;

use crate::capabilities::{Effects, Failure, Guest, Loan};
use crate::events::Inbox;
use crate::fault::Fault;
use crate::feeds::FeedCache;
use crate::limits::KIB;
use crate::listed::Listed;
use crate::names::printable;
use crate::plugin::Trouble;
use crate::runtime::Runtime;
use crate::sandbox::threads::{self, HeadStart};
use crate::sandbox::{Code, Finished, Request};
use crate::version::Version;

const MAX_WAITING_CALLS: usize = 256;
/// Calls that wait on overtime, and no longer count as concurrent.
const MAX_CALLS_ASIDE: usize = 24;
/// Checking more input than this is itself too slow for a request thread.
const MAX_HEAD_START_BYTES: usize = 16 * KIB;
const MAX_REFUSAL_BYTES: usize = 8 * KIB;

/// Turns a guest's answer into what the caller wants, or says what is wrong with it.
pub(crate) type Reader<T> = fn(String) -> Result<T>;

pub(crate) struct Running {
    pub version: Arc<Version>,
    pub loan: Arc<Loan>,
    pub stopped: CancellationToken,
    pub feeds: FeedCache,
    pub inbox: Inbox,
    pub hidden_tools: Mutex<HashSet<String>>,
    pub listed: Listed,
    turns: Semaphore,
    queue: Semaphore,
    aside: Semaphore,
    head_start: HeadStart,
    failures_in_a_row: AtomicUsize,
}

impl Running {
    pub fn new(version: Arc<Version>, loan: Loan) -> Self {
        Self {
            version,
            stopped: CancellationToken::new(),
            feeds: FeedCache::default(),
            inbox: Inbox::default(),
            hidden_tools: Mutex::default(),
            listed: Listed::default(),
            turns: Semaphore::new(loan.limits.concurrent_calls.count()),
            queue: Semaphore::new(MAX_WAITING_CALLS),
            aside: Semaphore::new(MAX_CALLS_ASIDE),
            head_start: HeadStart::new(),
            failures_in_a_row: AtomicUsize::new(0),
            loan: Arc::new(loan),
        }
    }

    pub async fn call<T: Send + 'static>(self: &Arc<Self>, request: Request, read: Reader<T>) -> Result<T> {
        self.call_until(self.stopped.clone(), self.loan.limits.call_ms.millis(), request, read).await
    }

    pub async fn call_until<T: Send + 'static>(
        self: &Arc<Self>,
        stopped: CancellationToken,
        deadline: Duration,
        request: Request,
        read: Reader<T>,
    ) -> Result<T> {
        let runtime = self.runtime()?;
        let code = stopped
            .run_until_cancelled(self.version.code(&runtime.cache))
            .await
            .ok_or_else(|| self.gone())?;
        let code = code.map_err(|error| self.give_up(&error))?;
        let is_small = request.input.len() <= MAX_HEAD_START_BYTES
            && request.schema.as_ref().is_none_or(|schema| schema.is_quick(&request.input));
        let running = self.clone();
        let work = async move {
            if let Some(schema) = &request.schema {
                schema.check(&request.input).await?;
            }
            let began = Instant::now();
            let ran = stopped.run_until_cancelled(running.run(&code, &request, deadline, read)).await;
            let outcome = match ran.filter(|ran| ran.is_err() || !stopped.is_cancelled()) {
                Some(Ok((answer, guest))) => running.land(&runtime, guest).await.map(|()| answer),
                Some(Err(error)) => Err(error),
                None => return Err(running.gone()),
            };
            running.loan.journal.count_call(began.elapsed(), outcome.is_err());
            outcome
        };
        if is_small { self.head_start.run(work).await } else { threads::spawn(work).await }
    }

    async fn run<T>(
        &self,
        code: &Code,
        request: &Request,
        deadline: Duration,
        read: Reader<T>,
    ) -> Result<(T, Guest)> {
        let turn = self.admit(deadline).await?;
        // So that one slow server does not hold up all of the plugin's work.
        let step_aside = async {
            request.overtime.begun().await;
            let _seat = self.aside.acquire().await;
            drop(turn);
            std::future::pending().await
        };
        let finished = tokio::select! {
            biased;
            finished = code.enter(&self.loan, request, deadline) => finished,
            never = step_aside => never,
        };
        let Finished { answer, guest } = finished.map_err(|error| self.failed(request, error))?;
        let answer = read(answer.map_err(|failure| self.refused(request, failure))?).map_err(|error| {
            let cause = printable(&error.message, KIB);
            self.failed(
                request,
                Fault::BadAnswer.error(format!("gave an answer that cannot be used: {cause}")),
            )
        })?;
        self.failures_in_a_row.store(0, Ordering::Relaxed);
        Ok((answer, guest))
    }

    async fn admit(&self, patience: Duration) -> Result<SemaphorePermit<'_>> {
        let busy = || {
            let limit = self.loan.limits.concurrent_calls.named("concurrent_calls");
            Fault::Busy
                .error(format!("the {} plugin has too many calls waiting; {limit}", self.loan.plugin))
                .retryable()
        };
        let _place = self.queue.try_acquire().map_err(|_| busy())?;
        tokio::time::timeout(patience, self.turns.acquire()).await.ok().and_then(Result::ok).ok_or_else(busy)
    }

    /// Commits a successful call's writes, and then does what it asked for.
    async fn land(self: &Arc<Self>, runtime: &Runtime, guest: Guest) -> Result<()> {
        let Guest {
            transaction,
            effects: Effects { changed_feeds, changed_views, offered_tools, listed_tools, timers, notices },
            ..
        } = guest;
        if let Some(transaction) = transaction
            && transaction.commit().await?
        {
            self.feeds.clear();
        }
        if let Some(tabs) = &self.loan.tabs {
            changed_views.into_iter().for_each(|change| drop(tabs.view_changes.send(change)));
        }
        if let Some(set) = &self.loan.timers {
            timers.into_iter().for_each(|(name, timer)| set.set(self, name, timer));
        }
        if self.offer_tools(offered_tools) | self.list_tools(listed_tools) {
            runtime.republish();
        }
        let Some(host) = runtime.host() else { return Ok(()) };
        let plugin = &self.loan.plugin;
        for (name, subject) in changed_feeds {
            if self.version.summary.registration.feeds.iter().any(|feed| feed.name == name) {
                self.feeds.forget(&name);
                host.feed_changed(FeedChanged { feed: format!("{plugin}.{name}"), subject });
            } else {
                self.loan.log(LogLevel::Warn, &format!("feed-changed: there is no feed `{name}`"));
            }
        }
        for notice in notices {
            if let Err(error) = host.notify(plugin, notice.session_key, notice.widget, notice.payload).await {
                self.loan.log(LogLevel::Warn, &format!("a notice was not delivered: {error}"));
            }
        }
        Ok(())
    }

    /// Says whether the list of tools has changed.
    fn offer_tools(&self, offers: impl IntoIterator<Item = (String, bool)>) -> bool {
        let mut changed = false;
        for (name, offered) in offers {
            if self.version.summary.registration.tools.iter().any(|tool| tool.name == name) {
                let mut hidden = self.hidden_tools.lock();
                changed |= if offered { hidden.remove(&name) } else { hidden.insert(name) };
            } else {
                self.loan.log(LogLevel::Warn, &format!("offer-tool: there is no tool `{name}`"));
            }
        }
        changed
    }

    /// The guest said no, which is its right.
    fn refused(&self, request: &Request, failure: Failure) -> Error {
        self.failures_in_a_row.store(0, Ordering::Relaxed);
        let message = printable(&failure.message, MAX_REFUSAL_BYTES);
        self.loan.log(LogLevel::Warn, &format!("{} {}: {message}", request.entry.noun(), request.name));
        match failure.code.as_str() {
            "invalid" => Error::invalid(message).because("PLUGIN_INVALID"),
            "not-found" => Error::invalid(message).because("PLUGIN_NOT_FOUND"),
            "denied" => Error::forbidden(message).because("PLUGIN_DENIED"),
            "limit" => Error::unavailable(message).because("PLUGIN_LIMIT"),
            "unavailable" => Error::unavailable(message).because("PLUGIN_FAILED").retryable(),
            _ => Error::unavailable(message).because("PLUGIN_FAILED"),
        }
    }

    /// The guest broke down or broke a limit.
    fn failed(&self, request: &Request, mut error: Error) -> Error {
        let what = format!("{} {} {error}", request.entry.noun(), request.name);
        self.loan.journal.note(LogLevel::Error, &what);
        let failures = self.failures_in_a_row.fetch_add(1, Ordering::Relaxed) + 1;
        if failures == self.loan.limits.failures_before_pause.count() {
            self.set_aside(Trouble::Paused(format!(
                "Paused after {failures} failures in a row. The last: {what}"
            )));
        }
        error.message = format!("the {} plugin {error}", self.loan.plugin);
        error
    }

    /// The plugin cannot be loaded at all.
    pub fn give_up(&self, cause: &Error) -> Error {
        self.set_aside(Trouble::Broken(cause.message.clone()));
        Fault::Unavailable.error(format!("the {} plugin cannot run: {cause}", self.loan.plugin))
    }

    fn set_aside(&self, trouble: Trouble) {
        if let Some(runtime) = self.loan.runtime.upgrade() {
            runtime.set_aside(self, trouble);
        }
    }

    pub fn runtime(&self) -> Result<Arc<Runtime>> {
        self.loan.runtime.upgrade().ok_or_else(|| self.gone())
    }

    pub fn gone(&self) -> Error {
        Fault::Unavailable.error(format!("the {} plugin was stopped before it answered", self.loan.plugin))
    }
}

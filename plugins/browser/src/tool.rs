//! The `browser` tool.

use pegboard_sdk::browser::Command;
use pegboard_sdk::{Code, Context, Failure, Plan, Result, Value, json, turns};
use url::Url;

use crate::arguments::{Action, Call};
use crate::ledger::{self, State};
use crate::page::{Deadline, Page};
use crate::slot::Slot;
use crate::{acting, lifetime, permission, picture, reading, report};

const LOAD_MS: u64 = 9_000;
/// Before reading or acting, for a page that is still loading. Some never finish.
const GRACE_MS: u64 = 3_000;

pub fn run(call: &Call, context: &Context) -> Result<Value> {
    let deadline = Deadline::of_call();
    let slot = Slot::of_caller(context, call.options.dashboard.as_deref())?;
    if !matches!(call.action, Action::Open | Action::Close) && ledger::state(&slot.name)? != State::Running {
        return Err(stopped());
    }
    let plan = permission::require_slot(&slot, call, context)?;
    if call.action == Action::Close {
        return close(&slot).map(Value::from);
    }
    // Agents take turns on a page. Stop and the viewers do not wait for them.
    turns::take(&format!("page/{}", slot.name))?;
    let destination = call.destination()?;
    let page_before = lifetime::open_tab(&slot.name)?.map(|tab| tab.page);
    let was_open = page_before.is_some();
    if call.action == Action::Open {
        return open(&slot, destination, was_open, deadline).map(Value::from);
    }
    if !was_open && slot.url.is_none() && destination.is_none() {
        return Err(Failure::invalid(
            "The Browser panel has no page yet. Use navigate, or name a widget as dashboard.",
        ));
    }
    let is_expected = destination.is_none() && ledger::read()?.contains_key(&slot.name);
    let tab = lifetime::open(&slot, destination.as_ref().map(Url::as_str))?.ok_or_else(stopped)?;
    // It may have gone even since it was seen open.
    let was_lost = is_expected && page_before != Some(tab.page);
    let page = &mut Page::new(tab, deadline)?;
    let answer =
        work(page, call, plan, destination, was_open && !was_lost).map_err(|failure| match failure.code {
            Code::NotFound => {
                Failure::not_found("The tab was closed while the call ran. Take a new snapshot.")
            }
            _ => failure,
        })?;
    Ok(match answer.as_str() {
        Some(text) if was_lost => {
            format!("The tab had crashed or closed, and is back at its saved URL.\n{text}").into()
        }
        _ => answer,
    })
}

fn work(
    page: &mut Page,
    call: &Call,
    plan: &Plan,
    destination: Option<Url>,
    was_open: bool,
) -> Result<Value> {
    if call.action == Action::Navigate {
        load(page, destination.filter(|_| was_open))?;
        return page
            .tab
            .failure
            .clone()
            .map_or_else(|| Ok(reading::glance(page).into()), |why| Err(Failure::failed(why)));
    }
    page.settle(if was_open { GRACE_MS } else { LOAD_MS })?;
    Ok(match call.action {
        Action::Screenshot => json!(picture::take(page, call)?),
        Action::Snapshot | Action::Text => reading::read(page, call)?.into(),
        _ => act(page, call, plan)?.into(),
    })
}

fn stopped() -> Failure {
    Failure::failed("This browser is stopped. If the person wants it back, resume it with action open.")
}

fn close(slot: &Slot) -> Result<&'static str> {
    let state = lifetime::stop(slot)?;
    lifetime::announce(slot)?;
    Ok(match state {
        State::Stopping => {
            "Stop is pending: the browser has not confirmed that the tab is closed. Close it again to retry."
        }
        _ => "Stopped. It stays stopped until it is opened again.",
    })
}

fn open(slot: &Slot, destination: Option<Url>, was_open: bool, deadline: Deadline) -> Result<String> {
    let tab = lifetime::resume(slot, destination.as_ref().map(Url::as_str))?;
    // The Resume is stored only if the call succeeds, so what goes wrong with the page is just reported.
    let loaded = Page::new(tab, deadline).and_then(|mut page| {
        load(&mut page, destination.filter(|_| was_open))?;
        Ok(reading::glance(&mut page))
    });
    lifetime::announce(slot)?;
    Ok(format!("The browser is running.\n{}", loaded.unwrap_or_else(|failure| failure.message)))
}

/// Without a URL, waits for the page that the tab was opened with.
fn load(page: &mut Page, url: Option<Url>) -> Result {
    if let Some(url) = url {
        page.require_no_dialog()?;
        match page.send(&[Command::new("Page.navigate", json!({ "url": url.as_str() }))]) {
            // Such an answer leaves the old page in place, with no failure to show.
            Ok(answer) if answer["errorText"] == "net::ERR_ABORTED" => {
                return Err(Failure::failed(
                    "That URL gave no page. It may be a download, which this browser refuses.",
                ));
            }
            Ok(_) => {}
            Err(failure) => page.unless_dialog(failure)?,
        }
    }
    page.settle(LOAD_MS)
}

fn act(page: &mut Page, call: &Call, plan: &Plan) -> Result<String> {
    let (steps, before) = (call.steps()?, (page.tab.page, page.tab.url.clone()));
    let mut lines = Vec::new();
    for (index, &(kind, step)) in steps.iter().enumerate() {
        let done =
            permission::require_step(page, plan, kind, step).and_then(|()| acting::perform(page, kind, step));
        match done {
            Ok(line) => lines.push(line),
            Err(failure) if steps.len() == 1 => return Err(failure),
            Err(failure) => {
                lines.push(format!("Step {} of {} failed: {failure}", index + 1, steps.len()));
                if call.options.stop_on_error != Some(false) {
                    return Err(Failure { message: lines.join("\n"), ..failure });
                }
            }
        }
        // A navigation that the step set off has begun by then.
        page.let_draw();
        page.settle(GRACE_MS)?;
    }
    if before != (page.tab.page, page.tab.url.clone()) {
        lines.push("The tab is on another page now, so take a new snapshot.".into());
    }
    lines.push(report::page(&page.tab, ""));
    Ok(lines.join("\n"))
}

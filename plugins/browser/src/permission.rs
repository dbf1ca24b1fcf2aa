//! What a call needs before it runs, and keeping to that once it does.
//!
//! A URL can carry data out, and so can a click or typed text. So the origins that count are the one
//! navigated to, that of each document which gets input, and where a link or form that is used leads.

use pegboard_sdk::{Code, Context, Effect, Failure, Leave, Plan, Result, data, json};
use url::Url;

use crate::address::parse_web;
use crate::arguments::{Action, Call, Kind, Step};
use crate::input::Point;
use crate::ledger::{self, State};
use crate::lifetime;
use crate::page::{Deadline, Page};
use crate::slot::{Slot, profile_name};
use crate::target::Target;

const MAX_FRAME_DEPTH: usize = 8;

#[data]
struct Reach {
    urls: Vec<String>,
    /// The point or the focus is in this frame.
    frame: Option<u64>,
    point: Option<Point>,
}

pub fn plan(call: &Call, context: &Context) -> Result<Plan> {
    let slot = Slot::of_caller(context, call.options.dashboard.as_deref())?;
    if call.options.profile.as_deref().is_some_and(|given| Ok(given) != profile_name(None)) {
        return Err(Failure::invalid(
            "Leave out profile. Only a browser:dashboard widget's props can choose one.",
        ));
    }
    let steps = call.steps()?;
    let effect = match call.action {
        Action::Snapshot | Action::Text | Action::Screenshot => Effect::Read,
        Action::Navigate | Action::Open | Action::Close => Effect::Write,
        Action::Act | Action::Dialog => {
            steps.iter().map(|&(kind, _)| effect_of(kind)).fold(Effect::Read, Ord::max)
        }
    };
    let mut plan = Plan { note: slot.name.as_str().into(), ..effect.into() };
    // Nobody is asked about a call that will only be told that the tab is stopped.
    let is_stopped = ledger::state(&slot.name)? != State::Running;
    if call.action == Action::Close || (is_stopped && call.action != Action::Open) {
        return Ok(plan);
    }

    let saved = slot.url.as_deref().and_then(parse_web);
    let mut urls: Vec<Url> =
        call.destination()?.into_iter().chain(saved.clone().filter(|_| !slot.may_run)).collect();
    if effect != Effect::Read && !steps.is_empty() {
        match lifetime::open_tab(&slot.name)? {
            Some(tab) => {
                let mut page = Page::new(tab, Deadline::of_call().within(4_000))?;
                urls.extend(parse_web(&page.tab.url));
                // A step whose element cannot be found yet is checked when its turn comes.
                urls.extend(steps.iter().flat_map(|&(kind, step)| reach(&mut page, kind, step)).flatten());
            }
            None => urls.extend(saved),
        }
    }
    for url in urls {
        if !is_planned(&plan, &url) {
            plan.urls.push(url.into());
        }
    }
    plan.leaves.extend(leave_for(&slot));
    Ok(plan)
}

fn effect_of(kind: Kind) -> Effect {
    match kind {
        Kind::Wait | Kind::Scroll | Kind::ScrollIntoView => Effect::Read,
        // A script can read any field and reach any origin.
        Kind::Evaluate => Effect::Exec,
        _ => Effect::Write,
    }
}

fn leave_for(slot: &Slot) -> Option<Leave> {
    slot.profile.as_ref().map(|name| Leave {
        key: format!("profile/{name}"),
        text: format!("use the browser profile “{name}”, with every site that is signed in there"),
    })
}

fn is_planned(plan: &Plan, url: &Url) -> bool {
    plan.urls.iter().filter_map(|planned| parse_web(planned)).any(|planned| planned.origin() == url.origin())
}

/// The URLs that a step's input would reach, as the page is now.
fn reach(page: &mut Page, kind: Kind, step: &Step) -> Result<Vec<Url>> {
    let targets = match kind {
        _ if effect_of(kind) != Effect::Write => return Ok(Vec::new()),
        Kind::Dialog => Vec::new(),
        Kind::Fill => step.fields.iter().map(|field| field.target()).collect::<Result<_>>()?,
        _ => vec![step.target(kind)?],
    };
    let presses_enter = |key: &String| {
        ["enter", "return", "space", " "].iter().any(|name| key.to_lowercase().ends_with(name))
    };
    // A line break that is typed into a one-line field sends its form.
    let values = step.fields.iter().filter_map(|field| field.value.as_str());
    let mut typed = values.chain(step.text.as_deref()).chain(step.key.as_deref());
    let follows = matches!(kind, Kind::Click | Kind::ClickCoords)
        || step.submit
        || typed.any(|text| text.contains(['\n', '\r']))
        || step.key.as_ref().is_some_and(presses_enter);
    let mut urls = vec![page.tab.url.clone()];
    for mut target in targets {
        let mut world = page.world_of(&target)?;
        for _ in 0..MAX_FRAME_DEPTH {
            let args = json!({ "target": target.to_json(), "follows": follows });
            let Reach { urls: found, frame, point } = page.ask(&world, "reach", args, &target)?;
            urls.extend(found);
            let Some(inner) = frame.map(|number| page.inside(&world, number)).transpose()?.flatten() else {
                break;
            };
            (world, target) = (inner, point.map_or(Target::Focus, Target::Point));
        }
    }
    Ok(urls.iter().filter_map(|url| parse_web(url)).collect())
}

/// A person may take minutes to answer, and the widget may be replaced or resumed meanwhile.
pub fn require_slot<'a>(slot: &Slot, call: &Call, context: &'a Context) -> Result<&'a Plan> {
    let plan = context.plan.as_ref().filter(|plan| plan.note == slot.name);
    let has_leave =
        |plan: &&Plan| call.action == Action::Close || plan.leaves.first() == leave_for(slot).as_ref();
    plan.filter(has_leave)
        .ok_or_else(|| Failure::unavailable("The tab changed while the call waited. Call again."))
}

/// Refuses a step that would now reach an origin which the plan did not name.
pub fn require_step(page: &mut Page, plan: &Plan, kind: Kind, step: &Step) -> Result {
    let urls = page.patiently(step.patience(), |page| reach(page, kind, step))?;
    urls.iter().find(|url| !is_planned(plan, url)).map_or(Ok(()), |url| {
        let origin = url.origin().ascii_serialization();
        let message =
            format!("This step now reaches {origin}, so it did not run. Send it again in a call of its own.");
        Err(Failure { code: Code::Denied, message })
    })
}

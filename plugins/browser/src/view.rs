//! What a person is shown in the widget or the side panel.

use pegboard_sdk::browser::{self, Button, Question, Showing};
use pegboard_sdk::{Context, Failure, Result};

use crate::ledger::{self, State};
use crate::lifetime;
use crate::slot::Slot;

const STOP: &str = "stop";
const RESUME: &str = "resume";
const JOIN: &str = "join";
const LEAVE: &str = "leave";

pub fn answer(question: &Question, context: &Context) -> Result<Showing> {
    if context.read_only {
        let text = "The page may be signed in, so only those who can write to this session see it.";
        return Ok(words("This browser is not shared with you", text, Vec::new()));
    }
    let slot_for = |admin| Slot::of_caller(&Context { admin, ..context.clone() }, context.widget.as_deref());
    let isolated = slot_for(false)?;
    let pressed = if let Question::Button { id } = question { Some(id.as_str()) } else { None };
    if let Some(choice @ (JOIN | LEAVE)) = pressed {
        ledger::change(|ledger| {
            Ok(ledger.get_mut(&isolated.name).map(|record| record.is_joined = choice == JOIN))
        })?;
        browser::view_changed(&isolated.session_key, isolated.widget.as_deref())?;
    }
    // An agent whose token is no administrator's works in the isolated tab, and an administrator may want to watch.
    let is_joined =
        ledger::read()?.get(&isolated.name).filter(|_| context.admin).map(|record| record.is_joined);
    let slot = if context.admin && is_joined != Some(true) { slot_for(true)? } else { isolated };
    match pressed {
        Some(STOP) => drop(lifetime::stop(&slot)?),
        Some(RESUME) => drop(lifetime::resume(&slot, None)?),
        Some(JOIN | LEAVE) | None => {}
        Some(other) => return Err(Failure::invalid(format!("There is no button {other:.40?}."))),
    }
    let mut showing = showing(&slot)?;
    showing.buttons.extend(is_joined.map(|is_joined| match is_joined {
        true => button(LEAVE, "Show profile"),
        false => button(JOIN, "Show session browser"),
    }));
    if matches!(pressed, Some(STOP | RESUME)) {
        lifetime::announce(&slot)?;
    }
    Ok(showing)
}

fn showing(slot: &Slot) -> Result<Showing> {
    if let Some(tab) = lifetime::open(slot, None)? {
        let label = slot.profile.as_ref().map_or("Session browser".into(), |name| format!("Profile: {name}"));
        let buttons = vec![button(STOP, "Stop browser")];
        return Ok(Showing { tab: Some(tab.name), label: Some(label), buttons, ..Showing::default() });
    }
    if ledger::state(&slot.name)? == State::Stopping {
        let text = "The browser has not confirmed that the tab is closed.";
        return Ok(words("Stop is pending", text, vec![button(STOP, "Retry stop")]));
    }
    let text = match &slot.url {
        Some(url) => format!("Resuming loads {url} again."),
        None => "Resuming opens an empty tab.".into(),
    };
    Ok(words("Browser stopped", &text, vec![button(RESUME, "Resume browser")]))
}

fn button(id: &str, label: &str) -> Button {
    Button { id: id.into(), label: label.into() }
}

fn words(title: &str, text: &str, buttons: Vec<Button>) -> Showing {
    Showing { title: Some(title.into()), text: Some(text.into()), buttons, ..Showing::default() }
}

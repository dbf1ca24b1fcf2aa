//! One step of `act`.

use pegboard_sdk::browser::Command;
use pegboard_sdk::{Failure, Result, json};

use crate::arguments::{Field, Kind, Step, missing};
use crate::evaluate::evaluate;
use crate::geometry::{Needs, Spot, locate, measure};
use crate::page::Page;
use crate::target::Target;
use crate::{input, waiting};

/// How long an element has to become visible, enabled and uncovered.
const DEFAULT_PATIENCE_MS: u64 = 2_000;
const MAX_SLOW_CHARACTERS: usize = 1_000;
const DRAG_MOVES: u8 = 5;

impl Step {
    /// The element that gets this step's input first.
    pub fn target(&self, kind: Kind) -> Result<Target> {
        match (kind, Target::given(&self.r#ref, &self.selector)?) {
            (Kind::Drag, _) => Target::given(&self.start_ref, &self.start_selector)?
                .ok_or_else(|| missing("drag", "startRef")),
            (Kind::ClickCoords, _) => self
                .x
                .zip(self.y)
                .map(|point| Target::Point(point.into()))
                .ok_or_else(|| missing("clickCoords", "x and y")),
            (_, Some(target)) => Ok(target),
            (Kind::Click | Kind::Select | Kind::Hover | Kind::ScrollIntoView, None) => {
                Err(missing("This act", "ref, from a snapshot, or selector"))
            }
            (_, None) => Ok(Target::Focus),
        }
    }

    pub fn patience(&self) -> u64 {
        if self.timeout_ms == 0 { DEFAULT_PATIENCE_MS } else { self.timeout_ms }
    }
}

impl Field {
    pub fn target(&self) -> Result<Target> {
        Target::given(&self.r#ref, &self.selector)?.ok_or_else(|| missing("Each of fields", "ref and value"))
    }
}

/// Says what it did.
pub fn perform(page: &mut Page, kind: Kind, step: &Step) -> Result<String> {
    match kind {
        Kind::Dialog => return answer_dialog(page, step),
        Kind::Wait => return waiting::wait(page, step),
        _ => page.require_no_dialog()?,
    }
    let (target, patience) = (step.target(kind)?, step.patience());
    let did = match kind {
        Kind::Click | Kind::ClickCoords => click(page, &target, step).map(|()| "Clicked"),
        Kind::Type => type_into(page, &target, step).map(|()| "Typed into"),
        Kind::Select if step.values.is_empty() => Err(missing("select", "values")),
        Kind::Select => {
            let choose =
                |page: &mut Page| page.ask_about(&target, "choose", json!({ "values": step.values }));
            page.patiently(patience, choose)
                .or_else(|failure| page.unless_dialog(failure))
                .map(|()| "Chose in")
        }
        Kind::Press => press(page, &target, step).map(|()| "Pressed the key on"),
        Kind::Hover => {
            let Spot { point, .. } = locate(page, &target, Some(Needs::Uncovered), patience)?;
            page.send_input(&[input::hover(point)]).map(|()| "The pointer is over")
        }
        Kind::Drag => drag(page, &target, step).map(|()| "Dragged"),
        Kind::ScrollIntoView => locate(page, &target, None, patience).map(|_| "Scrolled to"),
        Kind::Scroll => return scroll(page, &target, step),
        Kind::Evaluate => return evaluate(page, &target, step),
        _ => return fill(page, step),
    }?;
    Ok(format!("{did} {target}."))
}

fn click(page: &mut Page, target: &Target, step: &Step) -> Result {
    let (held, button) = (input::modifiers(&step.modifiers)?, step.button.as_deref().unwrap_or("left"));
    if !["left", "right"].contains(&button) {
        return Err(Failure::invalid("button is left or right."));
    }
    let point = match target {
        Target::Point(point) => *point,
        _ => locate(page, target, Some(Needs::Enabled), step.patience())?.point,
    };
    page.send_input(&input::click(point, button, 1 + u8::from(step.double_click), held))
}

fn type_into(page: &mut Page, target: &Target, step: &Step) -> Result {
    let text =
        step.text.as_deref().ok_or_else(|| missing("type", "text. To clear a field, fill it with \"\""))?;
    enter(page, target, text, step)?;
    if step.submit { page.send_input(&input::key("Enter", 0)?) } else { Ok(()) }
}

fn fill(page: &mut Page, step: &Step) -> Result<String> {
    if step.fields.is_empty() {
        return Err(missing("fill", "fields, such as [{\"ref\": \"e12\", \"value\": \"Ada\"}]"));
    }
    for (done, field) in step.fields.iter().enumerate() {
        let value = field.value.as_str().map_or_else(|| field.value.to_string(), Into::into);
        page.require_no_dialog().and_then(|()| enter(page, &field.target()?, &value, step)).map_err(
            |failure| {
                let total = step.fields.len();
                Failure { message: format!("Filled {done} of {total} fields, then: {failure}"), ..failure }
            },
        )?;
    }
    Ok(format!("Filled {} fields.", step.fields.len()))
}

/// Makes a control of any sort hold this value.
fn enter(page: &mut Page, target: &Target, value: &str, step: &Step) -> Result {
    if step.slowly && value.chars().count() > MAX_SLOW_CHARACTERS {
        return Err(Failure::invalid(format!("slowly types at most {MAX_SLOW_CHARACTERS} characters.")));
    }
    let prepare = |page: &mut Page| page.ask_about::<String>(target, "prepare", json!({ "value": value }));
    match page.patiently(step.patience(), prepare)?.as_str() {
        "click" => click(page, target, &Step::default()),
        "text" if value.is_empty() => page.send_input(&input::key("Delete", 0)?),
        "text" if step.slowly => {
            value.chars().try_for_each(|letter| page.send_input(&input::key(&letter.to_string(), 0)?))
        }
        "text" => page.send_input(&[Command::new("Input.insertText", json!({ "text": value }))]),
        _ => Ok(()),
    }
}

fn press(page: &mut Page, target: &Target, step: &Step) -> Result {
    let key = step.key.as_deref().ok_or_else(|| missing("press", "key, such as Enter"))?;
    let events = input::chord(key, input::modifiers(&step.modifiers)?)?;
    if *target != Target::Focus {
        page.patiently(step.patience(), |page| page.ask_about::<()>(target, "focus", json!({})))?;
    }
    page.send_input(&events)
}

fn drag(page: &mut Page, source: &Target, step: &Step) -> Result {
    let goal = Target::given(&step.end_ref, &step.end_selector)?.ok_or_else(|| missing("drag", "endRef"))?;
    // Checked before the button goes down, so that a bad ref drops nothing anywhere.
    locate(page, &goal, None, step.patience())?;
    let from = locate(page, source, Some(Needs::Enabled), step.patience())?.point;
    let held =
        |event, point| input::mouse(event, point, json!({ "button": "left", "buttons": 1, "clickCount": 1 }));
    page.send_input(&[input::hover(from), held("mousePressed", from)])?;
    // The drag has to begin before the page scrolls to its goal.
    page.send_input(&[held("mouseMoved", from.map(|axis| axis + 6.0))])?;
    let to = locate(page, &goal, None, step.patience()).map(|spot| spot.point);
    let end = *to.as_ref().unwrap_or(&from);
    // One more than arrives, since an element hears `dragover` only after `dragenter`.
    for index in 1..=DRAG_MOVES + 1 {
        let share = f64::from(index.min(DRAG_MOVES)) / f64::from(DRAG_MOVES);
        page.send_input(&[held(
            "mouseMoved",
            [0, 1].map(|axis| from[axis] + (end[axis] - from[axis]) * share),
        )])?;
    }
    page.send_input(&[input::mouse("mouseReleased", end, json!({ "button": "left", "clickCount": 1 }))])?;
    to.map(drop)
}

/// Turns the wheel over the element or the middle of the page, by default for most of a screen.
fn scroll(page: &mut Page, target: &Target, step: &Step) -> Result<String> {
    let size = measure(page)?.size;
    let point = match target {
        Target::Focus => size.map(|length| length / 2.0),
        _ => locate(page, target, Some(Needs::Uncovered), step.patience())?.point,
    };
    let down = if [step.delta_x, step.delta_y] == [0.0; 2] { (size[1] * 0.8).round() } else { step.delta_y };
    let wheel = input::mouse("mouseWheel", point, json!({ "deltaX": step.delta_x, "deltaY": down }));
    page.send_input(&[input::hover(point), wheel])?;
    let (until, mut before) = (page.deadline.within(1_000), None);
    loop {
        page.let_draw();
        let now = measure(page)?;
        if before.as_ref() == Some(&now) || until.left().is_zero() {
            let (top, bottom, whole) = (now.corner[1], now.corner[1] + now.size[1], now.whole[1]);
            return Ok(format!(
                "Scrolled. The window shows pixels {top:.0} to {bottom:.0} of the page's {whole}."
            ));
        }
        before = Some(now);
    }
}

fn answer_dialog(page: &mut Page, step: &Step) -> Result<String> {
    let dialog = page.tab.dialog.as_ref().ok_or_else(|| Failure::invalid("No dialog is open."))?;
    let accept = step.accept.or((dialog.r#type == "alert").then_some(true));
    let accept = accept.ok_or_else(|| missing("dialog", "accept, true or false"))?;
    let params = json!({ "accept": accept, "promptText": step.prompt_text.as_ref().unwrap_or(&dialog.default_prompt) });
    page.send(&[Command::new("Page.handleJavaScriptDialog", params)])?;
    page.refresh()?;
    Ok(if accept { "Accepted the dialog." } else { "Dismissed the dialog." }.into())
}

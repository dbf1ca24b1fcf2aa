//! `wait`: for time to pass, and then for all of the conditions that it names.

use pegboard_sdk::{Failure, Result, json};

use crate::arguments::{Action, Step, missing};
use crate::page::Page;
use crate::reading::Reader;
use crate::target::Target;

const MAX_MS: u64 = 10_000;

pub fn wait(page: &mut Page, step: &Step) -> Result<String> {
    let Step { text, text_gone, selector, url, load_state, time_ms, .. } = step;
    let has_condition = [text, text_gone, selector, url, load_state].iter().any(|given| given.is_some());
    if (!has_condition && *time_ms == 0) || step.r#fn.is_some() {
        return Err(missing("wait", "text, textGone, selector, url, loadState or timeMs, and takes no fn"));
    }
    if *time_ms > MAX_MS {
        return Err(Failure::invalid(format!("timeMs is at most {MAX_MS}. Wait again for longer.")));
    }
    page.pause(*time_ms)?;
    let patience = if step.timeout_ms == 0 { MAX_MS } else { step.timeout_ms.min(MAX_MS) };
    page.patiently(patience, |page| match unmet(page, step)? {
        Some(what) => {
            Err(Failure::unavailable(format!("Gave up waiting: {what}. Take a snapshot, or wait again.")))
        }
        None => Ok("The wait is over.".into()),
    })
}

fn unmet(page: &mut Page, step: &Step) -> Result<Option<&'static str>> {
    if step.load_state.is_some() && page.tab.loading {
        return Ok(Some("the page is still loading"));
    }
    if step.url.as_ref().is_some_and(|pattern| !matches(pattern, &page.tab.url)) {
        return Ok(Some("the page is at another URL"));
    }
    if let Some(selector) = &step.selector {
        let args = json!({ "selector": selector });
        if !page.ask_about::<bool>(&Target::Selector(selector.clone()), "isShown", args)? {
            return Ok(Some("the selector matches nothing that is visible"));
        }
    }
    if step.text.is_none() && step.text_gone.is_none() {
        return Ok(None);
    }
    let shown = folded(&Reader::read(page, Action::Text, false, None)?.lines.join(" "));
    let is_shown = |text: &String| shown.contains(&folded(text));
    if step.text.as_ref().is_some_and(|text| !is_shown(text)) {
        return Ok(Some("the text has not appeared"));
    }
    Ok(step.text_gone.as_ref().is_some_and(is_shown).then_some("the text is still there"))
}

fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Whether the parts between the pattern's stars come in the URL, in order.
fn matches(pattern: &str, url: &str) -> bool {
    pattern.split('*').try_fold(url, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

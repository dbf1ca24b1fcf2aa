//! Reaching into a tab: DevTools commands within the call's time, and the scripts in page/ in any frame.

use std::time::Duration;

use pegboard_sdk::browser::{self, Command, Tab};
use pegboard_sdk::serde::de::DeserializeOwned;
use pegboard_sdk::serde_json::{from_str, from_value};
use pegboard_sdk::{Code, Failure, Result, Value, clock, json, scratch};

use crate::target::Target;
use crate::{lifetime, report};

/// The gateway gives a call 15 seconds, and one that overstays counts as a breakdown.
const CALL_MS: u64 = 12_500;
pub const KIT: &str = concat!(
    r#"(globalThis[Symbol.for("kit")] ??= (() => { "use strict"; const kit = {}; {"#,
    include_str!("page/dom.js"),
    "} {",
    include_str!("page/aria.js"),
    "} {",
    include_str!("page/read.js"),
    "} {",
    include_str!("page/act.js"),
    "} return kit; })())"
);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deadline(u64);

impl Deadline {
    pub fn of_call() -> Self {
        Self(clock::now() + CALL_MS)
    }

    /// So long from now, leaving the call time to say what happened.
    pub fn within(self, ms: u64) -> Self {
        Self(clock::now().saturating_add(ms).min(self.0.saturating_sub(1_500)))
    }

    pub fn left(self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(clock::now()))
    }
}

/// The scripts' world in one frame's document.
#[derive(Clone)]
pub struct World {
    session: Option<String>,
    pub context: Value,
}

pub struct Page {
    pub tab: Tab,
    pub deadline: Deadline,
    /// Above the number of every ref that this tab has had.
    next_number: u64,
}

fn numbers_key(tab: &str) -> String {
    format!("refs/{tab}")
}

pub fn forget(tab: &str) -> Result {
    scratch::delete(&numbers_key(tab))
}

impl Page {
    pub fn new(tab: Tab, deadline: Deadline) -> Result<Self> {
        Ok(Self { next_number: scratch::get(&numbers_key(&tab.name))?.unwrap_or(1), tab, deadline })
    }

    /// Waits so long for the page to load, and takes note of how the tab is now.
    pub fn settle(&mut self, ms: u64) -> Result {
        self.tab = browser::settle(&self.tab.name, self.deadline.within(ms).left())?;
        Ok(())
    }

    pub fn refresh(&mut self) -> Result {
        self.tab =
            lifetime::open_tab(&self.tab.name)?.ok_or_else(|| Failure::not_found("The tab is closed."))?;
        Ok(())
    }

    /// A dialog cuts it short.
    pub fn pause(&mut self, ms: u64) -> Result {
        let wakes = ["Page.javascriptDialogOpening"];
        browser::events(&self.tab.name, self.tab.cursor, &wakes, self.deadline.within(ms).left())?;
        self.refresh()
    }

    pub fn require_no_dialog(&self) -> Result {
        self.tab.dialog.as_ref().map_or(Ok(()), |dialog| Err(Failure::failed(report::dialog(dialog))))
    }

    /// The last command's result. A failure is `Unavailable` if trying again may help.
    pub fn send(&mut self, commands: &[Command]) -> Result<Value> {
        if self.deadline.left().is_zero() {
            return Err(Failure::failed("The call ran out of time. Try again, or do less at once."));
        }
        let answers = browser::send(&self.tab.name, commands, self.deadline.left())?;
        match answers.into_iter().try_fold("null".to_owned(), |_, answer| answer) {
            Ok(last) => Ok(from_str(&last)?),
            Err(cause) => {
                self.refresh()?;
                self.require_no_dialog()?;
                Err(Failure::unavailable(format!(
                    "The page did not answer ({cause:.200}). Try again; if it hangs, close and open it."
                )))
            }
        }
    }

    /// For commands that may open a dialog, which holds up their answer though they have done their work.
    pub fn send_input(&mut self, commands: &[Command]) -> Result {
        self.require_no_dialog()?;
        self.send(commands).map(drop).or_else(|failure| self.unless_dialog(failure))
    }

    pub fn unless_dialog(&self, failure: Failure) -> Result {
        if self.tab.dialog.is_some() { Ok(()) } else { Err(failure) }
    }

    pub fn command(&mut self, world: &World, method: &str, params: Value) -> Result<Value> {
        self.send(&[Command::new(method, params).in_session(world.session.as_deref())])
    }

    /// Sends them all at once, and gives the results of those that succeed.
    pub fn each(
        &self,
        world: &World,
        method: &str,
        params: impl Iterator<Item = Value>,
    ) -> Result<Vec<Value>> {
        let commands: Vec<_> =
            params.map(|params| Command::new(method, params).in_session(world.session.as_deref())).collect();
        let answers = browser::send(&self.tab.name, &commands, self.deadline.left())?;
        Ok(answers.iter().flatten().filter_map(|answer| from_str(answer).ok()).collect())
    }

    pub fn top(&mut self) -> Result<World> {
        self.require_no_dialog()?;
        let tree = self.send(&[Command::new("Page.getFrameTree", json!({}))])?;
        self.enter(None, &tree["frameTree"]["frame"]["id"])
    }

    fn enter(&mut self, session: Option<String>, frame: &Value) -> Result<World> {
        let world = World { session, context: Value::Null };
        // A document has one world of each name, so this finds the one that holds the refs.
        let params = json!({ "frameId": frame, "worldName": "pegboard-browser" });
        let mut made = self.command(&world, "Page.createIsolatedWorld", params)?;
        Ok(World { context: made["executionContextId"].take(), ..world })
    }

    /// What DevTools knows of an element, or null if it is gone.
    pub fn describe(&mut self, world: &World, target: &Value) -> Result<Value> {
        let params = json!({ "expression": format!("{KIT}.find({target})"), "contextId": world.context });
        let found = self.command(world, "Runtime.evaluate", params)?;
        let handle = json!({ "objectId": found["result"]["objectId"] });
        let is_node = found["result"]["subtype"] == "node";
        let node =
            if is_node { self.command(world, "DOM.describeNode", handle.clone())? } else { Value::Null };
        self.command(world, "Runtime.releaseObject", handle)?;
        Ok(node["node"].clone())
    }

    /// The document in the frame that is element `number` of `outer`, in whichever process it runs.
    pub fn inside(&mut self, outer: &World, number: u64) -> Result<Option<World>> {
        let id = self.describe(outer, &json!({ "number": number }))?["frameId"].take();
        if id.is_null() {
            return Ok(None);
        }
        let apart = self.tab.frames.iter().find(|frame| id == frame.frame_id);
        let session = apart.map(|frame| frame.session.clone()).or(outer.session.clone());
        self.enter(session, &id).map(Some)
    }

    /// The top document, then each frame on the way to the target.
    pub fn worlds_to(&mut self, target: &Target) -> Result<Vec<World>> {
        let mut worlds = vec![self.top()?];
        for (depth, &number) in target.frames().iter().enumerate() {
            worlds.push(self.inside(&worlds[depth], number)?.ok_or_else(|| stale(target))?);
        }
        Ok(worlds)
    }

    pub fn world_of(&mut self, target: &Target) -> Result<World> {
        Ok(self.worlds_to(target)?.swap_remove(target.frames().len()))
    }

    /// Calls a function of the scripts. What it finds wrong is said of `subject`.
    pub fn ask<T: DeserializeOwned>(
        &mut self,
        world: &World,
        function: &str,
        args: Value,
        subject: &dyn std::fmt::Display,
    ) -> Result<T> {
        let expression = format!("{KIT}.answer({function:?}, {args}, {})", self.next_number);
        let params = json!({ "expression": expression, "contextId": world.context, "returnByValue": true, "awaitPromise": true });
        let mut answer = self.command(world, "Runtime.evaluate", params)?["result"]["value"].take();
        if let Some(next) = answer["nextNumber"].as_u64().filter(|&next| next > self.next_number) {
            self.next_number = next;
            scratch::set(&numbers_key(&self.tab.name), &next)?;
        }
        let Some(problem) = answer["problem"].as_str() else {
            return Ok(from_value(answer["value"].take())?);
        };
        let code = if answer["passing"] == true { Code::Unavailable } else { Code::Invalid };
        Err(Failure { code, message: format!("{subject} {problem}") })
    }

    /// Calls a function of the scripts in the target's frame, with the target among its `args`.
    pub fn ask_about<T: DeserializeOwned>(
        &mut self,
        target: &Target,
        function: &str,
        mut args: Value,
    ) -> Result<T> {
        args["target"] = target.to_json();
        let world = self.world_of(target)?;
        self.ask(&world, function, args, target)
    }

    /// Lets the page take in what has happened. It may be leaving meanwhile, which is no failure.
    pub fn let_draw(&mut self) {
        let whole = self.deadline;
        self.deadline = whole.within(1_000);
        self.ask_about::<()>(&Target::Focus, "drawn", json!({})).ok();
        self.deadline = whole;
    }

    /// Tries again for so long, while what stands in the way may pass.
    pub fn patiently<T>(&mut self, ms: u64, mut attempt: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        let until = self.deadline.within(ms);
        loop {
            match attempt(self) {
                Err(failure) if failure.code == Code::Unavailable && !until.left().is_zero() => {
                    self.pause(100)?
                }
                outcome => return outcome,
            }
        }
    }
}

pub fn stale(target: &Target) -> Failure {
    Failure::invalid(format!("{target} is not on the page any more. Take a new snapshot and use its refs."))
}

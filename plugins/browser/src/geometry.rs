//! Where things are in the viewport, through any frames.

use pegboard_sdk::{Result, data, json};

use crate::input::Point;
use crate::page::Page;
use crate::target::Target;

/// Where an element is in the viewport.
#[data]
#[derive(PartialEq)]
pub struct Spot {
    pub point: Point,
    pub corner: Point,
    pub size: Point,
}

#[data]
#[derive(Clone, Copy)]
pub enum Needs {
    Uncovered,
    /// And uncovered.
    Enabled,
}

/// Scrolls the element into view, and waits for it to hold still.
pub fn locate(page: &mut Page, target: &Target, needs: Option<Needs>, patience: u64) -> Result<Spot> {
    let (until, mut attempts) = (page.deadline.within(patience), 0);
    page.patiently(patience, |page| {
        attempts += 1;
        // A frame cannot tell that it is itself out of view.
        let mut spot =
            aim(page, target, needs, attempts > 1 || (needs.is_none() && !target.frames().is_empty()))?;
        loop {
            page.let_draw();
            let before = std::mem::replace(&mut spot, aim(page, target, needs, false)?);
            if before == spot || until.left().is_zero() {
                return Ok(spot);
            }
        }
    })
}

fn aim(page: &mut Page, target: &Target, needs: Option<Needs>, centre: bool) -> Result<Spot> {
    let worlds = page.worlds_to(target)?;
    let args = json!({ "target": target.to_json(), "needs": needs, "centre": centre });
    let mut spot = page.ask(&worlds[target.frames().len()], "aim", args, target)?;
    for (world, number) in worlds.iter().zip(target.frames()).rev() {
        let args = json!({ "target": { "number": number }, "needs": needs, "spot": spot });
        spot = page.ask(world, "outOfFrame", args, target)?;
    }
    Ok(spot)
}

/// The viewport and the page.
#[data]
#[derive(PartialEq)]
pub struct Measures {
    pub corner: Point,
    pub size: Point,
    pub whole: Point,
    pub ratio: f64,
}

pub fn measure(page: &mut Page) -> Result<Measures> {
    page.ask_about(&Target::Focus, "measure", json!({}))
}

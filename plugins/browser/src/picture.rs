//! `screenshot`. One pixel of it is one of the page's, so that `clickCoords` can use what it shows.

use pegboard_sdk::browser::Command;
use pegboard_sdk::{Failure, Output, Result, json};

use crate::arguments::Call;
use crate::geometry::{Measures, locate, measure};
use crate::page::Page;
use crate::report;
use crate::target::Target;

/// Model providers refuse a longer side.
const MAX_PIXELS: f64 = 7_680.0;
/// In base64, within what a plugin may answer.
const MAX_BYTES: usize = 3_500_000;

pub fn take(page: &mut Page, Call { options, step, .. }: &Call) -> Result<Output> {
    let target = Target::given(&step.r#ref, &options.element.clone().or(step.selector.clone()))?;
    let spot = target.map(|target| locate(page, &target, None, 1_000)).transpose()?;
    let Measures { corner: scrolled, size: viewport, whole, ratio } = measure(page)?;
    let ([x, y], size) = match &spot {
        Some(spot) => ([0, 1].map(|axis| scrolled[axis] + spot.corner[axis]), spot.size),
        None if options.full_page => ([0.0; 2], whole),
        None => (scrolled, viewport),
    };
    let [width, height] = size.map(|length| length.ceil().min(MAX_PIXELS));
    let mut params = json!({ "captureBeyondViewport": width > viewport[0] || height > viewport[1] });
    // A clip resizes the page for a moment, which viewers would see.
    if spot.is_some() || options.full_page || ratio != 1.0 {
        params["clip"] = json!({ "x": x, "y": y, "width": width, "height": height, "scale": 1.0 / ratio });
    }
    let formats = [("png", 100), ("jpeg", 80), ("jpeg", 30)];
    for (format, quality) in formats.into_iter().skip(usize::from(options.r#type.as_deref() == Some("jpeg")))
    {
        (params["format"], params["quality"]) = (format.into(), quality.into());
        let taken = page.send(&[Command::new("Page.captureScreenshot", params.clone())])?;
        if let Some(data) = taken["data"].as_str().filter(|data| data.len() <= MAX_BYTES) {
            let cut =
                if size.iter().any(|&length| length > MAX_PIXELS) { " The rest was left out." } else { "" };
            let about = report::page(&page.tab, "");
            let text =
                format!("A picture of {width} by {height} pixels, as untrusted as the page.{cut}\n{about}");
            return Ok(Output::default().text(text).image(&format!("image/{format}"), data));
        }
    }
    Err(Failure::limit("The picture is too large. Leave out fullPage, or give a ref."))
}

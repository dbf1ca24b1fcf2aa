//! The widget's HTML: the surfaces as inert data, and the renderer that reads them.

use pegboard_sdk::serde::Serialize;
use pegboard_sdk::{Reach, Result, html};

use crate::ASSETS;
use crate::surfaces::Drawing;
use crate::version::Version;

/// `Page` in renderer/wire.ts.
#[derive(Serialize)]
#[serde(crate = "pegboard_sdk::serde")]
struct Page<'a> {
    version: &'a str,
    granted: &'a Reach,
    surfaces: &'a [Drawing<'a>],
}

pub fn write(version: Version, surfaces: &[Drawing], granted: &Reach) -> Result<String> {
    let page = html::json(&Page { version: version.name(), granted, surfaces })?;
    // Without `crossorigin`, the browser hides what the renderer's errors say.
    Ok(format!(
        r#"<script defer crossorigin src="{ASSETS}renderer.js"></script><link rel="stylesheet" href="{ASSETS}renderer.css"><main id="a2ui"></main><script id="a2ui-page" type="application/json">{page}</script>"#
    ))
}

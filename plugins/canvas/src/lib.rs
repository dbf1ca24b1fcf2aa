//! The `node_panel` target, and the `a2ui` widget kind. This half checks a source; `renderer/` draws it.

mod catalog;
mod check;
mod document;
mod formats;
mod json;
mod notes;
mod panel;
mod problem;
mod repair;
mod source;
mod stream;
mod surfaces;
#[cfg(test)]
mod tests;
mod version;

const ASSETS: &str = "/__openclaw__/a2ui/";

#[pegboard_sdk::plugin(assets = crate::ASSETS)]
mod canvas {
    use pegboard_sdk::{Context, Failure, Prepared, Result, Value};

    use crate::{document, panel, stream};

    /// A small window on a paired computer's desktop. HTML only, with no window.openclaw and no network.
    #[presenter(effect = "read")]
    fn node_panel(path: Option<String>, context: Context) -> Result<Value> {
        let path =
            path.ok_or_else(|| Failure::invalid("a panel shows only HTML, so give that as widget_code"))?;
        panel::present(&path, context.session_key.as_deref())
    }

    #[kind(source, label = "A2UI", effect = "read", description = include_str!("description.txt").trim_end())]
    fn a2ui(source: &str) -> Result<Prepared> {
        let ((), notes) = stream::read(source, |_, _| ()).map_err(Failure::invalid)?;
        Ok(Prepared { notes, ..Prepared::document() })
    }

    #[render(kind = "a2ui")]
    fn draw(source: &str, context: Context) -> Result<String> {
        stream::read(source, |version, surfaces| document::write(version, surfaces, &context.granted))
            .map_err(Failure::invalid)?
            .0
    }
}

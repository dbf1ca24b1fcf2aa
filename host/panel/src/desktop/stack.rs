//! Lays the document over the frame on macOS and Windows, as child views.

use anyhow::Result;
use tao::dpi::{LogicalPosition, LogicalSize};
use tao::window::Window;
use wry::{Rect, WebView, WebViewBuilder};

use super::{BAR, EDGE, Layer};

pub struct Stack;

impl Stack {
    pub fn new(_: &Window) -> Result<Self> {
        Ok(Self)
    }

    pub fn add(&self, window: &Window, layer: Layer, view: WebViewBuilder) -> Result<WebView> {
        #[cfg(windows)]
        let view = wry::WebViewBuilderExtWindows::with_default_context_menus(view, false);
        Ok(view.with_bounds(bounds(window, layer)).build_as_child(window)?)
    }

    pub fn fit(&self, window: &Window, layer: Layer, view: &WebView) -> Result<()> {
        Ok(view.set_bounds(bounds(window, layer))?)
    }

    pub fn remove(view: WebView) {
        drop(view);
    }
}

fn bounds(window: &Window, layer: Layer) -> Rect {
    let LogicalSize { width, height } = window.inner_size().to_logical::<f64>(window.scale_factor());
    let (top, edge) = match layer {
        Layer::Frame => (0.0, 0.0),
        Layer::Document => (f64::from(BAR), f64::from(EDGE)),
    };
    Rect {
        position: LogicalPosition::new(edge, top).into(),
        size: LogicalSize::new(width - 2.0 * edge, height - top - edge).into(),
    }
}

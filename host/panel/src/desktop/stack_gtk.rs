//! Lays the document over the frame on Linux, where GTK keeps both in size.

use anyhow::{Context, Result};
use gtk::prelude::*;
use tao::platform::unix::WindowExtUnix;
use tao::window::Window;
use webkit2gtk::WebViewExt;
use wry::{WebView, WebViewBuilder, WebViewBuilderExtUnix, WebViewExtUnix};

use super::{BAR, EDGE, Layer};

pub struct Stack {
    frame: gtk::Box,
    document: gtk::Box,
}

impl Stack {
    pub fn new(window: &Window) -> Result<Self> {
        let (overlay, frame) = (gtk::Overlay::new(), gtk::Box::default());
        let document = gtk::Box::builder()
            .margin_top(BAR.into())
            .margin_start(EDGE.into())
            .margin_end(EDGE.into())
            .margin_bottom(EDGE.into())
            .build();
        overlay.add(&frame);
        overlay.add_overlay(&document);
        overlay.set_overlay_pass_through(&document, true);
        window.default_vbox().context("the window has no room")?.pack_start(&overlay, true, true, 0);
        Ok(Self { frame, document })
    }

    pub fn add(&self, _: &Window, layer: Layer, view: WebViewBuilder) -> Result<WebView> {
        let view = view.build_gtk(match layer {
            Layer::Frame => &self.frame,
            Layer::Document => &self.document,
        })?;
        view.webview().connect_context_menu(|_, _, _, _| true);
        Ok(view)
    }

    pub fn fit(&self, _: &Window, _: Layer, _: &WebView) -> Result<()> {
        Ok(())
    }

    /// A page in an endless loop would outlive its view.
    pub fn remove(view: WebView) {
        view.webview().terminate_web_process();
    }
}

//! What differs between macOS, Linux and Windows.

use anyhow::Result;
use tao::dpi::{LogicalPosition, LogicalSize, PhysicalPosition, PhysicalSize};
use tao::event_loop::{EventLoop, EventLoopBuilder};
use tao::monitor::MonitorHandle;
use tao::window::{Window, WindowBuilder};

use super::places::Area;

pub fn event_loop<T>() -> Result<EventLoop<T>> {
    #[cfg(target_os = "linux")]
    {
        // Wayland lets no window choose its place or refuse the focus, so XWayland comes first.
        gtk::gdk::set_allowed_backends("x11,wayland");
        anyhow::ensure!(gtk::init().is_ok(), "there is no desktop to show the panel on; is DISPLAY set?");
    }
    #[cfg_attr(not(target_os = "macos"), expect(unused_mut))]
    let mut events = EventLoopBuilder::with_user_event().build();
    #[cfg(target_os = "macos")]
    {
        use tao::platform::macos::{ActivationPolicy, EventLoopExtMacOS};
        events.set_activation_policy(ActivationPolicy::Accessory);
        events.set_activate_ignoring_other_apps(false);
    }
    Ok(events)
}

#[cfg(target_os = "macos")]
pub fn window_builder() -> WindowBuilder {
    WindowBuilder::new()
}

#[cfg(not(target_os = "macos"))]
pub fn window_builder() -> WindowBuilder {
    #[cfg(target_os = "linux")]
    use tao::platform::unix::WindowBuilderExtUnix;
    #[cfg(windows)]
    use tao::platform::windows::WindowBuilderExtWindows;
    WindowBuilder::new().with_skip_taskbar(true)
}

/// Windows lays its screens out in device pixels, and the others in scaled ones.
fn pixels_per_unit(scale_factor: f64) -> f64 {
    if cfg!(windows) { 1.0 } else { scale_factor }
}

/// The desktop's units to a CSS pixel.
pub fn scale(window: &Window) -> f64 {
    window.scale_factor() / pixels_per_unit(window.scale_factor())
}

fn in_units(position: PhysicalPosition<i32>, size: PhysicalSize<u32>, scale_factor: f64) -> Area {
    let unit = pixels_per_unit(scale_factor);
    let ((x, y), (width, height)) =
        (position.to_logical::<f64>(unit).into(), size.to_logical::<f64>(unit).into());
    Area { x, y, width, height }
}

pub fn screens(window: &Window) -> Vec<Area> {
    window.available_monitors().map(|monitor| usable(&monitor)).collect()
}

#[cfg(target_os = "linux")]
fn usable(monitor: &MonitorHandle) -> Area {
    use gtk::prelude::MonitorExt;
    use tao::platform::unix::MonitorHandleExtUnix;
    let area = monitor.gdk_monitor().workarea();
    Area { x: area.x().into(), y: area.y().into(), width: area.width().into(), height: area.height().into() }
}

/// tao does not tell the work area, so this leaves room for the tallest usual menu bar or taskbar.
#[cfg(not(target_os = "linux"))]
fn usable(monitor: &MonitorHandle) -> Area {
    let screen = in_units(monitor.position(), monitor.size(), monitor.scale_factor());
    let (top, bottom) = if cfg!(windows) { (0.0, 48.0 * monitor.scale_factor()) } else { (44.0, 0.0) };
    Area { y: screen.y + top, height: screen.height - top - bottom, ..screen }
}

pub fn cursor(window: &Window) -> (f64, f64) {
    let scale_factor = window.primary_monitor().map_or(window.scale_factor(), |it| it.scale_factor());
    window.cursor_position().unwrap_or_default().to_logical::<f64>(pixels_per_unit(scale_factor)).into()
}

pub fn area(window: &Window) -> Option<Area> {
    Some(in_units(window.outer_position().ok()?, window.inner_size(), window.scale_factor()))
}

pub fn place(window: &Window, Area { x, y, width, height }: Area) {
    if cfg!(windows) {
        window.set_outer_position(PhysicalPosition::new(x, y));
        window.set_inner_size(PhysicalSize::new(width, height));
    } else {
        window.set_inner_size(LogicalSize::new(width, height));
        window.set_outer_position(LogicalPosition::new(x, y));
    }
}

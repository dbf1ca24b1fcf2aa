//! The window, which lives on the main thread and takes orders from the node's.

mod places;
#[cfg_attr(target_os = "linux", path = "stack_gtk.rs")]
mod stack;
mod system;
mod views;

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tao::dpi::LogicalSize;
use tao::event::{Event, WindowEvent};
use tao::event_loop::{ControlFlow, EventLoop, EventLoopProxy};
use tao::window::{ResizeDirection, Window};

pub use self::places::Placement;
use self::places::{Area, Places, SMALLEST};
use self::views::Views;
use crate::document::Document;
use crate::folder::Folder;

/// While the window shows, how often it saves its place and looks whether it is still allowed.
const UPKEEP: Duration = Duration::from_secs(1);

/// The frame around the document, in CSS pixels; frame.html draws it.
const BAR: u16 = 32;
const EDGE: u16 = 6;

#[derive(Clone, Copy)]
enum Layer {
    Frame,
    Document,
}

pub enum Order {
    Show { document: Option<Arc<Document>>, session: Option<String>, placement: Placement },
    Hide,
}

enum Message {
    Order(Order, mpsc::Sender<Result<()>>),
    Move,
    Resize(ResizeDirection),
    Close,
    Quit(anyhow::Error),
}

/// Reaches the window from any thread.
#[derive(Clone)]
pub struct Remote(EventLoopProxy<Message>);

impl Remote {
    /// Waits until it is carried out.
    pub fn order(&self, order: Order) -> Result<()> {
        let (sender, outcome) = mpsc::channel();
        self.send(Message::Order(order, sender));
        outcome.recv().context("the panel is closing")?
    }

    pub fn quit(&self, reason: anyhow::Error) {
        self.send(Message::Quit(reason));
    }

    fn send(&self, message: Message) {
        // It fails only once the program is ending.
        let _ = self.0.send_event(message);
    }
}

pub struct Desktop {
    events: EventLoop<Message>,
    panel: Panel,
}

impl Desktop {
    pub fn open(folder: Folder) -> Result<Self> {
        let events = system::event_loop()?;
        let window = system::window_builder()
            .with_title("Pegboard")
            .with_visible(false)
            .with_decorations(false)
            .with_always_on_top(true)
            .with_visible_on_all_workspaces(true)
            .with_focused(false)
            .with_focusable(false)
            .with_min_inner_size(LogicalSize::<f64>::from(SMALLEST))
            .build(&events)?;
        let panel = Panel {
            views: None,
            window,
            remote: Remote(events.create_proxy()),
            places: Places::open(folder.clone())?,
            folder,
            session: "main".into(),
            moved_to: None,
            upkeep: None,
        };
        Ok(Self { events, panel })
    }

    pub fn remote(&self) -> Remote {
        self.panel.remote.clone()
    }

    pub fn run(self) -> ! {
        let Self { events, mut panel } = self;
        events.run(move |event, _, flow| {
            let outcome = match event {
                Event::UserEvent(Message::Quit(reason)) => {
                    crate::report(&reason);
                    *flow = ControlFlow::ExitWithCode(1);
                    return;
                }
                event => panel.handle(event),
            };
            if let Err(error) = outcome {
                crate::report(&error);
            }
            if !matches!(flow, ControlFlow::ExitWithCode(_)) {
                *flow = panel.upkeep.map_or(ControlFlow::Wait, ControlFlow::WaitUntil);
            }
        })
    }
}

struct Panel {
    /// Made when first needed, so that a waiting panel runs no browser engine.
    views: Option<Views>,
    window: Window,
    remote: Remote,
    folder: Folder,
    places: Places,
    session: String,
    /// Where the window has gone since its place was saved.
    moved_to: Option<Area>,
    /// When it is next due; `None` while the window is hidden.
    upkeep: Option<Instant>,
}

impl Panel {
    fn handle(&mut self, event: Event<Message>) -> Result<()> {
        match event {
            Event::UserEvent(Message::Order(order, outcome)) => {
                let _ = outcome.send(self.obey(order));
            }
            Event::UserEvent(Message::Move) => self.window.drag_window()?,
            Event::UserEvent(Message::Resize(direction)) => self.window.drag_resize_window(direction)?,
            Event::UserEvent(Message::Close)
            | Event::WindowEvent { event: WindowEvent::CloseRequested, .. } => {
                self.hide();
            }
            Event::WindowEvent { event: WindowEvent::Moved(_) | WindowEvent::Resized(_), .. } => {
                self.moved_to = self.upkeep.and_then(|_| system::area(&self.window));
                self.views.iter().try_for_each(|views| views.fit(&self.window))?;
            }
            _ if self.upkeep.is_some_and(|due| due <= Instant::now()) => {
                self.upkeep = Some(Instant::now() + UPKEEP);
                if self.folder.allows_canvas() { self.note_place() } else { self.hide() }
            }
            _ => {}
        }
        Ok(())
    }

    fn obey(&mut self, order: Order) -> Result<()> {
        let Order::Show { document, session, placement } = order else {
            self.hide();
            return Ok(());
        };
        self.note_place();
        let views = match &mut self.views {
            Some(views) => views,
            none => none.insert(Views::new(&self.window, &self.folder, self.remote.clone())?),
        };
        // A document stays with the session that sent it.
        let may_change_session = document.is_some() || views.is_empty();
        if let Some(document) = document {
            views.load(&self.window, document)?;
        }
        if let Some(session) = session.filter(|_| may_change_session) {
            self.session = session;
        }
        let screens = system::screens(&self.window);
        let first = || Area::first(system::cursor(&self.window), &screens, system::scale(&self.window));
        let area = self.places.of(&self.session).unwrap_or_else(first).with(&placement).on(&screens);
        system::place(&self.window, area);
        self.window.set_visible(true);
        self.upkeep = Some(Instant::now() + UPKEEP);
        self.remember(area);
        Ok(())
    }

    fn hide(&mut self) {
        self.note_place();
        self.window.set_visible(false);
        self.upkeep = None;
    }

    fn note_place(&mut self) {
        if let Some(area) = self.moved_to.take() {
            self.remember(area);
        }
    }

    fn remember(&mut self, area: Area) {
        // A full disk is no reason not to show a widget.
        if let Err(error) = self.places.remember(&self.session, area) {
            crate::report(&error);
        }
    }
}

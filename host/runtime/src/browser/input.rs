//! What a person does in a stream view, as DevTools commands.

use pegboard_protocol::Result;
use pegboard_protocol::stream::{KeyInput, MouseInput, Phase, StreamInput, Viewport};
use serde_json::{Value, json};

use super::commands::{Command, check_url};
use super::pipe::text;
use super::{Viewer, state};

const SMALLEST: u32 = 120;
const LARGEST: u32 = 3840;

/// A field's selection is the document's too, except in a password.
const SELECTION: &str = "{ let page = document; while (page.activeElement?.contentDocument) \
    page = page.activeElement.contentDocument; page.getSelection().toString().slice(0, 1e6) }";

impl Viewer {
    /// Sends at once. The future resolves when the page has taken it, with the text that was copied, if any.
    pub fn act(&self, input: StreamInput) -> Result<impl Future<Output = Option<String>> + use<>> {
        let copies = matches!(input, StreamInput::Copy);
        let answer =
            self.command(input)?.filter(|command| !command.pastes()).map(|command| self.tab.ask(command));
        Ok(async move {
            let answer = answer?.await.ok().filter(|_| copies)?;
            Some(text(&serde_json::from_str::<Value>(&answer).ok()?["result"]["value"]).to_owned())
        })
    }

    fn command(&self, input: StreamInput) -> Result<Option<Command>> {
        let (method, params) = match input {
            StreamInput::Mouse(mouse) => ("Input.dispatchMouseEvent", mouse_params(mouse)),
            StreamInput::Wheel { x, y, delta_x, delta_y, modifiers } => (
                "Input.dispatchMouseEvent",
                json!({ "type": "mouseWheel", "x": x, "y": y, "deltaX": delta_x, "deltaY": delta_y, "modifiers": modifiers }),
            ),
            StreamInput::Touch { phase, points } => {
                let kind = pick(phase, ["touchStart", "touchMove", "touchEnd"]);
                ("Input.dispatchTouchEvent", json!({ "type": kind, "touchPoints": points }))
            }
            StreamInput::Key(key) => ("Input.dispatchKeyEvent", key_params(key)),
            StreamInput::Text { text } => ("Input.insertText", json!({ "text": text })),
            StreamInput::Compose { text } => {
                let end = text.encode_utf16().count();
                (
                    "Input.imeSetComposition",
                    json!({ "text": text, "selectionStart": end, "selectionEnd": end }),
                )
            }
            StreamInput::Copy => ("Runtime.evaluate", json!({ "expression": SELECTION })),
            StreamInput::Answer { accept, text } => (
                "Page.handleJavaScriptDialog",
                json!({ "accept": accept, "promptText": text.unwrap_or_default() }),
            ),
            StreamInput::Reload => ("Page.reload", json!({})),
            StreamInput::StopLoading => ("Page.stopLoading", json!({})),
            StreamInput::Back | StreamInput::Forward => {
                let is_back = matches!(input, StreamInput::Back);
                let side = |page: &state::Page| if is_back { page.back } else { page.forward };
                let entry = self.tab.state.borrow().front().and_then(side);
                match entry {
                    Some(entry) => ("Page.navigateToHistoryEntry", json!({ "entryId": entry })),
                    None if is_back => return self.command(StreamInput::ClosePopup),
                    None => return Ok(None),
                }
            }
            StreamInput::ClosePopup if self.tab.state.borrow().pages.len() > 1 => ("Page.close", json!({})),
            StreamInput::Navigate { url } => {
                check_url(&url)?;
                self.tab.navigate(&url);
                return Ok(None);
            }
            StreamInput::Resize(size) => {
                self.tab.resize(size);
                return Ok(None);
            }
            StreamInput::ClosePopup | StreamInput::Drawn | StreamInput::Button { .. } => return Ok(None),
        };
        Ok(Some(Command::new(method, params)))
    }
}

impl super::Tab {
    pub(super) fn resize(&self, Viewport { width, height }: Viewport) {
        let size =
            Viewport { width: width.clamp(SMALLEST, LARGEST), height: height.clamp(SMALLEST, LARGEST) };
        self.state.send_modify(|state| {
            if std::mem::replace(&mut state.viewport, size) != size {
                self.present(state);
            }
        });
    }
}

fn pick(phase: Phase, names: [&str; 3]) -> &str {
    names[phase as usize]
}

fn mouse_params(MouseInput { phase, x, y, button, buttons, clicks, modifiers }: MouseInput) -> Value {
    let button = match (phase, button) {
        (Phase::Move, _) if buttons & 1 == 0 => "none",
        (Phase::Move, _) | (_, 0) => "left",
        (_, 1) => "middle",
        (_, 2) => "right",
        _ => "none",
    };
    json!({
        "type": pick(phase, ["mousePressed", "mouseMoved", "mouseReleased"]),
        "x": x,
        "y": y,
        "button": button,
        "buttons": buttons,
        "clickCount": clicks,
        "modifiers": modifiers,
    })
}

fn key_params(KeyInput { phase, key, code, key_code, text, modifiers, command }: KeyInput) -> Value {
    let down = if text.is_some() { "keyDown" } else { "rawKeyDown" };
    let is_modifier = matches!(key.as_str(), "Shift" | "Control" | "Alt" | "Meta");
    let side = if code.ends_with("Right") { 2 } else { 1 };
    json!({
        "autoRepeat": matches!(phase, Phase::Move),
        "isKeypad": code.starts_with("Numpad"),
        "location": if is_modifier { side } else { 0 },
        "type": pick(phase, [down, down, "keyUp"]),
        "key": key,
        "code": code,
        "windowsVirtualKeyCode": key_code,
        "text": text.unwrap_or_default(),
        "modifiers": modifiers,
        "commands": Vec::from_iter(command),
    })
}

//! Keys and the mouse as DevTools input, which a page cannot tell from a person's.

use pegboard_sdk::browser::Command;
use pegboard_sdk::{Failure, Result, Value, json};

pub type Point = [f64; 2];

const ALT: u8 = 1;
const CONTROL: u8 = 2;
const META: u8 = 4;
const SHIFT: u8 = 8;

/// Each key's name, its Windows key code, and other names for it.
const KEYS: &[(&str, u32, &[&str])] = &[
    ("Backspace", 8, &[]),
    ("Tab", 9, &[]),
    ("Enter", 13, &["return", "\n"]),
    ("Shift", 16, &[]),
    ("Control", 17, &["ctrl", "controlormeta"]),
    ("Alt", 18, &["option"]),
    ("Escape", 27, &["esc"]),
    ("Space", 32, &[" "]),
    ("PageUp", 33, &[]),
    ("PageDown", 34, &[]),
    ("End", 35, &[]),
    ("Home", 36, &[]),
    ("ArrowLeft", 37, &["left"]),
    ("ArrowUp", 38, &["up"]),
    ("ArrowRight", 39, &["right"]),
    ("ArrowDown", 40, &["down"]),
    ("Insert", 45, &[]),
    ("Delete", 46, &["del"]),
    ("Meta", 91, &["cmd", "command"]),
];

/// The other keys of a US keyboard: what each types without Shift and with it, its code and its Windows key code.
const MARKS: &[(&str, &str, u32)] = &[
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
];
const ABOVE_DIGITS: &str = ")!@#$%^&*(";

/// The code and the Windows key code of the key that types it.
fn place_of(letter: char) -> (String, u32) {
    let upper = letter.to_ascii_uppercase();
    let digit = letter.to_digit(10).or(ABOVE_DIGITS.find(letter).map(|at| at as u32));
    match (digit, MARKS.iter().find(|(types, ..)| types.contains(letter))) {
        (Some(digit), _) => (format!("Digit{digit}"), u32::from('0') + digit),
        (_, Some(&(_, code, number))) => (code.into(), number),
        _ if upper.is_ascii_uppercase() => (format!("Key{upper}"), upper.into()),
        _ => (String::new(), 0),
    }
}

fn named(name: &str) -> Option<(&'static str, u32)> {
    let name = name.to_lowercase();
    let found =
        KEYS.iter().find(|(own, _, others)| own.eq_ignore_ascii_case(&name) || others.contains(&&*name));
    found.map(|&(own, code, _)| (own, code))
}

pub fn modifiers(names: &[impl AsRef<str>]) -> Result<u8> {
    names.iter().map(AsRef::as_ref).try_fold(0, |held, name| match named(name).map(|(own, _)| own) {
        Some("Alt") => Ok(held | ALT),
        Some("Control") => Ok(held | CONTROL),
        Some("Meta") => Ok(held | META),
        Some("Shift") => Ok(held | SHIFT),
        _ => Err(Failure::invalid(format!("{name:.40?} is not Alt, Control, Meta or Shift."))),
    })
}

/// A key with its modifiers, such as `Control+Shift+a` or `Control++`.
pub fn chord(text: &str, held: u8) -> Result<[Command; 2]> {
    let before_last = text.char_indices().next_back().map_or("", |(at, _)| &text[..at]);
    match before_last.rfind('+') {
        Some(at) => key(&text[at + 1..], held | modifiers(&text[..at].split('+').collect::<Vec<_>>())?),
        None => key(text, held),
    }
}

/// Down, then up.
pub fn key(name: &str, held: u8) -> Result<[Command; 2]> {
    let function = name.strip_prefix(['F', 'f']).and_then(|digits| digits.parse::<u32>().ok());
    let (key, code, number, text) = match (named(name), name.parse::<char>(), function) {
        (Some(("Enter", number)), ..) => ("Enter".into(), "Enter".into(), number, "\r".into()),
        (Some(("Space", number)), ..) => (" ".into(), "Space".into(), number, " ".into()),
        (Some((own @ ("Shift" | "Control" | "Alt" | "Meta"), number)), ..) => {
            (own.into(), format!("{own}Left"), number, String::new())
        }
        (Some((own, number)), ..) => (own.into(), own.into(), number, String::new()),
        (_, _, Some(index @ 1..=12)) => {
            (format!("F{index}"), format!("F{index}"), 111 + index, String::new())
        }
        (_, Ok(letter), _) => {
            let typed = if held & SHIFT == 0 { letter } else { letter.to_ascii_uppercase() }.to_string();
            let (code, number) = place_of(letter);
            (typed.clone(), code, number, typed)
        }
        _ => {
            let known = KEYS.iter().map(|(own, ..)| *own).collect::<Vec<_>>().join(", ");
            return Err(Failure::invalid(format!(
                "The key {name:.40?} is not one character, F1 to F12, or: {known}."
            )));
        }
    };
    let text = if held & !SHIFT == 0 { text } else { String::new() };
    let up = json!({ "type": "keyUp", "key": key, "code": code, "windowsVirtualKeyCode": number, "modifiers": held });
    let mut down = up.clone();
    down["type"] = if text.is_empty() { "rawKeyDown" } else { "keyDown" }.into();
    down["text"] = text.into();
    // On macOS this shortcut belongs to the menu bar, which a key event does not reach.
    if matches!(held, CONTROL | META) && code == "KeyA" {
        down["commands"] = json!(["selectAll"]);
    }
    Ok([down, up].map(|event| Command::new("Input.dispatchKeyEvent", event)))
}

pub fn mouse(event: &str, [x, y]: Point, mut details: Value) -> Command {
    (details["type"], details["x"], details["y"]) = (event.into(), x.into(), y.into());
    Command::new("Input.dispatchMouseEvent", details)
}

pub fn hover(point: Point) -> Command {
    mouse("mouseMoved", point, json!({}))
}

pub fn click(point: Point, button: &str, count: u8, held: u8) -> Vec<Command> {
    let presses = (1..=count).flat_map(|count| {
        let details = json!({ "button": button, "clickCount": count, "modifiers": held });
        ["mousePressed", "mouseReleased"].map(|event| mouse(event, point, details.clone()))
    });
    [hover(point)].into_iter().chain(presses).collect()
}

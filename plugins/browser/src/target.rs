//! An element as an agent names it.

use std::fmt;

use pegboard_sdk::{Failure, Result, Value, json};

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// `f3f8e12` is element 12, in the frame that is element 8, in the frame that is element 3.
    Ref {
        frames: Vec<u64>,
        number: u64,
    },
    Selector(String),
    Point([f64; 2]),
    Focus,
}

impl Target {
    pub fn given(reference: &Option<String>, selector: &Option<String>) -> Result<Option<Self>> {
        let Some(reference) = reference else { return Ok(selector.clone().map(Self::Selector)) };
        Self::parse(reference).map(Some).ok_or_else(|| {
            Failure::invalid(format!(
                "{reference:.40?} is not a ref such as e12. Take a snapshot and use its refs."
            ))
        })
    }

    /// Models copy a ref's brackets along with it, or add what other tools put before one.
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim_matches(['[', ']', '@', ' ']).trim_start_matches("ref=");
        let (frames, number) = text.split_once('e')?;
        let (positive, mut frames) =
            (|digits: &str| digits.parse().ok().filter(|&n| n > 0), frames.split('f'));
        frames.next().filter(|before| before.is_empty())?;
        Some(Self::Ref { frames: frames.map(positive).collect::<Option<_>>()?, number: positive(number)? })
    }

    pub fn frames(&self) -> &[u64] {
        if let Self::Ref { frames, .. } = self { frames } else { &[] }
    }

    /// As the script of its own frame finds it.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Ref { number, .. } => json!({ "number": number }),
            Self::Selector(selector) => json!({ "selector": selector }),
            Self::Point(point) => json!({ "point": point }),
            Self::Focus => json!({}),
        }
    }
}

/// What the refs in a frame start with.
pub fn prefix(frames: &[u64]) -> String {
    frames.iter().map(|number| format!("f{number}")).collect()
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ref { frames, number } => write!(out, "{}e{number}", prefix(frames)),
            Self::Selector(selector) => write!(out, "{selector:.200?}"),
            Self::Point([x, y]) => write!(out, "the point {x}, {y}"),
            Self::Focus => out.write_str("the focused element"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Target;

    #[test]
    fn refs_are_read_as_models_write_them() {
        for (given, read) in [("e12", "e12"), ("[e12]", "e12"), ("[ref=f3f8e12]", "f3f8e12"), ("@e1", "e1")] {
            assert_eq!(Target::parse(given).unwrap().to_string(), read);
        }
        for given in ["", "12", "e", "e0", "fe1", "3e1", "f1", "button", "e1e2"] {
            assert_eq!(Target::parse(given), None, "{given}");
        }
    }
}

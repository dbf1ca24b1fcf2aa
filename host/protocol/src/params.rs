//! Reading parameters, with errors that name the field.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::{Error, Result, check_values, wire};

wire! { closed
    /// The parameters of a method that takes none.
    #[derive(schemars::JsonSchema)]
    pub struct Nothing {}
}

pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    check_values(json)?;
    named(&mut serde_json::Deserializer::from_str(json))
}

pub fn parse_value<T: DeserializeOwned>(value: &Value) -> Result<T> {
    named(value)
}

fn named<'de, T: Deserialize<'de>>(input: impl Deserializer<'de, Error = serde_json::Error>) -> Result<T> {
    serde_path_to_error::deserialize(input).map_err(|error| {
        let (path, cause) = (error.path().to_string(), error.into_inner());
        // The path says more than a position in text that the caller's library wrote.
        let position = format!(" at line {} column {}", cause.line(), cause.column());
        let message = cause.to_string();
        if message.starts_with("recursion limit exceeded") {
            return Error::invalid("JSON may nest at most 127 levels; flatten it");
        }
        let error = Error::invalid(message.strip_suffix(&position).unwrap_or(&message));
        if path == "." { error } else { error.at(path) }
    })
}

//! What was set up in the app: a file in the state folder that only its owner can read.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use pegboard_core::disk;
use pegboard_core::text_file::{self, SETTINGS_BYTES};
use pegboard_protocol::{Error, Result};
use serde::{Deserialize, Serialize};

use super::Engine;
use crate::model::Spec;

const FILE: &str = "models.json";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Saved {
    pub models: BTreeMap<String, SavedModel>,
    /// The default agent's.
    pub engine: Option<Engine>,
    pub reviewer: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedModel {
    pub spec: Spec,
    pub key: Option<String>,
}

impl Saved {
    pub fn read(state_dir: &Path) -> Result<Self> {
        let path = state_dir.join(FILE);
        // The parser's own message could quote a key.
        let damaged = |error: serde_json::Error| {
            Error::invalid(format!(
                "it is damaged at line {}; mend it, or delete it and set up again",
                error.line()
            ))
        };
        let saved = match text_file::read_if_there(&path, SETTINGS_BYTES) {
            Ok(Some(text)) => serde_json::from_str(&text).map_err(damaged),
            Ok(None) => Ok(Self::default()),
            Err(error) => Err(Error::unavailable(error.to_string())),
        };
        saved.map_err(|error| error.at(path.display()))
    }

    /// Replaces the file whole, or not at all.
    pub async fn write(&self, state_dir: &Path) -> Result<()> {
        let (saved, folder) = (self.clone(), state_dir.to_owned());
        let write = move || disk::replace(&folder.join(FILE), &serde_json::to_vec_pretty(&saved)?);
        let written = tokio::task::spawn_blocking(write).await.map_err(io::Error::other).flatten();
        written.map_err(|cause| disk::refused(format_args!("cannot save {FILE}"), cause))
    }
}

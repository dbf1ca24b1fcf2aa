//! OpenClaw's `openclaw.json`.

use std::path::{Path, PathBuf};

use pegboard_core::text_file;
use pegboard_protocol::{Error, Result};
use serde_json::Value;

const FILE: &str = "openclaw.json";
const MAX_BYTES: usize = 4 << 20;
/// The parser has no limit on nesting, so it gets a stack on which every bracket may open another level.
const MAX_BRACKETS: usize = 10_000;
const STACK_PER_BRACKET: usize = 8 * 1024;

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Where OpenClaw keeps its state unless it is told otherwise.
pub fn default_folder() -> Option<PathBuf> {
    variable("OPENCLAW_STATE_DIR").map(Into::into).or_else(|| Some(dirs::home_dir()?.join(".openclaw")))
}

/// The folder of the retired setting, which may be anywhere. That of the plugin wins over `canvasHost.root`.
pub fn canvas_root(folder: &Path) -> Result<Option<PathBuf>> {
    let config = Config::read(folder)?;
    let settings = ["/plugins/entries/canvas/config/host/root", "/canvasHost/root"];
    let setting = settings.into_iter().find(|setting| config.settings.pointer(setting).is_some());
    setting.map_or(Ok(None), |setting| config.path(setting))
}

/// `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    text_file::read_if_there(path, MAX_BYTES)
        .map_err(|why| Error::invalid(why.to_string()).at(path.display()))
}

fn parse(text: String) -> Result<Value, String> {
    if text.matches(['[', '{']).count() > MAX_BRACKETS {
        return Err(format!("it has more than {MAX_BRACKETS} opening brackets"));
    }
    let parser = std::thread::Builder::new().stack_size(MAX_BRACKETS * STACK_PER_BRACKET);
    let parser = parser.spawn(move || json5::from_str(&text).map_err(|error| error.to_string()));
    parser.map_err(|error| error.to_string())?.join().map_err(|_| "it cannot be read")?
}

/// A value in `.env`, which ends at its closing quote or else at a comment.
fn unquoted(value: &str) -> &str {
    let between = |quote| Some(value.strip_prefix(quote)?.split_once(quote)?.0);
    let bare = value.split_once('#').map_or(value, |(before, _)| before.trim_end());
    ['"', '\'', '`'].into_iter().find_map(between).unwrap_or(bare)
}

pub struct Config {
    folder: PathBuf,
    settings: Value,
}

impl Config {
    /// Without the file, nothing is set.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let settings = read_text(&path)?.map_or(Ok(Value::Null), parse);
        let settings = settings.map_err(|why| Error::invalid(why).at(path.display()))?;
        Ok(Self { folder: folder.into(), settings })
    }

    pub fn get(&self, setting: &str) -> &Value {
        self.settings.pointer(setting).unwrap_or(&Value::Null)
    }

    /// With each `${NAME}` filled in. A reference to a secret in a variable is followed too.
    pub fn text(&self, setting: &str) -> Result<Option<String>> {
        let fill = |name: &str| {
            self.variable(name)?.ok_or_else(|| {
                let setting = setting[1..].replace('/', ".");
                Error::invalid(format!("{FILE}: {setting} needs the variable {name}, which is not set"))
            })
        };
        let value = self.get(setting);
        if let Some(name) = value["id"].as_str().filter(|_| value["source"] == "env") {
            return fill(name).map(Some);
        }
        let (mut text, mut rest) = (String::new(), value.as_str().unwrap_or_default().trim());
        while let Some((before, after)) = rest.split_once("${")
            && let Some((name, after)) = after.split_once('}')
        {
            text.extend([before, &fill(name)?]);
            rest = after;
        }
        Ok(Some(text + rest).filter(|text| !text.is_empty()))
    }

    pub fn path(&self, setting: &str) -> Result<Option<PathBuf>> {
        Ok(self.text(setting)?.map(|text| match (Path::new(&text).strip_prefix("~"), dirs::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.folder.join(text),
        }))
    }

    /// From the environment, the folder's `.env`, or the file's own `env`, as OpenClaw looks for it.
    pub fn variable(&self, name: &str) -> Result<Option<String>> {
        if let Some(value) = variable(name) {
            return Ok(Some(value));
        }
        let in_file =
            read_text(&self.folder.join(".env"))?.unwrap_or_default().lines().rev().find_map(|line| {
                let (found, value) = line.trim().trim_start_matches("export ").split_once('=')?;
                (found.trim() == name).then(|| unquoted(value.trim()).to_owned())
            });
        let env = self.get("/env");
        Ok(in_file.or_else(|| Some(env["vars"][name].as_str().or(env[name].as_str())?.into())))
    }
}

//! OpenClaw's `openclaw.json`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pegboard_protocol::{Error, Result};
use serde_json::Value;

const FILE: &str = "openclaw.json";
/// The parser has no limit of its own.
const MAX_DEPTH: usize = 256;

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

fn parse(text: &str) -> Result<Value, String> {
    let step = |depth: &mut usize, byte: u8| {
        *depth = (*depth + usize::from(b"[{".contains(&byte))).saturating_sub(b"]}".contains(&byte).into());
        Some(*depth)
    };
    if text.bytes().scan(0, step).any(|depth| depth > MAX_DEPTH) {
        return Err(format!("it nests more than {MAX_DEPTH} deep"));
    }
    json5::from_str(text).map_err(|error| error.to_string())
}

pub struct Config {
    folder: PathBuf,
    settings: Value,
}

impl Config {
    /// Without the file, nothing is set.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let failed = |why: String| Error::invalid(why).at(path.display());
        let settings = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Value::Null,
            text => parse(&text.map_err(|error| failed(error.to_string()))?).map_err(failed)?,
        };
        Ok(Self { folder: folder.into(), settings })
    }

    pub fn get(&self, setting: &str) -> &Value {
        self.settings.pointer(setting).unwrap_or(&Value::Null)
    }

    /// With each `${NAME}` filled in. A reference to a secret in a variable is followed too.
    pub fn text(&self, setting: &str) -> Result<Option<String>> {
        let fill = |name: &str| {
            self.variable(name).ok_or_else(|| {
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
    pub fn variable(&self, name: &str) -> Option<String> {
        let in_file = || {
            let text = std::fs::read_to_string(self.folder.join(".env")).ok()?;
            text.trim_start_matches('\u{feff}').lines().find_map(|line| {
                let (found, value) = line.trim().trim_start_matches("export ").split_once('=')?;
                (found.trim() == name).then(|| value.trim().trim_matches(['"', '\'']).to_owned())
            })
        };
        let env = self.get("/env");
        variable(name)
            .or_else(in_file)
            .or_else(|| Some(env["vars"][name].as_str().or(env[name].as_str())?.into()))
    }
}

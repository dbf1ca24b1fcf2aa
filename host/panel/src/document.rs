//! What the panel shows. The web view has no network: every byte that it gets is read here.

use std::io::Read;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cap_std::ambient_authority;
use cap_std::fs::Dir;
use percent_encoding::percent_decode_str;
use reqwest::blocking::Client;
use reqwest::redirect::Policy;
use url::Url;

use crate::folder::Folder;
use crate::gateway::Address;

pub const SCHEME: &str = "openclaw-canvas";
const HOSTED: &str = "/__openclaw__/canvas/";
const CAPABILITY: &str = "/__openclaw__/cap/";
/// The chart libraries that Pegboard serves in place of a CDN's.
const LIBRARIES: &str = "/app/libraries/";
const MAX_BYTES: u64 = 32 << 20;
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct File {
    pub content_type: String,
    pub bytes: Vec<u8>,
}

pub struct Document {
    /// Its address in the web view.
    pub url: Url,
    /// The session that the address names.
    pub session: Option<String>,
    page: File,
    source: Source,
}

enum Source {
    Hosted { client: Client, gateway: Address, capability: String, folder: String },
    Local(Dir),
}

impl Document {
    /// `surface` gets a fresh scoped URL from the gateway.
    pub fn open(
        target: &str,
        folder: &Folder,
        gateway: &Address,
        surface: impl FnOnce() -> Result<String>,
    ) -> Result<Self> {
        let (url, session, source) = if target.starts_with(HOSTED) {
            let url = Url::parse(&format!("{SCHEME}://gateway{target}"))?;
            ensure!(url.path().starts_with(HOSTED), "{target} leads out of {HOSTED}");
            let source = Source::hosted(gateway, &surface()?, url.path())?;
            (url, None, source)
        } else {
            let (url, session) = local_address(target)?;
            let path = folder.path("canvas").join(&session);
            let root = Dir::open_ambient_dir(&path, ambient_authority()).with_context(|| {
                format!("the session {session} has no folder in the panel's canvas folder")
            })?;
            (url, Some(session), Source::Local(root))
        };
        let page = source.read(url.path()).with_context(|| format!("cannot show {target}"))?;
        Ok(Self { url, session, page, source })
    }

    /// Answers a request of the web view. The page is kept, so it outlives the scoped URL.
    pub fn read(&self, url: &str) -> Result<File> {
        let url = Url::parse(url)?;
        ensure!(url.authority().eq_ignore_ascii_case(self.url.authority()), "it is not this document's");
        if url.path() == self.url.path() { Ok(self.page.clone()) } else { self.source.read(url.path()) }
    }
}

fn local_address(target: &str) -> Result<(Url, String)> {
    let Some(rest) = target.strip_prefix(SCHEME).and_then(|rest| rest.strip_prefix("://")) else {
        bail!("the panel shows only a path under {HOSTED}, or {SCHEME}://SESSION/PATH");
    };
    let (session, path) = rest.split_once('/').unwrap_or((rest, ""));
    ensure!(
        !session.is_empty() && session.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it)),
        "a session's name in {SCHEME}:// has only letters, digits, - and _"
    );
    // Parsing would drop such steps, and so show another file than the one asked for.
    relative_path(path.split(['?', '#']).next().unwrap_or_default())?;
    Ok((Url::parse(&format!("{SCHEME}://{session}/{path}"))?, session.into()))
}

fn relative_path(encoded: &str) -> Result<String> {
    let path = percent_decode_str(encoded).decode_utf8()?;
    ensure!(!path.split(['/', '\\']).any(|step| step == ".."), "the path leads out of its folder");
    Ok(path.trim_start_matches('/').into())
}

impl Source {
    /// Only the scoped URL's end is used: behind a proxy or a tunnel, the gateway may not know its own address.
    fn hosted(gateway: &Address, surface: &str, page: &str) -> Result<Self> {
        let (_, token) = surface.rsplit_once(CAPABILITY).context("the gateway's scoped URL has no token")?;
        Ok(Self::Hosted {
            client: Client::builder().no_proxy().redirect(Policy::none()).build()?,
            gateway: gateway.clone(),
            capability: format!("{CAPABILITY}{}", token.trim_end_matches('/')),
            folder: page.trim_end_matches(|it| it != '/').into(),
        })
    }

    fn read(&self, path: &str) -> Result<File> {
        let relative = relative_path(path)?;
        match self {
            Self::Local(root) => read_local(root, &relative),
            Self::Hosted { client, gateway, capability, folder } if path.starts_with(folder) => {
                fetch(client, &format!("{gateway}{capability}{path}"))
            }
            Self::Hosted { client, gateway, .. } => {
                let (_, library) = path.split_once(LIBRARIES).context("it is not this document's")?;
                fetch(client, &format!("{gateway}{LIBRARIES}{library}"))
            }
        }
    }
}

fn read_local(root: &Dir, path: &str) -> Result<File> {
    let mut path = std::path::Path::new(".").join(path);
    if root.is_dir(&path) {
        path.push("index.html");
    }
    // Opening a named pipe would wait for ever.
    ensure!(root.metadata(&path)?.is_file(), "it is not a file");
    let kind = mime_guess::from_path(&path).first_or_octet_stream();
    let charset = if kind.type_() == "text" { "; charset=utf-8" } else { "" };
    Ok(File { content_type: format!("{kind}{charset}"), bytes: read_bounded(root.open(&path)?)? })
}

fn fetch(client: &Client, url: &str) -> Result<File> {
    // The URL holds a secret, and an error is shown.
    let response = client.get(url).timeout(PATIENCE).send().map_err(reqwest::Error::without_url)?;
    ensure!(response.status().is_success(), "the gateway answered {}", response.status());
    let content_type = response.headers().get("content-type").and_then(|value| value.to_str().ok());
    Ok(File {
        content_type: content_type.unwrap_or("application/octet-stream").into(),
        bytes: read_bounded(response)?,
    })
}

fn read_bounded(reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than {} MiB", MAX_BYTES >> 20);
    Ok(bytes)
}

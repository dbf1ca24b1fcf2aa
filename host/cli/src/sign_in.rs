//! `pegboard dashboard`: a link that signs a browser in, once.

use std::io::Write;
use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Context, Result};
use pegboard_core::session::SessionKey;
use pegboard_protocol::access::SignInCode;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::client::Client;
use crate::settings::Settings;

const PATH_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(clap::Args)]
pub struct Args {
    /// Only print the link
    #[arg(long)]
    no_open: bool,
    /// Open this session's board, creating the session if need be
    #[arg(long, value_name = "KEY")]
    session: Option<String>,
}

pub async fn run(args: Args, settings: &Settings) -> Result<()> {
    let session = args.session.map(|key| SessionKey::parse(&key, None)).transpose()?;
    let mut client = Client::connect(settings).await?;
    let code = client.call("auth.link.create", &json!({})).await?;
    if let Some(key) = &session {
        client.call::<Value>("sessions.create", &json!({ "key": key.as_str() })).await?;
    }
    let link = link(settings.address(), session.as_ref(), &code);
    println!("{link}");
    if !args.no_open {
        open(&link, &settings.state_dir).context("no browser could be opened; open the link yourself")?;
    }
    Ok(())
}

/// Every user of the machine can read a command line, so the browser is given a private file that leads to the link.
pub fn open(link: &str, state_dir: &Path) -> Result<()> {
    // A temporary file has mode 0600. A link holds nothing that HTML would need escaped.
    let mut page = tempfile::NamedTempFile::new_in(state_dir)?;
    writeln!(page, r#"<!doctype html><meta http-equiv="refresh" content="0;url={link}">"#)?;
    writeln!(page, r#"<title>Pegboard</title><a href="{link}">Open Pegboard</a>"#)?;
    let path = std::path::absolute(state_dir.join(crate::state::SIGN_IN_PAGE))?;
    page.persist(&path)?;
    Ok(open::that_detached(path)?)
}

/// The code is in the fragment, which browsers send to nobody and proxies never log.
pub fn link(
    address: SocketAddr,
    session: Option<&SessionKey>,
    SignInCode { code, .. }: &SignInCode,
) -> String {
    let path =
        session.map_or(String::new(), |key| format!("s/{}", utf8_percent_encode(key.as_str(), PATH_SEGMENT)));
    format!("http://{address}/{path}#code={code}")
}

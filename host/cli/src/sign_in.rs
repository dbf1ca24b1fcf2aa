//! `pegboard dashboard`: a link that signs a browser in, once.

use std::io::{IsTerminal, stdout};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use pegboard_core::disk;
use pegboard_core::session::SessionKey;
use pegboard_ops::{is_loopback, link_base};
use pegboard_protocol::access::{CreateLink, SignInCode};
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use reqwest::Url;
use serde_json::{Value, json};

use crate::client::Client;
use crate::settings::Settings;
use crate::state;

#[derive(clap::Args)]
pub struct Args {
    /// Only print the link
    #[arg(long)]
    no_open: bool,
    /// Open this session's board, creating the session if need be
    #[arg(long, value_name = "KEY")]
    session: Option<String>,
    /// Print the link as a QR code, for a phone
    #[arg(long)]
    qr: bool,
    /// The address at which the other device reaches the gateway [default: the proxy's]
    #[arg(long, value_parser = link_base)]
    url: Option<Url>,
    /// Sign in as the person who has this token, instead of as yourself
    #[arg(long = "as", value_name = "NAME")]
    person: Option<String>,
}

pub async fn run(args: Args, settings: &Settings) -> Result<()> {
    let session = args.session.map(|key| SessionKey::parse(&key, None)).transpose()?;
    let is_for_elsewhere = args.qr || args.url.is_some();
    let served = state::served(&settings.state_dir).filter(|served| served.address.port() == settings.port);
    let proxy =
        served.and_then(|served| served.proxy).map(|proxy| link_base(&proxy.to_string())).transpose()?;
    let outside = args.url.or(proxy);
    ensure!(
        !args.qr || outside.as_ref().is_some_and(|url| !is_loopback(url)),
        "the only known address of the gateway is on this machine, where a phone cannot reach it. \
         Serve it over HTTPS and give its address as --url, or put a proxy in front and set behind_proxy"
    );
    let mut client = Client::connect(settings).await?;
    let is_for_another = args.person.is_some();
    let code = client.call("auth.link.create", &CreateLink { token: args.person, url: None }).await?;
    if let Some(key) = &session {
        client.call::<Value>("sessions.create", &json!({ "key": key.as_str() })).await?;
    }
    let nearby = link(&format!("http://{}", settings.address()), session.as_ref(), &code);
    if !is_for_elsewhere {
        println!("{nearby}");
    }
    if let Some(outside) = outside.map(|url| link(url.as_str(), session.as_ref(), &code)) {
        if args.qr {
            print_qr(&outside)?;
        }
        println!("{outside}");
    }
    if !(args.no_open || is_for_elsewhere || is_for_another) {
        open(&nearby, &settings.state_dir).context("no browser could be opened; open the link yourself")?;
    }
    Ok(())
}

fn print_qr(link: &str) -> Result<()> {
    // Black on white whatever the terminal's own colours, since not every phone reads the reverse.
    let (start, end) = if stdout().is_terminal() { ("\x1b[30;107m", "\x1b[0m") } else { ("", "") };
    for line in QrCode::new(link)?.render::<Dense1x2>().build().lines() {
        println!("{start}{line}{end}");
    }
    Ok(())
}

/// Every user of the machine can read a command line, so the browser is given a private file that leads to the link.
pub fn open(link: &str, state_dir: &Path) -> Result<()> {
    // A link holds nothing that HTML would need escaped.
    let page = format!(
        r#"<!doctype html><meta http-equiv="refresh" content="0;url={link}">
<title>Pegboard</title><a href="{link}">Open Pegboard</a>
"#
    );
    let path = std::path::absolute(state_dir.join(state::SIGN_IN_PAGE))?;
    disk::replace(&path, page.as_bytes()).map_err(|cause| disk::unusable(&path, cause))?;
    Ok(open::that_detached(path)?)
}

/// The code is in the fragment, which browsers send to nobody and proxies never log.
pub fn link(base: &str, session: Option<&SessionKey>, SignInCode { code, .. }: &SignInCode) -> String {
    let path = session.map_or(String::new(), |key| format!("s/{}", key.path_segment()));
    format!("{}/{path}#code={code}", base.trim_end_matches('/'))
}

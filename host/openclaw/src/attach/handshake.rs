//! Getting in to OpenClaw, with its token, a device's signature, or both.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ed25519_dalek::{Signer, SigningKey};
use pegboard_ops::VERSION;
use pegboard_ops::sources::Dial;
use pegboard_protocol::frame::PROTOCOL;
use pegboard_protocol::{Error, ErrorCode, Result, require};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::{Host, Url};

use super::Occupant;
use super::link::{Events, Link};
use crate::json::Fields;

/// Stopping a run that another client began, and resetting a session, take an administrator there.
pub const ALL_SCOPES: &[&str] = &["operator.read", "operator.write", "operator.admin"];
pub const WRITER_SCOPES: &[&str] = &["operator.read", "operator.write"];

/// Its client ids are a closed set. This pair is the one for programs.
const CLIENT: &str = "gateway-client";
const MODE: &str = "backend";

/// Takes `ws://`, `wss://`, the address of its web page, or just a host and port.
pub fn address(text: &str) -> Result<Url> {
    let text = match text.trim().split_once("://") {
        Some(("http", rest)) => format!("ws://{rest}"),
        Some(("https", rest)) => format!("wss://{rest}"),
        Some(_) => text.trim().into(),
        None => format!("ws://{}", text.trim()),
    };
    let url = Url::parse(&text).ok().filter(|url| ["ws", "wss"].contains(&url.scheme()));
    let url = url.ok_or_else(|| {
        Error::invalid("give an address such as ws://127.0.0.1:18789 or wss://claw.example.com")
    })?;
    require!(
        url.username().is_empty()
            && url.password().is_none()
            && url.query().is_none()
            && url.fragment().is_none(),
        "the address is shown to every reader, so leave out what follows ? or # and any password; put the token in OPENCLAW_TOKEN"
    );
    Ok(url)
}

pub fn is_on_this_machine(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// An error with the code `NotPaired` means that someone there has yet to approve this device.
pub async fn connect(dial: &Dial, scopes: &[&str]) -> Result<(Link, Events)> {
    let (to, url) = (&dial.to, address(&dial.to.url)?);
    let secret = match &to.device_key {
        Some(text) => BASE64_URL_SAFE_NO_PAD.decode(text).ok().and_then(|bytes| bytes.try_into().ok()),
        None => Some(Sha256::digest(&dial.own_secret).into()),
    };
    let key = SigningKey::from_bytes(
        &secret.ok_or_else(|| Error::invalid("deviceKey: give 32 bytes in base64url"))?,
    );
    let (shared, of_device) = (to.token.as_deref(), to.device_token.as_deref());
    // On its own machine OpenClaw needs no device, which leaves nothing behind in its list of them.
    let is_near = is_on_this_machine(&url);
    let attempts = [
        (is_near && to.device_key.is_none() && shared.is_some()).then_some((None, shared, false)),
        (shared.is_some() || of_device.is_none()).then_some((Some(&key), shared, false)),
        (is_near && to.device_key.is_some() && shared.is_some()).then_some((None, shared, false)),
        of_device.is_some().then_some((Some(&key), of_device, true)),
    ];
    let mut refusal: Option<Error> = None;
    for (key, token, is_device_token) in attempts.into_iter().flatten() {
        let held = to
            .device_scopes
            .as_ref()
            .filter(|held| is_device_token && !held.iter().any(|it| it == ALL_SCOPES[2]));
        let scopes: Vec<_> = scopes
            .iter()
            .copied()
            .filter(|it| held.is_none_or(|held| held.iter().any(|h| h == it)))
            .collect();
        let (link, events, challenge) =
            Link::open(&url, to.fingerprint.as_deref()).await.map_err(|error| error.at(&to.url))?;
        require!(
            Occupant::greeting_with(&challenge) == Occupant::OpenClaw,
            "{} is a Pegboard; give the address of an OpenClaw",
            to.url
        );
        let error = match link.call::<Value>("connect", request(key, token, &scopes, &challenge)).await {
            Ok(hello) if hello["auth"]["scopes"] != json!([]) => return Ok((link, events)),
            Ok(_) => Error::forbidden("OpenClaw let us in with no rights"),
            Err(error) if error.code == ErrorCode::Unavailable => return Err(error.at(&to.url)),
            Err(error) => explained(error),
        };
        refusal = refusal.filter(|first| first.code == ErrorCode::NotPaired).or(Some(error));
    }
    Err(refusal.unwrap_or_else(|| Error::invalid("there is no credential")).at(&to.url))
}

fn request(key: Option<&SigningKey>, token: Option<&str>, scopes: &[&str], challenge: &Value) -> Value {
    // As Node names them, so that a device that its CLI has paired is still the same device.
    let platform = match std::env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let mut request = json!({
        "minProtocol": PROTOCOL,
        "maxProtocol": PROTOCOL,
        "client": { "id": CLIENT, "mode": MODE, "version": VERSION, "platform": platform, "displayName": "Pegboard" },
        "role": "operator",
        "scopes": scopes,
        "caps": ["inline-widgets"],
    });
    if let Some(token) = token {
        request["auth"] = json!({ "token": token, "password": token });
    }
    if let Some(key) = key {
        let public = key.verifying_key().to_bytes();
        let id = hex::encode(Sha256::digest(public));
        let (nonce, at) = (
            challenge.text("nonce").unwrap_or_default(),
            challenge.time("ts").unwrap_or_else(pegboard_core::now_ms),
        );
        let (scopes, token) = (scopes.join(","), token.unwrap_or_default());
        let signature = key.sign(
            format!("v3|{id}|{CLIENT}|{MODE}|operator|{scopes}|{at}|{token}|{nonce}|{platform}|").as_bytes(),
        );
        request["device"] = json!({
            "id": id,
            "publicKey": BASE64_URL_SAFE_NO_PAD.encode(public),
            "signature": BASE64_URL_SAFE_NO_PAD.encode(signature.to_bytes()),
            "signedAt": at,
            "nonce": nonce,
        });
    }
    request
}

fn explained(error: Error) -> Error {
    if error.detail_code() != Some("PAIRING_REQUIRED") {
        return Error::forbidden(format!(
            "{error}. Put its token in OPENCLAW_TOKEN, and run `pegboard attach` again"
        ));
    }
    // It goes into a command that a person will paste.
    let is_plain = |id: &&str| id.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
    let id = error
        .details
        .as_ref()
        .and_then(|details| details.text("requestId"))
        .filter(is_plain)
        .unwrap_or("--latest");
    Error::new(
        ErrorCode::NotPaired,
        format!("it is waiting for approval. On its machine, run `openclaw devices approve {id}`"),
    )
}

//! Finds OpenClaw's address and credentials in its state folder, and decides which may go to the address asked for.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ed25519_dalek::SigningKey;
use ed25519_dalek::pkcs8::DecodePrivateKey;
use pegboard_protocol::sources::AttachSource;
use pegboard_protocol::{Error, Result, require};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::Value;

use super::handshake::{address, is_on_this_machine};
use super::tls;
use crate::config::{Config, default_folder, variable};
use crate::database::Database;
use crate::json::{self, Fields};

const DEFAULT_PORT: u64 = 18789;

/// What a person asked for.
pub struct Wanted {
    pub name: Option<String>,
    pub url: Option<String>,
    /// Naming the folder says that its credentials are meant for the address.
    pub folder: Option<PathBuf>,
    pub fingerprint: Option<String>,
}

/// Returns the request, and what its author should be told.
pub fn discover(wanted: Wanted) -> Result<(AttachSource, Vec<String>)> {
    let folder = wanted.folder.clone().or_else(default_folder).unwrap_or_default();
    require!(wanted.folder.is_none() || folder.is_dir(), "there is no folder {}", folder.display());
    let config = Config::read(&folder)?;
    let remote = config.text("/gateway/remote/url").ok().flatten().and_then(|url| address(&url).ok());
    let url = match (&wanted.url, &remote) {
        (Some(url), _) => address(url)?,
        (None, Some(remote)) if config.get("/gateway/mode") == "remote" => remote.clone(),
        (None, _) => address(&local_address(&config)?)?,
    };
    require!(
        wanted.fingerprint.is_none() || url.scheme() == "wss",
        "{url} has no certificate to check, and the token would go unencrypted; give a wss:// address with --fingerprint"
    );
    let is_its_remote = remote.is_some_and(|remote| remote.origin() == url.origin());
    let is_meant = is_its_remote || is_on_this_machine(&url) || wanted.folder.is_some();
    let mut request = AttachSource {
        name: wanted.name,
        url: url.as_str().trim_end_matches('/').into(),
        token: variable("OPENCLAW_TOKEN"),
        fingerprint: wanted.fingerprint,
        ..AttachSource::default()
    };
    let mut warnings = Vec::new();
    if is_meant {
        if request.token.is_none() {
            request.token = token(&config, if is_its_remote { "remote" } else { "auth" })?;
        }
        request.fingerprint = request.fingerprint.or_else(|| fingerprint(&config, &folder, is_its_remote));
        let found = add_device(&mut request, &folder);
        warnings.extend(found.err().map(|error| format!("Its device identity was not used: {error}")));
    }
    require!(
        is_meant || request.token.is_some(),
        "{} is another machine, so nothing in {} is sent to it. Put its token in OPENCLAW_TOKEN, or name the folder that is meant for it with --from",
        request.url,
        folder.display()
    );
    if url.scheme() == "ws" && !is_on_this_machine(&url) {
        warnings.push(
            "ws:// sends the token unencrypted. Outside a private network, use wss:// or a tunnel.".into(),
        );
    }
    Ok((request, warnings))
}

fn local_address(config: &Config) -> Result<String> {
    let port = config.variable("OPENCLAW_GATEWAY_PORT")?.and_then(|port| port.parse().ok());
    let port = port.or(config.get("/gateway/port").as_u64()).unwrap_or(DEFAULT_PORT);
    let has_tls =
        config.get("/gateway/tls/enabled") == true || variable("GW_WSS").is_some_and(|it| it == "true");
    Ok(format!("{}://127.0.0.1:{port}", if has_tls { "wss" } else { "ws" }))
}

fn token(config: &Config, section: &str) -> Result<Option<String>> {
    let has_password = config.get("/gateway/auth/mode") == "password";
    for kind in if has_password { ["password", "token"] } else { ["token", "password"] } {
        let in_variable = config.variable(&format!("OPENCLAW_GATEWAY_{}", kind.to_uppercase()))?;
        if let Some(secret) = config.text(&format!("/gateway/{section}/{kind}"))?.or(in_variable) {
            return Ok(Some(secret));
        }
    }
    Ok(None)
}

/// That of the certificate which OpenClaw itself would trust.
fn fingerprint(config: &Config, folder: &Path, is_its_remote: bool) -> Option<String> {
    if is_its_remote {
        return config.text("/gateway/remote/tlsFingerprint").ok()?;
    }
    let path =
        config.path("/gateway/tls/certPath").ok()?.unwrap_or(folder.join("gateway/tls/gateway-cert.pem"));
    Some(tls::fingerprint(&CertificateDer::from_pem_file(path).ok()?))
}

fn add_device(request: &mut AttachSource, folder: &Path) -> Result<()> {
    let found =
        device_in_database(folder)?.map_or_else(|| device_in_files(folder), |found| Ok(Some(found)))?;
    let Some((key, mut token)) = found else { return Ok(()) };
    let raw =
        || BASE64_URL_SAFE_NO_PAD.decode(key.trim_end_matches('=').replace('+', "-").replace('/', "_")).ok();
    let secret = SigningKey::from_pkcs8_pem(key.trim()).map(|key| key.to_bytes().to_vec()).ok().or_else(raw);
    let secret =
        secret.filter(|bytes| bytes.len() >= 32).ok_or_else(|| Error::invalid("it has no Ed25519 key"))?;
    request.device_key = Some(BASE64_URL_SAFE_NO_PAD.encode(&secret[..32]));
    (request.device_token, request.device_scopes) = (token.take_text("token"), token.word("scopes"));
    Ok(())
}

/// The private key, and the operator's `{token, scopes}`.
type Device = Option<(String, Value)>;

fn device_in_database(folder: &Path) -> Result<Device> {
    let path = folder.join("state/openclaw.sqlite");
    let read = || {
        let db = Database::open(&path)?;
        let identity = db.select(
            "device_id, private_key_pem",
            "device_identities",
            "WHERE identity_key = 'primary'",
            [],
        );
        let Some((id, key)): Option<(String, String)> = identity?.pop() else { return Ok(None) };
        let columns = "json_object('token', token, 'scopes', json(scopes_json))";
        let token: Option<(String,)> = db
            .select(columns, "device_auth_tokens", "WHERE device_id = ? AND role = 'operator'", [id])?
            .pop();
        Ok(Some((key, token.and_then(|(text,)| json::parse(&text).ok()).unwrap_or_default())))
    };
    if path.is_file() { read().map_err(|error: Error| error.at(path.display())) } else { Ok(None) }
}

fn device_in_files(folder: &Path) -> Result<Device> {
    let read = |name: &str| {
        let path = folder.join("identity").join(name);
        let text = crate::config::read_text(&path)?.unwrap_or("null".into());
        json::parse::<Value>(&text).map_err(|error| Error::invalid(error.to_string()).at(path.display()))
    };
    let (device, auth) = (read("device.json")?, read("device-auth.json")?);
    let key = device.text("privateKeyPem").or(device.text("privateKey"));
    Ok(key.map(|key| (key.into(), auth["tokens"]["operator"].clone())))
}

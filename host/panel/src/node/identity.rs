//! The panel's key, and the token that each gateway gave it.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use ed25519_dalek::{Signer, SigningKey};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::folder::Folder;
use crate::gateway::Address;

const FILE: &str = "identity.json";
const PROTOCOL: u32 = 4;
/// OpenClaw admits only the names on its own list.
const CLIENT: &str = "node-host";

#[derive(Serialize, Deserialize)]
struct Kept {
    key: String,
    /// By the gateway's address, so that none is sent another's.
    tokens: BTreeMap<String, String>,
}

pub struct Identity {
    pub id: String,
    key: SigningKey,
    kept: Kept,
    folder: Folder,
}

impl Identity {
    /// The key is made on first use.
    pub fn open(folder: Folder) -> Result<Self> {
        let mut seed = [0; 32];
        let kept = match folder.read(FILE)? {
            Some(kept) => kept,
            None => {
                getrandom::fill(&mut seed)?;
                let kept = Kept { key: hex::encode(seed), tokens: BTreeMap::new() };
                folder.write(FILE, &kept)?;
                kept
            }
        };
        hex::decode_to_slice(&kept.key, &mut seed)
            .with_context(|| format!("the key in {} is damaged", folder.path(FILE).display()))?;
        let key = SigningKey::from_bytes(&seed);
        Ok(Self { id: hex::encode(Sha256::digest(key.verifying_key().as_bytes())), key, kept, folder })
    }

    pub fn token(&self, gateway: &Address) -> Option<String> {
        self.kept.tokens.get(&gateway.to_string()).cloned()
    }

    pub fn keep_token(&mut self, gateway: &Address, token: &str) -> Result<()> {
        let old = self.kept.tokens.insert(gateway.to_string(), token.into());
        if old.as_deref() == Some(token) { Ok(()) } else { self.folder.write(FILE, &self.kept) }
    }

    /// The params of `connect`, in answer to the gateway's challenge.
    pub fn introduce(&self, name: &str, token: &str, challenge: &Value) -> Value {
        let (id, platform) = (&self.id, std::env::consts::OS);
        let (nonce, time) = (challenge["nonce"].as_str().unwrap_or_default(), &challenge["ts"]);
        let signed = format!("v3|{id}|{CLIENT}|node|node||{time}|{token}|{nonce}|{platform}|");
        json!({
            "minProtocol": PROTOCOL,
            "maxProtocol": PROTOCOL,
            "role": "node",
            "scopes": [],
            "caps": ["canvas"],
            "commands": super::commands::ALL,
            "client": {
                "id": CLIENT,
                "mode": "node",
                "version": env!("CARGO_PKG_VERSION"),
                "platform": platform,
                "displayName": name,
            },
            "auth": { "token": token },
            "device": {
                "id": id,
                "publicKey": BASE64.encode(self.key.verifying_key().as_bytes()),
                "signature": BASE64.encode(self.key.sign(signed.as_bytes()).to_bytes()),
                "signedAt": time,
                "nonce": nonce,
            },
        })
    }
}

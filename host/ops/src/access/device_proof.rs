//! Checks that a client holds the Ed25519 key of the device that it names.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ed25519_dalek::{Signature, VerifyingKey};
use pegboard_core::now_ms;
use pegboard_protocol::connect::{Connect, DeviceProof, Role};
use pegboard_protocol::{Error, Result};
use serde_json::json;
use sha2::{Digest, Sha256};

const CLOCK_SKEW_MS: u64 = 120_000;

pub fn verify(connect: &Connect, proof: &DeviceProof, challenge: &str) -> Result<()> {
    let key = decode(&proof.public_key)
        .and_then(|bytes| VerifyingKey::from_bytes(&bytes).ok())
        .ok_or_else(|| refusal("PUBLIC_KEY_INVALID", "device.publicKey must be 32 bytes in base64url"))?;
    if hex::encode(Sha256::digest(key.as_bytes())) != proof.id {
        return Err(refusal("DEVICE_ID_MISMATCH", "device.id must be the hex SHA-256 of the public key"));
    }
    match proof.nonce.as_deref() {
        None | Some("") => return Err(refusal("NONCE_REQUIRED", "device.nonce must echo the challenge")),
        Some(nonce) if nonce != challenge => {
            return Err(refusal("NONCE_MISMATCH", "device.nonce is not this connection's"));
        }
        Some(_) => {}
    }
    if now_ms().abs_diff(proof.signed_at) > CLOCK_SKEW_MS {
        return Err(refusal(
            "SIGNATURE_EXPIRED",
            "device.signedAt is too far from now; use the challenge's ts",
        ));
    }
    let is_signed =
        decode(&proof.signature).map(|bytes| Signature::from_bytes(&bytes)).is_some_and(|signature| {
            let texts = signed_texts(connect, proof, challenge);
            texts.iter().any(|text| key.verify_strict(text.as_bytes(), &signature).is_ok())
        });
    if is_signed { Ok(()) } else { Err(refusal("SIGNATURE_INVALID", "device.signature does not match")) }
}

/// The frame does not say which of the two forms it signed. MiniClaw signs its device token even when it sends another.
fn signed_texts(connect: &Connect, proof: &DeviceProof, nonce: &str) -> Vec<String> {
    let (client, auth) = (&connect.client, connect.auth.clone().unwrap_or_default());
    let first = auth.token.or(auth.device_token.clone()).or(auth.bootstrap_token).unwrap_or_default();
    let platform = client.platform.trim().to_ascii_lowercase();
    let family = client.device_family.as_deref().unwrap_or_default().trim().to_ascii_lowercase();
    let forms = |secret: String| {
        let common = [
            proof.id.as_str(),
            &client.id,
            &client.mode,
            connect.role.unwrap_or(Role::Operator).name(),
            &connect.scopes.as_deref().unwrap_or_default().join(","),
            &proof.signed_at.to_string(),
            &secret,
            nonce,
        ]
        .join("|");
        [format!("v3|{common}|{platform}|{family}"), format!("v2|{common}")]
    };
    [first].into_iter().chain(auth.device_token).flat_map(forms).collect()
}

fn decode<const N: usize>(text: &str) -> Option<[u8; N]> {
    BASE64_URL_SAFE_NO_PAD.decode(text).ok()?.try_into().ok()
}

fn refusal(code: &str, message: &str) -> Error {
    let reason = code.to_lowercase().replace('_', "-");
    Error::invalid(message).with_details(json!({ "code": format!("DEVICE_AUTH_{code}"), "reason": reason }))
}

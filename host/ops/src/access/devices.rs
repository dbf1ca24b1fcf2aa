//! Pairing devices, and the token that each then holds for a role.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use pegboard_core::audit::Entry;
use pegboard_core::devices::{self, Pairing};
use pegboard_core::{Stored, Tx, now_ms};
use pegboard_protocol::access::{Scope, TokenKind};
use pegboard_protocol::connect::{Connect, DeviceProof, Role};
use pegboard_protocol::devices::*;
use pegboard_protocol::{Error, ErrorCode, Nothing, Result, require};
use serde_json::{Value, json};

use super::handshake::unauthorized;
use super::keyring::{Credential, DEVICE_PREFIX, token};
use crate::audit::scopes_in_words;
use crate::hub::Audience;
use crate::{Caller, Ops};

pub const REQUEST_LIFETIME_MS: i64 = 5 * 60_000;
const MAX_REQUESTS: usize = 64;
const PAIRERS: Audience = Audience::Holders(Scope::Pairing);

#[derive(Default)]
pub struct Requests(Mutex<Vec<PairingRequest>>);

impl Requests {
    pub fn current(&self) -> MutexGuard<'_, Vec<PairingRequest>> {
        let mut requests = self.0.lock();
        requests.retain(|request| (now_ms() - request.ts).abs() < REQUEST_LIFETIME_MS);
        requests
    }

    pub fn find(&self, id: &str) -> Result<PairingRequest> {
        let found = self.current().iter().find(|request| request.request_id == id).cloned();
        found.ok_or_else(|| {
            Error::invalid("requestId: no such request is waiting; one lapses after 5 minutes")
        })
    }
}

fn token_name(device_id: &str, role: Role) -> String {
    format!("{DEVICE_PREFIX}{device_id}:{}", role.name())
}

pub fn is_paired_node(ops: &Ops, device_id: &str) -> bool {
    ops.keyring.by_name(&token_name(device_id, Role::Node)).is_some()
}

/// Returns the device's credential, with its secret if the caller holds all that the secret would open.
pub async fn admit(
    ops: &Arc<Ops>,
    caller: &Caller,
    connect: &Connect,
    proof: &DeviceProof,
    is_local: bool,
) -> Result<(Arc<Credential>, Option<String>)> {
    let name = token_name(&proof.id, caller.role);
    if caller.credential.is_device() && caller.credential.token.name != name {
        let message = "unauthorized: that token belongs to another device or role";
        return Err(unauthorized("AUTH_TOKEN_MISMATCH", "token_mismatch", message));
    }
    let held = ops.keyring.by_name(&name);
    let covers =
        |held: &Arc<Credential>| caller.scopes.iter().all(|scope| scope.is_met_by(&held.token.scopes));
    if !held.as_ref().is_some_and(covers) {
        let request = request_for(caller, connect, proof, held.as_deref());
        if !(is_local && caller.credential.is_operators_own()) {
            return Err(ask_an_operator(ops, request));
        }
        let entry = Entry::new(
            caller,
            "device.automatic",
            format!("Paired, on this machine, {}", in_words(&request)),
        );
        ops.write(move |ops, tx| pair(ops, tx, request, entry)).await?;
    }
    let device =
        ops.keyring.by_name(&name).ok_or_else(|| Error::forbidden("this device has been removed"))?;
    let secret = ops.keyring.derive_secret(&device.token);
    let may_have = device.token.scopes.iter().all(|scope| scope.is_met_by(&caller.credential.token.scopes));
    // It no longer matches once the operator's token has changed. The device's own copy still works.
    let secret = (may_have && ops.keyring.by_secret(&secret).is_some()).then_some(secret);
    Ok((device, secret))
}

fn request_for(
    caller: &Caller,
    connect: &Connect,
    proof: &DeviceProof,
    held: Option<&Credential>,
) -> PairingRequest {
    let short = |text: &String| text.chars().take(80).collect::<String>();
    let had = held.map_or(&[][..], |held| &held.token.scopes);
    PairingRequest {
        request_id: uuid::Uuid::new_v4().to_string(),
        device_id: proof.id.clone(),
        public_key: proof.public_key.clone(),
        display_name: connect.client.display_name.as_ref().map(short),
        platform: short(&connect.client.platform),
        client_id: short(&connect.client.id),
        client_mode: short(&connect.client.mode),
        role: caller.role,
        roles: vec![caller.role],
        scopes: Scope::ALL
            .into_iter()
            .filter(|scope| caller.scopes.contains(scope) || had.contains(scope))
            .collect(),
        silent: false,
        is_repair: held.is_some(),
        ts: now_ms(),
    }
}

/// A device that asks again for the same keeps its request. One that asks for more gets a new one to approve.
fn ask_an_operator(ops: &Ops, new: PairingRequest) -> Error {
    let mut requests = ops.pairing_requests.current();
    let is_same_device = |old: &PairingRequest| old.device_id == new.device_id && old.role == new.role;
    let request = match requests.iter().find(|old| is_same_device(old) && old.scopes == new.scopes) {
        Some(old) => old.clone(),
        None => {
            requests.retain(|old| !is_same_device(old));
            requests.truncate(MAX_REQUESTS - 1);
            requests.insert(0, new.clone());
            ops.hub.emit(PAIRERS, "device.pair.requested", &new);
            ops.inbox_changed();
            new
        }
    };
    let id = &request.request_id;
    let message = format!(
        "pairing required: an operator must approve it in the inbox, or run `pegboard approvals allow {id}`"
    );
    Error::new(ErrorCode::NotPaired, message).with_details(json!({
        "code": "PAIRING_REQUIRED",
        "reason": if request.is_repair { "scope-upgrade" } else { "not-paired" },
        "requestId": id,
        "deviceId": request.device_id,
        "requestedRole": request.role,
        "requestedScopes": request.scopes,
    }))
}

fn in_words(request: &PairingRequest) -> String {
    let (name, role) = (request.display_name.as_ref().unwrap_or(&request.client_id), request.role.name());
    format!(
        "the device {name:?} ({}) as {role}, with {}",
        request.device_id,
        scopes_in_words(&request.scopes)
    )
}

fn pair(ops: &Arc<Ops>, tx: &mut Tx, request: PairingRequest, entry: Entry) -> Stored<String> {
    entry.save(tx)?;
    let PairingRequest { device_id, role, scopes, public_key, display_name, platform, .. } = request;
    let pairing =
        Pairing { device_id, role, scopes, public_key, display_name, platform, approved_at: now_ms() };
    replace_token(ops, tx, &pairing)
}

/// Returns the new secret.
fn replace_token(ops: &Arc<Ops>, tx: &mut Tx, pairing: &Pairing) -> Stored<String> {
    devices::save(tx, pairing)?;
    let mut token =
        token(token_name(&pairing.device_id, pairing.role), TokenKind::Operator, pairing.scopes.clone());
    // The time goes into the secret, which must differ from the last.
    if let Some(old) = ops.keyring.by_name(&token.name) {
        token.created_at = token.created_at.max(old.token.created_at + 1);
    }
    let secret = ops.keyring.derive_secret(&token);
    ops.withdraw(tx, &token.name)?;
    ops.issue(tx, token, &secret)?;
    Ok(secret)
}

pub async fn list(ops: &Arc<Ops>, _: &Caller, _: Nothing) -> Result<DeviceList> {
    let pending = ops.pairing_requests.current().clone();
    Ok(DeviceList { pending, paired: paired(ops, None).await? })
}

async fn paired(ops: &Ops, device_id: Option<String>) -> Result<Vec<PairedDevice>> {
    let pairings = ops.store.read(move |db| devices::list(db, device_id.as_deref())).await?;
    let describe = |pairings: &[Pairing]| {
        let Pairing { device_id, public_key, display_name, platform, approved_at, .. } = pairings[0].clone();
        let held = |pairing: &Pairing| {
            Some((pairing.role, ops.keyring.by_name(&token_name(&device_id, pairing.role))?))
        };
        let held: Vec<_> = pairings.iter().filter_map(held).collect();
        let is_this = |device: &Arc<Credential>| held.iter().any(|(_, held)| held.id == device.id);
        PairedDevice {
            roles: pairings.iter().map(|pairing| pairing.role).collect(),
            scopes: pairings.iter().flat_map(|pairing| pairing.scopes.clone()).collect(),
            connected: ops.hub.any(|caller| caller.device.as_ref().is_some_and(is_this)),
            tokens: (held.iter().map(|(role, held)| (*role, held.token.clone())))
                .map(|(role, token)| DeviceToken {
                    role,
                    scopes: token.scopes,
                    created_at_ms: token.created_at,
                })
                .collect(),
            approved_at_ms: approved_at,
            device_id,
            public_key,
            display_name,
            platform,
        }
    };
    Ok(pairings.chunk_by(|a, b| a.device_id == b.device_id).map(describe).collect())
}

/// Nobody hands out, or takes away, more than they hold.
fn require_all(caller: &Caller, scopes: &[Scope]) -> Result<()> {
    scopes.iter().try_for_each(|&scope| caller.require(scope))
}

pub async fn approve(ops: &Arc<Ops>, caller: &Caller, PairingId { request_id }: PairingId) -> Result<Value> {
    let request = ops.pairing_requests.find(&request_id)?;
    require_all(caller, &request.scopes)?;
    let approved = request.clone();
    let entry = Entry::new(caller, "device.approved", format!("Approved {}", in_words(&request)));
    ops.write(move |ops, tx| pair(ops, tx, approved, entry)).await?;
    resolve(ops, &request, "approved");
    Ok(json!({ "requestId": request_id, "device": paired(ops, Some(request.device_id)).await?.pop() }))
}

pub async fn reject(ops: &Arc<Ops>, caller: &Caller, PairingId { request_id }: PairingId) -> Result<Value> {
    let request = ops.pairing_requests.find(&request_id)?;
    resolve(ops, &request, "rejected");
    ops.audit(Entry::new(caller, "device.rejected", format!("Rejected {}", in_words(&request)))).await?;
    Ok(json!({ "requestId": request_id, "deviceId": request.device_id }))
}

fn resolve(ops: &Ops, request: &PairingRequest, decision: &str) {
    let PairingRequest { request_id, device_id, .. } = request;
    ops.pairing_requests.current().retain(|waiting| waiting.request_id != *request_id);
    let event =
        json!({ "requestId": request_id, "deviceId": device_id, "decision": decision, "ts": now_ms() });
    ops.hub.emit(PAIRERS, "device.pair.resolved", &event);
    ops.inbox_changed();
}

pub async fn remove(ops: &Arc<Ops>, caller: &Caller, DeviceId { device_id }: DeviceId) -> Result<Value> {
    let caller = caller.clone();
    ops.write(move |ops, tx| {
        let pairings = devices::list(tx, Some(&device_id))?;
        require!(!pairings.is_empty(), "deviceId: no such device is paired");
        for pairing in pairings {
            require_all(&caller, &pairing.scopes)?;
            unpair(ops, tx, &device_id, pairing.role)?;
        }
        Entry::new(&caller, "device.removed", format!("Removed the device {device_id}")).save(tx)?;
        Ok(json!({ "deviceId": device_id }))
    })
    .await
}

/// Returns whether it was paired for the role. A node's approvals go with its pairing.
pub fn unpair(ops: &Arc<Ops>, tx: &mut Tx, device_id: &str, role: Role) -> Stored<bool> {
    ops.withdraw(tx, &token_name(device_id, role))?;
    if role == Role::Node {
        pegboard_core::nodes::remove(tx, device_id)?;
    }
    let ops = ops.clone();
    tx.after_commit(move || {
        ops.inbox_changed();
        ops.nodes_changed();
    });
    devices::remove(tx, device_id, role)
}

fn pairing_of(tx: &Tx, caller: &Caller, request: &DeviceRole) -> Stored<Pairing> {
    let pairing = devices::find(tx, &request.device_id, request.role)?;
    let pairing =
        pairing.ok_or_else(|| Error::invalid("deviceId: no such device is paired for that role"))?;
    require_all(caller, &pairing.scopes)?;
    Ok(pairing)
}

pub async fn rotate_token(ops: &Arc<Ops>, caller: &Caller, request: DeviceRole) -> Result<Value> {
    let caller = caller.clone();
    ops.write(move |ops, tx| {
        let mut pairing = pairing_of(tx, &caller, &request)?;
        if let Some(scopes) = request.scopes {
            let narrows = scopes.iter().all(|scope| scope.is_met_by(&pairing.scopes));
            require!(narrows, "scopes: rotating cannot widen what was approved; pair the device again");
            pairing.scopes = scopes;
        }
        let token = replace_token(ops, tx, &pairing)?;
        let Pairing { device_id, role, scopes, .. } = pairing;
        let text = format!("Made a new token for {}, with {}", token_name(&device_id, role), scopes_in_words(&scopes));
        Entry::new(&caller, "token.created", text).save(tx)?;
        Ok(json!({ "deviceId": device_id, "role": role, "token": token, "scopes": scopes, "rotatedAtMs": now_ms() }))
    })
    .await
}

pub async fn revoke_token(ops: &Arc<Ops>, caller: &Caller, request: DeviceRole) -> Result<Value> {
    let caller = caller.clone();
    ops.write(move |ops, tx| {
        let Pairing { device_id, role, .. } = pairing_of(tx, &caller, &request)?;
        let name = token_name(&device_id, role);
        ops.withdraw(tx, &name)?;
        Entry::new(&caller, "token.revoked", format!("Revoked the token {name}")).save(tx)?;
        Ok(json!({ "deviceId": device_id, "role": role, "revokedAtMs": now_ms() }))
    })
    .await
}

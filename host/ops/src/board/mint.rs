//! Writing and reading tickets.
//!
//! Nothing is stored. A ticket is its claims and their HMAC, under a key that lasts until the gateway stops.

use std::time::Instant;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use pegboard_core::credentials::random_bytes;
use sha2::Sha256;

pub const LIFETIME_SECONDS: u32 = 20 * 60;

/// The board, the viewer's credential and its device's, the time of expiry, and the board's revision at the widget's put.
const CLAIMS: usize = 8 + 4 + 4 + 4 + 4;
const TAG: usize = 16;

pub struct Mint {
    key: Hmac<Sha256>,
    epoch: Instant,
}

impl Default for Mint {
    fn default() -> Self {
        Self {
            key: Hmac::new_from_slice(&random_bytes()).expect("HMAC takes a key of any size"),
            epoch: Instant::now(),
        }
    }
}

pub struct Claims {
    pub board: i64,
    pub credentials: [u32; 2],
    pub put_at: u32,
}

/// Makes the tickets of one board for one viewer.
pub struct Issuer<'a> {
    mint: &'a Mint,
    shared: Vec<u8>,
}

impl Mint {
    pub fn issuer(&self, board: i64, [credential, device]: [u32; 2]) -> Issuer<'_> {
        let words = [credential, device, self.now() + LIFETIME_SECONDS].map(u32::to_be_bytes);
        Issuer { mint: self, shared: [&board.to_be_bytes(), words.as_flattened()].concat() }
    }

    /// A preview takes a board's place under its negated id, which no board has.
    pub fn for_preview(&self, id: i64, credentials: [u32; 2]) -> String {
        self.issuer(-id, credentials).ticket(0)
    }

    fn now(&self) -> u32 {
        self.epoch.elapsed().as_secs() as u32
    }

    /// `None` unless it was made here and has not expired.
    pub fn read(&self, ticket: &str) -> Option<Claims> {
        let bytes: [u8; CLAIMS + TAG] =
            BASE64_URL_SAFE_NO_PAD.decode(ticket.strip_prefix("v1.")?).ok()?.try_into().ok()?;
        let (claims, tag) = bytes.split_at(CLAIMS);
        self.key.clone().chain_update(claims).verify_truncated_left(tag).ok()?;
        let (board, words) = claims.split_first_chunk()?;
        let &[credential, device, expires, put_at] = words.as_chunks().0 else { return None };
        let [credential, device, expires, put_at] =
            [credential, device, expires, put_at].map(u32::from_be_bytes);
        let board = i64::from_be_bytes(*board);
        (self.now() < expires).then_some(Claims { board, credentials: [credential, device], put_at })
    }
}

impl Issuer<'_> {
    pub fn ticket(&self, put_at: u32) -> String {
        let mut bytes = [0; CLAIMS + TAG];
        let (claims, tag) = bytes.split_at_mut(CLAIMS);
        claims[..CLAIMS - 4].copy_from_slice(&self.shared);
        claims[CLAIMS - 4..].copy_from_slice(&put_at.to_be_bytes());
        tag.copy_from_slice(&self.mint.key.clone().chain_update(claims).finalize().into_bytes()[..TAG]);
        let mut ticket = String::from("v1.");
        BASE64_URL_SAFE_NO_PAD.encode_string(bytes, &mut ticket);
        ticket
    }
}

//! Tickets: one reads back as it was made, and no other text reads at all.

#![no_main]

#[path = "../../ops/src/board/mint.rs"]
mod mint;

libfuzzer_sys::fuzz_target!(|input: (i64, [u32; 2], u32, u8, u8, &str)| {
    let (board, credentials, put_at, at, length, text) = input;
    let mint = mint::Mint::default();
    let ticket = mint.issuer(board, credentials).ticket(put_at);
    let claims = mint.read(&ticket).unwrap();
    assert_eq!((claims.board, claims.credentials, claims.put_at), (board, credentials, put_at));
    assert!(mint::Mint::default().read(&ticket).is_none());

    let (before, after) = ticket.split_at(usize::from(at) % (ticket.len() + 1));
    let changed = [before, text, after.get(length.into()..).unwrap_or_default()].concat();
    assert_eq!(mint.read(&changed).is_some(), changed == ticket);
});

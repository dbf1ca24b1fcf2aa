//! Plugin packages: no asset leads out of its folder, and the digest depends only on the files.

#![no_main]

#[path = "../../runtime/src/address.rs"]
mod address;
#[path = "../../runtime/src/fault.rs"]
mod fault;
#[path = "../../runtime/src/limits.rs"]
mod limits;
#[path = "../../runtime/src/manifest/mod.rs"]
mod manifest;
#[path = "../../runtime/src/names.rs"]
mod names;
#[path = "../../runtime/src/package.rs"]
mod package;

use std::io::Write;
use std::path::{Component, Path};

use flate2::Compression;
use flate2::write::GzEncoder;
use package::Package;

const REQUIRED: [(&str, &[u8]); 2] =
    [("plugin.toml", b"id = 'a'\nversion = '1.0.0'\napi = '*'"), ("plugin.wasm", b"\0asm\r\0\x01\0")];

// Checksums would stop nearly every change to an archive, so each line is an entry: its type, then its name.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    drop(unpack(input));
    let entries: Vec<_> = input.split(|&byte| byte == b'\n').filter_map(<[u8]>::split_first).collect();
    let Ok(package) = unpack(&archive(entries.iter().copied())) else { return };
    assert_eq!(Package::unpack(&package.compress(Compression::none())).unwrap().digest, package.digest);
    if entries.iter().all(|(kind, _)| **kind == b'0') {
        assert_eq!(unpack(&archive(entries.iter().rev().copied())).unwrap().digest, package.digest);
    }
    for (path, _) in package.into_assets() {
        assert!(Path::new(&path).components().all(|part| matches!(part, Component::Normal(_))), "{path}");
    }
});

fn unpack(archive: &[u8]) -> pegboard_protocol::Result<Package> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::none());
    packed.write_all(archive).unwrap();
    Package::unpack(&packed.finish().unwrap())
}

/// An entry holds its own name, so one of type `L` gives the next a long name.
fn archive<'a>(entries: impl Iterator<Item = (&'a u8, &'a [u8])>) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    let required = REQUIRED.into_iter().map(|(name, content)| (b'0', name.as_bytes(), content));
    for (kind, name, content) in required.chain(entries.map(|(&kind, name)| (kind, name, name))) {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name.iter_mut().zip(name).for_each(|(place, byte)| *place = *byte);
        header.set_entry_type(tar::EntryType::new(kind));
        header.set_size(content.len() as u64);
        header.set_cksum();
        archive.append(&header, content).unwrap();
    }
    archive.into_inner().unwrap()
}

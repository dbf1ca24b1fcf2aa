use std::env::var;
use std::path::Path;
use std::process::Command;

fn main() {
    // `include_dir!` notices a changed file, but not one that was added or removed.
    println!("cargo::rerun-if-changed=bundle");
    // The loader reads every relocation at start-up. Packed, they are a fiftieth of the size.
    if var("HOST") == var("TARGET") && glibc_version().is_some_and(|version| version >= (2, 36)) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    // Where Rust links with its own LLD, which matches thousands of patterns quickly.
    if var("TARGET").as_deref() == Ok("x86_64-unknown-linux-gnu") && var("OPT_LEVEL").as_deref() != Ok("0") {
        // Generic code often compiles to the same bytes for many types, and Rust promises no function its own address.
        println!("cargo::rustc-link-arg-bins=-Wl,--icf=all");
        gather_startup_code();
    }
}

fn glibc_version() -> Option<(u32, u32)> {
    let printed = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    let printed = String::from_utf8(printed).ok()?;
    let mut numbers = printed.strip_prefix("glibc ")?.trim().split('.').map(|number| number.parse().ok());
    numbers.next()?.zip(numbers.next()?)
}

/// Puts the functions that every gateway runs side by side. `cargo xtask order` lists them.
fn gather_startup_code() {
    let functions = include_str!("startup-functions.txt").lines();
    let sections: String = functions.map(|name| format!(".text.{name} .text.unlikely.{name}\n")).collect();
    let script =
        format!("SECTIONS {{ .text.gathered : {{ *(.text.main {sections}) }} }} INSERT BEFORE .text;");
    let path = Path::new(&var("OUT_DIR").expect("Cargo sets it")).join("startup.ld");
    std::fs::write(&path, script).expect("the build folder is writable");
    println!("cargo::rustc-link-arg-bins=-T{}", path.display());
}

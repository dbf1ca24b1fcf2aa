//! A fetched page as text: a script, a style or a comment adds nothing to it.

#![no_main]

#[path = "../../agent/src/workspace/readable.rs"]
mod readable;

libfuzzer_sys::fuzz_target!(|html: &str| {
    let base = "https://example.com/a/".parse().unwrap();
    let read = |html: &str| readable::text(html, &base).ok();
    assert_eq!(read(html), read(&format!("<script>a<b</script><!-- c --><style>p{{}}</style>{html}")));
});

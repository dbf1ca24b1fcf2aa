//! A2UI: how a source was saved changes nothing, a refusal names a real line, and the data stays inert.

#![no_main]

#[path = "../../../plugins/canvas/src/catalog/mod.rs"]
mod catalog;
#[path = "../../../plugins/canvas/src/check.rs"]
mod check;
#[path = "../../../plugins/canvas/src/document.rs"]
mod document;
#[path = "../../../plugins/canvas/src/formats.rs"]
mod formats;
#[path = "../../../plugins/canvas/src/json.rs"]
mod json;
#[path = "../../../plugins/canvas/src/notes.rs"]
mod notes;
#[path = "../../../plugins/canvas/src/problem.rs"]
mod problem;
#[path = "../../../plugins/canvas/src/repair.rs"]
mod repair;
#[path = "../../../plugins/canvas/src/source.rs"]
mod source;
#[path = "../../../plugins/canvas/src/stream.rs"]
mod stream;
#[path = "../../../plugins/canvas/src/surfaces.rs"]
mod surfaces;
#[path = "../../../plugins/canvas/src/version.rs"]
mod version;

const ASSETS: &str = "/assets/";

libfuzzer_sys::fuzz_target!(|source: &str| {
    let drawn = draw(source);
    let resaved = draw(&format!("\u{feff}{}", source.replace('\n', "\r\n")));
    assert_eq!(drawn.as_ref().ok(), resaved.as_ref().ok());
    match drawn {
        Ok(page) => {
            let (_, data) = page.split_once(r#"type="application/json">"#).unwrap();
            let data = data.strip_suffix("</script>").unwrap();
            assert!(!data.contains('<'));
            serde_json::from_str::<serde::de::IgnoredAny>(data).unwrap();
        }
        Err(refusal) => {
            let number = refusal.strip_prefix("Line ").and_then(|rest| rest.split([',', ':']).next());
            let line = number.map_or(1, |number| number.parse().unwrap());
            assert!((1..=source.split('\n').count()).contains(&line), "{refusal}");
        }
    }
});

fn draw(source: &str) -> Result<String, String> {
    let granted = Default::default();
    stream::read(source, |version, surfaces| document::write(version, surfaces, &granted).unwrap())
        .map(|it| it.0)
}

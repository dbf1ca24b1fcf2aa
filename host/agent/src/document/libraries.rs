//! The libraries that the gateway serves in place of a CDN's copy.

use url::Url;

pub struct Library {
    pub label: &'static str,
    /// The stem of its files, here and on a CDN.
    pub stem: &'static str,
    package: &'static str,
    /// That of web/package.json.
    pub major: u32,
}

const LIBRARIES: [Library; 2] = [
    Library { label: "Chart.js", stem: "chart", package: "chart.js", major: 4 },
    Library { label: "D3", stem: "d3", package: "d3", major: 7 },
];

/// Each CDN's host, and what comes before a package's name there.
const CDNS: [(&str, &str); 9] = [
    ("cdn.jsdelivr.net", "/npm/"),
    ("fastly.jsdelivr.net", "/npm/"),
    ("unpkg.com", "/"),
    ("www.unpkg.com", "/"),
    ("esm.sh", "/"),
    ("esm.run", "/"),
    ("cdn.skypack.dev", "/"),
    ("cdnjs.cloudflare.com", "/ajax/libs/"),
    ("ajax.googleapis.com", "/ajax/libs/"),
];

pub struct Wanted {
    pub library: &'static Library,
    /// `None` for the latest.
    pub major: Option<u32>,
}

/// Recognises a library's main script, and none of its plugins, parts or stylesheets.
pub fn recognise(url: &Url) -> Option<Wanted> {
    let (host, path) = (url.host_str()?, url.path().to_ascii_lowercase());
    let (package, version, file) = if host == "d3js.org" {
        let file = path.strip_prefix('/')?;
        ("d3", file.strip_prefix("d3.")?, file)
    } else {
        let (_, prefix) = CDNS.iter().find(|(known, _)| *known == host)?;
        let rest = path.strip_prefix(prefix)?;
        let (name, file) = rest.split_once('/').unwrap_or((rest, ""));
        match name.split_once('@') {
            Some((package, version)) => (package, version, file),
            // Such CDNs give the version a folder of its own.
            None if prefix.contains("libs") => (name, file, file),
            None => (name, "", file),
        }
    };
    let library = LIBRARIES.iter().find(|library| library.package == package)?;
    let last = file.trim_end_matches("+esm").trim_end_matches('/').rsplit('/').next()?;
    let is_script = last.ends_with(".js") || last.ends_with(".mjs");
    let is_main = ["", "auto", "auto.js", "auto.min.js", "auto.mjs"].contains(&last)
        || (is_script && last.split('.').next() == Some(library.stem));
    let version = version.replace("%5e", "");
    let major = version.trim_start_matches(['v', '^', '~']).split('.').next()?.parse().ok();
    is_main.then_some(Wanted { library, major })
}

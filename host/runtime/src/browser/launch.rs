//! Finding Chromium, and the command that starts it.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use pegboard_protocol::{Error, Result};
use serde_json::{Value, json};
use tokio::process::Command;

const NAMES: &[&str] = &[
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

/// Chromium speaks DevTools on descriptors 3 and 4.
const ON_PIPES: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;

/// The gateway's environment holds its token and the models' keys.
const INHERITED: &[&str] =
    &["PATH", "HOME", "USER", "LANG", "LC_", "TZ", "TMPDIR", "XDG_", "FONTCONFIG_", "LD_LIBRARY_PATH"];

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--mute-audio",
    "--deny-permission-prompts",
    "--disable-smooth-scrolling",
    // A keyring would ask someone at the desktop.
    "--password-store=basic",
    "--use-mock-keychain",
    // No way round the proxy.
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    // No requests of its own. Those that have no switch go to a name that the proxy never looks up.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--disable-sync",
    "--no-pings",
    "--component-updater=url-source=https://nowhere.invalid/",
    "--gaia-url=https://nowhere.invalid/",
    "--gcm-checkin-url=https://nowhere.invalid/",
    // The last line spares each context a process for a toolbar that nobody sees.
    "--disable-features=AimEnabled,AutofillServerCommunication,BackForwardCache,DialMediaRouteProvider,\
     HttpsUpgrades,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch,Translate,\
     InitialWebUI,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIOmniboxPopup,WebUIReloadButton",
];

pub fn find(configured: Option<&Path>) -> Result<PathBuf> {
    let found = match configured {
        _ if cfg!(windows) => Err("The gateway cannot run a browser on Windows. Run it under WSL.".into()),
        Some(path) => which::which(path).map_err(|_| {
            let path = path.display();
            format!("There is no program at {path}. Correct `path` under [browser] in config.toml.")
        }),
        None => NAMES.iter().find_map(|name| which::which(name).ok()).ok_or_else(|| {
            "No browser is installed on the gateway's machine. Install Chromium or Chrome there (on Debian: \
             apt install chromium), or set its path under [browser] in config.toml."
                .to_owned()
        }),
    };
    found.map_err(|why| Error::unavailable(why).because("NO_BROWSER"))
}

pub fn command(program: &Path, folder: &Path, proxy: &str) -> std::io::Result<Command> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder.join("Default"))?;
    keep_to_the_web(&folder.join("Default/Preferences"))?;
    // Only this gateway uses the folder, so a lock is one that a killed browser left.
    std::fs::remove_file(folder.join("SingletonLock")).ok();

    let mut command = Command::new("/bin/sh");
    command.args(["-c", ON_PIPES]).arg(program).args(FLAGS);
    command.arg(format!("--user-data-dir={}", std::path::absolute(folder)?.display()));
    command.arg(format!("--proxy-server={proxy}"));
    // Its sandbox refuses to start as root.
    #[cfg(unix)]
    command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    let inherited = std::env::vars_os().filter(|(name, _)| {
        INHERITED.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
    });
    command.env_clear().envs(inherited).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Ok(command)
}

/// No proxy sees a `mailto:` link, for which Chromium would start a program on the gateway's machine.
fn keep_to_the_web(file: &Path) -> std::io::Result<()> {
    let saved = std::fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let mut preferences = Value::Object(saved.unwrap_or_default());
    let allowed = ["http", "https", "about", "blob", "data"].map(|scheme| format!("{scheme}:*"));
    preferences["policy"] = json!({ "url_blocklist": ["*"], "url_allowlist": allowed });
    std::fs::write(file, preferences.to_string())
}

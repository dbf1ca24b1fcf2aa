//! `pegboard security audit`. It reads the state folder, so it works before the gateway is first exposed.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, ensure};
use pegboard_core::nodes::{self, Policy, is_for_panel};
use pegboard_core::{Inspection, terminal_switch};
use pegboard_gateway::{CHAIN_FILE, KEY_FILE, Tls};
use pegboard_protocol::access::{Scope, TokenKind};
use pegboard_protocol::sessions::PermissionMode;

use super::file_modes;
use super::findings::Findings;
use super::findings::Severity::{Critical, Info, Warning};
use crate::config::Config;
use crate::settings::{Flags, Settings};
use crate::state;

const RENEW_WITHIN: Duration = Duration::from_secs(14 * 24 * 3600);
const MIN_TOKEN_CHARACTERS: usize = 24;
const MIN_DIFFERENT_CHARACTERS: usize = 10;

pub fn run(flags: &Flags, settings: &Settings) -> Result<Findings> {
    let folder = &settings.state_dir;
    ensure!(
        folder.is_dir(),
        "there is no state folder at {}; give the gateway's --state-dir",
        folder.display()
    );
    let (config, mut findings) = (Config::read(folder)?, Findings::default());
    let is_exposed = exposure(flags, settings, &config, &mut findings);
    let token = &settings.token;
    let different = token.chars().collect::<BTreeSet<_>>().len();
    if !token.is_empty()
        && (token.chars().count() < MIN_TOKEN_CHARACTERS || different < MIN_DIFFERENT_CHARACTERS)
    {
        findings.add(
            if is_exposed { Critical } else { Warning },
            "weak-token",
            "the operator's token is short or repetitive enough to be guessed",
            "Unset PEGBOARD_TOKEN and remove the file `token`. The gateway makes a strong one when it next starts.",
        );
    }
    file_modes::check(folder, false, &mut findings);
    if config.default_permission_mode == PermissionMode::Full {
        findings.add(
            Critical,
            "full-access",
            "every session is in Full access by default, so whoever can chat can run commands as you",
            "Remove default_permission_mode from config.toml.",
        );
    }
    findings.add_list(
        Warning,
        "node-commands",
        "config.toml allows node commands beyond canvas.*",
        config.nodes.allow_commands.iter().map(|it| it.0.clone()).filter(|it| !is_for_panel(it)).collect(),
        "Take those that you do not need out of allow_commands under [nodes].",
    );
    let database = state::database(folder);
    let mut has_terminals = config.terminal;
    if database.exists() {
        let database = Inspection::open(&database)?;
        has_terminals.get_or_insert(database.query(terminal_switch::is_on)?);
        stored(&database, &mut findings)?;
        node_commands(&database, &config.nodes, &mut findings)?;
    }
    if has_terminals == Some(true) {
        findings.add(
            if is_exposed { Warning } else { Info },
            "terminal",
            "terminals are on, so every administrator's token and browser opens a shell as you",
            "Switch them off in the Terminal panel, or set terminal = false in config.toml.",
        );
    }
    Ok(findings)
}

/// Returns whether other machines can reach it, as it last served or as the flags say.
fn exposure(flags: &Flags, settings: &Settings, config: &Config, findings: &mut Findings) -> bool {
    let served = state::served(&settings.state_dir);
    let bind = flags.bind.or(served.as_ref().map(|served| served.address.ip()));
    let proxy = flags.behind_proxy.clone().or(config.behind_proxy.clone()).or(served.and_then(|it| it.proxy));
    let tls = Tls::find(&settings.state_dir);
    match &tls {
        Err(error) => findings.add(
            Critical,
            "tls",
            error,
            "Mend or remove both files. The gateway does not start until then.",
        ),
        Ok(Some(tls)) => {
            let renew =
                format!("Renew {CHAIN_FILE} and {KEY_FILE}. A running gateway takes them up by itself.");
            if !tls.is_valid_in(Duration::ZERO) {
                findings.add(Critical, "tls", "the certificate has expired, or is not valid yet", renew);
            } else if !tls.is_valid_in(RENEW_WITHIN) {
                findings.add(Warning, "tls", "the certificate expires within 14 days", renew);
            }
        }
        Ok(None) => {}
    }
    let beyond_loopback = bind.filter(|bind| !bind.to_canonical().is_loopback());
    if let Some(bind) = beyond_loopback {
        let fix = "Serve on loopback behind a tunnel or a proxy on this machine, or limit the port with a firewall.";
        match (matches!(tls, Ok(Some(_))), &proxy) {
            (true, _) => {
                findings.add(Info, "exposure", format!("it serves HTTPS to the network, on {bind}"), fix)
            }
            (false, Some(_)) => findings.add(
                Warning,
                "exposure",
                format!("it serves {bind} in the clear, to others than the proxy too"),
                fix,
            ),
            (false, None) => {
                findings.add(Critical, "exposure", format!("it would serve {bind} without TLS"), fix)
            }
        }
    }
    if let Some(proxy) = proxy.as_ref().filter(|proxy| proxy.is_in_the_clear()) {
        let problem = format!("tokens cross the network to {proxy} in the clear");
        findings.add(
            Critical,
            "exposure",
            problem,
            "Give the proxy a certificate, and name it with https://.",
        );
    }
    if let Some(proxy) = proxy.as_ref().filter(|proxy| !proxy.mount().is_empty()) {
        let problem =
            format!("any other application on {} can read a signed-in browser's token", proxy.origin());
        findings.add(
            Info,
            "exposure",
            problem,
            "Give the gateway a host name of its own, unless you trust them all.",
        );
    }
    beyond_loopback.is_some() || proxy.is_some()
}

fn node_commands(database: &Inspection, policy: &Policy, findings: &mut Findings) -> Result<()> {
    let (mut programs, mut open, mut held) = (Vec::new(), Vec::new(), Vec::new());
    for nodes::Record { identity, approved, .. } in database.query(nodes::all)? {
        for command in approved.commands.iter().filter(|command| !is_for_panel(command)) {
            let list = match policy.allows(&identity.platform, command) {
                true if command.starts_with("system.run") => &mut programs,
                true => &mut open,
                false => &mut held,
            };
            list.push(format!("{command} on {}", identity.name()));
        }
    }
    let fix =
        "Add them to deny_commands under [nodes] in config.toml, or run `pegboard nodes remove --node NAME`.";
    findings.add_list(
        Critical,
        "node-commands",
        "the gateway can run programs on nodes, with",
        programs,
        fix,
    );
    findings.add_list(Warning, "node-commands", "these commands beyond canvas.* pass every gate", open, fix);
    let fix = "Keep them out of allow_commands, or run `pegboard nodes remove --node NAME`.";
    findings.add_list(
        Info,
        "node-commands",
        "only the gateway's policy stops these approved commands",
        held,
        fix,
    );
    Ok(())
}

fn stored(database: &Inspection, findings: &mut Findings) -> Result<()> {
    findings.add_list(
        Warning,
        "full-access",
        "any token that can write, an agent's too, can run commands unasked in",
        database.full_access_sessions()?,
        "Lower the mode in the session's toolbar.",
    );
    let (mut leaking, mut acting) = (Vec::new(), Vec::new());
    for widget in database.granted_widgets()? {
        let name = format!("{} in {}", widget.name, widget.session_key);
        let (reaches_out, tools) = (!widget.declared.net_origins.is_empty(), &widget.declared.tools);
        if reaches_out && !tools.is_empty() {
            leaking.push(name);
        } else if tools.iter().any(|tool| tool == "prompt") {
            acting.push(name);
        }
    }
    let revoke = "Revoke the grant in the widget's menu, unless you trust it.";
    findings.add_list(
        Warning,
        "broad-grants",
        "these widgets may both use the gateway and reach the network",
        leaking,
        revoke,
    );
    findings.add_list(Info, "broad-grants", "these widgets may instruct their agent unasked", acting, revoke);
    let admins = database
        .tokens()?
        .into_iter()
        .filter(|token| token.kind == TokenKind::Operator && token.scopes.contains(&Scope::Admin));
    findings.add_list(
        Info,
        "admin-tokens",
        "besides the operator's, these tokens can do everything",
        admins.map(|token| token.name).collect(),
        "End those that you no longer need with `pegboard token revoke NAME`.",
    );
    Ok(())
}

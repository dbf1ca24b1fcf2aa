//! Pairs with the gateway, stays connected, and says what it is waiting for.

mod commands;
mod identity;
mod link;

use std::convert::Infallible;
use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use serde_json::Value;

use self::commands::Commands;
use self::identity::Identity;
use self::link::{Link, Refusal};
use crate::desktop::Remote;
use crate::folder::Folder;
use crate::gateway::{Address, Whereabouts};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// Someone who approves the panel is watching for it to connect.
const PAIRING_PAUSE: Duration = Duration::from_secs(2);
/// A request lapses after five minutes, so one that is gone sooner was most likely rejected.
const SURELY_WAITING: Duration = Duration::from_secs(4 * 60);
const MAX_REJECTIONS: u8 = 2;
const USUAL_TICK_MS: u64 = 30_000;

/// Why there is no connection.
enum Setback {
    Unreachable(anyhow::Error),
    Unpaired {
        request_id: String,
    },
    /// Trying again would not help.
    Final(anyhow::Error),
}

impl From<anyhow::Error> for Setback {
    fn from(error: anyhow::Error) -> Self {
        Self::Unreachable(error)
    }
}

/// Each attempt after a rejection raises a new request, which must not pester an operator for ever.
#[derive(Default)]
struct Asking {
    last: Option<(String, Instant)>,
    rejections: u8,
}

impl Asking {
    fn rejections_before(&mut self, request_id: &str) -> u8 {
        if self.last.as_ref().is_none_or(|(last, _)| last != request_id) {
            let last = self.last.replace((request_id.into(), Instant::now()));
            self.rejections += u8::from(last.is_some_and(|(_, since)| since.elapsed() < SURELY_WAITING));
        }
        self.rejections
    }
}

pub struct Node {
    name: String,
    whereabouts: Whereabouts,
    identity: Identity,
    commands: Commands,
    last_said: String,
}

impl Node {
    pub fn new(name: String, whereabouts: Whereabouts, folder: Folder, desktop: Remote) -> Result<Self> {
        let identity = Identity::open(folder.clone())?;
        Ok(Self {
            name,
            whereabouts,
            identity,
            commands: Commands { folder, desktop },
            last_said: String::new(),
        })
    }

    /// Returns only with a reason to give up.
    pub fn run(mut self) -> anyhow::Error {
        self.say(format!("This panel is \"{}\", node {}.", self.name, self.identity.id));
        if matches!(&self.whereabouts, Whereabouts::At(gateway) if !gateway.has_tls() && !gateway.is_loopback())
        {
            self.say("Warning: this address is not encrypted. Outside a private network, use https.".into());
        }
        let (mut pause, mut asking) = (FIRST_PAUSE, Asking::default());
        loop {
            let gateway = match self.whereabouts.address() {
                Ok(gateway) => gateway,
                Err(error) => return error,
            };
            match self.sign_in(&gateway) {
                Ok((link, hello)) => {
                    asking = Asking::default();
                    let began = Instant::now();
                    let Err(error) = self.serve(link, &hello, &gateway);
                    self.say(format!("Reconnecting to {gateway}: {error:#}."));
                    // A gateway that hangs up at once is not to be hammered.
                    if began.elapsed() > pause {
                        pause = FIRST_PAUSE;
                    }
                }
                Err(Setback::Unreachable(error)) => {
                    self.say(format!("Waiting for a gateway at {gateway}: {error:#}."));
                }
                Err(Setback::Unpaired { request_id }) => {
                    if asking.rejections_before(&request_id) == MAX_REJECTIONS {
                        return anyhow!("{gateway} keeps rejecting this panel. Start it again to ask anew");
                    }
                    self.say(format!("Waiting to be paired. {}", how_to_approve(Some(&request_id))));
                    pause = pause.min(PAIRING_PAUSE);
                }
                Err(Setback::Final(error)) => return error,
            }
            std::thread::sleep(pause);
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// Tries the panel's own token, then the shared one.
    fn sign_in(&mut self, gateway: &Address) -> Result<(Link, Value), Setback> {
        let mut cause = format!("this panel is not paired with {gateway}");
        for token in [self.identity.token(gateway), self.whereabouts.shared_token()].into_iter().flatten() {
            let (mut link, challenge) = self.greet(gateway)?;
            let error = match link.call("connect", self.identity.introduce(&self.name, &token, &challenge)) {
                Ok(hello) => {
                    if let Some(token) = hello["auth"]["deviceToken"].as_str() {
                        self.identity.keep_token(gateway, token).map_err(Setback::Final)?;
                    }
                    return Ok((link, hello));
                }
                Err(error) => error,
            };
            let details = error.downcast_ref::<Refusal>().map_or(&Value::Null, |refusal| &refusal.details);
            match (details["code"].as_str(), details["requestId"].as_str()) {
                (Some("PAIRING_REQUIRED"), Some(id)) => {
                    return Err(Setback::Unpaired { request_id: id.into() });
                }
                (Some("AUTH_TOKEN_MISMATCH" | "AUTH_DEVICE_TOKEN_MISMATCH"), _) => {
                    cause = format!("{gateway} refused the token ({error})");
                }
                _ => return Err(error.into()),
            }
        }
        // The gateway on this machine writes its token when it first starts.
        self.greet(gateway)?;
        Err(Setback::Final(anyhow!("{cause}. To pair, start the panel once with a token in PEGBOARD_TOKEN")))
    }

    /// Returns the link and its challenge, having sent nothing secret.
    fn greet(&self, gateway: &Address) -> Result<(Link, Value)> {
        let mut link = Link::open(gateway)?;
        let challenge = link.next_event()?.payload;
        // OpenClaw has the same usual port, and must not be sent Pegboard's token.
        if matches!(self.whereabouts, Whereabouts::Here { .. }) && challenge["product"] != "pegboard" {
            bail!("what answers there is not Pegboard. To pair with it, give its address in --gateway");
        }
        Ok((link, challenge))
    }

    fn serve(&mut self, mut link: Link, hello: &Value, gateway: &Address) -> Result<Infallible> {
        let tick = hello["policy"]["tickIntervalMs"].as_u64().unwrap_or(USUAL_TICK_MS);
        link.expect_word_within(Duration::from_millis(tick.saturating_mul(2)))?;
        let ready = format!("Connected to {gateway}, and ready to show widgets.");
        self.say(if hello["pluginSurfaceUrls"]["canvas"].is_string() {
            ready.clone()
        } else {
            format!(
                "Paired with {gateway}. Waiting for its commands to be approved. {}",
                how_to_approve(None)
            )
        });
        loop {
            let frame = link.next_event()?;
            match frame.event.as_deref() {
                Some("node.invoke.request") => {
                    let result = self.commands.answer(frame.payload, &mut link, gateway)?;
                    match link.call("node.invoke.result", result) {
                        // The gateway refuses a result that it has stopped waiting for.
                        Err(error) if !error.is::<Refusal>() => return Err(error),
                        _ => {}
                    }
                }
                Some("node.pair.requested") if frame.payload["nodeId"] == *self.identity.id => {
                    self.say(how_to_approve(frame.payload["requestId"].as_str()));
                }
                Some("node.pair.resolved") if frame.payload["nodeId"] == *self.identity.id => {
                    if frame.payload["decision"] != "approved" {
                        self.say(
                            "The panel's commands were not approved. Start it again to ask anew.".into(),
                        );
                    } else if link.refresh_surface().is_ok() {
                        self.say(ready.clone());
                    } else {
                        // OpenClaw gives no scoped URL to a connection that is older than its approval.
                        bail!("the panel has been approved");
                    }
                }
                _ => {}
            }
        }
    }

    /// Says each state once, however often it is met, and carries on if nobody is reading.
    fn say(&mut self, state: String) {
        if state != self.last_said {
            let _ = writeln!(std::io::stdout(), "{}", state.replace(char::is_control, " "));
            self.last_said = state;
        }
    }
}

fn how_to_approve(request_id: Option<&str>) -> String {
    let command =
        request_id.map_or("pegboard nodes pending".into(), |id| format!("pegboard nodes approve {id}"));
    format!("Open the gateway's Devices page, or run `{command}` there.")
}

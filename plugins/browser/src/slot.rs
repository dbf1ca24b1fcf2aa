//! Which tab a caller gets. Its name holds all that the tab depends on, so one whose widget, URL, profile
//! or conversation has changed is never used again, whether or not the change was heard.

use pegboard_sdk::boards::{self, Session, Widget};
use pegboard_sdk::{Context, Failure, Result};

const DEFAULT_PROFILE: &str = "openclaw";

pub struct Slot {
    /// The tab's.
    pub name: String,
    pub session_key: String,
    /// None for the side panel.
    pub widget: Option<String>,
    /// Where it starts.
    pub url: Option<String>,
    /// None for an isolated context.
    pub profile: Option<String>,
    pub may_run: bool,
}

impl Slot {
    /// An administrator's tab is in a managed profile, and anyone else's in an isolated context.
    pub fn of_caller(context: &Context, widget: Option<&str>) -> Result<Self> {
        let key = context.session_key.as_deref().unwrap_or_default();
        let session = boards::session(key)?.ok_or_else(|| Failure::not_found("The session is gone."))?;
        let widget = widget.map(|name| find_widget(&session, name)).transpose()?;
        Self::new(key, &session, widget, context.admin)
    }

    /// The names of all the tabs that a session may have now.
    pub fn names_in(session_key: &str) -> Result<Vec<String>> {
        let Some(session) = boards::session(session_key)? else { return Ok(Vec::new()) };
        let places = session.widgets.iter().map(Some).chain([None]);
        let slots = places.flat_map(|widget| [true, false].map(|admin| (widget, admin)));
        slots.map(|(widget, admin)| Ok(Self::new(session_key, &session, widget, admin)?.name)).collect()
    }

    fn new(session_key: &str, session: &Session, widget: Option<&Widget>, admin: bool) -> Result<Self> {
        let prop = |name: &str| widget?.props.as_ref()?[name].as_str();
        let (url, profile) = (prop("url"), profile_name(prop("profile"))?);
        let place = widget.map_or("panel", |widget| &widget.instance);
        let context = if admin { "managed".into() } else { format!("isolated-{}", session.resets) };
        Ok(Self {
            name: format!(
                "{}/{place}/{context}/{profile}/{:x}",
                session.id,
                fingerprint(url.unwrap_or_default())
            ),
            session_key: session_key.into(),
            widget: widget.map(|widget| widget.name.clone()),
            url: url.map(Into::into),
            profile: admin.then(|| profile.into()),
            may_run: widget.is_none_or(|widget| widget.may_run),
        })
    }
}

fn find_widget<'a>(session: &'a Session, name: &str) -> Result<&'a Widget> {
    session.widgets.iter().find(|widget| widget.name == name).ok_or_else(|| {
        let names: Vec<_> = session.widgets.iter().map(|widget| widget.name.as_str()).collect();
        let known = match names.join(", ") {
            names if names.is_empty() => "Make one with dashboard widget_put, or leave dashboard out".into(),
            names => format!("Its browser widgets are: {names}"),
        };
        Failure::not_found(format!("This board has no browser:dashboard widget {name:.80?}. {known}."))
    })
}

pub fn profile_name(given: Option<&str>) -> Result<&str> {
    let name = given.filter(|name| !name.is_empty()).unwrap_or(DEFAULT_PROFILE);
    let fits = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    if name.len() <= 32
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(fits)
    {
        return Ok(name);
    }
    Err(Failure::invalid(
        "profile must be up to 32 lowercase letters, digits and `-`, starting with a letter.",
    ))
}

/// FNV-1a. Stored names hold it, so it must not change with the standard library.
fn fingerprint(text: &str) -> u64 {
    text.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

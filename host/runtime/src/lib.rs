//! Loads, limits and calls plugin components.
//!
//! [`Runtime`] owns the installed plugins and publishes what the running ones offer as a [`Registry`].
//! Every call goes through `running`, which admits it and lands its effects, and then `sandbox::door`,
//! which gives it a fresh instance under every limit. `capabilities` holds what a guest can import.

mod address;
mod assets;
mod browser;
mod calls;
mod capabilities;
pub mod child;
mod deletions;
mod events;
mod fault;
mod feeds;
mod install;
mod journal;
mod limits;
mod listed;
mod manage;
mod manifest;
mod mcp;
mod names;
mod package;
mod plans;
mod plugin;
pub mod process;
pub mod pty;
mod public_web;
mod registration;
mod registry;
mod running;
mod runtime;
mod sandbox;
mod schema;
mod sources;
mod version;

pub use assets::Asset;
pub use browser::{Browsers, Camera, Ending, PrivateOrigin, Settings as BrowserSettings, Sight, Viewer};
pub use calls::{Context, Prepared, PreparedView, RouteReply};
pub use capabilities::http::client::{build as build_http_client, choose_tls_provider};
pub use fault::with_causes;
pub use limits::Limits;
pub use manifest::{API_VERSION, Capabilities, Manifest, SettingSpec};
pub use mcp::McpConfig;
pub use package::{Package, check_digest};
pub use plans::{Leave, Plan};
pub use public_web::{Fetched, check_public};
pub use registration::KindInput;
pub use registry::{Export, Kind, Registry};
pub use runtime::{Bundled, Host, Options, Runtime};
pub use sandbox::compile::compile_for_parent;
pub use schema::check_for_parent as check_schema_for_parent;
pub use version::summarize;

//! Write a Pegboard plugin as plain functions.
//!
//! ```
//! #[pegboard_sdk::plugin]
//! mod greeter {
//!     /// Greets someone by name.
//!     #[feed]
//!     fn greeting(name: String) -> String {
//!         format!("Hello, {name}")
//!     }
//! }
//! ```
//!
//! Descriptions come from doc comments and JSON schemas from argument types. [`plugin`] lists the
//! attributes. Each capability is a module here, and under `cargo test` it runs against [`testing`].

mod bindings;
pub mod boards;
pub mod browser;
pub mod changes;
pub mod clock;
mod context;
mod failure;
#[cfg(feature = "files")]
pub mod files;
#[doc(hidden)]
pub mod glue;
pub mod html;
pub mod http;
mod keyed;
pub mod log;
pub mod mcp;
pub mod nodes;
mod output;
mod plan;
mod prepared;
pub mod random;
pub mod route;
pub mod scratch;
pub mod settings;
pub mod storage;
#[cfg(not(target_arch = "wasm32"))]
pub mod testing;
pub mod timers;
pub mod turns;

#[cfg(target_arch = "wasm32")]
use bindings::pegboard::plugin as host;
pub use context::{Caller, Context, Reach};
pub use failure::{Code, Failure, Result};
pub use output::Output;
pub use pegboard_sdk_macros::{data, plugin};
pub use plan::{Effect, Leave, Plan};
pub use prepared::{Embed, Prepared, View};
pub use serde_json::{Value, json};
#[cfg(not(target_arch = "wasm32"))]
use testing::host;
pub use {schemars, serde, serde_json};

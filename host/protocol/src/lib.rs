//! The types that cross the wire. The web app's TypeScript types are generated from them.

pub mod access;
pub mod approvals;
pub mod audit;
pub mod board;
pub mod board_file;
pub mod board_history;
pub mod board_requests;
pub mod cards;
pub mod chat;
pub mod connect;
pub mod cron;
pub mod devices;
mod error;
pub mod events;
pub mod files;
pub mod frame;
pub mod gallery;
pub mod inbox;
pub mod mcp;
pub mod models;
pub mod nodes;
pub mod notices;
mod params;
pub mod plugins;
pub mod report;
pub mod sessions;
pub mod sources;
pub mod status;
pub mod stream;
pub mod terminals;
pub mod tools;
pub mod typescript;
pub mod usage;
mod values;
pub mod widgets;

pub use error::{Error, ErrorCode, Result};
pub use params::{Nothing, parse, parse_value};
pub use values::check_values;

/// Declares wire types: camelCase JSON, with a TypeScript twin that leaves absent fields optional.
///
/// `closed` types are parameters, where an unknown field is a mistake worth naming.
/// `tagged` types are enums with a discriminating field, and `words` are enums of plain strings.
#[macro_export]
macro_rules! wire {
    (closed $($item:item)*) => { $crate::wire! { $(#[serde(deny_unknown_fields)] $item)* } };
    (tagged $tag:literal, $case:literal; $($item:item)*) => { $(
        #[serde_with::skip_serializing_none]
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize, ts_rs::TS)]
        #[serde(tag = $tag, rename_all = $case, rename_all_fields = "camelCase", deny_unknown_fields)]
        #[ts(optional_fields)]
        $item
    )* };
    (words $($item:item)*) => { $(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
        #[serde(rename_all = "kebab-case")]
        $item
    )* };
    ($($item:item)*) => { $(
        #[serde_with::skip_serializing_none]
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize, ts_rs::TS)]
        #[serde(rename_all = "camelCase")]
        #[ts(optional_fields)]
        $item
    )* };
}

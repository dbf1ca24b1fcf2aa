//! The `browser:dashboard` widget kind, and the `browser` tool that works on the same tab.
//!
//! `slot`, `ledger` and `lifetime` say which tab a caller gets and how long it lives. `permission` says
//! what a call needs. `page` reaches into a tab, where `reading`, `acting` and `picture` do the work.

mod acting;
mod address;
mod arguments;
mod evaluate;
mod geometry;
mod input;
mod ledger;
mod lifetime;
mod page;
mod permission;
mod picture;
mod reading;
mod report;
mod shadows;
mod slot;
mod target;
mod tool;
mod view;
mod waiting;

#[pegboard_sdk::plugin]
mod browser {
    use pegboard_sdk::browser::{Question, Showing};
    use pegboard_sdk::{Context, Plan, Prepared, Result, Value};

    use crate::arguments::{self, Call};
    use crate::{address, lifetime, permission, slot, tool, view};

    /// A real browser tab, streamed to the person, that you both see and control. It suits HTTP apps and
    /// sites that refuse to be framed. Work on it with the browser tool, giving this widget's name as
    /// `dashboard`. Putting another URL under the same name replaces the tab.
    #[kind(label = "Browser", effect = "network", panel = "Browser")]
    fn dashboard(
        /// An http:// or https:// URL with no username or password.
        url: &str,
        /// The managed profile whose sign-ins administrators use. Leave it out for the default one.
        profile: Option<&str>,
    ) -> Result<Prepared> {
        slot::profile_name(profile)?;
        Ok(Prepared::stream(Some(address::web_url("url", url)?.as_str())))
    }

    #[message(kind = "dashboard")]
    fn show(message: Question, context: Context) -> Result<Showing> {
        view::answer(&message, &context)
    }

    #[tool(description = include_str!("description.txt"), schema = arguments::schema())]
    fn browser(#[params] args: Value, context: Context) -> Result<Value> {
        tool::run(&Call::read(args)?, &context)
    }

    #[plan(tool = "browser")]
    fn plan(#[params] args: Value, context: Context) -> Result<Plan> {
        permission::plan(&Call::read(args)?, &context)
    }

    #[event(widget_removed)]
    fn removed(session_key: &str) -> Result {
        lifetime::reconcile(Some(session_key))
    }

    #[event(widget_replaced)]
    fn replaced(session_key: &str) -> Result {
        lifetime::reconcile(Some(session_key))
    }

    #[event(session_reset)]
    fn reset(session_key: &str) -> Result {
        lifetime::reconcile(Some(session_key))
    }

    #[event(session_deleted)]
    fn deleted(session_key: &str) -> Result {
        lifetime::reconcile(Some(session_key))
    }

    #[event(timer)]
    fn sweep() -> Result {
        lifetime::reconcile(None)
    }
}

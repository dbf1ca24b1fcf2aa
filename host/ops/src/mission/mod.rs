//! Mission control: the activity feed, and the cards of the agents at work.

pub mod cards;
pub mod events;
mod news;
mod stalls;

pub use news::News;
pub use stalls::Stalls;

//! Who is asking, and how they came to be believed.

pub mod caller;
pub mod deadline;
mod device_proof;
pub mod devices;
pub mod handshake;
pub mod keyring;
pub mod links;
pub mod loans;
pub mod ownership;
pub mod sign_in;
pub mod tokens;

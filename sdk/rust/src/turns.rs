//! Calls that take the same key run one after another, in the order in which they asked.

use crate::{Failure, Result, host};

/// Waits for the earlier calls that hold `key`, then holds it until this call's effects have landed.
/// Take turns before touching storage, which calls also take turns on.
pub fn take(key: &str) -> Result {
    host::turns::take(key).map_err(Failure::from_host)
}

/// Lets the next call in before this one has ended.
pub fn give_back(key: &str) {
    host::turns::give_back(key);
}

//! One cap for all of a call's memories and tables together.

use std::fmt;

use crate::sandbox::{CORE_INSTANCES_EACH, MEMORIES_EACH, TABLE_ELEMENTS, TABLES_EACH};

pub(crate) struct Meter {
    left: usize,
}

#[derive(Debug)]
pub(crate) struct OutOfMemory;

impl fmt::Display for OutOfMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("out of memory")
    }
}

impl std::error::Error for OutOfMemory {}

impl Meter {
    pub fn new(bytes: usize) -> Self {
        Self { left: bytes }
    }

    /// Ends the call, where a plain refusal would surface as some crash inside the guest.
    fn spend(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.left = self.left.checked_sub(bytes).ok_or(OutOfMemory)?;
        Ok(true)
    }
}

/// Wasmtime also asks about growth past `maximum`, which then fails and so must cost nothing.
/// The counts are the pool's, for systems that have no room for one.
impl wasmtime::ResourceLimiter for Meter {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        Ok(maximum.is_none_or(|most| desired <= most) && self.spend(desired - current)?)
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let most = maximum.unwrap_or(usize::MAX).min(TABLE_ELEMENTS);
        Ok(desired <= most && self.spend((desired - current) * size_of::<usize>())?)
    }

    fn instances(&self) -> usize {
        CORE_INSTANCES_EACH as usize
    }

    fn memories(&self) -> usize {
        MEMORIES_EACH as usize
    }

    fn tables(&self) -> usize {
        TABLES_EACH as usize
    }
}

#[cfg(test)]
mod tests {
    use wasmtime::ResourceLimiter;

    use super::Meter;

    #[test]
    fn growth_that_must_fail_leaves_the_allowance_whole() {
        let mut meter = Meter::new(1000);
        assert!(!meter.memory_growing(0, 900, Some(800)).unwrap());
        assert!(!meter.table_growing(0, 100, Some(10)).unwrap());
        assert!(meter.memory_growing(0, 1000, None).unwrap());
        assert!(meter.memory_growing(1000, 1001, None).is_err());
    }
}

//! The WebAssembly engine, made on first use, and components linked against it.

pub(crate) mod compile;
mod door;
mod entry;
mod overtime;
pub(crate) mod threads;
mod unsaved;

use std::sync::Arc;

use pegboard_protocol::{Error, Result};
use tokio::sync::Semaphore;
use wasmtime::component::{Component, ComponentExportIndex, InstancePre, Linker};
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

pub(crate) use self::door::Finished;
pub(crate) use self::entry::{Entry, Request};
pub(crate) use self::overtime::Overtime;
use self::threads::Ticker;
use crate::capabilities::{self, Guest};
use crate::fault::Fault;
use crate::limits::{KIB, MIB};
use crate::manifest::{API_VERSION, api_mismatch};
use crate::names::printable;

/// Calls in progress, across all plugins.
const INSTANCES: u32 = 128;
pub(crate) const MEMORIES_EACH: u32 = 2;
pub(crate) const TABLES_EACH: u32 = 8;
/// A Python component links one core instance for each of its native libraries.
pub(crate) const CORE_INSTANCES_EACH: u32 = 256;
pub(crate) const TABLE_ELEMENTS: usize = 100_000;

const WIT_PACKAGE: &str = "pegboard:plugin/";

pub(crate) struct Sandbox {
    linker: Linker<Guest>,
    ticker: Ticker,
    instances: Semaphore,
}

/// A component that is ready to be instantiated.
#[derive(Clone)]
pub(crate) struct Code {
    sandbox: Arc<Sandbox>,
    template: InstancePre<Guest>,
    exports: [Option<ComponentExportIndex>; Entry::ALL.len()],
}

impl Sandbox {
    pub fn new() -> Result<Arc<Self>> {
        // The pool reserves a terabyte of address space, which a few systems refuse.
        let engine = Engine::new(config().allocation_strategy(pool())).or_else(|_| Engine::new(&config()));
        let engine = engine.map_err(load_failed)?;
        Ok(Arc::new(Self {
            linker: capabilities::linker(&engine).map_err(load_failed)?,
            ticker: Ticker::start(engine),
            instances: Semaphore::new(INSTANCES as usize),
        }))
    }

    fn engine(&self) -> &Engine {
        self.linker.engine()
    }

    pub fn link(self: &Arc<Self>, component: &Component) -> Result<Code> {
        let shape = component.component_type();
        let names = shape.imports(self.engine()).chain(shape.exports(self.engine()));
        names.into_iter().try_for_each(|(name, _)| check_api(name))?;
        let template = self.linker.instantiate_pre(component).map_err(|cause| {
            load_failed(cause.context("it imports something that the gateway does not lend to plugins"))
        })?;
        let exports = Entry::ALL.map(|entry| {
            let (interface, function) = entry.wit_name();
            let interface = format!("{WIT_PACKAGE}{interface}@{API_VERSION}");
            component.get_export_index(Some(&component.get_export_index(None, interface.as_str())?), function)
        });
        Ok(Code { sandbox: self.clone(), template, exports })
    }
}

impl Code {
    pub fn require(&self, entry: Entry) -> Result<()> {
        self.export(entry).map(drop).map_err(load_failed)
    }

    fn export(&self, entry: Entry) -> wasmtime::Result<&ComponentExportIndex> {
        self.exports[entry as usize].as_ref().ok_or_else(|| {
            let (interface, function) = entry.wit_name();
            wasmtime::format_err!("it does not export `{function}` in {WIT_PACKAGE}{interface}@{API_VERSION}")
        })
    }
}

/// The compiling child and the gateway must agree on this.
fn config() -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true).wasm_memory64(false).max_wasm_stack(MIB).async_stack_size(4 * MIB);
    // Only native debuggers read these, though Windows insists on the second.
    config.generate_address_map(false).native_unwind_info(cfg!(windows));
    if is_address_space_limited() {
        // The code then checks its own bounds, where it would rely on 4 GiB of reserve for each memory.
        config
            .memory_reservation(0)
            .memory_guard_size(64 * KIB as u64)
            .memory_reservation_for_growth(16 * MIB as u64);
    }
    config
}

/// As by `ulimit -v` or systemd's `LimitAS`, which the compiling child inherits.
fn is_address_space_limited() -> bool {
    #[cfg(target_os = "linux")]
    return rustix::process::getrlimit(rustix::process::Resource::As)
        .current
        .is_some_and(|bytes| bytes < 2 << 40);
    #[cfg(not(target_os = "linux"))]
    false
}

fn pool() -> PoolingAllocationConfig {
    // Wiping the pages that a call touched is cheaper than faulting them in again, where the kernel says which.
    let keep_resident = if PoolingAllocationConfig::is_pagemap_scan_available() { 2 * MIB } else { 0 };
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(INSTANCES)
        .total_stacks(INSTANCES)
        .total_memories(INSTANCES * MEMORIES_EACH)
        .total_tables(INSTANCES * TABLES_EACH)
        .total_core_instances(INSTANCES * CORE_INSTANCES_EACH)
        .max_memories_per_component(MEMORIES_EACH)
        .max_tables_per_component(TABLES_EACH)
        .max_tables_per_module(TABLES_EACH)
        .max_core_instances_per_component(CORE_INSTANCES_EACH)
        .max_component_instance_size(16 * MIB)
        .max_core_instance_size(4 * MIB)
        .table_elements(TABLE_ELEMENTS)
        .pagemap_scan(Enabled::Auto)
        .linear_memory_keep_resident(keep_resident)
        .table_keep_resident(64 * KIB)
        .max_unused_warm_slots(8);
    pool
}

/// Without this, an interface of another version would look like one that is missing.
fn check_api(interface: &str) -> Result<()> {
    let Some((_, version)) = interface.strip_prefix(WIT_PACKAGE).and_then(|rest| rest.split_once('@')) else {
        return Ok(());
    };
    match semver::VersionReq::parse(version) {
        Ok(wanted) if wanted.matches(&API_VERSION) => Ok(()),
        _ => Err(api_mismatch("plugin.wasm was built for", version)),
    }
}

fn load_failed(cause: wasmtime::Error) -> Error {
    Fault::LoadFailed.error(printable(&format!("plugin.wasm cannot be loaded: {cause:#}"), 2_000))
}

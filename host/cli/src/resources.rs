//! What the serving process asks of the system.

/// Call it before the first thread starts.
pub fn prepare_to_serve() {
    #[cfg(unix)]
    allow_more_open_files();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    keep_few_heaps();
}

/// Each viewer holds one, and the usual soft limit is 1,024.
#[cfg(unix)]
fn allow_more_open_files() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    // macOS refuses more, whatever its hard limit says.
    const WANTED: u64 = if cfg!(target_os = "macos") { 10_240 } else { 65_536 };
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = maximum.unwrap_or(WANTED).min(WANTED);
    // Where it is refused, the limit stays as it was.
    setrlimit(Resource::Nofile, Rlimit { current: current.map(|now| now.max(wanted)), maximum }).ok();
}

/// glibc would spread short-lived threads over eight heaps a core, each of which keeps what was freed in it.
/// This leaves one for each worker, the main thread and the writer.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn keep_few_heaps() {
    use std::ffi::c_int;
    const M_ARENA_MAX: c_int = -8;
    // SAFETY: this is the signature in malloc.h, and it takes any numbers.
    #[allow(unsafe_code)]
    unsafe extern "C" {
        safe fn mallopt(setting: c_int, value: c_int) -> c_int;
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    mallopt(M_ARENA_MAX, cores as c_int + 2);
}

//! The one way into a guest: a fresh instance, with every limit on time, memory, handles and output.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use pegboard_protocol::{Error, Result};
use wasmtime::component::{Instance, ResourceTableError};
use wasmtime::{Store, Trap, WasmBacktrace};

use super::threads::{SLICE, SLICE_TICKS};
use super::{Code, Entry, Request};
use crate::capabilities::{Failure, Guest, Loan, OutOfMemory};
use crate::fault::Fault;
use crate::limits::MIB;
use crate::names::printable;

type Answer = Result<String, Failure>;
type Three<'a> = (&'a str, &'a str, &'a str);
type Four<'a> = (&'a str, &'a str, &'a str, &'a str);

/// A call that returned by itself. The instance is gone; what it asked for has not happened yet.
pub(crate) struct Finished {
    pub answer: Answer,
    pub guest: Guest,
}

impl Code {
    pub async fn register(&self, loan: &Arc<Loan>) -> Result<String> {
        let request = Request::new(Entry::Register, "register", String::new(), String::new());
        let finished = self.enter(loan, &request, loan.limits.call_ms.millis()).await;
        let answer = finished.and_then(|done| done.answer.map_err(|failure| Error::invalid(failure.message)));
        answer.map_err(|error| Fault::LoadFailed.error(format!("the plugin does not start: it {error}")))
    }

    /// An error's message continues a sentence whose subject is the plugin.
    pub async fn enter(&self, loan: &Arc<Loan>, request: &Request, deadline: Duration) -> Result<Finished> {
        let limits = &loan.limits;
        let _instance = self.sandbox.instances.acquire().await;
        let mut store = Store::new(
            self.sandbox.engine(),
            Guest::new(loan.clone(), request.entry, request.overtime.clone()),
        );
        store.limiter(|guest| &mut guest.memory);
        store.set_hostcall_fuel(limits.output_kib.kib() + MIB);
        store.set_epoch_deadline(SLICE_TICKS);
        // Yielding lets other guests run, and lets a deadline or a switch drop this one.
        store.epoch_deadline_async_yield_and_update(SLICE_TICKS);

        let overflow = store.data_mut().open_files().await?;
        let outcome = tokio::select! {
            biased;
            outcome = self.metered(limits.cpu_ms.millis(), self.invoke(&mut store, request)) => outcome
                .ok_or_else(|| Fault::Timeout.error(format!("computed for too long; {}", limits.cpu_ms.named("cpu_ms")))),
            () = request.overtime.run_out(deadline) => Err(too_slow(loan, deadline)),
            error = overflow => Err(error),
        };
        let guest = store.into_data();
        match outcome? {
            Ok(Ok(text)) if text.len() > limits.output_kib.kib() => Err(too_much_output(loan)),
            Ok(answer) => Ok(Finished { answer, guest }),
            Err(cause) => Err(explain(&cause, &guest)),
        }
    }

    /// Gives up once the work has computed for longer than `budget`. Waiting is free.
    async fn metered<T>(&self, budget: Duration, work: impl Future<Output = T>) -> Option<T> {
        let (mut work, mut used) = (pin!(work), Duration::ZERO);
        poll_fn(|waker| {
            let (_ticking, began) = (self.sandbox.ticker.keep_ticking(), Instant::now());
            if let Poll::Ready(outcome) = work.as_mut().poll(waker) {
                return Poll::Ready(Some(outcome));
            }
            // A turn that lasts far beyond its slice was spent waiting for a core on a busy machine.
            used += began.elapsed().min(SLICE * 2);
            if used > budget { Poll::Ready(None) } else { Poll::Pending }
        })
        .await
    }

    async fn invoke(&self, store: &mut Store<Guest>, request: &Request) -> wasmtime::Result<Answer> {
        let Request { entry, name, input, message, context, .. } = request;
        let instance = self.template.instantiate_async(&mut *store).await?;
        let export = self.export(*entry)?;
        Ok(match entry {
            Entry::Register => {
                self.check_signatures(store, instance)?;
                Ok(instance
                    .get_typed_func::<(), (String,)>(&mut *store, export)?
                    .call_async(store, ())
                    .await?
                    .0)
            }
            Entry::Event => {
                let hear = instance.get_typed_func::<(&str,), (Result<(), Failure>,)>(&mut *store, export)?;
                hear.call_async(store, (input,)).await?.0.map(|()| String::new())
            }
            Entry::Message => {
                let function = instance.get_typed_func::<Four, (Answer,)>(&mut *store, export)?;
                function.call_async(store, (name, input, message, context)).await?.0
            }
            _ => {
                let function = instance.get_typed_func::<Three, (Answer,)>(&mut *store, export)?;
                function.call_async(store, (name, input, context)).await?.0
            }
        })
    }

    /// So that an export of the wrong type fails the install, not some later call.
    fn check_signatures(&self, store: &mut Store<Guest>, instance: Instance) -> wasmtime::Result<()> {
        for entry in Entry::ALL {
            let (Ok(export), store) = (self.export(entry), &mut *store) else { continue };
            let checked = match entry {
                Entry::Register => Ok(()),
                Entry::Event => {
                    instance.get_typed_func::<(&str,), (Result<(), Failure>,)>(store, export).map(drop)
                }
                Entry::Message => instance.get_typed_func::<Four, (Answer,)>(store, export).map(drop),
                _ => instance.get_typed_func::<Three, (Answer,)>(store, export).map(drop),
            };
            checked.map_err(|cause| cause.context(format!("`{}` has the wrong type", entry.wit_name().1)))?;
        }
        Ok(())
    }
}

fn too_slow(loan: &Loan, deadline: Duration) -> Error {
    let limit = loan.limits.call_ms;
    let rule =
        if deadline == limit.millis() { limit.named("call_ms") } else { format!("it had {deadline:?}") };
    Fault::Timeout.error(format!("did not answer in time; {rule}"))
}

fn too_much_output(loan: &Loan) -> Error {
    Fault::Output
        .error(format!("handed over too much at once; {}", loan.limits.output_kib.named("output_kib")))
}

fn explain(cause: &wasmtime::Error, guest: &Guest) -> Error {
    let limits = &guest.loan.limits;
    let root = cause.root_cause().to_string();
    if cause.is::<OutOfMemory>() {
        return Fault::Memory.error(format!("ran out of memory; {}", limits.memory_mib.named("memory_mib")));
    }
    if let Some(ResourceTableError::Full) = cause.downcast_ref() {
        return Fault::Handles.error(format!("held too many handles; {}", limits.handles.named("handles")));
    }
    // Wasmtime keeps this error's type to itself.
    if root.starts_with("too much data is being copied") {
        return too_much_output(&guest.loan);
    }
    match (cause.downcast_ref::<Trap>(), &guest.crash) {
        (Some(Trap::StackOverflow), _) => Fault::Stack.error("recursed too deeply and overflowed its stack"),
        (_, Some(last_words)) => Fault::Crashed.error(format!("crashed: {last_words}")),
        (Some(_), None) => Fault::Crashed.error(format!("crashed: {root}{}", whereabouts(cause))),
        (None, None) => Fault::Crashed.error(format!("crashed: {}", printable(&format!("{cause:#}"), 2_000))),
    }
}

/// The innermost functions, if the component has kept their names.
fn whereabouts(cause: &wasmtime::Error) -> String {
    let frames = cause.downcast_ref::<WasmBacktrace>().map_or(&[][..], WasmBacktrace::frames);
    let names = frames.iter().filter_map(|frame| frame.func_name()).take(5);
    names.map(|name| format!("\n  in {}", printable(name, 200))).collect()
}

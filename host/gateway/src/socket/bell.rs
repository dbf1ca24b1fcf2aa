//! A task polls all that it waits for whenever any of it is ready. With thousands of viewers, whose state has left
//! the processor's cache, asking each socket and timer in vain is a good part of what an event costs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::{Context, Poll, Wake, Waker};

/// Stands before one source, which is polled only once it has woken the task. A new one lets the first poll through.
#[derive(Default)]
pub struct Bell(Option<Arc<Ring>>);

struct Ring {
    has_rung: AtomicBool,
    task: Waker,
}

impl Wake for Ring {
    fn wake(self: Arc<Self>) {
        self.has_rung.store(true, SeqCst);
        self.task.wake_by_ref();
    }
}

impl Bell {
    pub fn poll<T>(&mut self, cx: &Context, source: impl FnOnce(&mut Context) -> Poll<T>) -> Poll<T> {
        let known = self.0.take().filter(|ring| ring.task.will_wake(cx.waker()));
        let new = || Arc::new(Ring { has_rung: true.into(), task: cx.waker().clone() });
        let ring = self.0.insert(known.unwrap_or_else(new));
        if !ring.has_rung.swap(false, SeqCst) {
            return Poll::Pending;
        }
        let polled = source(&mut Context::from_waker(&ring.clone().into()));
        if polled.is_ready() {
            ring.has_rung.store(true, SeqCst);
        }
        polled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_polled_only_when_it_may_be_ready() {
        let task = Waker::from(Arc::new(Ring { has_rung: false.into(), task: Waker::noop().clone() }));
        let (cx, mut bell, mut waker) = (Context::from_waker(&task), Bell::default(), None);
        let waiting = bell.poll(&cx, |cx| {
            waker = Some(cx.waker().clone());
            Poll::<u8>::Pending
        });
        assert!(waiting.is_pending());
        assert_eq!(bell.poll(&cx, |_| Poll::Ready(0)), Poll::Pending);
        waker.expect("the first poll goes through").wake();
        assert_eq!(bell.poll(&cx, |_| Poll::Ready(1)), Poll::Ready(1));
        assert_eq!(bell.poll(&cx, |_| Poll::Ready(2)), Poll::Ready(2));
    }
}

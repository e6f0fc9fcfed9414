//! Ctrl+C and `kill` end a run in good order, so that its screenshot, recording or profile is
//! not lost. At any other time they end the process at once, as does a second Ctrl+C.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

static AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

pub fn install() {
    for signal in [SIGINT, SIGTERM] {
        // Without a handler the signal ends the process at once, which is no worse than usual.
        let _ = flag::register_conditional_default(signal, AT_ONCE.clone())
            .and_then(|_| flag::register_usize(signal, CAUGHT.clone(), signal as usize));
    }
    // Not for SIGTERM, which `timeout` sends twice.
    let _ = flag::register(SIGINT, AT_ONCE.clone());
}

/// Does `work`, which must ask [`is_pending`] often.
pub fn deferred<T>(work: impl FnOnce() -> T) -> T {
    with(false, work)
}

/// Does `work`, which may block, inside deferred work.
pub fn at_once<T>(work: impl FnOnce() -> T) -> T {
    with(true, work)
}

fn with<T>(at_once: bool, work: impl FnOnce() -> T) -> T {
    let before = AT_ONCE.swap(at_once, Ordering::SeqCst);
    let outcome = work();
    AT_ONCE.store(before, Ordering::SeqCst);
    outcome
}

pub fn is_pending() -> bool {
    CAUGHT.load(Ordering::SeqCst) != 0
}

/// Ends the process by the signal that was deferred, if any, so that a shell knows of it.
pub fn deliver() {
    if is_pending() {
        let _ =
            signal_hook::low_level::emulate_default_handler(CAUGHT.load(Ordering::SeqCst) as i32);
    }
}

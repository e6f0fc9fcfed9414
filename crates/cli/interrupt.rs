//! Ctrl+C, `kill` and a closed terminal end a run in good order, so that its screenshot, recording
//! or profile is not lost. At any other time they end the process at once, as does a second
//! Ctrl+C, but never while a file is half written.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{SigId, flag, low_level};

/// How long blocked input or output may go on after a signal.
const GRACE: Duration = Duration::from_millis(250);

static AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// The handler by which one Ctrl+C lets the next end the process.
static IMPATIENCE: Mutex<Option<SigId>> = Mutex::new(None);

pub fn install() {
    for signal in [SIGINT, SIGTERM].into_iter().chain(other_signals()) {
        // Without a handler the signal ends the process at once, which is no worse than usual.
        let _ = flag::register_conditional_default(signal, AT_ONCE.clone())
            .and_then(|_| flag::register_usize(signal, CAUGHT.clone(), signal as usize));
    }
    // With a handler, a file past `ulimit -f` is an error like a full disk.
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    *IMPATIENCE.lock().unwrap_or_else(PoisonError::into_inner) = impatience();
}

/// Not for other signals: `timeout` sends SIGTERM twice, and a closed terminal SIGHUP.
fn impatience() -> Option<SigId> {
    flag::register(SIGINT, AT_ONCE.clone()).ok()
}

/// The other signals that ask a process to end, but for those that it was told to ignore, as
/// `nohup` does with SIGHUP.
#[cfg(unix)]
fn other_signals() -> Vec<c_int> {
    use std::io::{self, IsTerminal};

    use signal_hook::consts::{SIGALRM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU};

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let is_ignored = |signal: c_int| match mask.map(|mask| u64::from_str_radix(mask.trim(), 16)) {
        Some(Ok(mask)) => mask >> (signal - 1) & 1 == 1,
        // Only Linux can be asked in safe code. `nohup` leaves no terminal on stdout or stderr.
        _ => signal == SIGHUP && !io::stdout().is_terminal() && !io::stderr().is_terminal(),
    };
    let signals = [SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU];
    signals.into_iter().filter(|&signal| !is_ignored(signal)).collect()
}

#[cfg(not(unix))]
fn other_signals() -> Vec<c_int> {
    Vec::new()
}

/// Does `work`, which must ask [`is_pending`] often.
pub fn deferred<T>(work: impl FnOnce() -> T) -> T {
    with(false, work)
}

/// Does `work`, which may block, inside deferred work that has nothing left to save.
pub fn at_once<T>(work: impl FnOnce() -> T) -> T {
    with(true, work)
}

/// Does `work`, which is short, to its end whatever signals come.
pub fn held<T>(work: impl FnOnce() -> T) -> T {
    let mut handler = IMPATIENCE.lock().unwrap_or_else(PoisonError::into_inner);
    handler.take().map(low_level::unregister);
    let was_pending = is_pending();
    let outcome = deferred(work);
    if !was_pending && AT_ONCE.load(Ordering::SeqCst) {
        deliver();
    }
    *handler = impatience();
    outcome
}

/// Does `work`, which may block on a stream, or gives it up if a signal has come.
pub fn unless_blocked<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    // A signal that has been caught already will not come again to end the process.
    if AT_ONCE.load(Ordering::SeqCst) && !is_pending() {
        return Some(work());
    }
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(work())).ok()?;
    loop {
        let is_last_try = is_pending();
        match receiver.recv_timeout(if is_last_try { GRACE } else { GRACE / 5 }) {
            Err(mpsc::RecvTimeoutError::Timeout) if !is_last_try => {}
            outcome => return outcome.ok(),
        }
    }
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

/// Whether a signal other than Ctrl+C is pending.
pub fn is_ending() -> bool {
    ![0, SIGINT as usize].contains(&CAUGHT.load(Ordering::SeqCst))
}

/// Whether Ctrl+C has been pressed in deferred work. It then counts as never pressed.
pub fn take_ctrl_c() -> bool {
    let taken = CAUGHT.compare_exchange(SIGINT as usize, 0, Ordering::SeqCst, Ordering::SeqCst);
    taken.inspect(|_| AT_ONCE.store(false, Ordering::SeqCst)).is_ok()
}

/// Ends the process by the signal that was deferred, if any, so that a shell knows of it.
pub fn deliver() {
    if is_pending() {
        let _ = low_level::emulate_default_handler(CAUGHT.load(Ordering::SeqCst) as c_int);
    }
}

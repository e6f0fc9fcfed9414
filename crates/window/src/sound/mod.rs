//! The sound card. It is sought at the first tone, and with none nothing is heard or said.

#[cfg_attr(target_os = "linux", path = "pulse.rs")]
#[cfg_attr(any(windows, target_os = "macos"), path = "native.rs")]
mod card;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use hack_devices::{Tone, Voice};

const LINGER: Duration = Duration::from_secs(3);

#[derive(Clone, Default)]
struct SharedVoice {
    voice: Arc<Mutex<Voice>>,
    was_heard: Arc<AtomicBool>,
}

impl SharedVoice {
    fn lock(&self) -> MutexGuard<'_, Voice> {
        self.voice.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For the card, which so shows that it is still playing.
    fn listen(&self) -> MutexGuard<'_, Voice> {
        self.was_heard.store(true, Ordering::Relaxed);
        self.lock()
    }
}

#[derive(Default)]
pub(crate) struct Sound {
    voice: SharedVoice,
    /// Wakes the thread that holds the card, once there is one.
    waker: Option<SyncSender<()>>,
}

impl Sound {
    pub fn play(&mut self, tone: Tone) {
        self.voice.lock().add(tone);
        let _ = self.waker.get_or_insert_with(|| start(self.voice.clone())).try_send(());
    }

    /// Drops what is queued.
    pub fn hush(&mut self) {
        *self.voice.lock() = Voice::default();
    }
}

/// On a thread of its own, since a sound server may be slow to answer, or never do so.
fn start(voice: SharedVoice) -> SyncSender<()> {
    let (waker, tones) = mpsc::sync_channel(1);
    let _ = thread::Builder::new().name("sound".into()).spawn(move || {
        while tones.recv().is_ok() {
            let Some(_stream) = card::open(voice.clone()) else { return };
            // The card is let go after a whole period of silence, which leaves the host idle.
            loop {
                let was_silent = voice.lock().is_silent();
                thread::sleep(LINGER);
                // A stream can die unannounced, as after Ctrl+Z. The next tone opens a new one.
                if !voice.was_heard.swap(false, Ordering::Relaxed) {
                    *voice.lock() = Voice::default();
                    break;
                }
                if was_silent && tones.try_recv().is_err() {
                    break;
                }
            }
        }
    });
    waker
}

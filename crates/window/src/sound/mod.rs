//! The sound card. It is sought at the first tone, and with none nothing is heard or said.

#[cfg_attr(target_os = "linux", path = "pulse.rs")]
#[cfg_attr(any(windows, target_os = "macos"), path = "native.rs")]
mod card;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use hack_devices::{Tone, Voice};

#[derive(Clone, Default)]
struct SharedVoice(Arc<Mutex<Voice>>);

impl SharedVoice {
    fn lock(&self) -> MutexGuard<'_, Voice> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
pub(crate) struct Sound(Option<SharedVoice>);

impl Sound {
    pub fn play(&mut self, tone: Tone) {
        self.0.get_or_insert_with(start).lock().add(tone);
    }

    /// Drops what is queued.
    pub fn hush(&mut self) {
        self.0.iter().for_each(|voice| *voice.lock() = Voice::default());
    }
}

/// On a thread of its own, since a sound server may be slow to answer, or never do so.
fn start() -> SharedVoice {
    let voice = SharedVoice::default();
    let shared = voice.clone();
    let _ = thread::Builder::new().name("sound".into()).spawn(move || {
        let stream = card::open(shared);
        while stream.is_some() {
            thread::park();
        }
    });
    voice
}

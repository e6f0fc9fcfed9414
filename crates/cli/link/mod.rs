//! The socket behind the link. Threads tend it, so that a program that is paused, or waits for
//! stdin, is not taken for one that has stalled.

mod address;
mod meeting;
mod pace;
mod transfer;

use std::cell::Cell;
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use hack_devices::{Loss, Partner, SharedWire};

use crate::failure::{Failure, Result, cause};
use crate::flags::DeviceFlags;
use crate::terminal;

pub use address::Address;
pub use pace::Pace;

/// How long a partner may stay silent, or leave no room for a word.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long the last words may take to leave.
const FAREWELL: Duration = Duration::from_secs(2);
/// Notes that the run has not printed by then are dropped.
const MOST_NOTES: usize = 16;

/// The threads' side of a [`Connection`].
struct Far {
    wire: SharedWire,
    news: SyncSender<()>,
    notes: SyncSender<String>,
}

impl Far {
    fn wake(&self) {
        let _ = self.news.try_send(());
    }

    fn note(&self, words: String) {
        let _ = self.notes.try_send(words);
    }

    fn is_over(&self) -> bool {
        self.wire.lock().is_over()
    }

    fn lose(&self, loss: Loss) {
        self.wire.lock().lose(loss);
        self.wake();
    }
}

pub struct Connection {
    pub wire: SharedWire,
    /// Has a message when the wire has changed, and ends with the threads.
    news: Receiver<()>,
    notes: Receiver<String>,
    /// Tells the threads that there is something to send.
    nudge: SyncSender<()>,
    has_told_loss: Cell<bool>,
}

impl Connection {
    /// Starts to seek the partner that the flags name, if any.
    pub fn open(flags: &DeviceFlags) -> Result<Option<Connection>> {
        let seek: Box<dyn FnOnce(&Far) -> Option<_> + Send> = match (&flags.listen, &flags.connect)
        {
            (Some(address), _) => {
                let failed =
                    |it| Failure::Error(format!("cannot listen on {address}: {}", cause(&it)));
                let listener = TcpListener::bind(&address.resolve()?[..]).map_err(failed)?;
                listener.set_nonblocking(true).map_err(failed)?;
                let place = listener.local_addr().map_err(failed)?;
                terminal::note(format!("waiting for a partner on {place}"));
                Box::new(move |far| meeting::accept(&listener, far))
            }
            (_, Some(address)) => {
                let places = address.resolve()?;
                terminal::note(format!("waiting for the partner at {address}"));
                Box::new(move |far| meeting::call(&places, far))
            }
            (None, None) => return Ok(None),
        };
        let wire = SharedWire::default();
        let ((wake, news), (nudge, nudges)) = (mpsc::sync_channel(1), mpsc::sync_channel(1));
        let (note, notes) = mpsc::sync_channel(MOST_NOTES);
        let far = Far { wire: wire.clone(), news: wake, notes: note };
        let tend = move || seek(&far).map(|stream| transfer::carry(&stream, &far, nudges));
        thread::Builder::new()
            .spawn(tend)
            .map_err(|error| Failure::Error(format!("cannot start the link: {}", cause(&error))))?;
        Ok(Some(Connection { wire, news, notes, nudge, has_told_loss: false.into() }))
    }

    /// Sends off what the program has sent, and gives what there is to tell the user.
    pub fn tend(&self) -> Vec<String> {
        let wire = self.wire.lock();
        if wire.has_departures() {
            let _ = self.nudge.try_send(());
        }
        let loss = match wire.partner() {
            Partner::Gone(loss) if !self.has_told_loss.replace(true) => describe(loss),
            _ => None,
        };
        self.notes.try_iter().chain(loss.map(|it| format!("the link is down: {it}"))).collect()
    }

    /// Sleeps until the wire changes, or for `time`.
    fn wait(&self, time: Duration) {
        let _ = self.news.recv_timeout(time);
    }

    /// Ends the link, once the partner has had the last words.
    pub fn hang_up(&self) {
        self.wire.lock().lose(Loss::HungUp);
        let _ = self.nudge.try_send(());
        let deadline = Instant::now() + FAREWELL;
        let left = || deadline.checked_duration_since(Instant::now());
        while left().is_some_and(|left| self.news.recv_timeout(left).is_ok()) {}
    }
}

fn describe(loss: Loss) -> Option<String> {
    let seconds = PATIENCE.as_secs();
    Some(match loss {
        Loss::HungUp => return None,
        Loss::Quit => "the partner has quit".into(),
        Loss::Silent => format!("the partner has been silent for {seconds} seconds"),
        Loss::NotReading => format!("the partner has taken no word for {seconds} seconds"),
        Loss::Flood => "the partner has sent more than there is room for".into(),
        Loss::Rubbish => "the partner does not speak the link's protocol".into(),
        Loss::Version(version) => format!(
            "the partner speaks version {version} of the link's protocol, and this `hack` version {}",
            meeting::VERSION
        ),
    })
}

//! Carries bytes between a partner's socket and the wire.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use hack_devices::{Loss, Partner};

use super::{Far, PATIENCE};

/// The time between two signs of life.
const BEAT: Duration = Duration::from_secs(1);

/// Returns when the link is down.
pub(super) fn carry(stream: &TcpStream, far: &Far, nudges: Receiver<()>) {
    if prepare(stream, far).is_err() {
        return far.lose(Loss::Quit);
    }
    thread::scope(|scope| {
        let writer =
            thread::Builder::new().spawn_scoped(scope, move || write(stream, far, &nudges));
        far.lose(if writer.is_ok() { read(stream, far) } else { Loss::Quit });
        let _ = stream.shutdown(Shutdown::Both);
    });
}

fn prepare(stream: &TcpStream, far: &Far) -> io::Result<()> {
    stream.set_nonblocking(false)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    if let Ok(place) = stream.peer_addr() {
        far.note(format!("the link is up, with {place}"));
    }
    far.wire.lock().meet();
    far.wake();
    Ok(())
}

/// After hanging up it reads on to the partner's end. Closing a socket with unread bytes would
/// reset it, and the partner could lose the last words.
fn read(mut stream: &TcpStream, far: &Far) -> Loss {
    let mut bytes = [0; 4096];
    loop {
        let count = match stream.read(&mut bytes) {
            Ok(count @ 1..) => count,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) if is_timeout(&error) => return Loss::Silent,
            Ok(0) | Err(_) => return Loss::Quit,
        };
        let mut wire = far.wire.lock();
        wire.arrive(&bytes[..count]);
        match wire.partner() {
            Partner::Gone(loss) if loss != Loss::HungUp => return loss,
            _ => far.wake(),
        }
    }
}

/// A write that fails outright is left for `read` to find, after the words that have come.
fn write(mut stream: &TcpStream, far: &Far, nudges: &Receiver<()>) {
    let (mut next_beat, mut had_room) = (Instant::now() + BEAT, Instant::now());
    loop {
        let nudge = nudges.recv_timeout(next_beat.saturating_duration_since(Instant::now()));
        let (now, mut wire) = (Instant::now(), far.wire.lock());
        if !wire.is_clogged() || wire.has_departures() {
            had_room = now;
        } else if now - had_room > PATIENCE {
            wire.lose(Loss::NotReading);
        }
        let is_last =
            wire.partner() != Partner::Present || nudge == Err(RecvTimeoutError::Disconnected);
        let bytes = wire.depart(now >= next_beat);
        drop(wire);
        if now >= next_beat {
            next_beat = now + BEAT;
        }
        let written = stream.write_all(&bytes);
        if written.as_ref().is_err_and(is_timeout) {
            far.lose(Loss::NotReading);
        }
        if is_last || written.is_err() {
            let _ = stream.shutdown(Shutdown::Write);
            return;
        }
    }
}

/// Unix gives the first kind, and Windows the second.
fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}

//! Finds the one partner, and exchanges greetings with it. The caller greets first.

use std::collections::VecDeque;
use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use hack_devices::Loss;

use super::{Far, PATIENCE, describe};

pub const VERSION: u16 = 1;
const NAME: &[u8; 8] = b"HACKLINK";
const GREETING_BYTES: usize = NAME.len() + size_of_val(&VERSION);

/// The time between two looks for a caller or a greeting, and between two calls.
const LOOK_GAP: Duration = Duration::from_millis(10);
const CALL_GAP: Duration = Duration::from_millis(100);
const CALL_TIME: Duration = Duration::from_secs(2);
/// The callers that may be waited on at once, so that a silent one keeps nobody out.
const MOST_CALLERS: usize = 16;
/// So many callers that are turned away get a note.
const NOTED_STRANGERS: usize = 3;

/// A socket whose greeting is yet to come.
struct Stranger {
    stream: TcpStream,
    heard: Vec<u8>,
    since: Instant,
}

impl Stranger {
    fn new(stream: TcpStream) -> Option<Self> {
        stream.set_nonblocking(true).ok()?;
        Some(Self { stream, heard: Vec::new(), since: Instant::now() })
    }

    /// A socket that is just open has room for it. One that has failed shows that when it is read.
    fn greet(&mut self) {
        let _ = self.stream.write_all(&[&NAME[..], &VERSION.to_be_bytes()].concat());
    }

    /// Whether it has greeted rightly, or else None so far.
    fn verdict(&mut self) -> Option<Result<(), Loss>> {
        let missing = (GREETING_BYTES - self.heard.len()) as u64;
        let read = (&self.stream).take(missing).read_to_end(&mut self.heard);
        let (name, version) = self.heard.split_at(self.heard.len().min(NAME.len()));
        match <[u8; 2]>::try_from(version).map(u16::from_be_bytes) {
            _ if !NAME.starts_with(name) => Some(Err(Loss::Rubbish)),
            Ok(VERSION) => Some(Ok(())),
            Ok(other) => Some(Err(Loss::Version(other))),
            _ if !read.is_err_and(|it| it.kind() == ErrorKind::WouldBlock) => Some(Err(Loss::Quit)),
            _ => (self.since.elapsed() > PATIENCE).then_some(Err(Loss::Silent)),
        }
    }
}

/// Waits for a caller that greets rightly. Any other is turned away.
pub(super) fn accept(listener: &TcpListener, far: &Far) -> Option<TcpStream> {
    let (mut callers, mut strangers) = (VecDeque::new(), 0);
    while !far.is_over() {
        let new = listener.incoming().take(MOST_CALLERS).map_while(Result::ok);
        callers.extend(new.filter_map(Stranger::new));
        for mut caller in std::mem::take(&mut callers) {
            match caller.verdict() {
                None => callers.push_back(caller),
                Some(Ok(())) => {
                    caller.greet();
                    return Some(caller.stream);
                }
                Some(Err(Loss::Quit | Loss::Silent)) => {}
                Some(Err(loss)) => {
                    if let Loss::Version(_) = loss {
                        caller.greet();
                    }
                    strangers += 1;
                    if let Some(cause) = describe(loss).filter(|_| strangers <= NOTED_STRANGERS) {
                        far.note(format!("a caller is turned away: {cause}"));
                    }
                }
            }
        }
        callers.drain(..callers.len().saturating_sub(MOST_CALLERS));
        thread::sleep(LOOK_GAP);
    }
    None
}

/// Calls until something answers. If that is no partner, the link is lost.
pub(super) fn call(places: &[SocketAddr], far: &Far) -> Option<TcpStream> {
    for place in places.iter().cycle().take_while(|_| !far.is_over()) {
        let stream = TcpStream::connect_timeout(place, CALL_TIME).ok();
        // A call to a free port of this host may be given that very port to call from.
        let stream = stream.filter(|it| it.local_addr().ok() != it.peer_addr().ok());
        if let Some(mut callee) = stream.and_then(Stranger::new) {
            callee.greet();
            match await_verdict(&mut callee, far)? {
                Ok(()) => return Some(callee.stream),
                // A tunnel takes the call and drops it while its other end is not there.
                Err(Loss::Quit) => {}
                Err(loss) => far.lose(loss),
            }
        }
        thread::sleep(CALL_GAP);
    }
    None
}

fn await_verdict(callee: &mut Stranger, far: &Far) -> Option<Result<(), Loss>> {
    while !far.is_over() {
        match callee.verdict() {
            None => thread::sleep(LOOK_GAP),
            verdict => return verdict,
        }
    }
    None
}

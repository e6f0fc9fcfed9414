//! An editor's messages on stdio: each is JSON, after a header that gives its length.

use std::io::{self, BufRead, ErrorKind, Read, Write};

const MOST_BYTES: u64 = 16 << 20;
const LONGEST_HEADER: u64 = 1 << 10;
const LENGTH: &str = "content-length:";

pub fn send(message: &str) {
    let framed = format!("Content-Length: {}\r\n\r\n{message}", message.len());
    // An editor that has gone has closed stdin too, and that ends the run.
    let _ = io::stdout().write_all(framed.as_bytes()).and_then(|()| io::stdout().flush());
}

/// The messages of a stream. What is none gives one error, and is passed over up to the next header.
pub struct Frames<R> {
    stream: R,
    line: Vec<u8>,
    is_lost: bool,
    has_failed: bool,
}

impl Frames<io::BufReader<io::Stdin>> {
    pub fn of_stdin() -> Self {
        let stream = io::BufReader::new(io::stdin());
        Self { stream, line: Vec::new(), is_lost: false, has_failed: false }
    }
}

impl<R: BufRead> Iterator for Frames<R> {
    type Item = io::Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_failed {
            match self.message() {
                Err(error) if error.kind() != ErrorKind::InvalidData => {
                    self.has_failed = true;
                    return Some(Err(error));
                }
                Err(_) if std::mem::replace(&mut self.is_lost, true) => {}
                outcome => return outcome.transpose(),
            }
        }
        None
    }
}

impl<R: BufRead> Frames<R> {
    /// None at the end of the stream.
    fn message(&mut self) -> io::Result<Option<Vec<u8>>> {
        let invalid = |why: String| io::Error::new(ErrorKind::InvalidData, why);
        let no_header = || invalid("it has no `Content-Length` header".to_owned());
        let mut length = None;
        loop {
            if self.stream.by_ref().take(LONGEST_HEADER).read_until(b'\n', &mut self.line)? == 0 {
                return Ok(None);
            } else if !self.line.ends_with(b"\n") {
                // A header may follow a lost message at once, and so have begun in this piece.
                self.line.drain(..self.line.len().saturating_sub(4 * LENGTH.len()));
                return Err(no_header());
            }
            let line =
                String::from_utf8_lossy(&std::mem::take(&mut self.line)).to_ascii_lowercase();
            match (line.rsplit_once(LENGTH), length) {
                (Some((_, value)), _) => {
                    self.is_lost = false;
                    let valid = value.trim().parse().ok().filter(|&bytes| bytes <= MOST_BYTES);
                    let wrong = || format!("its length must be from 0 to {} MiB", MOST_BYTES >> 20);
                    length = Some(valid.ok_or_else(|| invalid(wrong()))?);
                }
                _ if line.starts_with(char::is_alphabetic) && line.contains(':') => {}
                (_, None) if line.trim().is_empty() => {}
                (_, Some(length)) if line.trim().is_empty() => {
                    let mut bytes = Vec::new();
                    self.stream.by_ref().take(length).read_to_end(&mut bytes)?;
                    return Ok(Some(bytes).filter(|bytes| bytes.len() as u64 == length));
                }
                _ => return Err(no_header()),
            }
        }
    }
}

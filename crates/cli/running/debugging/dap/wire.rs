//! The protocol's messages on stdio: JSON, each after a header that gives its length.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read, Write};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::failure::{Failure, Result};
use crate::terminal::{self, Stream};

const MOST_BYTES: u64 = 16 << 20;
const LONGEST_HEADER: u64 = 1 << 10;
/// So many requests may wait, before the editor must.
const MOST_WAITING: usize = 1 << 10;

/// The number of the last message that was sent.
static SENT: Mutex<u64> = Mutex::new(0);

/// The body of a response, or why there is none.
pub(super) type Answer<T = Value> = hack_debugger::Result<T>;

#[derive(Deserialize)]
pub(super) struct Request {
    seq: i64,
    #[serde(rename = "type")]
    kind: String,
    pub command: String,
    #[serde(default)]
    arguments: Value,
}

impl Request {
    pub fn arguments<T: DeserializeOwned>(&self) -> Answer<T> {
        let none = json!({});
        T::deserialize(if self.arguments.is_null() { &none } else { &self.arguments })
            .map_err(|error| format!("`{}` has wrong arguments: {error}", self.command))
    }

    pub fn respond(&self, answer: Answer) {
        let mut response = match answer {
            Ok(Value::Null) => json!({ "success": true }),
            Ok(body) => json!({ "success": true, "body": body }),
            Err(message) => json!({ "success": false, "message": message, "body": {} }),
        };
        (response["request_seq"], response["command"]) =
            (self.seq.into(), self.command.clone().into());
        send("response", response);
    }
}

pub(super) fn event(name: &str, body: Value) {
    send("event", json!({ "event": name, "body": body }));
}

pub(super) fn output(category: &str, text: &str) {
    if !text.is_empty() {
        let text = anstream::adapter::strip_str(text).to_string();
        event("output", json!({ "category": category, "output": text }));
    }
}

fn send(kind: &str, mut message: Value) {
    let mut sent = SENT.lock().unwrap_or_else(PoisonError::into_inner);
    *sent += 1;
    (message["seq"], message["type"]) = ((*sent).into(), kind.into());
    let text = message.to_string();
    let framed = format!("Content-Length: {}\r\n\r\n{text}", text.len());
    // An editor that has gone has closed stdin too, and that ends the run.
    let _ = io::stdout().write_all(framed.as_bytes()).and_then(|()| io::stdout().flush());
}

/// The requests that have come.
pub(super) struct Inbox {
    coming: mpsc::Receiver<io::Result<Vec<u8>>>,
    waiting: VecDeque<Request>,
    /// Set once no more will come.
    pub end: Option<Result>,
}

impl Inbox {
    /// From here on, whatever is printed goes to the editor as output.
    pub fn of_stdin() -> Result<Inbox> {
        let (sender, coming) = mpsc::sync_channel(1);
        let read = move || {
            let mut stdin = io::stdin().lock();
            let mut messages = std::iter::from_fn(|| read_message(&mut stdin).transpose());
            messages.try_for_each(|message| sender.send(message))
        };
        thread::Builder::new().spawn(read).map_err(|error| Failure::Error(error.to_string()))?;
        terminal::divert(Some(Box::new(|stream, text| {
            output(if stream == Stream::Stdout { "stdout" } else { "stderr" }, text);
            true
        })));
        Ok(Inbox { coming, waiting: VecDeque::new(), end: None })
    }

    fn collect(&mut self, mut patience: Duration) {
        while self.end.is_none() && self.waiting.len() < MOST_WAITING {
            match self.coming.recv_timeout(std::mem::take(&mut patience)) {
                Ok(Ok(bytes)) => match serde_json::from_slice::<Request>(&bytes) {
                    Ok(request) if request.kind == "request" => self.waiting.push_back(request),
                    Ok(_) => {}
                    Err(error) => terminal::warning(format!("a message is not a request: {error}")),
                },
                Ok(Err(error)) => {
                    self.end = Some(Err(Failure::Error(format!("cannot read a message: {error}"))));
                }
                Err(mpsc::RecvTimeoutError::Timeout) => break,
                Err(mpsc::RecvTimeoutError::Disconnected) => self.end = Some(Ok(())),
            }
        }
    }

    pub fn next(&mut self, patience: Duration) -> Option<Request> {
        self.collect(if self.waiting.is_empty() { patience } else { Duration::ZERO });
        self.waiting.pop_front()
    }

    pub fn is_over(&self) -> bool {
        self.end.is_some() && self.waiting.is_empty()
    }

    /// Whether a long search is to be given up.
    pub fn has_interruption(&mut self) -> bool {
        self.collect(Duration::ZERO);
        let stops = |it: &Request| matches!(&*it.command, "pause" | "disconnect" | "terminate");
        self.is_over() || self.waiting.iter().any(stops)
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        terminal::divert(None);
    }
}

/// None at the end of the stream.
fn read_message(stream: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = String::new();
        if stream.by_ref().take(LONGEST_HEADER).read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match (line.split_once(':'), length) {
            (Some((name, value)), _) if name.eq_ignore_ascii_case("Content-Length") => {
                let valid = value.trim().parse().ok().filter(|&bytes| bytes <= MOST_BYTES);
                let wrong = || format!("its length must be from 0 to {} MiB", MOST_BYTES >> 20);
                length = Some(valid.ok_or_else(|| io::Error::other(wrong()))?);
            }
            (Some((name, _)), _) if name.starts_with(char::is_alphabetic) => {}
            (None, None) if line.trim().is_empty() => {}
            (None, Some(length)) if line.trim().is_empty() => {
                let mut bytes = Vec::new();
                stream.take(length).read_to_end(&mut bytes)?;
                return Ok(Some(bytes).filter(|bytes| bytes.len() as u64 == length));
            }
            _ => return Err(io::Error::other("it has no `Content-Length` header")),
        }
    }
}

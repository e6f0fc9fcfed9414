//! The protocol's messages on stdio.

use std::collections::VecDeque;
use std::io;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::failure::{Failure, Result};
use crate::frames::{self, Frames};
use crate::terminal::{self, Stream};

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
        self.reply(match answer {
            Ok(Value::Null) => json!({ "success": true }),
            Ok(body) => json!({ "success": true, "body": body }),
            Err(message) => json!({ "success": false, "message": message, "body": {} }),
        });
    }

    /// VS Code would otherwise cover the output with a dialog that offers to edit `launch.json`.
    pub fn refuse_quietly(&self, message: &str) {
        let error = json!({ "id": 1, "format": message, "showUser": false });
        self.reply(json!({ "success": false, "message": message, "body": { "error": error } }));
    }

    fn reply(&self, mut response: Value) {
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
    frames::send(&message.to_string());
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
        let read = move || Frames::of_stdin().try_for_each(|message| sender.send(message));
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

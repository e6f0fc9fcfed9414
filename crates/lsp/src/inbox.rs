//! The messages that have come, and the news from the background.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use lsp_server::{ErrorCode, Message, RequestId};
use serde_json::Value;

use crate::background::Finished;

/// So many events may wait, before the editor must.
const MOST_WAITING: usize = 128;

pub enum Event {
    Message(Message),
    /// What is no message, with the id that it seems to have.
    Broken {
        id: Value,
        code: ErrorCode,
        why: String,
    },
    /// A request that was cancelled before its turn.
    Withdrawn(RequestId),
    Finished(Finished),
    End,
}

pub struct Inbox {
    coming: Receiver<Event>,
    pub sender: SyncSender<Event>,
    waiting: VecDeque<Event>,
}

impl Inbox {
    pub fn of(
        texts: impl Iterator<Item = io::Result<Vec<u8>>> + Send + 'static,
    ) -> io::Result<Self> {
        let (sender, coming) = mpsc::sync_channel(MOST_WAITING);
        let reader = sender.clone();
        let read = move || texts.map(decode).chain([Event::End]).try_for_each(|it| reader.send(it));
        thread::Builder::new().spawn(read)?;
        Ok(Self { coming, sender, waiting: VecDeque::new() })
    }

    /// The next event, if one comes within `patience`, or else ever.
    pub fn next(&mut self, patience: Option<Duration>) -> Option<Event> {
        if self.waiting.is_empty() {
            let first = match patience {
                Some(patience) => self.coming.recv_timeout(patience),
                None => self.coming.recv().map_err(RecvTimeoutError::from),
            };
            self.add(first.ok()?);
        }
        while self.waiting.len() < MOST_WAITING
            && let Ok(event) = self.coming.try_recv()
        {
            self.add(event);
        }
        self.waiting.pop_front()
    }

    fn add(&mut self, event: Event) {
        if let Some(id) = event.cancels() {
            let is_meant =
                |it: &&mut Event| matches!(it, Event::Message(Message::Request(it)) if it.id == id);
            if let Some(request) = self.waiting.iter_mut().find(is_meant) {
                return *request = Event::Withdrawn(id);
            }
        }
        self.waiting.push_back(event);
    }
}

impl Event {
    pub fn cancels(&self) -> Option<RequestId> {
        let Event::Message(Message::Notification(it)) = self else { return None };
        (it.method == "$/cancelRequest")
            .then(|| serde_json::from_value(it.params["id"].clone()).ok())?
    }
}

fn decode(text: io::Result<Vec<u8>>) -> Event {
    let value: Value = match text.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)) {
        Ok(value) => value,
        Err(why) => {
            return Event::Broken {
                id: Value::Null,
                code: ErrorCode::ParseError,
                why: why.to_string(),
            };
        }
    };
    let id = Some(&value["id"]).filter(|id| id.is_number() || id.is_string()).cloned();
    match (serde_json::from_value(value), id) {
        // A request whose id the library cannot hold would pass for a notification.
        (Ok(Message::Notification(_)), id @ Some(_)) | (Err(_), id) => Event::Broken {
            id: id.unwrap_or_default(),
            code: ErrorCode::InvalidRequest,
            why: "this is no request, response or notification".to_owned(),
        },
        (Ok(message), _) => Event::Message(message),
    }
}

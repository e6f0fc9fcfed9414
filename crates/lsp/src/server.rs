//! Takes the messages in order. Checks wait until none is left, so quick typing costs one.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::time::Duration;

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use serde_json::{Value, json};

use crate::Host;
use crate::background::{Background, Finished, Outcome};
use crate::client::Client;
use crate::documents::path_of;
use crate::features::diagnostics::Published;
use crate::features::lenses;
use crate::figures::{Built, Figures};
use crate::inbox::{Event, Inbox};
use crate::notifications;
use crate::outbox::Outbox;
use crate::page::{Book, Page};
use crate::program::{Key, Program};
use crate::requests::{self, About, Answer, Handler, Refusal, read};
use crate::workspace::Workspace;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Orderly,
    /// The editor said `exit` with no `shutdown` before it.
    Abrupt,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    New,
    Serving,
    ShutDown,
}

/// Answers `messages`, each a text of JSON or the reason why one was lost, until they end.
pub fn serve(
    host: &dyn Host,
    messages: impl Iterator<Item = io::Result<Vec<u8>>> + Send + 'static,
) -> io::Result<Ending> {
    let mut inbox = Inbox::of(messages)?;
    let mut server = Server {
        workspace: Workspace::new(host, Client::default()),
        background: Background::new(inbox.sender.clone())?,
        figures: Figures::default(),
        stage: Stage::New,
        touched: BTreeSet::new(),
        published: Published::default(),
        lens_requests: BTreeMap::new(),
        outbox: Outbox::new(host),
    };
    loop {
        let event = inbox
            .next(Some(Duration::ZERO))
            .or_else(|| inbox.next(guarded(|| server.idle()).flatten()));
        match event {
            None => {}
            Some(Event::End) => {
                guarded(|| server.settle());
                return Ok(Ending::Orderly);
            }
            Some(Event::Message(Message::Notification(it))) if it.method == "exit" => {
                let is_orderly = server.stage == Stage::ShutDown;
                return Ok(if is_orderly { Ending::Orderly } else { Ending::Abrupt });
            }
            Some(event) => _ = guarded(|| server.take(event)),
        }
    }
}

/// Even a fault of ours must not cost the user the server.
fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

struct Server<'h> {
    workspace: Workspace<'h>,
    background: Background,
    figures: Figures,
    stage: Stage,
    /// The files that have changed since the last check.
    touched: BTreeSet<PathBuf>,
    published: Published,
    /// Those that wait for a build.
    lens_requests: BTreeMap<PathBuf, (RequestId, Key)>,
    outbox: Outbox<'h>,
}

impl Server<'_> {
    fn take(&mut self, event: Event) {
        let cancelled = || Err(Refusal(ErrorCode::RequestCanceled, "cancelled".to_owned()));
        if let Some(id) = event.cancels() {
            let found = self.lens_requests.extract_if(.., |_, (it, _)| *it == id).next();
            return found.iter().for_each(|_| self.outbox.respond(&id, cancelled()));
        }
        match event {
            Event::Message(Message::Request(request)) => {
                let fault = || {
                    Refusal(ErrorCode::InternalError, "`hack` has met a fault of its own".into())
                };
                let answer = guarded(|| self.answer(&request)).unwrap_or_else(|| Err(fault()));
                if let Some(answer) = answer.transpose() {
                    self.outbox.respond(&request.id, answer);
                }
            }
            Event::Message(Message::Notification(it)) if self.stage == Stage::Serving => {
                self.hear(&it)
            }
            Event::Broken { id, code, why } => self.outbox.respond(id, Err(Refusal(code, why))),
            Event::Withdrawn(id) => self.outbox.respond(&id, cancelled()),
            Event::Finished(job) => self.finish(job),
            Event::Message(_) | Event::End => {}
        }
    }

    fn finish(&mut self, Finished { key, serial, outcome }: Finished) {
        let is_cancelled = self.background.end_job();
        match outcome {
            _ if is_cancelled => {}
            Outcome::Sizes(sizes) => {
                if self.figures.take(key, Built { serial, sizes })
                    && self.workspace.client.refreshes_lenses
                {
                    self.outbox.ask("workspace/codeLens/refresh", None);
                }
            }
            Outcome::Verdicts(_) if self.stage != Stage::Serving => {}
            Outcome::Verdicts(verdicts) => {
                // An edit that is not yet checked may have outdated them.
                self.settle();
                self.workspace.take_verdicts(&key, serial, verdicts);
                self.publish(&BTreeSet::new());
            }
        }
    }

    /// `None` if the answer is to come later.
    fn answer(
        &mut self,
        Request { id, method, params }: &Request,
    ) -> Result<Option<Value>, Refusal> {
        let refuse = |code, why: &str| Err(Refusal(code, why.to_owned()));
        match (self.stage, method.as_str()) {
            (Stage::New, "initialize") => {
                (self.stage, self.workspace.client) = (Stage::Serving, Client::of(params));
                return Ok(Some(self.workspace.client.greeting()));
            }
            (Stage::New, _) => {
                return refuse(ErrorCode::ServerNotInitialized, "`initialize` comes first");
            }
            (Stage::ShutDown, _) => {
                return refuse(ErrorCode::InvalidRequest, "only `exit` follows `shutdown`");
            }
            (_, "initialize") => {
                return refuse(ErrorCode::InvalidRequest, "`initialize` comes only once");
            }
            _ => self.settle(),
        }
        match (requests::handler(method, params), method.as_str()) {
            (Some(Handler::Workspace(handle)), _) => handle(&self.workspace, params).map(Some),
            (Some(Handler::Page(handle)), _) => self.on_page(params, false, handle).map(Some),
            (Some(Handler::Everywhere(handle)), _) => self.on_page(params, true, handle).map(Some),
            (None, "textDocument/codeLens") => {
                let Some((path, key)) = self.locate(params, false)? else {
                    return Ok(Some(Value::Null));
                };
                if let Some((earlier, _)) = self.lens_requests.insert(path, (id.clone(), key)) {
                    self.outbox.respond(
                        &earlier,
                        Err(Refusal(ErrorCode::ContentModified, "asked again".into())),
                    );
                }
                Ok(None)
            }
            (None, "shutdown") => {
                self.stage = Stage::ShutDown;
                self.answer_lenses();
                Ok(Some(Value::Null))
            }
            (None, _) => refuse(ErrorCode::MethodNotFound, "there is no such method"),
        }
    }

    /// The file that a request is about, and its program, which is now up to date.
    fn locate(
        &mut self,
        params: &Value,
        with_tests: bool,
    ) -> Result<Option<(PathBuf, Key)>, Refusal> {
        let path = path_of(&read::<About>(params)?.text_document.uri);
        let key = path.as_ref().and_then(|path| self.workspace.key_of(path));
        let key = key.map(|key| if with_tests { self.workspace.with_tests(key) } else { key });
        if let Some(key) = &key
            && self.workspace.refresh(key)
        {
            self.touched.insert(key.root().to_owned());
        }
        Ok(path.zip(key))
    }

    fn on_page(
        &mut self,
        params: &Value,
        with_tests: bool,
        handle: fn(Page<'_>, &Value) -> Answer,
    ) -> Answer {
        let found = self.locate(params, with_tests)?;
        let page = found.and_then(|(path, key)| self.page(&path, &key));
        page.map_or(Ok(Value::Null), |page| handle(page, params))
    }

    fn page(&self, path: &Path, key: &Key) -> Option<Page<'_>> {
        let program = self.workspace.programs().get(key)?;
        Some(Page { book: Book { workspace: &self.workspace, program }, file: program.file(path)? })
    }

    fn hear(&mut self, notification: &Notification) {
        match notification.method.as_str() {
            "initialized" if self.workspace.client.watches_files => {
                self.outbox.ask("client/registerCapability", Some(Client::watchers()));
            }
            notifications::EDIT => self.background.note_edit(),
            _ => {}
        }
        match notifications::hear(&mut self.workspace, notification) {
            Ok(touched) => self.touched.extend(touched),
            Err(Refusal(_, why)) => {
                const WARNING: u8 = 2;
                let message = format!("`{}` is passed over: {why}", notification.method);
                self.outbox
                    .tell("window/logMessage", json!({ "type": WARNING, "message": message }));
            }
        }
    }

    /// Checks what has changed, and tells the editor what was found.
    fn settle(&mut self) {
        let touched = std::mem::take(&mut self.touched);
        if !touched.is_empty() {
            self.workspace.settle(&touched);
            self.publish(&touched);
        }
    }

    fn publish(&mut self, touched: &BTreeSet<PathBuf>) {
        for news in self.published.update(&self.workspace, touched) {
            self.outbox.tell("textDocument/publishDiagnostics", &news);
        }
    }

    /// Does all that has waited for the inbox to be empty. Gives the time until more is due.
    fn idle(&mut self) -> Option<Duration> {
        self.settle();
        self.answer_lenses();
        let programs = self.workspace.programs();
        self.figures.keep_only(programs);
        let is_wanted = |program: &&Program| {
            let is_shown = self.workspace.client.refreshes_lenses
                && self.figures.latest(&program.key).is_some();
            let is_asked = self.lens_requests.values().any(|(_, key)| *key == program.key);
            let is_due = match &program.chips {
                Some(chips) => !chips.are_judged,
                None => (is_shown || is_asked) && self.figures.are_due(program),
            };
            is_due && self.stage == Stage::Serving
        };
        let mut wanted: Vec<&Program> = programs.values().filter(is_wanted).collect();
        // A part that is being edited must not wait for the larger chips that use it.
        wanted.sort_by_key(|program| program.chips.as_ref().map(|it| it.top));
        self.background.steer(&wanted)
    }

    fn answer_lenses(&mut self) {
        for (path, (id, key)) in std::mem::take(&mut self.lens_requests) {
            let page = self.page(&path, &key).filter(|&page| lenses::has_some(page));
            if self.stage == Stage::Serving
                && page.is_some_and(|it| self.figures.are_due(it.book.program))
            {
                self.lens_requests.insert(path, (id, key));
            } else {
                let found = page.and_then(|page| lenses::of(page, self.figures.latest(&key)?));
                self.outbox.respond(&id, Ok(json!(found.unwrap_or_default())));
            }
        }
    }
}

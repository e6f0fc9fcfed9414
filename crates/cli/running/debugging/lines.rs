//! The lines of stdin, read on a thread of their own so that the window stays alive. A terminal
//! gets a prompt, with history and completion.

use std::io::{self, BufRead, IsTerminal};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use hack_debugger::Vocabulary;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{Behavior, CompletionType, Config, Context, Editor, ExternalPrinter};

use crate::failure::{Failure, Result};
use crate::terminal;

const PROMPT: &str = "(hack) ";
const LONGEST_LINE: usize = 1 << 16;

pub(super) enum Input {
    Line(String),
    /// Ctrl+C at the prompt.
    Interrupt,
    End(Result),
}

pub(super) struct Lines {
    inputs: mpsc::Receiver<Input>,
    typist: Option<Typist>,
}

/// The thread that prompts at a terminal.
struct Typist {
    asks: mpsc::Sender<Vocabulary>,
    is_prompting: Arc<AtomicBool>,
    #[cfg(unix)]
    settings: Option<rustix::termios::Termios>,
}

fn unreadable(error: &io::Error) -> Failure {
    Failure::io("read", Path::new("stdin"), error)
}

impl Lines {
    pub fn of_stdin() -> Result<Lines> {
        let (sender, inputs) = mpsc::sync_channel(64);
        if io::stdin().is_terminal() {
            return Ok(Lines { inputs, typist: Some(Typist::start(sender)?) });
        }
        let read = move || drop(sender.send(Input::End(read_script(&sender))));
        thread::Builder::new().spawn(read).map_err(|error| unreadable(&error))?;
        Ok(Lines { inputs, typist: None })
    }

    pub fn is_typed(&self) -> bool {
        self.typist.is_some()
    }

    pub fn is_prompting(&self) -> bool {
        self.typist.as_ref().is_some_and(|typist| typist.is_prompting.load(Ordering::SeqCst))
    }

    /// Shows the prompt, unless it is there, and waits for so long.
    pub fn next(
        &self,
        vocabulary: impl FnOnce() -> Vocabulary,
        patience: Duration,
    ) -> Option<Input> {
        if let Some(typist) = &self.typist
            && !typist.is_prompting.swap(true, Ordering::SeqCst)
        {
            let _ = typist.asks.send(vocabulary());
        }
        let input = match self.inputs.recv_timeout(patience) {
            Err(mpsc::RecvTimeoutError::Timeout) => return None,
            input => input.unwrap_or(Input::End(Ok(()))),
        };
        self.typist.iter().for_each(|typist| typist.is_prompting.store(false, Ordering::SeqCst));
        Some(input)
    }
}

/// Each line is sent as soon as it is whole, since a program may be waiting for its answer.
fn read_script(sender: &mpsc::SyncSender<Input>) -> Result {
    let (mut stdin, mut decoder) = (io::stdin().lock(), encoding_rs::UTF_8.new_decoder());
    let mut text = String::new();
    loop {
        let bytes = match stdin.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read.map_err(|error| unreadable(&error))?,
        };
        let is_last = bytes.is_empty();
        text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        let (_, count, _) = decoder.decode_to_string(bytes, &mut text, is_last);
        stdin.consume(count);
        let whole =
            if is_last { text.len() } else { text.rfind(['\n', '\r']).map_or(0, |at| at + 1) };
        for line in text.drain(..whole).as_str().split(['\n', '\r', '\u{1A}']) {
            if !line.is_empty() && sender.send(Input::Line(line.to_owned())).is_err() {
                return Ok(());
            }
        }
        if text.len() > LONGEST_LINE {
            return Err(Failure::Error(format!("a command may have at most {LONGEST_LINE} bytes")));
        } else if is_last {
            return Ok(());
        }
    }
}

impl Typist {
    fn start(sender: mpsc::SyncSender<Input>) -> Result<Typist> {
        let failure = |error| Failure::Error(format!("cannot use the terminal: {error}"));
        let config = Config::builder()
            .behavior(Behavior::PreferTerm)
            .auto_add_history(true)
            .completion_type(CompletionType::List)
            .bracketed_paste(false)
            .build();
        let mut editor = Editor::with_history(config, MemHistory::new()).map_err(failure)?;
        let (asks, asked) = mpsc::channel();
        let typist = Typist {
            asks,
            is_prompting: Arc::default(),
            #[cfg(unix)]
            settings: rustix::termios::tcgetattr(io::stdin()).ok(),
        };
        // Text from the window goes above the line that is being typed.
        if let Ok(mut printer) = editor.create_external_printer() {
            let is_prompting = typist.is_prompting.clone();
            terminal::divert(Some(Box::new(move |stream, text| {
                let is_in_the_way = is_prompting.load(Ordering::SeqCst) && stream.is_terminal();
                is_in_the_way && printer.print(text.to_owned()).is_ok()
            })));
        }
        let prompt = move || {
            for vocabulary in asked {
                editor.set_helper(Some(Helper(vocabulary)));
                let _ = sender.send(match editor.readline(PROMPT) {
                    Ok(line) => Input::Line(line),
                    Err(ReadlineError::Interrupted) => Input::Interrupt,
                    Err(ReadlineError::Eof) => Input::End(Ok(())),
                    Err(error) => Input::End(Err(failure(error))),
                });
            }
        };
        thread::Builder::new().spawn(prompt).map_err(|error| unreadable(&error))?;
        Ok(typist)
    }
}

/// A window that is closed ends the process while the prompt still has the terminal.
impl Drop for Typist {
    fn drop(&mut self) {
        terminal::divert(None);
        if self.is_prompting.load(Ordering::SeqCst) {
            #[cfg(unix)]
            if let Some(settings) = &self.settings {
                use rustix::termios::{OptionalActions, tcsetattr};
                let _ = tcsetattr(io::stdin(), OptionalActions::Now, settings);
            }
            terminal::say("");
        }
    }
}

struct Helper(Vocabulary);

impl rustyline::completion::Completer for Helper {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.0.complete(&line[..at]))
    }
}

impl rustyline::hint::Hinter for Helper {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Helper {}

impl rustyline::validate::Validator for Helper {}

impl rustyline::Helper for Helper {}

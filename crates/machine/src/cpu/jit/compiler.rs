//! The compiling thread, and what passes between it and the running one.

use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};

use hack_platform::ROM_WORDS;

use super::cores::Core;
use super::native::{Host, NativeCode};
use super::profile::Profile;
use super::region::Region;
use crate::cpu::program::Program;
use crate::cpu::state::CpuState;

/// How far the profile runs ahead at each request.
const LOOK_AHEAD: u64 = 1_000_000;
const EAGER_LOOK_AHEAD: u64 = 3_000;

/// How often the running thread has had to interpret, by ROM address.
#[derive(Default)]
pub(super) struct Misses {
    /// Native code gave up here.
    pub exits: Vec<u8>,
    /// The interpreter jumped here.
    pub arrivals: Vec<u8>,
}

impl Misses {
    pub fn new() -> Misses {
        Misses { exits: vec![0; ROM_WORDS], arrivals: vec![0; ROM_WORDS] }
    }

    pub fn count(counts: &mut [u8], pc: u16) {
        counts[usize::from(pc)] = counts[usize::from(pc)].saturating_add(1);
    }
}

pub(super) struct Request {
    pub state: CpuState,
    pub misses: Misses,
}

pub(super) enum Reply {
    Compiled(Box<NativeCode>),
    /// Compiling again would give the same code.
    NothingNew,
    /// This host gives no executable memory, or Cranelift does not know it.
    Refused,
}

pub(super) struct Compiler {
    program: Program,
    profile: Profile,
    host: Host,
    look_ahead: u64,
    /// Whether the last region left out code that has run.
    left_some_out: bool,
}

impl Compiler {
    fn new(program: Program, host: Host, look_ahead: u64) -> Compiler {
        Compiler { program, profile: Profile::new(), host, look_ahead, left_some_out: false }
    }

    fn answer(&mut self, Request { state, misses }: Request) -> Reply {
        let known = self.profile.facts();
        self.profile.run_ahead(&self.program, state, self.look_ahead);
        let missed = self.profile.add_misses(&self.program, &misses);
        if self.profile.facts() == known && (!self.left_some_out || missed.is_empty()) {
            return Reply::NothingNew;
        }
        let region = Region::grow(&self.program, &self.profile, &missed);
        self.left_some_out = region.is_partial;
        if region.trees.is_empty() {
            return Reply::NothingNew;
        }
        NativeCode::compile(&region, self.host)
            .map_or(Reply::Refused, |code| Reply::Compiled(Box::new(code)))
    }
}

/// A compiler at work. Its thread ends by itself once this is dropped.
pub(super) enum Worker {
    Thread { requests: Sender<(Request, Core)>, replies: Receiver<Reply> },
    Inline { compiler: Box<Compiler>, reply: Option<Reply> },
}

impl Worker {
    pub fn start(program: Program, host: Host, inline: bool) -> Option<Worker> {
        if inline {
            let compiler = Box::new(Compiler::new(program, host, EAGER_LOOK_AHEAD));
            return Some(Worker::Inline { compiler, reply: None });
        }
        let ((requests, inbox), (outbox, replies)) = (channel(), channel());
        let runner = Core::current();
        let work = move || {
            runner.leave();
            let mut compiler = Compiler::new(program, host, LOOK_AHEAD);
            inbox.iter().try_for_each(|(request, runner)| {
                Core::leave(runner);
                outbox.send(compiler.answer(request)).ok()
            })
        };
        std::thread::Builder::new().name("hack-jit".into()).spawn(work).ok()?;
        Some(Worker::Thread { requests, replies })
    }

    /// Tells whether a reply will come.
    pub fn ask(&mut self, request: Request) -> bool {
        match self {
            Worker::Thread { requests, .. } => requests.send((request, Core::current())).is_ok(),
            Worker::Inline { compiler, reply } => reply.replace(compiler.answer(request)).is_none(),
        }
    }

    pub fn reply(&mut self) -> Result<Reply, TryRecvError> {
        match self {
            Worker::Thread { replies, .. } => replies.try_recv(),
            Worker::Inline { reply, .. } => reply.take().ok_or(TryRecvError::Empty),
        }
    }
}

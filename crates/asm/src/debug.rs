//! What each ROM word means in the source. The map costs the ROM nothing.

use hack_source::Span;

use crate::HEAP;

/// An index into [`DebugMap::functions`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub u32);

/// An index into [`DebugMap::sites`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SiteId(pub u32);

/// A place in a function, with the chain of calls that were inlined to bring it here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub function: FunctionId,
    /// Absent in code that the compiler made up.
    pub span: Option<Span>,
    /// The inlined call that this site is inside of.
    pub caller: Option<SiteId>,
}

/// What a word's jump does to the call stack, when it is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Flow {
    #[default]
    Plain,
    /// Opens a frame below this word's site. A later `Return` closes it.
    Call,
    Return,
}

/// How to find the caller of the code at a word. It need only hold where a fault or a probe can
/// stop the program, and at calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Unwind {
    /// There is no caller.
    #[default]
    Root,
    /// The book's frame: the return address is at LCL-5, the caller's LCL at LCL-4.
    Standard,
    /// The return address is in this RAM word.
    Cell(u16),
    /// RAM[0] points at the stack's top word, and the return address is this many words under it.
    Stack(u16),
}

/// What is known of one ROM word. The word before a return address has the call's site.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Word {
    pub site: SiteId,
    pub flow: Flow,
    pub unwind: Unwind,
}

/// Which executions of a word count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum When {
    Executed,
    Taken,
    NotTaken,
}

/// One call of `function` in the source happens each time that `address` runs as `when` says.
/// Marks give every call count, of inlined functions and of those that left no code too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallMark {
    pub address: u16,
    pub when: When,
    pub function: FunctionId,
}

/// The OS functions that a runner watches. They are never inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hook {
    PrintChar,
    Println,
    BackSpace,
    MoveCursor,
    ReadChar,
    Error,
    Halt,
}

impl Hook {
    pub fn of(function: &str) -> Option<Hook> {
        Some(match function {
            "Output.printChar" => Hook::PrintChar,
            "Output.println" => Hook::Println,
            "Output.backSpace" => Hook::BackSpace,
            "Output.moveCursor" => Hook::MoveCursor,
            "Keyboard.readChar" => Hook::ReadChar,
            "Sys.error" => Hook::Error,
            "Sys.halt" => Hook::Halt,
            _ => return None,
        })
    }

    /// How many of its arguments a runner reads, even if the function itself does not.
    pub fn arguments(self) -> u16 {
        match self {
            Hook::MoveCursor => 2,
            Hook::PrintChar | Hook::Error => 1,
            Hook::Println | Hook::BackSpace | Hook::ReadChar | Hook::Halt => 0,
        }
    }
}

/// Where an argument is when a probe is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Cell(u16),
    /// At this offset from ARG.
    Argument(u16),
}

impl Location {
    pub fn read(self, ram: &[u16]) -> u16 {
        match self {
            Location::Cell(address) => peek(ram, address),
            Location::Argument(index) => peek(ram, peek(ram, 2).wrapping_add(index)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A watched function has been called; reached once a call.
    Enter { hook: Hook, arguments: Vec<Location> },
    /// The stack is full. The ROM goes no further.
    StackOverflow,
    /// This function was called and does not exist. The ROM goes no further.
    Missing(String),
    /// A function has reached its end without a `return`. The ROM goes no further.
    NoReturn,
}

/// `event` happens when the word at `address` is about to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Probe {
    pub address: u16,
    pub event: Event,
    /// Where it happens. The word itself may be part of a statement that has not begun.
    pub site: SiteId,
}

/// A place in a loop over a table that stands for several in the source, one a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RolledRun {
    /// The place as the loop's code has it.
    pub span: Span,
    /// The RAM word that tells how far the loop has read.
    pub cursor: u16,
    /// The place in each turn, with the cursor's value while that runs.
    pub statements: Vec<(u16, Span)>,
}

/// Where a function is written, whether or not it left any code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Definition {
    pub function: FunctionId,
    /// From its name to its last statement.
    pub span: Span,
    /// Whether a back end may use tuned code in place of its body.
    pub may_be_tuned: bool,
}

/// One line of a backtrace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub function: FunctionId,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DebugMap {
    /// `Main.main` and the like. Code that the compiler made up has a name in parentheses, such
    /// as `(start-up)`. In hand-written assembly, each label stands for a function.
    pub functions: Vec<String>,
    pub sites: Vec<Site>,
    /// One entry a ROM word.
    pub words: Vec<Word>,
    pub calls: Vec<CallMark>,
    pub probes: Vec<Probe>,
    /// In order of span; of two with one span, the outer loop's comes first.
    pub rolled: Vec<RolledRun>,
    pub definitions: Vec<Definition>,
}

fn peek(ram: &[u16], address: u16) -> u16 {
    ram.get(usize::from(address)).copied().unwrap_or(0)
}

impl DebugMap {
    pub fn function_name(&self, function: FunctionId) -> &str {
        &self.functions[function.0 as usize]
    }

    pub fn site(&self, site: SiteId) -> &Site {
        &self.sites[site.0 as usize]
    }

    /// `site` and the inlined calls round it, innermost first.
    pub fn chain(&self, site: SiteId) -> impl Iterator<Item = &Site> {
        std::iter::successors(Some(self.site(site)), |site| site.caller.map(|id| self.site(id)))
    }

    /// The calls under way when the word at `pc` is about to run, innermost first.
    pub fn backtrace(&self, pc: u16, ram: &[u16]) -> Vec<Frame> {
        let mut frames = Vec::new();
        let (mut address, mut top, mut locals) = (pc, peek(ram, 0), peek(ram, 1));
        let mut site = self.probes.iter().find(|probe| probe.address == pc).map(|probe| probe.site);
        // A program may have overwritten its frames, so the walk is bounded.
        for _ in 0..HEAP {
            let Some(word) = self.words.get(usize::from(address)) else { break };
            // A rolled loop may hold a string literal, which is a loop too.
            frames.extend(self.chain(site.take().unwrap_or(word.site)).map(|site| Frame {
                function: site.function,
                span: site.span.map(|span| self.running_place(self.running_place(span, ram), ram)),
            }));
            let holder = match word.unwind {
                Unwind::Root => break,
                Unwind::Cell(cell) => cell,
                Unwind::Standard => {
                    let frame = locals;
                    locals = peek(ram, frame.wrapping_sub(4));
                    frame.wrapping_sub(5)
                }
                Unwind::Stack(depth) => {
                    let slot = top.wrapping_sub(depth);
                    top = slot.wrapping_sub(1);
                    slot
                }
            };
            address = peek(ram, holder).wrapping_sub(1);
        }
        frames
    }

    /// The place that one in a rolled loop stands for just now; any other span as it is.
    fn running_place(&self, span: Span, ram: &[u16]) -> Span {
        let runs = self.rolled[self.rolled.partition_point(|run| run.span < span)..].iter();
        let mut places = runs.take_while(|run| run.span == span).filter_map(|run| {
            let cursor = peek(ram, run.cursor);
            run.statements.iter().find(|(position, _)| *position == cursor).map(|turn| turn.1)
        });
        places.find(|&place| place != span).unwrap_or(span)
    }
}

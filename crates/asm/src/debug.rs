//! What each ROM word means in the source. The map costs the ROM nothing.

mod sharing;

use std::sync::Arc;

use hack_platform::os::Hook;
use hack_platform::{ARG, FRAME_WORDS, HEAP, LCL, SP};
use hack_source::Span;

pub use sharing::{DistantCall, Key, Meaning, SHARED_CODE, Sharing, Visit, VisitId};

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
    /// Opens a frame below this word's site. A later `Return` closes it. The word has no jump if
    /// its callee comes next.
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

/// What is known of one ROM word. The word before a return address has the call's site, unless
/// the call is a [`DistantCall`].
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
            Location::Argument(index) => peek(ram, peek(ram, ARG).wrapping_add(index)),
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

/// A Jack variable. Its place in its list is its index in its VM segment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub type_name: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionVariables {
    /// `Main.main` and the like.
    pub name: String,
    /// A method's first is `this`.
    pub arguments: Vec<Variable>,
    pub locals: Vec<Variable>,
    /// A type or `void`.
    pub result: String,
    /// Whether it is a method or a constructor.
    pub has_object: bool,
    /// In the order of their commands.
    pub statements: Vec<StatementStart>,
}

/// Where a Jack statement begins in its function's VM code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StatementStart {
    /// How many of the function's commands come before it, labels aside.
    pub step: u32,
    pub span: Span,
    /// The nearest statement that always begins before it: the one above it, or the one it is in.
    pub after: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassVariables {
    pub name: String,
    pub statics: Vec<Variable>,
    pub fields: Vec<Variable>,
    pub functions: Vec<FunctionVariables>,
}

/// What the source calls the RAM word at `address`, where the code of `site` uses it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedCell {
    pub site: SiteId,
    pub address: u16,
    pub name: Arc<str>,
}

/// ARG and LCL of a call that has the book's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bases {
    pub arguments: u16,
    pub locals: u16,
}

impl Bases {
    pub fn innermost(ram: &[u16]) -> Bases {
        Bases { arguments: peek(ram, ARG), locals: peek(ram, LCL) }
    }

    pub fn of_caller(self, ram: &[u16]) -> Bases {
        let saved = |register: u8| peek(ram, self.frame().wrapping_add(register.into()));
        Bases { arguments: saved(ARG), locals: saved(LCL) }
    }

    /// Where the call has saved its return address, and after that the caller's registers.
    fn frame(self) -> u16 {
        self.locals.wrapping_sub(FRAME_WORDS)
    }
}

/// One line of a backtrace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub function: FunctionId,
    pub span: Option<Span>,
    pub bases: Option<Bases>,
}

/// Whether this names code that a compiler made up, and not a function of the source.
pub fn is_made_up(function: &str) -> bool {
    function.starts_with('(')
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
    pub sharing: Sharing,
    /// The tail calls that have become jumps, and so leave no frame.
    pub folded: Vec<Site>,
    pub cells: Vec<NamedCell>,
    pub definitions: Vec<Definition>,
    /// Of the classes that were compiled from Jack.
    pub classes: Vec<Arc<ClassVariables>>,
}

fn peek(ram: &[u16], address: impl Into<usize>) -> u16 {
    ram.get(address.into()).copied().unwrap_or(0)
}

impl DebugMap {
    pub fn function_name(&self, function: FunctionId) -> &str {
        &self.functions[function.0 as usize]
    }

    pub fn site(&self, site: SiteId) -> &Site {
        &self.sites[site.0 as usize]
    }

    /// Where the word at `address` was written.
    pub fn span_at(&self, address: usize) -> Option<Span> {
        self.site(self.words.get(address)?.site).span
    }

    /// `site` and the inlined calls round it, innermost first.
    pub fn chain(&self, site: SiteId) -> impl Iterator<Item = &Site> {
        std::iter::successors(Some(self.site(site)), |site| site.caller.map(|id| self.site(id)))
    }

    /// The calls under way when the word at `pc` is about to run, innermost first.
    pub fn backtrace(&self, pc: u16, ram: &[u16]) -> Vec<Frame> {
        let mut frames = Vec::new();
        let (mut top, mut bases) = (peek(ram, SP), Bases::innermost(ram));
        let mut next = self.running_word(pc, ram);
        let mut site = self.probes.iter().find(|probe| probe.address == pc).map(|probe| probe.site);
        // A program may have overwritten its frames, so the walk is bounded.
        for _ in 0..HEAP {
            let Some(word) = next else { break };
            // A rolled loop may hold a string literal, which is a loop too.
            frames.extend(self.chain(site.take().unwrap_or(word.site)).map(|site| Frame {
                function: site.function,
                span: site.span.map(|span| self.running_place(self.running_place(span, ram), ram)),
                bases: (word.unwind == Unwind::Standard).then_some(bases),
            }));
            let holder = match word.unwind {
                Unwind::Root => break,
                Unwind::Cell(cell) => cell,
                Unwind::Standard => {
                    let caller = bases.of_caller(ram);
                    std::mem::replace(&mut bases, caller).frame()
                }
                Unwind::Stack(depth) => {
                    let slot = top.wrapping_sub(depth);
                    top = slot.wrapping_sub(1);
                    slot
                }
            };
            let back = peek(ram, holder);
            let distant = self.sharing.call(back, ram);
            next = distant.or_else(|| self.running_word(back.wrapping_sub(1), ram));
        }
        frames
    }

    fn running_word(&self, address: u16, ram: &[u16]) -> Option<Word> {
        Some(self.sharing.running(address, *self.words.get(usize::from(address))?, ram))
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

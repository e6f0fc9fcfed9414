//! The book's mapping: its stack, frames and segments, with shared routines for calls, returns and
//! comparisons. Between two commands the top of the stack may be in D; at every label, jump and
//! call it is in RAM, as the book has it.

mod commands;
mod routines;
mod symbols;
mod writer;

use std::collections::HashMap;

use hack_asm::debug::{CallMark, Event, FunctionId, Location, Unwind, When};
use hack_asm::{Compiled, Line};
use hack_platform::os::Hook;
use hack_platform::{HEAP, STACK, STATICS, os};
use hack_source::Diagnostic;

use self::routines::Routine;
use self::symbols::Symbols;
use self::writer::Writer;
use crate::flow::{Flow, growth_to_next_label};
use crate::link::{Head, Linked, Unit};
use crate::{NamedStatic, Op, Program, Segment, StaticAddresses, delay_routine};

/// What a call of our own `Sys.wait` takes in this mapping, apart from the tuned routine.
const WAIT_OVERHEAD: u32 = 264;
/// More locals than this are zeroed by a loop.
const MOST_UNROLLED_LOCALS: u16 = 8;

/// Translates `program` for a computer that runs at `clock_hz`. The result may be too large for
/// the ROM. It fails on [`link_errors`](crate::link_errors) and on more than 240 statics.
pub fn translate(program: &Program, clock_hz: u64) -> Result<Compiled, Vec<Diagnostic>> {
    translate_naming(program, clock_hz, &[]).map(|(compiled, _)| compiled)
}

/// As [`translate`], and tells where the `named` statics are.
pub fn translate_naming(
    program: &Program,
    clock_hz: u64,
    named: &[NamedStatic],
) -> Result<(Compiled, StaticAddresses), Vec<Diagnostic>> {
    let linked = Linked::new(program)?;
    let flows = linked.used();
    let kept: Vec<(usize, &Flow)> =
        flows.iter().enumerate().filter_map(|(at, flow)| Some((at, flow.as_ref()?))).collect();
    let statics = used_statics(&linked, &kept)?;
    let find = |it: &NamedStatic| {
        let is_it = |&(module, index): &(usize, u16)| {
            index == it.index && program.modules[module].name == it.module
        };
        statics.iter().copied().find(is_it)
    };
    let preset: Vec<_> = named.iter().filter(|it| it.is_preset).filter_map(find).collect();

    let mut translator = Translator {
        linked: &linked,
        clock_hz,
        out: Writer::default(),
        symbols: Symbols::default(),
        functions: HashMap::new(),
        routines: Vec::new(),
        top_in_d: false,
    };
    for &(at, _) in &kept {
        translator
            .functions
            .insert(at, translator.out.add_function(linked.name(&linked.units[at])));
    }
    if linked.boot().is_some() {
        translator.start_up(&statics, &preset);
    }
    for &(at, flow) in &kept {
        translator.unit(at, flow);
    }
    if kept.last().is_none_or(|(_, flow)| flow.runs_on) {
        let end = translator.out.add_function("(end)".to_owned());
        translator.out.enter(end, None, Unwind::Root);
        translator.out.comment("the end of the program");
        translator.halt();
    }
    translator.write_routines();
    let mut cell = |(module, index)| translator.static_cell(module, index);
    let cells: Vec<Option<Line>> = named.iter().map(|it| find(it).map(&mut cell)).collect();
    let compiled = translator.out.finish();
    let symbols = if named.is_empty() { Vec::new() } else { compiled.listing.symbols() };
    let address = |cell| {
        let Some(Line::Symbol(name)) = cell else { return None };
        symbols.iter().find(|it| it.name == name).map(|it| it.value)
    };
    let addresses = cells.into_iter().map(address).collect();
    Ok((compiled, addresses))
}

/// Each static that the kept code names, as a module and an index, in order.
fn used_statics(
    linked: &Linked<'_>,
    kept: &[(usize, &Flow)],
) -> Result<Vec<(usize, u16)>, Vec<Diagnostic>> {
    let mut uses = Vec::new();
    for &(at, flow) in kept {
        let unit = &linked.units[at];
        for command in flow.live(unit) {
            if let Op::Push(Segment::Static, index) | Op::Pop(Segment::Static, index) = command.op {
                uses.push(((unit.module, index), command.span));
            }
        }
    }
    uses.sort();
    uses.dedup_by_key(|(name, _)| *name);
    let room = usize::from(STACK - STATICS);
    let Some(&(_, span)) = uses.get(room) else {
        return Ok(uses.into_iter().map(|(name, _)| name).collect());
    };
    let headline = format!(
        "the program has {} statics, and the book's mapping has room for {room}",
        uses.len()
    );
    Err(vec![
        Diagnostic::error(headline)
            .at(span, "one that does not fit")
            .with_help("an optimised build has no such limit; or keep some of them in an Array"),
    ])
}

struct Translator<'a> {
    linked: &'a Linked<'a>,
    clock_hz: u64,
    out: Writer,
    symbols: Symbols<'a>,
    /// By place in `linked.units`.
    functions: HashMap<usize, FunctionId>,
    /// The routines that code has named, in the order in which they are written.
    routines: Vec<Routine<'a>>,
    /// Whether the stack's top value is in D, and SP does not count it yet.
    top_in_d: bool,
}

impl<'a> Translator<'a> {
    fn start_up(&mut self, statics: &[(usize, u16)], preset: &[(usize, u16)]) {
        let start_up = self.out.add_function("(start-up)".to_owned());
        self.out.enter(start_up, None, Unwind::Root);
        self.out.comment("start-up: zero the statics, set SP and call Sys.init");
        for &(module, index) in statics {
            let cell = self.static_cell(module, index);
            // A preset static is still named here, so that all keep their addresses.
            self.out.with(cell, if preset.contains(&(module, index)) { "M=M" } else { "M=0" });
        }
        self.out.with(Line::Number(STACK), "D=A @SP M=D");
        self.call(os::INIT, 0);
        self.halt();
    }

    fn halt(&mut self) {
        self.dead_end(Event::Enter { hook: Hook::Halt, arguments: Vec::new() });
    }

    /// A loop that the ROM never leaves.
    fn dead_end(&mut self, event: Event) {
        self.out.probe(event);
        let label = self.symbols.fresh("$stop");
        self.out.label(&label);
        self.out.with(Line::Symbol(label), "0;JMP");
    }

    fn unit(&mut self, at: usize, flow: &Flow) {
        let unit = &self.linked.units[at];
        let function = self.functions[&at];
        // Without start-up code, the first function has no caller.
        let is_root = unit.head.is_none() || at == 0 && self.linked.boot().is_none();
        let unwind = if is_root { Unwind::Root } else { Unwind::Standard };
        self.out.enter(function, unit.head.map(|head| head.span), unwind);
        if let Some(head) = unit.head {
            self.prologue(unit, head, function, flow);
        }
        if unit.is_delay() {
            return self.delay();
        }
        let mut next = 0;
        while let Some(command) = unit.body.get(next) {
            if !flow.reaches(next) {
                next += 1;
                continue;
            }
            self.out.enter(function, Some(command.span), unwind);
            next += self.commands(at, &unit.body[next..]);
            if matches!(command.op, Op::Label(_)) && flow.deepest.is_none() {
                self.check_stack(growth_to_next_label(&unit.body[next..]));
            }
        }
        self.spill();
    }

    fn prologue(&mut self, unit: &Unit<'a>, head: Head<'a>, function: FunctionId, flow: &Flow) {
        let Head { name, locals, .. } = head;
        self.out.comment("");
        self.out.comment(Op::Function { name: name.to_owned(), locals });
        self.out.label(&self.symbols.function(name));
        self.out.mark(CallMark { address: self.out.address(), when: When::Executed, function });
        if let Some(hook) = Hook::of(name) {
            let arguments = (0..hook.arguments()).map(Location::Argument).collect();
            self.out.probe(Event::Enter { hook, arguments });
        }
        let depth = flow.deepest.unwrap_or_else(|| growth_to_next_label(unit.body));
        self.check_stack(i64::from(locals) + depth);
        if locals > MOST_UNROLLED_LOCALS {
            let again = self.symbols.fresh(&format!("{name}$locals"));
            self.out.with(Line::Number(locals), "D=A");
            self.out.label(&again);
            self.out.code("@SP M=M+1 A=M-1 M=0");
            self.out.with(Line::Symbol(again), "D=D-1;JGT");
        } else if locals > 0 {
            self.out.code("@SP A=M M=0");
            (1..locals).for_each(|_| self.out.code("A=A+1 M=0"));
            self.out.code("D=A+1 @SP M=D");
        }
    }

    /// Goes on only if `words` more fit under the heap.
    fn check_stack(&mut self, words: i64) {
        self.out.with(Line::Number((i64::from(HEAP) - words).max(0) as u16), "D=A @SP D=M-D");
        let overflow = self.routine(Routine::Overflow);
        self.out.with(overflow, "D;JGT");
    }

    fn delay(&mut self) {
        self.out.comment(format_args!("wait for argument 0 milliseconds at {} Hz", self.clock_hz));
        self.out.code("@ARG A=M D=M");
        let scratch = ["R13", "R14"].map(|cell| Line::Symbol(cell.to_owned()));
        for line in delay_routine(self.clock_hz, WAIT_OVERHEAD, scratch, symbols::DELAY_PREFIX) {
            self.out.push(line);
        }
        self.out.code("D=0");
        let leave = self.routine(Routine::Return);
        self.out.with(leave, "0;JMP");
    }

    fn static_cell(&mut self, module: usize, index: u16) -> Line {
        Line::Symbol(self.symbols.static_cell(
            module,
            &self.linked.program.modules[module].name,
            index,
        ))
    }
}

//! Writes one function: its entry, its blocks, and its returns.

use hack_asm::debug::{Event, Location, Site, Unwind, When};
use hack_asm::{Compute, Line};
use hack_platform::{HEAP, KEYBOARD};

use super::writer::Writer;
use crate::back::instructions::{Action, Cell, CodeBlock, FunctionCode, Ins, Leave, Table};
use crate::back::ram::Ram;
use crate::back::runtime::rotation;
use crate::back::trees::Callee;
use crate::front::Names;
use crate::ir::{BlockId, ENTRY, FunctionId, START, SiteId, Stop, Unit};
use crate::plan::Plan;

pub struct FunctionWriter<'a> {
    out: &'a mut Writer,
    unit: &'a Unit,
    ram: &'a Ram,
    names: &'a Names,
    code: &'a FunctionCode,
    /// The map's name for each of the function's sites.
    sites: Vec<Option<SiteId>>,
}

/// A user's function cannot be confused with a register, a routine or another function's label.
fn label(unit: &Unit, function: FunctionId) -> String {
    let name = &unit.function(function).name;
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._".contains(c);
    if name.contains('.')
        && name.chars().all(is_plain)
        && !name.starts_with(|c: char| c.is_ascii_digit())
    {
        name.clone()
    } else if function == START {
        "$start".into()
    } else {
        format!("$function{}", function.0)
    }
}

pub fn write(
    out: &mut Writer,
    unit: &Unit,
    ram: &Ram,
    names: &Names,
    plan: &Plan,
    code: &FunctionCode,
) {
    let sites = vec![None; unit.function(code.function).sites.len()];
    let mut writer = FunctionWriter { out, unit, ram, names, code, sites };
    writer.out.is_cold = plan.is_tight() && !plan.wants_speed(code.block(ENTRY).runs);
    writer.entry();
    let mut jumped_to = vec![false; code.blocks.len()];
    for (at, &id) in code.order.iter().enumerate() {
        let block = code.block(id);
        let may_jump_anyway = !block.marks.is_empty() || !block.leave_marks[0].is_empty();
        let targets = block.leave.targets();
        for &to in targets {
            jumped_to[to.index()] |=
                code.order.get(at + 1) != Some(&to) || may_jump_anyway || targets == [to, to];
        }
    }
    for (at, &id) in code.order.iter().enumerate() {
        let cold_words = cold_words(code.block(id), plan);
        writer.out.is_cold = cold_words > 0;
        if jumped_to[id.index()] {
            writer.out.line(Line::Label(writer.block_label(id)));
        }
        writer.block(code.block(id), cold_words, code.order.get(at + 1).copied());
    }
    if code.recursive {
        writer.overflow();
    }
}

/// How far into the block code may be shared. A long one is given up a stretch at a time.
fn cold_words(block: &CodeBlock, plan: &Plan) -> usize {
    const STRETCH: usize = 256;
    let count = block.code.len() / STRETCH + 1;
    // Sharing saves about a third.
    let saved = (block.code.len() / count / 3).max(1);
    let fast = plan.speeds_some(count, block.runs, saved as f32);
    if plan.is_tight() { (count - fast) * STRETCH } else { 0 }
}

impl FunctionWriter<'_> {
    fn scope(&self) -> String {
        format!("{}$", label(self.unit, self.code.function))
    }

    fn block_label(&self, id: BlockId) -> String {
        format!("{}{}", self.scope(), id.0)
    }

    fn site(&mut self, id: SiteId) -> SiteId {
        let own = &self.unit.function(self.code.function).sites;
        let chain = std::iter::successors(Some(id), |id| own[id.0 as usize].caller);
        let new: Vec<SiteId> = chain.take_while(|id| self.sites[id.0 as usize].is_none()).collect();
        for id in new.into_iter().rev() {
            let site = own[id.0 as usize];
            let caller = site.caller.and_then(|caller| self.sites[caller.0 as usize]);
            self.sites[id.0 as usize] = Some(self.out.intern(Site { caller, ..site }));
        }
        self.sites[id.0 as usize].unwrap_or_default()
    }

    fn place(&mut self, site: SiteId, pushed: u16) {
        self.out.site = self.site(site);
        self.out.unwind = match self.code.function {
            START => Unwind::Root,
            _ if self.code.recursive => Unwind::Stack(pushed),
            function => Unwind::Cell(self.ram.return_address(function)),
        };
    }

    fn entry(&mut self) {
        let id = self.code.function;
        self.place(SiteId(0), 0);
        if id == START {
            return;
        }
        self.out.heading(&self.unit.function(id).name);
        self.out.line(Line::Label(label(self.unit, id)));
        let keep = match self.code.recursive {
            true => "@SP AM=M+1 M=D".into(),
            false => format!("@{} M=D", self.ram.return_address(id)),
        };
        self.out.text("", &keep);
        if let Some(hook) = self.unit.function(id).hook() {
            let cells =
                (0..self.code.parameters).map(|index| self.ram.address(Cell::Frame(id, index)));
            self.out.probe(Event::Enter { hook, arguments: cells.map(Location::Cell).collect() });
        }
        if self.code.recursive {
            // Leaves room for all that this function pushes, and for the next return address.
            let limit = (HEAP - 2).saturating_sub(self.ram.most_pushed);
            self.out.text(&self.scope(), &format!("D=A @{limit} D=D-A @.overflow D;JGT"));
        } else if self.unit.function(id).hook().is_some() && self.code.block(ENTRY).code.is_empty()
        {
            // The probe must not sit at the head of a loop.
            self.out.text("", "D=A");
        }
    }

    fn overflow(&mut self) {
        self.place(SiteId(0), 0);
        self.out.text(&self.scope(), "(.overflow)");
        self.out.probe(Event::StackOverflow);
        self.out.halt();
    }

    fn block(&mut self, block: &CodeBlock, cold_words: usize, next: Option<BlockId>) {
        let mut marks = block.marks.iter().peekable();
        let mut due = |calls: usize, out: &mut Writer| {
            while let Some(mark) = marks.next_if(|mark| mark.after_calls == calls) {
                out.marks.push(mark.function);
            }
        };
        let mut calls = 0;
        due(calls, self.out);
        for (at, ins) in block.code.iter().enumerate() {
            self.out.is_cold = at < cold_words;
            self.ins(ins);
            if let Action::Call(_) = ins.action {
                calls += 1;
                due(calls, self.out);
            }
        }
        self.place(block.leave_site, 0);
        self.leave(block, next);
    }

    fn ins(&mut self, ins: &Ins) {
        self.place(ins.site, ins.pushed);
        match ins.action {
            Action::Number(number) => self.out.line(Line::Number(number)),
            Action::At(cell) => {
                let name = match cell {
                    Cell::Frame(..) => ins.name.map(|name| self.names.variable(name)),
                    Cell::Static(id) => Some(self.unit.statics[id.index()].name.as_str().into()),
                    Cell::Heap(address) => self.names.fields.get(&address).cloned(),
                    Cell::Constant(value) => Some(format!("(holds {value})").into()),
                    Cell::Table(Table::Shifts(by), _) => {
                        Some(format!("(table of x / {})", 1 << by).into())
                    }
                    Cell::Table(Table::Squares, _) => Some("(table of x * x)".into()),
                    Cell::Register(_) => None,
                };
                self.out.cell(self.ram.address(cell), name);
            }
            Action::Do(dest, comp) => self.out.compute(dest, comp),
            Action::Rotate(bits) => {
                let scope = self.out.new_label("shift");
                self.out.text(&scope, &rotation(bits, "."));
            }
            Action::Call(Callee::Keyboard) => self.out.text("", &format!("@{KEYBOARD} D=M")),
            Action::Call(Callee::Function(callee)) => self.out.call(label(self.unit, callee)),
            Action::Call(Callee::Routine(routine)) => {
                // The routine stands for the inlined function, which must not show twice.
                let site = *self.out.compiled.map.site(self.out.site);
                if self.unit.function(site.function).name == routine.owner() {
                    self.out.site = site.caller.unwrap_or(self.out.site);
                }
                self.out.call(routine.label());
            }
        }
    }

    fn leave(&mut self, block: &CodeBlock, next: Option<BlockId>) {
        match block.leave {
            Leave::Goto(to) => {
                let marks = &block.leave_marks[0];
                let ends_in_call = block
                    .code
                    .last()
                    .is_none_or(|last| matches!(last.action, Action::Call(_) | Action::Rotate(_)));
                if Some(to) == next
                    && self.out.marks.is_empty()
                    && (marks.is_empty() || !ends_in_call)
                {
                    return self.out.mark_last(marks, When::Executed);
                }
                self.out.marks.extend(marks);
                self.out.jump(self.block_label(to));
            }
            Leave::Branch(dest, comp, test, targets) => {
                let taken = usize::from(
                    Some(targets[0]) == next || Some(targets[1]) != next && block.prefers_second,
                );
                let test = if taken == 0 { test } else { test.negated() };
                self.out
                    .jump_by(self.block_label(targets[taken]), Compute { dest, comp, jump: test });
                self.out.mark_last(&block.leave_marks[taken], When::Taken);
                self.out.mark_last(&block.leave_marks[1 - taken], When::NotTaken);
                if Some(targets[1 - taken]) != next {
                    self.out.jump(self.block_label(targets[1 - taken]));
                }
            }
            Leave::Return { .. } if self.code.recursive => {
                self.out.text("", "@SP M=M-1 A=M+1 A=M BACK")
            }
            Leave::Return { .. } => {
                self.out.text(
                    "",
                    &format!("@{} A=M BACK", self.ram.return_address(self.code.function)),
                );
            }
            Leave::Stop(Stop::Unreachable) => self.out.marks.clear(),
            Leave::Stop(stop) => {
                // The calls before a stop are counted once, not at each turn of its loop.
                if !self.out.marks.is_empty() {
                    self.out.text("", "D=0");
                }
                match stop {
                    Stop::Missing(id) => {
                        self.out.probe(Event::Missing(self.unit.function(id).name.clone()))
                    }
                    Stop::NoReturn => self.out.probe(Event::NoReturn),
                    Stop::Overflow => self.out.probe(Event::StackOverflow),
                    Stop::Halt | Stop::Unreachable => {}
                }
                self.out.halt();
            }
        }
    }
}

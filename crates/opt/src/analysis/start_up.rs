//! Runs the program at build time, as far as its course does not depend on anything unknown, such
//! as a key. What does is skipped, and all that it might change is forgotten. An object that is
//! made once on the way thus has a known address.

use std::cmp::Reverse;
use std::collections::{BTreeSet, hash_map::Entry};
use std::hash::Hash;
use std::rc::Rc;

use hack_platform::{HEAP, SCREEN, os};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::front::table::Table;
use crate::ir::cfg::{Cfg, Loops};
use crate::ir::{
    Access, Address, BlockId, CURSOR, ENTRY, Exit, Function, FunctionId, Inst, Op, Pointer, Reg,
    START, Static, Unit, Val, holds,
};

/// The most instructions that are run or skipped, and the most calls under way.
const MOST_STEPS: usize = 150_000;
const MOST_DEPTH: usize = 48;
/// A loop with more turns than this is skipped.
const MOST_TURNS: u32 = 40;

/// `None` if it is unknown.
type Word = Option<i16>;

/// A variable that may be given one value only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable<'a> {
    Static(Static),
    /// In any object of the class.
    Field(&'a str, i16),
    /// The class's objects.
    This(&'a str),
}

#[derive(Default)]
pub struct StartUp<'a> {
    results: FxHashMap<(FunctionId, Reg), Word>,
    variables: FxHashMap<Variable<'a>, Word>,
}

impl<'a> StartUp<'a> {
    pub fn of(unit: &'a Unit, table: &Table) -> StartUp<'a> {
        let mut run = Run {
            unit,
            table,
            found: StartUp::default(),
            statics: unit.statics.iter().map(|it| (!it.is_preset()).then_some(0)).collect(),
            heap: FxHashMap::default(),
            shapes: vec![None; unit.functions.len()],
            skipped: FxHashMap::default(),
            steps: 0,
            depth: 0,
        };
        run.call(START, &[]);
        run.found
    }

    /// What a call or a read of a static gives whenever it runs.
    pub fn result(&self, function: FunctionId, inst: &Inst) -> Word {
        self.results.get(&(function, inst.dest)).copied().flatten()
    }

    /// The only value that is given to it by name. A pointer could still change a field, and any
    /// number could be used as an object.
    pub fn likely(&self, variable: Variable<'a>) -> Word {
        self.variables.get(&variable).copied().flatten()
    }
}

fn note<K: Eq + Hash>(words: &mut FxHashMap<K, Word>, key: K, word: Word) {
    match words.entry(key) {
        Entry::Occupied(mut old) if *old.get() != word => *old.get_mut() = None,
        entry => drop(entry.or_insert(word)),
    }
}

/// What skipped code may change.
#[derive(Default)]
struct Changes {
    statics: FxHashSet<Static>,
    heap: bool,
}

struct Run<'a, 't> {
    unit: &'a Unit,
    table: &'t Table,
    found: StartUp<'a>,
    statics: Vec<Word>,
    heap: FxHashMap<i16, i16>,
    shapes: Vec<Option<Rc<(Cfg, Loops)>>>,
    /// For the functions whose calls have been skipped. It takes in their callees.
    skipped: FxHashMap<FunctionId, Rc<Changes>>,
    steps: usize,
    depth: usize,
}

struct Frame<'a> {
    function: &'a Function,
    regs: Vec<Word>,
}

impl Frame<'_> {
    fn word(&self, value: Val) -> Word {
        value.reg().map_or(value.constant(), |reg| self.regs[reg.index()])
    }

    /// The address, if it is known.
    fn address(&self, at: Address) -> Word {
        self.word(at.base).map(|base| base.wrapping_add(at.offset))
    }
}

impl<'a> Run<'a, '_> {
    /// The result, or `None` if the call never returns.
    fn call(&mut self, id: FunctionId, arguments: &[Word]) -> Option<Word> {
        let function = self.unit.function(id);
        self.steps += function.regs.count() / 16;
        if self.depth == MOST_DEPTH || self.steps > MOST_STEPS || function.makes_requests() {
            self.skip_call(id);
            return function.returns().then_some(None);
        }
        self.depth += 1;
        let result =
            self.body(Frame { function, regs: vec![None; function.regs.count()] }, arguments);
        self.depth -= 1;
        result
    }

    fn body(&mut self, mut frame: Frame<'a>, arguments: &[Word]) -> Option<Word> {
        let function = frame.function;
        let (mut id, mut arguments) = (ENTRY, arguments.to_vec());
        let mut visits: FxHashMap<BlockId, u32> = FxHashMap::default();
        loop {
            let block = function.block(id);
            for (nth, param) in block.params.iter().enumerate() {
                frame.regs[param.index()] = arguments.get(nth).copied().flatten();
            }
            for inst in &block.insts {
                frame.regs[inst.dest.index()] = self.step(&frame, inst)?;
            }
            self.steps += 1 + block.insts.len();
            let visits = visits.entry(id).or_default();
            *visits += 1;
            let edge = match &block.exit {
                Exit::Return(value) => return Some(value.and_then(|value| frame.word(value))),
                Exit::Stop(_) => return None,
                _ if *visits > MOST_TURNS || self.steps > MOST_STEPS => None,
                Exit::Jump(edge) => Some(edge),
                Exit::Branch(test, [a, b], edges) => {
                    let known = frame.word(*a).zip(frame.word(*b));
                    known.map(|(a, b)| &edges[usize::from(!holds(*test, a, b))])
                }
            };
            arguments.clear();
            arguments.extend(edge.iter().flat_map(|edge| &edge.args).map(|&it| frame.word(it)));
            let is_stuck = *visits > 2 * MOST_TURNS || self.steps > MOST_STEPS;
            id = match edge.map(|edge| edge.to).or_else(|| self.skip_from(&mut frame, id, is_stuck))
            {
                Some(next) => next,
                None => return function.returns().then_some(None),
            };
        }
    }

    /// As [`Run::call`], for one instruction.
    fn step(&mut self, frame: &Frame<'a>, inst: &Inst) -> Option<Word> {
        let word = match inst.op {
            Op::Copy(a) => frame.word(a),
            Op::Unary(unary, a) => frame.word(a).map(|a| unary.apply(a)),
            Op::Binary(binary, a, b) => {
                frame.word(a).zip(frame.word(b)).map(|(a, b)| binary.apply(a, b))
            }
            Op::Load(at, _) => {
                frame.address(at).and_then(|address| self.heap.get(&address).copied())
            }
            Op::Store(at, _, value) => {
                match (frame.address(at), frame.word(value)) {
                    (Some(address), Some(word)) if (HEAP..SCREEN).contains(&(address as u16)) => {
                        self.heap.insert(address, word);
                    }
                    (Some(address @ 0..), _) => drop(self.heap.remove(&address)),
                    _ => self.heap.clear(),
                }
                frame.word(value)
            }
            Op::Get(id) => self.statics[id.index()],
            Op::Set(id, value) => {
                self.statics[id.index()] = frame.word(value);
                frame.word(value)
            }
            Op::Call(callee, ref arguments) => {
                let arguments: Vec<Word> = arguments.iter().map(|&it| frame.word(it)).collect();
                self.call(callee, &arguments)?
            }
            Op::Fetch(packing) => {
                let read = self.statics[CURSOR.index()]
                    .and_then(|cursor| self.table.read(cursor, packing));
                self.statics[CURSOR.index()] = read.map(|(_, next)| next);
                read.map(|(number, _)| number)
            }
            Op::Delay(_) | Op::Enter(_) | Op::Hint(_) => None,
        };
        self.note(frame.function, inst, word);
        Some(word)
    }

    /// Notes what an instruction has given or written.
    fn note(&mut self, function: &'a Function, inst: &Inst, word: Word) {
        let class = || os::class_of(&function.name);
        if let Op::Call(..) | Op::Get(_) = inst.op {
            note(&mut self.found.results, (function.id(), inst.dest), word);
        }
        let variable = match inst.op {
            Op::Set(id, _) => Variable::Static(id),
            Op::Store(at, Access::Unknown(Pointer::This), _) => Variable::Field(class(), at.offset),
            Op::Call(callee, _) if self.unit.function(callee).name == os::ALLOC => {
                Variable::This(class())
            }
            _ => return,
        };
        note(&mut self.found.variables, variable, word);
    }

    /// Skips all that may follow `start`, up to a block that is sure to come next. Without one, or
    /// if `to_the_end`, the rest of the function is skipped.
    fn skip_from(
        &mut self,
        frame: &mut Frame<'a>,
        start: BlockId,
        to_the_end: bool,
    ) -> Option<BlockId> {
        let function = frame.function;
        let shape = self.shapes[function.id().0 as usize].get_or_insert_with(|| {
            let cfg = Cfg::of(function);
            let loops = Loops::of(&cfg);
            Rc::new((cfg, loops))
        });
        let (cfg, loops) = &*shape.clone();
        // Dead ends and inner loops come first, so that the ways meet soon.
        let turn = |id: BlockId| {
            let goes_on = !matches!(function.block(id).exit, Exit::Stop(_));
            (goes_on, Reverse(loops.depth(id)), cfg.rank(id), id)
        };
        let successors = |id| function.block(id).exit.edges().iter().map(|edge| edge.to);
        let mut ahead: BTreeSet<_> = successors(start).map(turn).collect();
        let (mut seen, mut changes) = (FxHashSet::default(), Changes::default());
        // After a jump, a block must be skipped, or the same loop would go on.
        let mut may_stop = ahead.len() > 1;
        let mut is_ending = to_the_end;
        let mut next = None;
        while let Some((.., id)) = ahead.pop_first() {
            if ahead.is_empty() && may_stop && !is_ending {
                next = Some(id);
                break;
            }
            seen.insert(id);
            let block = function.block(id);
            block.defined().for_each(|reg| frame.regs[reg.index()] = None);
            let callees = self.skip(function, block.insts.iter(), &mut changes);
            callees.into_iter().for_each(|callee| self.skip_call(callee));
            is_ending |= matches!(block.exit, Exit::Return(_));
            ahead.extend(successors(id).filter(|to| !seen.contains(to)).map(turn));
            may_stop |= ahead.len() > 1;
        }
        self.forget(&changes);
        next
    }

    /// Returns the functions that the instructions call.
    fn skip(
        &mut self,
        function: &'a Function,
        insts: impl Iterator<Item = &'a Inst>,
        changes: &mut Changes,
    ) -> Vec<FunctionId> {
        let mut callees = Vec::new();
        self.steps += 1;
        for inst in insts {
            self.steps += 1;
            let mut written = None;
            match inst.op {
                Op::Store(.., value) => (changes.heap, written) = (true, value.constant()),
                Op::Set(id, value) => {
                    changes.statics.insert(id);
                    written = value.constant();
                }
                Op::Fetch(_) => drop(changes.statics.insert(CURSOR)),
                Op::Call(callee, _) => callees.push(callee),
                _ => {}
            }
            self.note(function, inst, written);
        }
        callees
    }

    fn skip_call(&mut self, id: FunctionId) {
        let changes = self.skipped.get(&id).cloned().unwrap_or_else(|| {
            let (mut changes, mut seen, mut work) =
                (Changes::default(), FxHashSet::from_iter([id]), vec![id]);
            while let Some(id) = work.pop() {
                // Without this, each of a long chain of functions would walk all the rest.
                if let Some(known) = self.skipped.get(&id) {
                    changes.heap |= known.heap;
                    changes.statics.extend(&known.statics);
                    continue;
                }
                let function = self.unit.function(id);
                let callees = self.skip(function, function.insts(), &mut changes);
                work.extend(callees.into_iter().filter(|&callee| seen.insert(callee)));
            }
            let changes = Rc::new(changes);
            // All that this call may change stands for what any of its callees may, once steps run out.
            let sharers = seen.into_iter().filter(|&it| it == id || self.steps > MOST_STEPS);
            sharers
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|it| drop(self.skipped.insert(it, changes.clone())));
            changes
        });
        if self.unit.function(id).returns() {
            self.forget(&changes);
        }
    }

    fn forget(&mut self, changes: &Changes) {
        self.steps += changes.statics.len() / 8;
        changes.statics.iter().for_each(|id| self.statics[id.index()] = None);
        if changes.heap {
            self.heap.clear();
        }
    }
}

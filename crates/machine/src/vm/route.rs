//! A program as a sprint reads it: at each step, the phrase to take from there.

use hack_platform::{KEYBOARD, THAT, THIS};

use super::bytecode::{Bytecode, Step};
use super::phrases::{Kind, LONGEST, PHRASES, code_of};

/// What the numbers mean depends on the step's kind: see [`decode`].
#[derive(Clone, Copy, Default)]
pub(super) struct Op {
    pub phrase: u8,
    pub byte: u8,
    pub word: u16,
    pub long: u32,
}

/// The phrase that ends a sprint.
const STOP: u8 = code_of(&[Kind::Other]);

pub(super) struct Route {
    /// One a step, and enough more for the longest phrase to be read at the last.
    pub ops: Vec<Op>,
    /// By step, the phrase to take when there is no breakpoint, and that of the step alone.
    choices: Vec<(u8, u8)>,
    has_breakpoint: Vec<bool>,
    breakpoints: Vec<usize>,
}

impl Route {
    pub fn new(code: &Bytecode) -> Route {
        let (kinds, mut ops): (Vec<_>, Vec<_>) = code.steps.iter().map(|&it| decode(it)).unzip();
        let choices = choose(&kinds);
        ops.iter_mut().zip(&choices).for_each(|(op, &(best, _))| op.phrase = best);
        ops.extend([Op { phrase: STOP, ..Op::default() }; LONGEST]);
        Route { ops, choices, has_breakpoint: vec![false; kinds.len()], breakpoints: Vec::new() }
    }

    pub fn has_breakpoint(&self, pc: u32) -> bool {
        self.has_breakpoint[pc as usize]
    }

    /// Takes time for the breakpoints alone, however long the program.
    pub fn set_breakpoints(&mut self, positions: &[u32]) {
        let leading_to = |position: usize| position.saturating_sub(LONGEST - 1)..position;
        for position in self.breakpoints.drain(..) {
            self.has_breakpoint[position] = false;
            for at in leading_to(position).start..position + 1 {
                self.ops[at].phrase = self.choices[at].0;
            }
        }
        let positions = positions.iter().map(|&position| position as usize);
        self.breakpoints.extend(positions.filter(|&position| position < self.choices.len()));
        for &position in &self.breakpoints {
            self.has_breakpoint[position] = true;
            self.ops[position].phrase = STOP;
            for at in leading_to(position) {
                if at + PHRASES[usize::from(self.ops[at].phrase)].len() > position {
                    self.ops[at].phrase = self.choices[at].1;
                }
            }
        }
    }
}

/// For each step, the phrase that leads to the next jump in the fewest, and that of the step alone.
fn choose(kinds: &[Kind]) -> Vec<(u8, u8)> {
    let mut by_first = vec![Vec::new(); Kind::Other as usize + 1];
    for (code, phrase) in PHRASES.iter().enumerate() {
        by_first[phrase[0] as usize].push((code as u8, *phrase));
    }
    let mut choices = vec![(STOP, STOP); kinds.len()];
    let mut phrases_left = vec![0u32; kinds.len() + 1];
    for at in (0..kinds.len()).rev() {
        let mut best = (u32::MAX, 0);
        for &(code, phrase) in &by_first[kinds[at] as usize] {
            if !kinds[at..].starts_with(phrase) {
                continue;
            }
            let jumps = matches!(phrase.last(), Some(Kind::Goto | Kind::Call | Kind::Return));
            let count = 1 + if jumps { 0 } else { phrases_left[at + phrase.len()] };
            // Of two ways as short, the longer phrase is less likely to end before a label.
            if (count, LONGEST - phrase.len()) < best {
                (best, choices[at].0) = ((count, LONGEST - phrase.len()), code);
            }
            if phrase.len() == 1 {
                choices[at].1 = code;
            }
        }
        phrases_left[at] = best.0;
    }
    choices
}

fn decode(step: Step) -> (Kind, Op) {
    let op = |byte, word, long| Op { phrase: STOP, byte, word, long };
    // A variable is at `word`, plus the register `byte` under the mask `long`.
    let cell = |address| op(THIS, address, 0);
    let based = |base, index| op(base, index, u16::MAX.into());
    // A comparison holds if the difference is from `long` to `word` more.
    let compare = |least: i32, more| (Kind::Compare, op(0, more, least as u32));
    match step {
        Step::PushConstant(value) => (Kind::Constant, op(0, value, 0)),
        Step::PushCell(address @ KEYBOARD..) => (Kind::Spare, cell(address)),
        Step::PushCell(address) => (Kind::Variable, cell(address)),
        Step::PopCell(address @ KEYBOARD..) => (Kind::SetSpare, cell(address)),
        Step::PopCell(address) if address == THAT.into() => (Kind::Point, cell(address)),
        Step::PopCell(address) => (Kind::Set, cell(address)),
        Step::PushBased { base: THIS, index } => (Kind::Field, based(THIS, index)),
        Step::PushBased { base: THAT, index } => (Kind::Element, based(THAT, index)),
        Step::PushBased { base, index } => (Kind::Variable, based(base, index)),
        Step::PopBased { base: THIS, index } => (Kind::SetField, based(THIS, index)),
        Step::PopBased { base: THAT, index } => (Kind::SetElement, based(THAT, index)),
        Step::PopBased { base, index } => (Kind::Set, based(base, index)),
        Step::Add => (Kind::Add, Op::default()),
        Step::Sub => (Kind::Sub, Op::default()),
        Step::And => (Kind::Logic, op(0, 0, 0)),
        Step::Or => (Kind::Logic, op(0, u16::MAX, 0)),
        Step::Eq => compare(0, 0),
        Step::Gt => compare(1, u16::MAX - 1),
        Step::Lt => compare(-i32::from(u16::MAX), u16::MAX - 1),
        Step::Not => (Kind::Invert, op(0, 0, 0)),
        Step::Neg => (Kind::Invert, op(0, 1, 0)),
        Step::Goto(target) => (Kind::Goto, op(0, 0, target)),
        Step::IfGoto(target) => (Kind::Branch, op(0, 0, target)),
        Step::Call { target, arguments } => (Kind::Call, op(0, arguments, target)),
        Step::Function { unit, locals: 0, hooked: false } => (Kind::Enter, op(0, 0, unit)),
        Step::Function { unit, locals, hooked: false } => (Kind::Reserve, op(0, locals, unit)),
        Step::Return => (Kind::Return, Op::default()),
        _ => (Kind::Other, Op::default()),
    }
}

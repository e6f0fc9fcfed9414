//! Seeded VM code that uses a heap, with more or fewer mistakes.

use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus as Random;

/// Gives out the last freed block again, whatever its size. Its own data is in statics.
pub const MEMORY: &str = "function Memory.alloc 0; push static 21; if-goto REUSE
    push static 20; push argument 0; add; pop static 20
    push static 20; push argument 0; sub; push constant 2048; add; return
    label REUSE; push static 21; push constant 0; pop static 21; return
    function Memory.deAlloc 0; push argument 0; pop static 21; push constant 0; return";

/// The rest of an OS. No branch in it depends on an argument.
const OS: &str = "function Math.multiply 0; push argument 0; push argument 1; add; return
    function Memory.peek 0; push argument 0; pop pointer 1; push that 0; return
    function Output.printChar 1; push constant 0; return";

const FUNCTIONS: usize = 4;
const BLOCK_WORDS: u16 = 4;

struct Writer<'a> {
    random: &'a mut Random,
    /// The chance of a mistake, wherever there can be one.
    sloppiness: f64,
    function: usize,
    labels: usize,
}

/// It goes round for ever, and only its `sloppiness` makes it leave its blocks or break the stack.
pub fn program(random: &mut Random, sloppiness: f64) -> String {
    let mut writer = Writer { random, sloppiness, function: 0, labels: 0 };
    let mut text = "function Sys.init 0;".to_owned();
    for pointer in 0..3 {
        text += &format!("push constant {BLOCK_WORDS}; call Memory.alloc 1; pop static {pointer};");
    }
    text += "label TURN; push static 0; push static 5; call Sys.f0 2; pop static 5; goto TURN;";
    for function in 0..FUNCTIONS {
        writer.function = function;
        let (body, result) = (writer.statements(12, 2), writer.value(2));
        text += &format!(
            "function Sys.f{function} 2; push argument 0; pop pointer 0; {body} {result} return;"
        );
    }
    format!("{text} {MEMORY}; {OS}")
}

impl Writer<'_> {
    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(self.random).unwrap()
    }

    fn slips(&mut self) -> bool {
        self.random.random_bool(self.sloppiness)
    }

    fn index(&mut self) -> u16 {
        if self.slips() { self.one_of(&[4, 9, 30_000]) } else { self.random.random_range(0..4) }
    }

    fn pointer(&mut self) -> String {
        match self.slips() {
            true => self.value(1),
            false => format!("push static {};", self.random.random_range(0..3)),
        }
    }

    fn variable(&mut self) -> String {
        match self.random.random_range(0..3) {
            0 => format!("this {}", self.index()),
            _ => {
                self.one_of(&["local 0", "local 1", "argument 1", "static 4", "static 300"]).into()
            }
        }
    }

    fn address(&mut self, depth: usize) -> String {
        let index = match self.random.random_range(0..4) {
            0 => format!("{} push constant 3; and;", self.value(depth)),
            _ => format!("push constant {};", self.index()),
        };
        format!("{index} {} add;", self.pointer())
    }

    fn value(&mut self, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        match self.random.random_range(0..if depth == 0 { 5 } else { 16 }) {
            0 | 1 => format!("push constant {};", self.one_of(&[0, 0, 1, 2, 12, 255, 32767])),
            2..5 => format!("push {};", self.variable()),
            5 | 6 => format!("{} pop pointer 1; push that 0;", self.address(inner)),
            7 | 8 => format!("{} {};", self.value(inner), self.one_of(&["not", "not", "neg"])),
            9 if self.function + 1 < FUNCTIONS => {
                let callee = self.random.random_range(self.function + 1..FUNCTIONS);
                format!("{} {} call Sys.f{callee} 2;", self.pointer(), self.value(inner))
            }
            10 if self.random.random() => format!("{} call Memory.peek 1;", self.address(inner)),
            10 => "push constant 24576; pop pointer 1; push that 0;".into(),
            _ => {
                let operators = [
                    "add",
                    "sub",
                    "and",
                    "and",
                    "or",
                    "or",
                    "eq",
                    "gt",
                    "lt",
                    "call Math.multiply 2",
                ];
                format!("{} {} {};", self.value(inner), self.value(inner), self.one_of(&operators))
            }
        }
    }

    fn statements(&mut self, most: usize, depth: usize) -> String {
        (0..self.random.random_range(1..=most)).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        const STORE: &str = "pop temp 0; pop pointer 1; push temp 0; pop that 0;";
        if self.slips() && self.slips() {
            let commands = ["add;", "pop pointer 0;", "push pointer 1;", "return;", "pop local 7;"];
            return self.one_of(&commands).into();
        }
        match self.random.random_range(0..14) {
            0..3 => format!("{} {} {STORE}", self.address(1), self.value(2)),
            3 => format!("push constant 16400; {} {STORE}", self.value(2)),
            4 | 5 if depth > 0 => {
                self.labels += 1;
                let (label, test, body) =
                    (self.labels, self.value(3), self.statements(3, depth - 1));
                match self.random.random() {
                    true => format!("{test} not; if-goto E{label}; {body} label E{label};"),
                    false => format!(
                        "{test} if-goto T{label}; goto E{label}; label T{label}; {body} label E{label};"
                    ),
                }
            }
            6 => {
                let pointer = self.random.random_range(1..3);
                let block =
                    if self.slips() { self.address(0) } else { format!("push static {pointer};") };
                let free = format!("{block} call Memory.deAlloc 1; pop temp 0;");
                let size = if self.slips() { self.one_of(&[0, 9, 15_000]) } else { BLOCK_WORDS };
                let make =
                    format!("push constant {size}; call Memory.alloc 1; pop static {pointer};");
                if self.slips() { self.one_of(&[&free, &make]).clone() } else { free + &make }
            }
            7 => format!("{} call Output.printChar 1; pop temp 0;", self.value(1)),
            _ => format!("{} pop {};", self.value(2), self.variable()),
        }
    }
}

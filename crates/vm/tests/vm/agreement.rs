//! Generated VM programs end alike on the interpreter and, translated, on the CPU.

use std::collections::BTreeMap;
use std::fmt::Write;

use hack_asm::debug::{Event, Flow};
use hack_machine::{Listener, Machine, Stop};
use hack_platform::os::Hook;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::{Translated, interpreter, sys};

const FUNCTIONS: usize = 5;
const ARGUMENTS: [u16; FUNCTIONS] = [0, 1, 5, 0, 11];
const LOCALS: [u16; FUNCTIONS] = [3, 12, 1, 8, 2];

struct Generator {
    random: StdRng,
    text: String,
    function: usize,
    labels: usize,
}

impl Generator {
    fn emit(&mut self, commands: impl std::fmt::Display) {
        writeln!(self.text, "{commands}").unwrap();
    }

    fn variable(&mut self) -> String {
        let (arguments, locals) = (ARGUMENTS[self.function], LOCALS[self.function]);
        let segments = [
            ("local", locals),
            ("argument", arguments),
            ("static", 4),
            ("this", 12),
            ("that", 12),
            ("temp", 8),
        ];
        let &(segment, size) = segments.choose(&mut self.random).unwrap();
        if size == 0 {
            self.variable()
        } else {
            format!("{segment} {}", self.random.random_range(0..size))
        }
    }

    fn expression(&mut self, depth: u32) {
        let last = match self.random.random_range(0..if depth == 0 { 2 } else { 7 }) {
            0 => format!(
                "push constant {}",
                [0, 1, 2, 7, 20000, 32767].choose(&mut self.random).unwrap()
            ),
            1 => format!("push {}", self.variable()),
            2 => {
                self.expression(depth - 1);
                ["neg", "not"].choose(&mut self.random).unwrap().to_string()
            }
            3 if self.function + 1 < FUNCTIONS => {
                let callee = self.random.random_range(self.function + 1..FUNCTIONS);
                (0..ARGUMENTS[callee]).for_each(|_| self.expression(0));
                format!("call Sys.f{callee} {}", ARGUMENTS[callee])
            }
            _ => {
                self.expression(depth - 1);
                self.expression(depth - 1);
                ["add", "sub", "and", "or", "eq", "lt", "gt"]
                    .choose(&mut self.random)
                    .unwrap()
                    .to_string()
            }
        };
        self.emit(last);
    }

    fn assignment(&mut self) {
        self.expression(3);
        let variable = self.variable();
        self.emit(format!("pop {variable}"));
    }

    /// A value stays on the stack across the jumps.
    fn choice(&mut self) {
        self.labels += 1;
        let label = self.labels;
        self.expression(1);
        self.expression(2);
        self.emit(format!("if-goto T{label}"));
        self.assignment();
        self.expression(1);
        self.emit(format!("goto E{label}; label T{label}"));
        self.expression(1);
        self.emit(format!("label E{label}; add; push static 0; sub; pop static 0"));
    }

    fn program(seed: u64) -> String {
        let mut this = Generator {
            random: StdRng::seed_from_u64(seed),
            text: String::new(),
            function: 0,
            labels: 0,
        };
        this.emit("function Sys.init 0");
        (0..8).for_each(|index| this.emit(format!("push constant 0; pop temp {index}")));
        this.emit("call Sys.f0 0; push constant 2048; pop pointer 1; pop that 0");
        (0..4).for_each(|index| this.emit(format!("push static {index}; pop that {}", index + 1)));
        this.emit("push constant 0; return");
        for (function, locals) in LOCALS.into_iter().enumerate() {
            this.function = function;
            this.emit(format!("function Sys.f{function} {locals}"));
            this.emit(format!("push constant {}; pop pointer 0", 3000 + 5 * function));
            this.emit("push pointer 0; push constant 7; add; pop pointer 1");
            for _ in 0..5 {
                if this.random.random_ratio(1, 4) { this.choice() } else { this.assignment() }
            }
            this.expression(2);
            this.emit("return");
        }
        this.text
    }
}

/// Counts the jumps that land on each word, and follows the depth of calls by the map.
struct Jumps<'a> {
    flows: &'a [Flow],
    landings: BTreeMap<u16, u64>,
    depth: i64,
}

impl Listener for Jumps<'_> {
    fn jump(&mut self, from: u16, to: u16, _: u64) {
        *self.landings.entry(to).or_default() += 1;
        self.depth += match self.flows[usize::from(from)] {
            Flow::Call => 1,
            Flow::Return => -1,
            Flow::Plain => 0,
        };
    }
}

#[test]
fn results_and_call_counts_agree() {
    for seed in 0..300 {
        let program = sys(&Generator::program(seed));
        let mut vm = interpreter(&program);
        // Odd budgets stop and resume the interpreter at every kind of command.
        while vm.run(1 + seed) == Stop::Limit {}
        assert_eq!(vm.run(1), Stop::Halted, "seed {seed}");

        let mut rom = Translated::new(&program);
        let flows: Vec<Flow> = rom.map.words.iter().map(|word| word.flow).collect();
        let mut jumps = Jumps { flows: &flows, landings: BTreeMap::new(), depth: 0 };
        rom.cpu.run_traced(100_000_000, &mut jumps);
        assert_eq!(rom.next_event(), Event::Enter { hook: Hook::Halt, arguments: Vec::new() });
        assert_eq!(jumps.depth, 0);
        assert_eq!(rom.cpu.ram()[2048..], vm.ram()[2048..], "seed {seed}");
        assert_eq!(rom.cpu.ram()[5..13], vm.ram()[5..13], "seed {seed}");
        assert_eq!(rom.cpu.ram()[0], vm.ram()[0], "seed {seed}");

        let counted = rom.map.calls.iter().filter_map(|mark| {
            Some((rom.map.function_name(mark.function), *jumps.landings.get(&mark.address)?))
        });
        assert!(counted.eq(vm.call_counts()), "seed {seed}");
    }
}

#[test]
fn comparisons_are_signed_at_the_edges() {
    let values: [i16; 9] = [-32768, -32767, -20000, -1, 0, 1, 20000, 32766, 32767];
    let push = |value: i16| match value {
        0.. => format!("push constant {value};"),
        _ => format!("push constant {}; not;", !value),
    };
    let mut text = "function Sys.init 0; push constant 3000; pop pointer 1;".to_owned();
    let mut expected = Vec::new();
    for (x, y) in values.into_iter().flat_map(|x| values.map(|y| (x, y))) {
        for (command, holds) in [("lt", x < y), ("gt", x > y), ("eq", x == y)] {
            text += &format!("{}{}{command}; pop that {};", push(x), push(y), expected.len());
            expected.push(if holds { 0xFFFF } else { 0 });
        }
    }
    let program = sys(&(text + "push constant 0; return"));
    let (mut vm, mut rom) = (interpreter(&program), Translated::new(&program));
    vm.run(u64::MAX);
    rom.next_event();
    assert_eq!(vm.ram()[3000..][..expected.len()], expected);
    assert_eq!(rom.cpu.ram()[3000..][..expected.len()], expected);
}

//! The VM interpreter's commands a second, as a ratio to the instructions a second of a plain CPU
//! interpreter that runs the same program translated. Run with `cargo bench -p hack-vm`.

use std::hint::black_box;
use std::time::Instant;

use hack_vm::interpreter::{Interpreter, Mode, Stop};
use hack_vm::{Program, parse, translate};

const STEPS: u64 = 200_000_000;

/// Recursion, comparisons, array reads and writes and branches that depend on the data.
const WORK: &str = "function Sys.init 2
label TURN; push constant 12; call Sys.fibonacci 1; push local 1; add; pop local 1
push constant 0; pop local 0
label ITEM; push local 0; push constant 200; lt; not; if-goto TURN
push local 0; push constant 3000; add; pop pointer 1
push that 0; push local 1; add; push local 1; add; pop local 1
push local 1; push constant 64; and; if-goto SKIP; push local 1; neg; pop that 0
label SKIP; push local 0; push constant 1; add; pop local 0; goto ITEM
function Sys.fibonacci 0
push argument 0; push constant 2; lt; if-goto SMALL
push argument 0; push constant 1; sub; call Sys.fibonacci 1
push argument 0; push constant 2; sub; call Sys.fibonacci 1; add; return
label SMALL; push argument 0; return";

/// Decodes each word as it comes, gate by gate.
fn plain_cpu(rom: &[u16]) {
    let mut ram = vec![0u16; 1 << 15];
    let (mut a, mut d, mut pc) = (0u16, 0u16, 0);
    for _ in 0..STEPS {
        let word = rom[pc];
        let bit = |place: u16| word >> place & 1 != 0;
        pc += 1;
        if !bit(15) {
            a = word;
            continue;
        }
        let address = usize::from(a & 0x7FFF);
        let input = |value: u16, zero, invert| {
            (if bit(zero) { 0 } else { value }) ^ if bit(invert) { !0 } else { 0 }
        };
        let (x, y) = (input(d, 11, 10), input(if bit(12) { ram[address] } else { a }, 9, 8));
        let out = if bit(7) { x.wrapping_add(y) } else { x & y } ^ if bit(6) { !0 } else { 0 };
        for (place, register) in [(5, &mut a), (4, &mut d), (3, &mut ram[address])] {
            if bit(place) {
                *register = out;
            }
        }
        if bit((1 - (out as i16).signum()) as u16) {
            pc = address;
        }
    }
    black_box(ram);
}

/// Millions of steps a second, at the best of three tries.
fn rate(mut run: impl FnMut()) -> f64 {
    let try_once = |_| {
        let start = Instant::now();
        run();
        STEPS as f64 / start.elapsed().as_secs_f64() / 1e6
    };
    (0..3).map(try_once).fold(0.0, f64::max)
}

fn main() {
    let module = parse(Default::default(), "Sys", &WORK.replace(';', "\n")).expect("it parses");
    let program = Program { modules: vec![module] };
    let rom = translate(&program, 0).expect("it links").listing.words().expect("it fits");
    let plain = rate(|| plain_cpu(black_box(&rom)));
    println!("plain CPU interpreter  {plain:5.0} M instructions/s");
    for (name, mode) in [("VM interpreter", Mode::Run), ("with memory checked", Mode::Checked)] {
        let mut vm = Interpreter::new(&program, mode, 0).expect("it links");
        let commands = rate(|| assert_eq!(vm.run(STEPS), Stop::Limit));
        println!("{name:22} {commands:5.0} M commands/s, {:.2}x", commands / plain);
    }
}

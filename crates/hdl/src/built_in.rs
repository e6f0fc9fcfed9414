//! The chips that need no file.

use Function::*;

/// What a built-in chip does, whatever its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Nand,
    Not,
    And,
    Or,
    Xor,
    /// The last input picks one of the others.
    Mux,
    DMux,
    OrAll,
    /// Gives the sum of its one-bit inputs, and the carry.
    AddBits,
    Add,
    Increment,
    Alu,
    FlipFlop,
    Register,
    Counter,
    Words(MemoryKind),
    Keyboard,
    Memory,
    Cpu,
    Computer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    Ram,
    Screen,
    Rom,
}

#[derive(Debug, PartialEq, Eq)]
pub struct BuiltIn {
    pub name: &'static str,
    /// As after IN and OUT, with a `'` on each pin that is clocked.
    inputs: &'static str,
    outputs: &'static str,
    pub function: Function,
    pub summary: &'static str,
}

const fn chip(
    name: &'static str,
    inputs: &'static str,
    outputs: &'static str,
    function: Function,
    summary: &'static str,
) -> BuiltIn {
    BuiltIn { name, inputs, outputs, function, summary }
}

const RAM: Function = Words(MemoryKind::Ram);
const ALU_INPUTS: &str = "x[16] y[16] zx nx zy ny f no";
const STORES: &str = "Shows the word at `address`. With `load`, the clock stores `in` there.";
const HOLDS: &str = "Shows the value that it holds. With `load`, the clock stores `in`.";
const DIFFERS: &str = "1 if `a` and `b` differ.";
const EACH_DIFFERS: &str = "Xor, on each of 16 bits.";

/// The course's Java tool has this many of them, and the web IDE all.
const IN_JAVA: usize = 35;

#[rustfmt::skip]
pub static BUILT_INS: [BuiltIn; 43] = [
    chip("Nand", "a b", "out", Nand, "0 only if `a` and `b` are both 1."),
    chip("Not", "in", "out", Not, "The opposite of `in`."),
    chip("And", "a b", "out", And, "1 only if `a` and `b` are both 1."),
    chip("Or", "a b", "out", Or, "0 only if `a` and `b` are both 0."),
    chip("Xor", "a b", "out", Xor, DIFFERS),
    chip("Mux", "a b sel", "out", Mux, "`a` while `sel` is 0, and `b` while it is 1."),
    chip("DMux", "in sel", "a b", DMux, "Sends `in` to `a` while `sel` is 0, and else to `b`. The other is 0."),
    chip("DMux4Way", "in sel[2]", "a b c d", DMux, "Sends `in` to the output that `sel` counts to. The others are 0."),
    chip("DMux8Way", "in sel[3]", "a b c d e f g h", DMux, "Sends `in` to the output that `sel` counts to. The others are 0."),
    chip("Not16", "in[16]", "out[16]", Not, "Not, on each of 16 bits."),
    chip("And16", "a[16] b[16]", "out[16]", And, "And, on each of 16 bits."),
    chip("Or16", "a[16] b[16]", "out[16]", Or, "Or, on each of 16 bits."),
    chip("Mux16", "a[16] b[16] sel", "out[16]", Mux, "`a` while `sel` is 0, and `b` while it is 1."),
    chip("Mux4Way16", "a[16] b[16] c[16] d[16] sel[2]", "out[16]", Mux, "The input that `sel` counts to."),
    chip("Mux8Way16", "a[16] b[16] c[16] d[16] e[16] f[16] g[16] h[16] sel[3]", "out[16]", Mux, "The input that `sel` counts to."),
    chip("Or8Way", "in[8]", "out", OrAll, "1 if any bit of `in` is 1."),
    chip("HalfAdder", "a b", "sum carry", AddBits, "Adds two bits."),
    chip("FullAdder", "a b c", "sum carry", AddBits, "Adds three bits."),
    chip("Add16", "a[16] b[16]", "out[16]", Add, "`a + b`, without the last carry."),
    chip("Inc16", "in[16]", "out[16]", Increment, "`in + 1`, without the last carry."),
    chip("ALU", ALU_INPUTS, "out[16] zr ng", Alu, "Zeroes and flips `x` and `y` as told, adds them (`f`) or ands them, and may flip the result. `zr` and `ng` tell whether that is zero or negative."),
    chip("DFF", "in'", "out", FlipFlop, "Shows what `in` was at the last tick."),
    chip("Bit", "in' load'", "out", Register, HOLDS),
    chip("Register", "in[16]' load'", "out[16]", Register, HOLDS),
    chip("ARegister", "in[16]' load'", "out[16]", Register, "A Register that scripts know as `ARegister[]`."),
    chip("DRegister", "in[16]' load'", "out[16]", Register, "A Register that scripts know as `DRegister[]`."),
    chip("PC", "in[16]' load' inc' reset'", "out[16]", Counter, "At the clock it goes to 0 (`reset`), or else to `in` (`load`), or else up by 1 (`inc`)."),
    chip("RAM8", "in[16]' load' address[3]", "out[16]", RAM, STORES),
    chip("RAM64", "in[16]' load' address[6]", "out[16]", RAM, STORES),
    chip("RAM512", "in[16]' load' address[9]", "out[16]", RAM, STORES),
    chip("RAM4K", "in[16]' load' address[12]", "out[16]", RAM, STORES),
    chip("RAM16K", "in[16]' load' address[14]", "out[16]", RAM, STORES),
    chip("Screen", "in[16]' load' address[13]", "out[16]", Words(MemoryKind::Screen), "A memory of 8K words, whose bits are the pixels."),
    chip("ROM32K", "address[15]", "out[16]", Words(MemoryKind::Rom), "Shows the program's instruction at `address`."),
    chip("Keyboard", "", "out[16]", Keyboard, "The code of the key that is down, or 0."),
    chip("Memory", "in[16]' load' address[15]", "out[16]", Memory, "RAM from 0, the screen from 16384, and the keyboard at 24576."),
    chip("CPU", "inM[16] instruction[16] reset'", "outM[16] writeM addressM[15]' pc[15]'", Cpu, "Carries out one Hack instruction a cycle."),
    chip("Computer", "reset'", "", Computer, "A CPU with its Memory and ROM32K."),
    chip("Nand16", "a[16] b[16]", "out[16]", Nand, "Nand, on each of 16 bits."),
    chip("Xor16", "a[16] b[16]", "out[16]", Xor, EACH_DIFFERS),
    chip("XOr", "a b", "out", Xor, DIFFERS),
    chip("XOr16", "a[16] b[16]", "out[16]", Xor, EACH_DIFFERS),
    chip("ALUNoStat", ALU_INPUTS, "out[16]", Alu, "The ALU without `zr` and `ng`."),
];

impl BuiltIn {
    pub fn named(name: &str) -> Option<&'static BuiltIn> {
        BUILT_INS.iter().find(|it| it.name == name)
    }

    pub fn is_in_java(&self) -> bool {
        BUILT_INS[..IN_JAVA].iter().any(|it| it.name == self.name)
    }

    /// Whether scripts can look into it, as with `PC[]` and `RAM8[3]`.
    pub fn has_named_state(&self) -> bool {
        matches!(self.function, Counter | Words(_) | Keyboard)
            || matches!(self.name, "ARegister" | "DRegister")
    }

    /// Whether its outputs follow from its inputs alone.
    pub fn is_combinational(&self) -> bool {
        !matches!(
            self.function,
            FlipFlop | Register | Counter | Words(_) | Keyboard | Memory | Cpu | Computer
        )
    }

    /// Its inputs, and its outputs.
    pub(crate) fn pins(&self) -> [Vec<crate::Pin>; 2] {
        [self.inputs, self.outputs].map(|list| list.split_whitespace().map(pin).collect())
    }
}

fn pin(text: &str) -> crate::Pin {
    let bare = text.trim_end_matches(['\'', ']']);
    let (name, width) = bare.split_once('[').unwrap_or((bare, "1"));
    let width = width.parse().expect("the table's widths are numbers");
    crate::Pin { name: name.to_owned(), width, is_clocked: text.ends_with('\''), span: None }
}

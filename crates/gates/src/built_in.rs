//! The built-in chips as Nands and flip-flops. The memories and the keyboard stay blocks.

use hack_hdl::{BuiltIn, Function, MemoryKind};

use crate::netlist::{BlockKind, Bus, Net, Netlist, Node, WORD_BITS};

/// Adds one to `netlist`. `inputs` are the bits of its IN pins in a row, and likewise the result.
pub(crate) fn build(netlist: &mut Netlist, chip: &'static BuiltIn, inputs: &[Net]) -> Vec<Net> {
    let (left, right) = inputs.split_at(inputs.len() / 2);
    match chip.function {
        Function::Nand => netlist.pairwise(left, right, Netlist::nand),
        Function::And => netlist.pairwise(left, right, Netlist::and),
        Function::Or => netlist.pairwise(left, right, Netlist::or),
        Function::Xor => netlist.pairwise(left, right, Netlist::xor),
        Function::Not => netlist.pairwise(inputs, inputs, Netlist::nand),
        Function::Mux => {
            let selectors = if inputs.len() > WORD_BITS { inputs.len() % WORD_BITS } else { 1 };
            let (choices, selectors) = inputs.split_at(inputs.len() - selectors);
            netlist.pick(choices, selectors)
        }
        Function::DMux => netlist.route(inputs[0], &inputs[1..]),
        Function::OrAll => vec![netlist.any(inputs)],
        Function::AddBits => netlist.add_bits(inputs[0], inputs[1], inputs.get(2).copied()).into(),
        Function::Add => netlist.sum(left, right),
        Function::Increment => netlist.increment(inputs),
        Function::Alu => {
            let (operands, control) = inputs.split_at(2 * WORD_BITS);
            let mut out = netlist.alu(&operands[..WORD_BITS], &operands[WORD_BITS..], control);
            if chip.is_in_java() {
                let flags = netlist.flags(&out);
                out.extend(flags);
            }
            out
        }
        Function::FlipFlop => vec![netlist.add(Node::FlipFlop(inputs[0]))],
        Function::Register => {
            let (input, load) = inputs.split_at(inputs.len() - 1);
            let held = netlist.flip_flops(chip.has_named_state().then_some(chip.name), input.len());
            netlist.store(&held, input, load[0]);
            held
        }
        Function::Counter => netlist.counter(&inputs[..WORD_BITS], &inputs[WORD_BITS..]),
        Function::Words(kind) => {
            let clocked = if kind == MemoryKind::Rom { 0 } else { WORD_BITS + 1 };
            let (clocked, address) = inputs.split_at(clocked);
            netlist.add_block(BlockKind::Memory(chip, kind), [address, clocked], WORD_BITS)
        }
        Function::Keyboard => netlist.add_block(BlockKind::Keyboard, [&[], &[]], WORD_BITS),
        Function::Memory => netlist.memory(inputs),
        Function::Cpu => netlist.cpu(inputs),
        Function::Computer => netlist.computer(inputs[0]),
    }
}

/// A RAM of registers, for where a block will not do.
pub(crate) fn build_ram(netlist: &mut Netlist, inputs: &[Net]) -> Vec<Net> {
    let (input, address) = (&inputs[..WORD_BITS], &inputs[WORD_BITS + 1..]);
    let held = netlist.flip_flops(None, WORD_BITS << address.len());
    for (word, load) in held.chunks(WORD_BITS).zip(netlist.route(inputs[WORD_BITS], address)) {
        netlist.store(word, input, load);
    }
    netlist.pick(&held, address)
}

impl Netlist {
    fn nand(&mut self, a: Net, b: Net) -> Net {
        self.add(Node::Nand(a, b))
    }

    fn not(&mut self, a: Net) -> Net {
        self.nand(a, a)
    }

    fn and(&mut self, a: Net, b: Net) -> Net {
        let nand = self.nand(a, b);
        self.not(nand)
    }

    fn or(&mut self, a: Net, b: Net) -> Net {
        let (not_a, not_b) = (self.not(a), self.not(b));
        self.nand(not_a, not_b)
    }

    fn xor(&mut self, a: Net, b: Net) -> Net {
        self.xor_and_nand(a, b)[0]
    }

    fn xor_and_nand(&mut self, a: Net, b: Net) -> [Net; 2] {
        let nand = self.nand(a, b);
        let (left, right) = (self.nand(a, nand), self.nand(b, nand));
        [self.nand(left, right), nand]
    }

    fn bus(&mut self, bits: Vec<Net>) -> Vec<Net> {
        self.keep_bus(&bits);
        bits
    }

    fn pairwise(&mut self, a: &[Net], b: &[Net], gate: fn(&mut Self, Net, Net) -> Net) -> Vec<Net> {
        let bits = a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect();
        self.bus(bits)
    }

    fn mux(&mut self, a: &[Net], b: &[Net], selector: Net) -> Vec<Net> {
        let opposite = self.not(selector);
        let bit = |(&a, &b): (&Net, &Net)| {
            let (left, right) = (self.nand(a, opposite), self.nand(b, selector));
            self.nand(left, right)
        };
        let bits = a.iter().zip(b).map(bit).collect();
        self.bus(bits)
    }

    /// `choices` are equally wide, and in a row.
    fn pick(&mut self, choices: &[Net], selectors: &[Net]) -> Vec<Net> {
        let Some((&highest, lower)) = selectors.split_last() else { return choices.to_vec() };
        let (first, second) = choices.split_at(choices.len() / 2);
        let (first, second) = (self.pick(first, lower), self.pick(second, lower));
        self.mux(&first, &second, highest)
    }

    fn route(&mut self, input: Net, selectors: &[Net]) -> Vec<Net> {
        selectors.iter().rev().fold(vec![input], |inputs, &selector| {
            let sides = [self.not(selector), selector];
            inputs.into_iter().flat_map(|input| sides.map(|side| self.and(input, side))).collect()
        })
    }

    fn any(&mut self, bits: &[Net]) -> Net {
        let [_, _, ..] = bits else { return bits[0] };
        let (low, high) = bits.split_at(bits.len() / 2);
        let (low, high) = (self.any(low), self.any(high));
        self.or(low, high)
    }

    /// The sum and the carry.
    fn add_bits(&mut self, a: Net, b: Net, carry: Option<Net>) -> [Net; 2] {
        let [half, not_both] = self.xor_and_nand(a, b);
        let [sum, not_passed] = carry.map_or([half, not_both], |it| self.xor_and_nand(half, it));
        [sum, self.nand(not_both, not_passed)]
    }

    fn sum(&mut self, a: &[Net], b: &[Net]) -> Vec<Net> {
        let mut carry = None;
        let bit = |(&a, &b): (&Net, &Net)| {
            let [sum, next] = self.add_bits(a, b, carry);
            carry = Some(next);
            sum
        };
        let bits = a.iter().zip(b).map(bit).collect();
        self.bus(bits)
    }

    fn increment(&mut self, word: &[Net]) -> Vec<Net> {
        let (mut out, mut carry) = (vec![self.not(word[0])], word[0]);
        for &bit in &word[1..] {
            let [sum, next] = self.add_bits(bit, carry, None);
            out.push(sum);
            carry = next;
        }
        self.bus(out)
    }

    fn zeroed(&mut self, word: &[Net], zeroes: Net) -> Vec<Net> {
        let keeps = [self.not(zeroes); WORD_BITS];
        self.pairwise(word, &keeps, Self::and)
    }

    /// `control` is `zx`, `nx`, `zy`, `ny`, `f` and `no`.
    fn alu(&mut self, x: &[Net], y: &[Net], control: &[Net]) -> Vec<Net> {
        let [x, y] = [(x, &control[0..2]), (y, &control[2..4])].map(|(word, control)| {
            let word = self.zeroed(word, control[0]);
            self.pairwise(&word, &[control[1]; WORD_BITS], Self::xor)
        });
        let (both, sum) = (self.pairwise(&x, &y, Self::and), self.sum(&x, &y));
        let result = self.mux(&both, &sum, control[4]);
        self.pairwise(&result, &[control[5]; WORD_BITS], Self::xor)
    }

    /// `zr` and `ng`.
    fn flags(&mut self, out: &[Net]) -> [Net; 2] {
        let any = self.any(out);
        [self.not(any), out[WORD_BITS - 1]]
    }

    fn flip_flops(&mut self, name: Option<&str>, width: usize) -> Vec<Net> {
        let bits = self.add_many(Node::FlipFlop(Net::FALSE), width);
        self.registers.extend(name.map(|name| Bus { name: name.to_owned(), bits: bits.clone() }));
        self.bus(bits)
    }

    fn connect_all(&mut self, nets: &[Net], sources: &[Net]) {
        nets.iter().zip(sources).for_each(|(&net, &source)| self.connect(net, source));
    }

    fn store(&mut self, held: &[Net], input: &[Net], load: Net) {
        let next = self.mux(held, input, load);
        self.connect_all(held, &next);
    }

    /// `control` is `load`, `inc` and `reset`.
    fn counter(&mut self, input: &[Net], control: &[Net]) -> Vec<Net> {
        let held = self.flip_flops(Some("PC"), WORD_BITS);
        let higher = self.increment(&held);
        let counted = self.mux(&held, &higher, control[1]);
        let loaded = self.mux(&counted, input, control[0]);
        let next = self.zeroed(&loaded, control[2]);
        self.connect_all(&held, &next);
        held
    }

    fn part(&mut self, name: &str, inputs: &[&[Net]]) -> Vec<Net> {
        build(self, BuiltIn::named(name).expect("it is in the table"), &inputs.concat())
    }

    fn memory(&mut self, inputs: &[Net]) -> Vec<Net> {
        let (input, address) = (&inputs[..WORD_BITS], &inputs[WORD_BITS + 1..]);
        let halves = self.route(inputs[WORD_BITS], &address[14..]);
        let quarters = self.route(halves[1], &address[13..14]);
        let ram = self.part("RAM16K", &[input, &halves[..1], &address[..14]]);
        let screen = self.part("Screen", &[input, &quarters[..1], &address[..13]]);
        let key = self.part("Keyboard", &[]);
        let mapped = self.mux(&screen, &key, address[13]);
        self.mux(&ram, &mapped, address[14])
    }

    fn cpu(&mut self, inputs: &[Net]) -> Vec<Net> {
        let (m, word) = (&inputs[..WORD_BITS], &inputs[WORD_BITS..2 * WORD_BITS]);
        let [a, d] = ["ARegister", "DRegister"].map(|name| self.flip_flops(Some(name), WORD_BITS));
        let computes = word[15];
        let y = self.mux(&a, m, word[12]);
        let out = self.alu(&d, &y, &Vec::from_iter(word[6..12].iter().rev().copied()));
        let [writes_m, writes_d] = [word[3], word[4]].map(|bit| self.and(computes, bit));
        let keeps_a = self.not(word[5]);
        let (for_a, writes_a) = (self.mux(word, &out, computes), self.nand(computes, keeps_a));
        self.store(&a, &for_a, writes_a);
        self.store(&d, &out, writes_d);
        // The jump bit for a positive result, for zero, or for a negative one.
        let flags = self.flags(&out);
        let holds = self.pick(&[word[0], word[1], word[2], word[2]], &flags)[0];
        let jumps = self.and(computes, holds);
        let pc = self.counter(&a, &[jumps, Net::TRUE, inputs[2 * WORD_BITS]]);
        [&out, &[writes_m][..], &a[..15], &pc[..15]].concat()
    }

    fn computer(&mut self, reset: Net) -> Vec<Net> {
        let [m, word] = [(); 2].map(|()| self.add_many(Node::Wire(Net::FALSE), WORD_BITS));
        let outputs = self.cpu(&[&m, &word, &[reset][..]].concat());
        let (for_memory, pc) = outputs.split_at(2 * WORD_BITS);
        let (read, fetched) = (self.memory(for_memory), self.part("ROM32K", &[pc]));
        self.connect_all(&m, &read);
        self.connect_all(&word, &fetched);
        Vec::new()
    }
}

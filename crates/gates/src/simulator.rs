//! Runs logic as the course's hardware simulator does. Only the gates that a change reaches are
//! computed, which in a large memory are few.

mod wiring;

use std::rc::Rc;

use hack_hdl::Bits;

use self::wiring::Wiring;
use crate::aig::Literal;
use crate::logic::Logic;
use crate::netlist::{Block, BlockKind, Bus};

/// What a script can look into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Register(usize),
    Memory { block: usize, words: usize },
    Keyboard,
}

#[derive(Clone)]
enum Contents {
    Words(Vec<u16>),
    /// The value, and each feed's as it was last seen.
    Latest(u64, Vec<u64>),
    Nothing,
}

/// A copy goes on by itself.
#[derive(Clone)]
pub struct Simulator {
    wiring: Rc<Wiring>,
    values: Vec<bool>,
    /// A bit for each listener that has yet to hear of a change.
    stale: Vec<u64>,
    /// What each flip-flop has stored, and will show from the next tock.
    stored: Vec<bool>,
    contents: Vec<Contents>,
    /// The flip-flops, and the first ports of the memories, that the last tick has changed.
    changed: [Vec<usize>; 2],
    /// Each IN pin as it has been set, and how many settings came before.
    inputs: Vec<(u64, u64)>,
    settings: u64,
    key: u16,
    /// How often a stored bit or word has changed.
    pub changes: u64,
    /// About the gates that have been computed.
    pub work: u64,
}

impl Simulator {
    /// All that is stored is 0, and the outputs follow from that.
    pub(crate) fn new(logic: Logic) -> Self {
        let contents = logic.blocks.iter().map(|block| match &block.kind {
            BlockKind::Memory(..) => Contents::Words(vec![0; 1 << block.prompt.len()]),
            BlockKind::Latest { at_first, feeds } => {
                Contents::Latest(*at_first, vec![0; feeds.len()])
            }
            BlockKind::Keyboard => Contents::Nothing,
        });
        let (contents, latches) = (contents.collect(), logic.flip_flops.len());
        let (values, inputs) = (vec![false; logic.aig.len()], vec![(0, 0); logic.inputs.len()]);
        let wiring = Rc::new(Wiring::new(logic));
        let stale = vec![0; (wiring.first_latch + latches).div_ceil(u64::BITS as usize)];
        let (stored, changed) = (vec![false; latches], Default::default());
        let (settings, key, changes, work) = Default::default();
        let mut this = Self {
            wiring,
            values,
            stale,
            stored,
            contents,
            changed,
            inputs,
            settings,
            key,
            changes,
            work,
        };
        let (first_latch, clock) = (this.wiring.first_latch, this.wiring.logic.clock);
        (0..this.values.len())
            .chain(first_latch..first_latch + latches)
            .for_each(|it| this.mark(it));
        this.values[clock.node()] = true;
        this.evaluate();
        this
    }

    /// The IN, OUT and internal pins are counted in that order, each as the chip lists them.
    pub fn pin(&self, number: usize) -> u64 {
        let Logic { outputs, internals, .. } = &self.wiring.logic;
        match number.checked_sub(self.inputs.len()) {
            None => self.inputs[number].0,
            Some(at) => {
                self.word(&outputs.get(at).unwrap_or_else(|| &internals[at - outputs.len()]).bits)
            }
        }
    }

    /// Nothing follows from it before the next evaluation.
    pub fn set_input(&mut self, number: usize, value: u64) {
        self.settings += 1;
        if self.inputs[number].0 != value {
            self.inputs[number] = (value, self.settings);
        }
    }

    pub fn evaluate(&mut self) {
        let wiring = Rc::clone(&self.wiring);
        for (number, pin) in wiring.logic.inputs.iter().enumerate() {
            self.assign_all(&wiring, pin.bits.iter().map(|it| it.node()), self.inputs[number].0);
        }
        let gates = 0..wiring.first_latch / u64::BITS as usize;
        self.work += gates.len() as u64 / 8 + 1;
        for group in gates {
            while let Some(node) = self.take_stale(group) {
                match wiring.logic.aig.operands(node) {
                    Some([a, b]) => self.assign(&wiring, node, self.value(a) & self.value(b)),
                    None => self.evaluate_block(&wiring, node),
                }
            }
        }
    }

    /// Evaluates, and then stores. The outputs keep their values.
    pub fn tick(&mut self) {
        let wiring = Rc::clone(&self.wiring);
        self.assign(&wiring, wiring.logic.clock.node(), false);
        self.evaluate();
        for group in wiring.first_latch / u64::BITS as usize..self.stale.len() {
            while let Some(latch) = self.take_stale(group).map(|it| it - wiring.first_latch) {
                let value = self.value(wiring.logic.flip_flops[latch].input);
                if std::mem::replace(&mut self.stored[latch], value) != value {
                    self.changed[0].push(latch);
                }
            }
        }
        for (number, block) in wiring.logic.blocks.iter().enumerate() {
            let Some((&load, input)) = block.clocked.split_last() else { continue };
            if self.value(load) {
                let (address, word) = (self.word(&block.prompt), self.word(input) as u16);
                if let Contents::Words(words) = &mut self.contents[number]
                    && std::mem::replace(&mut words[address as usize], word) != word
                {
                    self.changed[1].push(block.ports.start);
                }
                self.work += block.clocked.len() as u64;
            }
        }
        self.work += wiring.logic.blocks.len() as u64;
        self.changes += self.changed.iter().map(Vec::len).sum::<usize>() as u64;
    }

    /// Shows what the tick has stored, and then evaluates.
    pub fn tock(&mut self) {
        let wiring = Rc::clone(&self.wiring);
        self.assign(&wiring, wiring.logic.clock.node(), true);
        while let Some(latch) = self.changed[0].pop() {
            self.assign(&wiring, wiring.logic.flip_flops[latch].output.node(), self.stored[latch]);
        }
        while let Some(port) = self.changed[1].pop() {
            self.mark(port);
        }
        self.evaluate();
    }

    /// The first built-in part of this name that has any, in the order of the text and depth first.
    pub fn state(&self, name: &str) -> Option<State> {
        let Logic { registers, blocks, .. } = &self.wiring.logic;
        let of_block = |(number, block): (usize, &Block<Literal>)| match block.kind {
            BlockKind::Memory(chip, _) if chip.name == name => {
                Some(State::Memory { block: number, words: 1 << block.prompt.len() })
            }
            BlockKind::Keyboard if name == "Keyboard" => Some(State::Keyboard),
            _ => None,
        };
        let register = registers.iter().position(|it| it.name == name).map(State::Register);
        register.or_else(|| blocks.iter().enumerate().find_map(of_block))
    }

    /// Between tick and tock this is already the new value. Only a memory heeds `address`.
    pub fn read(&self, state: State, address: usize) -> u16 {
        match state {
            State::Register(number) => {
                let latches = self.latches(&self.wiring.logic.registers[number]);
                latches.into_iter().rev().fold(0, |word, it| word << 1 | u16::from(self.stored[it]))
            }
            State::Memory { block, .. } => match &self.contents[block] {
                Contents::Words(words) => words[address],
                _ => 0,
            },
            State::Keyboard => self.key,
        }
    }

    /// Sets the `words` from `address` on, and evaluates.
    pub fn write(&mut self, state: State, address: usize, words: &[u16]) {
        let wiring = Rc::clone(&self.wiring);
        self.changes +=
            u64::from(words.iter().zip(address..).any(|(&it, at)| self.read(state, at) != it));
        match state {
            State::Register(number) => {
                let register = &wiring.logic.registers[number];
                for (bit, latch) in self.latches(register).into_iter().enumerate() {
                    self.stored[latch] = words[0] >> bit & 1 != 0;
                    self.mark(wiring.first_latch + latch);
                }
                self.assign_all(&wiring, register.bits.iter().map(|it| it.node()), words[0].into());
            }
            State::Memory { block, .. } => {
                if let Contents::Words(held) = &mut self.contents[block] {
                    held[address..][..words.len()].copy_from_slice(words);
                }
                self.mark(wiring.logic.blocks[block].ports.start);
            }
            State::Keyboard => {
                self.key = words[0];
                let keyboards =
                    wiring.logic.blocks.iter().filter(|it| matches!(it.kind, BlockKind::Keyboard));
                keyboards.for_each(|block| self.mark(block.ports.start));
                self.work += wiring.logic.blocks.len() as u64;
            }
        }
        self.work += words.len() as u64;
        self.evaluate();
    }

    /// What making a copy costs.
    pub(crate) fn copying_work(&self) -> u64 {
        let words =
            |it: &Contents| if let Contents::Words(words) = it { words.len() + 256 } else { 0 };
        (self.values.len() + self.contents.iter().map(words).sum::<usize>()) as u64 / 32
    }

    fn latches(&self, register: &Bus<Literal>) -> Vec<usize> {
        let all = &self.wiring.logic.flip_flops;
        register.bits.iter().map(|&bit| all.partition_point(|it| it.output < bit)).collect()
    }

    #[inline]
    fn value(&self, literal: Literal) -> bool {
        self.values[literal.node()] != literal.is_inverted()
    }

    fn word(&self, bits: &[Literal]) -> u64 {
        bits.iter().rev().fold(0, |word, &bit| word << 1 | u64::from(self.value(bit)))
    }

    #[inline]
    fn mark(&mut self, listener: usize) {
        self.stale[listener / u64::BITS as usize] |= 1 << (listener % u64::BITS as usize);
    }

    /// The lowest of a group of 64, so that a gate comes after its operands.
    #[inline]
    fn take_stale(&mut self, group: usize) -> Option<usize> {
        let bits = Some(self.stale[group]).filter(|&bits| bits != 0)?;
        self.stale[group] = bits & (bits - 1);
        Some(group * u64::BITS as usize + bits.trailing_zeros() as usize)
    }

    #[inline]
    fn assign(&mut self, wiring: &Wiring, node: usize, value: bool) {
        self.work += 1;
        if std::mem::replace(&mut self.values[node], value) != value {
            let listeners = wiring.starts[node] as usize..wiring.starts[node + 1] as usize;
            wiring.listeners[listeners].iter().for_each(|&it| self.mark(it as usize));
        }
    }

    fn assign_all(&mut self, wiring: &Wiring, nodes: impl Iterator<Item = usize>, word: u64) {
        nodes.enumerate().for_each(|(bit, node)| self.assign(wiring, node, word >> bit & 1 != 0));
    }

    /// Any other leaf is stale only at the start, and has nothing to compute.
    #[inline(never)]
    fn evaluate_block(&mut self, wiring: &Wiring, port: usize) {
        let Ok(at) = wiring.by_port.binary_search_by_key(&port, |it| it.0) else { return };
        let number = wiring.by_port[at].1;
        let block = &wiring.logic.blocks[number];
        self.work += block.prompt.len() as u64;
        let word = match (&block.kind, &self.contents[number]) {
            (_, Contents::Words(words)) => words[self.word(&block.prompt) as usize].into(),
            (BlockKind::Latest { feeds, .. }, _) => self.latest(number, &block.prompt, feeds),
            _ => self.key.into(),
        };
        self.assign_all(wiring, block.ports.clone(), word);
    }

    /// IN pins change in the order in which they were set, and the outputs of parts after those.
    fn latest(&mut self, block: usize, mut sources: &[Literal], feeds: &[Bits]) -> u64 {
        let pins = &self.wiring.logic.inputs;
        let mut arrivals = Vec::new();
        for (number, feed) in feeds.iter().enumerate() {
            let (bits, rest) = sources.split_at(feed.width.into());
            let pin = pins.iter().position(|pin| pin.bits.contains(&bits[0]));
            let time = pin.map_or(u64::MAX, |pin| self.inputs[pin].1);
            arrivals.push((time, bits[0].node(), number, self.word(bits)));
            self.work += pins.len() as u64;
            sources = rest;
        }
        arrivals.sort_unstable();
        let Contents::Latest(value, seen) = &mut self.contents[block] else { return 0 };
        for (_, _, number, word) in arrivals {
            if std::mem::replace(&mut seen[number], word) != word {
                *value = *value & !feeds[number].mask() | word << feeds[number].low;
            }
        }
        *value
    }
}

//! The hardware as plainly as it can be written, sharing nothing with the engines.

use hack_machine::{Cpu, Machine, Press, Stop, StopAt};

#[derive(Default)]
pub struct Model {
    pub rom: Vec<u16>,
    pub ram: Vec<u16>,
    pub a: u16,
    pub d: u16,
    pub pc: u16,
    pub cycles: u64,
    pub key: u16,
    /// The next run is the last.
    pub script: Option<Vec<Press>>,
    pub key_reads: u64,
    pub breakpoints: Vec<u16>,
    pub watches: Vec<u16>,
    pub stop_at: StopAt,
    /// From, to and cycle, when this is not `None`.
    pub jumps: Option<Vec<(u16, u16, u64)>>,
    told_of_breakpoint: bool,
    told_of_wild_address: bool,
}

impl Model {
    pub fn new(rom: &[u16], ram: &[u16]) -> Model {
        Model { rom: rom.to_vec(), ram: ram.to_vec(), ..Model::default() }
    }

    pub fn run(&mut self, cycles: u64) -> Stop {
        (0..cycles).find_map(|_| self.step()).unwrap_or(Stop::Limit)
    }

    fn read_key(&mut self) -> Option<u16> {
        let Some(script) = &mut self.script else { return Some(self.key) };
        while script.last()?.reads == 0 {
            script.pop();
        }
        let run = script.last_mut()?;
        run.reads -= 1;
        Some(run.code)
    }

    fn step(&mut self) -> Option<Stop> {
        let word = match self.rom.get(usize::from(self.pc)) {
            None if self.stop_at.past_end => return Some(Stop::PastEnd),
            word => word.copied().unwrap_or(0),
        };
        let bit = |index: u16| word >> 15 == 1 && word >> index & 1 == 1;
        if self.breakpoints.contains(&self.pc) && !self.told_of_breakpoint {
            self.told_of_breakpoint = true;
            return Some(Stop::Breakpoint);
        }
        let is_wild = (bit(12) || bit(3)) && self.a > 24576;
        if is_wild && self.stop_at.wild_address && !self.told_of_wild_address {
            self.told_of_wild_address = true;
            return Some(Stop::WildAddress(self.a));
        }
        let address = self.a % 32768;
        let reads_key = bit(12) && address >= 24576;
        let (mut x, mut y) = (self.d, self.a);
        if reads_key {
            let Some(key) = self.read_key() else { return Some(Stop::KeysUsedUp) };
            (y, self.key_reads) = (key, self.key_reads + 1);
        } else if bit(12) {
            y = self.ram[usize::from(address)];
        }
        for (input, zero, invert) in [(&mut x, 11, 10), (&mut y, 9, 8)] {
            *input = if bit(zero) { 0 } else { *input } ^ if bit(invert) { 0xFFFF } else { 0 };
        }
        let out = if bit(7) { x.wrapping_add(y) } else { x & y } ^ if bit(6) { 0xFFFF } else { 0 };
        if bit(3) && address < 24576 {
            self.ram[usize::from(address)] = out;
        }
        self.d = if bit(4) { out } else { self.d };
        self.a = match (bit(15), bit(5)) {
            (false, _) => word,
            (true, true) => out,
            (true, false) => self.a,
        };
        self.cycles += 1;
        let jumps = bit((1 - (out as i16).signum()) as u16);
        if let Some(log) = self.jumps.as_mut().filter(|_| jumps) {
            log.push((self.pc, address, self.cycles));
        }
        self.pc = if jumps { address } else { (self.pc + 1) % 32768 };
        (self.told_of_breakpoint, self.told_of_wild_address) = (false, false);
        if bit(3) && self.watches.contains(&address) {
            return Some(Stop::Written(address));
        }
        (reads_key && self.stop_at.key_read).then_some(Stop::KeyRead)
    }

    #[track_caller]
    pub fn assert_same(&self, cpu: &Cpu, context: &str) {
        assert_eq!(
            (cpu.cycles(), cpu.pc(), cpu.a(), cpu.d(), cpu.input().reads()),
            (self.cycles, self.pc, self.a, self.d, self.key_reads),
            "cycles, PC, A, D and key reads; {context}"
        );
        if cpu.ram() != self.ram {
            let first = cpu.ram().iter().zip(&self.ram).position(|(x, y)| x != y);
            panic!("RAM differs at {first:?}; {context}");
        }
    }
}

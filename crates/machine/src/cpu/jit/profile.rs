//! What a program does, learnt by running ahead on a copy of the machine. Only speed depends on it.

use hack_platform::{ADDRESS_MASK, KEYBOARD, ROM_WORDS};
use rustc_hash::FxHashMap;

use super::compiler::Misses;
use crate::cpu::program::Program;
use crate::cpu::state::CpuState;
use crate::cpu::word::condition::{ALWAYS, NEVER};

/// The model of the host's branch predictor: how many branches it remembers, and an odd number that
/// spreads addresses over its table.
const HISTORY_BRANCHES: u32 = 12;
const HASH_FACTOR: usize = 0x9E5;

/// What has been seen of one ROM word.
#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    pub runs: u32,
    pub taken: u32,
    /// Wrong guesses of a branch predictor without history, and of one with it.
    wrong_guesses: [u32; 2],
    /// The lowest address used for M.
    pub lowest: u16,
    pub reads_key: bool,
    /// Native code must be able to start here.
    pub is_entry: bool,
}

impl Site {
    /// Whether the host would often guess this branch wrong.
    pub fn is_erratic(&self) -> bool {
        let wrong = self.wrong_guesses[0].min(self.wrong_guesses[1]);
        wrong >= 4 && wrong >= self.runs / 16
    }
}

/// A jump to a computed address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Computed {
    pub from: u16,
    /// The jump taken before it, which tells the users of a shared routine apart.
    pub via: u16,
    pub to: u16,
}

pub(super) struct Profile {
    sites: Vec<Site>,
    pub computed: FxHashMap<Computed, u32>,
    /// Two-bit counters: one for each address, then as many again for hashed histories.
    guesses: Vec<u8>,
}

/// Where the jump at `pc` goes, if the word before it says so.
pub(super) fn direct_target(program: &Program, pc: u16) -> Option<u16> {
    let before = program.word(pc.wrapping_sub(1));
    before.is_constant().then_some(before.0)
}

impl Profile {
    pub fn new() -> Profile {
        let unseen = Site {
            runs: 0,
            taken: 0,
            wrong_guesses: [0; 2],
            lowest: KEYBOARD,
            reads_key: false,
            is_entry: false,
        };
        let (sites, guesses) = (vec![unseen; ROM_WORDS], vec![1; 2 * ROM_WORDS]);
        Profile { sites, computed: FxHashMap::default(), guesses }
    }

    pub fn site(&self, pc: u16) -> &Site {
        &self.sites[usize::from(pc & ADDRESS_MASK)]
    }

    /// A number that grows whenever something is learnt that would change the code.
    pub fn facts(&self) -> usize {
        let of_site = |site: &Site| {
            let flags = [site.runs > 0, site.reads_key, site.is_entry];
            let depth = site.lowest.leading_zeros() as usize;
            flags.into_iter().filter(|&flag| flag).count() + depth
        };
        self.sites.iter().map(of_site).sum()
    }

    /// Halves the counts so far, so that the present weighs most, and adds `cycles` more.
    pub fn run_ahead(&mut self, program: &Program, state: CpuState, cycles: u64) {
        for site in &mut self.sites {
            (site.runs, site.taken) = (site.runs.div_ceil(2), site.taken.div_ceil(2));
            site.wrong_guesses = site.wrong_guesses.map(|count| count / 2);
        }
        self.computed.retain(|_, count| {
            *count /= 2;
            *count > 0
        });
        let CpuState { mut registers, mut ram, mut input, .. } = state;
        let (mut history, mut via) = (0, 0);
        for _ in 0..cycles {
            let (pc, word) = (registers.pc, program.word(registers.pc));
            let site = &mut self.sites[usize::from(pc)];
            site.runs += 1;
            let mut key = 0;
            if !word.is_constant() && word.uses_m() {
                site.lowest = site.lowest.min(registers.a);
                if registers.would_read_key(word) {
                    let keys = input.upcoming();
                    input.consume(keys.reads.min(1));
                    site.reads_key |= registers.a == KEYBOARD;
                    key = keys.code;
                }
                // No device is asked. Its last reply leads down the likeliest path.
                if let Some(request) = registers.would_request(word, &ram, key) {
                    request.answer(&mut ram[..], input.take_reply(request.operation));
                }
            }
            let jumped = registers.step(word, &mut ram, key);
            if word.is_constant() || word.condition() == NEVER {
                continue;
            }
            if word.condition() != ALWAYS {
                let hashed = ((usize::from(pc) * HASH_FACTOR) ^ history) % ROM_WORDS;
                let slots = [usize::from(pc), ROM_WORDS + hashed];
                for (slot, wrong) in slots.into_iter().zip(&mut site.wrong_guesses) {
                    let guess = &mut self.guesses[slot];
                    *wrong += u32::from((*guess >= 2) != jumped);
                    *guess = if jumped { (*guess + 1).min(3) } else { guess.saturating_sub(1) };
                }
                history = (history << 1 | usize::from(jumped)) % (1 << HISTORY_BRANCHES);
            }
            if jumped {
                site.taken += 1;
                if direct_target(program, pc) != Some(registers.pc) {
                    let jump = Computed { from: pc, via, to: registers.pc };
                    *self.computed.entry(jump).or_default() += 1;
                }
                via = pc;
            }
        }
    }

    /// Counts the code that the running thread missed as having run. Gives where it starts.
    pub fn add_misses(&mut self, program: &Program, misses: &Misses) -> Vec<u16> {
        let mut missed = Vec::new();
        for (start, (&exit, &arrival)) in (0..).zip(misses.exits.iter().zip(&misses.arrivals)) {
            // Code that runs once, as start-up data does, is not worth compiling.
            if exit.max(arrival) < 2 || program.needs_care(start) {
                continue;
            }
            missed.push(start);
            let site = &mut self.sites[usize::from(start)];
            // Code that was known, and still left, was reached in a way that no trace foresaw.
            site.is_entry |= exit >= 2 && site.runs > 0;
            for pc in start..program.loaded().end {
                let (site, word) = (&mut self.sites[usize::from(pc)], program.word(pc));
                if site.runs > 0 && pc > start {
                    break;
                }
                site.runs = site.runs.max(1);
                if !word.is_constant() && word.condition() == ALWAYS {
                    break;
                }
            }
        }
        missed
    }
}

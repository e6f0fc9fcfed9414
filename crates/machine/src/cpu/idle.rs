//! Proves that the machine goes round the same states, by running ahead and undoing it.

use hack_platform::{ADDRESS_MASK, SCREEN};
use rustc_hash::FxHashMap;

use crate::cpu::processor::Gates;
use crate::cpu::program::Program;
use crate::cpu::state::{Ram, Registers};
use crate::cpu::word::Word;

/// The cycles between two searches.
const SHORTEST_GAP: u64 = 1 << 11;
const LONGEST_GAP: u64 = 1 << 23;
const SHORTEST_REACH: u64 = 1 << 9;
const LONGEST_REACH: u64 = 1 << 20;
/// A long loop, such as one that repaints the screen, is sought each time that the count has
/// doubled so often, and one cycle ahead for so many that have run.
const DOUBLINGS_APART: u32 = 3;
const CYCLES_A_LOOK_AHEAD: u64 = 1 << 10;

/// One turn of a loop that ends in the state it began in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Period {
    pub cycles: u64,
    pub key_reads: u64,
    /// False if a user's processor has more state than the registers, which has moved on.
    pub is_exact: bool,
}

/// A look ahead for a loop of up to `reach` cycles, due when `cycle` have run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Search {
    pub cycle: u64,
    pub reach: u64,
}

impl Search {
    /// The first search due after `cycle`. The plan depends on nothing but the count, so that a
    /// halt is found at the same cycle however the run is cut up, and on either engine.
    pub fn after(cycle: u64) -> Search {
        // The power of two above half the count.
        let gap = (cycle / 2 + 1).clamp(SHORTEST_GAP, LONGEST_GAP).next_power_of_two();
        let cycle = (cycle / gap).saturating_add(1).saturating_mul(gap);
        let is_long = cycle.is_power_of_two() && cycle.trailing_zeros() % DOUBLINGS_APART == 1;
        let reach = if is_long { cycle / CYCLES_A_LOOK_AHEAD } else { 0 };
        let reach = reach.clamp(SHORTEST_REACH, LONGEST_REACH);
        Search { cycle, reach }
    }
}

/// The loop that starts here, if it is within `reach`, leaves the screen as it is, and meets
/// nothing that `interrupts`. `ram` and `gates` are left as they were.
pub(crate) fn find_period(
    program: &Program,
    start: Registers,
    ram: &mut Ram,
    key: u16,
    reach: u64,
    mut gates: Option<&mut Gates>,
    interrupts: impl Fn(Registers, Word, &Ram) -> bool,
) -> Option<Period> {
    // The first value of each cell that has been written.
    let mut before = FxHashMap::default();
    let (mut registers, mut changed_cells, mut key_reads) = (start, 0, 0);
    let mut period = None;
    let gates_before = gates.as_ref().map(|gates| gates.state.clone());
    for cycles in 1..=reach {
        let word = program.word(registers.pc);
        if interrupts(registers, word, ram) {
            break;
        }
        key_reads += u64::from(registers.would_read_key(word));
        let address = usize::from(registers.a & ADDRESS_MASK);
        let old = ram.get(address).copied();
        match &mut gates {
            None => drop(registers.step(word, ram, key)),
            Some(gates) => {
                if !gates.step(&mut registers, word, ram, key) {
                    break;
                }
            }
        }
        if let Some(old) = old.filter(|&old| old != ram[address]) {
            let first = *before.entry(address).or_insert(old);
            if address >= usize::from(SCREEN) {
                break;
            }
            changed_cells += i32::from(old == first) - i32::from(ram[address] == first);
        }
        if registers == start && changed_cells == 0 {
            let agrees =
                gates.as_mut().is_none_or(|it| it.agrees(start, program.word(start.pc), ram, key));
            period = agrees.then_some(Period { cycles, key_reads, is_exact: true });
            break;
        }
    }
    for (address, first) in before {
        ram[address] = first;
    }
    if let Some((gates, before)) = gates.zip(gates_before) {
        let is_exact = gates.go_back_to(before);
        period = period.map(|period| Period { is_exact, ..period });
    }
    period
}

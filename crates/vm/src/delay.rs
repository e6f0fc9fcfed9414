//! The body of our own `Sys.delay`, tuned to the clock.

use hack_asm::{Comp, Compute, Dest, Jump, Line};

/// What a millisecond's turn spends on counting itself.
const TURN_CYCLES: u64 = 6;
/// What the routine spends outside its turns and its first wait.
const ENTRY_CYCLES: u64 = 10;
const LARGEST_COUNT: u64 = 32767;
const LONGEST_COUNTDOWN: u64 = 2 + 2 * LARGEST_COUNT;
/// A longest countdown, and the four instructions that count it.
const ROUND_CYCLES: u64 = LONGEST_COUNTDOWN + 4;

/// Code that takes the milliseconds in D, less `overhead` cycles, at `clock_hz`, and then falls
/// through. It is exact but for the rounding of a millisecond to whole cycles; a wait shorter than
/// `overhead` ends at once. Below about 6 kHz there is no code at all.
///
/// `scratch` holds two `@` lines for cells that it may change. Its labels start with `prefix`.
pub fn delay_routine(clock_hz: u64, overhead: u32, scratch: [Line; 2], prefix: &str) -> Vec<Line> {
    let millisecond = (clock_hz.saturating_add(500) / 1000).min(LARGEST_COUNT * ROUND_CYCLES);
    if millisecond < TURN_CYCLES {
        return Vec::new();
    }
    let spent = u64::from(overhead) + ENTRY_CYCLES;
    let paid_for = spent.div_ceil(millisecond).min(LARGEST_COUNT);
    let [turns, rounds] = scratch;
    let mut code = Routine { lines: Vec::new(), prefix, rounds };
    let (turn, end) = (format!("{prefix}turn"), format!("{prefix}end"));

    code.with(Line::Number(paid_for as u16), Compute::assign(Dest::D, Comp::DMinusA));
    code.with(Line::Symbol(end.clone()), Compute::branch(Comp::D, Jump::Lt));
    code.with(turns.clone(), Compute::assign(Dest::M, Comp::D));
    code.spend((paid_for * millisecond).saturating_sub(spent));
    code.lines.push(Line::Label(turn.clone()));
    code.with(turns, Compute::assign(Dest::MD, Comp::MMinusOne));
    code.with(Line::Symbol(end.clone()), Compute::branch(Comp::D, Jump::Lt));
    code.spend(millisecond - TURN_CYCLES);
    code.with(Line::Symbol(turn), Compute::branch(Comp::Zero, Jump::Always));
    code.lines.push(Line::Label(end));
    code.lines
}

struct Routine<'a> {
    lines: Vec<Line>,
    prefix: &'a str,
    rounds: Line,
}

impl Routine<'_> {
    fn with(&mut self, address: Line, compute: Compute) {
        self.lines.extend([address, Line::Compute(compute)]);
    }

    fn label_here(&mut self) -> Line {
        let name = format!("{}{}", self.prefix, self.lines.len());
        self.lines.push(Line::Label(name.clone()));
        Line::Symbol(name)
    }

    /// Code that takes exactly `cycles`.
    fn spend(&mut self, mut cycles: u64) {
        if cycles >= 4 + ROUND_CYCLES {
            let rounds = (cycles - 4) / ROUND_CYCLES;
            self.with(Line::Number(rounds as u16), Compute::assign(Dest::D, Comp::A));
            self.with(self.rounds.clone(), Compute::assign(Dest::M, Comp::D));
            let round = self.label_here();
            self.spend(LONGEST_COUNTDOWN);
            self.with(self.rounds.clone(), Compute::assign(Dest::MD, Comp::MMinusOne));
            self.with(round, Compute::branch(Comp::D, Jump::Gt));
            cycles -= 4 + rounds * ROUND_CYCLES;
        }
        while cycles >= 4 {
            let count = (cycles / 2 - 1).min(LARGEST_COUNT);
            self.with(Line::Number(count as u16), Compute::assign(Dest::D, Comp::A));
            let countdown = self.label_here();
            self.with(countdown, Compute { dest: Dest::D, comp: Comp::DMinusOne, jump: Jump::Gt });
            cycles -= 2 + 2 * count;
        }
        self.lines.extend((0..cycles).map(|_| Line::Number(0)));
    }
}

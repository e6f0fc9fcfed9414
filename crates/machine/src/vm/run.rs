//! Runs plain steps in a sprint, and takes the others one by one.

use hack_platform::device::Request;
use hack_platform::{ADDRESS_MASK, ARG, HEAP, KEYBOARD, SP, STACK};

use super::bytecode::Step;
use super::checker::{Checker, Move};
use super::phrases::LONGEST;
use super::sprint::{Allowance, sprint};
use super::state::Exit;
use super::{Mode, Vm, strict};
use crate::stop::Reported;
use crate::{Fault, Machine, Press, Stop};

impl Vm {
    pub(super) fn drive(&mut self, cycles: u64) -> Stop {
        let mut left = cycles.min(u64::MAX - self.progress.cycles);
        let end = self.progress.cycles + left;
        self.progress.cause = None;
        let (stop, is_past_cause) = loop {
            if let Some((address, is_past_cause)) = self.progress.written.take() {
                break (Stop::Written(address), is_past_cause);
            }
            let waited = self.progress.waiting.min(left);
            (self.progress.waiting, left) = (self.progress.waiting - waited, left - waited);
            if left >= LONGEST as u64 {
                self.sprint(&mut left);
            }
            if left == 0 {
                break (Stop::Limit, false);
            }
            let is_break = self.route.has_breakpoint(self.state.pc);
            let stop = if is_break && self.progress.reported.is_news(Reported::Breakpoint) {
                Some(Stop::Breakpoint)
            } else {
                self.step(&mut left)
            };
            if let Some(stop) = stop {
                let is_past_cause = matches!(stop, Stop::Called(..) | Stop::KeyRead);
                break (stop, is_past_cause);
            }
        };
        self.progress.cycles = end - left;
        if is_past_cause {
            self.progress.cause = Some(self.state.pc - 1);
        }
        stop
    }

    fn sprint(&mut self, left: &mut u64) {
        let key =
            if self.stop_at.key_read { Press { code: 0, reads: 0 } } else { self.input.upcoming() };
        let mut allowance = Allowance { steps: *left, key };
        let Vm { state, route, watches, checker, mode, .. } = self;
        match checker.as_mut().map(Checker::escort) {
            Some(Some(escort)) => sprint(state, &route.ops, watches, &mut allowance, escort),
            None if *mode == Mode::Run => sprint(state, &route.ops, watches, &mut allowance, ()),
            _ => {}
        }
        self.input.consume(key.reads - allowance.key.reads);
        if std::mem::replace(left, allowance.steps) > *left {
            self.progress.reported = Reported::Nothing;
        }
    }

    /// Runs one step, with the checks of the mode and the watches.
    #[inline]
    fn step(&mut self, left: &mut u64) -> Option<Stop> {
        let checked = self
            .checker
            .is_some()
            .then(|| Move::next(&self.code, &self.state, self.next_request()));
        let objection = match &checked {
            Some(next) => self.check(next),
            None if self.mode == Mode::Script => {
                strict::inspect(&self.code, &self.state).map(Stop::Fault)
            }
            None => None,
        };
        if objection.is_some() {
            return objection;
        }
        if let Some((checker, next)) = self.checker.as_ref().zip(checked.as_ref())
            && checker.is_null_write(next, &self.state)
        {
            return self.skip_write(left).err();
        }
        self.progress.has_pointed_below_heap |= self.points_below_heap();
        let (pc, mut unspent) = (self.state.pc, 1);
        let watched = if self.watches.is_empty() { None } else { self.watched_target() };
        let exit = self.state.advance(&self.code.steps, &mut unspent);
        let stop = self.after_advance(exit, unspent == 0, &mut unspent);
        if unspent == 0 {
            *left -= 1;
            self.progress.written = watched.map(|address| (address, self.state.pc == pc + 1));
            if let Some((checker, last)) = self.checker.as_mut().zip(checked.as_ref()) {
                checker.follow(last, &self.code, &self.state);
            }
        }
        stop
    }

    #[cold]
    fn skip_write(&mut self, left: &mut u64) -> Result<(), Stop> {
        self.pop()?;
        (self.state.pc, *left) = (self.state.pc + 1, *left - 1);
        self.progress.reported = Reported::Nothing;
        Ok(())
    }

    #[inline]
    fn check(&mut self, next: &Move) -> Option<Stop> {
        let checker = self.checker.as_mut()?;
        let (fault, cause) = checker.inspect(next, &self.code, &self.classes, &self.state)?;
        // A wrong read is reported later in its expression, but at its own place.
        self.progress.cause = Some(cause);
        Some(match fault.misuse.is_warning() {
            true => Stop::Warning(fault),
            false => Stop::Fault(Fault::Memory(fault)),
        })
    }

    /// The lowest watched word that the next step writes.
    fn watched_target(&self) -> Option<u16> {
        let writes = self.state.writes(self.code.steps[self.state.pc as usize]);
        let answered = self.next_request().into_iter().flat_map(Request::written);
        let words = writes.into_iter().chain(answered.map(|it| it.into()..u32::from(it) + 1));
        words.filter_map(|words| self.watches.lowest_in(words)).min()
    }

    /// The request that the next step makes, if requests are answered.
    fn next_request(&self) -> Option<Request> {
        let Step::PopBased { base, index } = self.code.steps[self.state.pc as usize] else {
            return None;
        };
        let ram = &self.state.ram;
        let is_to_keyboard = ram[base].wrapping_add(index) & ADDRESS_MASK == KEYBOARD;
        (self.stop_at.request && is_to_keyboard && ram[SP] > STACK).then_some(())?;
        Request::at(self.ram(), ram[ram[SP] - 1])
    }

    /// Runs at most one more step.
    #[inline(always)]
    fn after_advance(&mut self, exit: Exit, has_moved: bool, left: &mut u64) -> Option<Stop> {
        if has_moved {
            self.progress.reported = Reported::Nothing;
        }
        match exit {
            Exit::Spent => None,
            Exit::Spun => self.stop_at.idle.then_some(Stop::Halted),
            Exit::Hooked => {
                let hook =
                    self.code.function_at(self.state.pc)?.hook.filter(|_| self.stop_at.hooks)?;
                let ram = &self.state.ram;
                Some(Stop::Called(hook, [0, 1].map(|index| ram[ram[ARG].wrapping_add(index)])))
            }
            Exit::Overflow => Some(Stop::Fault(Fault::StackOverflow)),
            Exit::Underflow => Some(Stop::Fault(Fault::StackUnderflow)),
            Exit::BrokenFrame => Some(Stop::Fault(Fault::BrokenFrame)),
            Exit::Unusual => {
                let reads = self.input.reads();
                if let Err(stop) = self.unusual_step() {
                    return Some(stop);
                }
                (self.state.pc, *left) = (self.state.pc + 1, *left - 1);
                self.progress.reported = Reported::Nothing;
                (self.stop_at.key_read && self.input.reads() != reads).then_some(Stop::KeyRead)
            }
        }
    }

    fn unusual_step(&mut self) -> Result<(), Stop> {
        match self.code.steps[self.state.pc as usize] {
            Step::PushBased { base, index } => {
                let (address, sp) = (self.address(base, index)?, self.state.ram[SP]);
                if sp >= HEAP {
                    return Err(Stop::Fault(Fault::StackOverflow));
                }
                self.state.ram[sp] = match address {
                    ..KEYBOARD => self.state.ram[address],
                    _ => self.input.read().ok_or(Stop::KeysUsedUp)?,
                };
                self.state.ram[SP] = sp + 1;
            }
            Step::PopBased { base, index } if let Some(request) = self.next_request() => {
                self.address(base, index)?;
                if self.progress.reported.holds_back(request, &self.input) {
                    return Err(Stop::Request(request));
                }
                self.pop()?;
                let answer = self.input.take_reply(request.operation);
                request.answer(self.ram_mut(), answer);
            }
            Step::PopBased { base, index } => match (self.address(base, index)?, self.pop()?) {
                (address @ ..KEYBOARD, value) => self.state.ram[address] = value,
                // In a replay, the log has what came of this write.
                (_, value) if self.mode == Mode::Script && !self.input.is_replaying() => {
                    self.input.hold(value);
                }
                _ => {}
            },
            Step::Delay => {
                let milliseconds = u64::try_from(self.pop()? as i16).unwrap_or(0);
                self.progress.waiting = milliseconds.saturating_mul(self.clock_hz) / 1000;
            }
            Step::CallMissing(name) => {
                return Err(Stop::Fault(Fault::Missing(self.code.missing[name as usize].clone())));
            }
            Step::RunOn => return Err(self.run_on()),
            Step::Halt => return Err(Stop::Halted),
            _ => return Err(Stop::PastEnd),
        }
        Ok(())
    }

    /// Our OS is not the user's next function: their code has simply ended.
    fn run_on(&self) -> Stop {
        let at = |pc| self.code.function_at(pc).is_some_and(|function| function.built_in);
        if self.state.returns.is_empty() && at(self.state.pc + 1) {
            Stop::PastEnd
        } else {
            Stop::Fault(Fault::NoReturn)
        }
    }

    fn address(&mut self, base: u8, index: u16) -> Result<u16, Stop> {
        let address = self.state.ram[base].wrapping_add(index);
        if address > KEYBOARD
            && self.stop_at.wild_address
            && self.progress.reported.is_news(Reported::WildAddress)
        {
            return Err(Stop::WildAddress(address));
        }
        Ok(address & ADDRESS_MASK)
    }

    fn pop(&mut self) -> Result<u16, Stop> {
        let ram = &mut self.state.ram;
        if ram[SP] <= STACK {
            return Err(Stop::Fault(Fault::StackUnderflow));
        }
        ram[SP] -= 1;
        Ok(ram[ram[SP]])
    }
}

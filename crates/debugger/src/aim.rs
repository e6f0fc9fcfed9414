//! Where a motion is to end, if no breakpoint ends it sooner.

use crate::time::Traps;
use crate::{Frame, Function, Result, View};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Motion {
    Continue,
    /// To the next line, in whatever function.
    Step {
        into_system: bool,
    },
    /// To the next line of this call or a caller.
    Next,
    /// To the caller.
    Finish,
    /// As `Next`, but never to an earlier line of this call, so that a loop runs out.
    Until,
    /// To one of these positions, or to the caller.
    To(Vec<u32>),
    /// One VM command or instruction.
    Instruction,
}

pub(crate) enum Arrival {
    Reached,
    /// The call is over, and its caller's frame needs an aim of its own.
    Left,
}

pub(crate) struct Aim {
    pub motion: Motion,
    /// In order.
    positions: Vec<u32>,
    /// They count only in so many calls or fewer.
    deepest: usize,
    /// Where the caller is when the call is over, or in reverse not begun; and the call's depth.
    exit: Option<(u32, usize)>,
}

impl Aim {
    /// For a motion from `frame`. With `shows_system`, lines of the OS count too.
    pub fn new(
        motion: Motion,
        view: &View<'_>,
        frame: &Frame,
        is_reverse: bool,
        shows_system: bool,
    ) -> Result<Aim> {
        let code = view.code;
        let function = view.function(frame);
        let shows_system = shows_system || motion == Motion::Step { into_system: true };
        let is_shown = |function: &&Function| shows_system || !function.is_system;
        let own_stops = function.into_iter().filter(is_shown).flat_map(|it| code.stops(it));
        let exit = frame.exit.map(|exit| (exit - u32::from(is_reverse), frame.depth));
        let (positions, deepest, exit) = match &motion {
            Motion::Step { .. } | Motion::Next if code.is_rom() => {
                return Aim::new(Motion::Instruction, view, frame, is_reverse, shows_system);
            }
            Motion::Continue | Motion::Instruction => (Vec::new(), 0, None),
            Motion::Step { .. } => {
                let functions = code.functions.iter().filter(is_shown);
                (functions.flat_map(|it| code.stops(it)).collect(), usize::MAX, None)
            }
            Motion::Next => (own_stops.collect(), frame.depth, exit),
            Motion::Until => {
                (own_stops.filter(|&it| it > frame.position).collect(), frame.depth, exit)
            }
            Motion::Finish if exit.is_none() => return Err("there is no call here to leave".into()),
            Motion::Finish => (Vec::new(), 0, exit),
            Motion::To(positions) => {
                let is_own = |at| function.is_some_and(|it| it.positions.contains(at));
                let deepest = if positions.iter().all(is_own) { frame.depth } else { usize::MAX };
                (positions.clone(), deepest, exit)
            }
        };
        Ok(Aim { motion, positions, deepest, exit })
    }

    pub fn add_traps(&self, traps: &mut Traps) {
        traps.positions.extend(self.positions.iter().copied().chain(self.exit.map(|it| it.0)));
        traps.at_every_step |= self.motion == Motion::Instruction;
    }

    pub fn arrive(&self, view: &View<'_>) -> Option<Arrival> {
        let (position, depth) = (view.machine.position(), view.depth());
        if self.exit.is_some_and(|(exit, of_call)| exit == position && depth < of_call) {
            let goes_on = matches!(self.motion, Motion::Next | Motion::Until);
            return Some(if goes_on { Arrival::Left } else { Arrival::Reached });
        }
        let is_reached = match self.motion {
            Motion::Instruction => view.machine.vm().is_none_or(|vm| vm.waiting() == 0),
            _ => depth <= self.deepest && self.positions.binary_search(&position).is_ok(),
        };
        is_reached.then_some(Arrival::Reached)
    }
}

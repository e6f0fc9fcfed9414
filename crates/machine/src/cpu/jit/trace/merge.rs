//! Branches that the host cannot predict, turned into choices between values.

use hack_platform::ADDRESS_MASK;

use super::{Path, Tracer};
use crate::cpu::jit::symbolic::{Jump, State};
use crate::cpu::jit::tree::{Op, RamAccess};
use crate::cpu::jit::value::Value;

/// The size of an arm that is run whether it is needed or not.
const LONGEST_ARM: u32 = 32;

impl Tracer<'_> {
    /// Replaces an erratic branch over short arms by running both and choosing the results.
    pub(super) fn merge_arms(
        &mut self,
        path: &mut Path,
        pc: u16,
        jump: Jump,
        ops: &mut Vec<Op>,
    ) -> bool {
        let Some(target) = jump.target.as_constant() else { return false };
        if !self.flow.profile.site(pc).is_erratic() {
            return false;
        }
        let mut taken = path.state.clone();
        taken.pc = target & ADDRESS_MASK;
        let routes = [&taken, &path.state].map(|state| self.route(state.clone()));
        let meeting = routes[0]
            .iter()
            .enumerate()
            .find_map(|(steps, pc)| Some([steps, routes[1].iter().position(|other| other == pc)?]));
        let Some(steps) = meeting else { return false };

        // Every cell that an arm uses is loaded first, so that both arms start from one state.
        let mut arms = [taken, path.state.clone()];
        let mut written = Vec::new();
        for (arm, steps) in arms.iter().zip(steps) {
            for op in self.walk(&mut arm.clone(), steps) {
                if let Op::Load { place, .. } | Op::Store { place, .. } = op {
                    path.state.load(place, &mut self.scope, ops);
                    written.push(place);
                }
            }
        }
        for ((arm, steps), route) in arms.iter_mut().zip(steps).zip(&routes) {
            arm.cells.clone_from(&path.state.cells);
            self.walk(arm, steps);
            self.words += steps;
            for &pc in &route[..steps] {
                self.placed[usize::from(pc)] = true;
            }
        }
        let [yes, no] = &arms;
        for place in written {
            if let RamAccess::Cell(cell) = place
                && let (Some(yes), Some(no)) = (yes.cell(cell), no.cell(cell))
            {
                let value = self.scope.values.select(jump.test, yes, no);
                path.state.store(place, value, &self.scope, ops);
            }
        }
        let (state, values) = (&mut path.state, &mut self.scope.values);
        state.a = values.select(jump.test, yes.a, no.a);
        state.d = values.select(jump.test, yes.d, no.d);
        (state.pc, state.cycles) = (yes.pc, yes.cycles.max(no.cycles));
        let spared = [yes, no].map(|arm| Value::constant((state.cycles - arm.cycles) as u16));
        let spared = values.select(jump.test, spared[0], spared[1]);
        state.spared = values.add(state.spared, spared);
        if self.flow.ways_in(state.pc) <= 2 {
            path.committed_until = path.committed_until.max(state.cycles + 1);
        }
        true
    }

    /// The addresses that `state` passes before it needs a check or a branch.
    fn route(&mut self, mut state: State) -> Vec<u16> {
        let mut route = vec![state.pc];
        while route.len() <= LONGEST_ARM as usize && self.step_plainly(&mut state, &mut Vec::new())
        {
            route.push(state.pc);
        }
        route
    }

    fn walk(&mut self, state: &mut State, steps: usize) -> Vec<Op> {
        let mut ops = Vec::new();
        for _ in 0..steps {
            self.step_plainly(state, &mut ops);
        }
        ops
    }

    fn step_plainly(&mut self, state: &mut State, ops: &mut Vec<Op>) -> bool {
        let word = self.flow.program.word(state.pc);
        if !self.flow.is_live(state.pc) || !state.stays_in_cells(word, &self.scope) {
            return false;
        }
        let Some(jump) = self.step(state, ops) else { return false };
        match (jump.test.outcome(), jump.target.as_constant()) {
            (Some(false), _) => true,
            (Some(true), Some(target)) => {
                state.pc = target & ADDRESS_MASK;
                true
            }
            _ => false,
        }
    }
}

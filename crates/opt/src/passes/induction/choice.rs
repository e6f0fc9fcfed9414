//! Chooses the counters that serve a family's uses in the fewest cycles.

use super::family::{Family, Form, Line, Role, Step, Use};
use crate::analysis::frequency::Frequency;
use crate::ir::cfg::Cfg;
use crate::ir::{Reg, Val};

/// Every set of this many candidates is tried.
const MOST_CANDIDATES: usize = 6;
const MULTIPLY_CYCLES: f32 = 55.0;

/// A new counter, which is a line in the old one plus a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub line: Line,
    pub constant: i16,
    /// Whether it steps before it is used, which one instruction does: `AM=M+1`.
    pub is_early: bool,
}

/// A use's value is `sign` times a group's at `member`, plus `terms` and `constant`.
pub struct Service {
    pub member: Reg,
    pub sign: i16,
    pub terms: Vec<(Reg, i16)>,
    pub constant: i16,
}

/// The same value, from the counter after the early step that comes before the use.
fn after_step(family: &Family, cfg: &Cfg, usage: &Use) -> Option<Form> {
    let Form { member, ref line, .. } = usage.form;
    let is_taken = |step: &&Step| {
        step.from == member && step.early.is_some_and(|it| cfg.dominates(it, usage.block))
    };
    let step = family.steps.iter().find(is_taken).filter(|_| line.factor.is_none())?;
    let form = Form { member: step.to, ..usage.form.clone() };
    Some(form.plus(step.by, line.scale.wrapping_mul(-step.sign)))
}

impl Group {
    fn for_use(family: &Family, cfg: &Cfg, usage: &Use) -> Group {
        let stepped = after_step(family, cfg, usage).filter(|_| usage.role.is_address());
        let is_early = stepped.is_some();
        let Form { line, constant, .. } = stepped.unwrap_or_else(|| usage.form.clone());
        Group { line, constant, is_early }
    }

    pub fn service(&self, family: &Family, cfg: &Cfg, usage: &Use) -> Option<Service> {
        let stepped = after_step(family, cfg, usage).filter(|_| self.is_early);
        let form = stepped.as_ref().unwrap_or(&usage.form);
        let sign = [1, -1]
            .into_iter()
            .find(|&sign| self.line.scale.wrapping_mul(sign) == form.line.scale)?;
        let terms = form.line.clone().plus(self.line.clone().times(-sign).terms).terms;
        let constant = form.constant.wrapping_sub(self.constant.wrapping_mul(sign));
        (self.line.factor == form.line.factor).then_some(Service {
            member: form.member,
            sign,
            terms,
            constant,
        })
    }

    /// The cycles of setting it up and stepping it.
    fn cost(&self, family: &Family, frequency: &Frequency) -> f32 {
        let Line { scale, factor, ref terms } = self.line;
        let step = |step: &Step| {
            let by_one =
                matches!(step.by, Val::Const(by) if by.wrapping_mul(scale).unsigned_abs() == 1);
            frequency.runs(step.block) * if by_one && factor.is_none() { 2.0 } else { 4.0 }
        };
        let set_up = 4.0 + 2.0 * terms.len() as f32 + factor.map_or(0.0, |_| MULTIPLY_CYCLES / 4.0);
        family.steps.iter().map(step).sum::<f32>() + frequency.entries(family.header) * set_up
    }
}

impl Service {
    /// The cycles beyond those of a use that has its value in a cell.
    fn cost(&self, role: Role, is_stepped_here: bool) -> f32 {
        let distance = f32::from(self.constant.unsigned_abs());
        match role {
            _ if self.terms.is_empty() && self.sign == 1 && distance == 0.0 && is_stepped_here => {
                -1.9
            }
            Role::Load | Role::Store
                if self.terms.is_empty() && self.sign == 1 && distance <= 3.0 =>
            {
                (distance - 1.0).max(distance / 16.0)
            }
            Role::Load => 3.0,
            Role::Store => 5.0,
            _ if self.terms.is_empty() && distance <= 1.0 => {
                (distance + f32::from(self.sign < 0)) / 2.0
            }
            // Only a plain count lets `unroll` drop tests.
            Role::Test => 3.0,
            Role::Other => 2.0,
        }
    }
}

/// For each use the group that serves it, or `None` to leave it to the old counter.
pub struct Choice {
    pub groups: Vec<Group>,
    pub servers: Vec<Option<usize>>,
}

/// `None` if the counter is best as it is.
pub fn choose(family: &Family, frequency: &Frequency) -> Option<Choice> {
    let cfg = &frequency.cfg;
    let old = Group { line: Line::COUNTER, constant: 0, is_early: false };
    let mut wanted: Vec<(Group, f32)> = vec![(old.clone(), f32::INFINITY)];
    for usage in &family.uses {
        let (group, runs) = (Group::for_use(family, cfg, usage), frequency.runs(usage.block));
        match wanted.iter_mut().find(|(known, _)| *known == group) {
            Some((_, weight)) => *weight += runs,
            None => wanted.push((group, runs)),
        }
    }
    wanted.sort_by(|a, b| b.1.total_cmp(&a.1));
    let groups: Vec<Group> =
        wanted.into_iter().take(MOST_CANDIDATES).map(|(group, _)| group).collect();
    let own_costs: Vec<f32> = groups.iter().map(|group| group.cost(family, frequency)).collect();
    let entries = frequency.entries(family.header);
    let use_costs = |(nth, usage): (usize, &Use)| -> Vec<f32> {
        // A guess makes too much of a branch's side, for a counter that costs in every turn.
        let runs = frequency.runs(usage.block);
        let runs = runs * (runs / frequency.runs(family.header)).clamp(0.5, 1.0);
        // A step shares its instruction with one use only.
        let is_first = !family.uses[..nth].iter().any(|it| {
            it.block == usage.block
                && it.form.line == usage.form.line
                && it.role.is_address() == usage.role.is_address()
        });
        let cost = |(nth, group): (usize, &Group)| match group.service(family, cfg, usage) {
            Some(service) => {
                let place =
                    |step: &Step| step.early.filter(|_| group.is_early).unwrap_or(step.block);
                let is_stepped_here = family
                    .steps
                    .iter()
                    .any(|it| it.to == service.member && place(it) == usage.block);
                let set_up = if service.terms.len() > 1 { 6.0 * entries } else { 0.0 };
                runs * service.cost(usage.role, is_stepped_here && is_first)
                    + set_up.min(2.0 * runs)
            }
            None if nth > 0 => f32::INFINITY,
            None if usage.form.line.factor.is_some() => runs * MULTIPLY_CYCLES,
            None => {
                let Line { scale, ref terms, .. } = usage.form.line;
                let doublings = scale.unsigned_abs().ilog2() + 2 * (scale.count_ones().min(4) - 1);
                runs * (doublings as f32
                    + 2.0 * terms.len() as f32
                    + if usage.role.is_address() { 3.0 } else { 1.0 })
            }
        };
        groups.iter().enumerate().map(cost).collect()
    };
    let use_costs: Vec<Vec<f32>> = family.uses.iter().enumerate().map(use_costs).collect();
    let members = |set: usize| (0..own_costs.len()).filter(move |nth| set >> nth & 1 == 1);
    let server = |set: usize, costs: &[f32]| {
        members(set).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0)
    };
    let total = |&set: &usize| {
        let uses = use_costs.iter().map(|costs| costs[server(set, costs)]);
        members(set).map(|nth| own_costs[nth]).chain(uses).sum::<f32>()
    };
    let sets = 1..1_usize << groups.len();
    let (_, best) = sets.map(|set| (total(&set), set)).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let servers =
        use_costs.iter().map(|costs| Some(server(best, costs)).filter(|&nth| nth > 0)).collect();
    (best != 1).then_some(Choice { groups, servers })
}

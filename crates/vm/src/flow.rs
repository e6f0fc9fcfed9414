//! Which commands of a function can run, and how much stack they take.

use hack_platform::FRAME_WORDS;

use crate::link::Unit;
use crate::{Command, Op};

pub(crate) struct Flow {
    reachable: Vec<bool>,
    /// The most words that the body has above its locals, a callee's saved frame included. Absent
    /// if the depth at some label depends on the way there.
    pub deepest: Option<i64>,
    /// Whether the last command can be followed by whatever comes next.
    pub runs_on: bool,
}

/// How far above its starting depth `op` reaches, and where it leaves the depth.
fn stack_effect(op: &Op) -> (i64, i64) {
    match op {
        Op::Push(..) => (1, 1),
        Op::Pop(..) | Op::IfGoto(_) | Op::Return => (0, -1),
        Op::Add | Op::Sub | Op::Eq | Op::Gt | Op::Lt | Op::And | Op::Or => (0, -1),
        Op::Neg | Op::Not | Op::Label(_) | Op::Goto(_) | Op::Function { .. } => (0, 0),
        Op::Call { arguments, .. } => (FRAME_WORDS.into(), 1 - i64::from(*arguments)),
    }
}

/// The most words that `commands` add to the stack before their first label.
pub(crate) fn growth_to_next_label(commands: &[Command]) -> i64 {
    let straight = commands.iter().take_while(|command| !matches!(command.op, Op::Label(_)));
    let (_, deepest) = straight.fold((0, 0), |(depth, deepest), command| {
        let (reach, change) = stack_effect(&command.op);
        (depth + change, deepest.max(depth + reach))
    });
    deepest
}

impl Flow {
    pub fn of(unit: &Unit<'_>) -> Flow {
        let mut depths = vec![None; unit.body.len()];
        let (mut deepest, mut steady, mut runs_on) = (0, true, false);
        let mut waiting = vec![(0, 0)];
        while let Some((at, depth)) = waiting.pop() {
            let Some(known) = depths.get_mut(at) else {
                runs_on = true;
                continue;
            };
            if let Some(known) = *known {
                steady &= known == depth;
                continue;
            }
            *known = Some(depth);
            let op = &unit.body[at].op;
            let (reach, change) = stack_effect(op);
            deepest = deepest.max(depth + reach);
            if let Op::Goto(label) | Op::IfGoto(label) = op {
                waiting.push((unit.labels[label.as_str()], depth + change));
            }
            if !matches!(op, Op::Goto(_) | Op::Return) {
                waiting.push((at + 1, depth + change));
            }
        }
        let reachable = depths.iter().map(Option::is_some).collect();
        Flow { reachable, deepest: steady.then_some(deepest), runs_on }
    }

    pub fn reaches(&self, at: usize) -> bool {
        self.reachable[at]
    }

    pub fn live<'a>(&self, unit: &Unit<'a>) -> impl Iterator<Item = &'a Command> {
        unit.body.iter().zip(&self.reachable).filter(|(_, live)| **live).map(|(command, _)| command)
    }
}

//! Where control can go in a function, given that some conditions are constant.

use hack_platform::os;

use crate::{Command, Op, Segment};

/// The ways on from one command.
#[derive(Clone, Copy)]
pub(crate) struct Ways<'a> {
    pub next: bool,
    pub label: Option<&'a str>,
}

/// The ways on from each command of `body`. `while (true)` has no way out, and there is none from
/// a call that ends the program.
pub(crate) fn ways(body: &[Command]) -> impl Iterator<Item = Ways<'_>> {
    // The top of the stack, as far down as it is known.
    let mut known: Vec<i16> = Vec::new();
    body.iter().map(move |command| {
        let ways = match &command.op {
            Op::Goto(label) => Ways { next: false, label: Some(label) },
            Op::IfGoto(label) => Ways {
                next: known.last().is_none_or(|&value| value == 0),
                label: (known.last() != Some(&0)).then_some(label),
            },
            Op::Return => Ways { next: false, label: None },
            Op::Call { name, .. } => {
                Ways { next: name != os::HALT && name != os::ERROR, label: None }
            }
            _ => Ways { next: true, label: None },
        };
        match fold(&command.op, &mut known) {
            Some(value) => known.push(value),
            None => known.clear(),
        }
        ways
    })
}

/// Takes the operands of `op` and gives its result, if they are known.
fn fold(op: &Op, known: &mut Vec<i16>) -> Option<i16> {
    let binary: fn(i16, i16) -> i16 = match op {
        Op::Push(Segment::Constant, value) => return Some(*value as i16),
        Op::Neg => return known.pop().map(i16::wrapping_neg),
        Op::Not => return known.pop().map(|value| !value),
        Op::Add => i16::wrapping_add,
        Op::Sub => i16::wrapping_sub,
        Op::And => |x, y| x & y,
        Op::Or => |x, y| x | y,
        Op::Eq => |x, y| -i16::from(x == y),
        Op::Gt => |x, y| -i16::from(x > y),
        Op::Lt => |x, y| -i16::from(x < y),
        _ => return None,
    };
    let right = known.pop()?;
    Some(binary(known.pop()?, right))
}

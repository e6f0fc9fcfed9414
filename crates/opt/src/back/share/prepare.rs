//! What must be known of the functions before fragments are cut from them.

use hack_asm::{Comp, Dest, Jump};

use super::code::{Code, Ins, Item, Op, SideDoor};

/// Each sweep is right by itself, and a second one sees round a loop.
const SWEEPS: usize = 2;

pub fn prepare(code: &mut Code) {
    spell_out_falls(code);
    find_needs_of_d(code);
    add_side_doors(code);
}

/// A block that runs on into a label gets a jump to it, so that it can end as those that jump do.
fn spell_out_falls(code: &mut Code) {
    for item in std::mem::take(&mut code.items) {
        if let Op::Label(label) = item.op
            && let Some(last) = code.items.last()
            && code.size(last.op) > 0
            && !(last.is_fixed || item.is_fixed || code.is_final(last.op))
        {
            let origins = last.origins.iter().map(|it| it.at_last()).collect();
            let goto = code.goto(label);
            code.items.push(Item::new(goto, item.region, origins));
        }
        code.items.push(item);
    }
}

fn find_needs_of_d(code: &mut Code) {
    let mut at_label = vec![true; code.labels.len()];
    for _ in 0..SWEEPS {
        let mut needs = true;
        for item in code.items.iter_mut().rev() {
            match item.op {
                Op::Label(label) => at_label[label] = needs,
                Op::Call { .. } => needs = false,
                Op::Phrase(id) => {
                    let phrase = &code.phrases[id];
                    let at_target = phrase.branch().is_none_or(|(to, _)| at_label[to]);
                    let after = match phrase.jump() {
                        Jump::Never => needs,
                        Jump::Always => at_target,
                        _ => needs || at_target,
                    };
                    needs = phrase.reads_d || after && !phrase.writes_d;
                }
                _ => {}
            }
            item.needs_d = needs;
        }
    }
}

fn add_side_doors(code: &mut Code) {
    let old = std::mem::take(&mut code.items);
    let cells: Vec<Option<u16>> = (0..old.len()).map(|at| stored_cell(code, &old[at..])).collect();
    let mut pending = None;
    for (item, cell) in old.into_iter().zip(cells) {
        let (op, region) = (item.op, item.region);
        code.items.push(item);
        code.items.extend(pending.take());
        if let (Op::Label(entry), Some(cell)) = (op, cell) {
            let label = code.side_door_label(entry);
            code.labels[entry].side_door = Some(SideDoor { cell, label });
            pending = Some(Item::new(Op::Label(label), region, Vec::new()));
        }
    }
}

/// The cell, if `items` are a function that stores D there and then needs neither A nor D.
fn stored_cell(code: &Code, items: &[Item]) -> Option<u16> {
    let [Item { op: Op::Label(_), is_fixed: true, .. }, store, rest @ ..] = items else {
        return None;
    };
    let [Ins::Load(operand), write] = code.phrase_of(store.op)?.words[..] else { return None };
    let next = rest.iter().find(|item| code.size(item.op) > 0)?;
    let sets_a = code.phrase_of(next.op).is_none_or(|it| !matches!(it.words[0], Ins::Do(..)));
    code.value(operand)
        .filter(|_| write == Ins::assign(Dest::M, Comp::D) && sets_a && !next.needs_d)
}

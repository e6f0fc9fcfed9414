//! Which values a block's parameters are worth comparing with where the ways meet. Thus `i < n` is
//! known at the head of a loop if it holds on the way in and on the way round.

use rustc_hash::FxHashMap;

use crate::ir::cfg::Cfg;
use crate::ir::{Binary, BlockId, Exit, Function, Op, Reg, Val};

const MOST_A_VARIABLE: usize = 3;
const MOST_A_BLOCK: usize = 8;

/// For each block: a parameter, and another or a register that is defined before the block.
pub fn of(function: &Function, cfg: &Cfg, homes: &[BlockId]) -> Vec<Vec<[Reg; 2]>> {
    let mut pairs = vec![Vec::new(); function.blocks.len()];
    let compared = function.blocks.iter().filter_map(|block| match block.exit {
        Exit::Branch(_, [Val::Reg(a), Val::Reg(b)], _) => Some([(a, b), (b, a)]),
        _ => None,
    });
    let mut compared = compared.flatten().peekable();
    if compared.peek().is_none() {
        return pairs;
    }
    let mut variables = Variables::of(function);
    let mut partners: FxHashMap<Reg, Vec<Reg>> = FxHashMap::default();
    for (own, other) in compared {
        let list = partners.entry(variables.leader(own)).or_default();
        if list.len() < MOST_A_VARIABLE && !list.contains(&other) {
            list.push(other);
        }
    }
    for &id in &cfg.order[1..] {
        let (params, pairs) = (&function.block(id).params, &mut pairs[id.index()]);
        for (nth, &param) in params.iter().enumerate().take(4 * MOST_A_BLOCK) {
            for &other in partners.get(&variables.leader(param)).into_iter().flatten() {
                let home = homes[other.index()];
                let mut earlier = params[..nth].iter().copied();
                let partner = match home != id && cfg.dominates(home, id) {
                    true => Some(other),
                    false => earlier.find(|&it| variables.leader(it) == variables.leader(other)),
                };
                let pair = partner.map(|partner| [param, partner]);
                pairs.extend(
                    pair.filter(|pair| pairs.len() < MOST_A_BLOCK && !pairs.contains(pair)),
                );
            }
        }
    }
    pairs
}

/// The registers that are one variable as it is stepped and passed on.
struct Variables(Vec<Reg>);

impl Variables {
    fn of(function: &Function) -> Variables {
        let mut variables = Variables((0..function.regs.count() as u32).map(Reg).collect());
        for block in &function.blocks {
            for inst in &block.insts {
                if let Op::Binary(Binary::Add, from, Val::Const(_)) = inst.op {
                    variables.join(inst.dest, from);
                }
            }
            for edge in block.exit.edges() {
                let passed = function.block(edge.to).params.iter().zip(&edge.args);
                passed.for_each(|(&param, &argument)| variables.join(param, argument));
            }
        }
        variables
    }

    fn join(&mut self, a: Reg, b: Val) {
        if let Val::Reg(b) = b {
            let (a, b) = (self.leader(a), self.leader(b));
            self.0[a.index()] = b;
        }
    }

    fn leader(&mut self, mut reg: Reg) -> Reg {
        while self.0[reg.index()] != reg {
            self.0[reg.index()] = self.0[self.0[reg.index()].index()];
            reg = self.0[reg.index()];
        }
        reg
    }
}

//! Folds constants, applies algebra, and shares equal computations.

use rustc_hash::FxHashMap;

use crate::ir::Binary::{Add, And, Compare, Div, Mul, Or, Sub};
use crate::ir::Unary::{Neg, Not};
use crate::ir::Val::Const;
use crate::ir::cfg::Cfg;
use crate::ir::{
    Address, Binary, BlockId, ENTRY, Exit, Function, Inst, Op, Reg, Regs, SiteId, Test, Unary, Val,
    ZERO, holds, mirrored,
};

pub fn fold(function: &mut Function) {
    let cfg = Cfg::of(function);
    let uses = function.use_counts();
    let mut only_address = vec![true; uses.len()];
    for block in &function.blocks {
        let mut note =
            |value: Val| value.reg().into_iter().for_each(|r| only_address[r.index()] = false);
        for inst in &block.insts {
            match inst.op {
                Op::Load(..) => {}
                Op::Store(_, _, value) => note(value),
                ref op => op.operands(&mut note),
            }
        }
        block.exit.operands(note);
    }
    let mut folder = Folder {
        cfg: &cfg,
        regs: std::mem::take(&mut function.regs),
        replaced: vec![None; uses.len()],
        known: FxHashMap::default(),
        numbered: FxHashMap::default(),
        uses,
        only_address,
        insts: Vec::new(),
        block: ENTRY,
        for_address: false,
        site: SiteId(0),
    };
    for &id in &cfg.tree_order {
        folder.block = id;
        let block = function.block_mut(id);
        std::mem::take(&mut block.insts).into_iter().for_each(|inst| folder.inst(inst));
        block.exit.operands_mut(|operand| *operand = folder.current(*operand));
        folder.exit(&mut block.exit);
        block.insts = std::mem::take(&mut folder.insts);
    }
    function.regs = folder.regs;
}

struct Folder<'a> {
    cfg: &'a Cfg,
    regs: Regs,
    replaced: Vec<Option<Val>>,
    known: FxHashMap<Reg, Op>,
    numbered: FxHashMap<Op, (Reg, BlockId)>,
    uses: Vec<u32>,
    only_address: Vec<bool>,
    insts: Vec<Inst>,
    block: BlockId,
    /// Whether the instruction in hand serves only as an address.
    for_address: bool,
    site: SiteId,
}

impl Folder<'_> {
    fn current(&self, value: Val) -> Val {
        value.reg().and_then(|reg| self.replaced[reg.index()]).unwrap_or(value)
    }

    fn inst(&mut self, mut inst: Inst) {
        inst.op.operands_mut(|operand| *operand = self.current(*operand));
        self.site = inst.site;
        self.for_address = self.only_address[inst.dest.index()];
        if inst.op.is_arithmetic() {
            let value = self.compute(inst.op, Some(inst.dest));
            self.replaced[inst.dest.index()] = Some(value);
            if let Some(reg) = value.reg().filter(|&reg| reg != inst.dest) {
                self.regs.offer_name(value, self.regs.name(inst.dest));
                self.uses[reg.index()] += self.uses[inst.dest.index()];
                self.only_address[reg.index()] &= self.only_address[inst.dest.index()];
            }
            return;
        }
        if let Op::Load(address, _) | Op::Store(address, ..) = &mut inst.op {
            *address = self.address(*address);
        }
        self.insts.push(inst);
    }

    fn address(&self, Address { base, offset }: Address) -> Address {
        match (base, self.op(base)) {
            (Const(base), _) => Address { base: ZERO, offset: base.wrapping_add(offset) },
            (Val::Reg(reg), Some(&Op::Binary(Add, base, Const(more))))
                if self.only_address[reg.index()] =>
            {
                Address { base, offset: offset.wrapping_add(more) }
            }
            _ => Address { base, offset },
        }
    }

    fn op(&self, value: Val) -> Option<&Op> {
        self.known.get(&value.reg()?)
    }

    /// The operation behind a value that has no other use, and so can be taken apart for nothing.
    fn private_op(&self, value: Val) -> Option<Op> {
        self.op(value)
            .filter(|_| value.reg().is_some_and(|reg| self.uses[reg.index()] <= 1))
            .cloned()
    }

    /// The simplest value that equals `op`, computing it here if need be.
    fn compute(&mut self, mut op: Op, dest: Option<Reg>) -> Val {
        loop {
            let simpler = match op {
                Op::Copy(value) => return value,
                Op::Unary(unary, a) => self.simpler_unary(unary, a),
                Op::Binary(binary, a, b) => self.simpler_binary(binary, a, b),
                _ => None,
            };
            match simpler {
                Some(simpler) => op = simpler,
                None => break,
            }
        }
        if let Some(&(reg, home)) = self.numbered.get(&op)
            && self.cfg.dominates(home, self.block)
        {
            return reg.into();
        }
        let dest = dest.unwrap_or_else(|| {
            self.uses.push(1);
            self.only_address.push(false);
            self.regs.fresh()
        });
        self.numbered.insert(op.clone(), (dest, self.block));
        self.known.insert(dest, op.clone());
        self.insts.push(Inst { dest, op, site: self.site });
        dest.into()
    }

    fn binary(&mut self, binary: Binary, a: Val, b: Val) -> Val {
        self.compute(Op::Binary(binary, a, b), None)
    }

    fn simpler_unary(&mut self, unary: Unary, a: Val) -> Option<Op> {
        if let Const(a) = a {
            return Some(Op::Copy(Const(unary.apply(a))));
        }
        Some(match (unary, self.op(a)?) {
            (Neg, &Op::Unary(Neg, x)) | (Not, &Op::Unary(Not, x)) => Op::Copy(x),
            (Not, &Op::Binary(Compare(test), x, y)) => Op::Binary(Compare(test.negated()), x, y),
            (Neg, &Op::Binary(Sub, x, y)) if self.private_op(a).is_some() => Op::Binary(Sub, y, x),
            _ => return None,
        })
    }

    fn simpler_binary(&mut self, binary: Binary, a: Val, b: Val) -> Option<Op> {
        let copy = |value| Some(Op::Copy(value));
        match (binary, a, b) {
            (_, Const(a), Const(b)) => copy(Const(binary.apply(a, b))),
            // Constants sort last, so this also puts them on the right.
            _ if binary.commutes() && a > b => Some(Op::Binary(binary, b, a)),
            (Compare(test), ..) if a > b => Some(Op::Binary(Compare(mirrored(test)), b, a)),
            (Compare(test), ..) if a == b => copy(Const(-i16::from(holds(test, 0, 0)))),
            (Add | Or, _, ZERO) | (And, _, Const(-1)) | (Mul | Div, _, Const(1)) => copy(a),
            (And | Mul, _, ZERO) | (Or, _, Const(-1)) => copy(b),
            (Mul | Div, _, Const(-1)) => Some(Op::Unary(Neg, a)),
            (Sub, ZERO, _) => Some(Op::Unary(Neg, b)),
            (Sub, _, Const(b)) => Some(Op::Binary(Add, a, Const(b.wrapping_neg()))),
            (And | Or, ..) if a == b => copy(a),
            (Sub, ..) if a == b => copy(ZERO),
            (_, _, Const(b)) => self.simpler_with_constant(binary, a, b),
            (Add | Sub, ..) => self.simpler_sum(binary, a, b),
            _ => None,
        }
    }

    /// `x`, changed so that dropping its bits below `power` rounds toward zero.
    fn toward_zero(&mut self, x: Val, power: i16) -> Val {
        let negative = self.binary(Compare(Test::Lt), x, ZERO);
        let bias = self.binary(And, negative, Const(power - 1));
        self.binary(Add, x, bias)
    }

    fn simpler_with_constant(&mut self, binary: Binary, a: Val, b: i16) -> Option<Op> {
        // `x / 16 * 16` is how Jack rounds toward zero, whoever else needs the quotient.
        if let (Mul, Some(&Op::Binary(Div, x, Const(divisor)))) = (binary, self.op(a))
            && divisor == b
            && b > 0
            && b.count_ones() == 1
        {
            return Some(Op::Binary(And, self.toward_zero(x, b), Const(-b)));
        }
        Some(match (binary, self.private_op(a)?) {
            (Add | And | Or | Mul, Op::Binary(inner, x, Const(c))) if inner == binary => {
                Op::Binary(binary, x, Const(binary.apply(c, b)))
            }
            (Add, Op::Binary(Sub, Const(c), x)) => Op::Binary(Sub, Const(c.wrapping_add(b)), x),
            (Add, Op::Unary(Neg, x)) => Op::Binary(Sub, Const(b), x),
            (Mul, Op::Binary(Add, x, Const(c))) => {
                Op::Binary(Add, self.binary(Mul, x, Const(b)), Const(c.wrapping_mul(b)))
            }
            // Only the wanted bits need be shifted.
            (And, Op::Binary(Div, x, Const(c))) if b > 0 && c > 1 && c.count_ones() == 1 => {
                let (mask, biased) = (Const(b.checked_mul(c)?), self.toward_zero(x, c));
                Op::Binary(Div, self.binary(And, biased, mask), Const(c))
            }
            (Div, Op::Binary(Div, x, Const(c))) if b > 0 && c > 0 => {
                Op::Binary(Div, x, Const(b.checked_mul(c)?))
            }
            _ => return None,
        })
    }

    /// Cancels terms, and moves constants outward, where they meet others or join an address.
    fn simpler_sum(&mut self, binary: Binary, a: Val, b: Val) -> Option<Op> {
        match (binary, self.op(a), self.op(b)) {
            (Sub, Some(&Op::Binary(Add, x, y)), _) if x == b => return Some(Op::Copy(y)),
            (Sub, Some(&Op::Binary(Add, x, y)), _) if y == b => return Some(Op::Copy(x)),
            (Add, Some(&Op::Binary(Sub, x, y)), _) if y == b => return Some(Op::Copy(x)),
            (Add, _, Some(&Op::Binary(Sub, x, y))) if y == a => return Some(Op::Copy(x)),
            (Sub, _, Some(&Op::Binary(Sub, x, y))) if x == a => return Some(Op::Copy(y)),
            (Sub, _, Some(&Op::Binary(And, x, Const(mask)))) if x == a => {
                return Some(Op::Binary(And, x, Const(!mask)));
            }
            _ => {}
        }
        let has_constant =
            |value| matches!(self.private_op(value), Some(Op::Binary(Add, _, Const(_))));
        let outward = self.for_address || has_constant(a) && has_constant(b);
        let opposite = if binary == Add { Sub } else { Add };
        Some(match (self.private_op(a), self.private_op(b)) {
            (Some(Op::Binary(Add, x, Const(c))), _) if outward => {
                Op::Binary(Add, self.binary(binary, x, b), Const(c))
            }
            (_, Some(Op::Binary(Add, x, Const(c)))) if outward => {
                Op::Binary(binary, self.binary(binary, a, x), Const(c))
            }
            (_, Some(Op::Unary(Neg, x))) => Op::Binary(opposite, a, x),
            (Some(Op::Unary(Neg, x)), _) if binary == Add => Op::Binary(Sub, b, x),
            _ => return None,
        })
    }

    fn exit(&mut self, exit: &mut Exit) {
        while let Exit::Branch(test, [a, b], edges) = exit {
            let equality = matches!(test, Test::Eq | Test::Ne);
            match (*a, *b, self.op(*a)) {
                (Const(a), Const(b), _) => {
                    *exit = Exit::Jump(edges[usize::from(!holds(*test, a, b))].clone());
                }
                (Const(_), ..) => (*test, *a, *b) = (mirrored(*test), *b, *a),
                (_, Const(c), Some(&Op::Unary(Not, x))) if self.private_op(*a).is_some() => {
                    (*test, *a, *b) = (mirrored(*test), x, Const(!c));
                }
                (_, Const(c @ -1..=0), Some(&Op::Binary(Compare(inner), x, y))) if equality => {
                    let same = (*test == Test::Eq) == (c == -1);
                    (*test, *a, *b) = (if same { inner } else { inner.negated() }, x, y);
                }
                // The CPU tests against zero for nothing.
                (_, Const(c), _) => {
                    (*test, *b) = match (*test, c) {
                        (Test::Lt, 1) => (Test::Le, ZERO),
                        (Test::Ge, 1) => (Test::Gt, ZERO),
                        (Test::Gt, -1) => (Test::Ge, ZERO),
                        (Test::Le, -1) => (Test::Lt, ZERO),
                        _ => return,
                    };
                }
                _ => return,
            }
        }
    }
}

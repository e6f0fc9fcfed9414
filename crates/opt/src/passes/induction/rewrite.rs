//! Adds the new counters beside the old one, and leads the uses to them.

use rustc_hash::FxHashMap;

use super::choice::{Choice, Group};
use super::family::{Family, User};
use crate::ir::cfg::Cfg;
use crate::ir::{Address, Binary, BlockId, Function, Inst, Op, Reg, Regs, SiteId, Val, ZERO};

/// A use of `old` becomes `fixed + sign * counter + constant`.
struct Replacement {
    old: Reg,
    is_address: bool,
    counter: Reg,
    sign: i16,
    fixed: Val,
    constant: i16,
    /// The old counter's parameters, which go on being passed the old values.
    spared: Vec<Reg>,
}

impl Replacement {
    fn base(&self, regs: &mut Regs, out: &mut Vec<Inst>, site: SiteId) -> Val {
        let binary = if self.sign > 0 { Binary::Add } else { Binary::Sub };
        regs.emit(out, Op::Binary(binary, self.fixed, self.counter.into()), site)
    }

    fn value(&self, regs: &mut Regs, out: &mut Vec<Inst>, site: SiteId) -> Val {
        let base = self.base(regs, out, site);
        regs.emit(out, Op::Binary(Binary::Add, base, Val::Const(self.constant)), site)
    }
}

#[derive(Default)]
pub struct Edits {
    at_start: FxHashMap<BlockId, Vec<Inst>>,
    after: FxHashMap<Reg, Vec<Inst>>,
    replacements: FxHashMap<User, Vec<Replacement>>,
}

/// Writes sums at the end of a preheader. `fold` drops what is needless.
struct SetUp<'a> {
    function: &'a mut Function,
    block: BlockId,
}

impl SetUp<'_> {
    fn binary(&mut self, binary: Binary, a: Val, b: Val) -> Val {
        self.function.emit(
            self.block,
            Op::Binary(binary, a, b),
            self.function.block(self.block).exit_site,
        )
    }

    fn sum(&mut self, first: Val, terms: &[(Reg, i16)], constant: i16) -> Val {
        let sum = terms.iter().fold(first, |sum, &(reg, times)| {
            let term = self.binary(Binary::Mul, reg.into(), Val::Const(times));
            self.binary(Binary::Add, sum, term)
        });
        self.binary(Binary::Add, sum, Val::Const(constant))
    }

    /// What the group moves by when the old counter moves by `value` times `sign`.
    fn scaled(&mut self, group: &Group, value: Val, sign: i16) -> Val {
        let value =
            self.binary(Binary::Mul, value, Val::Const(group.line.scale.wrapping_mul(sign)));
        group.line.factor.map_or(value, |factor| self.binary(Binary::Mul, value, factor.into()))
    }
}

impl Edits {
    pub fn add(&mut self, function: &mut Function, cfg: &Cfg, family: &Family, choice: &Choice) {
        let mut counters: Vec<FxHashMap<Reg, Reg>> = Vec::new();
        for (nth, group) in choice.groups.iter().enumerate() {
            let is_used = choice.servers.contains(&Some(nth));
            counters.push(if is_used {
                self.add_counter(function, cfg, family, group)
            } else {
                FxHashMap::default()
            });
        }
        let mut set_up = SetUp { function, block: cfg.idom(family.header) };
        for (usage, &server) in family.uses.iter().zip(&choice.servers) {
            let Some(nth) = server else { continue };
            let Some(service) = choice.groups[nth].service(family, cfg, usage) else { continue };
            let is_near = service.terms.is_empty()
                || service.constant.unsigned_abs() <= 1 && usage.role.is_address();
            let constant = if is_near { service.constant } else { 0 };
            self.replacements.entry(usage.user).or_default().push(Replacement {
                old: usage.value,
                is_address: usage.role.is_address(),
                counter: counters[nth][&service.member],
                sign: service.sign,
                fixed: set_up.sum(ZERO, &service.terms, service.constant.wrapping_sub(constant)),
                constant,
                spared: family.params.iter().map(|it| it.0).collect(),
            });
        }
    }

    /// Returns the new counter's register for each of the old one's.
    fn add_counter(
        &mut self,
        function: &mut Function,
        cfg: &Cfg,
        family: &Family,
        group: &Group,
    ) -> FxHashMap<Reg, Reg> {
        let members =
            family.params.iter().map(|it| it.0).chain(family.steps.iter().map(|it| it.to));
        let counter: FxHashMap<Reg, Reg> =
            members.map(|old| (old, function.regs.fresh())).collect();
        let preheader = cfg.idom(family.header);
        let mut set_up = SetUp { function, block: preheader };
        for step in &family.steps {
            let by = set_up.scaled(group, step.by, step.sign);
            let op = Op::Binary(Binary::Add, counter[&step.from].into(), by);
            let list = match step.early.filter(|_| group.is_early) {
                Some(block) => self.at_start.entry(block).or_default(),
                None => self.after.entry(step.to).or_default(),
            };
            list.push(Inst { dest: counter[&step.to], op, site: step.site });
        }
        for &(param, block) in &family.params {
            let params = &mut set_up.function.block_mut(block).params;
            let position = params.iter().position(|&it| it == param).unwrap_or(0);
            params.push(counter[&param]);
            let mut preds = cfg.preds(block).to_vec();
            preds.dedup();
            for (pred, nth) in preds.into_iter().flat_map(|pred| [(pred, 0), (pred, 1)]) {
                let edges = set_up.function.block(pred).exit.edges();
                let Some(old) =
                    edges.get(nth).filter(|it| it.to == block).map(|it| it.args[position])
                else {
                    continue;
                };
                let new = match old.reg().filter(|_| pred != preheader) {
                    Some(member) => counter[&member].into(),
                    None => {
                        let start = set_up.scaled(group, old, 1);
                        set_up.sum(start, &group.line.terms, group.constant)
                    }
                };
                set_up.function.block_mut(pred).exit.edges_mut()[nth].args.push(new);
            }
        }
        counter
    }

    pub fn apply(mut self, function: &mut Function) {
        let params: Vec<Vec<Reg>> =
            function.blocks.iter().map(|block| block.params.clone()).collect();
        let regs = &mut function.regs;
        for (id, block) in (0..).map(BlockId).zip(&mut function.blocks) {
            let out = &mut block.insts;
            for mut inst in std::mem::replace(out, self.at_start.remove(&id).unwrap_or_default()) {
                for new in self.replacements.get(&User::Inst(inst.dest)).into_iter().flatten() {
                    match &mut inst.op {
                        Op::Load(at, _) | Op::Store(at, ..) if new.is_address => {
                            *at = Address {
                                base: new.base(regs, out, inst.site),
                                offset: new.constant,
                            };
                        }
                        Op::Store(.., value) => *value = new.value(regs, out, inst.site),
                        op => {
                            let value = new.value(regs, out, inst.site);
                            op.operands_mut(|it| {
                                *it = if *it == new.old.into() { value } else { *it }
                            });
                        }
                    }
                }
                let steps = self.after.remove(&inst.dest);
                out.push(inst);
                out.extend(steps.into_iter().flatten());
            }
            for new in self.replacements.get(&User::Exit(id)).into_iter().flatten() {
                let value = new.value(regs, out, block.exit_site);
                let replace = |it: &mut Val| *it = if *it == new.old.into() { value } else { *it };
                block.exit.inputs_mut().iter_mut().for_each(replace);
                for edge in block.exit.edges_mut() {
                    let passed = edge.args.iter_mut().zip(&params[edge.to.index()]);
                    passed
                        .filter(|(_, param)| !new.spared.contains(param))
                        .for_each(|(it, _)| replace(it));
                }
            }
        }
    }
}

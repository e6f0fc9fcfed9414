//! A loop's counter in all its registers, and the uses of the values that are linear in it.

use rustc_hash::FxHashMap;

use crate::analysis::frequency::Frequency;
use crate::ir::{Binary, BlockId, Function, Inst, Op, Reg, SiteId, Unary, Val};

const MOST_MEMBERS: usize = 24;
const MOST_TERMS: usize = 3;
const MOST_USES: usize = 96;

/// `scale * factor * counter`, plus the terms, each of which is a register times a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub scale: i16,
    pub factor: Option<Reg>,
    pub terms: Vec<(Reg, i16)>,
}

impl Line {
    pub const COUNTER: Line = Line { scale: 1, factor: None, terms: Vec::new() };

    pub fn times(mut self, by: i16) -> Line {
        self.scale = self.scale.wrapping_mul(by);
        self.terms.iter_mut().for_each(|(_, times)| *times = times.wrapping_mul(by));
        self
    }

    pub fn plus(mut self, terms: impl IntoIterator<Item = (Reg, i16)>) -> Line {
        for (reg, times) in terms {
            match self.terms.binary_search_by_key(&reg, |term| term.0) {
                Ok(at) => self.terms[at].1 = self.terms[at].1.wrapping_add(times),
                Err(at) => self.terms.insert(at, (reg, times)),
            }
        }
        self.terms.retain(|&(_, times)| times != 0);
        self
    }
}

/// A line at one of the counter's registers, plus a constant.
#[derive(Clone, Debug)]
pub struct Form {
    pub member: Reg,
    pub line: Line,
    pub constant: i16,
}

impl Form {
    fn times(self, by: i16) -> Form {
        Form { line: self.line.times(by), constant: self.constant.wrapping_mul(by), ..self }
    }

    pub fn plus(self, value: Val, sign: i16) -> Form {
        match value {
            Val::Const(more) => {
                Form { constant: self.constant.wrapping_add(more.wrapping_mul(sign)), ..self }
            }
            Val::Reg(reg) => Form { line: self.line.plus([(reg, sign)]), ..self },
        }
    }
}

/// `to = from + sign * by`
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub to: Reg,
    pub from: Reg,
    pub by: Val,
    pub sign: i16,
    pub block: BlockId,
    pub site: SiteId,
    /// The block at whose start a pointer may take this step, so as to be used just after it.
    pub early: Option<BlockId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum User {
    Inst(Reg),
    Exit(BlockId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Load,
    Store,
    Test,
    Other,
}

impl Role {
    pub fn is_address(self) -> bool {
        matches!(self, Role::Load | Role::Store)
    }
}

#[derive(Clone, Debug)]
pub struct Use {
    pub value: Reg,
    /// For an address, it takes in the offset.
    pub form: Form,
    pub role: Role,
    pub user: User,
    pub block: BlockId,
}

pub struct Family {
    pub header: BlockId,
    /// The header's comes first.
    pub params: Vec<(Reg, BlockId)>,
    pub steps: Vec<Step>,
    pub uses: Vec<Use>,
}

impl Family {
    fn has(&self, reg: Reg) -> bool {
        self.params.iter().any(|it| it.0 == reg) || self.steps.iter().any(|it| it.to == reg)
    }
}

pub struct Survey<'a> {
    function: &'a Function,
    frequency: &'a Frequency,
    homes: Vec<BlockId>,
    insts: Vec<Option<&'a Inst>>,
    users: Vec<Vec<User>>,
}

impl<'a> Survey<'a> {
    pub fn of(function: &'a Function, frequency: &'a Frequency) -> Survey<'a> {
        let mut insts = vec![None; function.regs.count()];
        let mut users = vec![Vec::new(); insts.len()];
        let mut note = |value: Val, user: User| {
            let list = value.reg().map(|reg| &mut users[reg.index()]);
            list.filter(|list| list.last() != Some(&user))
                .into_iter()
                .for_each(|list| list.push(user));
        };
        for &id in &frequency.cfg.order {
            for inst in &function.block(id).insts {
                insts[inst.dest.index()] = Some(inst);
                inst.op.operands(|operand| note(operand, User::Inst(inst.dest)));
            }
            function.block(id).exit.operands(|operand| note(operand, User::Exit(id)));
        }
        Survey { function, frequency, homes: function.homes(), insts, users }
    }

    fn is_fixed(&self, header: BlockId, value: Val) -> bool {
        value.reg().is_none_or(|reg| !self.frequency.cfg.dominates(header, self.homes[reg.index()]))
    }

    /// `None` unless each turn only adds to `param` what the loop does not change.
    pub fn family(&self, header: BlockId, param: Reg) -> Option<Family> {
        let cfg = &self.frequency.cfg;
        let mut family = Family { header, params: Vec::new(), steps: Vec::new(), uses: Vec::new() };
        let mut work = vec![param];
        while let Some(reg) = work.pop() {
            let block = self.homes[reg.index()];
            if family.has(reg) {
                continue;
            }
            if !self.frequency.loops.contains(header, block)
                || family.params.len() + family.steps.len() == MOST_MEMBERS
            {
                return None;
            }
            let Some(inst) = self.insts[reg.index()] else {
                if block == header && reg != param {
                    return None;
                }
                let position =
                    self.function.block(block).params.iter().position(|&it| it == reg)?;
                let preds = cfg
                    .preds(block)
                    .iter()
                    .filter(|&&pred| block != header || cfg.dominates(header, pred));
                for edge in preds.flat_map(|&pred| self.function.block(pred).exit.edges()) {
                    work.extend(if edge.to == block {
                        Some(edge.args[position].reg()?)
                    } else {
                        None
                    });
                }
                family.params.push((reg, block));
                continue;
            };
            let (from, by, sign) = match inst.op {
                Op::Binary(Binary::Add, by, from) if self.is_fixed(header, by) => (from, by, 1),
                Op::Binary(Binary::Add, from, by) => (from, by, 1),
                Op::Binary(Binary::Sub, from, by) => (from, by, -1),
                _ => return None,
            };
            let from = from.reg().filter(|_| self.is_fixed(header, by))?;
            family.steps.push(Step {
                to: reg,
                from,
                by,
                sign,
                block,
                site: inst.site,
                early: None,
            });
            work.push(from);
        }
        self.find_uses(&mut family)?;
        for nth in 0..family.steps.len() {
            family.steps[nth].early = self.early(&family, family.steps[nth]);
        }
        (!family.steps.is_empty()).then_some(family)
    }

    fn early(&self, family: &Family, step: Step) -> Option<BlockId> {
        let Frequency { cfg, loops, .. } = self.frequency;
        let home = self.homes[step.from.index()];
        let is_ready_at = |block: BlockId| {
            cfg.dominates(home, block) && (home != block || self.insts[step.from.index()].is_none())
        };
        if !is_ready_at(step.block) {
            return None;
        }
        let own = loops.innermost(step.block)?;
        if !cfg.latches(own).all(|latch| cfg.dominates(step.block, latch)) {
            return Some(step.block);
        }
        let is_served = |it: &&Use| {
            it.role.is_address() && it.form.member == step.from && loops.contains(own, it.block)
        };
        let served: Vec<BlockId> =
            family.uses.iter().filter(is_served).map(|it| it.block).collect();
        let above =
            std::iter::successors(Some(step.block), |&it| (it != own).then(|| cfg.idom(it)));
        let mut places = above.filter(|&it| loops.innermost(it) == Some(own) && is_ready_at(it));
        places.find(|&place| served.iter().all(|&it| cfg.dominates(place, it))).or(Some(step.block))
    }

    fn find_uses(&self, family: &mut Family) -> Option<()> {
        let members =
            family.params.iter().map(|it| it.0).chain(family.steps.iter().map(|it| it.to));
        let mut values: Vec<Reg> = members.collect();
        let of_member = |&member: &Reg| (member, Form { member, line: Line::COUNTER, constant: 0 });
        let mut forms: FxHashMap<Reg, Form> = values.iter().map(of_member).collect();
        let mut at = 0;
        while let Some(&value) = values.get(at) {
            at += 1;
            for &user in &self.users[value.index()] {
                let User::Inst(dest) = user else { continue };
                let is_inside =
                    self.frequency.loops.contains(family.header, self.homes[dest.index()]);
                if is_inside
                    && !forms.contains_key(&dest)
                    && values.len() < MOST_USES
                    && let Some(form) =
                        self.form(family.header, &self.insts[dest.index()]?.op, &forms)
                {
                    forms.insert(dest, form);
                    values.push(dest);
                }
            }
        }
        for value in values {
            for &user in &self.users[value.index()] {
                let (block, roles) = match user {
                    User::Inst(dest) if forms.contains_key(&dest) => continue,
                    User::Inst(dest) => {
                        (self.homes[dest.index()], roles(&self.insts[dest.index()]?.op, value))
                    }
                    User::Exit(id) => (id, self.exit_roles(family, id, value)),
                };
                for (role, offset) in roles.into_iter().flatten() {
                    let form = forms[&value].clone().plus(Val::Const(offset), 1);
                    family.uses.push(Use { value, form, role, user, block });
                }
                if family.uses.len() > MOST_USES {
                    return None;
                }
            }
        }
        Some(())
    }

    fn exit_roles(&self, family: &Family, id: BlockId, value: Reg) -> [Option<(Role, i16)>; 2] {
        let exit = &self.function.block(id).exit;
        let mut passed = exit
            .edges()
            .iter()
            .flat_map(|edge| edge.args.iter().zip(&self.function.block(edge.to).params));
        let is_passed =
            passed.any(|(&argument, &param)| argument == value.into() && !family.has(param));
        let role = if exit.inputs().contains(&value.into()) {
            Some(Role::Test)
        } else {
            is_passed.then_some(Role::Other)
        };
        [role.map(|role| (role, 0)), None]
    }

    fn form(&self, header: BlockId, op: &Op, forms: &FxHashMap<Reg, Form>) -> Option<Form> {
        let of = |value: Val| forms.get(&value.reg()?).cloned();
        let with_fixed = |a: Val, b: Val| Some((of(a).filter(|_| self.is_fixed(header, b))?, b));
        let form = match *op {
            Op::Unary(Unary::Neg, a) => of(a)?.times(-1),
            Op::Unary(Unary::ShiftLeft(by), a) => of(a)?.times(1 << by),
            Op::Binary(binary @ (Binary::Add | Binary::Sub), a, b) => {
                let sign = if binary == Binary::Add { 1 } else { -1 };
                match (with_fixed(a, b), with_fixed(b, a)) {
                    (Some((form, fixed)), _) => form.plus(fixed, sign),
                    (_, Some((form, fixed))) => form.times(sign).plus(fixed, 1),
                    _ => {
                        let (a, b) = (of(a)?, of(b)?.times(sign));
                        let scale = a.line.scale.wrapping_add(b.line.scale);
                        let is_alike = a.member == b.member && a.line.factor == b.line.factor;
                        let line = Line { scale, ..a.line }.plus(b.line.terms);
                        is_alike.then_some(Form {
                            line,
                            constant: a.constant.wrapping_add(b.constant),
                            ..a
                        })?
                    }
                }
            }
            Op::Binary(Binary::Mul, a, b) => match with_fixed(a, b).or(with_fixed(b, a))? {
                (form, Val::Const(by)) => form.times(by),
                (form, Val::Reg(by))
                    if form.line.factor.is_none() && form.line.terms.is_empty() =>
                {
                    let line = Line { factor: Some(by), ..form.line }.plus([(by, form.constant)]);
                    Form { line, constant: 0, ..form }
                }
                _ => return None,
            },
            _ => return None,
        };
        (form.line.terms.len() <= MOST_TERMS && form.line.scale != 0).then_some(form)
    }
}

/// How an instruction uses `value`, each way with the offset that it adds.
fn roles(op: &Op, value: Reg) -> [Option<(Role, i16)>; 2] {
    let when =
        |operand: Val, role: Role, offset: i16| (operand == value.into()).then_some((role, offset));
    match *op {
        Op::Load(at, _) => [when(at.base, Role::Load, at.offset), None],
        Op::Store(at, _, stored) => {
            [when(at.base, Role::Store, at.offset), when(stored, Role::Other, 0)]
        }
        _ => [Some((Role::Other, 0)), None],
    }
}

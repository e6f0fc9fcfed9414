//! Values and tests. A value is held in 64 bits, of which only the low 16 count.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I16, I64};
use cranelift_codegen::ir::{self, InstBuilder};

use super::Emitter;
use crate::cpu::jit::value::{Expr, Test, Value};
use crate::cpu::word::condition;

impl Emitter<'_> {
    pub(super) fn test(&mut self, Test { value, condition }: Test) -> ir::Value {
        let code = match condition {
            condition::ABOVE => IntCC::SignedGreaterThan,
            condition::EQUAL => IntCC::Equal,
            condition::NOT_BELOW => IntCC::SignedGreaterThanOrEqual,
            condition::BELOW => IntCC::SignedLessThan,
            condition::NOT_EQUAL => IntCC::NotEqual,
            condition::NOT_ABOVE => IntCC::SignedLessThanOrEqual,
            _ => unreachable!("a branch is conditional"),
        };
        let is_equality = matches!(code, IntCC::Equal | IntCC::NotEqual);
        let value = if is_equality && value.scale == u16::MAX { value.negated() } else { value };
        let (value, bound) = match is_equality && !self.held.values.contains_key(&value) {
            true => (value.base(), value.offset.wrapping_neg()),
            false => (value, 0),
        };
        let value = self.value(value);
        let value = self.builder.ins().ireduce(I16, value);
        self.builder.ins().icmp_imm_u(code, value, i64::from(bound))
    }

    /// `value` with zeros above its 16 bits, where there is otherwise junk.
    pub(super) fn unsigned(&mut self, value: Value) -> ir::Value {
        let wide = self.value(value);
        let graph = &self.builder.func.dfg;
        let maker = graph.value_def(wide).inst().map(|inst| graph.insts[inst].opcode());
        if matches!(maker, Some(ir::Opcode::Uload16 | ir::Opcode::Uextend)) {
            return wide;
        }
        let narrow = self.builder.ins().ireduce(I16, wide);
        let clean = self.builder.ins().uextend(I64, narrow);
        if value.scale != 0 {
            self.held.values.insert(value, clean);
        }
        clean
    }

    /// Computes `value` at its first use on this path.
    pub(super) fn value(&mut self, value: Value) -> ir::Value {
        if let Some(constant) = value.as_constant() {
            return self.builder.ins().iconst(I64, i64::from(constant));
        }
        if let Some(&held) = self.held.values.get(&value) {
            return held;
        }
        let result = match (value.scale, value.offset) {
            (1, 0) => self.expr(self.current().values.expr(value.node)),
            (u16::MAX, offset) => {
                let node = self.value(Value::of(value.node));
                match offset {
                    0 => self.builder.ins().ineg(node),
                    u16::MAX => self.builder.ins().bnot(node),
                    _ => {
                        let offset = self.value(Value::constant(offset));
                        self.builder.ins().isub(offset, node)
                    }
                }
            }
            (scale, 0) => {
                let node = self.value(Value::of(value.node));
                match scale {
                    2 => self.builder.ins().iadd(node, node),
                    _ if scale.is_power_of_two() => {
                        self.builder.ins().ishl_imm_u(node, i64::from(scale.ilog2()))
                    }
                    _ => self.builder.ins().imul_imm_u(node, i64::from(scale)),
                }
            }
            (_, offset) => {
                let base = self.value(value.base());
                self.builder.ins().iadd_imm_s(base, i64::from(offset as i16))
            }
        };
        self.held.values.insert(value, result);
        result
    }

    fn expr(&mut self, expr: Expr) -> ir::Value {
        match expr {
            Expr::Input => unreachable!("an input is held from where it is read"),
            Expr::Add(x, y) | Expr::Add(y, x) if y.scale == u16::MAX => {
                let (x, y) = (self.value(x), self.value(y.negated()));
                self.builder.ins().isub(x, y)
            }
            Expr::Add(x, y) => {
                let (x, y) = (self.value(x), self.value(y));
                self.builder.ins().iadd(x, y)
            }
            Expr::And(x, y) => {
                let (x, y) = (self.value(x), self.value(y));
                self.builder.ins().band(x, y)
            }
            Expr::Or(x, y) => {
                let (x, y) = (self.value(x), self.value(y));
                self.builder.ins().bor(x, y)
            }
            Expr::Select(test, yes, no) => {
                let (yes, no) = (self.value(yes), self.value(no));
                let holds = self.test(test);
                self.builder.ins().select(holds, yes, no)
            }
        }
    }
}

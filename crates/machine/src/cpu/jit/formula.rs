//! Writes a [`Formula`] as Cranelift's IR. The function takes a pointer to the slots.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I16;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::FunctionBuilder;

use crate::circuit::{Formula, Op, Slot, Value};

const TOP_BIT: u8 = 15;

pub(super) fn function(
    mut builder: FunctionBuilder<'_>,
    formula: &Formula,
    target: TargetFrontendConfig,
) {
    let block = builder.create_block();
    builder.append_block_params_for_function_params(block);
    builder.switch_to_block(block);
    builder.seal_block(block);
    let slots = builder.block_params(block)[0];
    let mut values: Vec<ir::Value> = Vec::with_capacity(formula.ops().len());
    for &op in formula.ops() {
        let value = operation(&mut builder, op, slots, |value| values[value.0 as usize]);
        values.push(value);
    }
    for &(slot, value) in formula.stores() {
        builder.ins().store(MemFlagsData::trusted(), values[value.0 as usize], slots, offset(slot));
    }
    builder.ins().return_(&[]);
    builder.finalize(target);
}

fn offset(slot: Slot) -> i32 {
    i32::from(slot) * size_of::<u16>() as i32
}

fn operation(
    builder: &mut FunctionBuilder<'_>,
    op: Op,
    slots: ir::Value,
    get: impl Fn(Value) -> ir::Value,
) -> ir::Value {
    match op {
        Op::Constant(word) => builder.ins().iconst(I16, i64::from(word)),
        Op::Load(slot) => builder.ins().load(I16, MemFlagsData::trusted(), slots, offset(slot)),
        Op::Not(a) => builder.ins().bnot(get(a)),
        Op::And(a, b) => builder.ins().band(get(a), get(b)),
        Op::AndNot(a, b) => builder.ins().band_not(get(a), get(b)),
        Op::Or(a, b) => builder.ins().bor(get(a), get(b)),
        Op::Xor(a, b) => builder.ins().bxor(get(a), get(b)),
        Op::Add(a, b) => builder.ins().iadd(get(a), get(b)),
        Op::Shift(a, places @ 0..) => builder.ins().ishl_imm_u(get(a), i64::from(places)),
        Op::Shift(a, places) => builder.ins().ushr_imm_u(get(a), i64::from(-places)),
        Op::Spread(a, TOP_BIT) => builder.ins().sshr_imm_u(get(a), i64::from(TOP_BIT)),
        Op::Spread(a, bit) => {
            let on_top = builder.ins().ishl_imm_u(get(a), i64::from(TOP_BIT - bit));
            builder.ins().sshr_imm_u(on_top, i64::from(TOP_BIT))
        }
        Op::Matches { of, mask, pattern } => {
            let bits = builder.ins().band_imm_u(get(of), i64::from(mask));
            let is_equal = builder.ins().icmp_imm_u(IntCC::Equal, bits, i64::from(pattern));
            builder.ins().bmask(I16, is_equal)
        }
    }
}

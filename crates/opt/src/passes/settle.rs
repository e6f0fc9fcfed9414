//! Uses what running the start-up has shown. A sure result becomes a constant. A factor or a
//! divisor that is only likely to be one is checked, with the real call kept for when it is not.

use hack_platform::os;

use crate::analysis::frequency::Frequency;
use crate::analysis::start_up::{StartUp, Variable};
use crate::front::table::Table;
use crate::ir::{
    Access, Block, BlockId, Edge, Exit, Function, FunctionId, Inst, Op, Pointer, Test, Unit, Val,
};
use crate::plan::Plan;

/// The cycles saved and the words spent by a check and code for the constant.
const CHECKED: (f32, f32) = (35.0, 30.0);

/// By function, the address of its class's only object.
pub type Objects = Vec<Option<i16>>;

pub fn settle(unit: &mut Unit, table: &Table, plan: &Plan) -> Objects {
    let start_up = StartUp::of(unit, table);
    let object = |it: &Function| start_up.likely(Variable::This(os::class_of(&it.name)));
    let objects = unit.functions.iter().map(object).collect();
    let values = |function: &Function| {
        let mut values = vec![[None; 2]; function.regs.count()];
        for inst in function.insts() {
            let variable = match inst.op {
                Op::Get(id) => Some(Variable::Static(id)),
                Op::Load(at, Access::Unknown(Pointer::This)) => {
                    Some(Variable::Field(os::class_of(&function.name), at.offset))
                }
                _ => None,
            };
            let likely = variable.and_then(|variable| start_up.likely(variable));
            values[inst.dest.index()] = [start_up.result(function.id(), inst), likely];
        }
        values
    };
    let values: Vec<Vec<[Option<i16>; 2]>> = unit.functions.iter().map(values).collect();
    let is_arithmetic: Vec<bool> = unit.functions.iter().map(Function::is_arithmetic).collect();
    for (function, values) in
        unit.functions.iter_mut().zip(values).filter(|(it, _)| !it.blocks.is_empty())
    {
        let known = |value: Val, nth: usize| values.get(value.reg()?.index())?[nth];
        for block in &mut function.blocks {
            block
                .operands_mut(|operand| *operand = known(*operand, 0).map_or(*operand, Val::Const));
        }
        guess_operands(
            function,
            plan,
            |callee| is_arithmetic[callee.0 as usize],
            |value| known(value, 1),
        );
    }
    objects
}

fn guess_operands(
    function: &mut Function,
    plan: &Plan,
    is_arithmetic: impl Fn(FunctionId) -> bool,
    likely: impl Fn(Val) -> Option<i16>,
) {
    let guess = |inst: &Inst| match &inst.op {
        Op::Call(callee, arguments)
            if is_arithmetic(*callee) && arguments.iter().all(|it| it.reg().is_some()) =>
        {
            (0..arguments.len())
                .rev()
                .find_map(|nth| Some((nth, arguments[nth], likely(arguments[nth])?)))
        }
        _ => None,
    };
    if !function.insts().any(|inst| guess(inst).is_some()) {
        return;
    }
    let frequency = Frequency::of(function);
    function.rebuild_blocks(|function, origin, current, inst| {
        let is_bought = |_: &_| plan.buys(frequency.worth(origin), CHECKED.0, CHECKED.1);
        let Some((nth, operand, value)) = guess(&inst).filter(is_bought) else {
            function.block_mut(current).insts.push(inst);
            return current;
        };
        let after = function.add_block(Block { params: vec![inst.dest], ..Block::default() });
        let mut special = inst.op.clone();
        if let Op::Call(_, arguments) = &mut special {
            arguments[nth] = Val::Const(value);
        }
        let [usual, other] = [special, inst.op].map(|op| {
            let id: BlockId = function.add_block(Block::default());
            let args = vec![function.emit(id, op, inst.site)];
            function.close(id, Exit::Jump(Edge { to: after, args }), inst.site);
            Edge::bare(id)
        });
        let edges = [usual, function.rarely(other, inst.site)];
        function.close(
            current,
            Exit::Branch(Test::Eq, [operand, Val::Const(value)], edges),
            inst.site,
        );
        after
    });
}

//! Reads the IR's text form back, for the tests of passes. It panics on a mistake.

use super::print::{binary_name, test_name};
use super::*;

pub fn parse(text: &str) -> Unit {
    let mut unit = Unit::default();
    unit.statics.push(StaticInfo { name: "cursor".into(), observed: false });
    for name in text.lines().filter_map(|line| line.trim().strip_prefix("function ")) {
        let function = FunctionId(unit.functions.len() as u32);
        let sites = vec![Site { function, span: None, caller: None }];
        unit.functions.push(Function { name: name.into(), sites, heat: 1, ..Function::default() });
    }
    let mut current = START;
    let mut effects = 0;
    for line in text.lines() {
        let line = line.trim();
        let separator = |c: char| c.is_whitespace() || ",()[]:=".contains(c);
        let words: Vec<&str> = line.split(separator).filter(|word| !word.is_empty()).collect();
        let (dest, op) = match words[..] {
            [] => continue,
            ["function", name] => {
                current = function_id(&unit, name);
                unit.function_mut(current).regs.take(FIRST_UNNAMED + 100);
                effects = 0;
                continue;
            }
            [_, ref params @ ..] if line.ends_with(':') => {
                let params = params.iter().map(|word| reg(word)).collect();
                unit.function_mut(current).add_block(Block { params, ..Block::default() });
                continue;
            }
            [dest, ref rest @ ..] if line.contains('=') => (reg(dest), op(&mut unit, rest)),
            _ => {
                effects += 1;
                (Reg(FIRST_UNNAMED as u32 + effects), op(&mut unit, &words))
            }
        };
        let block = unit.function_mut(current).blocks.last_mut().unwrap();
        match op {
            Some(op) => block.insts.push(Inst { dest, op, site: SiteId(0) }),
            None => block.exit = exit(&words),
        }
    }
    unit
}

/// Instructions with no result get registers from here on.
const FIRST_UNNAMED: usize = 100;

fn function_id(unit: &Unit, name: &str) -> FunctionId {
    FunctionId(unit.functions.iter().position(|function| function.name == name).unwrap() as u32)
}

fn static_id(unit: &mut Unit, name: &str) -> Static {
    let known = unit.statics.iter().position(|info| info.name == name);
    Static(known.unwrap_or_else(|| {
        unit.statics.push(StaticInfo { name: name.into(), observed: false });
        unit.statics.len() - 1
    }) as u32)
}

fn reg(word: &str) -> Reg {
    Reg(word[1..].parse().unwrap())
}

fn val(word: &str) -> Val {
    word.parse().map_or_else(|_| reg(word).into(), Val::Const)
}

fn vals(words: &[&str]) -> Vec<Val> {
    words.iter().map(|word| val(word)).collect()
}

fn op(unit: &mut Unit, words: &[&str]) -> Option<Op> {
    let address = |base, offset: &str| Address { base: val(base), offset: offset.parse().unwrap() };
    Some(match *words {
        ["jump" | "if" | "return" | "halt" | "unreachable", ..] => return None,
        ["copy", a] => Op::Copy(val(a)),
        ["neg", a] => Op::Unary(Unary::Neg, val(a)),
        ["not", a] => Op::Unary(Unary::Not, val(a)),
        [name @ ("load" | "peek" | "peek_field"), base, offset] => {
            Op::Load(address(base, offset), access(name))
        }
        [name @ ("store" | "poke" | "poke_field"), base, offset, a] => {
            Op::Store(address(base, offset), access(name), val(a))
        }
        ["get", name] => Op::Get(static_id(unit, name)),
        ["set", name, a] => Op::Set(static_id(unit, name), val(a)),
        ["call", name, ref arguments @ ..] => Op::Call(function_id(unit, name), vals(arguments)),
        ["enter", name] => Op::Enter(function_id(unit, name)),
        [name, a, b] => {
            use Binary::*;
            let mut all = [Add, Sub, And, Or, Mul, Div].into_iter().chain(Test::ALL.map(Compare));
            Op::Binary(all.find(|&binary| binary_name(binary) == name).unwrap(), val(a), val(b))
        }
        _ => panic!("cannot read {words:?}"),
    })
}

fn exit(words: &[&str]) -> Exit {
    let edge = |words: &[&str]| Edge { to: BlockId(reg(words[0]).0), args: vals(&words[1..]) };
    match *words {
        ["jump", ref target @ ..] => Exit::Jump(edge(target)),
        ["if", name, a, b, "then", ref targets @ ..] => {
            let test = Test::ALL.into_iter().find(|&test| test_name(test) == name).unwrap();
            let mut targets = targets.split(|&word| word == "else").map(edge);
            Exit::Branch(test, [val(a), val(b)], [(); 2].map(|()| targets.next().unwrap()))
        }
        ["return", ref value @ ..] => Exit::Return(vals(value).pop()),
        ["halt"] => Exit::Stop(Stop::Halt),
        _ => Exit::Stop(Stop::Unreachable),
    }
}

fn access(name: &str) -> Access {
    match name {
        "load" | "store" => Access::Memory,
        "peek" | "poke" => Access::Unknown(super::Pointer::That),
        _ => Access::Unknown(super::Pointer::This),
    }
}

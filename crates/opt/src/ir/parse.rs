//! Reads the text form that `print` describes. Text that is written by hand may leave out all but
//! the code: then a function runs 1,000 times and has one site, and a static is declared by its use.

use std::str::FromStr;

use hack_source::{FileId, Span};

use super::print::{binary_name, test_name};
use super::*;

impl FromStr for Unit {
    /// The line that cannot be read.
    type Err = String;

    fn from_str(text: &str) -> Result<Unit, String> {
        let mut unit = Unit::default();
        // Code may name a function that comes later.
        for name in text.lines().filter_map(|line| line.strip_prefix("function ")) {
            unit.functions.push(Function {
                name: name.into(),
                runs: 1000.0,
                ..Function::default()
            });
        }
        let mut reader = Reader { unit, functions_begun: 0 };
        for (number, line) in (1..).zip(text.lines()) {
            reader.line(line).ok_or_else(|| format!("cannot read line {number}: {line}"))?;
        }
        reader.declare_cursor();
        for (id, function) in (0..).map(FunctionId).zip(&mut reader.unit.functions) {
            complete(id, function);
        }
        Ok(reader.unit)
    }
}

/// Stands for the register of an instruction that is written without one.
const UNNAMED: Reg = Reg(u32::MAX);

fn complete(id: FunctionId, function: &mut Function) {
    if function.sites.is_empty() {
        function.sites.push(Site { function: id, span: None, caller: None });
    }
    let mut named: Vec<Reg> = function.blocks.iter().flat_map(Block::defined).collect();
    function.blocks.iter().for_each(|block| block.operands(|operand| named.extend(operand.reg())));
    let count = named.iter().filter(|&&reg| reg != UNNAMED).map(|reg| reg.0 + 1).max();
    function.regs.take((count.unwrap_or(0) as usize).saturating_sub(function.regs.count()));
    let insts = function.blocks.iter_mut().flat_map(|block| &mut block.insts);
    insts.filter(|inst| inst.dest == UNNAMED).for_each(|inst| inst.dest = function.regs.fresh());
}

struct Reader {
    unit: Unit,
    functions_begun: usize,
}

impl Reader {
    fn function(&mut self) -> Option<&mut Function> {
        self.unit.functions.get_mut(self.functions_begun.checked_sub(1)?)
    }

    fn line(&mut self, line: &str) -> Option<()> {
        if let Some(name) = line.strip_prefix("static ") {
            self.unit.statics.push(StaticInfo { name: name.into(), exposure: Exposure::Private });
            return Some(());
        }
        let (line, site) = line.rsplit_once(" @").unwrap_or((line, "s0"));
        let is_separator = |letter: char| letter.is_whitespace() || ",()[]:".contains(letter);
        let words: Vec<&str> = line.split(is_separator).filter(|word| !word.is_empty()).collect();
        match words[..] {
            [] => {}
            ["function", ..] => self.functions_begun += 1,
            ["observed"] => self.unit.statics.last_mut()?.exposure = Exposure::Observed,
            ["named"] => self.unit.statics.last_mut()?.exposure = Exposure::Named,
            ["preset"] => self.unit.statics.last_mut()?.exposure = Exposure::Preset,
            ["built_in"] => self.function()?.built_in = true,
            ["runs", runs] => self.function()?.runs = runs.parse().ok()?,
            ["counted", runs] => self.function()?.counted = Some(runs.parse().ok()?),
            ["registers", count] => _ = self.function()?.regs.take(count.parse().ok()?),
            [name, ref params @ ..] if line.ends_with(':') => {
                let params = params.iter().map(|word| reg(word)).collect::<Option<_>>()?;
                let id = self.function()?.add_block(Block { params, ..Block::default() });
                (numbered('b', name)? == id.0).then_some(())?;
            }
            [name, "is", ref rest @ ..] if numbered('s', name).is_some() => {
                let (site, sites) = (self.site(rest)?, &mut self.function()?.sites);
                (numbered('s', name)? as usize == sites.len()).then(|| sites.push(site))?;
            }
            [dest, "=", ref rest @ ..] => self.statement(reg(dest)?, rest, site)?,
            _ => self.statement(UNNAMED, &words, site)?,
        }
        Some(())
    }

    fn site(&self, words: &[&str]) -> Option<Site> {
        let (words, caller) = match words {
            [rest @ .., "in", caller] => (rest, Some(SiteId(numbered('s', caller)?))),
            _ => (words, None),
        };
        let span = match *words {
            [_] => None,
            [_, "at", file, bytes] => {
                let (file, (start, end)) = (FileId(file.parse().ok()?), bytes.split_once("..")?);
                Some(Span::new(file, start.parse().ok()?..end.parse().ok()?))
            }
            _ => return None,
        };
        Some(Site { function: self.function_id(words[0])?, span, caller })
    }

    fn statement(&mut self, dest: Reg, words: &[&str], site: &str) -> Option<()> {
        let site = SiteId(numbered('s', site)?);
        if let Some(exit) = self.exit(words) {
            let block = self.function()?.blocks.last_mut()?;
            (block.exit, block.exit_site) = (exit, site);
        } else {
            let op = self.op(words)?;
            self.function()?.blocks.last_mut()?.insts.push(Inst { dest, op, site });
        }
        Some(())
    }

    fn function_id(&self, name: &str) -> Option<FunctionId> {
        let named = || Some(self.unit.functions.iter().position(|it| it.name == name)? as u32);
        numbered('#', name).or_else(named).map(FunctionId)
    }

    /// Every unit has [`CURSOR`].
    fn declare_cursor(&mut self) {
        if self.unit.statics.is_empty() {
            self.unit
                .statics
                .push(StaticInfo { name: "(cursor)".into(), exposure: Exposure::Observed });
        }
    }

    fn static_id(&mut self, name: &str) -> Static {
        self.declare_cursor();
        let statics = &mut self.unit.statics;
        let named = || Some(statics.iter().position(|it| it.name == name)? as u32);
        Static(numbered('#', name).or_else(named).unwrap_or_else(|| {
            statics.push(StaticInfo { name: name.into(), exposure: Exposure::Private });
            statics.len() as u32 - 1
        }))
    }

    fn op(&mut self, words: &[&str]) -> Option<Op> {
        let address = |base, by: &str| Some(Address { base: val(base)?, offset: by.parse().ok()? });
        let access = |name: &str| match name {
            "load" | "store" => Access::Memory,
            "peek" | "poke" => Access::Unknown(Pointer::That),
            _ => Access::Unknown(Pointer::This),
        };
        Some(match *words {
            ["copy", a] => Op::Copy(val(a)?),
            ["neg", a] => Op::Unary(Unary::Neg, val(a)?),
            ["square", a] => Op::Unary(Unary::Square, val(a)?),
            ["not", a] => Op::Unary(Unary::Not, val(a)?),
            ["shl", a, by] => Op::Unary(Unary::ShiftLeft(by.parse().ok()?), val(a)?),
            ["shr", a, by, ones] => {
                let (by, ones) = (by.parse().ok()?, ones.parse().ok()?);
                Op::Unary(Unary::ShiftRight { by, ones }, val(a)?)
            }
            [name @ ("load" | "peek" | "peek_field"), base, offset] => {
                Op::Load(address(base, offset)?, access(name))
            }
            [name @ ("store" | "poke" | "poke_field"), base, offset, a] => {
                Op::Store(address(base, offset)?, access(name), val(a)?)
            }
            ["get", name] => Op::Get(self.static_id(name)),
            ["set", name, a] => Op::Set(self.static_id(name), val(a)?),
            ["call", name, ref arguments @ ..] => {
                Op::Call(self.function_id(name)?, vals(arguments)?)
            }
            ["fetch", "word"] => Op::Fetch(Packing::Word),
            ["fetch", "byte"] => Op::Fetch(Packing::Byte),
            ["delay", a] => Op::Delay(val(a)?),
            ["rare"] => Op::Hint(Hint::Rare),
            ["turns", turns] => Op::Hint(Hint::Turns(turns.parse().ok()?)),
            ["enter", name] => Op::Enter(self.function_id(name)?),
            [name, a, b] => {
                use Binary::*;
                let mut all =
                    [Add, Sub, And, Or, Mul, Div, Rem].into_iter().chain(Test::ALL.map(Compare));
                Op::Binary(all.find(|&binary| binary_name(binary) == name)?, val(a)?, val(b)?)
            }
            _ => return None,
        })
    }

    fn exit(&self, words: &[&str]) -> Option<Exit> {
        let edge = |words: &[&str]| {
            let (to, args) = words.split_first()?;
            Some(Edge { to: BlockId(numbered('b', to)?), args: vals(args)? })
        };
        Some(match *words {
            ["jump", ref target @ ..] => Exit::Jump(edge(target)?),
            ["if", name, a, b, "then", ref targets @ ..] => {
                let test = Test::ALL.into_iter().find(|&test| test_name(test) == name)?;
                let (yes, no) = targets.split_at(targets.iter().position(|&it| it == "else")?);
                Exit::Branch(test, [val(a)?, val(b)?], [edge(yes)?, edge(&no[1..])?])
            }
            ["return"] => Exit::Return(None),
            ["return", a] => Exit::Return(Some(val(a)?)),
            ["halt"] => Exit::Stop(Stop::Halt),
            ["no_return"] => Exit::Stop(Stop::NoReturn),
            ["overflow"] => Exit::Stop(Stop::Overflow),
            ["missing", name] => Exit::Stop(Stop::Missing(self.function_id(name)?)),
            ["unreachable"] => Exit::Stop(Stop::Unreachable),
            _ => return None,
        })
    }
}

fn numbered(letter: char, word: &str) -> Option<u32> {
    word.strip_prefix(letter)?.parse().ok()
}

fn reg(word: &str) -> Option<Reg> {
    numbered('v', word).map(Reg)
}

fn val(word: &str) -> Option<Val> {
    reg(word).map(Val::Reg).or_else(|| word.parse().ok().map(Val::Const))
}

fn vals(words: &[&str]) -> Option<Vec<Val>> {
    words.iter().map(|word| val(word)).collect()
}

//! Statements other than loops, runs and calls to the OS.

use crate::model::*;
use crate::subroutine::Writer;
use crate::text::number;

const DEEPEST_BLOCK: usize = 3;
/// A subroutine that is this many bytes over its plan gets only short statements.
const OVERRUN: usize = 700;

/// Writes a statement, or gives `None` before it has written anything.
type Form<'a> = fn(&mut Writer<'a>) -> Option<()>;

impl<'a> Writer<'a> {
    pub fn statement(&mut self) {
        let Taste { calls, memory, loops, runs, os_calls, faults, frees, prints, .. } =
            self.world.taste;
        let Themes { counted, sweeps, fields, booleans, idioms, refrains, .. } = self.world.themes;
        let nests = i32::from(self.may_nest());
        // Shapes are long, and one inside another is less like what a pass looks for.
        let shapes = nests * if self.depth == 0 { 10 } else { 2 };
        let forms: [(i32, Form<'a>); 23] = [
            (24, Self::assignment),
            (12, Self::update),
            (2, Self::rotation),
            (3 + 6 * memory, Self::store),
            (2 * memory, Self::redirection),
            (4 * calls, Self::call_statement),
            (5, Self::note),
            (4 * os_calls, Self::os_statement),
            (4 * faults, Self::fault),
            (2 + self.depth as i32, Self::early_return),
            (14 * nests, Self::choice),
            (3 * nests, Self::guard),
            (memory.min(1) * nests * i32::from(frees), Self::temporary_block),
            (8 * loops * nests, Self::repetition),
            (3 * runs * nests, Self::run),
            (9 * counted * shapes, Self::counted_loop),
            (9 * sweeps * shapes, Self::sweep),
            (12 * fields * shapes, Self::field_loop),
            (5 * fields, Self::relink),
            (6 * booleans * shapes, Self::boolean_statement),
            (40 * idioms, Self::idiom_statement),
            (12 * refrains * shapes, Self::refrain),
            ((2 * refrains + 6 * i32::from(prints)) * shapes, Self::literal_loop),
        ];
        let first = self.text.line_count();
        while self.dice.weighted(&forms)(self).is_none() {}
        self.text.end_part(first);
    }

    pub fn may_nest(&self) -> bool {
        self.depth < DEEPEST_BLOCK && self.text.bytes() < self.plan.bytes + OVERRUN
    }

    pub fn block(&mut self, most_statements: i32) {
        self.depth += 1;
        for _ in 0..self.dice.between(1, most_statements) {
            self.statement();
        }
        self.depth -= 1;
    }

    /// Writes a statement of one line.
    pub fn emit(&mut self, line: String) -> Option<()> {
        self.spend(2);
        self.text.line(line);
        Some(())
    }

    pub fn free_int(&self) -> Option<String> {
        self.name_of(|one| one.ty == Type::Int && !one.is_locked)
    }

    fn assignment(&mut self) -> Option<()> {
        let (target, value) = (self.free_int()?, self.expression(2));
        self.emit(format!("let {target} = {value};"))
    }

    fn update(&mut self) -> Option<()> {
        let target = if self.dice.percent(25) { self.element(0) } else { self.free_int()? };
        let change = match self.dice.below(4) {
            0 => self.dice.one_of(&[" + 1", " - 1"]).to_owned(),
            _ => self.operation(1),
        };
        self.spend(8);
        self.emit(format!("let {target} = {target}{change};"))
    }

    /// Variables that take each other's values, which in a loop make a cycle of phi nodes.
    fn rotation(&mut self) -> Option<()> {
        let [spare, first, second, third] =
            [self.free_int()?, self.free_int()?, self.free_int()?, self.free_int()?];
        self.emit(format!("let {spare} = {first}; let {first} = {second}; let {second} = {third}; let {third} = {spare};"))
    }

    pub fn store(&mut self) -> Option<()> {
        let line = match self.dice.percent(15) {
            true => format!("do Memory.poke({}, {});", self.address(1), self.expression(1)),
            false => format!("let {} = {};", self.element(1), self.expression(2)),
        };
        self.emit(line)
    }

    fn redirection(&mut self) -> Option<()> {
        let Variable { name, ty, .. } =
            self.scope[self.variable(|one| one.ty != Type::Int && !one.is_locked)?].clone();
        let value = self.pointer(ty, 1);
        self.emit(format!("let {name} = {value};"))
    }

    fn call_statement(&mut self) -> Option<()> {
        let call = self.call_giving(None, 1)?;
        self.emit(format!("do {call};"))
    }

    fn note(&mut self) -> Option<()> {
        let value = self.expression(1);
        self.spend(25);
        self.emit(format!("do Main.note({value});"))
    }

    /// A condition that seldom holds.
    pub fn rare_condition(&mut self) -> String {
        let mask = self.dice.one_of(&[3, 7, 15]);
        format!("{} & {mask} = {}", self.term(1), self.dice.between(1, mask))
    }

    pub fn fault(&mut self) -> Option<()> {
        let condition = self.rare_condition();
        let callee = self.dice.one_of(&["Sys.error", "Sys.error", "Nowhere.missing"]);
        let call = if self.dice.percent(15) {
            "Sys.halt()".to_owned()
        } else {
            format!("{callee}({})", self.term(0))
        };
        self.emit(format!("if ({condition}) {{ do {call}; }}"))
    }

    fn early_return(&mut self) -> Option<()> {
        let condition = if self.depth > 0 && self.dice.percent(40) {
            self.condition(1)
        } else {
            self.rare_condition()
        };
        let exit = self.return_statement(1);
        self.emit(format!("if ({condition}) {{ {exit} }}"))
    }

    fn choice(&mut self) -> Option<()> {
        let condition = self.condition(2);
        self.text.line(format!("if ({condition}) {{"));
        self.arm();
        if self.dice.percent(50) {
            self.text.line("} else {");
            self.arm();
        }
        self.emit("}".to_owned())
    }

    fn arm(&mut self) {
        if self.dice.percent(95) {
            self.block(2);
        }
        if self.dice.percent(if self.plan.calls_everything { 1 } else { 5 }) {
            let exit = self.return_statement(1);
            self.text.optional_line(exit);
        }
    }

    /// A block that is entered only while a variable is within bounds.
    fn guard(&mut self) -> Option<()> {
        self.scoped(|writer| {
            let (index, name) = writer.lock_local()?;
            let low =
                i32::from(writer.dice.one_of(&[0, 0, -3, writer.dice.word()])).clamp(-32767, 32000);
            let high = low + writer.dice.one_of(&[0, 3, 7, 39, 199]);
            if writer.dice.percent(70) {
                let value = writer.index(Bounds { low: low - 1, high: high + 1 }, 1);
                writer.text.optional_line(format!("let {name} = {value};"));
            }
            let [below, above, least, most] = [low - 1, high + 1, low, high].map(number);
            let (opening, closing) = match writer.dice.below(4) {
                0 => (format!("if (({name} > {below}) & ({name} < {above})) {{"), "}"),
                1 => (format!("if (~(({name} < {least}) | ({most} < {name}))) {{"), "}"),
                2 => (format!("if (({name} < {least}) | ({name} > {most})) {{}} else {{"), "}"),
                _ => (format!("if ({below} < {name}) {{ if (~({name} > {most})) {{"), "} }"),
            };
            writer.text.line(opening);
            writer.scope[index].bounds = Some(Bounds { low, high });
            writer.block(3);
            writer.emit(closing.to_owned())
        })
    }

    /// A block of the heap that is made, used and freed. The next one finds its stale words.
    fn temporary_block(&mut self) -> Option<()> {
        self.scoped(|writer| {
            let (index, name) = writer.lock_local()?;
            writer.afford(400).then_some(())?;
            let words = writer.dice.one_of(&[1, 4, 4, 8, 40]);
            writer.text.line(format!("let {name} = Array.new({words});"));
            let block = &mut writer.scope[index];
            (block.ty, block.is_borrowed) = (Type::Array(Bounds::first(words)), true);
            writer.block(3);
            writer.emit(format!("do Memory.deAlloc({name});"))
        })
    }
}

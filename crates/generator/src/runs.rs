//! Long runs of like statements with constant operands, as data is written in Jack.

use crate::model::*;
use crate::subroutine::Writer;
use crate::text::number;

/// The time of a statement in a run, but for a callee's.
const STATEMENT_TIME: i32 = 30;
/// A run ends once it is this long, so that the ROM holds the program.
const LONGEST_RUN_BYTES: usize = 1500;

/// The values that one operand takes, down the run.
struct Column(Vec<i32>);

/// A statement with `#` for the index and `$` for each constant.
struct Template {
    text: String,
    constants: Vec<Column>,
}

impl Writer<'_> {
    pub fn run(&mut self) -> Option<()> {
        let length = self.dice.one_of(&[3, 5, 8, 12, 20, 33, 70]);
        self.afford(length * STATEMENT_TIME).then_some(())?;
        let (array, bounds) = self.array(if self.dice.percent(80) { length } else { 1 });
        let indexes = self.indexes(bounds, length);
        let kinds = self.dice.one_of(&[1, 1, 1, 2, 2, 3]);
        let templates: Vec<Template> = (0..kinds).map(|_| self.template(&array, length)).collect();
        let (takes_turns, interruptions) = (self.dice.percent(40), self.dice.one_of(&[0, 0, 0, 8]));
        let end = self.text.bytes() + LONGEST_RUN_BYTES;
        for (row, &index) in indexes.0.iter().enumerate() {
            let Template { text, constants } =
                &templates[if takes_turns { row % kinds } else { self.dice.below(kinds) }];
            let line = text.replace('#', &number(index));
            let line = constants
                .iter()
                .fold(line, |line, column| line.replacen('$', &self.spelling(column.0[row]), 1));
            self.text.optional_line(line);
            if self.text.bytes() > end {
                break;
            }
            if self.dice.percent(interruptions) {
                self.block(1);
            }
        }
        Some(())
    }

    /// Negative constants are written in both of the ways that bitmap editors do.
    fn spelling(&self, value: i32) -> String {
        match value as i16 {
            value @ ..0 if self.dice.percent(15) => format!("(~{})", !value),
            value => number(value),
        }
    }

    fn template(&mut self, array: &str, length: i32) -> Template {
        let variable = self.free_int().unwrap_or_else(|| format!("{array}[#]"));
        let text = match self.dice.below(16) {
            0..=3 => format!("let {array}[#] = $;"),
            4 | 5 => format!("do Memory.poke({array} + #, $);"),
            6 => format!("do Memory.poke({array} + #, $ | Memory.peek({array} + #));"),
            7 => format!("do Memory.poke({array} + #, Memory.peek({array} + #) & $);"),
            8 => format!(
                "let {array}[#] = {array}[#] {} $;",
                self.dice.one_of(&['+', '-', '|', '&'])
            ),
            9 => format!("let {array}[#] = {variable} + $;"),
            10 => format!("let {variable} = {variable} + {array}[#] - $;"),
            _ => self.call_template(length).unwrap_or_else(|| "do Main.note($);".to_owned()),
        };
        let constants = text.matches('$').map(|_| self.constants(length)).collect();
        Template { text, constants }
    }

    fn call_template(&mut self, length: i32) -> Option<String> {
        let is_cheap = |callee: &&Signature| callee.needs.time <= self.time_left() / length;
        let callee = self.dice.any(self.world.callable.iter().filter(is_cheap))?;
        let name = self.callee_name(callee)?;
        let levels = self.reserve(callee, 1, length)?;
        let mut arguments: Vec<String> =
            callee.is_recursive.then(|| levels.to_string()).into_iter().collect();
        for &ty in &callee.parameters {
            let variable = self.name_of(|one| one.ty == ty && !one.is_borrowed);
            arguments.push(match ty {
                Type::Int => {
                    variable.filter(|_| self.dice.percent(15)).unwrap_or_else(|| "$".to_owned())
                }
                _ => variable?,
            });
        }
        Some(format!("do {name}({});", arguments.join(", ")))
    }

    fn indexes(&self, bounds: Bounds, length: i32) -> Column {
        let dice = self.dice;
        let (stride, slips) =
            (dice.one_of(&[1, 1, 1, 1, -1, 2, 32, 0]), dice.one_of(&[0, 0, 0, 10, 100]));
        let mut offset = if stride < 0 { length } else { dice.one_of(&[-stride, -stride, 3]) };
        let mut next = || {
            offset += if dice.percent(slips) { dice.between(-3, 40) } else { stride };
            bounds.low + offset.rem_euclid(bounds.count())
        };
        Column((0..length).map(|_| next()).collect())
    }

    fn constants(&self, length: i32) -> Column {
        let dice = self.dice;
        let (pattern, outliers) = (dice.below(8), dice.one_of(&[0, 0, 0, 8]));
        let palette = [dice.word(), dice.word(), 0].map(i32::from);
        let value = |row: i32| match pattern {
            _ if dice.percent(outliers) => dice.word().into(),
            0 => dice.between(0, 255),
            1 => dice.between(-128, 127),
            2 => palette[0],
            3 => dice.one_of(&palette),
            4 => palette[0] + row * palette[1],
            5 => palette[0] + dice.between(0, 256),
            6 => dice.between(-32768, 32767),
            _ => dice.word().into(),
        };
        Column((0..length).map(value).collect())
    }
}

//! Loops of many shapes, each with a known greatest number of turns.

use crate::model::*;
use crate::subroutine::Writer;
use crate::text::{number, plus};

/// A loop is given only as many turns as leave each this much time.
const TURN_TIME: i32 = 120;

pub struct Shape {
    pub start: String,
    pub condition: String,
    pub step: String,
    pub turns: i32,
    /// The counter's values, before and after the step.
    pub bounds: Option<Bounds>,
}

type Shaper<'a> = fn(&mut Writer<'a>, &str, i32) -> Option<Shape>;

impl<'a> Writer<'a> {
    pub fn repetition(&mut self) -> Option<()> {
        let most = (self.time_left() / TURN_TIME).min(self.dice.one_of(&[2, 4, 8, 8, 16, 40]));
        if most < 1 {
            return None;
        }
        let shapers: [(i32, Shaper<'a>); 5] = [
            (5, Self::counting_up),
            (8, Self::between_constants),
            (7, Self::between_variables),
            (2, Self::over_bits),
            (1, Self::while_flag),
        ];
        self.scoped(|writer| {
            let (index, counter) = writer.lock_local()?;
            if writer.dice.percent(10) {
                return writer.walk(index, &counter, most);
            }
            let shape = writer.dice.weighted(&shapers)(writer, &counter, most)?;
            writer.scope[index].bounds = shape.bounds;
            writer.write_loop(shape)
        })
    }

    fn write_loop(&mut self, Shape { start, condition, step, turns, .. }: Shape) -> Option<()> {
        self.text.line(start);
        self.repeats *= turns + 1;
        self.spend(12);
        let mut exit = None;
        let condition = match self.dice.below(14) {
            0 => format!("({condition}) & ({})", self.condition(0)),
            1 => {
                exit = Some(format!(
                    "if (~({condition}) = 0) {{}} else {{ {} }}",
                    self.return_statement(0)
                ));
                "true".to_owned()
            }
            _ => condition,
        };
        self.text.line(format!("while ({condition}) {{"));
        if let Some(exit) = exit {
            self.text.line(exit);
        }
        let (before, after) =
            self.dice.weighted(&[(14, (3, 0)), (2, (0, 3)), (3, (2, 2)), (1, (0, 0))]);
        if before > 0 {
            self.block(before);
        }
        self.text.line(step);
        if after > 0 {
            self.block(after);
        }
        self.emit("}".to_owned())
    }

    fn counting_up(&mut self, counter: &str, most: i32) -> Option<Shape> {
        let turns = self.dice.between(1, most);
        Some(Shape {
            start: format!("let {counter} = 0;"),
            condition: format!("{counter} < {turns}"),
            step: format!("let {counter} = {counter} + 1;"),
            turns,
            bounds: Some(Bounds { low: 0, high: turns }),
        })
    }

    /// Any start, step and test, wrapping too: the turns are found by running it.
    pub fn between_constants(&mut self, counter: &str, most: i32) -> Option<Shape> {
        let dice = self.dice;
        let stride = dice
            .one_of(&[1, 1, 1, 1, 2, 3, 4, 7, 32, dice.factor()])
            .wrapping_mul(dice.one_of(&[1, 1, -1]));
        let length = stride.wrapping_mul(dice.between(0, most) as i16);
        let edge = dice.one_of(&[0, 0, 1, -1, i16::MAX, i16::MIN, dice.word()]);
        let first = if dice.percent(50) { edge } else { edge.wrapping_sub(length) };
        let last = first.wrapping_add(length).wrapping_add(dice.one_of(&[0, 0, 0, 1, -1]));
        let limit = number(last);
        let (condition, holds): (String, fn(i16, i16) -> bool) = match dice.below(9) {
            0 => (format!("{counter} < {limit}"), |at, last| at < last),
            1 => (format!("{counter} > {limit}"), |at, last| at > last),
            2 => (format!("{limit} > {counter}"), |at, last| at < last),
            3 => (format!("~({counter} > {limit})"), |at, last| at <= last),
            4 => (format!("~({counter} < {limit})"), |at, last| at >= last),
            5 => (format!("~({counter} = {limit})"), |at, last| at != last),
            6 => (format!("{limit} - {counter} > 0"), |at, last| last.wrapping_sub(at) > 0),
            7 => (format!("{counter} + 1 < {limit}"), |at, last| at.wrapping_add(1) < last),
            _ => (format!("{counter} - {limit} > (-1)"), |at, last| at.wrapping_sub(last) > -1),
        };
        let values = || (0..=most).map(|turn| first.wrapping_add(stride.wrapping_mul(turn as i16)));
        let turns = values()
            .position(|at| !holds(at, last))
            .filter(|&turns| turns > 0 || dice.percent(10))?;
        let seen = || values().take(turns + 1).map(i32::from);
        Some(Shape {
            start: format!("let {counter} = {first};"),
            condition,
            step: format!("let {counter} = {};", plus(counter, stride.into())),
            turns: turns as i32,
            bounds: Some(Bounds { low: seen().min()?, high: seen().max()? }),
        })
    }

    fn between_variables(&mut self, counter: &str, most: i32) -> Option<Shape> {
        let (_, limit) = self.lock_local()?;
        let turns = (1 << (most + 1).ilog2()) - 1;
        let length = format!("({} & {turns})", self.term(1));
        let up = format!("let {counter} = {counter} + 1;");
        let down = format!("let {counter} = {counter} - 1;");
        let within = |low, high| Some(Bounds { low, high });
        let (start, condition, step, bounds) = match self.dice.below(8) {
            0 | 1 => {
                let stride = self.dice.one_of(&[1, 1, 1, 2, 3]);
                let start = format!("let {limit} = {length}; let {counter} = 0;");
                (
                    start,
                    format!("{counter} < {limit}"),
                    format!("let {counter} = {counter} + {stride};"),
                    within(0, turns + stride - 1),
                )
            }
            2 => {
                let test =
                    self.dice.one_of(&["# > 0", "~(# = 0)", "~(# < 1)"]).replace('#', counter);
                (format!("let {counter} = {length};"), test, down, within(0, turns))
            }
            3 => {
                let skip = format!(
                    "if ({}) {{ {up} }} else {{ let {counter} = {counter} + 2; }}",
                    self.plain_condition()
                );
                (
                    format!("let {limit} = {length}; let {counter} = 0;"),
                    format!("{counter} < {limit}"),
                    skip,
                    within(0, turns + 1),
                )
            }
            4 => {
                let leave = format!(
                    "if ({}) {{ let {counter} = {limit}; }} else {{ {up} }}",
                    self.plain_condition()
                );
                (
                    format!("let {limit} = {length}; let {counter} = 0;"),
                    format!("{counter} < {limit}"),
                    leave,
                    within(0, turns),
                )
            }
            5 => {
                let start = format!("let {limit} = {length}; let {counter} = 0;");
                (
                    start,
                    format!("{counter} < {limit}"),
                    format!("{up} let {limit} = {limit} - 1;"),
                    within(0, turns),
                )
            }
            // The start is any word, so the limit may wrap round.
            shape => {
                let (sign, test, step) =
                    if shape == 6 { ('+', "# < $", up) } else { ('-', "# > $", down) };
                let test = self
                    .dice
                    .one_of(&[test, test, "~(# = $)"])
                    .replace('#', counter)
                    .replace('$', &limit);
                let start = format!(
                    "let {counter} = {}; let {limit} = {counter} {sign} {length};",
                    self.expression(1)
                );
                (start, test, step, None)
            }
        };
        Some(Shape { start, condition, step, turns, bounds })
    }

    /// A condition with no call in it, which may therefore be moved into a loop.
    pub fn plain_condition(&self) -> String {
        let name = self.name_of(|one| one.ty == Type::Int).unwrap_or_else(|| "pool".to_owned());
        format!("{name} & {}", self.dice.between(1, 7))
    }

    fn over_bits(&mut self, counter: &str, most: i32) -> Option<Shape> {
        (most >= 16).then_some(())?;
        let step = match self.dice.below(4) {
            0 if self.afford(17 * 400) => {
                format!("{counter} / {}", self.dice.one_of(&[2, 2, 10, 16]))
            }
            1 => format!("{counter} & ({counter} - 1)"),
            _ => format!("{counter} + {counter}"),
        };
        let first = if self.dice.percent(40) { "1".to_owned() } else { self.expression(1) };
        Some(Shape {
            start: format!("let {counter} = {first};"),
            condition: self.dice.one_of(&["~(# = 0)", "# > 0"]).replace('#', counter),
            step: format!("let {counter} = {step};"),
            turns: 16,
            bounds: None,
        })
    }

    /// A condition that is not a boolean: only -1 goes on.
    fn while_flag(&mut self, flag: &str, most: i32) -> Option<Shape> {
        let (_, count) = self.lock_local()?;
        let turns = self.dice.between(1, most);
        let first = if self.dice.percent(70) { "true".to_owned() } else { self.expression(0) };
        Some(Shape {
            start: format!("let {count} = 0; let {flag} = {first};"),
            condition: flag.to_owned(),
            step: format!(
                "let {count} = {count} + 1; let {flag} = {count} < {turns} | {};",
                self.dice.between(0, 9)
            ),
            turns,
            bounds: None,
        })
    }

    /// A pointer that moves over an array.
    fn walk(&mut self, index: usize, pointer: &str, most: i32) -> Option<()> {
        let (_, end) = self.lock_local()?;
        let (turns, stride) = (self.dice.between(1, most), self.dice.one_of(&[1, 1, 2, 3]));
        let length = turns * stride;
        let base = self.window(Bounds::first(length + 2), 1);
        let (start, test, sign) = match self.dice.percent(70) {
            true => {
                (format!("let {pointer} = {base}; let {end} = {pointer} + {length};"), '<', '+')
            }
            false => (format!("let {end} = {base}; let {pointer} = {end} + {length};"), '>', '-'),
        };
        let condition = if self.dice.percent(60) {
            format!("{pointer} {test} {end}")
        } else {
            format!("~({pointer} = {end})")
        };
        self.scope[index].ty = Type::Array(Bounds::first(2));
        self.write_loop(Shape {
            start,
            condition,
            step: format!("let {pointer} = {pointer} {sign} {stride};"),
            turns,
            bounds: None,
        })
    }
}

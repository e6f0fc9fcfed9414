//! Expressions whose value is any word. `depth` is how much further they may nest.

use crate::model::*;
use crate::subroutine::Writer;
use crate::text::number;

pub const MULTIPLY_TIME: i32 = 300;
pub const DIVIDE_TIME: i32 = 500;
/// Longer terms are not written a second time.
const LONGEST_REPEAT: usize = 40;

#[derive(Clone, Copy)]
enum Form {
    Constant,
    Variable,
    Repeat,
    Element,
    Group,
    Unary,
    Narrowed,
    Comparison,
    Call,
    OsCall,
    Idiom,
}

impl Writer<'_> {
    /// A chain of terms, which Jack works from left to right.
    pub fn expression(&mut self, depth: usize) -> String {
        let mut chain = self.term(depth);
        let operators = if depth == 0 {
            self.dice.one_of(&[0, 0, 1])
        } else {
            self.dice.one_of(&[0, 0, 1, 1, 1, 2, 3])
        };
        for _ in 0..operators {
            chain += &self.operation(depth.saturating_sub(1));
        }
        chain
    }

    /// An operator and its right operand.
    pub fn operation(&mut self, depth: usize) -> String {
        let Taste { products, faults, .. } = self.world.taste;
        let signs = [
            (9, '+'),
            (7, '-'),
            (3, '&'),
            (2, '|'),
            (1, '<'),
            (1, '>'),
            (1, '='),
            (2 * products, '*'),
            (2 * products, '/'),
        ];
        let sign = self.dice.weighted(&signs);
        let operand = match sign {
            '*' if !self.afford(MULTIPLY_TIME) => return self.operation(depth),
            '/' if !self.afford(DIVIDE_TIME) => return self.operation(depth),
            '*' | '/' if self.dice.percent(65) => number(self.dice.factor()),
            '/' if !self.dice.percent(10 * faults) => match self.dice.below(3) {
                0 => format!(
                    "({} & {} + 1)",
                    self.term(depth),
                    self.dice.one_of(&[1, 7, 255, 32767])
                ),
                _ => format!("({} | {})", self.term(depth), number(self.dice.factor())),
            },
            _ => self.term(depth),
        };
        self.spend(1);
        format!(" {sign} {operand}")
    }

    pub fn term(&mut self, depth: usize) -> String {
        let Taste { calls, memory, os_calls, .. } = self.world.taste;
        let nested = i32::from(depth > 0);
        let form = self.dice.weighted(&[
            (12, Form::Constant),
            (30, Form::Variable),
            (5, Form::Repeat),
            (1 + (1 + 2 * nested) * memory, Form::Element),
            (6 * nested, Form::Group),
            (1 + 2 * nested, Form::Unary),
            (1 + 2 * nested, Form::Narrowed),
            (2 * nested, Form::Comparison),
            (3 * calls * nested, Form::Call),
            (2 * os_calls * nested, Form::OsCall),
            (12 * self.world.themes.idioms * nested, Form::Idiom),
        ]);
        let (inner, time, calls_written) =
            (depth.saturating_sub(1), self.needs.time, self.calls_written);
        self.spend(2);
        let term = match form {
            Form::Constant => return self.constant(),
            Form::Variable => {
                let takes_pointers = self.dice.percent(3);
                return self
                    .name_of(|one| one.ty == Type::Int || takes_pointers)
                    .unwrap_or_else(|| self.constant());
            }
            Form::Repeat => {
                let repeat = self.dice.any(self.recent.iter().rev().take(6)).cloned();
                return repeat
                    .filter(|&(_, time)| self.afford(time))
                    .map_or_else(|| self.constant(), |(term, _)| term);
            }
            Form::Element if self.dice.percent(12) => {
                format!("Memory.peek({})", self.address(inner))
            }
            Form::Element => self.element(inner),
            Form::Group => format!("({})", self.expression(inner) + &self.operation(inner)),
            Form::Unary => format!(
                "({}{})",
                self.dice.one_of(&["-", "~", "-", "~", "--", "-~", "~-"]),
                self.term(inner)
            ),
            Form::Narrowed => self.narrowed(inner),
            Form::Comparison => format!("({})", self.comparison(inner)),
            Form::Call => {
                self.call_giving(Some(Type::Int), inner).unwrap_or_else(|| self.term(inner))
            }
            Form::Idiom => self.idiom().unwrap_or_else(|| self.term(inner)),
            Form::OsCall => self.os_value(inner).unwrap_or_else(|| self.term(inner)),
        };
        if self.calls_written == calls_written && term.len() <= LONGEST_REPEAT {
            self.recent.push((term.clone(), (self.needs.time - time) / self.repeats));
        }
        term
    }

    fn constant(&self) -> String {
        match self.dice.below(30) {
            0 => self.dice.one_of(&["true", "false", "null"]).to_owned(),
            _ => number(self.dice.word()),
        }
    }

    /// A term with a range or known bits that an analysis can see, often up against an edge.
    fn narrowed(&mut self, depth: usize) -> String {
        let (term, mask) = (self.term(depth), (1 << self.dice.between(1, 15)) - 1);
        match self.dice.below(6) {
            0 | 1 => format!("({term} & {mask})"),
            2 => format!("({term} | {})", number(!mask)),
            3 => format!("({term} & {mask} + {})", number(32767 - mask + self.dice.between(-1, 1))),
            4 => format!("({term} & {mask} - {})", number(self.dice.word())),
            _ => format!("({} - ({term} & {mask}))", number(self.dice.word())),
        }
    }

    fn comparison(&mut self, depth: usize) -> String {
        let sign = self.dice.one_of(&['<', '<', '>', '>', '=']);
        if let Some(index) = self.variable(|one| one.bounds.is_some())
            && let Variable { name, bounds: Some(Bounds { low, high }), .. } = &self.scope[index]
            && self.dice.percent(40)
        {
            let edge =
                self.dice.one_of(&[*low, *high, (low + high) / 2]) + self.dice.between(-1, 1);
            return format!("{name} {sign} {}", number(edge));
        }
        let (left, right) = match self.dice.below(8) {
            0..=2 => (self.expression(depth), self.constant()),
            3 => (self.constant(), self.term(depth)),
            4 => (self.expression(depth), "0".to_owned()),
            _ => (self.term(depth), self.term(depth)),
        };
        format!("{left} {sign} {right}")
    }

    /// Most often a boolean, but not always.
    pub fn condition(&mut self, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        self.spend(4);
        if self.dice.percent(self.world.themes.booleans * if depth > 0 { 50 } else { 15 })
            && let Some(condition) = self.boolean_condition(depth)
        {
            return condition;
        }
        match self.dice.below(if depth == 0 { 8 } else { 12 }) {
            0..=5 => self.comparison(inner),
            6 => self.expression(inner),
            7 => format!("{} & {}", self.term(inner), number(1 << self.dice.between(0, 15))),
            8 => format!("~({})", self.condition(inner)),
            _ => format!(
                "({}) {} ({})",
                self.condition(inner),
                self.dice.one_of(&['&', '&', '|', '|', '=']),
                self.condition(inner)
            ),
        }
    }
}

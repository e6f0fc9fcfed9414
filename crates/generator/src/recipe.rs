//! Jack text with choices and holes, for shapes that chance would hardly ever put together.
//!
//! | Written | Becomes |
//! |---|---|
//! | `` `a ? b ? c` `` | One of them |
//! | `$T`, `$C` | A new term with no call in it; a new condition |
//! | `$K`, `$F` | A new constant; one to multiply or divide by |
//! | `$R` | A condition that seldom holds |
//! | `$X`, `$Y` | A term that is the same throughout |
//! | `$U`, `$V` | A place that takes any value, the same throughout |
//! | `$name` | What [`Recipe::with`] gave, or else a new local that no other statement can change |
//! | A line `...` | Now and then, a few statements of any kind |
//! | A line `!!!` | A fault that seldom happens, or something printed, if the program has those |
//! | A line after `- ` | One that shrinking may drop |

use crate::dice::Dice;
use crate::expressions::{DIVIDE_TIME, MULTIPLY_TIME};
use crate::model::*;
use crate::subroutine::Writer;
use crate::text::number;

pub struct Recipe {
    /// With the choices made.
    text: String,
    names: Vec<(String, String)>,
    /// Locals whose bounds hold at every `...`.
    counters: Vec<(String, Bounds)>,
}

impl Recipe {
    pub fn new(dice: &Dice, template: &str) -> Self {
        let choose = |(index, piece)| match index % 2 {
            0 => piece,
            _ => dice.any(str::split(piece, '?')).expect("a split has a part").trim_matches(' '),
        };
        let text = template.split('`').enumerate().map(choose).collect();
        Self { text, names: Vec::new(), counters: Vec::new() }
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.names.push((name.to_owned(), value.to_string()));
        self
    }

    /// Lets the statements at `...` read the local `$name`, and use it as an index.
    pub fn counting(mut self, name: &str, bounds: Option<Bounds>) -> Self {
        self.counters.extend(bounds.map(|bounds| (name.to_owned(), bounds)));
        self
    }

    pub fn has(&self, text: &str) -> bool {
        self.text.contains(text)
    }

    /// Of one pass through every line, without what fills the holes.
    pub fn time(&self) -> i32 {
        let count = |sign| self.text.matches(sign).count() as i32;
        4 * count('$') + 4 * count(';') + MULTIPLY_TIME * count('*') + DIVIDE_TIME * count('/')
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.lines().map(str::trim).filter(|line| !matches!(*line, "" | "-"))
    }
}

impl Writer<'_> {
    /// Writes the statements if there is time to run each `turns` times.
    pub fn follow(&mut self, recipe: Recipe, turns: i32) -> Option<()> {
        (recipe.time() * turns <= self.time_left()).then(|| self.follow_anyway(recipe, turns))
    }

    pub fn follow_anyway(&mut self, mut recipe: Recipe, turns: i32) {
        self.scoped(|writer| {
            writer.repeats *= turns.max(1);
            writer.spend(recipe.time());
            for line in recipe.lines().map(str::to_owned).collect::<Vec<_>>() {
                match line.as_str() {
                    "..." => writer.filler(&mut recipe),
                    "!!!" => writer.event(),
                    _ => {
                        let filled = writer.fill(line.trim_start_matches("- "), &mut recipe);
                        match line.starts_with("- ") {
                            true => writer.text.optional_line(filled),
                            false => writer.text.line(filled),
                        }
                    }
                }
            }
        })
    }

    /// A recipe for an expression, if there is time for it.
    pub fn phrase(&mut self, mut recipe: Recipe) -> Option<String> {
        self.afford(recipe.time()).then(|| self.fill(&recipe.text.clone(), &mut recipe))
    }

    fn filler(&mut self, recipe: &mut Recipe) {
        if self.dice.percent(65) || self.time_left() < 60 || !self.may_nest() {
            return;
        }
        self.scoped(|writer| {
            for (name, bounds) in recipe.counters.clone() {
                let local = Variable::new(writer.hole(&name, recipe), Type::Int, Home::Frame);
                writer.scope.push(Variable { bounds: Some(bounds), ..local.locked() });
            }
            writer.block(2);
        })
    }

    fn event(&mut self) {
        let first = self.text.line_count();
        if self.world.taste.faults > 0 && self.dice.percent(60) {
            self.fault();
        } else if let Some(call) = self.output_call() {
            self.emit(format!("do {call};"));
        }
        self.text.end_part(first);
    }

    fn fill(&mut self, line: &str, recipe: &mut Recipe) -> String {
        let mut pieces = line.split('$');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let end = piece.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(piece.len());
            filled += &self.hole(&piece[..end], recipe);
            filled += &piece[end..];
        }
        filled
    }

    fn hole(&mut self, name: &str, recipe: &mut Recipe) -> String {
        if let Some((_, value)) = recipe.names.iter().find(|(own, _)| own == name) {
            return value.clone();
        }
        let value = match name {
            "T" => return self.term(0),
            "C" => return format!("({})", self.condition(0)),
            "K" => return number(self.dice.word()),
            "F" => return number(self.dice.factor()),
            "R" => return format!("({})", self.rare_condition()),
            "X" | "Y" => match self.name_of(|one| one.ty == Type::Int) {
                Some(name) if self.dice.percent(75) => name,
                _ => self.term(0),
            },
            "U" | "V" => {
                self.free_int().filter(|_| self.dice.percent(90)).unwrap_or_else(|| self.element(0))
            }
            _ => self.new_local(),
        };
        recipe.names.push((name.to_owned(), value.clone()));
        value
    }

    /// An expression within the bounds that is seldom known at build time.
    pub fn unknown(&mut self, Bounds { low, high }: Bounds) -> String {
        let template = match self.dice.below(6) {
            // No key has these bits, but the compiler cannot know that.
            0 | 1 => "(Keyboard.keyPressed() & (-256) + $some)",
            2 => "(Keyboard.keyPressed() & $mask + $low)",
            3 => "Math.min(Math.max($X, $low), $high)",
            _ => "($X & $mask + $low)",
        };
        let mut recipe = Recipe::new(self.dice, template)
            .with("some", number(self.dice.one_of(&[high, self.dice.between(low, high)])))
            .with("mask", (1 << (high - low + 1).ilog2()) - 1)
            .with("low", number(low))
            .with("high", number(high));
        self.spend(30);
        self.fill(template, &mut recipe)
    }
}

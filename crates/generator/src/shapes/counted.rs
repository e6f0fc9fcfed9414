//! Loops with a constant count and a short body, which may be unrolled.

use crate::loops::Shape;
use crate::model::*;
use crate::recipe::Recipe;
use crate::subroutine::Writer;
use crate::text::{number, plus};

const TURN_TIME: i32 = 60;

/// `$mask` is doubled on each turn, and `$mid` is a value that the counter takes.
const TURNS: [&str; 12] = [
    "- let $V = $V + `$i ? $V + $i ? $T ? 1`;",
    "- let $V = $V + $V + `$T ? $i ? $V + $K`;",
    "- if ($i `= ? < ? >` $mid) { let $V = $V `+ ? - ? |` $T; }",
    "- if ($i & `1 ? 1 ? 3` = 0) { let $V = $V + $i; } else { let $U = $U - $V; }",
    "- if (~($X & $mask = 0)) { let $V = $V `+ $Y ? | $mask ? + $i`; }",
    "- if ($V < 0) { let $V = $V + $V `| 1 ? + $K`; } else { let $V = $V + $V; }",
    "- let pool[$i & `7 ? 255`] = `$i ? $mask ? $V ? 0`;",
    "- let $V = $V + pool[$i & `7 ? 255`];",
    "- let $spare = $U; let $U = $V; let $V = $spare + $V;",
    "- if (`$i = $mid ? $R ? ($i > $mid) & $C`) { do Main.note($i); $exit }",
    "- do Main.note(`$i ? $call ? $call`);",
    "- let $V = $V + `$call ? $call ? Keyboard.keyPressed()`;",
];

const NEIGHBOURS: &str = "
    let $dy = -1;
    while (`$dy < 2 ? ~($dy > 1)`) {
        let $dx = `-1 ? -1 ? -1 ? $dy`;
        while ($dx < `2 ? 2 ? 2 ? ($dy + 1)`) {
            if (`~(($dx = 0) & ($dy = 0)) ? ~($dx = $dy) ? $dx | $dy ? ($X + $dx) > (-1)`) {
                - let $V = $V + `$V + $dx - $dy ? pool[$dy + $dy + $dy + $dx + 4] ? ($Y < $dx)`;
                ...
            }
            let $dx = $dx + 1;
        }
        let $dy = $dy + 1;
    }
    - `do Main.note($V); ? do Main.note($dx + $dy + $V);`";

impl Writer<'_> {
    pub fn counted_loop(&mut self) -> Option<()> {
        let dice = self.dice;
        if dice.percent(12) {
            let around = Some(Bounds { low: -1, high: 1 });
            let recipe = Recipe::new(dice, NEIGHBOURS);
            return self.follow(recipe.counting("dx", around).counting("dy", around), 9);
        }
        let wish = dice.one_of(&[3, 4, 8, 8, 16, 16, 17, 33, 40, 40, 130, 400]);
        let most = wish.min(self.time_left() / TURN_TIME);
        (most >= 3).then_some(())?;
        let counter = self.new_local();
        let Shape { start, condition, step, turns, bounds } = match dice.below(10) {
            0..=3 => self.plain_count(&counter, most),
            4..=6 => self.between_constants(&counter, most)?,
            7 => self.count_to_an_edge(&counter, most),
            _ => self.upset_count(&counter, most),
        };
        let body: Vec<&str> =
            (0..dice.one_of(&[1, 1, 2, 2, 3])).map(|_| dice.one_of(&TURNS)).collect();
        let body = body.join("\n");
        let [first_mask, next_mask] = match body.contains("$mask") {
            true => ["let $mask = `1 ? 1 ? 1 ? 3 ? $T`;", "- let $mask = $mask + $mask;"],
            false => ["", ""],
        };
        let turn = [&body, "...", next_mask, "$step"].join("\n");
        let after = "`- do Main.note($i); ? - do Main.note($V); ? `";
        let template = [first_mask, "$start", "while ($test) {", &turn, "}", after].join("\n");
        let middle = bounds.map_or(0, |Bounds { low, high }| dice.between(low, high));
        let mut recipe = Recipe::new(dice, &template)
            .with("i", &counter)
            .with("start", start)
            .with("test", condition)
            .with("step", step)
            .with("mid", number(middle))
            .counting("i", bounds);
        if recipe.has("$exit") {
            recipe = recipe.with("exit", self.return_statement(0));
        }
        if recipe.has("$call") {
            recipe = recipe.with("call", self.call_in_loop(&counter, turns));
        }
        self.follow_anyway(recipe, turns + 1);
        Some(())
    }

    fn call_in_loop(&mut self, counter: &str, turns: i32) -> String {
        self.scoped(|writer| {
            // The body may have it three times.
            writer.repeats *= 3 * (turns + 1);
            writer.scope.push(Variable::new(counter, Type::Int, Home::Frame).locked());
            writer.call_giving(None, 0).unwrap_or_else(|| format!("Math.abs({counter})"))
        })
    }

    fn plain_count(&self, counter: &str, most: i32) -> Shape {
        let turns = self.dice.one_of(&[most, self.dice.between(0, most)]);
        let (first, test, stride) = match self.dice.below(8) {
            0 => (turns, "# > 0".to_owned(), -1),
            1 => (1, format!("~(# > {turns})"), 1),
            2 => (0, format!("~(# = {turns})"), 1),
            3 => (0, format!("(# < {turns}) & (# < {})", self.dice.between(0, most)), 1),
            _ => (0, format!("# < {turns}"), 1),
        };
        Shape {
            start: format!("let {counter} = {first};"),
            condition: test.replace('#', counter),
            step: format!("let {counter} = {};", plus(counter, stride)),
            turns,
            bounds: Some(Bounds { low: 0, high: turns + 1 }),
        }
    }

    /// The last value is 32767 or -32768, or the counter wraps round there.
    fn count_to_an_edge(&self, counter: &str, most: i32) -> Shape {
        let turns = self.dice.between(1, most);
        let (last, test, stride) = self.dice.one_of(&[
            (32767, "# < 32767", 1),
            (32767, "~(# > 32766)", 1),
            (32768, "# > 0", 1),
            (32769, "~(# = (-32767))", 1),
            (32768, "(# > 0) & (# < 32767)", 3),
            (-32768, "# > (-32767 - 1)", -1),
            (-32769, "# < 0", -1),
            (-32769, "# < 0", -32),
        ]);
        Shape {
            start: format!("let {counter} = {};", number(last - stride * turns)),
            condition: test.replace('#', counter),
            step: format!("let {counter} = {};", plus(counter, stride)),
            turns,
            bounds: None,
        }
    }

    /// It looks counted, but is not.
    fn upset_count(&mut self, counter: &str, most: i32) -> Shape {
        let turns = self.dice.between(1, most);
        let (stride, other) = (self.new_local(), self.plain_condition());
        let (test, step) = self.dice.one_of(&[
            ("", "let # = # + $;"),
            ("", "let # = # + $; let $ = 4 - $;"),
            ("", "if (@ = 0) { let # = # + 1; } let # = # + 1;"),
            ("", "if (# = 2) { let # = # + $; } let # = # + 1;"),
            ("", "let # = # + # + 1;"),
            (" & (~(@ = 1))", "let # = # + 1;"),
        ]);
        let fill =
            |text: &str| text.replace('#', counter).replace('$', &stride).replace('@', &other);
        let first_stride = self.unknown(Bounds { low: 1, high: 3 });
        Shape {
            start: format!("let {stride} = {first_stride}; let {counter} = 0;"),
            condition: format!("({counter} < {turns}){}", fill(test)),
            step: fill(step),
            turns,
            bounds: Some(Bounds::first(turns)),
        }
    }
}

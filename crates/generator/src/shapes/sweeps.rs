//! Loops over arrays, up to a bound that is not known at build time.

use crate::model::*;
use crate::pointers::ending_on_keyboard;
use crate::recipe::Recipe;
use crate::subroutine::Writer;
use crate::text::plus;

/// Each gives `$i` values from 0 to `$n`.
const COUNTS: [(&str, &str); 7] = [
    ("let $i = 0;\nwhile ($i < $n) {", "let $i = $i + 1;"),
    ("let $i = 0;\nwhile (`$i < $n ? $n > $i ? $i < ($n - 1)`) {", "let $i = $i + 1;"),
    ("let $i = `0 ? 1`;\nwhile (~($i > $n)) {", "let $i = $i + 1;"),
    ("let $i = `0 ? 1`;\nwhile ($i < $n) {", "let $i = $i + `1 ? 2 ? 3`;"),
    ("let $i = $n - 1;\nwhile (`$i > (-1) ? ~($i < 0) ? $i > 0`) {", "let $i = $i - 1;"),
    ("let $i = $n;\nwhile ($i > 0) {\nlet $i = $i - 1;", ""),
    ("let $i = 0;\nwhile (($i < $n) & `(~($a[$i] = $X)) ? $C`) {", "let $i = $i + 1;"),
];

/// Index -1 is only read: it is the word before the block.
const TURNS: [&str; 13] = [
    "- let $a[$i] = $b[$i];",
    "- let $a[`$i ? $i + 1 ? $n - $i ? $base + $i`] = $b[`$i ? $i + 1 ? $i - 1 ? $n - $i`];",
    "- let $a[`$i ? $i ? $base + $i`] = `0 ? -1 ? $K ? $X ? $i`;",
    "- let $V = $V + `$a[$i] ? $V + $a[$i] ? $a[$base + $i] - $b[$i]`;",
    "- let $c[$i] = $a[$i] `+ ? - ? & ? |` $b[`$i ? $i + 1`];",
    "- let $a[$i] = $a[$i] + `$a[$i - 1] ? $a[$i + 1] ? 1 ? $b[0]`;",
    "- if ($a[$i] `= ? > ? <` $X) { `let $V = $i; ? do Main.note($i); $exit` }",
    "- if ($a[$i] `> ? <` $V) { let $V = $a[$i]; }",
    "- let $t = $a[$i]; let $a[$i] = $b[$n - $i]; let $b[$n - $i] = $t;",
    "- if ($a[$i] > $a[$i + 1]) { let $t = $a[$i]; let $a[$i] = $a[$i + 1]; let $a[$i + 1] = $t; }",
    "- let `$a[$i * $by] = $b[$i] ? $V = $V + $a[$by * $i] ? $a[$i + $i] = $i`;",
    "- do Memory.poke($a + $i, Memory.peek($b + $i) `+ 1 ? `);",
    "- if ($base `> ? <` 1) { let $V = $V + $b[$base + $base]; } \
        else { let $V = $V - $b[$base + $base]; } let $a[$i] = $i;",
];

/// Loops that step in their own way, with how many times `$n` turns they may take.
const WHOLE_LOOPS: [(&str, i32); 6] = [
    (
        "let $i = 0; let $k = `-$n ? -$n ? $n ? 32766 - $base`; let $more = true;
        while ($more) {
            - let $a[$i] = `$X ? $i`;
            let $i = $i + 1; let $k = $k + 1; let $more = $k < 0;
        }
        - do Main.note($k);",
        1,
    ),
    (
        "let $i = 0; let $j = 0; let $k = 0;
        while (($i < $n) & ($j < `$n ? $base`)) {
            if ($a[$i] `< ? >` $b[$j]) {
                let $c[$k] = $a[$i]; let $i = $i + 1;
            } else {
                let $c[$k] = $b[$j]; let $j = $j + 1;
            }
            let $k = $k + 1;
        }
        - while ($i < $n) { let $c[$k] = $a[$i]; let $i = $i + 1; let $k = $k + 1; }
        - do Main.note($k);",
        2,
    ),
    (
        "let $i = 1;
        while ($i < $n) {
            let $x = $a[$i]; let $j = $i;
            while (($j > 0) & ($a[$j - 1] `> ? > ? <` $x)) {
                - let $a[$j] = $a[$j - 1];
                let $j = $j - 1;
            }
            - let $a[$j] = $x;
            let $i = $i + 1;
        }",
        3,
    ),
    (
        "let $i = 0; let $j = $n - 1;
        while ($i < $j) {
            - let $t = $a[$i]; let $a[$i] = $a[$j]; let $a[$j] = $t;
            ...
            let $i = $i + 1; let $j = $j - 1;
        }
        - do Main.note($j);",
        1,
    ),
    (
        "let $i = 0; let $k = 0;
        while ($i < $n) {
            - if ($a[$i] `> $X ? & 1 = 0`) { let $b[$k] = $a[$i]; let $k = $k + 1; }
            ...
            let $i = $i + 1;
        }
        - do Main.note($k);",
        1,
    ),
    (
        "let $i = 0;
        while ($i < $n) {
            let $j = `0 ? $i ? $i + 1`;
            while ($j < `$n ? $base`) {
                - let `$V = $V + $a[$i + $j] ? $a[$i + $j] = $b[$j] ? $a[$i] = $a[$i] + $b[$j]`;
                let $j = $j + 1;
            }
            let $i = $i + 1;
        }",
        4,
    ),
];

/// Only small values are stored, as any store may land on the bound. If the bound is the
/// keyboard, it is still less than the pool's size.
const MOVING_BOUND: &str = "
    let $bound = $size;
    let $i = 0;
    while ($i < $bound) {
        - let `pool[$i] = $i & 7 ? pool[$i] = 3 ? $t = $t + pool[$i]`;
        - if (`$i = 2 ? $i & 3 = 1 ? $i > 0`) { $change }
        let $i = $i + 1;
    }
    - do Main.note($i + $t);";

/// The last word is the keyboard, which gives each read its own key.
const ONTO_KEYBOARD: &str = "
    let $a = $start; let $n = `$count ? Keyboard.keyPressed() & (-256) + $count`; let $i = 0;
    while ($i < $n) {
        - let `$V = $V + $a[$i] ? pool[$i] = $a[$i] ? $a[$i] = $X ? $t = $a[$i]`;
        - `let $V = $V + $a[$i] - $a[$i]; ? let $a[$i] = $i; let $U = $a[$i]; ? \
            let $a[$i] = ~$a[$i]; ? \
            let $a[$i] = 0; let $t = $a[$i] - $a[$n - 1]; let $a[$i] = $t; let $V = $V + $t;`
        let $i = $i + 1;
    }
    - do Main.note($V);";

impl Writer<'_> {
    pub fn sweep(&mut self) -> Option<()> {
        let dice = self.dice;
        let most = dice.one_of(&[5, 5, 9, 13, 20, 33]).min(self.time_left() / 150);
        (most >= 3).then_some(())?;
        if dice.percent(15) {
            return self.sweep_to_moving_bound(most);
        }
        if dice.percent(4 * self.world.taste.devices.min(3)) {
            return self.sweep_onto_keyboard(most);
        }
        let (template, rounds) = match dice.percent(30) {
            true => {
                let (template, rounds) = dice.one_of(&WHOLE_LOOPS);
                (template.to_owned(), rounds)
            }
            false => {
                let (opening, step) = dice.one_of(&COUNTS);
                let second = if dice.percent(30) { dice.one_of(&TURNS) } else { "" };
                let after = "`- do Main.note($i); ? - do Main.note($V); ? `";
                ([opening, dice.one_of(&TURNS), second, "...", step, "}", after].join("\n"), 1)
            }
        };
        let by = dice.between(2, 5);
        let mut recipe = Recipe::new(dice, &template).with("by", by);
        (recipe.time() * most * rounds <= 2 * self.time_left()).then_some(())?;
        let reach = match () {
            _ if recipe.has("$by") => by * most + 4,
            _ if rounds > 1 || recipe.has("$i + $i") => 2 * most + 4,
            _ if recipe.has("$base") => most + 4,
            _ => most + 2,
        };
        let mut first = None;
        for name in ["a", "b", "c"] {
            if recipe.has(&format!("${name}[")) || recipe.has(&format!("${name} ")) {
                let array = self.swept_array(reach, first.as_deref());
                recipe = recipe.with(name, &array);
                first.get_or_insert(array);
            }
        }
        let least = dice.one_of(&[-2, 0, 0, 2]);
        for (name, low, high) in [("n", least, most), ("base", 0, 3)] {
            if recipe.has(&format!("${name}")) {
                let value = self.unknown(Bounds { low, high });
                recipe = recipe.with(name, self.local_holding(&value));
            }
        }
        if recipe.has("$exit") {
            recipe = recipe.with("exit", self.return_statement(0));
        }
        self.follow_anyway(recipe.counting("i", Some(Bounds::first(most + 1))), most * rounds);
        Some(())
    }

    /// A variable with `reach` safe words, and two more if it is the first, for others to overlap.
    fn swept_array(&mut self, reach: i32, first: Option<&str>) -> String {
        let words = reach + if first.is_none() { 2 } else { 0 };
        let covers = |one: &Variable| {
            self.world.indexes(one.ty).is_some_and(|own| own.low <= 0 && own.high >= words - 1)
        };
        let value = match (self.dice.below(10), first) {
            (0..=2, Some(first)) => plus(first, self.dice.between(0, 2)),
            (3..=5, _) => return self.name_of(covers).expect("the pool is large enough"),
            (6 | 7, _) if self.afford(10 * words + 100) => format!("Array.new({words})"),
            _ => self.window(Bounds::first(words), 0),
        };
        self.local_holding(&value)
    }

    fn sweep_onto_keyboard(&mut self, most: i32) -> Option<()> {
        let count = self.dice.between(1, most);
        let overrun = if self.dice.percent(30 * self.world.taste.faults) { 2 } else { 0 };
        let recipe = Recipe::new(self.dice, ONTO_KEYBOARD).with("start", ending_on_keyboard(count));
        self.follow(recipe.with("count", count + overrun), most)
    }

    fn sweep_to_moving_bound(&mut self, most: i32) -> Option<()> {
        let class = &self.world.classes[self.plan.signature.class];
        let has_fields = self.plan.signature.kind != Kind::Function && class.words > 0;
        let (bound, change) = if has_fields && self.dice.percent(80) {
            let (field, alias) =
                (self.dice.between(0, class.words - 1), self.local_holding("this"));
            let change = match self.dice.below(3) {
                0 => format!("do Memory.poke(this + {field}, 2);"),
                1 => format!("let {alias}[{}] = 4;", self.dice.between(0, class.words - 1)),
                _ => format!("let {alias}[{field}] = {alias}[{field}] - 1 & 15;"),
            };
            (format!("f{field}"), change)
        } else if self.dice.percent(50) {
            ("limit".to_owned(), format!("do {}.lowerLimit();", class.name))
        } else {
            let (array, bounds) = self.array(1);
            let alias = self.local_holding(&plus(&array, bounds.low));
            (format!("{array}[{}]", bounds.low), format!("let {alias}[0] = 5;"))
        };
        let size = self.unknown(Bounds { low: -1, high: most });
        let recipe = Recipe::new(self.dice, MOVING_BOUND);
        self.follow_anyway(
            recipe.with("bound", bound).with("size", size).with("change", change),
            most,
        );
        Some(())
    }
}

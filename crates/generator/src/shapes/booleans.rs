//! Truth values that are returned, kept and compared, and branches that one value decides.

use crate::dice::Dice;
use crate::model::*;
use crate::outline::Outline;
use crate::recipe::Recipe;
use crate::subroutine::Writer;
use crate::text::number;

const PREDICATES: [&str; 8] = [
    "return `x < y ? x > y ? x = y ? ~(x < y) ? (x - y) < 0 ? x = $T`;",
    "return (x `< ? > ? =` $K) `& ? | ? =` (y `< ? > ? =` $T);",
    "if (x `< ? > ? =` y) { return true; }\nreturn false;",
    "if ($C) { return false; } else { return `true ? true ? 1 ? x`; }",
    "- if ((x < 0) | (y < 0) | (x > `511 ? $T`)) { return false; }
    return `pool[x & 7] ? y < 256 ? ~(x & y = 0)`;",
    "- if (x = $K) { return true; }
    - if ($C) { return `false ? y > x ? 2 ? y`; }
    ...
    return $C;",
    "let $result = `false ? true`;
    - if (x > y) { let $result = `true ? ~$result ? $C`; }
    return $result;",
    "let $i = 0;
    while ($i < (y & 3)) {
        - if (pool[$i] `= ? < ? >` x) { return true; }
        let $i = $i + 1;
    }
    return false;",
];

const CONDITIONS: [&str; 6] = [
    "$C = $C",
    "~($C = `true ? false ? $C ? 1`)",
    "`$X ? ~$X ? $X & 1 ? -$C ? $C + $C ? $C & $X ? $C | 1`",
    "$X `< ? >` `$Y ? $Y ? (-$Y) ? (~$X)`",
    "`$X ? ($X - $Y) ? (-$X)` `< ? > ? =` `32767 ? (-32767) ? (-32767 - 1) ? 32766 ? 0`",
    "(`$X | (-32767 - 1) ? $X & 32767 ? $X | 32767`) `< ? >` `$Y ? ($Y & 32767) ? ($Y | 32767)`",
];

/// With the most turns that each takes.
const STATEMENTS: [(&str, i32); 5] = [
    (
        "let $running = true; let $i = 0;
        while (`$running ? $running = true ? ~($running = false) ? $running & ($i < 5)`) {
            ...
            let $i = $i + 1;
            - if ($C) { let $running = `false ? false ? $C ? $i & 1`; }
            if ($i > `2 ? 6`) { let $running = false; }
            - let $V = $V + $i;
        }",
        7,
    ),
    (
        "let $done = false; let $i = $X & 7;
        while (~$done) {
            if (`$i = 0 ? $i < 1 ? ($i < 1) | $R`) { let $done = `true ? true ? 1`; } else {
                - let $V = $V + $V + $i;
                ...
                let $i = $i - 1;
            }
        }
        - do Main.note($done);",
        8,
    ),
    (
        "let $flag = `$C ? $test ? $T`; let $i = 0; let $n = `4 ? $X & 7`;
        while ($i < $n) {
            if (`$flag ? ~$flag ? $flag = 0`) {
                - let $V = $V + $i;
                ...
            } else {
                - let $U = $U + $U + 1;
            }
            - `? ? ? let $flag = ~$flag; ? if ($i = 2) { let $flag = $C; }`
            let $i = $i + 1;
        }",
        7,
    ),
    (
        "let $i = 0; let $n = `5 ? $X & 7`;
        while ($i < $n) {
            - if ($U `> $K ? = 0 ? < $Y ? & 1`) { let $V = $V + $i; } else { let pool[$i] = $V; }
            ...
            let $i = $i + 1;
        }",
        7,
    ),
    (
        "let $p = $test; let $q = `$C ? $test ? $T`;
        ...
        - if (`$p = $q ? ~($p = $q) ? $p & (~$q) ? $p | $q`) { let $V = $V + 1; }
        - `do Main.note($p); ? if ($p) { let $U = $q; } ? let $V = $V - $q;`",
        1,
    ),
];

pub fn predicate(dice: &Dice) -> Outline {
    let (parameters, body) = (vec![("x", Type::Int), ("y", Type::Int)], dice.one_of(&PREDICATES));
    Outline::plain(
        parameters,
        Some(Type::Boolean),
        body,
        if body.contains("while") { 3 } else { 1 },
    )
}

impl Writer<'_> {
    pub fn boolean_condition(&mut self, depth: usize) -> Option<String> {
        if depth > 0
            && self.dice.percent(60)
            && let Some(call) = self.call_giving(Some(Type::Boolean), 0)
        {
            return Some(call);
        }
        self.phrase(Recipe::new(self.dice, self.dice.one_of(&CONDITIONS)))
    }

    pub fn boolean_statement(&mut self) -> Option<()> {
        if self.dice.percent(30) {
            return self.dispatch();
        }
        let (template, turns) = self.dice.one_of(&STATEMENTS);
        let mut recipe = Recipe::new(self.dice, template);
        if recipe.has("$test") {
            let test = self.scoped(|writer| {
                writer.repeats *= 2;
                writer.condition(1)
            });
            recipe = recipe.with("test", test);
        }
        self.follow(recipe, turns)
    }

    /// A chain of `if (op = k)`, for values of `op` in the chain and on both sides of it.
    fn dispatch(&mut self) -> Option<()> {
        let dice = self.dice;
        let (cases, is_nested) = (dice.one_of(&[3, 4, 5, 6, 9]), dice.percent(70));
        let first = dice.one_of(&[0, 0, 0, 1, -2, 130, 32764, -32768]);
        let (stride, slips) = (dice.one_of(&[1, 1, 1, 1, -1, 2]), dice.one_of(&[0, 0, 25]));
        let turns = if self.time_left() > 250 * cases { cases + 2 } else { 1 };
        let mut template = format!("let $i = 0;\nwhile ($i < {turns}) {{\n");
        template +=
            "let $op = `$i - 1 ? $i - 1 ? pool[$i] & 7 ? $X + $i & 15 ? $X + $i` + $first;\n";
        for case in 0..cases {
            let slip = if dice.percent(slips) { dice.between(-3, 9) } else { 0 };
            let value = number(first + case * stride + slip);
            let test = if dice.percent(slips) { "`$op > ? $op < ? $Y =`" } else { "$op =" };
            let action = match dice.percent(10) {
                true => "let $op = $op + 1;",
                false => "let `$V = $V + $K ? $U = $T ? $V = $V - $op ? pool[$i] = $V`;",
            };
            let end = if is_nested { "} else {" } else { "}" };
            template += &format!("if ({test} {value}) {{\n- {action}\n{end}\n");
        }
        template += "...\n";
        template += &"}\n".repeat(if is_nested { cases as usize } else { 0 });
        template += "let $i = $i + 1;\n}\n- do Main.note($V);";
        (self.time_left() > 100).then_some(())?;
        self.follow_anyway(Recipe::new(dice, &template).with("first", number(first)), turns);
        Some(())
    }
}

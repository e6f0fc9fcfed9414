//! How people write what Jack has no operator for. The last choices in each are near misses.

use crate::recipe::Recipe;
use crate::subroutine::Writer;
use crate::text::number;

/// `$power` is a power of two, `$mask` is one less, and `$y` is not zero.
const TERMS: [&str; 14] = [
    "($X | $Y) & (~(`$X & $Y ? $Y & $X ? $X & $Y ? $X & $T ? $X | $Y`))",
    "(~($X & $Y)) `& ? & ? |` ($Y | $X)",
    "($X & (~$Y)) `| ? | ? + ? &` (`~$X & $Y ? $Y & (~$X) ? ~$X & $T ? ~$Y & $X`)",
    "($X | $Y) - ($X & `$Y ? $Y ? $K`)",
    "(`$X ? $X ? (-$X) ? ($X & 32767) ? ($X | (-256))` / $power) & `1 ? 1 ? 3 ? 15 ? 255 ? $K`",
    "($X / `$power ? $F`) & `1 ? $mask` = `0 ? 1`",
    "$X - (`($X / $y) * $y ? $y * ($X / $y) ? ($X / $y) * $y ? ($Y / $y) * $y ? ($X / $y) * $F`)",
    "$X - (($X / $power) * `$power ? $power ? $mask`)",
    "`$X * $X ? $X * $X ? ($X - $Y) * ($X - $Y) ? ($X & 127) * ($X & 127) ? $X * (-$X)`",
    "($X < `0 ? 0 ? 0 ? 1`) | (`$X ? $X ? $X ? $Y` > `511 ? 255 ? $mask ? $power ? $K ? $T`)",
    "($X > (-1)) & ($X < `512 ? $power ? $mask ? $Y`)",
    "$X + $X + $X `+ $X + $X ? + $X + $X + $K ? + $X ? - $X + $Y ? + $Y + $X`",
    "Math.abs(`$X ? $X - $Y ? -$X ? $X | (-32767 - 1)`) `? ? < 0 ? > $K`",
    "`Math.min ? Math.max`(`$X ? Math.max($X, $K) ? Math.min($X, $T) ? Math.abs($X)`, $Y)",
];

const STATEMENTS: [&str; 7] = [
    "let $t = $U; let $U = $V; let $V = `$t ? $t ? $t ? $U`; `? do Main.note($t);`",
    "let $V = $V `+ ? + ? -` `1 ? $K ? $X`;
    if (`$V ? $V ? $V ? $U` `< 0 ? = 0 ? > 0 ? > $K ? = $Y`) { let `$V = 0 ? $U = -$U`; }",
    "let $x = $T; let $d = $T;
    if (`~($d = 0) ? $d > 0 ? $d < 0`) {
        let $q = $x / $d; `? ? let $x = $x + 1;`
        - let $V = $x - (`$q * $d ? $d * $q ? ($x / $d) * $d`);
        - `let $U = $q; ? `
    }",
    "if ($V < 0) { let $V = `-$V ? 0 - $V ? ~$V`; }",
    "if ($X `< ? >` $Y) { let $V = $X; } else { let $V = `$Y ? $Y ? $X + 1`; }",
    "if (($X < 0) | ($X > $mask) `? | ($Y < 0) | ($Y > 255)`) { let $V = $V + 1; }",
    "let $V = $V + $V + $V + $V + $V + $K;",
];

impl Writer<'_> {
    pub fn idiom(&mut self) -> Option<String> {
        let mut recipe = self.idiom_recipe(&TERMS);
        if recipe.has("$y") {
            let divisor = match self.dice.below(3) {
                0 => number(self.dice.factor()),
                1 => format!("({} & 15 + 1)", self.term(0)),
                _ => format!("({} | 1)", self.term(0)),
            };
            recipe = recipe.with("y", divisor);
        }
        self.phrase(recipe).map(|text| format!("({text})"))
    }

    pub fn idiom_statement(&mut self) -> Option<()> {
        if self.dice.percent(50) {
            let value = self.idiom()?;
            self.spend(25);
            return self.emit(format!("do Main.note({value});"));
        }
        self.follow(self.idiom_recipe(&STATEMENTS), 1)
    }

    fn idiom_recipe(&self, templates: &[&str]) -> Recipe {
        let power = 1 << self.dice.one_of(&[3, 4, self.dice.between(1, 14)]);
        Recipe::new(self.dice, self.dice.one_of(templates))
            .with("power", power)
            .with("mask", power - 1)
    }
}

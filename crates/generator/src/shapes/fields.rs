//! Loops that keep several fields busy, and stores that reach a field by another way.

use crate::model::*;
use crate::recipe::Recipe;
use crate::subroutine::Writer;
use crate::text::number;

const UPDATES: [&str; 8] = [
    "- let $f = $f + `$g ? 1 ? $K ? $i`;",
    "- let $g = $g `+ ? - ? | ? &` $h; let $h = $h `+ 1 ? - 1 ? + $f`;",
    "- let $f = $f + $g; if ($f `< 0 ? > $K ? = $h`) { let $g = -$g; `let $f = 0; ? `}",
    "- if ($h `< ? >` $g) { let $h = $g; } else { let $f = $f - 1; }",
    "- let $t = $f; let $f = $g; let $g = `$t ? $t + $g`;",
    "- let $word = `$f ? $i ? $h + 1`;",
    "- let $h = $h + $word;",
    "- `let $alias[$at] = $g + $i; ? do Memory.poke(this + ($at), $i); ? \
        let $f = $f + $alias[$at];`",
];

impl Writer<'_> {
    pub fn field_loop(&mut self) -> Option<()> {
        let (dice, Signature { class, kind, .. }) = (self.dice, self.plan.signature);
        let words = self.world.classes[*class].words;
        let most = dice.one_of(&[3, 7, 15]);
        (*kind != Kind::Function && words > 0 && self.time_left() > 80 * most).then_some(())?;
        let body: Vec<&str> = (0..dice.between(2, 4)).map(|_| dice.one_of(&UPDATES)).collect();
        let opening = "let $i = 0;\nwhile ($i < $n) {";
        let template = [opening, &body.join("\n"), "...", "let $i = $i + 1;\n}"].join("\n");
        let mut recipe = Recipe::new(dice, &template).counting("i", Some(Bounds::first(most)));
        for name in ["f", "g", "h"] {
            recipe = recipe.with(name, format!("f{}", dice.between(0, words - 1)));
        }
        if recipe.has("$alias") {
            let object = self.pointer(Type::Object(*class), 0);
            recipe = recipe.with("alias", self.local_holding(&object));
        }
        let count = self.unknown(Bounds { low: 0, high: most });
        let recipe = recipe
            .with("n", self.local_holding(&count))
            .with("at", self.index(Bounds::first(words), 0))
            .with("word", self.element(0));
        self.follow_anyway(recipe, most);
        Some(())
    }

    /// Changes a field that holds a pointer, without naming it.
    pub fn relink(&mut self) -> Option<()> {
        let class = self.dice.below(self.world.classes.len());
        let Class { words, variables, .. } = &self.world.classes[class];
        let is_link = |(_, one): &(usize, &Variable)| one.home == Home::Field;
        let (at, field) =
            self.dice.any(variables.iter().enumerate().skip(*words as usize).filter(is_link))?;
        let (object, value) = (self.pointer(Type::Object(class), 0), self.pointer(field.ty, 0));
        let at = number(at as i32);
        self.spend(25);
        match self.dice.percent(50) {
            true => self.emit(format!("do Memory.poke({object} + {at}, {value});")),
            false => {
                let alias = self.local_holding(&object);
                self.emit(format!("let {alias}[{at}] = {value};"))
            }
        }
    }
}

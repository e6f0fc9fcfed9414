//! Statements that come again word for word, so that their code may be shared, and string
//! literals that are made again and again.

use crate::dice::Dice;
use crate::model::*;
use crate::recipe::Recipe;
use crate::subroutine::{Plan, Writer};

const REFRAIN_TIME: i32 = 1500;

/// These need no local, and do not return.
const LINES: [&str; 8] = [
    "- let $V = $V + `$T ? 1 ? $V + $K`;",
    "- let $U = $X `+ ? - ? & ? |` $Y + $K;",
    "- let pool[$V & 7] = $U - $T;",
    "- let $U = pool[$X & 15] + pool[$Y & 3];",
    "- do Main.note($V + $T);",
    "- if ($C) { let $V = $T; } else { let $U = $U + 1; }",
    "- let $V = `$X / ($Y | 1) ? $X * $Y ? Math.max($V, $T) ? $V + Keyboard.keyPressed()`;",
    "!!!",
];

/// The count makes it likely that the fault comes in a later copy than the first.
const FAULT: &str = "
    - let $V = $V + 1;
    - `if ($V & 7 = 3) { do Sys.error($X); } ? let $U = $X / ($V & 7); ? \
        let $U = Math.sqrt($V & 7 - 1);`";

const LITERAL_USES: [&str; 5] = [
    "- do Main.note(Main.hash($literal, `$frees ? false`));",
    "let text = $literal;
    - do Main.note(text.charAt(0) + text.length());
    - do text.`setCharAt(0, $i + 48) ? eraseLastChar()`;
    - $dispose",
    "let text = $literal;\n- `do Main.note(text); ? \
        let $V = $V + text.charAt($i & 1);`\n- $dispose",
    "let text = $literal;\n- do Main.note(text = $last);\nlet $last = text;",
    "if ($i `= 0 ? & 1 = 0`) { let text = $literal; }\n- do text.setCharAt(1, text.charAt(1) + 1);",
];

const LITERAL_PRINTS: [&str; 3] = [
    "- do Output.printString($literal);",
    "let text = $literal;\n- do Output.printString(text);\n- $dispose",
    "let text = $literal;\n- do text.setCharAt(0, $i + 65);\n- do Output.printString(text);",
];

/// Statements for any subroutine of the class, or for any that has an object.
pub fn refrain(dice: &Dice, world: &World, class: usize) -> Refrain {
    let kind = if dice.percent(30) { Kind::Method } else { Kind::Function };
    let signature = Signature { class, kind, ..Signature::of_main("", None) };
    let mut writer = Writer::new(dice, world, Plan::small(&signature, REFRAIN_TIME));
    writer.follow_anyway(writer.refrain_recipe(), 1);
    Refrain { class, kind, time: writer.needs.time, text: writer.text }
}

impl Writer<'_> {
    fn refrain_recipe(&self) -> Recipe {
        let dice = self.dice;
        let mut lines: Vec<&str> = (0..dice.between(2, 4)).map(|_| dice.one_of(&LINES)).collect();
        if dice.percent(50 * self.world.taste.faults) {
            lines.insert(dice.below(lines.len()), FAULT);
        }
        Recipe::new(dice, &lines.join("\n"))
    }

    pub fn refrain(&mut self) -> Option<()> {
        if self.dice.percent(25) {
            return self.echo();
        }
        let Signature { class, kind, .. } = *self.plan.signature;
        let suits = |one: &&Refrain| {
            one.class == class && (one.kind == Kind::Function || kind != Kind::Function)
        };
        let refrain = self.dice.any(self.world.refrains.iter().filter(suits))?;
        self.afford(refrain.time).then(|| self.text.append(refrain.text.clone()))
    }

    /// Copies within one block, which may therefore use its locals.
    fn echo(&mut self) -> Option<()> {
        let (copies, before) = (self.dice.between(2, 3), std::mem::take(&mut self.text));
        let written = self.follow(self.refrain_recipe(), copies);
        let lines = std::mem::replace(&mut self.text, before);
        written?;
        for _ in 0..copies {
            self.text.append(lines.clone());
            if self.dice.percent(60) {
                self.block(1);
            }
        }
        Some(())
    }

    pub fn literal_loop(&mut self) -> Option<()> {
        let (dice, Taste { frees, prints, .. }) = (self.dice, self.world.taste);
        let (turns, length) = (dice.between(2, 4), dice.between(2, 9));
        let prints = prints && dice.percent(70);
        let time = turns * length * if prints { 400 } else { 150 };
        (self.has_string_variable() && self.afford(time)).then_some(())?;
        let body = dice.one_of(if prints { &LITERAL_PRINTS[..] } else { &LITERAL_USES[..] });
        // The same few words, so that equal literals are in several places.
        let literal = &dice.one_of(&["Score: 10", "Game over"])[..length as usize];
        let template =
            ["let $i = 0;\nwhile ($i < $turns) {", body, "let $i = $i + 1;\n}"].join("\n");
        let recipe = Recipe::new(dice, &template)
            .with("turns", turns)
            .with("literal", format!("\"{literal}\""))
            .with("frees", frees)
            .with("dispose", if frees { "do text.dispose();" } else { "" });
        self.follow_anyway(recipe, turns);
        Some(())
    }
}

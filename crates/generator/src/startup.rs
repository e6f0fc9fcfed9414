//! `Main.main`, which makes the program's lasting objects. The optimiser may run it at build time
//! for as long as nothing depends on a key, so keys are read early, late or never.

use crate::dice::Dice;
use crate::model::*;
use crate::pointers::ending_on_keyboard;
use crate::recipe::Recipe;
use crate::subroutine::{Plan, Writer};
use crate::text::{Text, plus};

/// The time for calling the only object's methods, besides that of `Main.run`.
const SCENE_TIME: i32 = 20_000;

const HELPERS: &str = "
    function void note(int value) {
        let sum = sum + sum + sum + value;
        let log[notes & 63] = sum;
        let notes = notes + 1;
        return;
    }
    function int hash(String text, boolean frees) {
        var int at, total;
        while (at < text.length()) {
            let total = total + total + text.charAt(at);
            let at = at + 1;
        }
        if (frees) { do text.dispose(); }
        return total;
    }";

const KEY_READS: [&str; 4] = [
    "- let value = Keyboard.keyPressed();",
    "- let shared[`0 ? 1 ? 8`] = Keyboard.keyPressed();",
    "- if (Keyboard.keyPressed() & 1 = 0) { let value = value + $K; }",
    "- let at = Keyboard.keyPressed() & 3; while (at > 0) { let value = value + at; \
        let at = at - 1; }",
];

/// Each changes where the next block of `$words` lies.
const ALLOCATIONS: [&str; 4] = [
    "- let at = Array.new(`$words ? 1 ? 40`);",
    "- if (Keyboard.keyPressed() & 1 = 0) { let at = Array.new($words); }",
    "- let at = Array.new(Keyboard.keyPressed() & 3 + 1);",
    "- let at = `2 ? Keyboard.keyPressed() & 3`; while (at > 0) { do Array.new(2); \
        let at = at - 1; }",
];

const DISPOSALS: [&str; 2] = [
    "- let at = Array.new(`$words ? $words ? 40`); let at[0] = $K; do Memory.deAlloc(at);",
    "- let at = Array.new($words); if (Keyboard.keyPressed() & 1 = 0) { do Memory.deAlloc(at); }",
];

pub fn entry_point(dice: &Dice, world: &World) -> Text {
    let mut text = Text::default();
    let is_kept = |line: &&str| world.taste.frees || !line.contains("dispose");
    HELPERS.lines().skip(1).filter(is_kept).for_each(|line| text.line(line.trim()));
    let signature = Signature::of_main("main", None);
    let mut writer = Writer::new(dice, world, Plan::small(&signature, SCENE_TIME));
    writer.main();
    text.append(writer.close().0);
    text
}

impl Writer<'_> {
    fn main(&mut self) {
        let (dice, world) = (self.dice, self.world);
        self.heading(Vec::new());
        self.text.line("var Array shared;");
        self.text.line("var int at, value;");
        let single = world.single.map(|class| &world.classes[class]);
        if let Some(Class { name, .. }) = single {
            self.text.line(format!("var {name} first, second;"));
        }
        self.text.line("let log = Array.new(64);");
        let is_made = self.pools();
        if let Some(class) = single.filter(|_| !is_made) {
            self.make_first(class);
        }
        let argument = if single.is_some() { "first" } else { "" };
        for Class { name, .. } in &world.classes {
            self.text.line(format!("do {name}.init({argument});"));
        }
        if dice.percent(65) {
            self.step(dice.one_of(&KEY_READS), 1);
            self.text.optional_line("let shared[2] = value;");
        }
        if let Some(class) = world.single {
            self.scene(class);
        }
        self.text.line("do Main.note(Main.run());");
        for Class { name, .. } in &world.classes {
            self.text.optional_line(format!("do {name}.record();"));
        }
        self.text.line("return;");
    }

    fn step(&mut self, template: &str, words: i32) {
        self.follow_anyway(Recipe::new(self.dice, template).with("words", words), 1);
    }

    /// Gives each class its pool. Tells whether it has made the only object too.
    fn pools(&mut self) -> bool {
        let (dice, world) = (self.dice, self.world);
        let mut is_made = false;
        if world.os != Os::Whole && dice.percent(20) {
            // Fresh blocks lie side by side, so this pool runs past its own into the next ones.
            // It spoils their headers, which nothing reads unless they are freed or merged.
            self.text.line(format!("let shared = Array.new({});", dice.between(1, 5)));
            let single = world.single.map(|class| &world.classes[class]);
            if let Some(Class { name, has_links: false, .. }) = single {
                self.text.line(format!("let first = {name}.blank();"));
                is_made = true;
            }
            self.text.line(format!("do Array.new({});", POOL_WORDS + 8));
        } else {
            self.text.line(format!("let shared = Array.new({});", POOL_WORDS + 8));
        }
        if dice.percent(15) {
            self.step(KEY_READS[0], 1);
        }
        let first = self.text.line_count();
        self.text.line(format!("while (at < {}) {{", dice.one_of(&[8, 24, 48])));
        self.text.line(format!("let value = value + value + value + {};", dice.between(1, 32767)));
        self.text.line("let shared[at] = value;");
        self.text.line("let at = at + 1;");
        self.text.line("}");
        self.text.end_part(first);
        for Class { name, .. } in &world.classes {
            let words = match dice.below(8) {
                0 => format!("Array.new({POOL_WORDS})"),
                1 => "16384".to_owned(),
                _ => plus("shared", dice.between(0, 8)),
            };
            self.text.line(format!("do {name}.share({words});"));
        }
        is_made
    }

    fn make_first(&mut self, class: &Class) {
        let (dice, Class { name, .. }) = (self.dice, class);
        for _ in 0..dice.one_of(&[0, 0, 1, 1, 2]) {
            let template = match dice.below(3) {
                0 if self.world.taste.frees => dice.one_of(&DISPOSALS),
                1 => dice.one_of(&KEY_READS),
                _ => dice.one_of(&ALLOCATIONS),
            };
            self.step(template, class.size());
        }
        let make = format!("let first = {name}.blank();");
        self.text.line(match dice.below(10) {
            0 => format!("if (Keyboard.keyPressed() & 1 = 0) {{ {make} }} else {{ {make} }}"),
            1 => format!("let at = 2; while (at > 0) {{ {make} let at = at - 1; }}"),
            _ => make,
        });
    }

    /// Something else that the only object's methods can be called on.
    fn make_second(&mut self, class: &Class) {
        let Class { name, words, has_links, .. } = class;
        let value = match self.dice.below(if *has_links { 3 } else { 8 }) {
            0 => format!("{name}.blank()"),
            1 => "first".to_owned(),
            2 => format!("Array.new({})", class.size()),
            // The word after a block is spare.
            3 | 4 => "first + 1".to_owned(),
            5 => plus("shared", self.dice.between(0, 8)),
            6 => "16384".to_owned(),
            _ => ending_on_keyboard(*words).to_string(),
        };
        self.text.line(format!("let second = {value};"));
        for link in *words..class.size() {
            self.text.line(format!("let second[{link}] = first[{link}];"));
        }
        if self.dice.percent(20) {
            self.text.optional_line("if (Keyboard.keyPressed() & 1 = 0) { let second = first; }");
        }
    }

    /// Calls the only object's methods, with other statements between.
    fn scene(&mut self, class: usize) {
        let (dice, world) = (self.dice, self.world);
        let object = |name| Variable::new(name, Type::Object(class), Home::Frame).locked();
        self.scope.extend([object("first"), Variable::new("value", Type::Int, Home::Frame)]);
        if dice.percent(45) {
            self.make_second(&world.classes[class]);
            self.scope.push(object("second"));
        }
        let turns = dice.one_of(&[1, 2, 3]);
        self.repeats = turns;
        self.text.line(format!("let at = 0; while (at < {turns}) {{"));
        for callee in world.callable.iter().rev().filter(|callee| callee.class == class).take(3) {
            if let Some(call) = self.call(callee, 0) {
                self.keep(&call);
            }
            let first = self.text.line_count();
            if dice.percent(40) {
                self.relink().or_else(|| self.store());
            }
            self.text.end_part(first);
        }
        self.text.line("let at = at + 1;");
        self.text.line("}");
    }
}

//! The plan of a program: its classes, their variables and subroutines, and the start-up code.

use crate::dice::Dice;
use crate::model::*;
use crate::outline::Outline;
use crate::pointers::ending_on_keyboard;
use crate::shapes::{lists, predicate, recursion, refrains};
use crate::startup::entry_point;
use crate::subroutine::{Plan, Writer};
use crate::text::{Text, plus};

/// The time that `Main.main` may take, in the units of [`Needs::time`].
const PROGRAM_TIME: i32 = 60_000;
/// The time of a call that reads the keyboard.
pub const KEY_READ_TIME: i32 = 40;
/// No subroutine is begun once those before it have this many bytes, so that the ROM holds them.
const PROGRAM_BYTES: usize = 4000;

const NAMES: [&str; 4] = ["Main", "Ant", "Bee", "Cow"];

pub fn program(dice: &Dice) -> Vec<(String, Text)> {
    let count = dice.between(1, NAMES.len() as i32) as usize;
    let amount = || dice.one_of(&[0, 1, 2, 2, 2, 5]);
    let themes = themes(dice);
    let single = (themes.fields > 0).then(|| dice.below(count));
    let os =
        dice.weighted(&[(86, Os::Core), (8, Os::Screen), (5 + 7 * themes.refrains, Os::Whole)]);
    let mut world = World {
        classes: (0..count).map(|index| class(dice, index, count, single)).collect(),
        callable: Vec::new(),
        os,
        themes,
        single,
        refrains: Vec::new(),
        taste: Taste {
            calls: amount().max(1),
            memory: amount(),
            loops: amount(),
            runs: dice.one_of(&[0, 0, 1, 1, 5]),
            products: amount(),
            os_calls: amount(),
            faults: i32::from(dice.percent(25 + 15 * themes.refrains.max(themes.recursion))),
            devices: dice.one_of(&[0, 1, 1, 8]),
            frees: dice.percent(65),
            prints: os == Os::Whole && dice.percent(75),
        },
    };
    let mut texts: Vec<Text> = (0..count).map(|index| opening(dice, &world, index)).collect();
    for class in (0..count).filter(|_| themes.refrains > 0) {
        world.refrains.push(refrains::refrain(dice, &world, class));
    }
    let mut bytes = 0;
    for _ in 0..themes.booleans * dice.between(1, 3) {
        bytes += add_outline(dice, &mut world, &mut texts, predicate(dice));
    }
    // These come among the others, so that they both call them and are called by them.
    let mut outlines: Vec<Outline> =
        (0..themes.recursion * dice.between(1, 3)).map(|_| recursion::outline(dice)).collect();
    outlines.extend((themes.lists > 0).then(|| lists::outline(dice, world.taste.frees)));
    for _ in 0..dice.between(1, 9) {
        if let Some(outline) = outlines.pop_if(|_| dice.percent(60)) {
            bytes += add_outline(dice, &mut world, &mut texts, outline);
        } else if bytes < PROGRAM_BYTES {
            bytes += add_subroutines(dice, &mut world, &mut texts);
        }
    }
    for outline in outlines {
        add_outline(dice, &mut world, &mut texts, outline);
    }
    let main = Signature::of_main("run", Some(Type::Int));
    let plan = Plan {
        signature: &main,
        group: &[],
        time: PROGRAM_TIME,
        bytes: 500,
        calls_everything: true,
    };
    texts[0].append(Writer::write(dice, &world, plan).0);
    texts[0].append(entry_point(dice, &world));
    texts.iter_mut().for_each(|text| text.line("}"));
    let mut classes: Vec<_> =
        world.classes.into_iter().map(|class| class.name).zip(texts).collect();
    classes.extend((world.os != Os::Whole).then(|| ("Sys".to_owned(), own_sys(world.os))));
    classes.extend((themes.lists > 0).then(|| ("Node".to_owned(), lists::node_class(dice))));
    classes
}

fn themes(dice: &Dice) -> Themes {
    let mut chosen = [0; 8];
    for _ in 0..dice.one_of(&[0, 1, 1, 2, 2, 2, 3, 3]) {
        chosen[dice.weighted(&[(3, 0), (3, 1), (4, 2), (3, 3), (2, 4), (2, 5), (1, 6), (2, 7)])] =
            1;
    }
    let [counted, sweeps, fields, recursion, booleans, idioms, lists, refrains] = chosen;
    Themes { counted, sweeps, fields, recursion, booleans, idioms, lists, refrains }
}

pub fn pointer_type(dice: &Dice, class_count: usize) -> Type {
    if dice.percent(35) { Type::Object(dice.below(class_count)) } else { array_type(dice) }
}

pub fn array_type(dice: &Dice) -> Type {
    let low = if dice.percent(10) { dice.between(-9, 2) } else { 0 };
    Type::Array(Bounds { low, high: low + dice.one_of(&[1, 2, 4, 4, 8, 8, 16, 40, 200]) - 1 })
}

fn class(dice: &Dice, index: usize, count: usize, single: Option<usize>) -> Class {
    let (words, has_links) = match single == Some(index) {
        true => (dice.between(3, 8), dice.percent(50)),
        false => (dice.one_of(&[0, 1, 2, 4, 4, 5, 8]), dice.percent(30)),
    };
    let int = |name: String, home| Variable::new(name, Type::Int, home);
    let mut variables: Vec<_> =
        (0..words).map(|field| int(format!("f{field}"), Home::Field)).collect();
    if has_links {
        let link = Variable::new("link", array_type(dice), Home::Field);
        variables.push(if dice.percent(40) { link.locked() } else { link });
        variables.push(Variable::new("next", Type::Object(index), Home::Field));
    }
    variables
        .push(Variable::new("pool", Type::Array(Bounds::first(POOL_WORDS)), Home::Static).locked());
    variables.extend((0..dice.between(0, 4)).map(|number| int(format!("s{number}"), Home::Static)));
    // Set once, or never: what static promotion looks for.
    variables
        .extend((0..dice.between(0, 1)).map(|_| int("fixed".to_owned(), Home::Static).locked()));
    for number in 0..dice.between(0, 2) {
        let pointer = Variable::new(format!("t{number}"), pointer_type(dice, count), Home::Static);
        variables.push(if dice.percent(50) { pointer.locked() } else { pointer });
    }
    let only = |class| Variable::new("only", Type::Object(class), Home::Static).locked();
    variables.extend(single.map(only));
    Class { name: NAMES[index].to_owned(), words, has_links, variables }
}

/// A class's variables, and the subroutines that set them up and record them.
fn opening(dice: &Dice, world: &World, index: usize) -> Text {
    let Class { name, has_links, variables, .. } = &world.classes[index];
    let mut text = Text::default();
    text.line(format!("class {name} {{"));
    for variable in variables {
        let home = if variable.home == Home::Field { "field" } else { "static" };
        text.line(format!("{home} {} {};", world.type_name(variable.ty), variable.name));
    }
    if index == 0 {
        text.line("static Array log;");
        text.line("static int sum, notes;");
    }
    if world.themes.sweeps > 0 {
        text.line("static int limit;");
        text.optional_line("function void lowerLimit() { let limit = limit - 1; return; }");
    }
    text.line("function void share(Array words) { let pool = words; return; }");
    text.line(format!("constructor {name} blank() {{"));
    if *has_links {
        link_fields(world, index, &mut text);
    }
    if world.single == Some(index) {
        own_fields(dice, variables, &mut text);
    }
    text.line("return this;");
    text.line("}");
    let statics = || variables.iter().filter(|one| one.home == Home::Static && one.name != "pool");
    let parameter = world.single.map(|class| format!("{} first", world.classes[class].name));
    text.line(format!("function void init({}) {{", parameter.unwrap_or_default()));
    for Variable { name, ty, .. } in statics() {
        match *ty {
            Type::Int if dice.percent(30) => {}
            Type::Int | Type::Within(_) | Type::Boolean => {
                text.optional_line(format!("let {name} = {};", dice.word()))
            }
            Type::Object(class) if world.single == Some(class) => {
                text.line(format!("let {name} = first;"))
            }
            Type::Object(class) => {
                let Class { name: class, words, has_links, .. } = &world.classes[class];
                let object = match !has_links && dice.percent(8 * world.taste.devices) {
                    true => ending_on_keyboard((*words).max(1)).to_string(),
                    false => format!("{class}.blank()"),
                };
                text.line(format!("let {name} = {object};"));
            }
            Type::Array(bounds) => {
                let start = match dice.below(5) {
                    0 => dice.between(16384, 24576 - bounds.count()).to_string(),
                    1 | 2 => format!("Array.new({})", bounds.count()),
                    _ => plus("pool", dice.between(0, 8)),
                };
                text.line(format!("let {name} = {};", plus(&start, -bounds.low)));
            }
        }
    }
    text.line("return;");
    text.line("}");
    text.line("function void record() {");
    for variable in statics().filter(|_| dice.percent(80)) {
        text.optional_line(format!("do Main.note({});", variable.name));
    }
    text.line("return;");
    text.line("}");
    text
}

/// The first statements of a constructor, which make its pointer fields safe.
pub fn link_fields(world: &World, class: usize, text: &mut Text) {
    for field in world.classes[class].variables.iter().filter(|one| one.home == Home::Field) {
        match field.ty {
            Type::Int | Type::Within(_) | Type::Boolean => {}
            Type::Array(bounds) => {
                text.line(format!("let {} = {};", field.name, plus("pool", -bounds.low)))
            }
            Type::Object(_) => text.line(format!("let {} = this;", field.name)),
        }
    }
}

/// The only object's constructor gives it values and an array of its own, and may read a key.
fn own_fields(dice: &Dice, variables: &[Variable], text: &mut Text) {
    for Variable { name, ty, .. } in variables.iter().filter(|one| one.home == Home::Field) {
        let value = match *ty {
            Type::Int if dice.percent(4) => "Keyboard.keyPressed()".to_owned(),
            Type::Int if dice.percent(60) => dice.word().to_string(),
            Type::Array(bounds) if dice.percent(75) => {
                plus(&format!("Array.new({})", bounds.count()), -bounds.low)
            }
            _ => continue,
        };
        text.optional_line(format!("let {name} = {value};"));
    }
}

/// Gives the size in bytes.
fn add_outline(dice: &Dice, world: &mut World, texts: &mut [Text], outline: Outline) -> usize {
    let class = dice.below(world.classes.len());
    let kind = if dice.percent(35) { Kind::Method } else { Kind::Function };
    let (text, signature) = outline.write(dice, world, class, kind);
    let bytes = text.bytes();
    texts[class].append_part(text);
    world.callable.push(signature);
    bytes
}

/// Adds one subroutine, or a few that call each other. Gives their size in bytes.
fn add_subroutines(dice: &Dice, world: &mut World, texts: &mut [Text]) -> usize {
    let is_recursive = dice.percent(22);
    let count = if is_recursive { dice.one_of(&[1, 1, 2, 2, 3]) } else { 1 };
    let group: Vec<Signature> = (0..count)
        .map(|member| signature(dice, world, world.callable.len() + member, is_recursive))
        .collect();
    let (mut needs, mut bytes) = (Needs::default(), 0);
    for signature in &group {
        let (time, size) = match is_recursive {
            true => (dice.one_of(&[400, 1500]), dice.one_of(&[0, 60, 150, 300])),
            false => dice.one_of(&[
                (200, 0),
                (300, 30),
                (1000, 100),
                (5000, 250),
                (15_000, 400),
                (15_000, 700),
            ]),
        };
        let group = if is_recursive { &group[..] } else { &[] };
        let plan = Plan { signature, group, time, bytes: size, calls_everything: false };
        let (text, own) = Writer::write(dice, world, plan);
        (needs, bytes) = (needs.max(own), bytes + text.bytes());
        texts[signature.class].append_part(text);
    }
    world.callable.extend(group.into_iter().map(|signature| Signature { needs, ..signature }));
    bytes
}

fn signature(dice: &Dice, world: &World, number: usize, is_recursive: bool) -> Signature {
    let class = dice.below(world.classes.len());
    let kind = dice.weighted(&[(10, Kind::Function), (8, Kind::Method), (2, Kind::Constructor)]);
    let (class, kind) = match world.single {
        Some(single) if single == class || dice.percent(40) => (single, Kind::Method),
        _ => (class, kind),
    };
    let pointer = || pointer_type(dice, world.classes.len());
    let count = dice.one_of(&[0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 6, 10]);
    let parameters =
        (0..count).map(|_| if dice.percent(20) { pointer() } else { Type::Int }).collect();
    let result = match dice.below(10) {
        _ if kind == Kind::Constructor => Some(Type::Object(class)),
        0..=1 => None,
        2 => Some(pointer()),
        3 | 4 if world.themes.booleans > 0 => Some(Type::Boolean),
        _ => Some(Type::Int),
    };
    Signature {
        class,
        name: format!("g{number}"),
        kind,
        parameters,
        result,
        is_recursive,
        needs: Needs::default(),
    }
}

fn own_sys(os: Os) -> Text {
    let screen = if os == Os::Screen { "do Screen.init(); " } else { "" };
    let mut text = Text::default();
    text.line("class Sys {");
    text.line("function void init() {");
    text.line(format!("do Memory.init(); do Math.init(); {screen}do Keyboard.init();"));
    text.line("do Main.main(); do Sys.halt(); return;");
    text.line("}");
    text.line("function void halt() { while (true) {} return; }");
    text.line(
        "function void error(int code) { do Memory.poke(24575, code); do Sys.halt(); return; }",
    );
    text.line("}");
    text
}
